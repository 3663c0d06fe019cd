"""A dataset's labels and its place on disk, which is kept relative to the study too."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, SerializationInfo, ValidationInfo, model_validator

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset, Skipped
from faceprior.data.features import with_networks_moved
from faceprior.data.layout import Layout
from faceprior.io.schema.record import Record, Shape


def _both_ways(path: str, info: SerializationInfo[Any]) -> dict[str, str | None]:
    relative = None
    with suppress(ValueError):  # on another drive
        relative = Path(os.path.relpath(path, info.context.folder)).as_posix()
    return {"absolute": str(Path(path).absolute()), "relative": relative}


def _found(place: Any, info: ValidationInfo[Any]) -> Any:
    """Beside the study where it is there, so that a project's folder can be moved or copied."""
    match place:
        case {"absolute": absolute, "relative": str(relative)}:
            beside = os.path.normpath(info.context.folder / relative)
            return beside if os.path.exists(beside) else absolute  # noqa: PTH110 (it never raises)
        case {"absolute": absolute, "relative": None}:
            return absolute
    return place


def _with_folder(features: str, info: SerializationInfo[Any]) -> str | dict[str, str]:
    return (
        {"names": features, "folder": str(info.context.folder)} if ".onnx" in features.lower() else features
    )


def _networks_found(features: Any, info: ValidationInfo[Any]) -> Any:
    """A user's own network moves with the project's folder too."""
    match features:
        case {"names": str(names), "folder": str(folder)}:
            return with_networks_moved(names, folder, info.context.folder)
    return features


Place = Annotated[str, BeforeValidator(_found), PlainSerializer(_both_ways)]
Features = Annotated[str, BeforeValidator(_networks_found), PlainSerializer(_with_folder)]
Text = Annotated[Array, Shape("n", "U")]


class SkippedRecord(Record):
    builds = Skipped
    path: str
    reason: str


class LayoutRecord(Record):
    builds = Layout
    identity: str | None
    pattern: str | None
    columns: str | None


class DatasetRecord(Record):
    """Its features are not kept."""

    builds = Dataset
    source: Place
    root: Place
    origin: Place | None
    tables: tuple[Place, ...]
    layout: LayoutRecord
    rule: str
    guessed: str
    warnings: tuple[str, ...]
    paths: Text
    identities: Text
    faces: Annotated[Array | None, Shape("n", "i")]
    bounds: Annotated[Array | None, Shape("n", "U")]
    found: Annotated[Array | None, Shape("n", "b")]
    conditions: dict[str, Text]
    skipped: tuple[SkippedRecord, ...]

    @model_validator(mode="before")
    @classmethod
    def _root_stays_with_source(cls, data: Any, info: ValidationInfo[Any]) -> Any:
        match data:
            case {"source": {"absolute": source}, "root": {"absolute": root}}:
                return data | {"root": root} if _found(data["source"], info) == source else data
        return data

    def stated_sizes(self) -> dict[str, int]:
        if any(len(column) != len(self.paths) for column in self.conditions.values()):
            raise ValueError("a condition does not have one value for each row")
        return {}
