"""The experiments of the bootstrapping paper's section V, in its own setting: PCA, and nothing tuned."""

from dataclasses import replace
from typing import Any

import numpy as np

from faceprior.evaluation.metrics.assessment import Assessment, vr_name
from faceprior.evaluation.metrics.intervals import Estimate
from faceprior.evaluation.metrics.rates import FARS
from faceprior.evaluation.reporting.tables import comparison_table, far_text
from faceprior.evaluation.results import Evaluation
from faceprior.experiments.lab import Lab
from faceprior.experiments.panels import Panel, Results, context_of, panel_of
from faceprior.models.base import PairModel
from faceprior.models.preprocessing.training_set import MAX_DIM

PLAIN: dict[str, Any] = {"whitening": 0.0, "normalise": False, "mirrors": "ignore", "shrinkage": 0.0}
WEIGHTINGS = {"confusion": "Confusion", "apac": "aPAC", "pow": "POW", "constant": "ξ = 1"}
UNWEIGHTED = "Unweighted"
FORMS = ("printed", "default")
DIM_COUNT = 9  # from half of the most up, as the paper's 256 to 512
N_ITER = 10


def weightings(lab: Lab) -> Results:
    most = _most_dims(lab)
    dims = sorted(set(lab.dims or np.linspace(most / 2, most, DIM_COUNT).round().astype(int).tolist()))
    forms = [lab.settings["form"]] if lab.settings.get("form") else FORMS
    plain, models = PLAIN | {"dim": dims[-1], "n_iter": N_ITER}, dict[str, PairModel]()
    for form in forms:
        last = N_ITER if form == "printed" else None  # the default form chooses on people left out
        models |= {
            f"{title}, {form}": lab.model(f"bjb-{name}", **plain, form=form, iteration=last)
            for name, title in WEIGHTINGS.items()
        }
        models[f"{UNWEIGHTED}, {form}"] = lab.model(
            "bjb-constant", **plain | {"n_iter": 0}, form=form, iteration=0
        )
    evaluation = _ranked_by_vr(replace(lab, baseline=None).compare(models, dims=dims[:-1]))
    results: Results = []
    for form in forms:
        sweeps = {}
        for title in (*WEIGHTINGS.values(), UNWEIGHTED):
            found = evaluation.assessments[f"{title}, {form}"]
            sweep = [*found.by_dimension.values(), found]
            sweeps[title] = [*sweep, _average(sweep)]
        sweeps[UNWEIGHTED] = [
            replace(at, kept_iterations=(), last_iteration=None) for at in sweeps[UNWEIGHTED]
        ]
        columns = {
            label: {title: sweep[place] for title, sweep in sweeps.items()}
            for place, label in enumerate([*map(str, dims), Panel.AVERAGE])
        }
        note = f'{UNWEIGHTED} is the row that the paper calls "Constant". {context_of(evaluation)}'
        subject = f"{evaluation.setup.features or evaluation.setup.dataset}, {form} form"
        panel = panel_of(f"Weightings on {subject}", "Dimension", columns, evaluation.headline, note)
        averages = replace(evaluation, assessments=columns[Panel.AVERAGE], baseline=UNWEIGHTED)
        tests = replace(comparison_table(averages), title=f"The averages against {UNWEIGHTED}, on {subject}")
        results += [replace(panel, is_wide=True), tests]
    return results


def methods(lab: Lab) -> Results:
    plain = PLAIN | {"dim": lab.settings.get("dim") or _most_dims(lab)}
    models = {}
    for name in lab.methods:
        models[name] = lab.model(name, **plain)
        if "form" in models[name].settings and not lab.settings.get("form"):
            models[f"{name}, printed"] = lab.model(name, **plain, form="printed")
    evaluation = _ranked_by_vr(lab.compare(models))
    fars = [far for far in FARS[::-1] if vr_name(far) in evaluation.metric_names]
    note = f"PCA to {plain['dim']} dimensions; each rival tunes its own settings. {context_of(evaluation)}"
    title = f"Methods on {evaluation.setup.features or evaluation.setup.dataset}"
    rows = {
        far_text(far): {name: _only(vr_name(far), found) for name, found in evaluation.assessments.items()}
        for far in fars
    }
    if rows:
        panel = replace(panel_of(title, "FAR", rows, "vr", note), is_wide=True)
    else:  # too few pairs for any FAR
        panel = panel_of(title, "Pairs", {"all": evaluation.assessments}, evaluation.headline, note)
    return [panel, comparison_table(evaluation)]


def _most_dims(lab: Lab) -> int:
    """With nothing shrunk, a within-person scatter needs many more differences than it has dimensions."""
    differences = min(len(rows) - len(np.unique(lab.dataset.identities[rows])) for rows in lab.training_rows)
    return max(2, min(MAX_DIM, lab.dataset.described.vectors.shape[1], differences // 2))


def _ranked_by_vr(evaluation: Evaluation) -> Evaluation:
    """By the paper's VR at 0.1% FAR or, where the pairs are too few for that, the nearest to it."""
    wanted = (vr_name(0.001), vr_name(0.01), evaluation.headline)
    metric = next(name for name in wanted if name in evaluation.metric_names)
    return replace(evaluation, setup=replace(evaluation.setup, ranked_by=metric))


def _only(metric: str, found: Assessment) -> Assessment:
    last = found.last_iteration and _only(metric, found.last_iteration)
    return replace(found, figures={"vr": found.figures[metric]}, last_iteration=last)


def _average(sweep: list[Assessment]) -> Assessment:
    """Every dimension has the same draws of people, so the mean of their deviations is that of the mean."""
    metrics = {name: Estimate.mean([at.figures[name] for at in sweep]) for name in sweep[0].figures}
    lasts = [at.last_iteration for at in sweep if at.last_iteration]
    return Assessment(
        metrics,
        sweep[-1].curve,
        kept_iterations=tuple(kept for at in sweep for kept in at.kept_iterations),
        last_iteration=_average(lasts) if lasts else None,
    )
