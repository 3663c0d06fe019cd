"""What every scorer can do."""

from abc import ABC, abstractmethod

from numpy.typing import ArrayLike

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.models.checks import checked_features


class Scorer(ABC):
    """Scores pairs of faces: higher means more likely one person.

    `embed` does all the work that one face needs, once for all its pairs, and the two comparisons do the
    rest. They trust their input, which `score_pairs` and `score_matrix` check.
    """

    @property
    def n_features(self) -> int | None:
        """The length of the feature vectors that it takes, where that is known."""
        return None

    @abstractmethod
    def embed(self, X: Array) -> Array:
        """(n, e) embeddings of faces (n, D)."""

    @abstractmethod
    def compare_pairs(self, a: Array, b: Array) -> Array:
        """`score_pairs` of embeddings."""

    @abstractmethod
    def compare_matrix(self, a: Array, b: Array) -> Array:
        """`score_matrix` of embeddings, in their precision."""

    def score_pairs(self, A: ArrayLike, B: ArrayLike) -> Array:
        """(n,) scores of A[i] against B[i]: natural-log likelihood ratios, for the Bayesian models."""
        a, b = (checked_features(X, self.n_features) for X in (A, B))
        if len(a) != len(b):
            raise InputError(f"Pairs need as many rows in A as in B, not {len(a)} and {len(b)}.")
        return self.compare_pairs(self.embed(a), self.embed(b))

    def score_matrix(self, A: ArrayLike, B: ArrayLike) -> Array:
        """(n, m) scores of every row of A against every row of B."""
        return self.compare_matrix(*(self.embed(checked_features(X, self.n_features)) for X in (A, B)))

    @property
    def is_storable(self) -> bool:
        """Whether a file can hold it. Files hold no code, so only this package's scorers fit in them."""
        return type(self).__module__.startswith(f"{__package__}.")


class Wrapper(Scorer):
    """Changes each face in `embed`, and leaves the rest to another `scorer`."""

    scorer: Scorer

    @property
    def is_storable(self) -> bool:
        return self.scorer.is_storable

    def compare_pairs(self, a: Array, b: Array) -> Array:
        return self.scorer.compare_pairs(a, b)

    def compare_matrix(self, a: Array, b: Array) -> Array:
        return self.scorer.compare_matrix(a, b)
