"""Described faces on disk, by the photo's content and the pipeline's version.

An entry is one file that carries its own checksum. A kill, a full disk or a second copy of FacePrior
can at worst leave one that fails the check, and that face is described again.
"""

import hashlib
import json
import shutil
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.files import cache_folder
from faceprior.faces.face import Face

_FORMAT = 4  # raise it with any change to an entry, or to how photos are decoded
_SPARE_BYTES = 10**9  # the cache never takes the last of the disk


@dataclass(frozen=True, eq=False)
class Entry:
    """One face of a photo, described; or the `reason` why there is no such face."""

    vectors: Array = field(default_factory=lambda: np.empty((2, 0), np.float32))  # of it and its mirror image
    length: float = 0
    doubts: Sequence[str] = ()
    place: tuple[float, ...] = ()  # its box and its landmarks, 14 numbers
    faces_in_photo: int = 0
    reason: str = ""
    bounds: str = ""

    @classmethod
    def of(cls, face: Face, faces_in_photo: int) -> Self:
        place = (*face.box, *face.landmarks.ravel().tolist())
        return cls(doubts=face.doubts, place=place, faces_in_photo=faces_in_photo, bounds=face.bounds)

    @property
    def face(self) -> Face:
        x, y, width, height, *landmarks = self.place
        return Face((x, y, width, height), np.reshape(landmarks, (5, 2)), tuple(self.doubts), self.bounds)


class Cache:
    def __init__(self, version: str) -> None:
        self.folder = cache_folder() / "features" / digest_of(f"{_FORMAT} {version}".encode())[:16]

    def get(self, digest: str, face: int) -> Entry | None:
        try:
            content = (self.folder / f"{digest}-{face}").read_bytes()
        except OSError:
            return None
        body = memoryview(content)[4:]
        if not body or content[:4] != _checksum(body):
            return None
        start = content.index(b"\n", 4) + 1
        return Entry(
            np.frombuffer(content, "<f4", offset=start).reshape(2, -1), *json.loads(content[4:start])
        )

    def put(self, digest: str, face: int, entry: Entry) -> None:
        """Keep an entry, where the disk allows."""
        vectors, *header = vars(entry).values()
        body = json.dumps(header).encode() + b"\n" + vectors.astype("<f4").tobytes()
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if shutil.disk_usage(self.folder).free > _SPARE_BYTES:
                (self.folder / f"{digest}-{face}").write_bytes(_checksum(body) + body)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(4)
