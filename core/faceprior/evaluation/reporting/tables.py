"""An evaluation as plain tables, for the terminal, the window, the report and LaTeX."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from faceprior.base.arrays import Array
from faceprior.evaluation.metrics.assessment import Assessment
from faceprior.evaluation.metrics.intervals import Difference, Estimate, paired_test
from faceprior.evaluation.results import COSTS, VERDICTS, Evaluation, is_error

SIGNIFICANCE = 0.05

_TITLES = {
    "accuracy": "Accuracy",
    "eer": "EER",
    "cross_eer": "Cross-condition EER",
    "eer_with_faces": "EER of found faces",
    "auc": "AUC",
    "dir": "DIR at 1% FAR",
    "cllr": "Cllr",
    "min_cllr": "minCllr",
    "false_same": "Strangers called same",
    "false_different": "One person called different",
    "inconclusive": "Inconclusive",
}
_UNCERTAINTY = {
    "interval": "Rates are in percent, with 95% intervals from resampling the test people.",
    "standard error": "Rates are in percent: the first ± its standard error, others with 95% intervals.",
    "deviation": "Rates are in percent, with the mean ± the standard deviation in brackets.",
}
_ITERATIONS = "Bootstrapping keeps the iteration that is best on training people left out; 0 is unweighted."


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # its uncertainty, to set smaller or dimmer
    best: bool = False
    shade: float | None = None  # from 0 to 1, in a heat map

    def __str__(self) -> str:
        return f"{self.text} {self.detail}".rstrip()


@dataclass(frozen=True)
class ResultTable:
    """The first cell of each row names it. All text is plain, and some of it comes from the user's data."""

    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)


def metric_title(metric: str) -> str:
    return _TITLES.get(metric) or f"VR at {far_text(metric.removeprefix('vr@'))} FAR"


def result_tables(evaluation: Evaluation) -> list[ResultTable]:
    """Every table that the evaluation has, the main one first."""
    return [main_table(evaluation), *further_tables(evaluation), *condition_tables(evaluation)]


def further_tables(evaluation: Evaluation) -> list[ResultTable]:
    tables = (make(evaluation) for make in (comparison_table, damage_table, _dimension_table))
    return [table for table in tables if table.rows]


def named_rows(assessments: Mapping[str, Assessment]) -> Iterator[tuple[Cell, Assessment]]:
    """A row for each model. One that kept an earlier iteration says which, and has a row for its last."""
    for name, assessment in assessments.items():
        yield Cell(name, kept_text(assessment)), assessment
        if assessment.last_iteration and assessment.stopped_early:
            yield Cell(f"{name}, last iteration"), assessment.last_iteration


def kept_text(assessment: Assessment) -> str:
    kept = assessment.kept_iterations
    if not kept or (0 not in kept and not assessment.stopped_early):
        return ""
    if min(kept) == max(kept):
        return f"(kept iteration {kept[0]})"
    if 0 in kept:
        return f"(kept iteration 0 in {kept.count(0)} of {len(kept)} fits)"
    return f"(kept iterations {min(kept)} to {max(kept)})"


def main_table(evaluation: Evaluation) -> ResultTable:
    setup, assessments = evaluation.setup, evaluation.assessments
    held = dict.fromkeys([evaluation.headline, *(m for found in assessments.values() for m in found.figures)])
    for metric in VERDICTS if setup.damage else ():  # the table of damage has them
        held.pop(metric, None)
    rows = [
        [name, *(_cell(evaluation, metric, found.figures.get(metric)) for metric in held)]
        for name, found in named_rows(assessments)
    ]
    notes = [_UNCERTAINTY[setup.uncertainty], *setup.notes]
    if len(rows) > len(assessments):
        notes.append(_ITERATIONS)
    if "min_cllr" in held and "cllr" not in held and setup.folds > 1:
        notes.append("Cllr is left out: the training people are too few to spare some for a calibration.")
    if setup.fars_left_out:
        far, reason = next(iter(setup.fars_left_out.items()))
        notes.append(f"VR is left out from {far_text(far)} FAR down: {reason}.")
    facts = [
        setup.protocol,
        f"{setup.folds} {'fold' if setup.folds == 1 else 'folds'}",
        setup.features,
        setup.trained_on and f"trained on {setup.trained_on}",
        setup.damage and f"both photos damaged by {setup.damage}",
    ]
    title = f"{setup.dataset}: {', '.join(filter(None, facts))}"
    return ResultTable(title, ["Method", *map(metric_title, held)], rows, notes)


def comparison_table(evaluation: Evaluation) -> ResultTable:
    reference, metric, tests = evaluation.reference, evaluation.headline, evaluation.comparisons()
    rows, against = [], evaluation.assessments[reference].figures[metric]
    for name, found in named_rows({name: evaluation.assessments[name] for name in tests}):
        if test := tests.get(name.text):
            p = "< 0.001" if test.p_value < 0.001 else f"{test.p_value:.3f}"
            rows.append([name, _difference_cell(test), Cell(p), Cell(finding(test, metric))])
        elif test := paired_test(found.figures[metric], against):
            rows.append([name, _difference_cell(test), Cell(""), Cell("not tested")])
    is_chosen = reference == evaluation.baseline
    subject = f"{reference} {kept_text(evaluation.assessments[reference])}".rstrip()
    note = (
        f"{metric_title(metric)} of each method less that of {subject}, in points, on the same draws of "
        "people. The p-values are two-sided and, unlike the intervals, adjusted by Holm's method"
        + ("." if is_chosen else " for every pair of methods, since the best is only known afterwards.")
    )
    title = f"Each method against {reference}" if is_chosen else f"Is {reference} really the best?"
    return ResultTable(title, ["Method", "Difference", "p", "Finding"], rows, [note])


def finding(test: Difference, metric: str) -> str:
    """How a model stands to the reference: "better", "worse" or "within noise"."""
    if test.p_value >= SIGNIFICANCE:
        return "within noise"
    return "better" if (test.value < 0) == is_error(metric) else "worse"


def standings(evaluation: Evaluation) -> dict[str, list[str]]:
    """The models that are "better" than the reference, "worse", and "within noise" of it."""
    groups: dict[str, list[str]] = {"better": [], "worse": [], "within noise": []}
    for name, test in evaluation.comparisons().items():
        groups[finding(test, evaluation.headline)].append(name)
    return groups


def damage_table(evaluation: Evaluation) -> ResultTable:
    kinds = {
        f"{name}, {kind}": found
        for name, whole in evaluation.assessments.items()
        for kind, found in (whole.by_damage | {"both damaged": whole}).items()
        if whole.by_damage
    }
    wanted = [evaluation.headline, "cllr", *VERDICTS]
    metrics = [metric for metric in wanted if any(metric in found.figures for found in kinds.values())]
    rows = [
        [name, *(_cell(evaluation, metric, found.figures.get(metric), marks=False) for metric in metrics)]
        for name, found in named_rows(kinds)
    ]
    note = (
        "The pairs and the models are the same, and methods learn from clean photos. A Cllr above 1 is "
        "worse than no answer. A pair is called same or different at a likelihood ratio of 10."
    )
    title = f"Clean photos against those damaged by {evaluation.setup.damage}"
    return ResultTable(title, ["Method and pairs", *map(metric_title, metrics)], rows, [note])


def _dimension_table(evaluation: Evaluation) -> ResultTable:
    metrics = [evaluation.headline, *(["dir"] if "dir" in evaluation.metric_names else [])]
    sweeps = {name: at.by_dimension for name, at in evaluation.assessments.items() if at.by_dimension}
    rows = []
    for metric in metrics:
        for name, sweep in sweeps.items():
            name += f", {metric_title(metric)}" if len(metrics) > 1 else ""
            kept = (Cell(_number(metric, at.figures[metric].value), kept_text(at)) for at in sweep.values())
            rows.append([Cell(name), *kept])
            if any(at.stopped_early for at in sweep.values()):
                last = ((at.last_iteration or at).figures[metric].value for at in sweep.values())
                rows.append([Cell(f"{name}, last iteration"), *(Cell(_number(metric, v)) for v in last)])
    return ResultTable(
        " and ".join(map(metric_title, metrics)) + " by dimension",
        ["Method", *map(str, next(iter(sweeps.values()), {}))],
        rows,
        ["Dimensions are principal components, up to as many as the data has. Rates are in percent."],
    )


def condition_tables(evaluation: Evaluation) -> list[ResultTable]:
    """For each model, the EER by pair of conditions. They share one scale of shades."""
    values, condition = evaluation.setup.condition_values, evaluation.setup.condition or ""
    tables = {
        str(name): found.by_condition
        for name, found in named_rows(evaluation.assessments)
        if found.by_condition is not None
    }
    worst = max((float(np.nan_to_num(table).max()) for table in tables.values()), default=0) or 1

    def cells(eers: Array) -> list[Cell]:
        return [Cell("–") if np.isnan(eer) else Cell(f"{100 * eer:.1f}", shade=eer / worst) for eer in eers]

    return [
        ResultTable(
            f"{name}: EER by {condition}, in percent",
            [condition, *values],
            [[Cell(value), *cells(eers)] for value, eers in zip(values, table, strict=True)],
        )
        for name, table in tables.items()
    ]


def _cell(evaluation: Evaluation, metric: str, estimate: Estimate | None, marks: bool = True) -> Cell:
    """`marks` it if it is the best of the models."""
    if estimate is None:
        return Cell("–")
    text, detail, uncertainty = _number(metric, estimate.value), "", evaluation.setup.uncertainty
    if uncertainty == "standard error" and metric == evaluation.headline and len(estimate.folds) > 1:
        detail = f"± {_number(metric, estimate.standard_error)}"
    elif uncertainty == "deviation" and estimate.folds:
        detail = f"({_number(metric, float(np.mean(estimate.folds)))} ± {_number(metric, estimate.spread)})"
    elif estimate.interval:
        detail = "({}–{})".format(*(_number(metric, end) for end in estimate.interval))
    rivals = [at.figures[metric].value for at in evaluation.assessments.values() if metric in at.figures]
    is_best = len(rivals) > 1 and text == _number(metric, min(rivals) if is_error(metric) else max(rivals))
    return Cell(text, detail, marks and is_best)


def _difference_cell(test: Difference) -> Cell:
    return Cell(f"{100 * test.value:+.2f}", f"({100 * test.low:+.2f} to {100 * test.high:+.2f})")


def _number(metric: str, value: float) -> str:
    return f"{value:.3f}" if metric in COSTS else f"{100 * value:.2f}"


def far_text(far: str | float) -> str:
    return f"{100 * float(far):g}%"
