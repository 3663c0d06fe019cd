"""Spread independent tasks over the cores, or over a cluster that the user names."""

import atexit
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from faceprior.base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_in_worker = ContextVar("in_worker", default=False)
_running: list[object] = []  # the tasks under way in this process
_LAST_WAIT = 10  # seconds


def spread(task: Callable[[T], R], items: Iterable[T], *, threads: bool = False) -> Generator[R, None, None]:
    """`task` of each item, in order. Closing the iterator cancels what is left.

    Each task has one BLAS thread, so results do not depend on the number of workers. Choose `threads`
    for tasks that release the GIL. On a cluster, items must carry their data and not a path to it.
    """
    if _in_worker.get():
        yield from map(task, items)
        return
    import joblib
    from threadpoolctl import threadpool_limits

    pool = joblib.Parallel(n_jobs=-1, prefer="threads" if threads else "processes", return_as="generator")
    with threadpool_limits(1):
        results = pool(joblib.delayed(_work)(task, item) for item in items)
        try:
            for result in results:  # noqa: UP028 (`yield from` would close it outside the filter)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of cancelled tasks
                results.close()


def _work(task: Callable[[T], R], item: T) -> R:
    token = _in_worker.set(True)
    _running.append(token)
    try:
        return task(item)
    finally:
        _running.remove(token)
        _in_worker.reset(token)


@atexit.register
def _let_tasks_end() -> None:
    """joblib abandons its threads when work is cancelled. One still inside OpenCV would abort the exit."""
    deadline = time.monotonic() + _LAST_WAIT
    while _running and time.monotonic() < deadline:
        time.sleep(0.01)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Run everything that is spread on the Dask cluster whose scheduler is at `address`."""
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install FacePrior with its 'cluster' extra.") from None
    try:
        client = Client(address, timeout=5)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Check its address and port.") from None
    with client, joblib.parallel_config(backend="dask"):
        yield
