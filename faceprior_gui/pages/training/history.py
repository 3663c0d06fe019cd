"""Any curve that a method records, and the settings that it chose."""

from collections.abc import Mapping

from faceprior.diagnostics.model import ModelDiagnostics
from faceprior.models.curves import MRD, SEARCH, History
from faceprior_gui.pages.inside.marks import Drawn, by_step
from faceprior_gui.pages.training.curves import draw_search, lengths, titled
from faceprior_gui.pages.training.view_model import TrainingViewModel
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Choice, label, show_text

TRIED = "Values tried"
BY_STEP = "A curve that ends flat has converged."
READINGS = {
    SEARCH: "Each trial is one choice of settings, judged on training people left out.",
    TRIED: "Each value of this setting, judged on training people left out; lower is better.",
}


class HistoryCard(PlotCard):
    def __init__(self, vm: TrainingViewModel) -> None:
        super().__init__("", BY_STEP, "Step", "Value")
        self.vm, self.curve, self._drawn = vm, Choice("Curve"), Drawn()
        self.curve.setMaximumWidth(380)
        self.settings = label(role="caption", tone="muted", wrap=True)
        self.add_tool(self.curve)
        self.body.addWidget(self.settings)

    def draw(self, method: str, model: ModelDiagnostics | None, newest: bool) -> None:
        """`model` is None until the method is trained. `newest` turns to the stage that began last."""
        history = model.record.history if model else self.vm.history(method)
        curves = [
            (stage, name) for stage in reversed(list(history)) if stage != MRD for name in history[stage]
        ]
        curves += [(TRIED, setting) for setting in (model.record.sweeps if model else ())]
        self.curve.set_options({(stage, name): f"{titled(stage)}: {titled(name)}" for stage, name in curves})
        self.curve.setVisible(bool(curves))
        if newest and curves:
            self.curve.set_value(curves[0])
        other = self.vm.other_model(method)
        if not self._drawn.changed(method, model, other, self.curve.value, lengths(history)):
            return
        self.set_text(method, READINGS.get(self.curve.value[0], BY_STEP) if curves else BY_STEP)
        show_text(self.settings, _listed(model.record.settings) if model else "")
        self.plot.erase()
        if curves:
            self._draw_curve(method, model, history, other)
        elif model:
            self.show_empty("This method has no steps to show. Choose another.")
        else:
            self.show_empty("Its curves appear here when the faces have been read and its turn has come.")

    def _draw_curve(
        self, method: str, model: ModelDiagnostics | None, history: History, other: ModelDiagnostics | None
    ) -> None:
        (stage, name), plot = self.curve.value, self.plot
        if model and stage == TRIED:
            draw_search(plot, model, name)
            return
        plot.set_axes("Trial" if stage == SEARCH else "Step", titled(name))
        plot.set_ticks()
        plot.set_range()
        by_step(plot, history[stage][name], *self.vm.series(method))
        if other and (values := other.record.history.get(stage, {}).get(name)):
            by_step(plot, values, *self.vm.series(method, is_earlier=True))


def _listed(settings: Mapping[str, object]) -> str:
    given = (f"{name}\N{NO-BREAK SPACE}{value}" for name, value in settings.items() if value is not None)
    return " · ".join(given)
