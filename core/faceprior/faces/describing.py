"""Choose the pipeline for photos, and run it over a dataset."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.dataset import Dataset, FeatureSet, Skipped
from faceprior.faces import networks
from faceprior.faces.catalog import BUILTIN_FEATURES, with_absolute_paths
from faceprior.faces.extraction import Change, Extraction, extract, extract_all
from faceprior.faces.photo import read_content, read_photo
from faceprior.faces.pipeline import Pipeline


def pipeline_at_hand(features: str | None = None, aligner: str | None = None) -> Pipeline:
    """Fill in what is not named: neural where the networks are here, else built in. Never downloads."""
    return _filled(features, aligner, networks.available())


def choose_pipeline(features: str | None = None, aligner: str | None = None) -> Pipeline:
    """As `pipeline_at_hand`, after trying to download the networks that the best pipeline needs."""
    if _filled(features, aligner, neural=True).neural and not networks.available():
        try:
            if failure := networks.recent_failure():
                raise InputError(failure)
            networks.download(networks.UNASKED_WAIT)
        except InputError:
            if _filled(features, aligner, neural=False).neural:  # the user asked for a network by name
                raise
    return pipeline_at_hand(features, aligner)


def fell_back(features: str | None, aligner: str | None) -> bool:
    """Whether the built-in pipeline stands in for a network that would have been the default."""
    return None in (features, aligner) and not networks.available()


def fallback_note() -> str:
    """What to tell the user when the built-in pipeline stands in, with the cause where it is known."""
    cause = networks.recent_failure()
    return f"The neural models are not available, so the built-in pipeline answered. {cause}".strip()


def _filled(features: str | None, aligner: str | None, neural: bool) -> Pipeline:
    best = ("sface", "yunet") if neural else (BUILTIN_FEATURES, "builtin")
    return Pipeline(with_absolute_paths(features or best[0]), aligner or best[1])


def with_features(dataset: Dataset, features: str | None, aligner: str | None) -> Dataset:
    """The dataset with its photos described. A feature file comes back as it is."""
    if dataset.features is not None:
        features = features and with_absolute_paths(features)
        for asked, held in ((features, dataset.feature_name), (aligner, dataset.aligner)):
            if asked and held and asked != held:
                raise InputError(f"{dataset.name} was extracted with {held}, not {asked}. Extract it again.")
        return dataset
    return described_by(dataset, choose_pipeline(features, aligner))


def described_by(dataset: Dataset, pipeline: Pipeline, change: Change | None = None) -> Dataset:
    """The dataset with the features that a pipeline gives its photos, after any `change` to each face."""
    return _holding(dataset, describe_photos(dataset, pipeline, change), pipeline)


def with_every_face(dataset: Dataset, pipeline: Pipeline) -> Dataset:
    """The dataset with a row for each face of each photo, described. A photo with none keeps one row."""
    photos = dataset.subset(np.sort(np.unique(dataset.paths, return_index=True)[1]))
    faces = extract_all([photos.file(row) for row in range(len(photos))], pipeline)
    rows = replace(photos.subset(faces.photos), faces=faces.faces, bounds=faces.bounds)
    return _holding(rows, faces, pipeline)


def _holding(dataset: Dataset, faces: Extraction, pipeline: Pipeline) -> Dataset:
    described = FeatureSet(
        faces.features,
        None if pipeline.symmetric else faces.mirrored,
        pipeline.features,
        pipeline.aligner,
        faces.doubts,
        faces.lengths,
        version=pipeline.version,
        image_shape=pipeline.image_shape,
        bounds=faces.bounds,
        blurred=faces.blurred,
    )
    return replace(_without(dataset, faces.reasons), features=described)


def readable(dataset: Dataset) -> Dataset:
    """The dataset with the photos that cannot be decoded marked, without looking for faces."""
    if dataset.features is not None:
        return dataset
    reasons, files = {}, map(dataset.file, range(len(dataset)))
    for row, reason in enumerate(parallel_map(_fault_in, files, threads=True)):
        report("Reading photos", row, len(dataset))
        if reason:
            reasons[row] = reason
    return _without(dataset, reasons)


def _fault_in(file: Path) -> str | None:
    try:
        read_photo(read_content(file), side=1)
    except InputError as error:
        return str(error)
    return None


def _without(dataset: Dataset, reasons: dict[int, str]) -> Dataset:
    """The dataset with these rows skipped and marked as not found."""
    if len(reasons) == len(dataset):
        raise InputError(f"No image in {dataset.name} can be used. {dataset.paths[0]}: {reasons[0]}")
    keys = dataset.keys
    failures = (Skipped(str(keys[row]), reason) for row, reason in sorted(reasons.items()))
    found = ~np.isin(np.arange(len(dataset)), list(reasons))
    return replace(dataset, skipped=(*dataset.skipped, *failures), found=found)


def describe_photos(dataset: Dataset, pipeline: Pipeline, change: Change | None = None) -> Extraction:
    files = [dataset.file(row) for row in range(len(dataset))]
    return extract(files, pipeline, dataset.faces, change, dataset.bounds)
