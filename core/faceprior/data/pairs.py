"""Lists of pairs: LFW's pairs.txt, or a CSV with the columns a, b and optionally same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset
from faceprior.data.limits import MAX_PAIRS
from faceprior.data.paths import AMBIGUOUS, PathIndex
from faceprior.data.tables import FIRST, PLAIN_NUMBER, SAME, SECOND, read_lines, read_table, text

_LFW_PAIR = re.compile(r"(\S+)\s+(\d+)\s+(?:(\S+)\s+)?(\d+)")
_LFW_COUNTS = re.compile(r"(?:(\d+)\s+)?\d+")
_TRUTH = {
    **dict.fromkeys(("1", "true", "yes", "y", "same", "match", "genuine"), True),
    **dict.fromkeys(("0", "-1", "false", "no", "n", "different", "mismatch", "impostor"), False),
}

Listed = tuple[str, str, bool | None]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs in the order of their file."""

    a: list[str]  # as given; for LFW's form, the path in the dataset
    b: list[str]
    rows_a: Array  # (n,) rows of the dataset; -1 where it has no such image
    rows_b: Array
    same: Array | None  # (n,) bool, if every pair says
    sets: int = 1  # equal runs of pairs, as in LFW's View 2

    def __len__(self) -> int:
        return len(self.a)


def load_pairs(path: str | Path, dataset: Dataset) -> Pairs:
    """Read a list of pairs and find their images in `dataset`."""
    path = Path(path)
    top = next((line.strip() for line in read_lines(path) if line.strip()), "")
    counts = _LFW_COUNTS.fullmatch(top)
    lfw = bool(counts or (_LFW_PAIR.fullmatch(top) and path.suffix.lower() == ".txt"))
    a, b, same = [], [], []
    for first, second, matched in islice(_lfw_pairs(path) if lfw else _table_pairs(path), MAX_PAIRS + 1):
        a.append(first)
        b.append(second)
        same.append(matched)
    if not 0 < len(a) <= MAX_PAIRS:
        raise InputError(f"{path} must list from 1 to {MAX_PAIRS:,} pairs. Add pairs, or split it.")
    rows_a, rows_b = _find_rows(path, dataset, a + b).reshape(2, -1)
    if lfw:
        a, b = _lfw_paths(dataset, a, rows_a), _lfw_paths(dataset, b, rows_b)
    sets = int(counts[1]) if counts and counts[1] else 1
    return Pairs(a, b, rows_a, rows_b, None if None in same else np.array(same), sets)


def _find_rows(path: Path, dataset: Dataset, names: list[str]) -> Array:
    index = PathIndex(dataset.paths.tolist(), dataset.root)
    rows = np.array([index.find(name) for name in names])
    if len(unclear := np.flatnonzero(rows == AMBIGUOUS)):
        raise InputError(f"{names[unclear[0]]} in {path} fits several images. Give its folder too.")
    if rows.max() < 0:
        raise InputError(
            f"None of the images in {path}, such as {names[0]}, is in {dataset.name}. "
            f"Give paths as the dataset has them, such as {dataset.paths[0]}."
        )
    return rows


def _lfw_paths(dataset: Dataset, stems: list[str], rows: Array) -> list[str]:
    return [
        str(dataset.paths[row]) if row >= 0 else f"{stem.rpartition('_')[0]}/{stem}.jpg"
        for stem, row in zip(stems, rows, strict=True)
    ]


def _lfw_pairs(path: Path) -> Iterator[Listed]:
    """`name 1 4` is a matched pair, and `name 1 other 2` a mismatched one."""
    for number, line in enumerate(map(text, read_lines(path)), 1):
        if match := _LFW_PAIR.fullmatch(line):
            name, first, other, second = match.groups()
            yield f"{name}_{int(first):04}", f"{other or name}_{int(second):04}", other in (None, name)
        elif line and not _LFW_COUNTS.fullmatch(line):
            raise InputError(f"{path}, line {number}: this is no pair. Write 'name 1 2' or 'name 1 other 2'.")


def _plain(answer: str) -> str:
    """In lower case, and with 1.0 as 1."""
    return f"{float(answer):g}" if PLAIN_NUMBER.fullmatch(answer) else answer.lower()


def _table_pairs(path: Path) -> Iterator[Listed]:
    table = read_table(path)
    a, b, same = table.find(FIRST), table.find(SECOND), table.find(SAME)
    if a is None or b is None:
        raise table.lacks("columns 'a' and 'b'", "Start it with the line a,b.")
    for line, cells in table.rows():
        first, second = text(cells[a]), text(cells[b])
        answer = "" if same is None else _plain(text(cells[same]))
        if not first or not second:
            raise table.error(line, "a pair needs two images. Fill in both a and b, or delete the row.")
        if answer and answer not in _TRUTH:
            raise table.error(line, f"{answer!r} does not say whether the pair matches. Write 1 or 0.")
        yield first, second, _TRUTH.get(answer)
