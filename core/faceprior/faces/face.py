"""A face in a photo, and the reasons to trust it less."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import MEAN_SHAPE, Frame, as_complex, grey, scale_of, similarity

_INNER_FACE = Frame.centred(64, 64, eye_distance=32, eye_row=16)
_LEAST_EYE_DISTANCE = 16  # pixels, were the face frontal
_LEAST_SHARPNESS = 0.26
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
    elif _sharpness(_INNER_FACE.cut(pixels, landmarks)) < _LEAST_SHARPNESS:
        doubts.append("blurred")
    if breadth(landmarks) < _LEAST_BREADTH:
        doubts.append("strongly turned")
    return tuple(doubts)


def _sharpness(crop: Array) -> float:
    """Fine detail against coarse detail, which does not depend on contrast."""
    levels = grey(crop).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in (0.7, 1.4, 4))
    return cv2.meanStdDev(fine - middle)[1].item() / (cv2.meanStdDev(middle - coarse)[1].item() + 1e-6)


def breadth(landmarks: Array) -> float:
    """The distance between the eyes, against that from the eyes to the mouth."""
    left_eye, right_eye, _, left_corner, right_corner = as_complex(landmarks)
    return 2 * abs(left_eye - right_eye) / max(abs(left_eye + right_eye - left_corner - right_corner), 1e-9)
