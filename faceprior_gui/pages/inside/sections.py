"""A page of sections, one on screen at a time, which can set another run beside the current one."""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtWidgets import QWidget

from faceprior.diagnostics.model import PRIORS
from faceprior.study.study import Run
from faceprior_gui.pages.base import Page
from faceprior_gui.pages.inside.caption import Caption
from faceprior_gui.pages.inside.chooser import ModelChooser
from faceprior_gui.pages.inside.view_model import ViewModel
from faceprior_gui.widgets import Choice, Segmented, chip, label, row

ALONE: dict[int | None, str] = {None: "No other run"}
V = TypeVar("V", bound=ViewModel)


class Section(QWidget, Generic[V]):
    """Draws a view model, `vm`. It is built when it is first shown, and refreshed with its page."""

    shows_two_runs: ClassVar[bool] = False

    def __init__(self, vm: V) -> None:
        super().__init__()
        self.vm, self.state = vm, vm.state
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError


class SectionedPage(Page, Generic[V]):
    sections: ClassVar[Mapping[str, type[Section]]]
    vm_class: type[V]

    def build(self) -> None:
        self.vm = self.vm_class(self.state, self)
        self.vm.emptied.connect(self.show_empty)
        self.vm.section_wanted.connect(self.open_section)
        self.caption, self._user_chose = Caption(), False
        self.vm.said.connect(self.caption.say)
        self.built: dict[str, Any] = {}
        self.tabs = Segmented(list(self.sections))
        self.stale = chip(
            "Stale", "The settings have changed since this was trained. Press Train to update it."
        )
        self.beside, self._this_run, self._runs = Choice("Run to compare with"), label(), QWidget()
        self._runs.setLayout(row(self._this_run, label("beside", tone="muted"), self.beside, None))
        self._runs_seen: tuple[int, int] | None = None
        self.title.setMinimumWidth(1)
        self.tools.addWidget(self.stale)
        self.tools.addWidget(self.tabs)
        self.body.addWidget(self._runs)
        self.body.addWidget(self.caption)
        self.tabs.changed.connect(self.open_section)
        self.watch(self.vm.changed, self.beside.changed)
        self.watch(self.state.settings_changed, self.state.selection.changed)

    @property
    def section(self) -> Any:
        name = self.tabs.value
        if name not in self.built:
            self.built[name] = self.sections[name](self.vm)
            self.body.addWidget(self.built[name], 1)
        return self.built[name]

    def open_section(self, name: str) -> None:
        self._user_chose = True
        self.tabs.set_value(name)
        self.invalidate()

    def suggest(self, name: str) -> None:
        """Turn to the section that has the most to show, unless the user has chosen one."""
        if not self._user_chose:
            self.tabs.set_value(name)

    def scales_agree(self, run: Run, other: Run) -> bool:
        """Whether their plots can share an axis. Likelihoods need the same faces, in as many dimensions."""
        mine, theirs = ((each.content, each.settings.for_data, each.settings.dim) for each in (run, other))
        return mine == theirs

    def refresh(self) -> None:
        self.stale.hide()
        if not self.prepare():
            return
        self._offer_runs()
        if self.tabs.value not in self.built:  # building and drawing each get a turn of the event loop
            self.section.hide()
            self.invalidate()
        else:
            section = self.section
            self._runs.setVisible(section.shows_two_runs and len(self.state.runs) > 1)
            self.vm.beside = self.beside.value if section.shows_two_runs else None
            for each in self.built.values():
                each.setVisible(each is section)
            section.refresh()

    def prepare(self) -> bool:
        """Bring the view model up to date. Where there is nothing, show the empty state and return False."""
        raise NotImplementedError

    def _offer_runs(self) -> None:
        """A run starts out beside the one before it, where their scales agree."""
        state = self.state
        others = {n: state.run_name(run) for n, run in enumerate(state.runs) if run is not state.run}
        self.beside.set_options(ALONE | others)
        if state.run:
            self._this_run.setText(state.run_name(state.run))
            seen = state.runs.index(state.run), len(state.runs)
            if seen != self._runs_seen:
                self._runs_seen = seen
                agree = seen[0] > 0 and self.scales_agree(state.run, state.runs[seen[0] - 1])
                self.beside.set_value(seen[0] - 1 if agree else None)


class PriorPage(SectionedPage[V]):
    """Shows either prior, and names the one on screen."""

    def build(self) -> None:
        super().build()
        self.prior = ModelChooser(self.state, "Prior", PRIORS)
        self.tools.insertWidget(self.tools.indexOf(self.tabs), self.prior)
        self.watch(self.prior.changed)

    def prepare(self) -> bool:
        self.vm.model = model = self.prior.refreshed()
        self.stale.setVisible(model is not None and self.vm.is_stale(model))
        return model is not None
