"""Make the faces that `compact` learns from, and have SFace describe them.

python resources/recipes/networks/teach_compact.py DATA_FOLDER WORK_FOLDER

Real faces are too few, so most are made up: parts of three faces in one pose, warped and recoloured.
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.format import open_memmap
from onnx.helper import make_empty_tensor_value_info
from photos import labelled, lfw_people, london_people

from faceprior.base.arrays import Array
from faceprior.faces.alignment import SFACE_TEMPLATE, Frame, mirrored, move, resize, similarity
from faceprior.faces.networks import SFACE
from faceprior.faces.photo import read_photo
from faceprior.faces.runtime import Session, streamlined

FACES = 280_000
SIDE, MARGIN = 128, 8  # SFace's crop, with room to shift it
WIDE = Frame(SIDE, SIDE, SFACE_TEMPLATE + MARGIN, cv2.BORDER_CONSTANT)
HINT_LAYERS, HINT_SIZE, HINT_STEPS = ("conv_12_relu", "bn1"), 64, 16
GRID = np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))).astype(np.float32)
COARSE = resize(GRID, 16, 16).reshape(-1, 2)
random = np.random.default_rng(0)


def aligned(photos: dict[Path, list[Array]]) -> tuple[Array, Array]:
    """The crops (n, 128, 128, 3) of the main faces, and their landmarks (n, 5, 2) in the crops."""
    crops = [WIDE.cut(read_photo(file).pixels, faces[0]) for file, faces in photos.items()]
    shapes = [move(faces[0], similarity(faces[0], WIDE.template)) for faces in photos.values()]
    return np.array(crops), np.array(shapes, np.float32)


def smooth_noise(cells: int, channels: int) -> Array:
    noise = random.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(noise, (16, 16), interpolation=cv2.INTER_CUBIC)


def enlarged(field: Array) -> Array:
    return cv2.resize(field.astype(np.float32), (SIDE, SIDE))


class Inventor:
    """Makes up faces from real ones and their mirror images."""

    def __init__(self, crops: Array, shapes: Array, vectors: Array, people: list[str]) -> None:
        self.crops = np.r_[crops, crops[:, :, ::-1]]
        self.shapes = np.r_[shapes, [mirrored(shape, SIDE) for shape in shapes]].astype(np.float32)
        self.vectors = np.r_[vectors, vectors]
        self.people = np.unique(people * 2, return_inverse=True)[1]
        photos = Counter(people)
        turn = abs(shapes[:, 2, 0] - WIDE.template[2, 0])
        chance = np.array([photos[name] ** -0.6 for name in people]) * np.interp(turn, [5, 14], [1, 3])
        usual = vectors @ vectors.mean(axis=0)  # high for the looks that LFW has most of
        chance *= np.exp(-0.7 * usual / usual.std())
        self.draws = random.choice(len(self.crops), 10**6, p=np.r_[chance, chance] / (2 * chance.sum()))

    def __call__(self) -> Array:
        first = self.draws[random.integers(len(self.draws))]
        parents = [first, *self.partners(first)][: random.choice([1, 2, 3], p=[0.12, 0.48, 0.4])]
        shape = self.shapes[parents].mean(axis=0)
        bend = smooth_noise(5, 2) * random.uniform(0.5, 2.2) + smooth_noise(9, 2) * random.uniform(0, 1)
        faces = [self.bent(parent, shape, bend) for parent in parents]
        face = faces[0]
        for count, other in enumerate(faces[1:], start=2):
            share = enlarged(self.region(1 / count))
            face = cv2.blendLinear(self.toned_like(other, face), face, share, 1 - share)
        return self.recoloured(face)

    def partners(self, first: int) -> Array:
        """Two other people in a like pose; half of the time, people who also look somewhat alike."""
        rows = self.draws[random.integers(len(self.draws), size=400)]
        rows = rows[self.people[rows] != self.people[first]]
        rows = rows[np.argsort(((self.shapes[rows] - self.shapes[first]) ** 2).sum(axis=(1, 2)))]
        if random.random() < 0.5 and abs(self.shapes[first, 2, 0] - WIDE.template[2, 0]) < 12:
            rows = rows[np.argsort(-self.vectors[rows[:50]] @ self.vectors[first])]
        return random.permutation(rows[:5])[:2]

    def bent(self, row: int, shape: Array, bend: Array) -> Array:
        """A face with its landmarks moved to `shape`, and then warped by `bend`."""
        pull = (((COARSE[:, None] - shape) ** 2).sum(axis=2) + 60) ** -2.0
        shift = pull @ (self.shapes[row] - shape) / pull.sum(axis=1, keepdims=True)
        source = GRID + enlarged(shift.reshape(16, 16, 2) + bend)
        return cv2.remap(self.crops[row], source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    @staticmethod
    def region(share: float) -> Array:
        """How much (16, 16) of each place a further face gives: an even blend, bands, or patches."""
        kind = random.random()
        if kind < 0.2:
            return np.full((16, 16), share * random.uniform(0.7, 1.3))
        field = smooth_noise(6, 1)
        if kind < 0.55:
            field = np.tile(field[:, 8:9], 16)
        elif kind < 0.85:
            field = field + field[:, ::-1]
        inner = field[4:14, 4:12]
        return 1 / (1 + np.exp(((np.quantile(inner, 1 - share) - field) / inner.std() * 4).clip(-20, 20)))

    @staticmethod
    def toned_like(face: Array, model: Array) -> Array:
        ours, theirs = (np.array(cv2.mean(crop[50:105, 40:88])[:3]) + 5 for crop in (face, model))
        return cv2.transform(face, np.diag(theirs / ours))

    @staticmethod
    def recoloured(face: Array) -> Array:
        """With another tone and tint, and with back the sharpness that warping and blending took."""
        levels = np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.2) + random.normal(0, 0.05, 3))
        face = cv2.LUT(face, (255 * levels * random.uniform(0.85, 1.15)).clip(0, 255).astype(np.uint8)[None])
        sharpen = random.uniform(0, 1.2)
        return cv2.addWeighted(face, 1 + sharpen, cv2.GaussianBlur(face, (5, 5), 1.2), -sharpen, 0)


class Teacher:
    """SFace's unit vector for a face, and as hints the leading components of two of its inner layers."""

    def __init__(self, sample: Array) -> None:
        model = streamlined(SFACE.read())
        model.graph.output.extend(make_empty_tensor_value_info(name) for name in HINT_LAYERS)
        self.session = Session(model.SerializeToString)
        self.projections = []
        for layer in zip(*(self.layers(crop)[1] for crop in sample), strict=True):
            mean = np.mean(layer, axis=0)
            variances, axes = np.linalg.eigh(np.cov(np.concatenate(layer - mean).T))
            scale = HINT_STEPS / np.sqrt(variances[-HINT_SIZE:].mean())
            self.projections.append((mean, (axes[:, -HINT_SIZE:] * scale).astype(np.float32)))

    def layers(self, crop: Array) -> tuple[Array, list[Array]]:
        vector, middle, last = self.session(cv2.dnn.blobFromImage(crop[MARGIN:-MARGIN, MARGIN:-MARGIN]))
        return vector[0], [layer.reshape(-1, 49).T for layer in (middle[..., ::2, ::2], last)]

    def __call__(self, crop: Array) -> tuple[Array, Array]:
        vector, layers = self.layers(crop)
        hints = [(layer - mean) @ axes for layer, (mean, axes) in zip(layers, self.projections, strict=True)]
        return vector / np.linalg.norm(vector), np.rint(hints).clip(-127, 127)


def teach(data: Path, work: Path) -> None:
    (lfw, lfw_held_out), (london, london_held_out) = lfw_people(data), london_people(data)
    for name, people, each in (("lfw", lfw_held_out, 4), ("london", london_held_out, 10)):
        photos = labelled(people, work, each)
        crops = [resize(crop, 64, 64) for crop in aligned(photos)[0]]
        np.savez(work / f"held-out-{name}.npz", crops=crops, people=[file.parent.name for file in photos])

    photos = labelled(lfw + london, work)
    real, shapes = aligned(photos)
    teacher = Teacher(random.permutation(real)[:300])
    crops = open_memmap(work / "crops.npy", "w+", np.uint8, (FACES, 64, 64, 3))
    vectors = open_memmap(work / "vectors.npy", "w+", np.float32, (FACES, 128))
    hints = open_memmap(work / "hints.npy", "w+", np.int8, (FACES, len(HINT_LAYERS), 49, HINT_SIZE))
    np.save(work / "real.npy", len(real))

    def record(row: int, crop: Array) -> None:
        crops[row] = resize(crop, 64, 64)
        vectors[row], hints[row] = teacher(crop)
        if row % 2000 == 0:
            print(f"{row:,} of {FACES:,} faces", flush=True)

    for row, crop in enumerate(real):
        record(row, crop)
    invent = Inventor(real, shapes, vectors[: len(real)], [file.parent.name for file in photos])
    for row in range(len(real), FACES):
        record(row, invent())


if __name__ == "__main__":
    cv2.setNumThreads(1)
    teach(Path(sys.argv[1]), Path(sys.argv[2]))
