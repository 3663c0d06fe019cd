"""The little that can be known of features that have no name."""

import hashlib

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset

MAX_SCALE = 3  # vectors that differ in length by this factor are not of one kind
_SAMPLE = 256  # rows


def digest_of(vectors: Array) -> str:
    """Tells one file's features from another's."""
    return hashlib.sha256(_sample(vectors).tobytes()).hexdigest()[:16]


def typical_length(vectors: Array) -> float:
    lengths = np.linalg.norm(_sample(vectors).astype(float), axis=1)
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 0.0


def doubt_about(dataset: Dataset, learned: str, length: float | None) -> str:
    """The note for features that may not be of the kind `learned`. Those of another `length` are refused."""
    theirs = typical_length(dataset.described.vectors)
    if length and not 1 / MAX_SCALE < theirs / length < MAX_SCALE:
        raise InputError(
            f"The vectors in {dataset.name} are about {theirs:.3g} long, and those that the model "
            f"learned from {length:.3g}, so they are other features. Train a model on this kind."
        )
    return (
        f"Nothing shows that the features in {dataset.name} are of the kind that the model learned from. "
        f"The results hold only if they were made just as {learned}."
    )


def _sample(vectors: Array) -> Array:
    return vectors[:: 1 + len(vectors) // _SAMPLE]
