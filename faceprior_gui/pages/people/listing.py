"""The list of people, with its cursor and its picked faces. Its cost depends on what is in view."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import (
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QTableView

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.study.people.roster import EMPTY, Roster
from faceprior_gui.pages.people.lines import Cell, Lines
from faceprior_gui.pages.people.painting import (
    LINE_HEIGHT,
    NAME_WIDTH,
    TILE_WIDTH,
    Emphasis,
    Painter,
    fold_area,
)
from faceprior_gui.thumbnails import Thumbnails, reduced
from faceprior_gui.widgets.table import Index
from faceprior_gui.widgets.tiles import TileView

_MIME = "application/x-faceprior-faces"  # never a file, which another program might move
Key, Modifier = Qt.Key, Qt.KeyboardModifier


class PeopleList(TileView):
    """Actions apply to `chosen`: the picked faces, or else the face or the person under the cursor."""

    moved = Signal()  # the cursor, or the picked faces
    entered = Signal()  # by Enter, or a double click on a name
    dropped = Signal(object, str)  # rows, on a person

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__("People", LINE_HEIGHT)
        self.lines, self.emphasis = Lines(self), Emphasis()
        self.is_used = False  # whether the user has moved the cursor
        self._thumbnails = thumbnails
        self._pressed_at: QPoint | None = None
        self._dragged: Array | None = None
        self.setModel(self.lines)
        self.setItemDelegate(Painter(self, self.lines, self.emphasis, thumbnails))
        self.setAcceptDrops(True)
        self.setAutoScrollMargin(LINE_HEIGHT // 2)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        thumbnails.loaded.connect(self.viewport().update)

    @property
    def cell(self) -> Cell | None:
        """Under the cursor."""
        return self.emphasis.cursor

    @property
    def chosen(self) -> Array:
        if self.emphasis.picked:
            return np.array(sorted(self.emphasis.picked))
        return self._faces_of(self.cell)

    def show_roster(self, dataset: Dataset, roster: Roster) -> None:
        """The cursor stays on its face, unless that has another name now. Then it stays in its place."""
        cell, old = self.cell, self.lines.roster
        stays = cell and cell.row < len(dataset) and dataset.identities[cell.row] == old.names[cell.person]
        self.lines.dataset = dataset
        self.emphasis.picked.intersection_update(roster.rows.tolist())
        self._lay_out(roster, self.lines.unfolded, cell if stays else None)

    def clear(self) -> None:
        self.emphasis.picked.clear()
        self._lay_out(EMPTY, frozenset(), None)
        self.is_used = False

    def start_over(self) -> None:
        """Back to the top, with nothing picked or unfolded."""
        self.emphasis.picked.clear()
        self._lay_out(self.lines.roster, frozenset(), None)
        self.is_used = False
        if len(self.lines.roster):
            self._put_cursor(self.lines.index_of(0, None))

    def go_to(self, row: int, *, name: bool = False) -> None:
        """Put the cursor on a face, or on the name of its person."""
        if found := self.lines.roster.locate(row):
            person, place = found
            if not name and self.lines.is_folded(person) and place >= self.lines.across - 1:
                self._fold(person)
            self._put_cursor(self.lines.index_of(person, None if name else place))

    def toggle_fold(self) -> None:
        if self.cell:
            self._fold(self.cell.person)

    def set_naming(self, is_naming: bool) -> None:
        self.emphasis.is_naming = is_naming
        self.viewport().update()

    def unpick(self) -> None:
        self.emphasis.picked.clear()
        self._announce()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cell, key = self.cell, event.key()
        if cell is None:
            event.ignore()
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.entered.emit()
        elif key == Key.Key_Escape:
            self.unpick()
        elif key == Key.Key_Space:
            self._toggle(self._faces_of(cell))
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._toggle(self.lines.roster.faces(cell.person))
        elif (index := self._step(key, cell)) is not None:
            self._move(index, extend=bool(event.modifiers() & Modifier.ShiftModifier))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, before = event.position().toPoint(), self.cell
        index: Index = self.indexAt(point)
        if not index.isValid():
            self.unpick()
            return
        index = index if self.lines.cell(index) else self.lines.nearest(index.row(), 0)
        cell, fold = self.lines.cell(index), fold_area(QRectF(self.visualRect(index)))
        assert cell is not None
        self.is_used, faces = True, self._faces_of(cell)
        if cell.hidden or (cell.is_name and self.lines.overflows(cell.person) and fold.contains(point)):
            self._fold(cell.person)
            return
        if event.modifiers() & Modifier.ControlModifier:
            if not self.emphasis.picked and before and before.is_name == cell.is_name and before != cell:
                self._toggle(self._faces_of(before))
            self._toggle(faces)
        elif not (event.modifiers() & Modifier.ShiftModifier or self._are_picked(faces)):
            self.emphasis.picked.clear()
        self._move(index, extend=bool(event.modifiers() & Modifier.ShiftModifier), scroll=False)
        self._pressed_at = point if event.button() == Qt.MouseButton.LeftButton else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is not None and not event.modifiers():
            self.unpick()
        self._pressed_at = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if index.column() == 0 and not fold_area(QRectF(self.visualRect(index))).contains(point):
            self.entered.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or self.cell is None:
            return
        if (
            event.position().toPoint() - self._pressed_at
        ).manhattanLength() >= QApplication.startDragDistance():
            drag, data = QDrag(self), QMimeData()
            data.setData(_MIME, b"faces")
            drag.setMimeData(data)
            if image := self._thumbnails.get(self.cell.row, aligned=True):
                drag.setPixmap(QPixmap.fromImage(reduced(image, TILE_WIDTH)))
            self._pressed_at, self._dragged = None, self.chosen
            drag.exec(Qt.DropAction.MoveAction)
            self._dragged = None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self._dragged is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls near the edges
        self._aim_at(self._taker(event))
        event.setAccepted(self.emphasis.target is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.stopAutoScroll()
        self._aim_at(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self.stopAutoScroll()
        self._aim_at(None)
        if (person := self._taker(event)) is not None:
            event.accept()
            self.dropped.emit(self._dragged, self.lines.roster.names[person])

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.emphasis.has_focus = True
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.emphasis.has_focus = False
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out(self.lines.roster, self.lines.unfolded, self.cell)

    def _lay_out(self, roster: Roster, unfolded: frozenset[str], cell: Cell | None) -> None:
        """With the cursor on the face of `cell` where that shows, or else where it was. Nothing scrolls."""
        line = self.currentIndex().row()
        column = self.currentIndex().column()
        scrolled = self.verticalOffset()
        room, lines = self.viewport().width() - NAME_WIDTH, self.lines
        self.emphasis.cursor = None
        lines.lay_out(roster, max(2, room // TILE_WIDTH), unfolded)
        self.horizontalHeader().setDefaultSectionSize(max(TILE_WIDTH, room // lines.across))
        self.setColumnWidth(0, NAME_WIDTH)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if cell and (found := roster.locate(cell.row)):
            person, place = found
            is_hidden = lines.is_folded(person) and place >= lines.across - 1
            self._put_cursor(
                lines.index_of(person, None if cell.is_name or is_hidden else place), scroll=False
            )
        elif len(roster):
            self._put_cursor(lines.nearest(line, column), scroll=False)
        else:
            self._announce()

    def _fold(self, person: int) -> None:
        self._lay_out(self.lines.roster, self.lines.unfolded ^ {self.lines.roster.names[person]}, self.cell)

    def _step(self, key: int, cell: Cell) -> Index | None:
        """Where a key leads. Left and Right walk through one person's faces, and unfold them."""
        lines, now = self.lines, self.currentIndex()
        if key in (Key.Key_Left, Key.Key_Right):
            faces = lines.roster.faces(cell.person).tolist()
            place = (-1 if cell.is_name else faces.index(cell.row)) + (1 if key == Key.Key_Right else -1)
            if lines.is_folded(cell.person) and place >= lines.across - 1:
                self._fold(cell.person)
            return lines.index_of(cell.person, None if place < 0 else min(place, len(faces) - 1))
        page, every = max(1, self.viewport().height() // LINE_HEIGHT), lines.rowCount()
        steps: dict[int, int] = {
            Key.Key_Up: -1,
            Key.Key_Down: len(lines.lines_of(cell.person)) if cell.is_name else 1,
            Key.Key_PageUp: -page,
            Key.Key_PageDown: max(page, len(lines.lines_of(cell.person)) * cell.is_name),
            Key.Key_Home: -every,
            Key.Key_End: every,
        }
        return lines.nearest(now.row() + steps[key], now.column()) if key in steps else None

    def _move(self, index: Index, extend: bool, scroll: bool = True) -> None:
        """With `extend`, pick all faces on the way."""
        self.is_used, rows = True, self.lines.roster.rows
        if extend:
            ends = np.r_[self._faces_of(self.cell), self._faces_of(self.lines.cell(index))]
            places = np.flatnonzero(np.isin(rows, ends))
            self.emphasis.picked.update(rows[places[0] : places[-1] + 1].tolist())
        self._put_cursor(index, scroll)

    def _put_cursor(self, index: Index, scroll: bool = True) -> None:
        self.emphasis.cursor = self.lines.cell(index)
        self.setAutoScroll(False)
        self.setCurrentIndex(index)  # for screen readers
        self.setAutoScroll(True)
        if scroll:
            self.scrollTo(index)
        self._announce()

    def _faces_of(self, cell: Cell | None) -> Array:
        if cell is None:
            return np.arange(0)
        return self.lines.roster.faces(cell.person) if cell.is_name else np.array([cell.row])

    def _are_picked(self, rows: Array) -> bool:
        return self.emphasis.picked.issuperset(rows.tolist())

    def _toggle(self, rows: Array) -> None:
        picked = self.emphasis.picked
        (picked.difference_update if self._are_picked(rows) else picked.update)(rows.tolist())
        self.is_used = True
        self._announce()

    def _taker(self, event: QDropEvent) -> int | None:
        """The person under a drag, unless the faces are theirs already."""
        line = self.rowAt(event.position().toPoint().y())
        if self._dragged is None or line < 0:
            return None
        person = self.lines.person_at(line)
        return None if np.isin(self._dragged, self.lines.roster.faces(person)).all() else person

    def _aim_at(self, person: int | None) -> None:
        self.emphasis.target = person
        self.viewport().update()

    def _announce(self) -> None:
        self.viewport().update()
        self.moved.emit()
