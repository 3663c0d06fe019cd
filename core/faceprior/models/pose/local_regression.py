"""Locally linear regression (Chai, Shan, Chen and Gao 2007): a virtual frontal view, a patch at a time."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated, ClassVar

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.models.cache import cached
from faceprior.models.checks import Between, OneOf, chosen
from faceprior.models.joint_bayesian.covariances import sums_by
from faceprior.models.pose.common_space import RIDGES, Ridge, discriminants
from faceprior.models.pose.views import Viewed, check_views, mirror_views, view_classifier
from faceprior.models.preprocessing.images import Images
from faceprior.models.preprocessing.pca import principal_components
from faceprior.models.preprocessing.training_set import MAX_DIM, TrainingSet
from faceprior.models.scorers import ByView, ConditionMixture, CosineScorer, Scorer
from faceprior.models.selection.on_images import ImageModel
from faceprior.models.selection.search import Choice

STAGE = "Regressing patches"
MIRROR_USES = ("same", "new", "ignore")
MAX_FEATURES = 256 * 256  # since the model holds a map for each view, of as many rows
CLASSIFIER_DIM = 64


@dataclass(eq=False, kw_only=True)
class LocallyLinearRegression(ImageModel):
    """Overlapping patches predict those of the frontal view, and Fisherfaces compare the results.

    The frontal view is the one whose faces are most symmetric.

    Parameters
    ----------
    patch : int, optional
        A patch's side in pixels.
    ridge, fisher_ridge : float, optional
        Of the patches' regressions, and of the Fisherfaces' within-person covariance.
    dim : int, optional
        Eigenfaces of the frontal view, among which the Fisherfaces are found.
    mirrors : {"same", "new", "ignore"}, optional
        Whether mirror images count as the same people or as new ones.
    """

    patch: Annotated[int | None, Between(2, 64)] = None
    ridge: Ridge = None
    fisher_ridge: Ridge = None
    dim: Annotated[int | None, Between(1, 1_000_000)] = None
    mirrors: Annotated[str | None, OneOf(MIRROR_USES)] = None

    choices: ClassVar = {
        "mirrors": Choice(MIRROR_USES, "same", rounds=(0,)),
        "ridge": Choice(RIDGES.values, 0.1, rounds=(0,)),
        "patch": Choice((8, 12, 16, 20, 26), 20, rounds=(0,)),
        "fisher_ridge": Choice(RIDGES.values, 0.03, rounds=(0,)),
        "dim": Choice((16, 32, 64, 100, 150, 200, 300), 200, rounds=(0,)),
    }

    needs = ("views", "pixels")

    def learn(self, faces: Images) -> Scorer:
        posed, scale, front = _posed(faces, chosen(self.mirrors))
        eigenfaces = _eigenfaces(posed, front)[:, : self.dim]
        maps = np.array([eigenfaces] * len(posed.means))
        for view in np.setdiff1d(posed.views, front):
            seen, frontal = (X.reshape(-1, *faces.reduction.shape) for X in _couples(posed, view, front))
            maps[view] = frontal_map(seen, frontal, chosen(self.patch), chosen(self.ridge), eigenfaces)
        virtual = np.empty((len(posed.X), eigenfaces.shape[1]))
        for view, each in enumerate(maps):
            virtual[posed.views == view] = posed.X[posed.views == view] @ each
        virtual /= virtual.std() or 1
        as_frontal = Viewed.of(virtual, posed.people, np.zeros(len(virtual)))
        maps = maps @ discriminants(as_frontal, chosen(self.fisher_ridge))[0].astype(maps.dtype)
        # Back to the features as they are given, before they are reduced and scaled.
        reducing, (axes, classifier) = faces.reduction.matrix, _classifier(posed)
        return ByView(
            replace(classifier, axes=reducing @ (axes @ classifier.axes) / scale),
            posed.means @ (reducing > 0).T * scale,
            np.array([reducing @ each for each in maps]),
            CosineScorer(maps.shape[2]),
        )

    def _check(self, data: TrainingSet) -> None:
        super()._check(data)
        check_views(data)
        if data.X.shape[1] > MAX_FEATURES:
            raise InputError(
                f"This method takes images of up to {MAX_FEATURES:,} numbers, not {data.X.shape[1]:,}. "
                "Reduce them, or use the features 'pixels'."
            )


def frontal_map(seen: Array, frontal: Array, side: int, ridge: float, axes: Array) -> Array:
    """(h·w, r): from a face to the coordinates on `axes` (h·w, r) of its virtual frontal view.

    `seen` and `frontal` (n, h, w) show the same people. A frontal patch is predicted from the patch of its
    rows that correlates best with it, and overlapping predictions are averaged.
    """
    report(STAGE)
    count, height, width = seen.shape
    side = min(side, height, width)
    places = np.arange(height * width).reshape(height, width)
    corners = list(product(_starts(height, side), _starts(width, side)))
    overlaps = np.zeros((height, width))
    for top, left in corners:
        overlaps[top : top + side, left : left + side] += 1
    products = frontal.transpose(1, 2, 0).copy() @ seen.transpose(1, 0, 2).copy()  # (h, w, w)
    energies = np.einsum("nij,nij->ij", seen, seen)
    shares, result = (axes / overlaps.reshape(-1, 1)).astype(axes.dtype), np.zeros_like(axes)
    for top, left in corners:
        rows = slice(top, top + side)
        columns = np.arange(max(left - width // 4, 0), min(left + width // 4, width - side) + 1)
        windows = columns[:, None] + np.arange(side)
        agreement = products[rows, left + np.arange(side), windows].sum(axis=(0, 2))
        best = windows[np.argmax(agreement / np.sqrt(energies[rows, windows].sum(axis=(0, 2)) + 1e-12))]
        source, target = places[rows, best].ravel(), places[rows, left : left + side].ravel()
        X = seen[:, rows, best[0] : best[0] + side].reshape(count, side * side)
        Y = frontal[:, rows, left : left + side].reshape(count, side * side)
        result[source] += _ridge(X, Y @ shares[target], max(count, 1) * ridge)
    return result


def _ridge(X: Array, Y: Array, penalty: float) -> Array:
    """(XᵀX + penalty·I)⁻¹XᵀY, which equals Xᵀ(XXᵀ + penalty·I)⁻¹Y: whichever has the smaller inverse."""

    def solved(gram: Array, right: Array) -> Array:
        return cho_solve(cho_factor(gram + penalty * np.eye(len(gram))), right)

    if 0 < len(X) < X.shape[1]:
        return X.T @ solved(X @ X.T, Y).astype(X.dtype)
    return solved(X.T @ X, X.T @ Y)


def _starts(length: int, side: int) -> list[int]:
    """Patches overlap by about half, and reach both edges."""
    count = 1 + int(np.ceil(2 * (length - side) / side))
    return np.linspace(0, length - side, count).round().astype(int).tolist()


@cached
def _posed(faces: Images, mirrors: str) -> tuple[Viewed, float, int]:
    """The faces at a mean variance of 1, the scale that they were divided by, and the frontal view."""
    scale = float(np.sqrt(faces.pixels.var(axis=0, dtype=float).mean())) or 1.0
    pixels = (faces.pixels / scale).astype(np.float32)
    X, mirrored = pixels.reshape(len(pixels), -1), pixels[..., ::-1].reshape(len(pixels), -1)
    people, views = faces.people, np.unique(faces.views, return_inverse=True)[1]
    asymmetry = np.bincount(views, np.sum((X - mirrored) ** 2, axis=1)) / np.bincount(views)
    front = int(asymmetry.argmin())
    views = _by_side(X - mirrored, views, (mirror_views(X, mirrored, views) == views) & (views != front))
    if mirrors != "ignore":
        people = np.r_[people, people + (people.max() + 1) * (mirrors == "new")]
        X, views = np.r_[X, mirrored], np.r_[views, mirror_views(X, mirrored, views)]
    return Viewed.of(X, people, views), scale, front


def _by_side(differences: Array, views: Array, is_two_sided: Array) -> Array:
    """A view such as "profile", which is its own mirror image, becomes one view for each side."""
    sided = views.copy()
    for view in np.unique(views[is_two_sided]):
        rows = np.flatnonzero(views == view)
        turns = differences[rows] @ _axes(np.r_[differences[rows], -differences[rows]], 1)[:, 0]
        if turns.min() < 0 <= turns.max():
            sided[rows[turns < 0]] = sided.max() + 1
    return sided


@cached
def _couples(faces: Viewed, view: int, front: int) -> tuple[Array, Array]:
    """The faces in `view` whose people are also seen from the front, and those people's mean frontal face."""
    is_frontal = faces.views == front
    counts = np.bincount(faces.people[is_frontal], minlength=faces.people.max() + 1).astype(np.float32)
    sums = sums_by(faces.people[is_frontal], faces.X[is_frontal], len(counts))
    rows = np.flatnonzero((faces.views == view) & (counts[faces.people] > 0))
    return faces.X[rows], sums[faces.people[rows]] / counts[faces.people[rows], None]


@cached
def _eigenfaces(faces: Viewed, front: int) -> Array:
    return _axes(faces.X[faces.views == front], MAX_DIM)


@cached
def _classifier(faces: Viewed) -> tuple[Array, ConditionMixture]:
    """Some principal axes, and the classifier of views in their coordinates."""
    X = faces.X + faces.means[faces.views]
    axes = _axes(X, CLASSIFIER_DIM)
    return axes, view_classifier(Viewed.of((X @ axes).astype(float), faces.people, faces.views))


def _axes(X: Array, count: int) -> Array:
    """Principal axes of length 1. There is one even where the faces are all alike."""
    if not np.ptp(X, axis=0).any():
        return np.eye(X.shape[1], 1, dtype=X.dtype)
    axes = principal_components([X], count).axes
    return (axes / np.linalg.norm(axes, axis=0)).astype(X.dtype)
