import shutil
import sys
import uuid

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from faceprior.base.steps import run
from faceprior.study.study import Study
from faceprior_gui.dialogs import Form
from faceprior_gui.pages import PAGES
from faceprior_gui.shell.importing.dialog import ImportDialog

LEFT = Qt.MouseButton.LeftButton


QUICK = {"methods": ("cosine", "jb"), "features": "lbp", "aligner": "none", "dim": 20}


def test_a_method_of_ones_own_is_kept_and_never_imported_by_a_file(
    window, embeddings, own_method, press, dialog, settle, qtbot, tmp_path
):
    state, module = window.state, own_method.partition(":")[0]
    state.set_study(run(Study.of_data(embeddings)))
    state.change_settings(methods=("cosine",))
    press("Ctrl+,")
    window.panel.methods.add.click()
    form = dialog(Form)
    qtbot.keyClicks(form.fields["Class"], f"{own_method}x\r")
    settle()
    assert "Distancex" in form.problem.text()
    qtbot.keyClicks(form.fields["Class"], "\b\r")
    settle()
    press("Ctrl+R")
    settle()
    results = state.run.evaluation.summary()["results"]
    assert [each["method"] for each in results] == ["cosine", own_method]

    state.study.save(tmp_path / "mine.fpstudy")
    del sys.modules[module]
    state.set_study(None)
    state._trusted.clear()  # as in a new window
    window.opener.open([tmp_path / "mine.fpstudy"])
    settle()
    state.change_settings(dim=3)
    for page in PAGES:
        window.show_page(page)
        settle()
    assert state.run.evaluation.summary()["results"] == results and state.run.complete
    for answer, imported in (("Cancel", False), ("Run it", True)):
        press("Ctrl+R")
        qtbot.mouseClick(dialog().buttons[answer], LEFT)
        settle()
        assert (module in sys.modules) == imported


def test_a_dropped_network_describes_the_faces(
    trained, pooling_network, drop, dialog, press, settle, qtbot, tmp_path
):
    (network := tmp_path / "mine.onnx").write_text("no network")
    drop(trained, network)
    form = dialog(Form)
    form.fields["Size in pixels"].selectAll()
    qtbot.keyClicks(form.fields["Size in pixels"], "32\t")
    form.ok.click()
    settle()
    assert "does not run" in form.problem.text()
    pooling_network(network)
    form.ok.click()
    settle()
    trained.state.change_settings(methods=("cosine",))
    press("Ctrl+R")
    settle()
    assert trained.state.verifier.scorer.n_features == 3 * 4 * 4
    assert trained.state.settings.features == f"{network}:size=32"
    assert trained.topbar.features.text() == "mine.onnx, as cropped"


@pytest.mark.parametrize("loose", [False, True], ids=["a folder", "three photos"])
def test_dropped_photos_without_labels_open_without_a_question(
    window, few_people, drop, settle, tmp_path, loose
):
    photos = [
        shutil.copy(photo, tmp_path / f"IMG_{n:04}.png")
        for n, photo in enumerate(few_people.glob("*/01.png"))
    ]
    drop(window, *(photos[:3] if loose else [tmp_path]))
    settle()
    assert len(set(window.state.dataset.paths)) == (3 if loose else 12)
    assert window.page is window.pages.built["people"]
    assert window.state.dataset.layout.identity == "" and not window.failures


def test_guessed_labels_that_the_faces_contradict_bring_back_the_question(
    window, few_people, dialog, settle, tmp_path
):
    for photo in few_people.glob("*/*"):  # a folder for each take, and not for each person
        (folder := tmp_path / f"take{photo.stem}").mkdir(exist_ok=True)
        shutil.copy(
            photo, folder / f"{uuid.uuid5(uuid.NAMESPACE_OID, f'{photo.parent.name}{photo.stem}').hex}.png"
        )
    window.state.set_study(run(Study.of_data(tmp_path)))
    window.state.change_settings(**QUICK)
    window.train()
    importing = dialog(ImportDialog)
    settle()
    assert window.state.run is None and not window.failures
    assert any("agree" in each.text() for each in importing.findChildren(QLabel))


def test_getting_lfw_asks_and_then_shows_what_came(window, few_people, dialog, settle, qtbot, monkeypatch):
    monkeypatch.setattr("faceprior.data.download.fetch_lfw", lambda folder: few_people)
    window.menus.actions["Get LFW…"].trigger()
    qtbot.mouseClick(dialog().buttons["Download"], LEFT)
    importing = dialog(ImportDialog)
    settle()
    assert importing.summary.text().startswith("72 images")
