"""Questions to the user, and the choice of files."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QLayout, QPushButton, QWidget

from faceprior.base.errors import InputError
from faceprior.base.files import check_replaceable
from faceprior.io.storage import MODEL_SUFFIX, STUDY_SUFFIX, kind_of
from faceprior.study.commands import SHELLS, users_shell
from faceprior_gui import jobs, theme
from faceprior_gui.widgets import button, column, label, row, show_text
from faceprior_gui.widgets.basics import Part

T = TypeVar("T")
_WIDEST = 2000  # pixels: a form's fields all fill its width


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "faceprior", "faceprior")


def chosen_shell() -> str:
    """The shell that copied commands are quoted for."""
    chosen = preferences().value("shell")
    return str(chosen) if chosen in SHELLS else users_shell()


class Dialog(QDialog):
    """It is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str = "FacePrior") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def ending(self, *buttons: QPushButton, start: Part = None) -> QLayout:
        """The last row: Cancel, and then `buttons`, of which the last is the default."""
        buttons[-1].setDefault(True)
        return row(start, button("Cancel", self.reject), *buttons, gap=theme.NEAR)


class Question(Dialog):
    """Opens at once, and calls the answer that is chosen. The last is the default, and Escape gives none."""

    def __init__(
        self, parent: QWidget, title: str, text: str, answers: Mapping[str, Callable[[], object] | None]
    ) -> None:
        super().__init__(parent)
        self.text = label(text, tone="muted", wrap=True)
        self.text.setMinimumWidth(420)
        self.buttons = {
            name: button(name, self._answering(act), "primary" if name == list(answers)[-1] else "plain")
            for name, act in answers.items()
        }
        choices = row(None, *self.buttons.values(), gap=theme.NEAR)
        words = column(label(title, "heading", wrap=True), self.text, gap=theme.NEAR)
        self.setLayout(column(words, choices, gap=theme.MARGIN, margin=theme.MARGIN))
        for each in self.buttons.values():
            each.setAutoDefault(True)
        each.setFocus()
        self.open()

    def _answering(self, act: Callable[[], object] | None) -> Callable[[], None]:
        def answer() -> None:
            self.accept()
            if act:
                act()

        return answer


class Form(Dialog):
    """Asks for a few values, and stays open with the reason until they work.

    `check` reads the fields, and gives work for a job. `on_accept` gets that work's result.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        fields: Mapping[str, QWidget],
        verb: str,
        check: Callable[[], Callable[[], T]],
        on_accept: Callable[[T], object],
    ) -> None:
        super().__init__(parent)
        self.setMinimumWidth(500)
        self.fields, self.problem = fields, label(tone="warning", wrap=True)
        job, grid = jobs.Job(self), QFormLayout()
        grid.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        grid.setHorizontalSpacing(theme.PAD)
        grid.setVerticalSpacing(theme.NEAR)
        for name, field in fields.items():
            field.setAccessibleName(name)
            field.setMaximumWidth(_WIDEST)
            grid.addRow(label(name, tone="muted"), field)

        def done(result: T) -> None:
            self.accept()
            on_accept(result)

        self.ok = button(verb, lambda: job.start(check(), done, on_error=self._refuse), "primary")
        self.rejected.connect(job.cancel)
        words = column(label(title, "heading"), label(text, tone="muted", wrap=True), gap=theme.NEAR)
        self.setLayout(
            column(words, grid, self.problem, None, self.ending(self.ok), gap=theme.PAD, margin=theme.MARGIN)
        )
        self.problem.hide()
        self.open()

    def _refuse(self, failure: jobs.Failure) -> None:
        show_text(self.problem, failure.text)
        self.adjustSize()


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps a suffix to its description. A name without a suffix gets the chosen one.

    A file that must not be replaced is reported, and gives None.
    """
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title, _last_folder("save"), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(re.sub(r"\W+", "-", name).strip("-").lower())
    for path in _chosen(dialog, "save"):
        try:
            check_replaceable(path)
            _check_kind(path, kinds)
            return path
        except InputError as error:
            jobs.hub.failed.emit(jobs.Failure(str(error)))
    return None


def _check_kind(path: Path, suffixes: Collection[str]) -> None:
    """A study gives way only to a study, and a model to a model."""
    for kind, suffix in (("study", STUDY_SUFFIX), ("model", MODEL_SUFFIX)):
        if suffix not in suffixes and path.exists() and kind_of(path) == kind:
            raise InputError(f"{path} holds a {kind}, which would be lost. Write to another file.")


def ask_for_files(parent: QWidget, title: str, kinds: str = "All files (*)") -> list[Path]:
    dialog = QFileDialog(parent, title, _last_folder("open"), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return _chosen(dialog, "open")


def ask_for_folder(parent: QWidget, title: str) -> list[Path]:
    """The folder, or nothing."""
    dialog = QFileDialog(parent, title, _last_folder("open"))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _chosen(dialog, "open")


def _last_folder(purpose: str) -> str:
    return str(preferences().value(f"folders/{purpose}", str(Path.home())))


def _chosen(dialog: QFileDialog, purpose: str) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences().setValue(f"folders/{purpose}", str(paths[0].parent))
    return paths
