"""Train `compact` on what teach_compact.py wrote.

python resources/recipes/networks/train_compact.py WORK_FOLDER

From a face that may be damaged, it learns the direction of SFace's vector for the clean face, and as its
length the cosine that it expects between the two.
"""

import sys
from bisect import bisect_left
from pathlib import Path

import cv2
import numpy as np
import spoil
import torch
from spoil import random, uniform
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, mse_loss, normalize
from training import Residual, batch_of, export, fit, layer

from faceprior.base.arrays import Array
from faceprior.faces.alignment import SFACE_TEMPLATE

SAMPLES, BATCH, BATCHES_A_STEP = 4_608_000, 128, 3
SIDE, MARGIN = 56, 4
FILES = ("crops", "vectors", "hints")
REAL_SHARE, HINT_WEIGHT = 0.05, 0.5
LANDMARKS = SFACE_TEMPLATE / 2
_X, _Y = np.meshgrid(np.arange(SIDE) - 27.5, np.arange(SIDE) - 35.5)
_DEPTH = np.exp(-((_X / 19) ** 4) - (_Y / 34) ** 4) + 0.35 * np.exp(-((_X / 4) ** 2) - (_Y / 6) ** 2) - 1
_PLACES = np.dstack([_X, _Y, np.ones_like(_X), _DEPTH]).reshape(-1, 4).astype(np.float32)


class Compact(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            layer(3, 32, stride=2, kernel=4),
            layer(32, 64, stride=2),
            Residual(64),
            Residual(64),
            layer(64, 128, 2),
            Residual(128),
        )
        self.late = nn.Sequential(*(Residual(128) for _ in range(3)), nn.BatchNorm2d(128))
        self.direction = nn.Linear(6 * 5 * 128, 128)
        self.length = nn.Sequential(nn.Linear(2 * 128 + 1, 32), nn.ReLU(), nn.Linear(32, 1), nn.Sigmoid())
        self.hints = nn.ModuleList(nn.Conv2d(128, 64, 1) for _ in range(2))  # for training only

    def parts(self, images: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The direction, the length and two inner layers."""
        face = images[:, :, 16:52, 14:42]
        mean = face.mean((1, 2, 3), keepdim=True)
        images = images[:, :, 8:, 8:48]  # hair and background would cost two fifths of the time
        images = (images - mean) / ((face - mean).abs().mean((1, 2, 3), keepdim=True) + 2)
        with torch.autocast("cpu", enabled=self.training):
            early = self.early(images)
            late = self.late(early)
            vector = self.direction(late.permute(0, 2, 3, 1).flatten(1)).float()
            cues = [early.mean((2, 3)).float(), late.mean((2, 3)).float()]
        strength = vector.detach().norm(dim=1, keepdim=True).add(1e-3).log()
        return normalize(vector), self.length(torch.cat([*cues, strength], 1)), [early, late]

    def forward(self, images: Tensor) -> Tensor:
        direction, length, _ = self.parts(images)
        return direction * length


def placed(crop: Array, error: float) -> Array:
    """The face as an aligner with this much error might cut it, and with the head turned a little."""
    noise = random.normal(0, error, 8)
    zoom, turn = np.exp(0.035 * noise[0]), 0.035 * noise[1]
    to_source = [
        [zoom * np.exp(0.02 * noise[2]), turn],
        [-turn, zoom],
        [27.5 + MARGIN + 0.7 * noise[3], 35.5 + MARGIN + 0.7 * noise[4]],
        [2.5 * noise[5] / error, 1.5 * noise[6] / error],
    ]
    source = (_PLACES @ np.array(to_source, np.float32)).reshape(SIDE, SIDE, 2)
    return cv2.remap(crop, source, None, cv2.INTER_LINEAR)


def varied(crop: Array) -> Array:
    """About two in three stay undamaged."""
    luck = random.random(7)
    if luck[0] < 0.5:
        top, left = random.integers(MARGIN - 1, MARGIN + 2, size=2)
        image = crop[top : top + SIDE, left : left + SIDE].copy()
    else:
        image = placed(crop, 1 if luck[0] < 0.95 else 3.5)
    if luck[1] < 0.07:
        image = spoil.covered(image, LANDMARKS)
    if luck[2] < 0.21:
        image = spoil.degraded(image)
    if luck[2] < 0.04:
        image = spoil.degraded(image)
    if luck[3] < 0.15:
        image = spoil.greyed(image)
    if luck[4] < 0.2:  # the photo ends inside the crop
        top, bottom, left, right = random.integers(-6, [14, 5, 12, 12]).clip(0)
        image[:top] = image[SIDE - bottom :] = image[:, :left] = image[:, SIDE - right :] = 0
    return image


def no_face(crop: Array) -> Array:
    """Shapes, noise, or a face that is turned over or only a scrap."""
    if uniform() < 0.5:
        image = spoil.shapes(SIDE)
    else:
        side = random.integers(8, 24) if uniform() < 0.6 else SIDE
        top, left = random.integers(len(crop) - side, size=2)
        image = cv2.resize(
            np.rot90(crop, random.integers(1, 4))[top : top + side, left : left + side], (SIDE, SIDE)
        )
    return spoil.degraded(image) if uniform() < 0.5 else image


def equal_error_rate(vectors: Array, people: Array) -> float:
    pairs = np.triu_indices(len(people), 1)
    same = (people[:, None] == people)[pairs][np.argsort((vectors @ vectors.T)[pairs])]
    return float(np.maximum(np.cumsum(same) / same.sum(), 1 - np.cumsum(~same) / (~same).sum()).min())


def train(work: Path, samples: int = SAMPLES, checks: int = 20) -> None:
    """It draws on the faces that are written so far, so it may start once the real ones are.

    A second run starts from the weights of the first.
    """
    crops, vectors, hints = (np.asarray(np.load(work / f"{name}.npy", "r")) for name in FILES)
    real = int(np.load(work / "real.npy"))
    centre = vectors[:real].mean(axis=0)
    model = Compact().to(memory_format=torch.channels_last)
    if (work / "compact.pt").exists():
        model.load_state_dict(torch.load(work / "compact.pt"))

    def loss(progress: float) -> Tensor:
        """Two rows show no face. The second half is mirrored, and so has no hints."""
        written = bisect_left(vectors, True, key=lambda vector: not vector.any())
        rows = random.integers(np.where(random.random(BATCH) < REAL_SHARE, real, written))
        half = BATCH // 2
        images = [*(no_face(crops[row]) for row in rows[:2]), *(varied(crops[row]) for row in rows[2:])]
        images[half:] = [cv2.flip(image, 1) for image in images[half:]]
        direction, length, layers = model.parts(batch_of(images))
        cosine = cosine_similarity(direction, torch.from_numpy(vectors[rows] - centre)) * (
            torch.arange(BATCH) >= 2
        )
        wanted = torch.from_numpy(hints[rows[2:half]]).unflatten(2, (7, 7)).permute(1, 0, 4, 2, 3)
        wanted = wanted[..., 1:, 1:6] / 16
        with torch.autocast("cpu"):
            hinted = sum(
                mse_loss(h(x[2:half]), y) for h, x, y in zip(model.hints, layers, wanted, strict=True)
            )
        return (
            1
            - cosine.mean()
            + mse_loss(length[:, 0], cosine.detach())
            + HINT_WEIGHT * (1 - progress) * hinted
        )

    def check() -> str:
        export(model, torch.zeros(2, 3, SIDE, SIDE), work / "compact.onnx", {0: "faces"})
        torch.save(model.state_dict(), work / "compact.pt")
        results = []
        for name in ("lfw", "london"):
            held_out = np.load(work / f"held-out-{name}.npz")
            images = batch_of(held_out["crops"][:, MARGIN:-MARGIN, MARGIN:-MARGIN])
            found = torch.cat([model(part) + model(part.flip(3)) for part in images.split(32)]) / 2
            rate = equal_error_rate(normalize(found).numpy(), held_out["people"])
            results.append(f"{name} EER {rate:.2%} at length {found.norm(dim=1).mean():.2f}")
        return ", ".join(results)

    fit(model, loss, samples // (BATCH * BATCHES_A_STEP), check, checks, BATCHES_A_STEP)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    train(Path(sys.argv[1]))
