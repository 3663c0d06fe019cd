"""Which results are on screen."""

from typing import ClassVar

from faceprior.evaluation.results import Evaluation
from faceprior.study.commands import evaluate_command
from faceprior_gui.pages.compare.breakdown import BreakdownSection
from faceprior_gui.pages.compare.errors import ErrorsSection
from faceprior_gui.pages.compare.hard_pairs import HardPairsSection
from faceprior_gui.pages.compare.ranking import RankingSection
from faceprior_gui.pages.compare.weightings import WeightingsSection
from faceprior_gui.pages.inside.sections import SectionedPage


class ComparePage(SectionedPage):
    sections: ClassVar = {
        "Ranking": RankingSection,
        "ROC and errors": ErrorsSection,
        "Hard pairs": HardPairsSection,
        "Weightings": WeightingsSection,
        "Breakdown": BreakdownSection,
    }

    def prepare(self) -> bool:
        run = self.state.run
        self.stale.setVisible(run is not None and self.state.is_stale(run))
        return True

    def command(self) -> str | None:
        """With the sweep over dimension, where the run has one."""
        study, run = self.state.study, self.state.run
        if not (study and run and run.evaluation and run.evaluation.sweeps):
            return None
        dims = ",".join(dict.fromkeys(dim for sweep in run.evaluation.sweeps.values() for dim in sweep))
        return f"{evaluate_command(study.dataset.source, study.identity_column, run.settings)} --dims={dims}"

    def evaluation_or_empty(self, thing: str) -> Evaluation | None:
        """The run's results. Without any, the page says how to get `thing`."""
        run = self.state.run
        if run is None or run.evaluation is None:
            self.show_empty(*self.how_to_get(thing))
            return None
        return run.evaluation
