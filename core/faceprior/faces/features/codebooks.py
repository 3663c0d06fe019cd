"""The arrays that features learn without labels, by resources/recipes/train_codebooks.py."""

from functools import cache

import numpy as np

from faceprior.base.arrays import Array
from faceprior_resources import ROOT

CODEBOOK_FILE = ROOT / "faces" / "codebooks.npz"


@cache
def codebook(name: str) -> Array:
    with np.load(CODEBOOK_FILE) as arrays:
        return arrays[name]


def nearest(vectors: Array, words: Array) -> Array:
    """The index (n,) of the word (k, d) nearest to each vector (n, d)."""
    return (vectors @ words.T - (words**2).sum(axis=1) / 2).argmax(axis=1)
