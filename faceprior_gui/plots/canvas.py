"""A plot with themed marks. Whatever is drawn is also kept, for the legend and for CSV."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPixmapItem

from faceprior.base.arrays import Array
from faceprior_gui import theme
from faceprior_gui.plots.axes import Axis, View, pen
from faceprior_gui.plots.legend import Key, Legend
from faceprior_gui.theme import Colour

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")
Range = tuple[float, float]
NEUTRAL = ("text", "muted", "faint")  # colours that stand for no series


class Canvas(pg.PlotWidget):
    """Methods take the data's own values, also on log axes, and return the pyqtgraph item."""

    clicked = Signal(float, float)
    drawn = Signal()

    def __init__(self) -> None:
        self.x_axis, self.y_axis, self.box = Axis("bottom"), Axis("left"), View()
        axes = {"bottom": self.x_axis, "left": self.y_axis}
        super().__init__(background=None, viewBox=self.box, axisItems=axes, enableMenu=False)
        self.keys = Legend()
        self.series: dict[object, tuple[str, dict[str, Array]]] = {}
        self._looks: dict[QGraphicsItem, tuple[str, Colour]] = {}  # each mark's name and colour
        self._cursors: set[QGraphicsItem] = set()
        self._put_away: set[QGraphicsItem] = set()  # by hiding their series
        self.keys.toggled.connect(self.hide_series)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(2, 8, 12, 4)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.scene().sigMouseClicked.connect(self._on_click)
        theme.current.changed.connect(self._restyle)

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # or a page would scroll to give each plot 480 pixels

    def erase(self) -> None:
        self.plotItem.clear()
        for kept in (self.series, self._looks, self._cursors, self._put_away, self.keys.keys):
            kept.clear()
        self.keys.update()

    def remove(self, item: QGraphicsItem) -> None:
        self.plotItem.removeItem(item)
        self.series.pop(item, None)
        self._looks.pop(item, None)

    def set_axes(self, x: str, y: str, *, log_x: bool = False, log_y: bool = False) -> None:
        self.x_axis.name, self.x_axis.log = x, log_x
        self.y_axis.name, self.y_axis.log = y, log_y
        self._restyle()

    def set_ticks(
        self, x: Sequence[str] | Mapping | None = None, y: Sequence[str] | Mapping | None = None
    ) -> None:
        """Names at 0, 1, 2 and so on, or position -> name. None gives numbers."""
        for axis, ticks in ((self.x_axis, x), (self.y_axis, y)):
            named = ticks.items() if isinstance(ticks, Mapping) else enumerate(() if ticks is None else ticks)
            axis.named = None if ticks is None else [(float(_placed(axis, at)), str(t)) for at, t in named]
            axis.setTicks(None if ticks is None else [axis.named])
            axis.setGrid(255 if ticks is None or isinstance(ticks, Mapping) else False)

    def set_range(self, x: Range | None = None, y: Range | None = None, padding: float = 0.02) -> None:
        """An axis without a range follows the data."""
        across = None if x is None else tuple(_placed(self.x_axis, x))
        up = None if y is None else tuple(_placed(self.y_axis, y))
        if across or up:
            self.box.setRange(xRange=across, yRange=up, padding=padding)  # at once, for a square plot
        self.box.enableAutoRange(x=x is None, y=y is None)

    def record(self, name: str, key: object = None, /, **columns: ArrayLike) -> None:
        """Add a series to the CSV, or replace the one that was recorded under `key`."""
        self.series[key or name] = name, {title: np.ravel(values) for title, values in columns.items()}

    def add(self, item: Any, name: str = "", key: Key | None = None) -> Any:
        """With a `key`, a named item is in the legend, and any item is hidden with its series."""
        self.plotItem.addItem(item)
        if key:
            self.keys.add(name, key)
        if key and key.shape != "ramp":
            self._looks[item] = name, key.colours[0]
            self.keys.switches.add(name)
        if self.keys.hidden:
            self.hide_series()
        self.drawn.emit()
        return item

    def as_cursor(self, item: Any) -> Any:
        """Keep an item that only points at the data out of exported files."""
        self._cursors.add(item)
        return item

    def series_names(self) -> list[str]:
        """The legend's entries that can be hidden."""
        return [name for name in self.keys.keys if name in self.keys.switches]

    def hide_series(self) -> None:
        """Show all but the series that the legend has switched off."""
        hidden = {item for item, name in self._owners().items() if name in self.keys.hidden}
        for item in hidden ^ self._put_away:
            item.setVisible(item not in hidden)
        self._put_away = hidden
        self.box.updateAutoRange()

    def printed_items(self) -> list[QGraphicsItem]:
        """What a figure shows, from the back to the front."""
        shown = (item for item in self.plotItem.items if item.isVisible() and item not in self._cursors)
        return sorted(shown, key=lambda item: item.zValue())

    def printed_series(self, hidden: Collection[str]) -> list[tuple[str, dict[str, Array]]]:
        """What a file of the data holds."""
        owners = self._owners()
        left_out: set[object] = {*self._cursors, *(item for item in owners if owners[item] in hidden)}
        return [series for item, series in self.series.items() if item not in left_out]

    @contextmanager
    def on_paper(self, hidden: Collection[str]) -> Iterator[None]:
        """Light and without these series meanwhile, and zoomed as now, although a redraw sets the range."""
        view, before = self.box.getState(), self.keys.hidden
        self.keys.hidden = set(hidden)
        try:
            with theme.on_paper():
                self.box.setState(view)
                self.hide_series()
                yield
        finally:
            self.keys.hidden = before
            self.box.setState(view)
            self.hide_series()

    def curve(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour = "accent",
        name: str = "",
        *,
        dashed: bool = False,
        width: float = 2,
        fill: bool = False,
    ) -> pg.PlotCurveItem:
        item = pg.PlotCurveItem(*self._place(x, y), pen=pen(colour, width, dashed), connect="finite")
        if fill:
            item.setFillLevel(0)
            item.setBrush(theme.colour(colour, 0.16))
        self._record_xy(item, name, x, y)
        return self.add(item, name, Key("dashed" if dashed else "line", (colour,)))

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour = "accent",
        name: str = "",
        *,
        size: float = 7,
        alpha: float = 0.85,
    ) -> pg.ScatterPlotItem:
        brush, diameter = theme.colour(colour, alpha), size * theme.current.scale
        item = pg.ScatterPlotItem(*self._place(x, y), pen=None, brush=brush, size=diameter)
        self._record_xy(item, name, x, y)
        return self.add(item, name, Key("dot", (colour,)))

    def move_data(self, item: pg.PlotCurveItem | pg.ScatterPlotItem, x: ArrayLike, y: ArrayLike) -> None:
        """Give a curve or points new data, which is quicker than drawing them again."""
        item.setData(*self._place(x, y))
        self._record_xy(item, self.series[item][0], x, y)

    def ellipse(
        self, mean: ArrayLike, covariance: ArrayLike, colour: Colour = "accent", name: str = "", **style: Any
    ) -> pg.PlotCurveItem:
        """The contour of a 2-D Gaussian at two standard deviations. `style` is that of `curve`."""
        x, y = ellipse_outline(mean, covariance)
        return self.curve(x, y, colour, name, **{"width": 1.5, **style})

    def bars(
        self,
        x: ArrayLike,
        heights: ArrayLike,
        colour: Colour = "accent",
        name: str = "",
        *,
        width: float = 0.7,
    ) -> pg.BarGraphItem:
        places, tops = self._place(x, heights)
        item = pg.BarGraphItem(
            x=places, height=tops, width=width, brush=theme.colour(colour), pen=pg.mkPen(None)
        )
        self._record_xy(item, name, x, heights)
        return self.add(item, name, Key("box", (colour,)))

    def heatmap(
        self,
        values: ArrayLike,
        name: str = "",
        *,
        levels: Range | None = None,
        colours: tuple[Colour, ...] = ("sunken", "accent"),
        extent: tuple[Range, Range] | None = None,
    ) -> pg.ImageItem:
        """`values[row, column]` is centred on (column, row), or spread over `extent` (x, y). NaN is clear."""
        grid = np.asarray(values, float)
        finite = grid[np.isfinite(grid)]
        low, high = levels or ((finite.min(), finite.max()) if finite.size else (0, 1))
        ramp = pg.ColorMap(None, [theme.colour(each) for each in colours])
        item = pg.ImageItem(
            grid, levels=(low, high if high > low else low + 1), lut=ramp.getLookupTable(alpha=True)
        )
        (left, right), (bottom, top) = extent or ((-0.5, grid.shape[1] - 0.5), (-0.5, len(grid) - 0.5))
        item.setRect(QRectF(left, bottom, right - left, top - bottom))
        item.setZValue(-10)
        rows, columns = np.indices(grid.shape) + 0.5
        x, y = left + columns * (right - left) / grid.shape[1], bottom + rows * (top - bottom) / len(grid)
        self.record(name, item, **{self.x_axis.name or "x": x, self.y_axis.name or "y": y, "value": grid})
        return self.add(item, f"{high:.3g}" if name else "", Key("ramp", colours, f"{name}  {low:.3g}"))

    def line(
        self,
        *,
        x: float | None = None,
        y: float | None = None,
        colour: Colour = "muted",
        name: str = "",
        dashed: bool = True,
        on_drag: Callable[[float], object] | None = None,
    ) -> pg.InfiniteLine:
        """A line across the plot at `x` or at `y`. With `on_drag` the user can move it."""
        axis, at = (self.x_axis, x) if x is not None else (self.y_axis, y)
        item = pg.InfiniteLine(
            float(_placed(axis, at)),
            angle=90 if axis is self.x_axis else 0,
            pen=pen(colour, 2 if on_drag else 1.5, dashed),
            hoverPen=pen(colour, 4),
            movable=on_drag is not None,
        )
        if on_drag:
            item.setCursor(Qt.CursorShape.SizeHorCursor if x is not None else Qt.CursorShape.SizeVerCursor)
            item.sigDragged.connect(lambda line: on_drag(_value(axis, line.value())))
        if on_drag and not name:
            self.as_cursor(item)
        item.setZValue(10)
        return self.add(item, name, Key("dashed" if dashed else "line", (colour,)))

    def text(
        self, x: float, y: float, text: str, colour: Colour = "text", anchor: Range = (0.5, 1)
    ) -> pg.TextItem:
        item = pg.TextItem(text, theme.colour(colour), anchor=anchor)
        item.setFont(theme.font("caption"))
        item.setPos(*(float(at[0]) for at in self._place(x, y)))
        return self.add(item)

    def picture(self, x: float, y: float, image: QImage, side: int = 32) -> QGraphicsPixmapItem:
        """An image that is centred on a point, and keeps its size in pixels."""
        item = QGraphicsPixmapItem()
        self.set_picture(item, image, side)
        item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
        item.setPos(*(float(at[0]) for at in self._place(x, y)))
        self.plotItem.addItem(item, ignoreBounds=True)
        return item

    def set_picture(self, item: QGraphicsPixmapItem, image: QImage, side: int) -> None:
        ratio = max(2, self.devicePixelRatioF())
        size = round(side * ratio)
        smooth = Qt.TransformationMode.SmoothTransformation
        pixmap = QPixmap.fromImage(image.scaled(size, size, Qt.AspectRatioMode.KeepAspectRatio, smooth))
        pixmap.setDevicePixelRatio(ratio)
        item.setPixmap(pixmap)
        item.setOffset(-pixmap.width() / ratio / 2, -pixmap.height() / ratio / 2)

    def _owners(self) -> dict[QGraphicsItem, str]:
        """Each mark's entry in the legend. One without its own belongs to the last entry of its colour."""
        hues = {item: theme.colour(colour).rgb() for item, (_, colour) in self._looks.items()}
        listed = {item: name for item, (name, _) in self._looks.items() if name in self.keys.keys}
        latest = {hues[item]: name for item, name in reversed(listed.items())}
        neutral, owners = {theme.colour(meaning).rgb() for meaning in NEUTRAL}, {}
        for item, hue in hues.items():
            if item in listed:
                owners[item] = latest[hue] = listed[item]
            elif hue in latest and hue not in neutral:
                owners[item] = latest[hue]
        return owners

    def _place(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return np.ravel(_placed(self.x_axis, x)), np.ravel(_placed(self.y_axis, y))

    def _record_xy(self, item: object, name: str, x: ArrayLike, y: ArrayLike) -> None:
        across, up = self.x_axis.name or "x", self.y_axis.name or "y"
        self.record(name, item, **{across: x, up if up != across else f"{up} (y)": y})

    def _restyle(self) -> None:
        self.x_axis.restyle()
        self.y_axis.restyle()
        self.keys.fit()

    def _on_click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.box.sceneBoundingRect().contains(
            event.scenePos()
        ):
            point = self.box.mapSceneToView(event.scenePos())
            self.clicked.emit(_value(self.x_axis, point.x()), _value(self.y_axis, point.y()))


def ellipse_outline(mean: ArrayLike, covariance: ArrayLike) -> Array:
    """(2, 65): x and y of a Gaussian's contour at two standard deviations."""
    variances, axes = np.linalg.eigh(np.asarray(covariance, float))
    angles = np.linspace(0, 2 * np.pi, 65)
    circle = np.stack([np.cos(angles), np.sin(angles)])
    return np.reshape(mean, (2, 1)) + 2 * axes * np.sqrt(variances.clip(0)) @ circle


def with_gaps(lines: Array) -> Array:
    """x and y of `lines` (count, points, 2) as one curve, which is far quicker than a curve for each."""
    return np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T


def _placed(axis: Axis, values: Any) -> Array:
    numbers = np.asarray(values, float)
    return np.log10(np.where(numbers > 0, numbers, np.nan)) if axis.log else numbers


def _value(axis: Axis, position: float) -> float:
    return 10**position if axis.log else position
