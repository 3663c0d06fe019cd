"""Fit a quality model: first the directions of settings, then the traits, then the two log ratios."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import product

import numpy as np
from numpy.random import Generator

from faceprior.base.arrays import Array
from faceprior.base.steps import Step, counted, report
from faceprior.evaluation.calibration import Calibration
from faceprior.evaluation.scoring import embeddings_of
from faceprior.models.preprocessing.pca import leading_axes
from faceprior.models.scorers import Scorer
from faceprior.verification.quality.model import (
    GAP,
    OFFSET,
    PreparedFaces,
    QualityModel,
    cue_terms,
    settings_and_cues,
    standardised,
    trait_terms,
    traits_of,
)
from faceprior.verification.quality.samples import AS_IT_IS, Sample

STAGE = "Calibrating"
RANK = 32  # directions of settings
PAIRS = 8  # of each kind for each face, up to MOST_PAIRS
MOST_PAIRS = 8000
CROSS_WEIGHTS = (0.05, 0.3)  # of the other's poor pairs, in the regression for anywhere and for one setting
STUDIO_WEIGHT = 0.3  # of all real studios together, against the held-out people
_SHRINKAGE = 0.4
_RIDGE = 1e-3
_RANGE = (0.002, 0.998)
_BLOCK = 2048


class PairKind(IntEnum):
    CLEAN = 0
    ONE_DAMAGED = 1
    TWO_SETTINGS = 2
    ONE_SETTING = 3


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Faces of people whom `scorer` has not seen. In a studio, the settings are its real conditions."""

    scorer: Scorer
    faces: Sample
    is_studio: bool = False
    space: tuple[Array, Array] | None = None  # a mean and directions without these people, if others had them


@dataclass(frozen=True)
class Caution:
    """An allowance for settings that mislead a model more than any that it has met."""

    trust: float = 1  # multiplies every log ratio
    margin: float = 2  # for this and the next, see `QualityModel`
    wariness: float = 0.2


USUAL_CAUTION = Caution()


@dataclass(frozen=True, eq=False)
class _Pairs:
    a: Array
    b: Array
    same: Array
    kinds: Array
    weights: Array
    shared: Array  # whether the two photos come from one setting or studio
    scores: Array


def setting_directions(sample: Sample) -> tuple[Array, Array]:
    """The mean (D,) of the undamaged faces, and directions (D, r) for the settings of the others.

    Their covariance C is that between different people in one setting. The directions are its leading ones
    against the spread of good faces, scaled so that an inner product tells how far two faces share a setting.
    """
    from scipy.linalg import eigh

    report(STAGE)
    good, damaged = sample.vectors[sample.settings == AS_IT_IS], sample[sample.settings != AS_IT_IS]
    mean = good.mean(axis=0)
    centred, settings = damaged.vectors - mean, _codes(damaged.settings)
    basis = _span(_sums(centred, settings))
    report(STAGE)
    Z, sitters = centred @ basis, _codes(settings * len(damaged) + _codes(damaged.people))
    by_setting, by_sitter = _sums(Z, settings), _sums(Z, sitters)
    pairs = np.sum(np.bincount(settings) ** 2) - np.sum(np.bincount(sitters) ** 2)
    C = (by_setting.T @ by_setting - by_sitter.T @ by_sitter) / max(pairs, 1)
    T = np.atleast_2d(np.cov((good - mean) @ basis, rowvar=False))
    T = (1 - _SHRINKAGE) * T + (_SHRINKAGE * np.trace(T) / len(T) + 1e-12) * np.eye(len(T))
    ratios, axes = eigh(C, T)
    ratios, axes = ratios[::-1][:RANK].clip(0), axes[:, ::-1][:, :RANK]
    return mean, (basis @ axes * np.sqrt(ratios / (1 + ratios) / RANK)).astype(np.float32)


def fit_quality(
    mean: Array,
    directions: Array,
    held_out: Sequence[HeldOut],
    seed: int = 0,
    caution: Caution = USUAL_CAUTION,
    prototypes: Array | None = None,
) -> tuple[QualityModel, Calibration]:
    """The model, and a calibration that caps its ratios and keeps their error rates."""
    prototypes = np.empty((2, 0, len(mean)), np.float32) if prototypes is None else prototypes
    settings, cues, pairs = _scored(mean, directions, prototypes, held_out, np.random.default_rng(seed))
    is_good = np.concatenate([part.faces.settings == AS_IT_IS for part in held_out])
    in_studio = np.concatenate([np.full(len(part.faces), part.is_studio) for part in held_out])
    people = sum(len(np.unique(part.faces.people)) for part in held_out)
    clean = pairs.kinds == PairKind.CLEAN
    origin, matched = (float(np.median(pairs.scores[clean & kind])) for kind in (~pairs.same, pairs.same))
    unit = max(matched - origin, 0.1 * float(pairs.scores[clean].std())) or 1.0
    scores = standardised(pairs.scores, origin, unit)
    cue_bounds = np.quantile(cues, _RANGE, axis=0)
    terms = cue_terms(cues, cue_bounds)
    trait_weights, spreads = _fit_traits(terms, is_good, pairs, scores)
    trait_weights = np.column_stack([trait_weights, _fit_goodness(terms[~in_studio], is_good[~in_studio])])
    traits = traits_of(terms, trait_weights)
    trait_bounds = np.quantile(traits, _RANGE, axis=0)
    trait_bounds[:, GAP] = trait_bounds[:, GAP].clip(0)
    traits = traits.clip(*trait_bounds)
    likeness = np.vecdot(settings[pairs.a], settings[pairs.b])
    model = QualityModel(
        mean=mean,
        directions=directions,
        prototypes=prototypes,
        usual_length=float(np.exp(np.median(cues[:, 0]) / 2)),
        cue_bounds=cue_bounds,
        trait_weights=trait_weights,
        trait_bounds=trait_bounds,
        good_traits=np.median(traits[is_good], axis=0),
        origin=origin,
        unit=unit,
        spreads=spreads,
        weights=caution.trust * _fit_ratios(traits, pairs, scores, likeness, min(len(traits), 20 * people)),
        margin=caution.margin,
        wariness=caution.wariness,
    )
    report(STAGE)
    blurred = np.concatenate([part.faces.blurred for part in held_out])
    faces = PreparedFaces(np.empty((len(traits), 0)), np.zeros(len(traits)), blurred, settings, traits)
    ratios = model.log10_lr(pairs.scores, faces[pairs.a], faces[pairs.b], np.vecdot)
    return model, Calibration.of_ratios(ratios, pairs.same, people=people)


def _scored(
    mean: Array, directions: Array, prototypes: Array, held_out: Sequence[HeldOut], rng: Generator
) -> tuple[Array, Array, _Pairs]:
    """The settings and cues of all the faces, and pairs within each part."""
    studios = sum(part.is_studio for part in held_out)
    read, columns, start = [], [], 0
    for part in held_out:
        faces, scorer = part.faces, part.scorer
        with counted(Step(STAGE)):
            embeddings = embeddings_of(scorer, faces.vectors, np.arange(len(faces)))
        space = part.space or (mean, directions)
        read.append(settings_and_cues(*space, prototypes, faces.vectors, faces.lengths))
        share = STUDIO_WEIGHT / studios if part.is_studio else 1 / (len(held_out) - studios)
        a, b, same, kinds, weights = _drawn(faces, round(share * MOST_PAIRS), rng)
        scores = []
        for block in np.array_split(np.arange(len(a)), 1 + len(a) // _BLOCK):
            report(STAGE)
            scores.append(scorer.compare_pairs(embeddings[a[block]], embeddings[b[block]]))
        shared = (kinds == PairKind.ONE_SETTING) | part.is_studio
        columns.append((a + start, b + start, same, kinds, share * weights, shared, np.concatenate(scores)))
        start += len(faces)
    settings, cues = map(np.concatenate, zip(*read, strict=True))
    return settings, cues, _Pairs(*map(np.concatenate, zip(*columns, strict=True)))


def _drawn(faces: Sample, most: int, rng: Generator) -> list[Array]:
    """Pairs (a, b, same, kind, weight). Matched and mismatched ones weigh alike, and so does each kind."""
    people, settings, count = _codes(faces.people), faces.settings, min(most, PAIRS * len(faces))
    together = (settings[:, None] == settings) & (settings != AS_IT_IS)
    near = np.nonzero(((people[:, None] == people) | together) & (faces.rows[:, None] < faces.rows))
    far = rng.integers(len(faces), size=(2, 40 * count))
    a, b = np.hstack([near, far[:, (people[far[0]] != people[far[1]]) & ~together[*far]]])
    same = people[a] == people[b]
    kinds = (settings[a] != AS_IT_IS).astype(int) + (settings[b] != AS_IT_IS) + together[a, b]
    parts = []
    for matched, kind in product((True, False), PairKind):
        picked = rng.permutation(np.flatnonzero((same == matched) & (kinds == kind)))[:count]
        weight = 1 / max(len(picked) * len(np.unique(kinds[same == matched])), 1)
        parts.append((a[picked], b[picked], same[picked], kinds[picked], np.full(len(picked), weight)))
    return list(map(np.concatenate, zip(*parts, strict=True)))


def _fit_traits(terms: Array, is_good: Array, pairs: _Pairs, scores: Array) -> tuple[Array, Array]:
    """Ridge regressions of a face's scores on its cues, and the deviations that they leave."""
    faces, partners = np.r_[pairs.a, pairs.b], np.r_[pairs.b, pairs.a]
    same, kinds, scores = (np.tile(column, 2) for column in (pairs.same, pairs.kinds, scores))
    penalty = np.diag(np.r_[1e-9, np.full(terms.shape[1] - 1, _RIDGE)])
    weights, variances = [], []
    for kept in (
        same & is_good[partners],
        ~same & is_good[partners],
        ~same & (kinds == PairKind.ONE_SETTING),
    ):
        X, y = terms[faces[kept]], scores[kept]
        each = X / np.bincount(faces[kept])[faces[kept], None] / len(np.unique(faces[kept]))
        weights.append(np.linalg.solve(each.T @ X + penalty, each.T @ y))
        errors, good = y - X @ weights[-1], is_good[faces[kept]]
        variances.append([np.sum(errors[part] ** 2) / max(part.sum(), 1) for part in (~good, good)])
    weights[GAP] -= weights[OFFSET]
    return np.transpose(weights), np.sqrt(np.mean(variances[:2], axis=0)).clip(0.01)


def _fit_goodness(terms: Array, is_good: Array) -> Array:
    from sklearn.linear_model import LogisticRegression

    regression = LogisticRegression(
        C=10, fit_intercept=False, class_weight="balanced", solver="newton-cholesky"
    )
    return regression.fit(terms, is_good).coef_[0]


def _fit_ratios(traits: Array, pairs: _Pairs, scores: Array, likeness: Array, evidence: int) -> Array:
    """Two logistic regressions, in which the pairs count as `evidence` independent ones."""
    from sklearn.linear_model import LogisticRegression

    terms = trait_terms(traits)
    size, a, b = terms.shape[1], terms[pairs.a], terms[pairs.b]
    first, second = np.triu_indices(size)
    symmetric = a[:, first] * b[:, second] + a[:, second] * b[:, first]
    X = np.hstack([symmetric, symmetric * scores[:, None], symmetric * likeness[:, None]])
    units = np.sqrt(np.mean(X**2, axis=0)) + 1e-12
    X /= units
    forms = np.zeros((2, 3, size, size))
    for form, own, cross in zip(forms, (~pairs.shared, pairs.shared), CROSS_WEIGHTS, strict=True):
        report(STAGE)
        weights = pairs.weights * np.where(own | (pairs.kinds == PairKind.CLEAN), 1, cross)
        weights *= evidence / np.where(pairs.same, weights @ pairs.same, weights @ ~pairs.same)
        regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
        form[:, first, second] = (regression.fit(X, pairs.same, weights).coef_ / units).reshape(3, -1)
    return (forms + forms.swapaxes(2, 3)) / np.log(10)


def _codes(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1]


def _sums(X: Array, groups: Array) -> Array:
    """The sum of the rows of each group."""
    order = np.argsort(groups, kind="stable")
    return np.add.reduceat(X[order], np.unique(groups[order], return_index=True)[1])


def _span(rows: Array) -> Array:
    """An orthonormal basis (D, k) of the leading directions of a few long rows."""
    basis = rows.T @ leading_axes(rows @ rows.T, 4 * RANK).astype(rows.dtype)
    return basis / np.linalg.norm(basis, axis=0)
