"""The matched and the mismatched mixture side by side: ellipses over their pairs."""

import numpy as np
from PySide6.QtCore import Qt

from faceprior.base.arrays import Array
from faceprior.diagnostics.mixtures import Mixture, marginal
from faceprior.diagnostics.model import PRIORS, ModelDiagnostics
from faceprior_gui import theme
from faceprior_gui.pages.inside.marks import Drawn, cloud, named, nearest, padded, rename, ring_pair
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.shelf import ThumbnailGrid, why_no_faces
from faceprior_gui.pages.mixture.mean_faces import MeanFaces
from faceprior_gui.pages.mixture.view_model import MixtureViewModel
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.canvas import Range, ellipse_outline, with_gaps
from faceprior_gui.widgets import Choice, Segmented, button, column, row

SIDE = 66
MAX_POINTS = 1500
ASPECTS = {"identity": "Identity", "condition": "Conditions"}  # by a word in the name of an axis
WHO = {"matched": "one person", "mismatched": "two people"}


class BothSection(Section[MixtureViewModel]):
    def build(self) -> None:
        self.across, self.up = Choice("Horizontal axis"), Choice("Vertical axis")
        self.aspect = Segmented(ASPECTS)
        self.cards = {kind: MixtureCard(self.vm, kind) for kind in WHO}
        self._axes = Drawn(themed=False)
        self.aspect.changed.connect(self._look_along)
        self.vm.watch(self.across.changed, self.up.changed, self.aspect.changed)
        controls = row(self.aspect, named("Across", self.across), named("Up", self.up), None)
        self.setLayout(column(controls, (row(*((card, 1) for card in self.cards.values())), 1)))

    def refresh(self) -> None:
        model, mixtures = self.vm.beliefs.model, self.vm.beliefs.mixtures
        self._names = mixtures["matched"].axes
        if self._axes.changed(self._names):
            for choice in (self.across, self.up):
                choice.set_options(dict(enumerate(self._names)))
            self._look_along(self.aspect.value)
        self.aspect.setVisible(self.vm.beliefs.faces is not None)
        for aspect in (name for name in ASPECTS if name in self.across.currentText()):
            self.aspect.set_value(aspect)
        self.vm.say(self.vm.beliefs.of_pairs(self.across.value % (len(self._names) // 2)))
        axes = [self.across.value, self.up.value]
        outlines = {kind: _outlines(mixture, axes) for kind, mixture in mixtures.items()}
        clouds = [mixture.points[:, axes] for mixture in mixtures.values()]
        x, y = np.concatenate([*clouds, *(each.reshape(-1, 2) for each in outlines.values())]).T
        for kind, card in self.cards.items():
            card.draw(
                model, mixtures[kind], axes, outlines[kind], (padded(x, 0.02, 0.02), padded(y, 0.02, 0.02))
            )

    def _look_along(self, aspect: str) -> None:
        """The first such axis of the first face, against the same of the second."""
        first = next((axis for axis, name in enumerate(self._names) if aspect in name), 0)
        self.across.set_value(first)
        self.up.set_value(first + len(self._names) // 2)


class MixtureCard(PlotCard):
    """Under the plot are the mean faces of the heaviest components."""

    def __init__(self, vm: MixtureViewModel, kind: str) -> None:
        hint = f"A point is two photos of {WHO[kind]}, and an ellipse a component."
        super().__init__("", hint, "First face", "Second face")
        self.vm, self.kind, self._drawn, self._shelf_drawn = vm, kind, Drawn(), Drawn()
        self.faces = ThumbnailGrid(self._mean_faces, SIDE)
        self.faces.setFixedHeight(self.faces.minimumHeight())
        self.faces.resized.connect(vm.invalidate)
        self.body.addWidget(self.faces)
        self.add_tool(button("See its pairs", lambda: vm.open_component(kind, vm.chosen[kind]), "quiet"))
        self.plot.clicked.connect(self._pick)

    def draw(
        self,
        model: ModelDiagnostics,
        mixture: Mixture,
        axes: list[int],
        outlines: Array,
        ranges: tuple[Range, Range],
    ) -> None:
        chosen, state = self.vm.chosen[self.kind], self.vm.state
        self.faces.setVisible(not why_no_faces(state, from_file=model.run is None))
        if self._shelf_drawn.changed(mixture, chosen, self.faces.capacity):
            self._show_mean_faces(model, mixture, chosen)
        if not self._drawn.changed(mixture, axes, chosen, state.selection.pair):
            return
        self.set_text(f"{PRIORS[model.method]}: {self.kind} pairs")
        self._mixture, self._points = mixture, mixture.points[:MAX_POINTS, axes]
        self._rows = model.dataset_rows(mixture.pairs.rows[:MAX_POINTS])
        plot, inside = self.plot, mixture.assignment[:MAX_POINTS] == chosen
        plot.erase()
        plot.set_axes(*(mixture.axes[axis] for axis in axes))
        plot.set_range(*ranges)
        cloud(
            plot,
            self._points[inside],
            self.kind,
            f"{mixture.components[chosen].name} ({mixture.components[chosen].weight:.0%})",
        ).setZValue(1)
        if not inside.all():
            cloud(plot, self._points[~inside], "faint", "Other components")
        self._draw_outlines(outlines, theme.colour(self.kind, 0.4), 1, "Every outline")
        self._draw_outlines(outlines[[chosen]], self.kind, 2, "Its outline")
        ring_pair(plot, self._points, self._rows, state.selection.pair)

    def _draw_outlines(self, outlines: Array, colour: theme.Colour, width: int, name: str) -> None:
        x, y = with_gaps(outlines)
        item = self.plot.curve(x, y, colour, width=width)
        item.setZValue(2)
        rename(self.plot, item, name)

    def _show_mean_faces(self, model: ModelDiagnostics, mixture: Mixture, chosen: int) -> None:
        self._shelved = list(range(len(mixture.components)))[: self.faces.capacity]
        if chosen not in self._shelved:
            self._shelved[-1] = chosen
        for picture, number in zip(self.faces.hold(len(self._shelved)), self._shelved, strict=True):
            component = mixture.components[number]
            picture.set_faces(model, *component.averaged, caption=component.name)
            picture.set_marked(number == chosen)

    def _mean_faces(self, place: int) -> MeanFaces:
        picture = MeanFaces(self.vm.state.thumbnails, SIDE)
        picture.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        picture.setCursor(Qt.CursorShape.PointingHandCursor)
        picture.setToolTip("The mean faces of this component")
        picture.clicked.connect(lambda: self.vm.choose(self.kind, self._shelved[place]))
        return picture

    def _pick(self, x: float, y: float) -> None:
        if len(self._points):
            index = nearest(self.plot, self._points, x, y)
            self.vm.choose(self.kind, int(self._mixture.assignment[index]))
            if self._rows is not None:
                self.vm.state.selection.select_pair(*self._rows[index])


def _outlines(mixture: Mixture, axes: list[int]) -> Array:
    """(components, k, 2)."""
    numbers = range(len(mixture.components))
    return np.array([ellipse_outline(*marginal(mixture.gaussians, number, axes)).T for number in numbers])
