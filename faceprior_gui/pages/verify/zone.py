"""A place for one side's photos: drop, paste or browse, then choose a face and see how much it can give."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMimeData, QRectF, QSize, Qt, Signal, SignalInstance
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QImage,
    QKeyEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar

from faceprior.base.errors import InputError
from faceprior.verification.ratios import MOST_IN_SET
from faceprior.verification.verdict import PhotoEvidence
from faceprior.verification.verify import photos_in
from faceprior_gui import theme
from faceprior_gui.dialogs import ask_for_files
from faceprior_gui.jobs import Failure, hub
from faceprior_gui.pages.verify.drops import ONLY_A_LINK, is_a_link, photos_of
from faceprior_gui.pages.verify.work import Answer, Shot, Sight
from faceprior_gui.thumbnails import to_image
from faceprior_gui.widgets import Card, EmptyState, IconButton, chip, label, row, set_tip, set_toned, stacked
from faceprior_gui.widgets.basics import ElidedLabel
from faceprior_gui.widgets.faces import face_icon
from faceprior_gui.widgets.photo import PhotoView, Seen

THUMBNAIL = 36


class NamedPhotoView(PhotoView):
    """Each face can have a name under its box."""

    names: Sequence[str] = ()

    def set_names(self, names: Sequence[str]) -> None:
        self.names = names
        self.setAccessibleDescription(", ".join(names))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font("small"))
            for face, name in enumerate(self.names[: len(self.faces)]):
                box, metrics = self.box(face), painter.fontMetrics()
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, max(90, int(box.width())))
                tag = QRectF(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
                tag.moveCenter(box.center())
                tag.moveTop(min(box.bottom() + 3, self.height() - tag.height()))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("mark-edge", 0.85))
                painter.drawRoundedRect(tag, 5, 5)
                painter.setPen(theme.colour("mark"))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


class DropZone(Card):
    received = Signal(list)  # of paths or images
    added = Signal(list)
    removed = Signal(Shot)
    face_chosen = Signal(Shot, int)
    shown = Signal()  # another of its photos

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(164)
        self._sights: Sequence[Sight] = []
        self.view = NamedPhotoView()
        self.view.chosen.connect(self._choose_face)
        self.empty = EmptyState(icon="image")
        self.empty.say("Drop photos here", ("Browse…", self.browse))
        self.strip = QListWidget()
        self.strip.setIconSize(QSize(THUMBNAIL, THUMBNAIL))
        self.strip.setAccessibleName(f"{title}: its photos")
        self.strip.setStyleSheet("QListWidget::item { padding: 2px; }")
        self.strip.setFixedWidth(THUMBNAIL + theme.NEAR + 10)
        self.strip.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.currentRowChanged.connect(self.shown)
        self.caption, self.seen = ElidedLabel(), chip("Seen in training")
        self.meter, self.worth = QProgressBar(textVisible=False), label(role="caption")
        self.add_button = IconButton("plus", "Add photos of the same person", self.add)
        self.remove_button = IconButton("x", "Remove this photo", self.remove)
        self._stack = stacked(self.empty, self.view)
        self.tools.setSpacing(0)
        self.tools.addWidget(IconButton("clipboard", "Paste a photo", self.paste))
        self.tools.addWidget(IconButton("folder-open", "Browse for photos", self.browse))
        self.tools.addWidget(self.add_button)
        self.tools.addWidget(self.remove_button)
        self.body.addLayout(row((self._stack, 1), self.strip, gap=theme.TIGHT), 1)
        self.body.addLayout(row((self.caption, 1), self.seen, gap=theme.TIGHT))
        self.body.addLayout(row(self.worth, (self.meter, 1), gap=theme.NEAR))
        self.show_side(None, 0)

    @property
    def sight(self) -> Sight | None:
        """Of the photo that is on show."""
        return self._sights[self.strip.currentRow()] if self._sights else None

    def show_side(self, answer: Answer | None, place: int) -> None:
        self._list(answer.sights[place] if answer else (), answer)
        sight = self.sight
        sample = sight.sample if sight else None
        self._stack.setCurrentWidget(self.view if sight else self.empty)
        self.add_button.setVisible(bool(sight))
        self.remove_button.setVisible(len(self._sights) > 1)
        self.caption.set_text(sight.shot.name if sight else "")
        self.view.set_names([])
        known = answer and sight and not sight.problem and sight.shot.person in answer.verifier.people
        self.seen.setVisible(bool(known))
        self._show_worth(answer.evidence.get(sight.shot) if answer and sight else None, answer)
        if sight is None:
            self.view.show_photo(Seen(None))
            return
        if sample and sample.pipeline.aligner != "none":
            self.view.show_photo(replace(sight.seen, faces=sample.faces), sample.chosen)
        else:
            self.view.show_photo(sight.seen)
        if len(self.view.faces) > 1:
            self.caption.set_text(f"Face {self.view.face + 1} of {len(self.view.faces)}: click another")
        set_tip(
            self.seen,
            f"The model was trained on {sight.shot.person}, so it is surer than it would be of a stranger.",
        )

    def browse(self) -> None:
        self._send(self.received, ask_for_files(self, "Choose photos"))

    def add(self) -> None:
        self._send(self.added, ask_for_files(self, "Choose more photos of this person"))

    def remove(self) -> None:
        if self.sight:
            self.removed.emit(self.sight.shot)

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.browse()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self.view.faces:
            self._choose_face(
                (self.view.face + (1 if key == Qt.Key.Key_Right else -1)) % len(self.view.faces)
            )
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if is_a_link(event.mimeData()) or photos_of(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._light_up(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._light_up(False)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.take(event.mimeData())

    def take(self, data: QMimeData) -> None:
        if photos := photos_of(data):
            self._send(self.received, photos)
        else:
            hub.failed.emit(
                Failure(ONLY_A_LINK if is_a_link(data) else "There is no photo. Copy a picture first.")
            )

    def _send(self, signal: SignalInstance, given: Sequence[Path | QImage]) -> None:
        """A folder is one person's set, however few photos it holds."""
        try:
            photos = [p for each in given for p in (photos_in(each) if isinstance(each, Path) else [each])]
            if len(photos) > MOST_IN_SET:
                raise InputError(
                    f"That is {len(photos):,} photos, and a side takes {MOST_IN_SET:,}. Give fewer."
                )
        except InputError as error:
            hub.failed.emit(Failure(str(error)))
            return
        if len(photos) == 2 > len(given):
            signal.emit(photos[:1])
            self.added.emit(photos[1:])
        elif photos:
            signal.emit(photos)

    def _choose_face(self, face: int) -> None:
        if self.sight:
            self.face_chosen.emit(self.sight.shot, face)

    def _list(self, sights: Sequence[Sight], answer: Answer | None) -> None:
        """The photo on show stays, unless one has been added."""
        if sights is self._sights:
            return
        before, current = {sight.shot for sight in self._sights}, self.sight and self.sight.shot
        self._sights = sights
        self.strip.blockSignals(True)
        self.strip.clear()
        for sight in sights:
            evidence = answer.evidence.get(sight.shot) if answer else None
            item = QListWidgetItem(_thumbnail(sight, evidence), "", self.strip)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, sight.shot.name)
        ranks = [2 * (sight.shot not in before) + (sight.shot is current) for sight in sights]
        self.strip.setCurrentRow(ranks.index(max(ranks)) if ranks else -1)
        self.strip.blockSignals(False)
        self.strip.setVisible(len(sights) > 1)

    def _show_worth(self, evidence: PhotoEvidence | None, answer: Answer | None) -> None:
        worth = evidence.worth if evidence else None
        self.meter.setVisible(worth is not None)
        self.worth.setVisible(bool(evidence and (worth is not None or evidence.weak or evidence.misfit)))
        if evidence and answer:
            words = "Does not fit" if evidence.misfit else "Weak photo" if evidence.weak else "Evidence"
            set_toned(
                self.worth,
                words if worth is None else f"{words}: {worth:.1f}",
                "warning" if evidence.weak or evidence.misfit else "muted",
            )
            self.meter.setValue(round(100 * (worth or 0) / answer.verifier.caps[1]))
            for each in (self.worth, self.meter):
                set_tip(
                    each, "The log₁₀ LR that this photo can expect against a good one of the same person."
                )

    def _light_up(self, lit: bool) -> None:
        self.setProperty("lit", lit)
        self.style().polish(self)
        self.update()


def _thumbnail(sight: Sight, evidence: PhotoEvidence | None) -> QIcon:
    """Ringed where the photo is of no use, or looks like someone else."""
    is_ringed = sight.problem or (evidence and evidence.misfit)
    image = to_image(sight.sample.crop) if sight.sample else sight.seen.preview
    return face_icon(image, THUMBNAIL, 3, "warning" if is_ringed else None)
