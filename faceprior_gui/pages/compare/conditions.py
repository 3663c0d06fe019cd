"""A method's EER for each pair of conditions, such as poses."""

import numpy as np

from faceprior.base.arrays import Array
from faceprior.diagnostics.conditions import Levels
from faceprior.diagnostics.findings import short
from faceprior.evaluation.reporting.tables import kept_text
from faceprior.evaluation.results import Evaluation
from faceprior_gui.pages.inside.marks import Drawn
from faceprior_gui.plots import PlotCard

MAX_LABELLED = 8  # conditions, for a number in each cell
LETTER = 6  # pixels


class ConditionsCard(PlotCard):
    """It hides itself where there are no conditions."""

    def __init__(self) -> None:
        super().__init__("", "A cell holds the pairs with one face of each kind. Lower is better.", "", "")
        self.plot.box.invertY()
        self._drawn = Drawn()
        self._names: list[str] = []
        self.plot.box.sigResized.connect(self._name_cells)

    def draw(self, evaluation: Evaluation, method: str) -> None:
        table = evaluation.assessments[method].by_condition
        self.setVisible(table is not None)
        if table is not None and self._drawn.changed(evaluation, method):
            levels = Levels.of(np.array(evaluation.setup.condition_values))
            order, condition = np.argsort(levels.codes), short(evaluation.setup.condition or "")
            self.set_text(
                f"{short(method)} {kept_text(evaluation.assessments[method])}".rstrip()
                + f": EER by {condition}"
            )
            self.plot.set_axes(f"One face's {condition}", f"The other's {condition}")
            self._draw_cells(method, 100 * table[np.ix_(order, order)], levels.names)

    def _draw_cells(self, method: str, eers: Array, names: list[str]) -> None:
        plot, count, worst = self.plot, len(names), float(np.nan_to_num(eers).max())
        plot.erase()
        cells = plot.heatmap(eers, "EER (%)", levels=(0, worst))
        plot.record(method, cells, first=np.tile(names, count), second=np.repeat(names, count), eer=eers)
        if count <= MAX_LABELLED:
            for (y, x), eer in np.ndenumerate(eers):
                tone = "on-accent" if eer > 0.6 * worst else "text"
                plot.text(x, y, "–" if np.isnan(eer) else f"{eer:.1f}", tone, anchor=(0.5, 0.5))
        self._names = names
        self._name_cells()
        plot.set_range((-0.5, count - 0.5), (-0.5, count - 0.5), padding=0)

    def _name_cells(self) -> None:
        letters = max(3, int(self.plot.box.width() / max(1, len(self._names)) / LETTER))
        self.plot.set_ticks([short(name, letters) for name in self._names], list(map(short, self._names)))
