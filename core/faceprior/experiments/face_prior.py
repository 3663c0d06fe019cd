"""The experiments of the learned prior paper's section 5."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.evaluation.metrics.assessment import MAX_TABLE_VALUES, Assessment
from faceprior.evaluation.metrics.intervals import Estimate
from faceprior.evaluation.protocols import assess
from faceprior.evaluation.reporting.tables import comparison_table
from faceprior.evaluation.splits import holdout_folds
from faceprior.experiments import FORMS
from faceprior.experiments.lab import Lab, Models
from faceprior.experiments.occluding import COLUMN, occluded
from faceprior.experiments.panels import Panel, Results, context_of, panel_of
from faceprior.experiments.variants import LatentMixture, OtherSubspace, PlainMixture
from faceprior.models import curves
from faceprior.models.published_prior.linear import SUBSPACES

COMPONENTS = (1, 2, 3, 4, 6, 8, 12)
MIXTURE_SIZE = 4
VIEWS = (2, 3, 4, 5)
PAIR_COUNTS = (150, 300, 600, 1200, 2400)
SHARES = (1 / 3, 2 / 3, 1)  # of the training people, or of their images


def method_1(lab: Lab) -> Results:
    if lab.condition is None:
        raise _needs_condition()
    return _choose(lab, {"n_components": ("L", COMPONENTS)})


def method_2(lab: Lab) -> Results:
    sweeps = {"n_components": ("L", COMPONENTS), "n_views": ("c", VIEWS)}
    return _choose(replace(lab, condition=None, test_condition=None), sweeps)


def _choose(lab: Lab, sweeps: Mapping[str, tuple[str, Sequence[int]]]) -> Results:
    """Settle each setting in turn on validation people. The test people only show what that was worth."""
    lab, train, panels = replace(lab, trials=1), lab.training_rows[0], Results()
    validation = train[holdout_folds(lab.dataset.identities[train], seed=lab.seed)[0]]
    for method in FORMS:
        chosen = {"n_views": lab.settings.get("n_views") or VIEWS[0]}
        for setting, (symbol, values) in sweeps.items():
            models = {str(value): lab.model(method, **chosen | {setting: value}) for value in values}
            test = lab.compare(models, lambda rows: np.setdiff1d(rows, validation))
            fitted = test.fitted[0].models
            held = run(assess(fitted, lab.dataset, validation, condition=lab.condition, seed=lab.seed))
            chosen[setting] = int(held.best(held.headline))
            errors = {
                value: {"validation": _error(held.assessments[value]), "test": _error(found)}
                for value, found in test.assessments.items()
            }
            note = f"The validation people of the first fold choose {symbol} = {chosen[setting]}."
            panels.append(Panel(f"Choosing {symbol} for {method}", symbol, errors, note))
    return panels


def subspaces(lab: Lab) -> Results:
    paper = lab.model("prior-paper")
    others = {name: OtherSubspace(**paper.get_params(), subspace=name) for name in (*SUBSPACES, "noise")}
    tied = {name: lab.model("prior", subspace=name) for name in ("mrd", *SUBSPACES, "scatter")}
    noise = "'noise' draws the latent points at random."
    return [
        _by_people(lab, {"mrd": paper, **others}, "Subspaces in prior-paper", noise),
        _by_people(lab, tied, "Subspaces in prior", "'scatter' is the plain within-person scatter."),
    ]


def mixtures(lab: Lab) -> Results:
    count = lab.settings.get("n_components") or MIXTURE_SIZE
    paper = lab.model("prior-paper", n_components=count)
    settings = paper.get_params()
    models = {
        "prior-paper": paper,
        "GMM": PlainMixture(**settings),
        "GMM with GP-LVM": LatentMixture(**settings),
        "mixplda": lab.model("mixplda", n_components=count),
        "prior": lab.model("prior", n_components=count),
    }
    return [_by_people(lab, models, "Mixtures", f"Each has L = {count}.")]


def size(lab: Lab) -> Results:
    models = {name: lab.model(name) for name in lab.methods}
    sizes = np.unique(lab.dataset.identities, return_counts=True)[1]
    counts = _shares_of(np.quantile(sizes[sizes > 1], 0.9), least=4)
    return [
        _by_people(lab, models, "More people"),
        _sweep(lab, models, lab.some_images, counts, "More images", "Most images a person"),
    ]


def lso(lab: Lab) -> Results:
    objectives = {"LSO (equation 11)": "lso", "likelihood (equation 10)": "likelihood"}
    models = {
        f"{name}, {count}": lab.model("prior-paper", objective=objective, n_pairs=count)
        for count in PAIR_COUNTS
        for name, objective in objectives.items()
    }
    evaluation = lab.compare(models)
    found = evaluation.assessments
    rows = {str(count): {name: found[f"{name}, {count}"] for name in objectives} for count in PAIR_COUNTS}
    panels: Results = [
        panel_of("The kernel's objective", "Most pairs, K", rows, evaluation.headline, context_of(evaluation))
    ]
    for curve, words in {"likelihood": "equation 10", "held_out_likelihood": "held-out likelihood"}.items():
        if all(curve in assessment.history[curves.MATCHED] for assessment in found.values()):
            ends = {
                count: {name: Estimate(a.history[curves.MATCHED][curve][-1]) for name, a in row.items()}
                for count, row in rows.items()
            }
            title = f"Matched pairs, {words}"
            panels.append(Panel(title, "Most pairs, K", ends, "From the first fold.", "Log density (nats)"))
    return panels


def conditions(lab: Lab, note: str = "") -> Results:
    tested, condition = (lab.dataset, lab.condition) if lab.test is None else (lab.test, lab.test_condition)
    if condition is None or not 2 <= len(np.unique(tested.conditions[condition])) <= MAX_TABLE_VALUES:
        raise _needs_condition()
    if lab.protocol != Lab.protocol:
        raise InputError(f"This experiment scores every pair of conditions. Use the {Lab.protocol} protocol.")
    evaluation = lab.compare({name: lab.model(name) for name in lab.methods})
    values, found = evaluation.setup.condition_values, evaluation.assessments
    rows = {
        f"{a} / {b}": {
            name: _cell(each, values.index(a), values.index(b), evaluation.headline)
            for name, each in found.items()
        }
        for a, b, _ in evaluation.condition_eers(found[lab.methods[0]])
    }
    rows["any two that differ"] = found
    panel = panel_of(
        f"Pairs by {condition}", condition, rows, evaluation.headline, note + context_of(evaluation)
    )
    return [replace(panel, ordered=False), comparison_table(evaluation)]


def occlusion(lab: Lab) -> Results:
    dataset, test = occluded(lab.dataset, lab.seed), lab.test and occluded(lab.test, lab.seed)
    lab = replace(lab, dataset=dataset, test=test, condition=COLUMN, test_condition=COLUMN)
    note = "The occluders are drawn on the aligned faces, one on each of two thirds of the photos. "
    return conditions(lab, note)


def _needs_condition() -> InputError:
    return InputError(
        f"This experiment needs a condition with 2 to {MAX_TABLE_VALUES} values, such as pose. "
        "Add one to labels.csv, or name one with --condition."
    )


def _error(assessment: Assessment) -> Estimate:
    """The EER: across conditions, where there are any."""
    metrics = assessment.figures
    return metrics.get("cross_eer") or metrics.get("eer") or Estimate(assessment.curve.eer())


def _cell(found: Assessment, a: int, b: int, metric: str) -> Assessment:
    """The assessment with the EER of one pair of conditions in the place of `metric`."""
    assert found.by_condition is not None
    last = found.last_iteration and _cell(found.last_iteration, a, b, metric)
    return replace(found, figures={metric: Estimate(float(found.by_condition[a, b]))}, last_iteration=last)


def _shares_of(total: float, least: int) -> list[int]:
    return sorted({min(round(total), max(least, round(share * total))) for share in SHARES})


def _by_people(lab: Lab, models: Models, title: str, note: str = "") -> Panel:
    total = min(len(np.unique(lab.dataset.identities[rows])) for rows in lab.training_rows)
    return _sweep(lab, models, lab.some_people, _shares_of(total, least=4), title, "People", note)


def _sweep(
    lab: Lab,
    models: Models,
    thin: Callable[..., Array],
    counts: list[int],
    title: str,
    varied: str,
    note: str = "",
) -> Panel:
    rows = {}
    for count in counts:
        evaluation = lab.compare(models, partial(thin, count=count))
        rows[str(count)] = evaluation.assessments
    return panel_of(title, varied, rows, evaluation.headline, f"{note} {context_of(evaluation)}".strip())
