"""What the experiments share: the people to train and test on, and the models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.data.dataset import Dataset
from faceprior.evaluation.metrics.assessment import Metrics
from faceprior.evaluation.protocols import Plan, Protocol, Split, SplitOptions, evaluate
from faceprior.evaluation.protocols.spec import protocol_named
from faceprior.evaluation.results import Evaluation
from faceprior.evaluation.splits import Outcome
from faceprior.models import registry
from faceprior.models.base import PairModel
from faceprior.models.selection.people import shuffled_by_person

Models = Mapping[str, PairModel]
Thinning = Callable[[Array], Array]  # from training rows to fewer


@dataclass(frozen=True)
class Lab:
    """A dataset with features, and how to test on it. The names are those of `evaluate`."""

    dataset: Dataset
    condition: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # for the models that have them
    methods: tuple[str, ...] = ()
    seed: int = 0
    trials: int | None = 1
    protocol: str = "holdout"
    test: Dataset | None = None
    test_condition: str | None = None
    distinct_people: bool = False
    baseline: str | None = None
    dims: tuple[int, ...] = ()
    least_images: int = 1  # that a person needs to be trained on

    @cached_property
    def training_rows(self) -> list[Array]:
        """Those of each fold."""
        if self.test is not None:
            return [self._well_covered(np.arange(len(self.dataset)))]
        plan = protocol_named(self.protocol).plan(self.dataset, SplitOptions(self.seed))
        return [self._well_covered(split.train) for split in plan.tested[: self.trials]]

    def model(self, method: str, **changes: Any) -> PairModel:
        return registry.create_with(method, {**self.settings, **changes})

    def compare(
        self, models: Models, thin: Thinning = lambda rows: rows, dims: Sequence[int] = ()
    ) -> Evaluation:
        """The models' results, trained on the rows that `thin` keeps."""
        if self.test is None:
            training, thinning = self.dataset, lambda rows: thin(self._well_covered(rows))
        else:
            training, thinning = self.dataset.subset(thin(self.training_rows[0])), np.asarray
        steps = evaluate(
            training,
            models,
            _Thinned(self.protocol, thinning),
            condition=self.condition,
            seed=self.seed,
            trials=self.trials,
            dims=dims,
            baseline=self.baseline,
            test=self.test,
            test_condition=self.test_condition,
            distinct_people=self.distinct_people,
        )
        return run(steps)

    def some_people(self, rows: Array, count: int) -> Array:
        """The rows of `count` people. A larger count only adds people."""
        names = np.random.default_rng(self.seed).permutation(np.unique(self.dataset.identities[rows]))
        return rows[np.isin(self.dataset.identities[rows], names[:count])]

    def some_images(self, rows: Array, count: int) -> Array:
        """At most `count` rows of each person. A larger count only adds images."""
        rows, places = shuffled_by_person(rows, self.dataset.identities, np.random.default_rng(self.seed))
        return np.sort(rows[places < count])

    def _well_covered(self, rows: Array) -> Array:
        _, people, sizes = np.unique(self.dataset.identities[rows], return_inverse=True, return_counts=True)
        if np.sum(sizes >= self.least_images) < 2:
            raise InputError(
                f"Training needs two people with {self.least_images} images each. Lower --least-images."
            )
        return rows[sizes[people] >= self.least_images]


class _Thinned(Protocol):
    """A protocol with fewer training rows, and without Cllr, which no experiment reports."""

    calibrates_in_training = False

    def __init__(self, name: str, thin: Thinning) -> None:
        self.whole, self.thin = protocol_named(name), thin
        self.name, self.ranked_by, self.uncertainty = name, self.whole.ranked_by, self.whole.uncertainty

    def plan(self, dataset: Dataset, options: SplitOptions) -> Plan:
        plan = self.whole.plan(dataset, options)
        return plan.changed(lambda split: replace(split, train=self.thin(split.train)))

    def summarise(self, means: Metrics, outcomes: Mapping[Split, Outcome]) -> Metrics:
        return self.whole.summarise(means, outcomes)
