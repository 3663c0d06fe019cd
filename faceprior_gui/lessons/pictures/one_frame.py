"""Lesson 7: the published prior beside the tied one."""

from functools import partial

import numpy as np

from faceprior_gui.lessons.experiments.one_frame import PEOPLE, OneFrame, Opinion
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.sketch import Handle, Sketch
from faceprior_gui.lessons.wording import number

FACES, PAIRS, SCORES = range(3)  # the steps
PRIORS = {"prior-paper": ("Published: a frame each", "z"), "prior": ("Tied: one frame", "h")}
LOOKS, LATENTS = (-4.5, 4.5), (-3.0, 3.0)
EDGES = np.linspace(-6, 3, 37)  # log₁₀ LR


class Picture(Lesson[OneFrame]):
    text = Text(
        "Can two people’s latents be compared?",
        (
            "The published prior fits a separate MRD to each person <i>i</i>. Each has its own origin, "
            "axes and signs, so everyone’s latents are spread round 0.",
            Maths("Published", r"x=f_i(z)+\varepsilon"),
            "Who the person is has gone into <i>f<sub>i</sub></i>. A pair of latents then says next to "
            "nothing about a match, and the GP can only recall its training pairs.",
            "The tied prior, our extension, has one map for everyone in each condition <i>l</i>, such "
            "as a pose:",
            Maths("Tied", r"x=m_l+A_l\,h+\varepsilon"),
            "Now <i>h</i> is the person, and a matched pair shares it.",
        ),
        "Drag a person sideways. Only one prior notices. Then step on to the pairs, and to the scores "
        "for new people.",
        "mixture",
    )
    start = OneFrame()
    slow = True

    def build(self) -> None:
        for title, _ in PRIORS.values():
            self.add_sketch(title, "", "", "")

    def draw(self, fitted: dict[str, Opinion]) -> None:
        draw = (self._draw_faces, _draw_pairs, _draw_scores)[self.experiment.step]
        for sketch, (method, (_, latent)) in zip(self.sketches, PRIORS.items(), strict=True):
            draw(sketch, fitted[method], latent)

    def narrate(self, fitted: dict[str, Opinion]) -> str:
        published, tied = (fitted[method] for method in PRIORS)
        if self.experiment.step == FACES:
            shares = [f"{_share_between_people(each):.0%}" for each in (published, tied)]
            return (
                f"Who the person is explains {shares[0]} of the published latent’s variance, and {shares[1]} of "
                "the tied one’s. Press Step to pair the faces."
            )
        if self.experiment.step == PAIRS:
            links = [number(np.corrcoef(each.matched.T)[0, 1]) for each in (published, tied)]
            return (
                f"In pairs of one person, the two latents have a correlation of {links[0]} as published, and "
                f"{links[1]} when tied. Press Step to test both priors."
            )
        return (
            f"On new people, across poses, the published prior has an equal error rate of {published.eer:.1%}. "
            f"The tied prior, from the same faces, has {tied.eer:.1%}."
        )

    def _draw_faces(self, sketch: Sketch, opinion: Opinion, latent: str) -> None:
        sketch.set_words("Each colour is a person. Drag one by its ring.", "feature 1", f"latent {latent}")
        sketch.set_limits(LOOKS, LATENTS)
        faces, looks = self.experiment.faces, self.experiment.looks
        for person, latents in enumerate(opinion.latents.reshape(PEOPLE, -1)):
            sketch.points(faces[person, ..., 0], latents, person, size=6, alpha=0.7)
            height = np.clip(latents.mean(), *LATENTS)
            sketch.handle(Handle(looks[person], height, partial(self._move, person), person))

    def _move(self, person: int, x: float, y: float) -> None:
        self.set(self.experiment.move(person, x))


def _draw_pairs(sketch: Sketch, opinion: Opinion, latent: str) -> None:
    sketch.set_words(
        "The same pairs. Do the colours part?", f"first face’s {latent}", f"second face’s {latent}"
    )
    sketch.set_limits(LATENTS, LATENTS)
    sketch.points(*opinion.mismatched.T, "mismatched", "two people", size=5, alpha=0.6)
    sketch.points(*opinion.matched.T, "matched", "one person", size=5, alpha=0.7)


def _draw_scores(sketch: Sketch, opinion: Opinion, latent: str) -> None:
    hint = "New people’s pairs. Less overlap is better."
    sketch.set_words(hint, "score, log₁₀ likelihood ratio", "share of pairs")
    shares = [np.histogram(scores, EDGES)[0] / len(scores) for scores in opinion.new_scores]
    sketch.set_limits((EDGES[0], EDGES[-1]), (0, np.ceil(10 * np.max(shares)) / 10 or 1))
    sketch.histogram(EDGES, shares[1], "mismatched", "two people")
    sketch.histogram(EDGES, shares[0], "matched", "one person")


def _share_between_people(opinion: Opinion) -> float:
    return opinion.latents.reshape(PEOPLE, -1).mean(axis=1).var() / (opinion.latents.var() or 1)
