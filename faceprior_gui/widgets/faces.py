"""Widgets that show a picture, a dataset's face, or a pair of faces."""

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QIcon,
    QImage,
    QKeyEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from faceprior_gui import theme
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets.basics import set_tip

CORNER = 6


def fitted(size: QSize, area: QRectF, cover: bool = False) -> QRectF:
    """The largest rectangle of that shape inside `area`, or the smallest that covers it."""
    mode = Qt.AspectRatioMode.KeepAspectRatioByExpanding if cover else Qt.AspectRatioMode.KeepAspectRatio
    result = QRectF(area.topLeft(), QSizeF(size).scaled(area.size(), mode))
    result.moveCenter(area.center())
    return result


def paint_picture(painter: QPainter, area: QRectF, image: QImage | None, cover: bool = True) -> None:
    """An image with round corners: a blank tile while it loads, and a silhouette where there is none."""
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    outline = QPainterPath()
    if image is None or image.isNull():
        outline.addRoundedRect(area, CORNER, CORNER)
        painter.fillPath(outline, theme.colour("sunken"))
        if image is not None:
            theme.icon("user", "faint").paint(painter, fitted(QSize(1, 1), _inner_half(area)).toRect())
    else:
        target = fitted(image.size(), area, cover)
        outline.addRoundedRect(target & area, CORNER, CORNER)
        painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        painter.drawImage(target, image)
    painter.restore()


def paint_ring(painter: QPainter, area: QRectF, colour: theme.Colour = "accent") -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour(colour), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area.adjusted(-2, -2, 2, 2), CORNER + 2, CORNER + 2)


def paint_caption(painter: QPainter, area: QRectF, text: str, colour: theme.Colour = "muted") -> None:
    painter.setFont(theme.font("small"))
    painter.setPen(theme.colour(colour))
    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, short)


def face_icon(image: QImage | None, side: int, inset: int = 0, ring: theme.Colour | None = None) -> QIcon:
    """With round corners, and no tint when it is selected."""
    tile = QPixmap(2 * side, 2 * side)
    tile.setDevicePixelRatio(2)
    tile.fill(Qt.GlobalColor.transparent)
    area = QRectF(inset, inset, side - 2 * inset, side - 2 * inset)
    with QPainter(tile) as painter:
        paint_picture(painter, area, image)
        if ring:
            paint_ring(painter, area, ring)
    icon = QIcon(tile)
    icon.addPixmap(tile, QIcon.Mode.Selected)
    return icon


def _inner_half(area: QRectF) -> QRectF:
    return area.adjusted(area.width() / 4, area.height() / 4, -area.width() / 4, -area.height() / 4)


class Picture(QAbstractButton):
    """Images side by side over a caption, each `side` pixels tall. `marked` rings them."""

    def __init__(self, side: int = 72, count: int = 1, shape: float = 0.8) -> None:
        super().__init__()
        self.tile = QSize(round(side * shape), side)
        self.count = count
        self.tone: theme.Colour = "muted"
        self.marked = False
        self._images: tuple[QImage | None, ...] = (None,) * count
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set_images(self, *images: QImage | None, caption: str = "") -> None:
        self._images = images
        self.setText(caption)
        self.update()

    def set_marked(self, marked: bool) -> None:
        self.marked = marked
        self.update()

    def images(self) -> tuple[QImage | None, ...]:
        return self._images

    def sizeHint(self) -> QSize:
        caption = QFontMetrics(theme.font("small")).height() + 2
        return QSize(self.count * (self.tile.width() + 2) + 4, self.tile.height() + 6 + caption)

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = QRectF(3, 3, self.width() - 6, self.tile.height())
        with QPainter(self) as painter:
            for number, image in enumerate(self.images()):
                left = whole.left() + number * (self.tile.width() + 2)
                paint_picture(painter, QRectF(left, 3, self.tile.width(), self.tile.height()), image)
            if self.marked or self.hasFocus():
                paint_ring(painter, whole, "accent" if self.marked else "faint")
            below = QRectF(0, whole.bottom() + 3, self.width(), self.height() - whole.bottom() - 3)
            paint_caption(painter, below, self.text(), self.tone)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class FaceView(Picture):
    """Rows of the dataset: one face, or with `count=2` a pair. It emits `clicked`."""

    def __init__(self, thumbnails: Thumbnails, side: int = 72, count: int = 1, aligned: bool = True) -> None:
        super().__init__(side, count)
        self.thumbnails, self.aligned = thumbnails, aligned
        self.rows: tuple[int, ...] = ()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        thumbnails.loaded.connect(self.update)

    def set_rows(self, *rows: int, caption: str = "", tone: theme.Colour = "muted") -> None:
        self.rows, self.tone = tuple(map(int, rows)), tone
        dataset = self.thumbnails.dataset
        names = "\n".join(f"{dataset.identities[r]}: {dataset.paths[r]}" for r in rows) if dataset else ""
        set_tip(self, names)
        self.setAccessibleDescription(names)
        self.setText(caption)
        self.update()

    def images(self) -> tuple[QImage | None, ...]:
        return tuple(self.thumbnails.get(row, self.aligned) for row in self.rows) or super().images()
