"""Three ways to give each view a linear map into a space that all views share."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.models.baselines.settings import SHARES, share_of
from faceprior.models.cache import cached
from faceprior.models.checks import Between, OneOf, Share, chosen
from faceprior.models.pose.views import (
    FLOOR,
    Viewed,
    ViewModel,
    person_means,
    person_sums,
    scatters,
    view_classifier,
)
from faceprior.models.preprocessing.pca import leading_axes
from faceprior.models.scorers import ByView, CosineScorer, Quadratic, Scorer
from faceprior.models.selection.search import Choice

STAGE = "Mapping the views"
METRICS = ("cosine", "euclidean")
Ridge = Annotated[float | None, Between(1e-6, 1e6)]  # in units of the faces' mean variance
RIDGES = Choice((0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0), 1.0)


@dataclass(eq=False, kw_only=True)
class CommonSpace(ViewModel):
    """A subclass supplies `maps`. Faces are compared in the common space by `metric`."""

    metric: Annotated[str | None, OneOf(METRICS)] = None

    choices: ClassVar = {"metric": Choice(METRICS, "cosine")}

    def maps(self, faces: Viewed) -> Array:
        """(L, d, r)."""
        raise NotImplementedError

    def learn_views(self, faces: Viewed) -> Scorer:
        report(STAGE)
        maps = self.maps(faces)
        rank = maps.shape[2]
        metric = CosineScorer(rank) if self.metric == "cosine" else Quadratic.of_metric(np.eye(rank))
        return ByView(view_classifier(faces), faces.means, maps, metric)


@dataclass(eq=False, kw_only=True)
class MultiViewDiscriminant(CommonSpace):
    """MvDA (Kan, Shan, Zhang, Lao and Chen 2012): the maps maximise Fisher's ratio over all views at once.

    Parameters
    ----------
    ridge : float, optional
        Added to the within-person covariance.
    rank : float, optional
        The share that is kept of the discriminants.
    """

    ridge: Ridge = None
    rank: Share = None

    choices: ClassVar = {"ridge": RIDGES, "rank": SHARES, **CommonSpace.choices}

    def maps(self, faces: Viewed) -> Array:
        found = discriminants(faces, chosen(self.ridge))
        return found[..., : share_of(min(found.shape[1:]), self.rank)]


@dataclass(eq=False, kw_only=True)
class EigenLightFields(CommonSpace):
    """ELF (Gross, Matthews and Baker 2004): a face is one part of a light-field, which is all its views.

    The coefficients of the whole are fitted to that part by least squares.

    Parameters
    ----------
    rank : float, optional
        The number of eigen light-fields, as a share of the dimensions or of the people, whichever are fewer.
    """

    rank: Share = None

    choices: ClassVar = {"rank": Choice(SHARES.values, 0.5), **CommonSpace.choices}

    def maps(self, faces: Viewed) -> Array:
        fields = eigen_light_fields(faces)[0]
        return np.linalg.pinv(fields[..., : share_of(min(fields.shape[1:]), self.rank)], rtol=1e-6).mT


@dataclass(eq=False, kw_only=True)
class CoupledRegression(CommonSpace):
    """CBVT (Li, Shan and Gao 2012): a face is its ridge regression on the training people in its own view.

    Parameters
    ----------
    ridge : float, optional
        The penalty on the coefficients, which trades their variance for bias.
    """

    ridge: Ridge = None

    choices: ClassVar = {"ridge": RIDGES, **CommonSpace.choices}

    def maps(self, faces: Viewed) -> Array:
        # The coefficients all lie in the span of the eigen light-fields, which stand in for many people.
        fields, deviations = eigen_light_fields(faces)
        bases = fields * deviations
        penalty = chosen(self.ridge) * np.eye(bases.shape[2])
        return np.linalg.solve(bases.mT @ bases + penalty, bases.mT).mT


@cached
def eigen_light_fields(faces: Viewed) -> tuple[Array, Array]:
    """The principal axes (L, d, r) of each person's views side by side, and their deviations (r,)."""
    means = person_means(faces)
    axes, lengths = _singular(np.hstack(list(means)))
    return axes.reshape(*faces.means.shape, -1), lengths / np.sqrt(means.shape[1])


@cached
def discriminants(faces: Viewed, ridge: float) -> Array:
    """(L, d, r), best first, with a within-person covariance of I. With one view, they are Fisher's.

    The total scatter has a block for each view and nothing else, so it is whitened a view at a time.
    """
    (sums, counts), size = person_sums(faces), len(faces.X)
    totals = scatters(faces) / size + ridge * np.eye(faces.X.shape[1]) / len(sums)
    whiteners = np.linalg.inv(np.linalg.cholesky(totals)).mT
    axes, lengths = _singular(np.hstack(sums @ whiteners) / np.sqrt(size * counts.sum(axis=0))[:, None])
    return whiteners @ axes.reshape(*faces.means.shape, -1) / np.sqrt((1 - lengths**2).clip(FLOOR))


def _singular(rows: Array) -> tuple[Array, Array]:
    """The right singular vectors and the singular values that are not 0, by the smaller Gram matrix."""
    if not rows.any():
        return np.eye(rows.shape[1], 1), np.zeros(1)
    if len(rows) > rows.shape[1]:
        axes = leading_axes(rows.T @ rows, rows.shape[1])
        return axes, np.linalg.norm(rows @ axes, axis=0)
    axes = rows.T @ leading_axes(rows @ rows.T, len(rows))
    lengths = np.linalg.norm(axes, axis=0)
    return axes / lengths, lengths
