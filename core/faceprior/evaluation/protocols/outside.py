"""Models and features that learned from other data than is tested, and the people whom both share."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset, FeatureSet
from faceprior.data.tables import name_key
from faceprior.data.unnamed import doubt_about, typical_length
from faceprior.evaluation.protocols.spec import Plan
from faceprior.faces.catalog import outside_data
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.scorers import Scorer

Ratios = Callable[[Array, FeatureSet, FeatureSet, Array], Array]
_COINCIDENCE = "If the same names stand for different people, as numbers may, add --distinct-people."


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A model that `evaluate` tests as it is.

    Parameters
    ----------
    scorer : Scorer
    source : str
        The name of the data that it learned from.
    people : array of str
        Those whom it learned from. They are left out of the test.
    log10_lr : callable, optional
        Its calibrated ratios (k,), which give its Cllr. It takes the scores (k,), the FeatureSets of the
        first and of the second faces, and the pairs (k, 2) as a row of each.
    diagnostics : Diagnostics, optional
    """

    scorer: Scorer
    source: str
    people: Array
    log10_lr: Ratios | None = None
    diagnostics: Diagnostics = field(default_factory=Diagnostics)


def trained_on(training: Dataset, plan: Plan, distinct_people: bool) -> Plan:
    """The plan with `training` in place of its own training rows, but for the people in both datasets."""
    test = plan.dataset
    doubts = _doubts_about_features(training, test)
    shared = np.isin(training.identities, training.identities[_has_copy(training, test)])
    if not distinct_people:
        shared |= _is_among(training.identities, test.identities)
    rows, names = np.flatnonzero(~shared), np.unique(training.identities[shared]).tolist()
    if (people := len(np.unique(training.identities[rows]))) < 2 and names:
        remedy = (
            "Train on other people." if distinct_people or _has_copy(training, test).any() else _COINCIDENCE
        )
        raise InputError(
            f"{len(names):,} people of {training.name}, such as {names[0]}, are also in {test.name}, "
            f"which leaves {people} to train on. {remedy}"
        )
    overlap = (
        f"Left out, since {test.name} has them too: {_some(names)}."
        if names
        else f"It shares no name or photo with {test.name}."
    )
    if distinct_people:
        overlap += " Equal names were taken for different people, as asked."
    note = f"Trained on {len(rows):,} images of {people:,} people of {training.name}. {overlap}"
    plan = plan.changed(lambda split: replace(split, train=rows))
    return replace(plan, notes=[note, *doubts, *plan.notes], shared_people=tuple(names))


def without_known_people(plan: Plan, trained: Mapping[str, TrainedModel], distinct_people: bool) -> Plan:
    """The plan without the test people whom any of these models has learned from."""
    dataset, barred, notes = plan.dataset, np.zeros(len(plan.dataset), bool), []
    for name, model in trained.items():
        if model.scorer.n_features not in (None, width := dataset.described.vectors.shape[1]):
            raise InputError(
                f"{name} takes {model.scorer.n_features:,} features, and {dataset.name} has {width:,}. "
                "Use the features that it was trained on."
            )
        known = _is_among(dataset.identities, [] if distinct_people else model.people)
        names = np.unique(dataset.identities[known]).tolist()
        overlap = f" Left out of the test, since it learned from them: {_some(names)}." if names else ""
        notes.append(f"{name} was trained on {len(model.people):,} people of {model.source}.{overlap}")
        barred |= known
    plan, names = plan.changed(lambda split: split.without(barred)), np.unique(dataset.identities[barred])
    if len(names) and not all(all(split.pair_counts()) for split in plan.splits):
        raise InputError(
            f"{' or '.join(trained)} learned from {len(names):,} people of {dataset.name}, "
            f"such as {names[0]}, which leaves too few to test. Test on other people. {_COINCIDENCE}"
        )
    shared = tuple(sorted({*plan.shared_people, *names.tolist()}))
    return replace(plan, notes=[*notes, *plan.notes], shared_people=shared)


def pipeline_sources(dataset: Dataset, tested: Array) -> tuple[str, ...]:
    """A sentence for all that the features and the aligner learned from, with its overlap with the test."""
    try:
        sources = outside_data(dataset.feature_name or "", dataset.aligner or "none")
    except InputError:
        return ("The features come from elsewhere: name any outside data that they were trained on.",)
    people, sentences = np.unique(dataset.identities[tested]), []
    for source in sources:
        count = _is_among(people, source.people).sum()
        overlap = f" By name, that includes {count:,} of the {len(people):,} people tested."
        sentences.append(source.description + (overlap if source.people else ""))
    return tuple(sentences)


def _doubts_about_features(training: Dataset, test: Dataset) -> list[str]:
    """Features that are seen to differ are refused."""
    both = training.described, test.described
    for ours, theirs in (
        [f.name for f in both],
        [f.aligner for f in both],
        [f"{f.vectors.shape[1]:,} features" for f in both],
        [f.version and f"the version '{f.version}'" for f in both],
    ):
        if ours and theirs and ours != theirs:
            raise InputError(f"{training.name} has {ours}, and {test.name} has {theirs}. Extract both alike.")
    if all(f.name for f in both):
        return []
    return [doubt_about(test, both[0].name or f"those in {training.name}", typical_length(both[0].vectors))]


def _is_among(names: Array, others: Iterable[str]) -> Array:
    """Whatever the case, accents and separators: "José Núñez" is "jose_nunez"."""

    def key(name: str) -> str:
        return name_key(unicodedata.normalize("NFKD", name)) or name

    keys, (unique, places) = set(map(key, set(others))), np.unique(names, return_inverse=True)
    return np.array([key(name) in keys for name in unique.tolist()], bool)[places]


def _has_copy(training: Dataset, test: Dataset) -> Array:
    """The training rows whose very features are in the test set: one photo, under whatever name."""
    assert training.found is not None
    copies = {hash(vector.tobytes()) for vector in test.described.vectors}
    return training.found & [hash(vector.tobytes()) in copies for vector in training.described.vectors]


def _some(names: list[str]) -> str:
    listed = ", ".join(names[:3]) + (", …" if len(names) > 3 else "")
    return f"{len(names):,} {'person' if len(names) == 1 else 'people'} ({listed})"
