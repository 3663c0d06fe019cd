"""Features in a CSV file, a row for each face."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from operator import itemgetter

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import Step, Steps
from faceprior.data.dataset import Dataset
from faceprior.data.features import from_arrays
from faceprior.data.labels import find_identity, named_columns
from faceprior.data.limits import MAX_FEATURE_BYTES, MAX_FILES
from faceprior.data.photos import why_no_photo
from faceprior.data.tables import IDENTITY, PATH, Table, text

_SAMPLE_ROWS = 50
_SURELY_FEATURES = 16  # numbered columns; fewer beside real photos are conditions, such as a box's corners
_NO_VALUE = re.compile(r"|n/?a|null|none|-|#.*", re.IGNORECASE)


def holds_features(table: Table) -> bool:
    """Whether a table holds features, and not just the labels of photos."""
    where, numbered = table.find(PATH), _numbered(table)
    if where is None:
        return len(feature_columns(table)) > 1
    files = (table.path.parent / text(cells[where]).replace("\\", "/") for cells in _sample(table))
    return len(numbered) >= _SURELY_FEATURES or (len(numbered) > 1 and all(map(why_no_photo, files)))


def feature_columns(table: Table) -> list[int]:
    """The longest run of numbered columns (f1, f2, …), or else the columns of numbers."""
    if not table.header_line:
        return [c for c in _numeric(table) if c != _unnamed_identity(table)]
    if len(numbered := _numbered(table)) > 1:
        return numbered
    return [c for c in _numeric(table) if table.header[c] and c != table.find(IDENTITY)]


def read_feature_table(table: Table, identity_column: str | None) -> Steps[Dataset]:
    who = find_identity(table, identity_column) if table.header_line or identity_column else None
    who = _unnamed_identity(table) if who is None else who
    where = table.find(PATH)
    numbers = [column for column in feature_columns(table) if column != who]
    conditions = named_columns(table, {who, where, *numbers})
    labels: dict[int, list[str]] = {c: [] for c in (who, where, *conditions.values()) if c is not None}
    vectors: list[Array] = []
    pick = itemgetter(*numbers)
    for line, cells in table.rows():
        if cells[0].strip().lower() in ("total", "sum"):
            raise table.error(line, "this looks like a row of totals. Delete it.")
        vectors.append(_vector(table, line, pick(cells)))
        for column, values in labels.items():
            values.append(text(cells[column]))
        if len(vectors) > min(MAX_FILES, MAX_FEATURE_BYTES / vectors[0].nbytes):
            raise InputError(f"{table.path} has more than {len(vectors) - 1:,} rows. Split it.")
        if len(vectors) % 200 == 0:
            yield Step("Reading features", len(vectors))
    columns = {column: np.array(values, dtype=str) for column, values in labels.items()}
    return from_arrays(
        table.path,
        np.array(vectors).reshape(-1, len(numbers)),
        columns[who],
        None if where is None else np.array([p.replace("\\", "/") for p in labels[where]], dtype=str),
        {name: columns[column] for name, column in conditions.items()},
    )


def _sample(table: Table) -> list[list[str]]:
    return [cells for _, cells in islice(table.rows(), _SAMPLE_ROWS)]


def _numbered(table: Table) -> list[int]:
    families = defaultdict(list)
    for column, name in enumerate(table.header):
        if match := re.fullmatch(r"(\D*)(\d+)\W?", name):
            families[match[1]].append((int(match[2]), column))
    return [column for _, column in sorted(max(families.values(), key=len, default=[]))]


def _numeric(table: Table) -> list[int]:
    """The columns that are mostly numbers."""
    values = np.array([[_number(cell) for cell in cells] for cells in _sample(table)], dtype=float)
    return np.flatnonzero(2 * np.isfinite(values).sum(axis=0) > len(values)).tolist()


def _unnamed_identity(table: Table) -> int:
    """In a table without a header, the only column of text, or else the only one of whole numbers."""
    columns = list(zip(*_sample(table), strict=True))
    words = [c for c, cells in enumerate(columns) if all(_number(cell) is None for cell in cells)]
    whole = [c for c, cells in enumerate(columns) if all((_number(cell) or 0) % 1 == 0 for cell in cells)]
    whole = [c for c in whole if any(cell.strip() for cell in columns[c])]
    if len(candidates := words or whole) != 1:
        raise InputError(f"{table.path} has no header. Add one that names the column of people 'identity'.")
    return candidates[0]


def _vector(table: Table, line: int, cells: tuple[str, ...]) -> Array:
    with np.errstate(over="ignore"):
        with suppress(ValueError):
            return np.array(cells, dtype=np.float32)
        values = [_number(cell) for cell in cells]
        if None in values:
            raise table.error(line, f"{cells[values.index(None)]!r} is not a number. Correct it.")
        return np.array(values, dtype=np.float32)


def _number(cell: str) -> float | None:
    """A number with a decimal point or comma, NaN for a gap, or None for anything else."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan if _NO_VALUE.fullmatch(cell.strip()) else None
