"""A set of labelled faces, as photos or as feature vectors."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.stored import stored


@stored
@dataclass(frozen=True)
class Skipped:
    """A file that is of no use, and why."""

    path: str
    reason: str


@stored
@dataclass(frozen=True, eq=False)
class Dataset:
    """One row for each image. An image without a face keeps its row, so that it counts as an error."""

    source: str  # what the user opened, as an absolute path
    root: str  # the folder that `paths` start from
    paths: Array  # (n,) text, with forward slashes
    identities: Array  # (n,) text
    conditions: dict[str, Array] = field(default_factory=dict)  # column -> (n,) text
    skipped: tuple[Skipped, ...] = ()
    features: Array | None = None  # (n, D) float32; None until they are extracted
    mirrored: Array | None = None  # (n, D), the features of the mirror images
    found: Array | None = None  # (n,) bool, set with `features`; False where a row holds no face
    feature_name: str | None = None  # None for features from elsewhere
    aligner: str | None = None
    origin: str | None = None  # for a feature file, the `source` that it was extracted from
    _doubts: Array | None = None  # follows `features`, and like them stays out of study files

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def name(self) -> str:
        return Path(self.source).name

    @property
    def doubts(self) -> Array:
        """(n,) how many doubts there are about each face, such as that it is tiny."""
        return np.zeros(len(self), int) if self._doubts is None else self._doubts

    def file(self, row: int) -> Path:
        return Path(self.root, self.paths[row])

    def subset(self, rows: Array) -> Self:
        """The rows that an index array or a mask picks."""

        def pick(column: Array | None) -> Array | None:
            return None if column is None else column[rows]

        return replace(
            self,
            paths=self.paths[rows],
            identities=self.identities[rows],
            conditions={name: column[rows] for name, column in self.conditions.items()},
            features=pick(self.features),
            mirrored=pick(self.mirrored),
            found=pick(self.found),
            _doubts=pick(self._doubts),
        )

    def view_column(self) -> str | None:
        """The first condition with few enough values to serve as views, such as pose."""
        return next((name for name, c in self.conditions.items() if 2 <= len(np.unique(c)) <= 16), None)
