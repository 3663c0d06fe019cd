"""The container of model and study files: a zip of NumPy arrays and one JSON document, never a pickle."""

import hashlib
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import replacing

DOCUMENT = "faceprior.json"
MAX_DOCUMENT_BYTES = 32 * 2**20
MAX_DOCUMENT_VALUES = 2_000_000  # since each takes tens of bytes of memory, however short its text
_FREE_BYTES, _MAX_EXPANSION = 128 * 2**20, 50  # a file may unpack to this much, plus so many times its size
_MANY, _LONG = 1024, 2000  # rows of a matrix


class ArchiveWriter:
    """Sets a document's arrays aside, named by content so that each is kept once.

    `compact` rounds the large matrices, which leaves about a third of the size.
    """

    def __init__(self, path: str | Path, compact: bool = False) -> None:
        self.folder = Path(path).resolve().parent
        self._path, self._compact = path, compact
        self._arrays: dict[str, Array] = {}

    def reference(self, array: Array) -> dict[str, Any]:
        """What stands for `array` in the document."""
        if array.dtype != np.float32 or array.ndim < 2 or not array.any():
            return self._added(array)
        each = 0 if array.ndim == 2 else (-2, -1)  # column, or matrix: symmetric ones must stay so
        peaks = np.abs(array).max(axis=each, keepdims=True).clip(1e-30)
        if self._compact and (integers := _rounding_for(array)):
            steps = peaks / np.iinfo(integers).max
        else:  # models keep their long axes on this grid, so nothing is lost
            integers, steps = (
                np.int16,
                np.exp2(np.ceil(np.log2(peaks.astype(float) / 32767))).astype(np.float32),
            )
            if len(array) <= _MANY or not np.array_equal(np.rint(array / steps) * steps, array):
                return self._added(array)
        return {"rounded": self._added(np.rint(array / steps).astype(integers)), "steps": self._added(steps)}

    def write(self, document: dict[str, Any]) -> None:
        """The old file stays until the new one is whole."""
        text = json.dumps(document).encode()
        if len(text) > MAX_DOCUMENT_BYTES or _has_too_many_values(text):
            raise InputError(f"There is too much to keep in {self._path}. Remove some runs, and save again.")
        packs_text = sum(a.nbytes for a in self._arrays.values() if a.dtype.kind == "U") < _FREE_BYTES // 2
        with replacing(self._path) as draft, zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(DOCUMENT, text, zipfile.ZIP_DEFLATED)
            for name, array in self._arrays.items():
                packed = packs_text and array.dtype.kind == "U"
                archive.compression = zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED
                with archive.open(name, "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)

    def _added(self, array: Array) -> dict[str, str]:
        digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode())
        digest.update(array.ravel().view(np.uint8).data)
        name = f"{digest.hexdigest()[:24]}.npy"
        self._arrays[name] = array
        return {"array": name}


class ArchiveReader:
    """Unpacks nothing until the sizes are seen to be those of a real file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.folder = Path(str(archive.filename)).resolve().parent
        self._archive = archive
        self._arrays: dict[str, Array] = {}
        members = archive.infolist()
        packed, unpacked = sum(m.compress_size for m in members), sum(m.file_size for m in members)
        too_long = archive.getinfo(DOCUMENT).file_size > MAX_DOCUMENT_BYTES
        if too_long or unpacked > _FREE_BYTES + _MAX_EXPANSION * packed:
            raise InputError(
                f"{archive.filename} would unpack to {unpacked / 1e6:,.0f} MB, far more than a model or "
                "study of its size holds. Get it again from whoever made it."
            )

    def document(self) -> Any:
        with self._archive.open(DOCUMENT) as member:
            text = member.read(MAX_DOCUMENT_BYTES)
        if _has_too_many_values(text):
            raise ValueError("No real file has so many values.")
        return json.loads(text)

    def array(self, reference: Any) -> Array:
        """The array that `ArchiveWriter.reference` stood for."""
        match reference:
            case {"rounded": {"array": str(levels)}, "steps": {"array": str(steps)}}:
                whole = self._member(levels)
                return whole * np.broadcast_to(self._member(steps), whole.shape)
            case {"array": str(name)}:
                return self._member(name)
        raise ValueError("it should name an array")

    def _member(self, name: str) -> Array:
        if name not in self._arrays:
            with self._archive.open(name) as member:
                np.lib.format.read_magic(member)
                shape, _, dtype = np.lib.format.read_array_header_1_0(member)
                if math.prod(shape) * max(dtype.itemsize, 1) > self._archive.getinfo(name).file_size:
                    raise ValueError("its array is cut short")
                member.seek(0)
                self._arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
        return self._arrays[name]


def _has_too_many_values(text: bytes) -> bool:
    return sum(map(text.count, b",[{")) > MAX_DOCUMENT_VALUES


def _rounding_for(array: Array) -> type[np.signedinteger] | None:
    """8 bits for a projection from long features, where errors average out; 16 for a stack of matrices."""
    if array.dtype != np.float32 or array.ndim < 2 or array.shape[-1] < 32:
        return None
    return np.int16 if array.ndim > 2 else np.int8 if len(array) > _LONG else None
