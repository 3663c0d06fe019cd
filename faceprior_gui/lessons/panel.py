"""The card of real faces beside a lesson's plots."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from faceprior_gui import theme
from faceprior_gui.jobs import Job
from faceprior_gui.lessons.notes import Surface
from faceprior_gui.lessons.real.exhibit import Exhibit, Row
from faceprior_gui.thumbnails import to_image
from faceprior_gui.widgets import column, label
from faceprior_gui.widgets.faces import paint_caption, paint_picture

WIDTH = 176  # pixels, at the usual size of type
SHAPE = 92 / 112  # of a photo
CREDIT = "The ORL Database of Faces, by AT&T Laboratories Cambridge"


class Rows(QWidget):
    """Rows of one or two photos over a caption, as large as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()

    def show_rows(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.setAccessibleName("; ".join(row.caption for row in rows))
        self._fit()
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(80, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Take no more height than the photos can fill."""
        self.setMaximumHeight(round(len(self.rows) * (self._tallest() + _caption_height())))

    def _tallest(self) -> float:
        return (self.width() - 2) / 2 / SHAPE

    def paintEvent(self, event: QPaintEvent) -> None:
        caption = _caption_height()
        height = min(self.height() / max(len(self.rows), 1) - caption, self._tallest())
        width = height * SHAPE
        with QPainter(self) as painter:
            for number, row in enumerate(self.rows):
                top = number * (height + caption)
                left = (self.width() + 2 - len(row.images) * (width + 2)) / 2
                for place, pixels in enumerate(row.images):
                    tile = QRectF(left + place * (width + 2), top, width, height)
                    paint_picture(painter, tile, to_image(np.clip(pixels, 0, 255)))
                paint_caption(
                    painter,
                    QRectF(0, top + height, self.width(), caption - theme.TIGHT),
                    row.caption,
                    row.tone,
                )


class Panel(Surface):
    """Its faces are worked out in a job, so they never slow a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.faces = Rows()
        self.sentence = label(role="caption", wrap=True)
        self._job = Job(self)
        self._waiting: Callable[[], Exhibit] | None = None
        title = label("On real faces", "heading")
        title.setToolTip(CREDIT)
        title.setMinimumHeight(30)
        margin = theme.GAP, theme.NEAR, theme.GAP, theme.GAP
        self.setLayout(column(title, (self.faces, 100), self.sentence, None, gap=2, margin=margin))

    def show_soon(self, work: Callable[[], Exhibit]) -> None:
        """Work that is under way is finished first, or a long drag would show none."""
        if self._job.running:
            self._waiting = work
        else:
            self._job.start(work, self._show)

    def _show(self, exhibit: Exhibit) -> None:
        self.faces.show_rows(exhibit.rows)
        self.sentence.setText(exhibit.sentence)
        if work := self._waiting:
            self._waiting = None
            self.show_soon(work)


def _caption_height() -> int:
    return QFontMetrics(theme.font("small")).height() + theme.NEAR
