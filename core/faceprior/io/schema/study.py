"""A study file."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import NonNegativeInt, field_validator, model_validator

from faceprior.base.arrays import Array
from faceprior.io.schema.dataset import DatasetRecord, Features, LayoutRecord, Place
from faceprior.io.schema.evaluation import EvaluationRecord
from faceprior.io.schema.model import ModelRecord
from faceprior.io.schema.record import Agrees, Record, Shape

Rows = Annotated[Array, Shape("_", "i")]


class ComparisonRecord(Record):
    protocol: str
    folds: int
    trials: int | None
    dims: tuple[int, ...]
    test: Place | None
    test_layout: LayoutRecord
    pairs: Place | None
    model_files: tuple[Place, ...]
    distinct_people: bool
    damage: str | None
    baseline: str | None


class SettingsRecord(Record):
    methods: tuple[str, ...]
    features: Features | None
    aligner: str | None
    condition: str | None
    left_out: tuple[str, ...]
    seed: int
    dim: int | None
    n_components: int | None
    n_views: int | None
    latent_dim: int | None
    delta: float | None
    engine: str | None
    form: str | None
    comparison: ComparisonRecord


class LabelsRecord(Record):
    identities: Annotated[Array, Shape("n", "U")]
    faces: Annotated[Array | None, Shape("n", "i")]
    bounds: Annotated[Array | None, Shape("n", "U")]


class RunRecord(Record):
    settings: SettingsRecord
    train_rows: Rows
    test_rows: Rows
    verifiers: dict[str, ModelRecord]
    evaluation: EvaluationRecord | None
    content: str | None
    tested: DatasetRecord | None

    @field_validator("verifiers", mode="before")
    @classmethod
    def _without_code(cls, verifiers: Any) -> Any:
        """A plug-in's model is code, so only its results are kept."""
        if not isinstance(verifiers, dict):
            return verifiers
        return {
            name: v for name, v in verifiers.items() if isinstance(v, dict | None) or v.scorer.is_storable
        }


class StudyRecord(Record):
    dataset: Annotated[DatasetRecord, Agrees(n="n")]
    has_photos: bool
    picked: bool
    digests: Annotated[Array | None, Shape("n", "U")]
    as_read: Annotated[LabelsRecord | None, Agrees(n="n")]
    apart: tuple[tuple[NonNegativeInt, NonNegativeInt], ...]
    settings: SettingsRecord
    runs: tuple[RunRecord, ...]

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        for run in self.runs:
            parts = (run.train_rows, self.dataset), (run.test_rows, run.tested or self.dataset)
            if any(np.any((rows < 0) | (rows >= len(data.paths))) for rows, data in parts):
                raise ValueError("a run names rows that the dataset does not have")
        return self
