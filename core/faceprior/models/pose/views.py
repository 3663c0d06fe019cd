"""Training faces by view, the classifier that finds a new face's view, and the methods' common base."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.models.base import Trained
from faceprior.models.cache import Cache, cached
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.joint_bayesian.covariances import shrunk, sums_by
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import ConditionMixture, Gaussians, Projected, Scorer
from faceprior.models.selection.held_out import Fold, Scores, verify_each
from faceprior.models.selection.tuning import TunedModel

MAX_VIEWS = 32
SHRINKAGE = 0.1  # of the classifier's covariance
FLOOR = 1e-9  # the least variance, where faces have a mean variance of 1


@dataclass(frozen=True, eq=False)
class Viewed:
    """Training faces, each measured from the mean of its view."""

    X: Array  # (n, d)
    people: Array  # (n,) codes from 0
    views: Array  # (n,) codes from 0
    means: Array  # (L, d)
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @classmethod
    def of(cls, X: Array, people: Array, views: Array) -> Self:
        _, codes, sizes = np.unique(views, return_inverse=True, return_counts=True)
        means = sums_by(codes, X) / sizes[:, None].astype(X.dtype)
        return cls(X - means[codes], people, codes, means)


@cached
def person_sums(faces: Viewed) -> tuple[Array, Array]:
    """The sum (L, p, d) of each person's faces in each view, and their number (L, p)."""
    shape = len(faces.means), faces.people.max() + 1
    cells, size = np.ravel_multi_index((faces.views, faces.people), shape), shape[0] * shape[1]
    return sums_by(cells, faces.X, size).reshape(*shape, -1), np.bincount(cells, None, size).reshape(shape)


def person_means(faces: Viewed) -> Array:
    """(L, p, d). Someone who was not seen in a view has that view's mean, which is 0."""
    sums, counts = person_sums(faces)
    return sums / counts.clip(1)[..., None]


@cached
def scatters(faces: Viewed) -> Array:
    """(L, d, d): Σ xxᵀ in each view."""
    return np.array([(X := faces.X[faces.views == view]).T @ X for view in range(len(faces.means))])


@cached
def view_classifier(faces: Viewed) -> ConditionMixture:
    """Linear discriminant analysis of the views, in the few coordinates that tell them apart."""
    count, width = faces.means.shape
    within = shrunk(scatters(faces).sum(axis=0) / len(faces.X), SHRINKAGE) + FLOOR * np.eye(width)
    contrasts = faces.means - faces.means.mean(axis=0)
    axes = np.linalg.qr(solve(within, contrasts.T, assume_a="pos"))[0][:, : max(count - 1, 1)]
    covariances = np.tile(axes.T @ within @ axes, (count, 1, 1))
    weights = np.bincount(faces.views) / len(faces.X)
    return ConditionMixture(axes, Gaussians(weights, faces.means @ axes, covariances))


def mirror_views(X: Array, mirrored: Array, views: Array) -> Array:
    """(n,): the views of the mirror images. Each view turns into that whose mean is nearest its mirror's."""
    names, codes, sizes = np.unique(views, return_inverse=True, return_counts=True)
    means, mirror_means = (sums_by(codes, rows) / sizes[:, None] for rows in (X, mirrored))
    return names[cdist(mirror_means, means).argmin(axis=1)[codes]]


def check_views(data: TrainingSet) -> None:
    column, views = next(iter(data.conditions.items()))
    names, codes = np.unique(views, return_inverse=True)
    if not 2 <= len(names) <= MAX_VIEWS:
        raise InputError(
            f"This method needs 2 to {MAX_VIEWS} views, and {column!r} has {len(names)}. "
            "Name another column, or group its values."
        )
    if len(np.unique(data.people * len(names) + codes)) == data.people.max() + 1:
        raise InputError(
            f"Nobody is seen in two views of {column!r}, so nothing links them. "
            "Name a column that changes between one person's photos."
        )


@dataclass(eq=False, kw_only=True)
class ViewModel(TunedModel):
    """A method behind the shared front end that learns from views. A subclass supplies `learn_views`."""

    needs = ("views",)

    def learn_views(self, faces: Viewed) -> Scorer:
        raise NotImplementedError

    def train(self, data: TrainingSet) -> Trained:
        front_end, faces = self.prepare(data)
        return Trained(Projected(front_end, self.learn_views(_viewed(faces, data))), Diagnostics())

    def held_out_scores(self, data: TrainingSet, folds: list[Fold]) -> list[Scores]:
        return verify_each(folds, self.front_settings, lambda faces: self.learn_views(_viewed(faces, data)))

    def _check(self, data: TrainingSet) -> None:
        super()._check(data)
        check_views(data)


@cached
def _viewed(faces: Prepared, data: TrainingSet) -> Viewed:
    return Viewed.of(faces.X, faces.people, _both_views(data)[faces.is_mirror.astype(int), faces.rows])


@cached
def _both_views(data: TrainingSet) -> Array:
    """(2, n): the views of the faces, and of their mirror images."""
    views = next(iter(data.conditions.values()))
    return np.array([views, views if data.mirrored is None else mirror_views(data.X, data.mirrored, views)])
