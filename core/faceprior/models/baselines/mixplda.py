"""A mixture of PLDAs (Li, Fu, Mohammed, Elder and Prince 2012): each person belongs to one component."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from scipy.cluster.vq import kmeans, vq

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.models.baselines.settings import Follower
from faceprior.models.checks import Between, Iterations, chosen
from faceprior.models.joint_bayesian.covariances import Covariances, Statistics, sums_by
from faceprior.models.joint_bayesian.estimator import fit_covariances
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.scorers import Gaussians, PldaMixture, Scorer
from faceprior.models.selection.search import Choice

STAGE = "Mixture of PLDAs"


@dataclass(frozen=True, eq=False)
class PldaComponent:
    log_weight: float
    mean: Array  # (d,)
    covariances: Covariances

    def log_joint(self, means: Array, sizes: Array) -> Array:
        """(p,): log p(component, mean face) of people with `sizes` (p, 1) faces, but for a constant."""
        ratios, basis, _ = self.covariances.diagonal
        spreads = 1 + sizes * ratios
        terms = sizes * ((means - self.mean) @ basis) ** 2 / spreads + np.log(spreads)
        return self.log_weight + np.ravel(sizes) * np.linalg.slogdet(basis)[1] - terms.sum(axis=1) / 2


@dataclass(eq=False, kw_only=True)
class MixPlda(Follower):
    """`n_components` PLDAs of full rank, by EM from a k-means of the people.

    A component sees only some of the people, so it is moved by `pooling` toward one PLDA of them all.
    """

    n_components: Annotated[int | None, Between(1, 1000)] = None
    pooling: Annotated[float | None, Between(0.01, 1.0)] = None
    n_iter: Iterations = 2

    choices: ClassVar = {
        "pooling": Choice((0.25, 0.5, 0.75, 0.9, 0.99), 0.9),
        "n_components": Choice((2, 3, 5, 8), 2),
    }

    def learn_for_trial(self, faces: Prepared) -> Scorer:
        return self.learn(faces, final=False)

    def learn(self, faces: Prepared, final: bool = True) -> Scorer:
        pooled = fit_covariances(faces, chosen(self.shrinkage), final=final)
        people = _People(faces)
        memberships = people.clusters(chosen(self.n_components), np.random.default_rng(self.random_state))
        for done in range(self.n_iter + 1):
            components, joint = [], []
            for membership in memberships[memberships.sum(axis=1) > 1e-6]:
                report(STAGE, done, self.n_iter + 1)
                components.append(people.component(membership, pooled, chosen(self.pooling)))
                joint.append(people.log_joint(components[-1]))
            memberships = np.exp(joint - np.logaddexp.reduce(joint))
        return mixture_of(components)


def mixture_of(components: Sequence[PldaComponent]) -> PldaMixture:
    totals = []
    for component in components:
        ratios, _, back = component.covariances.diagonal
        totals.append(back.T * (1 + ratios) @ back)  # B + W, with the ridge that keeps it invertible
    weights, means = np.exp([each.log_weight for each in components]), [each.mean for each in components]
    scorers = tuple(component.covariances.scorer() for component in components)
    return PldaMixture(Gaussians(weights, np.array(means), np.array(totals)), scorers)


class _People:
    """Each person's mean face, and the faces' residuals about it."""

    def __init__(self, faces: Prepared) -> None:
        self.sizes = np.bincount(faces.people)
        self.means = sums_by(faces.people, faces.X) / self.sizes[:, None]
        paired = self.sizes[faces.people] > 1
        self.owners = faces.people[paired]
        self.residuals = (faces.X[paired] - self.means[self.owners]).astype(np.float32)

    def clusters(self, count: int, rng: np.random.Generator) -> Array:
        """(count, p) memberships of 0 or 1."""
        centres = kmeans(self.means, min(count, len(self.means)), iter=1, thresh=1e-3, seed=rng)[0]
        return np.eye(len(centres))[:, vq(self.means, centres)[0]]

    def component(self, membership: Array, pooled: Covariances, pooling: float) -> PldaComponent:
        """The M-step for people who belong by `membership` (p,)."""
        mean = np.average(self.means, axis=0, weights=membership)
        roots = np.sqrt(membership)[:, None]
        residuals = self.residuals * roots[self.owners].astype(np.float32)
        own = pooled.em_step(
            Statistics(residuals.T @ residuals, roots * (self.means - mean), self.sizes, membership)
        )
        between = pooling * pooled.between + (1 - pooling) * own.between
        within = pooling * pooled.within + (1 - pooling) * own.within
        offset = np.sqrt(1 - pooling) * mean  # so that the mixture keeps the faces' total covariance
        return PldaComponent(float(np.log(membership.mean())), offset, Covariances(between, within))

    def log_joint(self, component: PldaComponent) -> Array:
        """(p,): log p(component, all of a person's faces), but for a constant."""
        whitened = self.residuals @ component.covariances.diagonal[1].astype(np.float32)
        scatter = np.bincount(self.owners, np.sum(whitened**2, axis=1), len(self.sizes))
        return component.log_joint(self.means, self.sizes[:, None]) - scatter / 2
