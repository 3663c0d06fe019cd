"""One model for each kind of feature, with their scores joined by a linear SVM (the paper's section 5.7)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import Step, counted, relayed, report
from faceprior.models.base import Need, PairModel, Trained
from faceprior.models.checks import Seed
from faceprior.models.plugins import Learns, as_model
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Term, WeightedSum

MAX_PEOPLE = 400  # left out for the SVM
MAX_IMAGES = 6  # of each of them
MAX_MISMATCHED = 20_000  # pairs


@dataclass(eq=False)
class FusedModel(PairModel):
    """A model for each block of features, whose scores a linear SVM joins.

    The SVM learns from people whom those models have not seen, since scores on training people are too
    sure. The models then learn again from everyone.

    Parameters
    ----------
    model : estimator, or a sequence of them
        The untrained model that each block gets a copy of, or one for each block.
    blocks : sequence of int
        The number of columns in each block.
    random_state : int or None

    Attributes
    ----------
    models_ : list of estimators
    weights_ : list of float
    offset_ : float
        These take the blocks' scores to a log-likelihood ratio.
    """

    model: Learns | Sequence[Learns]
    blocks: Sequence[int]
    random_state: Seed = 0

    @property
    def settings(self) -> dict[str, Any]:
        return self._models[0].settings

    @property
    def needs(self) -> tuple[Need, ...]:
        return self._models[0].needs

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, model=[model.with_settings(**changes) for model in self._models])

    def settled(self) -> Self:
        return replace(self, model=[model.settled() for model in self.models_])

    @property
    def _models(self) -> list[PairModel]:
        models = self.model if isinstance(self.model, Sequence) else [self.model] * len(self.blocks)
        return list(map(as_model, models))

    def _fit(self, data: TrainingSet) -> Trained:
        if (
            sum(self.blocks) != data.X.shape[1]
            or min(self.blocks) < 1
            or len(self._models) != len(self.blocks)
        ):
            raise InputError(
                f"Blocks {list(self.blocks)} do not divide {data.X.shape[1]} features. Check them."
            )
        rng = np.random.default_rng(self.random_state)
        learn, held = _leave_people_out(data.people, rng)
        pairs, same = _pairs(data.people[held], rng)
        spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *self.blocks]).tolist())]
        scores, models, records = [], [], []
        for number, block in enumerate(_split(data, spans), start=1):
            with relayed(partial(_labelled, number)):
                trial = self._models[number - 1].with_settings().fit_on(block.subset(learn))
            scores.append(trial.score_matrix(block.X[held], block.X[held]).ravel()[pairs])
            with counted(Step("Refitting")):
                models.append(trial.settled().fit_on(block))
            searched, final = trial.diagnostics_, models[-1].diagnostics_
            history = searched.history | final.history
            records.append(replace(final, sweeps=searched.sweeps, trials=searched.trials, history=history))
        report("Fusing scores")
        self.models_ = models
        self.weights_, self.offset_ = _fuse(np.column_stack(scores), same)
        parts = zip(self.weights_, models, spans, strict=True)
        terms = tuple(Term(weight, model.scorer_, span.start, span.stop) for weight, model, span in parts)
        diagnostics = replace(records[0], other_features=tuple(records[1:]))
        return Trained(WeightedSum(terms, self.offset_), diagnostics)


def _labelled(number: int, step: Step) -> Step:
    """Only the first feature's curves are shown as they grow."""
    return replace(step, stage=f"{step.stage}, feature {number}", values=step.values if number == 1 else {})


def _split(data: TrainingSet, spans: list[slice]) -> list[TrainingSet]:
    parts = ((data.X[:, span], None if data.mirrored is None else data.mirrored[:, span]) for span in spans)
    return [TrainingSet(X, data.people, mirrored, data.conditions) for X, mirrored in parts]


def _leave_people_out(people: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Rows to learn from, and rows of a quarter of the people who have a matched pair."""
    candidates = rng.permutation(np.flatnonzero(np.bincount(people) > 1))
    if len(candidates) < 4:
        raise InputError("Fusion needs at least four people with two images each. Add people.")
    chosen = candidates[: np.clip(len(candidates) // 4, 2, MAX_PEOPLE)]
    held = [rng.permutation(np.flatnonzero(people == person))[:MAX_IMAGES] for person in chosen]
    return np.flatnonzero(~np.isin(people, chosen)), np.concatenate(held)


def _pairs(people: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Positions in the flattened score matrix, and whether each is a matched pair."""
    same = people[:, None] == people
    mismatched = rng.permutation(np.flatnonzero(np.triu(~same)))[:MAX_MISMATCHED]
    pairs = np.r_[np.flatnonzero(np.triu(same, 1)), mismatched]
    return pairs, same.ravel()[pairs]


def _fuse(scores: Array, same: Array) -> tuple[list[float], float]:
    """The SVM's weights on scores (n, blocks), scaled to log odds at an even prior (Platt 1999)."""
    mean, spread = scores.mean(axis=0), scores.std(axis=0) + 1e-12
    standard = (scores - mean) / spread
    direction = LinearSVC(class_weight="balanced", dual=False).fit(standard, same).coef_[0]
    platt = LogisticRegression(class_weight="balanced").fit((standard @ direction)[:, None], same)
    weights = platt.coef_.item() * direction / spread
    return weights.tolist(), float(platt.intercept_.item() - weights @ mean)
