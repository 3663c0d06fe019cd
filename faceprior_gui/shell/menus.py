"""The menu bar, and with it every shortcut of the window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from faceprior.study.commands import SHELLS
from faceprior.verification.verdict import DISCLAIMER
from faceprior_gui import theme
from faceprior_gui.dialogs import Question, chosen_shell, preferences
from faceprior_gui.pages import PAGES
from faceprior_gui.shell import recent
from faceprior_gui.shell.opening import Opener
from faceprior_gui.shell.saving import Saver
from faceprior_gui.state import State

Keys = QKeySequence.StandardKey
_ABOUT = (
    f"A workbench for Bayesian face verification. {DISCLAIMER}\n\n"
    "The sample is the ORL Database of Faces, by AT&T Laboratories Cambridge."
)


@dataclass(frozen=True)
class Commands:
    """What the menus ask of the window."""

    export_plot: Callable[[], object]
    copy_command: Callable[[], object]
    paste_photo: Callable[[], object]
    search: Callable[[], object]
    toggle_settings: Callable[[], object]
    cancel: Callable[[], object]


class Menus(QObject):
    """`actions` has each action by its text."""

    def __init__(
        self, window: QMainWindow, state: State, opener: Opener, saver: Saver, commands: Commands
    ) -> None:
        super().__init__(window)
        self._window = window
        self._state = state
        self._opener = opener
        self._saver = saver
        self._commands = commands
        self.actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[], object]] = {}
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_run(bar.addMenu("&Run"))
        self._add(bar.addMenu("&Help"), "&About FacePrior", self._about).setMenuRole(
            QAction.MenuRole.AboutRole
        )
        state.changed.connect(self._enable)
        self._enable()

    def _fill_file(self, menu: QMenu) -> None:
        opener, saver, state = self._opener, self._saver, self._state
        self._add(menu, "&Open…", opener.browse_files, Keys.Open)
        self._add(menu, "Open &folder…", opener.browse_folder, "Ctrl+Shift+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "Open the sam&ple", opener.open_sample)
        self._add(menu, "Open plai&n ORL", opener.open_plain_orl)
        self._add(menu, "&Get LFW…", opener.fetch_lfw)
        self._add(menu, "&Locate the dataset…", opener.locate_dataset, when=self._can_train)
        menu.addSeparator()
        self._add(menu, "&Save study", saver.save, Keys.Save, lambda: state.study)
        self._add(menu, "Save study &as…", saver.save_as, "Ctrl+Shift+S", lambda: state.study)
        self._add(menu, "Save &model…", saver.save_model, when=lambda: state.verifier)
        menu.addSeparator()
        self._add(menu, "&Export figure…", self._commands.export_plot, "Ctrl+E")
        self._add(menu, "Export &table…", saver.export_table, when=lambda: state.run)
        self._add(menu, "E&xport report…", saver.export_report, "Ctrl+Shift+E", lambda: state.run)
        self._add(
            menu,
            "Export la&bels…",
            saver.export_labels,
            when=lambda: state.dataset and state.dataset.labelled,
        )
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_edit(self, menu: QMenu) -> None:
        state = self._state
        self._add(menu, "&Undo", state.undo, Keys.Undo, lambda: state.edits.undo_title)
        redo = self._add(menu, "&Redo", state.redo, when=lambda: state.edits.redo_title)
        redo.setShortcuts(Keys.Redo)
        menu.addSeparator()
        self._add(menu, "&Copy as command", self._commands.copy_command, "Ctrl+Shift+C")
        self._add_choice(
            menu.addMenu("&Quote commands for"), {name: name for name in SHELLS}, chosen_shell(), _set_shell
        )
        self._add(menu, "&Paste photo", self._commands.paste_photo, Keys.Paste)
        self._add(menu, "&Find", self._commands.search, Keys.Find)
        menu.addSeparator()
        settings = self._add(menu, "&Settings", self._commands.toggle_settings, "Ctrl+,")
        settings.setMenuRole(QAction.MenuRole.PreferencesRole)

    def _fill_view(self, menu: QMenu) -> None:
        for number, name in enumerate(PAGES, 1):
            self._add(menu, name.capitalize(), partial(self._state.show_page, name), f"Ctrl+{number}")
        menu.addSeparator()
        modes = {"system": "&Follow the system", "light": "&Light", "dark": "&Dark"}
        self._add_choice(menu, modes, theme.current.mode, _set_theme)

    def _fill_run(self, menu: QMenu) -> None:
        state = self._state
        self._add(menu, "&Train", state.training_wanted.emit, "Ctrl+R", self._can_train)
        self._add(menu, "&Cancel", self._commands.cancel, "Ctrl+.")
        self._add(
            menu,
            "&Remove this run…",
            self._ask_to_remove_run,
            when=lambda: state.run and not state.training.running,
        )
        menu.addSeparator()
        download = partial(state.networks.require, self._window)
        self._add(menu, "&Download the neural models…", download, when=lambda: state.networks.possible)

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        keys: str | Keys = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = self.actions[text.replace("&", "")] = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        self._window.addAction(action)  # so that it works while the menu bar is hidden
        if when:
            self._conditions[action] = when
        return action

    def _add_choice(
        self, menu: QMenu, texts: dict[str, str], chosen: str, choose: Callable[[str], object]
    ) -> None:
        group = QActionGroup(self)
        for value, text in texts.items():
            action = group.addAction(self._add(menu, text, partial(choose, value)))
            action.setCheckable(True)
            action.setChecked(value == chosen)

    def _can_train(self) -> bool:
        return self._state.study is not None and not self._state.training.running

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
        for name, title in (("Undo", self._state.edits.undo_title), ("Redo", self._state.edits.redo_title)):
            self.actions[name].setText(f"&{name} {title or ''}".strip())

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent.paths():
            self.recent.addAction(str(path).replace("&", "&&"), partial(self._opener.open, [path]))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _ask_to_remove_run(self) -> None:
        state = self._state
        assert state.run is not None
        answers = {"Remove": state.remove_run, "Cancel": None}
        Question(self._window, "Remove this run and its models?", state.run_name(state.run), answers)

    def _about(self) -> None:
        from importlib.metadata import version  # slow to import

        Question(self._window, f"FacePrior {version('faceprior')}", _ABOUT, {"Close": None})


def _set_shell(shell: str) -> None:
    preferences().setValue("shell", shell)


def _set_theme(mode: str) -> None:
    preferences().setValue("theme", mode)
    theme.set_mode(mode)
