import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceprior.base.errors import InputError
from faceprior.evaluation.calibration import Calibration
from faceprior.evaluation.scoring import calibration_scores
from faceprior.models.baselines.cosine import Cosine

SAME = np.arange(40_000) < 10_000
SCORES = np.random.default_rng(0).normal(size=len(SAME)) + 3 * SAME


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_it_recovers_the_ratio_of_two_gaussians(scale):
    calibration, at = Calibration.fit(scale * SCORES, SAME, people=5000), np.linspace(0, 3, 7)
    np.testing.assert_allclose(calibration.log10_lr(scale * at), (3 * at - 4.5) / np.log(10), atol=0.05)


def test_the_caps_count_people_and_not_pairs():
    def caps(people):
        return 10 ** Calibration.fit(SCORES, SAME, people=people).log10_lr([-1e9, 1e9])

    np.testing.assert_allclose([caps(4), caps(99)], [[1 / 5, 5], [1 / 100, 99 * 98 / 6]])
    assert caps(10**6)[1] == pytest.approx(30_001)


def test_separate_classes_give_a_finite_slope_through_the_gap():
    calibration = Calibration.fit([0, 0.1, 0.2, 0.8, 0.9, 1] * 50, np.tile(np.arange(6) > 2, 50), people=12)
    low, middle, high = calibration.log10_lr([0.2, 0.5, 0.8])
    assert low < -1 and abs(middle) < 0.01 and high > 1
    assert abs(calibration.log10_lr(0.52)) < 1


def test_reversed_scores_are_no_evidence():
    assert np.abs(Calibration.fit(-SCORES, SAME, people=100).log10_lr(-SCORES)).max() < 0.01


def test_error_rates_are_those_of_the_pairs():
    calibration = Calibration.fit(SCORES, SAME, people=50)
    ratios, (lowest, highest) = calibration.log10_lr(SCORES), calibration.values
    for level in (-1.2, 0.3, highest):
        counted = np.mean(ratios[~SAME] >= level), np.mean(ratios[SAME] < level)
        assert calibration.error_rates(level) == pytest.approx(counted, abs=1e-3)
    assert calibration.error_rates(lowest)[1] == pytest.approx(np.mean(ratios[SAME] == lowest))
    assert (calibration.matched.sum(), calibration.mismatched.sum()) == pytest.approx((1, 1))


@settings(max_examples=60)
@given(*2 * [st.lists(st.floats(-1e6, 1e6, width=32), min_size=1, max_size=5)], st.integers(2, 50))
def test_any_scores_give_a_finite_rising_map(matched, mismatched, people):
    scores = matched + mismatched
    calibration = Calibration.fit(scores, np.arange(len(scores)) < len(matched), people=people)
    ratios = calibration.log10_lr(np.sort(scores))
    assert np.isfinite(ratios).all() and (np.diff(ratios) >= 0).all()
    assert all(0 <= rate <= 1 for rate in calibration.error_rates(ratios[0]))


def test_one_kind_of_pair_is_refused():
    with pytest.raises(InputError, match="matched and mismatched"):
        Calibration.fit([1, 2], [True, True], people=2)


def test_calibration_scores_leave_out_lost_faces(faces):
    dataset = faces(people=5, images=3)
    dataset.found[:3] = False
    model = Cosine().fit(dataset.described.vectors, dataset.identities)
    scores, same, people = calibration_scores(model.scorer_, dataset)
    assert (len(scores), same.sum(), people) == (66, 12, 4) and np.isfinite(scores).all()


def test_the_pairs_of_many_people_are_a_fair_sample(faces):
    dataset = faces(people=200, images=4)
    X, names = dataset.described.vectors, dataset.identities
    model = Cosine().fit(X, names)
    scores, same, people = calibration_scores(model.scorer_, dataset)
    strangers = np.sort(model.score_matrix(X, X)[names[:, None] < names])
    assert (same.sum(), people) == (1200, 200) and 90_000 < (~same).sum() <= 100_000
    drawn = np.searchsorted(strangers, np.quantile(scores[~same], [0.1, 0.5, 0.99])) / len(strangers)
    assert drawn == pytest.approx([0.1, 0.5, 0.99], abs=0.01)
    assert scores[~same].max() <= strangers[-1] + 1e-9
