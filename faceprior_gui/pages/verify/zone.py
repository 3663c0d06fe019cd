"""A place for one photo: drop, paste or browse, then choose its face."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QGuiApplication, QImage, QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from faceprior_gui import theme
from faceprior_gui.dialogs import ask_for_files
from faceprior_gui.jobs import Failure, hub
from faceprior_gui.pages.verify.work import Sight
from faceprior_gui.shell.opening import kind_of
from faceprior_gui.widgets import Card, EmptyState, IconButton, chip, row, set_tip
from faceprior_gui.widgets.basics import ElidedLabel
from faceprior_gui.widgets.photo import PhotoView, local_paths


def photos_in(data: QMimeData) -> list[Path] | list[QImage]:
    """The photo files in a drop or on the clipboard, or else its picture."""
    if paths := local_paths(data):
        return paths if all(kind_of(path) == "photo" for path in paths) else []
    return [QImage(data.imageData())] if data.hasImage() else []


class DropZone(Card):
    received = Signal(list)  # of paths or images
    face_chosen = Signal(int)

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(164)
        self.view = PhotoView()
        self.view.chosen.connect(self.face_chosen)
        self.empty = EmptyState(icon="image")
        self.empty.say("Drop a photo here", ("Browse…", self.browse))
        self.caption = ElidedLabel()
        self.seen = chip("Seen in training")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.tools.setSpacing(0)
        self.tools.addWidget(IconButton("clipboard", "Paste a photo", self.paste))
        self.tools.addWidget(IconButton("folder-open", "Browse for a photo", self.browse))
        self.body.addWidget(self._stack, 1)
        self.body.addLayout(row((self.caption, 1), self.seen, gap=theme.TIGHT))
        self.show_sight(None, False)

    def show_sight(self, sight: Sight | None, trained_on: bool) -> None:
        self._stack.setCurrentWidget(self.view if sight else self.empty)
        self.seen.setVisible(trained_on and not (sight and sight.problem))
        self.caption.set_text(sight.shot.name if sight else "")
        if sight is None:
            self.view.show_photo(None)
            return
        portrait = sight.portrait
        size = QSize(*sight.photo.pixels.shape[1::-1]) if sight.photo else None
        found = portrait is not None and portrait.pipeline.aligner != "none"
        self.view.show_photo(
            sight.preview, size, *((portrait.faces, portrait.chosen) if portrait and found else ())
        )
        if len(self.view.faces) > 1:
            self.caption.set_text(f"Face {self.view.face + 1} of {len(self.view.faces)}: click another")
        set_tip(
            self.seen,
            f"The model was trained on {sight.shot.person}, so it is surer than it would be of a stranger.",
        )

    def browse(self) -> None:
        if paths := ask_for_files(self, "Choose a photo"):
            self.received.emit(paths)

    def paste(self) -> None:
        if photos := photos_in(QGuiApplication.clipboard().mimeData() or QMimeData()):
            self.received.emit(photos)
        else:
            hub.failed.emit(Failure("The clipboard holds no photo. Copy a picture or its file first."))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.browse()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self.view.faces:
            self.face_chosen.emit(
                (self.view.face + (1 if key == Qt.Key.Key_Right else -1)) % len(self.view.faces)
            )
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if photos_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._light_up(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._light_up(False)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.received.emit(photos_in(event.mimeData()))

    def _light_up(self, lit: bool) -> None:
        self.setProperty("lit", lit)
        self.style().polish(self)
        self.update()
