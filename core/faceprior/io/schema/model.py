"""A model file."""

from dataclasses import is_dataclass
from typing import Annotated, Any

from pydantic import Field, FiniteFloat, NonNegativeInt, model_validator

from faceprior.base.arrays import Array
from faceprior.evaluation.calibration import Calibration
from faceprior.io.schema.dataset import Features
from faceprior.io.schema.diagnostics import DiagnosticsRecord
from faceprior.io.schema.record import Agrees, Record, Shape
from faceprior.io.schema.scorers import ScorerRecord
from faceprior.models.diagnostics import Diagnostics


class PipelineRecord(Record):
    """Each is None for features from elsewhere."""

    features: Features | None
    aligner: str | None
    version: str | None


class CalibrationRecord(Record):
    builds = Calibration
    knots: Annotated[Array, Shape("knots")]
    values: Annotated[Array, Shape("knots")]
    levels: Annotated[Array, Shape("levels")]
    false_accepts: Annotated[Array, Shape("levels")]
    false_rejects: Annotated[Array, Shape("levels")]
    edges: Annotated[Array, Shape("edges")]
    matched: Annotated[Array, Shape("bins")]
    mismatched: Annotated[Array, Shape("bins")]
    people: NonNegativeInt
    matched_pairs: NonNegativeInt
    mismatched_pairs: NonNegativeInt

    def stated_sizes(self) -> dict[str, int]:
        return {"edges": len(self.matched) + 1, "knots": 2}


class QualityRecord(Record):
    mean: Annotated[Array, Shape("d")]
    directions: Annotated[Array, Shape("d _")]
    prototypes: Annotated[Array, Shape("2 _ d")]
    usual_length: FiniteFloat
    cue_bounds: Annotated[Array, Shape("2 cues")]
    trait_weights: Annotated[Array, Shape("terms 4")]
    trait_bounds: Annotated[Array, Shape("2 4")]
    good_traits: Annotated[Array, Shape("4")]
    origin: FiniteFloat
    unit: FiniteFloat
    spreads: Annotated[Array, Shape("2")]
    weights: Annotated[Array, Shape("2 3 6 6")]
    margin: Annotated[FiniteFloat, Field(ge=0)]
    wariness: Annotated[float, Field(gt=0, le=1)]

    def stated_sizes(self) -> dict[str, int]:
        return {"cues": 5, "terms": 21} if self.prototypes.size else {"cues": 3, "terms": 10}


class ProvenanceRecord(Record):
    dataset: str
    people: Annotated[Array, Shape("_", "U")]
    calibrated_on: str | None
    features_digest: str | None
    features_length: float | None


class ModelRecord(Record):
    """`pipeline` and `provenance` group attributes of the model itself."""

    method: str
    pipeline: PipelineRecord
    scorer: Annotated[ScorerRecord, Agrees(d="d")]
    quality: Annotated[QualityRecord | None, Agrees(d="d")]
    calibration: CalibrationRecord
    provenance: ProvenanceRecord
    diagnostics: DiagnosticsRecord | None

    @model_validator(mode="before")
    @classmethod
    def _grouped(cls, model: Any) -> Any:
        if not is_dataclass(model):
            return model
        own = {name: part for name, part in vars(model).items() if name in cls.model_fields}
        return own | {"pipeline": model, "provenance": model}

    def parts(self) -> dict[str, Any]:
        parts: dict[str, Any] = super().parts() | {"diagnostics": self.diagnostics or Diagnostics()}
        return {**parts.pop("pipeline").parts(), **parts.pop("provenance").parts(), **parts}
