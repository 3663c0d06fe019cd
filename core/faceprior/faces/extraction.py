"""The features of many photos, on all cores, from the cache where they are known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.random import Generator

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.limits import check_feature_size
from faceprior.data.which_face import WhichFace
from faceprior.faces.cache import Cache, Entry, digest_of
from faceprior.faces.photo import read_content, read_photo
from faceprior.faces.pipeline import Pipeline

NO_FACE = "No face was found. Use a clearer photo, or the aligner 'none' if it is already cropped."

_Wanted = Sequence[int] | None  # the numbers of some faces of a photo, or None for all


class Change(Protocol):
    """Something done to each aligned crop before it is described, such as damage."""

    @property
    def name(self) -> str:
        """The cache goes by it, so it must say all that decides the result."""

    def __call__(self, crop: Array, landmarks: Array, rng: Generator) -> Array:
        """The changed crop. `rng` is seeded by the photo's content."""


@dataclass(frozen=True, eq=False)
class Extraction:
    """One row for each face that was asked for. A row whose face was not found is zero."""

    features: Array  # (n, D) float32
    mirrored: Array  # (n, D)
    lengths: Array  # (n,) of a network's embedding before it became a unit vector; 1 for other features
    found: Array  # (n,) bool
    doubts: Array  # (n,) how many doubts there are about each face
    photos: Array  # (n,) which of the files shows it
    faces: Array  # (n,) which face of that photo it is, from 1 for the most prominent
    faces_in_photo: Array  # (n,) how many that photo has
    boxes: Array  # (n, 4), in the pixels that `read_photo` gives
    landmarks: Array  # (n, 5, 2)
    bounds: Array  # (n,) text: the box as `WhichFace` has it
    digests: Array  # (n,) hashes of the files' content, empty where a file could not be read
    reasons: dict[int, str] = field(default_factory=dict)  # why a row was not found

    @classmethod
    def blank(cls, photos: Array, faces: Array, size: int) -> Self:
        n = len(photos)
        _check_size(n, size)
        features, mirrored = np.zeros((2, n, size), np.float32)
        doubts, faces_in_photo = np.zeros((2, n), int)
        return cls(
            features=features,
            mirrored=mirrored,
            lengths=np.zeros(n, np.float32),
            found=np.zeros(n, bool),
            doubts=doubts,
            photos=photos,
            faces=faces,
            faces_in_photo=faces_in_photo,
            boxes=np.zeros((n, 4)),
            landmarks=np.zeros((n, 5, 2)),
            bounds=np.zeros(n, "U27"),
            digests=np.zeros(n, "U32"),
        )

    def record(self, row: int, digest: str, entry: Entry) -> None:
        self.digests[row], self.faces_in_photo[row] = digest, entry.faces_in_photo
        if entry.reason:
            self.reasons[row] = entry.reason
        else:
            self.features[row], self.mirrored[row] = entry.vectors
            self.found[row], self.doubts[row], self.lengths[row] = True, entry.doubts, entry.length
            self.boxes[row], self.landmarks[row].flat = entry.place[:4], entry.place[4:]
            self.bounds[row] = entry.bounds


def extract(
    files: Sequence[Path],
    pipeline: Pipeline,
    faces: Array | None = None,
    change: Change | None = None,
    bounds: Array | None = None,
) -> Extraction:
    """Describe one face of each file: the most prominent, or the one that `faces` (n,) numbers from 1.

    A row that has `bounds` (n,) gets the face that lies there, whatever its number.
    A bad file gets a reason, and the rest go on. A file may be listed several times, and is read once.
    """
    faces = np.ones(len(files), int) if faces is None else np.asarray(faces)
    which = list(map(WhichFace, faces.tolist(), repeat("") if bounds is None else bounds.tolist()))
    result = Extraction.blank(np.arange(len(files)), faces, sum(pipeline.blocks))
    rows = defaultdict(list)
    for row, file in enumerate(files):
        rows[Path(file)].append(row)
    wanted = {
        file: None if any(which[row].bounds for row in own) else faces[own].tolist()
        for file, own in rows.items()
    }
    for file, digest, entries in _described(wanted, pipeline, change):
        if wanted[file] is None:
            entries = [_picked(which[row], entries, pipeline) for row in rows[file]]
        for row, entry in zip(rows[file], entries, strict=True):
            result.record(row, digest, entry)
    return result


def _picked(face: WhichFace, every: list[Entry], pipeline: Pipeline) -> Entry:
    if every[0].reason:
        return every[0]
    at = face.among([entry.bounds for entry in every])
    return _absent(face, len(every), pipeline) if at is None else every[at]


def _absent(face: WhichFace, count: int, pipeline: Pipeline) -> Entry:
    what = f"face {face.number}. Choose from 1 to {count}"
    if face.bounds:
        what = "face where this one was. Use the aligner that found it"
    return Entry(
        faces_in_photo=count, reason=f"The aligner {pipeline.aligner} finds no {what}." if count else NO_FACE
    )


def extract_all(files: Sequence[Path], pipeline: Pipeline) -> Extraction:
    """Describe every face of each file, in the files' order. A file with none gets one row, with a reason."""
    size, count, known = sum(pipeline.blocks), len(files), {}
    _check_size(count, size)
    for file, digest, entries in _described(dict.fromkeys(map(Path, files)), pipeline, None):
        known[file] = digest, entries
        count += len(entries) - 1
        _check_size(count, size)
    rows = [(n, face) for n, file in enumerate(files) for face in _numbers(len(known[Path(file)][1]))]
    photos, faces = np.array(rows, int).reshape(-1, 2).T
    result = Extraction.blank(photos, faces, size)
    for row, (photo, face) in enumerate(rows):
        digest, entries = known[Path(files[photo])]
        result.record(row, digest, entries[face - 1])
    return result


def _check_size(count: int, size: int) -> None:
    check_feature_size(2 * 4 * count * size, f"The features of {count:,} faces")


def _described(
    wanted: Mapping[Path, _Wanted], pipeline: Pipeline, change: Change | None
) -> Iterator[tuple[Path, str, list[Entry]]]:
    """Each file with its digest and its wanted faces: first those in the cache, then the others."""
    cache = Cache(f"{pipeline.version}; {change.name}" if change else pipeline.version)
    missing = []
    for done, (file, content) in enumerate(map(_with_content, wanted)):
        digest = digest_of(content) if isinstance(content, bytes) else ""
        if digest and (entries := _cached(cache, digest, wanted[file])):
            yield file, digest, entries
        else:
            missing.append(file)
        if done % 16 == 0:
            report("Reading photos", done, len(wanted))
    if not missing:
        return
    items = ((content, wanted[file]) for file, content in map(_with_content, missing))
    with closing(parallel_map(partial(_describe, pipeline, change), items, threads=True)) as work:
        for done, (file, (digest, entries)) in enumerate(zip(missing, work, strict=True), start=1):
            if digest:
                for face, entry in zip(wanted[file] or _numbers(len(entries)), entries, strict=True):
                    cache.put(digest, face, entry)
            yield file, digest, entries
            report("Describing faces", done, len(missing))


def _numbers(count: int) -> range:
    """Of the entries of a photo with this many faces. One with none has an entry too, to say so."""
    return range(1, max(count, 1) + 1)


def _with_content(file: Path) -> tuple[Path, bytes | str]:
    """The file's bytes, or why they cannot be read."""
    try:
        return file, read_content(file)
    except InputError as error:
        return file, str(error)


def _cached(cache: Cache, digest: str, faces: _Wanted) -> list[Entry] | None:
    if faces is None:
        first = cache.get(digest, 1)
        faces = _numbers(first.faces_in_photo if first else 1)
    entries = [entry for face in faces if (entry := cache.get(digest, face))]
    return entries if len(entries) == len(faces) else None


def _describe(
    pipeline: Pipeline, change: Change | None, item: tuple[bytes | str, _Wanted]
) -> tuple[str, list[Entry]]:
    content, wanted = item
    if isinstance(content, str):
        return "", [Entry(reason=content)] * len(wanted or [1])
    digest = digest_of(content)
    try:
        photo = read_photo(content)
    except InputError as error:
        return digest, [Entry(reason=str(error))] * len(wanted or [1])
    faces = pipeline.find(photo)

    def entry(number: int) -> Entry:
        if not 1 <= number <= len(faces):
            return _absent(WhichFace(number), len(faces), pipeline)
        face = faces[number - 1]
        crop = pipeline.crop(photo, face)
        if change:
            crop = change(crop, pipeline.frame.template, np.random.default_rng([int(digest, 16), number]))
        place = (*face.box, *face.landmarks.ravel().tolist())
        return Entry(*pipeline.embed_both_ways(crop), len(face.doubts), place, len(faces), bounds=face.bounds)

    return digest, [entry(number) for number in wanted or _numbers(len(faces))]
