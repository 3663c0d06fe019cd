import shlex
import shutil

import pytest

from faceprior.base.steps import run
from faceprior.study.commands import evaluate_command
from faceprior.study.settings import Settings
from faceprior.study.study import Study


def test_evaluate_prints_and_writes_its_results(faceprior, embeddings, tmp_path):
    files = ["--report", tmp_path / "r.html", "--table", tmp_path / "t.tex", "--scores", tmp_path / "scores"]
    results = faceprior("evaluate", embeddings, "--method", "cosine, JB", *files, "--json").json["results"]
    assert [result["method"] for result in results] == ["cosine", "jb"]
    assert results[1]["cross_eer"] < results[0]["cross_eer"] < 0.5
    assert f"faceprior evaluate {embeddings}" in (tmp_path / "r.html").read_text()
    assert "tabular" in (tmp_path / "t.tex").read_text()
    assert len(list((tmp_path / "scores").iterdir())) == 2 * 2 * 4
    assert f"{100 * results[1]['eer']:.2f}" in faceprior("evaluate", embeddings, "--method", "jb").out


def test_the_command_copied_from_a_run_gives_its_figures(faceprior, embeddings):
    settings = Settings(methods=("jb", "prior"), seed=3, dim=6, n_components=2, left_out=("004/1.jpg",))
    study = run(run(Study.of_data(embeddings)).trained(settings))
    command = evaluate_command(study.dataset.source, None, study.runs[0].settings)
    for result in faceprior(*shlex.split(command)[1:], "--json").json["results"]:
        assert result["eer"] == pytest.approx(
            study.runs[0].evaluation.assessments[result["method"]].figures["eer"].value
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "jb,best"], "'best' is not one of"),
        (["--condition", "light"], "no condition 'light'"),
        (["--protocol", "lfw"], "pairs.txt"),
        (["--dim", "0"], "--dim"),
        (["--table", "t.xlsx"], ".csv or .tex"),
        (["--leave-out", "nobody.jpg"], "no image nobody.jpg"),
    ],
)
def test_bad_options_get_one_line(faceprior, embeddings, arguments, cause):
    assert cause in faceprior("evaluate", embeddings, *arguments).refusal


@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_one_person_gets_one_line(faceprior, few_people, tmp_path, command):
    shutil.copytree(few_people / "s04", tmp_path / "alone/s04")
    output = ["-o", tmp_path / "model"] if command == "train" else []
    assert "people" in faceprior(command, tmp_path / "alone", "--features", "lbp", *output).refusal
