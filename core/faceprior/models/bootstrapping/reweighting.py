"""The loop of Bootstrapping Joint Bayesian: fit, find the pairs that confuse the fit, weight them, refit.

`PrintedForm` is the paper's Algorithm 1, and `DefaultForm` is this project's (see docs/bootstrapping.md).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.bootstrapping import weightings
from faceprior.models.joint_bayesian.covariances import Covariances
from faceprior.models.scorers import Quadratic
from faceprior.models.selection.pairs import (
    endpoint_scatter,
    matched_pairs,
    mismatched_pairs,
    paired_scores,
    pairwise_scatter,
)

PARTNERS = 30  # matched pairs for each face, at most
IMPOSTORS = 15  # mismatched pairs drawn for each face
MAX_PAIRS = 150_000  # of each kind, roughly
NEAREST = 0.5  # the least distance that aPAC and POW see, where the median is 1
TARGET_FAR, LOOSE_FAR = 0.001, 0.25
STEP = 0.05  # how far each round moves B and W, as a share of the weighted scatters
MAX_GROWTH = 2.0  # the log of the most that W may grow or shrink along any direction


@dataclass(frozen=True, eq=False)
class TrainingPairs:
    """Centred faces, and the pairs of them that carry weights."""

    X: Array  # (n, d)
    people: Array  # (n,) codes from 0
    pairs: Array  # (m, 2)
    same: Array  # (m,)
    offsets: Array | float = 0.0  # (m,) added to their scores

    @classmethod
    def of(cls, X: Array, people: Array, seed: int | None = 0) -> Self:
        rng = np.random.default_rng(seed)
        matched = matched_pairs(people, min(PARTNERS, 2 + 2 * MAX_PAIRS // len(X)), rng)
        mismatched = mismatched_pairs(people, min(IMPOSTORS * len(X), MAX_PAIRS), rng)
        pairs = np.concatenate([matched, mismatched])
        return cls(X.astype(np.float32), people, pairs, np.arange(len(pairs)) < len(matched))

    def shares(self) -> Array:
        """(m,) weights under which each face counts once among the matched pairs. The others have 1."""
        sizes = np.bincount(self.people)
        owners = self.people[self.pairs[:, 0]]
        drawn = np.bincount(owners[self.same], minlength=len(sizes))
        return np.where(self.same, (sizes / drawn.clip(1))[owners], 1.0)

    def count_by_face(self, marked: Array) -> Array:
        """(n,): how many of the `marked` (m,) pairs each face is in."""
        return np.bincount(self.pairs[marked].ravel(), minlength=len(self.X))


@dataclass(frozen=True, eq=False)
class Round:
    """One fit, and its opinion of each training pair."""

    covariances: Covariances
    scorer: Quadratic
    weights: Array  # (m,) ω, that this fit was made with; their mean is 1 in each kind of pair
    scores: Array  # (m,)
    confused: Array  # (m,) the pairs whose weights rise for the next round


class Form(ABC):
    """What counts as an error, and how weights become B and W."""

    def __init__(self, data: TrainingPairs) -> None:
        self.data, self.shares = data, data.shares()

    def rounds(
        self, weighting: str, scorer_of: Callable[[Covariances], Quadratic] = Covariances.scorer
    ) -> Iterator[Round]:
        """Algorithm 1, without end. The first round is the unweighted baseline."""
        data, log_weights = self.data, np.zeros(len(self.data.pairs))
        for done in count():
            covariances = self.fit(log_weights, done)
            scorer = scorer_of(covariances)
            scores, alone = paired_scores(scorer, data.X, data.pairs)
            distances = np.sqrt((alone[data.pairs].sum(axis=1) - 2 * scores).clip(0))
            scores = scores + data.offsets
            confused = self.confused(scores)
            yield Round(covariances, scorer, self.normalised(log_weights), scores, confused)
            if confused.any():
                log_weights[confused] += np.log1p(self._boosts(weighting, confused, distances))

    def normalised(self, log_weights: Array) -> Array:
        weights = np.empty_like(log_weights)
        for kind in (self.data.same, ~self.data.same):
            raised = np.exp(log_weights[kind] - log_weights[kind].max())
            weights[kind] = raised / raised.mean()
        return weights

    def _boosts(self, weighting: str, confused: Array, distances: Array) -> Array:
        """ξ of the confused pairs."""
        if weighting == "confusion":
            return weightings.confusion(*self.confusion(confused)[self.data.pairs[confused].T])
        scaled = distances[confused] / (np.median(distances[confused]) or 1)
        return weightings.OF_DISTANCE[weighting](scaled.clip(NEAREST))

    @abstractmethod
    def fit(self, log_weights: Array, done: int) -> Covariances:
        """B and W after `done` rounds."""

    @abstractmethod
    def confused(self, scores: Array) -> Array:
        """(m,): the pairs that count as errors."""

    @abstractmethod
    def confusion(self, confused: Array) -> Array:
        """(n,): each face's factor in equation 14."""


class PrintedForm(Form):
    """B and W are the weighted pairwise scatters, and an error is a score on the wrong side of 0."""

    def __init__(self, data: TrainingPairs, shrinkage: float = 0.0) -> None:
        super().__init__(data)
        self.shrinkage = shrinkage
        self.sizes = np.bincount(data.people)[data.people]

    def fit(self, log_weights: Array, done: int) -> Covariances:
        """Equations 9 to 12, each pair taken once, divided by n."""
        X, same = self.data.X.astype(float), self.data.same
        pairs, weights, n = self.data.pairs[same], self.normalised(log_weights)[same], len(X)
        sizes = self.sizes[pairs[:, 0]]
        stands_for = self.shares[same] * (sizes - 1) / 2  # 1 where all of a person's pairs were drawn
        within = pairwise_scatter(X, pairs, stands_for * weights / sizes)
        # XᵀX gives every pair 1/n, which is right for all but the matched ones.
        between = X.T @ X + pairwise_scatter(X, pairs, stands_for * (weights * (1 / n - 1 / sizes) - 1 / n))
        return Covariances(between / n, within / n).shrunk(self.shrinkage)

    def confused(self, scores: Array) -> Array:
        return (scores > 0) != self.data.same

    def confusion(self, confused: Array) -> Array:
        """nᵢ/n, estimated from the pairs that were drawn."""
        data, n = self.data, len(self.data.X)
        errors = np.zeros(n)
        for kind, partners in ((data.same, self.sizes - 1), (~data.same, n - self.sizes)):
            errors += partners * data.count_by_face(confused & kind) / data.count_by_face(kind).clip(1)
        return errors / n


class DefaultForm(Form):
    """B and W move from `start` toward the weighted matched pairs and away from the weighted impostors."""

    def __init__(self, data: TrainingPairs, start: Covariances) -> None:
        super().__init__(data)
        self.start = start

    def fit(self, log_weights: Array, done: int) -> Covariances:
        data, pulls = self.data, log_weights * self.shares
        matched, mismatched = pulls[data.same].sum(), pulls[~data.same].sum()
        if not matched or not mismatched:
            return self.start
        pulls *= STEP * done * np.where(data.same, 1 / matched, -1 / mismatched)
        pairs, pulls = data.pairs[pulls != 0], pulls[pulls != 0]
        within = pairwise_scatter(data.X, pairs, pulls) / 2
        total = endpoint_scatter(data.X, pairs, pulls) / 2
        return self._moved_by(total - within, within)

    def _moved_by(self, between: Array, within: Array) -> Covariances:
        """The start plus the changes. W moves through a matrix exponential, which keeps it positive."""
        _, basis, back = self.start.diagonal
        growths, turn = np.linalg.eigh(basis.T @ within @ basis)
        trust = MAX_GROWTH / max(MAX_GROWTH, np.abs(growths).max())
        root = back.T @ turn * np.exp(trust * growths / 2)
        return Covariances(self.start.between + trust * between, root @ root.T)

    def confused(self, scores: Array) -> Array:
        """Impostors past a loose threshold, and matched pairs as near as that to the strict one.

        A matched pair that is further below is past saving, and weighting it only adds noise.
        """
        loose, strict = np.quantile(scores[~self.data.same], [1 - LOOSE_FAR, 1 - TARGET_FAR])
        return (scores > loose) & ~(self.data.same & (scores > 2 * strict - loose))

    def confusion(self, confused: Array) -> Array:
        """nᵢ over its mean. Over n it is so small that λ drowns it, and all pairs gain alike."""
        counts = self.data.count_by_face(confused)
        return counts / counts.mean()
