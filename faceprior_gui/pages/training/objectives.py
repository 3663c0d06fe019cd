"""A prior's three likelihoods, step by step."""

from faceprior.diagnostics.training import Curves, gains
from faceprior_gui.pages.inside.marks import by_step
from faceprior_gui.pages.inside.view_model import ViewModel
from faceprior_gui.plots import PlotCard
from faceprior_gui.theme import Colour
from faceprior_gui.widgets import Choice

OBJECTIVES: dict[str, tuple[str, Colour]] = {
    "lso": ("LSO (equation 11)", 1),
    "likelihood": ("Likelihood (equation 10)", "training"),
    "held_out_likelihood": ("Held-out likelihood", "held-out"),
}
MEASURES = {"Gain": "Gain (nats)", "Value": "Value (nats)"}  # of the log-likelihood of a pair


class ObjectivesCard(PlotCard):
    def __init__(self, vm: ViewModel, title: str, hint: str) -> None:
        super().__init__(title, hint, "Step", MEASURES["Gain"])
        self.vm, self.measure = vm, Choice("Measure", list(MEASURES))
        self.add_tool(self.measure)
        vm.watch(self.measure.changed)

    def draw(self, own: Curves, earlier: Curves) -> None:
        self.plot.erase()
        self.plot.set_axes("Step", MEASURES[self.measure.value])
        for curves, is_earlier in ((own, False), (earlier, True)):
            for key, (name, colour) in OBJECTIVES.items():
                if key in curves:
                    values = gains(curves[key]) if self.measure.value == "Gain" else curves[key]
                    by_step(
                        self.plot, values, colour, self.vm.earlier(name) if is_earlier else name, is_earlier
                    )
