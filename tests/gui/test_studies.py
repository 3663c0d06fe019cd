import json
import shutil
import threading
import zipfile
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from faceprior.base.files import cache_folder
from faceprior.base.steps import run, stepwise
from faceprior.data.loading import load_dataset
from faceprior.study.kept_runs import keep_run
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior.study.tracking import edits
from faceprior_gui.shell import recent
from faceprior_gui.shell.importing.dialog import ImportDialog

LEFT = Qt.MouseButton.LeftButton


QUICK = {"methods": ("cosine", "jb"), "features": "lbp", "aligner": "none", "dim": 20}


def test_open_cancel_start_again_save_quit_and_reopen(
    window, few_people, drop, dialog, press, choose_file, settle, qtbot, tmp_path
):
    state = window.state
    assert drop(window, few_people)
    importing = dialog(ImportDialog)
    settle()
    assert importing.summary.text() == "72 images of 12 people, 6 each"
    qtbot.mouseClick(importing.open_only, LEFT)
    state.change_settings(**QUICK)

    state.training.stepped.connect(window.status.cancel_jobs, Qt.ConnectionType.SingleShotConnection)
    qtbot.mouseClick(window.topbar.train, LEFT)
    settle()
    assert state.run is None and window.topbar.train.isEnabled()
    press("Ctrl+R")
    settle()
    assert list(state.run.verifiers) == ["cosine", "jb"] and window.isWindowModified()

    press("Ctrl+Q")
    choose_file(tmp_path / "mine")
    qtbot.mouseClick(dialog().buttons["Save"], LEFT)
    qtbot.waitUntil(window.isHidden, timeout=60_000)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.fpstudy"]
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("faceprior")]

    before = state.run.evaluation.summary()
    state.set_study(None)
    window.show()
    window.menus.recent.aboutToShow.emit()
    window.menus.recent.actions()[0].trigger()
    settle()
    assert state.run.evaluation.summary() == before and not state.live
    assert window.windowTitle().startswith("mine.fpstudy") and not window.isWindowModified()


def test_unsaved_work_stays_unless_it_is_given_up(trained, small_study, dialog, settle, qtbot, tmp_path):
    replace(small_study, runs=()).save(tmp_path / "other.fpstudy")
    trained.state.change_settings(seed=3)
    for answer, runs in (("Cancel", 1), ("Don't save", 0)):
        trained.opener.open([tmp_path / "other.fpstudy"])
        qtbot.mouseClick(dialog().buttons[answer], LEFT)
        settle()
        assert len(trained.state.runs) == runs


def test_a_failed_save_keeps_the_window_and_the_work(trained, dialog, settle, qtbot, tmp_path):
    trained.state.document.start(tmp_path / "gone" / "study.fpstudy")
    trained.state.change_settings(seed=3)
    trained.close()
    qtbot.mouseClick(dialog().buttons["Save"], LEFT)
    settle()
    assert (
        trained.isVisible()
        and trained.state.document.modified
        and "Cannot write" in trained.notice.text.text()
    )


def test_a_moved_dataset_is_asked_for(
    window, small_study, few_people, dialog, choose_file, settle, qtbot, tmp_path
):
    gone = replace(small_study.dataset, source=str(tmp_path / "old"), root=str(tmp_path / "old"))
    replace(small_study, dataset=gone).save(tmp_path / "moved.fpstudy")
    window.opener.open([tmp_path / "moved.fpstudy"])
    question = dialog()
    assert window.state.run.complete
    choose_file(few_people)
    qtbot.mouseClick(question.buttons["Locate…"], LEFT)
    settle()
    assert window.state.dataset.file(0).exists() and window.state.dataset.features is not None
    assert window.state.document.modified


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_bad_study_gets_a_message_and_replaces_nothing(trained, small_study, drop, settle, tmp_path, fault):
    path = tmp_path / "bad.fpstudy"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("faceprior.json", json.dumps({"format": 999, "kind": "study"}))
    if fault == "damaged":
        path.write_bytes(path.read_bytes()[:40])
    drop(trained, path)
    settle()
    assert fault in trained.notice.text.text()
    assert trained.state.study is small_study and not recent.paths()


def test_a_changed_setting_marks_the_run_stale_and_training_adds_a_run(
    window, small_study, press, settle, qtbot
):
    window.state.set_study(small_study)
    press("Ctrl+,")
    panel, topbar, first = window.panel, window.topbar, small_study.runs[0]
    for name in set(first.verifiers) - {"cosine", "jb"}:
        panel.methods.boxes[name].click()
    assert not topbar.stale.isVisible()
    panel.fields["dim"].selectAll()
    qtbot.keyClicks(panel.fields["dim"], "10\r")
    assert topbar.stale.isVisible()
    qtbot.mouseClick(topbar.train, LEFT)
    settle()
    assert not topbar.stale.isVisible() and "dim 10" in topbar.run.currentText()
    assert window.state.run.verifiers["cosine"] is first.verifiers["cosine"]
    qtbot.keyClick(topbar.run, Qt.Key.Key_Up)
    assert window.state.run is first and topbar.stale.isVisible()


def test_the_sample_trains_once_and_is_not_worth_a_prompt(window, small_study, settle, monkeypatch, tmp_path):
    quick = replace(small_study, runs=(), settings=replace(small_study.settings, **QUICK))
    monkeypatch.setattr(Study, "sample", stepwise(lambda: quick))

    def start():
        window.start([])
        settle()
        assert window.state.run.complete and not window.state.is_stale(window.state.run)
        return bool(window.state.live), window.state.run.evaluation.summary()

    trained, results = start()
    assert trained and start() == (False, results)
    (kept,) = (cache_folder() / "studies" / "faces").iterdir()
    kept.write_bytes(kept.read_bytes()[:100])
    assert start() == (True, results)
    keep_run(replace(window.state.study, runs=(replace(window.state.run, evaluation=None, verifiers={}),)))
    assert start() == (True, results)  # as after a window that was closed early
    assert not window.failures and window.close()


@pytest.fixture
def listed(few_people, tmp_path):
    folder = shutil.copytree(few_people, tmp_path / "faces")
    rows = (f"{photo.parent.name}/{photo.name},{photo.parent.name}\n" for photo in sorted(folder.glob("*/*")))
    (folder / "labels.csv").write_text("path,identity\n" + "".join(rows))
    return folder


def test_a_reopened_study_says_what_has_changed(window, listed, press, settle, tmp_path):
    run(run(Study.of_data(listed)).trained(Settings(**QUICK))).save(tmp_path / "mine.fpstudy")
    table = listed / "labels.csv"
    table.write_text(table.read_text().replace("s04/01.png,s04", "s04/01.png,s05"))
    window.opener.open([tmp_path / "mine.fpstudy"])
    settle()
    assert "1 label changed (s04/01.png)" in window.notice.text.text() and window.topbar.stale.isVisible()
    press("Ctrl+R")
    settle()
    assert window.topbar.run.itemText(0) == "Run 1 · earlier data" and not window.topbar.stale.isVisible()


def test_edits_are_undone_from_the_menu_and_exported(trained, press, choose_file, settle, tmp_path):
    state, undo = trained.state, trained.menus.actions["Undo"]
    assert not undo.isEnabled()
    state.edit(edits.rename(state.dataset, "s04", "Renamed"))
    assert undo.text() == "&Undo Rename" and trained.isWindowModified() and trained.topbar.stale.isVisible()
    press("Ctrl+Z")
    assert state.dataset.identities[0] == "s04" and not trained.topbar.stale.isVisible()
    press("Ctrl+Shift+Z")
    choose_file(tmp_path / "labels")
    trained.menus.actions["Export labels…"].trigger()
    settle()
    assert load_dataset(tmp_path / "labels.csv").identities[0] == "Renamed"


def test_an_edit_stops_training_that_would_undo_it(trained, settle):
    state = trained.state
    state.change_settings(**QUICK, seed=1)
    state.train()
    state.edit(edits.rename(state.dataset, "s04", "Renamed"))
    settle()
    assert state.dataset.identities[0] == "Renamed" and len(state.runs) == 1


@pytest.mark.parametrize(
    ("action", "name"),
    [
        ("Export table…", "faces/labels.csv"),
        ("Export labels…", "faces/labels.csv"),
        ("Save study as…", "faces/s05/02.png"),
        ("Save model…", "mine.fpstudy"),
    ],
)
def test_nothing_that_is_open_is_overwritten(
    window, small_study, listed, choose_file, settle, tmp_path, action, name
):
    study = replace(run(Study.of_data(listed)), runs=small_study.runs)
    replace(study, runs=()).save(tmp_path / "mine.fpstudy")
    window.state.set_study(study, tmp_path / "mine.fpstudy")
    before = (tmp_path / name).read_bytes()
    choose_file(tmp_path / name)
    window.menus.actions[action].trigger()
    settle()
    assert "would be lost" in window.notice.text.text() and (tmp_path / name).read_bytes() == before


def test_another_copys_save_is_not_lost_in_silence(
    window, small_study, press, dialog, settle, qtbot, tmp_path
):
    study, file = replace(small_study, runs=()), tmp_path / "mine.fpstudy"
    study.save(file)
    window.state.set_study(study, file)
    for seed in (1, 2):
        window.state.change_settings(seed=seed)
        press("Ctrl+S")
        settle()
        assert Study.open(file).settings.seed == seed
    replace(study, settings=Settings(seed=7)).save(file)
    for answer, seed in (("Cancel", 7), ("Replace it", 2)):
        press("Ctrl+S")
        qtbot.mouseClick(dialog().buttons[answer], LEFT)
        settle()
        assert Study.open(file).settings.seed == seed


def test_a_run_is_removed_only_after_asking(trained, dialog, qtbot):
    for answer, runs in (("Cancel", 1), ("Remove", 0)):
        trained.menus.actions["Remove this run…"].trigger()
        qtbot.mouseClick(dialog().buttons[answer], LEFT)
        assert len(trained.state.runs) == runs
    assert trained.state.document.modified
