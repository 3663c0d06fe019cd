"""The command that repeats the papers' experiments."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from faceprior.cli import options
from faceprior.cli.evaluate import load_training, protocol_options
from faceprior.cli.output import note, print_result, progress
from faceprior.data.layout import Layout
from faceprior.experiments import EXPERIMENTS
from faceprior.study.comparison import Comparison
from faceprior.study.settings import Settings

if TYPE_CHECKING:
    from faceprior.experiments.lab import Lab

_LIST = "\b\nNAME is one of:\n" + "\n".join(
    f"  {name:<12}{each.summary}" for name, each in EXPERIMENTS.items()
)
_WITH_METHODS = ", ".join(name for name, each in EXPERIMENTS.items() if each.methods)


@click.command(epilog=_LIST)
@click.argument("name", type=click.Choice(list(EXPERIMENTS), case_sensitive=False), metavar="NAME")
@options.data
@options.output(
    "FOLDER", options.OUTPUT_FOLDER, "Where to write the tables (CSV and LaTeX) and the figures (SVG)."
)
@options.methods("", f"The methods to compare, for {_WITH_METHODS}.  [default: each experiment's own]")
@protocol_options
@options.dims("The dimensions of weightings.")
@click.option(
    "--least-images",
    type=options.COUNT,
    default=1,
    metavar="N",
    help="Train only on people with so many images.",
)
@options.training
@options.scheduler
def experiment(
    name: str, data: str, layout: Layout, output: Path, least_images: int, settings: Settings, **given: Any
) -> None:
    """Repeat an experiment of the two papers."""
    from faceprior.experiments.panels import Results, tables_of, write_results

    chosen, comparison, results = EXPERIMENTS[name], Comparison(**given), Results()
    if not chosen.methods and (settings.methods or comparison.baseline):
        raise click.UsageError(
            f"{name} has models of its own. --method and --baseline are for {_WITH_METHODS}."
        )
    settings = replace(settings, methods=settings.methods or chosen.methods)
    comparison = replace(comparison, trials=comparison.trials or chosen.trials)
    for features in [settings.features] if settings.features else chosen.features:
        lab = _lab(data, layout, replace(settings, features=features), comparison, least_images)
        with progress():
            results += resolve_name(f"faceprior.experiments.{chosen.home}")(lab)
        if lab.dataset.origin or not lab.dataset.feature_name:  # a feature file has only one kind
            break
    for table in tables_of(results):
        print_result(table)
    output.mkdir(parents=True, exist_ok=True)
    write_results(name, results, output)
    note(f"Wrote the tables and figures of {name} to {output}.")


def _lab(data: str, layout: Layout, settings: Settings, comparison: Comparison, least_images: int) -> "Lab":
    from faceprior.experiments.lab import Lab
    from faceprior.study import comparing

    dataset = load_training(data, layout, settings, comparison)
    with progress():
        tested = comparing.described_alike(comparing.what_to_test(dataset, settings, comparison)[0], dataset)
    condition, test_condition = comparing.conditions(dataset, tested, settings)
    return Lab(
        dataset,
        condition,
        settings=settings.for_models,
        methods=settings.methods,
        seed=settings.seed,
        trials=comparison.trials,
        protocol=comparison.protocol,
        test=tested if comparison.test else None,
        test_condition=test_condition,
        distinct_people=comparison.distinct_people,
        baseline=comparing.baseline_of(comparison, settings),
        dims=comparison.dims,
        least_images=least_images,
    )
