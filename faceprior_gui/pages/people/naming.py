"""Asking for a name: in place, or from a list of everyone."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QWidget

from faceprior_gui import theme
from faceprior_gui.dialogs import Dialog
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets import button, column, label
from faceprior_gui.widgets.faces import face_icon
from faceprior_gui.widgets.table import ROOT, Index

Entry = tuple[str, int]  # a person's name, and a row that shows them
_FACE = 36  # pixels
_LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class NameEditor(QLineEdit):
    """Over a name in the list. Enter and a click elsewhere keep what was typed, and Escape does not."""

    toggled = Signal(bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, placeholderText="Name")
        self.setAccessibleName("Name")
        self._on_name: Callable[[str], object] | None = None
        self.editingFinished.connect(self._keep)
        self.hide()

    def ask(self, area: QRect, name: str, known: list[str], on_name: Callable[[str], object]) -> None:
        completer = QCompleter(known, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        self._on_name = on_name
        self.resize(area.width() - 3 * theme.TIGHT, self.sizeHint().height())
        self.move(area.left() + theme.NEAR, area.center().y() - self.height() // 2)
        self.setText(name)
        self.selectAll()
        self.show()
        self.setFocus()
        self.toggled.emit(True)

    def dismiss(self) -> None:
        self._on_name = None
        if self.hasFocus() and (parent := self.parentWidget()):
            parent.setFocus()
        self.hide()
        self.toggled.emit(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)
        event.accept()  # the list behind must not act on it too

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._keep()

    def _keep(self) -> None:
        on_name = self._on_name
        self.dismiss()
        if on_name and self.text().strip():
            on_name(self.text())


class _Entries(QAbstractListModel):
    """People, and last a new one where that is on offer."""

    def __init__(self, parent: QWidget, thumbnails: Thumbnails) -> None:
        super().__init__(parent)
        self._thumbnails = thumbnails
        self.entries: Sequence[Entry] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = 0) -> object:
        name, face = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return name if face >= 0 else f"New person: {name}"
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(0, _FACE + theme.NEAR)
        if role == Qt.ItemDataRole.DecorationRole:
            if image := self._thumbnails.get(face, aligned=True):
                return face_icon(image, _FACE)
            return theme.icon("user" if face >= 0 else "user-plus", "faint")
        return None


class PersonPicker(Dialog):
    """Opens at once. Typing narrows the list, and with `may_be_new` offers the typed name too."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        people: Sequence[Entry],
        thumbnails: Thumbnails,
        on_pick: Callable[[str], object],
        may_be_new: bool,
    ) -> None:
        super().__init__(parent)
        self._people, self._on_pick, self._may_be_new = people, on_pick, may_be_new
        self.search = QLineEdit(placeholderText="Type a name" + ", old or new" * may_be_new)
        self.search.setAccessibleName("Name")
        self.search.textChanged.connect(self._narrow)
        self.model = _Entries(self, thumbnails)
        self.list = QListView(uniformItemSizes=True)
        self.list.setIconSize(QSize(_FACE, _FACE))
        self.list.setAccessibleName("People")
        self.list.setModel(self.model)
        self.list.setFrameShape(QListView.Shape.NoFrame)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setMinimumSize(360, 6 * (_FACE + theme.NEAR))
        self.list.doubleClicked.connect(self._pick)
        thumbnails.loaded.connect(self.list.viewport().update)
        self.choose = button("Choose", self._pick, "primary")
        answers = self.ending(self.choose)
        heading = label(title, "heading", wrap=True)
        self.setLayout(column(heading, self.search, (self.list, 1), answers, margin=theme.MARGIN))
        self._narrow()
        self.open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _narrow(self) -> None:
        typed = " ".join(self.search.text().split())
        wanted = typed.casefold()
        entries = [entry for entry in self._people if wanted in entry[0].casefold()]
        entries.sort(key=lambda entry: entry[0].casefold() != wanted)
        if self._may_be_new and typed and not (entries and entries[0][0].casefold() == wanted):
            entries.append((typed, -1))
        self.model.beginResetModel()
        self.model.entries = entries
        self.model.endResetModel()
        self.list.setCurrentIndex(self.model.index(0))
        self.choose.setEnabled(bool(entries))

    def _pick(self) -> None:
        name = self.model.entries[self.list.currentIndex().row()][0]
        self.accept()
        self._on_pick(name)
