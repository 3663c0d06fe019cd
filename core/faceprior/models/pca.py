"""Principal components, a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import Step, Steps

STAGE = "Principal components"
EXACT_LIMIT = 2100  # the largest covariance or Gram matrix that is decomposed whole
BLOCK = 512  # rows
OVERSAMPLING = 64


@dataclass(frozen=True, eq=False)
class Principal:
    """`coordinates` (n, d) = (X − `mean`) @ `axes`. The axes are orthogonal and of one length."""

    mean: Array
    axes: Array
    coordinates: Array


def principal_components(parts: list[Array], count: int) -> Steps[Principal]:
    """Up to `count` components of the rows of all `parts`, without a copy of them."""
    rows = _Centred(parts)
    if rows.width <= min(rows.count, EXACT_LIMIT):
        axes = yield from _from_covariance(rows, count)
    elif rows.count <= EXACT_LIMIT:
        axes = yield from _from_gram(rows, count)
    else:
        return (yield from _by_subspace_iteration(rows, count))
    coordinates = yield from rows.times(axes)
    return Principal(rows.mean, axes / rows.scale, coordinates)


def leading_axes(scatter: Array, count: int, tolerance: float = 1e-11) -> Array:
    """Up to `count` eigenvectors, largest first, without those that are only rounding error."""
    values, vectors = np.linalg.eigh(scatter.astype(float))
    return vectors[:, np.flatnonzero(values > tolerance * values[-1])[::-1][:count]]


class _Centred:
    """Stacked arrays, centred and brought within ±1 as they are read."""

    def __init__(self, parts: list[Array]) -> None:
        self.blocks = [part[start : start + BLOCK] for part in parts for start in range(0, len(part), BLOCK)]
        self.count, self.width = sum(map(len, parts)), parts[0].shape[1]
        self.dtype = parts[0].dtype
        self.mean = (sum(b.sum(axis=0, dtype=float) for b in self.blocks) / self.count).astype(self.dtype)
        self.scale = max(float(np.ptp(part, axis=0).max()) for part in parts) or 1.0

    def read(self, stride: int = 1) -> Iterator[tuple[Step, Array]]:
        for done, block in enumerate(self.blocks):
            yield Step(STAGE, done, len(self.blocks)), (block[::stride] - self.mean) / self.scale

    def times(self, axes: Array) -> Steps[Array]:
        products = []
        for step, block in self.read():
            yield step
            products.append(block @ axes)
        return np.concatenate(products, dtype=float)


def _from_covariance(rows: _Centred, count: int) -> Steps[Array]:
    scatter = np.zeros((rows.width, rows.width))
    for step, block in rows.read():
        yield step
        block = block.astype(float)
        scatter += block.T @ block
    return leading_axes(scatter, count)


def _from_gram(rows: _Centred, count: int) -> Steps[Array]:
    X = np.concatenate([block for _, block in rows.read()])
    gram = np.zeros((rows.count, rows.count))
    for start in range(0, rows.width, 4 * BLOCK):
        yield Step(STAGE, start, rows.width)
        columns = X[:, start : start + 4 * BLOCK]
        gram += columns @ columns.T
    loadings = leading_axes(gram, count, tolerance=10 * float(np.finfo(X.dtype).eps) + 1e-11)
    yield Step(STAGE, rows.width, rows.width)
    axes = X.T @ loadings.astype(X.dtype)
    return axes / np.linalg.norm(axes, axis=0)


def _by_subspace_iteration(rows: _Centred, count: int) -> Steps[Principal]:
    """After Halko, Martinsson and Tropp (2011). The early, rough passes read a sample of the rows."""
    size = min(count + OVERSAMPLING, rows.count, rows.width)
    basis = np.random.default_rng(0).standard_normal((rows.width, size), dtype=rows.dtype)
    for sample in (4 * size, 12 * size, rows.count):
        image = np.zeros_like(basis)
        for step, block in rows.read(stride=max(1, rows.count // sample)):
            yield step
            image += block.T @ (block @ basis)
        basis = yield from _orthonormal(image)
    reduced = yield from rows.times(basis)
    turn = leading_axes(reduced.T @ reduced, count, tolerance=1e-9)
    return Principal(rows.mean, basis @ turn.astype(rows.dtype) / rows.scale, reduced @ turn)


def _orthonormal(columns: Array) -> Steps[Array]:
    """A basis of the columns' span, through their Gram matrix: several times faster than QR."""
    precise = columns.astype(float)
    turn = leading_axes(precise.T @ precise, columns.shape[1], tolerance=1e-13)
    yield Step(STAGE)
    basis = precise @ turn
    return (basis / np.linalg.norm(basis, axis=0)).astype(columns.dtype)
