"""A set of faces, as photos or as feature vectors."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.layout import Layout
from faceprior.data.which_face import WhichFace


@dataclass(frozen=True)
class Skipped:
    """A file that is of no use, and why."""

    path: str
    reason: str


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """What one pipeline, or a file from elsewhere, says of each row of a dataset."""

    vectors: Array  # (n, D) float32, zero where a row holds no face
    mirrored: Array | None = None  # (n, D), of the mirror images
    name: str | None = None  # None for features from elsewhere
    aligner: str | None = None
    doubts: Array | None = None  # (n,) how many doubts there are about each face, such as that it is tiny
    lengths: Array | None = None  # (n,) of each embedding, before it was made a unit vector
    version: str | None = None  # the `Pipeline.version` that made them, where that is known
    image_shape: tuple[int, ...] | None = None  # (h, w) or (h, w, 3), where the vectors are a file's pixels
    bounds: Array | None = None  # (n,) text: where the aligner found each face
    blurred: Array | None = None  # (n,) bool: whether blur is among its doubts

    def subset(self, rows: Array) -> Self:
        return replace(self, **_arrays_at(self, rows))


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row for each face. An image without a face keeps its row, so that it counts as an error."""

    source: str  # what the user opened, as an absolute path
    root: str  # the folder that `paths` start from
    paths: Array  # (n,) text, with forward slashes
    identities: Array  # (n,) text; "" where nobody is named
    conditions: dict[str, Array] = field(default_factory=dict)  # column -> (n,) text
    skipped: tuple[Skipped, ...] = ()
    features: FeatureSet | None = None  # None until they are extracted
    found: Array | None = None  # (n,) bool, set with `features`; False where a row holds no face
    origin: str | None = None  # for a feature file, the `source` that it was extracted from
    faces: Array | None = None  # (n,) which face of its photo each row is, from 1; None where all are 1
    layout: Layout = field(default_factory=Layout)  # as the user stated it
    tables: tuple[str, ...] = ()  # the files other than photos that it was read from
    rule: str = ""  # how it was read, in words
    guessed: str = ""  # what was taken to name the people, where neither the user nor the file said
    warnings: tuple[str, ...] = ()
    bounds: Array | None = None  # (n,) text: where a row's face is, or "". It counts before `faces`

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def name(self) -> str:
        return Path(self.source).name

    @property
    def labelled(self) -> bool:
        """Whether any row names a person."""
        return bool((self.identities != "").any())

    @property
    def has_paths(self) -> bool:
        """False where a file of features names no photos, and its rows are "row 1", "row 2" and so on."""
        return len(self) > 0 and not re.fullmatch(r"row \d+", self.paths[0])

    @property
    def lists_beside(self) -> list[str]:
        """The skipped files that could be lists of labels."""
        return [file.path for file in self.skipped if file.path.lower().endswith((".txt", ".csv", ".tsv"))]

    @property
    def face_numbers(self) -> Array:
        return np.ones(len(self), int) if self.faces is None else self.faces

    @property
    def face_bounds(self) -> Array:
        return np.full(len(self), "") if self.bounds is None else self.bounds

    @property
    def known_bounds(self) -> Array:
        """`face_bounds`, and for a row without any, those of the face that was described."""
        seen = self.features.bounds if self.features else None
        return self.face_bounds if seen is None else np.where(self.face_bounds == "", seen, self.face_bounds)

    @property
    def keys(self) -> Array:
        """A name for each row: its path, or `path#2` for the second face of a photo."""
        if self.faces is None:
            return self.paths
        return np.where(self.faces == 1, self.paths, np.char.add(self.paths, np.char.mod("#%d", self.faces)))

    @property
    def described(self) -> FeatureSet:
        """The features, for work that needs them."""
        if self.features is None:
            raise InputError(f"{self.name} has no features yet. Write them with 'faceprior extract'.")
        return self.features

    @property
    def feature_name(self) -> str | None:
        return self.features.name if self.features else None

    @property
    def aligner(self) -> str | None:
        return self.features.aligner if self.features else None

    @property
    def doubts(self) -> Array:
        doubts = self.described.doubts
        return np.zeros(len(self), int) if doubts is None else doubts

    @property
    def blurred(self) -> Array:
        blurred = self.described.blurred
        return np.zeros(len(self), bool) if blurred is None else blurred

    def key(self, row: int) -> str:
        """One of `keys`."""
        face = self.which_face(row).number
        return f"{self.paths[row]}#{face}" if face > 1 else str(self.paths[row])

    def which_face(self, row: int) -> WhichFace:
        number = 1 if self.faces is None else int(self.faces[row])
        return WhichFace(number, "" if self.bounds is None else str(self.bounds[row]))

    def image(self, row: int) -> Array | None:
        """A row of a stack of images, as (h, w) or (h, w, 3) uint8 with its range stretched."""
        shape = self.features.image_shape if self.features else None
        if shape is None or shape[2:] not in ((), (3,)):
            return None
        levels = self.described.vectors[row].reshape(shape)
        return np.rint(255 * (levels - levels.min()) / (np.ptp(levels) or 1)).astype(np.uint8)

    def file(self, row: int) -> Path:
        return Path(self.root, self.paths[row])

    def subset(self, rows: Array) -> Self:
        """The rows that an index array or a mask picks."""
        conditions = {name: column[rows] for name, column in self.conditions.items()}
        features = self.features and self.features.subset(rows)
        return replace(self, conditions=conditions, features=features, **_arrays_at(self, rows))

    def view_column(self) -> str | None:
        """The first condition with few enough values to serve as views, such as pose."""
        most = min(16, max(2, len(self) - 1))
        return next((name for name, c in self.conditions.items() if 2 <= len(np.unique(c)) <= most), None)


def _arrays_at(columns: FeatureSet | Dataset, rows: Array) -> dict[str, Any]:
    return {name: value[rows] for name, value in vars(columns).items() if isinstance(value, np.ndarray)}
