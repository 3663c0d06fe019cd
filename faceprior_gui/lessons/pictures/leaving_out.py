"""Lesson 6: the leave-set-out objective."""

from functools import partial
from typing import Any

import numpy as np

from faceprior_gui.lessons.experiments.leaving_out import ASK, LSO, PLAIN, TEST, VARIANCES, LeavingOut, Sweep
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.real import leaving_out as real
from faceprior_gui.lessons.sketch import Handle
from faceprior_gui.lessons.wording import number

SET_COLOURS, LSO_COLOUR = (5, 3, 4, 6), 1  # series
DEPTH = 2.0  # nats that are shown below the lowest of the curves' peaks
EVEN = 0.1  # nats within which two choices are called alike


class Picture(Lesson[LeavingOut]):
    text = Text(
        "Does leaving a set out help?",
        (
            "The prior splits its training pairs <i>x<sub>k</sub></i> into sets, and gives set <i>l</i> a "
            "Gaussian <i>N<sub>l</sub></i> with a weight <i>λ<sub>l</sub></i>. How wide should these be?",
            "The plain likelihood lets a pair’s own Gaussian judge it, and so rewards hugging the pairs:",
            Maths("Plain likelihood", r"\sum_k\;\ln\sum_l\;\lambda_l\,\mathcal{N}_l(x_k)"),
            "The paper’s remedy, leave-set-out (LSO), lets only the other sets judge:",
            Maths(
                "Leave-set-out", r"\sum_k\;\ln\sum_{l\,\neq\,\mathrm{own\ set}}\lambda_l\,\mathcal{N}_l(x_k)"
            ),
            "The better choice is the one that explains new pairs, which neither has seen.",
        ),
        "Guess which choice new pairs will prefer, and step to find out. Guess again for sets that differ.",
        "training",
    )
    start = LeavingOut()
    exhibit = staticmethod(real.exhibit)

    def build(self) -> None:
        self.plane = self.add_sketch(
            "Sets of pairs", "Each set has its Gaussian.", "first face x₁", "second face x₂", square=True
        )
        self.plane.set_limits((-3, 3), (-3, 3))
        self.curves = self.add_sketch(
            "The judges",
            "Dots mark the peaks.",
            "width: the kernel’s variance",
            "log-likelihood per pair",
            log_x=True,
        )
        self.curves.plot.set_ticks(x={0.01: "0.01", 1: "1", 100: "100"})
        self.add_choice("sets_differ", {False: "Sets alike", True: "Sets differ"})

    def change(self, **fields: Any) -> None:
        """Other data asks the question anew, and a step goes to its own peak."""
        if "sets_differ" in fields:
            fields |= {"moved": (), "step": ASK}
        super().change(**{"dragged_to": None} | fields)

    def draw(self, fitted: Sweep) -> None:
        self._draw_curves(fitted)
        _, pairs, held_out = self.experiment.data()
        if self.experiment.step == TEST:
            self.plane.scatter(held_out, "held-out", "new pairs", size=3.5, alpha=0.45)
        mixture = fitted.mixtures[self.experiment.chosen(fitted)]
        for each, gaussian in enumerate(zip(mixture.means, mixture.covariances, strict=True)):
            colour, name = SET_COLOURS[each], f"set {each + 1}"
            self.plane.ellipse(*gaussian, colour, f"Gaussian of {name}", listed=False)
            self.plane.scatter(pairs[fitted.sets == each], colour, name, listed=False, size=9, alpha=1)
        for index, pair in enumerate(pairs):
            self.plane.handle(Handle.at(pair, partial(self.move_point, index), small=True))

    def narrate(self, fitted: Sweep) -> str:
        step = self.experiment.step
        if step == ASK:
            return "How wide should the Gaussians be? Drag the dashed line to your guess, and press Step."
        if step == PLAIN:
            return "The plain likelihood chooses the width at its peak. Press Step for LSO’s choice."
        if step == LSO:
            times = VARIANCES[fitted.lso.argmax()] / VARIANCES[fitted.likelihood.argmax()]
            return f"LSO chooses {times:,.1f} times that variance. Which is better? Press Step to test both."
        plain, lso = fitted.earned_by(fitted.likelihood), fitted.earned_by(fitted.lso)
        if abs(lso - plain) < EVEN:
            verdict = "The two do about as well."
        elif lso > plain:
            verdict = "LSO saves the fit: the plain choice hugged chance patterns."
        else:
            verdict = "LSO does harm: it blurs each set to cover the others."
        return f"New pairs score {number(plain)} at the plain choice, and {number(lso)} at LSO’s. {verdict}"

    def _draw_curves(self, fitted: Sweep) -> None:
        curves = (
            ("plain", fitted.likelihood, "training", PLAIN),
            ("LSO", fitted.lso, LSO_COLOUR, LSO),
            ("new pairs", fitted.held_out, "held-out", TEST),
        )
        peaks = [values.max() for _, values, _, _ in curves]
        self.curves.set_limits((VARIANCES[0], VARIANCES[-1]), (min(peaks) - DEPTH, max(peaks) + 0.5))
        for name, values, colour, step in curves:
            if self.experiment.step >= step or step == PLAIN:
                self.curves.curve(VARIANCES, values, colour, name)
            if self.experiment.step >= step:
                peak = VARIANCES[values.argmax()], values.max()
                self.curves.spots(*peak, colour, f"peak of {name}", size=9)
        width = VARIANCES[self.experiment.chosen(fitted)]
        self.curves.handle(Handle(width, None, self._move_width), "width", listed=False)

    def _move_width(self, x: float, y: float) -> None:
        self.change(dragged_to=int(np.abs(np.log(VARIANCES / x)).argmin()))
