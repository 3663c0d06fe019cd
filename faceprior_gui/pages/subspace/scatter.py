"""A person's latent points, with their faces, coloured by a condition."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsPixmapItem, QWidget

from faceprior.base.arrays import Array
from faceprior.diagnostics.conditions import Levels
from faceprior.diagnostics.findings import short
from faceprior.diagnostics.latents import Latents
from faceprior_gui import theme
from faceprior_gui.pages.inside.blending import blend
from faceprior_gui.pages.inside.marks import Drawn, named, nearest, on_screen, padded, ring, shades
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.legend import Key
from faceprior_gui.state import State
from faceprior_gui.widgets import Choice, row

SIDE, LIFT = 52, 7  # pixels: of a face, and from its point
RAMP = (1, 3, 6)  # series from light to dark, for a condition with an order
MAX_LEVELS, MAX_NAMED = 10, 7  # of a condition that is words, and of one that is numbers
NO_COLOUR: dict[str | None, str] = {None: "None"}


class ScatterCard(PlotCard):
    picked = Signal(int)  # a row of the layout
    slid = Signal(float)

    def __init__(self, state: State, row_meaning: str) -> None:
        hint = f"Each point is {row_meaning}. Click it, or use ← and →."
        super().__init__("Latent points", hint, "Dimension 1", "Dimension 2")
        self.state = state
        self.up = Choice("Vertical axis")
        self.colour = Choice("Colour")
        self.view = Choice("View of the faces")
        self.choices_changed = (self.up.changed, self.colour.changed, self.view.changed)
        for choice in (self.up, self.colour, self.view):
            choice.setMinimumWidth(64)
        self._colouring = QWidget()
        self._colouring.setLayout(named("Colour", self.colour))
        self.body.addLayout(row(named("Up", self.up), self._colouring, self.view, None))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.faces: list[QGraphicsPixmapItem] = []
        self._drawn, self._across = Drawn(), Drawn(themed=False)
        self._latents: Latents | None = None
        self._points = np.empty((0, 2))
        self.plot.clicked.connect(lambda x, y: self.picked.emit(nearest(self.plot, self._points, x, y)))
        self.plot.box.sigResized.connect(self._place_faces)
        state.thumbnails.loaded.connect(self._place_faces)

    def offer(self, latents: Latents, dimension: int) -> None:
        """A new dimension brings the other axis, the colour and the view that show it best."""
        if not self._across.changed(latents, dimension):
            return
        most, conditions = min(MAX_LEVELS, len(latents.points) - 1), latents.conditions
        usable = {name: short(name) for name, c in conditions.items() if c.ordered or len(c.names) <= most}
        self.up.set_options({q: f"Dimension {q + 1}" for q in range(latents.points.shape[1])} | usable)
        if self.up.value not in conditions:
            self.up.set_value(latents.partner(dimension))
        self.colour.set_options(NO_COLOUR | usable)
        self._colouring.setVisible(bool(usable))
        if following := latents.followings[dimension]:
            self.colour.set_value(following.condition)
        self.view.set_options(latents.views)
        self.view.set_value(latents.telling_view(dimension))

    def draw(self, latents: Latents, dimension: int, selected: int | None) -> None:
        following = latents.followings[dimension]
        view, up = self.view.value, self.up.value
        if not self._drawn.changed(latents, dimension, selected, view, up, self.colour.value):
            return
        follows = f" follows {short(following.condition)}" if following else ""
        strength = f" ({following.measure} {following.strength:.2f})" if following else ""
        self.set_text(f"{short(latents.name)}: dimension {dimension + 1}{follows}{strength}")
        plot, points, conditions = self.plot, latents.points, latents.conditions
        plot.erase()
        self.faces.clear()
        self._latents, self._selected = latents, selected
        x, y = points[:, dimension], conditions[up].codes[view] if up in conditions else points[:, up]
        self._points = np.column_stack([x, y])
        plot.set_axes(f"Dimension {dimension + 1}", self.up.currentText())
        plot.set_ticks(y=_ticks(conditions[up]) if up in conditions else None)
        span = latents.span
        plot.set_range(padded(span(dimension)), padded(y if up in conditions else span(up), 0.07, 0.22), 0)
        self._draw_points(x, y, conditions.get(self.colour.value), view)
        self._record(latents, view)
        if selected is not None:
            ring(plot, x[selected], y[selected])
        self.marker = plot.line(x=0, colour="faint", on_drag=self.slid.emit)
        self.marker.setBounds(span(dimension))
        self.marker.setZValue(-1)
        self._place_faces()

    def move_marker(self, position: float) -> None:
        self.marker.setValue(position)

    def showEvent(self, event: QShowEvent) -> None:
        self._place_faces()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self._latents:
            order = np.argsort(self._points[:, 0]).tolist()[::step]
            place = -1 if self._selected is None else order.index(self._selected)
            self.picked.emit(order[min(place + 1, len(order) - 1)])
        else:
            super().keyPressEvent(event)

    def _draw_points(self, x: Array, y: Array, levels: Levels | None, view: int) -> None:
        if levels is None:
            self.plot.points(x, y, size=9).setZValue(20)
            return
        count, name = len(levels.names), self.colour.currentText()
        colours = shades(RAMP, count) if levels.ordered and count > 2 else theme.view_colours(count)
        is_ramp = levels.ordered and count > MAX_NAMED
        if is_ramp:
            self.plot.keys.add(levels.names[-1], Key("ramp", RAMP, f"{name}  {levels.names[0]}"))
        for code, (value, colour) in enumerate(zip(levels.names, colours, strict=True)):
            chosen = levels.codes[view] == code
            key = short(f"{name} {value}" if code == 0 and levels.ordered else value) * (not is_ramp)
            self.plot.points(x[chosen], y[chosen], colour, key, size=9, alpha=1).setZValue(20)

    def _record(self, latents: Latents, view: int) -> None:
        """The CSV has every coordinate and label of every point."""
        columns = {f"Dimension {q + 1}": values for q, values in enumerate(latents.points.T)}
        labels = {name: values[view] for name, values in latents.labels.items()}
        if "series" in labels:  # the name of the CSV's own first column
            labels["series (label)"] = labels.pop("series")
        self.plot.series.clear()
        self.plot.record(latents.name, **(labels | columns))

    def _place_faces(self) -> None:
        """As many as fit without covering each other, the selected one first."""
        latents, view = self._latents, self.view.value
        if latents is None or latents.rows is None or not self.isVisible():
            return
        while self.faces:
            self.plot.removeItem(self.faces.pop())
        x, y = self._points.T
        places, taken = on_screen(self.plot, self._points), np.zeros(len(x), bool)
        side = self._side(latents)
        for index in sorted(np.argsort(-y).tolist(), key=lambda index: index != self._selected):
            if not (np.abs(places[taken] - places[index]) < (0.8 * side + 2, side + 2)).all(axis=1).any():
                taken[index] = True
                place = np.s_[view, index : index + 1]
                if image := blend(self.state.thumbnails, latents.rows[place], latents.mirrored[place]).image:
                    face = self.plot.picture(x[index], y[index], image, side)
                    face.setOffset(face.offset().x(), 2 * face.offset().y() - LIFT)
                    self.faces.append(face)

    def _side(self, latents: Latents) -> int:
        """Faces fit between the levels of a condition."""
        if self.up.value not in latents.conditions:
            return SIDE
        return int(np.clip(on_screen(self.plot, [(0, 1)])[0, 1] - LIFT - 5, SIDE // 2, SIDE))


def _ticks(levels: Levels) -> dict[int, str]:
    return {code: short(name) for code, name in list(enumerate(levels.names))[:: 1 + len(levels.names) // 12]}
