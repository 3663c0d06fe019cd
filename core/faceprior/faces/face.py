"""A face in a photo, and the reasons to trust it less."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import MEAN_SHAPE, Frame, as_complex, grey, scale_of, similarity

BLURRED = "blurred"
_INNER_FACE = Frame.centred(64, 64, eye_distance=32, eye_row=16)
_LEAST_EYE_DISTANCE = 16  # pixels, were the face frontal
_LEAST_SHARPNESS = 1.93
_DIRECTIONS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(8) * np.pi / 8], np.float32)
_LEAST_BREADTH = 0.5  # about 1 in a frontal face, 0.5 at 60° and 0.2 in profile


@dataclass(frozen=True, eq=False)
class Face:
    """`box` is (x, y, width, height). `landmarks` (5, 2) are the eyes, the nose tip and the mouth corners."""

    box: tuple[float, float, float, float]
    landmarks: Array
    doubts: tuple[str, ...] = ()
    bounds: str = ""  # the box as `WhichFace` has it; "" where the whole image is taken for the face


def doubts_about(pixels: Array, landmarks: Array) -> tuple[str, ...]:
    """What makes this face weak evidence. A tiny face is not also called blurred."""
    doubts = []
    if 1 / scale_of(similarity(landmarks, MEAN_SHAPE)) < _LEAST_EYE_DISTANCE:
        doubts.append("tiny")
    elif is_blurred(pixels, landmarks):
        doubts.append(BLURRED)
    if breadth(landmarks) < _LEAST_BREADTH:
        doubts.append("strongly turned")
    return tuple(doubts)


def is_blurred(pixels: Array, landmarks: Array) -> bool:
    return _sharpness(_INNER_FACE.cut(pixels, landmarks)) < _LEAST_SHARPNESS


def _sharpness(crop: Array) -> float:
    """Fine slopes against coarse ones, in the worst direction: a shake leaves the others sharp."""
    levels, energies = grey(crop).astype(np.float32), []
    for sigma in (0.7, 4):
        smooth = cv2.GaussianBlur(levels, (0, 0), sigma)
        slopes = np.array([cv2.Sobel(smooth, -1, *axis)[:60, 6:-6].ravel() for axis in ((1, 0), (0, 1))])
        energies.append(np.vecdot(_DIRECTIONS @ (slopes @ slopes.T), _DIRECTIONS) + 1)
    return float(np.min(energies[0] / energies[1])) ** 0.5


def breadth(landmarks: Array) -> float:
    """The distance between the eyes, against that from the eyes to the mouth."""
    left_eye, right_eye, _, left_corner, right_corner = as_complex(landmarks)
    return 2 * abs(left_eye - right_eye) / max(abs(left_eye + right_eye - left_corner - right_corner), 1e-9)
