"""The sample: ORL's photos in three views: plain, in drawn sunglasses and in a drawn scarf.

It is the learned prior paper's occlusion experiment, with a known answer for MRD. A photo's own pose
and expression are shared by its three views, and the scarf's height is private to one. The photos are
aligned first, so that the sample needs no detector.
"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import cache_folder
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.tables import write_csv
from faceprior.faces.alignment import Frame, move, similarity
from faceprior.faces.occluders import with_scarf, with_sunglasses
from faceprior.study.settings import Settings
from faceprior_resources import ROOT, SAMPLE

LANDMARKS = ROOT / "orl_landmarks.npy"  # (400, 5, 2), in the order of `orl_photos`
SAMPLE_SETTINGS = Settings(features="lbp", aligner="none", condition="view", n_components=3)  # one a view
SAMPLE_NOTE = "The sample is ORL in three views. The sunglasses and scarves are drawn."
_VERSION = 2  # raise it with any change to the drawing
_SIZE = 92, 112  # of an ORL photo
_HEIGHTS = np.linspace(0.45, 0.65, 10)  # each person wears the scarf once at each, in a random order


def orl_photos() -> list[Path]:
    return sorted(SAMPLE.glob("*/*.png"))


def sample_folder() -> Path:
    """Where the sample is, once it has been drawn."""
    return cache_folder() / f"sample-{_VERSION}" / "ORL in three views"


def sample_dataset() -> Path:
    """The sample's folder, with its labels.csv. It is drawn on first use, and again if a file has gone."""
    folder = sample_folder()
    if len(list(folder.glob("*/*.png"))) == 3 * len(orl_photos()) and (folder / "labels.csv").is_file():
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as drafts:
            _draw(folder, Path(drafts))
    except OSError as error:
        raise InputError(
            f"Cannot draw the sample in {folder}: {error.strerror or error}. "
            "Free some space, or set FACEPRIOR_CACHE to another folder."
        ) from error
    return folder


def _draw(folder: Path, drafts: Path) -> None:
    """Each file is moved in whole from `drafts`, and the labels come last."""
    photos, faces, rows = orl_photos(), np.load(LANDMARKS).astype(float), []
    heights = np.random.default_rng(0).permuted(np.tile(_HEIGHTS, (len(photos) // len(_HEIGHTS), 1)), axis=1)
    frame = Frame(*_SIZE, faces.mean(axis=0))
    neck = 1.1 * frame.template - 0.1 * frame.template.mean(axis=0)  # the scarf does not turn with the head

    def draw(number: int) -> list[list[str]]:
        file, height = photos[number], heights.flat[number]
        aligning = similarity(faces[number], frame.template)
        person, photo, turn = file.parent.name, file.stem, _turn(faces[number])
        pixels = frame.warp(np.asarray(cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR)), aligning)
        views = [
            ("plain", pixels, ""),
            ("sunglasses", with_sunglasses(pixels, move(faces[number], aligning), size=1.2), ""),
            ("scarf", with_scarf(pixels, neck, height), f"{height:.2f}"),
        ]
        for view, drawn, _ in views:
            (draft := drafts / str(number)).write_bytes(_png(drawn))
            draft.replace(folder / person / f"{photo}_{view}.png")
        return [[f"{person}/{photo}_{v}.png", person, v, f"photo {photo}", turn, h] for v, _, h in views]

    for person in {file.parent.name for file in photos}:
        (folder / person).mkdir(exist_ok=True)
    with closing(parallel_map(draw, range(len(photos)), threads=True, local=True)) as drawn:
        for done, lines in enumerate(drawn):
            report("Drawing the sample", done, len(photos))
            rows += lines
    write_csv(drafts / "labels", ["path", "identity", "view", "photo", "turn", "scarf height"], rows)
    (drafts / "labels").replace(folder / "labels.csv")


def _png(pixels: Array) -> bytes:
    unpacked = [cv2.IMWRITE_PNG_COMPRESSION, 0]
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), unpacked)[1].tobytes()


def _turn(landmarks: Array) -> str:
    """How far the nose lies to the right of the eyes' and the mouth's middle, in eye distances."""
    across = landmarks[1] - landmarks[0]
    return f"{(landmarks[2] - landmarks[[0, 1, 3, 4]].mean(axis=0)) @ across / (across @ across):.2f}"
