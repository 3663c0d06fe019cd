"""Locally linear regression and elastic matching, on planted images."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from faceprior.base.errors import InputError
from faceprior.models.baselines.cosine import Cosine
from faceprior.models.pose import elastic_matching
from faceprior.models.pose.elastic_matching import ElasticMatching, Parts, linear_svm, located
from faceprior.models.pose.local_features import dense_sift
from faceprior.models.pose.local_regression import LocallyLinearRegression, frontal_map

SHAPE = (20, 16)
QUICK = {"n_parts": 24, "location": 2.0, "relevance": 1.0, "penalty": 0.03}


def turned(people, seed=0, shift=3):
    """Rows of smooth random faces, from the front and moved to either side, with a mark on the far side."""
    rng = np.random.default_rng(seed)
    faces = gaussian_filter(rng.normal(size=(people, *SHAPE)), (0, 1, 1))
    views = np.stack([np.roll(faces, side * shift, axis=2) for side in (-1, 0, 1)], axis=1)
    views += 0.02 * rng.normal(size=views.shape)
    views[:, 0, :, -2:] += 1
    views[:, 2, :, :2] += 1
    return views.reshape(3 * people, -1), np.arange(people).repeat(3), np.tile(["l", "f", "r"], people)


def test_one_patch_is_the_global_ridge_regression():
    seen, frontal = np.random.default_rng(0).normal(size=(2, 30, 6, 6))
    expected = Ridge(30 * 0.2, fit_intercept=False).fit(seen.reshape(30, -1), frontal.reshape(30, -1)).coef_.T
    np.testing.assert_allclose(frontal_map(seen, frontal, 6, 0.2, np.eye(36)), expected, atol=1e-10)


def test_patches_follow_a_shift_and_learn_from_fewer_faces_than_pixels():
    frontal = np.random.default_rng(0).normal(size=(60, *SHAPE))
    seen = np.roll(frontal, 2, axis=2)
    found = frontal_map(seen[:50], frontal[:50], 4, 1e-6, np.eye(320))
    virtual = (seen[50:].reshape(10, -1) @ found).reshape(10, *SHAPE)
    np.testing.assert_allclose(virtual[..., :12], frontal[50:, :, :12], atol=1e-3)


@pytest.mark.parametrize("labels", [["left", "front", "right"], ["profile", "front", "profile"]])
def test_llr_verifies_across_views_that_it_has_to_infer(labels):
    (X, people, _), (new, new_people, _), views = turned(24), turned(15, seed=1), np.tile(labels, 24)
    model = LocallyLinearRegression(patch=8, dim=20).fit(X, people, conditions=views, image_shape=SHAPE)
    assert model.score(new, new_people) > 0.97 and Cosine().fit(X, people).score(new, new_people) < 0.6
    assert model.scorer_.is_storable and model.sweeps_.keys() == {"mirrors", "ridge", "fisher_ridge"}


def test_llr_scores_large_colour_images_as_it_does_their_grey_reductions(monkeypatch):
    monkeypatch.setattr("faceprior.models.preprocessing.images.MAX_AREA", 320)
    X, people, views = turned(8)
    large = 50 * X.reshape(-1, *SHAPE).repeat(2, axis=1).repeat(2, axis=2)[..., None] * [0.5, 1, 1.5]
    model = LocallyLinearRegression(patch=8, dim=6, ridge=0.1, fisher_ridge=0.1, mirrors="same")
    scores = [
        model.fit(rows, people, conditions=views, image_shape=shape).score_matrix(rows, rows)
        for rows, shape in ((X, SHAPE), (large.reshape(len(X), -1), (40, 32, 3)))
    ]
    np.testing.assert_allclose(*scores, atol=1e-3)


@pytest.mark.parametrize("eighths", range(8))
def test_a_ramp_fills_the_sift_bin_of_its_direction(eighths):
    y, x = np.indices(SHAPE, dtype=np.float32)
    ramp = np.sin(eighths * np.pi / 4) * y + np.cos(eighths * np.pi / 4) * x
    descriptors, places = dense_sift(ramp[None])
    energy = np.sum(descriptors.reshape(len(places), 8, 16) ** 2, axis=2)
    np.testing.assert_allclose(energy[:, (eighths + 4) % 8], 1, atol=1e-4)


def test_the_mixture_finds_planted_spheres():
    rng = np.random.default_rng(1)
    points = np.r_[rng.normal(0, 1, (3000, 4)), rng.normal(6, 2, (1000, 4))]
    parts = Parts.fit(points, 2, rng)
    order = np.argsort(parts.variances)
    np.testing.assert_allclose(parts.weights[order], [0.75, 0.25], atol=0.02)
    np.testing.assert_allclose(parts.variances[order], [1, 4], rtol=0.1)


def test_matches_are_the_likeliest_descriptors_under_the_adapted_mixture(monkeypatch):
    X, people, _ = turned(6)
    matcher = ElasticMatching(**QUICK).fit(X, people, image_shape=SHAPE).scorer_
    points = located(X[:2].reshape(2, *SHAPE), matcher.axes, 2.0).astype(float)
    both, parts = np.vstack(points), matcher.parts
    spheres = zip(parts.weights, parts.means, parts.variances, strict=True)
    shares = np.array([weight * multivariate_normal(mean, v).pdf(both) for weight, mean, v in spheres])
    shares /= shares.sum(axis=0)
    adapted = (parts.means + shares @ both) / (1 + shares.sum(axis=1, keepdims=True))
    first, second = (face[cdist(adapted, face).argmin(axis=1), :-2] for face in points)
    expected = np.abs(first - second).ravel() @ matcher.weights + matcher.offset
    monkeypatch.setattr(elastic_matching, "SHORTLIST", points.shape[1])
    assert matcher.score_pairs(X[:1], X[1:2])[0] == pytest.approx(expected, abs=1e-4)
    assert replace(matcher, relevance=1e6).score_pairs(X[:1], X[1:2])[0] != pytest.approx(expected, abs=1e-4)


def test_the_svm_is_liblinear_s():
    rng = np.random.default_rng(0)
    signs = rng.choice([-1.0, 1.0], 200)
    X = rng.normal(size=(200, 5)) + 0.4 * signs[:, None] + 1
    peer = LinearSVC(C=1 / (2 * 0.1 * 200), intercept_scaling=100, dual=False, tol=1e-8).fit(X, signs)
    weights, offset = linear_svm(X, signs, 0.1)
    np.testing.assert_allclose([*weights, offset], [*peer.coef_[0], *peer.intercept_], atol=5e-3)


def test_apem_verifies_shifted_faces_without_views():
    (X, people, _), (new, new_people, _) = turned(24, shift=1), turned(15, seed=1, shift=1)
    model = ElasticMatching(**QUICK | {"penalty": None}).fit(X, people, image_shape=SHAPE)
    assert model.score(new, new_people) > 0.9 > Cosine().fit(X, people).score(new, new_people)
    scores = model.score_matrix(new, new)
    np.testing.assert_allclose(scores, scores.T, atol=1e-5)
    np.testing.assert_allclose(model.score_pairs(new, new[::-1]), np.diag(scores[:, ::-1]), atol=1e-5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("model", [LocallyLinearRegression(patch=6), ElasticMatching(**QUICK)])
@pytest.mark.parametrize("case", ["two people", "blank images", "a view of strangers", "huge"])
def test_awkward_images_give_finite_scores(model, case):
    X, people, views = turned(2 if case == "two people" else 4)
    if case == "blank images":
        X[views == "f"] = 0
    if case == "a view of strangers":
        people[views == "r"] += 10
    X *= 1e30 if case == "huge" else 1
    assert np.isfinite(model.fit(X, people, conditions=views, image_shape=SHAPE).score_matrix(X, X)).all()


@pytest.mark.parametrize(
    ("shape", "message"), [(None, "works on images"), ((20, 20), "not images of shape"), ((4, 80), "4 × 80")]
)
def test_features_that_are_not_such_images_get_one_line(shape, message):
    with pytest.raises(InputError, match=message):
        ElasticMatching().fit(*turned(4)[:2], image_shape=shape)


@pytest.mark.parametrize("count", [10, 30])
def test_one_patch_is_ridge_regression_with_few_faces_or_many(count):
    seen, frontal = np.random.default_rng(0).normal(size=(2, count, 16))
    expected = np.linalg.solve(seen.T @ seen + count * 0.1 * np.eye(16), seen.T @ frontal)
    found = frontal_map(seen.reshape(-1, 4, 4), frontal.reshape(-1, 4, 4), 4, 0.1, np.eye(16))
    np.testing.assert_allclose(found, expected, atol=1e-10)
