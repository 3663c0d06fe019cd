"""Dropping unlabelled photos, and choosing a face of a group photo."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from faceprior.base.steps import run
from faceprior.data.layout import Layout
from faceprior.data.loading import load_dataset
from faceprior.study.study import Study
from faceprior_gui.thumbnails import face_pixels
from faceprior_resources import SAMPLE

SHOTS = [SAMPLE / person / f"0{n}.png" for person in ("s05", "s08", "s14") for n in (1, 2, 3)]


def save_both(path):
    both = Image.new("L", (320, 180), 90)
    for left, person in ((30, "s05"), (200, "s08")):
        both.paste(Image.open(SAMPLE / person / "04.png"), (left, 30))
    both.save(path)


@pytest.fixture
def album(tmp_path, window):
    window.state.networks.answered = True
    (folder := tmp_path / "album").mkdir()
    for number, shot in enumerate(SHOTS):
        shutil.copy(shot, folder / f"IMG_{number:04}.png")
    save_both(folder / "IMG_0100.png")
    return folder


@pytest.mark.parametrize("as_files", [False, True])
def test_dropped_photos_are_grouped_named_and_exported_and_never_touched(
    window, album, drop, qtbot, settle, keys, choose_file, tmp_path, as_files
):
    before = {file: file.read_bytes() for file in album.iterdir()}
    drop(window, *(before if as_files else [album]))
    qtbot.waitUntil(lambda: bool(window.state.dataset and window.state.dataset.labelled), timeout=180_000)
    settle()
    page = window.pages.built["people"]
    assert window.page is page and page.people.lines.roster.sizes.sum() == 11
    assert window.state.document.modified and all(window.state.dataset.bounds)
    keys("Return", ["Anna"], "Return")
    choose_file(tmp_path / "labels.csv")
    window.menus.actions["Export labels…"].trigger()
    settle()
    table = load_dataset(tmp_path / "labels.csv", purpose="identify")
    assert (
        "Anna" in table.identities and table.identities.tolist() == window.state.dataset.identities.tolist()
    )
    assert {file: file.read_bytes() for file in album.iterdir()} == before
    if not as_files:
        shutil.copy(SAMPLE / "s14" / "04.png", album / "IMG_0200.png")
        QTest.mouseClick(page.group_new, Qt.MouseButton.LeftButton)
        settle()
        assert window.state.dataset.identities[:11].tolist() == table.identities.tolist()
        assert window.state.study.named.sum() == 12 == page.people.lines.roster.sizes.sum()
    assert not window.failures


def test_a_cancelled_grouping_can_be_started_again(window, album, settle):
    window.state.set_study(run(Study.of_data(album, Layout(identity=""))))
    page = window.show_page("people")
    page.refresh_now()
    window.status.cancel_jobs()
    settle()
    assert not window.state.dataset.labelled
    QTest.mouseClick(page.empty.button, Qt.MouseButton.LeftButton)
    settle()
    assert window.state.dataset.labelled and page.people.isVisible()


def test_unlabelled_embeddings_need_a_model_and_say_so(window, faces, model, settle):
    window.state.set_study(run(Study.of_data(faces, Layout(identity=""))))
    page = window.show_page("people")
    settle()
    assert "Open a model" in page.empty.text.text()
    window.state.use_model(*model)
    QTest.mouseClick(page.empty.button, Qt.MouseButton.LeftButton)
    settle()
    assert sorted(page.people.lines.roster.sizes) == [*[4] * 11, 25]


def test_a_face_is_shown_by_its_place_whatever_its_number(window, album, settle):
    """As when another aligner has numbered the faces."""
    window.state.set_study(run(Study.of_data(album, Layout(identity=""))))
    people = window.show_page("people")
    settle()
    dataset = window.state.dataset
    first, second = np.flatnonzero(dataset.paths == "IMG_0100.png")
    renumbered = replace(dataset, faces=dataset.faces.copy())
    renumbered.faces[[first, second]] = dataset.faces[[second, first]]
    np.testing.assert_array_equal(face_pixels(renumbered, first, True), face_pixels(dataset, first, True))
    window.state.update_study(replace(window.state.study, dataset=renumbered))
    window.state.selection.select_row(first)
    settle()
    assert people.photo.photo.faces[people.photo.photo.face].bounds == dataset.bounds[first]
    inspector = window.show_page("data").inspector
    settle()
    assert inspector.photo.faces[0].bounds == dataset.bounds[first]
    window.state.selection.select_pair(first, second)
    verify = window.show_page("verify")
    settle()
    assert [side[0].face.bounds for side in verify.answer.samples] == [*dataset.bounds[[first, second]]]


def test_another_face_of_a_group_photo_is_chosen_by_key_or_click(window, tmp_path, settle, keys):
    for shot in SHOTS:
        (folder := tmp_path / "faces" / shot.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(shot, folder)
    save_both(folder / "both.png")
    window.state.set_study(run(Study.of_data(folder.parent)))
    page = window.show_page("people")
    window.state.selection.select_row(9)
    settle()
    first = window.state.dataset.features.vectors[9].copy()
    keys("F", "C")
    assert window.state.dataset.key(9) == "s14/both.png#2"
    assert not np.allclose(window.state.dataset.features.vectors[9], first)
    view = page.photo.photo
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.box(0).center().toPoint())
    QTest.mouseClick(page.photo.count_button, Qt.MouseButton.LeftButton)
    settle()
    np.testing.assert_array_equal(window.state.dataset.features.vectors[9], first)
    keys("Ctrl+Z")
    assert window.state.dataset.key(9) == "s14/both.png#2" and not window.failures
