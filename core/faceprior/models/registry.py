"""Every method by its public name. The window, the command line and the docs all read this table."""

import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from faceprior.base.errors import InputError

if TYPE_CHECKING:
    from faceprior.models.base import Need, PairModel

ENTRY_POINTS = "faceprior.methods"
Family = Literal[
    "tied_prior",
    "published_prior",
    "joint_bayesian",
    "bootstrapping",
    "baseline",
    "pose",
    "occlusion",
    "plug-in",
]


@dataclass(frozen=True)
class Method:
    """A method's spec. Its class is imported on first use.

    Attributes
    ----------
    summary : str
        One line for lists of methods.
    home : str
        Its class, as "package.module:Class".
    fixed : dict
        The settings that make the class this method.
    family : str
    """

    summary: str
    home: str
    fixed: dict[str, Any] = field(default_factory=dict)
    family: Family = "plug-in"

    @property
    def needs(self) -> tuple["Need", ...]:
        """What its class cannot learn without: "views", "pixels", both or neither."""
        return self.build({}).needs

    def build(self, settings: Mapping[str, Any], *, strict: bool = True) -> "PairModel":
        """An untrained model. Unless `strict`, settings that the class does not take are passed over."""
        from faceprior.models.checks import check_names, check_settings
        from faceprior.models.plugins import as_model, call

        model_class = self._model_class()
        known = inspect.signature(model_class).parameters
        if strict:
            check_names(model_class.__name__, settings, known)
        given = {name: value for name, value in settings.items() if name in known and value is not None}
        make = partial(call, model_class.__name__, model_class, **self.fixed | given)
        model = as_model(make(), make)
        check_settings(model)
        return model

    def _model_class(self) -> type:
        from faceprior.models.plugins import Learns, failure

        try:
            found = resolve_name(self.home)
        except Exception as error:
            raise failure(f"Importing {self.home}", error) from error
        if not (isinstance(found, type) and issubclass(found, Learns)):
            raise InputError(f"{self.home} is not a class with fit(X, identities) and score_pairs(A, B).")
        return found


def _own(summary: str, home: str, **fixed: Any) -> Method:
    """A built-in method, whose family is its folder."""
    family: Any = home.split(".")[0].replace("baselines", "baseline")
    return Method(summary, f"faceprior.models.{home}", fixed, family)


_JB, _BJB = "joint_bayesian.estimator:JointBayesian", "bootstrapping.estimator:BootstrappingJointBayesian"
METHODS = {
    "prior": _own(
        "The tied face prior, this project's extension of the paper", "tied_prior.estimator:LearnedPrior"
    ),
    "prior-paper": _own("The learned face prior as published", "published_prior.estimator:PublishedPrior"),
    "jb": _own("Joint Bayesian by exact EM", _JB),
    "jb-emlike": _own("Joint Bayesian by the EM-like update", _JB, update="em-like"),
    "bjb-constant": _own("Bootstrapping Joint Bayesian with constant weights", _BJB, weighting="constant"),
    "bjb-confusion": _own("Bootstrapping Joint Bayesian with confusion weights", _BJB, weighting="confusion"),
    "bjb-apac": _own("Bootstrapping Joint Bayesian with aPAC weights", _BJB, weighting="apac"),
    "bjb-pow": _own("Bootstrapping Joint Bayesian with power weights", _BJB, weighting="pow"),
    "cosine": _own("Cosine similarity of the features as they are", "baselines.cosine:Cosine"),
    "bayes": _own("Moghaddam's Bayesian model of the difference", "baselines.gaussians:BayesianFace"),
    "naive-joint": _own("Two Gaussians fitted to whole pairs", "baselines.gaussians:NaiveJoint"),
    "unified": _own("Wang and Tang's unified subspace", "baselines.gaussians:UnifiedSubspace"),
    "plda": _own("Probabilistic linear discriminant analysis", "baselines.plda:Plda"),
    "mixplda": _own("A mixture of PLDAs", "baselines.mixplda:MixPlda"),
    "kissme": _own("The KISS metric", "baselines.gaussians:Kissme"),
    "bkissme": _own("The KISS metric, bootstrapped", "bootstrapping.estimator:BootstrappingKissme"),
    "itml": _own("Information-theoretic metric learning", "baselines.discriminative:Itml"),
    "lmnn": _own("Large-margin nearest neighbour", "baselines.discriminative:Lmnn"),
    "ldml": _own("Logistic discriminant metric learning", "baselines.discriminative:Ldml"),
    "ladf": _own("Locally adaptive decision functions", "baselines.discriminative:Ladf"),
    "tfa": _own("Tied factor analysis; needs views", "pose.tied_factors:TiedFactorAnalysis"),
    "mvda": _own("Multi-view discriminant analysis; needs views", "pose.common_space:MultiViewDiscriminant"),
    "cbvt": _own("Coupled bias-variance tradeoff; needs views", "pose.common_space:CoupledRegression"),
    "elf": _own("Eigen light-fields; needs views", "pose.common_space:EigenLightFields"),
    "llr": _own(
        "Locally linear regression; needs views and pixels", "pose.local_regression:LocallyLinearRegression"
    ),
    "apem": _own(
        "Adaptive probabilistic elastic matching; needs pixels", "pose.elastic_matching:ElasticMatching"
    ),
    "src": _own("Sparse representation; needs pixels", "occlusion.estimators:SparseRepresentation"),
    "gsrc": _own(
        "Sparse representation of Gabor features; needs pixels",
        "occlusion.estimators:GaborSparseRepresentation",
    ),
    "smrf": _own(
        "Sparse representation with a Markov random field; needs pixels", "occlusion.estimators:SparseMrf"
    ),
}


@cache
def available() -> Mapping[str, Method]:
    """METHODS, and then those of installed packages, which cannot take the name of a built-in one."""
    from importlib.metadata import entry_points

    added = {
        point.name: Method(f"From the package {point.dist.name if point.dist else point.module}", point.value)
        for point in entry_points(group=ENTRY_POINTS)
        if point.name not in METHODS
    }
    return METHODS | added


def find(name: str) -> Method:
    """The spec of a method's name, or of "package.module:Class". Nothing is imported."""
    if method := METHODS.get(name) or available().get(name):
        return method
    if ":" in name:
        return Method("Your own method", name)
    raise InputError(
        f"There is no method {name!r}. Choose from {', '.join(available())}, or give package.module:Class."
    )


def create(name: str, **settings: Any) -> "PairModel":
    """An untrained model of a method.

    Parameters
    ----------
    name : str
        One of `available()`, or "package.module:Class". That module may be in the current folder.
    **settings
        Any that the method has. Another name, or an impossible value, is an `InputError`.
    """
    return _importable(name).build(settings)


def create_with(name: str, options: Mapping[str, Any]) -> "PairModel":
    """`create`, with those of `options` that the method has."""
    return _importable(name).build(options, strict=False)


def _importable(name: str) -> Method:
    """A command's path lacks the current folder. It is added last, so it hides no installed module."""
    if ":" in name and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return find(name)
