"""Every method by its public name. The window, the command line and the docs all read this table."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from faceprior.models.checks import check_choice

if TYPE_CHECKING:
    from faceprior.models.base import PairModel


@dataclass(frozen=True)
class Method:
    summary: str
    home: str  # "module:Class" under faceprior.models, imported on first use
    fixed: dict[str, Any] = field(default_factory=dict)

    def model_class(self) -> type["PairModel"]:
        module, name = self.home.split(":")
        return getattr(import_module(f"faceprior.models.{module}"), name)


METHODS = {
    "prior": Method("The tied face prior, this project's extension of the paper", "prior.tied:LearnedPrior"),
    "prior-paper": Method("The learned face prior as published", "prior.published:PublishedPrior"),
    "jb": Method("Joint Bayesian by exact EM", "joint_bayesian:JointBayesian"),
    "jb-emlike": Method(
        "Joint Bayesian by the EM-like update", "joint_bayesian:JointBayesian", {"update": "em-like"}
    ),
    **{
        f"bjb-{weighting}": Method(
            f"Bootstrapping Joint Bayesian with {title} weights",
            "bootstrapping:BootstrappingJointBayesian",
            {"weighting": weighting},
        )
        for weighting, title in [
            ("constant", "constant"),
            ("confusion", "confusion"),
            ("apac", "aPAC"),
            ("pow", "power"),
        ]
    },
    "cosine": Method("Cosine similarity of the features as they are", "cosine:Cosine"),
    "bayes": Method("Moghaddam's Bayesian model of the difference", "rivals.gaussians:BayesianFace"),
    "naive-joint": Method("Two Gaussians fitted to whole pairs", "rivals.gaussians:NaiveJoint"),
    "unified": Method("Wang and Tang's unified subspace", "rivals.gaussians:UnifiedSubspace"),
    "plda": Method("Probabilistic linear discriminant analysis", "rivals.plda:Plda"),
    "mixplda": Method("A mixture of PLDAs", "rivals.mixplda:MixPlda"),
    "kissme": Method("The KISS metric", "rivals.gaussians:Kissme"),
    "bkissme": Method("The KISS metric, bootstrapped", "bootstrapping:BootstrappingKissme"),
    "itml": Method("Information-theoretic metric learning", "rivals.discriminative:Itml"),
    "lmnn": Method("Large-margin nearest neighbour", "rivals.discriminative:Lmnn"),
    "ldml": Method("Logistic discriminant metric learning", "rivals.discriminative:Ldml"),
    "ladf": Method("Locally adaptive decision functions", "rivals.discriminative:Ladf"),
}


def create(name: str, **settings: Any) -> "PairModel":
    """An untrained model, with those of `settings` that are given and that it has."""
    check_choice("method", name, METHODS)
    model = METHODS[name].model_class()(**METHODS[name].fixed)
    known = model.get_params()
    return model.set_params(**{key: v for key, v in settings.items() if key in known and v is not None})
