"""Results go to standard output, and progress and notes to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from faceprior.base.steps import Step, listening

if TYPE_CHECKING:
    from faceprior.evaluation.reporting.tables import ResultTable

LOG_INTERVAL = 10  # seconds


@contextmanager
def progress() -> Iterator[None]:
    """Show the work inside as a bar on a terminal, and elsewhere as a line now and then.

    What a plug-in prints meanwhile goes the same way, and stays out of the results.
    """
    if not sys.stderr.isatty():
        with listening(_logger()), redirect_stdout(sys.stderr):
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn()
    with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), transient=True) as bars:

        def show(step: Step) -> None:
            title = _title(step)
            if [task.description for task in bars.tasks] != [title]:
                for task_id in bars.task_ids:
                    bars.remove_task(task_id)
                bars.add_task(title, total=None)
            bars.update(bars.task_ids[0], completed=step.done, total=step.total or None)

        with listening(show):
            yield


def _logger() -> Callable[[Step], None]:
    """Short work says nothing, so that a refusal is the only line."""
    last = time.monotonic()

    def log(step: Step) -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_INTERVAL:
            last = time.monotonic()
            click.echo(_title(step) + (f", {step.done:,} of {step.total:,}" if step.total else ""), err=True)

    return log


def _title(step: Step) -> str:
    return f"{step.subject}: {step.stage}" if step.subject else step.stage


def note(text: str) -> None:
    """Say something once the command has succeeded."""
    click.get_current_context().meta.setdefault(__name__, []).append(text)


def print_notes(result: object) -> None:
    for text in click.get_current_context().meta.get(__name__, []):
        click.echo(text, err=True)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], notes: Sequence[str] = ()
) -> None:
    """A table that is never cut to fit, in which users' text stays text."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False, width=10_000)
    console.print(title, style="bold")
    console.print(table)
    console.print("".join(f"{line}\n" for line in notes), style="dim")


def print_result(table: "ResultTable") -> None:
    rows = ([str(cell) for cell in row] for row in table.rows)
    print_table(table.title, table.header, rows, table.notes)
