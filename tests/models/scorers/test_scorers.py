"""What must hold of JB and the tied prior on any data, however small or degenerate."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from faceprior.base.errors import InputError
from faceprior.models.joint_bayesian.estimator import JointBayesian
from faceprior.models.tied_prior.estimator import LearnedPrior

MODELS = {
    "jb": JointBayesian(),
    "jb-emlike": JointBayesian(update="em-like"),
    "plain": JointBayesian.plain(),
    "prior": LearnedPrior(subspace="scatter"),
    "mixture": LearnedPrior(
        n_components=3, region_weight=0.5, remainder_weight=30, n_regions=2, n_views=2, tau=100, nu=100
    ),
}
FAULTS = {
    "none": lambda X, people: X,
    "constant columns": lambda X, people: np.hstack([X, np.ones((len(X), 2 * X.shape[1]))]),
    "duplicates": lambda X, people: X[np.searchsorted(people, people)],
    "one face differs": lambda X, people: X * (np.arange(len(X)) == 0)[:, None],
    "huge": lambda X, people: (X * 1e25).astype(np.float32),
    "tiny": lambda X, people: (X * 1e-25).astype(np.float32),
    "signs": lambda X, people: np.column_stack([X > 0, np.arange(len(X)) % 2]),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=12, phases=[Phase.generate])
@given(
    sizes=st.lists(st.integers(1, 5), min_size=1, max_size=7),
    width=st.sampled_from([1, 2, 6, 40]),
    fault=st.sampled_from(list(FAULTS)),
    mirrors=st.booleans(),
    seed=st.integers(0, 99),
)
def test_scores_are_finite_symmetric_and_free_of_order(name, sizes, width, fault, mirrors, seed):
    rng = np.random.default_rng(seed)
    people = np.repeat(np.arange(len(sizes) + 1), [2, *sizes])
    X = FAULTS[fault](rng.normal(size=(8, width))[people] + rng.normal(size=(len(people), width)), people)
    model = MODELS[name].with_settings().fit(X, people, mirrored=X[:, ::-1] if mirrors else None)
    probes = np.vstack([X, X.mean(axis=0), 0 * X[0]]).astype(float)
    scores = model.score_matrix(probes, probes)
    assert np.isfinite(scores).all()
    close = {"atol": 1e-5 * np.abs(scores).max() + 1e-6, "rtol": 0}
    order = rng.permutation(len(probes))
    np.testing.assert_allclose(scores, scores.T, **close)
    np.testing.assert_allclose(model.score_matrix(probes[order], probes), scores[order], **close)
    np.testing.assert_allclose(model.score_pairs(probes[order], probes), np.diag(scores[order]), **close)
    assert model.score_matrix(probes[:0], probes).shape == (0, len(probes))
    assert model.score_matrix(probes, probes[:0]).shape == (len(probes), 0)


@pytest.mark.parametrize(
    ("X", "people", "cause"),
    [
        (np.eye(4), [0, 0, 0, 0], "two people"),
        (np.eye(4), [0, 1, 2, 3], "two images"),
        (np.ones((4, 3)), [0, 0, 1, 1], "same features"),
        (np.full((4, 3), np.nan), [0, 0, 1, 1], "NaN"),
        (np.eye(4), [0, 0, 1], "one entry"),
        (np.arange(4), [0, 0, 1, 1], "one row"),
        ([[1, 2], [3]], [0, 1], "one row"),
    ],
)
def test_data_that_cannot_be_learned_from_gets_one_line(X, people, cause):
    with pytest.raises(InputError, match=cause):
        LearnedPrior().fit(X, people)


def test_scoring_names_what_is_wrong():
    with pytest.raises(InputError, match="not been trained"):
        JointBayesian().score_pairs(np.eye(4), np.eye(4))
    model = JointBayesian().fit(np.eye(4), [0, 0, 1, 1])
    with pytest.raises(InputError, match="takes 4 features"):
        model.score_pairs(np.eye(3), np.eye(3))
    with pytest.raises(InputError, match="as many rows"):
        model.score_pairs(np.eye(4), np.eye(4)[:2])
