"""The verify page: two photos in, a verdict and its reasons out."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QGridLayout, QWidget

from faceprior.base.arrays import Array
from faceprior.faces.describing import pipeline_at_hand
from faceprior.study.commands import command, data_command
from faceprior.verification.evidence import evidence_maps
from faceprior.verification.verdict import BOUND, DISCLAIMER, Verdict
from faceprior.verification.verify import photos_in
from faceprior_gui.downloads import names_a_network
from faceprior_gui.jobs import Failure, Job, hub, on_ui_thread
from faceprior_gui.pages.base import Page
from faceprior_gui.pages.verify import work
from faceprior_gui.pages.verify.cards import NOTES, EvidenceCard, OpinionsCard, ScoreCard, VerdictCard
from faceprior_gui.pages.verify.identify import ClosestCard
from faceprior_gui.pages.verify.pair import SHIPPED, Pair
from faceprior_gui.pages.verify.zone import DropZone
from faceprior_gui.widgets import Choice, Segmented, button, label

QUESTIONS = {"Verify": "Is this one person?", "Identify": "Who is this?"}


class VerifyPage(Page):
    def build(self) -> None:
        self.pair = Pair(self.state)
        self.answer: work.Answer | None = None
        self._asked: object = None
        self._polled: object = None
        self._opinions: dict[str, Verdict | str] = {}
        self._maps: tuple[list[Array], Array] | None = None
        self._answering, self._polling, self._mapping = Job(self), Job(self), Job(self)
        self._build_tools()
        self._build_cards()
        self._arrange()
        self.watch(self.state.selection.changed, self.state.networks.arrived)

    def _build_tools(self) -> None:
        self.example = button("", self._next_example, "quiet")
        self.model = Choice("The model that answers")
        self.model.changed.connect(self._choose_model)
        self.mode = Segmented(list(QUESTIONS))
        self.mode.changed.connect(self._arrange)
        for tool in (self.example, label("Answered by", tone="muted"), self.model, self.mode):
            self.tools.addWidget(tool)

    def _build_cards(self) -> None:
        self.zones = [DropZone("Photo A"), DropZone("Photo B")]
        for place, zone in enumerate(self.zones):
            zone.received.connect(partial(self.open_photos, place=place))
            zone.added.connect(partial(self._add_photos, place))
            zone.removed.connect(partial(self._remove_photo, place))
            zone.face_chosen.connect(self._choose_face)
            zone.shown.connect(self.invalidate)
        self.verdict = VerdictCard()
        self.scores, self.evidence, self.opinions = ScoreCard(), EvidenceCard(), OpinionsCard()
        self.verdict.bound.changed.connect(self._show_opinions)
        self.opinions.table.picked.connect(lambda at: self._choose_model(list(self._opinions)[at]))
        self._grid = QGridLayout()
        for at, share in enumerate((25, 25, 30, 33)):
            self._grid.setColumnStretch(at, share)
        for at in (0, 1):
            self._grid.setRowStretch(at, 1)
        self.body.addLayout(self._grid, 1)
        self.body.addWidget(
            label(f"{DISCLAIMER} Photos stay on this machine.", "caption", "muted", wrap=True)
        )

    @cached_property
    def closest(self) -> ClosestCard:
        card = ClosestCard(self.state)
        card.named.connect(self.zones[0].view.set_names)
        return card

    def _cells(self) -> dict[QWidget, tuple[int, int, int, int]]:
        """The cards of the mode, each with its row, column, and counts of rows and columns."""
        first, second = self.zones
        if self._identifying:
            return {first: (0, 0, 2, 2), self.closest: (0, 2, 1, 2), self.closest.chances: (1, 2, 1, 2)}
        return {
            first: (0, 0, 1, 1),
            second: (0, 1, 1, 1),
            self.verdict: (0, 2, 1, 2),
            self.scores: (1, 0, 1, 2),
            self.evidence: (1, 2, 1, 1),
            self.opinions: (1, 3, 1, 1),
        }

    def _arrange(self) -> None:
        while (item := self._grid.takeAt(0)) and (old := item.widget()):
            old.hide()
        for card, cell in self._cells().items():
            self._grid.addWidget(card, *cell)
            card.show()
        self.title.setText(QUESTIONS[self.mode.value])
        self.example.setText(f"Another held-out {'face' if self._identifying else 'pair'}")
        self.invalidate()

    def open_photos(self, photos: Sequence[Path | QImage], place: int | None = None) -> None:
        """Photos go to side `place`, or else to the first that is free, and join a set that is there.

        Two are taken for a pair, unless they were aimed at one side after other photos.
        """
        if not photos:
            return
        pair = self.pair
        pair.follow()
        if len(photos) == 2 and (place is None or (pair.is_blank and not self._identifying)):
            self.mode.buttons["Verify"].click()
            for side, photo in enumerate(photos):
                pair.give(side, [photo])
        else:
            place = (pair.free_place * (not self._identifying)) if place is None else place
            pair.give(place, photos, add=len(photos) == 1 < len(pair.sides[place]))
        self._ask_with_networks()

    def files(self) -> list[Path]:
        return [shot.source for shot in self.pair.shots if isinstance(shot.source, Path)]

    def _add_photos(self, place: int, photos: Sequence[Path | QImage]) -> None:
        self.pair.give(place, photos, add=True)
        self._ask_with_networks()

    def _remove_photo(self, place: int, shot: work.Shot) -> None:
        self.pair.remove(place, shot)
        self.invalidate()

    def _ask_with_networks(self) -> None:
        verifier = self.pair.models[self.pair.model]
        if verifier is None:
            self.state.networks.prefer(self.window(), self.invalidate)
            return
        if names_a_network(verifier):
            self.state.networks.require(self.window())
        self.invalidate()

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def take(self, data: QMimeData) -> None:
        """A picture that was pasted or dropped on the window goes to the side in focus, or to a free one."""
        focused = [zone for zone in self.zones if zone.hasFocus()]
        (focused or self.zones[self.pair.free_place * (not self._identifying) :])[0].take(data)

    def command(self) -> str | None:
        if self.answer is None or not self.answer.samples[0]:
            return None
        verifier, opened, bound = self.answer.verifier, self.state.opened_model, self.verdict.bound.value
        if self.pair.model == SHIPPED:
            model = {"features": verifier.features, "aligner": verifier.aligner}
        else:
            model = {
                "model": str(opened[0]) if opened and opened[1] is verifier else f"{verifier.method}.fpmodel"
            }
        if self._identifying:
            dataset, files = self.state.dataset, [shot.source for shot in self.pair.sides[0]]
            has_files = all(isinstance(file, Path) for file in files)
            return data_command("identify", dataset, *files, **model) if dataset and has_files else None
        a, b = map(_as_argument, self.pair.sides)
        if not (a and b and self.answer.verdict):
            return None
        face_a, face_b = (
            s[0].chosen + 1 if len(s) == 1 and s[0].chosen else None for s in self.answer.samples
        )
        return command(
            "verify", a, b, face_a=face_a, face_b=face_b, **model, bound=None if bound == BOUND else bound
        )

    @property
    def _identifying(self) -> bool:
        return self.mode.value == "Identify"

    def refresh(self) -> None:
        self.pair.follow()
        self.example.setVisible(self.state.run is not None)
        self.model.set_options(list(self.pair.models))
        self.model.set_value(self.pair.model)
        self._ask()
        if not self._answering.running:
            self._show_answer()

    def _ask(self) -> None:
        pair, dataset = self.pair, self.state.dataset
        verifier = pair.models[pair.model]
        from_features = pair.from_features and dataset is not None and dataset.features is not None
        question = (verifier, pipeline_at_hand(), *pair.sides, from_features)
        if question == self._asked and not pair.faces:
            return
        self._asked = question
        if from_features and verifier and dataset:
            job = partial(work.answer_from_features, verifier, list(pair.sides), dataset)
        else:
            job = partial(work.answer, verifier, list(pair.sides), pair.faces, self.answer)
        pair.faces = {}
        self._polling.cancel()
        self._mapping.cancel()
        self.verdict.show_message("Looking…", "")
        self._answering.start(job, self._take_answer, on_error=self._take_failure)

    def _take_answer(self, answer: work.Answer | None) -> None:
        self.answer, self._maps = answer, None
        self._show_answer()
        if answer and all(answer.samples):
            self._mapping.start(partial(evidence_maps, answer.verifier, *answer.samples), self._take_maps)

    def _take_failure(self, failure: Failure) -> None:
        self._take_answer(None)
        (self.closest if self._identifying else self.verdict).show_message("No verdict", failure.message)
        if failure.unexpected:
            hub.failed.emit(failure)

    def _show_answer(self) -> None:
        answer = self.answer
        for place, zone in enumerate(self.zones):
            zone.show_side(answer, place)
        if answer is None:
            for card in (self.scores, self.evidence):
                card.show_empty("Choose a model that can read these photos.")
        elif self._identifying:
            self.closest.identify(answer.verifier, self.zones[0].sight)
        else:
            self._show_verdict(answer)
            self.scores.show_scores(answer.verifier, answer.verdict)
            self._show_maps(answer)
        if not self._identifying:
            self._poll()

    def _show_verdict(self, answer: work.Answer) -> None:
        problems = answer.problems
        if answer.verdict:
            built_in = self.pair.model == SHIPPED and not answer.verifier.pipeline.neural
            notes = [f"Left out: {problem}" for problem in problems]
            self.verdict.show_verdict(answer.verdict, notes + ["The built-in pipeline answered."] * built_in)
        elif problems:
            self.verdict.show_message("No verdict", "\n".join(problems[:NOTES]))
        else:
            missing = "two photos" if not any(answer.sights) else "another photo"
            how = "Drop, paste or browse, or drag a face from the Data page."
            self.verdict.show_message(
                f"Add {missing}", f"{how} Each side takes several photos of one person."
            )

    def _take_maps(self, maps: tuple[list[Array], Array]) -> None:
        self._maps = maps
        self.evidence.show_maps(*maps)

    def _show_maps(self, answer: work.Answer) -> None:
        if self._maps:
            self.evidence.show_maps(*self._maps)
        elif all(answer.samples):
            self.evidence.show_empty("Mapping the evidence…")
        else:
            self.evidence.show_empty("Add two photos of faces to see which regions count.")

    def _poll(self) -> None:
        """Ask every model about the pair, unless they have been asked."""
        answer, models = self.answer, self.pair.models
        if (answer, models) != self._polled:
            self._polled = answer, models
            self._opinions = dict.fromkeys(models, "")
            if answer and (answer.verdict or answer.has_photos):
                self._opinions = dict.fromkeys(models, "…")
                show = on_ui_thread(self._take_opinion)
                self._polling.start(partial(work.second_opinions, answer, models, self.state.dataset, show))
        self._show_opinions()

    def _take_opinion(self, opinion: tuple[str, Verdict | str]) -> None:
        self._opinions.update([opinion])
        self._show_opinions()

    def _show_opinions(self) -> None:
        self.opinions.show_opinions(self._opinions, self.pair.model, self.verdict.bound.value)

    def _choose_model(self, name: str) -> None:
        self.pair.choose_model(name)
        self.invalidate()

    def _choose_face(self, shot: work.Shot, face: int) -> None:
        self.pair.faces[shot] = face
        self.invalidate()

    def _next_example(self) -> None:
        self.pair.show_example()
        self.invalidate()


def _as_argument(side: Sequence[work.Shot]) -> Path | None:
    """The file of a side, or the folder that holds just its files."""
    files = [shot.source for shot in side if isinstance(shot.source, Path) and shot.source.is_file()]
    if not files or len(files) < len(side):
        return None
    if len(files) == 1:
        return files[0]
    folder = min((file.parent for file in files), key=lambda parent: len(parent.parts))
    return folder if {*photos_in(folder)} == {*files} else None
