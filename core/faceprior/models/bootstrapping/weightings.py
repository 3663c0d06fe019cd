"""The four weighting functions ξ of Bootstrapping Joint Bayesian (its equations 13 to 17).

Each round multiplies the weight of a misclassified pair by 1 + ξ.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import erf

from faceprior.base.arrays import Array

WEIGHTINGS = {"constant": "Constant", "confusion": "Confusion", "apac": "aPAC", "pow": "POW"}  # name -> title


def constant(distances: Array) -> Array:
    """Equation 13."""
    return np.ones(np.shape(distances))


def confusion(first: Array, second: Array, smoothing: float = 0.5) -> Array:
    """Equation 14, smoothed by λ. The arguments say how often each face is confused, as nᵢ/n does."""
    return (1 - smoothing) * first * second + smoothing


def apac(distances: Array) -> Array:
    """Equation 15, of positive distances."""
    return erf(distances / (2 * np.sqrt(2))) / (2 * distances**2)


def power(distances: Array, exponent: int = 3) -> Array:
    """Equation 17, of positive distances."""
    return distances ** -float(exponent)


OF_DISTANCE: dict[str, Callable[[Array], Array]] = {"constant": constant, "apac": apac, "pow": power}
