import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from faceprior.base.errors import InputError
from faceprior.base.steps import Step, report
from faceprior_gui import jobs
from faceprior_gui.shell.status import Pace, duration


def endless(closed):
    try:
        while True:
            report("Counting", 1, 4)
            closed.wait(0.005)
    finally:
        closed.set()


def job_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("faceprior-job")]


def test_work_runs_elsewhere_and_everything_arrives_here_in_order(window, settle):
    job, arrived = jobs.Job(window), []

    def note(value):
        arrived.append((value, threading.current_thread()))

    def work():
        report("First")
        jobs.on_ui_thread(note)("on the way")
        return threading.current_thread() is threading.main_thread()

    job.stepped.connect(note)
    job.start(work, note)
    settle()
    assert arrived == [(value, threading.main_thread()) for value in (Step("First"), "on the way", False)]


def test_a_result_that_was_already_on_its_way_never_arrives(window, settle):
    job, results, posted = jobs.Job(window), [], threading.Event()
    job.start(lambda: "old", results.append)
    job._thread.submit(posted.set)
    assert posted.wait(10)
    job.start(lambda: "new", results.append)
    settle()
    assert results == ["new"]


def test_cancel_in_the_status_bar_closes_the_generator(window, qtbot):
    job, closed = jobs.Job(window), threading.Event()
    job.start(lambda: endless(closed), title="Working")
    qtbot.waitUntil(lambda: window.status.text.text() == "Working  ·  Counting  ·  1 of 4")
    qtbot.mouseClick(window.status.cancel, Qt.MouseButton.LeftButton)
    assert closed.wait(10)
    assert window.status.text.text() == "Cancelled"


def test_closing_the_window_waits_for_its_jobs(window, qtbot):
    job, closed = jobs.Job(window), threading.Event()
    with qtbot.waitSignal(job.stepped):
        job.start(lambda: endless(closed))
    window.close()
    assert closed.is_set() and not job_threads()


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("<b>Too few</b>. Add more."), "<b>Too few</b>. Add more."), (KeyError("x"), "KeyError")],
)
def test_an_error_becomes_a_notice_with_details_to_copy(window, settle, qtbot, error, message):
    def fail():
        raise error

    jobs.Job(window).start(fail)
    settle()
    assert window.notice.isVisible() and message in window.notice.text.text()
    assert window.notice.text.textFormat() == Qt.TextFormat.PlainText
    qtbot.mouseClick(window.notice.copy, Qt.MouseButton.LeftButton)
    assert "in fail" in QGuiApplication.clipboard().text()
    window.failures.clear()


def test_time_left_follows_the_current_stage():
    pace = Pace()
    assert pace.seconds_left(Step("Reading", 10, 110), now=0) is None
    assert pace.seconds_left(Step("Reading", 30, 110), now=4) == 16
    assert pace.seconds_left(Step("Fitting", 1, 5), now=5) is None
    assert [duration(s) for s in (1, 16, 200, 7200)] == ["5 s", "15 s", "3 min", "2.0 h"]


def test_qt_leaves_imported_modules_alone(tmp_path, monkeypatch):
    (tmp_path / "watchful.py").write_text("asked = []\ndef __getattr__(name):\n    asked.append(name)")
    monkeypatch.syspath_prepend(tmp_path)
    assert "__wrapped__" not in __import__("watchful").asked
