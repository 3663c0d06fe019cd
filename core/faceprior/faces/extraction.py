"""The features of many photos, on all cores, from the cache where they are known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.limits import check_feature_size
from faceprior.data.which_face import WhichFace
from faceprior.faces.cache import Cache, Entry, digest_of
from faceprior.faces.face import BLURRED, Face
from faceprior.faces.photo import read_content, read_photo
from faceprior.faces.pipeline import Pipeline

NO_FACE = "No face was found. Use a clearer photo, or the aligner 'none' if it is already cropped."

_Wanted = Sequence[int] | None  # the numbers of some faces of a photo, or None for all


class _Job(NamedTuple):
    content: bytes | str  # of a photo's file, or why it cannot be read
    wanted: _Wanted
    known: list[Entry] | None  # those faces without the change, which need not be found again


class Change(Protocol):
    """Something done to each aligned crop before it is described, such as damage."""

    @property
    def name(self) -> str:
        """The cache goes by it, so it must say all that decides the result."""

    def __call__(self, crop: Array, landmarks: Array, rng: Generator) -> Array:
        """The changed crop. `rng` is seeded by the photo's content."""


class Extraction:
    """One row for each face that was asked for. A row whose face was not found is zero."""

    def __init__(self, photos: Array, faces: Array, size: int) -> None:
        n = len(photos)
        _check_size(n, size)
        self.photos = photos  # which of the files shows it
        self.faces = faces  # which face of that photo it is, from 1 for the most prominent
        self.faces_in_photo = np.zeros(n, int)  # how many that photo has
        self.features, self.mirrored = np.zeros((2, n, size), np.float32)
        self.lengths = np.zeros(n, np.float32)  # of an embedding before it became a unit vector; else 1
        self.found = np.zeros(n, bool)
        self.doubts = np.zeros(n, int)  # how many doubts there are about each face
        self.blurred = np.zeros(n, bool)
        self.boxes = np.zeros((n, 4))  # in the pixels that `read_photo` gives
        self.landmarks = np.zeros((n, 5, 2))
        self.bounds = np.zeros(n, "U27")  # the box as `WhichFace` has it
        self.reasons: dict[int, str] = {}  # why a row was not found

    def record(self, row: int, entry: Entry) -> None:
        self.faces_in_photo[row] = entry.faces_in_photo
        if entry.reason:
            self.reasons[row] = entry.reason
        else:
            self.features[row], self.mirrored[row] = entry.vectors
            self.found[row], self.lengths[row] = True, entry.length
            self.doubts[row], self.blurred[row] = len(entry.doubts), BLURRED in entry.doubts
            face = entry.face
            self.boxes[row], self.landmarks[row], self.bounds[row] = face.box, face.landmarks, face.bounds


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
    result = Extraction(np.arange(len(files)), faces, sum(pipeline.blocks))
    rows = defaultdict(list)
    for row, file in enumerate(files):
        rows[Path(file)].append(row)
    wanted = {
        file: None if any(which[row].bounds for row in own) else faces[own].tolist()
        for file, own in rows.items()
    }
    for file, entries in _described(wanted, pipeline, change):
        if wanted[file] is None:
            entries = [_picked(which[row], entries, pipeline) for row in rows[file]]
        for row, entry in zip(rows[file], entries, strict=True):
            result.record(row, entry)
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
    for file, entries in _described(dict.fromkeys(map(Path, files)), pipeline, None):
        known[file] = entries
        count += len(entries) - 1
        _check_size(count, size)
    rows = [(n, face) for n, file in enumerate(files) for face in _numbers(len(known[Path(file)]))]
    photos, faces = np.array(rows, int).reshape(-1, 2).T
    result = Extraction(photos, faces, size)
    for row, (photo, face) in enumerate(rows):
        result.record(row, known[Path(files[photo])][face - 1])
    return result


def _check_size(count: int, size: int) -> None:
    check_feature_size(2 * 4 * count * size, f"The features of {count:,} faces")


def _described(
    wanted: Mapping[Path, _Wanted], pipeline: Pipeline, change: Change | None
) -> Iterator[tuple[Path, list[Entry]]]:
    """Each file with its wanted faces: first those in the cache, then the others."""
    cache = Cache(f"{pipeline.version}; {change.name}" if change else pipeline.version)
    missing = []
    for done, file in enumerate(wanted):
        if entries := _cached(cache, _content(file), wanted[file]):
            yield file, entries
        else:
            missing.append(file)
        if done % 16 == 0:
            report("Reading photos", done, len(wanted))
    if not missing:
        return
    unchanged = Cache(pipeline.version)

    def job(file: Path) -> _Job:
        content = _content(file)
        known = _cached(unchanged, content, wanted[file]) if change else None
        return _Job(content, wanted[file], known)

    describe = partial(_describe, pipeline, change)
    with closing(parallel_map(describe, map(job, missing), threads=True)) as work:
        for done, (file, (digest, entries)) in enumerate(zip(missing, work, strict=True), start=1):
            if digest:
                for face, entry in zip(wanted[file] or _numbers(len(entries)), entries, strict=True):
                    cache.put(digest, face, entry)
            yield file, entries
            report("Describing faces", done, len(missing))


def _numbers(count: int) -> range:
    """Of the entries of a photo with this many faces. One with none has an entry too, to say so."""
    return range(1, max(count, 1) + 1)


def _content(file: Path) -> bytes | str:
    """The file's bytes, or why they cannot be read."""
    try:
        return read_content(file)
    except InputError as error:
        return str(error)


def _cached(cache: Cache, content: bytes | str, faces: _Wanted) -> list[Entry] | None:
    if isinstance(content, str):
        return None
    digest = digest_of(content)
    if faces is None:
        first = cache.get(digest, 1)
        faces = _numbers(first.faces_in_photo if first else 1)
    entries = [entry for face in faces if (entry := cache.get(digest, face))]
    return entries if len(entries) == len(faces) else None


def _describe(pipeline: Pipeline, change: Change | None, job: _Job) -> tuple[str, list[Entry]]:
    content, wanted, known = job
    if isinstance(content, str):
        return "", [Entry(reason=content)] * len(wanted or [1])
    digest = digest_of(content)
    try:
        photo = read_photo(content)
    except InputError as error:
        return digest, [Entry(reason=str(error))] * len(wanted or [1])

    def described(number: int, entry: Entry) -> Entry:
        if entry.reason:
            return entry
        crop = pipeline.crop(photo, entry.face)
        if change:
            crop = change(crop, pipeline.frame.template, np.random.default_rng([int(digest, 16), number]))
            if BLURRED not in entry.doubts and pipeline.is_blurred(crop):
                entry = replace(entry, doubts=(*entry.doubts, BLURRED))
        vectors, length = pipeline.embed_both_ways(crop)
        return replace(entry, vectors=vectors, length=length)

    entries = known or _located(pipeline.find(photo), wanted, pipeline)
    return digest, list(map(described, wanted or _numbers(len(entries)), entries))


def _located(faces: list[Face], wanted: _Wanted, pipeline: Pipeline) -> list[Entry]:
    """Entries that still lack their features."""
    return [
        Entry.of(faces[number - 1], len(faces))
        if 1 <= number <= len(faces)
        else _absent(WhichFace(number), len(faces), pipeline)
        for number in wanted or _numbers(len(faces))
    ]
