"""The settings that say what a run is tested on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from faceprior.data.layout import Layout, Unclear, Unlabelled
from faceprior.data.loading import load_dataset
from faceprior.evaluation.catalog import PROTOCOLS
from faceprior.faces.damage import KINDS
from faceprior.study.comparison import Comparison
from faceprior.verification.verifier import Verifier, load_model
from faceprior_gui import jobs, theme
from faceprior_gui.dialogs import Form, ask_for_files, ask_for_folder
from faceprior_gui.shell.fields import field_row, meanings
from faceprior_gui.state import State
from faceprior_gui.widgets import Choice, column, set_tip

Browse = Callable[[QWidget, str], list[Path]]


class FileChoice(Choice):
    """Nothing, the file on show, or a way to browse for one. `chosen` gives a Path or None."""

    chosen = Signal(object)

    def __init__(self, question: str, nothing: str, ways: dict[str, Browse]) -> None:
        super().__init__(question)
        self._question, self._nothing, self._ways = question, nothing, ways
        self.changed.connect(self._choose)

    def show_file(self, file: str | None) -> None:
        self._shown = Path(file) if file else None
        options: dict[object, str] = {None: self._nothing}
        if self._shown:
            options[self._shown] = self._shown.name
        self.set_options(options | {way: way for way in self._ways})
        self.set_value(self._shown)

    def _choose(self, value: Path | str | None) -> None:
        self.set_value(self._shown)
        if value is None:
            self.chosen.emit(None)
        elif isinstance(value, str):
            for path in self._ways[value](self.window(), self._question)[:1]:
                self.chosen.emit(path)


class TestingSettings(QWidget):
    """A choice other than the usual one tests every fold, as the command line does."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._job = state, jobs.Job(self)
        ways: dict[str, Browse] = {"Another folder…": ask_for_folder, "Another file…": ask_for_files}
        self.test = FileChoice("Choose the set to test on", "This dataset", ways)
        self.protocol = Choice("Protocol", list(PROTOCOLS))
        self.folds = Choice("Folds", {1: "The first", None: "All"})
        self.pairs = FileChoice("Choose a list of pairs", "The protocol's", {"From a list…": ask_for_files})
        self.model = FileChoice("Choose a trained model", "None", {"From a file…": ask_for_files})
        self.damage = Choice("Damage", {None: "None"} | {kind: kind for kind in KINDS})
        self.distinct = QCheckBox("Equal names are other people")
        set_tip(self.distinct, "Otherwise a name in both the training and the test data is one person.")
        rows = (
            field_row("Test on", self.test, "Held-out people of this dataset, or another set"),
            field_row("Protocol", self.protocol, meanings({n: p.summary for n, p in PROTOCOLS.items()})),
            field_row("Folds", self.folds, "The model pages show the first fold's models"),
            field_row("Pairs", self.pairs, "A list of pairs takes the place of the protocol"),
            field_row("Trained model", self.model, "A model file to test beside the methods"),
            field_row("Damage", self.damage, "What is done to the test photos"),
        )
        self.setLayout(column(*rows, self.distinct, gap=theme.NEAR))
        self.test.chosen.connect(self._choose_test)
        self.protocol.changed.connect(lambda name: self._change(protocol=name, pairs=None))
        self.folds.changed.connect(lambda trials: self._change(trials=trials))
        self.pairs.chosen.connect(
            lambda path: self._change(pairs=path and str(path), protocol=Comparison.protocol)
        )
        self.model.chosen.connect(self._choose_model)
        self.damage.changed.connect(lambda kind: self._change(damage=kind))
        self.distinct.clicked.connect(lambda on: self._change(distinct_people=on))
        state.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        comparison = self._state.settings.comparison
        self.test.show_file(comparison.test)
        self.pairs.show_file(comparison.pairs)
        self.model.show_file(next(iter(comparison.model_files), None))
        self.protocol.set_value(comparison.protocol)
        self.folds.set_value(comparison.trials)
        self.damage.set_value(comparison.damage)
        self.damage.setEnabled(not self._state.features_only)
        self.distinct.setChecked(comparison.distinct_people)
        self.distinct.setVisible(bool(comparison.test or comparison.model_files))

    def _change(self, **changes: Any) -> None:
        comparison = replace(self._state.settings.comparison, **changes)
        if not (comparison.test or comparison.model_files):
            comparison = replace(comparison, distinct_people=False)
        if changes.keys() & {"protocol", "test"}:
            usual = (comparison.protocol, comparison.test, comparison.pairs) == (
                Comparison.protocol,
                None,
                None,
            )
            comparison = replace(comparison, trials=1 if usual else None)
        self._state.change_settings(comparison=comparison)

    def _choose_test(self, path: Path | None) -> None:
        def use(layout: Layout) -> None:
            self._change(test=path and str(path), test_layout=layout)

        def mend(failure: jobs.Failure) -> None:
            assert path is not None
            if issubclass(failure.kind, Unlabelled):  # a list of pairs needs no labels
                use(Layout())
            elif issubclass(failure.kind, Unclear):
                _ask_for_layout(self.window(), path, failure.message, use)
            else:
                jobs.hub.failed.emit(failure)

        if path is None:
            use(Layout())
        else:
            self._job.start(partial(_tried, path, Layout()), use, on_error=mend, title="Opening")

    def _choose_model(self, path: Path | None) -> None:
        def use(verifier: Verifier) -> None:
            """The model brings its own pipeline."""
            if verifier.features and not self._state.features_only:
                self._state.change_settings(features=verifier.features, aligner=verifier.aligner)
            self._change(model_files=(str(path),))

        if path is None:
            self._change(model_files=())
        else:
            self._job.start(partial(load_model, path), use, title="Opening")


def _ask_for_layout(parent: QWidget, path: Path, question: str, use: Callable[[Layout], object]) -> None:
    fields = {name: QLineEdit(placeholderText="Automatic") for name in ("Identity", "Pattern", "Columns")}

    def check() -> Callable[[], Layout]:
        return partial(_tried, path, Layout(*(field.text().strip() or None for field in fields.values())))

    Form(parent, f"How is {path.name} laid out?", question, fields, "Test on it", check, use)


def _tried(path: Path, layout: Layout) -> Layout:
    load_dataset(path, layout)
    return layout
