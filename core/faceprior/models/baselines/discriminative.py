"""The rivals that minimise a loss over pairs: ITML, LMNN, LDML and LADF.

From a plain Euclidean start they overfit a few thousand faces, so each works in a space that a closed
form has whitened, and is held near its start by an amount chosen on people left out.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.models.baselines.descent import STAGE, descend
from faceprior.models.baselines.gaussians import Kissme, kissme_covariances, kissme_scorer, precision
from faceprior.models.baselines.large_margin import fit_lmnn
from faceprior.models.baselines.losses import LabelledPairs, itml_loss, ladf_loss, ldml_loss
from faceprior.models.baselines.settings import Follower
from faceprior.models.checks import Between, Iterations, OneOf, Share, chosen
from faceprior.models.joint_bayesian.covariances import Covariances
from faceprior.models.joint_bayesian.estimator import fit_covariances
from faceprior.models.preprocessing.front_end import Prepared
from faceprior.models.preprocessing.pca import leading_axes
from faceprior.models.scorers import Quadratic, Scorer
from faceprior.models.selection.search import Choice

STARTS = Choice(("kissme", "within"), "kissme")
PENALTY = Choice((1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 1.0, 10.0), 0.01)

Cost = Annotated[float | None, Between(0.0, 1e6)]


@dataclass(eq=False, kw_only=True)
class MetricLearner(Follower):
    """Takes at most `n_iter` steps from the metric that `start` names: KISSME's, or W⁻¹."""

    start: Annotated[str | None, OneOf(STARTS.values)] = None
    n_iter: Annotated[int | None, Between(0, 10_000)] = 15

    leader = Kissme

    @abstractmethod
    def _transform(self, Z: Array, people: Array, n_iter: int, rng: np.random.Generator) -> Array:
        """The transform (r, r) of the faces (n, r), after at most `n_iter` steps from I."""

    def learn(self, faces: Prepared) -> Scorer:
        basis = self._start(faces)
        report(STAGE)
        Z, rng = (faces.X @ basis).astype(np.float32), np.random.default_rng(self.random_state)
        basis = basis @ self._transform(Z, faces.people, chosen(self.n_iter), rng)
        return Quadratic.of_metric(basis @ basis.T)

    def _start(self, faces: Prepared) -> Array:
        """(d, r): a square root of the starting metric, under which faces have a mean variance of 1."""
        covariances = kissme_covariances(faces, self.shrinkage)
        report(STAGE)
        metric = kissme_scorer(covariances).cross
        if self.start == "within" or not metric.any():
            metric = precision(covariances.within)[0]
        axes = leading_axes(metric, len(metric), tolerance=1e-6)
        basis = axes * np.sqrt(np.sum(metric @ axes * axes, axis=0))
        return basis / (np.sqrt(np.mean((faces.X @ basis) ** 2)) or 1)


@dataclass(eq=False, kw_only=True)
class Itml(MetricLearner):
    """Davis, Kulis, Jain, Sra and Dhillon (2007): the metric nearest its start that keeps pairs in bounds.

    `slack_cost` is their γ, times the number of pairs over the dimension.
    """

    slack_cost: Cost = None

    choices: ClassVar = {
        "start": Choice(STARTS.values, "within"),
        "slack_cost": Choice((0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0), 10.0),
    }

    def _transform(self, Z: Array, people: Array, n_iter: int, rng: np.random.Generator) -> Array:
        data, identity = LabelledPairs.sample(Z, people, rng), np.eye(Z.shape[1])
        near, far = np.quantile(data.distances(identity), [0.05, 0.95]) + 1e-3
        gamma = chosen(self.slack_cost) * len(identity) / len(data.pairs)
        return descend(itml_loss(data, (near, far), gamma), identity, n_iter)


@dataclass(eq=False, kw_only=True)
class Lmnn(MetricLearner):
    """Weinberger and Saul (2009), stopped early. `push` weighs impostors against target neighbours."""

    push: Share = None
    n_iter: Annotated[int | None, Between(0, 10_000)] = None

    choices: ClassVar = {
        "n_iter": Choice((1, 2, 4, 8, 16, 32), 2),
        "start": STARTS,
        "push": Choice((0.1, 0.5, 0.9), 0.5),
    }

    def _transform(self, Z: Array, people: Array, n_iter: int, rng: np.random.Generator) -> Array:
        unit = np.sqrt(Z.shape[1] / 10).astype(Z.dtype)  # the margin is a twentieth of a typical distance
        return fit_lmnn(Z / unit, people, chosen(self.push), n_iter, rng)


@dataclass(eq=False, kw_only=True)
class Ldml(MetricLearner):
    """Guillaumin, Verbeek and Schmid (2009): logistic regression on the distance."""

    penalty: Cost = None

    choices: ClassVar = {"start": STARTS, "penalty": PENALTY}

    def _transform(self, Z: Array, people: Array, n_iter: int, rng: np.random.Generator) -> Array:
        loss = ldml_loss(LabelledPairs.sample(Z, people, rng), chosen(self.penalty))
        return descend(loss, np.eye(Z.shape[1]), n_iter)


@dataclass(eq=False, kw_only=True)
class Ladf(Follower):
    """Li, Chang, Liang, Huang, Cao and Smith (2013): a metric and a local threshold, learned as one SVM.

    Its score has the form of JB's, so it starts from that.
    """

    penalty: Cost = None
    n_iter: Iterations = 15

    choices: ClassVar = {"penalty": Choice(PENALTY.values, 0.1)}

    def learn_for_trial(self, faces: Prepared) -> Scorer:
        return self.learn(faces, final=False)

    def learn(self, faces: Prepared, final: bool = True) -> Scorer:
        covariances = fit_covariances(faces, chosen(self.shrinkage), final=final)
        ratios, basis, _ = covariances.diagonal
        joint = Covariances(np.diag(ratios), np.eye(len(ratios))).scorer()
        start = np.array([joint.cross, joint.own])
        report(STAGE)
        Z = (faces.X @ basis).astype(np.float32)
        data = LabelledPairs.sample(Z, faces.people, np.random.default_rng(self.random_state))
        loss = ladf_loss(data, start, chosen(self.penalty))
        cross, own = descend(loss, start, self.n_iter)
        return Quadratic(basis @ cross @ basis.T, basis @ own @ basis.T)
