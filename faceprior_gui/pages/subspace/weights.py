"""ARD weights by view and dimension, over a strip of roles that follows δ."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from faceprior.diagnostics.findings import short
from faceprior.diagnostics.latents import Latents
from faceprior.models.mrd.segmentation import Role
from faceprior_gui import theme
from faceprior_gui.pages.inside.marks import Drawn
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.plots.legend import Key
from faceprior_gui.widgets import Slider

STRIP = (-0.2, -0.05)
GROUP = 0.72  # the width of one dimension's bars
MAX_WRITTEN = 10  # dimensions, for words in the strip


def delta_slider(on_move: Callable[[float], object]) -> Slider:
    slider = Slider("δ", np.arange(100) / 100, text="{:.2f}".format)
    slider.setFixedWidth(170)
    slider.changed.connect(on_move)
    return slider


def add_role_keys(plot: Canvas) -> None:
    for role in reversed(Role):
        plot.keys.add(role.label, Key("box", (role.label,)))


class WeightsCard(PlotCard):
    picked = Signal(int)

    def __init__(self, on_delta: Callable[[float], object]) -> None:
        super().__init__(
            "ARD weights",
            "A view uses a dimension whose bar passes δ. Drag the line, or click a dimension.",
            "Latent dimension",
            "Relative ARD weight",
        )
        self.delta, self._on_delta, self._drawn = delta_slider(on_delta), on_delta, Drawn()
        self.add_tool(self.delta)
        self.plot.clicked.connect(lambda x, y: self.picked.emit(round(x)))

    def draw(self, latents: Latents, dimension: int, delta: float) -> None:
        """A change of δ alone keeps the line, which may be in the user's hand."""
        if self._drawn.changed(latents, dimension):
            self._draw_bars(latents, dimension)
        roles = [role.label for role in latents.roles(delta)]
        self.strip.setOpts(brushes=[theme.colour(role) for role in roles])
        for word, role in zip(self._words, roles, strict=False):
            word.setText(
                role.split()[0], theme.colour("window" if theme.current.dark and role != "off" else "text")
            )
        self.plot.record("Role", dimension=np.arange(len(roles)) + 1, role=roles, delta=[delta] * len(roles))
        self.threshold.setValue(delta)
        self.delta.set_value(delta)

    def _draw_bars(self, latents: Latents, dimension: int) -> None:
        plot, weights, views = self.plot, latents.relevance, latents.views
        places, width = np.arange(weights.shape[1]), GROUP / len(views)
        self.set_text(f"{short(latents.name)}: ARD weights")
        plot.erase()
        spot = pg.BarGraphItem(
            x=[dimension],
            y0=STRIP[0] - 0.04,
            y1=1.06,
            width=0.98,
            brush=theme.colour("accent", 0.1),
            pen=pg.mkPen(None),
        )
        plot.as_cursor(plot.add(spot))
        colours = theme.view_colours(len(views))
        for order, (view, name) in enumerate(views.items()):
            shift = (order + 0.5) * width - GROUP / 2
            bars = plot.bars(places + shift, weights[view], colours[order], name, width=0.88 * width)
            plot.record(name, bars, dimension=places + 1, weight=weights[view])
        self._draw_strip(len(places))
        self.threshold = plot.line(y=0, colour="text", name="δ", on_drag=self._on_delta)
        self.threshold.setBounds((0, 0.99))
        self.threshold.addMarker("o", position=0.015, size=11)  # a handle, which also widens the line's grip
        followed = [
            f" · {short(each.condition, 72 // len(places))}" if each else "" for each in latents.followings
        ]
        plot.set_ticks([f"{q + 1}{name}" for q, name in enumerate(followed)], {0: "0", 0.5: "0.5", 1: "1"})
        plot.set_range((-0.5, len(places) - 0.5), (STRIP[0] - 0.04, 1.06), padding=0)

    def _draw_strip(self, count: int) -> None:
        """Roles are written in the strip where there is room, and else in the legend."""
        plot, (bottom, top) = self.plot, STRIP
        self.strip = plot.add(
            pg.BarGraphItem(x=np.arange(count), y0=bottom, y1=top, width=0.9, pen=pg.mkPen(None))
        )
        written = range(count if count <= MAX_WRITTEN else 0)
        self._words = [plot.text(q, (bottom + top) / 2, "", anchor=(0.5, 0.5)) for q in written]
        if not self._words:
            add_role_keys(plot)
