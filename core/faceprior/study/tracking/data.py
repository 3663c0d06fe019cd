"""A dataset that is known by its content, with the user's edits of its labels."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import is_among, protecting, stamp
from faceprior.data.dataset import Dataset
from faceprior.data.fingerprint import row_digests
from faceprior.data.labels import write_labels
from faceprior.data.layout import Layout
from faceprior.data.loading import is_dataset_file, load_dataset
from faceprior.study.tracking import rereading
from faceprior.study.tracking.edits import NOBODY, Edit, Labels, RowPair, other_faces
from faceprior.study.tracking.rereading import GONE, Snapshot

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TrackedData:
    """The data of a `Study`.

    Attributes
    ----------
    dataset : Dataset
        With the user's edits, and the features last extracted. Once a run or an edit refers to its rows,
        each face keeps its row, even if the source loses it.
    has_photos : bool
        False for a feature file.
    picked : bool
        Whether it is a few photos that the user picked, and not the whole of their folder.
    digests : array or None
        Of each row's photo or features, when they were last read.
    as_read : Labels or None
        The source's own labels, once any has been edited.
    apart : tuple of pairs of rows
        Faces that the user has said are two people.
    changes : tuple of str
        What had changed in the source, the last time that anything had.
    """

    dataset: Dataset
    has_photos: bool
    picked: bool = False
    digests: Array | None = None
    as_read: Labels | None = None
    apart: tuple[RowPair, ...] = ()
    changes: tuple[str, ...] = ()
    _stamps: tuple = ()  # of a feature file when it was read, which spare reading it again

    @classmethod
    def read(cls, path: str | Path, layout: Layout) -> Self:
        dataset = load_dataset(path, layout)
        return cls(dataset, dataset.features is None, _stamps=_stamps(dataset))

    @classmethod
    def of_photos(cls, photos: Sequence[Path]) -> Self:
        """Of loose photos, with no labels."""
        files = sorted({photo.absolute() for photo in photos})
        root = Path(os.path.commonpath([file.parent for file in files]))
        return cls(_loose(root, [file.relative_to(root).as_posix() for file in files]), True, picked=True)

    def with_data_of(self, other: "TrackedData") -> Self:
        return replace(self, **{each.name: vars(other)[each.name] for each in fields(TrackedData)})

    @property
    def data_is_missing(self) -> bool:
        return not Path(self.dataset.source).exists()

    @property
    def present(self) -> Array:
        """(n,) False for the rows that the source no longer has."""
        return self._snapshot.present

    @property
    def named(self) -> Array:
        """(n,) the rows that are present and belong to a person."""
        return self.present & (self.dataset.identities != NOBODY)

    @cached_property
    def content(self) -> str:
        """A digest of the labels, and then one of the photos or features, once those have been read."""
        data, rows = self.dataset, self.named
        labels = [data.keys, data.identities, *(data.conditions[name] for name in sorted(data.conditions))]
        labels += [data.face_bounds] * bool(self.has_photos and any(data.face_bounds[rows]))
        faces = "" if self.digests is None else _digest([self.digests[rows]])
        return _digest(column[rows] for column in labels) + faces

    def reads(self, file: Path) -> bool:
        """Whether an existing file is part of the dataset."""
        return is_part_of(file, self.dataset)

    def edited(self, edit: Edit) -> Self:
        """With an edit of `faceprior.study.tracking.edits`. Runs made before it are then of earlier data."""
        apart = tuple(sorted(edit.apart.union(self.apart) - edit.not_apart))
        as_read = self.as_read or Labels.of(self.dataset)
        return replace(self, dataset=edit.applied(self.dataset), as_read=as_read, apart=apart)

    @property
    def has_own_labels(self) -> bool:
        """Whether its labels are other than its source's, through grouping or edits."""
        data, read = self.dataset, self._snapshot.dataset
        if data.layout.identity == "":
            return data.labelled
        return bool(((data.identities != read.identities) | other_faces(data, read)).any())

    def export_labels(self, path: str | Path) -> None:
        """Write a table of who is who, and where in each photo, which opens as a dataset from where it is."""
        with protecting(self.reads):
            write_labels(path, self.dataset.subset(self.named))

    def reread(self, path: str | Path, keep_rows: bool) -> Self:
        """With the data that is now at `path`. The edits stay, and so do features that still hold."""
        own, old = self.dataset, self._snapshot
        if own.features and self._stamps and str(path) == own.source and self._stamps == _stamps(own):
            return self if self.digests is not None else replace(self, digests=row_digests(own, photos=False))
        fresh = _loose(Path(path), own.paths.tolist()) if self.picked else load_dataset(path, own.layout)
        if self.has_photos != (fresh.features is None):
            raise not_its_data(path)
        read, gone = rereading.in_rows_of(old.dataset, fresh)
        digests = np.where(gone, GONE, row_digests(read, self.has_photos))
        if changes := rereading.changes(old, Snapshot(read, digests), self.has_photos):
            _log.warning("%s has changed: %s.", fresh.name, "; ".join(changes))
        if changes and not (keep_rows or self.as_read or own.layout.identity == ""):
            read, digests = fresh, row_digests(fresh, self.has_photos)
        data = rereading.with_edits(read, old.dataset, own) if self.as_read else read
        if data.found is not None:
            data = replace(data, found=data.found & (digests != GONE))
        elif own.features and not changes:
            data = replace(own, source=data.source, root=data.root, tables=data.tables)
        as_read = self.as_read and Labels.of(read)
        changes = changes or self.changes
        return replace(
            self, dataset=data, digests=digests, as_read=as_read, changes=changes, _stamps=_stamps(fresh)
        )

    @property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.as_read.on(self.dataset) if self.as_read else self.dataset, self.digests)


def is_part_of(file: Path, data: Dataset) -> bool:
    """Whether an existing file is one of a dataset's photos or tables."""
    if is_among(file, [data.source, *data.tables]):
        return True
    if not is_dataset_file(file):
        return False
    return file.resolve().is_relative_to(data.source) or is_among(file, map(data.file, range(len(data))))


def not_its_data(path: str | Path) -> InputError:
    return InputError(f"{path} does not hold this study's images. Choose the dataset it was made from.")


def _loose(root: Path, paths: list[str]) -> Dataset:
    there = np.array([path for path in dict.fromkeys(paths) if (root / path).is_file()])
    if not len(there):
        raise not_its_data(root)
    return Dataset(str(root), str(root), there, np.full(len(there), NOBODY), layout=Layout(identity=""))


def _stamps(dataset: Dataset) -> tuple:
    return tuple(map(stamp, [dataset.source, *dataset.tables])) if dataset.features else ()


def _digest(columns: Iterable[Array]) -> str:
    text = "\n".join("\t".join(column.tolist()) for column in columns)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
