"""Options that several commands share, and the dataset that they describe."""

import functools
import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from faceprior.base.errors import InputError
from faceprior.base.workers import cluster
from faceprior.cli.files import CommandFiles
from faceprior.cli.output import note, progress
from faceprior.data.layout import Layout, Purpose
from faceprior.faces.catalog import ALIGNERS, BUILTIN_FEATURES, FEATURES, NetworkFile, feature_names
from faceprior.models import registry
from faceprior.study.settings import Settings

if TYPE_CHECKING:
    from faceprior.data.dataset import Dataset
    from faceprior.verification.verifier import Verifier

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
COUNT = click.IntRange(min=1)


class Several(click.ParamType):
    """Values of one type, separated by commas."""

    name = "list"

    def __init__(self, each: click.ParamType) -> None:
        self.each = each

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        words = value.replace(",", " ").split() if isinstance(value, str) else value
        return tuple(self.each.convert(word, param, ctx) for word in words)


class Between(click.FloatRange):
    """A number in a range. click's own lets NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class _File(click.ParamType):
    """A file or folder that the command reads or writes. No result may replace an input or another result."""

    name = "file"

    def __init__(self, use: Callable[[CommandFiles, str], Path | None]) -> None:
        self.use = use

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self.use(CommandFiles.current(), value) or value


class _Method(click.ParamType):
    """A method's name, or package.module:Class. A plug-in is imported at once, to fail before the work."""

    name = "method"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value.lower() in registry.METHODS:
            return value.lower()
        registry.create_with(value, {})
        return value


INPUT, METHOD = _File(CommandFiles.reads), _Method()
OUTPUT, OUTPUT_FOLDER = _File(CommandFiles.writes), _File(CommandFiles.writes_in)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda made, add: add(made), reversed(decorators), command)


def gathered(name: str, kind: Any, prefix: str = "") -> Decorator:
    """Gives a command one `name` in place of the options that are fields of the dataclass `kind`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_one(**given: Any) -> Any:
            own = {f.name: given.pop(prefix + f.name) for f in fields(kind) if prefix + f.name in given}
            return command(**given, **{name: kind(**own)})

        return with_one

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
model = click.option("--model", type=INPUT, help="A model file, in place of the shipped prior.")
layout = together(
    click.option(
        "--identity",
        metavar="COLUMN",
        help="The column, array, folder level or part of the name that says who is who; '' for no labels.",
    ),
    click.option(
        "--pattern", metavar="TEXT", help='The layout of folders and names, such as "{n}_{identity}_{age}".'
    ),
    click.option(
        "--columns", metavar="NAMES", help="The array or the columns of features, such as f0:f127 or 'x*,y*'."
    ),
    gathered("layout", Layout),
)
data = together(click.argument("data", type=INPUT), layout)
_pipeline = together(
    click.option(
        "--features",
        metavar="NAME",
        help=f"{', '.join(FEATURES)}, your own network's FILE.onnx, or several joined by '+'.  "
        f"[default: sface, else {BUILTIN_FEATURES}]",
    ),
    click.option(
        "--aligner",
        type=click.Choice(list(ALIGNERS), case_sensitive=False),
        help="Use none for faces that are already cropped.  [default: yunet, else builtin]",
    ),
    click.option(
        "--onnx-size", type=int, help="The side of FILE.onnx's input.  [default: its own, else 112]"
    ),
    click.option(
        "--onnx-channels",
        type=click.Choice(["rgb", "bgr"], case_sensitive=False),
        help="The order of its channels.  [default: rgb]",
    ),
    click.option("--onnx-mean", type=float, help="It is given (level - mean) / std.  [default: 127.5]"),
    click.option("--onnx-std", type=float, help="Levels run from 0 to 255.  [default: 127.5]"),
)


def pipeline(command: Command) -> Command:
    """Adds --features and --aligner. The options of a user's network become part of `features`."""

    @functools.wraps(command)
    def with_network(features: str | None, **given: Any) -> Any:
        stated = {f.name: given.pop(f"onnx_{f.name}") for f in fields(NetworkFile) if f.name != "path"}
        stated = {name: value for name, value in stated.items() if value is not None}
        return command(features=_features(features or "", stated) or None, **given)

    return _pipeline(with_network)


def _features(typed: str, network_options: dict[str, Any]) -> str:
    """Built-in names are taken in any case, but not a path or a plug-in's name."""
    names = [name.strip() for name in feature_names(typed)] if typed else []
    networks = {name: network for name in names if (network := NetworkFile.parse(name))}
    if network_options and not networks:
        raise InputError(
            f"--onnx-{min(network_options)} is for a network. Name one with --features FILE.onnx."
        )
    CommandFiles.current().reads(*(network.path for network in networks.values()))
    spelled = {name: name.lower() for name in names if name.lower() in FEATURES}
    spelled |= {name: str(replace(network, **network_options)) for name, network in networks.items()}
    return "+".join(spelled.get(name, name) for name in names)


training = together(
    pipeline,
    click.option(
        "--condition", metavar="COLUMN", help="The column of views; '' for none.  [default: the first]"
    ),
    click.option("--leave-out", "left_out", metavar="PATH", multiple=True, help="An image to ignore."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="One seed gives one result."),
    click.option("--dim", type=COUNT, help="PCA dimensions.  [default: chosen on held-out people]"),
    click.option("--components", "n_components", type=COUNT, help="The prior's mixture components, L."),
    click.option("--views", "n_views", type=click.IntRange(min=2), help="MRD's views, c, without labels."),
    click.option("--latent-dim", type=COUNT, help="MRD's latent dimensions, Q."),
    click.option("--delta", type=Between(0, 1), help="The ARD threshold, δ."),
    click.option("--engine", type=click.Choice(["native", "gpy"]), help="What fits MRD."),
    click.option("--form", type=click.Choice(["default", "printed"]), help="The form of BJB."),
    gathered("settings", Settings),
)


def scheduler(command: Command) -> Command:
    """Adds --scheduler, and runs the command on that cluster."""

    @functools.wraps(command)
    def on_cluster(scheduler: str | None, **given: Any) -> Any:
        with cluster(scheduler) if scheduler else nullcontext():
            return command(**given)

    help = "Run on this Dask cluster, which will be sent the photos."
    return click.option("--scheduler", metavar="ADDRESS", help=help)(on_cluster)


def output(metavar: str, kind: click.ParamType = OUTPUT, help: str = "Where to write.") -> Decorator:
    return click.option("-o", "--output", required=True, metavar=metavar, type=kind, help=help)


def methods(default: str, help: str) -> Decorator:
    return click.option(
        "--method", "methods", type=Several(METHOD), default=default, metavar="A,B", help=help
    )


def dims(help: str) -> Decorator:
    return click.option("--dims", type=Several(COUNT), default="", metavar="N,M", help=help)


def load(data: str, layout: Layout, purpose: Purpose = "train") -> "Dataset":
    from faceprior.data.loading import load_dataset

    with progress():
        dataset = load_dataset(data, layout, purpose)
    CommandFiles.current().reads(*dataset.tables)
    for warning in dataset.warnings:
        note(warning)
    return dataset


def verifier(dataset: "Dataset", model: str | None, features: str | None, aligner: str | None) -> "Verifier":
    """The model that --model, --features and --aligner choose for a dataset, with a note of any doubt."""
    from faceprior.faces.describing import fallback_note, fell_back
    from faceprior.verification.scoring import feature_notes, verifier_for

    with progress():
        chosen = verifier_for(dataset, model, features, aligner)
        for doubt in feature_notes(chosen, dataset):
            note(doubt)
    if model is None and dataset.features is None and fell_back(features, aligner):
        note(fallback_note())
    return chosen


def load_with_features(
    data: str,
    layout: Layout,
    settings: Settings,
    check: Callable[["Dataset"], object] = lambda dataset: None,
    purpose: Purpose = "train",
) -> "Dataset":
    """The dataset as `settings` describe it. `check` can refuse it before the long work of extraction."""
    from faceprior.data.agreement import check_labels
    from faceprior.faces.describing import fallback_note, fell_back, with_features

    dataset = load(data, layout, purpose)
    if unknown := set(settings.left_out).difference(dataset.keys):
        raise InputError(
            f"{dataset.name} has no image {min(unknown)}. Give paths such as {dataset.paths[0]}."
        )
    if settings.left_out or settings.condition:
        from faceprior.study.training import kept_rows, view_column  # slow to import, for `extract`

        dataset = dataset.subset(kept_rows(dataset, settings)) if settings.left_out else dataset
        view_column(dataset, settings)
    check(dataset)
    has_photos = dataset.features is None
    with progress():
        dataset = with_features(dataset, settings.features, settings.aligner)
    if purpose == "train":
        check_labels(dataset)
    if has_photos and fell_back(settings.features, settings.aligner):
        note(fallback_note())
    if dataset.skipped:
        first, flag = dataset.skipped[0], f" --aligner {dataset.aligner}" if has_photos else ""
        count = f"Skipped {len(dataset.skipped):,} ('faceprior inspect{flag}' lists them)"
        note(f"{count}. {first.path}: {first.reason}")
    return dataset
