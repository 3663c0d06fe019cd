"""What every experiment has: a seed, a step, and the points that the user has moved."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.base import PairModel

# The front end switched off, so that a model sees the points as they are drawn.
PLAIN: dict[str, Any] = {"whitening": 0.0, "normalise": False, "mirrors": "ignore"}


def after_fit(default: Any) -> Any:
    """A field that `fit` does not read, so that changing it needs no new fit."""
    return field(default=default, compare=False)


@dataclass(frozen=True)
class Experiment:
    """All that the user can set. Two experiments are equal if they have the same `fit`."""

    seed: int = 0
    step: int = after_fit(0)
    moved: tuple[tuple[int, tuple[float, ...]], ...] = ()  # the index of a point, and its new place

    last_step: ClassVar[int]

    def fit(self) -> Any:
        """Run the models."""
        raise NotImplementedError

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def move(self, index: int, *place: float) -> Self:
        return replace(self, moved=tuple((dict(self.moved) | {index: place}).items()))

    def with_moves(self, points: Array) -> Array:
        """A copy of `points` (n, k), with those that were moved in their new places."""
        points = np.array(points, float)
        for index, place in self.moved:
            points[index] = place
        return points

    def redrawn(self) -> Self:
        """The same settings on a new random sample."""
        return replace(self, seed=self.seed + 1, moved=())


def pair_scores(model: PairModel, first: Array, second: Array) -> tuple[Array, Array]:
    """Matched (n,) and mismatched (n² − n,) log₁₀ likelihood ratios, of two photos each of n people."""
    scores = model.score_matrix(first, second) / np.log(10)
    return np.diag(scores), scores[~np.eye(len(scores), dtype=bool)]
