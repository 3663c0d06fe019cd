import numpy as np
import pytest
from scipy.stats import multivariate_normal

from faceprior.base.errors import InputError
from faceprior.models.joint_bayesian.covariances import MeansSpan
from faceprior.models.joint_bayesian.estimator import JointBayesian
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.selection.held_out import MAX_HELD_OUT, MAX_TRAINING, held_out_folds, verification_error


def gaussian_faces(count, images, identity, seed=0):
    rng = np.random.default_rng(seed)
    people = np.repeat(np.arange(count), images)
    X = (rng.normal(size=(count, len(identity))) * identity)[people]
    return X + rng.normal(size=X.shape), people


def test_the_plain_model_is_the_textbook_one():
    """With equal numbers of images, the most likely B and W have a closed form."""
    X, people = gaussian_faces(50, 4, [3, 2, 1])
    X = X @ [[1, 2, 0], [0, 1, 3], [1, 0, 1]] + 7
    means = X.reshape(50, 4, 3).mean(axis=1)
    within = np.cov((X - means[people]).T, bias=True) * 4 / 3
    between = np.cov(means.T, bias=True) - within / 4
    total, centre = between + within, np.tile(X.mean(axis=0), 2)
    pairs = np.hstack([X[:20], X[1:21]])
    expected = multivariate_normal(centre, np.block([[total, between], [between, total]])).logpdf(pairs)
    expected -= multivariate_normal(centre, np.kron(np.eye(2), total)).logpdf(pairs)
    scores = JointBayesian.plain(n_iter=60).fit(X, people).score_pairs(X[:20], X[1:21])
    np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_only_exact_em_never_loses_likelihood():
    X, people = gaussian_faces(60, 2, [1, 0.5, 0.3])
    exact, em_like = (
        JointBayesian.plain(update=update).fit(X, people).history_["jb_em"]["log_likelihood"]
        for update in ("exact", "em-like")
    )
    assert np.diff(exact).min() > -1e-9
    assert np.diff(em_like).min() < -1e-3


def test_the_search_shrinks_where_people_are_few_and_a_settled_copy_repeats_the_fit():
    X, people = gaussian_faces(24, 3, np.full(40, 0.6))
    model = JointBayesian().fit(X, people)
    assert model.settings_["shrinkage"] >= 0.5
    assert model.shrinkage is None
    copy = model.settled().fit(X, people)
    assert copy.sweeps_ == {}
    np.testing.assert_array_equal(copy.score_matrix(X, X), model.score_matrix(X, X))


def test_narrow_features_keep_the_directions_that_a_few_faces_miss():
    model = JointBayesian().fit(*gaussian_faces(4, 2, np.ones(64)))
    X, people = gaussian_faces(30, 2, np.ones(64), seed=1)
    scores = model.score_matrix(X[::2], X[1::2])
    assert np.mean(scores.argmax(axis=1) == people[::2]) > 0.7


def test_a_given_setting_is_kept():
    model = JointBayesian(dim=3, shrinkage=0.07).fit(*gaussian_faces(20, 3, np.ones(9)))
    assert (model.settings_["dim"], model.settings_["shrinkage"]) == (3, 0.07)
    assert model.front_end_.axes.shape == (9, 3)


def test_folds_keep_people_apart_and_are_bounded():
    X, people = gaussian_faces(200, 100, [1, 1])
    folds = held_out_folds(TrainingSet.of(X, people), seed=0)
    assert len(folds) == 4
    for fold in folds:
        assert not set(people[fold.rows]) & set(fold.held_people)
        assert len(fold.rows) <= MAX_TRAINING
        assert len(fold.held) <= MAX_HELD_OUT


def test_verification_error_counts_ties_against_the_model():
    assert verification_error(np.array([5.0, 3.0]), np.arange(4.0)) == pytest.approx((0 + 0.5) / 2)
    assert verification_error(np.zeros(3), np.zeros(3)) == 1


@pytest.mark.parametrize("setting", [{"dim": 0}, {"mirrors": "both"}, {"shrinkage": 2}, {"update": "fast"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        JointBayesian(**setting).fit(*gaussian_faces(8, 3, [1, 1]))


@pytest.mark.parametrize("update", ["exact", "em-like"])
def test_em_in_the_span_of_a_few_peoples_means_is_em_in_the_whole_space(update, monkeypatch):
    X, people = gaussian_faces(6, [1, 2, 9, 9, 12, 20], np.ones(20))
    monkeypatch.setattr(MeansSpan, "pays", lambda statistics: True)
    quick = JointBayesian.plain(update=update).fit(X, people)
    monkeypatch.setattr(MeansSpan, "pays", lambda statistics: False)
    whole = JointBayesian.plain(update=update).fit(X, people)
    np.testing.assert_allclose(quick.score_matrix(X, X), whole.score_matrix(X, X), rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(*(model.history_["jb_em"]["log_likelihood"][1:] for model in (quick, whole)))
