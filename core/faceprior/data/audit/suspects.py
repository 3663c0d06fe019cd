"""Faces that do not seem to be the person they are filed under."""

from dataclasses import dataclass

import numpy as np

from faceprior.data.audit.neighbours import ROUNDING, Nearest, neighbours
from faceprior.data.dataset import Dataset

_NEARER = 0.8  # how much nearer another person must be than an image's own
_ODD = 3.0  # robust standard deviations by which an image must stand apart from its own person
_STRANGE = 0.75  # of the way from the usual distance within a person to that between people


@dataclass(frozen=True)
class Suspect:
    """An image that is far from its own person's others."""

    row: int
    looks_like: str  # "" for a stranger, who resembles nobody in the dataset
    margin: float  # its distance from its own person, over its distance from the nearest other
    nearest_own: int  # rows to show beside it
    nearest_other: int


def likely_mislabelled(dataset: Dataset) -> list[Suspect]:
    """The images whose label is most in doubt, first. Weak features find fewer."""
    assert dataset.found is not None
    return suspects_among(dataset, neighbours(dataset, dataset.found & (dataset.identities != "")))


def suspects_among(dataset: Dataset, near: Nearest) -> list[Suspect]:
    """`likely_mislabelled`, from neighbours that are already known."""
    own, other, rows = near.own_distance, near.other_distance, near.rows
    judged = np.isfinite(own)
    if not judged.any():
        return []
    usual = np.median(own[judged])
    odd = judged & (own > usual + _ODD * 1.4826 * np.median(np.abs(own[judged] - usual)))
    misfiled = odd & (other < _NEARER * own)
    # A stranger is hardly nearer to the person than others' faces come, while the person's faces agree.
    stranger = odd & (own > usual + _STRANGE * (np.median(other) - usual)) & ~odd[near.own]
    suspects = np.flatnonzero(misfiled | stranger)
    margins = own[suspects] / np.maximum(other[suspects], ROUNDING)
    resembles = misfiled & (other < np.median(other))
    looks_like = np.where(resembles, dataset.identities[rows[near.other]], "")
    return [
        Suspect(
            int(rows[i]), str(looks_like[i]), float(margin), int(rows[near.own[i]]), int(rows[near.other[i]])
        )
        for margin, i in sorted(zip(margins, suspects, strict=True), reverse=True)
    ]
