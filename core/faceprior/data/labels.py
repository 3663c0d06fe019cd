"""Writing who is who as a table."""

import os
from pathlib import Path

from faceprior.data.dataset import Dataset
from faceprior.data.tables import name_key, write_csv
from faceprior.data.which_face import BOUNDS


def write_labels(file: str | Path, dataset: Dataset) -> None:
    """Write `path`, `identity`, `face`, its bounds and the conditions, as a table that opens from there."""
    try:
        prefix = os.path.relpath(dataset.root, Path(file).resolve().parent)
    except ValueError:  # on another drive
        prefix = dataset.root
    paths = [Path(os.path.normpath(Path(prefix, path))).as_posix() for path in dataset.paths.tolist()]
    columns = {"identity": dataset.identities, "face": dataset.face_numbers}
    if any(bounds := dataset.known_bounds):
        columns[BOUNDS] = bounds
    for name, column in dataset.conditions.items():
        columns[f"{name} (condition)" if name_key(name) in ("path", "identity", "face") else name] = column
    write_csv(
        file, ["path", *columns], zip(paths, *(each.tolist() for each in columns.values()), strict=True)
    )
