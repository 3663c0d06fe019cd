"""The rivals that minimise a loss over pairs: ITML, LMNN, LDML and LADF.

From a plain Euclidean start they overfit a few thousand faces, so each works in a space that a closed
form has whitened, and is held near its start by an amount chosen on people left out.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import Step, Steps
from faceprior.base.stored import stored
from faceprior.models.frontend import Prepared
from faceprior.models.pca import leading_axes
from faceprior.models.quadratic import Quadratic, Scorer
from faceprior.models.rivals.descent import descend
from faceprior.models.rivals.gaussians import Kissme, ShrunkModel, kissme_scorer, precision
from faceprior.models.rivals.large_margin import lmnn_path
from faceprior.models.rivals.losses import LabelledPairs, itml_loss, ladf_loss, ldml_loss
from faceprior.models.training import TrainingSet
from faceprior.models.tuning import Choice

STAGE = "Minimising the loss"
STARTS = Choice(("kissme", "within"), "kissme")
PENALTY = Choice((1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 1.0), 0.01)
FRONT = ("dim", "whitening", "normalise", "mirrors", "shrinkage")

Path = Iterator[tuple[Array, float]]


@dataclass(eq=False, kw_only=True)
class DescendingModel(ShrunkModel):
    """Takes at most `n_iter` steps from the metric that `start` names: KISSME's, or W⁻¹.

    Its search for the front end starts from KISSME's choice.
    """

    start: str | None = None
    n_iter: int | None = 15

    @abstractmethod
    def _path(self, Z: Array, people: Array, rng: np.random.Generator) -> Path:
        """Each better point and its loss, for faces (n, r) whose start is the Euclidean metric."""

    def _form(self, point: Array) -> Quadratic:
        return Quadratic.of_metric(point @ point.T)

    def _choices(self, data: TrainingSet) -> Steps[dict[str, Choice]]:
        given = {name: getattr(self, name) for name in (*FRONT, "random_state")}
        chosen, _ = yield from Kissme(**given).choose_settings(data)
        return {name: Choice((chosen[name],), chosen[name]) for name in FRONT} | dict(self.choices)

    def _learn(self, faces: Prepared) -> Steps[Scorer]:
        basis = yield from self._start(faces)
        path = self._path(
            (faces.X @ basis).astype(np.float32), faces.people, np.random.default_rng(self.random_state)
        )
        form = Quadratic.of_metric(np.eye(basis.shape[1]))
        for done, (point, loss) in enumerate(islice(path, self.n_iter), 1):
            form = self._form(point)
            yield Step(STAGE, done, self.n_iter or 0, {"loss": loss})
        return Quadratic(basis @ form.cross @ basis.T, basis @ form.own @ basis.T)

    def _start(self, faces: Prepared) -> Steps[Array]:
        """(d, r): a square root of the starting metric, under which faces have a mean variance of 1."""
        covariances = yield from Kissme(shrinkage=self.shrinkage).covariances(faces)
        metric = kissme_scorer(covariances).cross
        if self.start == "within" or not metric.any():
            metric = precision(covariances.within)[0]
        axes = leading_axes(metric, len(metric), tolerance=1e-6)
        basis = axes * np.sqrt(np.sum(metric @ axes * axes, axis=0))
        return basis / (np.sqrt(np.mean((faces.X @ basis) ** 2)) or 1)


@stored
@dataclass(eq=False, kw_only=True)
class Itml(DescendingModel):
    """Davis, Kulis, Jain, Sra and Dhillon (2007): the metric nearest its start that keeps pairs in bounds.

    `slack_cost` is their γ, times the number of pairs over the dimension.
    """

    slack_cost: float | None = None

    choices: ClassVar[Mapping[str, Choice]] = {
        "start": Choice(STARTS.values, "within"),
        "slack_cost": Choice((0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0), 10.0),
    }

    def _path(self, Z: Array, people: Array, rng: np.random.Generator) -> Path:
        data, identity = LabelledPairs.sample(Z, people, rng), np.eye(Z.shape[1])
        near, far = np.quantile(data.distances(identity), [0.05, 0.95]) + 1e-3
        gamma = (self.slack_cost or 0) * len(identity) / len(data.pairs)
        return descend(itml_loss(data, (near, far), gamma), identity)


@stored
@dataclass(eq=False, kw_only=True)
class Lmnn(DescendingModel):
    """Weinberger and Saul (2009), stopped early. `push` weighs impostors against target neighbours."""

    push: float | None = None
    n_iter: int | None = None

    choices: ClassVar[Mapping[str, Choice]] = {
        "n_iter": Choice((1, 2, 4, 8, 16, 32), 2),
        "start": STARTS,
        "push": Choice((0.1, 0.5, 0.9), 0.5),
    }

    def _path(self, Z: Array, people: Array, rng: np.random.Generator) -> Path:
        unit = np.sqrt(Z.shape[1] / 10).astype(Z.dtype)  # the margin is a twentieth of a typical distance
        return lmnn_path(Z / unit, people, self.push or 0.0, rng)


@stored
@dataclass(eq=False, kw_only=True)
class Ldml(DescendingModel):
    """Guillaumin, Verbeek and Schmid (2009): logistic regression on the distance."""

    penalty: float | None = None

    choices: ClassVar[Mapping[str, Choice]] = {"start": STARTS, "penalty": PENALTY}

    def _path(self, Z: Array, people: Array, rng: np.random.Generator) -> Path:
        return descend(
            ldml_loss(LabelledPairs.sample(Z, people, rng), self.penalty or 0.0), np.eye(Z.shape[1])
        )


@stored
@dataclass(eq=False, kw_only=True)
class Ladf(DescendingModel):
    """Li, Chang, Liang, Huang, Cao and Smith (2013): a metric and a local threshold, learned as one SVM."""

    penalty: float | None = None

    choices: ClassVar[Mapping[str, Choice]] = {"start": STARTS, "penalty": PENALTY}

    def _path(self, Z: Array, people: Array, rng: np.random.Generator) -> Path:
        start = np.array([2, -1])[:, None, None] * np.eye(Z.shape[1])
        return descend(ladf_loss(LabelledPairs.sample(Z, people, rng), start, self.penalty or 0.0), start)

    def _form(self, point: Array) -> Quadratic:
        return Quadratic(*point)
