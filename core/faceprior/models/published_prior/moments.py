"""A Gaussian pushed through a GP, and matched by a Gaussian again (equations 6 and 7)."""

from typing import NamedTuple, Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.scorers.gaussians import inverse_and_log_det

JITTER = 1e-5  # of the signal variance, added to the noise


class Kernel(NamedTuple):
    """Equation 6."""

    weights: Array  # (q,), each 1 / length scale²
    signal: float  # variances
    noise: float

    @classmethod
    def of_logs(cls, logs: Array) -> Self:
        values = np.exp(logs)
        return cls(values[:-2], values[-2], values[-1])

    @property
    def logs(self) -> Array:
        """(q + 2,): the coordinates of every gradient."""
        return np.log([*self.weights, self.signal, self.noise])


def match_moments(
    latents: Array, outputs: Array, kernel: Kernel, mean: Array, covariance: Array
) -> tuple[Array, Array]:
    """The mean (e,) and covariance (e, e) of f(z) for z ~ N(mean, covariance).

    f is the GP of `outputs` (m, e) on `latents` (m, q). With a covariance of 0 this is plain GP regression.
    """
    matched = MatchedMoments(latents, outputs, kernel, mean, covariance)
    return matched.mean, matched.covariance


class MatchedMoments:
    """`match_moments`, keeping what its gradient needs."""

    def __init__(
        self, latents: Array, outputs: Array, kernel: Kernel, mean: Array, covariance: Array
    ) -> None:
        self.kernel, self.offsets = kernel, latents - mean
        self.nugget = kernel.noise + JITTER * kernel.signal
        self.one = _Blur(self.offsets, kernel.weights, covariance)
        self.two = _Blur(self.offsets, 2 * kernel.weights, covariance)
        distances = _pairwise(self.offsets * kernel.weights, self.offsets, -1)
        self.gram = kernel.signal * _exp(distances / -2)
        # Equation 7 needs the trace of a product with the inverse, which a Cholesky factor does not give.
        self.inverse = inverse_and_log_det(self.gram + self.nugget * np.eye(len(latents)))[0]
        exponent = self.one.log_scale - np.vecdot(self.one.pull, self.offsets) / 2
        self.first = kernel.signal * _exp(exponent)  # k̄
        exponent = self.two.log_scale - distances / 4 - _pairwise(self.two.pull, self.offsets, 1) / 8
        self.second = kernel.signal**2 * _exp(exponent)  # K̄

        self.coefficients = self.inverse @ outputs  # Cᵀ
        self.spread = self.second @ self.coefficients
        self.mean = self.first @ self.coefficients
        self.isotropic = kernel.signal + self.nugget - np.vdot(self.inverse, self.second)
        self.covariance = self.coefficients.T @ self.spread - np.outer(self.mean, self.mean)
        self.covariance += self.isotropic * np.eye(len(self.mean))

    def gradient(self, by_mean: Array, by_covariance: Array) -> Array:
        """From a gradient with respect to the moments to one with respect to `Kernel.logs`."""
        by_isotropic = np.trace(by_covariance)
        by_mean = by_mean - 2 * by_covariance @ self.mean
        by_coefficients = np.outer(self.first, by_mean) + 2 * self.spread @ by_covariance
        by_gram = by_isotropic * self.inverse @ self.second @ self.inverse
        by_gram -= self.inverse @ by_coefficients @ self.coefficients.T
        by_second = self.coefficients @ by_covariance @ self.coefficients.T - by_isotropic * self.inverse
        by_nugget = np.trace(by_gram) + by_isotropic

        # From here on, with respect to the logarithm of each entry.
        first = self.first * (self.coefficients @ by_mean)
        second, gram = by_second * self.second, by_gram * self.gram
        by_weights = (
            self.one.gradient(first.sum(), first @ self.one.pull**2)
            + self.two.gradient(second.sum(), _sum_of_squares(second, self.two.pull, 1) / 4)
            - self.kernel.weights * _sum_of_squares(gram + second / 2, self.offsets, -1) / 2
        )
        by_signal = first.sum() + 2 * second.sum() + gram.sum()
        by_signal += self.kernel.signal * (by_isotropic + JITTER * by_nugget)
        return np.array([*by_weights, by_signal, self.kernel.noise * by_nugget])


class _Blur:
    """E exp(−½ (z − d)ᵀW(z − d)) for z ~ N(0, Σ) is exp(log_scale − ½ d·pull), pull = (W⁻¹ + Σ)⁻¹d."""

    def __init__(self, offsets: Array, weights: Array, covariance: Array) -> None:
        self.weights = weights
        self.precision = np.linalg.inv(np.diag(1 / weights) + covariance)
        self.log_scale = (np.linalg.slogdet(self.precision)[1] - np.log(weights).sum()) / 2
        self.pull = offsets @ self.precision

    def gradient(self, total: float, squared_pulls: Array) -> Array:
        """Of a weighted sum of such exponents, by log W, from the weights' total and the weighted pull²."""
        return ((total * np.diag(self.precision) - squared_pulls) / self.weights - total) / 2


def _pairwise(a: Array, b: Array, sign: int) -> Array:
    """(m, m): (aᵢ + sign·aⱼ)·(bᵢ + sign·bⱼ), where abᵀ is symmetric."""
    own = np.vecdot(a, b)
    return own[:, None] + own + 2 * sign * a @ b.T


def _sum_of_squares(weights: Array, points: Array, sign: int) -> Array:
    """(q,): Σᵢⱼ weightsᵢⱼ (pointsᵢ + sign·pointsⱼ)²."""
    totals = weights.sum(axis=0) + weights.sum(axis=1)
    return totals @ points**2 + 2 * sign * np.sum(points * (weights @ points), axis=0)


def _exp(exponent: Array) -> Array:
    return np.exp(np.maximum(exponent, -60))  # products of smaller numbers turn subnormal, and slow
