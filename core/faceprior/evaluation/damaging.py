"""The features that a dataset's photos would have if they were damaged."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from numpy.random import Generator

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset, FeatureSet
from faceprior.faces.damage import USUAL_STRENGTH, Damage
from faceprior.faces.describing import choose_pipeline, described_by
from faceprior.faces.extraction import Change


class Damaged(NamedTuple):
    """The features of the test photos after some damage, row for row."""

    name: str
    features: FeatureSet


@dataclass(frozen=True)
class RandomDamage:
    """One kind of damage, whose details, such as a shake's direction, are drawn for each photo."""

    kind: str
    strength: float = USUAL_STRENGTH

    def __post_init__(self) -> None:
        Damage(self.kind, self.strength)  # which checks both

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a kind and perhaps a strength, as in "blur" or "blur:0.8"."""
        kind, _, strength = text.strip().lower().partition(":")
        try:
            number = float(strength or USUAL_STRENGTH)
        except ValueError:
            raise InputError(
                f"{strength!r} is no strength. Write it from 0 to 1, as in {kind}:0.8."
            ) from None
        return cls(kind, number)

    @property
    def name(self) -> str:
        return self.kind if self.strength == USUAL_STRENGTH else f"{self.kind}:{self.strength}"

    def __call__(self, crop: Array, landmarks: Array, rng: Generator) -> Array:
        return Damage(self.kind, self.strength, int(rng.integers(2**31)))(crop, landmarks)


def damaged(dataset: Dataset, change: Change) -> Damaged:
    """Describe the photos again by the dataset's own pipeline, with `change` done to each aligned face."""
    assert dataset.found is not None
    if not (dataset.feature_name and dataset.aligner and dataset.file(int(dataset.found.argmax())).is_file()):
        raise InputError(
            f"{change.name} is drawn on photos, and {dataset.name} has only features. Give the photos."
        )
    again = described_by(dataset, choose_pipeline(dataset.feature_name, dataset.aligner), change)
    assert again.found is not None
    lost = dataset.found & ~again.found
    if lost.any() or dataset.described.version not in (None, again.described.version):
        cause = f"{dataset.keys[lost.argmax()]} has no face now" if lost.any() else "its pipeline has changed"
        raise InputError(f"The features in {dataset.name} are out of date: {cause}. Give the photos.")
    return Damaged(change.name, again.described)
