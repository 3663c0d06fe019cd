import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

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


def click_entry(card, qtbot, name):
    (place,) = [place for place in card.plot.keys.places() if place.name == name]
    qtbot.mouseClick(card.plot.keys, Qt.MouseButton.LeftButton, pos=place.box.center().toPoint())


def test_a_click_on_the_legend_hides_a_series_and_its_points_until_the_next_click(card, qtbot):
    def draw():
        card.plot.erase()
        card.plot.curve([0.1, 1], [0, 1], "matched", "near")
        card.plot.curve([0.1, 1], [5, 90], "mismatched", "far")
        card.plot.points([0.1, 1], [5, 90], "mismatched")
        qtbot.wait(1)

    def shares():
        image = card.plot.grab().toImage()
        return share_of(image, "matched") > 0, share_of(image, "mismatched") > 0

    draw()
    click_entry(card, qtbot, "far")
    assert shares() == (True, False)
    assert card.plot.box.viewRange()[1][1] < 2  # the rest fills the plot
    draw()
    assert shares() == (True, False)
    click_entry(card, qtbot, "far")
    assert shares() == (True, True)


def test_the_menu_hides_a_series_too(card):
    menu = card.menu_button.menu()
    menu.aboutToShow.emit()
    (series,) = menu.findChildren(QMenu)
    assert series.menuAction() in menu.actions()
    series.actions()[0].trigger()
    assert not card.plot.printed_items()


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
