"""Tied factor analysis (Prince, Elder, Warrell and Felisberti 2008)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.models.baselines.settings import SHARES, share_of
from faceprior.models.cache import cached
from faceprior.models.checks import Between, Iterations, Share, chosen
from faceprior.models.pose.common_space import eigen_light_fields
from faceprior.models.pose.views import FLOOR, Viewed, ViewModel, person_sums, scatters, view_classifier
from faceprior.models.scorers import Scorer, TiedRatio
from faceprior.models.selection.search import Choice

STAGE = "Tied factor analysis"


class Factors(NamedTuple):
    """A face in view v is loadings[v]·h plus noise, where h ~ N(0, I) is the person's in every view."""

    loadings: Array  # (L, d, r)
    noise: Array  # (L, d) variances

    def evidence(self) -> tuple[Array, Array]:
        """Σ⁻¹F (L, d, r), and the precision FᵀΣ⁻¹F (L, r, r) that one face adds to h."""
        gains = self.loadings / self.noise[..., None]
        return gains, self.loadings.mT @ gains


@dataclass(eq=False, kw_only=True)
class TiedFactorAnalysis(ViewModel):
    """Each view has its own loadings and diagonal noise, and the score is a log-likelihood ratio.

    Parameters
    ----------
    rank : float, optional
        The number of factors, as a share of the dimensions or of the people, whichever are fewer.
    extra_noise : float, optional
        A variance that is added to the noise after EM, where faces have a mean variance of 1.
    n_iter : int
        Steps of EM.
    """

    rank: Share = None
    extra_noise: Annotated[float | None, Between(0.0, 1000.0)] = None
    n_iter: Iterations = 10

    choices: ClassVar = {
        "extra_noise": Choice((0.0, 0.1, 0.3, 1.0, 3.0), 0.3),
        "rank": Choice(SHARES.values, 0.75),
    }

    def learn_views(self, faces: Viewed) -> Scorer:
        rank = share_of(min(faces.X.shape[1], faces.people.max()), self.rank)
        loadings, noise = fit_factors(faces, rank, self.n_iter)
        classifier = view_classifier(faces)
        pairs = np.outer(classifier.gaussians.weights, classifier.gaussians.weights)
        gains, precisions = Factors(loadings, noise + chosen(self.extra_noise)).evidence()
        return TiedRatio(classifier, faces.means, gains, precisions, pairs, pairs, rescale=0.0)


@cached
def fit_factors(faces: Viewed, rank: int, n_iter: int) -> Factors:
    """EM, from the principal components of each person's views side by side."""
    fields, deviations = eigen_light_fields(faces)
    factors = Factors(fields[..., :rank] * deviations[:rank], _squares(faces) / _sizes(faces) / 2 + FLOOR)
    for done in range(n_iter):
        report(STAGE, done, n_iter)
        factors = em_step(faces, factors)
    return factors


def em_step(faces: Viewed, factors: Factors) -> Factors:
    (sums, counts), (gains, precisions) = person_sums(faces), factors.evidence()
    h, rank = (sums @ gains).sum(axis=0), gains.shape[2]
    moments = np.zeros_like(precisions)  # Σ E[hhᵀ] over each view's faces
    # People with as many faces in each view have one posterior covariance.
    patterns, groups = np.unique(counts.T, axis=0, return_inverse=True)
    for group, pattern in enumerate(patterns):
        report(STAGE)
        members = groups.ravel() == group
        covariance = np.linalg.inv(np.eye(rank) + np.tensordot(pattern, precisions, 1))
        h[members] = means = h[members] @ covariance
        moments += pattern[:, None, None] * (len(means) * covariance + means.T @ means)
    crossed = sums.mT @ h
    loadings = crossed @ np.linalg.inv(moments)
    noise = (_squares(faces) - np.vecdot(loadings, crossed)) / _sizes(faces)
    return Factors(loadings, noise.clip(1e-6))


def _squares(faces: Viewed) -> Array:
    return np.diagonal(scatters(faces), axis1=1, axis2=2)


def _sizes(faces: Viewed) -> Array:
    return np.bincount(faces.views)[:, None]
