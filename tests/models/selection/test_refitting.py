import numpy as np
import pytest

from faceprior.models import threads
from faceprior.models.joint_bayesian.estimator import JointBayesian
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.selection.refitting import stand_ins


def faces(count, each, width, seed=0):
    rng, people = np.random.default_rng(seed), np.repeat(np.arange(count), each)
    return rng.normal(size=(count, width))[people] + rng.normal(size=(len(people), width)), people


def quarters(people):
    return [np.flatnonzero(people % 4 != fold) for fold in range(4)]


def mean_scores(scorer, X, people):
    scores, same = scorer.score_matrix(X, X), people[:, None] == people
    return np.array([scores[~same].mean(), scores[np.triu(same, 1)].mean()])


@pytest.mark.parametrize("small", [0, 1e9], ids=["threads", "serial"])
def test_among_many_people_they_are_fits_of_the_rows_alone(small, monkeypatch):
    X, people = faces(100, 2, 40)
    data, subsets = TrainingSet.of(X, people), quarters(people)[:2]
    model = JointBayesian.plain(dim=10).fit_on(data)
    expected = [model.settled().fit(X[rows], people[rows]).score_matrix(X, X) for rows in subsets]
    monkeypatch.setattr(threads, "SMALL", small)
    found = [scorer.score_matrix(X, X) for scorer in stand_ins(model, data, subsets)]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_among_few_people_they_score_newcomers_as_the_whole_model_does(seed):
    (X, people), newcomers = faces(12, 6, 600, seed), faces(60, 3, 600, seed + 10)
    data, subsets = TrainingSet.of(X, people), quarters(people)
    model = JointBayesian.plain(dim=64, whitening=1.0, shrinkage=0.35).fit_on(data)
    wanted = mean_scores(model, *newcomers)

    def error(scorers):
        return abs(np.mean([mean_scores(scorer, *newcomers) for scorer in scorers], axis=0) - wanted).max()

    bare = [model.settled().fit(X[rows], people[rows]) for rows in subsets]
    assert error(stand_ins(model, data, subsets)) < error(bare) / 2


def test_halves_leave_too_few_to_measure_a_movement_on():
    X, people = faces(10, 3, 20)
    data, half = TrainingSet.of(X, people), np.flatnonzero(people % 2)
    model = JointBayesian.plain(dim=5).fit_on(data)
    (copy,) = stand_ins(model, data, [half])
    expected = model.settled().fit(X[half], people[half]).score_matrix(X, X)
    np.testing.assert_allclose(copy.score_matrix(X, X), expected, rtol=1e-6, atol=1e-6)
