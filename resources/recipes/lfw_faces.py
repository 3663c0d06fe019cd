"""The faces that the landmark model and the codebooks learn from: LFW's View 1 training people."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from faceprior.faces.face import Face
from faceprior.faces.photo import Photo, read_photo
from faceprior.faces.pipeline import Pipeline


def training_people(lfw: Path) -> list[str]:
    return (lfw / "peopleDevTrain.txt").read_text().split()[1::2]


def faces_of(lfw: Path, people: Iterable[str], each: int) -> Iterator[tuple[Photo, Face]]:
    """Up to `each` photos of each person, with landmarks that are model-labelled, by YuNet."""
    pipeline = Pipeline("pixels", "yunet")
    for name in people:
        for file in sorted((lfw / "images" / name).glob("*.jpg"))[:each]:
            photo = read_photo(file)
            yield from ((photo, face) for face in pipeline.find(photo)[:1])
