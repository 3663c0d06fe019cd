"""Whether labels that were guessed agree with the faces."""

import numpy as np

from faceprior.base.arrays import Array
from faceprior.data.audit.neighbours import centred_directions
from faceprior.data.dataset import Dataset
from faceprior.data.layout import Unclear, Unlabelled
from faceprior.data.people.choosing import offer, readings
from faceprior.data.people.reading import Reading, distinct

_FACES, _EACH = 600, 12  # the faces that are compared, and the most of one person
_ENOUGH_PAIRS = 10  # matched ones; with fewer, the faces cannot contradict anything


def check_labels(dataset: Dataset) -> None:
    """Refuse to train or test on faces without labels, or on guessed labels that the faces contradict."""
    if nameless := int((dataset.identities == "").sum()):
        raise Unlabelled(
            f"{nameless:,} of the {len(dataset):,} faces in {dataset.name} have no identity. "
            "Name them in a labels.csv, which 'faceprior group' can write."
        )
    if not dataset.guessed or agrees(dataset, dataset.identities):
        return
    guess = Reading(dataset.guessed, dataset.identities.tolist())
    others = distinct([guess, *(reading for reading in readings(dataset) if reading.is_plausible)])[1:]
    others.sort(key=lambda other: -likeness(dataset, np.array(other.values))[0])
    remedy = f"Who is who? It could be {offer(others)}" if others else "Name the people in a labels.csv."
    raise Unclear(
        f"The faces in {dataset.name} do not agree with the labels from {guess}: those with one label are "
        f'hardly more alike than others. {remedy} If the labels are right, give --identity "{guess.name}".'
    )


def agrees(dataset: Dataset, labels: Array) -> bool:
    """Whether faces with one label are more alike than others, as they are even with weak features.

    Light and pose can hide that from most pairs, while nearest neighbours still show it. The bounds lie
    between what right labels give with raw pixels, and what sessions and shuffled labels give.
    """
    auc, nearest, people = likeness(dataset, labels)
    return auc >= (0.56 if people >= 20 else 0.6) or (people >= 5 and nearest >= 0.2 + 2 / people)


def likeness(dataset: Dataset, labels: Array) -> tuple[float, float, int]:
    """On a sample: the cosine's AUC, the share whose nearest face has their label, and the labels' count."""
    rows = _sample(labels, (labels != "") & (True if dataset.found is None else dataset.found))
    people = np.unique(labels[rows], return_inverse=True)[1]
    same, once = people[:, None] == people, np.tri(len(rows), k=-1, dtype=bool)
    if (same & once).sum() < _ENOUGH_PAIRS or same.all():
        return 1, 1, 0
    faces = centred_directions(dataset.described.vectors[rows])
    cosines = faces @ faces.T
    mismatched = np.sort(cosines[~same & once])
    auc = np.searchsorted(mismatched, cosines[same & once]).mean() / len(mismatched)
    np.fill_diagonal(cosines, -np.inf)
    return float(auc), float((people[cosines.argmax(axis=1)] == people).mean()), int(people.max()) + 1


def _sample(labels: Array, usable: Array) -> Array:
    """Rows of some of the people who have several."""
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(usable))
    _, people, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    groups = np.split(rows[np.argsort(people, kind="stable")], np.cumsum(sizes)[:-1])
    chosen = [groups[person][:_EACH] for person in random.permutation(np.flatnonzero(sizes > 1))[:_FACES]]
    return np.concatenate([rows[:0], *chosen])[:_FACES]
