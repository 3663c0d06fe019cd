"""Opening datasets, studies, models and photos."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from faceprior.base.files import data_folder
from faceprior.base.steps import Steps, run
from faceprior.data.layout import Layout, Unlabelled
from faceprior.faces.catalog import NetworkFile
from faceprior.io import storage
from faceprior.study.kept_runs import keep_run, with_kept_run
from faceprior.study.study import Study
from faceprior.verification.verifier import Verifier, load_model
from faceprior_gui import jobs
from faceprior_gui.dialogs import Question, ask_for_files, ask_for_folder
from faceprior_gui.shell import recent
from faceprior_gui.shell.features import ask_about_network, short_name
from faceprior_gui.shell.importing.dialog import ImportDialog
from faceprior_gui.shell.saving import Saver
from faceprior_gui.state import State
from faceprior_gui.widgets.photo import is_photo

_KINDS = (
    "Anything that FacePrior opens (*);;Studies (*.fpstudy);;Models (*.fpmodel);;Networks (*.onnx);;"
    "Datasets (*.csv *.tsv *.zip *.tar *.gz *.tgz *.npz *.npy *.mat)"
)


def kind_of(path: Path) -> str:
    """One of "study", "model", "network", "photo" and "dataset"."""
    if path.is_dir():
        return "dataset"
    if NetworkFile.parse(path.name):
        return "network"
    if is_photo(path):
        return "photo"
    return storage.kind_of(path) or "dataset"


def _labelled_or_not(path: Path) -> Study:
    try:
        return run(Study.of_data(path))
    except Unlabelled:
        return run(Study.of_data(path, Layout(identity="")))


class Opener(QObject):
    photos_opened = Signal(list)

    def __init__(self, window: QWidget, state: State, saver: Saver, interactive: bool) -> None:
        super().__init__(window)
        self._window, self._state, self._saver, self._interactive = window, state, saver, interactive
        self._job, self._model_job, self._download, self._keeping = (jobs.Job(self) for _ in range(4))
        state.labels_doubted.connect(self._ask_who_is_who)

    def open(self, paths: Sequence[Path], review: bool = True) -> None:
        """With `review`, a dataset goes through the import dialog. Without, it is trained on at once."""
        kinds = {path.resolve(): kind_of(path) for path in paths}
        photos = [path for path in paths if kinds[path.resolve()] == "photo"]
        studies = [path for path, kind in kinds.items() if kind in ("study", "dataset")]
        if len(studies) + (len(photos) > 2) > 1:
            message = "That is too much at once. Open one dataset, one study, or photos alone."
            jobs.hub.failed.emit(jobs.Failure(message))
            return
        for path, kind in kinds.items():
            if kind == "model":
                self._model_job.start(
                    partial(load_model, path), partial(self._use_model, path), title="Opening"
                )
            elif kind == "study":
                self._job.start(partial(Study.open, path), partial(self._adopt_saved, path), title="Opening")
            elif kind == "network":
                ask_about_network(self._window, path, self._use_network)
            elif kind == "dataset":
                (self._review if review else self._open_dataset)(path)
        if len(photos) > 2:
            self._job.start(partial(Study.of_photos, photos), partial(self._adopt_dataset, train=False))
        elif photos:
            self.photos_opened.emit(photos)

    @property
    def busy(self) -> bool:
        return self._job.running

    def browse_files(self) -> None:
        self.open(ask_for_files(self._window, "Open", _KINDS))

    def browse_folder(self) -> None:
        self.open(ask_for_folder(self._window, "Open a folder of faces"))

    def open_sample(self) -> None:
        self._open_bundled(Study.sample)

    def open_plain_orl(self) -> None:
        self._open_bundled(Study.plain_orl)

    def _open_bundled(self, make: Callable[[], Steps[Study]]) -> None:
        """Each model is kept as it is finished, so that the next start trains only what is left."""

        def keep(trained: Study) -> None:
            self._keeping.start(partial(keep_run, trained))

        def begin() -> None:
            self._state.choose_baseline("jb", worth_saving=False)  # as in both papers
            if self._state.run and self._state.run.complete:
                self._state.describe()
            else:
                self._state.train(worth_saving=False, keep=keep)

        adopt = partial(self._replace_study, path=None, then=begin)
        self._job.start(lambda: with_kept_run(run(make())), adopt, title="Opening the sample")

    def fetch_lfw(self) -> None:
        from faceprior.data.download import fetch_lfw

        folder = data_folder() / "lfw"
        text = f"Labeled Faces in the Wild has 13,233 photos, about 180 MB. It will be kept in {folder}."
        start = partial(self._download.start, partial(fetch_lfw, folder), self._review, title="Getting LFW")
        Question(self._window, "Download LFW?", text, {"Cancel": None, "Download": start})

    def locate_dataset(self) -> None:
        """Ask where a study's dataset has gone."""
        if (study := self._state.study) is None:
            return
        source = Path(study.dataset.source)
        was_file = source.suffix and not Path(study.dataset.root).is_relative_to(source)
        ask = ask_for_files if was_file else ask_for_folder
        for path in ask(self._window, f"Where is {source.name} now?")[:1]:
            self._job.start(partial(study.relocated, path), self._use_relocated, title="Opening")

    def _review(self, path: Path, question: str = "") -> None:
        ImportDialog(self._window, path, self._adopt_dataset, question=question)

    def _ask_who_is_who(self, failure: jobs.Failure) -> None:
        if self._interactive and self._state.dataset:
            self._review(Path(self._state.dataset.source), failure.message)
        else:
            jobs.hub.failed.emit(failure)

    def _open_dataset(self, path: Path) -> None:
        mend = (lambda failure: self._review(path)) if self._interactive else None
        adopt = partial(self._adopt_dataset, train=True)
        self._job.start(partial(_labelled_or_not, path), adopt, on_error=mend, title="Opening")

    def _adopt_dataset(self, study: Study, train: bool) -> None:
        if not study.picked:
            recent.remember(Path(study.dataset.source))
        labelled = study.dataset.labelled
        show = partial(self._state.show_page, "data" if labelled else "people")
        self._replace_study(study, None, self._state.training_wanted.emit if train and labelled else show)

    def _adopt_saved(self, path: Path, study: Study) -> None:
        recent.remember(path)
        self._replace_study(study, path, self._ask_where if study.data_is_missing else self._state.describe)

    def _replace_study(self, study: Study, path: Path | None, then: Callable[[], object]) -> None:
        def proceed() -> None:
            self._job.cancel()
            self._state.set_study(study, path)
            then()

        self._saver.unless_work_is_lost(proceed)

    def _ask_where(self) -> None:
        assert self._state.dataset is not None
        text = (
            f"It is no longer at {self._state.dataset.source}. "
            "The plots and models work without it, but faces and training do not."
        )
        if self._interactive:
            Question(
                self._window,
                "Where did the dataset go?",
                text,
                {"Later": None, "Locate…": self.locate_dataset},
            )

    def _use_relocated(self, moved: Study) -> None:
        self._state.take_dataset(moved)
        self._state.document.touch()
        self._state.describe()

    def _use_network(self, features: str) -> None:
        self._state.change_settings(features=features)
        self._state.said.emit(f"Press Train to describe the faces with {short_name(features)}")

    def _use_model(self, path: Path, verifier: Verifier) -> None:
        recent.remember(path)
        self._state.use_model(path, verifier)
        self.photos_opened.emit([])
