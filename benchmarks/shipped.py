"""The shipped priors on the people of CFP, whom they have never seen: the first tables of their model card.

python -m benchmarks.shipped [FEATURES-ALIGNER ...]
"""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from benchmarks.harness import DATA
from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset, FeatureSet
from faceprior.data.loading import load_dataset
from faceprior.evaluation.metrics.rates import Curve, cllr
from faceprior.faces.damage import Damage, Setting
from faceprior.faces.describing import described_by
from faceprior.faces.pipeline import Pipeline
from faceprior.verification.quality.samples import Sample, Sitting, in_settings
from faceprior.verification.verdict import BOUND
from faceprior.verification.verifier import Verifier
from faceprior.verification.verify import shipped_prior

PRIORS = ("sface-yunet", "compact-builtin")
COLUMNS = ["EER", "Cllr", "Two people `same`", "One person `different`", "Decided rightly"]


@dataclass(frozen=True)
class Answers:
    """The ratios of some pairs."""

    log10_lr: Array
    same: Array

    @classmethod
    def of(cls, verifier: Verifier, a: Sample, b: Sample) -> Self:
        """Of every pair of two different photos."""
        ratios = verifier.log10_lr_matrix(*(verifier.prepare(features(side)) for side in (a, b)))
        paired = a.rows[:, None] != b.rows
        return cls(ratios[paired], (a.people[:, None] == b.people)[paired])

    @property
    def cllr(self) -> float:
        return cllr(self.log10_lr, self.same)

    def cells(self) -> list[str]:
        one, two = self.log10_lr[self.same], self.log10_lr[~self.same]
        right = (np.mean(one >= BOUND) + np.mean(two <= -BOUND)) / 2
        wrong = f"{np.mean(two >= BOUND):.2%}", f"{np.mean(one <= -BOUND):.2%}"
        return [f"{Curve.of(one, two).eer():.1%}", f"{self.cllr:.3f}", *wrong, f"{right:.1%}"]


def features(sample: Sample) -> FeatureSet:
    return FeatureSet(sample.vectors, lengths=sample.lengths, blurred=sample.blurred)


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'| --- ' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def first_of_each(dataset: Dataset, kept: Array, count: int) -> Array:
    rows = np.flatnonzero(kept)
    return np.concatenate(
        [rows[dataset.identities[rows] == n][:count] for n in np.unique(dataset.identities)]
    )


@cache
def cfp(pipeline: Pipeline) -> Dataset:
    return described_by(load_dataset(DATA / "cfp"), pipeline)


def cfp_faces(pipeline: Pipeline, pose: str, count: int = 10) -> Sample:
    faces = cfp(pipeline)
    return Sample.of(faces, first_of_each(faces, (faces.conditions["pose"] == pose) & faces.found, count))


@cache
def damaged(pipeline: Pipeline, kind: str) -> Sample:
    """Three frontal photos of each person, all in one setting."""
    rows, setting = cfp_faces(pipeline, "frontal", 3).rows, Setting((Damage(kind),))
    return in_settings(cfp(pipeline), pipeline, [Sitting(setting, part) for part in np.array_split(rows, 64)])


@cache
def lfw_faces(pipeline: Pipeline) -> Sample:
    lfw = load_dataset(DATA / "lfw")
    theirs = np.isin(lfw.identities, cfp(pipeline).identities)
    faces = described_by(lfw.subset(first_of_each(lfw, theirs, 5)), pipeline)
    return Sample.of(faces, np.flatnonzero(np.asarray(faces.found)))


def as_they_are(pipeline: Pipeline) -> Iterable[list[str]]:
    frontal, profile = (cfp_faces(pipeline, pose) for pose in ("frontal", "profile"))
    lfw = lfw_faces(pipeline)
    for title, a, b in (
        ("CFP, frontal", frontal, frontal),
        ("CFP, frontal against profile", frontal, profile),
        ("CFP, both in profile", profile, profile),
        ("LFW's photos of those people", lfw, lfw),
    ):
        yield [title, f"{len(b):,}", *Answers.of(shipped_prior(pipeline), a, b).cells()]


def in_sets(pipeline: Pipeline) -> Iterable[list[str]]:
    """Each person's three damaged photos, against each of two other photos."""
    verifier, clean = shipped_prior(pipeline), cfp_faces(pipeline, "frontal", 5)
    kinds = ("blur", "pixelate", "jpeg", "noise", "shake", "sunglasses")
    sides = {kind: damaged(pipeline, kind) for kind in kinds}
    turns = np.arange(len(sides["blur"])) % 3
    mixed = [sides[kind][turns == turn] for turn, kind in enumerate(("blur", "jpeg", "noise"))]
    others = clean[~np.isin(clean.rows, sides["blur"].rows)]
    probes = verifier.prepare(features(others))
    for title, poor in (sides | {"blur, jpeg and noise": Sample.joined(mixed)}).items():
        faces, people = verifier.prepare(features(poor)), np.unique(poor.people)
        pairs = verifier.log10_lr_matrix(faces, probes, capped=False)
        sets = np.array(
            [verifier.weigh(faces[own])[0] @ pairs[own] for own in people[:, None] == poor.people]
        )
        three = Answers(sets.clip(*verifier.caps).ravel(), (people[:, None] == others.people).ravel())
        one = Answers.of(verifier, poor, others)
        yield [title, f"{one.cllr:.3f}", f"{three.cllr / one.cllr:.2f}", *three.cells()]


def main(names: Iterable[str]) -> None:
    for name in names:
        pipeline = Pipeline(*name.split("-"))
        table(f"`{name}`", ["Photos", "Faces", *COLUMNS], as_they_are(pipeline))
        header = ["Damage", "Cllr of one", "Three against one", *COLUMNS]
        table(f"`{name}`: three poor photos against a good one", header, in_sets(pipeline))


if __name__ == "__main__":
    main(sys.argv[1:] or PRIORS)
