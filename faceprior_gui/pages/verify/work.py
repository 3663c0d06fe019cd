"""The verify page's jobs: from photos to faces, verdicts and opinions. Nothing here touches a widget."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.dataset import Dataset
from faceprior.data.which_face import WhichFace
from faceprior.faces.describing import pipeline_at_hand
from faceprior.faces.photo import WORKING_SIDE, Photo, read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior.verification.face_sample import FaceSample, features_of
from faceprior.verification.scoring import feature_notes
from faceprior.verification.verdict import PhotoEvidence, Verdict
from faceprior.verification.verifier import Verifier
from faceprior.verification.verify import shipped_prior
from faceprior_gui.thumbnails import png_bytes
from faceprior_gui.widgets.photo import Seen

NO_VERDICT = "No verdict"  # picking that model tells why
FEW, SMALL_SIDE = 24, 500  # more photos than this are kept at a smaller size
CROPPED = 0.5  # the least share of its photo's width that a face fills, if it is already cropped


@dataclass(frozen=True, eq=False)
class Shot:
    """A photo that the user gave. `row` is its row in the dataset, if it has one."""

    name: str
    source: Path | QImage
    row: int | None = None
    person: str = ""  # who the dataset or the photo's folder says it is
    face: WhichFace = field(default_factory=WhichFace)  # the one that its row means


@dataclass(frozen=True, eq=False)
class Sight:
    """What was seen in a shot. Without a sample, `problem` says why."""

    shot: Shot
    photo: Photo | None = None
    seen: Seen = field(default_factory=Seen)
    sample: FaceSample | None = None
    problem: str = ""


Sides = Sequence[Sequence[Shot]]  # the photos of A, and those of B


@dataclass(frozen=True, eq=False)
class Answer:
    verifier: Verifier
    sights: tuple[tuple[Sight, ...], ...]  # of each side
    verdict: Verdict | None = None
    evidence: Mapping[Shot, PhotoEvidence] = field(default_factory=dict)

    @property
    def samples(self) -> list[list[FaceSample]]:
        return [[sight.sample for sight in side if sight.sample] for side in self.sights]

    @property
    def has_photos(self) -> bool:
        """On both sides. Another model may then find a face where this one found none."""
        return all(any(sight.photo for sight in side) for side in self.sights)

    @property
    def problems(self) -> list[str]:
        return [sight.problem for side in self.sights for sight in side if sight.problem]


def model_or_shipped(verifier: Verifier | None) -> Verifier:
    return verifier or shipped_prior(pipeline_at_hand())


def answer(chosen: Verifier | None, sides: Sides, faces: Mapping[Shot, int], before: Answer | None) -> Answer:
    """The verdict of `chosen`, or of the shipped prior. What was seen `before` is not worked out again."""
    seen = {sight.shot: sight for side in (before.sights if before else ()) for sight in side}
    shots = [shot for side in sides for shot in side]
    verifier, size = model_or_shipped(chosen), WORKING_SIDE if len(shots) <= FEW else SMALL_SIDE

    def look(shot: Shot) -> Sight:
        return _look(seen.get(shot) or _read(shot, size), verifier, faces.get(shot))

    with closing(parallel_map(look, shots, threads=True)) as looking:
        for done, sight in enumerate(looking):
            report("Describing faces", done, len(shots))
            seen[sight.shot] = sight
    result = Answer(verifier, tuple(tuple(seen[shot] for shot in side) for side in sides))
    evidence: dict[Shot, PhotoEvidence] = {}
    for letter, sights, samples in zip("AB", result.sights, result.samples, strict=True):
        if samples:
            prepared, names = verifier.prepare(features_of(samples)), [each.name for each in samples]
            usable = [sight.shot for sight in sights if sight.sample]
            evidence |= dict(zip(usable, verifier.photo_evidence(letter, prepared, names), strict=True))
    verdict = verifier.compare(*result.samples) if all(result.samples) else None
    return replace(result, verdict=verdict, evidence=evidence)


def answer_from_features(verifier: Verifier, sides: Sides, dataset: Dataset) -> Answer:
    """The verdict on rows of a feature file, which has no photos."""
    assert dataset.found is not None
    found, notes = dataset.found, feature_notes(verifier, dataset)

    def sight(shot: Shot) -> Sight:
        problem = "" if found[shot.row] else f"{shot.name} has no features. Pick another row."
        return Sight(shot, problem=problem)

    result = Answer(verifier, tuple(tuple(map(sight, side)) for side in sides))
    if result.problems:
        return result
    a, b = (dataset.described.subset(np.array([shot.row for shot in side])) for side in sides)
    names_a, names_b = ([shot.name for shot in side] for side in sides)
    verdict = verifier.judge(a, b, names=(names_a, names_b))
    evidence = dict(zip([*sides[0], *sides[1]], verdict.photos, strict=True))
    return replace(result, verdict=replace(verdict, notes=(*notes, *verdict.notes)), evidence=evidence)


def second_opinions(
    given: Answer,
    models: Mapping[str, Verifier | None],
    dataset: Dataset | None,
    show: Callable[[tuple[str, Verdict | str]], None],
) -> None:
    """`show` gets each model's name with its verdict, or with `NO_VERDICT`."""
    sides, latest = [[sight.shot for sight in side] for side in given.sights], given
    for name, model in models.items():
        report("Asking the other models")
        try:
            if given.has_photos:
                other = answer(model, sides, {}, latest)
                latest = other if not other.problems else latest
                show((name, other.verdict or NO_VERDICT))
            elif model and dataset:
                show((name, answer_from_features(model, sides, dataset).verdict or ""))
        except InputError:
            show((name, NO_VERDICT))


def held_out_pair(dataset: Dataset, rows: Array, number: int) -> tuple[int, int] | None:
    """A pair from `rows`: of one person for an even `number`, and of two for an odd one."""
    rows = np.random.default_rng(number).permutation(
        rows if dataset.found is None else rows[dataset.found[rows]]
    )
    people = dataset.identities[rows]
    for first in range(min(len(rows), 200)):
        partners = rows[((people == people[first]) == (number % 2 == 0)) & (rows != rows[first])]
        if len(partners):
            return int(rows[first]), int(partners[0])
    return None


def _read(shot: Shot, size: int) -> Sight:
    try:
        photo = read_photo(shot.source if isinstance(shot.source, Path) else png_bytes(shot.source), size)
    except InputError as error:
        return Sight(shot, problem=str(error).replace(str(shot.source), shot.name))
    return Sight(shot, photo, Seen.of(photo))


def _look(sight: Sight, verifier: Verifier, face: int | None) -> Sight:
    """The sight through this model's pipeline: of face number `face`, or else of the same face as before."""
    pipeline, sample = verifier.pipeline, sight.sample
    if sight.photo is None:
        return sight
    try:
        if pipeline.aligner == "none" and sight.shot.row is None:
            _check_cropped(sight.photo, sight.shot.name)
        if sample and face is not None:
            sample = sample.choose(face)
        if sample and (sample.chosen or sample.pipeline.aligner == pipeline.aligner):
            sample = sample.through(pipeline)
        else:
            sample = _own_face(sight.photo, sight.shot, pipeline)
    except InputError as error:
        return replace(sight, sample=None, problem=str(error))
    return replace(sight, sample=sample, problem="")


def _own_face(photo: Photo, shot: Shot, pipeline: Pipeline) -> FaceSample:
    first = FaceSample.of(photo, shot.name, pipeline)
    if (at := shot.face.among([face.bounds for face in first.faces])) is None:
        raise InputError(f"The aligner {pipeline.aligner} misses this face in {shot.name}. Use another.")
    return first.choose(at) if at else first


def _check_cropped(photo: Photo, name: str) -> None:
    """A model without an aligner would take a whole scene for a face."""
    face = FaceSample.of(photo, name, pipeline_at_hand("pixels")).face
    if face.box[2] < CROPPED * photo.pixels.shape[1]:
        raise InputError(f"This model takes cropped faces, and {name} is not one. Choose the shipped prior.")
