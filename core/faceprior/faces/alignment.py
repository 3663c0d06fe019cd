"""Cut an upright face out of a photo, by a similarity transform from its five landmarks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from faceprior.base.arrays import Array

# Eyes, nose tip and mouth corners, left to right in the image, in the 112×112 crop that SFace expects.
SFACE_TEMPLATE = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)
MIRROR_ORDER = [1, 0, 2, 4, 3]
# The same shape made symmetric, from the point between the eyes, in units of the distance between them.
MEAN_SHAPE = np.array([[-0.5, 0], [0.5, 0], [0, 0.571], [-0.414, 1.155], [0.414, 1.155]])


@dataclass(frozen=True, eq=False)
class Frame:
    """A crop's size, and `template` (5, 2), where the landmarks should land in it."""

    width: int
    height: int
    template: Array
    border: int = cv2.BORDER_REPLICATE

    @classmethod
    def centred(cls, width: int, height: int, eye_distance: float, eye_row: float) -> "Frame":
        """A symmetric frame, so that a flipped crop is the crop of the mirror image."""
        return cls(width, height, MEAN_SHAPE * eye_distance + [(width - 1) / 2, eye_row])

    def cut(self, pixels: Array, landmarks: Array) -> Array:
        """The crop of the face whose landmarks in `pixels` are given."""
        return self.warp(pixels, similarity(landmarks, self.template))

    def warp(self, pixels: Array, transform: Array) -> Array:
        """The crop that `transform` (2, 3) maps `pixels` onto, without aliasing."""
        while scale_of(transform) < 0.6 and min(pixels.shape[:2]) > 1:
            pixels = cv2.pyrDown(pixels)
            transform = transform * [2, 2, 1]
        return cv2.warpAffine(pixels, transform, (self.width, self.height), borderMode=self.border)

    def fit(self, pixels: Array) -> Array:
        """The whole of an image that is already a crop, at this frame's size."""
        return resize(pixels, self.width, self.height)


def similarity(source: Array, target: Array) -> Array:
    """The rotation, scaling and shift (2, 3) that brings points `source` closest to `target`."""
    z, w = as_complex(source), as_complex(target)
    middle = sum(z) / len(z)
    spread = sum(abs(point - middle) ** 2 for point in z)
    turn = sum((a - middle).conjugate() * b for a, b in zip(z, w, strict=True)) / max(spread, 1e-9)
    shift = sum(w) / len(w) - turn * middle
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def as_complex(points: Array) -> list[complex]:
    """Points (n, 2) as x + iy. For five points, Python's own arithmetic is quicker than NumPy's."""
    return [complex(x, y) for x, y in points.tolist()]


def scale_of(transform: Array) -> float:
    return math.hypot(transform[0, 0], transform[1, 0])


def move(points: Array, transform: Array) -> Array:
    """Points (n, 2) under `transform` (2, 3)."""
    return points @ transform[:, :2].T + transform[:, 2]


def mirrored(landmarks: Array, width: int) -> Array:
    """The landmarks of the mirror image of an image that is `width` pixels wide."""
    return landmarks[MIRROR_ORDER] * [-1, 1] + [width - 1, 0]


def resize(pixels: Array, width: int, height: int) -> Array:
    method = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, height), interpolation=method)


def grey(pixels: Array) -> Array:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
