"""Edits of labels, through the window's state but with no window."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.data.layout import Layout, Unlabelled
from faceprior.study.commands import run_command
from faceprior.study.people import mending
from faceprior.study.settings import Settings
from faceprior.study.state.workbench import Workbench
from faceprior.study.study import Study
from faceprior.study.tracking import edits

SETTINGS = Settings(methods=("jb",), features="pixels", aligner="none", dim=8)


@pytest.fixture
def state(listed):
    state = Workbench()
    state.set_study(run(Study.of_data(listed)))
    state.change_settings(**vars(SETTINGS))
    return state


def labels(state):
    return state.dataset.identities.tolist(), state.dataset.face_numbers.tolist(), state.study.apart


def scores(study):
    """What a model trained on the study says of its first faces."""
    study = run(study.trained(SETTINGS))
    X = study.dataset.described.vectors[:12]
    return study.runs[-1].verifiers["jb"].scorer.score_pairs(X, X[::-1]).tolist()


def test_the_state_needs_no_qt():
    code = "import sys, faceprior.study.state.workbench; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_each_edit_does_what_it_says(state):
    state.edit(edits.rename(state.dataset, "s04", "  A much  longer name "))
    state.edit(edits.rename(state.dataset, "s05", "a MUCH longer name"))
    state.edit(mending.merge(state.dataset, ["s07", "s06"]))
    state.edit(mending.split(state.dataset, [24, 25]))
    state.edit(mending.split(state.dataset, [26]))
    state.edit(mending.move(state.dataset, [27], "s15"))
    state.edit(edits.set_aside(state.dataset, [28]))
    state.edit(edits.rename(state.dataset, "s08", "S08"))
    tail = ["person 1", "person 1", "person 2", "s15", "", "S08"]
    assert labels(state)[0][:30] == ["A much longer name"] * 12 + ["s07"] * 12 + tail
    with pytest.raises(InputError, match="empty"):
        edits.rename(state.dataset, "s09", " ")


def test_any_edits_are_undone_and_redone_in_order(state):
    rng, seen = np.random.default_rng(0), [labels(state)]
    for step in range(60):
        data, (a, b) = state.dataset, rng.choice(8, 2, replace=False)
        choices = [
            edits.rename(data, data.identities[a], f"Name {step}"),
            mending.merge(data, data.identities[[9 * b, a]].tolist()),
            mending.split(data, [a, b]),
            edits.set_aside(data, [a]),
            edits.tell_apart(data, a % 2, 2 + b % 2),
            edits.choose_face(data, a, b + 1),
        ]
        state.edit(choices[rng.integers(len(choices))])
        seen.append(labels(state))
    for expected in reversed(seen[:-1]):
        state.undo()
        assert labels(state) == expected
    assert state.edits.undo_title is None and not state.study.has_own_labels
    for expected in seen[1:]:
        state.redo()
        assert labels(state) == expected
    state.undo()
    state.edit(mending.split(state.dataset, [0]))
    assert state.edits.redo_title is None


def test_an_edit_makes_runs_stale_until_it_is_undone(state):
    state.show_training(run(state.study.trained(SETTINGS)))
    state.selection.select_row(0)
    state.edit(mending.move(state.dataset, [0], "s09"))
    assert state.is_stale(state.run) and state.selection.person == "s09"
    with pytest.raises(InputError, match="Export labels"):
        run_command(state.study, SETTINGS)
    state.undo()
    assert not state.is_stale(state.run)


def test_edits_are_saved_trained_on_and_exported(state, listed, tmp_path):
    table, unedited = (listed / "labels.csv").read_bytes(), scores(state.study)
    state.edit(mending.merge(state.dataset, ["s05", "s04"]))
    state.edit(edits.rename(state.dataset, "s06", "=Zoë, Jr"))
    state.edit(edits.set_aside(state.dataset, [40]))
    state.edit(edits.tell_apart(state.dataset, 50, 3))
    state.study.save(tmp_path / "edited.fpstudy")
    study = Study.open(tmp_path / "edited.fpstudy")
    study.export_labels(tmp_path / "labels.csv")
    exported = run(Study.of_data(tmp_path / "labels.csv"))
    assert exported.dataset.identities.tolist() == [name for name in labels(state)[0] if name]
    assert scores(study) == scores(exported) != unedited
    assert study.apart == ((3, 50),)
    with pytest.raises(InputError, match="would be lost"):
        study.export_labels(listed / "labels.csv")
    assert (listed / "labels.csv").read_bytes() == table


def test_edits_and_later_corrections_of_the_source_both_hold(state, listed):
    state.edit(mending.move(state.dataset, [0], "s09"))
    table = listed / "labels.csv"
    table.write_text(table.read_text().replace("s04/02.png,s04", "s04/02.png,s10"))
    said = []
    state.data_changed.connect(said.append)
    state.show_training(run(state.study.trained(SETTINGS)))
    assert labels(state)[0][:3] == ["s09", "s10", "s04"]
    assert len(said) == 1 and "1 label changed (s04/02.png)" in said[0]
    state.undo()
    assert labels(state)[0][:3] == ["s04", "s10", "s04"]


def test_the_chosen_face_of_a_photo_is_the_one_described(state, listed):
    group = Image.new("L", (420, 240), 128)
    for left, name in ((20, "s04/02.png"), (220, "s09/02.png")):
        group.paste(Image.open(listed / name).resize((184, 224)), (left, 8))
    group.save(listed / "s04/01.png")
    settings, vectors = Settings(features="pixels", aligner="builtin"), []
    for face in (1, 2):
        state.edit(edits.choose_face(state.dataset, 0, face))
        state.take_dataset(run(state.study.described(settings)))
        vectors.append(state.dataset.described.vectors)
    nearest = [1 + np.linalg.norm(each[1:] - each[0], axis=1).argmin() for each in vectors]
    assert set(state.dataset.identities[nearest]) == {"s04", "s09"} and not state.study.changes


@pytest.mark.parametrize("picked", [False, True], ids=["a folder", "picked photos"])
def test_unlabelled_photos_train_once_they_are_named(few_people, tmp_path, picked):
    originals = sorted(few_people.glob("*/*"))
    photos = [tmp_path / f"IMG_{number:04}.png" for number in range(len(originals))]
    for original, photo in zip(originals, photos, strict=True):
        shutil.copy(original, photo)
    study = Study.of_photos(photos) if picked else run(Study.of_data(tmp_path, Layout(identity="")))
    with pytest.raises(Unlabelled):
        scores(study)
    study = study.edited(edits.assign(study.dataset, range(72), [p.parent.name for p in originals], "Group"))
    shutil.copy(photos[0], tmp_path / "IMG_9999.png")
    assert scores(study) == pytest.approx(scores(run(Study.of_data(few_people))))
    assert len(run(study.described(SETTINGS)).dataset) == (72 if picked else 73)


def test_work_done_during_a_save_is_still_unsaved(state, tmp_path):
    document, revision = state.document, state.document.revision
    state.edit(mending.split(state.dataset, [0]))
    document.mark_saved(tmp_path, revision)
    assert document.modified and document.path == tmp_path
    state.set_study(None)
    document.mark_saved(tmp_path, revision)
    assert not document.modified and document.path is None
