"""Reading a study's dataset again: what has changed, with each face kept in its row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.study.tracking.edits import Labels, other_faces, put

GONE = ""  # the digest of a row that the source no longer has


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A dataset with the labels that its source gave, and the digest of each row's photo or features."""

    dataset: Dataset
    digests: Array | None

    @property
    def present(self) -> Array:
        return np.ones(len(self.dataset), bool) if self.digests is None else self.digests != GONE


def in_rows_of(old: Dataset, fresh: Dataset) -> tuple[Dataset, Array]:
    """`fresh` in the rows of `old`, to which runs and edits refer, and a mask of the rows that it lacks.

    Those keep their old labels. New faces come last.
    """
    has_labels = fresh.layout.identity != ""
    places = _places(old.keys, fresh.keys) if has_labels else _places(old.paths, fresh.paths, shared=True)
    added = np.setdiff1d(np.arange(len(fresh)), places)
    rowless = set() if has_labels else set(fresh.paths[added].tolist())
    faceless = [file for file in old.skipped if file.path in rowless]  # grouping found no face in them
    added = added[~np.isin(fresh.paths[added], [file.path for file in faceless])]
    order = np.concatenate([places, added])
    gone = order < 0
    merged = fresh if np.array_equal(order, np.arange(len(fresh))) else fresh.subset(order)
    own = gone if has_labels else np.arange(len(order)) < len(old)
    blank = np.full(len(old), "")
    return replace(
        merged,
        skipped=(*merged.skipped, *faceless),
        paths=_keeping(old.paths, merged.paths, gone),
        identities=_keeping(old.identities, merged.identities, own),
        faces=_faces(_keeping(old.face_numbers, merged.face_numbers, own)),
        bounds=_bounds(_keeping(old.face_bounds, merged.face_bounds, own)),
        conditions={
            name: _keeping(old.conditions.get(name, blank), column, gone)
            for name, column in merged.conditions.items()
        },
    ), gone


def with_edits(fresh: Dataset, as_read: Dataset, edited: Dataset) -> Dataset:
    """`fresh`, with the labels that the user changed from `as_read` to `edited`."""
    renamed, rechosen = as_read.identities != edited.identities, other_faces(as_read, edited)
    return Labels(
        _keeping(edited.identities, fresh.identities, renamed),
        _faces(_keeping(edited.face_numbers, fresh.face_numbers, rechosen)),
        _bounds(_keeping(edited.face_bounds, fresh.face_bounds, rechosen)),
    ).on(fresh)


def changes(old: Snapshot, new: Snapshot, photos: bool) -> tuple[str, ...]:
    """Phrases such as "1 label changed (s01/01.png)". `new` has the rows of `old`, and perhaps more."""
    before, after, n = old.dataset, new.dataset, len(old.dataset)
    was_there = np.pad(old.present, (0, len(after) - n))
    both = (was_there & new.present)[:n]
    item = "photo" if photos else "row"
    found = {
        f"{item}{{s}} added": new.present & ~was_there,
        f"{item}{{s}} removed": was_there & ~new.present,
        "label{s} changed": both & (before.identities != after.identities[:n]),
        "face{s} moved": both & (before.face_bounds != after.face_bounds[:n]),
    }
    if old.digests is not None and new.digests is not None:
        content = "photo{s} changed" if photos else "row{s} with other features"
        found[content] = both & (old.digests != new.digests[:n])
    phrases = [_counted(what, after.keys[np.flatnonzero(rows)]) for what, rows in found.items() if rows.any()]
    for name in before.conditions | after.conditions:
        if (name in before.conditions) != (name in after.conditions):
            phrases.append(f"the column {name} {'added' if name in after.conditions else 'removed'}")
        elif len(rows := np.flatnonzero(both & (before.conditions[name] != after.conditions[name][:n]))):
            phrases.append(f"{name} of {_counted(item + '{s} changed', after.keys[rows])}")
    return tuple(phrases)


def _counted(what: str, keys: Array) -> str:
    several = len(keys) > 1
    return f"{len(keys):,} {what.format(s='s' * several)} ({keys[0]}{', …' * several})"


def _places(old: Array, new: Array, shared: bool = False) -> Array:
    """Where each of `old` is in `new`, or -1. Names that repeat are matched in order, unless `shared`."""

    def numbered(names: Array) -> list[tuple[str, int]]:
        turns: dict[str, Iterator[int]] = defaultdict(count)
        return [(name, 0 if shared else next(turns[name])) for name in names.tolist()]

    if np.array_equal(old, new):
        return np.arange(len(old))
    place = {name: row for row, name in enumerate(numbered(new))}
    return np.array([place.get(name, -1) for name in numbered(old)], int)


def _keeping(old: Array, new: Array, kept: Array) -> Array:
    """`new`, with the values of `old` where they are `kept`. It is `old` itself where nothing differs."""
    rows = np.flatnonzero(kept)
    merged = put(new, rows, old[rows])
    return old if np.array_equal(old, merged) else merged


def _faces(numbers: Array) -> Array | None:
    return None if (numbers == 1).all() else numbers


def _bounds(bounds: Array) -> Array | None:
    return None if (bounds == "").all() else bounds
