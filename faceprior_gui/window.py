"""The main window."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from faceprior.study.study import Study
from faceprior_gui import jobs
from faceprior_gui.pages.base import Page
from faceprior_gui.shell.rail import PageStack, Rail
from faceprior_gui.shell.status import Notice, StatusBar
from faceprior_gui.shell.topbar import TopBar
from faceprior_gui.state import State
from faceprior_gui.widgets import column, row


class Window(QMainWindow):
    def __init__(self, interactive: bool = True) -> None:
        super().__init__()
        self.state = State(self)
        self.rail, self.pages = Rail(), PageStack(self.state)
        self.topbar, self.notice, self.status = TopBar(self.state), Notice(), StatusBar()
        centre = QWidget()
        centre.setLayout(row(self.rail, (column(self.topbar, self.notice, (self.pages, 1), gap=0), 1), gap=0))
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.rail.chosen.connect(self.show_page)
        self.state.page_wanted.connect(self.show_page)
        self.state.training_wanted.connect(self.state.train)
        jobs.hub.failed.connect(self.notice.report)
        self._opening = jobs.Job(self)
        self.resize(1280, 720)

    def start(self, paths: Sequence[Path], page: str | None) -> None:
        def opened(study: Study) -> None:
            self.state.set_study(study)
            if not study.runs:
                self.state.train()

        self.show_page(page or "data")
        self._opening.start(lambda: Study.open(paths[0]) if paths else Study.sample(), opened)

    def show_page(self, name: str) -> Page:
        page = self.pages.page(name)
        self.pages.setCurrentWidget(page)
        self.rail.buttons[name].setChecked(True)
        return page

    @property
    def settled(self) -> bool:
        """Whether all work is done and the page shows it."""
        page = self.pages.currentWidget()
        return not jobs.running() and not (isinstance(page, Page) and page.outdated)

    def closeEvent(self, event: QCloseEvent) -> None:
        jobs.close_all()
