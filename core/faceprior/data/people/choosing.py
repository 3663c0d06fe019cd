"""Choosing what names the people, or asking."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset, Skipped
from faceprior.data.layout import Layout, Purpose, Unclear, Unlabelled
from faceprior.data.people.names import JOINED, Names
from faceprior.data.people.pattern import fields_in
from faceprior.data.people.reading import Reading, distinct, some
from faceprior.data.tables import IDENTITY, PERSON, PLAIN_NUMBER, find_name

_OFFERED = 5  # readings in a question


def name_people(rows: Dataset, layout: Layout, purpose: Purpose = "train") -> Dataset:
    """`rows` has every column among its conditions. One of them, or a part of the paths, names the people."""
    if layout.pattern:
        fields = fields_in(rows.paths.tolist(), layout.pattern)
        if layout.identity is None and not find_name([*fields, *rows.conditions], IDENTITY):
            raise InputError(
                f"The pattern {layout.pattern} has no {{identity}}. Call the person's field that."
            )
        added = {name: np.array(values, dtype=str) for name, values in fields.items()}
        rows = replace(rows, conditions=added | {n: c for n, c in rows.conditions.items() if n not in added})
        if layout.identity is None:
            layout = replace(layout, identity=find_name(fields, IDENTITY) or None)
    try:
        if layout.identity != "":
            chosen = _stated(rows, layout.identity) if layout.identity else _likeliest(rows, purpose)
            return _named(rows, chosen, layout, purpose)
    except Unclear:
        if purpose != "score":
            raise
    conditions = {name: column for name, column in rows.conditions.items() if not find_name([name], PERSON)}
    return replace(rows, conditions=conditions, guessed="", rule=f"People: not named. {rows.rule}".strip())


def readings(rows: Dataset) -> list[Reading]:
    """Everything that `Layout.identity` can name."""
    names = [reading for reading in _names(rows).all() if reading.name not in rows.conditions]
    return [reading for reading in _columns(rows) + names if reading.people]


def offer(options: Sequence[Reading]) -> str:
    """The end of a question: the readings with their counts, and how to choose the first."""
    return (
        f"{', '.join(map(str, options[:_OFFERED]))}. Choose one as the identity, as in "
        f'--identity "{options[0].name}", or state the layout with --pattern.'
    )


def _columns(rows: Dataset) -> list[Reading]:
    return [Reading(name, column.tolist()) for name, column in rows.conditions.items()]


def _names(rows: Dataset) -> Names:
    return Names(rows.paths.tolist() if rows.has_paths else [])


def _stated(rows: Dataset, name: str) -> Reading:
    if column := find_name(rows.conditions, [name, f"column {name}"]):
        return Reading(column, rows.conditions[column].tolist())
    options = {reading.name: reading for reading in readings(rows)}
    if found := find_name(options, [name]):
        return options[found]
    others = f"It has {offer(ranked(list(options.values())))}" if options else _no_labels(rows)
    raise InputError(f"{rows.source} has nothing called '{name}' that names its faces. {others}")


def _likeliest(rows: Dataset, purpose: Purpose) -> Reading:
    """A column with a usual name; else the one column or part of the paths that fits."""
    columns = {column.name: column for column in _columns(rows) if column.people}
    if (name := find_name(columns, PERSON)) and not rows.guessed:
        return columns[name]

    def fits(reading: Reading) -> bool:
        return reading.is_plausible or (purpose != "train" and reading.names_most)

    def by_path() -> list[Reading]:
        names = _names(rows)
        usual = names.usual()
        return [usual, *names.rivals(usual)] if fits(usual) and not usual.is_condition else []

    known = [columns[name] for name in dict.fromkeys(find_name(columns, [n]) for n in _usual(rows)) if name]
    fitting = distinct([c for c in known if c.is_plausible] or filter(fits, known))
    if len(fitting) == 1 and (fitting[0].people == 2 or fitting[0].is_condition):  # real or fake, or a mood
        fitting += [reading for reading in by_path()[:1] if reading.people > fitting[0].people]
    if not fitting:
        paths = by_path()
        others = [c for c in columns.values() if not c.is_condition and not _is_measure(c)]
        others = distinct([c for c in others if c.is_plausible] or ([] if paths else filter(fits, others)))
        agreed = [column for column in others if any(map(column.groups_like, paths))]
        listed = len(others) == 1 and others[0].name.startswith("column ")  # as in "photo.jpg 7"
        coarser = listed and paths and 2 * others[0].people <= paths[0].people  # as a sex or a split is
        fitting = agreed or (others if listed and not coarser else others + paths)
    if len(fitting) == 1:
        return fitting[0]
    raise _question(rows, fitting)


def _usual(rows: Dataset) -> Sequence[str]:
    """`y` names the people, unless it is a coordinate."""
    return IDENTITY if find_name(rows.conditions, ["x"]) else (*IDENTITY, "y")


def _is_measure(column: Reading) -> bool:
    return bool(re.search(r"(^|[\W\d_])[xywh]([\W_]?\d+)?$", column.name)) or any(
        PLAIN_NUMBER.fullmatch(value) and float(value) % 1 for value in column.values[:100]
    )


def _question(rows: Dataset, fitting: list[Reading]) -> Unclear:
    every = readings(rows)
    if options := ranked(distinct([*fitting, *(reading for reading in every if reading.is_plausible)])):
        return Unclear(f"What says who is who in {rows.source}? It could be {offer(options)}{_lists(rows)}")
    usual = _names(rows).usual()
    found = [reading for reading in every if reading.name in (*rows.conditions, usual.name)]
    seen = f" It has only {', '.join(map(str, found[:_OFFERED]))}." if found else ""
    insist = f' To take that all the same, give --identity "{found[0].name}".' if found else ""
    return Unlabelled(
        f"Nothing in {rows.source} says who is who.{seen} {_no_labels(rows)}{_lists(rows)}{insist}"
    )


def ranked(options: list[Reading]) -> list[Reading]:
    """The likeliest first."""

    def doubts(r: Reading) -> tuple[int, ...]:
        return not r.is_plausible, r.is_condition, r.people == 2, not r.is_names, r.name == JOINED, -r.people

    return sorted(options, key=doubts)


def _no_labels(rows: Dataset) -> str:
    if rows.features is None:
        remedy = (
            f"Its photos are named like {rows.paths[0]}. Point out the person with --pattern, give each a "
            "folder, or add a labels.csv with the columns path and identity, as 'faceprior group' writes."
        )
    elif rows.conditions or rows.has_paths:
        remedy = f"Add a column or an array 'identity' with a name for each of its {len(rows):,} faces."
        remedy += "" if rows.has_paths else " If one holds the names of files, call it 'path'."
    else:
        remedy = f"Put a labels.txt beside it, with a name on each of {len(rows):,} lines."
    return " ".join([*rows.warnings, remedy, 'To inspect or extract it without labels, give --identity "".'])


def _lists(rows: Dataset) -> str:
    lists = rows.lists_beside
    return f" If a list in it names the people ({some(lists)}), open that." if lists else ""


def _named(rows: Dataset, chosen: Reading, layout: Layout, purpose: Purpose) -> Dataset:
    identities = np.array(chosen.values, dtype=str)
    in_column = chosen.name in rows.conditions
    conditions = {
        n: c for n, c in rows.conditions.items() if n not in (chosen.name, "identity", "identities")
    }
    if not rows.tables and not layout.pattern:
        conditions = {r.name: np.array(r.values) for r in _names(rows).folders if r.name != chosen.name}
    # Among features, a column of names has no other likely meaning, while one of numbers may be ages.
    usual = find_name([chosen.name], PERSON if rows.features is None else _usual(rows))
    sure = in_column and (usual or (rows.features is not None and chosen.is_names))
    guessed = "" if layout.identity or (sure and not rows.guessed) else chosen.name
    source = f"the pattern {layout.pattern}" if layout.pattern and in_column else f"'{chosen.name}'"
    rule = f"People: {source}{', a guess' if guessed else ''}. {rows.rule}".strip()
    warnings = (*rows.warnings, *_lookalikes(chosen))
    named = replace(
        rows, identities=identities, conditions=conditions, guessed=guessed, rule=rule, warnings=warnings
    )
    if purpose == "score" or all(chosen.values):
        return named
    if in_column:
        reason = "Does not fit the pattern" if layout.pattern else "Its row has no identity"
    else:
        reason = "Not in a person's folder" if "folder" in chosen.name else "Its name does not say who it is"
    nameless = tuple(Skipped(key, reason) for key in rows.keys[identities == ""].tolist())
    return replace(named.subset(identities != ""), skipped=rows.skipped + nameless)


def _lookalikes(people: Reading) -> list[str]:
    """Names that count as several people, though they differ only in case, spaces or a number's form."""
    spellings = defaultdict(list)
    for name in people.sizes:
        number = re.fullmatch(r"0*(\d+)(\.0*)?", name)
        spellings[number[1] if number else re.sub(r"[\s_]|(?<=.)-", "", name.casefold())].append(f"'{name}'")
    alike = [" and ".join(names) for names in spellings.values() if len(names) > 1]
    return [
        f"These names count as different people: {some(alike, 10)}. If each is one person, spell it one way."
    ][: len(alike)]
