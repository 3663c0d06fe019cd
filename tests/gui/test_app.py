"""The `faceprior-gui` command."""

import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from faceprior.base.errors import InputError
from faceprior_gui import display, screenshot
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


def test_the_libraries_of_files_and_plots_are_not_imported_before_the_first_paint():
    code = "import sys, faceprior_gui.launch; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout.split()
    assert "faceprior_gui.window" in loaded
    assert not {"pydantic", "pyqtgraph", "scipy", "sklearn", "onnxruntime", "matplotlib"} & set(loaded)


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ending_it_in_the_middle_of_a_job_leaves_no_process_and_no_draft(tmp_path):
    env = os.environ | {"FACEPRIOR_CACHE": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    code = """
import os, signal
from faceprior_gui import app, jobs
def stop():
    if any(job.step and job.step.stage == "Describing faces" for job in jobs.running()):
        os.kill(os.getpid(), signal.SIGTERM)
jobs.hub.changed.connect(stop)
app.main([])
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], env=env, start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as window:
        assert "Traceback" not in window.communicate(timeout=300)[1]
    assert window.returncode == 143 and not list(tmp_path.rglob(".*"))
    with pytest.raises(ProcessLookupError):
        os.killpg(window.pid, 0)


@pytest.mark.parametrize("name", ["a.png", "other.png"], ids=["an input", "another photo"])
def test_a_screenshot_replaces_only_a_screenshot(window, tmp_path, name):
    photos = [shutil.copy(SAMPLE / "s21/01.png", tmp_path / each) for each in ("a.png", "other.png")]
    with pytest.raises(InputError, match="would be lost"):
        screenshot.check_screenshot(tmp_path / name, photos[:1])
    screenshot.save(window, tmp_path / "shot.png")
    screenshot.check_screenshot(tmp_path / "shot.png", photos[:1])
    with pytest.raises(InputError, match="also an input"):
        screenshot.check_screenshot(tmp_path / "shot.png", [tmp_path / "shot.png"])


def test_missing_x11_libraries_are_named_in_one_line(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library and "icccm" not in library)
    result = CliRunner().invoke(main, env={"QT_QPA_PLATFORM": "xcb"})
    assert result.exit_code == 2
    assert (
        result.stderr.endswith("apt install libxcb-cursor0 libxcb-icccm4\n")
        and result.stderr.count("\n") == 1
    )
