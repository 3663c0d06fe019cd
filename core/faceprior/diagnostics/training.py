"""What the curves of training say: of LSO, of the search, of EM and of MRD."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from faceprior.base.arrays import Array
from faceprior.diagnostics.findings import Finding, counted, sentences
from faceprior.evaluation.metrics.intervals import Estimate, paired_test
from faceprior.evaluation.reporting.tables import SIGNIFICANCE
from faceprior.models.curves import MRD, History
from faceprior.models.diagnostics import Diagnostics, SearchTrial, Setting
from faceprior.models.mrd.subspaces import Subspaces

Curves = Mapping[str, Sequence[float]]
SETTLED = 0.01  # of a bound's whole gain may come in the last tenth of its steps, for it to have converged
_SYMBOLS = {"n_components": "L", "n_views": "c", "tau": "τ", "nu": "ν", "dim": "dimension", "n_iter": "steps"}


class Bounds(NamedTuple):
    """Each person's MRD bound (P, k), in nats an image, at their steps (P, k)."""

    steps: Array
    values: Array

    @classmethod
    def of(cls, subspaces: Subspaces) -> "Bounds":
        views, rows, _, steps = subspaces.sizes.T
        fractions = np.linspace(0, 1, subspaces.histories.shape[1])
        return cls(np.outer(steps - 1, fractions).round(), subspaces.histories / (views * rows)[:, None])

    @classmethod
    def so_far(cls, history: History) -> "Bounds | None":
        """Of the people whose fits have come back while training runs. Their steps start again from 0."""
        live = history.get(MRD, {})
        steps, values = np.array(live.get("step", ())), np.array(live.get("bound", ()))
        starts = np.flatnonzero(np.diff(steps) < 0) + 1
        length = int(starts[0]) if len(starts) else len(steps)
        whole = len(values) - len(values) % max(length, 1)
        return cls(steps[:whole].reshape(-1, length), values[:whole].reshape(-1, length)) if whole else None

    def summary(self) -> str:
        gained = self.values[:, -1] - self.values[:, 0]
        late = self.values[:, -1] - self.values[:, -1 - self.values.shape[1] // 10]
        return (
            f"MRD's bound has levelled off for {np.sum(late <= SETTLED * gained):,} of {len(gained):,} "
            f"people, after a median of {np.median(self.steps[:, -1]):.0f} steps."
        )


def gains(values: Sequence[float]) -> list[float]:
    return [value - values[0] for value in values]


def lso_finding(curves: Curves) -> Finding:
    """Of the published prior, whose optimiser climbs equation 11."""
    lso, plain = (gains(curves[name])[-1] for name in ("lso", "likelihood"))
    steps = counted(len(curves["lso"]) - 1, "step")
    climb = f"In {steps}, LSO {_moved(lso)} a pair, and equation 10 {_moved(plain)}."
    if "held_out_likelihood" not in curves:
        return Finding(f"{climb} There were too few people to check that on pairs left out.")
    held = gains(curves["held_out_likelihood"])[-1]
    if held < 0:
        verdict = "even LSO is learning noise"
    elif 0 < plain <= held:
        verdict = "neither overstates the gain"
    else:
        verdict = f"{'LSO' if abs(lso - held) < abs(plain - held) else 'equation 10'} is the truer guide"
    return Finding(f"{climb} On people left out the likelihood {_moved(held)}, so {verdict}.")


def search_finding(record: Diagnostics) -> str:
    """What the trials gained, and which setting gained the most."""
    kept = [trial for trial in record.trials if trial.accepted]
    if len(kept) == 1 and len(record.trials) == 2:
        return "The one change tried did not lower the held-out error."
    if len(kept) < 2:
        return f"None of {len(record.trials) - 1} changes lowered the held-out error." if kept else ""
    saved: dict[str, float] = {}
    for before, trial in pairwise(kept):
        saved[trial.varied or ""] = saved.get(trial.varied or "", 0) + before.error - trial.error
    most = setting_name(max(saved, key=saved.__getitem__))
    return (
        f"{len(kept) - 1} of {len(record.trials) - 1} changes lowered the held-out error, "
        f"from {kept[0].error:.4f} to {kept[-1].error:.4f}, and {most} did the most."
    )


def tied_finding(record: Diagnostics, em: Curves) -> Finding:
    """Of the tied prior, which is chosen by error and only reports equation 11."""
    if record.settings.get("n_components") == 1:
        steps = "With L = 1 there is nothing to tie, so EM changes nothing."
    elif not em:
        steps = "Nobody was left out, so there are no curves: train on more people."
    elif (lso := gains(em["lso"])[-1]) < 0:
        steps = (
            f"LSO {_moved(lso)} under EM, as it should: it scores each pair without its own component, "
            "and EM makes the components differ. This prior does not climb it."
        )
    else:
        steps = f"LSO {_moved(lso)} under EM, though this prior is chosen by error and does not climb it."
    return Finding(sentences(search_finding(record), steps), is_blank=not (record.trials or em))


def method_finding(method: str, record: Diagnostics) -> Finding:
    """Of any method: what its search and its bootstrapping came to."""
    kept = ""
    if course := record.bootstrap:
        kept = f"It kept iteration {course.chosen} of {len(course.iterations) - 1}"
        kept += ", which is unweighted." if course.chosen == 0 else "."
    text = sentences(search_finding(record), kept)
    if text or record.history:
        return Finding(f"{method}: {text}" if text else f"{method} had no settings to search for.")
    return Finding(f"{method} recorded no search and no steps, so it has no curves.", True)


def update_summary(name: str, likelihoods: Sequence[float]) -> str:
    """Of one of Joint Bayesian's updates."""
    falls = int(np.sum(np.diff(likelihoods) < -1e-3 * np.ptp(likelihoods) - 1e-9))
    course = f"fell in {falls} of {len(likelihoods) - 1} steps" if falls else "did not fall"
    return f"Under {name}, JB's likelihood {course}."


def search_summary(setting: str, tried: Sequence[tuple[Setting, float]]) -> str:
    """The best and the worst of the values that a model tried for itself."""
    if len(tried) < 2:
        return ""
    (best, least), *_, (worst, most) = sorted(tried, key=lambda each: each[1])
    if f"{least:.4f}" == f"{most:.4f}":
        return f"In the search, {setting_name(setting)} made no difference."
    ends = f"{least:.4f} at {_equals(setting, best)} to {most:.4f} at {_equals(setting, worst)}"
    return f"In the search, the held-out error ran from {ends}."


def sweep_summary(setting: str, eers: Mapping[int, Estimate]) -> str:
    """The best and the worst value of a sweep, and whether the same draws of people tell them apart."""
    if len(eers) < 2:
        return ""
    best, *_, worst = sorted(eers, key=lambda value: eers[value].value)
    test = paired_test(eers[worst], eers[best])
    is_noise = test is None or test.p_value * comb(len(eers), 2) >= SIGNIFICANCE
    ends = (f"{eers[value].value:.1%} at {_equals(setting, value)}" for value in (best, worst))
    return f"The EER runs from {' to '.join(ends)}, a gap {'within' if is_noise else 'beyond'} noise."


def change_of(trial: SearchTrial) -> str:
    """How a trial differs from the best one before it."""
    if trial.varied is None:
        return "Starting values"
    return _equals(trial.varied, trial.settings[trial.varied])


def setting_name(setting: str) -> str:
    return _SYMBOLS.get(setting) or setting.replace("_", " ")


def setting_text(value: Setting) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _equals(setting: str, value: Setting) -> str:
    return f"{setting_name(setting)} = {setting_text(value)}"


def _moved(nats: float) -> str:
    return f"{'rose' if nats >= 0 else 'fell'} by {abs(nats):.{0 if abs(nats) >= 10 else 1}f} nats"
