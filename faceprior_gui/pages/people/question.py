"""The card that puts one question at a time."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QWidget

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.study.people.questions import Answers, Misfiled, Question, SamePerson
from faceprior.study.people.review import Review
from faceprior.study.study import Study
from faceprior_gui import theme
from faceprior_gui.pages.people.actions import button_for, command
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets import Action, Card, FaceView, column, label, row
from faceprior_gui.widgets.basics import ActionButton, ElidedLabel

WIDTH = 340
_SMALL, _LARGE, _SUSPECT = QSize(56, 62), QSize(132, 146), QSize(108, 128)
_ACROSS, _ACROSS_BESIDE = 5, 3  # faces in a strip: alone, and beside a suspect


class _Strip(QWidget):
    """Some faces of one person, under a caption."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.caption, self.faces = ElidedLabel("caption", "text"), FaceView(thumbnails)
        self.caption.setIndent(3)
        self.setLayout(column(self.caption, row(self.faces, None, gap=0), gap=0))

    def show_faces(self, caption: str, rows: Array, tile: QSize = _SMALL) -> None:
        self.caption.set_text(caption)
        self.faces.count, self.faces.tile = len(rows), tile
        self.faces.setFixedHeight(tile.height() + 6)
        self.faces.set_rows(*rows)
        self.faces.setAccessibleName(caption)
        self.faces.updateGeometry()


class QuestionCard(Card):
    """A question stays on show until it is settled or skipped, and comes back when its answer is undone."""

    answered = Signal(object)  # an `Edit`
    face_wanted = Signal(int)

    def __init__(self, page: QWidget, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.question: Question | None = None
        self.questions: list[Question] = []
        self._settled: list[Question] = []
        self._dataset: Dataset
        self._review: Review
        self.count = label(role="caption", tone="muted")
        self.tools.addWidget(self.count)
        self.suspect = FaceView(thumbnails)
        self.first = _Strip(thumbnails)
        self.second = _Strip(thumbnails)
        self.suspect.tile = _SUSPECT
        for faces in (self.suspect, self.first.faces, self.second.faces):
            faces.clicked.connect(lambda _=False, faces=faces: self.face_wanted.emit(faces.rows[0]))
        self.reason = label(role="caption", tone="muted", wrap=True)
        self.yes = command(page, "Yes", "Y", lambda: self._answer(True))
        self.no = command(page, "No", "N", lambda: self._answer(False))
        self.skip = command(page, "Skip", "K", self._skip)
        self.buttons = button_for(self.yes, "primary"), button_for(self.no), button_for(self.skip, "quiet")
        self.remedy = ActionButton()
        self._asking = QWidget()
        self._strips = column((self.first, 1), (self.second, 1), gap=theme.TIGHT)
        answers = row(*self.buttons[:2], None, self.buttons[2], gap=theme.NEAR)
        pictures = row(self.suspect, (self._strips, 1), gap=theme.TIGHT)
        self._asking.setLayout(column(pictures, self.reason, answers, gap=theme.NEAR))
        self.body.addWidget(self._asking)
        self.body.addLayout(row(self.remedy, None))
        self.say("", "")

    def forget(self) -> None:
        self.question, self.questions, self._settled = None, [], []

    def say(self, title: str, text: str, remedy: Action | None = None) -> None:
        """Show this in place of a question."""
        self.question, self.questions = None, []
        self.set_text(title, text)
        self.count.clear()
        self._asking.hide()
        self.remedy.offer(remedy)
        for action in (self.yes, self.no, self.skip):
            action.setEnabled(False)

    def ask(self, study: Study, review: Review) -> bool:
        """Whether there is anything to ask."""
        dataset, answers, questions = study.dataset, Answers(study), review.open_questions(study)
        self._dataset, self._review = dataset, review
        wanted = self.question
        while self._settled and self._settled[-1].is_open(answers):
            wanted = self._settled.pop()
            if wanted.subject(dataset) not in (each.subject(dataset) for each in questions):
                questions.insert(0, wanted)
        if not questions:
            return False
        subjects = [each.subject(dataset) for each in questions]
        if wanted and wanted.subject(dataset) in subjects:
            place = subjects.index(wanted.subject(dataset))
        else:  # the one that followed it, and not those that were skipped
            later = self.questions[self.questions.index(wanted) :] if wanted in self.questions else []
            following = (each.subject(dataset) for each in later)
            place = next((subjects.index(each) for each in following if each in subjects), 0)
        self.questions = questions
        self._show(place)
        return True

    def _show(self, place: int) -> None:
        self.question = question = self.questions[place]
        self.count.setText(f"{place + 1:,} of {len(self.questions):,}")
        self._strips.setDirection(QBoxLayout.Direction.TopToBottom)
        self.suspect.setVisible(isinstance(question, Misfiled))
        if isinstance(question, Misfiled):
            self._show_suspect(question)
        else:
            self._show_pair(question)
        self.remedy.hide()
        self._asking.show()
        for action in (self.yes, self.no):
            action.setEnabled(True)
        self.skip.setEnabled(len(self.questions) > 1)

    def _show_pair(self, question: SamePerson) -> None:
        name, other = self._dataset.identities[[question.row, question.other]]
        self.set_text(f"Is this also {self._short(other)}?", "")
        sides = self._faces_like(question.row, question.other), self._faces_like(question.other, question.row)
        if are_single := max(map(len, sides)) == 1:
            self._strips.setDirection(QBoxLayout.Direction.LeftToRight)
        for strip, caption, rows in zip((self.first, self.second), (name, other), sides, strict=True):
            strip.show_faces(caption, rows[:_ACROSS], _LARGE if are_single else _SMALL)
        self.reason.setText(question.verdict.sentence)
        self.yes.setText("Yes, merge")
        self.no.setText("No")

    def _show_suspect(self, question: Misfiled) -> None:
        own, other = self._dataset.identities[[question.own, question.other]]
        stranger = question.is_stranger
        self.set_text("Is this someone else?" if stranger else f"Is this {self._short(other)}?", "")
        self.suspect.set_rows(question.row, caption=self._dataset.key(question.row).rpartition("/")[2])
        for strip, caption, face in (
            (self.first, f"Filed under {own}", question.own),
            (self.second, f"{'Nearest' if stranger else 'Likelier'}: {other}", question.other),
        ):
            strip.show_faces(caption, self._faces_like(face, question.row)[:_ACROSS_BESIDE])
        self.reason.setText(
            "It resembles nobody here. Accept makes it a person of its own."
            if stranger
            else "It is much nearer to that person than to its own. Accept moves it there."
        )
        self.yes.setText("Accept")
        self.no.setText("Keep")

    def _faces_like(self, face: int, model: int) -> Array:
        """The faces of the person in `face`, with those most like `model` first."""
        rows = np.flatnonzero(self._dataset.identities == self._dataset.identities[face])
        rows = rows[rows != model]
        return rows[np.argsort(-self._review.likeness(np.array([model]))[rows], kind="stable")]

    def _short(self, name: str) -> str:
        return self.title.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, WIDTH // 2)

    def _answer(self, agrees: bool) -> None:
        assert self.question is not None
        self._settled.append(question := self.question)
        self.answered.emit((question.yes if agrees else question.no)(self._dataset))
        self._point()

    def _skip(self) -> None:
        assert self.question is not None
        self._show((self.questions.index(self.question) + 1) % len(self.questions))
        self._point()

    def _point(self) -> None:
        if self.question:
            self.face_wanted.emit(self.question.row)
