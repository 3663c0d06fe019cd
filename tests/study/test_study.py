import shutil
from dataclasses import replace

import numpy as np
import pytest

from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.data.features import save_features
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior.study.tracking import edits

SETTINGS = Settings(methods=("cosine", "jb"), features="lbp", aligner="none")


@pytest.fixture(scope="module")
def study(few_people):
    return run(run(Study.of_data(few_people)).trained(SETTINGS))


def test_held_out_people_are_not_trained_on(study):
    (only,) = study.runs
    tested = study.dataset.identities[only.test_rows]
    assert len(set(tested)) == only.verifiers["jb"].calibration.people == 3
    assert set(only.verifiers["jb"].people) == set(study.dataset.identities) - set(tested)


def test_a_method_that_cannot_be_trained_is_named(study):
    with pytest.raises(InputError, match=r"^llr: This method"):
        run(study.trained(replace(SETTINGS, methods=("cosine", "llr"))))


@pytest.mark.parametrize("data", ["faces", "features.npz"])
def test_a_project_moves_with_its_own_network(listed, pooling_network, data):
    old = listed.parent
    settings = Settings(methods=("cosine",), features=str(pooling_network(old / "net.onnx")), aligner="none")
    save_features(run(run(Study.of_data(listed)).described(settings)).dataset, old / "features.npz")
    saved = run(run(Study.of_data(old / data)).trained(settings))
    saved.save(old / "study")
    new = old.rename(old.with_name("moved"))

    opened = Study.open(new / "study")
    (only,) = opened.runs
    assert opened.settings.features == only.verifiers["cosine"].pipeline.features == str(new / "net.onnx")
    np.testing.assert_array_equal(opened.data_of(only).described.vectors, saved.dataset.described.vectors)
    assert run(opened.trained(opened.settings)).runs[0].verifiers["cosine"] is only.verifiers["cosine"]


def test_only_what_a_change_touches_is_trained_again(study):
    changed = replace(SETTINGS, dim=5)
    old, new = run(study.trained(changed)).runs
    assert new.verifiers["cosine"] is old.verifiers["cosine"]
    assert new.verifiers["jb"].diagnostics.settings["dim"] == 5
    assert [old.is_current(method, study.resolved(changed)) for method in SETTINGS.methods] == [True, False]
    assert not old.is_current("cosine", study.resolved(replace(SETTINGS, seed=1)))


def test_a_cancelled_run_is_taken_up_where_it_stopped(study):
    shown = []
    steps = study.trained(replace(SETTINGS, seed=1), shown.append)
    next(step for step in steps if step.subject == "jb")
    steps.close()
    partial = shown[-1].runs[-1]
    assert not partial.complete
    _, finished = run(shown[-1].trained(replace(SETTINGS, seed=1))).runs
    assert finished.complete
    assert finished.verifiers["cosine"] is partial.verifiers["cosine"]


def test_an_image_left_out_is_neither_trained_nor_tested_on(study):
    rows = [study.runs[0].train_rows[0], study.runs[0].test_rows[0]]
    last = run(study.trained(replace(SETTINGS, left_out=tuple(study.dataset.paths[rows])))).runs[-1]
    assert sorted([*last.train_rows, *last.test_rows, *rows]) == list(range(72))


def test_a_study_opens_without_its_dataset_and_finds_it_again(few_people, embeddings, tmp_path):
    first = shutil.copytree(few_people, tmp_path / "first")
    saved = run(run(Study.of_data(first)).trained(SETTINGS))
    saved.save(tmp_path / "study")
    moved = first.rename(tmp_path / "moved")

    opened = Study.open(tmp_path / "study")
    assert opened.data_is_missing
    assert opened.runs[0].evaluation.summary() == saved.runs[0].evaluation.summary()
    with pytest.raises(InputError, match="does not hold"):
        run(opened.relocated(embeddings))
    found = run(run(opened.relocated(moved)).described(SETTINGS))
    np.testing.assert_array_equal(found.dataset.described.vectors, saved.dataset.described.vectors)


def test_the_gallery_lacks_faces_that_are_left_out_or_set_aside(study):
    edited = study.edited(edits.set_aside(study.dataset, [3]))
    edited = replace(edited, settings=replace(SETTINGS, left_out=("s04/01.png",)))
    gallery = run(edited.gallery(study.runs[0].verifiers["jb"]))
    assert np.flatnonzero(~gallery.found).tolist() == [0, 3]
