"""The faces that a quality model learns from: a dataset's own, and copies of them in random settings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.random import Generator

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.dataset import Dataset
from faceprior.faces.damage import Setting, random_setting
from faceprior.faces.describing import describe_photos
from faceprior.faces.face import Face
from faceprior.faces.photo import read_photo
from faceprior.faces.pipeline import Pipeline

AS_IT_IS = -1  # in place of the number of a setting
STAGE = "Damaging copies of photos"


@dataclass(frozen=True, eq=False)
class Sample:
    """Faces, each made from one row of a dataset."""

    vectors: Array  # (n, D)
    lengths: Array  # (n,)
    blurred: Array  # (n,)
    people: Array  # (n,) names
    rows: Array  # (n,) of the dataset. Two faces from one row are never paired
    settings: Array  # (n,) numbers

    @classmethod
    def of(cls, dataset: Dataset, rows: Array) -> Self:
        """These rows as they are."""
        features = dataset.described
        assert features.lengths is not None
        undamaged = np.full(len(rows), AS_IT_IS)
        described = features.vectors[rows], features.lengths[rows], dataset.blurred[rows]
        return cls(*described, dataset.identities[rows], rows, undamaged)

    @classmethod
    def joined(cls, samples: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in samples), strict=True)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, picked: Array) -> Self:
        return type(self)(*(column[picked] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Sitting:
    """Some rows of a dataset, to be put in one setting."""

    setting: Setting
    rows: Array


def random_sittings(
    identities: Array,
    rows: Array,
    shape: tuple[int, int, int],
    rng: Generator,
    without: Collection[str] = (),
) -> list[Sitting]:
    """`shape` counts the sittings, the people in each, and the photos of each of them, drawn from `rows`."""
    count, people, photos = shape
    rows = rows[np.argsort(identities[rows], kind="stable")]
    albums = np.split(rows, np.unique(identities[rows], return_index=True)[1][1:])
    if len(full := [album for album in albums if len(album) >= photos]) >= people:
        albums = full

    def guests() -> Array:
        invited = rng.permutation(len(albums))[:people]
        return np.concatenate([rng.permutation(albums[person])[:photos] for person in invited])

    return [Sitting(random_setting(rng, without), guests()) for _ in range(count)]


def in_settings(dataset: Dataset, pipeline: Pipeline, sittings: Sequence[Sitting]) -> Sample:
    """The faces of each sitting in turn, with the sittings numbered from 0."""
    rows = np.concatenate([sitting.rows for sitting in sittings])
    crops = _crops(dataset, np.unique(rows), pipeline)
    items = ((sitting.setting, [crops[row] for row in sitting.rows]) for sitting in sittings)
    described = []
    for done, part in enumerate(parallel_map(partial(_described, pipeline), items, threads=True)):
        report(STAGE, done, len(sittings))
        described.append(part)
    vectors, lengths, blurred = map(np.concatenate, zip(*described, strict=True))
    numbers = np.repeat(np.arange(len(sittings)), [len(sitting.rows) for sitting in sittings])
    return Sample(vectors, lengths, blurred, dataset.identities[rows], rows, numbers)


def _crops(dataset: Dataset, rows: Array, pipeline: Pipeline) -> dict[int, Array]:
    landmarks = describe_photos(dataset.subset(rows), pipeline).landmarks
    files = zip(map(dataset.file, rows), landmarks, strict=True)
    crops = {}
    for row, crop in zip(rows, parallel_map(partial(_crop, pipeline), files, threads=True), strict=True):
        report(STAGE)
        crops[row] = crop
    return crops


def _crop(pipeline: Pipeline, item: tuple[Path, Array]) -> Array:
    file, landmarks = item
    return pipeline.crop(read_photo(file), Face((0, 0, 0, 0), landmarks))


def _described(pipeline: Pipeline, item: tuple[Setting, list[Array]]) -> tuple[Array, Array, Array]:
    setting, crops = item
    damaged = [setting(crop, pipeline.frame.template) for crop in crops]
    return *pipeline.embed(damaged), np.array(list(map(pipeline.is_blurred, damaged)))
