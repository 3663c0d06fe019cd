"""Model and study files: a zip of NumPy arrays and one JSON document, never a pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import replacing
from faceprior.base.stored import STORED
from faceprior.models.registry import METHODS

T = TypeVar("T")

FORMAT_VERSION = 1
MODEL_SUFFIX = ".fpmodel"
STUDY_SUFFIX = ".fpstudy"
_DOCUMENT = "faceprior.json"
_KINDS = {"Verifier": "model", "Study": "study"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, NotImplementedError)


def save(thing: object, path: str | Path, methods: set[str], compress: bool = False) -> None:
    """Write a model or study that holds models of `methods`. The old file stays until the new is whole."""
    arrays: dict[str, Array] = {}
    document = {
        "format": FORMAT_VERSION,
        "kind": _KINDS[type(thing).__name__],
        "methods": sorted(methods),
        "content": _encode(thing, arrays),
    }
    packing = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", packing) as archive:
        archive.writestr(_DOCUMENT, json.dumps(document), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(cls: type[T], path: str | Path) -> T:
    """Read the model or study that `save` wrote."""
    kind = _KINDS[cls.__name__]
    if not Path(path).is_file():
        raise InputError(f"There is no {kind} file at {path}. Check the path.")
    try:
        with zipfile.ZipFile(path) as archive:
            document = json.loads(archive.read(_DOCUMENT))
            if document["format"] > FORMAT_VERSION:
                raise InputError(f"{path} was saved by a newer FacePrior. Upgrade to open it.")
            if document["kind"] != kind:
                raise InputError(f"{path} holds a {document['kind']}, not a {kind}. Choose a {kind} file.")
            for method in document["methods"]:
                METHODS[method].model_class()  # importing a model registers its stored classes
            read = cache(lambda name: np.lib.format.read_array(archive.open(name), allow_pickle=False))
            return _decode(document["content"], read)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged or is not a FacePrior {kind}. Restore it from a copy, or train again."
        ) from error


def kind_of(path: str | Path) -> str | None:
    """Whether a file is a "model" or a "study": by its content or, where that is damaged, by its suffix."""
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(_DOCUMENT))["kind"]
    except (OSError, *_DAMAGE):
        return {MODEL_SUFFIX: "model", STUDY_SUFFIX: "study"}.get(Path(path).suffix.lower())


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    """`value` as JSON. Its arrays go into `arrays`, named by content so that each is kept once."""
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray():
            digest = hashlib.sha256(f"{value.dtype}{value.shape}".encode())
            digest.update(value.ravel().view(np.uint8))
            name = f"{digest.hexdigest()[:24]}.npy"
            arrays[name] = value
            return {"array": name}
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple() if type(value) is tuple:
            return {"tuple": _encode(list(value), arrays)}
        case Mapping() if all(isinstance(key, str) for key in value):
            return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    cls = type(value)
    if STORED.get(cls.__name__) is not cls:
        raise TypeError(f"A file cannot hold this {cls.__name__}: see faceprior.base.stored.")
    state = {
        name: _encode(item, arrays)
        for name, item in vars(value).items()
        if not name.startswith("_") and not isinstance(getattr(cls, name, None), cached_property)
    }
    return {"object": cls.__name__, "state": state}


def _decode(value: Any, array: Callable[[str], Array]) -> Any:
    match value:
        case list():
            return [_decode(item, array) for item in value]
        case {"array": name}:
            return array(name)
        case {"tuple": items}:
            return tuple(_decode(items, array))
        case {"dict": items}:
            return {key: _decode(item, array) for key, item in items.items()}
        case {"object": name, "state": state}:
            thing: object = object.__new__(STORED[name])
            vars(thing).update(_decode({"dict": state}, array))
            return thing
    return value
