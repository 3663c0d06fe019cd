"""Bootstrapping, an iteration at a time: the pairs' weights, and the hardest pairs as faces."""

from typing import TYPE_CHECKING

import numpy as np

from faceprior.models.hard_pairs import WeightedPairs
from faceprior.study.inside.comparing import BOOTSTRAPPED
from faceprior.study.inside.subject import Subject
from faceprior_gui.pages.inside.chooser import ModelChooser
from faceprior_gui.pages.inside.marks import Drawn, nearest, padded, ring
from faceprior_gui.pages.inside.pairs import PairsCard
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Slider, column, row

if TYPE_CHECKING:
    from faceprior_gui.pages.compare.page import ComparePage

LIGHTEST = 1e-4  # lighter pairs are drawn at this weight


class HardPairsSection(Section["ComparePage"]):
    page: "ComparePage"

    def build(self) -> None:
        hint = "A point is a training pair. Those that confuse the model rise at each iteration."
        self.weights = PlotCard("", hint, "Score", "Weight, where the mean is 1", log_y=True)
        self.method = ModelChooser(self.state, "Bootstrapped method", {name: name for name in BOOTSTRAPPED})
        self.iteration = Slider("Iteration", [0], text=str)
        self.weights.add_tool(self.method)
        self.weights.body.addWidget(self.iteration)
        self.weights.title.setMinimumWidth(1)
        self.misses = PairsCard(
            self.state, "Hardest matched pairs", "One person, yet the lowest scores.", "matched"
        )
        self.impostors = PairsCard(
            self.state, "Hardest mismatched pairs", "Two people, yet the highest scores.", "mismatched"
        )
        self._model, self._drawn = Drawn(themed=False), Drawn()
        self.wanted_iteration: int | None = None
        self.weights.plot.clicked.connect(self._pick)
        self.page.watch(self.method.changed, self.iteration.changed)
        self.setLayout(row((self.weights, 1), (column((self.misses, 1), (self.impostors, 1)), 1)))

    def refresh(self) -> None:
        subject = self.method.refreshed()
        if subject is None:
            self.page.show_empty(*self.page.how_to_get("the pairs that bootstrapping weights", *BOOTSTRAPPED))
            return
        iterations = subject.model.iterations_
        if self._model.changed(subject.verifier):
            self.iteration.set_values(range(len(iterations)))
            self.iteration.set_value(subject.model.chosen_iteration_ or len(iterations) - 1)
        if self.wanted_iteration is not None:
            self.iteration.set_value(self.wanted_iteration)
            self.wanted_iteration = None
        shown = iterations[self.iteration.value]
        for card, pairs in ((self.misses, shown.misses), (self.impostors, shown.impostors)):
            card.show_pairs(subject.dataset_rows(pairs.rows), "There are none. Add images.", pairs.scores)
        if self._drawn.changed(subject, self.iteration.value, self.state.pair):
            self._draw_weights(subject, [shown.sample, shown.misses, shown.impostors])

    def _draw_weights(self, subject: Subject, parts: list[WeightedPairs]) -> None:
        plot, model = self.weights.plot, subject.model
        mark = (
            "the one kept"
            if self.iteration.value == model.chosen_iteration_
            else f"it keeps {model.chosen_iteration_}"
        )
        self.weights.set_text(f"Pair weights at iteration {self.iteration.value} ({mark})")
        rows, same, weights, scores = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("rows", "same", "weights", "scores")
        )
        self._rows, self._points = (
            subject.dataset_rows(rows),
            np.column_stack([scores, weights.clip(LIGHTEST)]),
        )
        plot.erase()
        for kind, chosen in (("matched", same), ("mismatched", ~same)):
            plot.points(*self._points[chosen].T, kind, kind.capitalize(), size=5, alpha=0.5)
        every = [part for each in model.iterations_ for part in (each.sample, each.misses, each.impostors)]
        heaviness = np.concatenate([part.weights for part in every]).clip(LIGHTEST)
        plot.set_range(
            padded(np.concatenate([p.scores for p in every]), 0, 0),
            (heaviness.min() / 1.5, heaviness.max() * 1.5),
        )
        if (
            self._rows is not None
            and self.state.pair
            and (picked := (self._rows == self.state.pair).all(axis=1)).any()
        ):
            ring(plot, *self._points[picked].T)

    def _pick(self, x: float, y: float) -> None:
        if self._rows is not None:
            self.state.select_pair(*self._rows[nearest(self.weights.plot, *self._points.T, x, y)])
