"""A dataset in the order in which it is shown: by person, and then by condition."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.diagnostics.findings import counted

MAX_VALUES = 100  # a column with more values than this is no condition to browse by


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Slow to make and to search for a large dataset: do both in a job."""

    dataset: Dataset
    people: Array  # identities, in the order of their first images
    sizes: Array  # each person's count of images
    order: Array  # all rows
    conditions: dict[str, list[str]]  # column -> its values

    @classmethod
    def of(cls, dataset: Dataset, present: Array | None = None) -> Self:
        """Of all rows, or of those that a mask picks."""
        rows = np.arange(len(dataset)) if present is None else np.flatnonzero(present)
        names, firsts, people, sizes = np.unique(dataset.identities[rows], True, True, True)
        values = {name: np.unique(column).tolist() for name, column in dataset.conditions.items()}
        conditions = {name: sorted(v, key=_natural) for name, v in values.items() if len(v) <= MAX_VALUES}
        ranks = [_ranks(dataset.conditions[name][rows], ordered) for name, ordered in conditions.items()]
        order = rows[np.lexsort([*reversed(ranks), firsts[people]])]
        return cls(dataset, names[firsts.argsort()], sizes[firsts.argsort()], order, conditions)

    @property
    def summary(self) -> str:
        sizes, nameless = self.sizes[self.people != ""], self.sizes[self.people == ""].sum()
        counts = f"{counted(sizes.sum(), 'image')} of {counted(len(sizes), 'person', 'people')}"
        if len(sizes) > 1:
            least, most = sizes.min(), sizes.max()
            counts += f", {least:,} each" if least == most else f", {least:,} to {most:,} each"
        if nameless:
            counts = f"{counts}, and " * bool(len(sizes)) + f"{counted(nameless, 'image')} without a label"
        columns = [
            f"{name}: {counted(len(values), 'value')}"
            for name, values in self.conditions.items()
            if len(values) > 1
        ]
        return "  ·  ".join([counts, *columns])

    def condition_of(self, row: int) -> str:
        return " · ".join(self.dataset.conditions[name][row] for name in self.conditions)

    def caption(self, row: int) -> str:
        """A row's conditions, or else what its file's name adds to its person's."""
        name = self.dataset.key(row).rpartition("/")[2]
        return self.condition_of(row) or name.removeprefix(f"{self.dataset.identities[row]}_")

    def matching(self, rows: Array, text: str, condition: tuple[str, str] | None) -> Array:
        """Those of `rows` in that condition whose person, file or condition holds each word of `text`."""
        dataset = self.dataset
        if condition:
            rows = rows[dataset.conditions[condition[0]][rows] == condition[1]]
        if words := text.casefold().split():
            lines = (
                f"{dataset.identities[r]} {dataset.paths[r]} {self.condition_of(r)}".casefold() for r in rows
            )
            rows = rows[np.fromiter((all(word in line for word in words) for line in lines), bool)]
        return rows


def _natural(value: str) -> tuple[float, str]:
    """Numbers by size, and then words."""
    try:
        return float(value), value
    except ValueError:
        return np.inf, value


def _ranks(column: Array, ordered: list[str]) -> Array:
    sorter = np.argsort(ordered)
    return sorter[np.searchsorted(ordered, column, sorter=sorter)]
