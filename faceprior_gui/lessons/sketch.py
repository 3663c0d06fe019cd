"""A plot that is described afresh for every frame of a drag, but keeps its marks and only moves them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike

from faceprior.base.arrays import Array
from faceprior_gui import theme
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.canvas import Range, ellipse_outline, with_gaps
from faceprior_gui.plots.legend import Key
from faceprior_gui.theme import Colour
from faceprior_gui.thumbnails import to_image

THUMBNAIL = 56  # pixels


@dataclass(frozen=True)
class Handle:
    """Something to drag. Without `x` or without `y`, it is a line across the plot."""

    x: float | None
    y: float | None
    on_move: Callable[[float, float], object]
    colour: Colour = "text"
    small: bool = False  # one of many points, which is marked only while it is the current handle
    stride: float | None = None  # that a key moves it by, where it snaps to places

    @classmethod
    def at(cls, point: Array, on_move: Callable[[float, float], object], **look: Any) -> Self:
        return cls(point[0], point[1], on_move, **look)


class Sketch(PlotCard):
    """Draw inside `frame()`. Marks that a frame leaves out are removed.

    A mark's name is in the CSV and, unless the mark is not `listed`, in the legend.
    """

    def __init__(self, title: str, hint: str, x: str, y: str, **options: bool) -> None:
        super().__init__(title, hint, x, y, empty="Fitting the models…", **options)
        self.is_square = options.get("square", False)
        self.handles: list[Handle] = []
        self.limits: tuple[Range, Range] = ((0, 1), (0, 1))  # of the view, and of where handles may go
        self._marks: dict[tuple[Hashable, int], Any] = {}
        self._drawn: Counter[Hashable] = Counter()
        self._keys: dict[str, Key] = {}

    @contextmanager
    def frame(self) -> Iterator[None]:
        self.handles, self._drawn, self._keys = [], Counter(), {}
        yield
        for style, number in list(self._marks):
            if number >= self._drawn[style]:
                self.plot.remove(self._marks.pop((style, number)))
        if list(self._keys.items()) != list(self.plot.keys.keys.items()):
            self.plot.keys.keys = self._keys
            self.plot.keys.fit()
        if self.plot.keys.hidden:
            self.plot.hide_series()

    def forget(self) -> None:
        """Have the next frame make its marks anew, as a change of theme needs."""
        while self._marks:
            self.plot.remove(self._marks.popitem()[1])

    def set_words(self, hint: str, x: str, y: str) -> None:
        if hint != self.hint.text():
            self.set_text(hint=hint)
            self.plot.set_axes(x, y)

    def set_limits(self, x: Range, y: Range) -> None:
        if (x, y) != self.limits:
            self.limits = x, y
            self.plot.set_range(x, y, padding=0.03)

    def curve(
        self, x: ArrayLike, y: ArrayLike, colour: Colour, name: str, listed: bool = True, **style: Any
    ) -> None:
        item = self._mark(self.plot.curve, [], [], colour, name, **style)
        self.plot.move_data(item, x, y)
        if listed and np.size(x):
            self._list(name, "dashed" if style.get("dashed") else "line", colour)

    def ellipse(self, mean: ArrayLike, covariance: Array, colour: Colour, name: str, **style: Any) -> None:
        x, y = ellipse_outline(mean, covariance)
        self.curve(x, y, colour, name, **style)

    def links(self, ends: Array, colour: Colour, name: str, width: float = 1, **style: Any) -> None:
        """Separate straight lines, from `ends` (k, 2 ends, 2)."""
        x, y = with_gaps(ends)
        self.curve(x, y, colour, name, width=width, **style)

    def area(
        self, x: ArrayLike, y: ArrayLike, colour: Colour, name: str, alpha: float, listed: bool = True
    ) -> None:
        """The inside of a polygon."""
        item = self._mark(self._area, colour, name, alpha)
        self.plot.move_data(item, x, y)
        if listed:
            self._list(name, "box", theme.colour(colour, min(1, 2 * alpha)))

    def histogram(self, edges: Array, heights: Array, colour: Colour, name: str) -> None:
        self.area(edges.repeat(2), np.r_[0, heights.repeat(2), 0], colour, name, alpha=0.5)

    def points(
        self, x: ArrayLike, y: ArrayLike, colour: Colour, name: str, listed: bool = True, **style: Any
    ) -> None:
        item = self._mark(self.plot.points, [], [], colour, name, **style)
        self.plot.move_data(item, x, y)
        if listed:
            self._list(name, "dot", colour)

    def spots(self, x: ArrayLike, y: ArrayLike, colour: Colour, name: str, size: float) -> None:
        """Solid points that mark places, and are not in the legend."""
        self.points(x, y, colour, name, listed=False, size=size, alpha=1)

    def scatter(self, rows: Array, colour: Colour, name: str, **style: Any) -> None:
        """`points`, from (..., 2)."""
        self.points(rows[..., 0], rows[..., 1], colour, name, **style)

    def bars(self, x: Array, heights: Array, colour: Colour, name: str, width: float) -> None:
        item = self._mark(self.plot.bars, (0,), (0,), colour, name, width=width)
        item.setOpts(x=x, height=heights)
        self.plot.record(name, item, **{self.plot.x_axis.name: x, self.plot.y_axis.name: heights})
        self._list(name, "box", colour)

    def text(self, x: float, y: float, text: str, colour: Colour = "text", anchor: Range = (0.5, 1)) -> None:
        item = self._mark(self.plot.text, 1, 1, "", colour, anchor)
        item.setText(text)
        item.setPos(*self.position(x, y))

    def photo(self, pixels: Array, x: float, y: float, width: float, height: float) -> None:
        """Grey pixels (h, w), centred on a point and sized in the plot's units."""
        item = self._mark(self._image)
        item.setImage(pixels[::-1], levels=(0, 255))
        item.setRect(x - width / 2, y - height / 2, width, height)

    def thumbnail(self, pixels: Array, x: float, y: float) -> None:
        """Grey pixels (h, w), centred on a point, which keep their size on screen."""
        item = self._mark(self._thumbnail)
        self.plot.set_picture(item, to_image(pixels.clip(0, 255)), round(THUMBNAIL * theme.current.scale))
        item.setPos(x, y)

    def handle(self, handle: Handle, name: str = "", listed: bool = True) -> None:
        """`name` is that of its line, if it is one."""
        self.handles.append(handle)
        if handle.y is None and handle.x is not None:
            self.curve([handle.x] * 2, self.limits[1], handle.colour, name, listed, width=1.5, dashed=True)
        elif handle.x is None and handle.y is not None:
            self.curve(self.limits[0], [handle.y] * 2, handle.colour, name, listed, width=1.5, dashed=True)

    def position(self, x: float, y: float) -> Array:
        """(2,) in the view's own coordinates, which are logarithms on a log axis."""
        axes = self.plot.x_axis, self.plot.y_axis
        return np.array([np.log10(at) if axis.log else at for at, axis in zip((x, y), axes, strict=True)])

    def values(self, position: Array) -> list[float]:
        """x and y of the nearest point within the limits."""
        axes = self.plot.x_axis, self.plot.y_axis
        values = [10.0**at if axis.log else at for at, axis in zip(position, axes, strict=True)]
        return np.clip(values, *np.transpose(self.limits)).tolist()

    def _mark(self, make: Callable[..., Any], *arguments: Any, **style: Any) -> Any:
        kind = (make.__name__, repr(arguments), repr(style))
        key = kind, self._drawn[kind]
        if key not in self._marks:
            self._marks[key] = make(*arguments, **style)
        self._marks[key].setZValue(self._drawn.total())
        self._drawn[kind] += 1
        return self._marks[key]

    def _area(self, colour: Colour, name: str, alpha: float) -> Any:
        item = self.plot.curve([], [], colour, name)
        item.setPen(None)
        item.setFillLevel("enclosed")
        item.setBrush(theme.colour(colour, alpha))
        return item

    def _image(self) -> Any:
        return self.plot.add(pg.ImageItem(autoDownsample=True))

    def _thumbnail(self) -> Any:
        return self.plot.picture(0, 0, to_image(np.zeros((1, 1))))

    def _list(self, name: str, shape: str, colour: Colour) -> None:
        self._keys.setdefault(name, Key(shape, (colour,)))
