"""The readings that the names of folders and files offer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from faceprior.data.people.reading import Reading, is_condition_word, mostly
from faceprior.data.photos import EXTENSION

FILE_NAME, JOINED = "file name", "name and number"
WORD = re.compile(r"[^\s_.,()#/-]+")
_FEW = 16  # so few values that they could be poses or sessions, and not people
_MOST_PARTS = 8

_LETTERS = r"[^\s_.,()#\d-]+(?![^\s_.,()#-])"
_PART = re.compile(rf"{_LETTERS}(?:[\s_.,-]+{_LETTERS})*|{WORD.pattern}")  # Ada_King is one part
_CAMERA = re.compile(
    r"_?(img|dsc[nf]?|pxl|screenshot|whatsapp image)[\s_-]*\d|\d{8}[_-]\d{6}|\d{4}-\d\d-\d\d[ _]\d",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"person|subject|user|id", re.IGNORECASE)
_SPLIT = re.compile(r"train|test|val|dev|eval", re.IGNORECASE)
_PERSON_IN_NAME = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"([^\W_]*\d[^\W_]*)[\s_.(-]+\S",  # 001_front, s1_2, subject01.happy
        r"((?:person|subject|user|face|id|[a-z])[ _.-]\d+)[\s_.(-]+\S",  # person_01_front, m-001-14
        r"(\d+)[a-z]",  # 001A02
        r"([^\W\d_]\D*?)[\s_.(#-]*\d",  # Ada_Lovelace_0001, ada (2), ada3
    )
]


class Names:
    """The folder levels of some paths, from below the folders that only wrap them, and their file names."""

    def __init__(self, paths: Sequence[str]) -> None:
        parts = [unicodedata.normalize("NFC", path).split("/") for path in paths]
        self._wrapper = wrapper = _wrapper(parts)
        below = [p[len(wrapper) :] if p[: len(wrapper)] == wrapper else [""] for p in parts]
        depth = sorted(map(len, below))[len(below) // 2] - 1 if below else 0
        self.folders = [
            Reading(f"folder {level + 1}", [p[level] if level < len(p) - 1 else "" for p in below])
            for level in range(depth)
        ]
        self._uneven = any(len(p) > depth + 1 for p in below)
        self._last_folder = Reading("last folder", [p[-2] if len(p) > 1 else "" for p in below])
        stems = (EXTENSION.sub("", p[-1]) for p in below)
        self._stems = ["" if _CAMERA.match(stem) else stem for stem in stems]

    @cached_property
    def file_name(self) -> Reading:
        """The person that each file's name starts with."""
        people = {stem: _before_number(stem) for stem in self._stems if re.search(r"\d", stem)}
        known = set(people.values())
        people |= _without_numbers([s for s in self._stems if s not in people and s not in known], known)
        return Reading(FILE_NAME, [people.get(stem, stem) for stem in self._stems])

    @cached_property
    def parts(self) -> list[Reading]:
        split = [_PART.findall(stem) for stem in self._stems]
        count = min(_MOST_PARTS, sorted(map(len, split))[len(split) // 2]) if split else 0
        return [
            Reading(f"name part {at + 1}", [parts[at] if at < len(parts) else "" for parts in split])
            for at in range(count)
        ]

    @cached_property
    def first_word(self) -> Reading:
        return self._each("first word", lambda stem, person: WORD.search(stem))

    @cached_property
    def first_code(self) -> Reading:
        """Up to a number that runs on into letters: 00001 in 00001fa010."""
        return self._each("first code", lambda stem, person: re.match(r"\D*\d+(?=[^\W\d_])", stem))

    @cached_property
    def name_and_number(self) -> Reading:
        """`file_name` with the next number, where the name goes on after that."""
        return self._each(JOINED, lambda stem, name: re.match(rf".{{{len(name)}}}\D*\d++(?=.)", stem))

    def all(self) -> list[Reading]:
        starts = self.first_word, self.name_and_number, self.first_code
        return [*self.folders, self.file_name, *self.parts, *starts, *self._across_splits(self.usual())]

    def usual(self) -> Reading:
        """The outer folder level that is no split or condition, or else the file name."""
        level = next((r for r in self.folders if r.people > 1 and not r.is_condition), None)
        if level is None and self._wrapper and not self.folders and self.file_name.people < 2:
            return Reading("folder", [self._wrapper[-1]] * len(self._stems))  # one person's
        return level or self.file_name

    def rivals(self, usual: Reading) -> list[Reading]:
        """The readings that fit as well as `usual` does."""
        rivals = self._rivals_of_folder(usual) if usual in self.folders else self._rivals_of_name(usual)
        rivals += self._across_splits(usual)
        return [rival for rival in rivals if rival.is_plausible and not rival.groups_like(usual)]

    def _across_splits(self, usual: Reading) -> list[Reading]:
        """Parts of a set may lie at different depths, or may each number their own people from the start."""
        readings, last = [], self._last_folder
        pairs = zip(last.values, usual.values, strict=True)
        if self._uneven and any(inner != outer and inner in usual.sizes for inner, outer in pairs):
            readings += [last] * (usual in self.folders)
        split = next((level for level in self.folders if mostly(map(_SPLIT.match, level.sizes))), None)
        if split and usual.is_numbers:
            places = list(zip(split.values, usual.values, strict=True))
            firsts = Counter(person for _, person in set(places) if re.fullmatch(r"0*[01]", person))
            if any(splits > 1 for splits in firsts.values()):
                readings.append(Reading("split and number", [f"{a}/{b}" if b else "" for a, b in places]))
        return readings

    def _rivals_of_folder(self, outer: Reading) -> list[Reading]:
        few = outer.people <= _FEW
        rivals = [
            inner
            for inner in self.folders[self.folders.index(outer) + 1 :]
            if not inner.is_condition
            and (inner.people >= min(3, outer.people) if few else inner.people >= outer.people)
            and (few or inner.crosses(outer) or (inner.is_names and not outer.is_names))
        ]
        name = self.file_name
        if outer.is_numbers and name.is_names:  # the folders may be ages
            fits = name.people >= min(3, outer.people)
        elif name.crosses(outer) and name.people >= outer.people:
            # Multi-PIE by camera, 05_1/001_01_01_051_07, repeats the folder later in the name.
            repeated = few and not outer.is_names and any(map(outer.groups_like, self.parts))
            several_each = 2 * name.meetings(outer) <= len(name.values)  # nikon/001_1, but not ada/0001_01
            fits = name.is_names or repeated or (few and several_each and name.people > outer.people)
        else:  # staff/ada_1, staff/bob_1, but not ada/ada_hat_1, ada/ada_cap_1
            repeats = outer.is_names and mostly(map(str.startswith, name.values, outer.values))
            fits = (few or not outer.is_names) and name.divides(outer) and not repeats
        rivals += [name] * (fits and not name.is_condition)
        if outer.is_coded:  # an account or an album, whose people are numbered within the names
            rivals += [part for part in self.parts[1:] if part.is_numbers and part.divides(outer)]
        return rivals

    def _rivals_of_name(self, name: Reading) -> list[Reading]:
        rivals, later = [], self.parts[1:]
        if name.is_numbers:  # a code such as 001, or else an age or a session
            padded = any(len(value) > 1 and value[0] == "0" for value in name.sizes)
            rivals += [part for part in later if part.is_names]
            numbers = [part for part in later if part.is_numbers]
            if not padded and len(numbers) > 1:
                rivals += numbers
            elif name.people <= _FEW:
                rivals += [part for part in numbers if part.width > name.width and part.crosses(name)]
        if name.people <= _FEW:  # AF in AF01ANFL, or a camera before a number that has more values than it
            initials, joined = not (name.is_names or name.is_numbers), self.name_and_number
            rivals += [joined] * (initials or joined.people >= name.people**2)
        if name.is_coded and name.people <= _FEW and not mostly(map(_SUBJECT.match, name.sizes)):  # s1_ada_1
            words = [part for part in later if not mostly(re.search(r"\d", value) for value in part.sizes)]
            rivals += [part for part in words if part.is_names and part.people > 2]
        if not name.is_coded:  # happy_s in happy_s01
            rivals += [
                part
                for part in later
                if part.is_coded and part.is_names and name.crosses(part) and part.people > name.people
            ]
        first = self.first_word
        rest = [person.removeprefix(word) for person, word in zip(name.values, first.values, strict=True)]
        if not name.is_coded and first.crosses(
            Reading("", rest)
        ):  # ada_hat_1, ada_cap_1, bob_hat_1, bob_cap_1
            rivals.append(first)
        return rivals

    def _each(self, name: str, find: Callable[[str, str], re.Match[str] | None]) -> Reading:
        matches = map(find, self._stems, self.file_name.values)
        return Reading(name, [match[0] if match else "" for match in matches])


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


def _before_number(stem: str) -> str:
    matches = (pattern.match(stem) for pattern in _PERSON_IN_NAME)
    return next((match[1] for match in matches if match), "")


def _without_numbers(stems: list[str], known: set[str]) -> dict[str, str]:
    """The last word is a condition, as in ada_smiling, if the rest is a known person or groups the files."""
    heads = {stem: re.sub(r"[\s_.-]+[^\s_.-]*$", "", stem) for stem in stems}
    groups = [size for size in Counter(heads.values()).values() if size > 1]
    grouped = len(groups) > 1 and 2 * sum(groups) > len(heads)
    if grouped or mostly(is_condition_word(stem[len(head) :]) for stem, head in heads.items()):
        return heads
    return {stem: head for stem, head in heads.items() if head in known}
