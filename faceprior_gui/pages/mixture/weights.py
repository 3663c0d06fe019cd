"""Where the components come from, and how the two mixtures weight them."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QGraphicsPixmapItem

from faceprior.study.inside.mixtures import Mixture, faces_to_average, single_faces
from faceprior.study.inside.subject import PRIORS, Subject
from faceprior_gui.pages.inside.marks import Drawn, nearest, padded, ring
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.mixture.mean_faces import mean_face
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import row

if TYPE_CHECKING:
    from faceprior_gui.pages.mixture.page import MixturePage

SIDE = 64
MAX_NAMES = 10
READINGS = {
    "prior": "A point is one photo, and a mean face marks each condition. Two conditions make a component.",
    "prior-paper": "A point is one photo. Each person has axes of their own, so places mean little.",
}


class WeightsSection(Section["MixturePage"]):
    page: "MixturePage"

    def build(self) -> None:
        self.faces = PlotCard("", "", "Coordinate 1", "Coordinate 2")
        self.weights = PlotCard("Weights of the components", "", "Component", "Share of the pairs (%)")
        self._means: list[QGraphicsPixmapItem] = []
        self._drawn = Drawn()
        self.faces.plot.clicked.connect(self._pick_face)
        self.weights.plot.clicked.connect(self._pick_component)
        self.state.thumbnails.loaded.connect(self._place_means)
        self.setLayout(row((self.faces, 1), (self.weights, 1)))

    def refresh(self) -> None:
        subject, mixtures = self.page.subject, self.page.mixtures
        assert subject is not None
        if self._drawn.changed(mixtures["matched"], self.state.row):
            self._draw_faces(subject)
            self._draw_weights(subject, mixtures)

    def _draw_faces(self, subject: Subject) -> None:
        plot = self.faces.plot
        self.faces.set_text(f"{PRIORS[subject.method]}: single faces", READINGS[subject.method])
        rows, self._points, groups = single_faces(subject)
        self._rows = subject.dataset_rows(rows)
        plot.erase()
        self._means.clear()
        for group in np.unique(groups):
            name = f"Condition {group + 1}" if subject.method == "prior" else ""
            plot.points(*self._points[groups == group].T, int(group), name, size=5, alpha=0.6)
        plot.set_range(*map(padded, self._points.T))
        if self._rows is not None and (selected := self._rows == self.state.row).any():
            ring(plot, *self._points[selected].T)
        self._place_means()

    def _place_means(self) -> None:
        subject = self.page.subject
        if not self.isVisible() or self.page.outdated or subject is None or subject.method != "prior":
            return
        parts = subject.model.components_
        if len(self._means) == len(parts.kernel):
            return
        means = [mean_face(self.state.thumbnails, subject, faces) for faces in faces_to_average(parts)]
        if all(mean is not None and not mean.isNull() for mean in means):
            for mean, centre in zip(means, parts.gaussians.means, strict=True):
                self._means.append(self.faces.plot.picture(*np.r_[centre, 0][:2], mean, SIDE))

    def _draw_weights(self, subject: Subject, mixtures: dict[str, Mixture]) -> None:
        plot = self.weights.plot
        tied = "Where the two bars differ, the conditions alone are evidence about identity."
        self.weights.set_text(
            hint=tied if subject.method == "prior" else "Each mixture has components of its own."
        )
        plot.erase()
        for shift, (kind, mixture) in zip((-0.19, 0.19), mixtures.items(), strict=True):
            weights, names = 100 * mixture.gaussians.weights, [each.name for each in mixture.components]
            bars = plot.bars(np.arange(len(weights)) + shift, weights, kind, kind.capitalize(), width=0.36)
            plot.record(kind, bars, component=names, percent=weights)
        names = max(([each.name for each in mixture.components] for mixture in mixtures.values()), key=len)
        step = -(-len(names) // MAX_NAMES)
        plot.set_ticks([name if number % step == 0 else "" for number, name in enumerate(names)])
        plot.set_range((-0.75, len(names) - 0.25))

    def _pick_face(self, x: float, y: float) -> None:
        if self._rows is not None:
            self.state.select_row(self._rows[nearest(self.faces.plot, *self._points.T, x, y)])

    def _pick_component(self, x: float, y: float) -> None:
        kind = "matched" if x < round(x) else "mismatched"
        if 0 <= round(x) < len(self.page.mixtures[kind].components):
            self.page.choose(kind, round(x))
            self.page.open_section("Components")
