"""What is done to features before any model sees them: PCA, whitening, flipping and length normalisation."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.cache import Cache
from faceprior.models.preprocessing.pca import TOLERANCE, Principal, leading_axes
from faceprior.models.scorers.composite import FrontEnd, on_sphere

MIRROR_USES = ("same", "new", "flip", "ignore")
LONG = 1024  # features, past which their axes are most of a model's size


class FrontSettings(NamedTuple):
    dim: int  # principal components
    whitening: float  # each is divided by this power of its standard deviation
    normalise: bool  # whether every face is given one length
    mirrors: str  # mirror images are the same people or new ones, or faces are flipped to look one way


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training faces as they leave the front end, mirror images included where they are used."""

    X: Array  # (m, d), with a mean near 0 and a mean variance near 1
    people: Array  # (m,) codes from 0
    rows: Array  # (m,) the row of the training set that each came from
    is_mirror: Array  # (m,)
    cache: Cache = field(default_factory=Cache, init=False, repr=False)


def fit_front_end(space: Principal, people: Array, settings: FrontSettings) -> tuple[FrontEnd, Prepared]:
    """`space.coordinates` holds the faces of `people` (n,), and then their mirror images if there are any."""
    n = len(people)
    Z = space.coordinates[:, : settings.dim]
    variances = np.mean(Z**2, axis=0)
    least = variances[variances > TOLERANCE * variances.max()].min(initial=variances.max()) or 1
    scales = variances.clip(least) ** (-settings.whitening / 2)  # never by a variance of 0
    scales /= np.sqrt(np.mean(variances * scales**2)) or 1
    Z = Z * scales
    use = settings.mirrors if len(Z) > n else "ignore"
    rows, is_mirror = np.arange(len(Z)) % n, np.arange(len(Z)) >= n
    facing = mirror = None
    if use == "flip":
        facing, mirror = _facing(Z[:n] - Z[n:], scales), _mirror_map(Z)
        kept = np.arange(n) + n * (Z[:n] @ facing < 0)
    else:
        kept = np.arange(n if use == "ignore" else 2 * n)
    Z, rows, is_mirror = Z[kept], rows[kept], is_mirror[kept]
    centre = Z.mean(axis=0)
    axes = _in_16_bits(space.axes[:, : len(scales)] * scales.astype(space.axes.dtype))
    front = FrontEnd(space.mean, axes, facing, mirror, centre, settings.normalise)
    codes = people[rows] + (people.max() + 1) * (is_mirror & (use == "new"))
    return front, Prepared(on_sphere(Z - centre) if front.normalise else Z - centre, codes, rows, is_mirror)


def _in_16_bits(axes: Array) -> Array:
    """Long axes as 16-bit integers times a power of 2 for each column, which a file keeps in half the size.

    Rounding them here, which moves a score by about 10⁻⁴, lets the saved model score exactly as this one.
    """
    if len(axes) <= LONG or axes.dtype != np.float32:
        return axes
    steps = np.exp2(np.ceil(np.log2(np.abs(axes).max(axis=0).astype(float) / 32767 + 1e-44)))
    steps = steps.astype(np.float32)
    return np.rint(axes / steps) * steps


def _facing(differences: Array, scales: Array) -> Array:
    """The main direction in which faces differ from their mirror images, which is the turn of the head."""
    unwhitened = differences / scales
    axes = leading_axes(unwhitened.T @ unwhitened, 1)
    return axes[:, 0] / scales if axes.size else np.zeros(len(scales))


def mirror_fidelity(Z: Array) -> float:
    """The share of variance that a linear map to mirror images explains. `Z` is faces, then mirrors."""
    faces, mirrored = np.split(Z, 2)
    return float(1 - np.sum((faces @ _mirror_map(Z) - mirrored) ** 2) / np.sum(Z**2) * 2)


def _mirror_map(Z: Array) -> Array:
    """By least squares. It is exact where mirroring permutes the features, as it does for LBP."""
    scatter = Z.T @ Z
    ridge = 1e-9 * (np.mean(np.diag(scatter)) or 1) * np.eye(len(scatter))
    faces, mirrored = np.split(Z, 2)
    cross = faces.T @ mirrored
    return np.linalg.solve(scatter + ridge, cross + cross.T)
