import numpy as np

from faceprior.models.scatter import pairwise_scatter


def test_pairwise_scatter_equals_the_double_loop():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(12, 4)), rng.normal(size=(12, 12))
    expected = sum(weights[i, j] * np.outer(X[i] - X[j], X[i] - X[j]) for i in range(12) for j in range(12))
    pairs = np.argwhere(np.ones((12, 12)))
    np.testing.assert_allclose(pairwise_scatter(X, pairs, weights.ravel()), expected)
