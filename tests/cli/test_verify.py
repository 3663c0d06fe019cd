import csv
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import faceprior as package
from faceprior_resources import SAMPLE

A, ALSO_A, B = SAMPLE / "s04/01.png", SAMPLE / "s04/03.png", SAMPLE / "s08/01.png"


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_without_the_networks_the_built_in_pipeline_answers_and_says_so(faceprior):
    same, different = faceprior("verify", A, ALSO_A, "--json").json, faceprior("verify", A, B, "--json").json
    assert (same["verdict"], different["verdict"]) == ("same", "different")
    assert (same["method"], same["aligner"]) == ("prior", "builtin")
    assert "built-in" in same["notes"][0]
    assert same["probability"] == pytest.approx(1 / (1 + 10 ** -same["log10_lr"]))
    assert package.verify(ALSO_A, A).log10_lr == pytest.approx(same["log10_lr"])


def test_the_neural_pipeline_is_the_default_where_its_networks_are(faceprior, neural):
    same, different = faceprior("verify", A, ALSO_A, "--json").json, faceprior("verify", A, B, "--json").json
    assert (same["verdict"], different["verdict"], same["features"]) == ("same", "different", "sface")


def test_a_higher_bound_makes_it_inconclusive(faceprior):
    outcome = faceprior("verify", A, ALSO_A, "--bound", 50)
    assert outcome.status == 0
    assert outcome.out.startswith("inconclusive")


def test_no_face_no_verdict(faceprior, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "sky.png")
    assert "No face was found in" in faceprior("verify", A, tmp_path / "sky.png").refusal


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([A, __file__], "not a readable photo"),
        ([A, "absent.jpg"], "absent.jpg"),
        ([A], "Missing argument"),
        ([A, B, "--features", "colour"], "no features 'colour'"),
        ([A, B, "--features", "sface"], "FACEPRIOR_MODELS"),
        ([A, B, "--features", "pixels"], "No prior ships"),
        ([A, B, "--model", A], "not a FacePrior model"),
        ([A, B, "--bound", "nan"], "not a number"),
        ([A, B, "--face-b", 2], "no face number 2"),
    ],
)
def test_bad_input_gets_one_line(faceprior, arguments, cause):
    assert cause in faceprior("verify", *arguments).refusal


def test_verify_imports_nothing_heavy():
    code = f"import sys, faceprior.cli as c; c.main(['verify', {str(A)!r}, {str(B)!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "cv2" in loaded.split()
    assert not {"PySide6", "GPy", "sklearn", "matplotlib"} & set(loaded.split())


def test_score_agrees_with_verify_and_leaves_a_gap_where_there_is_no_face(faceprior, few_people, tmp_path):
    data = shutil.copytree(few_people, tmp_path / "faces")
    Image.linear_gradient("L").save(data / "s04/sky.png")
    model, pairs, out = tmp_path / "jb.fpmodel", tmp_path / "pairs.csv", tmp_path / "out.csv"
    assert faceprior("train", data, "--method", "jb", "--features", "lbp", "-o", model).status == 0
    listed = [("s04/01.png", "s08/01.png"), ("s04/sky.png", "s04/01.png"), ("s04/01.png", "gone.png")]
    listed.append(("s04/01.png", "s04/03.png"))
    pairs.write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in listed))

    outcome = faceprior("score", data, "--pairs", pairs, "--model", model, "-o", out)

    rows = read_rows(out)
    assert [(row["a"], row["b"]) for row in rows] == listed
    assert [row["log10_lr"] for row in rows[1:3]] == ["", ""]
    for row, other in ((rows[0], B), (rows[3], ALSO_A)):
        assert float(row["log10_lr"]) == pytest.approx(
            package.verify(A, other, model=model).log10_lr, abs=1e-4
        )
    assert "trained on 2 of these people" in outcome.err
    assert "Left 2 of 4 empty" in outcome.err and "s04/sky.png" in outcome.err
    assert "trained with lbp" in faceprior("verify", A, B, "--model", model, "--features", "pixels").refusal
    assert "would be lost" in faceprior("score", data, "--pairs", pairs, "-o", pairs).refusal


def test_a_model_of_outside_features_scores_them_and_refuses_photos(faceprior, embeddings, tmp_path):
    model, pairs, out = tmp_path / "prior.fpmodel", tmp_path / "pairs.csv", tmp_path / "out.csv"
    assert faceprior("train", embeddings, "-o", model).status == 0
    pairs.write_text("a,b\n000/0.jpg,000/1.jpg\n000/0.jpg,001/0.jpg\n")
    assert faceprior("score", embeddings, "--pairs", pairs, "--model", model, "-o", out).status == 0
    matched, mismatched = (float(row["log10_lr"]) for row in read_rows(out))
    assert matched > 0 > mismatched
    assert "cannot read photos" in faceprior("verify", A, B, "--model", model).refusal
    assert "No prior ships" in faceprior("score", embeddings, "--pairs", pairs, "-o", out).refusal


def test_a_feature_file_weighs_a_poor_face_as_its_photo_does(faceprior, tmp_path):
    (person := tmp_path / "faces/s04").mkdir(parents=True)
    Image.linear_gradient("L").save(person / "0.png")
    shutil.copy(A, person / "1.png")
    Image.open(ALSO_A).reduce(5).save(person / "2.png")
    pairs, file, out = tmp_path / "pairs.csv", tmp_path / "faces.npz", tmp_path / "out.csv"
    pairs.write_text("a,b\ns04/1.png,s04/2.png\n")
    (tmp_path / "faces/labels.csv").write_text("path,identity\n" + "".join(f"s04/{n}.png,x\n" for n in "012"))
    assert "built-in" in faceprior("extract", tmp_path / "faces", "-o", file).err
    assert faceprior("score", file, "--pairs", pairs, "-o", out).status == 0
    verdict = package.verify(person / "1.png", person / "2.png")
    assert [photo.weak for photo in verdict.photos] == [False, True]
    assert float(read_rows(out)[0]["log10_lr"]) == pytest.approx(verdict.log10_lr, abs=1e-4)
