"""Commands about models."""

from pathlib import Path

import click

from faceprior.base.errors import InputError
from faceprior.cli import options
from faceprior.cli.output import note, print_table, progress
from faceprior.data.layout import Layout
from faceprior.faces.catalog import ALIGNERS, available_features
from faceprior.models import registry
from faceprior.study.settings import Settings
from faceprior.verification.verdict import BOUND


@click.command()
@options.data
@click.option(
    "--method",
    type=options.METHOD,
    default="prior",
    metavar="NAME",
    help="One of 'faceprior methods', or package.module:Class.",
)
@options.output("FILE")
@options.training
@options.scheduler
def train(data: str, layout: Layout, method: str, output: Path, settings: Settings) -> None:
    """Train and calibrate a model, and write it to a file."""
    from faceprior.evaluation.splits import holdout_folds
    from faceprior.models.plugins import Plugin
    from faceprior.study import training

    if isinstance(registry.create_with(method, settings.for_models), Plugin):
        raise InputError(
            f"A model file holds no code, so it cannot hold a model of {method}. Compare that method with "
            "'faceprior evaluate', or derive it from PairModel and return one of FacePrior's scorers."
        )
    dataset = options.load_with_features(
        data, layout, settings, check=lambda photos: holdout_folds(photos.identities)
    )
    with progress():
        verifier = training.train(dataset, method, settings)
    verifier.save(output)
    note(f"Wrote {method} to {output}, calibrated on {verifier.reference}.")
    if abs(verifier.calibration.values).max() < BOUND:
        note("They are too few for any verdict but 'inconclusive'. Train on nine people or more.")
    elif verifier.features and verifier.quality is None:
        note("Without the photos it cannot learn how poor ones mislead. Train on the photos for that.")


@click.command()
def methods() -> None:
    """List the methods, features and aligners."""
    print_table(
        "Methods", ["Name", "What it is"], [(name, m.summary) for name, m in registry.available().items()]
    )
    print_table("Features", ["Name", "What it is"], available_features().items())
    print_table("Aligners", ["Name", "What it is"], ALIGNERS.items())


@click.group()
def models() -> None:
    """Fetch the neural models."""


@models.command()
def get() -> None:
    """Download YuNet and SFace (11 MB), even after a failure, and print their folder.

    They come from huggingface.co, or from the mirror that HF_ENDPOINT names.
    """
    from faceprior.faces import networks

    with progress():
        networks.download()
    click.echo(networks.SFACE.path.parent)
