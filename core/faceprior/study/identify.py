"""Who, in a dataset, is the person in a photo?"""

from dataclasses import dataclass

import numpy as np

from faceprior.base.steps import Steps
from faceprior.evaluation.scoring import embed
from faceprior.study.portrait import Portrait
from faceprior.study.study import Study
from faceprior.study.verifier import Verifier


@dataclass(frozen=True)
class Candidate:
    identity: str
    row: int  # this person's closest image
    log10_lr: float  # against that image
    probability: float


@dataclass(frozen=True)
class Identification:
    """The probabilities start from even odds that the person is in the dataset at all."""

    candidates: list[Candidate]  # the closest first
    none_of_these: float

    @property
    def answer(self) -> Candidate | None:
        return self.candidates[0] if self.candidates[0].probability > self.none_of_these else None


def identify(verifier: Verifier, probe: Portrait, study: Study, count: int = 5) -> Steps[Identification]:
    """The `count` closest people."""
    probe = probe.through(verifier.pipeline)
    gallery = yield from study.gallery(verifier)
    assert gallery.found is not None
    faces = yield from embed(verifier.scorer, gallery, np.flatnonzero(gallery.found))
    scores = verifier.scorer.compare_matrix(verifier.scorer.embed(probe.features), faces.vectors)[0]
    log10_lr = verifier.calibrated(scores, len(probe.face.doubts))
    ratios = np.bincount(faces.people, 10**log10_lr) / np.bincount(faces.people)  # each person's mean
    odds = ratios / len(ratios)
    ranked = np.argsort(-scores, kind="stable")
    closest = ranked[np.unique(faces.people[ranked], return_index=True)[1]]
    best = closest[np.lexsort((-scores[closest], -odds))[:count]]
    candidates = [
        Candidate(
            str(gallery.identities[faces.rows[i]]),
            int(faces.rows[i]),
            float(log10_lr[i]),
            float(odds[faces.people[i]] / (1 + odds.sum())),
        )
        for i in best
    ]
    return Identification(candidates, 1 - sum(candidate.probability for candidate in candidates))
