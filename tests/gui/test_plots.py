import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QImage

from faceprior_gui import theme
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.canvas import ellipse_outline


@pytest.fixture
def card(app, qtbot):
    card = PlotCard("ROC", "Higher is better.", "FAR", "<i>VR</i>", log_x=True)
    qtbot.addWidget(card)
    card.resize(500, 400)
    card.show()
    card.plot.curve([0.001, 0.1, 1], [0.5, 0.9, 1], "matched", "=cmd<b>")
    qtbot.wait(1)
    return card


def share_of(image, meaning):
    pixels = np.frombuffer(image.convertToFormat(QImage.Format.Format_RGB32).constBits(), np.uint32).copy()
    return np.mean(pixels == theme.colour(meaning).rgb())


def test_csv_holds_the_values_that_were_drawn_and_no_formula(card, tmp_path):
    card.save(tmp_path / "roc.csv")
    rows = list(csv.reader((tmp_path / "roc.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["series", "FAR", "<i>VR</i>"]
    assert rows[1:] == [["'=cmd<b>", x, y] for x, y in (("0.001", "0.5"), ("0.1", "0.9"), ("1.0", "1.0"))]


def test_svg_keeps_names_as_text(card, tmp_path):
    card.save(tmp_path / "roc.svg")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "roc.svg").getroot().itertext()}
    assert {"ROC", "=cmd<b>", "FAR", "<i>VR</i>", "0.001"} <= texts


def test_png_has_print_resolution_and_lines_as_wide_as_on_screen(card, tmp_path):
    card.save(tmp_path / "roc.png")
    image = QImage(tmp_path / "roc.png")
    assert image.width() > 3 * card.plot.width()
    assert 0.003 < share_of(image, "matched") < 0.02 and share_of(image, "surface") > 0.85


def test_a_figure_is_the_same_from_a_dark_window(trained, settle, tmp_path):
    page = trained.show_page("training")
    settle()
    card = page.section.objectives
    card.plot.box.zoom(0.7)
    for mode in ("light", "dark"):
        theme.set_mode(mode)
        settle()
        view = card.plot.box.viewRange()
        card.save(tmp_path / f"{mode}.png")
        assert card.plot.box.viewRange() == view
    assert theme.current.dark and QImage(tmp_path / "dark.png") == QImage(tmp_path / "light.png")


def test_the_keyboard_copies_a_plot(card, qtbot):
    QGuiApplication.clipboard().clear()
    card.activateWindow()
    qtbot.waitUntil(card.isActiveWindow)
    card.menu_button.setFocus()
    qtbot.keyClick(card.menu_button, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert share_of(QGuiApplication.clipboard().image(), "matched") > 0


def test_a_click_gives_the_data_s_own_values_on_a_log_axis(card, qtbot):
    place = card.plot.mapFromScene(card.plot.box.mapViewToScene(QPointF(-2, 0.7)))
    with qtbot.waitSignal(card.plot.clicked) as click:
        qtbot.mouseClick(card.plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert click.args == pytest.approx([0.01, 0.7], rel=0.05)


def test_zoom_can_be_undone(card, qtbot):
    before = card.plot.box.viewRange()
    card.plot.box.zoom(0.5)
    assert np.ptp(card.plot.box.viewRange()[0]) == pytest.approx(np.ptp(before[0]) / 2)
    card.plot.box.reset()
    assert np.allclose(card.plot.box.viewRange(), before, atol=0.02)


def test_an_ellipse_lies_two_standard_deviations_out():
    mean, covariance = np.array([1, -2]), np.array([[2, 0.9], [0.9, 1]])
    offsets = ellipse_outline(mean, covariance).T - mean
    assert np.allclose(np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1), 4)
