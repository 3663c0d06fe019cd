"""One chosen face in one photo, ready to be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import FeatureSet
from faceprior.faces.face import BLURRED, Face
from faceprior.faces.photo import Photo, PhotoSource, read_photo
from faceprior.faces.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class FaceSample:
    name: str  # for messages
    photo: Photo
    pipeline: Pipeline
    faces: list[Face]  # all in the photo, the large central one first
    chosen: int
    crop: Array
    features: Array  # (1, D)
    length: float  # of a network's embedding

    @classmethod
    def read(cls, source: PhotoSource, pipeline: Pipeline, chosen: int = 0, label: str = "the photo") -> Self:
        """A file is named by its path, and any other source by `label`."""
        name = str(source) if isinstance(source, str | PathLike) else label
        return cls.of(read_photo(source), name, pipeline, chosen)

    @classmethod
    def of(cls, photo: Photo, name: str, pipeline: Pipeline, chosen: int = 0) -> Self:
        return cls._described(name, photo, pipeline, _faces_in(photo, name, pipeline), chosen)

    @property
    def face(self) -> Face:
        return self.faces[self.chosen]

    def choose(self, chosen: int) -> Self:
        """Another face of the same photo."""
        return self._described(self.name, self.photo, self.pipeline, self.faces, chosen)

    def without_photo(self) -> Self:
        """Small enough to keep by the thousand, for its own pipeline alone."""
        return replace(self, photo=Photo(self.crop))

    def everyone(self) -> list[Self]:
        """Every face of the photo."""
        return [self if n == self.chosen else self.choose(n) for n in range(len(self.faces))]

    def through(self, pipeline: Pipeline) -> Self:
        """The same face as another pipeline sees it."""
        if pipeline == self.pipeline:
            return self
        if pipeline.aligner == self.pipeline.aligner:
            return self._described(self.name, self.photo, pipeline, self.faces, self.chosen)
        faces = _faces_in(self.photo, self.name, pipeline)
        gaps = [np.linalg.norm(f.landmarks.mean(axis=0) - self.face.landmarks.mean(axis=0)) for f in faces]
        if min(gaps) > max(self.face.box[2:]) / 2:
            raise InputError(f"The aligner {pipeline.aligner} misses this face in {self.name}. Use another.")
        return self._described(self.name, self.photo, pipeline, faces, int(np.argmin(gaps)))

    @property
    def notes(self) -> list[str]:
        """Which face was used, where there was a choice."""
        which = f"face {self.chosen + 1}" if self.chosen else "the large central one"
        return [f"{self.name} shows {len(self.faces)} faces, and {which} was used."] * (len(self.faces) > 1)

    @classmethod
    def _described(cls, name: str, photo: Photo, pipeline: Pipeline, faces: list[Face], chosen: int) -> Self:
        if not 0 <= chosen < len(faces):
            raise InputError(f"{name} has no face number {chosen + 1}. Choose from 1 to {len(faces)}.")
        crop = pipeline.crop(photo, faces[chosen])
        features, lengths = pipeline.embed([crop])
        return cls(name, photo, pipeline, faces, chosen, crop, features, lengths.item())


def features_of(samples: Sequence[FaceSample]) -> FeatureSet:
    return FeatureSet(
        np.concatenate([sample.features for sample in samples]),
        doubts=np.array([len(sample.face.doubts) for sample in samples]),
        lengths=np.array([sample.length for sample in samples]),
        blurred=np.array([BLURRED in sample.face.doubts for sample in samples]),
    )


def _faces_in(photo: Photo, name: str, pipeline: Pipeline) -> list[Face]:
    if faces := pipeline.find(photo):
        return faces
    raise InputError(f"No face was found in {name}. Use a photo in which the face is larger and clearer.")
