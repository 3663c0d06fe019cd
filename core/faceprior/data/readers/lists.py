"""Photos: those in a folder, or those that a table lists."""

import os
import re
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.data.dataset import Dataset, Skipped
from faceprior.data.limits import MAX_FILES
from faceprior.data.people.reading import some
from faceprior.data.photos import list_files, why_no_photo
from faceprior.data.readers.columns import Roles, numbers_by_column, spelt
from faceprior.data.readers.paths import AMBIGUOUS, PathIndex, is_file, photo_folder
from faceprior.data.readers.vectors import face_numbers, pop_bounds
from faceprior.data.tables import Table, label_texts, text

_FOLDER_OF_LISTS = re.compile(r"anno|label|list|meta|proto|split|eval", re.IGNORECASE)
_SEVERAL = "Several files have this name"


def read_folder(root: Path, source: Path) -> Dataset:
    files = list_files(root)
    photos, skipped = [], []
    for done, path in enumerate(files):
        if reason := why_no_photo(root / path):
            skipped.append(Skipped(path, reason))
        else:
            photos.append(path)
        if done % 500 == 0:
            report("Looking at files", done, len(files))
    if not photos:
        found = f", only {some(files)}. If one of those holds features, open it" if files else ""
        raise InputError(f"{source} holds no photos{found}. Open a folder with photos in it.")
    return Dataset(str(source), str(root), np.array(photos), np.full(len(photos), ""), skipped=tuple(skipped))


def read_photo_list(table: Table, roles: Roles, source: Path) -> Dataset:
    """The photos that a table lists. Those beside a labels.csv that it leaves out are skipped."""
    if roles.path is None:
        raise table.lacks("column of photos, and no features", "Name the column of photos 'path'.")
    numbered = list(islice(table.rows(), MAX_FILES + 1))
    if len(numbered) > MAX_FILES:
        raise InputError(f"{table.path} has more than {MAX_FILES:,} rows. Split it.")
    lines, rows = [line for line, _ in numbered], [cells for _, cells in numbered]
    faces = None
    if roles.face is not None:
        numbers = label_texts([cells[roles.face] for cells in rows])
        if (faces := face_numbers(numbers)) is None:
            bad = next(at for at in range(len(rows)) if face_numbers(numbers[at : at + 1]) is None)
            raise table.error(lines[bad], f"faces count from 1, not {numbers[bad]}. Mend or rename 'face'.")
    typed = [text(cells[roles.path]).replace("\\", "/") for cells in rows]
    if typed and "/" not in typed[0] and not is_file(table.path.parent / typed[0]):
        for at in list(roles.labels.values())[:3]:  # as in "ada,1.jpg" for ada/1.jpg
            joined = [f"{text(cells[at]) or '.'}/{name}" for cells, name in zip(rows, typed, strict=True)]
            if text(rows[0][at]) and photo_folder(table.path, joined[:1]):
                typed = joined
                break
    root, paths, problems = _find_photos(table, typed)
    skipped = [
        Skipped(path, problem) if path else Skipped(f"line {line}", "Its row has no path")
        for line, path, problem in zip(lines, paths, problems, strict=True)
        if problem
    ]
    usable = np.array([not problem for problem in problems], bool)
    root, paths = _rebased(root, paths, usable)
    if table.path.stem.lower() == "labels":
        skipped += _unlisted(table, root, paths, usable, whole=source != table.path)
    columns = {name: label_texts([cells[at] for cells in rows]) for name, at in roles.labels.items()}
    bounds = pop_bounds(columns, table.path)
    listed = Dataset(
        str(source),
        str(root),
        np.array(paths, dtype=str),
        np.full(len(rows), ""),
        columns,
        tuple(skipped),
        faces=faces if faces is not None and (faces > 1).any() else None,
        bounds=bounds,
        tables=(str(table.path),),
        rule=f"Photos: '{table.header[roles.path] or 'column 1'}' of {table.path.name}, in {root}.",
    )
    return listed.subset(usable)


def without_repeats(dataset: Dataset) -> Dataset:
    """Keep a face's first row, unless it is listed as several people."""
    keys, people = dataset.keys.tolist(), dataset.identities.tolist()
    if len(set(keys)) == len(keys):
        return dataset
    first: dict[str, int] = {}
    claims, skipped = defaultdict(set), []
    for key, person in zip(keys, people, strict=True):
        claims[key].add(person)
    for row, (key, person) in enumerate(zip(keys, people, strict=True)):
        if len(claims[key]) > 1:
            skipped.append(Skipped(key, f"Listed as {person} and as someone else"))
        elif first.setdefault(key, row) != row:
            skipped.append(Skipped(key, "Listed again; its first row is used"))
    return replace(dataset.subset(np.array(list(first.values()), int)), skipped=(*dataset.skipped, *skipped))


def _find_photos(table: Table, typed: list[str]) -> tuple[Path, list[str], list[str | None]]:
    """The folder that the paths start from, each as the disk spells it, and why it is no photo."""
    folder = table.path.parent
    paths, problems = _locate(typed, folder)
    above = _FOLDER_OF_LISTS.search(folder.name) or any(is_file(folder.parent / path) for path in typed[:20])
    if all(problems) and above:  # as CelebA keeps its lists in Anno, beside Img
        folder = folder.parent
        paths, problems = _locate(typed, folder)
    if typed and all(problems):
        example = next(filter(None, typed), "")
        if _SEVERAL in problems:
            raise InputError(
                f"The paths in {table.path}, such as {example}, each fit several files under {folder}. "
                "Copy it into the folder of the photos that you mean."
            )
        numeric = list(numbers_by_column(table))
        other = f', or if it holds features, give --columns "{spelt(table, numeric)}"' * (len(numeric) > 1)
        raise InputError(
            f"None of the photos in {table.path} can be used ({example}: {problems[typed.index(example)]}). "
            f"Put it where its paths start from{other}."
        )
    return folder, paths, problems


def _locate(typed: list[str], root: Path) -> tuple[list[str], list[str | None]]:
    """A path that names a real file is that file. Only the others are looked for."""
    paths, problems = list(typed), []
    files: list[str] = []
    index = None
    for at, path in enumerate(typed):
        problem = why_no_photo(root / path)
        if problem and path and not is_file(root / path):
            if index is None:
                files = [
                    file for file in list_files(root) if not file.lower().endswith((".txt", ".json", ".xml"))
                ]
                index = PathIndex(files, root)
            if (row := index.find(path)) >= 0:
                paths[at], problem = files[row], why_no_photo(root / files[row])
            elif row == AMBIGUOUS:
                problem = _SEVERAL
        problems.append(problem)
        if at % 500 == 0:
            report("Looking at files", at, len(typed))
    return paths, problems


def _rebased(root: Path, paths: list[str], usable: np.ndarray) -> tuple[Path, list[str]]:
    """Paths without detours, from `root` or, if all photos lie outside it, from their own folder."""
    if not any(re.search(r"^/|^[A-Za-z]:|(^|/)\.\.?/", path) for path in paths):
        return root, paths
    files = [Path(os.path.normpath(root / path)) for path in paths]
    photos = [file for file, used in zip(files, usable, strict=True) if used]
    if not any(file.is_relative_to(root) for file in photos) and len({file.anchor for file in photos}) == 1:
        root = Path(os.path.commonpath([file.parent for file in photos]))
    return root, [
        (file.relative_to(root) if file.is_relative_to(root) else file).as_posix() for file in files
    ]


def _unlisted(table: Table, root: Path, paths: list[str], usable: np.ndarray, whole: bool) -> list[Skipped]:
    """The other files in the folder that was opened, or else in the one that holds the listed photos."""
    folders = [path.split("/")[:-1] for path, used in zip(paths, usable, strict=True) if used]
    prefix = "" if whole else "".join(f"{part}/" for part in os.path.commonprefix(folders))  # noqa: RUF071
    if not folders or prefix.startswith("/"):
        return []
    known = {path.casefold() for path in paths}
    others = (prefix + file for file in list_files(root / prefix))
    return [
        Skipped(path, why_no_photo(root / path) or f"Not in {table.path.name}")
        for path in others
        if path.casefold() not in known and root / path != table.path
    ]
