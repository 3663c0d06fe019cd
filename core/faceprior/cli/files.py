"""The files that one command reads and writes, so that no result replaces an input or another result."""

import os
from pathlib import Path
from typing import Self

import click

from faceprior.base.errors import InputError
from faceprior.base.files import check_replaceable, is_among, protecting, typed_path


class CommandFiles:
    """Each is checked as it is named, so that a refusal comes before the work and not after it."""

    def __init__(self) -> None:
        self._inputs: list[Path] = []
        self._outputs: list[Path] = []
        self._places: set[str] = set()

    @classmethod
    def current(cls) -> Self:
        """Those of the command that is running. Its inputs are protected from every writer until it ends."""
        context = click.get_current_context().find_root()
        if __name__ not in context.meta:
            files = context.meta[__name__] = cls()
            context.with_resource(protecting(lambda path: is_among(path, files._inputs)))
        return context.meta[__name__]

    def reads(self, *names: str | Path) -> None:
        self._inputs += map(typed_path, names)
        for output in self._outputs:
            check_replaceable(output)

    def writes(self, name: str) -> Path:
        path = self._claim(name)
        check_replaceable(path)
        if path.exists():
            _check_expendable(path)
        if not (folder := path.resolve().parent).is_dir():
            raise InputError(f"There is no folder {path.parent}. Create it, or write somewhere else.")
        _check_access(folder)
        self._outputs.append(path)
        return path

    def writes_in(self, name: str) -> Path:
        """A folder, which need not exist yet."""
        path = self._claim(name)
        nearest = next(each for each in (path, *path.resolve().parents) if each.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file. Name a folder to write in.")
        _check_access(nearest)
        return path

    def _claim(self, name: str) -> Path:
        path = typed_path(name)
        place = str(path.resolve()).casefold()  # Windows and macOS do not tell X from x
        if place in self._places:
            raise InputError(f"{path} is named for two results, and one would be lost. Give each its own.")
        self._places.add(place)
        return path


def _check_expendable(file: Path) -> None:
    from faceprior.data.loading import is_dataset_file
    from faceprior.io.storage import kind_of

    if is_dataset_file(file):
        raise InputError(f"{file} is a photo or a dataset's list, and would be lost. Write to another file.")
    if kind_of(file) == "study":
        raise InputError(f"{file} is a saved study, and would be lost. Write to another file.")


def _check_access(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        raise InputError(f"The folder {folder} cannot be written. Write somewhere else.")
