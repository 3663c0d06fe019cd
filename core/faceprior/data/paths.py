"""Finding the files that a table names, however their paths were typed."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

ABSENT = -1
AMBIGUOUS = -2


class PathIndex:
    """Looks up paths whatever their slashes, case and form of accents.

    A path may also leave out leading folders or the extension, or start with the place of the
    dataset on this or another machine, as long as it then fits one file only.
    """

    def __init__(self, paths: Iterable[str], root: str | Path) -> None:
        self._rows = {str(path): row for row, path in enumerate(paths)}
        self._root_name = _fold(Path(root).name)

    def find(self, path: str) -> int:
        """The row of `path`, ABSENT or AMBIGUOUS."""
        if path in self._rows:
            return self._rows[path]
        parts = _parts(path)
        absolute = bool(re.match(r"[/\\~]|[A-Za-z]:", path))
        # A bare name is not enough for a path with folders: it could be another person's 1.jpg.
        starts = [
            start
            for start in range(len(parts))
            if start == 0 or parts[start - 1] == self._root_name or (absolute and start < len(parts) - 1)
        ]
        keys = ["/".join(parts[start:]) for start in starts]
        return next((index[key] for index in self._indexes for key in keys if key in index), ABSENT)

    @cached_property
    def _indexes(self) -> tuple[dict[str, int], dict[str, int]]:
        """Rows by whole path, and by every shortened form."""
        whole: dict[str, int] = {}
        shortened: dict[str, int] = {}
        for path, row in self._rows.items():
            parts = _parts(path)
            tails = ["/".join(parts[start:]) for start in range(len(parts))]
            stems = [re.sub(r"\.[a-z]\w{1,3}$", "", tail) for tail in tails]
            for index, keys in ((whole, tails[:1]), (shortened, tails[1:] + stems)):
                for key in keys:
                    index[key] = row if index.get(key, row) == row else AMBIGUOUS
        return whole, shortened


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", _fold(path)) if part not in ("", ".")]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
