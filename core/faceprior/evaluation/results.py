"""The results of comparing models under a protocol."""

from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from faceprior.evaluation.metrics.assessment import Assessment, vr_name
from faceprior.evaluation.metrics.intervals import Difference, holm, p_value, paired_test
from faceprior.evaluation.splits import Split
from faceprior.models.scorers import Scorer

if TYPE_CHECKING:  # it loads scikit-learn
    from faceprior.models.base import PairModel


HEADLINE_FAR = 0.001
COSTS = ("cllr", "min_cllr")
VERDICTS = ("false_same", "false_different", "inconclusive")


def is_error(metric: str) -> bool:
    """Whether less is better."""
    return metric in ("eer", "cross_eer", "eer_with_faces", *COSTS, *VERDICTS)


@dataclass(frozen=True, eq=False)
class Setup:
    """What was tested, and how."""

    protocol: str
    dataset: str
    features: str | None
    aligner: str | None
    seed: int
    folds: int  # that were run
    images: int
    people: int
    test_people: int  # in at least one fold
    matched_pairs: int  # over all folds
    mismatched_pairs: int
    faceless: tuple[str, ...]  # test images whose face was not found
    condition: str | None
    condition_values: tuple[str, ...]
    fars_left_out: dict[str, str]  # FAR -> why
    notes: tuple[str, ...]
    ranked_by: str | None = None  # these two are the protocol's
    uncertainty: str = "interval"
    trained_on: str | None = None  # where that is another dataset
    shared_people: tuple[str, ...] = ()  # in both the training and the test data, and so left out of one
    outside_data: tuple[str, ...] = ()  # what the features and the aligner learned from
    damage: str | None = None  # done to the test photos


class FittedSplit(NamedTuple):
    split: Split
    models: "dict[str, PairModel | Scorer]"  # a scorer for each that came trained


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each model's assessment on the same pairs.

    Attributes
    ----------
    setup : Setup
    assessments : dict of Assessment
        By the model's name.
    baseline : str or None
        The model that the others are tested against. None is the best.
    fitted : tuple of FittedSplit
        The first split with its models, or every split under `keep_models`. Files do not keep these.
    """

    setup: Setup
    assessments: dict[str, Assessment]
    baseline: str | None = None
    fitted: tuple[FittedSplit, ...] = ()

    def without_models(self) -> Self:
        return replace(self, fitted=())

    @property
    def metric_names(self) -> list[str]:
        """The metrics that every model has."""
        each = [assessment.figures for assessment in self.assessments.values()]
        return [name for name in each[0] if all(name in metrics for metrics in each)] if each else []

    @property
    def headline(self) -> str:
        """The figure that ranks the models."""
        return self.setup.ranked_by or ("cross_eer" if "cross_eer" in self.metric_names else "eer")

    def best(self, metric: str) -> str:
        sign = 1 if is_error(metric) else -1
        return min(self.assessments, key=lambda name: sign * self.assessments[name].figures[metric].value)

    def difference(self, a: str, b: str, metric: str | None = None) -> Difference | None:
        """The paired test of model `a` less model `b`."""
        return paired_test(*(self.assessments[name].figures[metric or self.headline] for name in (a, b)))

    @property
    def reference(self) -> str:
        """The model that the others are tested against."""
        return self.baseline if self.baseline in self.assessments else self.best(self.headline)

    def comparisons(self) -> dict[str, Difference]:
        """Each other model less the reference, with p-values adjusted by Holm's method.

        The best is only known afterwards, so against it every pair of models counts as a test.
        """
        metric, reference = self.headline, self.reference
        rates = {name: found.figures[metric] for name, found in self.assessments.items()}
        tested = [name for name, rate in rates.items() if len(rate.deviations)]
        pairs = [pair for pair in combinations(tested, 2) if reference in pair or reference != self.baseline]
        p_values = holm([p_value(rates[a], rates[b]) for a, b in pairs])
        adjusted = dict(zip(map(frozenset, pairs), p_values, strict=True))
        return {
            name: replace(test, p_value=adjusted[frozenset([name, reference])])
            for name in rates
            if name != reference and (test := self.difference(name, reference))
        }

    def condition_eers(self, assessment: Assessment) -> list[tuple[str, str, float]]:
        """The EER for each pair of conditions that has pairs of both kinds."""
        table, values = assessment.by_condition, self.setup.condition_values
        cells = () if table is None else np.ndenumerate(table)
        return [(values[a], values[b], float(eer)) for (a, b), eer in cells if a <= b and not np.isnan(eer)]

    def summary(self) -> dict[str, Any]:
        """Everything but the curves, as JSON values. Rates are fractions."""
        against = {"against": self.reference, "figure": self.headline}
        return {
            **{name: list(v) if isinstance(v, tuple) else v for name, v in asdict(self.setup).items()},
            "results": [self._result(name, assessment) for name, assessment in self.assessments.items()],
            "comparisons": [
                {"method": name, **against, **asdict(d)} for name, d in self.comparisons().items()
            ],
        }

    def _result(self, name: str, assessment: Assessment) -> dict[str, Any]:
        metrics = assessment.figures
        result: dict[str, Any] = {"method": name, **_values(assessment)}
        if "accuracy" in metrics:
            result["standard_error"] = metrics["accuracy"].standard_error
        result["intervals"] = {key: list(e.interval) for key, e in metrics.items() if e.interval}
        result["by_fold"] = {key: list(e.folds) for key, e in metrics.items() if len(e.folds) > 1}
        if eers := self.condition_eers(assessment):
            result["by_condition"] = [{"a": a, "b": b, "eer": eer} for a, b, eer in eers]
        if sweep := assessment.by_dimension:
            result["by_dimension"] = [{"dim": dim, **_values(at)} for dim, at in sweep.items()]
        if kinds := assessment.by_damage:
            result["by_damage"] = [{"pairs": kind, **_values(at)} for kind, at in kinds.items()]
        return result | {"settings": assessment.settings}


def _values(assessment: Assessment) -> dict[str, Any]:
    """`vr` is short for VR at 0.1% FAR."""
    values: dict[str, Any] = {name: estimate.value for name, estimate in assessment.figures.items()}
    if vr_name(HEADLINE_FAR) in values:
        values["vr"] = values[vr_name(HEADLINE_FAR)]
    if assessment.kept_iterations:
        values["kept_iterations"] = list(assessment.kept_iterations)
    if assessment.last_iteration:
        values["last_iteration"] = _values(assessment.last_iteration)
    return values
