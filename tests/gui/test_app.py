"""The `faceprior-gui` command."""

import os
import subprocess
import sys
import time

import pytest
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


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ending_it_in_the_middle_of_a_job_leaves_no_process_and_no_draft(tmp_path):
    env = os.environ | {"FACEPRIOR_CACHE": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", "faceprior_gui"]
    with subprocess.Popen(
        command, env=env, start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as window:
        while window.poll() is None and not any(path.is_file() for path in tmp_path.rglob("*")):
            time.sleep(0.05)  # until the sample's features are being cached
        window.terminate()
        assert "Traceback" not in window.communicate(timeout=120)[1]
    assert window.returncode == 143 and not list(tmp_path.rglob(".*"))
    with pytest.raises(ProcessLookupError):
        os.killpg(window.pid, 0)


def test_missing_x11_libraries_are_named_in_one_line(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library and "icccm" not in library)
    result = CliRunner().invoke(main, env={"QT_QPA_PLATFORM": "xcb"})
    assert result.exit_code == 2
    assert (
        result.stderr.endswith("apt install libxcb-cursor0 libxcb-icccm4\n")
        and result.stderr.count("\n") == 1
    )
