"""Saving and opening model and study files. Opening one never imports code that it names."""

import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from faceprior.base.errors import InputError
from faceprior.io.archive import ArchiveReader, ArchiveWriter

if TYPE_CHECKING:
    from pydantic import ValidationError

    from faceprior.io.schema.record import Builders, Record

Kind = Literal["model", "study"]

FORMAT_VERSION = 2
MODEL_SUFFIX = ".fpmodel"
STUDY_SUFFIX = ".fpstudy"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),  # of the container
    *(LookupError, TypeError, ValueError, AttributeError),  # of a document that is not shaped as ours
)


def save(thing: object, kind: Kind, path: str | Path, compact: bool = False) -> None:
    """Write `thing` to a file. `compact` rounds the large matrices, to about a third of the size."""
    writer = ArchiveWriter(path, compact)
    content = _record(kind).model_validate(thing).model_dump(context=writer)
    writer.write({"format": FORMAT_VERSION, "kind": kind, "content": content})


def load(kind: Kind, path: str | Path, builders: "Builders") -> Any:
    """The object that a file of any released format holds."""
    from pydantic import ValidationError

    if not Path(path).is_file():
        raise InputError(f"There is no {kind} file at {path}. Check the path.")
    try:
        with zipfile.ZipFile(path) as archive:
            reader = ArchiveReader(archive)
            return _record(kind).model_validate(_content(reader, kind, path), context=reader).build(builders)
    except InputError:
        raise
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged: {_first_fault(error)}. Restore it from a copy, or train again."
        ) from error
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged or is not a FacePrior {kind}. Restore it from a copy, or train again."
        ) from error


def kind_of(path: str | Path) -> str | None:
    """Whether a file is a "model" or a "study": by its content or, where that is damaged, by its suffix."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {"model": "model", "study": "study"}[ArchiveReader(archive).document()["kind"]]
    except (OSError, *_DAMAGE):
        return {MODEL_SUFFIX: "model", STUDY_SUFFIX: "study"}.get(Path(path).suffix.lower())


def _record(kind: Kind) -> type["Record"]:
    """Imported at first use, since pydantic would delay the window's first paint."""
    if kind == "model":
        from faceprior.io.schema.model import ModelRecord

        return ModelRecord
    from faceprior.io.schema.study import StudyRecord

    return StudyRecord


def _content(reader: ArchiveReader, kind: str, path: str | Path) -> dict[str, Any]:
    match reader.document():
        case {"format": int(version)} if version > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a newer FacePrior. Upgrade to open it.")
        case {"kind": "model" | "study" as held} if held != kind:
            raise InputError(f"{path} holds a {held}, not a {kind}. Choose a {kind} file.")
        case {"format": 1, "methods": list(methods), "content": dict(content)}:
            from faceprior.io.migrations import format_1

            return format_1.migrate(content, methods, reader)
        case {"format": 2, "content": dict(content)}:
            return content
    raise ValueError("The document has no format or no content.")


def _first_fault(error: "ValidationError") -> str:
    fault = error.errors(include_input=False)[0]
    place = ".".join(map(str, fault["loc"][-6:]))
    problem = {"missing": "it is missing", "extra_forbidden": "no such key belongs there"}.get(fault["type"])
    problem = problem or fault["msg"].removeprefix("Value error, ")
    return f"at {place[:200]!r}, {problem[:1].lower()}{problem[1:200]}"
