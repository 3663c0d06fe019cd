"""Bootstrapping, an iteration at a time: the pairs' weights, and the hardest pairs as faces."""

import numpy as np

from faceprior.diagnostics.bootstrapping import BOOTSTRAPPED, weighted_pairs, weights_finding
from faceprior.diagnostics.model import ModelDiagnostics
from faceprior.models.diagnostics import Iteration
from faceprior_gui.pages.compare.view_model import CompareViewModel
from faceprior_gui.pages.inside.chooser import ModelChooser
from faceprior_gui.pages.inside.marks import Drawn, cloud, nearest, padded, ring_pair
from faceprior_gui.pages.inside.pairs import PairsCard
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Slider, column, row

FIRST = "bjb-confusion"  # the weighting that the paper favours
LIGHTEST = 1e-4  # lighter pairs are drawn at this weight


class HardPairsSection(Section[CompareViewModel]):
    def build(self) -> None:
        self.weights = PlotCard(
            "",
            "A point is a training pair: confusing ones rise.",
            "Score",
            "Weight, where the mean is 1",
            log_y=True,
        )
        self.method = ModelChooser(
            self.state, "Bootstrapped method", {name: name for name in (FIRST, *BOOTSTRAPPED)}
        )
        self.iteration = Slider("Iteration", [0], text=str)
        self.weights.add_tool(self.method)
        self.weights.body.addWidget(self.iteration)
        self.misses = PairsCard(
            self.state, "Hardest matched pairs", "One person, yet the lowest scores.", "matched"
        )
        self.impostors = PairsCard(
            self.state, "Hardest mismatched pairs", "Two people, yet the highest scores.", "mismatched"
        )
        self._model, self._drawn = Drawn(themed=False), Drawn()
        self.weights.plot.clicked.connect(self._pick)
        self.vm.watch(self.method.changed, self.iteration.changed)
        self.setLayout(row((self.weights, 1), (column((self.misses, 1), (self.impostors, 1)), 1)))

    def refresh(self) -> None:
        model = self.method.refreshed()
        if model is None or model.record.bootstrap is None:
            self.vm.show_empty(
                *self.vm.how_to_get("the pairs that bootstrapping weights", FIRST, *BOOTSTRAPPED)
            )
            return
        iterations = model.record.bootstrap.iterations
        if self._model.changed(model.verifier):
            self.iteration.set_values(range(len(iterations)))
            self.iteration.set_value(len(iterations) - 1)
        self.vm.say(weights_finding(model.method, model.record.bootstrap, self.iteration.value))
        shown = iterations[self.iteration.value]
        for card, pairs in ((self.misses, shown.misses), (self.impostors, shown.impostors)):
            card.show_pairs(model.dataset_rows(pairs.rows), "There are none. Add images.", pairs.scores)
        if self._drawn.changed(model, self.iteration.value, self.state.selection.pair):
            self._draw_weights(model, shown)

    def _draw_weights(self, model: ModelDiagnostics, shown: Iteration) -> None:
        plot, course, pairs = self.weights.plot, model.record.bootstrap, weighted_pairs(shown)
        assert course is not None
        self.weights.set_text(f"Pair weights at iteration {self.iteration.value}")
        self._rows = model.dataset_rows(pairs.rows)
        self._points = np.column_stack([pairs.scores, pairs.weights.clip(LIGHTEST)])
        plot.erase()
        for kind, chosen in (("matched", pairs.same), ("mismatched", ~pairs.same)):
            cloud(plot, self._points[chosen], kind, kind.capitalize())
        weights = np.concatenate([weighted_pairs(each).weights for each in course.iterations]).clip(LIGHTEST)
        plot.set_range(padded(pairs.scores, 0, 0), (weights.min() / 1.5, weights.max() * 1.5))
        ring_pair(plot, self._points, self._rows, self.state.selection.pair)

    def _pick(self, x: float, y: float) -> None:
        if self._rows is not None:
            self.state.selection.select_pair(*self._rows[nearest(self.weights.plot, self._points, x, y)])
