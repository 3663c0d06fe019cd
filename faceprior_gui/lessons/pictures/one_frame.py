"""Lesson 7: the published prior beside the tied one."""

from functools import partial
from typing import Any

import numpy as np

from faceprior.evaluation.metrics.rates import Curve
from faceprior_gui import theme
from faceprior_gui.lessons.experiments.one_frame import PEOPLE, Comparison, OneFrame, Opinion
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.real import one_frame as real
from faceprior_gui.lessons.sketch import Handle, Sketch
from faceprior_gui.lessons.wording import number

FACES, PAIRS = 0, 1  # the steps before the test
ASIDE: dict[str, Any] = {"width": 1.5, "dashed": True}  # a curve to compare with
COLOURS = theme.method_colours(["prior", "prior-paper"])
LOOKS, LATENTS = (-4.0, 4.0), (-2.6, 2.6)


class Picture(Lesson[OneFrame]):
    text = Text(
        "Can people’s latents be compared?",
        (
            "The published prior fits a separate MRD to each person <i>i</i>. Each has its own origin, "
            "axes and signs, so everyone’s latents are spread round 0.",
            Maths("Published", r"x=f_i(z)+\varepsilon"),
            "Who the person is has gone into <i>f<sub>i</sub></i>. A pair of latents then says next to "
            "nothing about a match, and random numbers serve as well. The prior gets by on "
            "recalling its training pairs.",
            "The tied prior, our extension, has one map for everyone in each condition <i>l</i>, such "
            "as a pose:",
            Maths("Tied", r"x=m_l+A_l\,h+\varepsilon"),
            "Now <i>h</i> is the person, and a matched pair shares it.",
        ),
        "Drag a person sideways. Only the tied latent follows. Then step on to the pairs, and to the "
        "test on new people.",
        "mixture",
    )
    start = OneFrame()
    exhibit = staticmethod(real.exhibit)
    slow = True

    def build(self) -> None:
        self.published = self.add_sketch("Published: own frames", "", "", "")
        self.tied = self.add_sketch("Tied: one frame", "", "", "")

    def draw(self, fitted: Comparison) -> None:
        if self.experiment.step in (FACES, PAIRS):
            draw = self._draw_faces if self.experiment.step == FACES else _draw_pairs
            draw(self.published, fitted.published, "z")
            draw(self.tied, fitted.tied, "h")
        else:
            published = fitted.published.roc
            _draw_roc(self.published, published, "prior-paper", "published")
            self.published.curve(fitted.control.far, fitted.control.vr, "muted", "random latents", **ASIDE)
            _draw_roc(self.tied, fitted.tied.roc, "prior", "tied")
            self.tied.curve(published.far, published.vr, COLOURS["prior-paper"], "published", **ASIDE)

    def narrate(self, fitted: Comparison) -> str:
        published, tied = fitted.published, fitted.tied
        if self.experiment.step == FACES:
            shares = [f"{_share_between_people(each):.0%}" for each in (published, tied)]
            return (
                f"Who the person is explains {shares[0]} of the published latent’s variance, "
                f"and {shares[1]} of the tied one’s. Press Step to pair the faces."
            )
        if self.experiment.step == PAIRS:
            links = [number(np.corrcoef(each.matched.T)[0, 1]) for each in (published, tied)]
            return (
                f"In pairs of one person, the two latents have a correlation of {links[0]} as published, and "
                f"{links[1]} when tied. Press Step to test both priors."
            )
        return (
            f"On new people, the equal error rate is {published.roc.eer():.1%} as published, "
            f"{fitted.control.eer():.1%} with random numbers for latents, and {tied.roc.eer():.1%} when tied."
        )

    def _draw_faces(self, sketch: Sketch, opinion: Opinion, latent: str) -> None:
        sketch.set_words(
            "Each colour is a person.",
            "an identity feature",
            f"latent {latent}",
        )
        sketch.set_limits(LOOKS, LATENTS)
        faces, looks = self.experiment.faces, self.experiment.looks
        for person, latents in enumerate(opinion.latents.reshape(PEOPLE, -1)):
            sketch.points(
                faces[person, ..., 0],
                latents,
                person,
                f"person {person + 1}",
                listed=False,
                size=6,
                alpha=0.7,
            )
            height = np.clip(latents.mean(), *LATENTS)
            sketch.handle(Handle(looks[person], height, partial(self._move, person), person))

    def _move(self, person: int, x: float, y: float) -> None:
        self.set(self.experiment.move(person, x))


def _draw_pairs(sketch: Sketch, opinion: Opinion, latent: str) -> None:
    sketch.set_words("Do the colours part?", f"first face’s {latent}", f"second face’s {latent}")
    sketch.set_limits(LATENTS, LATENTS)
    sketch.scatter(opinion.mismatched, "mismatched", "two people", size=5, alpha=0.6)
    sketch.scatter(opinion.matched, "matched", "one person", size=5, alpha=0.7)


def _draw_roc(sketch: Sketch, roc: Curve, method: str, name: str) -> None:
    sketch.set_words("The dot is the equal error rate.", "false accept rate", "verification rate")
    sketch.set_limits((0, 0.4), (0, 1))
    sketch.curve(roc.far, roc.vr, COLOURS[method], name, width=2.5)
    sketch.spots(roc.eer(), 1 - roc.eer(), "text", "equal error rate", size=10)


def _share_between_people(opinion: Opinion) -> float:
    return opinion.latents.reshape(PEOPLE, -1).mean(axis=1).var() / (opinion.latents.var() or 1)
