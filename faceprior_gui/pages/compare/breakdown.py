"""A figure by the number of principal components, swept on demand, and errors by pair of conditions."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from faceprior.evaluation.results import Evaluation, is_error
from faceprior.evaluation.tables import figure_title
from faceprior.study.inside.latents import Levels
from faceprior.study.inside.sweeps import Point, dimensions_to_try, sweep_dimension, with_dimension
from faceprior.study.study import Run
from faceprior_gui import theme
from faceprior_gui.pages.compare.figures import axis_title, rates
from faceprior_gui.pages.inside.marks import Drawn, dotted_curve, short
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.sweeping import Sweep
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Choice, button, row

if TYPE_CHECKING:
    from faceprior_gui.pages.compare.page import ComparePage

MAX_LABELLED = 8  # conditions, for a number in each cell


class BreakdownSection(Section["ComparePage"]):
    page: "ComparePage"
    shows_two_runs = True

    def build(self) -> None:
        self.dimensions = PlotCard("By dimension", "", "Principal components", "VR (%)", log_x=True)
        self.figure, self.resume = Choice("Figure"), button("Finish the sweep", self._start, "quiet")
        self.dimensions.add_tool(self.resume)
        self.dimensions.add_tool(self.figure)
        self.conditions = PlotCard(
            "", "A cell has the pairs with one face of each kind. Lower is better.", "", ""
        )
        self.conditions.plot.box.invertY()
        self.sweep = Sweep(self.state, self)
        self._dimensions_drawn, self._conditions_drawn = Drawn(), Drawn()
        self.page.watch(self.figure.changed, self.sweep.ended)
        self.setLayout(row((self.dimensions, 1), (self.conditions, 1)))

    def refresh(self) -> None:
        evaluation, run, method = (
            self.page.evaluation_or_empty("the sweep over dimension"),
            self.state.run,
            self.state.method,
        )
        if evaluation is None or run is None or method is None:
            return
        verification_first = sorted(rates(evaluation), key=lambda name: not name.startswith("vr"))
        self.figure.set_options({name: figure_title(name) for name in verification_first})
        other, obstacle = self.page.other_run, self.sweep.obstacle
        if self._dimensions_drawn.changed(run, other, self.figure.value, self.sweep.running, obstacle):
            self._draw_dimensions(run, evaluation, other.evaluation if other else None)
        self.conditions.setVisible(evaluation.assessments[method].by_condition is not None)
        if self.conditions.isVisibleTo(self) and self._conditions_drawn.changed(evaluation, method):
            self._draw_conditions(evaluation, method)

    def _draw_dimensions(self, run: Run, evaluation: Evaluation, other: Evaluation | None) -> None:
        card, figure = self.dimensions, self.figure.value
        better = "Lower" if is_error(figure) else "Higher"
        card.set_text(
            hint=f"Each method fitted again at each size, on the same test people. {better} is better."
        )
        count = len(dimensions_to_try(run, list(run.verifiers)))
        obstacle = "The first fit is under way…" if self.sweep.running else self.sweep.obstacle
        self.resume.setVisible(bool(evaluation.sweeps and count and not obstacle))
        if not evaluation.sweeps:
            if obstacle or not count:
                card.show_empty(obstacle or "No method of this run has a dimension. Train jb too.")
            else:
                card.show_empty(
                    f"The sweep fits {count} more models, and draws each as it goes.",
                    ("Run the sweep", self._start),
                )
            return
        card.plot.erase()
        card.plot.set_axes("Principal components", axis_title(figure), log_x=True)
        for each, is_earlier in ((evaluation, False), (other, True)):
            for method, sweep in each.sweeps.items() if each else ():
                points = sorted(
                    (int(dim), 100 * found[figure].value) for dim, found in sweep.items() if figure in found
                )
                name = self.page.earlier(method) if is_earlier else method
                x, y = np.reshape(points, (-1, 2)).T
                dotted_curve(card.plot, x, y, theme.method_series(method), name, is_earlier)
        card.plot.set_ticks({int(dim): dim for sweep in evaluation.sweeps.values() for dim in sweep})

    def _draw_conditions(self, evaluation: Evaluation, method: str) -> None:
        plot, condition = self.conditions.plot, short(evaluation.setup.condition or "")
        levels = Levels.of(np.array(evaluation.setup.condition_values))
        order = np.ix_(np.argsort(levels.codes), np.argsort(levels.codes))
        tables = {
            name: 100 * a.by_condition[order]
            for name, a in evaluation.assessments.items()
            if a.by_condition is not None
        }
        worst, count = float(np.nan_to_num(tables[method]).max()), len(levels.names)
        self.conditions.set_text(f"{method}: EER by {condition}")
        plot.erase()
        plot.set_axes(f"One face's {condition}", f"The other's {condition}")
        cells = plot.heatmap(tables[method], "EER (%)", levels=(0, worst))
        plot.record(
            method,
            cells,
            first=np.tile(levels.names, count),
            second=np.repeat(levels.names, count),
            eer=tables[method],
        )
        for (y, x), eer in np.ndenumerate(tables[method]) if count <= MAX_LABELLED else ():
            text = "–" if np.isnan(eer) else f"{eer:.1f}"
            plot.text(x, y, text, "on-accent" if eer > 0.6 * worst else "text", anchor=(0.5, 0.5))
        plot.set_ticks(
            [short(name, 60 // count) for name in levels.names], [short(name) for name in levels.names]
        )
        plot.set_range((-0.5, count - 0.5), (-0.5, count - 0.5), padding=0)

    def _start(self) -> None:
        study, run = self.state.study, self.state.run
        assert study is not None and run is not None
        methods = sorted(run.verifiers, key=lambda method: method != self.state.method)
        work = partial(sweep_dimension, study, run, dimensions_to_try(run, methods))
        self.sweep.begin(work, self._keep, "Sweeping")
        self.page.invalidate()

    def _keep(self, point: Point) -> None:
        if self.state.study and self.sweep.run:
            self.state.update_study(with_dimension(self.state.study, self.sweep.run, point))
            self.state.set_modified(True)
