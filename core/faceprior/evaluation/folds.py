"""Running folds side by side, with progress, prompt cancelling and a bound on memory."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from faceprior.base.steps import Step, Steps, run
from faceprior.base.workers import spread

R = TypeVar("R")

PART_DONE = Step("Part done")  # a fold yields this for each of its `parts`
MEMORY = 2 * 2**30  # for all the folds that run at once


class _Watch:
    """What the folds share with their caller. A copy on another machine is connected to nothing."""

    def __init__(self, at_once: int = 1) -> None:
        self.room, self.cancelled = threading.Semaphore(at_once), threading.Event()
        self.done: list[Step] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Watch, ()

    def see(self, step: Step) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        if step is PART_DONE:
            self.done.append(step)


def run_folds(folds: Sequence[Callable[[], Steps[R]]], *, parts: int, fold_bytes: int) -> Steps[list[R]]:
    """The result of each fold. Folds too large to run together run in turn, each on all the cores."""
    from joblib.parallel import ThreadingBackend, get_active_backend, parallel_config

    backend = get_active_backend(prefer="threads")[0]  # joblib keeps a cluster for this thread alone
    cluster = None if isinstance(backend, ThreadingBackend) else backend
    at_once = min(len(folds), max(1, MEMORY // max(fold_bytes, 1)))
    watch, results = _Watch(at_once), list[R]()

    def drive() -> None:
        task = partial(_run_fold, watch)
        with parallel_config(backend=cluster) if cluster else nullcontext():
            for result in spread(task, folds, threads=True) if cluster or at_once > 1 else map(task, folds):
                results.append(result)

    with ThreadPoolExecutor(1) as driver:
        future = driver.submit(drive)
        try:
            while wait([future], timeout=0.2).not_done:
                yield Step("Evaluating", max(len(watch.done), parts * len(results)), parts * len(folds))
        finally:
            watch.cancelled.set()
    future.result()
    return results


def _run_fold(watch: _Watch, fold: Callable[[], Steps[R]]) -> R:
    with watch.room:
        watch.see(Step("Starting"))
        return run(fold(), watch.see)
