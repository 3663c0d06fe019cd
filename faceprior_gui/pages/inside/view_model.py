"""What the sections of a page draw: the models on show, and perhaps another run beside them."""

from functools import partial
from typing import Any

import psygnal
from PySide6.QtCore import QObject, Signal, SignalInstance

from faceprior.diagnostics.comparing import has_same_model
from faceprior.diagnostics.findings import Finding, Remedy
from faceprior.diagnostics.model import PRIORS, ModelDiagnostics
from faceprior.models.mrd.subspaces import MIN_IMAGES
from faceprior.study.study import Run
from faceprior_gui import theme
from faceprior_gui.state import State
from faceprior_gui.widgets import Action


class ViewModel(QObject):
    """A view model. Sections read it and call it, and their page answers its signals."""

    changed = Signal()
    emptied = Signal(str, object)  # what to do next, and an `Action` that does it
    said = Signal(object, object)  # a `Finding`, and an `Action` that helps
    section_wanted = Signal(str)

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state
        self.beside: int | None = None  # the index of the other run
        self.model: ModelDiagnostics | None = None  # the chosen prior, on a page that shows one

    def watch(self, *signals: SignalInstance | psygnal.SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self.changed.emit()

    def show_empty(self, text: str, action: Action | None = None) -> None:
        self.emptied.emit(text, action)

    def say(self, finding: Finding, action: Action | None = None) -> None:
        """Caption the section. Without an `action`, the finding's own remedy is offered."""
        self.said.emit(finding, action or self.action(finding.remedy))

    def action(self, remedy: Remedy | None) -> Action | None:
        if remedy is None or self.state.training.running:
            return None
        return remedy.label, partial(self._train_with, remedy.changes)

    def origin(self) -> str:
        """The data, the features and the run on show, for an exported table."""
        state, run = self.state, self.state.run
        if state.opened_model and (run is None or (self.model and self.model.run is None)):
            path, verifier = state.opened_model
            features = _pipeline(verifier.features, verifier.aligner)
            return f"{path.name}, trained on {verifier.dataset}, with {features}."
        if run is None or state.dataset is None:
            return ""
        runs = " beside ".join(state.run_name(each) for each in (run, self.other_run) if each)
        return (
            f"{runs}, on {state.dataset.name}, with {_pipeline(run.settings.features, run.settings.aligner)}."
        )

    def open_section(self, name: str) -> None:
        self.section_wanted.emit(name)

    @property
    def other_run(self) -> Run | None:
        runs = self.state.runs
        return runs[self.beside] if self.beside is not None and self.beside < len(runs) else None

    def earlier(self, name: str) -> str:
        """What to call something of the other run."""
        return f"{name}, run {(self.beside or 0) + 1}"

    def colour(self, method: str) -> theme.Colour:
        """Of a method of this run, or of one that is named by `earlier`."""
        run, other = self.state.run, self.other_run
        own = [*(run.evaluation.assessments if run and run.evaluation else ()), *self.state.settings.methods]
        others = map(self.earlier, other.evaluation.assessments if other and other.evaluation else ())
        return theme.method_colours([*own, *others, method])[method]

    def series(self, method: str, is_earlier: bool = False) -> tuple[theme.Colour, str, bool]:
        """The colour and the name of a method's curve, and whether it is dashed, as the other run's are."""
        name = self.earlier(method) if is_earlier else method
        return self.colour(name), name, is_earlier

    def other_model(self, method: str) -> ModelDiagnostics | None:
        """The other run's model, where it is not the very one that this run has."""
        study, run, other = self.state.study, self.state.run, self.other_run
        if study and run and other and method in other.verifiers:
            return None if has_same_model(run, other, method) else ModelDiagnostics.of(study, other, method)
        return None

    def models(self) -> dict[str, ModelDiagnostics]:
        """The run's models. That of a file opened since then takes its method's place."""
        state, study, run, opened = self.state, self.state.study, self.state.run, self.state.opened_model
        own = (
            {method: ModelDiagnostics.of(study, run, method) for method in run.verifiers}
            if study and run
            else {}
        )
        is_shown = opened and (state.model_is_newest or not own)
        return own | {opened[1].method: ModelDiagnostics(opened[1])} if opened and is_shown else own

    def is_stale(self, model: ModelDiagnostics) -> bool:
        return model.run is not None and self.state.is_stale(model.run, model.method)

    def how_to_get(self, thing: str, *methods: str) -> tuple[str, Action | None]:
        """What to do next to see `thing`, which any of `methods` gives."""
        state = self.state
        if state.dataset is None:
            return f"Open a dataset from the File menu, then press Train to see {thing}.", self.sample_offer
        if methods and not set(methods) & set(state.settings.methods):
            remedy = Remedy(f"Train {methods[0]}", {"methods": (*state.settings.methods, methods[0])})
            return f"Train {methods[0]} too, to see {thing}.", self.action(remedy)
        if state.training.running:
            return f"Training is under way. You will see {thing} here when it gets that far.", None
        return f"Press Train to see {thing}.", ("Train", state.training_wanted.emit)

    def how_to_get_prior(self, thing: str) -> tuple[str, Action | None]:
        return self.how_to_get(thing, *PRIORS)

    @property
    def sample_offer(self) -> Action | None:
        """Without a dataset, training opens the sample."""
        return None if self.state.dataset else ("Open the sample", self.state.training_wanted.emit)

    def _train_with(self, changes: dict[str, Any]) -> None:
        self.state.change_settings(**changes)
        self.state.training_wanted.emit()


def _pipeline(features: str | None, aligner: str | None) -> str:
    return f"the features {features} and the aligner {aligner}" if features else "the file's own features"


def why_no_mrd(model: ModelDiagnostics) -> str:
    if model.run is None:
        return "This model file keeps nobody's MRD. Train a prior to see some."
    return (
        f"This model holds nobody's MRD. Train on people with {MIN_IMAGES} images or more, counting mirrors."
    )
