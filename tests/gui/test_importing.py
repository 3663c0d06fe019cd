import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from scipy.io import savemat

from faceprior.data.layout import Layout
from faceprior_gui.shell.importing.dialog import ImportDialog

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def renamed(few_people, tmp_path):
    """Copies `few_people` under the names that a function gives for a person, a shot and a running number."""

    def make(name):
        for row, photo in enumerate(sorted(few_people.glob("*/*.png"))):
            target = tmp_path / "faces" / name(row // 6, row % 6, row)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, target)
        return tmp_path / "faces"

    return make


@pytest.fixture
def review(window, drop, dialog, settle):
    def show(path):
        drop(window, path)
        importing = dialog(ImportDialog)
        settle()
        return importing

    return show


def test_pointing_at_a_name_says_who_is_who(window, renamed, review, settle, qtbot):
    importing = review(renamed(lambda p, k, n: f"{30 + p + k}_Ann_{chr(65 + p)}lder_{k:04}.png"))
    assert "not clear who is who" in importing.summary.text() and not importing.open_and_train.isEnabled()
    assert importing.open_only.text() == "Open without labels" and importing.open_only.isEnabled()
    assert importing.answers[0].text().startswith("name part 2: 12 people")
    qtbot.mouseClick(importing.pointer.words[1], LEFT)
    settle()
    assert importing.summary.text() == "72 images of 12 people, 6 each"
    assert [word.isChecked() for word in importing.pointer.words] == [False, True, True, False]
    importing.pattern.setCursorPosition(1)
    qtbot.keyClicks(importing.pattern, "age")
    settle()
    assert "age: 17 values" in importing.summary.text()
    qtbot.mouseClick(importing.open_only, LEFT)
    settle()
    assert window.state.dataset.layout == Layout(pattern="{age}_{identity}_{}")


def test_the_user_chooses_among_columns(window, renamed, review, settle, qtbot):
    folder = renamed(lambda p, k, n: f"{n}.png")
    rows = (f"{n}.png;p{n // 6};{n % 2}" for n in range(72))
    (folder / "labels.csv").write_text("\n".join(["file;sitter;visit", *rows]))
    importing = review(folder)
    qtbot.keyClicks(importing.identity, "s")
    settle()
    assert importing.identity.currentText().startswith("sitter: 12 people")
    qtbot.mouseClick(importing.open_only, LEFT)
    settle()
    assert (window.state.dataset.layout.identity, window.state.resolved.condition) == ("sitter", "visit")


def test_an_album_opens_at_once_without_labels(window, renamed, drop, settle):
    drop(window, renamed(lambda p, k, n: f"IMG_{n:04}.png"))
    settle()
    assert len(window.state.dataset) == 72 and window.state.dataset.layout.identity == ""


def test_too_few_people_can_be_opened_but_not_trained_on(renamed, review, settle, qtbot):
    importing = review(renamed(lambda p, k, n: f"p{p % 2}/{n}.png"))
    assert importing.summary.text().startswith("72 images of 2 people, 36 each. Testing on unseen people")
    assert importing.open_only.isEnabled() and not importing.open_and_train.isEnabled()


def test_a_doubt_about_arrays_is_answered_by_a_click_and_a_stack_shows_its_faces(
    window, few_people, review, settle, qtbot, tmp_path
):
    stack = np.dstack([Image.open(photo) for photo in sorted(few_people.glob("*/*.png"))])
    savemat(tmp_path / "f.mat", {"faces": stack, "small": stack[::4, ::4], "label": np.arange(72) // 6})
    importing = review(tmp_path / "f.mat")
    assert "Which array" in importing.summary.text()
    qtbot.mouseClick(importing.answers[0], LEFT)
    settle()
    qtbot.mouseClick(importing.open_only, LEFT)
    settle()
    window.state.thumbnails.get(3)
    settle()
    assert window.state.thumbnails.get(3).size().toTuple() == (92, 112)
