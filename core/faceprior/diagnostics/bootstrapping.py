"""Joint Bayesian beside its four weightings in both forms, with every iteration tested."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import about
from faceprior.diagnostics.findings import Finding, listed, sentences
from faceprior.diagnostics.model import methods_of
from faceprior.diagnostics.sweeps import held_out_rows
from faceprior.evaluation.metrics.all_pairs import exact_curve
from faceprior.evaluation.metrics.assessment import vr_name
from faceprior.evaluation.scoring import embed
from faceprior.evaluation.splits import training_set
from faceprior.models.bootstrapping import weightings
from faceprior.models.diagnostics import Bootstrap, Iteration, WeightedPairs
from faceprior.models.registry import METHODS
from faceprior.study.study import Run, Study
from faceprior.study.training import create_model

if TYPE_CHECKING:
    from faceprior.models.base import PairModel

JB = methods_of("joint_bayesian")[0]
BOOTSTRAPPED = methods_of("bootstrapping")
WEIGHTED = {
    name: METHODS[name].fixed["weighting"] for name in BOOTSTRAPPED if "weighting" in METHODS[name].fixed
}
TITLES = {name: weightings.WEIGHTINGS[weighting] for name, weighting in WEIGHTED.items()}
FORMS = {"default": "Default form", "printed": "As printed"}
DIMS = (64, 32, 16, 8)  # on offer below JB's own
ITERATIONS = 10
ENOUGH_CONFUSED = 0.01  # of the training pairs drawn, for the printed form to have something to weight


@dataclass(frozen=True, eq=False)
class Course:
    """One method's VR on the test people, by iteration.

    Attributes
    ----------
    method : str
    form : str or None
        Plain JB has none, and only iteration 0.
    dim, own_dim : int
        The principal components that it used, and those that JB chooses for itself.
    far : float
    vr : array
    record : Bootstrap or None
    """

    method: str
    form: str | None
    dim: int
    own_dim: int
    far: float
    vr: Array
    record: Bootstrap | None = None

    @property
    def title(self) -> str:
        return TITLES.get(self.method, self.method)

    @property
    def kept(self) -> int:
        return self.record.chosen if self.record else 0


def compare_weightings(study: Study, run: Run, dim: int | None, show: Callable[[Course], object]) -> None:
    """Fit JB and then each weighting in each form, all with JB's settings. `show` gets each when it is known.

    Without a `dim`, it takes the most components, up to JB's own, at which training pairs are confused.
    The test people are only looked at: each model keeps the iteration that it would keep in a run.
    """
    assert run.evaluation is not None
    if any(each.diagnostics.is_fused for each in run.verifiers.values()):
        raise InputError("Joined features have a model each, and no single course. Train on one kind.")
    data, test_rows = study.data_of(run), held_out_rows(study, run)
    far = next((far for far in (0.001, 0.01) if vr_name(far) in run.evaluation.metric_names), 0.1)
    training = training_set(data, run.train_rows, run.settings.condition or None)
    known = run.verifiers[JB].diagnostics.settings if JB in run.verifiers else {}
    tuned = create_model(JB, data, run.settings).with_settings(**known).tuned(training).settings
    own = tuned["dim"]

    def fitted(method: str, **settings: object) -> "PairModel":
        model = create_model(method, data, run.settings)
        chosen = {name: tuned[name] for name in tuned if model.settings.get(name, "fixed") is None}
        with about(method):
            return model.with_settings(**chosen | settings).fit_on(training)

    def has_errors(dim: int) -> bool:
        start = fitted(next(iter(WEIGHTED)), dim=dim, form="printed", n_iter=1, iteration=0).diagnostics_
        assert start.bootstrap is not None
        pairs = start.bootstrap.iterations[0].sample
        return bool(np.mean((pairs.scores > 0) != pairs.same) >= ENOUGH_CONFUSED)

    dim = dim or next(filter(has_errors, [own, *(each for each in DIMS if each < own)]), own)
    for form, method in [(None, JB), *product(FORMS, WEIGHTED)]:
        model = fitted(method, dim=dim, **_form_settings(form))
        scorers = model.iteration_scorers_ or [model.scorer_]
        vr = np.array([exact_curve(embed(scorer, data, test_rows)).vr_at(far) for scorer in scorers])
        show(Course(method, form, dim, own, far, vr, model.diagnostics_.bootstrap))


def _form_settings(form: str | None) -> dict[str, object]:
    """The printed form keeps its last iteration, so it need not be tried on people left out."""
    kept = ITERATIONS if form == "printed" else None
    return {} if form is None else {"form": form, "n_iter": ITERATIONS, "iteration": kept}


def weightings_finding(courses: list[Course], is_automatic: bool) -> Finding:
    """`is_automatic` where the user left the dimension open."""
    jb, *weighted = courses
    if weighted and all(each.vr.min() == 1 for each in courses):
        return Finding(f"In {jb.dim} dimensions every model verifies all test pairs, so none can gain.", True)
    is_lowered = is_automatic and jb.dim < jb.own_dim
    why = f" (its own {jb.own_dim} leave too few training errors)" if is_lowered else ""
    default, printed = ([each for each in weighted if each.form == form] for form in FORMS)
    return Finding(
        sentences(
            f"In {jb.dim} dimensions{why}, JB verifies {jb.vr[0]:.1%}.",
            _of_default(default) if default else "",
            _of_printed(printed) if printed else "",
            "On one split, small gaps may be chance.",
        )
    )


def _of_default(courses: list[Course]) -> str:
    last = f"the last gives {_span([each.vr[-1] for each in courses])}"
    if not (unmoved := [each.title for each in courses if each.kept == 0]):
        return f"Default form: each kept a weighted iteration, and {last}."
    who = "all" if len(unmoved) == len(courses) else listed(unmoved)
    return f"Default form: {who} kept iteration 0, and {last}."


def _of_printed(courses: list[Course]) -> str:
    start, record = f"As printed: it starts at {courses[0].vr[0]:.1%}", courses[0].record
    if record and not np.ptp(record.iterations[-1].sample.weights):
        return f"{start}, and too few training pairs are confused for the weights to move."
    worst, best = (pick(courses, key=lambda each: each.vr[-1]) for pick in (min, max))
    if worst.vr[-1] == best.vr[-1]:
        return f"{start}, and ends at {best.vr[-1]:.1%}."
    return f"{start}, and ends at {worst.vr[-1]:.1%} ({worst.title}) to {best.vr[-1]:.1%} ({best.title})."


def weights_finding(method: str, record: Bootstrap, iteration: int) -> Finding:
    """How unevenly one iteration weights the matched pairs."""
    kept = "iteration 0, so its weights play no part" if record.chosen == 0 else f"iteration {record.chosen}"
    sample = record.iterations[iteration].sample
    weights = np.sort(sample.weights[sample.same])[::-1]
    if np.ptp(weights) < 1e-6:
        why = "bootstrapping has not begun" if iteration == 0 else "none of those drawn confused the model"
        return Finding(
            f"All matched pairs weigh the same: {why}. {method} kept {kept}.", is_blank=iteration > 0
        )
    share = weights[: -(-len(weights) // 10)].sum() / weights.sum()
    fact = f"the heaviest tenth of the matched pairs has {share:.0%} of their weight"
    return Finding(f"At iteration {iteration}, {fact}. {method} kept {kept}.")


def weighted_pairs(iteration: Iteration) -> WeightedPairs:
    """The random sample of an iteration's pairs, with the hardest of each kind."""
    parts = (astuple(part) for part in (iteration.sample, iteration.misses, iteration.impostors))
    return WeightedPairs(*map(np.concatenate, zip(*parts, strict=True)))


def picked_pair(iteration: Iteration, kind: str) -> tuple[Array, float, float]:
    """The rows, score and weight of the hardest "matched" or "mismatched" pair, or of the "heaviest"."""
    pairs = weighted_pairs(iteration)
    merit = {"matched": -pairs.scores, "mismatched": pairs.scores, "heaviest": pairs.weights}[kind]
    best = np.argmax(np.where(pairs.same == (kind != "mismatched"), merit, -np.inf))
    return pairs.rows[best], float(pairs.scores[best]), float(pairs.weights[best])


def weighting_curves() -> tuple[Array, dict[str, Array]]:
    """Each method's ξ against a pair's distance or, for confusion, against that of both its faces."""
    x = np.linspace(0.5, 2.5, 81)
    curves = {name: boost(x) for name, boost in weightings.OF_DISTANCE.items()}
    curves["confusion"] = weightings.confusion(x, x)
    return x, {method: curves[weighting] for method, weighting in WEIGHTED.items()}


def _span(rates: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{rate:.1%}" for rate in (min(rates), max(rates))))
