"""Every method's progress, and any curve that it records. It follows training as that runs."""

from typing import TYPE_CHECKING

from faceprior.models import tuning
from faceprior.study.inside.subject import Subject
from faceprior_gui import theme
from faceprior_gui.pages.inside.marks import Drawn
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.tables import TableCard
from faceprior_gui.pages.training.curves import History, by_step, draw_search, lengths, titled
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Choice, label, row

if TYPE_CHECKING:
    from faceprior_gui.pages.training.page import TrainingPage

TRIED = "Values tried"
BY_STEP = "A curve that ends flat has converged."
BY_TRIAL = "Each trial is one choice of settings, judged on training people left out."
BY_VALUE = "Each value of this setting, judged on training people left out; lower is better."


class MethodsSection(Section["TrainingPage"]):
    page: "TrainingPage"
    shows_two_runs = True

    def build(self) -> None:
        self.table = TableCard("Methods", "Choose one to see its curves.")
        self.card, self.curve = PlotCard("", BY_STEP, "Step", "Value"), Choice("Curve")
        self.curve.setMaximumWidth(380)
        self.settings = label(role="caption", tone="muted", wrap=True)
        self.card.add_tool(self.curve)
        self.card.body.addWidget(self.settings)
        self._listed, self._drawn, self._training = Drawn(), Drawn(), Drawn(themed=False)
        self._pinned: str | None = None
        self.table.view.picked.connect(lambda at: self._pin(self._methods[at]))
        self.curve.changed.connect(lambda _: self._pin(self.method))
        self.setLayout(row((self.table, 1), (self.card, 2)))

    def refresh(self) -> None:
        state, run = self.state, self.state.run
        if self._training.changed(state.training.running) or not state.training.running:
            self._pinned = None
        subjects = {
            name: Subject(each, run, state.dataset) for name, each in (run.verifiers if run else {}).items()
        }
        if not subjects and state.opened_model and not state.training.running:
            subjects = {state.opened_model[1].method: Subject(state.opened_model[1])}
        self._methods = list(state.settings.methods if state.training.running else subjects)
        live = next((name for name in self._methods if self.page.is_live(name)), None)
        self.method = next(
            name for name in (self._pinned, live, state.method, *self._methods) if name in self._methods
        )
        lines = [[name, self._status(name, subjects.get(name))] for name in self._methods]
        if self._listed.changed(lines):
            self.table.fill(["Method", "State"], lines, [theme.method_series(name) for name in self._methods])
        self.table.view.choose(self._methods.index(self.method))
        subject = None if self.method == live else subjects.get(self.method)
        history = subject.model.history_ if subject else self.page.history(self.method)
        self._offer_curves(subject, history, newest=self.method == live and not self._pinned)
        other = self.page.other_subject(self.method)
        if self._drawn.changed(self.method, subject, other, self.curve.value, lengths(history)):
            self._draw(subject, history, other)

    def _status(self, method: str, subject: Subject | None) -> str:
        step, running = self.state.training.step, self.state.training.running
        if step and self.page.is_live(method):
            return f"{step.stage}…"
        if subject and not (subject.run and self.state.is_stale(subject.run, method)):
            return "Trained"
        return "Waiting" if running else "Stale"

    def _offer_curves(self, subject: Subject | None, history: History, newest: bool) -> None:
        latest_first = reversed(list(history.items()))
        curves = [(stage, name) for stage, named in latest_first for name in named]
        curves += [(TRIED, setting) for setting in getattr(subject.model, "sweeps_", {})] if subject else []
        self.curve.set_options({(stage, name): f"{stage}: {titled(name)}" for stage, name in curves})
        self.curve.setVisible(bool(curves))
        if newest and curves:
            self.curve.set_value(curves[0])

    def _draw(self, subject: Subject | None, history: History, other: Subject | None) -> None:
        card, colour = self.card, theme.method_series(self.method)
        chosen = {
            name: value for name, value in (subject.settings if subject else {}).items() if value is not None
        }
        self.settings.setText(
            " · ".join(f"{name}\N{NO-BREAK SPACE}{value}" for name, value in chosen.items())
        )
        card.set_text(self.method)
        if self.curve.value is None:
            waiting = "Its curves appear here as it trains."
            card.show_empty("This method has no steps to show. Choose another." if subject else waiting)
            return
        stage, name = self.curve.value
        card.set_text(hint={TRIED: BY_VALUE, tuning.STAGE: BY_TRIAL}.get(stage, BY_STEP))
        card.plot.erase()
        if subject and stage == TRIED:
            draw_search(card, name, subject.model.sweeps_[name], subject.settings[name])
            return
        card.plot.set_axes("Trial" if stage == tuning.STAGE else "Step", titled(name))
        card.plot.set_ticks()
        card.plot.set_range()
        by_step(card, history[stage][name], colour, self.method)
        if other and (values := other.model.history_.get(stage, {}).get(name)):
            by_step(card, values, colour, self.page.earlier(self.method), dashed=True)

    def _pin(self, method: str) -> None:
        self._pinned = method
        self.page.stay()
        self.state.choose_method(method)
