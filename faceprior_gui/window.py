"""The main window, which joins the shell to the pages."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QWidget

from faceprior.base.errors import InputError
from faceprior.base.files import is_among, protecting
from faceprior.study.commands import requote
from faceprior_gui import jobs
from faceprior_gui.dialogs import Question, chosen_shell, preferences
from faceprior_gui.pages.base import Page
from faceprior_gui.shell.menus import Commands, Menus
from faceprior_gui.shell.opening import Opener
from faceprior_gui.shell.rail import PageStack, Rail
from faceprior_gui.shell.saving import Saver
from faceprior_gui.shell.settings import SettingsPanel
from faceprior_gui.shell.status import Notice, StatusBar
from faceprior_gui.shell.topbar import TopBar
from faceprior_gui.state import State
from faceprior_gui.widgets import column, row
from faceprior_gui.widgets.photo import local_paths

SIZE = (1280, 720)


class Window(QMainWindow):
    """A window that is not `interactive` asks no questions, as when it only takes a screenshot."""

    def __init__(self, interactive: bool = True) -> None:
        super().__init__()
        self.state = State(self)
        self.state.networks.answered = not interactive
        self.rail, self.pages, self.topbar = Rail(), PageStack(self.state), TopBar(self.state)
        self.notice, self.status = Notice(), StatusBar()
        self.panel: SettingsPanel | None = None
        self.saver = Saver(self, self.state)
        self.opener = Opener(self, self.state, self.saver, interactive)
        commands = Commands(
            self.export_plot,
            self.copy_command,
            self.paste_photo,
            self.search,
            self.topbar.settings.toggle,
            self.status.cancel_jobs,
        )
        self.menus = Menus(self, self.state, self.opener, self.saver, commands)
        self._interactive, self._may_close = interactive, not interactive
        self._beside_page = row((column(self.notice, (self.pages, 1), gap=0), 1), gap=0)
        centre = QWidget()
        centre.setLayout(row(self.rail, (column(self.topbar, (self._beside_page, 1), gap=0), 1), gap=0))
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(*SIZE)
        if interactive:
            self.restoreGeometry(cast(QByteArray, preferences().value("geometry", QByteArray())))
        self._until_closed = ExitStack()
        self._until_closed.enter_context(protecting(self._is_using))
        self._connect()
        self._name()

    def _connect(self) -> None:
        self.rail.chosen.connect(self.show_page)
        self.topbar.settings.toggled.connect(self._show_settings)
        self.state.page_wanted.connect(self.show_page)
        self.state.settings_wanted.connect(lambda: self.topbar.settings.setChecked(True))
        self.state.training_wanted.connect(self.train)
        self.state.document.changed.connect(self._name)
        self.state.said.connect(self.status.say)
        self.state.data_changed.connect(self.notice.say)
        self.opener.photos_opened.connect(self._verify)
        jobs.hub.failed.connect(self.notice.report)

    def start(self, paths: Sequence[Path], page: str | None = None) -> None:
        """Open what the command line names, or else the sample."""
        if paths:
            self.opener.open(paths, review=False)
        else:
            self.opener.open_sample()
        if page or not self.pages.built:
            self.show_page(page or "data")

    def show_page(self, name: str) -> Any:
        page = self.pages.page(name)
        is_new = page is not self.page or self.focusWidget() is None
        self.pages.setCurrentWidget(page)
        self.rail.buttons[name].setChecked(True)
        if name == "learn":  # no setting touches the lessons, which need the room
            self.topbar.settings.setChecked(False)
        if is_new and not self.rail.isAncestorOf(self.focusWidget() or self):
            page.setFocus()
        return page

    @property
    def page(self) -> Page | None:
        return cast(Page | None, self.pages.currentWidget())

    @property
    def settled(self) -> bool:
        """Whether all work is done and the page shows it."""
        return not jobs.running() and not (self.page and self.page.outdated)

    def train(self) -> None:
        """Train, after asking about any code that a study file names, and about the networks' download."""
        state, settings = self.state, self.state.settings
        self.notice.hide()
        if state.dataset is None:
            self.opener.open_sample()
        elif not (state.dataset.labelled or settings.comparison.pairs):
            self.notice.say("Nothing says who is in these photos yet. Group them on the People page first.")
        elif state.untrusted_methods:
            self._ask_about_code(state.untrusted_methods)
        else:
            state.with_networks(self, state.train)

    def _ask_about_code(self, methods: list[str]) -> None:
        def agree() -> None:
            self.state.trust(*methods)
            self.train()

        text = (
            f"It names {', '.join(methods)}. Training imports that code, which can do all that you can. "
            "To train without it, untick it in the settings."
        )
        Question(self, "Run the code that this study names?", text, {"Run it": agree, "Cancel": None})

    def set_presenting(self, presenting: bool) -> None:
        """Give the whole screen to the page."""
        if presenting:
            self.topbar.settings.setChecked(False)
        for part in (self.menuBar(), self.rail, self.topbar, self.status):
            part.setVisible(not presenting)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if presenting else self.windowState() & ~full)

    def copy_command(self) -> None:
        try:
            command = (self.page and self.page.command()) or self.saver.run_command()
        except InputError as error:
            self.notice.say(str(error))
            return
        if command:
            QGuiApplication.clipboard().setText(command := requote(command, chosen_shell()))
        self.status.say(f"Copied: {command}" if command else "There is no command for this yet.")

    def export_plot(self) -> None:
        """Export the plot that has the focus, or else the page's first."""
        from faceprior_gui.plots import PlotCard

        cards = [card for card in self.findChildren(PlotCard) if card.isVisible() and not card.is_empty]
        focused = [card for card in cards if card.isAncestorOf(self.focusWidget())]
        if cards:
            (focused or cards)[0].ask_to_save()
        else:
            self.status.say("This page has no plot to export.")

    def paste_photo(self) -> None:
        self.show_page("verify").paste()

    def search(self) -> None:
        on_people = self.page is not None and self.page is self.pages.built.get("people")
        self.show_page("people" if on_people else "data").search.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()) and event.source() is None:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, partial(self.opener.open, local_paths(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.state.document.modified and not self._may_close:
            event.ignore()
            self.saver.unless_work_is_lost(self._close_anyway)
            return
        if self._interactive and not self.isFullScreen():
            preferences().setValue("geometry", self.saveGeometry())
        jobs.close_all()
        self._until_closed.close()

    def _is_using(self, path: Path) -> bool:
        held = [file for page in list(self.pages.built.values()) for file in page.files()]
        return is_among(path, held) or self.state.is_using(path)

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def _verify(self, photos: list[Path]) -> None:
        self.show_page("verify").open_photos(photos)

    def _show_settings(self, shown: bool) -> None:
        if self.panel is None:
            self.panel = SettingsPanel(self.state)
            self._beside_page.addWidget(self.panel)
        self.panel.setVisible(shown)

    def _name(self) -> None:
        document = self.state.document.path or self.state.dataset
        self.setWindowTitle(f"{document.name}[*] — FacePrior" if document else "FacePrior[*]")
        self.setWindowModified(self.state.document.modified)
