"""Bootstrapping Joint Bayesian, and KISSME through the same loop."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Annotated, ClassVar, Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import Step, counted, relayed, report
from faceprior.models import curves
from faceprior.models.base import Trained
from faceprior.models.baselines.gaussians import Kissme, kissme_covariances, kissme_scorer
from faceprior.models.baselines.settings import Follower
from faceprior.models.bootstrapping.hard_pairs import summarise
from faceprior.models.bootstrapping.reweighting import (
    TARGET_FAR,
    DefaultForm,
    PrintedForm,
    Round,
    TrainingPairs,
)
from faceprior.models.bootstrapping.weightings import WEIGHTINGS
from faceprior.models.cache import cached
from faceprior.models.checks import Between, Iterations, OneOf, chosen
from faceprior.models.diagnostics import Bootstrap, Diagnostics
from faceprior.models.joint_bayesian.covariances import Covariances
from faceprior.models.joint_bayesian.estimator import fit_covariances
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Projected, Quadratic
from faceprior.models.selection.held_out import Fold, verification_error
from faceprior.models.selection.pairs import paired_scores
from faceprior.models.selection.roc import equal_error_rate, roc_curve, vr_at_far
from faceprior.models.selection.search import MARGIN

STAGE = "Bootstrapping"
HELD_OUT_STAGE = curves.title(curves.BOOTSTRAP)
FORMS = ("default", "printed")
LEADING = 100  # the default form moves B and W only in this many of the most telling directions
MIN_HALF = 4  # people with matched pairs, for half of the people to judge the other half


@dataclass(eq=False, kw_only=True)
class BootstrappingJointBayesian(Follower):
    """Joint Bayesian, refitted `n_iter` times with more weight on the pairs that confuse it.

    It takes the front end and the shrinkage that JB chose.

    Parameters
    ----------
    weighting : {"constant", "confusion", "apac", "pow"}
        How much a confused pair's weight grows.
    form : {"default", "printed"}
        This project's form, or the paper's Algorithm 1.
    n_iter : int
    iteration : int, optional
        The one that scores, of which 0 is unweighted. Left at None, it is the best on training people
        left out or, in the printed form, the last.
    shrinkage, dim, whitening, normalise, mirrors, random_state
        As in `JointBayesian`.

    Attributes
    ----------
    chosen_iteration_ : int
    iterations_ : tuple of Iteration
        Some pairs of each iteration, with their weights and scores.
    held_out_ : dict
        "vr", "eer" and "error" by iteration, with VR at `held_out_far_`. Empty where nobody was left out.
    """

    weighting: Annotated[str, OneOf(tuple(WEIGHTINGS))] = "confusion"
    form: Annotated[str, OneOf(FORMS)] = "default"
    n_iter: Iterations = 10
    iteration: Annotated[int | None, Between(0, 10_000)] = None

    scorer_of: ClassVar[Callable[..., Quadratic]] = staticmethod(Covariances.scorer)

    @property
    def bootstrap_(self) -> Bootstrap:
        return chosen(self.diagnostics_.bootstrap)

    chosen_iteration_ = property(lambda self: self.bootstrap_.chosen)
    iterations_ = property(lambda self: self.bootstrap_.iterations)
    held_out_ = property(lambda self: self.bootstrap_.held_out)
    held_out_far_ = property(lambda self: self.bootstrap_.held_out_far)

    def at_last_iteration(self) -> Self:
        """This trained model, scoring as its last iteration does."""
        last = copy(self)
        last.scorer_ = Projected(self.front_end_, self.bootstrap_.last)
        last.diagnostics_ = replace(self.diagnostics_, bootstrap=replace(self.bootstrap_, chosen=self.n_iter))
        return last

    def search(self, data: TrainingSet) -> Diagnostics:
        if (self.iteration or 0) > self.n_iter:
            raise InputError(f"iteration must be from 0 to n_iter, which is {self.n_iter}.")
        found = self.borrow(self.leader, data, "shrinkage")
        model, history = self.with_settings(**found.settings), curves.History()
        if self.iteration is None:
            with relayed(partial(curves.record, history)):
                model._report_held_out(self.folds(data))
            errors = np.array(history[curves.BOOTSTRAP]["error"] if history else [0])
            best = int(errors.argmin()) if errors.min() < errors[0] * (1 - MARGIN) else 0
            model.iteration = self.n_iter if self.form == "printed" else best
        return replace(found, settings=model.settings, history=found.history | history)

    def train(self, data: TrainingSet) -> Trained:
        front_end, faces = self.prepare(data)
        pairs, rounds = self._rounds(faces, final=True)
        iterations, scorers = [], []
        for done, fitted in enumerate(rounds):
            iterations.append(summarise(fitted, pairs, faces.rows))
            scorers.append(fitted.scorer)
            report(STAGE, done, self.n_iter)
        course = Bootstrap(tuple(iterations), chosen(self.iteration), {}, TARGET_FAR, scorers[-1])
        whole = tuple(Projected(front_end, scorer) for scorer in scorers)
        return Trained(whole[course.chosen], Diagnostics(bootstrap=course), whole)

    def _fit(self, data: TrainingSet) -> Trained:
        scorer, found, scorers = super()._fit(data)
        if measured := found.history.get(curves.BOOTSTRAP):
            held_out, far = {name: np.array(v) for name, v in measured.items()}, _far(self.folds(data))
            found = replace(
                found, bootstrap=replace(chosen(found.bootstrap), held_out=held_out, held_out_far=far)
            )
        return Trained(scorer, found, scorers)

    def _report_held_out(self, folds: list[Fold]) -> None:
        """The whole loop is run in each fold, so the people left out have no say in any weight."""
        runs = []
        for fold in folds:
            faces, held = fold.prepare(self.front_settings)
            runs.append((fold, held, self._rounds(faces, final=False)[1]))
        for done in range(self.n_iter + 1 if folds else 0):
            with counted(Step(HELD_OUT_STAGE, done, self.n_iter + 1)):
                scores = [fold.scores(next(rounds).scorer, held) for fold, held, rounds in runs]
            vr, eer, error = np.mean([_metrics(*both, _far(folds)) for both in scores], axis=0).tolist()
            values = curves.points(curves.BOOTSTRAP, vr=vr, eer=eer, error=error)
            report(HELD_OUT_STAGE, done + 1, self.n_iter + 1, values)

    def _rounds(self, faces: Prepared, final: bool) -> tuple[TrainingPairs, Iterator[Round]]:
        report(STAGE)
        if self.form == "printed":
            pairs = TrainingPairs.of(faces.X, faces.people, self.random_state)
            rounds = PrintedForm(pairs, self.shrinkage or 0.0).rounds(self.weighting, self.scorer_of)
            return pairs, islice(rounds, self.n_iter + 1)
        start = self.covariances(faces, chosen(self.shrinkage), final)
        judged = _judged_pairs(faces, type(self), chosen(self.shrinkage), self.random_state, final)
        report(STAGE)
        ratios, basis, _ = start.diagonal
        ratios, basis = ratios[:LEADING], basis[:, :LEADING]
        leading, Z = Covariances(np.diag(ratios), np.eye(len(ratios))), (faces.X @ basis).astype(np.float32)
        whole, part = self.scorer_of(start), self.scorer_of(leading)
        pairs = replace(judged, X=Z, offsets=judged.offsets - paired_scores(part, Z, judged.pairs)[0])
        rounds = islice(DefaultForm(pairs, leading).rounds(self.weighting, self.scorer_of), self.n_iter + 1)
        return pairs, (
            replace(fitted, scorer=_swapped(whole, basis, part, fitted.scorer)) for fitted in rounds
        )

    @staticmethod
    def covariances(faces: Prepared, shrinkage: float, final: bool = False) -> Covariances:
        return fit_covariances(faces, shrinkage, final=final)


@dataclass(eq=False, kw_only=True)
class BootstrappingKissme(BootstrappingJointBayesian):
    """The same loop from KISSME's covariances, with its metric as the score (equation 18)."""

    leader = Kissme
    scorer_of = staticmethod(kissme_scorer)

    @staticmethod
    def covariances(faces: Prepared, shrinkage: float, final: bool = False) -> Covariances:
        return kissme_covariances(faces, shrinkage)


@cached
def _judged_pairs(
    faces: Prepared, method: type[BootstrappingJointBayesian], shrinkage: float, seed: int | None, final: bool
) -> TrainingPairs:
    """The pairs within each half of the people. Their offsets are scores by a fit to the other half.

    A fit makes few errors on its own people, and those few are not the ones that it makes on others.
    """
    drawn = TrainingPairs.of(faces.X, faces.people, seed)
    owners = np.full(faces.rows.max() + 1, len(faces.people))
    np.minimum.at(owners, faces.rows, faces.people)  # a mirror image may be counted as a new person
    owners = owners[faces.rows]
    if len(np.unique(owners[drawn.pairs[drawn.same, 0]])) < 2 * MIN_HALF:
        scorer = method.scorer_of(method.covariances(faces, shrinkage, final))
        return replace(drawn, offsets=paired_scores(scorer, drawn.X, drawn.pairs)[0])
    halves = np.argsort(np.argsort(np.bincount(owners), kind="stable"))[owners] % 2
    first, second = drawn.pairs.T
    kept = (halves[first] == halves[second]) & (drawn.same | (owners[first] != owners[second]))
    pairs, scores = drawn.pairs[kept], np.zeros(kept.sum())
    for half in (0, 1):
        report(STAGE)
        judge = method.covariances(_subset(faces, halves != half), shrinkage)
        judged = halves[pairs[:, 0]] == half
        scores[judged] = paired_scores(method.scorer_of(judge), drawn.X, pairs[judged])[0]
    return replace(drawn, pairs=pairs, same=drawn.same[kept], offsets=scores)


def _swapped(whole: Quadratic, basis: Array, old: Quadratic, new: Quadratic) -> Quadratic:
    """`whole`, with `new` in place of its part `old` in the coordinates x·`basis`."""
    return Quadratic(
        whole.cross + basis @ (new.cross - old.cross) @ basis.T,
        whole.own + basis @ (new.own - old.own) @ basis.T,
        whole.offset + new.offset - old.offset,
    )


def _subset(faces: Prepared, kept: Array) -> Prepared:
    people = np.unique(faces.people[kept], return_inverse=True)[1]
    return Prepared(faces.X[kept], people, faces.rows[kept], faces.is_mirror[kept])


def _far(folds: list[Fold]) -> float:
    """TARGET_FAR, where the folds have the pairs to measure it."""
    return TARGET_FAR if sum(len(fold.pairs[1]) for fold in folds) * TARGET_FAR >= 10 else 0.01


def _metrics(matched: Array, mismatched: Array, target: float) -> tuple[float, float, float]:
    far, vr, _ = roc_curve(matched, mismatched)
    return vr_at_far(far, vr, target), equal_error_rate(far, vr), verification_error(matched, mismatched)
