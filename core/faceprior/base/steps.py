"""Long work is a generator of steps, which drive progress bars, live curves and cancelling.

Closing the generator cancels the work, so work should yield about twice a second or more.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """`done` of `total` parts of a stage are finished. Each of `values` is a new point on a curve."""

    stage: str
    done: int = 0
    total: int = 0  # 0 where unknown
    values: dict[str, float] = field(default_factory=dict)
    subject: str = ""  # what the stage works on, such as a method's name


Steps: TypeAlias = Generator[Step, None, T]


def relay(steps: Steps[T], change: Callable[[Step], Step]) -> Steps[T]:
    """The same work, with each step passed through `change`."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as finished:
                return finished.value
            yield change(step)


def about(subject: str, steps: Steps[T]) -> Steps[T]:
    """The same work, with its steps marked as being about `subject`."""
    return relay(steps, lambda step: replace(step, subject=subject))


def run(steps: Steps[T], on_step: Callable[[Step], object] = lambda step: None) -> T:
    """Do the work to its end and return its result."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as finished:
                return finished.value
            on_step(step)
