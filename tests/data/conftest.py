import numpy as np
import pytest

from faceprior.data.dataset import Dataset

PNG = b"\x89PNG\r\n\x1a\n" + bytes(24)  # loading looks no further than this


@pytest.fixture
def photos(tmp_path):
    """Makes a folder with a photo at each path."""

    def make(*paths):
        root = tmp_path / "faces"
        for path in paths:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(PNG)
        return root

    return make


@pytest.fixture
def listing():
    """Makes a dataset of these paths, with no files behind it."""

    def make(*paths):
        identities = [path.split("/")[-2] for path in paths]
        return Dataset("/data/faces", "/data/faces", np.array(paths), np.array(identities))

    return make
