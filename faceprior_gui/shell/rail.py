"""The rail of pages, and the stack that builds each when it is first shown."""

import threading
from collections.abc import Callable
from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QStackedWidget

from faceprior.base.steps import report
from faceprior_gui import theme
from faceprior_gui.jobs import Job
from faceprior_gui.lessons.formula import typeset
from faceprior_gui.pages import PAGES
from faceprior_gui.pages.base import Page
from faceprior_gui.state import State
from faceprior_gui.widgets import IconButton, column

_importing = threading.Lock()  # two threads in one cycle of imports may see a half-made module


def _page_class(name: str) -> type[Page]:
    with _importing:
        return resolve_name(f"faceprior_gui.pages.{PAGES[name].home}")


def _import_pages() -> None:
    for name in PAGES:
        report(name)
        _page_class(name)
    typeset("x")  # loads matplotlib, which would slow the first lesson and whatever is shown after it


class Rail(QFrame):
    """Dragging a photo over Verify opens that page."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.setAcceptDrops(True)
        self.buttons = {name: IconButton(entry.icon, name.capitalize()) for name, entry in PAGES.items()}
        group = QButtonGroup(self)
        for number, (name, each) in enumerate(self.buttons.items()):
            each.setCheckable(True)
            each.setToolTip(PAGES[name].question)
            each.setProperty("role", "small")
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            each.setIconSize(QSize(22, 22))
            each.setMinimumWidth(68)
            group.addButton(each, number)
        group.idClicked.connect(lambda number: self.chosen.emit(list(PAGES)[number]))
        self.setLayout(column(*self.buttons.values(), None, gap=theme.TIGHT, margin=theme.NEAR))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.source() is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.ignore()
        if self.buttons["verify"].geometry().contains(event.position().toPoint()):
            self.chosen.emit("verify")


class PageStack(QStackedWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.built: dict[str, Page] = {}

    def import_ahead(self, then: Callable[[], object]) -> None:
        """Import the pages in the background, so that none stalls the window when it is first shown."""
        Job(self).start(_import_pages, lambda _: then())

    def page(self, name: str) -> Page:
        if name not in self.built:
            self.built[name] = _page_class(name)(self.state, PAGES[name].question)
            self.addWidget(self.built[name])
        return self.built[name]
