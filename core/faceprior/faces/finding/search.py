"""The search that both aligners share: guess cheaply, look closely, and turn the photo if in doubt."""

import math
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import as_complex, move, resize

BOX_CENTRE, BOX_SIZE = np.array([0, 0.35]), np.array([2.2, 2.9])  # of a face, in the units of the mean shape


@dataclass(frozen=True, eq=False)
class Sighting:
    """A possible face: `landmarks` (5, 2), its box's `centre` and `size` (2,), and a detector's score."""

    landmarks: Array
    centre: Array
    size: Array
    score: float

    def moved(self, transform: Array) -> "Sighting":
        size = np.sqrt(transform[:, :2] ** 2 @ self.size**2)  # the box round the turned oval
        return Sighting(move(self.landmarks, transform), move(self.centre, transform), size, self.score)

    def distance(self, other: "Sighting") -> float:
        """How far apart the landmarks lie on average, as a share of the larger face."""
        gaps = list(map(abs, as_complex(self.landmarks - other.landmarks)))
        return sum(gaps) / len(gaps) / float(max(*self.size, *other.size))


@dataclass(frozen=True, eq=False)
class View:
    """A resized, padded and turned copy of a photo. `back` (2, 3) maps its points onto the photo's."""

    pixels: Array
    back: Array

    @classmethod
    def of(cls, pixels: Array, side: int, margin: int = 0) -> "View":
        """The photo with its longer side at `side` pixels."""
        height, width = pixels.shape[:2]
        new_width, new_height = (max(1, round(old * side / max(height, width))) for old in (width, height))
        x, y, start = width / new_width, height / new_height, 0.5 - margin
        small = resize(pixels, new_width, new_height)
        padded = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
        return cls(padded, np.array([[x, 0, x * start - 0.5], [0, y, y * start - 0.5]]))

    def through(self, view: "View") -> "View":
        """This view of another `view`, as a view of the photo itself."""
        return View(self.pixels, view.back @ np.vstack([self.back, [0, 0, 1]]))

    def turned(self, degrees: int) -> "View":
        """This view turned anticlockwise, on a canvas that holds all of it."""
        size = np.array(self.pixels.shape[1::-1])
        turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)
        canvas = np.rint(abs(turn[:, :2]) @ size).astype(int)
        turn[:, 2] = (canvas - 1) / 2 - move((size - 1) / 2, turn)
        return View(cv2.warpAffine(self.pixels, turn, canvas), cv2.invertAffineTransform(turn)).through(self)


class Detector(Protocol):
    version: int  # models record it, so it changes when the landmarks do, and only then
    turns: tuple[int, ...]  # the angles to try, where the upright photo leaves doubt
    most_guesses: int  # that are inspected, the most prominent first
    plausible: float  # the least score of a large, upright face
    clear: float  # the least score of a small face, or of one in a photo that had to be turned
    outshone: float  # a face that is not clear is dropped if another scores this much more
    certain: float  # a score that ends the search
    handicap: float  # how much better a turned photo must score, short of being certain

    def views(self, pixels: Array) -> list[View]:
        """Copies of the photo that between them show faces of every size."""

    def guess(self, pixels: Array) -> list[Sighting]:
        """Roughly upright faces in one view."""

    def inspect(self, pixels: Array, guess: Sighting) -> Sighting | None:
        """The guess, corrected and scored on a close-up from the photo itself."""


def search(pixels: Array, detector: Detector) -> list[Sighting]:
    """The faces in a photo that may lie on its side or upside down, the most prominent first."""
    views = detector.views(pixels)
    best = _look(pixels, views, detector)
    to_beat = min(best[0].score + detector.handicap, detector.certain) if best else -np.inf
    for degrees in detector.turns:
        if best and best[0].score >= detector.certain:
            break
        found = _look(pixels, [view.turned(degrees) for view in views], detector)
        if not found or found[0].score < max(to_beat, detector.clear):
            continue
        if not best or _prominence(found[0], pixels) > 0.7 * _prominence(best[0], pixels):  # not a bystander
            best, to_beat = found, found[0].score
    return best


def _look(pixels: Array, views: list[View], detector: Detector) -> list[Sighting]:
    guesses = [guess.moved(view.back) for view in views for guess in detector.guess(view.pixels)]
    inspected = [
        detector.inspect(pixels, guess) for guess in _ranked(guesses, pixels, 0.1)[: detector.most_guesses]
    ]
    faces = [face for face in inspected if face and _credible(face, pixels, detector)]
    least = min(detector.clear, max((face.score for face in faces), default=0) - detector.outshone)
    return _ranked([face for face in faces if face.score >= least], pixels, 0.4)


def _credible(face: Sighting, pixels: Array, detector: Detector) -> bool:
    """Clutter has many chances to resemble a small face, so a small one must score higher."""
    outside = abs(face.landmarks / pixels.shape[1::-1] - 0.5).max(axis=1) > 0.5
    if outside.sum() > 2:
        return False
    large = face.size.max() >= 0.22 * min(pixels.shape[:2])
    return face.score >= (detector.plausible if large else detector.clear)


def _ranked(sightings: list[Sighting], pixels: Array, apart: float) -> list[Sighting]:
    """The best of any sightings that are less than `apart`, with large and central faces first."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: -sighting.score):
        if all(sighting.distance(other) >= apart for other in kept):
            kept.append(sighting)
    return sorted(kept, key=lambda sighting: -_prominence(sighting, pixels))


def _prominence(sighting: Sighting, pixels: Array) -> float:
    (x, y), (height, width) = sighting.centre.tolist(), pixels.shape[:2]
    off_centre = (x / width - 0.5) ** 2 + (y / height - 0.5) ** 2
    return math.sqrt(math.prod(sighting.size)) * math.exp(-8 * off_centre)
