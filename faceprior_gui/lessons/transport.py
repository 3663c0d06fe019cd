"""Reset, Back, Step and Run."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from faceprior_gui import theme
from faceprior_gui.widgets import button, row

RUN_TIME, SLOWEST_STEP = 6000, 2000  # milliseconds


class Transport(QWidget):
    """It asks for a step with `wanted`, and is told the one on show. A run waits while `is_busy`."""

    wanted = Signal(int)

    def __init__(self, last_step: int, on_reset: Callable[[], object], is_busy: Callable[[], bool]) -> None:
        super().__init__()
        self._step, self._last_step, self._is_busy = 0, last_step, is_busy
        self.reset = button("Reset", on_reset)
        self.back = button("Back", lambda: self.go(-1))
        self.forward = button("Step", lambda: self.go(1))
        self.run = button("Run", self.toggle_run, "primary")
        tips = ("Start again (Backspace)", "Step back (←)", "Step forward (→)", "Run or pause (Space)")
        buttons = self.reset, self.back, self.forward, self.run
        for each, tip in zip(buttons, tips, strict=True):
            each.setToolTip(tip)
        self.setLayout(row(*buttons, gap=theme.TIGHT))
        self.timer = QTimer(self, interval=min(RUN_TIME // last_step, SLOWEST_STEP))
        self.timer.timeout.connect(self._tick)

    def show_step(self, step: int) -> None:
        self._step = step
        for each, possible in ((self.back, step > 0), (self.forward, step < self._last_step)):
            if each.hasFocus() and not possible:
                self.run.setFocus()
            each.setEnabled(possible)
        self.run.setMinimumWidth(self.reset.sizeHint().width() + theme.TIGHT)  # room for "Pause"
        if step == self._last_step:
            self.pause()

    def go(self, steps: int) -> bool:
        """Whether there was such a step."""
        self.pause()
        if possible := 0 <= self._step + steps <= self._last_step:
            self.wanted.emit(self._step + steps)
        return possible

    def toggle_run(self) -> None:
        if self.timer.isActive():
            self.pause()
        else:
            self.timer.start()
            self.run.setText("Pause")
            self.wanted.emit((self._step + 1) % (self._last_step + 1))

    def pause(self) -> None:
        self.timer.stop()
        self.run.setText("Run")

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _tick(self) -> None:
        if not self._is_busy():
            self.wanted.emit(self._step + 1)
