"""Format 1 to format 2. Format 1 held each object's class name and attributes."""

import re
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from faceprior.base.errors import InputError
from faceprior.io.archive import ArchiveReader

State = dict[str, Any]

_METHODS = {
    *("prior", "prior-paper", "jb", "jb-emlike", "bjb-constant", "bjb-confusion", "bjb-apac", "bjb-pow"),
    *("cosine", "bayes", "naive-joint", "unified", "plda", "mixplda", "kissme", "bkissme"),
    *("itml", "lmnn", "ldml", "ladf"),
}
_SCORERS = {
    "Quadratic": "quadratic",
    "MixtureRatio": "mixture_ratio",
    "TiedRatio": "tied_ratio",
    "Remainder": "remainder",
}
_GROUPS = {
    "Choosing settings": "search",
    "Joint Bayesian EM": "jb_em",
    "Leaving sets out": "tied_em",
    "Matched pairs": "matched",
    "Mismatched pairs": "mismatched",
    "Bootstrapping, on people left out": "bootstrap",
    "Minimising the loss": "descent",
}
_CURVES = {("search", "held-out error"): "error", ("matched", "equation 10"): "likelihood"}
_CURVES["mismatched", "equation 10"] = "likelihood"
_NO_LAYOUT = dict.fromkeys(("identity", "pattern", "columns"))
_FIRST_FOLD = {  # the one comparison that a study could make
    **{"protocol": "holdout", "folds": 4, "trials": 1, "dims": [], "model_files": []},
    **{"test_layout": _NO_LAYOUT, "distinct_people": False},
    **dict.fromkeys(("test", "pairs", "damage", "baseline")),
}


class _Object(dict[str, Any]):
    """An object's attributes, and the name of its class."""

    name: str


def migrate(content: State, methods: list[str], reader: ArchiveReader) -> State:
    if unknown := set(methods) - _METHODS:
        raise InputError(
            f"There is no method {min(unknown)!r}, which this file holds. Train again with one of those that "
            "'faceprior methods' lists."
        )
    thing = _decoded(content, reader)
    return {"Verifier": _model, "Study": _study}[thing.name](thing)


def _decoded(value: Any, reader: ArchiveReader) -> Any:
    match value:
        case list(items) | {"tuple": list(items)}:
            return [_decoded(item, reader) for item in items]
        case {"dict": dict(items)}:
            return {key: _decoded(item, reader) for key, item in items.items()}
        case {"object": str(name), "state": dict(state)}:
            thing = _Object(_decoded({"dict": state}, reader))
            thing.name = name
            return thing
        case dict():
            return reader.array(value)
    return value


def _model(verifier: State) -> State:
    model, features, aligner = verifier["model"], verifier["features"], _aligner(verifier)
    scorer = _scorer(model)
    if verifier["guard"] is not None and "front_end_" in model:
        scorer = {
            "kind": "guarded",
            "front_end": model["front_end_"],
            "scorer": scorer,
            "lines": verifier["guard"],
        }
    version = features and aligner and f"{features.replace('+', ' 1 + ')} 1, {aligner} 1"
    return {
        "method": verifier["method"],
        "pipeline": {"features": features, "aligner": aligner, "version": version},
        "scorer": scorer,
        "quality": None,
        "calibration": verifier["calibration"],
        "provenance": {key: verifier[key] for key in ("dataset", "people", "calibrated_on")}
        | {"features_digest": None, "features_length": None},
        "diagnostics": _diagnostics(model, model["history_"]),
    }


def _aligner(holder: State) -> str | None:
    """The name `builtin` has passed to a better detector, which gives other crops."""
    return "cascade" if holder["aligner"] == "builtin" else holder["aligner"]


def _scorer(model: _Object) -> State:
    """Of a fitted estimator."""
    width = model["n_features_in_"]
    if model.name == "Cosine":
        return {"kind": "cosine", "n_features": width}
    if model.name == "FusedModel":
        spans = pairwise(accumulate(model["blocks"], initial=0))
        parts = zip(model["weights_"], model["models_"], spans, strict=True)
        return _sum([(weight, _scorer(part), *span) for weight, part, span in parts], model["offset_"])
    whole = _projected(model["front_end_"], model["scorer_"])
    if model.name != "LearnedPrior":
        return whole
    share = model["settings_"]["region_weight"]
    terms = [(1 - share, whole, 0, width)]
    terms += [
        (share, _projected(r["front_end"], r["scorer"]), r["start"], r["stop"]) for r in model["regions_"]
    ]
    if model["remainder_"]:
        terms.append((model["settings_"]["remainder_weight"], _tagged(model["remainder_"]), 0, width))
    return _sum(terms, 0.0) if len(terms) > 1 else whole


def _sum(terms: list[tuple[float, State, int, int]], offset: float) -> State:
    named = [dict(zip(("weight", "scorer", "start", "stop"), term, strict=True)) for term in terms]
    return {"kind": "weighted_sum", "terms": named, "offset": offset}


def _projected(front_end: State, scorer: _Object) -> State:
    return {"kind": "projected", "front_end": front_end, "scorer": _tagged(scorer)}


def _tagged(scorer: _Object) -> State:
    if scorer.name != "PldaMixture":
        return {"kind": _SCORERS[scorer.name], **scorer}
    parts = scorer["components"]
    marginals = {
        "weights": np.exp([part["log_weight"] for part in parts]),
        "means": np.array([part["mean"] for part in parts]),
        "covariances": np.array([p["covariances"]["between"] + p["covariances"]["within"] for p in parts]),
    }
    return {"kind": "plda_mixture", "marginals": marginals, "ratios": list(map(_tagged, scorer["ratios"]))}


def _diagnostics(model: _Object, history: State) -> State:
    if model.name == "FusedModel":  # it kept the curves of each feature's search
        first, *others = (
            _diagnostics(part, _of_feature(history, number) | part["history_"])
            for number, part in enumerate(model["models_"], start=1)
        )
        return first | {"other_features": others}
    bootstrap = None
    if "iterations_" in model:
        bootstrap = {
            "iterations": model["iterations_"],
            "chosen": model["chosen_iteration_"],
            "held_out": model["held_out_"],
            "held_out_far": model["held_out_far_"],
            "last": _tagged(model["last_scorer_"]),
        }
    return {
        "settings": model.get("settings_", {}),
        "sweeps": model.get("sweeps_", {}),
        "trials": [],
        "history": _history(history),
        **{part: model.get(f"{part}_") for part in ("subspaces", "components", "matched", "mismatched")},
        "bootstrap": bootstrap,
        "other_features": [],
    }


def _of_feature(history: State, number: int) -> State:
    suffix = f", feature {number}"
    return {stage.removesuffix(suffix): curves for stage, curves in history.items() if stage.endswith(suffix)}


def _history(history: State) -> State:
    """Its keys were the charts' labels."""

    def key(label: str) -> str:
        return re.sub(r"\W+", "_", label.lower())

    groups = {_GROUPS.get(stage) or key(stage): curves for stage, curves in history.items()}
    return {
        group: {_CURVES.get((group, name)) or key(name): points for name, points in curves.items()}
        for group, curves in groups.items()
    }


def _study(study: State) -> State:
    data = study["dataset"]
    dataset: State = {
        key: data[key] for key in ("source", "root", "origin", "paths", "identities", "found")
    } | {
        "conditions": data["conditions"],
        "skipped": data["skipped"],
        "layout": _NO_LAYOUT | {"identity": study["identity_column"]},
        **{"tables": [], "rule": "", "guessed": "", "warnings": [], "faces": None, "bounds": None},
    }
    return {
        "dataset": dataset,
        "has_photos": study["has_photos"],
        **{"picked": False, "digests": None, "as_read": None, "apart": []},
        "settings": _settings(study["settings"]),
        "runs": list(map(_run, study["runs"])),
    }


def _settings(settings: State) -> State:
    return settings | {"aligner": _aligner(settings), "comparison": _FIRST_FOLD}


def _run(run: State) -> State:
    return run | {
        "settings": _settings(run["settings"]),
        "verifiers": {method: _model(verifier) for method, verifier in run["verifiers"].items()},
        **{"content": None, "tested": None},
        "evaluation": run["evaluation"] and _evaluation(run["evaluation"]),
    }


def _evaluation(evaluation: State) -> State:
    assessments = {}
    for method, old in evaluation["assessments"].items():
        last, sweep = evaluation["last_iterations"].get(method), evaluation["sweeps"].get(method, {})
        kept = old["settings"].get("iteration")
        assessments[method] = (
            _assessment(old["figures"])
            | old
            | {
                "history": _history(_of_feature(old["history"], 1) or old["history"]),
                "kept_iterations": [] if kept is None else [kept],
                "last_iteration": last and _assessment(last),
                "by_dimension": {dim: _assessment(figures) for dim, figures in sweep.items()},
            }
        )
    added = {"ranked_by": None, "uncertainty": "interval", "trained_on": None, "damage": None}
    setup = (
        evaluation["setup"]
        | added
        | {"shared_people": [], "outside_data": [], "aligner": _aligner(evaluation["setup"])}
    )
    return {"setup": setup, "assessments": assessments, "baseline": None}


def _assessment(figures: State) -> State:
    """One of which only the figures were kept."""
    return {
        "figures": figures,
        "curve": dict.fromkeys(("far", "vr", "thresholds"), np.empty(0)),
        **dict.fromkeys(("matched", "mismatched", "by_condition", "last_iteration")),
        **{key: {} for key in ("history", "settings", "by_dimension", "by_damage")},
        "kept_iterations": [],
    }
