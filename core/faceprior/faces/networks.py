"""The two neural models from OpenCV Zoo: where they are, and how they get there."""

import hashlib
import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from faceprior.base.downloads import fetch
from faceprior.base.errors import InputError
from faceprior.base.files import cache_folder, data_folder

HUB = "https://huggingface.co"
FAILURE_MEMORY = 6 * 3600  # seconds
UNASKED_WAIT = 60  # seconds, for a download that a command starts by itself


@dataclass(frozen=True)
class Network:
    repository: str
    file: str
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        return Path(os.environ.get("FACEPRIOR_MODELS") or data_folder() / "models") / self.file

    def read(self) -> bytes:
        """The model's bytes, checked: a damaged network would give wrong faces and no error."""
        if not self.present():
            raise InputError(f"{self.path} is missing or incomplete. {_remedy()}")
        content = self.path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise InputError(f"{self.path} is damaged. {_remedy()}")
        return content

    def present(self) -> bool:
        try:
            return self.path.stat().st_size == self.size
        except OSError:
            return False


YUNET = Network(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    122_489,
)
SFACE = Network(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    10_667_852,
)


def available() -> bool:
    """Whether both networks are on this machine."""
    return YUNET.present() and SFACE.present()


def downloadable() -> bool:
    """FACEPRIOR_MODELS names a folder of the user's own, and forbids any download."""
    return not os.environ.get("FACEPRIOR_MODELS")


def download(seconds: float = math.inf) -> None:
    """Fetch the networks that are missing or damaged, 11 MB in all, in this time. A failure is remembered."""
    if not downloadable():
        for network in (YUNET, SFACE):
            network.read()
        return
    stage, deadline = "Downloading the neural models", time.monotonic() + seconds
    try:
        for network in (YUNET, SFACE):
            url = f"{_hub()}/{network.repository}/resolve/main/{network.file}"
            fetch(url, network.sha256, network.path, stage, size=network.size, deadline=deadline)
    except InputError as error:
        failure = f"{error} Try again with 'faceprior models get'."
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            _failure_file().write_text(failure, "utf-8")
        raise InputError(failure) from None
    with suppress(OSError):
        _failure_file().unlink()


def recent_failure() -> str:
    """Why a download failed in the last few hours, if one did. Commands do not wait for another meanwhile."""
    with suppress(OSError):
        if downloadable() and abs(time.time() - _failure_file().stat().st_mtime) < FAILURE_MEMORY:
            return _failure_file().read_text("utf-8", "replace")
    return ""


def _hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")


def _failure_file() -> Path:
    """One for each hub, so that a mirror is tried as soon as it is named."""
    return cache_folder() / f"download-failure-{hashlib.sha256(_hub().encode()).hexdigest()[:8]}.txt"


def _remedy() -> str:
    get = (
        "Run 'faceprior models get'"
        if downloadable()
        else "Put a whole copy there, or unset FACEPRIOR_MODELS"
    )
    return f"{get}, or use the built-in aligner with features other than sface."
