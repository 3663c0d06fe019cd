"""The workbench, with the parts of it that need Qt: its jobs, its thumbnails and the offer of downloads."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from psygnal import Signal
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from faceprior.base.steps import Step
from faceprior.data.dataset import Dataset
from faceprior.data.layout import Unclear
from faceprior.faces import networks
from faceprior.faces.catalog import FEATURES, NetworkFile, feature_names
from faceprior.models import curves
from faceprior.study.settings import Settings
from faceprior.study.state.workbench import Workbench
from faceprior.study.study import Study
from faceprior_gui.downloads import NetworkOffer, names_a_network
from faceprior_gui.jobs import Failure, Job, hub, on_ui_thread
from faceprior_gui.thumbnails import Thumbnails

LIVE_INTERVAL = 200  # milliseconds between redraws of live curves


class State(Workbench):
    stepped = Signal()  # `live` has grown
    said = Signal(str)  # for the status bar
    page_wanted = Signal(str)
    settings_wanted = Signal()
    labels_doubted = Signal(Failure)  # the faces contradict labels that were guessed
    training_wanted = Signal()  # the window asks about downloads first, and then calls `train`

    def __init__(self, parent: QObject) -> None:
        super().__init__()
        self.thumbnails, self.networks = Thumbnails(parent), NetworkOffer(parent)
        self.training, self._describing = Job(parent), Job(parent)
        self.live: dict[str, curves.History] = {}  # by method
        self._methods: tuple[str, ...] = ()  # in training
        self._redraw = QTimer(parent, singleShot=True, interval=LIVE_INTERVAL)
        self._redraw.timeout.connect(lambda: self.stepped.emit())
        self.changed.connect(lambda: self.thumbnails.set_dataset(self.dataset))
        self.networks.arrived.connect(lambda: self.update_study(self.study))
        self.labels_changed.connect(self._after_edit)
        self.training.stepped.connect(self._record)
        self.training.ended.connect(lambda: self.changed.emit())

    def set_study(self, study: Study | None, path: Path | None = None) -> None:
        self.training.cancel()
        self._describing.cancel()
        self.live = {}
        self.said.emit("Ready")
        super().set_study(study, path)

    def show_page(self, name: str) -> None:
        self.page_wanted.emit(name)

    def with_networks(self, parent: QWidget, then: Callable[[], object]) -> None:
        """Go on once the user has been asked about any download that the settings need, or could use."""
        settings = self.settings
        if not self.features_only and names_a_network(settings):
            self.networks.require(parent, then)
        elif not self.features_only and None in (settings.features, settings.aligner):
            self.networks.prefer(parent, then)
        else:
            then()

    def train(
        self, *, worth_saving: bool = True, keep: Callable[[Study], object] = lambda study: None
    ) -> None:
        """Train with the current settings. Each model appears in `run` as it is finished.

        `keep` then gets the study so far.
        """

        def take(study: Study) -> None:
            has_grown = study.runs is not self.runs
            self.show_training(study, worth_saving=worth_saving)
            if has_grown:
                keep(study)

        if self.study:
            self.live, self._methods, self.model_is_newest = {}, self.settings.methods, False
            self._describing.cancel()
            self.said.emit("Training stopped")  # shown if it fails
            work = partial(self.study.trained, self.settings, on_ui_thread(take))
            self.training.start(work, self._report_training, on_error=self._report_failure, title="Training")
            self.changed.emit()

    def describe(self) -> None:
        """Give the dataset its features without training, unless that needs a download or a plug-in."""
        settings = self.run.settings if self.run else self.resolved
        possible = self.features_only or _is_at_hand(settings)
        if possible and self.study and not self.study.data_is_missing and not self.training.running:
            work = partial(self.study.described, settings)
            self._describing.start(work, partial(self._take_described, self.study.dataset), title="Opening")

    def _take_described(self, began_with: Dataset, study: Study) -> None:
        if self.dataset is began_with:
            self.take_dataset(study)

    def _after_edit(self) -> None:
        """Work that began on the old labels would bring them back."""
        self.training.cancel()
        self._describing.cancel()
        if self.dataset and self.dataset.features is None:
            self.describe()

    def _report_training(self, study: Study) -> None:
        evaluation = study.runs[-1].evaluation
        assert evaluation is not None
        setup = evaluation.setup
        pairs = setup.matched_pairs + setup.mismatched_pairs
        self.said.emit(f"Tested on {pairs:,} pairs of {setup.dataset}")

    def _report_failure(self, failure: Failure) -> None:
        is_question = failure.kind is Unclear and not self.settings.comparison.test
        (self.labels_doubted if is_question else hub.failed).emit(failure)

    def _record(self, step: Step) -> None:
        if step.subject in self._methods:
            self.training.title = f"Training {self._methods.index(step.subject) + 1} of {len(self._methods)}"
        if step.values:
            curves.record(self.live.setdefault(step.subject, {}), step)
        if not self._redraw.isActive():
            self._redraw.start()


def _is_at_hand(settings: Settings) -> bool:
    names = feature_names(settings.features) if settings.features else []
    if not all(name in FEATURES or NetworkFile.parse(name) for name in names):
        return False
    return networks.available() or not names_a_network(settings)
