"""Copies of a trained model that have not seen some of its people, whose scores stand in for its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.models.cache import cached
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Scorer
from faceprior.models.selection.people import shuffled_by_person
from faceprior.models.threads import on_threads

if TYPE_CHECKING:
    from faceprior.models.base import PairModel

MEMORY = 2 * 2**30  # for the copies that are fitted side by side
FEW_PEOPLE = range(9, 100)  # with more, scores hardly move with their number; with fewer, nothing is decided
MOST_HELD_OUT = 128  # faces on which the movement is measured


@dataclass(frozen=True, eq=False)
class Rescaled(Scorer):
    """`gain` times another scorer's scores, plus `shift`."""

    scorer: Scorer
    gain: float
    shift: float

    def embed(self, X: Array) -> Array:
        return self.scorer.embed(X)

    def compare_pairs(self, a: Array, b: Array) -> Array:
        return self.gain * self.scorer.compare_pairs(a, b) + self.shift

    def compare_matrix(self, a: Array, b: Array) -> Array:
        return self.gain * self.scorer.compare_matrix(a, b) + self.shift


def stand_ins(model: "PairModel", data: TrainingSet, subsets: Sequence[Array]) -> list[Scorer]:
    """For each subset of whole people, a scorer that treats the others as `model` would treat newcomers.

    Among few people, each one adds a direction of identity and so moves every score. A copy without a
    quarter of them can score one person as the model scores strangers. That movement is measured by leaving
    out as many again, and extrapolated back to everyone.
    """

    def fitted(subsets: Sequence[Array]) -> list[Scorer]:
        if len(subsets) == 1:
            return [model.settled().fit_on(_shared_subset(data, tuple(subsets[0].tolist()))).scorer_]
        at_once = max(1, MEMORY // (4 * data.X.nbytes))
        return on_threads(
            lambda rows: model.settled().fit_on(data.subset(rows)).scorer_, subsets, data.X.size, at_once
        )

    copies, count = fitted(subsets), data.people.max() + 1
    if count not in FEW_PEOPLE or any(3 * len(np.unique(data.people[rows])) < 2 * count for rows in subsets):
        return copies
    try:
        smaller = fitted([_without_as_many_again(data.people, rows) for rows in subsets])
    except InputError:  # too few for this method
        return copies
    means = [_mean_scores(data, *each) for each in zip(subsets, smaller, copies, strict=True)]
    before, now = np.mean(means, axis=0)
    after = 2 * now - before
    if not (np.diff([before, now, after]) > 0).all():  # some copy cannot tell these people apart
        return copies
    gain = float(np.ptp(after) / np.ptp(now))
    return [Rescaled(copy, gain, float(after[0] - gain * now[0])) for copy in copies]


@cached
def _shared_subset(data: TrainingSet, rows: tuple[int, ...]) -> TrainingSet:
    """Methods that are compared on one fold share its PCA. Keeping several folds would take much memory."""
    return data.subset(np.array(rows))


def _without_as_many_again(people: Array, rows: Array) -> Array:
    """The people who go are spread over those with few images and those with many."""
    kept, sizes = np.unique(people[rows], return_counts=True)
    places = np.linspace(0, len(kept), people.max() + 1 - len(kept), endpoint=False).astype(int)
    return rows[~np.isin(people[rows], kept[np.argsort(sizes, kind="stable")[places]])]


def _mean_scores(data: TrainingSet, rows: Array, *scorers: Scorer) -> Array:
    """(scorers, 2): the mean mismatched and matched score among the people who are not in `rows`."""
    others = np.setdiff1d(np.arange(len(data.X)), rows)
    others, places = shuffled_by_person(others, data.people, np.random.default_rng(0))
    others = others[places < max(2, MOST_HELD_OUT // np.sum(places == 0))]
    X, same = data.X[others], data.people[others, None] == data.people[others]
    matrices = [scorer.score_matrix(X, X) for scorer in scorers]
    return np.array([[scores[~same].mean(), scores[np.triu(same, 1)].mean()] for scores in matrices])
