"""Features on disk, by the photo's content and the pipeline's version.

An entry is one file that carries its own checksum. A kill, a full disk or a second copy of FacePrior
can at worst leave one that fails the check, and that photo is described again.
"""

import hashlib
import json
import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.files import cache_folder

_SPARE_BYTES = 10**9  # the cache never takes the last of the disk


@dataclass(frozen=True, eq=False)
class Entry:
    """`vectors` (2, D) describe a face and its mirror image. Where there is no face, `reason` says why."""

    vectors: Array
    doubts: int = 0
    reason: str = ""

    @classmethod
    def failure(cls, reason: str) -> "Entry":
        return cls(np.empty((2, 0), np.float32), reason=reason)


class Cache:
    def __init__(self, version: str) -> None:
        self.folder = cache_folder() / "features" / digest_of(version.encode())[:16]

    def get(self, digest: str) -> Entry | None:
        try:
            content = (self.folder / digest).read_bytes()
        except OSError:
            return None
        body = memoryview(content)[4:]
        if not body or content[:4] != _checksum(body):
            return None
        start = content.index(b"\n", 4) + 1
        return Entry(
            np.frombuffer(content, "<f4", offset=start).reshape(2, -1), *json.loads(content[4:start])
        )

    def put(self, digest: str, entry: Entry) -> None:
        """Keep an entry, where the disk allows."""
        body = (
            json.dumps([entry.doubts, entry.reason]).encode() + b"\n" + entry.vectors.astype("<f4").tobytes()
        )
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if shutil.disk_usage(self.folder).free > _SPARE_BYTES:
                (self.folder / digest).write_bytes(_checksum(body) + body)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(4)
