import json
import shlex
from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication

from faceprior.cli import main as command_line
from faceprior.verification.verifier import load_model
from faceprior_gui.plots.dialog import ExportDialog
from faceprior_gui.shell import saving

QUICK = {"methods": ("cosine", "jb"), "features": "lbp", "aligner": "none", "dim": 20}


def test_the_copied_command_makes_the_same_figures(window, capsys, small_study, press, settle):
    window.state.set_study(replace(small_study, runs=()))
    window.state.change_settings(**QUICK, left_out=(str(small_study.dataset.paths[5]),))
    window.state.train()
    settle()
    press("Ctrl+Shift+C")
    command_line([*shlex.split(QGuiApplication.clipboard().text())[1:], "--json"])
    figures = {each["method"]: each["eer"] for each in json.loads(capsys.readouterr().out)["results"]}
    shown = window.state.run.evaluation.summary()["results"]
    assert figures == pytest.approx({each["method"]: each["eer"] for each in shown})


@pytest.mark.parametrize(
    ("action", "file", "content"),
    [("Export report…", "r.html", "faceprior evaluate"), ("Export table…", "t.csv", "bjb-confusion")],
)
def test_results_export(trained, choose_file, settle, tmp_path, action, file, content):
    choose_file(tmp_path / file)
    trained.menus.actions[action].trigger()
    settle()
    assert content in (tmp_path / file).read_text("utf-8")


def test_a_model_is_saved_and_opened(trained, drop, choose_file, settle, tmp_path):
    trained.state.choose_method("jb")
    choose_file(tmp_path / "mine")
    trained.menus.actions["Save model…"].trigger()
    settle()
    assert load_model(tmp_path / "mine.fpmodel").method == "jb"
    drop(trained, tmp_path / "mine.fpmodel")
    settle()
    assert trained.page.model.currentText() == "mine.fpmodel" and trained.page.answer.verdict.method == "jb"


def test_a_model_that_no_file_can_hold_is_refused_before_the_dialog(trained, monkeypatch):
    monkeypatch.setattr(type(trained.state.verifier.scorer), "is_storable", False)
    monkeypatch.setattr(saving, "ask_where_to_save", lambda *_: pytest.fail("It asked for a file."))
    trained.menus.actions["Save model…"].trigger()
    assert "holds no code" in trained.notice.text.text()


def test_the_command_is_quoted_for_the_chosen_shell(trained, press):
    trained.menus.actions["PowerShell"].trigger()
    press("Ctrl+Shift+C")
    assert ' "--method=cosine,jb,' in QGuiApplication.clipboard().text()


def test_the_keyboard_exports_the_plot_that_has_the_focus(
    trained, press, dialog, choose_file, settle, tmp_path
):
    page = trained.show_page("verify")
    settle()
    page.evidence.menu_button.setFocus()
    press("Ctrl+E")
    exporting = dialog(ExportDialog)
    choose_file(tmp_path / "figure.svg")
    exporting.save_button.click()
    settle()
    assert "<title>Evidence</title>" in (tmp_path / "figure.svg").read_text("utf-8")
