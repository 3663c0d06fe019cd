"""`--screenshot`: save the window once its work is done, and exit."""

import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImageReader, QImageWriter
from PySide6.QtWidgets import QApplication

from faceprior.base.errors import InputError
from faceprior.base.files import check_replaceable, is_among, protecting, replacing
from faceprior.data.photos import why_no_photo
from faceprior_gui import jobs
from faceprior_gui.window import Window

MARK = "Software", "FacePrior"  # in a screenshot's metadata, to tell it from a photo


def check_screenshot(path: Path, inputs: Sequence[Path]) -> None:
    """Of all pictures, only an earlier screenshot may be replaced."""
    with protecting(lambda file: is_among(file, inputs)):
        check_replaceable(path)
    if why_no_photo(path) is None and QImageReader(str(path)).read().text(MARK[0]) != MARK[1]:
        raise InputError(f"{path} is a photo, and would be lost. Write to another file.")
    if (
        path.suffix[1:].lower().encode() not in QImageWriter.supportedImageFormats()
        or not path.parent.is_dir()
    ):
        raise InputError(f"Cannot write {path}. Choose a .png file in a folder that exists.")


def shoot_when_settled(window: Window, path: Path) -> None:
    failures: list[jobs.Failure] = []
    jobs.hub.failed.connect(failures.append)
    quiet_ticks = 0

    def tick() -> None:
        nonlocal quiet_ticks
        quiet_ticks = quiet_ticks + 1 if window.settled else 0
        if quiet_ticks == 4:
            try:
                save(window, path)
            except InputError as error:
                failures.append(jobs.Failure.of(error))
            for failure in failures:
                print(failure.text, file=sys.stderr)
            QApplication.exit(2 if failures else 0)

    timer = QTimer(window, interval=80)
    timer.timeout.connect(tick)
    timer.start()


def save(window: Window, path: Path) -> None:
    image = window.grab().toImage()
    image.setText(*MARK)
    with replacing(path) as draft:
        writer = QImageWriter(str(draft))
        written = writer.write(image)
        writer.device().close()
        if not written:
            raise OSError(writer.errorString())
