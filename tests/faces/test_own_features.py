"""A user's own network, and features from a plug-in."""

import pickle
import subprocess
import sys
from importlib.metadata import EntryPoint

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from faceprior.base.errors import InputError
from faceprior.data.features import save_features
from faceprior.data.loading import load_dataset
from faceprior.faces import catalog
from faceprior.faces.catalog import NetworkFile, available_features, feature_names, outside_data
from faceprior.faces.describing import pipeline_at_hand, with_features
from faceprior.faces.features.extractor import FeatureExtractor
from faceprior.faces.networks import SFACE, YUNET
from faceprior.faces.photo import Photo
from faceprior.faces.pipeline import Pipeline

COLOUR = np.array([255, 102, 0])
SLOPES = np.float32([0.5, -0.25, 2])


def network(path, shape=("n", 3, 112, 112), slopes=SLOPES, **saving):
    """Gives the mean of each channel, after a PReLU."""
    nodes = [
        helper.make_node(
            "Transpose", ["in"], ["planes"], perm=[0, 1, 2, 3] if shape[1] == 3 else [0, 3, 1, 2]
        ),
        helper.make_node("PRelu", ["planes", "slopes"], ["bent"]),
        helper.make_node("GlobalAveragePool", ["bent"], ["out"]),
    ]
    inputs, outputs = (
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, s)] for n, s in [("in", shape), ("out", None)]
    )
    graph = helper.make_graph(
        nodes, "", inputs, outputs, [numpy_helper.from_array(slopes[:, None, None], "slopes")]
    )
    onnx.save(
        helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)]), path, **saving
    )
    return str(path)


def embedding(features):
    pipeline, photo = Pipeline(features, "none"), Photo(np.full((50, 40, 3), COLOUR, np.uint8))
    vectors, lengths = pipeline.embed([pipeline.crop(photo, pipeline.find(photo)[0])])
    return vectors[0] * lengths[0]


@pytest.mark.parametrize("shape", [("n", 3, 112, 112), (1, 160, 160, 3), (1, 3, 112, 96), ("n", 3, "h", "w")])
@pytest.mark.parametrize(
    ("options", "given"),
    [("", COLOUR / 127.5 - 1), (":channels=BGR,mean=51,std=255", (COLOUR[::-1] - 51) / 255)],
)
def test_a_network_gets_the_input_that_it_expects(tmp_path, shape, options, given):
    name = network(tmp_path / "net.onnx", shape) + options
    np.testing.assert_allclose(embedding(name), np.where(given < 0, SLOPES * given, given), rtol=1e-3)


def test_the_size_is_the_files_or_else_the_users(tmp_path):
    free, fixed = (
        network(tmp_path / "a.onnx", ("n", 3, "h", "w")),
        network(tmp_path / "b.onnx", (1, 3, 112, 96)),
    )
    frames = [Pipeline(name, "none").frame for name in (free, f"{free}:size=224", fixed)]
    assert [(frame.width, frame.height) for frame in frames] == [(112, 112), (224, 224), (96, 112)]
    np.testing.assert_allclose(frames[1].template, 2 * frames[0].template)
    np.testing.assert_allclose(frames[2].template, frames[0].template - [8, 0])
    with pytest.raises(InputError, match="96×112 pixels, not 128"):
        embedding(f"{fixed}:size=128")


def test_a_network_that_scales_its_input_is_not_scaled_twice(neural):
    np.testing.assert_allclose(embedding(str(SFACE.path)), embedding("sface"), atol=1e-5)


def test_the_version_follows_the_content_and_the_options_but_not_the_path(tmp_path):
    def version(name):
        return Pipeline(name, "none").version

    first = network(tmp_path / "a.onnx")
    original = version(first)
    assert version(network(tmp_path / "b.onnx")) == version(f"{first}:mean=127.5,size=112") == original
    assert version(f"{first}:channels=bgr") != original != version(f"{first}:std=128")
    (tmp_path / "a.onnx").unlink()
    assert version(network(tmp_path / "a.onnx", (1, 3, 112, 112))) != original


def test_a_relative_path_is_recorded_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pipeline_at_hand("lbp+net.onnx:std=1").features == f"lbp+{tmp_path / 'net.onnx'}:std=1.0"


def test_names_and_paths_are_told_apart():
    file = NetworkFile(r"C:\c++\R+50.ONNX", size=128, channels="bgr", mean=0.0)
    assert NetworkFile.parse(str(file)) == file
    assert feature_names(f"lbp+{file}+b.onnx+le") == ["lbp", str(file), "b.onnx", "le"]


@pytest.mark.parametrize(
    "options", ["side=3", "size=big", "size=0", "channels=grey", "std=0", "mean=nan", "bgr"]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="network"):
        Pipeline(f"net.onnx:{options}", "none")


def test_a_file_that_is_no_face_network_gets_one_line(tmp_path):
    (tmp_path / "text.onnx").write_text("not a network")
    (tmp_path / "empty.onnx").touch()
    (tmp_path / "folder.onnx").mkdir()
    network(tmp_path / "grey.onnx", (1, 1, 64, 64))
    network(tmp_path / "nan.onnx", slopes=SLOPES * np.nan)
    network(tmp_path / "split.onnx", save_as_external_data=True, size_threshold=0)
    for name in ("text", "empty", "folder", "grey", "nan", "split", "missing"):
        with pytest.raises(InputError, match=rf"^[^\n]*{name}\.onnx[^\n]*$"):
            embedding(str(tmp_path / f"{name}.onnx"))


def test_a_detector_is_no_face_network(neural):
    with pytest.raises(InputError, match="12 outputs"):
        embedding(str(YUNET.path))


class MeanColour(FeatureExtractor):
    size = 3

    def describe(self, crop):
        return crop.mean(axis=(0, 1))


@pytest.fixture
def installed(monkeypatch):
    homes = {"colour": f"{__name__}:MeanColour", "broken": "no_such_package:Feature", "lbp": "a:B"}
    points = [EntryPoint(name, home, "faceprior.features") for name, home in homes.items()]
    monkeypatch.setattr(
        "importlib.metadata.entry_points", lambda group: [p for p in points if p.group == group]
    )
    catalog._plug_ins.cache_clear()
    yield
    catalog._plug_ins.cache_clear()


def test_a_package_adds_features(installed):
    assert "colour" in available_features()
    np.testing.assert_array_equal(embedding("colour"), COLOUR)
    assert Pipeline("lbp+colour", "none").blocks == (10_620, 3)
    with pytest.raises(InputError, match="no_such_package"):
        embedding("broken")


@pytest.mark.parametrize("vector", [[1, 2], [1, 2, np.nan], None])
def test_a_packages_faulty_vectors_are_named(installed, monkeypatch, vector):
    monkeypatch.setattr(MeanColour, "describe", lambda self, crop: vector)
    with pytest.raises(InputError, match=r"MeanColour\.describe must give 3 finite numbers"):
        embedding("colour")


def test_outside_data_is_named_once_with_its_people():
    assert outside_data("lbp", "none") == []
    landmarks, codebooks, own = outside_data("texture+le+absent.onnx", "cascade")
    assert (len(landmarks.people), len(codebooks.people), len(own.people)) == (4038, 500, 0)
    assert len(outside_data("compact", "none")[0].people) == 5115


def test_compact_never_learned_from_cfps_people(shared):
    tested = {folder.name for folder in (shared / "data" / "cfp").iterdir()}
    assert not any(data.people & tested for data in outside_data("compact", "builtin"))


WORKER = """
import os, pickle, sys

class Watch:
    def find_spec(self, name, *rest):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"))
            sys.exit()

os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.meta_path.insert(0, Watch())
describe, crops = pickle.load(sys.stdin.buffer)
describe(crops)
"""


def test_usage_reports_are_off_before_the_runtime_starts_even_in_a_fresh_worker():
    task = pickle.dumps((Pipeline("compact", "none").describe, np.zeros((1, 112, 112, 3), np.uint8)))
    assert subprocess.check_output([sys.executable, "-c", WORKER], input=task).strip() == b"1"


def test_a_feature_file_finds_a_network_that_moved_with_it(tmp_path, few_people):
    (old := tmp_path / "c++ project").mkdir()
    along, staying = network(old / "net.onnx"), network(tmp_path / "other.onnx")
    features = f"{along}:channels=bgr+pixels+{staying}"
    save_features(with_features(load_dataset(few_people), features, "none"), old / "features.npz")
    (tmp_path / "deeper").mkdir()
    new = old.rename(tmp_path / "deeper" / "project")
    assert load_dataset(new / "features.npz").feature_name == features.replace(str(old), str(new))
