"""Where a method's errors lie: along its curve, among the conditions, and by dimension."""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from faceprior.base.arrays import Array
from faceprior.diagnostics.findings import counted, short
from faceprior.evaluation.metrics.assessment import Assessment
from faceprior.evaluation.metrics.rates import Curve
from faceprior.evaluation.reporting.tables import metric_title
from faceprior.evaluation.results import Evaluation, is_error

_EDGE = 1e-9  # rates of 0 and 1 have no normal deviate


class OperatingPoint(NamedTuple):
    far: float
    vr: float
    threshold: float  # NaN on a mean over folds

    @classmethod
    def at(cls, curve: Curve, far: float) -> Self:
        """The point that accepts the most without passing `far`."""
        index = max(0, int(np.searchsorted(curve.far, far * (1 + _EDGE), "right")) - 1)
        threshold = curve.thresholds[index] if len(curve.thresholds) else np.nan
        return cls(float(curve.far[index]), float(curve.vr[index]), float(threshold))


def normal_deviates(rates: ArrayLike) -> Array:
    """The scale of a DET plot's axes."""
    return np.vectorize(NormalDist().inv_cdf, otypes=[float])(np.clip(rates, _EDGE, 1 - _EDGE))


def metric_words(metric: str) -> str:
    """Its title, as it stands within a sentence."""
    title = metric_title(metric)
    return title[0].lower() + title[1:] if title[1].islower() else title


def point_summary(evaluation: Evaluation, method: str, far: float) -> str:
    """A method's VR at one FAR, beside the range of the others."""
    rates = {name: OperatingPoint.at(found.curve, far).vr for name, found in evaluation.assessments.items()}
    own = rates.pop(method)
    text = f"Accepting {100 * far:.3g}% of strangers, {method} verifies {own:.1%} of matched pairs."
    if not rates:
        return text
    best, worst = max(rates, key=rates.__getitem__), min(rates, key=rates.__getitem__)
    if rates[best] == rates[worst]:
        return f"{text} {best if len(rates) == 1 else 'Every other method'} verifies {rates[best]:.1%}."
    return f"{text} The others range from {rates[worst]:.1%} ({worst}) to {rates[best]:.1%} ({best})."


def hidden_curves(evaluation: Evaluation) -> str:
    """Why some curves cannot be seen."""
    count = sum(set(found.kept_iterations) == {0} for found in evaluation.assessments.values())
    if not count:
        return ""
    hidden = "its curve lies" if count == 1 else "their curves lie"
    return f"{counted(count, 'method')} kept iteration 0, so {hidden} on the unweighted one."


def conditions_summary(evaluation: Evaluation, method: str) -> str:
    """A method's hardest and easiest pair of conditions."""
    cells = sorted(evaluation.condition_eers(evaluation.assessments[method]), key=lambda cell: cell[2])
    if not cells:
        return ""
    if cells[-1][2] == cells[0][2]:
        return f"{method} has an EER of {cells[0][2]:.1%} in every pair of conditions."
    easiest, hardest = (f"{short(a)} against {short(b)} ({eer:.1%})" for a, b, eer in (cells[0], cells[-1]))
    column = short(evaluation.setup.condition or "")
    return f"By {column}, the EER of {method} is highest for {hardest}, and lowest for {easiest}."


def dimension_summary(method: str, sweep: dict[int, Assessment], metric: str) -> str:
    """What more principal components do for a method."""
    rates = {dim: found.figures[metric].value for dim, found in sweep.items() if metric in found.figures}
    if len(rates) < 2:
        return ""
    fewest, best = min(rates), (min if is_error(metric) else max)(rates, key=rates.__getitem__)
    start = f"In {fewest} dimensions, the {metric_words(metric)} of {method} is {rates[fewest]:.1%}"
    if best == fewest:
        return f"{start}, and more do not help."
    return f"{start}; its best is {rates[best]:.1%}, in {best}."
