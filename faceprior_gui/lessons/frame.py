"""What every lesson has: notes, plots, a sentence on what they show now, controls and steps."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontMetrics, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from faceprior.base.steps import Step
from faceprior_gui import theme
from faceprior_gui.jobs import Failure, Job, hub
from faceprior_gui.lessons.dragging import Dragging
from faceprior_gui.lessons.experiments.base import Experiment
from faceprior_gui.lessons.notes import Notes, Surface, Text
from faceprior_gui.lessons.panel import WIDTH, Panel
from faceprior_gui.lessons.real.exhibit import Exhibit
from faceprior_gui.lessons.sketch import Sketch
from faceprior_gui.lessons.transport import Transport
from faceprior_gui.widgets import Segmented, Slider, button, column, label, row
from faceprior_gui.widgets.controls import Options

E = TypeVar("E", bound=Experiment)
NOTES_SHARE, NOTES_WIDTH = 0.28, (280, 440)  # of the lesson's width, and in pixels at least and at most
LEAST_PLOTS = 490  # pixels that two plots need; with fewer, the real faces give way


class Lesson(QWidget, Generic[E]):
    """A lesson supplies `text`, `start`, `exhibit`, `build`, `draw` and `narrate`.

    A `slow` lesson fits in a job. Until that is done it is drawn with the new experiment and the old fit.
    """

    text: ClassVar[Text]
    start: E
    exhibit: Callable[[E, Any], Exhibit]  # of the experiment and its fit
    slow: ClassVar[bool] = False

    def __init__(self, show_page: Callable[[str], object]) -> None:
        super().__init__()
        self.experiment = self.start
        self.fitted: Any = None
        self._fitted_for: E | None = None
        self._job = Job(self)
        self.sketches: list[Sketch] = []
        self.controls: dict[str, Slider | Segmented] = {}  # by the field of the experiment that each sets
        self.notes = Notes(self.text, show_page)
        self.panel = Panel()
        self.build()
        self.dragging = Dragging(self.sketches, self)
        self.transport = Transport(self.start.last_step, self.reset, lambda: self._job.running)
        self.transport.wanted.connect(self.go_to)
        self.reading = label(wrap=True)
        self.progress = label(role="caption", tone="muted")
        self.new_data = button("New data", lambda: self.set(self.experiment.redrawn()), "quiet")
        self._job.stepped.connect(self._show_progress)
        self._lay_out()

    def build(self) -> None:
        """Add the sketches and the controls."""
        raise NotImplementedError

    def draw(self, fitted: Any) -> None:
        raise NotImplementedError

    def narrate(self, fitted: Any) -> str:
        """What the picture shows now, in a sentence or two. `fitted` is always up to date."""
        raise NotImplementedError

    def add_sketch(self, title: str, hint: str, x: str, y: str, **options: bool) -> Sketch:
        """Sketches stand side by side. A `square` one gets more of the width."""
        self.sketches.append(Sketch(title, hint, x, y, **options))
        return self.sketches[-1]

    def add_slider(self, field: str, name: str, values: Iterable[float], text: Callable[[Any], str]) -> None:
        slider = Slider(name, values, text=text)
        slider.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a drag, the arrow keys still step
        self._add_control(field, slider)

    def add_choice(self, field: str, options: Options) -> None:
        self._add_control(field, Segmented(options))

    def change(self, **fields: Any) -> None:
        self.set(replace(self.experiment, **fields))

    def set(self, experiment: E) -> None:
        self.experiment = experiment
        if experiment != self._fitted_for and not self._job.running:
            if self.slow or self.fitted is None:  # a first fit imports libraries
                self._job.start(experiment.fit, partial(self._show_fit, experiment), on_error=self._fail)
            else:
                self.fitted, self._fitted_for = experiment.fit(), experiment
        self._show()

    def move_point(self, index: int, x: float, y: float) -> None:
        self.set(self.experiment.move(index, x, y))

    def go_to(self, step: int) -> None:
        self.change(step=step)

    def reset(self) -> None:
        self.transport.pause()
        for sketch in self.sketches:
            sketch.plot.box.reset()
        self.set(self.start)

    def restyle(self, width: int, with_notes: bool) -> None:
        """Follow the theme and the room that there is. The first fit starts only now, or it slows this."""
        least, most = (pixels * theme.current.scale for pixels in NOTES_WIDTH)
        self.notes.setFixedWidth(round(min(max(NOTES_SHARE * width, least), most)))
        self.panel.setFixedWidth(round(WIDTH * theme.current.scale**0.5))
        room = width - with_notes * (self.notes.width() + theme.GAP)
        self.panel.setVisible(room - self.panel.width() >= LEAST_PLOTS * theme.current.scale**0.5)
        self.notes.setVisible(with_notes)
        self.notes.strip.setVisible(not with_notes)
        self._wrap_inputs(room)
        metrics = QFontMetrics(theme.font())
        self.reading.setMinimumHeight(2 * metrics.lineSpacing() + theme.TIGHT)
        self.progress.setFixedWidth(metrics.horizontalAdvance("Step 00 of 00"))
        for sketch in self.sketches:
            sketch.forget()
        self.set(self.experiment)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Typesetting takes the GIL from the window, so it waits for the first paint."""
        QTimer.singleShot(0, self, self.notes.typeset)

    def _wrap_inputs(self, width: int) -> None:
        """Put the steps below the controls if they do not fit beside them."""
        inputs = (*self.controls.values(), self.transport)
        needed = sum(each.sizeHint().width() + theme.GAP for each in inputs) + 2 * theme.PAD
        ways = QBoxLayout.Direction
        self._inputs.setDirection(ways.LeftToRight if needed <= width else ways.TopToBottom)

    def _add_control(self, field: str, control: Slider | Segmented) -> None:
        self.controls[field] = control
        control.changed.connect(lambda value: self.change(**{field: value}))

    def _lay_out(self) -> None:
        self.reading.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.progress.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.new_data.setToolTip("Draw another random sample (D)")
        controls = [(each, 5 if isinstance(each, Slider) else 0) for each in self.controls.values()]
        bar = Surface()
        aside = column(self.progress, self.new_data, gap=0)
        self._inputs = row((row(*controls, None), 1), gap=theme.NEAR)
        self._inputs.addWidget(self.transport, alignment=Qt.AlignmentFlag.AlignRight)
        margin = theme.PAD, theme.NEAR, theme.GAP, theme.GAP
        bar.setLayout(column(row((self.reading, 1), aside), self._inputs, gap=theme.TIGHT, margin=margin))
        for sketch in self.sketches:  # their widths never depend on their words
            sketch.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        plots = row(*((sketch, 6 if sketch.is_square else 5) for sketch in self.sketches))
        self.setLayout(row(self.notes, (column(self.notes.strip, (row((plots, 1), self.panel), 1), bar), 1)))

    def _show_fit(self, experiment: E, fitted: Any) -> None:
        """A fit is never cancelled by a newer one, or a long drag would show none."""
        self.fitted, self._fitted_for = fitted, experiment
        self.set(self.experiment)

    def _show_progress(self, step: Step) -> None:
        if step.total:
            self.progress.setText(f"Fitting: {step.done / step.total:.0%}")
        for sketch in self.sketches:
            sketch.empty.say(f"{step.stage}: {step.done} of {step.total}" if step.total else f"{step.stage}…")

    def _fail(self, failure: Failure) -> None:
        self.transport.pause()
        self.progress.clear()
        self.reading.setText("The models could not be fitted to this. Move something, or press Reset.")
        hub.failed.emit(failure)

    def _show(self) -> None:
        experiment, is_current = self.experiment, self.experiment == self._fitted_for
        for field, control in self.controls.items():
            control.set_value(vars(experiment)[field])
        self.transport.show_step(experiment.step)
        self.progress.setText(
            f"Step {experiment.step} of {experiment.last_step}" if is_current else "Fitting…"
        )
        if self.fitted is None:
            return
        with ExitStack() as frames:
            for sketch in self.sketches:
                frames.enter_context(sketch.frame())
            self.draw(self.fitted)
        self.dragging.draw()
        if is_current:
            self.reading.setText(self.narrate(self.fitted))
            self.panel.show_soon(partial(self.exhibit, experiment, self.fitted))
