"""A legend that flows above its plot, so that it never covers data."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QLinearGradient, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from faceprior_gui import theme

SWATCH, RAMP = 16, 72


@dataclass(frozen=True)
class Key:
    """`shape` is "line", "dashed", "dot", "box", or a "ramp" through `colours` that starts at `before`."""

    shape: str
    colours: tuple[theme.Colour, ...]
    before: str = ""


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[str, Key] = {}
        self.setFixedHeight(0)

    def add(self, name: str, key: Key) -> None:
        if name:
            self.keys.setdefault(name, key)
            self.fit()

    def fit(self) -> None:
        self.setFixedHeight(round(max((box.bottom() for _, _, box in self._places()), default=0)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font("caption"))
        for name, key, box in self._places():
            painter.setPen(theme.colour("muted"))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft, key.before)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, name)
            painter.save()
            painter.scale(theme.current.scale, theme.current.scale)
            left = QPointF(box.left() + _width(key.before), box.center().y())
            _paint_swatch(painter, key, left / theme.current.scale)
            painter.restore()

    def _places(self) -> Iterator[tuple[str, Key, QRectF]]:
        height = QFontMetrics(theme.font("caption")).height() + 3
        x = y = 0
        for name, key in self.keys.items():
            swatch = round((RAMP if key.shape == "ramp" else SWATCH) * theme.current.scale)
            width = _width(key.before) + swatch + _width(name)
            if x and x + width > self.width():
                x, y = 0, y + height
            yield name, key, QRectF(x, y, width, height)
            x += width + theme.PAD


def _width(text: str) -> int:
    return QFontMetrics(theme.font("caption")).horizontalAdvance(text) + 6 if text else 0


def _paint_swatch(painter: QPainter, key: Key, left: QPointF) -> None:
    colour = theme.colour(key.colours[0])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    if key.shape == "ramp":
        ramp = QLinearGradient(left, left + QPointF(RAMP, 0))
        for number, each in enumerate(key.colours):
            ramp.setColorAt(number / (len(key.colours) - 1), theme.colour(each))
        painter.setBrush(ramp)
        painter.drawRoundedRect(QRectF(left.x(), left.y() - 4, RAMP, 8), 2, 2)
    elif key.shape == "dot":
        painter.drawEllipse(left + QPointF(SWATCH - 5, 0), 4, 4)
    elif key.shape == "box":
        painter.drawRoundedRect(QRectF(left.x() + SWATCH - 11, left.y() - 5, 10, 10), 2, 2)
    else:
        style = Qt.PenStyle.DashLine if key.shape == "dashed" else Qt.PenStyle.SolidLine
        painter.setPen(QPen(colour, 2, style, Qt.PenCapStyle.FlatCap))
        painter.drawLine(left, left + QPointF(SWATCH, 0))
