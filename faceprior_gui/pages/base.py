"""What every page has: a question, tools beside it, and content that is refreshed only while it is seen."""

from pathlib import Path

import psygnal
from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from faceprior_gui import theme
from faceprior_gui.state import State
from faceprior_gui.widgets import Action, EmptyState, column, label, row, stacked
from faceprior_gui.widgets.basics import scrolling


class Page(QWidget):
    """A page supplies `build` and `refresh`. It is refreshed when the study, the run or the theme changes."""

    def __init__(self, state: State, question: str) -> None:
        super().__init__()
        self.state = state
        self.outdated = True
        self.title = label(question, "title")
        self.tools = row(gap=theme.NEAR)
        self.body = column()
        self.empty = EmptyState()
        self.scroller = scrolling(self.body)
        self._stack = stacked(self.scroller, self.empty)
        self.header = QWidget(minimumHeight=32)
        self.header_row = row(self.title, None, self.tools, gap=theme.PAD)
        self.header.setLayout(self.header_row)
        margin = theme.MARGIN, theme.GAP, theme.MARGIN, theme.PAD
        self.setLayout(column(self.header, (self._stack, 1), margin=margin))
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh_now)
        self.watch(state.changed, theme.current.changed)
        theme.current.needed_now.connect(self._refresh_if_seen)
        self.build()

    def build(self) -> None:
        """Fill `body` and `tools`, once."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show the state as it is now. Work that may take over 50 ms belongs in a `Job`."""
        raise NotImplementedError

    def command(self) -> str | None:
        """The command line for what is on screen, where that is not the current run's evaluation."""
        return None

    def files(self) -> list[Path]:
        """The user's files that the page holds beside the study's. Nothing is written over them."""
        return []

    def watch(self, *signals: SignalInstance | psygnal.SignalInstance) -> None:
        """Refresh whenever one of these is emitted."""
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        """Refresh soon, or when next shown. Many calls lead to one refresh."""
        self.outdated = True
        if self.isVisible():
            self._soon.start()

    def refresh_now(self) -> None:
        if self.outdated:
            self.outdated = False
            self._shows_empty = False
            self.refresh()
            self._stack.setCurrentWidget(self.empty if self._shows_empty else self.scroller)

    def _refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh_now()

    def show_empty(self, text: str, action: Action | None = None) -> None:
        """In `refresh`: replace the whole content with what to do next, until the next refresh."""
        self._shows_empty = True
        self.empty.say(text, action)

    def showEvent(self, event: QShowEvent) -> None:
        if self.outdated:
            self._soon.start()
