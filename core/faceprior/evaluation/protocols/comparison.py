"""Comparing models: each is fitted on a fold's training people and tested on its other people."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import relayed, stepwise
from faceprior.data.agreement import check_labels
from faceprior.data.dataset import Dataset
from faceprior.evaluation.catalog import FOLDS
from faceprior.evaluation.damaging import Damaged
from faceprior.evaluation.protocols import fitting, outside
from faceprior.evaluation.protocols.fitting import Fold, Outcomes, Variant
from faceprior.evaluation.protocols.folds import run_folds
from faceprior.evaluation.protocols.gathering import gather
from faceprior.evaluation.protocols.holdout import Holdout
from faceprior.evaluation.protocols.spec import Plan, Protocol, SplitOptions, protocol_named
from faceprior.evaluation.results import Evaluation, FittedSplit
from faceprior.evaluation.splits import Split, check_condition, training_set
from faceprior.models.base import PairModel
from faceprior.models.curves import History, record
from faceprior.models.fusion import FusedModel
from faceprior.models.plugins import Learns, ScoresPairs, as_model, as_scorer

_COPIES = 6  # of its training features that a fold may hold, with its models' working arrays


@stepwise
def evaluate(
    dataset: Dataset,
    models: Mapping[str, Learns],
    protocol: str | Protocol = "holdout",
    *,
    condition: str | None = None,
    seed: int = 0,
    folds: int = FOLDS,
    trials: int | None = None,
    dims: Sequence[int] = (),
    keep_models: bool = False,
    baseline: str | None = None,
    test: Dataset | None = None,
    test_condition: str | None = None,
    trained: Mapping[str, outside.TrainedModel] | None = None,
    distinct_people: bool = False,
    damaged: Damaged | None = None,
) -> Evaluation:
    """Fit copies of models in each fold of a protocol, and test them all on the same pairs.

    Parameters
    ----------
    dataset : Dataset
        With features.
    models : mapping
        By name, untrained objects with ``fit(X, identities)`` and ``score_pairs(A, B)``.
    protocol : {"holdout", "lfw", "blufr"} or Protocol
    condition : str, optional
        The column of views. Models learn with it, and pairs are assessed by its values.
    seed, folds : int
        These deal the people into the folds of "holdout". The seed also fixes the intervals' draws.
    trials : int, optional
        Run only the first so many folds.
    dims : sequence of int
        Models with a `dim` are also fitted at each of these.
    keep_models : bool
        Keep the models of every fold, as `write_scores` needs, and not just those of the first.
    baseline : str, optional
        The model that the others are tested against. By default that is the best.
    test : Dataset, optional
        Another dataset to run the protocol on. Models are then fitted once, on the people of `dataset`
        who are not in it.
    test_condition : str, optional
        The condition in `test`. By default it is `condition`, if `test` has that.
    trained : mapping of TrainedModel, optional
        Models to test as they are. The people whom they learned from are left out of the test.
    distinct_people : bool
        Equal names in the training and the test data stand for different people.
    damaged : Damaged, optional
        Test on these features. The same pairs are also tested clean, and with one photo damaged.

    Returns
    -------
    Evaluation
    """
    trained, untrained = trained or {}, {name: as_model(model) for name, model in models.items()}
    _check_options([*trained, *untrained], baseline, seed, [*dims, 1 if trials is None else trials])
    protocol = protocol_named(protocol) if isinstance(protocol, str) else protocol
    condition, tested = check_condition(dataset, condition), dataset if test is None else test
    test_condition = check_condition(tested, test_condition) or (
        condition if condition in tested.conditions else None
    )
    options = SplitOptions(seed, folds, trials, test_condition, test is not None or not untrained)
    plan = protocol.plan(tested, options).first(trials)
    check_labels(plan.dataset)
    if test is not None and untrained:
        check_labels(dataset)
        plan = outside.trained_on(dataset, plan, distinct_people)
    if trained:
        plan = outside.without_known_people(plan, trained, distinct_people)
    if damaged:
        worse = replace(plan.dataset, features=damaged.features)
        plan = plan.changed(lambda split: replace(split, dataset=worse))

    variants, curves = _ready(fitting.variants_of(untrained, dims), dataset, plan, condition)
    clean = tested.features if damaged else None
    shared = Fold([], dataset, condition, variants, trained, protocol.calibrates_in_training, clean)
    outcomes, fitted = _run(shared, plan.splits, keep_models)
    evaluation = gather(protocol, plan, outcomes, test_condition)
    for name, found in evaluation.assessments.items():
        evaluation.assessments[name] = replace(found, history=curves[Variant(name)] | found.history)
    source = dataset.name if test is not None and untrained else None
    setup = replace(evaluation.setup, trained_on=source, damage=damaged.name if damaged else None)
    return replace(evaluation, setup=setup, baseline=baseline, fitted=fitted)


def _check_options(names: list[str], baseline: str | None, seed: int, counts: list[int]) -> None:
    if not names:
        raise InputError("There is nothing to evaluate. Name at least one method.")
    if len(set(names)) < len(names):
        raise InputError("A trained model has the name of a method. Rename it.")
    if baseline is not None and baseline not in names:
        raise InputError(
            f"The baseline {baseline} is not among those compared. Choose from {', '.join(names)}."
        )
    if seed < 0 or min(counts) < 1:
        raise InputError("A seed must be at least 0, and trials and dimensions at least 1.")


def _ready(
    variants: dict[Variant, PairModel], training: Dataset, plan: Plan, condition: str | None
) -> tuple[dict[Variant, PairModel], dict[Variant, History]]:
    """The models as the folds get them, and the curves drawn while choosing settings. Adds to the notes."""
    curves, features = defaultdict[Variant, History](dict), training.described
    learns = any(model.learns for model in variants.values())
    if learns and not all(len(split.train) for split in plan.splits):
        raise InputError(
            f"The pairs leave nobody in {training.name} to train on. Train on another set, as in "
            "'faceprior evaluate OTHER --test THIS', or test a trained model with --model."
        )
    most = min(features.vectors.shape[1], len(plan.splits[0].train) * (1 if features.mirrored is None else 2))
    if any((model.settings.get("dim") or 0) > most for model in variants.values()):
        plan.notes.append(
            f"The training faces span at most {most:,} dimensions. A larger number means all of them."
        )
    if len(plan.tuning_rows):
        data = training_set(training, plan.tuning_rows, condition)
        for variant, model in variants.items():
            with fitting.naming(variant.method), relayed(partial(record, curves[variant])):
                variants[variant] = model.tuned(data)
        if any(isinstance(model, FusedModel) for model in variants.values()):
            plan.notes.append("Models fused over several features are the exception: each fold chose theirs.")
    return variants, curves


def _run(
    shared: Fold, splits: list[Split], keep_models: bool
) -> tuple[dict[Split, Outcomes], tuple[FittedSplit, ...]]:
    """Splits with the same training rows share one fit."""
    groups = defaultdict[bytes, list[Split]](list)
    for split in splits:
        groups[split.train.tobytes()].append(split)
    shared = replace(shared, keeps_samples=any(split.serves for split in splits))
    folds = [
        replace(
            shared, splits=group, keeps_models=group[0] is splits[0] or (keep_models and not group[0].serves)
        )
        for group in groups.values()
    ]
    features = shared.training.described
    size = (
        _COPIES * len(splits[0].train) * features.vectors[0].nbytes * (1 if features.mirrored is None else 2)
    )
    done = run_folds(folds, parts=len(shared.variants) + len(shared.trained), fold_bytes=size)
    outcomes, fitted = dict[Split, Outcomes](), []
    for fold, (found, models) in zip(folds, done, strict=True):
        outcomes |= dict(zip(fold.splits, found, strict=True))
        fitted += [FittedSplit(split, models) for split in fold.splits if models and not split.serves]
    return {split: outcomes[split] for split in splits}, tuple(fitted)


@stepwise
def assess(
    models: Mapping[str, ScoresPairs],
    dataset: Dataset,
    test_rows: Array | None = None,
    *,
    condition: str | None = None,
    seed: int = 0,
) -> Evaluation:
    """Test fitted models on every pair of `test_rows`, whose people they must not have seen.

    This equals the first fold of `evaluate`, but has no Cllr. Assessments with the same rows and seed
    can be put together.

    Parameters
    ----------
    models : mapping
        By name, trained objects with ``score_pairs(A, B)``.
    dataset : Dataset
    test_rows : array, optional
        By default, all.
    condition, seed
        As in `evaluate`.

    Returns
    -------
    Evaluation
    """
    options = SplitOptions(seed, condition=check_condition(dataset, condition))
    plan = Holdout().plan_of(dataset, [np.arange(len(dataset)) if test_rows is None else test_rows], options)
    [split], outcomes = plan.splits, Outcomes()
    for name, model in models.items():
        with fitting.naming(name):
            outcomes |= fitting.measure(split, Variant(name), fitting.fit_of(model))
    outcomes = {variant: fitting.with_least_cost(outcome) for variant, outcome in outcomes.items()}
    fitted = FittedSplit(split, {name: as_scorer(model) for name, model in models.items()})
    return replace(gather(Holdout(), plan, {split: outcomes}, options.condition), fitted=(fitted,))
