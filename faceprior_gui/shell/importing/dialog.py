"""The import dialog's fields, and its live preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QLineEdit, QSizePolicy, QWidget

from faceprior.base.steps import Step
from faceprior.data.layout import Layout, Unclear, Unlabelled, answers_in
from faceprior.diagnostics.findings import counted
from faceprior.faces.catalog import ALIGNERS
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior_gui import theme
from faceprior_gui.catalogue import Catalogue
from faceprior_gui.dialogs import Dialog
from faceprior_gui.jobs import Failure, Job
from faceprior_gui.shell.features import FeatureChoice
from faceprior_gui.shell.fields import named_options, view_options
from faceprior_gui.shell.importing.pointer import NamePointer
from faceprior_gui.shell.importing.preview import Preview, Previewer
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets import (
    Card,
    Choice,
    FaceView,
    Table,
    button,
    column,
    label,
    row,
    set_tip,
    set_toned,
    show_text,
)

FACES, WIDTH = 9, 760
_NO_LABELS = {"": "No labels"}


class ImportDialog(Dialog):
    """Calls `on_open` with the study, and whether to train at once. `question` comes from training."""

    def __init__(
        self, parent: QWidget, path: Path, on_open: Callable[[Study, bool], object], question: str = ""
    ) -> None:
        super().__init__(parent, "Open a dataset")
        self._path, self._on_open, self._question = path, on_open, question
        self._previewer, self._layout = Previewer(path), Layout()
        self._catalogue: Catalogue | None = None
        self._answers: list[tuple[str, str]] = []
        self._job, self._thumbnails = Job(self), Thumbnails(self)
        self._job.stepped.connect(self._show_step)
        self.summary = label(tone="muted", wrap=True)
        self.rule = label("", "caption", "muted", wrap=True)
        self.warnings = label("", "caption", "warning", wrap=True)
        self._faces = [FaceView(self._thumbnails, 84, aligned=False) for _ in range(FACES)]
        self.pointer = NamePointer()
        self.identity = Choice("Identity", named_options(()) | _NO_LABELS)
        self.pattern = QLineEdit(placeholderText="{n}_{identity}_{age}")
        self.columns = QLineEdit(placeholderText="Automatic")
        self.pattern.setAccessibleName("Pattern")
        self.columns.setAccessibleName("Feature columns")
        self.pointer.pointed.connect(lambda pattern: self._state(pattern=pattern))
        self.identity.changed.connect(lambda identity: self._state(identity=identity))
        self.pattern.textEdited.connect(self._type_pattern)
        self.columns.textEdited.connect(lambda text: self._read(replace(self._layout, columns=text or None)))
        self.answers = [button("", partial(self._answer, at)) for at in range(3)]
        self.views = Choice("View column", view_options(()))
        self.features = FeatureChoice()
        self.aligner = Choice("Aligner", named_options(ALIGNERS) | {"none": "none (already cropped)"})
        self.skipped = Table("Skipped files")
        self.open_only = button("Open", partial(self._accept, False))
        self.open_and_train = button("Open and train", partial(self._accept, True), "primary")
        self._lay_out()
        self._read(Layout())
        self.open()

    def _lay_out(self) -> None:
        self._pointing = _captioned("Click the part of this name that says who it is", self.pointer)
        self._pattern_field, self._columns_field = (_field(each) for each in (self.pattern, self.columns))
        self._skipped_card = Card()
        self._skipped_card.body.addWidget(self.skipped)
        self._skipped_card.setFixedHeight(140)
        for face in self._faces:
            face.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for hidden in (self._pointing, self._columns_field, self._skipped_card, self.warnings, *self.answers):
            hidden.hide()
        title = label(self._path.name, "title", wrap=True)
        title.setMinimumWidth(WIDTH - 2 * theme.MARGIN)
        answers = row(*self.answers, None, gap=theme.NEAR)
        layout = column(
            column(title, self.summary, self.rule, self.warnings, answers, gap=theme.TIGHT),
            row(*self._faces, gap=0),
            self._pointing,
            row((_field(self.identity), 1), (self._pattern_field, 1), (self._columns_field, 1)),
            row(*((_field(each), 1) for each in (self.views, self.features, self.aligner))),
            self._skipped_card,
            self.ending(self.open_only, self.open_and_train),
            gap=theme.GAP,
            margin=theme.MARGIN,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def _state(self, identity: str | None = None, pattern: str | None = None) -> None:
        """The identity and the pattern each say who is who, so one clears the other."""
        self.identity.set_value(identity)
        if self.pattern.text() != (pattern or ""):
            self.pattern.setText(pattern or "")
        if not pattern:
            self.pointer.mark()
        self._read(Layout(identity, pattern, self._layout.columns))

    def _type_pattern(self, text: str) -> None:
        self.pointer.mark()
        self._state(pattern=text or None)

    def _answer(self, at: int) -> None:
        option, value = self._answers[at]
        if option == "columns":
            self.columns.setText(value)
            self._read(replace(self._layout, columns=value))
        else:
            self._state(**{option: value})

    def _read(self, layout: Layout) -> None:
        self._layout = layout
        self.open_only.setEnabled(False)
        self.open_and_train.setEnabled(False)
        self._job.start(partial(self._previewer.preview, layout), self._show, on_error=self._show_failure)

    def _show_step(self, step: Step) -> None:
        set_toned(self.summary, f"{step.stage}… {step.done:,}" if step.done else f"{step.stage}…", "muted")

    def _show_failure(self, failure: Failure) -> None:
        set_toned(self.summary, failure.text, "warning")

    def _show(self, preview: Preview) -> None:
        source, catalogue, problem = preview.source, preview.catalogue, preview.problem
        self._catalogue, unasked = catalogue, self._layout == Layout()
        if preview.is_album and unasked and not self.pattern.hasFocus():
            self._accept(False)
            return
        if source:
            self.identity.set_options(named_options(()) | source.choices | _NO_LABELS)
            self.identity.set_value(self._layout.identity)
            self.pointer.set_path(source.example)
        self._pointing.setVisible(bool(source and source.example))
        self._pattern_field.setVisible(bool(source and source.example))
        self._columns_field.setVisible(bool(source.rows.tables) if source else self._path.is_file())
        self._show_verdict(preview, self._question if unasked else "")
        self.open_only.setText("Open without labels" if problem else "Open")
        self.open_only.setEnabled(catalogue is not None)
        self.open_and_train.setEnabled(not (problem or preview.obstacle or (self._question and unasked)))
        self._show_dataset(catalogue, understood=not problem)

    def _show_verdict(self, preview: Preview, question: str) -> None:
        """The counts, or else the problem, with a button for each answer that it names."""
        problem = str(preview.problem or question)
        self._answers = [answer for answer in answers_in(problem) if answer != ("identity", "")]
        source = preview.source
        if source and isinstance(preview.problem, Unclear) and not self._layout.pattern:
            lists = ", ".join(source.rows.lists_beside[:3])
            doubt = "Nothing says" if isinstance(preview.problem, Unlabelled) else "It is not clear"
            problem = f"{doubt} who is who. Choose the identity, or open the faces without labels."
            problem += f" If {lists} lists the people, open that file." if lists else ""
            self._answers = [("identity", name) for name in source.likeliest]
        for each in self.answers[len(self._answers) :]:
            each.hide()
        for each, (option, value) in zip(self.answers, self._answers, strict=False):
            text = (
                source.choices.get(value, value)
                if source and option == "identity"
                else f"Use {value or 'none'}"
            )
            room = WIDTH // min(len(self._answers), len(self.answers)) - 3 * theme.MARGIN
            each.setText(
                self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room).replace("&", "&&")
            )
            set_tip(each, text)
            each.show()
        if problem or preview.catalogue is None:
            set_toned(self.summary, problem, "warning")
        elif preview.obstacle:
            set_toned(self.summary, f"{preview.catalogue.summary}. {preview.obstacle}", "warning")
        else:
            set_toned(self.summary, preview.catalogue.summary, "text")

    def _show_dataset(self, catalogue: Catalogue | None, understood: bool) -> None:
        dataset = catalogue.dataset if catalogue else None
        self._thumbnails.set_dataset(dataset)
        show_text(self.rule, dataset.rule if dataset and understood else "")
        show_text(self.warnings, "\n".join(dataset.warnings) if dataset and understood else "")
        self._skipped_card.setVisible(bool(dataset and dataset.skipped))
        for at, face in enumerate(self._faces):
            face.setVisible(at < len(dataset or ()))
        if catalogue is None or dataset is None:
            return
        spread = np.linspace(0, len(dataset) - 1, min(FACES, len(dataset))).astype(int)
        for face, at in zip(self._faces, catalogue.order[spread], strict=False):
            face.set_rows(at, caption=dataset.identities[at], tone="text")
        self.views.set_options(
            {name: text for name, text in view_options(dataset.conditions).items() if name is not None}
        )
        self.views.set_value(dataset.view_column() or "")
        for field in (self.features, self.aligner):
            field.setEnabled(dataset.features is None)
        self.skipped.fill(["File", "Reason"], [(each.path, each.reason) for each in dataset.skipped])
        self._skipped_card.set_text(f"{counted(len(dataset.skipped), 'file')} skipped")

    def _accept(self, train: bool) -> None:
        assert self._catalogue is not None
        dataset = self._catalogue.dataset
        settings = Settings(
            features=self.features.value, aligner=self.aligner.value, condition=self.views.value
        )
        self.accept()
        self._on_open(Study(dataset, dataset.features is None, settings=settings), train)


def _field(widget: QWidget) -> QWidget:
    widget.setMaximumWidth(WIDTH)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return _captioned(widget.accessibleName(), widget)


def _captioned(caption: str, widget: QWidget) -> QWidget:
    field = QWidget()
    field.setLayout(column(label(caption, "caption", "muted"), widget, gap=theme.TIGHT))
    return field
