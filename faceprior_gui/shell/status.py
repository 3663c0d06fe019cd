"""The status bar, with the running job, and the notice that reports a failure."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStatusBar, QWidget

from faceprior.base.steps import Step
from faceprior_gui import jobs, theme
from faceprior_gui.widgets import IconButton, button, label, row


class Pace:
    """The time left in a stage, from its speed so far."""

    def __init__(self) -> None:
        self._stage: object = None
        self._began, self._first, self._last = 0.0, 0, 0

    def seconds_left(self, step: Step, now: float) -> float | None:
        if (step.subject, step.stage) != self._stage or step.done < self._last:
            self._stage, self._began, self._first = (step.subject, step.stage), now, step.done
        self._last = step.done
        if not self._first < step.done < step.total or now - self._began < 1:
            return None
        return (now - self._began) * (step.total - step.done) / (step.done - self._first)


def duration(seconds: float) -> str:
    if seconds < 58:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self._pace = Pace()
        self._message = "Ready"
        self.text = label(self._message, "caption", "muted")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.time_left = label("", "caption", "muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(180)
        self.cancel = button("Cancel", self.cancel_jobs, "quiet")
        line = QWidget(minimumHeight=26)
        line.setLayout(row((self.text, 1), self.time_left, self.progress, self.cancel))
        line.setContentsMargins(theme.GAP, 0, theme.GAP, 0)
        self.addPermanentWidget(line, 1)
        self._soon = QTimer(self, singleShot=True, interval=80)
        self._soon.timeout.connect(self._show)
        jobs.hub.changed.connect(self._show_soon)
        self._show()

    def say(self, message: str) -> None:
        """What to show while no job runs."""
        self._message = message
        self._show()

    def cancel_jobs(self) -> None:
        if titled := _titled_jobs():
            for job in titled:
                job.cancel()
            self.say("Cancelled")

    def _show_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _show(self) -> None:
        titled = _titled_jobs()
        for widget in (self.time_left, self.progress, self.cancel):
            widget.setVisible(bool(titled))
        if not titled:
            self.text.setText(self._message)
            return
        step = titled[0].step or Step("")
        count = f"{step.done:,} of {step.total:,}" if step.total else ""
        parts = (titled[0].title, step.subject, step.stage, count)
        self.text.setText("  ·  ".join(filter(None, parts)))
        self.progress.setRange(0, 1000 if step.total else 0)
        self.progress.setValue(1000 * step.done // max(step.total, 1))
        left = self._pace.seconds_left(step, time.monotonic())
        self.time_left.setText("" if left is None else f"About {duration(left)} left in this stage")


def _titled_jobs() -> list[jobs.Job]:
    return sorted((job for job in jobs.running() if job.title), key=lambda job: job.title)


class Notice(QFrame):
    """A failure or a warning, shown above the page. It blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._details = ""
        self.text = label(wrap=True)
        self.copy = button("Copy details", self._copy, "quiet")
        margin = theme.PAD, theme.NEAR, theme.NEAR, theme.NEAR
        self.setLayout(row((self.text, 1), self.copy, IconButton("x", "Dismiss", self.hide), margin=margin))
        self.hide()

    def report(self, failure: jobs.Failure) -> None:
        self._details = failure.report
        self.text.setText(failure.message)
        self.copy.setVisible(bool(failure.details))
        self.show()

    def say(self, message: str) -> None:
        self.report(jobs.Failure(message))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._details)
