"""How long each lesson takes to answer a drag: from the mouse event to the repainted window.

`--present` measures presenter mode at 1920 × 1080.
"""

import os
import sys
import time

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.harness import report
from faceprior_gui import jobs, launch
from faceprior_gui.lessons import LESSONS
from faceprior_gui.lessons.dragging import pixel
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.window import Window

BUDGET = 0.05  # seconds
MOVES, RADIUS = 40, 40  # round a circle of this many pixels


def settle(window: Window) -> float:
    """Wait until all fits are shown. Returns the longest turn of the event loop."""
    longest, quiet = 0.0, 0
    while quiet < 3:
        start = time.perf_counter()
        QApplication.processEvents()
        time.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
        quiet = quiet + 1 if window.settled else 0
    return longest


def drag(lesson: Lesson, number: int) -> list[float]:
    """The time of each move of one handle that changed anything."""
    sketch, handle = lesson.dragging.handles[number]
    viewport, start = sketch.plot.viewport(), pixel(sketch, handle).toPoint()
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
    times = []
    for angle in np.linspace(0, 2 * np.pi, MOVES):
        before, began = vars(lesson.experiment), time.perf_counter()
        QTest.mouseMove(viewport, start + QPoint(RADIUS * np.sin(angle), RADIUS * (1 - np.cos(angle))))
        for _ in range(2):  # the scene hears of the change in one turn, and is painted in the next
            QApplication.processEvents()
        if vars(lesson.experiment) != before:
            times.append(time.perf_counter() - began)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=start)
    return times


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication(sys.argv[:1])
    launch.prepare(app, "light")
    window = Window(interactive=False)
    window.show()
    page = window.show_page("learn")
    if "--present" in sys.argv:
        page.present(True)
        window.showNormal()
        window.resize(1920, 1080)
    stalls = []
    for name, title in LESSONS.items():
        lesson = page.show_lesson(name)
        stalls.append(settle(window))
        if name != "one_frame":  # whose later steps have nothing to drag
            lesson.go_to(lesson.start.last_step)
            settle(window)
        slowest = max(np.quantile(drag(lesson, number), 0.95) for number in (0, -1))
        report(f"Drag in “{title}”, 95th percentile", slowest, "budget", BUDGET, "within the budget")
        settle(window)
    report(
        "Longest stall while a lesson loads its libraries", max(stalls), "budget", 0.1, "within the budget"
    )
    jobs.close_all()


if __name__ == "__main__":
    main()
