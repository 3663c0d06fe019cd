"""The bound of each person's MRD, and Joint Bayesian's likelihood under its two updates."""

import numpy as np

from faceprior.base.arrays import Array
from faceprior.diagnostics.findings import finding_of, short
from faceprior.diagnostics.model import PRIORS, ModelDiagnostics, methods_of
from faceprior.diagnostics.training import Bounds, gains, update_summary
from faceprior.models.curves import JB_EM, History
from faceprior_gui import theme
from faceprior_gui.pages.inside.marks import Drawn, by_step, nearest
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.view_model import why_no_mrd
from faceprior_gui.pages.training.curves import lengths
from faceprior_gui.pages.training.view_model import TrainingViewModel
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.canvas import with_gaps
from faceprior_gui.widgets import row

MAX_PEOPLE = 40  # with a curve each
UPDATES = dict(zip(methods_of("joint_bayesian"), ("exact EM", "the EM-like update"), strict=True))


class BoundsCard(PlotCard):
    """Both priors fit the same MRDs, so it shows those of either."""

    def __init__(self, vm: TrainingViewModel) -> None:
        hint = "A curve is a person: click one. It jumps where the noise, held low at first, is let go."
        super().__init__("MRD bounds", hint, "Step", "Bound (nats an image)")
        self.vm, self._drawn, self._names = vm, Drawn(), np.empty(0, str)
        self.plot.clicked.connect(self._pick)

    def draw(self) -> Bounds | None:
        """Give what is drawn: the bounds of this training so far, or else those of a trained prior."""
        state, models = self.vm.state, self.vm.models()
        live = (Bounds.so_far(state.live.get(method, {})) for method in PRIORS if self.vm.is_live(method))
        model = next((models[method] for method in PRIORS if method in models), None)
        if bounds := next(live, None):
            if self._drawn.changed(bounds.steps.shape):
                self._draw_everyone(bounds, np.empty(0, str))
        elif model and model.record.subspaces:
            bounds = Bounds.of(model.record.subspaces)
            if self._drawn.changed(model, self.vm.other_run, state.selection.person):
                self._draw_model(model, bounds, model.verifier.people[model.record.subspaces.people])
        else:
            self._drawn.changed()
            self.show_empty(*(why_no_mrd(model), None) if model else self.vm.how_to_get_prior("MRD converge"))
        return bounds

    def _draw_everyone(self, bounds: Bounds, names: Array) -> None:
        some = slice(None, None, -(-len(bounds.steps) // MAX_PEOPLE))
        steps, values = bounds.steps[some], bounds.values[some]
        self._names = np.repeat(names[some], steps.shape[1])
        self._points = np.column_stack([steps.ravel(), values.ravel()])
        self.plot.erase()
        x, y = with_gaps(np.dstack([steps, values]))
        everyone = self.plot.curve(x, y, theme.colour("faint", 0.6), "One person", width=0.8)
        if len(names):
            self.plot.record("One person", everyone, person=self._names, step=steps, bound=values)
        x, y = np.median(bounds, axis=1)
        self.plot.curve(x, y, "training", "Median")

    def _draw_model(self, model: ModelDiagnostics, bounds: Bounds, names: Array) -> None:
        self._draw_everyone(bounds, names)
        if (other := self.vm.other_model(model.method)) and other.record.subspaces:
            x, y = np.median(Bounds.of(other.record.subspaces), axis=1)
            self.plot.curve(x, y, "training", self.vm.earlier("Median"), dashed=True)
        for place in np.flatnonzero(names == self.vm.state.selection.person):
            self.plot.curve(bounds.steps[place], bounds.values[place], "text", short(names[place]))

    def _pick(self, x: float, y: float) -> None:
        if len(self._names):
            self.vm.state.selection.select_person(self._names[nearest(self.plot, self._points, x, y)])


class ConvergenceSection(Section[TrainingViewModel]):
    shows_two_runs = True

    def build(self) -> None:
        self.bounds, self._drawn = BoundsCard(self.vm), Drawn()
        hint = "Exact EM can never lower the likelihood. The EM-like update can."
        self.updates = PlotCard(
            "Joint Bayesian's two updates", hint, "Step", "Gain in log-likelihood (nats a face)"
        )
        self.setLayout(row((self.bounds, 1), (self.updates, 1)))

    def refresh(self) -> None:
        vm, bounds = self.vm, self.bounds.draw()
        own = {method: values for method in UPDATES if (values := _likelihoods(vm.history(method)))}
        summaries = (update_summary(UPDATES[method], values) for method, values in own.items())
        none = "Neither a prior nor Joint Bayesian has left a curve here."
        vm.say(finding_of(bounds.summary() if bounds else "", *summaries, otherwise=none))
        grown = [lengths(vm.history(method)) for method in UPDATES]
        if not self._drawn.changed(vm.models(), vm.other_run, grown, self.state.training.running):
            return
        self.updates.plot.erase()
        for method, values in own.items():
            by_step(self.updates.plot, gains(values), vm.colour(method), f"{method}: {UPDATES[method]}")
            if earlier := _likelihoods(vm.other_history(method)):
                by_step(self.updates.plot, gains(earlier), *vm.series(method, is_earlier=True))
        if not own:
            self.updates.show_empty(*vm.how_to_get("Joint Bayesian converge", *UPDATES))


def _likelihoods(history: History) -> list[float]:
    return history.get(JB_EM, {}).get("log_likelihood", [])
