"""The methods' metrics with their intervals, and the paired test against a baseline or the best."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QResizeEvent

from faceprior.diagnostics.comparing import Ranking
from faceprior.diagnostics.findings import counted, short
from faceprior.evaluation.reporting.tables import damage_table
from faceprior.evaluation.results import Evaluation, is_error
from faceprior_gui import theme
from faceprior_gui.pages.compare.metrics import axis_title, rates
from faceprior_gui.pages.compare.view_model import CompareViewModel
from faceprior_gui.pages.inside.marks import Drawn, padded, whiskers
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.tables import TableCard
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Choice, Segmented, button, column, label, row

TEST, ALL, DAMAGE = "Paired test", "All metrics", "By damage"
ROOMY = 1040  # pixels
BEST: dict[str | None, str] = {None: "Against the best"}


class RankingSection(Section[CompareViewModel]):
    shows_two_runs = True

    def build(self) -> None:
        self.table, self.mode = TableCard("Results", "", self.vm.origin), Segmented([TEST, ALL, DAMAGE])
        self.baseline = Choice("Baseline")
        self.table.add_tool(button("Test on…", lambda: self.state.settings_wanted.emit(), "quiet"))
        self.table.add_tool(self.baseline)
        self.table.add_tool(self.mode)
        self.notes = label(role="small", tone="muted", wrap=True)
        self.intervals, self.measure = PlotCard("Intervals", "", "EER (%)", "Method"), Choice("Metric")
        self.intervals.add_tool(self.measure)
        self.intervals.plot.box.invertY()
        self._ranked, self._listed, self._drawn = Drawn(themed=False), Drawn(), Drawn()
        self.table.view.picked.connect(lambda at: self._pick(self._owners[at] if self._owners else ""))
        self.intervals.plot.clicked.connect(
            lambda x, y: self._pick(self._names[np.clip(round(y), 0, len(self._names) - 1)])
        )
        self.baseline.changed.connect(self.state.choose_baseline)
        self.vm.watch(self.mode.changed, self.measure.changed)
        self.setLayout(column((row((self.table, 9), (self.intervals, 4)), 1), self.notes, gap=theme.NEAR))

    def refresh(self) -> None:
        run = self.state.run
        other = self.vm.other_run
        evaluation = self.vm.evaluation_or_empty("which method wins")
        if evaluation is None or run is None:
            return
        self.mode.buttons[DAMAGE].setVisible(bool(evaluation.setup.damage))
        if self.mode.value == DAMAGE and not evaluation.setup.damage:
            self.mode.set_value(TEST)
        self.baseline.set_options(BEST | {name: f"Against {short(name)}" for name in evaluation.assessments})
        self.baseline.set_value(evaluation.baseline)
        self.baseline.setVisible(self.mode.value == TEST)
        self._fit_intervals()
        stale = {method for method in run.methods if self.state.is_stale(run, method)}
        if self._ranked.changed(run, other, stale, self.mode.value):
            self._rank(Ranking.of(run, other, self.vm.earlier("")), stale)
            self.vm.invalidate()  # with many methods, ranking and drawing each need a turn of the event loop
            return
        if self._listed.changed(self._ranking):
            self._list(self._ranking)
        self.vm.say(self._finding)
        if self.vm.method in self._owners:
            self.table.view.choose(self._owners.index(self.vm.method))
        if self._drawn.changed(self._ranking, self.measure.value):
            self._draw_intervals(self._ranking.whole, self.measure.value)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_intervals()

    def _fit_intervals(self) -> None:
        """The table comes first, where there is no room for both."""
        self.intervals.setVisible(self.mode.value == TEST and self.width() >= ROOMY)

    def _rank(self, ranking: Ranking, stale: set[str]) -> None:
        self._ranking, self._finding = ranking, ranking.finding(not self.state.features_only)
        self._results = ranking.all_metrics()
        self._title = self._results.title
        if self.mode.value != ALL:
            self._results = ranking.paired_test() if self.mode.value == TEST else damage_table(ranking.whole)
        for line in self._results.rows:
            if line[0].text in stale:
                line[0] = replace(line[0], text=f"{line[0].text} (stale)")

    def _list(self, ranking: Ranking) -> None:
        self._names = list(ranking.whole.assessments)
        self._owners = [] if self.mode.value == DAMAGE else ranking.row_names
        self.measure.set_options(rates(ranking.whole))
        self.table.show_table(self._results, [self.vm.colour(name) for name in self._owners])
        self.notes.setText(" ".join(self._results.notes))
        setup = ranking.whole.setup
        pairs = f"{setup.matched_pairs:,} matched and {setup.mismatched_pairs:,} mismatched pairs"
        people = counted(setup.test_people, "person", "people")
        self.table.set_text(hint=f"{self._title}. {pairs} of {people}.")

    def _draw_intervals(self, evaluation: Evaluation, metric: str) -> None:
        plot, ends = self.intervals.plot, []
        better = "Left" if is_error(metric) else "Right"
        self.intervals.set_text(hint=f"{better} is better. Overlap is no paired test.")
        plot.erase()
        plot.set_axes(axis_title(metric), "Method")
        for place, (name, found) in enumerate(evaluation.assessments.items()):
            estimate, colour = found.figures[metric], self.vm.colour(name)
            low, high = 100 * np.array(estimate.interval or (estimate.value, estimate.value))
            whiskers(plot, np.array([[low, place]]), np.array([[high, place]]), theme.colour(colour, 0.5), 3)
            point = plot.points(100 * estimate.value, place, colour, size=10, alpha=1)
            plot.record(name, point, **{axis_title(metric): 100 * estimate.value, "low": low, "high": high})
            ends += [low, high]
        plot.set_ticks(y=[short(name, 18) for name in self._names])
        plot.set_range(padded(ends, 0.04, 0.04), (-0.5, len(self._names) - 0.5))

    def _pick(self, name: str) -> None:
        """Those of the other run cannot be chosen."""
        if (results := self._ranking.run.evaluation) and name in results.assessments:
            self.state.choose_method(name)
