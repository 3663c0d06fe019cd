"""A plot as a figure for print: light, without cursors, and laid out afresh for its size and its type."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF, QPainter, QPen, QTransform

from faceprior_gui import theme
from faceprior_gui.plots import legend
from faceprior_gui.plots.axes import Axis
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.plots.marks import mark_of

POINTS_PER_CM = 72 / 2.54
GAP = 4  # between the parts of a figure, in the units in which its type is as large as a caption on screen
LEAST_VIEW = 4  # lines of type that the plot itself needs, each way
Align = Qt.AlignmentFlag
WRAPPED = Align.AlignHCenter | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Look:
    """What the user chooses. The size is in centimetres, and that of all type in points."""

    width: float = 12
    height: float = 9
    font_size: float = 9
    title: str = ""


@dataclass(frozen=True)
class Frame:
    """Where a figure's parts go."""

    size: QSizeF
    title: QRectF
    keys: list[legend.Place]
    view: QRectF
    to_paper: QTransform


class Figure:
    """A copy of what `plot` shows now, without the series that are `hidden`."""

    def __init__(self, plot: Canvas, hidden: Collection[str]) -> None:
        with plot.on_paper(hidden):
            self._marks = [mark_of(item) for item in plot.printed_items()]
            self._keys = {
                name: replace(key, colours=tuple(map(theme.colour, key.colours)))
                for name, key in plot.keys.keys.items()
                if name not in hidden
            }
            self._paper, self._ink, self._rule, self._grid = map(
                theme.colour, ("surface", "text", "muted", "border")
            )
            self._is_square = bool(plot.box.state["aspectLocked"])
            self._range = plot.box.targetRect() if self._is_square else plot.box.viewRect()
        self._is_inverted = plot.box.yInverted()
        self._x, self._y = plot.x_axis, plot.y_axis
        self._font = theme.font("caption")
        self._font.setFamilies([QFontInfo(self._font).family()])  # the name that viewers know
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._title_font = QFont(self._font)
        self._title_font.setWeight(QFont.Weight.DemiBold)
        self._metrics = QFontMetricsF(self._font)

    def size(self, look: Look) -> QSizeF:
        """In the units that `paint` uses."""
        return QSizeF(look.width, look.height) * (POINTS_PER_CM * self._font.pixelSize() / look.font_size)

    def fits(self, look: Look) -> bool:
        """Whether the words leave room for the plot."""
        view = self._frame(look).view
        return min(view.width(), view.height()) >= LEAST_VIEW * self._metrics.height()

    def paint(self, painter: QPainter, look: Look) -> None:
        frame = self._frame(look)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(QRectF(QPointF(), frame.size), self._paper)
        painter.setPen(self._ink)
        painter.setFont(self._title_font)
        painter.drawText(frame.title, WRAPPED, look.title)
        painter.setFont(self._font)
        for place in frame.keys:
            legend.paint_key(painter, place, self._ink)
        if self._x.isVisible():
            self._paint_x_axis(painter, frame)
        if self._y.isVisible():
            self._paint_y_axis(painter, frame)
        for mark in self._marks:
            painter.save()
            painter.setClipRect(frame.view)
            mark(painter, frame.to_paper)
            painter.restore()

    def _frame(self, look: Look) -> Frame:
        size, line = self.size(look), self._metrics.height()
        free = QRectF(QPointF(), size).adjusted(GAP, GAP, -GAP, -GAP)
        title = QFontMetricsF(self._title_font).boundingRect(free, WRAPPED, look.title)
        title = QRectF(free.topLeft(), QSizeF(free.width(), title.height() + GAP if look.title else 0))
        free.setTop(title.bottom())
        keys = legend.lay_out(self._keys, self._font, free)
        free.setTop(max((place.box.bottom() for place in keys), default=free.top()) + line / 2)
        if self._x.isVisible():
            free.adjust(0, 0, -line, -line - self._name_height(self._x, free.width()) - 2 * GAP)
        if self._y.isVisible():
            shown = self._shown_range(free)
            ticks = self._y.labelled_ticks(shown.top(), shown.bottom(), free.height())
            widest = max((self._metrics.horizontalAdvance(text) for _, text in ticks), default=0)
            free.adjust(self._name_height(self._y, size.height()) + widest + 3 * GAP, 0, 0, 0)
        shown = self._shown_range(free)
        across, up = free.width() / shown.width(), free.height() / shown.height()
        to_paper = QTransform.fromTranslate(free.center().x(), free.center().y())
        to_paper.scale(across, up if self._is_inverted else -up)
        to_paper.translate(-shown.center().x(), -shown.center().y())
        return Frame(size, title, keys, free, to_paper)

    def _shown_range(self, view: QRectF) -> QRectF:
        """A square plot shows more along one axis, so that a unit is as long on both."""
        if not self._is_square or view.isEmpty():
            return self._range
        grown = view.size().scaled(self._range.size(), Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        result = QRectF(QPointF(), grown)
        result.moveCenter(self._range.center())
        return result

    def _name_height(self, axis: Axis, room: float) -> float:
        return self._metrics.boundingRect(QRectF(0, 0, room, 0), WRAPPED, axis.name).height()

    def _paint_x_axis(self, painter: QPainter, frame: Frame) -> None:
        view, shown, line = frame.view, self._shown_range(frame.view), self._metrics.height()
        last = QRectF()
        for position, text in self._x.labelled_ticks(shown.left(), shown.right(), view.width()):
            x, width = frame.to_paper.map(QPointF(position, 0)).x(), self._metrics.horizontalAdvance(text)
            left = max(0, min(x - width / 2 - 2, frame.size.width() - width - 4))
            box = QRectF(left, view.bottom() + GAP, width + 4, line)
            last = self._paint_tick(
                painter, self._x, QLineF(x, view.top(), x, view.bottom()), text, box, last
            )
        self._paint_rule(painter, QLineF(view.bottomLeft(), view.bottomRight()))
        room = frame.size.width() - 2 * GAP
        self._paint_name(painter, self._x, view.center().x(), room, view.bottom() + line + 2 * GAP)

    def _paint_y_axis(self, painter: QPainter, frame: Frame) -> None:
        view, shown, line = frame.view, self._shown_range(frame.view), self._metrics.height()
        last = QRectF()
        for position, text in self._y.labelled_ticks(shown.top(), shown.bottom(), view.height()):
            y, width = frame.to_paper.map(QPointF(0, position)).y(), self._metrics.horizontalAdvance(text)
            box = QRectF(view.left() - GAP - width - 2, y - 0.4 * line, width + 2, 0.8 * line)
            last = self._paint_tick(
                painter, self._y, QLineF(view.left(), y, view.right(), y), text, box, last
            )
        self._paint_rule(painter, QLineF(view.bottomLeft(), view.topLeft()))
        painter.save()
        painter.translate(0, frame.size.height())
        painter.rotate(-90)
        self._paint_name(painter, self._y, frame.size.height() - view.center().y(), frame.size.height(), GAP)
        painter.restore()

    def _paint_tick(
        self, painter: QPainter, axis: Axis, grid_line: QLineF, text: str, box: QRectF, last: QRectF
    ) -> QRectF:
        """A label that would touch the `last` one is left out. Returns the box of the last that is there."""
        if axis.grid:
            painter.setPen(QPen(self._grid, 0.6))
            painter.drawLine(grid_line)
        if box.intersects(last):
            return last
        painter.setPen(self._ink)
        painter.drawText(box, Align.AlignCenter | Qt.TextFlag.TextDontClip, text)
        return box

    def _paint_rule(self, painter: QPainter, line: QLineF) -> None:
        painter.setPen(QPen(self._rule, 0.8))
        painter.drawLine(line)

    def _paint_name(self, painter: QPainter, axis: Axis, middle: float, room: float, top: float) -> None:
        """Centred on the plot, unless that would push it off the paper."""
        box = self._metrics.boundingRect(QRectF(0, 0, room, 0), WRAPPED, axis.name).adjusted(-1, 0, 1, 0)
        box.moveTo(max(0, min(middle - box.width() / 2, room - box.width())), top)
        painter.setPen(self._ink)
        painter.drawText(box, WRAPPED, axis.name)
