import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from faceprior_resources import SAMPLE

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
# Hypothesis also draws constants from whatever source is imported so far, which varies from run to run.
providers._get_local_constants = providers.Constants

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test downloads a model or touches the user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("FACEPRIOR_MODELS", "FACEPRIOR_CACHE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        yield


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real data and models in ../shared")
    return SHARED


@pytest.fixture
def neural(shared, monkeypatch):
    """Makes YuNet and SFace available."""
    monkeypatch.setenv("FACEPRIOR_MODELS", str(shared / "models"))


@pytest.fixture(scope="session")
def few_people(tmp_path_factory):
    """Twelve ORL people with six photos each, in a folder for each person. Copy it before changing it."""
    root = tmp_path_factory.mktemp("few") / "faces"
    for person in sorted(SAMPLE.iterdir())[3:15]:
        (root / person.name).mkdir(parents=True)
        for photo in sorted(person.iterdir())[:6]:
            shutil.copy(photo, root / person.name)
    return root


@pytest.fixture(scope="session")
def embeddings(tmp_path_factory):
    """A feature file of 24 made-up people with 6 images each, in two poses."""
    rng = np.random.default_rng(0)
    people, pose = np.repeat(np.arange(24), 6), np.tile([0, 1], 72)
    features = rng.normal(size=(24, 12))[people] + 0.5 * rng.normal(size=(144, 12)) + pose[:, None]
    path = tmp_path_factory.mktemp("embeddings") / "embeddings.npz"
    np.savez(
        path,
        features=features.astype(np.float32),
        identities=[f"{person:03}" for person in people],
        paths=[f"{person:03}/{row % 6}.jpg" for row, person in enumerate(people)],
        pose=np.array(["left", "right"])[pose],
    )
    return path


@pytest.fixture
def pooling_network():
    """Call it to write a face network that averages blocks of its input, of any size."""
    import onnx

    def write(path, pool=8):
        graph = f"""
        <ir_version: 8, opset_import: ["": 13]> net (float[n, 3, h, w] x) => (float[n, d] y) {{
            pooled = AveragePool<kernel_shape = [{pool}, {pool}], strides = [{pool}, {pool}]>(x)
            y = Flatten(pooled)
        }}"""
        path.write_bytes(onnx.parser.parse_model(graph).SerializeToString())
        return path

    return write
