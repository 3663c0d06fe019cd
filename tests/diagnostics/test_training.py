import numpy as np
import pytest

from faceprior.diagnostics import training
from faceprior.models.diagnostics import Diagnostics, SearchTrial


@pytest.mark.parametrize(
    ("held_out", "verdict"),
    [
        (17, "rose by 17 nats, so LSO is"),
        (29, "so equation 10 is"),
        (40, "neither overstates"),
        (-3, "fell by 3.0 nats, so even LSO"),
    ],
)
def test_the_objective_that_is_nearer_the_held_out_gain_is_named(held_out, verdict):
    curves = {"lso": [-100, -85], "likelihood": [-90, -59], "held_out_likelihood": [-80, held_out - 80]}
    text = training.lso_finding(curves).text
    assert "LSO rose by 15 nats a pair, and equation 10 rose by 31 nats" in text and verdict in text


def test_the_search_and_a_falling_lso_are_explained():
    changes = [
        (None, 0.2, True),
        ("tau", 0.17, True),
        ("nu", 0.3, False),
        ("dim", 0.15, True),
        ("dim", 0.13, True),
    ]
    record = Diagnostics(trials=tuple(SearchTrial({"tau": 30.0}, *change) for change in changes))
    falling, rising = (training.tied_finding(record, {"lso": [0, end]}).text for end in (-12, 12))
    assert "3 of 4 changes" in falling and "from 0.2000 to 0.1300, and dimension did" in falling
    assert "without its own component" in falling and "without its own component" not in rising
    assert training.change_of(record.trials[1]) == "τ = 30"


def test_live_bounds_hold_only_whole_curves():
    live = {"mrd": {"step": [0, 0, 4, 0, 5, 9, 0], "bound": [1, 1, 2, 3, 4, 5, 6]}}
    bounds = training.Bounds.so_far(live)
    assert (bounds.steps.tolist(), bounds.values.tolist()) == ([[0, 0, 4], [0, 5, 9]], [[1, 1, 2], [3, 4, 5]])
    assert training.Bounds.so_far({}) is None


def test_a_bound_that_still_rises_has_not_levelled_off():
    steps = np.tile(np.arange(32), (2, 1))
    assert "for 1 of 2 people" in training.Bounds(steps, np.array([steps[0], steps[0].clip(max=9)])).summary()


def test_a_search_of_one_change_is_told_in_the_singular():
    trials = SearchTrial({}, None, 0.2, True), SearchTrial({}, "rank", 0.3, False)
    assert training.search_finding(Diagnostics(trials=trials)).startswith("The one change tried did not")
