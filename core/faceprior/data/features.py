"""The feature files that `faceprior extract` writes."""

import json
import os
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import replacing
from faceprior.data.dataset import Dataset, Skipped
from faceprior.data.which_face import BOUNDS

FORMAT = 1
NOTES = "faceprior"  # the array with what the public ones cannot say, as JSON
_OWN_NAMES = ("features", "mirrored", "lengths", "identity", "identities", "path", "paths", "face", NOTES)
_NETWORK_PATH = re.compile(r"(?<![^+])([/\\]|[a-z]:).*?\.onnx(?![^:+])", re.IGNORECASE)


def save_features(dataset: Dataset, path: str | Path) -> None:
    """Write an .npz atomically. Its public arrays hold the rows with a face, and NOTES the rest."""
    assert dataset.found is not None
    faces, lost = dataset if dataset.found.all() else dataset.subset(dataset.found), ~dataset.found
    conditions = {name: f"{name} (condition)" if name in _OWN_NAMES else name for name in dataset.conditions}
    labels, doubted = _labels(dataset, conditions), np.flatnonzero(dataset.doubts)
    notes = {
        "format": FORMAT,
        "features": dataset.feature_name,
        "aligner": dataset.aligner,
        "version": dataset.described.version,
        "image_shape": dataset.described.image_shape,
        "origin": dataset.origin or dataset.source,
        "root": dataset.root,
        "folder": str(Path(path).resolve().parent),
        "guessed": bool(dataset.guessed),
        "conditions": conditions,
        "skipped": [[item.path, item.reason] for item in dataset.skipped],
        "doubts": dict(zip(dataset.keys[doubted].tolist(), dataset.doubts[doubted].tolist(), strict=True)),
        "blurred": dataset.keys[dataset.blurred].tolist(),
        "faceless_rows": np.flatnonzero(lost).tolist(),
        "faceless": {name: column[lost].tolist() for name, column in labels.items()},
    }
    arrays = {
        "features": faces.described.vectors,
        "mirrored": faces.described.mirrored,
        "lengths": faces.described.lengths,
        NOTES: np.array(json.dumps(notes)),
    }
    # numpy.savez would take a condition called "file" for its own argument.
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, array in (arrays | _labels(faces, conditions)).items():
            if array is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)


def _labels(dataset: Dataset, conditions: dict[str, str]) -> dict[str, Array]:
    columns = {conditions[name]: column for name, column in dataset.conditions.items()}
    faces = {} if dataset.faces is None else {"face": dataset.faces}
    faces |= {BOUNDS: bounds} if any(bounds := dataset.known_bounds) else {}
    return {"paths": dataset.paths, "identities": dataset.identities, **faces, **columns}


def with_notes(rows: Dataset, array: Array) -> Dataset:
    """The rows of a file's public arrays, as they were before `save_features`."""
    try:
        notes = json.loads(array.item())
        if notes["format"] > FORMAT:
            raise InputError(f"{rows.source} is from a newer FacePrior. Update FacePrior to open it.")
        notes = notes if "version" in notes else _from_first_release(notes)
        names = {array: name for name, array in notes["conditions"].items() if name != "identities"}
        faceless, features = notes["faceless"], rows.described
        # Where users have changed the arrays, the rows without a face go at the end.
        places = np.minimum(
            np.array(notes["faceless_rows"], int) - np.arange(len(faceless["paths"])), len(rows)
        )

        def labels(column: Array, name: str) -> Array:
            lost = np.array(
                faceless.get(name, [""] * len(places)), dtype=column.dtype.kind.replace("i", "int")
            )
            return np.insert(column.astype(np.result_type(column, lost)), places, lost)

        def zeros(values: Any) -> Any:
            return values if values is None or not len(places) else np.insert(values, places, 0, axis=0)

        whole = replace(
            rows,
            root=notes["root"] if Path(notes["root"]).is_dir() or not rows.file(0).exists() else rows.root,
            origin=notes["origin"],
            guessed="identities" if notes.get("guessed") else "",
            skipped=(*(Skipped(*item) for item in notes["skipped"]), *rows.skipped),
            paths=labels(rows.paths, "paths"),
            identities=np.full(len(rows) + len(places), ""),
            faces=labels(rows.face_numbers, "face") if "face" in faceless else None,
            bounds=labels(rows.face_bounds, BOUNDS) if BOUNDS in faceless else None,
            conditions={names.get(n, n): labels(column, n) for n, column in rows.conditions.items()},
            found=zeros(rows.found),
        )
        doubts, shape = notes.get("doubts", {}), notes.get("image_shape")
        here = Path(rows.source).parent
        features = replace(
            features,
            vectors=zeros(features.vectors),
            mirrored=zeros(features.mirrored),
            lengths=zeros(features.lengths),
            name=notes["features"]
            and with_networks_moved(notes["features"], notes.get("folder", here), here),
            aligner=notes["aligner"],
            version=notes["version"],
            doubts=np.array([doubts.get(key, 0) for key in whole.keys.tolist()], int) if doubts else None,
            blurred=np.isin(whole.keys, notes["blurred"]) if notes.get("blurred") else None,
            image_shape=tuple(shape) if shape and np.prod(shape) == features.vectors.shape[1] else None,
        )
        return replace(whole, features=features)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"The array '{NOTES}' in {rows.source} is damaged. Extract it again.") from None


def with_networks_moved(features: str, old: str | Path, new: str | Path) -> str:
    """The features that a file names, now that it has gone from the folder `old` to `new`.

    A user's network is looked for where it would be had it gone along, and else where it was.
    """

    def moved(path: re.Match[str]) -> str:
        with suppress(ValueError, OSError):  # such as on another drive
            along = Path(os.path.normpath(Path(new, os.path.relpath(path[0], old))))
            if along.is_file():
                return str(along)
        return path[0]

    return _NETWORK_PATH.sub(moved, features)


def _from_first_release(notes: dict[str, Any]) -> dict[str, Any]:
    """FacePrior 0.1.0 wrote no version. Each part was then at version 1, and "builtin" meant the cascades."""
    features, aligner = notes["features"], "cascade" if notes["aligner"] == "builtin" else notes["aligner"]
    version = features and aligner and f"{features.replace('+', ' 1 + ')} 1, {aligner} 1"
    return notes | {"aligner": aligner, "version": version}
