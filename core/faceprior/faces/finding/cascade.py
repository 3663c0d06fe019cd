"""Faces from OpenCV's Haar cascades, checked and given landmarks by FacePrior's own model."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import MEAN_SHAPE, Frame, grey, move, similarity
from faceprior.faces.finding.landmarks import shipped_model
from faceprior.faces.finding.search import BOX_CENTRE, BOX_SIZE, Sighting, View

_CLOSE_UP = Frame.centred(176, 176, eye_distance=42, eye_row=70)
_RESTARTS = np.array([[0, 0], [-14, 0], [14, 0]])  # a turned face lies to one side of its box
_idle: dict[str, list[cv2.CascadeClassifier]] = defaultdict(list)


def _load(name: str) -> cv2.CascadeClassifier:
    # Read by Python, since OpenCV cannot open a path that is not ASCII on Windows.
    text = (Path(cv2.__file__).parent / "data" / f"haarcascade_{name}.xml").read_text("utf-8")
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


def frontal_boxes(image: Array) -> Array:
    """Squares (n, 4) round what may be frontal faces in a grey image."""
    return _boxes("frontalface_alt2", image)


def _turned_boxes(image: Array) -> Array:
    """The profile cascade knows one side only, so it also sees the mirror image."""
    other_side = _boxes("profileface", cv2.flip(image, 1))
    other_side[:, 0] = image.shape[1] - other_side[:, 0] - other_side[:, 2]
    return np.r_[_boxes("profileface", image), other_side]


def _boxes(name: str, image: Array) -> Array:
    """A cascade keeps state while it runs, so each serves one thread at a time."""
    try:
        cascade = _idle[name].pop()
    except IndexError:
        cascade = _load(name)
    boxes = cascade.detectMultiScale(image, scaleFactor=1.15, minNeighbors=1)
    _idle[name].append(cascade)
    return np.reshape(boxes, (-1, 4))


class Cascade:
    version, most_guesses, outshone = 1, 50, np.inf
    turns: tuple[int, ...] = (90, 270, 180, 30, -30)
    plausible, clear, certain, handicap = 0.0, 3.0, 4.0, 2.0  # log odds

    def views(self, pixels: Array) -> list[View]:
        # The cascade's window is 20 pixels. The small view is for faces that fill the frame.
        wide = View.of(grey(pixels), int(np.clip(0.6 * max(pixels.shape), 128, 512)))
        return [wide, View.of(wide.pixels, 52, margin=10).through(wide)]

    def guess(self, pixels: Array) -> list[Sighting]:
        in_box = shipped_model().in_box
        boxes = frontal_boxes(pixels)
        if not len(boxes):
            boxes = _turned_boxes(pixels)
        return [_sighting(in_box * side + [x + side / 2, y + side / 2], side) for x, y, side, _ in boxes]

    def inspect(self, pixels: Array, guess: Sighting) -> Sighting | None:
        model = shipped_model()
        transform = similarity(guess.landmarks, _CLOSE_UP.template)
        close_up = grey(_CLOSE_UP.warp(pixels, transform))
        found = []
        for shift in _RESTARTS:
            landmarks = model.locate(close_up, _CLOSE_UP.template + shift)
            found.append(_sighting(landmarks, model.score(close_up, landmarks)))
            if found[-1].score >= self.clear:
                break
        return max(found, key=lambda face: face.score).moved(cv2.invertAffineTransform(transform))


def _sighting(landmarks: Array, score: float) -> Sighting:
    upright = similarity(landmarks, MEAN_SHAPE)
    in_mean_shape = Sighting(move(landmarks, upright), BOX_CENTRE, BOX_SIZE, score)
    return in_mean_shape.moved(cv2.invertAffineTransform(upright))
