"""A read-only table of text, which copies to the clipboard."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from faceprior.data.tables import inert
from faceprior_gui import theme
from faceprior_gui.widgets.basics import tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
HEADER_PADDING = 18  # pixels, as in the style sheet


class _Cells(QAbstractTableModel):
    header: Sequence[str] = ()
    titles: Sequence[str] = ()  # the header as it is shown, perhaps on two lines
    rows: Sequence[Sequence[object]] = ()
    colours: Sequence[theme.Colour] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.header)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return str(self.rows[index.row()][index.column()])
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self.data(index))
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0 and self.colours:
            return theme.icon("circle-fill", self.colours[index.row()])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self.header[section])
        return self.titles[section] if role == Qt.ItemDataRole.DisplayRole else None


class Table(QTableView):
    """Emits `picked` with the row that the user moves to. Its columns share the width, and never scroll."""

    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells = _Cells(self)
        self._choosing = False
        self._stretched = -1  # the column that gets the spare room
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(self.iconSize().scaled(10, 10, Qt.AspectRatioMode.IgnoreAspectRatio))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setResizeContentsPrecision(30)
        header.setMinimumSectionSize(1)
        header.setHighlightSections(False)
        self.selectionModel().selectionChanged.connect(self._moved)

    def fill(
        self, header: Sequence[str], rows: Sequence[Sequence[object]], colours: Sequence[theme.Colour] = ()
    ) -> None:
        """`colours` puts a dot before each row."""
        self.cells.beginResetModel()
        self.cells.header, self.cells.rows, self.cells.colours = header, rows, colours
        self.cells.titles = header
        self.cells.endResetModel()
        self._share_width()

    def stretch_first_column(self) -> None:
        """Give the spare room to the first column instead of the last."""
        self._stretched = 0
        self._share_width()

    def choose(self, row: int) -> None:
        """Mark a row without emitting `picked`."""
        self._choosing = True
        self.selectRow(row)
        self._choosing = False

    def sizeHint(self) -> QSize:
        return QSize(160, 90)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            text = io.StringIO()
            csv.writer(text, "excel-tab").writerows(
                map(inert, row) for row in [self.cells.header, *self.cells.rows]
            )
            QGuiApplication.clipboard().setText(text.getvalue())
        else:
            super().keyPressEvent(event)

    def _share_width(self) -> None:
        """Short of room, the header takes two lines, and then the widest columns give way."""
        if not self.cells.header:
            return
        header = self.horizontalHeader()
        room = self.viewport().width()
        sections = range(len(self.cells.header))
        needs = np.array([self.sizeHintForColumn(section) for section in sections])
        for titles in (self.cells.header, [_on_two_lines(title) for title in self.cells.header]):
            measure = header.fontMetrics().horizontalAdvance
            widths = np.maximum(needs, [max(map(measure, t.split("\n"))) + HEADER_PADDING for t in titles])
            if widths.sum() <= room:
                break
        while widths.sum() > max(room, len(widths)):
            widths[widths.argmax()] -= 1
        widths[self._stretched] += max(0, room - widths.sum())
        titles = [self._elided(title, width) for title, width in zip(titles, widths.tolist(), strict=True)]
        if titles != self.cells.titles:
            self.cells.titles = titles
            self.cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, sections[-1])
        for section in sections:
            header.resizeSection(section, int(widths[section]))

    def _elided(self, title: str, width: int) -> str:
        """Line by line. Qt would measure both as one, and drop the second."""
        elide, room = self.horizontalHeader().fontMetrics().elidedText, width - HEADER_PADDING + 1
        return "\n".join(elide(line, Qt.TextElideMode.ElideRight, room) for line in title.split("\n"))

    def _moved(self) -> None:
        if (rows := self.selectionModel().selectedRows()) and not self._choosing:
            self.picked.emit(rows[0].row())


def _on_two_lines(title: str) -> str:
    """Broken at the space that is nearest to its middle."""
    spaces = [at for at, letter in enumerate(title) if letter == " "]
    at = min(spaces, key=lambda at: abs(2 * at - len(title)), default=None)
    return title if at is None else f"{title[:at]}\n{title[at + 1 :]}"
