"""Gaussian mixtures over pairs: latent (equation 8), observed (equation 9), and their ratio (equation 12)."""

import warnings
from dataclasses import dataclass
from threading import Lock
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.workers import one_blas_thread
from faceprior.models.cache import lazy
from faceprior.models.scorers.base import Scorer

BLOCK = 1 << 18  # scores that are worked on at once
LEAST_SHARE = 0.1  # of an even share of the points, below which a component is dropped
_WARNINGS = Lock()  # their filters are process-wide


@dataclass(frozen=True, eq=False)
class Gaussians:
    """A mixture of L Gaussians in e dimensions."""

    weights: Array  # (L,)
    means: Array  # (L, e)
    covariances: Array  # (L, e, e)

    @classmethod
    def fit(cls, points: Array, count: int, seed: int | None = 0, ridge: float = 1e-3) -> Self:
        """Up to `count` components by EM, with `ridge` added to their variances. None is nearly empty."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        count = min(count, len(np.unique(points, axis=0)))
        with _WARNINGS, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found = GaussianMixture(count, reg_covar=ridge, random_state=seed).fit(points)
        mixture = cls(found.weights_, found.means_, found.covariances_)
        members = mixture.assign(points), mixture.log_joint(points).argmax(axis=0)
        sizes = np.min([np.bincount(each, minlength=count) for each in members], axis=0)
        kept = sizes >= min(LEAST_SHARE * len(points) / count, sizes.max())
        weights = mixture.weights[kept]
        return cls(weights / weights.sum(), mixture.means[kept], mixture.covariances[kept])

    @lazy
    def whiteners(self) -> Array:
        """(L, e, e): the inverses of the covariances' Cholesky factors."""
        return np.linalg.inv(np.linalg.cholesky(self.covariances.astype(float)))

    @lazy
    def precisions(self) -> Array:
        return self.whiteners.mT @ self.whiteners

    @lazy
    def log_peaks(self) -> Array:
        """(L,): each component's log density at its mean."""
        return np.log(np.diagonal(self.whiteners, axis1=1, axis2=2) / np.sqrt(2 * np.pi)).sum(axis=1)

    @property
    def spectra(self) -> Array:
        """(L, e): the covariances' eigenvalues, largest first."""
        return np.linalg.eigvalsh(self.covariances)[:, ::-1]

    def log_components(self, points: Array) -> Array:
        """(L, n): each component's log density, without its weight."""
        whitened = (
            (points - mean) @ whitener.T for mean, whitener in zip(self.means, self.whiteners, strict=True)
        )
        return self.log_peaks[:, None] - np.array([np.vecdot(w, w) for w in whitened]) / 2

    def log_joint(self, points: Array) -> Array:
        """(L, n): the same, with its weight."""
        return np.log(self.weights)[:, None] + self.log_components(points)

    def log_density(self, points: Array) -> Array:
        return log_sum(self.log_joint(points))

    def assign(self, points: Array) -> Array:
        """(n,): the component with the highest density, as in section 4.2."""
        return self.log_components(points).argmax(axis=0)


def inverse_and_log_det(matrix: Array) -> tuple[Array, float]:
    """The inverse of a positive definite matrix, and that inverse's log determinant."""
    from scipy.linalg import lapack  # the shipped priors never come here, and start sooner without it

    with one_blas_thread():  # scoring calls this too, outside any fit
        root = np.linalg.cholesky(matrix)
        lower = lapack.dpotri(root.T)[0].T
    return lower + np.tril(lower, -1).T, -2 * np.log(root.diagonal()).sum()


def log_sum(logs: Array) -> Array:
    """log Σ exp over the first axis."""
    top = logs.max(axis=0)
    return top + np.log(np.exp(np.maximum(logs - top, -60)).sum(axis=0))


@dataclass(frozen=True, eq=False)
class MixtureRatio(Scorer):
    """Equation 12 for two mixtures over [x₁, x₂], averaged over both orders of the pair."""

    matched: Gaussians
    mismatched: Gaussians

    @property
    def n_features(self) -> int:
        return self.matched.means.shape[1] // 2

    def embed(self, X: Array) -> Array:
        """For each component, a left and a right vector whose inner product is its weighted log density."""
        return np.hstack([_sides(mixture, X) for mixture in (self.matched, self.mismatched)])

    def compare_pairs(self, a: Array, b: Array) -> Array:
        (a_left, a_right), (b_left, b_right) = self._split(a), self._split(b)
        return (self._ratio(np.vecdot(a_left, b_right)) + self._ratio(np.vecdot(a_right, b_left))) / 2

    def compare_matrix(self, a: Array, b: Array) -> Array:
        (a_left, a_right), (b_left, b_right) = self._split(a), self._split(b)
        scores = np.empty((len(a), len(b)), a.dtype)
        height = max(1, BLOCK // max(len(b), 1))
        for rows in (slice(start, start + height) for start in range(0, len(a), height)):
            scores[rows] = self._ratio(a_left[:, rows] @ b_right.mT)
            scores[rows] += self._ratio(a_right[:, rows] @ b_left.mT)
        scores /= 2
        return scores

    def _split(self, embedded: Array) -> Array:
        """(2 sides, components, n, d + 2)."""
        count = len(self.matched.weights) + len(self.mismatched.weights)
        return embedded.reshape(len(embedded), count, 2, embedded.shape[1] // count // 2).transpose(
            2, 1, 0, 3
        )

    def _ratio(self, logs: Array) -> Array:
        count = len(self.matched.weights)
        return log_sum(logs[:count]) - log_sum(logs[count:])


def _sides(mixture: Gaussians, X: Array) -> Array:
    d, ones, parts = X.shape[1], np.ones(len(X)), []
    for peak, mean, precision in zip(
        np.log(mixture.weights) + mixture.log_peaks, mixture.means, mixture.precisions, strict=True
    ):
        left, right = X - mean[:d], X - mean[d:]
        parts += [left @ -precision[:d, d:], peak - np.vecdot(left @ precision[:d, :d], left) / 2, ones]
        parts += [right, ones, np.vecdot(right @ precision[d:, d:], right) / -2]
    return np.column_stack(parts)
