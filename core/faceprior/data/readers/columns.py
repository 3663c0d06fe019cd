"""What each column of a table is: a path, a feature, a label or an index."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import groupby

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.layout import Layout, Unclear
from faceprior.data.people.reading import mostly, some
from faceprior.data.readers.cells import (
    ENOUGH_ROWS,
    LIST_ITEM,
    are_lists,
    counts_rows,
    is_whole,
    numbers_in,
    repeats_labels,
)
from faceprior.data.readers.paths import are_paths, photo_folder
from faceprior.data.tables import FEATURES, IDENTITY, PATH, Table, name_key
from faceprior.data.which_face import BOUNDS

_INDEX = re.compile(r"|unnamed\d*|index|idx|row(s|id|names?|no|number)?|level0|no|nr")
_DEFAULT_NAME = re.compile(r"(column[ _]|_c|[vx]|var)?\d+")  # as pandas, Polars, Spark, R and MATLAB have it
_SURELY_FEATURES = 16  # numbered columns; fewer beside real photos may be a box or landmarks


@dataclass(frozen=True)
class Roles:
    path: int | None
    face: int | None
    features: list[int]  # one column of lists, or a column for each number
    labels: dict[str, int]  # the people's column and the conditions
    warnings: list[str]


def roles_of(table: Table, layout: Layout) -> Roles:
    """Tell each column's role by its name and its content. `layout` settles any doubt."""
    header = table.header
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise InputError(f"{table.path} has two columns named '{repeated[0]}'. Rename one.")
    numbers = numbers_by_column(table)
    filled = [at for at, cells in enumerate(table.sample) if any(map(str.strip, cells))]
    not_lists = {*numbers, table.find([BOUNDS])}
    lists = [at for at in filled if at not in not_lists and are_lists(table.sample[at])]
    who = table.find([layout.identity, f"column {layout.identity}"]) if layout.identity else None
    path = _path_column(table, [at for at in filled if at not in numbers and at not in lists])
    if path is None and not lists and len(filled) < _SURELY_FEATURES and all(map(is_whole, numbers.values())):
        path = next((at for at in filled if at != who and _are_stems(table, table.sample[at])), None)
    face = table.find(["face"])
    face = face if face in numbers and is_whole(numbers[face]) and path is not None else None
    numbers = {at: values for at, values in numbers.items() if at not in (who, path, face)}
    known = {at for at in numbers if name_key(header[at]) in IDENTITY}
    index = _indexes(table, {at: values for at, values in numbers.items() if at not in known})
    if layout.columns is not None:
        features = _stated(table, layout.columns, {who, path, face, *index, *known})
    elif table.find(FEATURES) in lists:
        features = [at for at in lists if at == table.find(FEATURES)]
    else:
        free = {at: v for at, v in numbers.items() if at not in known and at not in index}
        features = _one_list(table, lists, path, list(free)) or _beside_photos(
            table, _numeric_features(table, free), numbers, path
        )
        if (
            layout.identity is None
            and path is None
            and not lists
            and len(features) == len(filled) - len(index)
        ):
            _ask_for_people(table, features, numbers)
        if len(features) > 2:
            names = [table.sample[at] for at in filled if at not in {*features, *index, *lists}]
            codes = [at for at in (min(features), max(features)) if repeats_labels(numbers[at], names)]
            features = [at for at in features if at not in codes]
    taken = {path, face, *features, *index} - {who}
    labels = {
        header[at] or f"column {at + 1}": at
        for at in range(len(header))
        if at not in taken and (at in filled or (header[at] and table.has_header))
    }
    warnings = []
    if dropped := [at for at in index if at not in features and features]:
        warnings.append(f"Left out as an index of the rows: {spelt(table, dropped)}.")
    return Roles(path, face, features, labels, warnings)


def numbers_by_column(table: Table) -> dict[int, Array]:
    return {at: values for at, cells in enumerate(table.sample) if (values := numbers_in(cells)) is not None}


def spelt(table: Table, columns: Sequence[int]) -> str:
    """Columns as --columns takes them."""
    names = [name or f"column {at + 1}" for at, name in enumerate(table.header)]
    runs = [[at for _, at in run] for _, run in groupby(enumerate(sorted(columns)), lambda p: p[1] - p[0])]
    return ",".join(names[run[0]] + (f":{names[run[-1]]}" if len(run) > 1 else "") for run in runs)


def _path_column(table: Table, texts: list[int]) -> int | None:
    named, found = table.find(PATH), [at for at in texts if are_paths(table.sample[at])]
    if named is not None and (named in found or not found) and not are_lists(table.sample[named]):
        return named
    found = [at for at in found if not table.sample[at][0].startswith(("http://", "https://"))] or found
    if len(found) > 1:
        raise InputError(
            f"{table.path} has paths in several columns ({spelt(table, found)}). If it lists pairs, give it "
            "as --pairs. Otherwise name the column of photos 'path'."
        )
    return found[0] if found else None


def _are_stems(table: Table, cells: Sequence[str]) -> bool:
    """Whether distinct names are those of photos near the table, without their extension."""
    return len(set(cells)) == len(cells) >= ENOUGH_ROWS and any(
        all(photo_folder(table.path, [cell.strip() + end]) for cell in (cells[0], cells[-1]))
        for end in (".jpg", ".png")
    )


def _indexes(table: Table, numbers: dict[int, Array]) -> list[int]:
    """The columns that only number the rows."""
    whole = [at for at, values in numbers.items() if is_whole(values)]
    among_fractions, labelled = len(whole) < len(numbers), table.find(IDENTITY) is not None

    def is_index(at: int) -> bool:
        values, name = numbers[at], table.header[at]
        unique = len(np.unique(values)) == len(values)
        if _INDEX.fullmatch(name_key(name)):
            return unique or labelled or mostly(np.diff(values) == 1)  # else it may name the people
        if len(values) < ENOUGH_ROWS or not unique:
            return False
        if among_fractions:
            return counts_rows(values) or not re.search(r"\d", name) or bool(_DEFAULT_NAME.fullmatch(name))
        return at in (whole[0], whole[-1]) and (counts_rows(values) or bool((np.diff(values) > 0).all()))

    return list(filter(is_index, whole))


def _one_list(table: Table, lists: list[int], path: int | None, numeric: list[int]) -> list[int]:
    """The column of lists that holds the features, if any does."""
    lengths = {at: max(len(LIST_ITEM.findall(cell)) for cell in table.sample[at][:20]) for at in lists}
    if not lists:
        return []
    longest = max(lists, key=lengths.__getitem__)
    if lengths[longest] <= 4 and path is not None and photo_folder(table.path, table.sample[path]):
        return []  # a face's box
    found = ", ".join(f"{spelt(table, [at])} ({count} numbers)" for at, count in lengths.items())
    if len(numeric) > lengths[longest]:
        raise _doubt(table, numeric, [longest], f"{len(numeric):,} columns of numbers, and lists in {found}")
    if len(lists) > 1:
        raise _doubt(table, [longest], [min(set(lists) - {longest})], f"lists in {found}")
    return lists


def _families(table: Table, columns: Sequence[int]) -> list[list[int]]:
    """Columns whose names differ only in a number, such as x0, x1 and y0, y1, or pandas' x, x.1, x.2."""
    families = defaultdict(list)
    for at in columns:
        families[re.sub(r"\d+", "#", table.header[at]).removesuffix(".#") or f"column {at}"].append(at)
    return [family for family in families.values() if len(family) > 1]


def _numeric_features(table: Table, numbers: dict[int, Array]) -> list[int]:
    """The numbered columns, or else all columns of numbers, without the whole numbers that label rows."""
    families = _families(table, list(numbers))
    largest = max(families, key=len, default=[])
    if not all(is_whole(numbers[at]) for at in largest):  # beside them, x1, y1, x2, y2 are a box
        families = [
            f for f in families if 2 * len(f) > len(largest) or not all(is_whole(numbers[at]) for at in f)
        ]
    columns = sorted(at for family in families for at in family)
    if len({len(family) for family in families}) > 1:
        raise _doubt(table, largest, columns, "; ".join(spelt(table, f)[:60] for f in families))
    named = [at for at in numbers.keys() - set(columns) if not is_whole(numbers[at])]
    if len(named) > len(columns) > 0 and table.find(PATH) is None:
        found = f"the numbered {spelt(table, columns)}, and {len(named):,} more of numbers"
        raise _doubt(table, columns + named, columns, found)
    columns = columns or [at for at in numbers if not _INDEX.fullmatch(name_key(table.header[at]))]
    fractions = [at for at in columns if not is_whole(numbers[at])]
    unnamed = all(_DEFAULT_NAME.fullmatch(table.header[at]) for at in columns)
    if (
        fractions
        and (unnamed or not families)
        and (not table.has_header or len(table.sample[0]) >= ENOUGH_ROWS)
    ):
        inside = range(fractions[0], fractions[-1]) if families else ()
        whole = {at for at in columns if at not in inside and is_whole(numbers[at]) and numbers[at].any()}
        if len(whole) > len(fractions) and table.find(PATH) is None:
            raise _doubt(table, columns, fractions, f"whole numbers in {spelt(table, list(whole))[:60]}")
        columns = [at for at in columns if at not in whole]
    if (unnamed or not families) and (clocks := _clocks({at: numbers[at] for at in columns})):
        found = f"{spelt(table, clocks)}, which is far larger than the others or only rises, as a time does"
        raise _doubt(table, [at for at in columns if at not in clocks], columns, found)
    if len(families) == 1:
        columns.sort(key=lambda at: list(map(int, re.findall(r"\d+", table.header[at]))))
    return columns


def _clocks(numbers: dict[int, Array]) -> list[int]:
    """The few columns among fractions that rise from row to row, or are a million times the usual size."""
    values = np.nan_to_num(np.array(list(numbers.values()), ndmin=2), posinf=0, neginf=0)
    if values.shape[1] < ENOUGH_ROWS or is_whole(values):
        return []
    sizes, steps = abs(values).max(axis=1), np.diff(values)
    rising = (steps >= 0).all(axis=1) & ((steps > 0).sum(axis=1) >= 11)  # by chance, once in 12!
    odd = rising | (sizes > 1e6 * (np.median(sizes) or np.inf))
    return np.array(list(numbers))[odd].tolist() if odd.mean() < 0.5 else []


def _doubt(table: Table, likelier: list[int], other: list[int], found: str) -> Unclear:
    return Unclear(
        f"Which columns of {table.path} are features? It has {found}. "
        f'Say which, as in --columns "{spelt(table, likelier)}" or --columns "{spelt(table, other)}".'
    )


def _beside_photos(
    table: Table, columns: list[int], numbers: dict[int, Array], path: int | None
) -> list[int]:
    """In a list of photos, a few columns of numbers are more often conditions than features."""
    if path is None:
        return columns
    families = _families(table, columns)
    if not families or len(columns) >= _SURELY_FEATURES:
        return columns if families else []
    fractions = not all(is_whole(numbers[at]) for at in columns)
    one_family = table.has_header and len(families) == 1
    if not photo_folder(table.path, table.sample[path]):
        return columns if fractions or one_family else []
    if fractions and not table.has_header:
        raise _doubt(table, columns, [], f"photos, and numbers in {spelt(table, columns)}")
    return columns if fractions and one_family else []


def _ask_for_people(table: Table, features: list[int], numbers: dict[int, Array]) -> None:
    """Among nothing but whole numbers, such as pixels, the first or the last column may name the people."""
    if len(features) > 2 and all(is_whole(numbers[at]) for at in features):
        ends = sorted(
            (len(np.unique(numbers[at])), spelt(table, [at])) for at in (min(features), max(features))
        )
        found = some(f"'{name}' ({count:,} values)" for count, name in ends)
        raise Unclear(
            f"What says who is who in {table.path}? All its columns are whole numbers, such as {found}. "
            f'Choose one, as in --identity "{ends[0][1]}", or take all as features with --identity "".'
        )


def _stated(table: Table, typed: str, others: set[int | None]) -> list[int]:
    """Names or numbers from 1, ranges such as f0:f127, and wildcards such as x*, between commas."""

    def one(name: str) -> int | None:
        at = table.find([name, f"column {name}"])
        place = re.fullmatch(r"(?:column ?)?(\d{1,9})", name)
        return int(place[1]) - 1 if at is None and place and 0 < int(place[1]) <= len(table.header) else at

    columns: list[int] = []
    for item in filter(None, map(str.strip, typed.lower().split(","))):
        ends = [one(end.strip()) for end in re.split(r":|\.\.|-", item, maxsplit=1)]
        if item in table.header:
            found = [table.header.index(item)]
        elif "*" in item or "?" in item:
            found = [
                at for at, name in enumerate(table.header) if fnmatchcase(name, item) and at not in others
            ]
        elif ends[0] is not None and ends[-1] is not None:
            found = list(range(ends[0], ends[-1] + 1))
        else:
            found = []
        if not found:
            numeric = spelt(table, list(numbers_by_column(table).keys() - others))
            raise table.lacks(f"column '{item}'", f'Name some of them, as in --columns "{numeric}".')
        columns += found
    return list(dict.fromkeys(columns))
