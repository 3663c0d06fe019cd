"""`train` with the options that other commands share: networks, methods and layouts of the user's own."""

import shutil
import sys

import numpy as np
import pytest

import faceprior as library
from faceprior.base.steps import run
from faceprior.study.settings import Settings
from faceprior.study.study import Study

METHODS = """
from faceprior.models.baselines.cosine import Cosine

class Distance:
    def fit(self, X, identities): print("Epoch 1, which must not spoil the JSON")
    def score_pairs(self, A, B): return -((A - B) ** 2).sum(axis=1)

class Derived(Cosine):
    pass
"""


@pytest.fixture
def my_methods(tmp_path, monkeypatch):
    (tmp_path / "My_Methods.py").write_text(METHODS)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("My_Methods", None)


def test_a_class_that_gives_one_of_our_scorers_is_saved(faceprior, my_methods, embeddings, tmp_path):
    assert faceprior("train", embeddings, "--method", "My_Methods:Derived", "-o", tmp_path / "m").status == 0
    del sys.modules["My_Methods"]
    X = np.load(embeddings)["features"]
    model = library.load_model(tmp_path / "m")
    assert model.log10_lr(X[:1], X[2:3]) > 0 > model.log10_lr(X[:1], X[7:8])
    assert "My_Methods" not in sys.modules


@pytest.mark.parametrize(
    ("method", "words"),
    [("My_Methods:Distance", "holds no code"), ("My_Methods:Absent", "Absent"), ("jbb", "Choose from")],
)
def test_a_method_that_cannot_give_a_file_is_refused_first(faceprior, my_methods, tmp_path, method, words):
    assert words in faceprior("train", tmp_path / "unread", "--method", method, "-o", tmp_path / "m").refusal


def test_any_class_is_compared_beside_ours(faceprior, my_methods, embeddings):
    results = faceprior("evaluate", embeddings, "--method", "COSINE,My_Methods:Distance", "--json").json[
        "results"
    ]
    assert [each["method"] for each in results] == ["cosine", "My_Methods:Distance"]


def test_a_network_and_its_options_reach_the_model(
    faceprior, few_people, pooling_network, tmp_path, monkeypatch
):
    network = pooling_network(tmp_path / "My+Net.onnx")
    monkeypatch.chdir(tmp_path)
    train = ["train", few_people, "--method", "cosine", "--aligner", "none", "--features", network.name]
    options = ["--onnx-size", 64, "--onnx-channels", "BGR", "--onnx-mean", 0, "--onnx-std", 255]
    assert faceprior(*train, *options, "-o", "model").status == 0
    model = library.load_model("model")
    assert model.scorer.n_features == 3 * 8 * 8 and "64x64 bgr 0 255" in model.version
    assert "also an input" in faceprior(*train, "-o", network).refusal
    assert "FILE.onnx" in faceprior("train", few_people, "--onnx-size", 64, "-o", "model").refusal


def test_a_replaced_network_lends_no_model_to_the_next_run(few_people, pooling_network, tmp_path):
    settings = Settings(
        methods=("cosine",), features=str(pooling_network(tmp_path / "n.onnx")), aligner="none"
    )
    study = run(run(Study.of_data(few_people)).trained(settings))
    pooling_network(tmp_path / "n.onnx", pool=16)
    assert run(study.trained(settings)).runs[-1].verifiers["cosine"].scorer.n_features == 3 * 7 * 7


def test_a_pattern_says_who_is_who(faceprior, few_people, tmp_path):
    (folder := tmp_path / "faces").mkdir()
    for number, photo in enumerate(sorted(few_people.glob("*/*"))):
        shutil.copy(photo, folder / f"{number}_{photo.parent.name}_{20 + number % 5}.png")
    options = ["--pattern", "{n}_{identity}_{age}", "--features", "pixels", "--aligner", "none"]
    assert faceprior("train", folder, *options, "--method", "cosine", "-o", tmp_path / "m").status == 0
    assert list(library.load_model(tmp_path / "m").people) == sorted(p.name for p in few_people.iterdir())


def test_unnamed_features_of_a_test_set_are_not_taken_in_silence(faceprior, embeddings, tmp_path):
    arrays = dict(np.load(embeddings))

    def tested_on(vectors):
        np.savez(tmp_path / "other", **arrays | {"features": vectors})
        options = "--test", tmp_path / "other.npz", "--method", "cosine", "--distinct-people"
        return faceprior("evaluate", embeddings, *options)

    assert "made just as those in embeddings.npz" in tested_on(arrays["features"][:, ::-1]).out
    assert "they are other features" in tested_on(arrays["features"] * 10).refusal
