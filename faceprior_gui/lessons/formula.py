"""Formulas, set by matplotlib's mathtext and kept as outlines, which are sharp at any size."""

from collections.abc import Callable
from functools import cache
from threading import Lock

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceprior_gui import theme

EM = 100  # of an outline
SIZE = 1.35  # times that of body text
_one_at_a_time = Lock()  # mathtext has one parser


@cache
def typeset(tex: str) -> QPainterPath:
    """Call it in a job: the first call imports matplotlib, and each takes tens of milliseconds."""
    with _one_at_a_time:
        from matplotlib.font_manager import FontProperties
        from matplotlib.path import Path
        from matplotlib.textpath import TextPath

        glyphs = TextPath((0, 0), f"${tex}$", size=EM, prop=FontProperties(math_fontfamily="stix"))
    outline = QPainterPath()
    outline.setFillRule(Qt.FillRule.WindingFill)
    draw: dict[object, Callable[..., None]] = {
        Path.MOVETO: outline.moveTo,
        Path.LINETO: outline.lineTo,
        Path.CURVE3: outline.quadTo,
        Path.CURVE4: outline.cubicTo,
        Path.CLOSEPOLY: lambda *_: outline.closeSubpath(),
    }
    for numbers, code in Path(glyphs.vertices * (1, -1), glyphs.codes).iter_segments(simplify=False):
        draw[code](*numbers.tolist())
    return outline


class Formula(QWidget):
    """Blank until it is given its outline. `spoken` says what it is, for tooltips and screen readers."""

    def __init__(self, spoken: str) -> None:
        super().__init__()
        self.outline = QPainterPath()
        self.setAccessibleName(spoken)
        self.setToolTip(spoken)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        theme.current.changed.connect(self.updateGeometry)

    def set_outline(self, outline: QPainterPath) -> None:
        self.outline = outline
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        size = self.outline.boundingRect().size().expandedTo(QSize(EM, EM)) * _scale()
        return size.toSize() + QSize(2, theme.TIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.outline.boundingRect()
        scale = min(_scale(), (self.width() - 2) / max(box.width(), 1))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(scale, scale)
            painter.translate(-box.center())
            painter.fillPath(self.outline, theme.colour("text"))


def _scale() -> float:
    return SIZE * theme.font().pixelSize() / EM
