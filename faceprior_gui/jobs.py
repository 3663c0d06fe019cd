"""Work off the UI thread. A new job cancels the old one, whose late results never arrive."""

import builtins
import gc
import traceback
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Self
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from faceprior.base.errors import InputError, explain
from faceprior.base.steps import Step, listening, run

_EXPECTED = InputError, OSError, MemoryError

# For `from __feature__`, which nothing here uses, PySide6 inspects every module as it is imported. That slows
# each import, and can break one of pydantic while two jobs are importing. This takes its hook out.
builtins.__import__ = vars(builtins).get("__orig_import__", builtins.__import__)


@dataclass(frozen=True)
class Failure:
    """One line to show, and the details to copy."""

    message: str
    details: str = ""
    kind: type[BaseException] = InputError

    @classmethod
    def of(cls, error: BaseException) -> Self:
        details = "".join(traceback.format_exception(error))
        if isinstance(error, _EXPECTED):
            return cls(explain(error), details, type(error))
        message = f"Something went wrong ({type(error).__name__}). Copy the details to report it."
        return cls(message, details, type(error))

    @property
    def unexpected(self) -> bool:
        """Whether it is a fault of the program, and not of its input or the machine."""
        return not issubclass(self.kind, _EXPECTED)

    @property
    def report(self) -> str:
        return f"{self.message}\n\n{self.details}"

    @property
    def text(self) -> str:
        """For a place that has no button to copy the details."""
        return self.report if self.unexpected else self.message


class _Hub(QObject):
    """What the window needs to know of all jobs."""

    changed = Signal()  # a job with a title began, stepped or ended
    failed = Signal(Failure)
    posted = Signal(object)  # a call to make on the UI thread

    def __init__(self) -> None:
        super().__init__()
        self.jobs: WeakSet[Job] = WeakSet()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], None]) -> None:
        call()


hub = _Hub()


_post: ContextVar[Callable[[Callable, object], None]] = ContextVar("post")  # of the job on this thread


def on_ui_thread(call: Callable[[Any], object]) -> Callable[[Any], None]:
    """For a job to hand over results on its way. They arrive unless it has been cancelled."""
    return lambda value: _post.get()(call, value)


class Job(QObject):
    """One line of work, on a thread of its own. Callbacks and signals arrive on the UI thread."""

    stepped = Signal(Step)
    ended = Signal()  # done, failed or cancelled

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.title = ""
        self.step: Step | None = None
        self._ticket: object | None = None
        self._thread: ThreadPoolExecutor | None = None
        hub.jobs.add(self)

    @property
    def running(self) -> bool:
        return self._ticket is not None

    def start(
        self,
        work: Callable[[], Any],
        on_done: Callable[[Any], object] = lambda result: None,
        *,
        on_error: Callable[[Failure], object] | None = None,
        on_cancel: Callable[[], object] = lambda: None,
        title: str = "",
    ) -> None:
        """Call `work`, which returns its result or the `Steps` to it, and must not touch a widget.

        With a `title`, the status bar shows the job and Cancel. Without `on_error`, the window shows errors.
        """
        self._ticket = ticket = object()
        self.title, self.step, self._on_cancel = title, None, on_cancel
        self._thread = self._thread or ThreadPoolExecutor(1, "faceprior-job")
        self._thread.submit(self._work, ticket, work, on_done, on_error or hub.failed.emit)
        self._announce()

    def cancel(self) -> None:
        if self.running:
            self._finish(self._on_cancel)

    def close(self) -> None:
        """Cancel, and wait for the thread to end."""
        self._ticket = None
        if self._thread:
            self._thread.shutdown()
            self._thread = None

    def _work(self, ticket: object, work: Callable[[], Any], on_done: Callable, on_error: Callable) -> None:
        def post(call: Callable[..., None], argument: object) -> None:
            hub.posted.emit(lambda: call(argument) if self._wants(ticket) else None)

        def on_step(step: Step) -> None:
            if not self._wants(ticket):
                raise CancelledError
            post(self._advance, step)

        _post.set(post)
        try:
            with listening(on_step):
                result = work() if self._wants(ticket) else None
                if isinstance(result, Generator):
                    result = run(result)
            post(self._finish, partial(on_done, result))
        except CancelledError:
            pass
        except Exception as error:
            post(self._finish, partial(on_error, Failure.of(error)))

    def _wants(self, ticket: object) -> bool:
        return ticket is self._ticket and isValid(self)

    def _advance(self, step: Step) -> None:
        self.step = step
        self.stepped.emit(step)
        self._announce()

    def _finish(self, deliver: Callable[[], object]) -> None:
        self._ticket = None
        self._announce()
        deliver()
        self.ended.emit()

    def _announce(self) -> None:
        if self.title:
            hub.changed.emit()


def running() -> list[Job]:
    return [job for job in hub.jobs if job.running and isValid(job)]


def close_all() -> None:
    """Cancel every job, and wait until no thread of theirs is left."""
    for job in list(hub.jobs):
        job._ticket = None
    for job in list(hub.jobs):
        job.close()


def collect_garbage_here(parent: QObject) -> None:
    """Collect cycles on the UI thread only, since Qt crashes if a job's thread destroys a plot's items."""

    def collect() -> None:
        due = [age for age, count in enumerate(gc.get_count()) if count > gc.get_threshold()[age]]
        if due:
            gc.collect(max(due))

    gc.disable()
    timer = QTimer(parent, interval=500)
    timer.timeout.connect(collect)
    timer.start()
