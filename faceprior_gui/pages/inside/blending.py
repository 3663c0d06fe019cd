"""Weighted means of a dataset's aligned faces."""

from typing import NamedTuple
from weakref import finalize

import cv2
import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage

from faceprior.base.arrays import Array
from faceprior_gui.thumbnails import Thumbnails, to_image

SIZE = QSize(120, 150)  # a row of this width needs no padding
MAX_FACES = 48  # with the largest weights; the thumbnails' cache holds as many for each of 16 views
AT_A_TIME = 2

_pixels: dict[int, Array] = {}  # by the id of a thumbnail, for as long as that lives


class Blend(NamedTuple):
    image: QImage | None  # None while its first face loads, and null where there are no photos
    is_whole: bool


def blend(thumbnails: Thumbnails, rows: Array, mirrored: Array, weights: Array | None = None) -> Blend:
    """Of the faces that have loaded. The heaviest load first, a few at a time, so none waits long."""
    weights = np.ones(len(rows)) if weights is None else weights
    total, mass, missing = np.zeros((SIZE.height(), SIZE.width(), 3), np.float32), 0.0, 0
    for index in np.argsort(-np.abs(weights), kind="stable")[:MAX_FACES]:
        image = thumbnails.get(rows[index], aligned=True)
        if image is None:
            missing += 1
        elif not image.isNull():
            pixels = _as_pixels(image)
            total += np.float32(weights[index]) * (cv2.flip(pixels, 1) if mirrored[index] else pixels)
            mass += weights[index]
        if missing == AT_A_TIME:
            break
    if mass <= 0:
        return Blend(None if missing else QImage(), not missing)
    return Blend(to_image((total / mass).clip(0, 255)), not missing)


def _as_pixels(image: QImage) -> Array:
    if id(image) not in _pixels:
        mode = Qt.AspectRatioMode.KeepAspectRatioByExpanding
        scaled = image.scaled(SIZE, mode, Qt.TransformationMode.SmoothTransformation)
        middle = QRect(QPoint(), SIZE)
        middle.moveCenter(scaled.rect().center())
        rgb = scaled.copy(middle).convertToFormat(QImage.Format.Format_RGB888)
        _pixels[id(image)] = np.array(rgb.constBits()).reshape(SIZE.height(), SIZE.width(), 3)
        finalize(image, _pixels.pop, id(image))
    return _pixels[id(image)]
