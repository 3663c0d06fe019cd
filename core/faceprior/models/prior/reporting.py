"""Steps from work that runs inside a library's own loop, such as an optimiser's."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event
from typing import TypeVar

from faceprior.base.steps import Step, Steps

T = TypeVar("T")
Report = Callable[[Step], None]


def reported(work: Callable[[Report], T]) -> Steps[T]:
    """Run `work` on a thread and yield what it reports. Once closed, its next report ends it."""
    steps: SimpleQueue[Step | None] = SimpleQueue()
    closed = Event()

    def report(step: Step) -> None:
        if closed.is_set():
            raise CancelledError
        steps.put(step)

    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work, report)
        future.add_done_callback(lambda _: steps.put(None))
        try:
            yield from iter(steps.get, None)
        finally:
            closed.set()
    return future.result()
