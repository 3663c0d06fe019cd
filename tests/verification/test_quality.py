"""The quality model on made-up embeddings, whose true likelihood ratios are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from faceprior.data.dataset import FeatureSet
from faceprior.evaluation.calibration import Calibration
from faceprior.evaluation.metrics.rates import cllr
from faceprior.models.scorers import CosineScorer
from faceprior.verification.quality.fitting import HeldOut, fit_quality, setting_directions
from faceprior.verification.quality.model import PreparedFaces, settings_and_cues
from faceprior.verification.quality.samples import AS_IT_IS, Sample
from faceprior.verification.verifier import Verifier, load_model

D, GOOD = 48, 0.88
SETTING_AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(D, 6)))[0].T


def unit(X):
    return X / np.linalg.norm(X, axis=-1, keepdims=True)


def faces(identities, quality, rng):
    """One setting: what `quality` takes from identity goes to noise, and to a vector that all share."""
    shared = 0.7 * unit(rng.normal(size=6) @ SETTING_AXES) * (quality < GOOD)
    rest = unit(shared + 0.7 * unit(rng.normal(size=identities.shape)))
    vectors = unit(quality * identities + np.sqrt(1 - quality**2) * rest)
    return FeatureSet(vectors, lengths=(1 + quality) * rng.normal(1, 0.03, len(vectors)))


def sample(seed, people=150, settings=150):
    rng = np.random.default_rng(seed)
    identities, parts = unit(rng.normal(size=(people, D))), []
    for setting in range(AS_IT_IS, settings):
        who = np.repeat(rng.permutation(people)[: people if setting == AS_IT_IS else 5], 2)
        made = faces(identities[who], GOOD if setting == AS_IT_IS else rng.uniform(0, GOOD), rng)
        parts.append(
            Sample(made.vectors, made.lengths, np.zeros(len(who), bool), who, who, np.full(len(who), setting))
        )
    joined = Sample.joined(parts)
    return replace(joined, rows=np.arange(len(joined)))


@pytest.fixture(scope="module")
def verifier():
    scorer = CosineScorer(D)
    quality, calibration = fit_quality(*setting_directions(sample(1)), [HeldOut(scorer, sample(2))])
    return Verifier(
        "cosine", scorer, calibration, None, None, None, "made up", np.array([""]), quality=quality
    )


def ratios(verifier, a, b):
    """Of one person, and of two."""
    matrix = verifier.log10_lr_matrix(verifier.prepare(a), verifier.prepare(b))
    return matrix.diagonal(), matrix[~np.eye(len(matrix), dtype=bool)]


def in_one_setting(quality, seed=3):
    rng = np.random.default_rng(seed)
    identities = unit(rng.normal(size=(150, D)))
    poor = faces(np.tile(identities, (2, 1)), quality, rng)
    return faces(identities, GOOD, rng), poor.subset(np.arange(150)), poor.subset(np.arange(150, 300))


def test_the_directions_are_those_of_the_planted_settings():
    directions = setting_directions(sample(1))[1]
    assert np.sum((SETTING_AXES @ directions) ** 2) > 0.7 * np.sum(directions**2)  # by chance, 1/8


@pytest.mark.parametrize("quality", [0.2, 0.4, 0.6])
def test_poor_photos_mislead_a_plain_calibration_and_not_this_one(verifier, quality):
    good, poor, also_poor = in_one_setting(quality)
    scores = (good.vectors @ in_one_setting(GOOD)[1].vectors.T).ravel()
    plain = replace(
        verifier, quality=None, calibration=Calibration.fit(scores, np.eye(150).ravel(), people=150)
    )
    errors = [
        max(np.mean(ratios(each, good, poor)[0] <= -1), np.mean(ratios(each, poor, also_poor)[1] >= 1))
        for each in (plain, verifier)
    ]
    assert errors[0] > 0.1 and errors[1] < 0.05


def test_good_photos_stay_decided(verifier):
    one, two = ratios(verifier, *in_one_setting(GOOD)[1:])
    assert np.mean(one >= 1) > 0.95 and np.mean(two <= -1) > 0.95


def test_a_face_without_evidence_decides_nothing_even_against_itself(verifier):
    good, blank, _ = in_one_setting(0.0)
    assert np.abs(np.concatenate([*ratios(verifier, blank, blank), *ratios(verifier, good, blank)])).max() < 1
    (worth, weak), (full, strong) = (verifier.worth(verifier.prepare(each)) for each in (blank, good))
    assert weak.all() and not strong.any() and np.median(worth) < 0.3 and full.min() > 1


def test_it_takes_more_to_call_two_blurred_faces_one_person(verifier):
    a, b = in_one_setting(GOOD)[1:]
    blurred_a, blurred_b = (replace(each, blurred=np.ones(150, bool)) for each in (a, b))
    sharp, (one, two) = ratios(verifier, a, b), ratios(verifier, blurred_a, blurred_b)
    assert one.min() >= 0 and (one <= sharp[0]).all() and one.mean() < sharp[0].mean() - 1
    assert np.mean(two <= -1) > 0.9
    assert np.mean(np.isclose(ratios(verifier, a, blurred_b)[0], sharp[0])) > 0.95


def test_the_cues_of_prototypes_are_their_log_densities():
    rng = np.random.default_rng(0)
    prototypes, X = unit(rng.normal(size=(2, 30, D))).astype(np.float32), unit(rng.normal(size=(5, D)))
    cues = settings_and_cues(np.zeros(D), SETTING_AXES.T, prototypes, X, np.ones(5))[1]
    damaged, good = (logsumexp(X @ each.T / 0.04, axis=1) for each in prototypes)
    np.testing.assert_allclose(cues[:, 3:], np.c_[damaged, damaged - good], atol=1e-4)


def test_pairs_matrices_and_files_agree(verifier, tmp_path):
    good, poor, _ = in_one_setting(0.5)
    verifier.save(tmp_path / "model")
    pairs = verifier.log10_lr(good, poor)
    np.testing.assert_allclose(pairs, ratios(verifier, good, poor)[0], atol=1e-6)
    np.testing.assert_allclose(pairs, load_model(tmp_path / "model").log10_lr(poor, good), atol=1e-3)


def test_known_scores_give_the_same_ratios(verifier):
    good, poor, _ = in_one_setting(0.5)
    pairs = np.random.default_rng(0).integers(len(good.vectors), size=(50, 2))
    a, b = good.subset(pairs[:, 0]), poor.subset(pairs[:, 1])
    ratios = verifier.log10_lr_of_scores(verifier.scorer.score_pairs(a.vectors, b.vectors), good, poor, pairs)
    np.testing.assert_allclose(ratios, verifier.log10_lr(a, b), atol=1e-6)


def test_set_weights_give_the_ratio_of_the_gaussian_model(verifier):
    """Against the exact log ratio, where each photo holds a little of the identity."""
    rho = np.array([0.06, 0.04, 0.05, 0.03])
    K = np.array([[1, 0.5, 0.2], [0.5, 1, 0.1], [0.2, 0.1, 1]])
    model = replace(verifier.quality, origin=0, unit=1, good_traits=np.array([1.0, 0, 0, 1]))
    traits = np.column_stack([rho[:3], np.zeros((3, 3))])
    weights = model.set_weights(K, PreparedFaces(K, np.zeros(3), np.zeros(3, bool), K, traits))

    def exact(x, own, rhos):
        apart = np.block([[own, np.zeros((len(own), 1))], [np.zeros((1, len(own))), 1]])
        together = apart.copy()
        together[-1, :-1] = together[:-1, -1] = rhos * rho[3]
        return multivariate_normal(cov=together).logpdf(x) - multivariate_normal(cov=apart).logpdf(x)

    x = np.array([1.2, 0.4, 0.9, 1.1])
    pairs = [exact(x[[i, 3]], np.eye(1), rho[[i]]) for i in range(3)]
    assert weights @ pairs == pytest.approx(exact(x, K, rho[:3]), rel=0.02)


def test_three_poor_photos_prove_more_than_one_and_copies_do_not(verifier):
    rng = np.random.default_rng(4)
    identities = unit(rng.normal(size=(80, D)))
    probes = verifier.prepare(faces(identities, GOOD, rng))
    poor = [faces(identities, 0.4, rng) for _ in range(3)]
    vectors, lengths = (
        np.stack(each, axis=1) for each in zip(*((f.vectors, f.lengths) for f in poor), strict=True)
    )

    def cost(photos):
        sets = [
            verifier.prepare(FeatureSet(v[photos], lengths=n[photos]))
            for v, n in zip(vectors, lengths, strict=True)
        ]
        rows = [verifier.weigh(s)[0] @ verifier.log10_lr_matrix(s, probes, capped=False) for s in sets]
        return cllr(np.ravel(rows), np.eye(80, dtype=bool).ravel())

    assert cost([0, 1, 2]) < 0.7 * cost([0])
    assert cost([0, 0, 0]) == pytest.approx(cost([0])) and cost([0, 1, 1, 0, 1]) == pytest.approx(
        cost([0, 1])
    )
