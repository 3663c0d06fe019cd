"""Copies of one photo. Features suggest the pairs, and their pixels decide."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.data.audit.neighbours import ROUNDING, neighbours
from faceprior.data.dataset import Dataset

COPY_DISTANCE = 0.1  # of the usual distance to an image's nearest neighbour, below which two are copies
COPY_DIFFERENCE = 0.07  # copies give less, down to JPEG quality 40, and the faintest smile gives more
_ALWAYS_COMPARED = 1500  # pairs; beyond that, only those that are unusually close
_CLOSE = 0.6  # of the usual distance
_SIDE = 96  # pixels


def duplicates(dataset: Dataset, photo: Callable[[int], Array | None] = lambda row: None) -> list[Array]:
    """Groups of rows that are copies of one photo, whoever they are filed under.

    With `photo`, which gives a row's RGB pixels, resized, recompressed and cropped copies are found too.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    assert dataset.found is not None
    near = neighbours(dataset, dataset.found)
    distance = np.minimum(near.own_distance, near.other_distance)
    partner = np.where(near.own_distance <= near.other_distance, near.own, near.other)
    distinct = distance[np.isfinite(distance) & (distance > ROUNDING)]
    usual = np.median(distinct) if len(distinct) else 0
    order = np.argsort(distance)[: np.isfinite(distance).sum()]
    once = order[(partner[partner[order]] != order) | (order < partner[order])]
    candidates = once[: max(_ALWAYS_COMPARED, (distance[once] < _CLOSE * usual).sum())]
    grey = lru_cache(256)(lambda row: None if (pixels := photo(row)) is None else _grey(pixels))
    copies = []
    for done, at in enumerate(candidates):
        report("Comparing photos", done, len(candidates))
        a, b = near.rows[[at, partner[at]]]
        if dataset.paths[a] == dataset.paths[b] and dataset.key(a) != dataset.key(b):
            continue  # two faces of one photo
        if (
            distance[at] <= max(ROUNDING, COPY_DISTANCE * usual)
            or difference(grey(a), grey(b)) <= COPY_DIFFERENCE
        ):
            copies.append((a, b))
    if not copies:
        return []
    links = coo_array((np.ones(len(copies)), tuple(np.transpose(copies))), shape=(len(dataset),) * 2)
    rows = np.unique(copies)
    groups = connected_components(links, directed=False)[1][rows]
    order = np.argsort(groups, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(groups[order])) + 1)


def difference(a: Array | None, b: Array | None) -> float:
    """The largest share of local detail that two grey photos do not have in common, once they are aligned.

    Resizing and compression change every part a little. Another shot changes some part, such as the mouth,
    a lot.
    """
    if a is None or b is None:
        return 1
    side = max(32, min(_SIDE, *a.shape, *b.shape))
    a, b = (_resized(each, side) for each in (a, b))
    warps = (_warp(a, b, sides) for sides in ((16, 32, side), (side // 2, side)))
    warp = next((warp for warp in warps if warp is not None), None)
    if warp is None:
        return 1
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(b, warp, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    covered = cv2.warpAffine(np.ones_like(b), warp, (side, side), flags=flags) > 0.99
    inside = cv2.erode(covered.astype(np.uint8), np.ones((9, 9)), borderValue=0) > 0
    if inside.mean() < 0.3:
        return 1

    def blurred(image: Array, sigma: float) -> Array:
        return cv2.GaussianBlur(image, (0, 0), sigma)

    x, y = ((blurred(each, 1) - blurred(each, 2)) * inside for each in (a, laid))
    x, y = (each / max(each[inside].std(), 1e-6) for each in (x, y))
    return float((blurred((x - y) ** 2, 2) / (blurred(x**2 + y**2, 2) + 1)).max())


def _warp(a: Array, b: Array, sides: tuple[int, ...]) -> Array | None:
    """The affine map that lays `b` on `a` (Evangelidis and Psarakis 2008), found from coarse to fine."""
    warp: Array = np.eye(2, 3, dtype=np.float32)
    criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-4
    for side in sides:
        warp[:, 2] *= side / len(a)
        x, y, mask = _resized(a, side), _resized(b, side), np.ones((side, side), np.uint8)
        try:
            fit, warp = cv2.findTransformECC(x, y, warp, cv2.MOTION_AFFINE, criteria, mask, 3)
        except cv2.error:  # it did not converge
            return None
        warp[:, 2] = warp[:, 2] * len(a) / side
        if fit < (0.95 if side == len(a) else 0.75):
            return None
    return warp


def _grey(pixels: Array) -> Array:
    return _resized(pixels.mean(axis=2, dtype=np.float32), min(_SIDE, *pixels.shape[:2]))


def _resized(grey: Array, side: int) -> Array:
    return cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
