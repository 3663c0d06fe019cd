"""Five landmarks by supervised descent (Xiong and De la Torre 2013): linear steps on HOG features."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import Frame, mirrored, move, resize, similarity
from faceprior_resources import ROOT

MODEL_FILE = ROOT / "faces" / "landmarks.npz"
FRAME = Frame.centred(96, 96, eye_distance=32, eye_row=34)
_PATCH = 24
_WHOLE = cv2.HOGDescriptor((48, 48), (16, 16), (8, 8), (8, 8), 9)
_LOCAL = cv2.HOGDescriptor(
    (_PATCH, _PATCH), (_PATCH, _PATCH), (_PATCH, _PATCH), (6, 6), 12, _winSigma=12, _signedGradient=True
)


@dataclass(frozen=True, eq=False)
class LandmarkModel:
    steps: Array  # (stages, F, 10): from what is observed to a correction of the landmarks, in the frame
    faceness: Array  # (F,): from what is observed to the log odds that it is an upright face
    in_box: Array  # (5, 2): the mean landmarks in a cascade's box of side 1, from its centre

    def locate(self, image: Array, landmarks: Array) -> Array:
        """The mean of two descents, in the image and in its mirror image, whose errors partly cancel."""
        width = image.shape[1]
        in_mirror = self.descend(cv2.flip(image, 1), mirrored(landmarks, width))
        return (self.descend(image, landmarks) + mirrored(in_mirror, width)) / 2

    def descend(self, image: Array, landmarks: Array) -> Array:
        """Better landmarks (5, 2) in a grey image, from a rough guess."""
        for step in self.steps:
            observed, transform = observe(image, landmarks)
            landmarks = corrected(landmarks, observed @ step, transform)
        return landmarks

    def score(self, image: Array, landmarks: Array) -> float:
        return float(observe(image, landmarks)[0] @ self.faceness)


@cache
def shipped_model() -> LandmarkModel:
    with np.load(MODEL_FILE) as arrays:
        return LandmarkModel(**arrays)


def observe(image: Array, landmarks: Array) -> tuple[Array, Array]:
    """The features (F,) of the face as these landmarks align it, and that alignment (2, 3).

    They are HOG of the whole face, HOG round each landmark, the shape itself, and a constant.
    """
    transform = similarity(landmarks, FRAME.template)
    crop, points = FRAME.warp(image, transform), move(landmarks, transform)
    patches = np.hstack([cv2.getRectSubPix(crop, (_PATCH, _PATCH), point) for point in points.tolist()])
    parts = [
        _WHOLE.compute(resize(crop, 48, 48)),
        _LOCAL.compute(patches, winStride=(_PATCH, _PATCH)),
        (points - FRAME.template).ravel() / 4,
        [1],
    ]
    return np.concatenate(parts, dtype=np.float32), transform


def corrected(landmarks: Array, correction: Array, transform: Array) -> Array:
    """The landmarks after a correction (10,) that is given in the frame."""
    return landmarks + correction.reshape(5, 2) @ cv2.invertAffineTransform(transform)[:, :2].T
