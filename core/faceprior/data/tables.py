"""Reading and writing CSV as spreadsheets and people save it."""

import csv
import re
import unicodedata
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from faceprior.base.errors import InputError
from faceprior.base.files import replacing

# Accepted names of the columns that have a meaning, the documented one first.
PATH = ("path", "paths", "file", "filename", "filepath", "imagepath", "image", "img", "photo")
IDENTITY = ("identity", "identities", "person", "personid", "subject", "subjectid", "label", "name", "id")
FIRST = ("a", "patha", "imagea", "path1", "file1", "image1", "img1")
SECOND = ("b", "pathb", "imageb", "path2", "file2", "image2", "img2")
SAME = ("same", "issame", "match", "label")

DELIMITERS = ",;\t|"
HEADER_WITHIN = 30  # rows of titles and notes that may stand above the header
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")

Row = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True)
class Table:
    """A table on disk. Its rows are read as they are needed."""

    path: Path
    delimiter: str
    header: list[str]  # in lower case
    header_line: int  # 0 where the columns have no names

    def find(self, names: Sequence[str]) -> int | None:
        """The column with the first of `names` that the header has."""
        keys = [name_key(name) for name in self.header]
        return next((keys.index(key) for key in map(name_key, names) if key in keys), None)

    def rows(self) -> Iterator[Row]:
        """The rows below the header, each as wide as it."""
        width = len(self.header)
        for line, cells in _rows(self.path, self.delimiter):
            if line <= self.header_line or cells[0].startswith("```"):
                continue
            if any(cell.strip() for cell in cells[width:]):
                raise self.error(
                    line, f"it has more cells than the {width} columns. Quote those with separators."
                )
            if "".join(cells).partition("\n")[2].count(self.delimiter) >= max(width - 1, 1):
                raise self.error(line, "a quote runs on into the next rows. Close it.")
            yield line, cells[:width] + [""] * (width - len(cells))

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")

    def lacks(self, what: str, remedy: str) -> InputError:
        shown = ", ".join(filter(None, self.header[:8])) + (", …" if len(self.header) > 8 else "")
        return InputError(f"{self.path} has no {what}; its columns are {shown}. {remedy}")


def read_table(path: Path) -> Table:
    """Find the separator and the header of a table."""
    readings = {}
    for delimiter in DELIMITERS:
        with closing(_rows(path, delimiter)) as rows:
            readings[delimiter] = max(islice(rows, HEADER_WITHIN), key=_header_rank, default=(0, []))
    delimiter = max(readings, key=lambda d: (_header_rank(readings[d]), len(readings[d][1])))
    line, cells = readings[delimiter]
    if not cells:
        raise InputError(f"{path} is empty. Export it again.")
    if _header_rank((line, cells))[0] or not any(map(_is_fraction, cells)):
        return Table(path, delimiter, [text(cell).lower() for cell in cells], line)
    return Table(path, delimiter, [f"column {number}" for number in range(1, len(cells) + 1)], 0)


def _header_rank(row: Row) -> tuple[int, int]:
    """Headers have the most known names, then the most filled cells. The earliest of equals wins."""
    keys = {name_key(cell) for cell in row[1][:64] + row[1][-64:]}
    filled = sum(bool(cell.strip()) for cell in row[1])
    known = bool(keys & {*PATH}) + bool(keys & {*IDENTITY}) + 2 * bool(keys & {*FIRST} and keys & {*SECOND})
    return (known, filled) if known and filled > 1 else (0, min(filled, 3))


def _is_fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*-?\d*[.,]\d+([eE][+-]?\d+)?\s*", cell))


def _rows(path: Path, delimiter: str) -> Generator[Row, None, None]:
    with closing(read_lines(path)) as lines:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: {error}. Look for a quote that is never closed."
            ) from None


def read_lines(path: Path) -> Generator[str, None, None]:
    """The lines of a text file, with their ends."""
    try:
        if path.is_fifo():
            raise InputError(f"{path} is a pipe, which can be read only once. Save it as a file.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def name_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def text(cell: str) -> str:
    """A cell without padding, with composed accents, and without the guard that `write_csv` adds."""
    cell = unicodedata.normalize("NFC", cell.strip().strip("\0"))
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table atomically. None becomes an empty cell, and no text becomes a formula."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, header))
        writer.writerows(map(inert, row) for row in rows)


def inert(cell: object) -> object:
    """The cell, with a leading apostrophe if a spreadsheet would take it for a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not PLAIN_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
