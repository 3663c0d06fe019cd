"""A choice among some of the run's models and an opened model file, in step with the top bar."""

from collections.abc import Mapping

from faceprior.study.inside.subject import Subject
from faceprior_gui.pages.inside.marks import short
from faceprior_gui.state import State
from faceprior_gui.widgets import Choice

FILE = "file"


class ModelChooser(Choice):
    """`titles` has the methods that may be chosen. Those still being trained are on offer too."""

    def __init__(self, state: State, name: str, titles: Mapping[str, str]) -> None:
        super().__init__(name)
        self.state, self.titles = state, titles
        self._method_seen: str | None = None
        self._file_seen: object = None
        self.changed.connect(self._share)

    def refreshed(self) -> Subject | None:
        """Follow the state, and give the chosen model if it has been trained."""
        state = self.state
        trained = state.run.verifiers if state.run else {}
        coming = state.settings.methods if state.training.running else ()
        options = {name: title for name, title in self.titles.items() if name in trained or name in coming}
        opened = (
            state.opened_model if state.opened_model and state.opened_model[1].method in self.titles else None
        )
        if opened:
            options[FILE] = f"{self.titles[opened[1].method]}: {short(opened[0].name)}"
        self.set_options(options)
        if state.chosen_method != self._method_seen:
            self.set_value(state.chosen_method)
        if opened is not self._file_seen:
            self.set_value(FILE)
        self._method_seen, self._file_seen = state.chosen_method, opened
        self.setVisible(bool(options))
        if opened and self.value == FILE:
            subject = Subject(opened[1])
        elif self.value in trained:
            subject = Subject(trained[self.value], state.run, state.dataset)
        else:
            return None
        if subject.is_fused:
            self.setItemText(self.currentIndex(), f"{options[self.value]}, first feature")
        return subject

    def _share(self, value: str) -> None:
        if value != FILE:
            self.state.choose_method(value)
