"""What can be done to the chosen faces, by button, key or menu."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.diagnostics.findings import counted
from faceprior.study.people import mending
from faceprior.study.people.names import is_numbered
from faceprior.study.tracking import edits
from faceprior.study.tracking.edits import NOBODY, Edit
from faceprior_gui.pages.people.listing import PeopleList
from faceprior_gui.pages.people.naming import NameEditor, PersonPicker
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets import button
from faceprior_gui.widgets.basics import shortcut


def command(page: QWidget, text: str, keys: str, act: Callable[[], object]) -> QAction:
    """An action whose keys work anywhere on the page, except while a text is typed."""
    action = shortcut(page, text, keys, act)
    action.setAutoRepeat(False)
    action.setShortcutVisibleInContextMenu(True)
    return action


def button_for(action: QAction, kind: str = "plain") -> QPushButton:
    """It follows the action, and its tooltip names the key."""

    def follow() -> None:
        result.setText(action.text())
        result.setEnabled(action.isEnabled())
        result.setToolTip(f"Key: {action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)}")

    result = button("", action.trigger, kind)
    action.changed.connect(follow)
    follow()
    return result


class Actions(QObject):
    """`apply` makes an edit and shows it. `likeness` says how much every face is like some rows."""

    def __init__(
        self,
        page: QWidget,
        people: PeopleList,
        thumbnails: Thumbnails,
        apply: Callable[[Edit], object],
        likeness: Callable[[Array], Array],
    ) -> None:
        super().__init__(page)
        self._page, self._list, self._thumbnails = page, people, thumbnails
        self._apply, self._likeness = apply, likeness
        self.editor = NameEditor(people.viewport())
        self.name = command(page, "Name", "F2", self._name)
        self.merge = command(page, "Merge…", "M", self._merge)
        self.move = command(page, "Move to…", "T", self._move)
        self.split = command(page, "Split off", "S", self._split)
        self.set_aside = command(page, "Set aside", "Del; Backspace", self._set_aside)
        self.unfold = command(page, "Show all faces", "E", people.toggle_fold)
        self.edits = [self.name, self.merge, self.move, self.split, self.set_aside]
        people.addActions([*self.edits, self.unfold])
        people.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.editor.toggled.connect(people.set_naming)
        people.entered.connect(self._name)
        people.dropped.connect(self._give)
        people.moved.connect(self._enable)
        self._enable()

    @property
    def _dataset(self) -> Dataset:
        return self._list.lines.dataset

    @property
    def _people(self) -> list[str]:
        """Those of the chosen faces."""
        rows = self._list.chosen
        return sorted(set(self._dataset.identities[rows].tolist()) - {NOBODY}) if len(rows) else []

    def _enable(self) -> None:
        cell, lines, rows, people = self._list.cell, self._list.lines, self._list.chosen, self._people
        is_everyone = len(people) == 1 and np.array_equal(
            np.sort(rows), np.flatnonzero(self._dataset.identities == people[0])
        )
        self.name.setEnabled(cell is not None)
        self.merge.setEnabled(bool(people))
        self.merge.setText("Merge" if len(people) > 1 else "Merge…")
        self.move.setEnabled(cell is not None)
        self.split.setEnabled(cell is not None and not is_everyone)
        self.set_aside.setEnabled(bool(people))
        self.unfold.setEnabled(cell is not None and lines.overflows(cell.person))
        self.unfold.setText(
            "Show fewer"
            if cell and self.unfold.isEnabled() and not lines.is_folded(cell.person)
            else "Show all faces"
        )

    def _name(self) -> None:
        if (cell := self._list.cell) is None:
            return
        lines = self._list.lines
        if (old := lines.roster.names[cell.person]) == NOBODY:
            self._move()
            return

        def rename(name: str) -> None:
            edit = edits.rename(self._dataset, old, name)
            if len(edit.rows) and edit.identities[0] != old:
                self._apply(edit)

        self._list.scrollTo(index := lines.index_of(cell.person, None))
        known = sorted(
            n for n in set(self._dataset.identities.tolist()) - {NOBODY, old} if not is_numbered(n)
        )
        self.editor.ask(self._list.visualRect(index), old, known, rename)

    def _merge(self) -> None:
        if len(people := self._people) > 1:
            self._apply(mending.merge(self._dataset, people))
        else:
            rows = np.flatnonzero(self._dataset.identities == people[0])
            self._pick(f"Merge {people[0]} with", rows, partial(self._give, rows), may_be_new=False)

    def _move(self) -> None:
        rows = self._list.chosen
        title = f"Move {counted(len(rows), 'face')} to"
        self._pick(title, rows, partial(self._give, rows), may_be_new=True)

    def _give(self, rows: Array, name: str) -> None:
        rows = self._list.lines.roster.with_unlisted(self._dataset, rows)
        if name == NOBODY or name in self._dataset.identities:
            self._apply(mending.move(self._dataset, rows, name))
        else:
            self._apply(mending.split(self._dataset, rows, name))

    def _split(self) -> None:
        rows = self._list.chosen
        self._apply(mending.split(self._dataset, rows))
        self._list.go_to(rows[0], name=True)

    def _set_aside(self) -> None:
        self._apply(edits.set_aside(self._dataset, self._list.chosen))

    def _pick(self, title: str, rows: Array, on_pick: Callable[[str], object], may_be_new: bool) -> None:
        """From everyone but the faces' own person, with the most alike first."""
        order = np.argsort(-self._likeness(rows), kind="stable")
        faces = order[np.sort(np.unique(self._dataset.identities[order], return_index=True)[1])]
        own = set(self._dataset.identities[rows].tolist())
        passed_over = {NOBODY} | (own if len(own) == 1 else set())
        entries = zip(self._dataset.identities[faces].tolist(), faces.tolist(), strict=True)
        people = [entry for entry in entries if entry[0] not in passed_over]
        PersonPicker(self._page, title, people, self._thumbnails, on_pick, may_be_new)
