import json
import shlex
import threading
from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QGuiApplication, QImage

import faceprior
from faceprior.base.errors import InputError
from faceprior.base.steps import report, run
from faceprior.cli import main as command_line
from faceprior.faces import networks
from faceprior.faces.pipeline import Pipeline
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior.verification.verdict import percent
from faceprior_gui.pages.verify.cards import HEADLINES
from faceprior_gui.pages.verify.drops import ONLY_A_LINK
from faceprior_resources import SAMPLE

LEFT = Qt.MouseButton.LeftButton
ANNA, ANNA_AGAIN, OTHER = SAMPLE / "s21" / "01.png", SAMPLE / "s21" / "03.png", SAMPLE / "s34" / "01.png"


@pytest.fixture
def page(window):
    return window.show_page("verify")


@pytest.fixture
def group(tmp_path):
    """A photo of OTHER, large and central, beside someone."""

    def make(beside):
        photo = Image.new("L", (520, 260), 90)
        photo.paste(Image.open(OTHER).resize((166, 202)), (180, 30))
        photo.paste(Image.open(beside).resize((120, 146)), (20, 60))
        photo.save(tmp_path / "group.png")
        return tmp_path / "group.png"

    return make


def test_two_drops_give_the_verdict_of_the_python_api_with_its_reasons(page, drop, settle):
    assert drop(page.zones[0], ANNA)
    settle()
    assert page.verdict.headline.text() == "Add another photo"
    assert drop(page.zones[1], ANNA_AGAIN)
    settle()
    expected = faceprior.verify(ANNA, ANNA_AGAIN)
    assert page.verdict.headline.text() == HEADLINES[expected.verdict]
    assert page.verdict.verdict.log10_lr == pytest.approx(expected.log10_lr)
    assert page.verdict.errors.text() == expected.errors_sentence and "built-in" in page.verdict.notes.text()
    assert all(len(zone.view.faces) == 1 for zone in page.zones)
    assert not page.scores.is_empty and not page.evidence.is_empty


def test_two_photos_dropped_anywhere_open_the_page(window, drop, settle):
    window.show_page("data")
    drop(window, ANNA, OTHER)
    settle()
    assert window.page.verdict.verdict.score == pytest.approx(faceprior.verify(ANNA, OTHER).score)


def test_the_sliders_move_the_probability_and_the_bound(page, drop, settle, qtbot):
    drop(page.zones[0], ANNA, ANNA_AGAIN)
    settle()
    card = page.verdict
    for _ in range(9):
        qtbot.keyClick(card.prior.slider, Qt.Key.Key_Left)
    odds = 10**card.verdict.log10_lr / 1000
    assert card.prior.reading.text() == "1 : 1,000" and percent(odds / (1 + odds)) in card.probability.text()
    card.show_verdict(replace(card.verdict, log10_lr=2.0), [])
    assert card.headline.text() == "Same person"
    qtbot.keyClick(card.bound.slider, Qt.Key.Key_End)
    assert card.headline.text() == "Inconclusive"


def test_a_click_chooses_another_face_and_the_command_follows(
    page, capsys, group, drop, press, settle, qtbot
):
    drop(page.zones[0], ANNA, group(ANNA_AGAIN))
    settle()
    view, stranger = page.zones[1].view, page.verdict.verdict
    assert len(view.faces) == 2 and "2 faces" in page.verdict.notes.text()
    qtbot.mouseClick(view, LEFT, pos=view.box(1).center().toPoint())
    settle()
    assert view.face == 1 and page.verdict.verdict.score > stranger.score
    press("Ctrl+Shift+C")
    command_line([*shlex.split(QGuiApplication.clipboard().text())[1:], "--json"])
    assert json.loads(capsys.readouterr().out)["log10_lr"] == pytest.approx(page.verdict.verdict.log10_lr)
    qtbot.keyClick(page.zones[1], Qt.Key.Key_Right)
    settle()
    assert view.face == 0


@pytest.mark.parametrize("model", ["Shipped prior", "jb"])
@pytest.mark.parametrize(("content", "cause"), [("wall", "No face"), ("text", "not a readable photo")])
def test_no_face_no_verdict(trained, page, drop, settle, tmp_path, model, content, cause):
    path = tmp_path / "photo.png"
    Image.new("RGB", (92, 112), "tan").save(path) if content == "wall" else path.write_text("hello")
    page.model.changed.emit(model)
    drop(page.zones[0], ANNA, path)
    settle()
    assert page.verdict.headline.text() == "No verdict" and cause in page.verdict.sentence.text()
    assert all(row[1] == "" for row in page.opinions.table.cells.rows)


def test_other_models_are_asked_where_the_one_that_answers_finds_no_face(
    window, page, settle, monkeypatch, small_study
):
    find = Pipeline.find
    monkeypatch.setattr(
        Pipeline, "find", lambda self, photo: find(self, photo) if self.aligner == "none" else []
    )
    window.state.set_study(small_study)
    settle()
    shipped, *trained = page.opinions.table.cells.rows
    assert page.verdict.headline.text() == shipped[2] == "No verdict"
    assert len(trained) == len(small_study.runs[0].verifiers) and all(ratio for _, ratio, _ in trained)


@pytest.mark.parametrize("kind", [None, "application/x-qt-image", "image/png", "application/octet-stream"])
def test_a_drop_from_a_browser_gives_its_image_or_says_that_it_is_only_a_link(page, drop, settle, kind):
    data = QMimeData()
    data.setUrls([QUrl("https://example.invalid/face.jpg")])
    if kind == "application/x-qt-image":
        data.setImageData(QImage(ANNA))
    elif kind:
        data.setData(kind, ANNA.read_bytes())
    assert drop(page.zones[0], data)
    settle()
    assert len(page.zones[0].view.faces) == bool(kind)
    assert [failure.message for failure in page.window().failures] == [ONLY_A_LINK] * (not kind)


def test_three_chosen_files_are_one_side_and_a_stranger_among_them_is_pointed_out(
    page, choose_file, drop, settle, qtbot
):
    zone, three = page.zones[0], [ANNA, ANNA_AGAIN, SAMPLE / "s21" / "05.png"]
    choose_file(" ".join(f'"{file}"' for file in three))
    qtbot.keyClick(zone, Qt.Key.Key_Return)
    drop(page.zones[1], SAMPLE / "s21" / "07.png")
    settle()
    expected = faceprior.verify(three, SAMPLE / "s21" / "07.png").uncapped
    assert zone.strip.count() == 3 and page.verdict.verdict.uncapped == pytest.approx(expected)
    drop(zone, OTHER)
    settle()
    assert zone.strip.count() == 4 and zone.worth.text().startswith("Does not fit")
    assert "s34/01.png looks like another person" in page.verdict.notes.text()
    qtbot.mouseClick(zone.remove_button, LEFT)
    settle()
    assert page.files()[:3] == three and "another person" not in page.verdict.notes.text()


def test_a_folder_is_one_side_and_the_command_names_it(page, drop, settle):
    drop(page.zones[0], SAMPLE / "s21")
    drop(page.zones[1], OTHER)
    settle()
    assert shlex.split(page.command())[2:4] == [str(SAMPLE / "s21"), str(OTHER)]
    assert page.verdict.verdict.uncapped == pytest.approx(faceprior.verify(SAMPLE / "s21", OTHER).uncapped)


def test_paste_and_browse(window, page, press, choose_file, settle, qtbot):
    QGuiApplication.clipboard().setImage(QImage(ANNA))
    press("Ctrl+V")
    choose_file(ANNA_AGAIN)
    qtbot.keyClick(page.zones[1], Qt.Key.Key_Return)
    settle()
    assert page.verdict.verdict.log10_lr == pytest.approx(faceprior.verify(ANNA, ANNA_AGAIN).log10_lr)


def test_it_opens_with_a_held_out_pair_on_which_every_model_has_an_opinion(trained, page, settle, qtbot):
    page.model.changed.emit("jb")
    for people in (1, 2):
        settle()
        shots = page.pair.shots
        assert {shot.row for shot in shots} <= set(trained.state.run.test_rows)
        assert len({shot.person for shot in shots}) == people and not page.zones[0].seen.isVisible()
        assert {row[0] for row in page.opinions.table.cells.rows if row[1]} >= set(
            trained.state.run.verifiers
        )
        qtbot.mouseClick(page.example, LEFT)


def test_a_face_dragged_from_the_data_page_is_marked_if_the_model_knows_it(trained, page, drop, settle):
    page.model.changed.emit("jb")
    grid = trained.show_page("data").grid
    settle()
    grid.reveal(trained.state.run.train_rows[0])
    trained.show_page("verify")
    assert drop(page.zones[0], grid.dragged())
    settle()
    assert page.zones[0].seen.isVisible()


def test_verifying_works_while_training_runs(trained, page, drop, qtbot):
    def training():
        while True:
            report("Fitting")
            threading.Event().wait(0.01)

    trained.state.training.start(training, title="Training")
    drop(page.zones[0], ANNA, ANNA_AGAIN)
    qtbot.waitUntil(lambda: page.verdict.headline.text() in HEADLINES.values(), timeout=60_000)
    assert trained.state.training.running


def test_identify_finds_a_known_person_and_not_a_stranger(trained, page, drop, settle, qtbot):
    qtbot.mouseClick(page.mode.buttons["Identify"], LEFT)
    for photo, answer in ((SAMPLE / "s06" / "09.png", "s06"), (OTHER, "None of these")):
        drop(page.zones[0], photo)
        settle()
        assert page.closest.headline.text() == answer


def test_identify_reads_the_dataset_once_and_never_matches_a_photo_with_itself(
    trained, page, drop, settle, qtbot, monkeypatch
):
    reads, read = [], Study.gallery
    monkeypatch.setattr(Study, "gallery", lambda *arguments: reads.append(1) or read(*arguments))
    qtbot.mouseClick(page.mode.buttons["Identify"], LEFT)
    settle()  # a drop would cancel the search for the example face, and with it the reading
    dataset = trained.state.dataset
    for row in (0, 1, len(dataset) - 1):
        drop(page.zones[0], dataset.file(row))
        settle()
        (closest,) = page.closest.faces[0].rows
        assert closest != row and dataset.identities[closest] == dataset.identities[row]
    assert len(reads) == 1


def test_identify_names_every_face_of_a_photo_at_once(trained, page, group, drop, settle, qtbot):
    qtbot.mouseClick(page.mode.buttons["Identify"], LEFT)
    page.closest.faces[0].click()  # a tile that has no face yet
    drop(page.zones[0], group(SAMPLE / "s06" / "09.png"))
    settle()
    assert page.zones[0].view.names == ["None of these", "s06"]
    qtbot.keyClick(page.zones[0], Qt.Key.Key_Right)
    settle()
    assert page.closest.headline.text() == "s06"


def test_rows_of_a_feature_file_get_a_verdict(window, page, embeddings, settle):
    study = run(run(Study.of_data(embeddings)).trained(Settings(methods=("jb",))))
    window.state.set_study(study)
    settle()
    a, b = (study.dataset.described.vectors[[shot.row]] for shot in page.pair.shots)
    assert page.verdict.verdict.log10_lr == pytest.approx(study.runs[0].verifiers["jb"].log10_lr(a, b)[0])


@pytest.mark.parametrize(("choice", "attempts"), [("Use the built-in pipeline", 0), ("Download", 1)])
def test_the_window_asks_once_before_downloading_and_answers_either_way(
    page, drop, dialog, settle, qtbot, monkeypatch, choice, attempts
):
    tried = []

    def download():
        tried.append(True)
        raise InputError("The download failed.")

    monkeypatch.delenv("FACEPRIOR_MODELS")
    monkeypatch.setattr(networks, "download", download)
    drop(page.zones[0], ANNA)
    qtbot.mouseClick(dialog().buttons[choice], LEFT)
    drop(page.zones[1], ANNA_AGAIN)
    settle()
    assert len(tried) == attempts and page.verdict.verdict.aligner == "builtin"
