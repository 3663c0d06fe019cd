"""Small aids to drawing."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLayout, QWidget

from faceprior.base.arrays import Array
from faceprior_gui import theme
from faceprior_gui.plots import pen
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.widgets import label, row


class Drawn:
    """Remembers what a picture shows, so that it is drawn again only when that or the theme changes."""

    def __init__(self, themed: bool = True) -> None:
        self._themed = themed
        self._shown: object = None

    def changed(self, *shown: object) -> bool:
        look = (theme.current.dark, theme.current.scale) if self._themed else None
        before, self._shown = self._shown, (look, *shown)
        return before != self._shown


def named(name: str, control: QWidget) -> QLayout:
    return row(label(name, tone="muted"), control, gap=theme.NEAR)


def shades(colours: Sequence[theme.Colour], count: int) -> list[QColor]:
    """Even steps along a ramp."""
    ramp = pg.ColorMap(None, [theme.colour(each) for each in colours])
    return [ramp.mapToQColor(at) for at in np.linspace(0, 1, count)]


def dotted_curve(
    plot: Canvas, x: ArrayLike, y: ArrayLike, colour: theme.Colour, name: str, dashed: bool = False
) -> None:
    """A curve of few points shows each of them, so that one point alone is seen too."""
    plot.curve(x, y, colour, name, dashed=dashed, width=1.5 if dashed else 2)
    if np.size(x) == 1 or (np.size(x) <= 20 and not dashed):
        del plot.series[plot.points(x, y, colour, size=6, alpha=1)]


def by_step(plot: Canvas, values: ArrayLike, colour: theme.Colour, name: str, dashed: bool = False) -> None:
    plot.x_axis.whole = True
    dotted_curve(plot, np.arange(np.size(values)), values, colour, name, dashed)


def cloud(plot: Canvas, points: Array, colour: theme.Colour, name: str) -> pg.ScatterPlotItem:
    """Many points (k, 2), small and faint enough to show where they crowd."""
    return plot.points(points[:, 0], points[:, 1], colour, name, size=5, alpha=0.6)


def ring(
    plot: Canvas, x: ArrayLike, y: ArrayLike, name: str = "", colour: theme.Colour = "text"
) -> pg.ScatterPlotItem:
    """Mark some points. A ring without a name marks the user's choice, and stays out of exports."""
    item = plot.points(x, y, colour, size=13, alpha=0)
    item.setPen(pen(colour, 1.5))
    item.setZValue(30)
    rename(plot, item, name)
    return item if name else plot.as_cursor(item)


def ring_pair(plot: Canvas, points: Array, rows: Array | None, pair: tuple[int, int] | None) -> None:
    """Mark the selected pair, if it is among the `points` (k, 2) of these `rows` (k, 2)."""
    if rows is not None and pair and (picked := (np.sort(rows) == sorted(pair)).all(axis=1)).any():
        ring(plot, points[picked, 0], points[picked, 1])


def rename(plot: Canvas, item: object, name: str) -> None:
    """Name a series in the CSV, but not in the legend."""
    plot.series[item] = name, plot.series[item][1]


def whiskers(plot: Canvas, starts: Array, ends: Array, colour: theme.Colour, width: float = 2) -> None:
    """Lines from each of `starts` (k, 2) to each of `ends`."""
    x, y = np.stack([starts, ends], axis=1).reshape(-1, 2).T
    plot.add(pg.PlotCurveItem(x, y, pen=pen(colour, width), connect="pairs"))


def on_screen(plot: Canvas, points: ArrayLike) -> Array:
    """(k, 2): where points (k, 2) lie, in pixels from some origin."""
    places, is_log = np.array(points, float), [plot.x_axis.log, plot.y_axis.log]
    places[:, is_log] = np.log10(places[:, is_log])
    return places / np.ptp(plot.box.viewRange(), axis=1) * (plot.box.width(), plot.box.height())


def nearest(plot: Canvas, points: ArrayLike, x: float, y: float) -> int:
    """Which of the points (k, 2) looks closest to (x, y)."""
    return int(np.linalg.norm(on_screen(plot, points) - on_screen(plot, [(x, y)]), axis=1).argmin())


def padded(values: ArrayLike, before: float = 0.08, after: float = 0.08) -> tuple[float, float]:
    """A range that holds `values`, with those shares of it to spare."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if high - low < 1e-9:
        return low - 1, high + 1
    return low - before * (high - low), high + after * (high - low)
