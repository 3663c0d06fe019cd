"""The `faceprior-gui` command."""

import os
import subprocess
import sys

from click.testing import CliRunner
from PIL import Image

from faceprior_gui import display
from faceprior_gui.app import main
from faceprior_resources import SAMPLE


def test_a_screenshot_of_two_photos_needs_no_display(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    photos = [SAMPLE / "s21" / name for name in ("01.png", "03.png")]
    result = subprocess.run(
        [
            sys.executable,
            "-m",
            "faceprior_gui",
            *photos,
            "--theme=dark",
            "--screenshot",
            tmp_path / "shot.png",
        ],
        env={name: value for name, value in os.environ.items() if name not in hidden},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    with Image.open(tmp_path / "shot.png") as shot:
        assert shot.size == (1280, 720) and len(shot.convert("L").getcolors()) > 200  # it shows photos


def test_missing_x11_libraries_are_named_in_one_line(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library and "icccm" not in library)
    result = CliRunner().invoke(main, env={"QT_QPA_PLATFORM": "xcb"})
    assert result.exit_code == 2
    assert (
        result.stderr.endswith("apt install libxcb-cursor0 libxcb-icccm4\n")
        and result.stderr.count("\n") == 1
    )
