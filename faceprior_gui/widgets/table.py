"""A read-only table of text, which copies to the clipboard."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from faceprior.data.tables import inert
from faceprior_gui import theme
from faceprior_gui.widgets.basics import tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class _Cells(QAbstractTableModel):
    header: Sequence[str] = ()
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
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.header[section] if wanted and section < len(self.header) else None


class Table(QTableView):
    """Emits `picked` with the row that the user moves to."""

    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells = _Cells(self)
        self._choosing = False
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(self.iconSize().scaled(10, 10, Qt.AspectRatioMode.IgnoreAspectRatio))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setResizeContentsPrecision(30)
        header.setDefaultSectionSize(48)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        self.selectionModel().selectionChanged.connect(self._moved)

    def fill(
        self, header: Sequence[str], rows: Sequence[Sequence[object]], colours: Sequence[theme.Colour] = ()
    ) -> None:
        """`colours` puts a dot before each row."""
        self.cells.beginResetModel()
        self.cells.header, self.cells.rows, self.cells.colours = header, rows, colours
        self.cells.endResetModel()
        for section in range(len(header)):
            self.resizeColumnToContents(section)

    def stretch_first_column(self) -> None:
        """Give the spare room to the first column, whose text gives way where there is none."""
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.resizeColumnToContents(len(self.cells.header) - 1)

    def choose(self, row: int) -> None:
        """Mark a row without emitting `picked`."""
        self._choosing = True
        self.selectRow(row)
        self._choosing = False

    def sizeHint(self) -> QSize:
        return QSize(160, 90)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            text = io.StringIO()
            csv.writer(text, "excel-tab").writerows(
                map(inert, row) for row in [self.cells.header, *self.cells.rows]
            )
            QGuiApplication.clipboard().setText(text.getvalue())
        else:
            super().keyPressEvent(event)

    def _moved(self) -> None:
        if (rows := self.selectionModel().selectedRows()) and not self._choosing:
            self.picked.emit(rows[0].row())
