"""Who, in a gallery of known people, is each face in a photo?"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.base.workers import parallel_map
from faceprior.data.dataset import Dataset
from faceprior.data.loading import load_dataset
from faceprior.faces.describing import fallback_note, fell_back
from faceprior.faces.photo import PhotoSource
from faceprior.verification.face_sample import FaceSample, features_of
from faceprior.verification.scoring import as_seen_by, feature_notes, verifier_for
from faceprior.verification.verdict import BOUND
from faceprior.verification.verifier import Verifier
from faceprior.verification.verify import Model, Photos, choose_verifier, photos_in

FEW_PEOPLE, LEAST_COHORT, MOST_STRETCH = 300, 8, 5  # for a gallery that the model was trained on
SHORTLIST = 24  # people whose photos are weighed as a set. The rest hardly count, and their mean will do


@dataclass(frozen=True)
class Candidate:
    """One person of the gallery, against one face.

    Attributes
    ----------
    identity : str
    probability : float
        That the face is this person's.
    log10_lr : float
        Against all of this person's photos together.
    capped : bool
        Whether `log10_lr` stops at the model's cap. `probability` rests on the evidence before the cap.
    row, path : int and str
        This person's closest photo in the gallery.
    """

    identity: str
    probability: float
    log10_lr: float
    capped: bool
    row: int
    path: str


@dataclass(frozen=True)
class Identification:
    """Who one face is. The probabilities start from even odds that the person is in the gallery at all.

    Attributes
    ----------
    photo : str
    face : int
        Which face of the photo, from 1 for the large central one. 0 where none was found.
    box : tuple of float
        Its left, top, width and height, as shares of the photo's size.
    candidates : tuple of Candidate
        The likeliest first.
    none_of_these : float or None
        The probability that it is nobody in the gallery.
    notes : tuple of str
        What the user should know, such as that the evidence is capped, or why there is no answer.
    """

    photo: str
    face: int = 0
    box: tuple[float, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    none_of_these: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def answer(self) -> Candidate | None:
        """The likeliest person, if that is likelier than not, and not for want of others alone."""
        decided = (each for each in self.candidates if each.log10_lr >= BOUND or each.capped)
        return next((each for each in decided if each.probability > 0.5), None)

    @property
    def identity(self) -> str | None:
        return self.answer.identity if self.answer else None

    @property
    def verdict(self) -> str:
        """One of "identified", "none of these", "inconclusive" and "no face"."""
        if self.none_of_these is None:
            return "no face"
        if self.answer:
            return "identified"
        return "none of these" if self.none_of_these > 2 / 3 else "inconclusive"

    def summary(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "identity": self.identity} | asdict(self)


class Gallery:
    """The faces of a dataset's people, ready to be searched by one model.

    Parameters
    ----------
    verifier : Verifier
    dataset : Dataset
        With that model's features. Rows without a face or a name are passed over.
    """

    def __init__(self, verifier: Verifier, dataset: Dataset) -> None:
        assert dataset.found is not None
        rows = np.flatnonzero(dataset.found & (dataset.identities != ""))
        if not len(rows):
            raise InputError(f"{dataset.name} has no face with a name. Give each person a folder.")
        self._verifier, self._paths = verifier, dataset.keys
        self._rows = rows[np.argsort(dataset.identities[rows], kind="stable")]
        self._names, self._starts, self._sizes = np.unique(
            dataset.identities[self._rows], return_index=True, return_counts=True
        )
        self._faces = verifier.prepare(dataset.described)[self._rows]
        self._weights: dict[int, Array] = {}
        trained = np.isin(self._names, verifier.people)
        is_small = trained.sum() >= LEAST_COHORT and len(verifier.people) <= FEW_PEOPLE
        self._memorised = np.repeat(trained & is_small, self._sizes)

    def identify(self, sample: FaceSample, count: int = 5) -> Identification:
        """The `count` likeliest people for one face."""
        verifier, sample = self._verifier, sample.through(self._verifier.pipeline)
        probe = verifier.prepare(features_of([sample]))
        scores = verifier.scorer.compare_matrix(probe.embeddings, self._faces.embeddings)
        if self._memorised.any():
            scores[0, self._memorised] = self._as_if_unseen(scores[0, self._memorised])
        pairs = verifier.from_scores(scores, probe, self._faces, capped=False)[0]
        ratios = np.add.reduceat(pairs, self._starts) / self._sizes
        for person in np.argsort(-np.maximum.reduceat(pairs, self._starts))[: max(count, SHORTLIST)].tolist():
            ratios[person] = pairs[self._photos(person)] @ self._weights_of(person)
        # The cap bounds what a calibration can vouch for, and is often less than the gallery's size.
        odds = np.r_[ratios - np.log10(len(ratios)), 0]
        shares = 10 ** (odds - odds.max())
        shares /= shares.sum()
        candidates = []
        for person in np.argsort(-ratios, kind="stable")[:count].tolist():
            row = int(self._rows[self._starts[person] + pairs[self._photos(person)].argmax()])
            capped = float(np.clip(ratios[person], *verifier.caps))
            name, path = str(self._names[person]), str(self._paths[row])
            candidates.append(
                Candidate(name, float(shares[person]), capped, capped in verifier.caps, row, path)
            )
        notes = verifier.photo_evidence("A", probe, [sample.name])[0].notes(sample.face.doubts)
        likeliest = self._faces[self._photos(int(np.argmax(ratios)))]
        if verifier.worth(likeliest)[1].all():
            notes.append(f"The gallery has only weak photos of {candidates[0].identity}. Add a clearer one.")
        if candidates[0].log10_lr == verifier.caps[1]:
            notes.append(
                f"The evidence is capped: {verifier.calibration.people:,} held-out people can confirm a "
                f"ratio of {10 ** verifier.caps[1]:,.0f} at most. The probability goes beyond that."
            )
        box = np.divide(sample.face.box, sample.photo.pixels.shape[1::-1] * 2).tolist()
        return Identification(
            sample.name, sample.chosen + 1, tuple(box), tuple(candidates), float(shares[-1]), tuple(notes)
        )

    def _as_if_unseen(self, scores: Array) -> Array:
        """A model of few people fits its own photos so closely that every new photo scores flat against them.

        Nearly all of those photos are of strangers, so their scores are stretched to spread as strangers' do.
        """
        low, middle, high = np.quantile(scores, [0.16, 0.5, 0.84])
        centre, deviation = self._verifier.stranger_scores
        stretch = np.clip(2 * deviation / max(high - low, 1e-12), 1, MOST_STRETCH)
        return centre + stretch * (scores - middle) if stretch > 1 else scores

    def _photos(self, person: int) -> slice:
        return slice(self._starts[person], self._starts[person] + self._sizes[person])

    def _weights_of(self, person: int) -> Array:
        if person not in self._weights:
            faces = self._faces[self._photos(person)]
            alike = self._memorised[self._starts[person]]  # their scores among themselves mean nothing
            self._weights[person] = (
                np.full(len(faces), 1 / len(faces)) if alike else self._verifier.weigh(faces)[0]
            )
        return self._weights[person]


def identify(
    gallery: Dataset | str | Path,
    photos: Photos,
    *,
    model: Model | None = None,
    features: str | None = None,
    aligner: str | None = None,
    count: int = 5,
) -> list[Identification]:
    """Who, in a gallery, is each face in some photos?

    Parameters
    ----------
    gallery : path or Dataset
        Named people, in any form that a dataset can have. One photo of each is enough.
    photos : path, array, Pillow image, or a list of these
        A folder stands for the photos in it.
    model, features, aligner
        As for `verify`.
    count : int
        How many candidates to keep for each face.

    Returns
    -------
    list of Identification
        One for each face, in the order of the photos. A photo without a face gets one that says so.

    Raises
    ------
    InputError
        Where the gallery cannot be used, or no photo shows a face.
    """
    sources = photos_in(photos)
    if not sources or count < 1:
        raise InputError("Identifying needs at least one photo, and a count of at least 1.")
    dataset = gallery if isinstance(gallery, Dataset) else load_dataset(gallery, purpose="identify")
    verifier = choose_verifier(verifier_for(dataset, model, features, aligner), None, None)
    notes = feature_notes(verifier, dataset)
    if model is None and dataset.features is None and fell_back(features, aligner):
        notes.append(fallback_note())
    known, pipeline = Gallery(verifier, as_seen_by(verifier, dataset)), verifier.pipeline

    def faces_in(item: tuple[int, PhotoSource]) -> Sequence[FaceSample] | Identification:
        number, source = item
        label = str(source) if isinstance(source, str | PathLike) else f"photo {number}"
        try:
            return FaceSample.read(source, pipeline, label=label).everyone()
        except InputError as error:
            return Identification(label, notes=(str(error),))

    results: list[Identification] = []
    with closing(parallel_map(faces_in, enumerate(sources, 1), threads=True)) as reading:
        for done, seen in enumerate(reading):
            report("Identifying", done, len(sources))
            results += (
                [seen] if isinstance(seen, Identification) else [known.identify(s, count) for s in seen]
            )
    if not any(result.face for result in results):
        raise InputError(results[0].notes[0])
    return [replace(result, notes=(*notes, *result.notes)) for result in results]
