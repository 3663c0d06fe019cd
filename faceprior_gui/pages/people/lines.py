"""A roster laid out as a table: each person has a line of faces after their name, or more when unfolded."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.diagnostics.findings import counted
from faceprior.study.people.roster import EMPTY, Roster
from faceprior_gui.widgets.basics import tip
from faceprior_gui.widgets.table import ROOT, Index

NO_NAME = "No name"


@dataclass(frozen=True)
class Cell:
    """A face, or in the first column a person, whose first face is then `row`."""

    person: int
    row: int
    is_name: bool
    hidden: int = 0  # in the last cell of a folded person, how many faces it stands for


class Lines(QAbstractTableModel):
    dataset: Dataset
    roster: Roster = EMPTY
    across = 2  # faces in a line
    unfolded: frozenset[str] = frozenset()
    _tops: Array = np.zeros(1, int)  # each person's first line, and then the number of lines

    def lay_out(self, roster: Roster, across: int, unfolded: frozenset[str]) -> None:
        self.beginResetModel()
        self.roster, self.across, self.unfolded = roster, across, unfolded
        heights = np.where([name in unfolded for name in roster.names], -(-roster.sizes // across), 1)
        self._tops = np.r_[0, heights.cumsum()]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return int(self._tops[-1])

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 + self.across

    def data(self, index: Index, role: int = 0) -> str | None:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        if (cell := self.cell(index)) is None:
            return None
        if cell.is_name:
            detail = counted(self.roster.sizes[cell.person], "face")
        else:
            detail = f"{cell.hidden:,} more faces" if cell.hidden else self.dataset.key(cell.row)
        text = f"{self.roster.names[cell.person] or NO_NAME}\n{detail}"
        return tip(text) if role == Qt.ItemDataRole.ToolTipRole else text

    def person_at(self, line: int) -> int:
        return int(np.searchsorted(self._tops, line, side="right")) - 1

    def lines_of(self, person: int) -> range:
        return range(self._tops[person], self._tops[person + 1])

    def overflows(self, person: int) -> bool:
        return bool(self.roster.sizes[person] > self.across)

    def is_folded(self, person: int) -> bool:
        return self.overflows(person) and self.roster.names[person] not in self.unfolded

    def cell(self, index: Index) -> Cell | None:
        if not index.isValid():
            return None
        person = self.person_at(index.row())
        faces, line = self.roster.faces(person), index.row() - self._tops[person]
        if index.column() == 0:
            return Cell(person, int(faces[0]), is_name=True)
        if (place := line * self.across + index.column() - 1) >= len(faces):
            return None
        is_rest = self.is_folded(person) and index.column() == self.across
        return Cell(person, int(faces[place]), False, int(len(faces) - place) * is_rest)

    def index_of(self, person: int, place: int | None) -> Index:
        """Of a person's face, which must not be folded away, or with None of their name."""
        line, column = (0, -1) if place is None else divmod(place, self.across)
        return self.index(int(self._tops[person] + line), column + 1)

    def nearest(self, line: int, column: int) -> Index:
        """The name or the visible face that is nearest to a place in the table."""
        line = min(max(line, 0), self.rowCount() - 1)
        person = self.person_at(line)
        if column <= 0:
            return self.index_of(person, None)
        shown = self.across - 1 if self.is_folded(person) else self.roster.sizes[person]
        place = (line - self._tops[person]) * self.across + min(column, self.across) - 1
        return self.index_of(person, int(min(place, shown - 1)))
