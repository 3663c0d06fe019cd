"""The methods in order, with those of another run beside them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faceprior.diagnostics.errors import metric_words
from faceprior.diagnostics.findings import Finding, Remedy, listed, sentences
from faceprior.diagnostics.model import plainer_features
from faceprior.evaluation.metrics.assessment import Assessment
from faceprior.evaluation.reporting import tables
from faceprior.evaluation.reporting.tables import Cell, ResultTable
from faceprior.evaluation.results import Evaluation, is_error
from faceprior.study.study import Run

CEILING = 0.005  # an EER below which the few errors cannot rank methods


@dataclass(frozen=True, eq=False)
class Ranking:
    """A run's results, with the best first.

    Attributes
    ----------
    run : Run
    whole : Evaluation
        With those results of another run that differ from this one's.
    paired : Evaluation
        The part of `whole` that was tested on the same draws of the same people.
    """

    run: Run
    whole: Evaluation
    paired: Evaluation

    @classmethod
    def of(cls, run: Run, other: Run | None = None, suffix: str = "") -> Self:
        """The other run's names end in `suffix`."""
        assert run.evaluation is not None
        both = own = run.evaluation.assessments
        if other and (added := differing(run, other)):
            both = own | {method + suffix: found for method, found in added.items()}
            if not _conditions_agree(run, other):
                both = {name: _without_conditions(found) for name, found in both.items()}
        whole = replace(run.evaluation, assessments=both)
        metric = whole.headline
        rates = {name: found.figures[metric].value for name, found in both.items() if metric in found.figures}
        order = sorted(rates, key=rates.__getitem__, reverse=not is_error(metric))
        paired = order if other and share_their_test(run, other) else [name for name in order if name in own]
        return cls(
            run, *(replace(whole, assessments={n: both[n] for n in names}) for names in (order, paired))
        )

    @property
    def row_names(self) -> list[str]:
        """Whose each row of the tables is. Rows for last iterations come at the end."""
        found = self.whole.assessments
        return [*found, *(name for name in found if len(list(tables.named_rows({name: found[name]}))) > 1)]

    def all_metrics(self) -> ResultTable:
        table = tables.main_table(self.whole)
        return replace(
            table, rows=sorted(table.rows, key=lambda row: row[0].text not in self.whole.assessments)
        )

    def paired_test(self) -> ResultTable:
        """The headline metric, beside each method's test against the baseline or the best."""
        main, test = self.all_metrics(), tables.comparison_table(self.paired)
        results = {name.text: cells for name, *cells in test.rows}
        rows = []
        for owner, (name, headline, *_) in zip(self.row_names, main.rows, strict=True):
            if owner not in self.paired.assessments:
                why = "other test"
            elif name.text == self.paired.reference:
                why = "baseline" if name.text == self.paired.baseline else "best"
            else:
                why = "not tested"
            rows.append(
                [name, replace(headline, detail=""), *results.get(name.text, [Cell(""), Cell(""), Cell(why)])]
            )
        return ResultTable(main.title, [*main.header[:2], *test.header[1:]], rows, [*main.notes, *test.notes])

    def finding(self, has_photos: bool) -> Finding:
        results, metric = self.paired, self.paired.headline
        best, reference = results.best(metric), results.reference
        value = results.assessments[best].figures[metric].value
        extreme = "lowest" if is_error(metric) else "highest"
        lead = f"{best} has the {extreme} {metric_words(metric)}, {value:.2%}"
        rates = {name: f"{found.figures[metric].value:.2%}" for name, found in results.assessments.items()}
        if tied := [name for name in rates if name != best and rates[name] == rates[best]]:
            lead += f" (tied with {listed(tied, 3)})"
        behind = (name for name in rates if rates[name] != rates[best])
        lead += next((f", and {name} follows with {rates[name]}." for name in behind), ".")
        if len(results.assessments) == 1:
            return Finding(f"{lead} It is the only method so far: add others in the settings.", True)
        groups = tables.standings(results)
        parts = [f"{_who(names)} {kind}" for kind, names in groups.items() if names]
        text = sentences(lead, f"Against {reference}, {'; '.join(parts)}." if parts else "")
        if 2 * len(groups["within noise"]) <= sum(map(len, groups.values())) > 0:
            return Finding(text)
        if is_error(metric) and value < CEILING:
            text += " These faces are too easy for these features to part the methods."
            return Finding(text, True, plainer_features(self.run, has_photos) or all_folds(self.run))
        text += f" A test on {results.setup.test_people:,} people shows only large differences."
        return Finding(text, not (groups["better"] or groups["worse"]), all_folds(self.run))


def all_folds(run: Run) -> Remedy | None:
    everyone = replace(run.settings.comparison, trials=None)
    return Remedy("Test on all folds", {"comparison": everyone}) if run.settings.tests_first_fold else None


def differing(run: Run, other: Run) -> dict[str, Assessment]:
    """The results of `other`, but for those of the very models that `run` has."""
    found = other.evaluation.assessments if other.evaluation else {}
    return {method: each for method, each in found.items() if not has_same_model(run, other, method)}


def has_same_model(run: Run, other: Run, method: str) -> bool:
    return run.content == other.content and run.is_current(method, other.settings)


def share_their_test(run: Run, other: Run) -> bool:
    """Whether two runs were tested on the same draws of the same people, as a paired test needs."""
    mine, theirs = ((each.content, each.settings.seed, each.settings.comparison) for each in (run, other))
    return mine == theirs and np.array_equal(run.test_rows, other.test_rows)


def _who(names: list[str]) -> str:
    return (
        f"{len(names)} methods are" if len(names) > 3 else f"{listed(names)} {'are' if names[1:] else 'is'}"
    )


def _conditions_agree(run: Run, other: Run) -> bool:
    mine, theirs = (
        each and (each.setup.condition, each.headline) for each in (run.evaluation, other.evaluation)
    )
    return mine == theirs


def _without_conditions(assessment: Assessment) -> Assessment:
    metrics = {name: rate for name, rate in assessment.figures.items() if name != "cross_eer"}
    last = assessment.last_iteration and _without_conditions(assessment.last_iteration)
    return replace(assessment, figures=metrics, by_condition=None, last_iteration=last)
