"""Probabilistic LDA (Prince and Elder 2007): x = F·h + ε, with h ~ N(0, I) and a full covariance for ε."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from faceprior.base.steps import report
from faceprior.models.baselines.settings import SHARES, Follower, share_of
from faceprior.models.checks import Iterations, Share, chosen
from faceprior.models.joint_bayesian.covariances import Covariances, Statistics
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.scorers import Scorer

STAGE = "PLDA EM"
TRIAL_STEPS = 3


def fit_plda(statistics: Statistics, rank: int, n_iter: int) -> Covariances:
    """B = FFᵀ and W, from LDA's leading `rank` directions. Each step refits F, and so keeps its rank."""
    model = _of_rank(Covariances.of(statistics), rank)
    for done in range(n_iter):
        report(STAGE, done, n_iter)
        model = _of_rank(model.expanded_step(statistics), rank)  # or rounding errors would grow into factors
    return model


def _of_rank(model: Covariances, rank: int) -> Covariances:
    ratios, _, back = model.diagonal
    factors = back[:rank].T * np.sqrt(ratios[:rank])
    return model if rank >= len(ratios) else Covariances(factors @ factors.T, model.within)


@dataclass(eq=False, kw_only=True)
class Plda(Follower):
    """Joint Bayesian's model, with identity confined to the `rank` share of the dimensions."""

    rank: Share = None
    n_iter: Iterations = 10

    choices: ClassVar = {"rank": SHARES}

    def learn_for_trial(self, faces: Prepared) -> Scorer:
        return self.with_settings(n_iter=min(self.n_iter, TRIAL_STEPS)).learn(faces)

    def learn(self, faces: Prepared) -> Scorer:
        rank = share_of(faces.X.shape[1], self.rank)
        model = fit_plda(Statistics.of(faces.X, faces.people), rank, self.n_iter)
        return model.shrunk(chosen(self.shrinkage)).scorer()
