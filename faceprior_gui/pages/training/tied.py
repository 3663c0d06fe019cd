"""The tied prior's search, trial by trial, and its likelihoods under EM."""

import numpy as np

from faceprior.diagnostics.findings import Finding
from faceprior.diagnostics.model import TIED
from faceprior.diagnostics.training import change_of, tied_finding
from faceprior.models.curves import SEARCH, TIED_EM, History
from faceprior.models.diagnostics import Diagnostics
from faceprior_gui.pages.inside.marks import Drawn, ring
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.tables import TableCard
from faceprior_gui.pages.training.curves import lengths
from faceprior_gui.pages.training.objectives import ObjectivesCard
from faceprior_gui.pages.training.view_model import TrainingViewModel
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import column, row

UNDER_WAY = "The search tries one change at a time on training people left out, and keeps those that help."


class TiedSection(Section[TrainingViewModel]):
    shows_two_runs = True

    def build(self) -> None:
        self.trials = TableCard("Trials", "Each changes one value of the best so far.", self.vm.origin)
        hint = "Held-out error: the miss rate on training people left out, averaged over FARs."
        self.errors = PlotCard("The search", hint, "Trial", "Error")
        self.errors.plot.x_axis.whole = True
        self.objectives = ObjectivesCard(
            self.vm, "Likelihoods under EM", "It runs on past the step that is kept, to show any overfitting."
        )
        self._drawn, self._listed, self._chosen = Drawn(), Drawn(), -1
        self.trials.view.picked.connect(self._pick)
        self.errors.plot.clicked.connect(lambda x, y: self._pick(round(x)))
        self.setLayout(row((self.trials, 2), (column((self.errors, 1), (self.objectives, 1)), 3)))

    def refresh(self) -> None:
        vm, model, is_live = self.vm, self.vm.models().get(TIED), self.vm.is_live(TIED)
        if model is None and not is_live:
            vm.show_empty(*vm.how_to_get("the search for its settings", TIED))
            return
        history, record = vm.history(TIED), Diagnostics() if model is None or is_live else model.record
        vm.say(Finding(UNDER_WAY) if is_live else tied_finding(record, history.get(TIED_EM, {})))
        self.trials.setVisible(bool(record.trials))
        if self._listed.changed(model, is_live):
            lines = [
                [at, change_of(t), f"{t.error:.4f}", "kept" * t.accepted]
                for at, t in enumerate(record.trials)
            ]
            self.trials.fill(["Trial", "Values", "Held-out error", ""], lines)
        if self._drawn.changed(
            model, vm.other_run, lengths(history), self.objectives.measure.value, self._chosen
        ):
            none = (
                "These curves begin in a moment."
                if is_live
                else "This fit searched nothing, and left nobody out."
            )
            self._draw_errors(history, record, none)
            self._draw_em(history, record, none)

    def _draw_errors(self, history: History, record: Diagnostics, none: str) -> None:
        plot, errors = self.errors.plot, np.array(history.get(SEARCH, {}).get("error", ()))
        if not len(errors):
            self.errors.show_empty(none)
            return
        plot.erase()
        trials = np.arange(len(errors))
        kept = [at for at, trial in enumerate(record.trials) if trial.accepted]
        plot.curve(trials, np.minimum.accumulate(errors), "held-out", "Least so far", width=1.5)
        plot.points(trials, errors, "faint", "Trial", alpha=1)
        if kept:
            plot.points(kept, errors[kept], "held-out", "Kept", size=9, alpha=1)
        if earlier := self.vm.other_history(TIED).get(SEARCH, {}).get("error"):
            least, name = np.minimum.accumulate(earlier), self.vm.earlier("Least so far")
            plot.curve(np.arange(len(least)), least, "held-out", name, dashed=True, width=1.5)
        if 0 <= self._chosen < len(errors):
            ring(plot, self._chosen, errors[self._chosen])
            self.trials.view.choose(self._chosen)

    def _draw_em(self, history: History, record: Diagnostics, none: str) -> None:
        if record.settings.get("n_components") == 1:
            self.objectives.show_empty("With one component, EM has nothing to fit.")
        elif TIED_EM not in history:
            self.objectives.show_empty(none)
        else:
            self.objectives.draw(history[TIED_EM], self.vm.other_history(TIED).get(TIED_EM, {}))
            if isinstance(steps := record.settings.get("n_iter"), int):
                self.objectives.plot.line(x=steps, name="Kept")

    def _pick(self, trial: int) -> None:
        self._chosen = trial
        self.vm.invalidate()
