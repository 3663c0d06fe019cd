"""Fitting each model and its variants on a fold's training people, and measuring them on its splits."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import about, report
from faceprior.data.dataset import Dataset, FeatureSet
from faceprior.evaluation.calibration import Calibration
from faceprior.evaluation.metrics.assessment import Metrics
from faceprior.evaluation.metrics.intervals import Estimate
from faceprior.evaluation.metrics.rates import cllr, min_cllr, verdict_shares
from faceprior.evaluation.protocols.folds import PART_DONE
from faceprior.evaluation.protocols.outside import Ratios, TrainedModel
from faceprior.evaluation.scoring import calibration_scores
from faceprior.evaluation.splits import Outcome, Split, holdout_folds, pooled, training_set
from faceprior.models.base import PairModel, Trained
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.plugins import as_scorer
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Scorer
from faceprior.models.selection.refitting import stand_ins


class Variant(NamedTuple):
    """A method as it was given, or with something changed."""

    method: str
    dim: int | None = None  # of the sweep
    is_last: bool = False  # at its last iteration, and not the one that it kept
    pairs: str = ""  # "clean" or "one damaged", where the test is of damaged photos


Outcomes = dict[Variant, Outcome]


def variants_of(models: Mapping[str, PairModel], dims: Sequence[int]) -> dict[Variant, PairModel]:
    """Each model itself and, where it has a `dim`, a copy at each of `dims`."""
    variants: dict[Variant, PairModel] = {}
    for name, model in models.items():
        variants[Variant(name)] = model
        if "dim" in model.settings:
            variants |= {Variant(name, dim): model.with_settings(dim=dim) for dim in sorted(set(dims))}
    return variants


@dataclass(frozen=True, eq=False)
class Fold:
    """One fit of every model, and the splits that share it. It carries all that a worker needs."""

    splits: list[Split]  # whose `train` are the same rows of `training`
    training: Dataset
    condition: str | None
    variants: Mapping[Variant, PairModel] = field(default_factory=dict)
    trained: Mapping[str, TrainedModel] = field(default_factory=dict)
    calibrates: bool = True
    clean: FeatureSet | None = None  # where the splits' own features are of damaged photos
    keeps_samples: bool = False  # for thresholds that come from other splits
    keeps_models: bool = True

    def __call__(self) -> tuple[list[Outcomes], dict[str, PairModel | Scorer]]:
        """The outcomes on each split, and the models."""
        tests = [self._kinds_of_pair(split) for split in self.splits]
        outcomes, models = [Outcomes() for _ in tests], dict[str, PairModel | Scorer]()
        for variant, model, fit, calibration in self._fits():
            with naming(variant.method):
                for found, kinds in zip(outcomes, tests, strict=True):
                    for kind, split in kinds.items():
                        if variant.dim is None or not kind:
                            found |= self._measure(split, variant._replace(pairs=kind), fit, calibration)
            if self.keeps_models and variant.dim is None:
                models[variant.method] = model
            report(PART_DONE)
        return outcomes, models

    def _kinds_of_pair(self, split: Split) -> dict[str, Split]:
        """Copies, so that what they cache ends with the fold."""
        if self.clean is None:
            return {"": replace(split)}
        clean = replace(split, dataset=replace(split.dataset, features=self.clean))
        return {"": replace(split), "clean": clean, "one damaged": replace(split, seconds=self.clean)}

    def _fits(self) -> Iterator[tuple[Variant, PairModel | Scorer, Trained, Calibration | None]]:
        for name, given in self.trained.items():
            yield Variant(name), given.scorer, Trained(given.scorer, given.diagnostics), None
        if not self.variants:
            return
        first = self.splits[0]
        # Only models that learn nothing are ever left without training people.
        source = (self.training, first.train) if len(first.train) else (first.dataset, first.test)
        data = training_set(*source, self.condition)
        spared = self._spared() if self.calibrates else None
        for variant, template in self.variants.items():
            with naming(variant.method):
                model = template.with_settings().fit_on(data)
                calibration = _calibration(model, data, *spared) if spared and variant.dim is None else None
            yield variant, model, fit_of(model), calibration

    def _spared(self) -> tuple[Array, Dataset] | None:
        """Rows of three quarters of the training people, to fit on again, and the rest. None if too few."""
        assert self.training.found is not None
        train, seed = self.splits[0].train, self.splits[0].seed[0]
        rows = train[self.training.found[train]]
        with suppress(InputError):
            held = holdout_folds(self.training.identities[rows], seed=seed)[0]
            return np.setdiff1d(np.arange(len(rows)), held), self.training.subset(rows[held])
        return None

    def _measure(
        self, split: Split, variant: Variant, fit: Trained, calibration: Calibration | None
    ) -> Outcomes:
        outcomes, given = measure(split, variant, fit), self.trained.get(variant.method)
        for key, outcome in outcomes.items():
            if outcome.matched is None or split.serves:
                continue
            costs = Metrics()
            if given and given.log10_lr:
                costs = _costs(*_own_ratios(split, outcome, given.log10_lr), verdicts=True)
            elif calibration and not key.is_last:
                pairs, same = pooled([outcome])
                costs = _costs(outcome.log10_lr(calibration), same, pairs.weights, verdicts=bool(self.clean))
            outcome = outcome.noting(figures=outcome.assessment.figures | costs)
            outcomes[key] = outcome if self.keeps_samples else with_least_cost(outcome)
        return outcomes


def fit_of(model: object) -> Trained:
    if not isinstance(model, PairModel):
        return Trained(as_scorer(model), Diagnostics())
    return Trained(model.trained_scorer(), model.diagnostics_, model.iteration_scorers_)


def measure(split: Split, variant: Variant, fit: Trained) -> Outcomes:
    """The outcome of a fit and, where it has iterations, that of its last."""
    outcome, found, last = split.measure(fit.scorer), fit.diagnostics, len(fit.iteration_scorers) - 1
    kept = (found.bootstrap.chosen,) if found.bootstrap else ()
    outcomes = {
        variant: outcome.noting(history=found.history, settings=found.reported_settings, kept_iterations=kept)
    }
    if fit.iteration_scorers:
        outcome = outcome if kept == (last,) else split.measure(fit.iteration_scorers[last])
        outcomes[variant._replace(is_last=True)] = outcome.noting(kept_iterations=(last,))
    return outcomes


def with_least_cost(outcome: Outcome) -> Outcome:
    """The outcome with minCllr, and without the samples that gave it."""
    pairs, same = pooled([outcome])
    least = {"min_cllr": Estimate(min_cllr(pairs.scores, same, pairs.weights))}
    return Outcome(replace(outcome.assessment, figures=outcome.assessment.figures | least))


def _calibration(model: PairModel, data: TrainingSet, kept: Array, others: Dataset) -> Calibration | None:
    with suppress(InputError):  # too few people for this method
        scores, same, people = calibration_scores(stand_ins(model, data, [kept])[0], others)
        return Calibration.fit(scores, same, people=people)
    return None


def _own_ratios(split: Split, outcome: Outcome, log10_lr: Ratios) -> tuple[Array, Array, Array]:
    """A trained model's ratios for the sampled pairs, whether each is matched, and their weights."""
    pairs, same = pooled([outcome])
    ratios, scored = pairs.scores.astype(float), np.isfinite(pairs.scores)
    if scored.any():
        rows, places = np.unique(pairs.rows[scored], return_inverse=True)
        firsts = replace(split.dataset.described, mirrored=None).subset(rows)
        seconds = replace(split.seconds, mirrored=None).subset(rows) if split.seconds else firsts
        ratios[scored] = log10_lr(ratios[scored], firsts, seconds, places.reshape(-1, 2))
    return ratios, same, pairs.weights


def _costs(log10_lr: Array, same: Array, weights: Array, *, verdicts: bool) -> Metrics:
    costs = {"cllr": cllr(log10_lr, same, weights)}
    if verdicts:
        costs |= verdict_shares(log10_lr, same, weights)
    return {name: Estimate(cost) for name, cost in costs.items()}


@contextmanager
def naming(method: str) -> Iterator[None]:
    """Put the method's name on the steps and the errors of the work inside."""
    try:
        with about(method):
            yield
    except InputError as error:
        raise InputError(f"{method}: {error}") from error
