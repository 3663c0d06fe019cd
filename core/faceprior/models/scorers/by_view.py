"""The scorer of methods that give each view, such as a pose, its own map into one common space."""

from dataclasses import dataclass

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.scorers.base import Scorer, Wrapper
from faceprior.models.scorers.tied import ConditionMixture


@dataclass(frozen=True, eq=False)
class ByView(Wrapper):
    """A `scorer` of (x − means[v])·maps[v], averaged over the views v that the face may be in."""

    conditions: ConditionMixture
    means: Array  # (L, d)
    maps: Array  # (L, d, r)
    scorer: Scorer

    @property
    def n_features(self) -> int:
        return self.means.shape[1]

    def embed(self, X: Array) -> Array:
        common = np.zeros((len(X), self.maps.shape[2]))
        for view, shares in enumerate(self.conditions.responsibilities(X).T):
            rows = np.flatnonzero(shares)
            common[rows] += shares[rows, None] * ((X[rows] - self.means[view]) @ self.maps[view])
        return self.scorer.embed(common)
