"""The pairs that a method gets wrong at the threshold chosen on its curve."""

from faceprior.diagnostics.errors import hidden_curves, point_summary
from faceprior.diagnostics.findings import Finding, sentences
from faceprior.evaluation.scoring import PairSample
from faceprior_gui.pages.compare.roc import RocCard
from faceprior_gui.pages.compare.view_model import CompareViewModel
from faceprior_gui.pages.inside.pairs import PairsCard
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.widgets import Segmented, column, row

FOLDS = "The curves are means over folds, which share no threshold. Test on one fold to see wrong pairs."
CLEAN = "The photos are shown without their damage."
ORDERS = {"Nearest": "those nearest the threshold first", "Worst": "the worst first"}


class ErrorsSection(Section[CompareViewModel]):
    shows_two_runs = True

    def build(self) -> None:
        self.roc, self.order = RocCard(self.vm), Segmented(list(ORDERS))
        self.accepts = PairsCard(self.state, "False accepts", "", "mismatched")
        self.rejects = PairsCard(self.state, "False rejects", "", "matched")
        self.accepts.add_tool(self.order)
        self.vm.watch(self.order.changed)
        self._halves = row((self.roc, 1), (column((self.accepts, 1), (self.rejects, 1)), 1))
        self.setLayout(self._halves)

    def refresh(self) -> None:
        evaluation = self.vm.evaluation_or_empty("the error curves")
        method = self.vm.method
        run = self.state.run
        if evaluation is None or run is None:
            return
        point, found = self.roc.draw(evaluation, method), evaluation.assessments[method]
        has_pairs = found.matched is not None and found.mismatched is not None
        aside = CLEAN * bool(evaluation.setup.damage) if has_pairs else FOLDS
        self.vm.say(
            Finding(
                sentences(
                    point_summary(evaluation, method, self.roc.target), hidden_curves(evaluation), aside
                )
            )
        )
        for card in (self.accepts, self.rejects):
            card.setVisible(has_pairs)
            card.look_in(run.tested)
        self._halves.setStretch(1, has_pairs)
        if not has_pairs:
            return
        accepts, rejects = found.errors(point.threshold)
        setup = evaluation.setup
        self._show(self.accepts, accepts, "false accept", point.far * setup.mismatched_pairs, "two people")
        self._show(self.rejects, rejects, "false reject", (1 - point.vr) * setup.matched_pairs, "one person")

    def _show(self, card: PairsCard, errors: PairSample, name: str, estimate: float, who: str) -> None:
        count, step = round(estimate), 1 if self.order.value == "Worst" else -1
        some = f" {len(errors):,} are kept to show." if 0 < len(errors) < count else ""
        card.set_text(
            f"{count:,} {name}{'s' * (count != 1)}",
            f"Each is {who}, with its score: {ORDERS[self.order.value]}.{some}",
        )
        none = (
            "These pairs lack a face." if count else "None at this threshold. Click elsewhere on the curve."
        )
        card.show_pairs(errors.rows[::step], none, errors.scores[::step])
