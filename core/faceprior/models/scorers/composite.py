"""Scorers that are made of others: one behind a front end, and a weighted sum."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.cache import lazy
from faceprior.models.scorers.base import Scorer, Wrapper


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """Takes features (n, D) to the space (n, d) in which a model works."""

    mean: Array  # (D,)
    axes: Array  # (D, d)
    facing: Array | None  # (d,): a face on its negative side is replaced by its mirror image
    mirror: Array | None  # (d, d): the linear map from a face to its mirror image
    centre: Array  # (d,)
    normalise: bool

    def __call__(self, X: Array) -> Array:
        return self.finish(self.project(X))

    def project(self, X: Array) -> Array:
        return ((X - self.mean) @ self.axes).astype(float)

    def finish(self, Z: Array) -> Array:
        """The steps that are not linear."""
        if self.facing is not None and self.mirror is not None:
            Z = np.where((Z @ self.facing < 0)[:, None], Z @ self.mirror, Z)
        Z = Z - self.centre
        return on_sphere(Z) if self.normalise else Z


def on_sphere(Z: Array) -> Array:
    """Rows rescaled to a mean square of 1."""
    return Z / np.sqrt(np.mean(Z**2, axis=1, keepdims=True) + 1e-12)


@dataclass(frozen=True, eq=False)
class Projected(Wrapper):
    """A `scorer` of faces that have been through `front_end`."""

    front_end: FrontEnd
    scorer: Scorer

    @property
    def n_features(self) -> int:
        return len(self.front_end.mean)

    def embed(self, X: Array) -> Array:
        return self.scorer.embed(self.front_end(X))


@dataclass(frozen=True, eq=False)
class Term:
    """`weight` times a score of the features from `start` up to `stop`."""

    weight: float
    scorer: Scorer
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class WeightedSum(Scorer):
    """The sum of `terms` and `offset`. An embedding is those of the terms, side by side."""

    terms: tuple[Term, ...]
    offset: float = 0.0

    @property
    def n_features(self) -> int:
        return max(term.stop for term in self.terms)

    @property
    def is_storable(self) -> bool:
        return all(term.scorer.is_storable for term in self.terms)

    def embed(self, X: Array) -> Array:
        return np.hstack(self._embeddings(X))

    def compare_pairs(self, a: Array, b: Array) -> Array:
        return self._sum(term.scorer.compare_pairs(a[:, span], b[:, span]) for term, span in self._spans)

    def compare_matrix(self, a: Array, b: Array) -> Array:
        return self._sum(term.scorer.compare_matrix(a[:, span], b[:, span]) for term, span in self._spans)

    def _embeddings(self, X: Array) -> list[Array]:
        return [term.scorer.embed(X[:, term.start : term.stop]) for term in self.terms]

    @lazy
    def _spans(self) -> list[tuple[Term, slice]]:
        widths = (part.shape[1] for part in self._embeddings(np.zeros((0, self.n_features), np.float32)))
        ends = pairwise(accumulate(widths, initial=0))
        return [(term, slice(*both)) for term, both in zip(self.terms, ends, strict=True)]

    def _sum(self, scores: Iterator[Array]) -> Array:
        total = self.terms[0].weight * next(scores) + self.offset
        for term, score in zip(self.terms[1:], scores, strict=True):
            total += term.weight * score
        return total


def front_end_of(scorer: Scorer) -> FrontEnd | None:
    """The front end of a scorer, or that of its first term."""
    if isinstance(scorer, WeightedSum):
        return front_end_of(scorer.terms[0].scorer)
    return scorer.front_end if isinstance(scorer, Projected) else None
