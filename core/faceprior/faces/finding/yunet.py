"""Faces and landmarks from the YuNet network (Wu, Peng and Yu 2023)."""

from functools import lru_cache

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import MEAN_SHAPE, MIRROR_ORDER, Frame, move, scale_of, similarity
from faceprior.faces.finding.search import Sighting, View
from faceprior.faces.networks import YUNET
from faceprior.faces.runtime import Session, streamlined

_CLOSE_UP = Frame(128, 128, MEAN_SHAPE, cv2.BORDER_CONSTANT)
_FACE_HEIGHT = 88
_STRIDES = (8, 16, 32)
_LEAST_SCORE, _MOST_OVERLAP = 0.5, 0.3
_SLIGHT_TILT, _MORE_LOOKS = 9, 4  # degrees, and how often a face tilted further is looked at again
_MIDDLE = (_CLOSE_UP.width - 1) / 2


def _for_any_size() -> bytes:
    """The network, which declares one image of 640×640, for any size and with its three scales joined."""
    model = streamlined(YUNET.read())
    single = {item.name for item in model.graph.initializer if item.dims == [1]}
    for node in model.graph.node:
        if node.op_type == "DequantizeLinear" and node.input[1] in single:
            node.ClearField("attribute")  # the runtime refuses a block size where there is one block
    # With its channels still declared, the runtime keeps its blocked memory layout through the pooling.
    height, width = model.graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    del model.graph.output[:]
    for name in ("cls", "obj", "bbox", "kps"):
        join = model.graph.node.add(op_type="Concat", input=[f"{name}_{s}" for s in _STRIDES], output=[name])
        join.attribute.add(name="axis", type="INT", i=1)
        model.graph.output.add(name=name)
    return model.SerializeToString()


class YuNet:
    version, most_guesses, outshone = 1, 50, np.inf
    turns: tuple[int, ...] = (90, 270, 180, 45, -45)
    plausible, clear, certain, handicap = 0.6, 0.85, 0.905, 0.05

    def __init__(self) -> None:
        self._network = Session(_for_any_size)

    def views(self, pixels: Array) -> list[View]:
        # The network knows faces of about 10 to 300 pixels. The small view is for those that fill the frame.
        side = max(pixels.shape)
        wide = View.of(pixels, min(side, 640) if side >= 192 else 256)
        return [wide, View.of(wide.pixels, 96, margin=16).through(wide)]

    def guess(self, pixels: Array) -> list[Sighting]:
        """Decodes the network's maps as OpenCV's FaceDetectorYN does."""
        height, width = (max(64, side + -side % 32) for side in pixels.shape[:2])
        batch = np.zeros((1, 3, height, width), np.float32)
        batch[0, :, : pixels.shape[0], : pixels.shape[1]] = cv2.split(pixels)[::-1]
        is_face, is_object, boxes, points = self._network(batch)
        scores = np.sqrt(is_face * is_object).ravel()
        (rows,) = (scores >= _LEAST_SCORE).nonzero()
        if not len(rows):
            return []
        cells, boxes, scores = _cells(height, width)[rows], boxes[0, rows], scores[rows].tolist()
        corners, strides = cells[:, :2], cells[:, 2:]
        centres, sizes = corners + strides * boxes[:, :2], strides * np.exp(boxes[:, 2:])
        rectangles = np.concatenate([centres - sizes / 2, sizes], axis=1).astype(int).tolist()
        return [
            Sighting(
                corners[k] + strides[k] * points[0, rows[k]].reshape(5, 2), centres[k], sizes[k], scores[k]
            )
            for k in cv2.dnn.NMSBoxes(rectangles, scores, _LEAST_SCORE, _MOST_OVERLAP)
        ]

    def inspect(self, pixels: Array, guess: Sighting) -> Sighting | None:
        """YuNet sees only part of a face's tilt, so the close-up turns on until the face looks upright."""
        seen = self._look_closely(pixels, guess)
        for _ in range(_MORE_LOOKS):
            if seen is None or abs((_tilt(seen) + 45) % 90 - 45) < _SLIGHT_TILT:
                break
            change = (_tilt(seen) - _tilt(guess) + 180) % 360 - 180
            if abs(change) < 1:
                break
            further = float(np.clip(1.5 * change, -8, 8))
            guess = seen.moved(cv2.getRotationMatrix2D(seen.centre.tolist(), further, 1))
            seen = self._look_closely(pixels, guess)
        return seen

    def _look_closely(self, pixels: Array, guess: Sighting) -> Sighting | None:
        """The mean of what the network sees in an upright close-up and in its mirror image.

        YuNet places landmarks differently on faces turned left and right; the mean removes that.
        """
        transform = similarity(guess.landmarks, _CLOSE_UP.template)
        transform *= _FACE_HEIGHT / guess.size.max() / scale_of(transform)
        transform[:, 2] += _MIDDLE - move(guess.centre, transform)
        close_up = _CLOSE_UP.warp(pixels, transform)
        direct, flipped = self._central(close_up), self._central(cv2.flip(close_up, 1))
        if direct is None or flipped is None:
            return None
        flipped = flipped.moved(np.array([[-1, 0, 2 * _MIDDLE], [0, 1, 0]]))
        return Sighting(
            (direct.landmarks + flipped.landmarks[MIRROR_ORDER]) / 2,
            (direct.centre + flipped.centre) / 2,
            (direct.size + flipped.size) / 2,
            (direct.score + flipped.score) / 2,
        ).moved(cv2.invertAffineTransform(transform))

    def _central(self, close_up: Array) -> Sighting | None:
        central = (face for face in self.guess(close_up) if abs(face.centre - _MIDDLE).max() < 24)
        return next(central, None)


def _tilt(face: Sighting) -> float:
    """In degrees, anticlockwise."""
    upright = similarity(face.landmarks, MEAN_SHAPE)
    return float(np.degrees(np.arctan2(upright[1, 0], upright[0, 0])))


@lru_cache(maxsize=16)
def _cells(height: int, width: int) -> Array:
    """The x, y and side (n, 3) of each cell of the network's three maps."""
    grids = (np.mgrid[side : side + 1, :height:side, :width:side][::-1] for side in _STRIDES)
    return np.vstack([grid.reshape(3, -1).T for grid in grids], dtype=float)
