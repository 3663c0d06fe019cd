"""The rivals that have a closed form: Gaussians fitted to the differences, or the sums, of pairs."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.models.baselines.settings import SHARES, ClosedForm, share_of
from faceprior.models.cache import cached
from faceprior.models.checks import Share, chosen
from faceprior.models.joint_bayesian.covariances import Covariances, shrunk, sums_by
from faceprior.models.joint_bayesian.estimator import SHRINKAGE
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.scorers import Quadratic, Scorer
from faceprior.models.selection.search import Choice

STAGE = "Pair covariances"
FLOOR = 1e-9  # the least variance, where faces have a mean variance of 1


class PairMoments(NamedTuple):
    """(d, d) covariances. Matched pairs are weighted so that every face that has one counts equally."""

    differences: Array  # of (x − y)/√2 over matched pairs, which is the within-person covariance
    sums: Array  # of (x + y)/√2 over matched pairs
    total: Array  # of either over mismatched pairs, which is that of the faces


def pair_moments(faces: Prepared, shrinkage: float | None) -> PairMoments:
    return PairMoments(*(shrunk(moment, chosen(shrinkage)) for moment in _moments(faces)))


@cached
def _moments(faces: Prepared) -> tuple[Array, Array, Array]:
    report(STAGE)
    X, people = faces.X, faces.people
    sizes = np.bincount(people)[people, None]
    paired = sizes[:, 0] > 1
    residuals = (X - sums_by(people, X)[people] / sizes)[paired] / np.sqrt(1 - 1 / sizes[paired])
    within, of_paired, total = (rows.T @ rows / len(rows) for rows in (residuals, X[paired], X))
    return within, 2 * of_paired - within, total


def kissme_covariances(faces: Prepared, shrinkage: float | None) -> Covariances:
    """B and W by the method of moments. B need not be positive."""
    moments = pair_moments(faces, shrinkage)
    return Covariances(moments.total - moments.differences, moments.differences)


def precision(covariance: Array, rank: float | None = 1.0) -> tuple[Array, float]:
    """The inverse and its log-determinant. Past the leading `rank` share, variances are averaged."""
    variances, axes = np.linalg.eigh(covariance)
    if rest := len(variances) - share_of(len(variances), rank):
        variances[:rest] = variances[:rest].mean()
    variances = variances.clip(FLOOR)
    return axes / variances @ axes.T, -float(np.log(variances).sum())


def log_ratio(matched: Array, mismatched: Array, rank: float | None = 1.0) -> tuple[Array, float]:
    """M and c of log N(v; 0, matched) − log N(v; 0, mismatched) = c − ½·vᵀMv."""
    (first, first_log_det), (second, second_log_det) = precision(matched, rank), precision(mismatched, rank)
    return first - second, (first_log_det - second_log_det) / 2


def kissme_scorer(covariances: Covariances) -> Quadratic:
    """The log ratio of the difference's two Gaussians, with M projected on the positive cone."""
    metric, offset = log_ratio(covariances.within, covariances.between + covariances.within)
    values, axes = np.linalg.eigh(metric)
    return Quadratic.of_metric(axes * values.clip(0) @ axes.T / 4, offset)


@dataclass(eq=False, kw_only=True)
class BayesianFace(ClosedForm):
    """Moghaddam, Jebara and Pentland (2000): a Gaussian for each class of difference x − y.

    Each keeps the leading `rank` share of its eigenvalues, and one variance for the rest of the space.
    """

    rank: Share = None

    choices: ClassVar = {"shrinkage": SHRINKAGE, "rank": SHARES}

    def learn(self, faces: Prepared) -> Scorer:
        moments = pair_moments(faces, self.shrinkage)
        metric, offset = log_ratio(moments.differences, moments.total, self.rank)
        return Quadratic.of_metric(metric / 4, offset)


@dataclass(eq=False, kw_only=True)
class Kissme(ClosedForm):
    """Köstinger, Hirzer, Wohlhart, Roth and Bischof (2012): the same ratio, made a true metric."""

    def learn(self, faces: Prepared) -> Scorer:
        return kissme_scorer(kissme_covariances(faces, self.shrinkage))


@dataclass(eq=False, kw_only=True)
class NaiveJoint(ClosedForm):
    """Chen et al.'s (2012) naive formulation: a Gaussian over [x, y] for each class of pair.

    Pairs come in both orders, so x + y and x − y are independent, and each has its own ratio.
    """

    def learn(self, faces: Prepared) -> Scorer:
        moments = pair_moments(faces, self.shrinkage)
        apart, first = log_ratio(moments.differences, moments.total)
        together, second = log_ratio(moments.sums, moments.total)
        return Quadratic((apart - together) / 2, -(apart + together) / 4, first + second)


@dataclass(eq=False, kw_only=True)
class UnifiedSubspace(ClosedForm):
    """Wang and Tang (2004): PCA, then whitening of the within-person subspace, then LDA, then distance.

    `rank` is the share of dimensions that the whitening keeps, and `lda_rank` the share of those
    that LDA keeps.
    """

    rank: Share = None
    lda_rank: Share = None

    choices: ClassVar = {
        "lda_rank": Choice(SHARES.values, 0.5),
        "shrinkage": SHRINKAGE,
        "rank": SHARES,
    }

    def learn(self, faces: Prepared) -> Scorer:
        variances, axes = np.linalg.eigh(pair_moments(faces, self.shrinkage).differences)
        whiten = (axes / np.sqrt(variances.clip(FLOOR)))[:, -share_of(len(axes), self.rank) :]
        centres = sums_by(faces.people, faces.X) / np.sqrt(np.bincount(faces.people))[:, None]
        turn = np.linalg.eigh(whiten.T @ (centres.T @ centres) @ whiten)[1]
        basis = whiten @ turn[:, -share_of(len(turn), self.lda_rank) :]
        return Quadratic.of_metric(basis @ basis.T)
