"""Lesson 6: the leave-set-out objective."""

from functools import partial
from typing import Any

import numpy as np

from faceprior_gui.lessons.experiments.leaving_out import LENGTHS, LeavingOut, Sweep
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.sketch import Handle
from faceprior_gui.lessons.wording import number, rounded

SET_COLOURS = (4, 1, 3, 8)  # series that no curve uses
LSO = 5
DEPTH = 2.0  # nats that are shown below the lowest of the curves' peaks
EVEN = 0.1  # nats within which two choices are called alike


class Picture(Lesson[LeavingOut]):
    text = Text(
        "Does leaving a set out help?",
        (
            "The prior splits its training pairs into sets, and gives each set a Gaussian, whose shape "
            "depends on the GP’s length scale. Which is best? Equation 10 lets a set’s own Gaussian judge "
            "it, and so rewards hugging it.",
            Maths(
                "Equation 10", r"\mathcal{L}=\sum_k\;\ln\sum_l\;\lambda_l\,\mathcal{N}(x_k\mid\mu_l,\Sigma_l)"
            ),
            "Leave-set-out (LSO) lets only the other sets judge:",
            Maths(
                "Equation 11, leave-set-out",
                r"\mathcal{L}_{\mathrm{LSO}}=\sum_k\;\ln\sum_{l\neq l(k)}\lambda_l\,"
                r"\mathcal{N}(x_k\mid\mu_l,\Sigma_l)",
            ),
            "If the sets differ only by chance, LSO saves the fit. If they truly differ, it blurs each "
            "one to cover the others, and does harm.",
        ),
        "Drag the length scale to each curve’s peak, and read the held-out curve there. Do it again with "
        "sets that differ.",
        "training",
    )
    start = LeavingOut()

    def build(self) -> None:
        self.curves = self.add_sketch(
            "Three judges",
            "Dots mark the peaks. Held-out is the one that counts.",
            "length scale",
            "log-likelihood per pair",
            log_x=True,
        )
        self.plane = self.add_sketch(
            "The mixture at this length scale",
            "Each set has its Gaussian. Drag any pair.",
            "first face x₁",
            "second face x₂",
            square=True,
        )
        self.plane.set_limits((-3, 3), (-3, 3))
        self.add_choice("sets_differ", {False: "Sets alike", True: "Sets differ"})
        self.add_slider("step", "Length scale", range(len(LENGTHS)), lambda step: rounded(LENGTHS[step]))

    def change(self, **fields: Any) -> None:
        """Other data forgets the pairs that were moved."""
        super().change(**fields, **({"moved": ()} if "sets_differ" in fields else {}))

    def draw(self, fitted: Sweep) -> None:
        self._draw_curves(fitted)
        _, pairs, held_out = self.experiment.data()
        self.plane.scatter(held_out, "held-out", "held-out", size=3.5, alpha=0.45)
        mixture = fitted.mixtures[self.experiment.step]
        for each, gaussian in enumerate(zip(mixture.means, mixture.covariances, strict=True)):
            colour, name = SET_COLOURS[each], f"set {each + 1}"
            self.plane.ellipse(*gaussian, colour, f"Gaussian of {name}", listed=False)
            self.plane.scatter(pairs[fitted.sets == each], colour, name, size=9, alpha=1)
        for index, pair in enumerate(pairs):
            self.plane.handle(Handle.at(pair, partial(self.move_point, index), small=True))

    def narrate(self, fitted: Sweep) -> str:
        plain, lso = fitted.earned_by(fitted.likelihood), fitted.earned_by(fitted.lso)
        verdict = "LSO saves the fit" if lso > plain else "LSO does harm"
        return (
            f"Held-out pairs score {number(fitted.held_out[self.experiment.step])} here, {number(plain)} at "
            f"the peak of equation 10, and {number(lso)} at the peak of LSO. "
            f"On this data, {'the two do about as well' if abs(lso - plain) < EVEN else verdict}."
        )

    def _draw_curves(self, fitted: Sweep) -> None:
        curves = (
            ("equation 10", fitted.likelihood, "training"),
            ("LSO", fitted.lso, LSO),
            ("held-out", fitted.held_out, "held-out"),
        )
        peaks = [values.max() for _, values, _ in curves]
        bottom = min(peaks) - DEPTH
        self.curves.set_limits((LENGTHS[0] / 1.15, LENGTHS[-1] * 1.15), (bottom, max(peaks) + 0.5))
        for name, values, colour in curves:
            self.curves.curve(LENGTHS, values, colour, name)
            self.curves.points(
                LENGTHS[values.argmax()],
                values.max(),
                colour,
                f"peak of {name}",
                listed=False,
                size=9,
                alpha=1,
            )
        self.curves.handle(Handle(LENGTHS[self.experiment.step], None, self._move_length), "yours")

    def _move_length(self, x: float, y: float) -> None:
        self.go_to(int(np.abs(np.log(LENGTHS / x)).argmin()))
