"""Who is in each photo, by the names of its folders and file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError

FILE_NAME = "file name"
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "gallery", "probe"}
_FEW_FOLDERS = 16  # so few that they could be poses or sessions, and not people

_EXTENSION = re.compile(r"\.(jpe?g|jfif|mpo|png|hei[cf]|avif|webp|tiff?|bmp|gif|p[gpn]m)$", re.IGNORECASE)
_CAMERA = re.compile(r"(img|dsc[nf]?|pxl|screenshot|whatsapp image)[\s_-]*\d|\d{8}[_-]\d{6}", re.IGNORECASE)
_NUMBERED_TWICE = re.compile(r"(\D*\d+)[\s_.(-]+\S")  # face_01_3, where every name starts with "face"
_PERSON_IN_NAME = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"([^\W_]*\d[^\W_]*)[\s_.(-]+\S",  # 001_front, s1_2, subject01.happy
        r"((?:person|subject|user|id|[a-z])[ _-]\d+)[\s_.(-]+\S",  # person_01_front, m-001-14
        r"(\d+)[a-z]",  # 001A02
        r"([^\W\d_]\D*?)[\s_.(#-]*\d",  # Ada_Lovelace_0001, ada (2), ada3
    )
]


def name_columns(paths: Sequence[str]) -> dict[str, list[str]]:
    """The labels that paths offer: "folder 1", "folder 2" and so on, and "file name". "" where there is none.

    Folders that only wrap the dataset are not counted.
    """
    if not paths:
        return {FILE_NAME: []}
    parts = [unicodedata.normalize("NFC", path).split("/") for path in paths]
    wrapper = _wrapper(parts)
    below = [p[len(wrapper) :] if p[: len(wrapper)] == wrapper else [""] for p in parts]
    depth = sorted(map(len, below))[len(below) // 2] - 1
    columns = {
        f"folder {level + 1}": [p[level] if level < len(p) - 1 else "" for p in below]
        for level in range(depth)
    }
    names = _people_in_names([p[-1] for p in below])
    if wrapper and not depth and len(set(names) - {""}) < 2:  # one person's folder
        names = [wrapper[-1] if p[-1] else "" for p in below]
    return {**columns, FILE_NAME: names}


def identity_name(columns: dict[str, list[str]]) -> str:
    """Which of `name_columns` holds the people."""
    folders = [name for name in columns if name != FILE_NAME]
    while folders and {value.lower() for value in columns[folders[0]]} - {""} <= _SPLITS:
        folders.pop(0)
    if len(folders) > 1:
        outer, inner = (sorted(set(columns[name]) - {""}) for name in folders[:2])
        if len(outer) <= _FEW_FOLDERS and len(outer) < len(inner):
            raise InputError(
                f"Either '{folders[0]}' (such as {outer[0]}) or '{folders[1]}' (such as {inner[0]}) "
                "could name the people. Choose one as the identity column."
            )
    return folders[0] if folders else FILE_NAME


def people_in(paths: Array) -> Array:
    """The person that each path names, or ""."""
    columns = name_columns([path.replace("\\", "/") for path in paths])
    return np.array(columns[identity_name(columns)])


def _wrapper(parts: list[list[str]]) -> list[str]:
    """The leading folders that hold most photos, and have no other folder of photos beside them."""
    wrapper: list[str] = []
    while True:
        level = len(wrapper)
        nested = [p for p in parts if len(p) > level + 1]
        if 2 * len(nested) <= len(parts) or len({p[level] for p in nested}) > 1:
            return wrapper
        wrapper.append(nested[0][level])
        parts = nested


def _people_in_names(names: list[str]) -> list[str]:
    stems = [_EXTENSION.sub("", name) for name in names]
    people = {stem: person for stem in stems if (person := _before_number(stem)) is not None}
    known = set(people.values())
    if len(known - {""}) == 1:
        codes = [match[1] for stem in stems if (match := _NUMBERED_TWICE.match(stem))]
        if len(codes) == len(stems) and "" not in known:
            return codes
    people |= _without_numbers([stem for stem in stems if stem not in people and stem not in known], known)
    return [people.get(stem, stem) for stem in stems]


def _without_numbers(stems: list[str], known: set[str]) -> dict[str, str]:
    """The last word is a condition, as in ada_smiling, if the rest is a known person or groups the files."""
    heads = {stem: re.sub(r"[\s_.-]+[^\s_.-]*$", "", stem) for stem in stems}
    grouped = sum(count for count in Counter(heads.values()).values() if count > 1)
    return {stem: head for stem, head in heads.items() if head in known or 2 * grouped > len(heads)}


def _before_number(stem: str) -> str | None:
    """The person in a name with a number, "" where it names nobody, or None where it has no number."""
    if not re.search(r"\d", stem):
        return None
    matches = (pattern.match(stem) for pattern in _PERSON_IN_NAME)
    return "" if _CAMERA.match(stem) else next((match[1] for match in matches if match), "")
