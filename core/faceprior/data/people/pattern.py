"""Layouts that users state, such as "{n}_{identity}_{age}_{sex}"."""

import re
import unicodedata
from collections.abc import Sequence

from faceprior.base.errors import InputError
from faceprior.data.layout import Unclear
from faceprior.data.people.names import WORD
from faceprior.data.people.reading import Reading, distinct, mostly
from faceprior.data.photos import EXTENSION

_TOKEN = re.compile(r"(\{[^{}/]*\}|\*+)")
_MOST_FIELDS = 16  # in one folder's or file's name
_WORDS = r"[^\d/]+|[^/]+?"  # a name takes all the words that the other fields leave, and a code only its own


def fields_in(paths: Sequence[str], pattern: str) -> dict[str, list[str]]:
    """Each named field's value in each path, or "" where the path does not fit."""
    stems = [EXTENSION.sub("", unicodedata.normalize("NFC", path)).split("/") for path in paths]
    typed = unicodedata.normalize("NFC", pattern.strip()).replace("\\", "/").removeprefix("./").lstrip("/")
    typed = re.sub(r"\.\{ext(ension)?\}$", "", EXTENSION.sub("", typed))
    dotted = mostly("." in parts[-1] for parts in stems)  # as subject01.happy is; else .* is the extension
    levels = (typed if dotted else typed.removesuffix(".*")).split("/")
    names = _field_names(pattern, levels)
    depth = sorted(map(len, stems))[len(stems) // 2]
    # Folders may be left out above the pattern. With a slash in it, they may be left out below it too.
    spare = max(depth - len(levels), 0) if len(levels) > 1 else 0
    levels, readings = [level or "*" for level in levels], {}
    for below in range(spare + 1):
        whole = "/".join(["*"] * (spare - below) + levels + ["*"] * below)
        readings[whole] = dict(zip(names, _matched(stems, levels, below), strict=True))
    people = [Reading(whole, fields.get("identity", fields[names[0]])) for whole, fields in readings.items()]
    fitting = [each for each in people if each.names_most] or [each for each in people if each.people]
    fitting = distinct([each for each in fitting if each.people > 1] or fitting)
    if not fitting:
        example = paths[len(paths) // 2]
        raise InputError(
            f"No path fits the pattern {pattern}. They are like {example}, "
            f'which --pattern "{pattern_for(example, range(1))}" would fit.'
        )
    if len(fitting) > 1:
        options, example = " or ".join(map(str, fitting)), fitting[-1].name
        raise Unclear(f'The pattern could mean {options}. Give every level, as in --pattern "{example}".')
    return readings[fitting[0].name]


def words_in(path: str) -> list[re.Match[str]]:
    """What a user can point at: each folder, and each word of the file's name."""
    stem = EXTENSION.sub("", path)
    start = stem.rfind("/") + 1
    return [*re.finditer(r"[^/]+", stem[:start]), *WORD.finditer(stem, start)]


def pattern_for(path: str, chosen: range) -> str:
    """The pattern in which those of `words_in(path)` name the person. Numbers in the name are ignored."""
    words, pattern, end = words_in(path), "", 0
    folders = sum(word.end() <= path.rfind("/") for word in words)
    for at, word in enumerate(words):
        if at in chosen:
            field = "{identity}"
        elif at < folders:
            field = f"{{folder {at + 1}}}"
        elif chosen.start < folders:
            return pattern + "/*"
        else:
            field = "{}" if word[0].isdigit() else f"{{part {at - folders + 1}}}"
        if at not in chosen[1:]:
            pattern += word.string[end : word.start()] + field
        end = word.end()
    return pattern + EXTENSION.sub("", path)[end:]


def _field_names(pattern: str, levels: list[str]) -> list[str]:
    tokens = [_TOKEN.findall(level) for level in levels]
    names = [name for level in tokens for token in level if (name := _name(token))]
    if (
        not names
        or re.search("[{}]", _TOKEN.sub("", "/".join(levels)))
        or max(map(len, tokens)) > _MOST_FIELDS
    ):
        raise InputError(
            f"The pattern {pattern} needs 1 to {_MOST_FIELDS} fields in braces, as in {{identity}}_{{n}}."
        )
    return list(dict.fromkeys(names))


def _name(token: str) -> str:
    return token.strip("{}* ").lower()


def _matched(stems: list[list[str]], levels: list[str], below: int) -> list[list[str]]:
    """A column for each field. A field that stands twice must have one value."""
    groups: dict[str, str] = {}
    expression = re.compile("/".join(_expression(level, groups) for level in levels), re.IGNORECASE)
    matches = [expression.fullmatch("/".join(p[: len(p) - below][-len(levels) :])) for p in stems]
    return [[match[group].strip() if match else "" for match in matches] for group in groups.values()]


def _expression(level: str, groups: dict[str, str]) -> str:
    pieces = _TOKEN.split(level)
    expression = re.escape(pieces[0])
    for at in range(1, len(pieces), 2):
        token, name, after = pieces[at], _name(pieces[at]), pieces[at + 1]
        if token.startswith("*"):
            body = "[^/]*?"
        elif name == "identity":
            body = "[^/]+?" if "*" in level else _WORDS
        elif after and at + 2 < len(pieces):  # up to its separator, so that matching never takes long
            body = f"[^/](?:(?!{re.escape(after)})[^/])*+"
        else:
            body = "[^/]+?" if after or at + 2 >= len(pieces) else r"\d++|[^\d/]++"
        if name in groups:
            expression += f"(?P={groups[name]})"
        elif name:
            groups[name] = f"field{len(groups)}"
            expression += f"(?P<{groups[name]}>{body})"
        else:
            expression += f"(?:{body})"
        expression += re.escape(after)
    return expression
