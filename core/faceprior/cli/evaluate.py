"""The command that compares methods."""

from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from faceprior.base.steps import run
from faceprior.cli import options
from faceprior.cli.output import note, print_json, print_result, progress
from faceprior.data.layout import Layout
from faceprior.evaluation.catalog import FOLDS, PROTOCOLS
from faceprior.study import commands
from faceprior.study.comparison import Comparison
from faceprior.study.settings import Settings

if TYPE_CHECKING:
    from faceprior.data.dataset import Dataset


def _table_files(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> list[Path]:
    if not all(name.lower().endswith((".csv", ".tex")) for name in names):
        raise click.BadParameter("The name must end in .csv or .tex.")
    return list(map(options.OUTPUT, names))


protocol_options = options.together(
    click.option(
        "--protocol",
        type=click.Choice(list(PROTOCOLS), case_sensitive=False),
        default=Comparison.protocol,
        show_default=True,
        help="How people are split and pairs are chosen.",
    ),
    click.option("--baseline", metavar="METHOD", help="Test the others against this one, not the best."),
    click.option("--trials", type=options.COUNT, help="Run only the first so many folds."),
    click.option(
        "--test", metavar="OTHER", type=options.INPUT, help="Train on DATA, and test on this dataset."
    ),
    *(
        click.option(f"--test-{field.name}", metavar="TEXT", help=f"As --{field.name}, for OTHER.")
        for field in fields(Layout)
    ),
    click.option(
        "--distinct-people",
        is_flag=True,
        help="Equal names in the training and the test data, such as numbers, are different people.",
    ),
    options.gathered("test_layout", Layout, prefix="test_"),
)


def load_training(data: str, layout: Layout, settings: Settings, comparison: Comparison) -> "Dataset":
    """DATA with its features. A comparison that cannot run is refused before they are extracted."""
    from faceprior.study.comparing import what_to_test

    return options.load_with_features(
        data,
        layout,
        replace(settings, condition="") if comparison.test else settings,
        check=lambda photos: photos.features or what_to_test(photos, settings, comparison),
        purpose="score" if comparison.pairs and not comparison.test else "train",
    )


@click.command()
@options.data
@options.methods(
    "cosine,jb,prior",
    "Names from 'faceprior methods', or package.module:Class.  "
    "[default: cosine,jb,prior; with --model, none]",
)
@click.option(
    "--model",
    "model_files",
    metavar="FILE",
    type=options.INPUT,
    multiple=True,
    help="Test this trained model as it is. May be repeated.",
)
@protocol_options
@click.option("--folds", type=click.IntRange(min=2), default=FOLDS, show_default=True, help="For holdout.")
@click.option("--pairs", metavar="FILE", type=options.INPUT, help="Test on this list of pairs.")
@click.option(
    "--damage",
    metavar="KIND",
    help="Damage the test photos: blur, pixelate, jpeg, dark, sunglasses and more. blur:0.8 sets a strength.",
)
@options.dims("Also fit at these PCA dimensions.")
@options.training
@click.option("--report", metavar="FILE.html", type=options.OUTPUT, help="Write tables and figures.")
@click.option(
    "--table",
    "tables",
    metavar="FILE",
    multiple=True,
    callback=_table_files,
    help="Write a .csv or .tex table.",
)
@click.option("--scores", metavar="FOLDER", type=options.OUTPUT_FOLDER, help="Write scores for pyeer.")
@options.as_json
@options.scheduler
def evaluate(
    data: str,
    layout: Layout,
    settings: Settings,
    report: Path | None,
    tables: list[Path],
    scores: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Compare methods on people unseen in training."""
    import logging

    from faceprior.evaluation.reporting import export
    from faceprior.evaluation.reporting.report import write_report
    from faceprior.evaluation.reporting.tables import result_tables
    from faceprior.study.comparing import compare, load_models

    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it talks of its own cache
    context, comparison = click.get_current_context(), Comparison(**given)
    verifiers = load_models(comparison)
    for verifier in verifiers.values():  # a model brings its own pipeline
        verifier.check_pipeline(settings.features, settings.aligner)
        features, aligner = settings.features or verifier.features, settings.aligner or verifier.aligner
        settings = replace(settings, features=features, aligner=aligner)
    if verifiers and context.get_parameter_source("methods") is ParameterSource.DEFAULT:
        settings = replace(settings, methods=())
        if comparison.test:
            note(f"Nothing was trained on {data}. Add --method to train methods there.")
            data, layout, comparison = comparison.test, comparison.test_layout, replace(comparison, test=None)
    dataset = load_training(data, layout, settings, comparison)
    with progress():
        evaluation = run(compare(dataset, settings, comparison, keep_models=scores is not None))
    if as_json:
        print_json(evaluation.summary())
    for shown in [] if as_json else result_tables(evaluation):
        print_result(shown)
    if report:
        # The defaults depend on the machine, so the report's command spells them out.
        found = {"features": dataset.feature_name, "aligner": dataset.aligner}
        implied = [f"--{name}={value}" for name, value in found.items() if value and not context.params[name]]
        write_report(evaluation, report, commands.join(["faceprior", *context.obj, *implied]))
    for table in tables:
        export.write_table(evaluation, table)
    if scores:
        with progress():
            export.write_scores(evaluation, scores)
