"""The user's actions as edits. Each keeps the names that were given, and what it implies about two people."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from faceprior.data.dataset import Dataset
from faceprior.study.people.names import fresh_names, is_numbered
from faceprior.study.tracking import edits
from faceprior.study.tracking.edits import NOBODY, Edit


def surviving_name(dataset: Dataset, people: list[str]) -> str:
    """A real name before a numbered one, and then that of the person with the most faces."""
    names, sizes = np.unique(dataset.identities[np.isin(dataset.identities, people)], return_counts=True)
    size = dict(zip(names.tolist(), sizes.tolist(), strict=True))
    return min(people, key=lambda name: (is_numbered(name), -size[name]))


def merge(dataset: Dataset, people: list[str]) -> Edit:
    rows = np.flatnonzero(np.isin(dataset.identities, people))
    return edits.assign(dataset, rows, surviving_name(dataset, people), "Merge")


def move(dataset: Dataset, rows: ArrayLike, person: str) -> Edit:
    """Give faces to a person, old or new. All of a named person's faces bring the name to a numbered one."""
    if person == NOBODY:
        return edits.set_aside(dataset, rows)
    rows = np.asarray(rows)
    leaving = set(dataset.identities[rows].tolist()) - {person}
    emptied = leaving - set(np.delete(dataset.identities, rows).tolist()) - {NOBODY}
    if is_numbered(person) and (named := sorted(name for name in emptied if not is_numbered(name))):
        rows = np.union1d(rows, np.flatnonzero(dataset.identities == person))
        person = surviving_name(dataset, named)
    return _parting(dataset, edits.assign(dataset, rows, person, "Merge" if emptied == leaving else "Move"))


def split(dataset: Dataset, rows: ArrayLike, name: str | None = None) -> Edit:
    """Make the faces a person of their own."""
    name = edits.spelled(dataset, name or fresh_names(dataset.identities, 1)[0])
    return _parting(dataset, edits.assign(dataset, rows, name, "Split"))


def _parting(dataset: Dataset, edit: Edit) -> Edit:
    """Note that the faces are not the people whom they leave, so that nobody asks to bring them back."""
    staying = np.delete(np.arange(len(dataset)), edit.rows)
    witness = dict(zip(dataset.identities[staying].tolist(), staying.tolist(), strict=True))
    moves = zip(
        edit.rows.tolist(), dataset.identities[edit.rows].tolist(), edit.identities.tolist(), strict=True
    )
    pairs = ((row, witness[old]) for row, old, new in moves if old in witness and old not in (NOBODY, new))
    return replace(edit, apart=frozenset((min(pair), max(pair)) for pair in pairs))
