"""Edits of who is who. They live in a study, and never touch its photos or its table of labels.

Each function gives an `Edit`, for `Study.edited` or the window's `Workbench.edit`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset

NOBODY = ""  # the identity of a face that is neither trained on nor exported
RowPair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's person, and which face of its photo it is."""

    identities: Array
    faces: Array | None
    bounds: Array | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(dataset.identities, dataset.faces, dataset.bounds)

    def on(self, dataset: Dataset) -> Dataset:
        return replace(dataset, identities=self.identities, faces=self.faces, bounds=self.bounds)


@dataclass(frozen=True, eq=False)
class Edit:
    """New labels for some rows of a dataset.

    Attributes
    ----------
    title : str
        What Undo and Redo call it.
    rows, identities, faces, bounds : arrays of one length
        The rows, with the person, the face's number and the face's bounds that each gets.
    apart, not_apart : frozenset of pairs of rows
        Pairs that become known as two people, and pairs that no longer are.
    """

    title: str
    rows: Array
    identities: Array
    faces: Array
    bounds: Array
    apart: frozenset[RowPair] = frozenset()
    not_apart: frozenset[RowPair] = frozenset()

    def applied(self, dataset: Dataset) -> Dataset:
        """The features describe the old faces, so they go where another is chosen."""
        named = replace(dataset, identities=put(dataset.identities, self.rows, self.identities))
        faces = put(dataset.face_numbers, self.rows, self.faces)
        bounds = put(dataset.face_bounds, self.rows, self.bounds)
        moved = replace(named, faces=faces, bounds=bounds, features=None, found=None)
        return moved if other_faces(dataset, moved).any() else named

    def inverse(self, dataset: Dataset, apart: Iterable[RowPair]) -> Self:
        """The edit that takes this one back, given what it is about to change."""
        return replace(
            self,
            identities=dataset.identities[self.rows],
            faces=dataset.face_numbers[self.rows],
            bounds=dataset.face_bounds[self.rows],
            apart=self.not_apart.intersection(apart),
            not_apart=self.apart.difference(apart),
        )


def put(column: Array, rows: Array, values: Array) -> Array:
    """A copy of `column` with `values` in `rows`, and room for longer text."""
    result = column.astype(np.result_type(column, values))
    result[rows] = values
    return result


def other_faces(a: Dataset, b: Dataset) -> Array:
    """(n,) the rows that stand for another face of their photo in `b` than in `a`."""
    return (a.face_numbers != b.face_numbers) | (a.face_bounds != b.face_bounds)


def assign(dataset: Dataset, rows: ArrayLike, identities: ArrayLike, title: str) -> Edit:
    """Give the rows one identity, or one each."""
    rows = np.asarray(rows, int).ravel()
    names = np.broadcast_to(np.asarray(identities, str), rows.shape)
    return Edit(title, rows, names, dataset.face_numbers[rows], dataset.face_bounds[rows])


def rename(dataset: Dataset, person: str, name: str) -> Edit:
    """A name that somebody else has, in whatever case, merges the two."""
    return assign(
        dataset, np.flatnonzero(dataset.identities == person), spelled(dataset, name, but=person), "Rename"
    )


def set_aside(dataset: Dataset, rows: ArrayLike) -> Edit:
    return assign(dataset, rows, NOBODY, "Set aside")


def tell_apart(dataset: Dataset, a: int, b: int) -> Edit:
    """Note that two rows show two people, so that the question is not asked again."""
    pair = int(min(a, b)), int(max(a, b))
    return replace(assign(dataset, [], NOBODY, "Not the same"), apart=frozenset([pair]))


def row_with_face(dataset: Dataset, row: int, face: int, found: Sequence[str]) -> int | None:
    """The row that stands for a face of `row`'s photo, numbered from 1 among the bounds that were `found`."""
    rows = np.flatnonzero(dataset.paths == dataset.paths[row]).tolist()
    return next((each for each in rows if dataset.which_face(each).among(found) == face - 1), None)


def choose_face(dataset: Dataset, row: int, face: int, found: Sequence[str] = ()) -> Edit:
    """Let a row stand for another face of its photo, from 1. A row that had that face gets this one's.

    `found` holds the bounds of the photo's faces, in the order in which `face` counts them.
    """
    found, numbers = found or [""] * face, dataset.face_numbers
    if (other := row_with_face(dataset, row, face, found)) is None:
        taken = numbers[(dataset.paths == dataset.paths[row]) & (np.arange(len(dataset)) != row)]
        rows, faces, bounds = [row], [taken.max() + 1 if face in taken else face], [found[face - 1]]
    else:
        rows, faces = [row, other], [numbers[other], numbers[row]]
        bounds = [found[face - 1], dataset.known_bounds[row]]
    return Edit("Choose face", np.array(rows), dataset.identities[rows], np.array(faces), np.array(bounds))


def spelled(dataset: Dataset, name: str, but: str = NOBODY) -> str:
    """A typed name without stray spaces, as the dataset spells it where it has it."""
    if not (name := " ".join(name.split())):
        raise InputError("A name cannot be empty. Type one, or set the faces aside.")
    people = sorted(set(dataset.identities.tolist()) - {but}, key=lambda person: person != name)
    return next((person for person in people if person.casefold() == name.casefold()), name)
