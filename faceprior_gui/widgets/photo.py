"""A photo with its faces marked."""

import mimetypes
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from PySide6.QtCore import QMimeData, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceprior.data.photos import why_no_photo
from faceprior.faces.alignment import resize
from faceprior.faces.face import Face
from faceprior.faces.photo import Photo
from faceprior_gui import theme
from faceprior_gui.thumbnails import to_image
from faceprior_gui.widgets.faces import fitted, paint_picture

PREVIEW_SIDE = 1000


@dataclass(frozen=True)
class Seen:
    """A photo for `PhotoView`. `size` is that in which the faces were found, and `preview` may be smaller."""

    preview: QImage | None = field(default_factory=QImage)
    size: QSize = field(default_factory=lambda: QSize(1, 1))
    faces: Sequence[Face] = ()

    @classmethod
    def of(cls, photo: Photo, faces: Sequence[Face] = ()) -> Self:
        height, width = photo.pixels.shape[:2]
        scale = min(1, PREVIEW_SIDE / max(height, width))
        small = resize(photo.pixels, max(1, round(width * scale)), max(1, round(height * scale)))
        return cls(to_image(small), QSize(width, height), faces)


def is_photo(path: Path) -> bool:
    """By its name too, so that a broken photo is reported as one."""
    return not why_no_photo(path) or (mimetypes.guess_type(path.name)[0] or "").startswith("image/")


def local_paths(data: QMimeData) -> list[Path]:
    """The files in a drop or on the clipboard. Web addresses are never fetched."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class PhotoView(QWidget):
    """Every face gets a box, and the chosen one its landmarks. Clicking a box emits `chosen`."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(100, 100)
        self.setMouseTracking(True)
        self.show_photo(Seen(None))

    def show_photo(self, seen: Seen, face: int = 0) -> None:
        self.image, self._size, self.faces, self.face = seen.preview, seen.size, seen.faces, face
        self.update()

    def box(self, face: int) -> QRectF:
        """Where a face is drawn."""
        return self._to_widget().mapRect(QRectF(*self.faces[face].box)) & self._area().adjusted(1, 1, -1, -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_picture(painter, QRectF(self.rect()), self.image, cover=False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for face in range(len(self.faces)):
                self._paint_box(painter, face)
            if self.faces:
                painter.setPen(QPen(theme.colour("mark-edge"), 1))
                painter.setBrush(theme.colour("mark"))
                radius = min(3.0, max(1.2, self.box(self.face).width() / 30))
                for x, y in self.faces[self.face].landmarks.tolist():
                    painter.drawEllipse(self._to_widget().map(QPointF(x, y)), radius, radius)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        other = self._face_at(event.position()) not in (None, self.face)
        self.setCursor(Qt.CursorShape.PointingHandCursor if other else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (face := self._face_at(event.position())) is not None:
            self.chosen.emit(face)

    def _paint_box(self, painter: QPainter, face: int) -> None:
        style = Qt.PenStyle.SolidLine if face == self.face else Qt.PenStyle.DashLine
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (QPen(theme.colour("mark-edge", 0.55), 3.5), QPen(theme.colour("mark"), 1.8, style)):
            painter.setPen(pen)
            painter.drawRoundedRect(self.box(face), 5, 5)

    def _face_at(self, point: QPointF) -> int | None:
        hits = [face for face in range(len(self.faces)) if self.box(face).contains(point)]
        return min(hits, key=lambda face: self.box(face).width(), default=None)

    def _area(self) -> QRectF:
        return fitted(self._size, QRectF(self.rect()))

    def _to_widget(self) -> QTransform:
        area = self._area()
        scale = area.width() / self._size.width()
        return QTransform(scale, 0, 0, scale, area.left(), area.top())
