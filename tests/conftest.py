import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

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
