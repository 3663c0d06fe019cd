"""Grouping the faces of a study that nobody has named yet."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.data.dataset import Dataset
from faceprior.faces.describing import pipeline_at_hand, with_every_face
from faceprior.faces.pipeline import Pipeline
from faceprior.study.people.names import fresh_names, is_numbered
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior.study.tracking.edits import NOBODY, Edit, Labels, assign, put
from faceprior.verification.grouping.group import grouped, with_faces_only
from faceprior.verification.verifier import Verifier
from faceprior.verification.verify import shipped_prior


def verifier_of(dataset: Dataset, models: Iterable[Verifier]) -> Verifier | None:
    """The shipped prior for a dataset's features, or else the first of `models` that reads them."""
    features = dataset.described
    if features.name and features.aligner:
        with suppress(InputError):
            models = [shipped_prior(Pipeline(features.name, features.aligner)), *models]
    for verifier in models:
        if (verifier.features, verifier.scorer.n_features) == (features.name, features.vectors.shape[1]):
            with suppress(InputError):
                verifier.check_features(dataset)
                return verifier
    return None


def is_ungrouped(study: Study) -> bool:
    """Whether nobody is named, and no edit or run refers to the rows yet."""
    return not (study.dataset.labelled or study.as_read or study.runs)


def newcomers(study: Study) -> Array:
    """The rows that have never had a name, such as those of photos added to the folder."""
    dataset = study.dataset
    never = (dataset.identities == NOBODY) & ((study.as_read or dataset).identities == NOBODY)
    return np.flatnonzero(never & study.present & (True if dataset.found is None else dataset.found))


def group_all(study: Study, settings: Settings, models: Iterable[Verifier] = ()) -> Study:
    """An ungrouped study with a row for every face, and a numbered name for each person."""
    study = study.reread(study.dataset.source, keep_rows=False)
    verifier = _verifier_for(study, settings, models)
    dataset = replace(study.dataset, layout=replace(study.dataset.layout, identity=""))
    if study.has_photos:
        dataset = with_faces_only(grouped(replace(dataset, features=None, found=None), verifier))
    else:
        dataset = grouped(dataset, verifier)
    return replace(study, dataset=dataset, digests=None)


def group_newcomers(study: Study, settings: Settings, models: Iterable[Verifier] = ()) -> tuple[Study, Edit]:
    """Read the source again. Gives the study with a row for each new face, and the edit that names those."""
    study = study.reread(study.dataset.source, keep_rows=True)
    verifier = _verifier_for(study, settings, models)
    if study.has_photos and len(newcomers(study)):
        settings = replace(settings, features=verifier.features, aligner=verifier.aligner)
        study = _with_other_faces(run(study.described(settings)), verifier.pipeline)
        study = run(study.described(settings))
    dataset, rows = study.dataset, newcomers(study)
    if not len(rows):
        return study, assign(dataset, rows, NOBODY, "Group")
    counted = np.isin(np.arange(len(dataset)), rows) | (study.named & dataset.found)
    groups = grouped(replace(dataset, found=counted), verifier, study.apart).identities
    edit = assign(dataset, rows, _names_for(dataset, rows, groups), "Group")
    as_read = edit.applied(
        (study.as_read or Labels.of(dataset)).on(dataset)
    )  # so they are not new if set aside
    return replace(study, as_read=Labels.of(as_read)), edit


def _verifier_for(study: Study, settings: Settings, models: Iterable[Verifier]) -> Verifier:
    if not study.has_photos:
        if verifier := verifier_of(study.dataset, models):
            return verifier
        raise InputError(
            f"No prior ships for the features in {study.dataset.name}. Open a model that was trained on "
            "such features, and group again."
        )
    for choice in ((settings.features, settings.aligner), (None, settings.aligner)):
        with suppress(InputError):
            return shipped_prior(pipeline_at_hand(*choice))
    return shipped_prior(pipeline_at_hand())


def _with_other_faces(study: Study, pipeline: Pipeline) -> Study:
    """A new photo came as one row. Its other faces get rows too, and all get their bounds."""
    dataset, rows = study.dataset, newcomers(study)
    if not len(rows):
        return study
    every = with_every_face(dataset.subset(rows), pipeline)
    extra = ~np.isin(every.keys, dataset.keys)
    row_of = dict(zip(dataset.paths[rows].tolist(), rows.tolist(), strict=True))
    order = np.array([*range(len(dataset)), *(row_of[path] for path in every.paths[extra].tolist())])

    def longer(labels: Labels) -> Labels:
        old = labels.on(dataset)
        faces = np.r_[old.face_numbers, every.face_numbers[extra]]
        bounds = np.r_[put(old.face_bounds, rows, dataset.known_bounds[rows]), every.face_bounds[extra]]
        return Labels(labels.identities[order], faces if (faces > 1).any() else None, bounds)

    return replace(
        study,
        dataset=longer(Labels.of(dataset)).on(replace(dataset, features=None, found=None).subset(order)),
        as_read=study.as_read and longer(study.as_read),
        digests=None if study.digests is None else study.digests[order],
    )


def _names_for(dataset: Dataset, rows: Array, groups: Array) -> list[str]:
    """Each new face takes the commonest name in its group, unless another face of its photo has that."""
    named = dataset.identities != NOBODY
    votes = Counter(zip(groups[named].tolist(), dataset.identities[named].tolist(), strict=True))
    ranked = sorted(votes, key=lambda vote: (votes[vote], not is_numbered(vote[1])))
    name_of = dict(ranked)
    taken = set(zip(dataset.paths[named].tolist(), dataset.identities[named].tolist(), strict=True))
    unused, new_names, names = iter(fresh_names(dataset.identities, len(rows))), dict[str, str](), []
    for path, group in zip(dataset.paths[rows].tolist(), groups[rows].tolist(), strict=True):
        name = name_of.get(group)
        if name is None or (path, name) in taken:
            name = new_names[group] = new_names.get(group) or next(unused)
        taken.add((path, name))
        names.append(name)
    return names
