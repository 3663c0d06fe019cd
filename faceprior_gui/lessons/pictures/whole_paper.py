"""Lesson 9: two real photos, through every part of the published prior."""

from functools import partial

import numpy as np

from faceprior.base.arrays import Array
from faceprior_gui.lessons import orl
from faceprior_gui.lessons.experiments.whole_paper import (
    CHOICE,
    COMPONENTS,
    FEATURES,
    GP,
    N_PAIRS,
    PAIRS,
    PHOTOS,
    SUBSPACE,
    TRAINING_PEOPLE,
    Category,
    Prior,
    WholePaper,
    subspaces,
)
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.real import whole_paper as real
from faceprior_gui.lessons.sketch import Handle
from faceprior_gui.lessons.wording import number, odds

NAMES, COLOURS = "AB", (1, 3)  # of the two photos
REACH, LATENTS = (-3.5, 3.5), (-5.0, 5.0)
SCORES = np.linspace(-12, 6, 37)  # edges, in log₁₀
OUTLINE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
KNOBS = np.array([[-0.3, -0.32], [0.3, -0.32]])  # from a photo's centre
STAGES = (  # the title, the hint and the two axes, by step
    ("Features", "Each dot is a training photo.", "first eigenface", "second eigenface"),
    ("1. MRD", "Each dot is one of ten photos.", "shared latent z", "person"),
    ("2. Pairs", "Each dot is a training pair.", "first latent z₁", "second latent z₂"),
    ("3. GMM", "Each ellipse is a component.", "first latent z₁", "second latent z₂"),
    ("4. GP", "The components, among faces.", "first eigenface of x₁", "first eigenface of x₂"),
    ("5. Likelihood ratio", "All pairs of the new people.", "log₁₀ likelihood ratio", "share of pairs"),
)


class Picture(Lesson[WholePaper]):
    text = Text(
        "How does the paper reach a verdict?",
        (
            "<b>1. MRD</b> gives each photo a latent <i>z</i>: what its person’s views share.",
            "<b>2. Pairs</b> of photos become pairs of latents, matched or mismatched.",
            "<b>3. A Gaussian mixture</b> (GMM) is fitted to each kind of pair.",
            "<b>4. A Gaussian process</b> (GP) carries each component from latents to faces:",
            Maths(
                "The prior of a pair", r"p(x_1,x_2)=\sum_l\;\lambda_l\,\mathcal{N}(x_1,x_2\mid\mu_l,\Sigma_l)"
            ),
            "<b>5. The ratio</b> of the two priors is the verdict. Once trained, it needs no latents:",
            Maths("The verdict", r"\mathrm{LR}=p_{\mathrm{matched}}\;/\;p_{\mathrm{mismatched}}"),
        ),
        "Step to the verdict. Then drag B’s ring to another person, and find the step where that shows.",
        "subspace",
    )
    start = WholePaper()
    exhibit = staticmethod(real.exhibit)
    slow = True

    def build(self) -> None:
        self.choice = self.add_sketch(
            "Choose two photos", "Drag the rings of A and B.", "photo", "new person", square=True
        )
        people, photos = CHOICE
        self.choice.set_limits((0.5, photos + 0.5), (0.5, people + 0.5))
        self.choice.plot.set_ticks(*({n: str(n) for n in range(1, count + 1)} for count in (photos, people)))
        self.stage = self.add_sketch(*STAGES[0])

    def draw(self, fitted: Prior) -> None:
        self._draw_choice(fitted)
        step = self.experiment.step
        title, *words = STAGES[step]
        self.stage.set_text(title)
        self.stage.set_words(*words)
        self.stage.plot.set_ticks(y={1: "A’s", -1: "B’s"} if step == SUBSPACE else None)
        draw = {PHOTOS: self._draw_features, SUBSPACE: self._draw_subspaces, GP: self._draw_gp}
        draw |= {PAIRS: self._draw_latents, COMPONENTS: self._draw_latents}
        draw.get(step, self._draw_scores)(fitted)

    def narrate(self, fitted: Prior) -> str:
        experiment = self.experiment
        if experiment.step == PHOTOS:
            return (
                f"Each photo becomes {FEATURES} numbers, its eigenfaces. The prior learns from "
                f"{TRAINING_PEOPLE} other people. Are A and B one person? Press Step."
            )
        if experiment.step == SUBSPACE:
            a, b = map(number, experiment.latents(fitted))
            return f"MRD orders a person’s photos by what the views share. A gets z = {a}, and B gets {b}."
        if experiment.step == PAIRS:
            a, b = (number(np.corrcoef(kind.pairs.latents.T)[0, 1]) for kind in _kinds(fitted).values())
            return (
                f"The latents’ correlation is {a} in {N_PAIRS} matched pairs, and {b} in mismatched ones. "
                "They say how a person was photographed, and not who it is."
            )
        if experiment.step == COMPONENTS:
            latents = experiment.latents(fitted)[None]
            gap = fitted.matched.latent.log_density(latents) - fitted.mismatched.latent.log_density(latents)
            return (
                "Your pair falls in the bold components. If these two mixtures of latents had to judge it, "
                f"they would say {odds(gap.item() / np.log(10))}."
            )
        if experiment.step == GP:
            a, b = (number(kind.correlation) for kind in _kinds(fitted).values())
            return (
                f"Among faces the priors part: x₁ and x₂ have a correlation of {a} under the matched one, "
                f"and {b} under the other. Your pair is judged in all {2 * FEATURES} dimensions."
            )
        ratio, truth = experiment.log10_ratio(fitted), "one person" if experiment.is_matched else "two people"
        judgement = "right" if (ratio > 0) == experiment.is_matched else "wrong"
        return (
            f"The prior says {odds(ratio)}. That is {judgement}: A and B are {truth}. "
            f"On all pairs of the new people, its equal error rate is {fitted.eer:.0%}."
        )

    def _draw_choice(self, prior: Prior) -> None:
        for person, photo in np.ndindex(CHOICE):
            self.choice.photo(orl.photos()[prior.new[person], photo], photo + 1, person + 1, 0.82, 0.96)
        for which, (person, photo) in enumerate(self.experiment.picks):
            centre, colour = np.array([photo + 1, person + 1]), COLOURS[which]
            x, y = (centre + OUTLINE * (0.44, 0.48)).T
            self.choice.curve(x, y, colour, NAMES[which], width=3)
            self.choice.handle(
                Handle.at(centre + KNOBS[which], partial(self._pick, which), colour=colour, stride=1)
            )

    def _draw_features(self, prior: Prior) -> None:
        self.stage.set_limits(REACH, REACH)
        self.stage.scatter(prior.features[prior.training], "faint", "training", size=4)
        for name, colour, face in zip(
            NAMES, COLOURS, prior.features[self.experiment.chosen(prior)], strict=True
        ):
            self.stage.scatter(face, colour, name, size=13, alpha=1)

    def _draw_subspaces(self, prior: Prior) -> None:
        people, photos = self.experiment.chosen(prior)
        reach = max(np.abs(subspaces()[person].mean[:, 0]).max() for person in people)
        self.stage.set_limits((-1.15 * reach, 1.15 * reach), (-1.8, 2.1))
        for which, (person, photo) in enumerate(zip(people, photos, strict=True)):
            latents, level = subspaces()[person].mean[:, 0], 1 - 2 * which
            self.stage.points(latents, np.full(len(latents), level - 0.5), "muted", "photos", size=6)
            self.stage.points(latents[photo], level - 0.5, COLOURS[which], NAMES[which], size=13, alpha=1)
            shown = latents.argsort()[[0, len(latents) // 2, -1]]
            for slot, each in zip(reach * np.array([-0.8, 0, 0.8]), shown, strict=True):
                ends = np.array([[[latents[each], level - 0.5], [slot, level + 0.1]]])
                self.stage.links(ends, "faint", "to its photo", listed=False)
                self.stage.thumbnail(orl.photos()[person, each], slot, level + 0.4)

    def _draw_latents(self, prior: Prior) -> None:
        self.stage.set_limits(LATENTS, LATENTS)
        has_mixtures = self.experiment.step == COMPONENTS
        for (name, colour), kind in _kinds(prior).items():
            self.stage.scatter(kind.pairs.latents, colour, name, size=4, alpha=0.2 if has_mixtures else 0.55)
            for each in range(len(kind.latent.weights) * has_mixtures):
                gaussian, width = (kind.latent.means[each], kind.latent.covariances[each]), 1.0
                width += 2.5 * (each == self._component(kind))
                self.stage.ellipse(*gaussian, colour, f"component of {name}", listed=False, width=width)
        self._mark_pair(self.experiment.latents(prior))

    def _draw_gp(self, prior: Prior) -> None:
        self.stage.set_limits(REACH, REACH)
        firsts = [0, FEATURES]
        for (name, colour), kind in _kinds(prior).items():
            self.stage.scatter(kind.pairs.faces[:, firsts], colour, name, size=4, alpha=0.25)
            for mean, covariance in zip(kind.observed.means, kind.observed.covariances, strict=True):
                gaussian = mean[firsts], covariance[np.ix_(firsts, firsts)]
                self.stage.ellipse(*gaussian, colour, f"component of {name}", listed=False)
        self._mark_pair(prior.features[self.experiment.chosen(prior)][:, 0])

    def _draw_scores(self, prior: Prior) -> None:
        shares = [np.histogram(s.clip(*SCORES[[0, -1]]), SCORES)[0] / len(s) for s in prior.test_scores()]
        top = 1.15 * np.max(shares)
        self.stage.set_limits((SCORES[0], SCORES[-1]), (0, top))
        for (name, colour), heights in zip(_kinds(prior), shares, strict=True):
            self.stage.histogram(SCORES, heights, colour, name)
        ratio = np.clip(self.experiment.log10_ratio(prior), *SCORES[[0, -1]])
        self.stage.curve([ratio] * 2, [0, top], "text", "A and B", listed=False)
        self.stage.text(ratio, top, "A and B", anchor=(float(ratio > 0), 0))

    def _mark_pair(self, point: Array) -> None:
        self.stage.scatter(point, "text", "A, B", size=13, alpha=1)

    def _component(self, kind: Category) -> int:
        return kind.latent.assign(self.experiment.latents(self.fitted)[None]).item()

    def _pick(self, which: int, x: float, y: float) -> None:
        place = np.rint(np.array([x, y]) - KNOBS[which] - 1).astype(int)[::-1].clip(0, np.subtract(CHOICE, 1))
        picks = list(self.experiment.picks)
        picks[which] = tuple(place.tolist())
        if picks[0] != picks[1]:
            self.change(picks=tuple(picks))


def _kinds(prior: Prior) -> dict[tuple[str, str], Category]:
    """By name and colour."""
    return {("one person", "matched"): prior.matched, ("two people", "mismatched"): prior.mismatched}
