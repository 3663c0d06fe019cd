import sys
import threading
from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from faceprior.base.errors import InputError
from faceprior.models import plugins, registry
from faceprior.models.fusion import FusedModel
from faceprior.models.plugins import as_model, as_scorer

PEOPLE = np.arange(12).repeat(3)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(12, 4))[PEOPLE] + 0.3 * RNG.normal(size=(36, 4))
SOURCE = """
class Near:
    def __init__(self, dim=None):
        self.dim = dim

    def fit(self, X, identities):
        pass

    def score_pairs(self, A, B):
        return -((A - B)[:, : self.dim] ** 2).sum(axis=1)
"""


def distances(Z):
    return np.sum((Z[:, None] - Z) ** 2, axis=2)


class Careless:
    """Changes its arguments, and returns nothing from `fit`."""

    def fit(self, X, identities):
        self.spread = X.std(axis=0)
        X /= self.spread

    def score_pairs(self, A, B):
        A -= B
        return (-np.sum((A / self.spread) ** 2, axis=1)).tolist()


class Posed(BaseEstimator):
    needs = ("views",)

    def __init__(self, dim=2):
        self.dim = dim

    def fit(self, X, identities, conditions):
        self.views_ = set(conditions["view"])
        return self

    def score_pairs(self, A, B):
        raise AssertionError("score_matrix is to be used")

    def score_matrix(self, A, B):
        return A[:, : self.dim] @ B[:, : self.dim].T


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "my_methods.py").write_text(SOURCE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    registry.available.cache_clear()
    yield tmp_path
    sys.modules.pop("my_methods", None)
    registry.available.cache_clear()


def test_two_methods_are_enough_and_cannot_spoil_the_data(monkeypatch):
    monkeypatch.setattr(plugins, "BLOCK", 28)
    original, data = Careless(), X.copy()
    model = as_model(original).fit(data, PEOPLE)
    np.testing.assert_allclose(model.score_matrix(data, data[:5]), -distances(X / X.std(axis=0))[:, :5])
    assert model.score_pairs(data, data).tolist() == [0] * 36
    assert (data == X).all() and vars(original) == {}
    assert not model.scorer_.is_storable


def test_settings_needs_and_score_matrix_are_used_where_they_are_there():
    model = as_model(Posed()).with_settings(dim=3)
    with pytest.raises(InputError, match="needs each face's view"):
        model.fit(X, PEOPLE)
    model.fit(X, PEOPLE, conditions=list("abc") * 12)
    np.testing.assert_allclose(model.score_matrix(X, X), X[:, :3] @ X[:, :3].T)
    assert model.settings_ == {"dim": 3} and model.scorer_.model.views_ == set("abc")


def test_a_plug_in_can_be_fused_or_come_trained():
    assert FusedModel(Careless(), (2, 2)).fit(X, PEOPLE).score(X, PEOPLE) > 0.9
    np.testing.assert_allclose(as_scorer(Posed()).score_matrix(X, X), X[:, :2] @ X[:, :2].T)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (lambda self, A, B: A @ B.T, r"shape \(36, 36\). Return numbers of shape \(36,\)"),
        (lambda self, A, B: [[1], [1, 2]], "Reading the scores of Faulty.score_pairs failed"),
        (staticmethod(partial(np.add, 1, 2, 3)), "Faulty.score_pairs failed"),
        (lambda self, A, B: None, "Return numbers"),
        (lambda self, A, B: np.full(len(A), np.nan), "NaN"),
        (lambda self, A, B: {}["key"], r"failed at test_plugins.py, line \d+: KeyError: 'key'"),
    ],
)
def test_a_fault_in_a_plug_in_gets_one_line(scores, words):
    model = as_model(type("Faulty", (Careless,), {"score_pairs": scores})()).fit(X, PEOPLE)
    with pytest.raises(InputError, match=words):
        model.score_pairs(X, X)


class Locked(Careless):
    def __init__(self):
        self.lock = threading.Lock()


def test_a_class_that_cannot_be_copied_is_built_anew():
    model = registry.create(f"{__name__}:Locked").with_settings().fit(X, PEOPLE)
    np.testing.assert_allclose(model.score_matrix(X, X), -distances(X / X.std(axis=0)))
    with pytest.raises(InputError, match=r"copy of Locked.*make the rest in fit"):
        as_model(Locked()).fit(X, PEOPLE)


@pytest.mark.parametrize("needs", ["views", ("view",), None])
def test_misspelt_needs_are_refused(needs):
    with pytest.raises(InputError, match=r"Needy\.needs is"):
        as_model(type("Needy", (Careless,), {"needs": needs})()).fit(X, PEOPLE)


def test_a_failed_import_names_the_users_line(folder, monkeypatch):
    (folder / "my_methods.py").write_text("\nimport no_such_module")
    monkeypatch.chdir(folder)
    with pytest.raises(InputError, match=r"at my_methods\.py, line 2"):
        registry.create("my_methods:Near")


def test_a_class_is_found_in_the_current_folder_and_only_when_it_is_created(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert registry.find("my_methods:Near").family == "plug-in" and "my_methods" not in sys.modules
    model = registry.create_with("my_methods:Near", {"dim": 2, "random_state": 0}).fit(X, PEOPLE)
    np.testing.assert_allclose(model.score_matrix(X, X), -distances(X[:, :2]))


def test_an_installed_package_adds_a_method(folder):
    info = folder / "mine-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[faceprior.methods]\nnear = my_methods:Near\njb = my_methods:Near\n"
    )
    sys.path.append(str(folder))
    assert registry.available()["near"].summary == "From the package mine" and "my_methods" not in sys.modules
    assert registry.available()["jb"] is registry.METHODS["jb"]
    np.testing.assert_allclose(registry.create("near").fit(X, PEOPLE).score_matrix(X, X), -distances(X))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no_such_module:Near", "No module named"),
        ("json:Near", "no attribute"),
        ("json:loads", "not a class"),
    ],
)
def test_a_wrong_name_gets_one_line(name, words, folder):
    with pytest.raises(InputError, match=words):
        registry.create(name)
