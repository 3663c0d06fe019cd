"""Lists of pairs as they are distributed: tables, and the forms of LFW, CALFW, CPLFW and CFP."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from faceprior.base.errors import InputError
from faceprior.data.limits import MAX_PAIRS
from faceprior.data.people.reading import mostly
from faceprior.data.photos import EXTENSION
from faceprior.data.readers.paths import are_paths
from faceprior.data.tables import (
    FIRST,
    PLAIN_NUMBER,
    SAME,
    SECOND,
    TRUTH,
    Table,
    name_key,
    read_lines,
    read_table,
    text,
)

CFP_LISTS = ("Pair_list_F.txt", "Pair_list_P.txt")
_PERSON = r"([^\s,;/]+(?: [^\s\d,;/]+)*)"
_LFW_PAIR = re.compile(rf"{_PERSON}[\s,;]+(\d{{1,9}})[\s,;]+(?:{_PERSON}[\s,;]+)?(\d{{1,9}})[\s,;]*")
_LFW_TOP = re.compile(r"(?:(\d+)[\s,;]+)?\d+[\s,;]*|name\d?[\s,;]+imagenum.*")  # counts, or Kaggle's header
# Names of a column that may hold the answers. Any other column of 0 and 1 could mean "masked" or "different".
_ANSWERS = re.compile(
    r"(column|[vx]|var)?\d+|(is)?(same|match(ed)?|genuine)(person|identity|id|subject)?"
    r"|decision|target|y|ytrue|gt|(ground)?truth|labels|class"
)

Name = str | tuple[str, int]  # a path, or a person and the number of their photo
Listed = tuple[Name, Name, bool | None]


def read_pair_list(path: Path, is_image: Callable[[Name], bool]) -> tuple[list[Listed], int]:
    """The pairs, and how many sets they form. `is_image` tells the columns of a table apart."""
    lines = list(islice((line for _, line in _lines(path)), 4))
    top = _LFW_TOP.fullmatch(lines[0]) if lines else None
    body = [_LFW_PAIR.fullmatch(line) for line in lines[bool(top) :]]
    counted = top and len(lines) > 1 and not _LFW_TOP.fullmatch(lines[1])
    counted = counted and not EXTENSION.search(lines[1].split()[0])

    def names_a_person(pair: re.Match[str]) -> bool:
        name = pair[1]
        return not (is_image(name.split()[0]) or EXTENSION.search(name)) and (
            not name.isdigit() or is_image((name, int(pair[2])))
        )

    if counted or (body and body[0] and all(body) and names_a_person(body[0])):
        pairs, sets = _lfw_pairs(path), int(top[1]) if top and top[1] else 1
    else:
        pairs, sets = _table_pairs(read_table(path), is_image), 1
    listed = list(islice(pairs, MAX_PAIRS + 1))
    if not 0 < len(listed) <= MAX_PAIRS:
        raise InputError(f"{path} must list from 1 to {MAX_PAIRS:,} pairs. Add pairs, or split it.")
    return listed, sets


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are neither blank nor a comment, with their numbers."""
    numbered = enumerate(map(text, read_lines(path)), 1)
    return ((number, line) for number, line in numbered if line.strip(",; \t") and line[0] != "#")


def _lfw_pairs(path: Path) -> Iterator[Listed]:
    """`name 1 4` is a matched pair, and `name 1 other 2` a mismatched one."""
    for number, line in _lines(path):
        if match := _LFW_PAIR.fullmatch(line):
            name, first, other, second = match.groups()
            yield (name, int(first)), (other or name, int(second)), other in (None, name)
        elif not _LFW_TOP.fullmatch(line):
            raise InputError(f"{path}, line {number}: this is no pair. Write 'name 1 2' or 'name 1 other 2'.")


def _table_pairs(table: Table, is_image: Callable[[Name], bool]) -> Iterator[Listed]:
    columns = [[text(cell) for cell in cells[:20]] for cells in table.sample]
    filled = [at for at, cells in enumerate(columns) if any(cells)]
    a, b = table.find(FIRST), table.find(SECOND)
    if a is not None and b is not None:
        return _rows(table, a, b)
    if (
        len(filled) == 2
        and all(cell.isdigit() for at in filled for cell in columns[at])
        and (lists := _cfp_lists(table.path))
    ):
        return _cfp_pairs(table, filled, lists)
    images = [at for at in filled if are_paths(columns[at])]
    if len(images) < 2:
        images = [at for at in filled if at in images or mostly(map(is_image, columns[at]))]
    if len(images) > 2:  # in a dataset of 1.jpg, 2.jpg and so on, the answers 0 and 1 are names too
        images = [at for at in images if not {*columns[at]} <= {"0", "1"}]
    if len(images) == 2:
        return _rows(table, *images)
    if len(images) == 1 and len(filled) == 2:
        return _alternate_rows(table, images[0], sum(filled) - images[0])
    raise table.lacks(
        f"two columns of images, but {len(images)}",
        "Name them 'a' and 'b' in its first line, or for CFP's numbers put Pair_list_F.txt beside it.",
    )


def _answer(cell: str) -> str:
    """In lower case, and with 1.0 as 1."""
    return f"{float(cell):g}" if PLAIN_NUMBER.fullmatch(cell := text(cell)) else cell.lower()


def _rows(table: Table, a: int, b: int) -> Iterator[Listed]:
    same = table.find(SAME)
    strict = same is not None
    if not strict:
        named = (at for at, name in enumerate(table.header) if _ANSWERS.fullmatch(name_key(name)))
        values = {at: {*map(_answer, table.sample[at])} for at in named if at not in (a, b)}
        answers = [at for at in values if values[at] <= TRUTH.keys()]
        answers = [at for at in answers if len(values[at]) > 1] or answers
        same = answers[0] if len(answers) == 1 else None
    for line, cells in table.rows():
        first, second, answer = text(cells[a]), text(cells[b]), "" if same is None else _answer(cells[same])
        if not first or not second:
            raise table.error(line, "a pair needs two images. Fill in both, or delete the row.")
        if strict and answer and answer not in TRUTH:
            raise table.error(line, f"{answer!r} does not say whether the pair matches. Write 1 or 0.")
        yield first, second, TRUTH.get(answer)


def _alternate_rows(table: Table, image: int, mark: int) -> Iterator[Listed]:
    """CALFW and CPLFW give a pair two lines. Both have 0 if it is mismatched, and else its set's number."""
    rows = table.rows()
    for line, first in rows:
        second = next(rows, (0, None))[1]
        answer = _answer(first[mark])
        if second is None or _answer(second[mark]) != answer or not (answer.isdigit() or answer in TRUTH):
            raise table.error(
                line,
                "with one image on each line, a pair is two lines with one number. Or list two on a line.",
            )
        yield text(first[image]), text(second[image]), TRUTH.get(answer, True)


def _cfp_lists(path: Path) -> tuple[Path, Path] | None:
    """The lists that CFP's two columns of numbers refer to: both frontal in FF, and one profile in FP."""
    folders = path.resolve().parents[:4]
    home = next((folder for folder in folders if (folder / CFP_LISTS[0]).is_file()), None)
    if home is None:
        return None
    frontal, profile = (home / name for name in CFP_LISTS)
    words = re.findall(r"[a-z]+", path.resolve().relative_to(home).as_posix().lower())
    if "fp" in words:
        return frontal, profile
    if "ff" not in words and profile.is_file():
        raise InputError(
            f"The second numbers in {path} could be from {frontal.name} or {profile.name}. "
            "Put it in a folder named FF or FP, as CFP does."
        )
    return frontal, frontal


def _cfp_pairs(table: Table, columns: list[int], lists: tuple[Path, Path]) -> Iterator[Listed]:
    images = [
        dict(re.findall(r"(?m)^\s*(\d+)[\s,]+(\S.*?)\s*$", "".join(read_lines(file)))) for file in lists
    ]
    same = {"same": True, "diff": False}.get(table.path.stem.lower())
    for line, cells in table.rows():
        names = []
        for at, file, paths in zip(columns, lists, images, strict=True):
            if (name := paths.get(text(cells[at]))) is None:
                raise table.error(line, f"{file.name} has no image {cells[at]}. Get CFP's protocol again.")
            real = (file.parent / name).resolve()
            names.append(str(real) if real.is_file() else re.sub(r"^(\.\./)*Data/Images/", "", name))
        yield names[0], names[1], same
