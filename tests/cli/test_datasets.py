import shutil

import numpy as np
import pytest
from PIL import Image


def test_inspect_counts_and_lists_what_it_cannot_use(faceprior, few_people, tmp_path):
    data = shutil.copytree(few_people, tmp_path / "faces")
    (data / "s04/cut.png").write_bytes((data / "s04/01.png").read_bytes()[:900])
    (data / "s04/[red]notes.jpg").write_text("not a photo")
    (data / "s04/.DS_Store").write_text("")
    Image.linear_gradient("L").save(data / "s05/sky.png")

    found = faceprior("inspect", data, "--json").json
    assert (found["images"], found["identities"], found["conditions"]) == (73, 12, {})
    assert {file["path"] for file in found["skipped"]} == {"s04/cut.png", "s04/[red]notes.jpg"}
    assert "[red]notes.jpg" in faceprior("inspect", data).out
    with_faces = faceprior("inspect", data, "--features", "lbp", "--json").json
    assert "s05/sky.png" in {file["path"] for file in with_faces["skipped"]}


def test_inspect_gives_the_conditions(faceprior, embeddings):
    assert faceprior("inspect", embeddings, "--json").json["conditions"] == {"pose": ["left", "right"]}


def test_a_feature_file_gives_the_same_results_as_its_photos(faceprior, few_people, tmp_path):
    pipeline, file = ["--features", "pixels", "--aligner", "none"], tmp_path / "faces.npz"
    assert faceprior("extract", few_people, *pipeline, "-o", file).out == ""
    with np.load(file) as arrays:
        assert arrays["features"].shape == arrays["mirrored"].shape
        assert (arrays["identities"][0], arrays["paths"][0]) == ("s04", "s04/01.png")
    from_photos = faceprior("evaluate", few_people, *pipeline, "--method", "jb", "--json").json
    assert faceprior("evaluate", file, "--method", "jb", "--json").json["results"] == from_photos["results"]
    assert "extracted with pixels" in faceprior("evaluate", file, "--features", "lbp").refusal


@pytest.mark.parametrize("command", ["inspect", "evaluate"])
def test_an_empty_folder_gets_one_line(faceprior, tmp_path, command):
    assert str(tmp_path) in faceprior(command, tmp_path).refusal


def test_an_output_with_nowhere_to_go_is_refused(faceprior, few_people, tmp_path):
    assert "no folder" in faceprior("extract", few_people, "-o", tmp_path / "absent/x.npz").refusal
    assert "is a folder" in faceprior("extract", few_people, "-o", tmp_path).refusal
