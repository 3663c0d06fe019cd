"""Lists of pairs, and the rows of a dataset that they name."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import typed_path
from faceprior.base.steps import report
from faceprior.data.dataset import Dataset
from faceprior.data.photos import EXTENSION, why_no_photo
from faceprior.data.readers.pair_lists import Name, read_pair_list
from faceprior.data.readers.paths import ABSENT, AMBIGUOUS, PathIndex, index_of, is_absolute, is_file


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs in the order of their file."""

    a: list[str]  # as given; for LFW's form, the path in the dataset
    b: list[str]
    rows_a: Array  # (n,) rows of `dataset`; -1 where it has no such image
    rows_b: Array
    same: Array | None  # (n,) bool, if every pair says
    sets: int  # equal runs of pairs, as in LFW's View 2
    dataset: Dataset  # the one that was given, and after its rows any other photo that the list names

    def __len__(self) -> int:
        return len(self.a)


def load_pairs(path: str | Path, dataset: Dataset) -> Pairs:
    """Read a list of pairs and find their images."""
    path = typed_path(path)
    finder = _Finder(dataset, path)
    listed, sets = read_pair_list(path, lambda name: finder.row_of(name) != ABSENT)
    a, b, answers = zip(*listed, strict=True)
    names = a + b
    found = {}
    for done, name in enumerate(dict.fromkeys(names)):
        if done % 2000 == 0:
            report("Finding the pairs", done)
        found[name] = finder.row_of(name)
    finder.check(found)
    rows = np.array([found[name] for name in names]).reshape(2, -1)
    dataset = finder.dataset_with_others()
    paths = dataset.paths.tolist()
    shown = [name if isinstance(name, str) else _spelt(name, paths, found[name]) for name in names]
    same = None if None in answers else np.array(answers)
    return Pairs(shown[: len(a)], shown[len(a) :], rows[0], rows[1], same, sets, dataset)


def _spelt(name: tuple[str, int], paths: list[str], row: int) -> str:
    return paths[row] if row >= 0 else f"{name[0]}/{name[0]}_{name[1]:04}.jpg"


class _Finder:
    """A path that names a real file is that file. Other names may be shortened, if they fit one row."""

    def __init__(self, dataset: Dataset, pairs_file: Path) -> None:
        self._dataset, self._file = dataset, pairs_file
        self._paths = dataset.paths.tolist()
        self._exact = index_of((path, row) for row, path in enumerate(self._paths))
        if dataset.faces is not None:
            self._exact |= {f"{self._paths[row]}#{face}": row for row, face in enumerate(dataset.faces)}
        self._index = PathIndex(self._paths, dataset.root)
        self._others: dict[str, int] = {}  # real photos that are no row of the dataset

    def row_of(self, name: Name) -> int:
        if not isinstance(name, str):
            return self._numbered.get(f"{_plain(name[0])}/{name[1]}", ABSENT)
        if name in self._exact:
            return self._exact[name]
        starts = Path(self._dataset.root), self._file.parent, Path()
        file = next(filter(is_file, (start / typed_path(name.replace("\\", "/")) for start in starts)), None)
        if file is None or not self._real:  # features whose photos are not at hand have only their names
            return self._index.find(name)
        row = self._real.get(_identity_of(file), ABSENT)
        if row == AMBIGUOUS:  # links to one file
            return self._exact.get(Path(os.path.relpath(file, self._dataset.root)).as_posix(), row)
        if row == ABSENT and self._dataset.features is None and not why_no_photo(file):
            return self._others.setdefault(file.resolve().as_posix(), len(self._paths) + len(self._others))
        return row

    def check(self, found: dict[Name, int]) -> None:
        """Refuse a name that fits several rows, two places that fit one, and a list that fits none."""
        places: dict[int, str] = {}
        for name, row in found.items():
            if row == AMBIGUOUS:
                raise InputError(self._ambiguity(name))
            if row >= 0 and isinstance(name, str) and is_absolute(name):
                other = places.setdefault(row, name)
                alike = Path(other.casefold()).parent == Path(name.casefold()).parent
                if not alike and not (self._real and is_file(Path(name)) and is_file(Path(other))):
                    raise InputError(
                        f"{other} and {name} in {self._file} both fit {self._paths[row]}. "
                        "Give paths as the dataset has them."
                    )
        if max(found.values()) < 0:
            first = next(iter(found))
            raise InputError(
                f"None of the images in {self._file}, such as {_said(first)}, is in {self._dataset.name}. "
                f"Give paths as the dataset has them, such as {self._paths[0]}."
            )

    def dataset_with_others(self) -> Dataset:
        dataset, blank = self._dataset, [""] * len(self._others)
        if not blank:
            return dataset
        return replace(
            dataset,
            paths=np.append(dataset.paths, list(self._others)),
            identities=np.append(dataset.identities, blank),
            conditions={name: np.append(column, blank) for name, column in dataset.conditions.items()},
            faces=None if dataset.faces is None else np.append(dataset.faces, [1] * len(blank)),
            bounds=None if dataset.bounds is None else np.append(dataset.bounds, blank),
            found=None if dataset.found is None else np.append(dataset.found, [True] * len(blank)),
        )

    def _ambiguity(self, name: Name) -> str:
        start = f"{_said(name)} in {self._file} fits several rows of {self._dataset.name}"
        rows = [row for row, path in enumerate(self._paths) if path == name]
        if rows and self._dataset.faces is not None:
            return f"{start}. Say which face, as in {name}#{self._dataset.faces[rows[0]]}."
        if rows:
            return f"{start} (rows {rows[0] + 1} and {rows[1] + 1}). Give each row a path of its own."
        return f"{start}. List whole paths, such as {self._paths[0]}."

    @cached_property
    def _real(self) -> dict[str, int]:
        """Rows by the file that they are on this machine."""
        files = (_identity_of(self._dataset.file(row)) for row in range(len(self._paths)))
        return index_of((file, row) for row, file in enumerate(files) if file)

    @cached_property
    def _numbered(self) -> dict[str, int]:
        """Rows by "person/number", for Ada_0001.jpg, Ada_1.png, Ada_0001_aligned.jpg or Ada/1.jpg."""
        by_folder, by_first, by_last = [], [], []
        for row, path in enumerate(self._paths):
            folder, _, stem = _plain(EXTENSION.sub("", path)).rpartition("/")
            first, last = re.match(r"(\D*?)[_.(-]*(\d+)", stem), re.fullmatch(r"(.*?)[_.(-]*(\d+)\)?", stem)
            by_first += [(f"{first[1]}/{int(first[2])}", row)] if first else []
            by_last += [(f"{last[1]}/{int(last[2])}", row)] if last else []
            for person in {folder.rpartition("/")[2], _plain(self._dataset.identities[row])}:
                if own := re.match(r"\d+", stem.removeprefix(f"{person}_")):
                    by_folder.append((f"{person}/{int(own[0])}", row))
                elif last:
                    by_folder.append((f"{person}/{int(last[2])}", row))
        return index_of(by_folder) | index_of(by_first) | index_of(by_last)


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "_")


def _said(name: Name) -> str:
    return name if isinstance(name, str) else f"image {name[1]} of {name[0]}"


def _identity_of(file: Path) -> str:
    """The same text for every path to one file, or "" if there is none."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_dev}:{status.st_ino}" if status.st_ino else str(file.resolve())
