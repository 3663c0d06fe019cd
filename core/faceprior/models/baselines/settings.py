"""How the rivals choose their settings."""

from dataclasses import dataclass
from typing import ClassVar

from faceprior.models.checks import Share, chosen
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.joint_bayesian.estimator import SHRINKAGE, JointBayesian
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.selection.search import Choice, fixed
from faceprior.models.selection.tuning import TunedModel

# Ranks are shares of the dimension, so that they keep their meaning while it is being chosen.
SHARES = Choice((0.1, 0.2, 0.35, 0.5, 0.75, 1.0), 1.0)


def share_of(count: int, share: float | None) -> int:
    """At least 1 of `count`."""
    return max(1, round(chosen(share) * count))


@dataclass(eq=False, kw_only=True)
class ClosedForm(TunedModel):
    """A quick model, which searches every setting twice: from JB's start, and from whitened unit vectors.

    Models of a difference often do best on those, where no change of one setting would lead them.
    """

    shrinkage: Share = None

    choices: ClassVar = {"shrinkage": SHRINKAGE}

    def search(self, data: TrainingSet) -> Diagnostics:
        best = super().search(data)
        if self.whitening is None and self.normalise is None:
            other = self.with_settings(whitening=1.0, normalise=True).search(data)
            if other.trials and _least_error(other) < _least_error(best):
                return other
        return best


def _least_error(found: Diagnostics) -> float:
    return min(error for sweep in found.sweeps.values() for _, error in sweep)


@dataclass(eq=False, kw_only=True)
class Follower(TunedModel):
    """A slow model, which takes the front end and the shrinkage that its closest quick relative chose."""

    shrinkage: Share = None

    leader: ClassVar[type[TunedModel]] = JointBayesian

    def search_space(self, data: TrainingSet) -> dict[str, Choice]:
        return fixed(self.borrow(self.leader, data, "shrinkage").settings) | dict(self.choices)
