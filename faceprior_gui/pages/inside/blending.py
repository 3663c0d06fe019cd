"""Weighted means of a dataset's aligned faces."""

from weakref import finalize

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QTransform

from faceprior.base.arrays import Array
from faceprior_gui.thumbnails import Thumbnails, to_image

SIZE = QSize(120, 150)  # a row of this width needs no padding
MAX_FACES = 48  # with the largest weights; the thumbnails' cache holds as many for each of 16 views

_pixels: dict[int, Array] = {}  # by the id of a thumbnail, for as long as that lives


def blend(
    thumbnails: Thumbnails, rows: Array, mirrored: Array, weights: Array | None = None
) -> QImage | None:
    """None while the faces load, and a null image where there are no photos."""
    weights = np.ones(len(rows)) if weights is None else weights
    largest = np.argsort(-np.abs(weights), kind="stable")[:MAX_FACES]
    images = {index: thumbnails.get(rows[index], aligned=True) for index in largest}
    if any(image is None for image in images.values()):
        return None
    total, mass = np.zeros((SIZE.height(), SIZE.width(), 3), np.float32), 0.0
    for index, image in images.items():
        if image is not None and not image.isNull():
            total += np.float32(weights[index]) * _as_pixels(image)[:, :: -1 if mirrored[index] else 1]
            mass += weights[index]
    return to_image((total / mass).clip(0, 255)) if mass > 0 else QImage()


def as_seen(image: QImage | None, mirrored: bool) -> QImage | None:
    """A face as the model sees it."""
    return image.transformed(QTransform.fromScale(-1, 1)) if image is not None and mirrored else image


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
