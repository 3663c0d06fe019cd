import csv
from xml.etree import ElementTree

import numpy as np
import pytest

from faceprior.cli import main
from faceprior.data.loading import load_dataset
from faceprior.experiments import EXPERIMENTS, paper
from faceprior.experiments.lab import Lab


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    rng = np.random.default_rng(0)
    people, place = np.divmod(np.arange(96), 6)
    X = rng.standard_normal((16, 5))[people] + rng.normal(0, 0.3, (96, 5)) + place[:, None] % 2
    path = tmp_path_factory.mktemp("data") / "faces.npz"
    np.savez(path, features=X, identities=people, pose=np.array(["=left", "$a_b$ <&>"])[place % 2])
    return path


@pytest.fixture(autouse=True)
def short_sweeps(monkeypatch):
    for name, values in {"COMPONENTS": (1, 3), "VIEWS": (2, 3), "PAIR_COUNTS": (60,), "SHARES": (1,)}.items():
        monkeypatch.setattr(paper, name, values)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_gives_tables_and_figures(name, features, tmp_path, capsys):
    assert main(["experiment", name, str(features), "-o", str(tmp_path / "new"), "--latent-dim", "2"]) == 0
    with (tmp_path / "new" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    errors = [float(row["value"]) for row in rows if row["quantity"] == "EER (%)"]
    assert np.isfinite(errors).all() and min(errors) < 30
    assert not any(row["at"].startswith("=") for row in rows)
    printed = capsys.readouterr().out
    for number, title in enumerate(dict.fromkeys(row["table"] for row in rows), 1):
        assert title in printed
        assert title in ElementTree.parse(tmp_path / "new" / f"{name}-{number}.svg").getroot().itertext()


def test_an_experiment_on_conditions_needs_one(features, tmp_path, capsys):
    assert main(["experiment", "conditions", str(features), "-o", str(tmp_path), "--condition", ""]) == 2
    assert "needs a condition" in capsys.readouterr().err


def test_smaller_training_sets_are_nested_and_hold_no_test_person(features):
    lab = Lab(load_dataset(features), None, {})
    (train, test), names = lab.splits[0], lab.dataset.identities
    for thin, sizes in ((lab.some_people, (18, 30)), (lab.some_images, (36, 60))):
        few, more = thin(train, 3), thin(train, 5)
        assert (len(few), len(more)) == sizes and set(few) < set(more)
        assert not set(names[more]) & set(names[test])
