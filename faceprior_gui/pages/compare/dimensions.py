"""A metric by the number of principal components. The sweep is kept in the study."""

from functools import partial

from faceprior.diagnostics.bootstrapping import JB
from faceprior.diagnostics.errors import dimension_summary
from faceprior.diagnostics.sweeps import (
    Point,
    Sweeps,
    dimension_sweeps,
    dimensions_to_try,
    methods_to_sweep,
    sweep_dimension,
    with_sweeps,
)
from faceprior.evaluation.results import Evaluation, is_error
from faceprior.study.study import Run
from faceprior_gui.pages.compare.metrics import axis_title, rates
from faceprior_gui.pages.compare.view_model import CompareViewModel
from faceprior_gui.pages.inside.marks import Drawn, dotted_curve
from faceprior_gui.pages.inside.working import Sweep
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Choice, button

OTHER_TEST = "The window sweeps a run that tests the first fold. For this one, use evaluate --dims."
READING = "Each method fitted again at each size, on the same test people. {} is better."


class DimensionsCard(PlotCard):
    def __init__(self, vm: CompareViewModel) -> None:
        super().__init__("By dimension", "", "Principal components", "VR (%)", log_x=True)
        self.vm, self.state, self._drawn = vm, vm.state, Drawn()
        self.measure, self.resume = Choice("Metric"), button("Add the rest", self._start, "quiet")
        self.add_tool(self.resume)
        self.add_tool(self.measure)
        self.sweep = Sweep(vm)
        self._unfinished: Sweeps = {}
        vm.watch(self.measure.changed)

    def draw(self, run: Run, evaluation: Evaluation) -> str:
        """Give a sentence on what it shows. On a small set, JB is swept unasked."""
        obstacle = self.sweep.obstacle if run.settings.tests_first_fold else OTHER_TEST
        if not (obstacle or dimension_sweeps(run)) and self.sweep.may_start_unasked(run.settings):
            self._sweep([name for name in methods_to_sweep(run) if name == JB], worth_saving=False)
            obstacle = self.sweep.obstacle
        self.measure.set_options(rates(evaluation))
        sweeps = dimension_sweeps(run) | (
            self._unfinished if self.sweep.running and self.sweep.run is run else {}
        )
        if self._drawn.changed(run, self.vm.other_run, self.measure.value, obstacle, sweeps, self.vm.method):
            self._draw(run, sweeps, obstacle)
        method = self.vm.method if self.vm.method in sweeps else next(iter(sweeps), "")
        return dimension_summary(method, sweeps.get(method, {}), self.measure.value)

    def _draw(self, run: Run, sweeps: Sweeps, obstacle: str) -> None:
        other, metric = self.vm.other_run, self.measure.value
        self.set_text(hint=READING.format("Lower" if is_error(metric) else "Higher"))
        count = len(methods_to_sweep(run)) * len(dimensions_to_try(run))
        self.resume.setVisible(bool(sweeps and count and not obstacle))
        if sweeps:
            self.plot.erase()
            self.plot.set_axes("Principal components", axis_title(metric), log_x=True)
            self.plot.set_ticks({dim: str(dim) for sweep in sweeps.values() for dim in sweep})
            self._draw_sweeps(sweeps, is_earlier=False)
            self._draw_sweeps(dimension_sweeps(other), is_earlier=True)
        elif obstacle or not count:
            self.show_empty(obstacle or "No method of this run has a dimension. Train jb too.")
        else:
            offer = f"The sweep fits {count} more models, and draws each as it goes."
            self.show_empty(offer, ("Run the sweep", self._start))

    def _draw_sweeps(self, sweeps: Sweeps, is_earlier: bool) -> None:
        """The chosen method is drawn last, since curves may lie on each other."""
        metric = self.measure.value
        for method, sweep in sorted(sweeps.items(), key=lambda item: item[0] == self.vm.method):
            points = {
                dim: 100 * at.figures[metric].value for dim, at in sweep.items() if metric in at.figures
            }
            dotted_curve(self.plot, list(points), list(points.values()), *self.vm.series(method, is_earlier))

    def _start(self) -> None:
        """The chosen method goes first."""
        assert self.state.run is not None
        methods = sorted(methods_to_sweep(self.state.run), key=lambda method: method != self.vm.method)
        self._sweep(methods, worth_saving=True)

    def _sweep(self, methods: list[str], worth_saving: bool) -> None:
        study, run = self.state.study, self.state.run
        assert study is not None and run is not None
        self._unfinished = {}
        self.sweep.begin(partial(sweep_dimension, study, run, methods), partial(self._keep, worth_saving))

    def _keep(self, worth_saving: bool, point: Point) -> None:
        """A method joins the study when its sweep is whole, since the tables need every cell."""
        (method, dim, found), study, run = point, self.state.study, self.sweep.run
        self._unfinished = {method: self._unfinished.get(method, {}) | {dim: found}}
        if study and run and dim == dimensions_to_try(run)[-1]:
            self.state.update_study(with_sweeps(study, run, self._unfinished), worth_saving=worth_saving)
