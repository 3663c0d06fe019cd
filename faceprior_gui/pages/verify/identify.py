"""The likeliest people in the dataset for each face of a photo, with "none of these" as a possible answer."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Signal

from faceprior.base.steps import run
from faceprior.data.dataset import Dataset
from faceprior.study.study import Study
from faceprior.verification.face_sample import FaceSample
from faceprior.verification.identify import Gallery, Identification
from faceprior.verification.verdict import percent
from faceprior.verification.verifier import Verifier
from faceprior_gui import theme
from faceprior_gui.jobs import Failure, Job, hub
from faceprior_gui.pages.verify.work import Sight
from faceprior_gui.plots import PlotCard
from faceprior_gui.state import State
from faceprior_gui.widgets import Card, FaceView, label, row, set_toned

CANDIDATES = 5
HEADLINES = {"none of these": "None of these", "inconclusive": "Inconclusive"}
TONES = {"identified": "matched", "none of these": "mismatched", "inconclusive": "muted"}


@dataclass(frozen=True, eq=False)
class _Known:
    """What a search leaves for the next one."""

    source: object  # what `faces` were made from
    faces: Dataset
    own: int | None  # the row of the photo that was searched for, which `gallery` lacks
    gallery: Gallery


class ClosestCard(Card):
    named = Signal(list)  # the answer for each face of the photo

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._job = state, Job(self)
        self._asked: object = None
        self._known: _Known | None = None
        self._found: list[Identification] = []
        self._face = 0
        self.headline, self.sentence = label(role="display", wrap=True), label(wrap=True)
        self.notes = label(role="caption", tone="warning", wrap=True)
        self.faces = [FaceView(state.thumbnails, 96, aligned=False) for _ in range(CANDIDATES)]
        for face in self.faces:
            face.clicked.connect(partial(self._select, face))
            face.hide()
        self.body.addWidget(self.headline)
        self.body.addWidget(self.sentence)
        self.body.addWidget(self.notes)
        self.body.addStretch()
        self.body.addLayout(row(*self.faces, None, gap=theme.NEAR))
        hint = "Before looking, it is even odds that this person is in the dataset at all."
        self.chances = PlotCard(
            "Who it may be", hint, "Person", "Probability", empty="Add a photo to identify."
        )

    def identify(self, verifier: Verifier, sight: Sight | None) -> None:
        """Look for everyone in the photo, unless that has been done, and show the chosen face's answer."""
        study = self._state.study
        if study is None or sight is None or sight.sample is None:
            self._job.cancel()
            self._asked = None
            problem = (
                sight and sight.problem
            ) or "Drop, paste or browse for a photo of one person or several."
            self.show_message("No answer", problem if study else "Open a dataset to look for the person in.")
            return
        left_out, self._face = self._state.settings.left_out, sight.sample.chosen
        source = verifier, study.dataset.source, study.dataset.identities.tobytes(), left_out
        if (source, sight.photo) != self._asked:
            self._asked, self._found = (source, sight.photo), []
            self.show_message("Looking…", "The first search also reads every face of the dataset.")
            known = self._known if self._known and self._known.source == source else None
            study = replace(study, settings=replace(study.settings, left_out=left_out))
            self._job.start(
                partial(_identify, verifier, sight.sample, sight.shot.row, study, source, known),
                self._take,
                on_error=self._failed,
                on_cancel=self._cancelled,
                title="Identifying",
            )
        elif self._found:
            self._show_result()

    def _take(self, result: tuple[_Known, list[Identification]]) -> None:
        self._known, self._found = result
        self._show_result()

    def _select(self, face: FaceView) -> None:
        if face.rows:
            self._state.selection.select_row(face.rows[0])

    def _failed(self, failure: Failure) -> None:
        self.show_message("No answer", failure.message)
        if failure.unexpected:
            hub.failed.emit(failure)

    def _cancelled(self) -> None:
        self.show_message("Cancelled", "Give the photo again to search again.")

    def show_message(self, headline: str, text: str) -> None:
        self._say(headline, "muted", text)
        self.notes.clear()
        self.named.emit([])
        for face in self.faces:
            face.hide()
        self.chances.show_empty("Add a photo of a face to identify.")

    def _show_result(self) -> None:
        found = self._found[self._face]
        best, closest, nobody = found.answer, found.candidates, found.none_of_these or 0
        names = [each.identity or HEADLINES[each.verdict] for each in self._found]
        if best:
            text = f"The likeliest person in the dataset: {percent(best.probability)}."
        elif found.verdict == "none of these":
            text = f"Most likely someone else: {percent(nobody)}. These people come closest."
        else:
            text = "The evidence is too weak to decide. These people come closest."
        self._say(names[self._face], TONES[found.verdict], text)
        self.notes.setText(" ".join(found.notes))
        self.named.emit(names)
        for number, face in enumerate(self.faces):
            face.setVisible(number < len(closest))
            if number < len(closest):
                face.set_rows(closest[number].row, caption=closest[number].identity)
                face.set_marked(closest[number] is best)
        plot = self.chances.plot
        plot.erase()
        plot.bars(range(len(closest)), [each.probability for each in closest], "matched", width=0.5)
        plot.bars([len(closest)], [nobody], "mismatched", width=0.5)
        names = [*(each.identity for each in closest), "None of these"]
        plot.series.clear()
        plot.record("Closest", Person=names, Probability=[*(c.probability for c in closest), nobody])
        plot.set_ticks(x=names)
        plot.set_range(y=(0, 1))

    def _say(self, headline: str, tone: str, text: str) -> None:
        set_toned(self.headline, headline, tone)
        self.sentence.setText(text)


def _identify(
    verifier: Verifier,
    sample: FaceSample,
    own: int | None,
    study: Study,
    source: object,
    known: _Known | None,
) -> tuple[_Known, list[Identification]]:
    """A photo of the dataset is never matched with itself. The others are not read again for that."""
    if known is None or known.own != own:
        faces = known.faces if known else run(study.gallery(verifier))
        is_other = True if own is None else faces.keys != study.dataset.key(own)
        assert faces.found is not None
        known = _Known(source, faces, own, Gallery(verifier, replace(faces, found=faces.found & is_other)))
    return known, [known.gallery.identify(face, CANDIDATES) for face in sample.everyone()]
