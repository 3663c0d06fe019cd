"""From a model's score to a likelihood ratio that means what it says."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.stored import stored
from faceprior.evaluation.metrics import balanced

LEVELS = 129  # likelihood ratios at which the error rates are kept
BINS = 64
_SLOPE_PRIOR = 15.0  # standard deviation, in nats for half the distance between the two kinds of pair


@stored
@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising map from scores to log10 likelihood ratios, and the errors on the pairs that it came from.

    It is straight between its knots and flat beyond them. Pairs that share a person are not independent,
    so n people can show no rate below about 1 / (n + 1), and no ratio goes beyond n + 1 either way.
    """

    knots: Array  # scores, rising
    values: Array  # log10 LR at the knots
    levels: Array  # log10 LR, from the lowest that can be given to the highest
    false_accepts: Array  # at each level
    false_rejects: Array
    edges: Array  # (BINS + 1,) scores
    matched: Array  # (BINS,) the share of matched pairs in each bin; the outer bins take the outliers
    mismatched: Array
    people: int
    matched_pairs: int
    mismatched_pairs: int

    @classmethod
    def fit(cls, scores: ArrayLike, same: ArrayLike, *, people: int, weights: Array | None = None) -> Self:
        """Learn from the pairs of `people` people whom the model has not seen.

        `weights` says how many pairs each stands for. Pairs without a finite score are left out.
        """
        scores, same = np.asarray(scores, float), np.asarray(same, bool)
        scored = np.isfinite(scores)
        weights = (np.ones(len(scores)) if weights is None else weights)[scored]
        scores, same = scores[scored], same[scored]
        if same.all() or not same.any():
            raise InputError("Calibration needs matched and mismatched pairs. Add people with two images.")
        matched, mismatched = (round(weights[kind].sum()) for kind in (same, ~same))
        weights = balanced(same, weights)

        caps = np.log10([1 / (min(people, matched) + 1), min(people, mismatched) + 1])
        knots, values = _logistic_line(scores, same, weights, min(people, matched, mismatched), caps)
        levels = np.linspace(*caps, LEVELS)
        accepted = _share_accepted(np.interp(scores, knots, values), same, weights, levels)
        ends = np.quantile(scores, [0.001, 0.999], weights=weights, method="inverted_cdf")
        edges = np.histogram_bin_edges(ends, BINS)
        shares = [
            2 * np.histogram(scores[k].clip(*ends), edges, weights=weights[k])[0] for k in (same, ~same)
        ]
        return cls(
            knots, values, levels, accepted[1], 1 - accepted[0], edges, shares[0], shares[1],
            int(people), matched, mismatched,
        )  # fmt: skip

    def log10_lr(self, scores: ArrayLike) -> Array:
        return np.interp(np.asarray(scores, float), self.knots, self.values)

    def error_rates(self, log10_lr: float) -> tuple[float, float]:
        """False accept and false reject rates, at the threshold that just gives this pair its verdict."""
        return (
            float(np.interp(log10_lr, self.levels, self.false_accepts)),
            float(np.interp(log10_lr, self.levels, self.false_rejects)),
        )


def _logistic_line(
    scores: Array, same: Array, weights: Array, evidence: int, caps: Array
) -> tuple[Array, Array]:
    """Where a logistic regression reaches the two `caps`.

    The data counts as `evidence` pairs of each kind against a prior on the slope, which keeps it finite
    when the two kinds separate.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    low, high = (
        np.quantile(scores[k], 0.5, weights=weights[k], method="inverted_cdf") for k in (~same, same)
    )
    middle, unit = (low + high) / 2, max((high - low) / 2, scores.std() / 10) or 1.0
    position, sign = (scores - middle) / unit, np.where(same, 1.0, -1.0)
    ridge = 1 / (2 * evidence * _SLOPE_PRIOR**2)

    def cost(line: Array) -> tuple[float, Array]:
        margin = sign * (line[0] * position + line[1])
        pull = -weights * sign * expit(-margin)
        gradient = np.array([pull @ position + ridge * line[0], pull.sum()])
        return weights @ np.logaddexp(0, -margin) + ridge * line[0] ** 2 / 2, gradient

    bounds = [(1e-6, None), (None, None)]
    slope, offset = minimize(cost, [1.0, 0.0], jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-10).x
    return middle + unit * (caps * np.log(10) - offset) / slope, caps


def _share_accepted(log10_lr: Array, same: Array, weights: Array, levels: Array) -> list[Array]:
    """For the matched and the mismatched pairs. A pair at a level is accepted only if the level is positive."""
    thresholds = np.where(levels > 0, levels, np.nextafter(levels, np.inf))
    passed = np.searchsorted(thresholds, log10_lr, "right")
    below = [np.bincount(passed[kind], weights[kind], len(levels) + 1).cumsum() for kind in (same, ~same)]
    return [1 - counts[:-1] / counts[-1] for counts in below]
