"""One way to tell who is who, and what can be said of it without the faces."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import median

# Words for the circumstances of a photo. They only keep a reading from being taken unasked.
_CONDITION = re.compile(
    r"""[\W\d_]*(
    train(ing)?|test(ing)?|val|valid(ation)?|dev|eval|gallery|probe|query|enroll?|set|split|fold|partition
    |batch|session|series|take|shot|trial|day|week|month|year|date|time|cam(era)?|view|pose|pan|tilt|yaw|pitch
    |roll|angle|light(ing)?|illum(ination)?|front(al)?|profile|left|right|side|up|down|straight|expression
    |emotion|neutral|normal|smile|smiling|happy|sad|angry|anger|surprised?|fear|disgust|(sun|no)?glasses|scarf
    |mask(ed)?|(fe)?males?(?![\W_]?\d)|(wo)?men|sex|gender|age|race|ethnicity|raw|aligned|cropped|originals?
    |real|fake|anchor|positive|negative|width|height|quality|score|confidence
    )(?![^\W\d_])""",
    re.IGNORECASE | re.VERBOSE,
)
_SHOWN = 3  # names


@dataclass(frozen=True, eq=False)
class Reading:
    """A column, a folder level or a part of the file names. A value is "" where it names nobody."""

    name: str
    values: Sequence[str]

    @cached_property
    def sizes(self) -> Counter[str]:
        return Counter(filter(None, self.values))

    @property
    def people(self) -> int:
        return len(self.sizes)

    @property
    def names_most(self) -> bool:
        return 2 * self.sizes.total() >= len(self.values) > 0

    @property
    def is_plausible(self) -> bool:
        """It names most rows, and gives neither one person nor nearly all singletons."""
        grouped = sum(size for size in self.sizes.values() if size > 1)
        return self.names_most and self.people > 1 and 10 * grouped >= self.sizes.total()

    @property
    def is_condition(self) -> bool:
        """Whether its name or its values speak of sessions, poses and the like."""
        return bool(_CONDITION.match(self.name)) or mostly(map(is_condition_word, self.sizes))

    @property
    def is_numbers(self) -> bool:
        """Whether its values have no letters, as 001 and 05_1 have none."""
        return mostly(not any(map(str.isalpha, value)) for value in self.sizes)

    @property
    def is_coded(self) -> bool:
        return mostly(value[-1].isdigit() for value in self.sizes)

    @property
    def is_names(self) -> bool:
        """Whether its values are words or codes such as s1, and not numbers, initials or conditions."""
        initials = mostly(len(value) < 3 and value.isascii() and value.isalpha() for value in self.sizes)
        return not (self.is_numbers or initials or self.is_condition)

    @property
    def width(self) -> float:
        return median(map(len, self.sizes))

    @property
    def examples(self) -> str:
        return some(self.sizes)

    def meetings(self, other: "Reading") -> int:
        """How many combinations of the two readings' values there are."""
        return len({pair for pair in zip(self.values, other.values, strict=True) if all(pair)})

    def groups_like(self, other: "Reading") -> bool:
        return self.people == other.people == self.meetings(other)

    def crosses(self, other: "Reading") -> bool:
        """Whether the values of each recur with several of the other's, as people and poses do."""
        return self.meetings(other) >= 1.8 * max(self.people, other.people, 1)

    def divides(self, other: "Reading") -> bool:
        """Whether it splits the other's groups into smaller groups, as people do a class."""
        grouped = mostly(size > 1 for size in self.sizes.values())
        return grouped and self.meetings(other) == self.people >= 1.8 * other.people

    def __str__(self) -> str:
        if not self.people:
            return f"'{self.name}' (nobody)"
        counted = "1 person" if self.people == 1 else f"{self.people:,} people"
        single = ", one face each" if self.people == self.sizes.total() > 1 else ""
        return f"'{self.name}' ({counted}{single}: {self.examples})"


def is_condition_word(value: str) -> bool:
    return bool(_CONDITION.match(value))


def mostly(truths: Iterable[object]) -> bool:
    """Whether over half of the first few hundred are true."""
    sample = list(map(bool, islice(truths, 500)))
    return 2 * sum(sample) > len(sample)


def distinct(readings: Iterable[Reading]) -> list[Reading]:
    """Without those that group the rows as an earlier one does."""
    kept: list[Reading] = []
    for reading in readings:
        if not any(map(reading.groups_like, kept)):
            kept.append(reading)
    return kept


def some(names: Iterable[str], count: int = _SHOWN) -> str:
    """The first few, for a message."""
    first = list(islice(names, count + 1))
    return ", ".join([*first[:count], *["…"] * (len(first) > count)])
