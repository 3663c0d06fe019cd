"""Joint Bayesian (Chen, Cao, Wang, Wen and Sun 2012), by exact EM or by their EM-like update."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from faceprior.base.steps import report
from faceprior.models.cache import cached
from faceprior.models.checks import Iterations, OneOf, Share, chosen
from faceprior.models.curves import JB_EM, points
from faceprior.models.joint_bayesian.covariances import UPDATES, Covariances, MeansSpan, Statistics
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.preprocessing.training_set import MAX_DIM
from faceprior.models.scorers import Scorer
from faceprior.models.selection.search import Choice
from faceprior.models.selection.tuning import TunedModel

STAGE = "Joint Bayesian EM"
SHRINKAGE = Choice((0.001, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9), 0.35)


@dataclass(eq=False, kw_only=True)
class JointBayesian(TunedModel):
    """A face is identity plus variation, both Gaussian, and a score is the log-likelihood ratio.

    Parameters
    ----------
    update : {"exact", "em-like"}
        Exact EM, or Chen's update, which leaves out the posterior covariance of identity.
    shrinkage : float, optional
        How far, from 0 to 1, B and W are moved toward multiples of I after EM.
    n_iter : int
        Steps of EM.
    dim, whitening, normalise, mirrors, random_state
        The front end's, as in `TunedModel`. Any that is None is chosen on training people left out.

    Attributes
    ----------
    settings_, sweeps_, history_, scorer_, diagnostics_
        As in `TunedModel`.
    """

    update: Annotated[str, OneOf(UPDATES)] = "exact"
    shrinkage: Share = None
    n_iter: Iterations = 10

    choices: ClassVar = {"shrinkage": SHRINKAGE}

    @classmethod
    def plain(cls, dim: int = MAX_DIM, **settings: Any) -> Self:
        """The textbook model: PCA and EM, with nothing tuned."""
        off: dict[str, Any] = {"whitening": 0.0, "normalise": False, "mirrors": "ignore", "shrinkage": 0.0}
        return cls(dim=dim, **(off | settings))

    def learn(self, faces: Prepared) -> Scorer:
        return fit_covariances(faces, chosen(self.shrinkage), self.update, self.n_iter, final=True).scorer()

    def learn_for_trial(self, faces: Prepared) -> Scorer:
        return fit_covariances(faces, chosen(self.shrinkage), self.update, self.n_iter).scorer()


def fit_covariances(
    faces: Prepared, shrinkage: float, update: str = "exact", n_iter: int = 10, *, final: bool = False
) -> Covariances:
    """B and W, shrunk. A `final` fit takes every step and reports the likelihood; a trial takes a few."""
    steps = n_iter if final or update != "exact" else min(n_iter, trial_steps(faces))
    return em(faces, update, steps, with_curve=final).shrunk(shrinkage)


@cached
def em(faces: Prepared, update: str, steps: int, *, with_curve: bool = False) -> Covariances:
    report(STAGE)
    statistics = Statistics.of(faces.X, faces.people)
    span = MeansSpan(statistics) if steps and MeansSpan.pays(statistics) else None
    statistics, rest = (span.statistics, span.log_likelihood) if span else (statistics, 0.0)
    model, exact = Covariances.of(statistics), update == "exact"
    for done in range(steps + 1):
        if done:
            model = model.expanded_step(statistics) if exact else model.em_step(statistics, update)
        values = points(JB_EM, log_likelihood=model.log_likelihood(statistics) + rest) if with_curve else {}
        report(STAGE, done, steps, values)
    return span.lifted(model) if span else model


def trial_steps(faces: Prepared) -> int:
    """Enough to compare settings. The fewer images people have, the further EM starts from its end."""
    sizes = np.bincount(faces.people)
    return int(np.ceil(5 * np.mean(1 / sizes[sizes > 0]) - 1e-9))
