"""Set up Qt, show the window and run the event loop."""

import gc
import signal
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from faceprior_gui import jobs, theme
from faceprior_gui.dialogs import preferences
from faceprior_gui.screenshot import check_screenshot, shoot_when_settled
from faceprior_gui.window import Window

# Qt takes the GIL back after each of its calls. Beside a busy job, every one waits for this long.
SWITCH_SECONDS = 0.0002
IMPORT_DELAY = 300  # milliseconds: after the first paint


def prepare(app: QApplication, mode: str | None = None) -> None:
    app.setApplicationName("FacePrior")
    app.setWindowIcon(QIcon(str(files("faceprior_gui") / "art" / "icon.svg")))
    theme.install(mode or str(preferences().value("theme", "system")))
    sys.setswitchinterval(SWITCH_SECONDS)
    jobs.collect_garbage_here(app)


def show(window: Window) -> None:
    """Paint first, and import the other pages afterwards. No later collection walks through the libraries."""
    window.show()
    gc.freeze()

    def import_ahead() -> None:
        if window.opener.busy:  # the first page comes first
            QTimer.singleShot(IMPORT_DELAY, window, import_ahead)
        else:
            window.pages.import_ahead(then=gc.freeze)

    QTimer.singleShot(IMPORT_DELAY, window, import_ahead)


def launch(
    paths: Sequence[Path],
    page: str | None,
    mode: str | None,
    size: tuple[int, int] | None,
    screenshot: Path | None,
) -> int:
    app = QApplication(sys.argv[:1])
    if screenshot:
        check_screenshot(screenshot, paths)
    prepare(app, mode)
    window = Window(interactive=screenshot is None)
    if size:
        window.resize(*size)
    if screenshot:
        shoot_when_settled(window, screenshot)
    show(window)
    app.processEvents()  # the first paint, which a job's imports would delay
    window.start(paths, page)
    sys.excepthook = lambda kind, error, trace: jobs.hub.failed.emit(jobs.Failure.of(error))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: app.exit(128 + number))
    status = app.exec()
    jobs.close_all()
    return status
