"""Which face of a photo a row is.

Aligners can find different faces and rank them differently, so a face's number holds for one aligner only.
Its bounds hold for all: the left, top, right and bottom of its box, as shares of the photo, in one text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError

BOUNDS = "face bounds"  # the column or array that holds them
_LEAST_OVERLAP = 0.3  # two boxes that overlap more are one face, to YuNet too
_BOUNDS = re.compile(r"|((0?\.\d+|0|1(\.0*)?)( +|$)){4}")


@dataclass(frozen=True)
class WhichFace:
    """A face by its bounds or, where those are "", by its number from 1."""

    number: int = 1
    bounds: str = ""

    def among(self, found: Sequence[str]) -> int | None:
        """Its index among the bounds of the faces that an aligner found, if it is there."""
        if not (self.bounds and any(found)):
            return self.number - 1 if 1 <= self.number <= len(found) else None
        overlaps = [_overlap(self.bounds, other) for other in found]
        return int(np.argmax(overlaps)) if max(overlaps) > _LEAST_OVERLAP else None


def bounds_of(box: Sequence[float], width: int, height: int) -> str:
    """Of a box (x, y, width, height) in a photo of this size."""
    x, y, across, down = box
    shares = x / width, y / height, (x + across) / width, (y + down) / height
    return " ".join(f"{min(max(0, share), 1):.4f}" for share in shares)


def checked_bounds(cells: Array, source: object) -> Array:
    for cell in cells.tolist():
        if not _BOUNDS.fullmatch(cell):
            raise InputError(
                f"In {source}, '{cell}' are no {BOUNDS}. Write left, top, right and bottom from 0 to 1, "
                "as in 0.1 0.2 0.3 0.5, or leave the cell empty."
            )
    return cells


def _overlap(a: str, b: str) -> float:
    """Intersection over union."""
    boxes = np.array([a.split(), b.split()], float)
    starts, ends = boxes[:, :2], boxes[:, 2:]
    common = (ends.min(axis=0) - starts.max(axis=0)).clip(0).prod()
    return common / max((ends - starts).prod(axis=1).sum() - common, 1e-12)
