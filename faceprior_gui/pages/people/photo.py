"""The photo that a face comes from, where another of its faces can be chosen to count."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset
from faceprior.data.which_face import WhichFace
from faceprior.faces.photo import read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior.study.tracking import edits
from faceprior_gui import theme
from faceprior_gui.jobs import Job
from faceprior_gui.pages.people.actions import button_for, command
from faceprior_gui.widgets import Card, row
from faceprior_gui.widgets.basics import ElidedLabel
from faceprior_gui.widgets.photo import PhotoView, Seen


def _look_at(file: Path, pipeline: Pipeline | None) -> Seen:
    try:
        photo = read_photo(file)
        faces = pipeline.find(photo) if pipeline and pipeline.aligner != "none" else []
    except InputError:
        return Seen()
    return Seen.of(photo, faces)


class PhotoCard(Card):
    """A click or Next face marks a face, and Count this face then gives it the row."""

    chosen = Signal(object)  # an `Edit`

    def __init__(self, page: QWidget) -> None:
        super().__init__()
        self._job = Job(self)
        self._wanted: tuple[Path, Pipeline | None] | None = None
        self._seen, self._row, self._own = Seen(), -1, WhichFace()
        self._marked: int | None = None  # by the user, from 0
        self._dataset: Dataset
        self.photo, self.caption = PhotoView(), ElidedLabel()
        self.photo.setMinimumHeight(64)
        self.photo.chosen.connect(self._mark)
        self.next = command(
            page, "Next face", "F", lambda: self._mark((self.photo.face + 1) % len(self._found))
        )
        self.count = command(page, "Count this face", "C", self._choose)
        self._next_button, self.count_button = button_for(self.next, "quiet"), button_for(self.count, "quiet")
        self.caption.setMinimumHeight(self._next_button.sizeHint().height())
        self.body.setSpacing(theme.TIGHT)
        self.body.addWidget(self.photo, 1)
        self.body.addLayout(row((self.caption, 1), self.count_button, self._next_button, gap=0))
        self.clear()

    def clear(self) -> None:
        self._job.cancel()
        self._wanted, self._row = None, -1
        self._show(Seen())

    def show_row(self, dataset: Dataset, at: int, pipeline: Pipeline | None) -> None:
        """Without a pipeline, no faces are marked."""
        own, wanted = dataset.which_face(at), (dataset.file(at), pipeline)
        if (at, own) != (self._row, self._own):
            self._marked = None
        self._dataset, self._row, self._own = dataset, at, own
        if wanted != self._wanted:
            self._wanted, self._seen = wanted, Seen(self._seen.preview, self._seen.size)
            self._job.start(partial(_look_at, *wanted), self._show)
        self._show(self._seen)

    def _mark(self, face: int) -> None:
        self._marked = face
        self._show(self._seen)

    @property
    def _found(self) -> list[str]:
        return [face.bounds for face in self._seen.faces]

    def _show(self, seen: Seen) -> None:
        self._seen, has_row = seen, self._row >= 0
        own = self._own.among(self._found)
        marked = min((own if self._marked is None else self._marked) or 0, len(seen.faces) - 1)
        self.photo.show_photo(seen, marked)
        self.next.setEnabled(has_row and len(seen.faces) > 1)
        self.count.setEnabled(has_row and bool(seen.faces) and marked != own)
        self._next_button.setVisible(self.next.isEnabled())
        self.count_button.setVisible(self.count.isEnabled())
        self.caption.set_text(self._describe(marked + 1) if has_row else "")

    def _describe(self, face: int) -> str:
        if not self.count.isEnabled():
            return self._dataset.paths[self._row]
        other = edits.row_with_face(self._dataset, self._row, face, self._found)
        return ("" if other is None else self._dataset.identities[other]) or f"Face {face}"

    def _choose(self) -> None:
        self.chosen.emit(edits.choose_face(self._dataset, self._row, self.photo.face + 1, self._found))
