"""Saving studies, models and results, and the prompt before work is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from faceprior.base.errors import InputError
from faceprior.io.storage import MODEL_SUFFIX, STUDY_SUFFIX
from faceprior.study.commands import requote, run_command
from faceprior_gui.dialogs import Question, ask_where_to_save, chosen_shell
from faceprior_gui.jobs import Failure, Job, hub
from faceprior_gui.shell import recent
from faceprior_gui.state import State

Then = Callable[[], object]


class Saver(QObject):
    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self._jobs: dict[Path, Job] = {}  # one for each file, so that no save cancels another

    def unless_work_is_lost(self, proceed: Then) -> None:
        """Call `proceed` once unsaved work has been saved, or given up by the user."""
        if not (self._state.document.modified and self._state.dataset):
            proceed()
            return
        answers = {"Don't save": proceed, "Cancel": None, "Save": partial(self.save, proceed)}
        title = f"Save the study of {self._state.dataset.name}?"
        Question(self._window, title, "Its new models and settings will be lost otherwise.", answers)

    def save(self, then: Then = lambda: None) -> None:
        document = self._state.document
        if document.path is None:
            self.save_as(then)
        elif document.written_elsewhere and not any(job.running for job in self._jobs.values()):
            answers: dict[str, Then | None] = {
                "Replace it": partial(self._save_study, document.path, then),
                "Cancel": None,
                "Save as…": partial(self.save_as, then),
            }
            text = "Another window or program has saved it since. Replacing it would lose that work."
            Question(self._window, f"{document.path.name} has changed on disk", text, answers)
        else:
            self._save_study(document.path, then)

    def save_as(self, then: Then = lambda: None) -> None:
        if path := self._ask("Save study", "", {STUDY_SUFFIX: "FacePrior study"}):
            self._save_study(path, then)

    def save_model(self) -> None:
        verifier = self._state.verifier
        assert verifier is not None
        try:
            verifier.check_storable()
        except InputError as error:
            hub.failed.emit(Failure.of(error))
            return
        if path := self._ask("Save model", verifier.method, {MODEL_SUFFIX: "FacePrior model"}):
            self._write(path, partial(verifier.save, path))

    def export_report(self) -> None:
        run = self._state.run
        try:
            command = requote(self.run_command() or "", chosen_shell())
        except InputError:
            command = "# None: this run was made in the window, on labels that were edited there."

        def write(path: Path) -> None:
            from faceprior.evaluation.reporting.report import write_report  # slow to import

            assert run and run.evaluation and command
            write_report(run.evaluation, path, command)

        if run and (path := self._ask("Export report", "report", {".html": "Web page"})):
            self._write(path, partial(write, path))

    def export_table(self) -> None:
        from faceprior.evaluation.reporting.export import write_table

        evaluation = self._state.run.evaluation if self._state.run else None
        if evaluation and (
            path := self._ask("Export table", "results", {".csv": "CSV data", ".tex": "LaTeX"})
        ):
            self._write(path, partial(write_table, evaluation, path))

    def export_labels(self) -> None:
        study = self._state.study
        if study and (
            path := ask_where_to_save(self._window, "Export labels", "labels", {".csv": "CSV data"})
        ):
            self._write(path, partial(study.export_labels, path))

    def run_command(self) -> str | None:
        """The command that makes the results of the run on show, or else of the settings."""
        study, run = self._state.study, self._state.run
        if study is None:
            return None
        settings = replace(run.settings, methods=run.methods) if run else self._state.resolved
        return run_command(
            study, settings, baseline=run.evaluation.baseline if run and run.evaluation else None
        )

    def _ask(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        dataset = self._state.dataset
        return ask_where_to_save(self._window, title, f"{dataset.name} {name}", kinds) if dataset else None

    def _save_study(self, path: Path, then: Then) -> None:
        state, study, settings = self._state, self._state.study, self._state.settings
        assert study is not None
        revision = state.document.revision

        def saved() -> None:
            recent.remember(path)
            state.document.mark_saved(path, revision)
            then()

        self._write(path, partial(replace(study, settings=settings).save, path), saved)

    def _write(self, path: Path, work: Then, then: Then = lambda: None) -> None:
        def done(_: object) -> None:
            self._state.said.emit(f"Saved {path}")
            then()

        if path not in self._jobs:
            self._jobs[path] = Job(self)
        self._state.said.emit(f"Saving {path}…")
        self._jobs[path].start(work, done)
