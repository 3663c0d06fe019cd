"""Reads a score in the light of the two photos.

A poor photo holds little evidence, and two poor photos of one kind resemble each other. So each face gets
four traits, which say how it is expected to score, and a place in the space of settings. A pair's log
ratio is linear in its score and in the likeness of its settings, with coefficients set by the traits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from faceprior.base.arrays import Array

# Three traits are expected scores, on a scale where good photos of strangers score 0 and of one person 1.
GAP = 0  # against a good photo, how much higher for its own person than for a stranger
OFFSET = 1  # against a good photo of a stranger
ECHO = 2  # against a stranger in its own setting
GOOD = 3  # the probability that it is undamaged

_CLEAR = (0.7, 0.85)  # shares of a good photo's gap, between which a face goes from poor to clear
_USUAL = (-1, 2)  # scores on that scale
_NEAR = 0.04  # a prototype that is this much further in cosine counts 1/e as much

Product = Callable[[Array, Array], Array]  # of the rows of two arrays: row by row, or all against all


def all_against_all(a: Array, b: Array) -> Array:
    return a @ b.T


@dataclass(frozen=True, eq=False)
class PreparedFaces:
    """All the work that each of n faces needs, done once for all its pairs. Rows can be picked by index."""

    embeddings: Array  # (n, e), the scorer's
    doubts: Array  # (n,)
    blurred: Array  # (n,)
    settings: Array  # (n, r); this and the next have no columns without a quality model
    traits: Array  # (n, 4)

    def __len__(self) -> int:
        return len(self.doubts)

    def __getitem__(self, rows: Array | slice | list[int]) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class QualityModel:
    """Turns the scores of one scorer into log10 likelihood ratios that hold on poor photos too.

    Attributes
    ----------
    mean : array (D,)
        Of good faces.
    directions : array (D, r)
        Along which strangers in one setting move together.
    prototypes : array (2, k, D)
        Unit vectors that stand for damaged and for good faces. k is 0 where there were too few people.
    usual_length : float
        Stands in for the length of an embedding where a feature file has not kept it.
    cue_bounds, trait_bounds : arrays (2, cues) and (2, 4)
        The range that was met in training. Nothing is extrapolated beyond it.
    trait_weights : array (terms, 4)
        From a quadratic in the cues to the traits.
    good_traits : array (4,)
        Those of a typical good photo.
    origin, unit : float
        The median score of strangers in good photos, and how far that of one person lies above it.
    spreads : array (2,)
        For damaged and for good photos, the deviation of scores from what the traits expect, in those units.
    weights : array (2, 3, 6, 6)
        For photos from anywhere and from one setting: bilinear forms in the two faces' traits, which give
        the log ratio's intercept, its slope in the score, and its slope in the likeness of the settings.
    margin : float
        Comes off a positive one-setting log ratio, as far as both photos are suspect, but never past 0.
    wariness : float
        A photo is suspect if it is blurred, or as its probability of being undamaged falls from this to 0.
    """

    mean: Array
    directions: Array
    prototypes: Array
    usual_length: float
    cue_bounds: Array
    trait_weights: Array
    trait_bounds: Array
    good_traits: Array
    origin: float
    unit: float
    spreads: Array
    weights: Array
    margin: float
    wariness: float

    @property
    def reads_lengths(self) -> bool:
        """Only a network's embeddings differ in length."""
        return bool(np.ptp(self.cue_bounds[:, 0]) > 1e-3)

    def read(self, X: Array, lengths: Array | None) -> tuple[Array, Array]:
        """The settings (n, r) and traits (n, 4) of faces."""
        lengths = np.full(len(X), self.usual_length) if lengths is None else lengths
        settings, cues = settings_and_cues(self.mean, self.directions, self.prototypes, X, lengths)
        return settings, traits_of(cue_terms(cues, self.cue_bounds), self.trait_weights).clip(
            *self.trait_bounds
        )

    def log10_lr(self, scores: Array, a: PreparedFaces, b: PreparedFaces, product: Product) -> Array:
        """The ratios of the pairs that `product` forms, given their scores."""
        scores, likeness = standardised(scores, self.origin, self.unit), product(a.settings, b.settings)
        suspect = product(self._suspicion(a), self._suspicion(b))
        return self._ratios(scores, likeness, suspect, a.traits, b.traits, product)

    def worth(self, traits: Array) -> Array:
        """(n,) the ratio that each face can expect against a good photo of the same person."""
        good = np.broadcast_to(self.good_traits, traits.shape)
        expected, nothing = traits[:, GAP] + traits[:, OFFSET], np.zeros(len(traits))
        return self._ratios(expected, nothing, nothing, traits, good, np.vecdot).clip(0)

    @cached_property
    def good_worth(self) -> float:
        return float(self.worth(self.good_traits[None])[0])

    def set_weights(self, scores: Array, faces: PreparedFaces) -> Array:
        """How much each photo of one person adds to the others, from their scores (n, n) among themselves.

        Let photo i correlate by ρᵢ with the identity, and by Kᵢⱼ with photo j. In a Gaussian model the set's
        sufficient statistic weighs the photos by K⁻¹ρ, and its log ratio is the sum of their log ratios,
        each weighted by (K⁻¹ρ)ᵢ/ρᵢ. So photos that repeat each other share one weight.
        """
        gaps, offsets = faces.traits[:, GAP].astype(float), faces.traits[:, OFFSET]
        covariance = standardised(scores, self.origin, self.unit) - offsets - offsets[:, None]
        sizes = np.sqrt(covariance.diagonal().clip(1e-6))
        rho = (gaps / np.sqrt(max(self.good_traits[GAP], 1e-6)) / sizes).clip(0.01, 0.99)
        K = (covariance / np.outer(sizes, sizes)).clip(np.outer(rho, rho), 1)
        np.fill_diagonal(K, 1)
        w = rho / K.sum(axis=1)
        for _ in range(30):  # multiplicative updates solve Kw = ρ with no weight below 0
            w *= rho / (K @ w)
        return w / rho

    def _ratios(
        self, scores: Array, likeness: Array, suspect: Array, a: Array, b: Array, product: Product
    ) -> Array:
        """Nobody knows whether two photos share a setting, so there are two readings.

        Their mean counts where both faces are clear. Where one is poor, or both are suspect, the reading
        nearer to 0 does.
        """
        left, right = trait_terms(a), trait_terms(b)
        anywhere, one_setting = (
            product(left @ intercept, right)
            + product(left @ by_score, right) * scores
            + product(left @ by_likeness, right) * likeness
            for intercept, by_score, by_likeness in self.weights.astype(left.dtype)
        )
        one_setting -= one_setting.clip(0, self.margin * suspect)
        caution = np.maximum(1 - product(self._clarity(a), self._clarity(b)), suspect)
        mean, doubt = (anywhere + one_setting) / 2, abs(anywhere - one_setting) / 2 * caution
        most_a, most_b = self._ceiling(a), self._ceiling(b)
        most = np.minimum(most_a[:, None] if scores.ndim == 2 else most_a, most_b)
        return (mean - mean.clip(-doubt, doubt)).clip(-most, most)

    def _suspicion(self, faces: PreparedFaces) -> Array:
        """(n, 1), from 0 to 1. Blur counts by itself, since a network can be sure of a shaken face."""
        return np.maximum(1 - faces.traits[:, [GOOD]] / self.wariness, faces.blurred[:, None])

    def _clarity(self, traits: Array) -> Array:
        """(n, 1), from 0 for a poor face to 1 for a clear one."""
        poor, clear = (share * max(float(self.good_traits[GAP]), 1e-6) for share in _CLEAR)
        return ((traits[:, [GAP]] - poor) / (clear - poor)).clip(0, 1)

    def _ceiling(self, traits: Array) -> Array:
        """The most evidence that a face can give, however it scores: two blank photos score alike.

        Where the two kinds of pair lie d′ deviations apart, a log ratio has mean d′²/2 and deviation d′.
        """
        poor, good = self.spreads.tolist()
        d = traits[:, GAP] / (poor + (good - poor) * traits[:, GOOD])
        return (d**2 / 2 + 2 * d) / float(np.log(10))


def standardised(scores: Array, origin: float, unit: float) -> Array:
    """0 for strangers and 1 for one person. Far beyond, where some scorers put poor photos, it flattens."""
    scores = (scores - origin) / unit
    usual = scores.clip(*_USUAL)
    beyond = scores - usual
    return usual + beyond / (1 + abs(beyond) / 2)


def settings_and_cues(
    mean: Array, directions: Array, prototypes: Array, X: Array, lengths: Array
) -> tuple[Array, Array]:
    """Each face's place among settings (n, r), and cues to its quality.

    They are the length of a network's embedding, how much of a setting the face shows, and how unusual it is.
    Prototypes add how near it is to damaged faces, and how much nearer than to good ones.
    None depends on the scorer, since one that is fitted on more people than were calibrated would shift it.
    """
    centred = X - mean
    settings = centred @ directions
    sizes = np.column_stack([lengths**2, np.vecdot(settings, settings), np.vecdot(centred, centred)])
    cues = np.log(sizes + 1e-12)
    if prototypes.size:
        cosines = (X.astype(prototypes.dtype) @ prototypes.mT).clip(-1, 1)
        damaged, good = np.log(np.exp(cosines / _NEAR).sum(axis=2))
        cues = np.column_stack([cues, damaged, damaged - good])
    return settings, cues


def cue_terms(cues: Array, bounds: Array) -> Array:
    """(n, terms): 1, the cues scaled to ±1, and their products."""
    low, high = bounds
    scaled = (2 * cues.clip(low, high) - low - high) / np.maximum(high - low, 1e-3 * abs(high) + 1e-5)
    terms = np.column_stack([np.ones(len(cues)), scaled])
    first, second = np.triu_indices(terms.shape[1])
    return terms[:, first] * terms[:, second]


def traits_of(terms: Array, weights: Array) -> Array:
    traits = terms @ weights
    traits[:, GOOD] = (1 + np.tanh(traits[:, GOOD] / 2)) / 2
    return traits


def trait_terms(traits: Array) -> Array:
    """(n, 6)"""
    return np.column_stack([np.ones(len(traits), traits.dtype), traits, traits[:, GAP] ** 2])
