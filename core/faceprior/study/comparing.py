"""Running a `Comparison`: from the files that it names to an evaluation."""

from dataclasses import replace

from faceprior.base.errors import InputError
from faceprior.base.steps import run, stepwise
from faceprior.data.dataset import Dataset
from faceprior.data.loading import load_dataset
from faceprior.data.pairs import load_pairs
from faceprior.evaluation.damaging import RandomDamage, damaged
from faceprior.evaluation.protocols import ListedPairs, Protocol, SplitOptions, TrainedModel, evaluate
from faceprior.evaluation.protocols.spec import protocol_named
from faceprior.evaluation.results import Evaluation
from faceprior.faces.describing import with_features
from faceprior.study.comparison import Comparison
from faceprior.study.settings import Settings
from faceprior.study.training import create_model, view_column
from faceprior.verification.scoring import feature_notes
from faceprior.verification.verifier import Verifier, load_model


@stepwise
def compare(
    dataset: Dataset, settings: Settings, comparison: Comparison, keep_models: bool = False
) -> Evaluation:
    """Test the methods of `settings` as `comparison` says. `dataset` has features, and no row to leave out.

    Returns
    -------
    Evaluation
        In ``fitted[0]``, ``split.train`` are rows of `dataset`, and ``split.test`` of ``split.dataset``.
    """
    tested, protocol = what_to_test(dataset, settings, comparison)
    tested = described_alike(tested, dataset)
    verifiers = load_models(comparison)
    notes = [note for verifier in verifiers.values() for note in feature_notes(verifier, tested)]
    notes += [
        f"{name} was calibrated on {verifier.calibrated_on}. Its Cllr is no test on those people."
        for name, verifier in verifiers.items()
        if verifier.calibrated_on
    ]
    condition, test_condition = conditions(dataset, tested, settings)
    evaluation = run(
        evaluate(
            dataset if comparison.test else tested,
            {method: create_model(method, dataset, settings) for method in settings.methods},
            protocol,
            condition=condition,
            seed=settings.seed,
            folds=comparison.folds,
            trials=comparison.trials,
            dims=comparison.dims,
            keep_models=keep_models,
            baseline=baseline_of(comparison, settings),
            test=tested if comparison.test else None,
            test_condition=test_condition,
            trained={name: _as_trained(verifier) for name, verifier in verifiers.items()},
            distinct_people=comparison.distinct_people,
            damaged=damaged(tested, RandomDamage.parse(comparison.damage)) if comparison.damage else None,
        )
    )
    return replace(evaluation, setup=replace(evaluation.setup, notes=(*evaluation.setup.notes, *notes)))


def what_to_test(dataset: Dataset, settings: Settings, comparison: Comparison) -> tuple[Dataset, Protocol]:
    """The dataset to test on, and the protocol. It needs no features, so it can refuse early."""
    tested, protocol = dataset, protocol_named(comparison.protocol)
    if comparison.damage:
        RandomDamage.parse(comparison.damage)
    if comparison.test:
        tested = load_dataset(
            comparison.test, comparison.test_layout, "score" if comparison.pairs else "train"
        )
    if comparison.pairs:
        if comparison.protocol != Comparison.protocol:
            raise InputError(
                f"The {protocol.name} protocol has its own pairs. Give a list or a protocol, not both."
            )
        pairs = load_pairs(comparison.pairs, tested)
        tested, protocol = pairs.dataset, ListedPairs(pairs)
    conditions(dataset, tested, settings)
    baseline_of(comparison, settings)
    elsewhere = bool(comparison.test or not settings.methods)
    protocol.plan(tested, SplitOptions(settings.seed, comparison.folds, trained_elsewhere=elsewhere))
    return tested, protocol


def described_alike(tested: Dataset, dataset: Dataset) -> Dataset:
    """`tested` with the kind of features that `dataset` has."""
    if tested.features is None and not (dataset.feature_name and dataset.aligner):
        raise InputError(
            f"The features in {dataset.name} come from elsewhere, so they cannot be made for the photos of "
            f"{tested.name}. Give both sets as photos, or both as features."
        )
    return with_features(tested, dataset.feature_name, dataset.aligner)


def load_models(comparison: Comparison) -> dict[str, Verifier]:
    return {name: load_model(file) for file, name in comparison.model_names.items()}


def baseline_of(comparison: Comparison, settings: Settings) -> str | None:
    """The row that the user means, by a method's name in any case, or by a model's name or path."""
    if not (asked := comparison.baseline):
        return None
    names = [*comparison.model_names.values(), *settings.methods]
    known = (
        {name.casefold(): name for name in names} | {name: name for name in names} | comparison.model_names
    )
    if found := known.get(asked) or known.get(asked.strip().casefold()):
        return found
    raise InputError(f"The baseline {asked} is not among {', '.join(names)}. Add it to the methods.")


def conditions(training: Dataset, test: Dataset, settings: Settings) -> tuple[str | None, str | None]:
    """The column of views in each dataset. One that is named need only be in one of them."""
    columns, refusals = list[str | None](), []
    for dataset in (training, test):
        try:
            columns.append(view_column(dataset, settings))
        except InputError as refusal:
            columns.append(None)
            refusals.append(refusal)
    if len(refusals) == 2:
        raise refusals[1]
    return columns[0], columns[1]


def _as_trained(verifier: Verifier) -> TrainedModel:
    return TrainedModel(
        verifier.scorer, verifier.dataset, verifier.people, verifier.log10_lr_of_scores, verifier.diagnostics
    )
