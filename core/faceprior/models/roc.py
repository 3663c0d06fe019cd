"""The ROC curve and the two figures read from it, which both tuning and evaluation use."""

import numpy as np

from faceprior.base.arrays import Array


def roc_curve(matched: Array, mismatched: Array) -> tuple[Array, Array, Array]:
    """False accept rates, verification rates and thresholds, for accepting `score >= threshold`.

    The curve runs from (0, 0) to (1, 1) and has a point on either side of each matched score,
    which is everywhere that it bends.
    """
    matched, mismatched = np.sort(matched), np.sort(mismatched)
    corners = np.unique(matched)[::-1]
    sides = np.column_stack([np.nextafter(corners, np.inf), corners]).ravel()
    thresholds = np.concatenate([[np.inf], sides, [-np.inf]]).astype(sides.dtype)
    far = 1 - np.searchsorted(mismatched, thresholds) / len(mismatched)
    vr = 1 - np.searchsorted(matched, thresholds) / len(matched)
    return far, vr, thresholds


def equal_error_rate(far: Array, vr: Array) -> float:
    """Where the curve, joined by straight lines, crosses FAR = 1 − VR."""
    return float(np.interp(1, far + vr, far))


def vr_at_far(far: Array, vr: Array, target: float) -> float:
    """The best verification rate whose false accept rate is at most `target`."""
    return float(vr[far <= target + 1e-12].max())
