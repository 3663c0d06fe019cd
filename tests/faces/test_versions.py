"""Saved models and the cache rely on this: a pipeline's version changes whenever its vectors do.

If a change is meant, raise the version and add its line. Models that users have saved then stop opening, so a
new name is usually better.
"""

import numpy as np
import pytest

from faceprior.faces.catalog import ALIGNERS, FEATURES
from faceprior.faces.photo import Photo
from faceprior.faces.pipeline import Pipeline

KNOWN = {
    "compact 2, none 1": [0.505, -0.186, 0.882, -0.738],
    "sface 1, none 1": [0.8, -0.378, -0.151, -0.826],
    "lbp 1, none 1": [-0.155, 0.781, 0.347, 0.029],
    "texture 1, none 1": [0.424, -0.414, -0.288, 0.732],
    "lbp-landmarks 1, none 1": [-1.338, 0.487, 0.816, -0.147],
    "le 1, none 1": [0.044, -0.013, -0.539, -0.981],
    "hog 1, none 1": [0.047, 0.9, 1.005, 1.619],
    "pixels 1, none 1": [0.225, -0.997, -0.356, -0.56],
    "pixels 1, yunet 1": [26.66, 53.47, 43.58, 73.95, 58.45, 85.61],
    "pixels 1, cascade 1": [28.01, 52.9, 46.33, 72.56, 59.29, 86.37],
    "pixels 1, builtin 2": [27.05, 54.12, 44.79, 73.94, 59.98, 88.04],
}


@pytest.fixture
def photo(orl):
    return Photo(orl() // np.uint8([1, 1, 2]))


def ready(pipeline, request):
    if pipeline.neural:
        request.getfixturevalue("neural")
    return pipeline


@pytest.mark.parametrize("name", FEATURES)
def test_a_features_version_fixes_its_vectors(name, photo, request):
    pipeline = ready(Pipeline(name, "none"), request)
    (vector,) = pipeline.describe([pipeline.crop(photo, pipeline.find(photo)[0])])
    directions = np.sin(np.arange(1, 5)[:, None] * np.arange(len(vector)) ** 2.0)
    np.testing.assert_allclose(directions @ vector, KNOWN[pipeline.version], atol=0.01)


@pytest.mark.parametrize("name", sorted(ALIGNERS.keys() - {"none"}))
def test_an_aligners_version_fixes_its_landmarks(name, photo, request):
    pipeline = ready(Pipeline("pixels", name), request)
    landmarks = pipeline.find(photo)[0].landmarks
    np.testing.assert_allclose(landmarks[::2].ravel(), KNOWN[pipeline.version], atol=0.05)
