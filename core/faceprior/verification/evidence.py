"""Which regions of two faces gave the evidence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.verification.face_sample import FaceSample, features_of
from faceprior.verification.verifier import Verifier

GRID = 6


def evidence_maps(
    verifier: Verifier, a: Sequence[FaceSample], b: Sequence[FaceSample]
) -> tuple[list[Array], Array]:
    """A crop from each side, and maps (2, GRID, GRID) of how far the ratio falls when a region is blurred.

    They run from −1, for a region that speaks for two people, to 1. The ratio is the verdict's own, before
    its cap, which would hide any change. Of several photos, the one that counts for most is mapped.
    """
    pipeline = verifier.pipeline
    sides = [[sample.through(pipeline) for sample in side] for side in (a, b)]
    faces = [verifier.prepare(features_of(side)) for side in sides]
    weights = [verifier.weigh(each)[0] for each in faces]
    crops, falls = [], list[float]()
    for own, other in ((0, 1), (1, 0)):
        best = int(np.argmax(weights[own] * np.nan_to_num(verifier.worth(faces[own])[0], nan=1)))
        sample, ratios = sides[own][best], partial(verifier.log10_lr_matrix, b=faces[other], capped=False)
        whole = ratios(faces[own][[best]]) @ weights[other]
        for copies in np.split(_with_regions_blurred(sample.crop), GRID):
            report("Mapping the evidence", len(falls), 2 * GRID**2)
            vectors, lengths = pipeline.embed(copies)
            blurred = replace(features_of([sample] * GRID), vectors=vectors, lengths=lengths)
            falls.extend(whole - ratios(verifier.prepare(blurred)) @ weights[other])
        crops.append(sample.crop)
    return crops, np.reshape(falls, (2, GRID, GRID)) / (np.abs(falls).max() or 1)


def _with_regions_blurred(crop: Array) -> Array:
    """One copy of the crop for each cell of the grid, row by row."""
    height, width = crop.shape[:2]
    blurred = cv2.GaussianBlur(crop, (0, 0), width / GRID / 2)
    rows, columns = (pairwise(np.linspace(0, side, GRID + 1).astype(int)) for side in (height, width))
    copies = np.repeat(crop[None], GRID**2, axis=0)
    for copy, ((top, bottom), (left, right)) in zip(copies, product(rows, columns), strict=True):
        copy[top:bottom, left:right] = blurred[top:bottom, left:right]
    return copies
