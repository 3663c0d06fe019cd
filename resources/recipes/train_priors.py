"""Train the shipped priors: python resources/recipes/train_priors.py DATA_FOLDER [FEATURES-ALIGNER ...]

DATA_FOLDER holds lfw, cfp, london, yale_b, pointing04 and cmu_faces. Of CFP only the names are read, to
leave its people out. `python -m benchmarks.hard_photos` runs this recipe without each kind of damage and
each studio in turn.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.cluster import KMeans

from faceprior.base.arrays import Array
from faceprior.data.dataset import Dataset
from faceprior.data.loading import load_dataset
from faceprior.faces.describing import described_by
from faceprior.faces.pipeline import Pipeline
from faceprior.io.storage import MODEL_SUFFIX
from faceprior.models.scorers import Scorer
from faceprior.models.tied_prior.estimator import LearnedPrior
from faceprior.verification.quality.fitting import Caution, HeldOut, fit_quality, setting_directions
from faceprior.verification.quality.samples import AS_IT_IS, Sample, Sitting, in_settings, random_sittings
from faceprior.verification.verifier import Verifier
from faceprior_resources import PRIORS, SAMPLE

SHIPPED = ("sface-yunet", "sface-none", "compact-builtin", "compact-none")
STUDIOS = ("orl", "london", "yale_b", "pointing04", "cmu_faces")
SITTINGS = (1200, 800, 120)  # random settings for LFW's two parts, and for each studio
SITTING = (6, 2)  # people in each, and photos of each person
PROTOTYPES = 1024  # of damaged faces, and of good ones
MOST_PHOTOS = 5  # of one person in LFW
STUDIO_FACES = 640
CAUTION = {  # enough for the worst studio that is left out: weaker features are misled further
    "sface": Caution(),
    "compact": Caution(trust=0.6, margin=8, wariness=1),
}
UNALIGNED_TRUST = 0.5  # another tool's way of cropping is a setting stronger than any that is learned


@dataclass(frozen=True)
class Part:
    """Some people, as they are and in random settings, which are numbered as `sittings` are."""

    faces: Sample
    sittings: list[Sitting]

    @classmethod
    def of(cls, dataset: Dataset, pipeline: Pipeline, count: int, seed: int = 0) -> Self:
        dataset, rng = described_by(dataset, pipeline), np.random.default_rng(seed)
        sittings = random_sittings(dataset.identities, found(dataset), (count, *SITTING), rng)
        damaged = in_settings(dataset, pipeline, sittings)
        return cls(Sample.joined([Sample.of(dataset, found(dataset)), damaged]), sittings)

    @classmethod
    def of_studio(cls, studio: Dataset, pipeline: Pipeline) -> Self:
        """Its photos as they are have settings too: each combination of its conditions is one."""
        part = cls.of(studio, pipeline, SITTINGS[2])
        columns = [each for name, each in studio.conditions.items() if name not in ("series", "expression")]
        labels = np.column_stack([np.full(len(studio), ""), *columns])
        real = len(part.sittings) + np.unique(labels, axis=0, return_inverse=True)[1]
        settings = np.where(part.faces.settings == AS_IT_IS, real[part.faces.rows], part.faces.settings)
        return replace(part, faces=replace(part.faces, settings=settings))

    def without(self, kind: str | None) -> Sample:
        kinds = [{damage.kind for damage in sitting.setting.chain} for sitting in self.sittings]
        return self.faces[~np.isin(self.faces.settings, [n for n, its in enumerate(kinds) if kind in its])]


def found(dataset: Dataset) -> Array:
    assert dataset.found is not None
    return np.flatnonzero(dataset.found)


def lfw_parts(data: Path, pipeline: Pipeline) -> tuple[Part, Part]:
    """Of those with two photos, View 1's test people calibrate, since `compact` has not seen them."""
    lfw = load_dataset(data / "lfw")
    _, first, people, sizes = np.unique(lfw.identities, True, True, True)
    usable = (sizes[people] > 1) & (np.arange(len(lfw)) - first[people] < MOST_PHOTOS)
    usable &= ~np.isin(lfw.identities, load_dataset(data / "cfp").identities)
    held_out = np.isin(lfw.identities, (data / "lfw/peopleDevTest.txt").read_text().split()[1::2])
    training, calibration = lfw.subset(usable & ~held_out), lfw.subset(usable & held_out)
    return Part.of(training, pipeline, SITTINGS[0]), Part.of(calibration, pipeline, SITTINGS[1], seed=1)


def studio(data: Path, name: str, pipeline: Pipeline) -> Dataset:
    """Part of a set in which everyone sat in one room. Of London, the people whom `compact` has not seen."""
    dataset = load_dataset(SAMPLE if name == "orl" else data / name)
    if name == "london":
        dataset = dataset.subset(np.isin(dataset.identities, np.unique(dataset.identities)[68:]))
    if name == "yale_b":  # the level lamps, so that each has many people
        dataset = dataset.subset(dataset.conditions["elevation"] == "0")
    rows = np.sort(np.random.default_rng(0).permutation(len(dataset))[:STUDIO_FACES])
    dataset = described_by(dataset.subset(rows), pipeline)
    return dataset.subset(found(dataset))


def prototypes(training: Sample) -> Array:
    """(2, k, D): the directions of clusters of damaged faces, and of good ones."""
    is_good = training.settings == AS_IT_IS
    means = KMeans(PROTOTYPES, init="random", n_init=1, max_iter=15, random_state=0)
    centres = np.array([means.fit(training.vectors[rows]).cluster_centers_ for rows in (~is_good, is_good)])
    return centres / np.linalg.norm(centres, axis=2, keepdims=True)


def train_scorer(training: Sample) -> Scorer:
    """On the photos as they are: training on damaged ones too cost good photos and gained nothing."""
    good = training[training.settings == AS_IT_IS]
    return LearnedPrior(n_components=1, dim=128).fit(good.vectors, good.people).scorer_


def calibrated(
    pipeline: Pipeline, scorer: Scorer, training: Sample, held_out: Sample, studios: list[Sample]
) -> Verifier:
    parts = [HeldOut(scorer, held_out), *(HeldOut(scorer, each, True) for each in studios)]
    caution = CAUTION[pipeline.features]
    if pipeline.aligner == "none":
        caution = replace(caution, trust=caution.trust * UNALIGNED_TRUST)
    typical = prototypes(training) if pipeline.features == "sface" else None  # they gain `compact` nothing
    quality, calibration = fit_quality(*setting_directions(training), parts, 0, caution, typical)
    names = pipeline.features, pipeline.aligner, pipeline.version
    people = np.unique(training.people)
    return Verifier(
        "prior", scorer, calibration, *names, "LFW", people, "LFW and five studio sets", quality=quality
    )


def aligned(pipeline: Pipeline) -> Pipeline:
    """LFW is always cut by YuNet. The studios are cut by the prior's own aligner, with its own mistakes."""
    return Pipeline(pipeline.features, "yunet")


if __name__ == "__main__":
    folder, made = Path(sys.argv[1]), {}
    for prior in sys.argv[2:] or SHIPPED:
        own = Pipeline(*prior.split("-"))
        if aligned(own) not in made:
            first, second = (part.faces for part in lfw_parts(folder, aligned(own)))
            made[aligned(own)] = train_scorer(first), first, second
        studios = [Part.of_studio(studio(folder, name, own), own).faces for name in STUDIOS]
        verifier = calibrated(own, *made[aligned(own)], studios)
        verifier.save(PRIORS / f"{prior}{MODEL_SUFFIX}", compact=True)
        print(prior, len(verifier.people), "people;", verifier.reference, flush=True)
