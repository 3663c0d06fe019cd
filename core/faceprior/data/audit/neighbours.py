"""Each face's nearest neighbours, among its own person's faces and among everyone else's."""

from dataclasses import dataclass

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.data.dataset import Dataset

ROUNDING = 2e-3  # a distance that single precision cannot tell from 0
_WIDTH = 256  # longer features are projected to this many numbers
_BLOCK = 2**22  # distances that are held at once


@dataclass(frozen=True, eq=False)
class Nearest:
    """`own` and `other` are places in `rows`. A distance is ∞ where there is no such face."""

    rows: Array  # of the dataset, in order of person
    own: Array
    own_distance: Array
    other: Array
    other_distance: Array
    directions: Array  # the faces in `rows`, as centred unit vectors


def neighbours(dataset: Dataset, usable: Array) -> Nearest:
    """Among the rows that a mask picks."""
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(dataset.identities[rows], kind="stable")]
    people = np.unique(dataset.identities[rows], return_inverse=True)[1]
    faces = _directions(dataset.described.vectors, rows)
    nearest, cosines = np.zeros((2, len(rows)), int), np.zeros((2, len(rows)))
    height = max(16, _BLOCK // max(len(rows), 1))
    for start in range(0, len(rows), height):
        report("Comparing images", start, len(rows))
        part = slice(start, start + height)
        block = faces[part] @ faces.T
        np.fill_diagonal(block[:, start:], -np.inf)
        first, last = np.searchsorted(people, [people[start], people[part][-1] + 1])
        same = people[part, None] == people[first:last]
        own = np.where(same, block[:, first:last], -np.inf)
        block[:, first:last][same] = -np.inf
        nearest[:, part] = first + own.argmax(axis=1), block.argmax(axis=1)
        cosines[:, part] = own.max(axis=1), block.max(axis=1)
    distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    return Nearest(rows, nearest[0], distances[0], nearest[1], distances[1], faces)


def _directions(features: Array, rows: Array) -> Array:
    """Centred unit vectors. A random projection keeps their distances (Johnson and Lindenstrauss 1984)."""
    width = features.shape[1]
    projection = (
        np.random.default_rng(0).standard_normal((width, _WIDTH), np.float32) if width > 2 * _WIDTH else None
    )
    parts = []
    for part in np.array_split(rows, len(rows) // 1000 + 1):
        report("Comparing images")
        parts.append(features[part] if projection is None else features[part] @ projection)
    return centred_directions(np.concatenate(parts))


def centred_directions(faces: Array) -> Array:
    faces = faces - faces.sum(axis=0) / max(len(faces), 1)
    return faces / np.maximum(np.linalg.norm(faces, axis=1, keepdims=True), np.finfo(np.float32).tiny)
