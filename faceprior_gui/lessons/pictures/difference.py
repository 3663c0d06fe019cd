"""Lesson 1: what x₁ − x₂ throws away."""

import numpy as np

from faceprior.models.base import PairModel
from faceprior_gui.lessons.experiments.difference import REACH, Difference, Fit, boundary, likelihood_ratios
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.real import difference as real
from faceprior_gui.lessons.sketch import Handle
from faceprior_gui.lessons.wording import number, odds
from faceprior_gui.theme import Colour

MIDDLES = np.linspace(-REACH, REACH, 49)
DIFFERENCE, JOINT = 6, 2  # series
ALPHAS = {"difference": 0.16, "joint": 0.3}
FAR_ENDS = np.array([-3, 3]) * REACH


class Picture(Lesson[Difference]):
    text = Text(
        "What does x₁ − x₂ throw away?",
        (
            "Let a face be one number, so that a pair is a point. Pairs of one person lie near the "
            "diagonal. Pairs of two people lie anywhere.",
            "The likelihood ratio, LR, is how much better “same” explains a pair than “different” does. "
            "The first Bayesian model looked only at how far apart the faces are:",
            Maths(
                "Difference model",
                r"\mathrm{LR}=\dfrac{p(x_1-x_2\mid\mathrm{same})}"
                r"{p(x_1-x_2\mid\mathrm{different})}",
            ),
            "Joint Bayesian looks at both faces:",
            Maths(
                "Joint model",
                r"\mathrm{LR}=\dfrac{p(x_1,x_2\mid\mathrm{same})}"
                r"{p(x_1,x_2\mid\mathrm{different})}",
            ),
            "Two average faces are often close by chance, and two unusual ones seldom are. The "
            "difference cannot tell these cases apart.",
        ),
        "Step the pair along its dashed line. The difference stays the same, yet the joint model "
        "changes its mind. Then drag the pair yourself.",
        "compare",
    )
    start = Difference()
    exhibit = staticmethod(real.exhibit)

    def build(self) -> None:
        self.plane = self.add_sketch(
            "Pairs of faces",
            "Each model says “same” in its shade.",
            "first face x₁",
            "second face x₂",
            square=True,
        )
        self.plane.set_limits((-REACH, REACH), (-REACH, REACH))
        self.line = self.add_sketch(
            "Along the dashes",
            "All have your difference.",
            "average (x₁ + x₂) / 2",
            "likelihood ratio",
            log_y=True,
        )
        self.add_slider("variation", "Variation within a person", np.arange(4, 21) / 20, "{:.2f}".format)

    def draw(self, fitted: Fit) -> None:
        first, second = self.experiment.pair
        gap, models = first - second, _models(fitted)
        for name, (model, colour) in models.items():
            edge = boundary(model)
            self.plane.area(*edge, colour, name, alpha=ALPHAS[name])
            self.plane.curve(*edge, colour, f"edge of the {name} model", listed=False, width=1)
        self.plane.scatter(fitted.mismatched, "mismatched", "two people", size=4, alpha=0.5)
        self.plane.scatter(fitted.matched, "matched", "one person", size=4, alpha=0.6)
        self.plane.curve(
            FAR_ENDS + gap / 2,
            FAR_ENDS - gap / 2,
            "text",
            "same difference",
            listed=False,
            width=1,
            dashed=True,
        )
        self.plane.handle(Handle(first, second, lambda x, y: self.set(self.experiment.with_pair(x, y))))
        ratios = [likelihood_ratios(model, MIDDLES, gap) for model, _ in models.values()]
        low, high = min(0.01, np.min(ratios) / 10), max(100, np.max(ratios))
        self.line.set_limits((-REACH, REACH), (low, high))
        self.line.curve([-REACH, REACH], [1, 1], "muted", "even odds", listed=False, width=1)
        self.line.text(0, high, "“same”", "muted", anchor=(0.5, 0))
        self.line.text(0, low, "“different”", "muted")
        for (name, (model, colour)), along in zip(models.items(), ratios, strict=True):
            self.line.curve(MIDDLES, along, colour, name, width=3)
            self.line.spots((first + second) / 2, self._ratio(model), colour, "your pair", size=11)

    def narrate(self, fitted: Fit) -> str:
        first, second = self.experiment.pair
        difference, joint = (
            odds(np.log10(self._ratio(model))) for model in (fitted.difference, fitted.joint)
        )
        return (
            f"The faces differ by {abs(first - second):.2f} and average {number((first + second) / 2)}. "
            f"The difference model says {difference}, and the joint model says {joint}."
        )

    def _ratio(self, model: PairModel) -> float:
        first, second = self.experiment.pair
        return likelihood_ratios(model, (first + second) / 2, first - second).item()


def _models(fitted: Fit) -> dict[str, tuple[PairModel, Colour]]:
    return {"difference": (fitted.difference, DIFFERENCE), "joint": (fitted.joint, JOINT)}
