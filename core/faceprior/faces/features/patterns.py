"""Codes for the texture round each pixel, and their histograms over a grid of cells."""

from functools import cache

import cv2
import numpy as np

from faceprior.base.arrays import Array

PATTERNS, PHASES = 59, 256
_RADIUS = 2
_COMPASS = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
# A diagonal neighbour lies √2 pixels along each axis: the weights of pixels 1 and 2, in 256ths.
_NEAR, _FAR = 150, 106


def _uniform_bins() -> Array:
    """A bin for each of the 58 patterns with at most two changes round the circle, and one for the rest."""
    uniform = np.array([(code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2 for code in range(256)])
    return np.where(uniform, uniform.cumsum() - 1, PATTERNS - 1).astype(np.uint8)


_BINS = _uniform_bins()


def binary_patterns(image: Array) -> Array:
    """The uniform LBP bin (h, w) of each grey pixel, from 8 neighbours at radius 2 (Ojala et al. 2002).

    The arithmetic is in integers, so that ties in flat regions fall the same way on every machine.
    """
    height, width = image.shape
    padded = cv2.copyMakeBorder(image, _RADIUS, _RADIUS, _RADIUS, _RADIUS, cv2.BORDER_REPLICATE)
    wide = padded.astype(np.int32)

    def rows(array: Array, step: int) -> Array:
        return array[_RADIUS + step : _RADIUS + step + height]

    def columns(array: Array, step: int) -> Array:
        return array[:, _RADIUS + step : _RADIUS + step + width]

    sideways = {dx: _NEAR * columns(wide, dx) + _FAR * columns(wide, 2 * dx) for dx in (-1, 1)}
    centre = image.astype(np.int32) << 16
    codes = np.zeros(image.shape, np.uint8)
    for bit, (dy, dx) in enumerate(_COMPASS):
        if dy and dx:
            brighter = _NEAR * rows(sideways[dx], dy) + _FAR * rows(sideways[dx], 2 * dy) >= centre
        else:
            brighter = rows(columns(padded, 2 * dx), 2 * dy) >= image
        codes |= brighter.view(np.uint8) * np.uint8(1 << bit)
    return cv2.LUT(codes, _BINS)


def local_phases(image: Array) -> Array:
    """Local phase quantisation (Ojansivu and Heikkilä 2008): the signs of four low frequencies in 7×7."""
    angles = 2 * np.pi * np.arange(-3, 4) / 7
    cos, sin, flat = np.cos(angles), np.sin(angles), np.ones(7)
    levels = image.astype(np.float32)
    kernels = [
        (cos, flat),
        (sin, flat),
        (flat, cos),
        (flat, sin),
        (cos, cos),
        (sin, sin),
        (cos, sin),
        (sin, cos),
    ]
    *straight, cc, ss, cs, sc = (cv2.sepFilter2D(levels, -1, across, down) for across, down in kernels)
    codes = np.zeros(image.shape, np.uint8)
    for bit, response in enumerate([*straight, cc - ss, cs + sc, cc + ss, sc - cs]):
        codes |= (response > 0.01).view(np.uint8) * np.uint8(1 << bit)  # above rounding, in flat regions
    return codes


def cell_histograms(codes: Array, cell: int, bins: int) -> Array:
    """How often each code occurs in each square of `cell` pixels: (rows, columns, bins)."""
    rows, columns = codes.shape[0] // cell, codes.shape[1] // cell
    slots = _first_slots(rows, columns, cell, bins) + codes
    return np.bincount(slots.ravel(), minlength=rows * columns * bins).reshape(rows, columns, bins)


@cache
def _first_slots(rows: int, columns: int, cell: int, bins: int) -> Array:
    cells = np.arange(rows * columns).reshape(rows, columns)
    return cells.repeat(cell, axis=0).repeat(cell, axis=1) * bins


def hellinger(counts: Array) -> Array:
    """Square roots of the shares, as a unit vector. The root evens out the variance of counts."""
    return np.sqrt(counts.ravel().astype(np.float32) / np.float32(max(counts.sum(), 1e-9)))
