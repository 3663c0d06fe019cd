"""The photos on the verify page, and the model that is asked about them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage

from faceprior.data.dataset import Dataset
from faceprior.verification.verifier import Verifier
from faceprior_gui.pages.verify.work import Shot, held_out_pair
from faceprior_gui.state import State

SHIPPED = "Shipped prior"


class Pair:
    """Follows the shared selection until the user gives photos, and again when a new pair is picked."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.sides: list[tuple[Shot, ...]] = [(), ()]
        self.faces: dict[Shot, int] = {}  # that were clicked since the last look
        self.is_example = False
        self._examples = 0
        self._model = SHIPPED
        self._followed: dict[str, object] = {"method": state.chosen_method}

    @property
    def from_features(self) -> bool:
        """Whether both sides are rows of a feature file."""
        return self._state.features_only and all(self.sides) and all(s.row is not None for s in self.shots)

    @property
    def shots(self) -> list[Shot]:
        return [shot for side in self.sides for shot in side]

    @property
    def models(self) -> dict[str, Verifier | None]:
        """Each model that can answer, by its name. None stands for the shipped prior."""
        state = self._state
        usable = state.run and state.study and (not state.features_only or state.study.is_data_of(state.run))
        trained = state.run.verifiers if state.run and usable else {}
        if self.from_features and trained:
            return dict(trained)
        opened = {state.opened_model[0].name: state.opened_model[1]} if state.opened_model else {}
        return {SHIPPED: None, **opened, **trained}

    @property
    def model(self) -> str:
        return next(
            name for name in (self._model, SHIPPED, self._state.method) if name and name in self.models
        )

    def choose_model(self, name: str) -> None:
        self._model = name
        if self._state.run and name in self._state.run.verifiers:
            self._state.choose_method(name)

    def give(self, place: int, photos: Sequence[Path | QImage], add: bool = False) -> None:
        """Put photos in place of a side's, or add them to it. An example that was on show leaves."""
        if self.is_example and not add:
            self.sides = [(), ()]
        self.is_example = False
        if not add:
            self.sides[place] = ()
        for photo in photos:
            shot = _shot_of(photo, self._state.dataset)
            if shot.row is None and shot.person and shot.name in {other.name for other in self.shots}:
                shot = replace(shot, name=f"{shot.person}/{shot.name}")
            self.sides[place] += (shot,)

    def remove(self, place: int, shot: Shot) -> None:
        self.sides[place], self.is_example = tuple(s for s in self.sides[place] if s is not shot), False

    @property
    def is_blank(self) -> bool:
        """Whether the user has given no photo."""
        return self.is_example or not self.shots

    @property
    def free_place(self) -> int:
        return 0 if self.is_example or not self.sides[0] else 1

    def show_example(self) -> None:
        """The next pair of people whom the run's models have not seen."""
        dataset, run = self._state.dataset, self._state.run
        if dataset and run and (rows := held_out_pair(dataset, run.test_rows, self._examples)):
            self._show_rows(dataset, rows)
            self.is_example = True
            self._examples += 1

    def follow(self) -> None:
        """Take over what has changed in the shared state."""
        state, dataset = self._state, self._state.dataset
        if self._is_new("dataset", dataset and (dataset.source, id(dataset.paths))):
            self.sides = [tuple(shot for shot in side if shot.row is None) for side in self.sides]
            self._examples = 0
            self._followed |= {"pair": None, "method": state.chosen_method}
        if self._is_new("pair", state.selection.pair) and dataset and state.selection.pair:
            self._show_rows(dataset, state.selection.pair)
            self.is_example = False
        if self._is_new("method", state.chosen_method):
            self._model = state.chosen_method
        if self._is_new("opened", state.opened_model) and state.opened_model:
            self._model = state.opened_model[0].name
        if not self.shots and not (state.study and state.study.data_is_missing):
            self.show_example()

    def _is_new(self, what: str, value: object) -> bool:
        old, self._followed[what] = self._followed.get(what), value
        return value != old

    def _show_rows(self, dataset: Dataset, rows: tuple[int, int]) -> None:
        self.sides = [(_shot_at(dataset, row),) for row in rows]


def _shot_at(dataset: Dataset, row: int) -> Shot:
    return Shot(
        dataset.key(row), dataset.file(row), row, str(dataset.identities[row]), dataset.which_face(row)
    )


def _shot_of(photo: Path | QImage, dataset: Dataset | None) -> Shot:
    if isinstance(photo, QImage):
        return Shot("the pasted photo", photo)
    path = photo.absolute()
    if dataset and path.is_relative_to(dataset.root):
        for row in np.flatnonzero(dataset.paths == path.relative_to(dataset.root).as_posix()):
            return _shot_at(dataset, int(row))
    return Shot(path.name, path, person=path.parent.name)
