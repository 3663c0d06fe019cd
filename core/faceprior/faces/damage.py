"""Make a good photo of a face poor, in ways that real photos are.

Every size is measured in the distance between the eyes, so that a kind of damage does the same to a whole
photo as to an aligned crop.
"""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.faces.alignment import MEAN_SHAPE, grey, move, resize, scale_of, similarity
from faceprior.faces.occluders import with_scarf, with_sunglasses

USUAL_STRENGTH = 0.6


@dataclass(frozen=True)
class Damage:
    """One kind of damage.

    Parameters
    ----------
    kind : str
        A key of `KINDS`.
    strength : float
        From 0, which does next to nothing, to 1, which leaves little of the person.
    seed : int
        Fixes what else can vary, such as the direction of a shake or the colour of a mask.
    """

    kind: str
    strength: float = USUAL_STRENGTH
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no damage '{self.kind}'. Choose from {', '.join(KINDS)}.")
        if not 0 <= self.strength <= 1:
            raise InputError(f"The strength of damage runs from 0 to 1, so it cannot be {self.strength}.")

    def __call__(self, pixels: Array, landmarks: Array) -> Array:
        """A damaged copy of `pixels` (h, w, 3), uint8 RGB, in which the face has `landmarks` (5, 2)."""
        place, rng = similarity(MEAN_SHAPE, landmarks), np.random.default_rng(self.seed)
        result = KINDS[self.kind](np.ascontiguousarray(pixels), place, self.strength, rng)
        return result if result.dtype == np.uint8 else (result + 0.5).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Setting:
    """A chain of damage that several photos share, as those of one camera in one room do."""

    chain: tuple[Damage, ...] = ()

    def __call__(self, pixels: Array, landmarks: Array) -> Array:
        for damage in self.chain:
            pixels = damage(pixels, landmarks)
        return pixels


def random_setting(rng: Generator, without: Iterable[str] = ()) -> Setting:
    """One to four kinds of damage, in the order in which light meets them. Longer chains are milder."""
    kinds = [kind for kind in KINDS if kind not in set(without)]
    count = rng.choice([1, 2, 3, 4], p=[0.35, 0.3, 0.2, 0.15])
    chosen = np.sort(rng.choice(len(kinds), count, replace=False))
    strengths = rng.uniform(0.1, 1, count) ** ((1 + count) / 3)
    seeds = rng.integers(2**31, size=count)
    return Setting(tuple(map(Damage, (kinds[k] for k in chosen), strengths.tolist(), seeds.tolist())))


# A kind takes the pixels, the transform (2, 3) from MEAN_SHAPE's units to them, a strength and a generator.


def _sunglasses(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    worn = with_sunglasses(pixels, move(MEAN_SHAPE, place), size=rng.uniform(0.8, 1.3))
    share = min(1, 1.7 * strength)
    return cv2.addWeighted(pixels, 1 - share, worn, share, 0)


def _scarf(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return with_scarf(pixels, move(MEAN_SHAPE, place), height=min(1, 1.3 * strength)) if strength else pixels


def _mask(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    top, sag = 1.5 - 1.2 * strength, rng.uniform(0, 0.3)
    shape = np.array([[-1.1, top + sag], [0, top], [1.1, top + sag], [0.9, 1.7], [0, 2.2], [-0.9, 1.7]])
    return _painted(pixels, place, shape, rng)


def _patch(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """Something in front of the face, such as a hand or the brim of a hat."""
    x, y, width, height, degrees = rng.uniform([-0.7, -0.5, 0.8, 0.8, 0], [0.7, 1.2, 2.4, 2.4, 180])
    corners = cv2.boxPoints(((x, y), (width * strength, height * strength), degrees))
    return _painted(pixels, place, corners, rng)


def _side_light(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """One lamp on a rounded head with a nose and eye sockets, and ever less light from elsewhere."""
    x, y = _face_coordinates(pixels, place)

    def bump(column: float, row: float, width: float, height: float) -> Array:
        return np.exp(-(((abs(x) - column) / width) ** 2) - ((y - row) / height) ** 2)

    depth = 1.6 * bump(0, 0.4, 1.2, 2) + 0.35 * bump(0, 0.5, 0.18, 0.35) - 0.15 * bump(0.45, 0, 0.3, 0.2)
    down, across = (slope * scale_of(place) for slope in np.gradient(depth))
    around, off_axis = rng.choice([0, np.pi]) + rng.normal(0, 0.6), 1.7 * strength
    lit = np.cos(off_axis) - np.sin(off_axis) * (np.cos(around) * across + np.sin(around) * down)
    light = (lit / np.sqrt(1 + across**2 + down**2)).clip(0) * 1.3 * strength + (1 - strength) ** 1.5
    return pixels * light[..., None].astype(np.float32)


def _dark(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    dimmed = (pixels / np.float32(255)) ** (1 + strength * rng.random()) * (255 * 0.06**strength)
    return dimmed + 4 * strength * _grain(pixels)


def _bright(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return pixels * np.float32(1 + 3 * strength)


def _haze(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return pixels + (rng.uniform(60, 220) - pixels.astype(np.float32)) * (1 - (1 - strength) ** 2)


def _tint(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return pixels * np.exp(rng.normal(0, 0.5 * strength, 3)).astype(np.float32)


def _grey(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    share = min(1, 3 * strength)
    return cv2.addWeighted(pixels, 1 - share, cv2.cvtColor(grey(pixels), cv2.COLOR_GRAY2RGB), share, 0)


def _cartoon(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """Flat colours inside dark outlines."""
    smooth = cv2.medianBlur(pixels, min(2 * round(0.12 * strength * scale_of(place)) + 1, 99))
    step = 1 + 80 * strength
    fine, coarse = (_smoothed(grey(pixels).astype(np.float32), place, width) for width in (0.025, 0.06))
    return (smooth // step + 0.5) * step * (1 - strength * (fine < coarse - rng.uniform(3, 8)))[..., None]


def _misaligned(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """The face is turned, resized, stretched and moved, as in a crop that something else has cut."""
    degrees, zoom, stretch, *shift = strength * rng.normal(0, [8, 0.5, 0.15, 0.15, 0.15])
    linear = cv2.getRotationMatrix2D((0, 0), degrees, np.exp(zoom))[:, :2] * np.exp([stretch, 0])
    nose = move(MEAN_SHAPE[2], place)
    transform = np.column_stack([linear, nose - linear @ nose + np.multiply(shift, scale_of(place))])
    return cv2.warpAffine(pixels, transform, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _stretch(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """The wrong aspect ratio."""
    factor = 1.4 ** (strength * rng.choice([-1, 1]))
    middle = MEAN_SHAPE.mean(axis=0)[:, None, None]
    points = _face_coordinates(pixels, place) - middle
    return _resampled(pixels, place, points * np.reshape([factor, 1 / factor], (2, 1, 1)) + middle)


def _warp(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """Parts of the face swell, shrink or twist, as through a wide lens or a filter."""
    points = _face_coordinates(pixels, place)
    z = points[0] + 1j * points[1]
    for _ in range(rng.integers(1, 4)):
        is_even = rng.random() < 0.6  # about the midline
        centre = complex(0 if is_even else rng.uniform(-0.7, 0.7), rng.uniform(-0.3, 1.3))
        change = complex(rng.choice([-1, 1]) * rng.uniform(0.4, 0.8), 0 if is_even else rng.normal(0, 1))
        nearness = np.exp(-((abs(z - centre) / rng.uniform(0.5, 1.3)) ** 2))
        z = centre + (z - centre) * np.exp(strength * change * nearness)
    return _resampled(pixels, place, np.array([z.real, z.imag]))


def _paint(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """Rings and blobs on the features of both sides, as frames, make-up, a beard or a sticker leave."""
    painted, turn = pixels.copy(), np.linspace(0, 2 * np.pi, 24, endpoint=False)
    for landmark in MEAN_SHAPE[rng.choice([0, 0, 2, 3], rng.integers(1, 4))]:
        centre, radii = (
            landmark + rng.normal(0, [0.05, 0.12]),
            rng.uniform(0.08, 0.5) * rng.uniform(0.5, 1.2, 2),
        )
        oval = centre + radii * np.column_stack([np.cos(turn), np.sin(turn)])
        colour = (rng.uniform(0, 255, 3) * rng.choice([0.15, 1])).tolist()
        width, is_ring = max(1, round(rng.uniform(0.04, 0.14) * scale_of(place))), rng.random() < 0.5
        for side in (oval, oval * [-1, 1]):
            outline = [np.rint(move(side, place) * 16).astype(np.int32)]
            cv2.polylines(painted, outline, True, colour, width, cv2.LINE_AA, shift=4)
            if not is_ring:
                cv2.fillPoly(painted, outline, colour, cv2.LINE_AA, shift=4)
    share = min(1, 2 * strength)
    return cv2.addWeighted(pixels, 1 - share, painted, share, 0)


def _stripes(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """As in a photo of a screen or a print, or through a blind."""
    x, y = _face_coordinates(pixels, place)
    angle, period = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]), 0.08 * 8 ** rng.random()
    phase = 2 * np.pi / period * (np.cos(angle) * x + np.sin(angle) * y)
    waves = np.sin(phase[..., None] + rng.integers(2) * rng.uniform(0, 2 * np.pi, 3) + _grain(pixels).flat[0])
    return pixels + 80 * strength * waves


def _false_colour(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """A wild tone curve, as in a negative or a solarised print."""
    levels = np.arange(256)
    knots = rng.uniform(0, 255, rng.integers(3, 6)) if rng.random() < 0.6 else np.array([255, 0])
    curve = np.interp(levels, np.linspace(0, 255, len(knots)), knots)
    return (levels + min(1, 1.7 * strength) * (curve - levels))[pixels]


def _defocus(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    radius = 0.3 * strength * scale_of(place)
    steps = np.arange(-int(radius) - 1, int(radius) + 2)
    disc = (radius + 0.5 - np.hypot(steps, steps[:, None])).clip(0, 1)
    return cv2.filter2D(pixels, -1, disc / disc.sum())


def _blur(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return _smoothed(pixels, place, 0.2 * strength**1.5)


def _shake(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    reach, angle = 0.4 * strength * scale_of(place), rng.uniform(0, np.pi)
    middle = int(reach) + 1
    path = middle + np.linspace(-reach, reach, 8 * middle)[:, None] * [np.sin(angle), np.cos(angle)]
    kernel = np.zeros((2 * middle + 1, 2 * middle + 1), np.float32)
    np.add.at(kernel, tuple(np.rint(path).astype(int).T), 1 / len(path))
    return cv2.filter2D(pixels, -1, kernel)


def _tiny(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return cv2.resize(_shrunk(pixels, place, strength), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def _pixelate(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    blocks = _shrunk(pixels, place, strength)
    return cv2.resize(blocks, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _noise(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    return pixels + 70 * strength * _grain(pixels)


def _jpeg(pixels: Array, place: Array, strength: float, rng: Generator) -> Array:
    """Compressed hard, at the size of a face in a web photo."""
    small = _resized(pixels, rng.uniform(24, 44) / scale_of(place))[..., ::-1]
    content = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, round(60 * (2 / 60) ** strength)])[1]
    return cv2.resize(np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB)), pixels.shape[1::-1])


KINDS: dict[str, Callable[[Array, Array, float, Generator], Array]] = {
    "paint": _paint,
    "sunglasses": _sunglasses,
    "scarf": _scarf,
    "mask": _mask,
    "patch": _patch,
    "side-light": _side_light,
    "tint": _tint,
    "grey": _grey,
    "haze": _haze,
    "bright": _bright,
    "dark": _dark,
    "cartoon": _cartoon,
    "false-colour": _false_colour,
    "warp": _warp,
    "stretch": _stretch,
    "stripes": _stripes,
    "defocus": _defocus,
    "blur": _blur,
    "shake": _shake,
    "tiny": _tiny,
    "noise": _noise,
    "pixelate": _pixelate,
    "jpeg": _jpeg,
    "misaligned": _misaligned,
}


def _painted(pixels: Array, place: Array, shape: Array, rng: Generator) -> Array:
    colour = (rng.uniform(20, 220) + rng.normal(0, 25, 3)).clip(0, 255).tolist()
    outline = np.rint(move(shape, place) * 16).astype(np.int32)
    return cv2.fillPoly(pixels.copy(), [outline], colour, cv2.LINE_AA, shift=4)


def _face_coordinates(pixels: Array, place: Array) -> Array:
    """(2, h, w): where each pixel lies in MEAN_SHAPE's units."""
    rows, columns = np.indices(pixels.shape[:2])
    points = move(np.dstack([columns, rows]), cv2.invertAffineTransform(place))
    return points.astype(np.float32).transpose(2, 0, 1)


def _resampled(pixels: Array, place: Array, points: Array) -> Array:
    """Each pixel is taken from its place in `points` (2, h, w), in MEAN_SHAPE's units."""
    x, y = cv2.split(move(points.transpose(1, 2, 0), place).astype(np.float32))
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _smoothed(pixels: Array, place: Array, width: float) -> Array:
    return cv2.GaussianBlur(pixels, (0, 0), max(width * scale_of(place), 0.01))


def _shrunk(pixels: Array, place: Array, strength: float) -> Array:
    """From 36 pixels between the eyes down to 2."""
    return _resized(pixels, 36 * (2 / 36) ** strength / scale_of(place))


def _resized(pixels: Array, factor: float) -> Array:
    width, height = (max(1, round(side * min(factor, 1))) for side in pixels.shape[1::-1])
    return resize(pixels, width, height)


def _grain(pixels: Array) -> Array:
    """Unit noise that differs from photo to photo, even in one setting."""
    return np.random.default_rng(zlib.crc32(pixels.data)).standard_normal(pixels.shape, np.float32)
