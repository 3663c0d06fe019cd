"""Rows of features, from whichever file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset, FeatureSet, Skipped
from faceprior.data.readers.paths import are_paths, photo_folder
from faceprior.data.tables import PATH, find_name
from faceprior.data.which_face import BOUNDS, checked_bounds


def feature_rows(
    file: Path, features: FeatureSet, columns: dict[str, Array], paths: Array | None = None
) -> Dataset:
    """Rows in which a gap in the features counts as a face that was not found."""
    columns = dict(columns)
    if paths is None:
        listed = (name for name, column in columns.items() if are_paths(column[:200].tolist()))
        paths = columns.pop(find_name(columns, PATH) or next(listed, ""), None)
    root = None
    if paths is None:
        paths = np.array([f"row {number}" for number in range(1, len(features.vectors) + 1)], dtype=str)
    else:
        paths = np.char.replace(paths, "\\", "/")
        root = photo_folder(file, paths.tolist())
    faces = face_numbers(columns["face"]) if "face" in columns else None
    if faces is not None:
        del columns["face"]
    bounds = pop_bounds(columns, file)
    with np.errstate(over="ignore"):
        matrices = [
            np.require(matrix, np.float32, ["C", "W"])
            for matrix in (features.vectors, features.mirrored)
            if matrix is not None
        ]
    found = np.logical_and.reduce([np.isfinite(matrix).all(axis=1) for matrix in matrices])
    for matrix in matrices:
        matrix[~found] = 0
    rows = Dataset(
        str(file),
        str(root or file.parent),
        paths,
        np.full(len(paths), ""),
        columns,
        features=replace(features, vectors=matrices[0], mirrored=matrices[1] if len(matrices) > 1 else None),
        found=found,
        faces=faces if faces is not None and (faces > 1).any() else None,
        bounds=bounds,
    )
    gaps = (
        Skipped(key, "Some of its features are missing or not finite") for key in rows.keys[~found].tolist()
    )
    return replace(rows, skipped=tuple(gaps))


def pop_bounds(columns: dict[str, Array], file: Path) -> Array | None:
    name = find_name(columns, [BOUNDS])
    return checked_bounds(columns.pop(name), file) if name else None


def face_numbers(cells: Array) -> Array | None:
    """Whole numbers from 1, with 1 for an empty cell, or None if the cells hold anything else."""
    try:
        numbers = np.array([int(cell.removesuffix(".0") or 1) for cell in cells.tolist()], int)
    except (ValueError, OverflowError):
        return None
    return numbers if (numbers >= 1).all() else None
