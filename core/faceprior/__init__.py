"""Bayesian face verification: the learned face prior, Joint Bayesian and their rivals."""

from importlib import import_module
from typing import Any

# Names load on first use, so that the command line starts without NumPy.
_HOMES = {
    "verify": "study.verify",
    "load_model": "study.verifier",
    "InputError": "base.errors",
    "JointBayesian": "models.joint_bayesian",
    "BootstrappingJointBayesian": "models.bootstrapping",
    "LearnedPrior": "models.prior.tied",
    "PublishedPrior": "models.prior.published",
    "MRD": "models.prior.mrd",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
