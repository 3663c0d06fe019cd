"""Confidence intervals and paired tests that resample people, since a person's pairs are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import erfc
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.evaluation.scoring import PairSample

REPLICATES = 1000
MIN_PEOPLE = 3  # in a test set; fewer cannot be resampled
_CHUNK = 256


@dataclass(frozen=True, eq=False)
class Estimate:
    """A metric, with its value in each fold and how it moves when the test people are drawn again."""

    value: float
    folds: tuple[float, ...] = ()
    deviations: Array = field(default_factory=lambda: np.empty(0, np.float32))  # (REPLICATES,) or none

    @classmethod
    def mean(cls, parts: list[Self]) -> Self:
        """The mean over folds, which have different people."""
        values = tuple(part.value for part in parts)
        if all(len(part.deviations) for part in parts):
            return cls(float(np.mean(values)), values, np.mean([part.deviations for part in parts], axis=0))
        return cls(float(np.mean(values)), values)

    @property
    def spread(self) -> float:
        """The standard deviation over folds."""
        return float(np.std(self.folds, ddof=1)) if len(self.folds) > 1 else 0.0

    @property
    def standard_error(self) -> float:
        return self.spread / max(len(self.folds), 1) ** 0.5

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% percentile interval of a rate."""
        if not len(self.deviations):
            return None
        low, high = np.quantile(self.deviations, [0.025, 0.975])
        return max(0.0, self.value + min(float(low), 0)), min(1.0, self.value + max(float(high), 0))


@dataclass(frozen=True)
class Difference:
    """One model's rate less another's, on the same people."""

    value: float
    low: float  # of the 95% interval
    high: float
    p_value: float  # two-sided


def paired_test(a: Estimate, b: Estimate) -> Difference | None:
    """Compare two models that were assessed on one test set with one seed. None without intervals."""
    if not len(a.deviations) or not len(b.deviations):
        return None
    low, high = np.quantile(a.value - b.value + a.deviations.astype(float) - b.deviations, [0.025, 0.975])
    return Difference(a.value - b.value, float(low), float(high), p_value(a, b))


def p_value(a: Estimate, b: Estimate) -> float:
    """Two-sided, from the difference of two rates over its standard error in the draws of people.

    Rates are compared as arcsin √rate, whose spread does not shrink as a rate nears 0 or 1.
    """
    first, second = (np.arcsin(np.sqrt(np.clip(e.value + np.r_[0.0, e.deviations], 0, 1))) for e in (a, b))
    difference, error = abs(first[0] - second[0]), np.std(first[1:] - second[1:])
    return 1.0 if difference < 1e-9 else erfc(difference / max(error, 1e-9) / np.sqrt(2))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted for their number (Holm 1979)."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


class Resampling:
    """The same draws of a test set's people, for every model."""

    def __init__(self, identities: Array, rows: Array, seed: int | tuple[int, int]) -> None:
        names, people = np.unique(identities[rows], return_inverse=True)
        self.people = len(names)
        # An image that the dataset lacks has the row -1, and so the last code, which always counts once.
        self._codes = np.full(len(identities) + 1, self.people)
        self._codes[rows] = people
        # How often each person is drawn. The first column is the test set as it is.
        self._draws = np.ones((self.people + 1, REPLICATES + 1), np.float32)
        random = np.random.default_rng(seed)
        for column in self._draws[:-1].T[1:]:
            column[:] = np.bincount(random.integers(self.people, size=self.people), minlength=self.people)

    def accepted(self, sample: PairSample, thresholds: Array, *, same: bool) -> Array:
        """(thresholds, 1 + REPLICATES): the share of pairs that reach each falling threshold, or NaN."""
        from scipy.sparse import csc_array

        a, b = self._codes[sample.rows].T
        bins = np.searchsorted(-thresholds, -sample.scores)
        order = np.argsort(bins, kind="stable")
        totals = np.zeros((len(thresholds) + 1, REPLICATES + 1))
        for start in range(0, len(order), _CHUNK):
            part = order[start : start + _CHUNK]
            copies = self._draws[a[part]] if same else self._draws[a[part]] * self._draws[b[part]]
            touched, place = np.unique(bins[part], return_inverse=True)
            weights = sample.weights[part].astype(np.float32)
            totals[touched] += csc_array((weights, place, np.arange(len(part) + 1))) @ copies
            if start % (32 * _CHUNK) == 0:
                report("Resampling people")
        totals = totals.cumsum(axis=0)
        with np.errstate(invalid="ignore"):
            return totals[:-1] / totals[-1]

    def curves(self, matched: PairSample, mismatched: PairSample) -> tuple[Array, Array]:
        """FAR and VR (thresholds, 1 + REPLICATES), at a few hundred thresholds that cover both tails."""
        marks = [_marks(matched.scores), -_marks(-mismatched.scores), np.array([np.inf, -np.inf])]
        thresholds = np.unique(np.concatenate(marks))[::-1]
        far = self.accepted(mismatched, thresholds, same=False)
        vr = self.accepted(matched, thresholds, same=True)
        return far, vr

    def estimate(self, value: float, resampled: Array) -> Estimate:
        """`value`, with the deviations of `resampled` (1 + REPLICATES,) from its first entry."""
        from scipy.special import ndtri, stdtrit

        deviations = resampled[1:] - resampled[0]
        usable = np.isfinite(deviations)  # a draw may hold no pair of one kind
        if self.people < MIN_PEOPLE or not usable.any():
            return Estimate(value, (value,))
        # Few people give too narrow an interval: widen it as Student's t does (Hesterberg 2015).
        widening = np.sqrt(self.people / (self.people - 1)) * stdtrit(self.people - 1, 0.975) / ndtri(0.975)
        filled = np.where(usable, deviations, np.resize(deviations[usable], REPLICATES))
        return Estimate(value, (value,), (widening * filled).astype(np.float32))


def _marks(scores: Array) -> Array:
    """Some of the scores, closest together among the lowest."""
    ranks = np.concatenate([np.geomspace(1, len(scores), 100), np.linspace(1, len(scores), 60)])
    return np.sort(scores)[ranks.astype(int) - 1]
