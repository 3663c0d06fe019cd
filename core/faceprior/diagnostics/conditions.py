"""How a dataset's conditions, such as pose, explain what a model found."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import entr, fdtrc

from faceprior.base.arrays import Array
from faceprior.diagnostics.findings import short

MIN_ROWS = 6  # with fewer, even a perfect rank order comes by chance once in 60 times
MIN_STRENGTH = 0.8  # the least correlation at which a dimension is said to follow a condition
SIGNIFICANCE = 0.01
MAX_VALUES = 16  # of a condition that may name groups of faces
MIN_ASSOCIATION = 0.15  # for it to name them
MOST = 0.7  # of a group's faces must fit its name


class Levels(NamedTuple):
    """A condition's values, in numerical order where all are numbers. A blank one comes first."""

    names: list[str]
    codes: Array  # indices into `names`, in the shape of the labels
    ordered: bool

    @classmethod
    def of(cls, labels: Array) -> Self:
        names, codes = np.unique(labels, return_inverse=True)
        try:
            order, ordered = np.argsort([float(name or "-inf") for name in names]), True
        except ValueError:
            order, ordered = np.arange(len(names)), False
        return cls(names[order].tolist(), np.argsort(order)[codes].reshape(np.shape(labels)), ordered)


class Following(NamedTuple):
    """A condition that a latent dimension follows."""

    condition: str
    strength: float  # from 0 to 1
    measure: str


def following(values: Array, conditions: dict[str, Levels], views: Array) -> Following | None:
    """The condition (c, n) that `values` (n,) follow most closely in those `views`, beyond chance."""
    found, rows = [], len(values)
    for name, levels in conditions.items() if rows >= MIN_ROWS else ():
        varying = [codes for codes in levels.codes[views] if np.ptp(codes)]
        by_rank = levels.ordered and len(levels.names) > 2
        groups = 2 if by_rank else len(levels.names)
        if varying and groups <= rows // 2:
            strength = float(np.mean([_strength(values, codes, by_rank) for codes in varying]))
            ratio = strength**2 / max(1 - strength**2, 1e-12) * (rows - groups) / (groups - 1)
            if strength >= MIN_STRENGTH and fdtrc(groups - 1, rows - groups, ratio) < SIGNIFICANCE:
                found.append(Following(name, strength, "|Spearman|" if by_rank else "correlation ratio"))
    return max(found, key=lambda each: each.strength, default=None)


class Naming(NamedTuple):
    """Groups of faces, each named by its commonest values of one condition."""

    condition: str
    names: list[str]  # empty for a group that is mixed
    fit: float  # the share of all faces that have one of the values in their group's name


def name_groups(groups: Array, conditions: dict[str, Array]) -> Naming | None:
    """Name the groups (n,), numbered from 0, by the condition that tells most about them, if any does."""
    tables = {}
    for name, labels in conditions.items():
        if 2 <= len((levels := Levels.of(labels)).names) <= MAX_VALUES:
            counts = np.zeros((groups.max() + 1, len(levels.names)))
            np.add.at(counts, (groups, levels.codes), 1)
            tables[name] = counts, levels
    best = max(tables, key=lambda name: _association(tables[name][0]), default=None)
    if best is None or _association(tables[best][0]) < MIN_ASSOCIATION:
        return None
    counts, levels = tables[best]
    names, fitting = [], 0.0
    for row in counts:
        order = np.argsort(-row, kind="stable")
        values = np.sort(order[: np.searchsorted(np.cumsum(row[order]), MOST * row.sum()) + 1])
        is_clear = len(values) <= max(1, min(len(row) - 1, 2))
        names.append(_joined(best, [levels.names[at] for at in values], levels.ordered) if is_clear else "")
        fitting += is_clear * row[values].sum()
    return Naming(best, names, fitting / len(groups)) if any(names) else None


def _joined(condition: str, values: list[str], are_numbers: bool) -> str:
    endings = {value.rpartition("_")[2] for value in values}  # left_profile and right_profile are "profile"
    name = endings.pop() if len(endings) < len(values) else "/".join(value or "none" for value in values)
    return short(f"{condition} {name}" if are_numbers else name)


def _association(counts: Array) -> float:
    """The mutual information of a contingency table, over the mean of its two entropies: from 0 to 1."""
    shares = counts / counts.sum()
    first, second, joint = (entr(part).sum() for part in (shares.sum(axis=1), shares.sum(axis=0), shares))
    return float(2 * (first + second - joint) / (first + second))


def _strength(values: Array, codes: Array, by_rank: bool) -> float:
    if by_rank:
        return abs(correlation(_ranks(values), _ranks(codes)))
    means = np.bincount(codes, values) / np.bincount(codes).clip(1)
    return abs(correlation(values, means[codes]))


def _ranks(values: Array) -> Array:
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - ties / 2)[places]


def correlation(a: Array, b: Array) -> float:
    """Pearson's, and 0 where either does not vary."""
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 1 and min(np.ptp(a), np.ptp(b)) > 1e-9 else 0.0
