"""Scoring the pairs of a test set, in blocks of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.data.dataset import Dataset, FeatureSet
from faceprior.models.scorers import Scorer
from faceprior.models.selection.people import shuffled_by_person

_EMBEDDED_AT_ONCE = 2_000_000  # features
STAGE = "Scoring pairs"
TILE = 1024  # faces along each side of a block of scores
MAX_MATCHED = 20_000_000
_STRIP = 128
_SIDE = 64  # of a block of random faces


@dataclass(frozen=True, eq=False)
class PairSample:
    """Scored pairs of one kind. Each stands for `weights` pairs of the test set."""

    rows: Array  # (k, 2) rows of the dataset; -1 for an image that it lacks
    scores: Array  # (k,)
    weights: Array  # (k,)

    @classmethod
    def of(cls, a: Array, b: Array, scores: Array, weight: float = 1.0) -> Self:
        return cls(np.column_stack([a, b]).astype(np.int32), scores, np.full(len(scores), weight))

    @classmethod
    def joined(cls, samples: list[Self]) -> Self:
        columns = zip(*((sample.rows, sample.scores, sample.weights) for sample in samples), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, picked: Array) -> Self:
        return type(self)(self.rows[picked], self.scores[picked], self.weights[picked])

    def at_most(self, count: int) -> Self:
        """A random part that stands for the whole. Samples of one size lose the same pairs."""
        if len(self) <= count:
            return self
        part = self[np.sort(np.random.default_rng(0).choice(len(self), count, replace=False))]
        return replace(part, weights=part.weights * len(self) / count)


@dataclass(frozen=True, eq=False)
class Embedded:
    """Test faces, ready for one model to compare, in order of person."""

    scorer: Scorer
    rows: Array  # (n,) rows of the dataset
    people: Array  # (n,) codes from 0, rising
    found: Array  # (n,) bool
    vectors: Array  # (n, e)
    seconds: Array  # (n, e) each face as the second of a pair: `vectors`, unless only the first is damaged
    across: Array | None = None  # (n,) if given, only faces that differ in this are paired

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, kept: Array) -> Self:
        across = None if self.across is None else self.across[kept]
        rows, people, found = self.rows[kept], self.people[kept], self.found[kept]
        vectors = self.vectors[kept]
        seconds = vectors if self.seconds is self.vectors else self.seconds[kept]
        return type(self)(self.scorer, rows, people, found, vectors, seconds, across)

    def positions(self, rows: Array) -> Array:
        """Where rows of the dataset are in this set."""
        order = np.argsort(self.rows)
        return order[np.searchsorted(self.rows, rows, sorter=order)]

    def counts(self) -> tuple[int, int]:
        """The numbers of matched and of mismatched pairs."""
        matched, everyone = pairs_within(self.people), len(self) * (len(self) - 1) // 2
        if self.across is not None:
            matched -= pairs_within(self.people * (self.across.max(initial=0) + 1) + self.across)
            everyone -= pairs_within(self.across)
        return matched, everyone - matched

    def listed(self, a: Array, b: Array, *, same: bool) -> PairSample:
        """The pairs of one kind at positions `a` and `b`."""
        scores = np.empty(len(a), self.vectors.dtype)
        step = max(1, 2**18 // self.vectors.shape[1])
        for part in _runs(0, len(a), step):
            scores[part] = self.scorer.compare_pairs(self.vectors[a[part]], self.seconds[b[part]])
            report(STAGE)
        scores[~(self.found[a] & self.found[b])] = -np.inf if same else np.inf
        return PairSample.of(self.rows[a], self.rows[b], scores)

    def matched(self) -> PairSample:
        """Every matched pair."""
        if (count := self.counts()[0]) > MAX_MATCHED:
            raise InputError(
                f"The test people have {count:,} matched pairs, and the limit is {MAX_MATCHED:,}. "
                "Test on fewer images of each person."
            )
        parts = []
        for a in _runs(0, len(self), _STRIP):
            b = slice(a.start, int(np.searchsorted(self.people, self.people[a.stop - 1], "right")))
            wanted = (self.people[a, None] == self.people[b]) & self._paired(a, b)
            i, j = np.nonzero(wanted)
            parts.append(PairSample.of(self.rows[a][i], self.rows[b][j], self.block(a, b, -np.inf)[wanted]))
            report(STAGE)
        return PairSample.joined(parts)

    def mismatched(self) -> Iterator[Array]:
        """The score of every mismatched pair, in blocks."""
        return (tile[~np.isnan(tile)] for _, _, tile in self.mismatched_tiles())

    def mismatched_tiles(self) -> Iterator[tuple[slice, slice, Array]]:
        """Blocks that hold the score of every mismatched pair once, and NaN elsewhere."""
        for a, b in _upper_triangle(len(self)):
            scores = self.block(a, b, np.inf)
            if self.across is not None:
                np.putmask(scores, self.across[a, None] == self.across[b], np.nan)
            if self.people[a.stop - 1] >= self.people[b.start]:
                np.putmask(scores, self.people[a, None] >= self.people[b], np.nan)
            yield a, b, scores

    def random_mismatched(self, draws: int) -> PairSample:
        """The mismatched pairs among `draws` random ones. They are the same for every model."""
        a, b = np.random.default_rng(0).integers(len(self), size=(2, draws))
        kept = self.people[a] != self.people[b]
        if self.across is not None:
            kept &= self.across[a] != self.across[b]
        return self.listed(a[kept], b[kept], same=False)

    def mismatched_in_blocks(self, count: int) -> Array:
        """The mismatched scores in `count` blocks of random faces, which cost far less than single pairs."""
        rng, parts = np.random.default_rng(0), []
        for _ in range(count):
            a, b = rng.choice(len(self), (2, _SIDE), replace=False)
            parts.append(self.block(a, b, np.inf)[self.people[a, None] != self.people[b]])
            report(STAGE)
        return np.concatenate(parts)

    def block(self, a: slice | Array, b: slice | Array, faceless: float) -> Array:
        """The scores of `a` against `b`, with `faceless` where a face was not found."""
        scores = self.scorer.compare_matrix(self.vectors[a], self.seconds[b])
        scores[~self.found[a]] = scores[:, ~self.found[b]] = faceless
        return scores

    def _paired(self, a: slice, b: slice) -> Array:
        later = np.arange(a.start, a.stop)[:, None] < np.arange(b.start, b.stop)
        return later if self.across is None else later & (self.across[a, None] != self.across[b])


def _runs(start: int, stop: int, length: int) -> list[slice]:
    return [slice(first, min(first + length, stop)) for first in range(start, stop, length)]


def _upper_triangle(size: int) -> Iterator[tuple[slice, slice]]:
    """Tiles that cover it, cut finer along the diagonal so that little below it is scored."""
    for rows in _runs(0, size, TILE):
        yield from (
            (strip, slice(strip.start, rows.stop)) for strip in _runs(rows.start, rows.stop, 2 * _STRIP)
        )
        yield from ((rows, columns) for columns in _runs(rows.stop, size, TILE))


def pairs_within(groups: Array) -> int:
    """The number of pairs of rows that are in one group."""
    sizes = np.unique(groups, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def embed(
    scorer: Scorer,
    dataset: Dataset,
    rows: Array,
    dtype: type | None = None,
    seconds: FeatureSet | None = None,
) -> Embedded:
    """Prepare `rows` of a dataset with features. `seconds` describe the second face of each pair."""
    assert dataset.found is not None
    people = np.unique(dataset.identities[rows], return_inverse=True)[1].astype(np.int32)
    order = np.argsort(people, kind="stable")
    rows, found = rows[order], dataset.found[rows[order]]

    def vectors_of(features: FeatureSet) -> Array:
        vectors = embeddings_of(scorer, features.vectors, rows, dtype)
        vectors[~found] = vectors[found.argmax()]  # their features mean nothing
        if not np.isfinite(vectors).all():
            raise InputError("The model cannot score these features. Check their scale.")
        return vectors

    firsts = vectors_of(dataset.described)
    return Embedded(scorer, rows, people[order], found, firsts, vectors_of(seconds) if seconds else firsts)


def embeddings_of(scorer: Scorer, X: Array, rows: Array, dtype: type | None = None) -> Array:
    """Of some rows of `X`, a few at a time, so that Cancel need not wait."""
    parts = []
    for part in _runs(0, len(rows), min(TILE, max(64, _EMBEDDED_AT_ONCE // X.shape[1]))):
        report(STAGE)
        parts.append(np.asarray(scorer.embed(X[rows[part]]), dtype))
    return np.concatenate(parts)


def calibration_scores(scorer: Scorer, dataset: Dataset) -> tuple[Array, Array, int]:
    """Scores, whether each pair is matched, and the number of people, for `Calibration.fit`.

    The model must not have seen these people. Those with many images give only some, so as not to dominate.
    """
    assert dataset.found is not None
    rows, places = shuffled_by_person(
        np.flatnonzero(dataset.found), dataset.identities, np.random.default_rng(0)
    )
    people = int(np.sum(places == 0))
    if people < 2:
        raise InputError("Calibration needs at least two people with faces. Add more people.")
    faces = embed(scorer, dataset, rows[places < max(8, 1000 // people)])
    matched = faces.matched().at_most(50_000).scores
    if faces.counts()[1] <= 200_000:
        mismatched = np.concatenate(list(faces.mismatched()))
    else:
        mismatched = faces.mismatched_in_blocks(100_000 // _SIDE**2)
    scores = np.concatenate([matched, mismatched])
    return scores, np.arange(len(scores)) < len(matched), people
