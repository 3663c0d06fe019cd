"""The protocols, and comparing models under them."""

from faceprior.evaluation.protocols.comparison import assess, evaluate
from faceprior.evaluation.protocols.listed import ListedPairs
from faceprior.evaluation.protocols.outside import TrainedModel
from faceprior.evaluation.protocols.spec import Plan, Protocol, SplitOptions
from faceprior.evaluation.splits import Split

__all__ = ["ListedPairs", "Plan", "Protocol", "Split", "SplitOptions", "TrainedModel", "assess", "evaluate"]
