"""The two neural models from OpenCV Zoo: where they are, and how they get there."""

import os
from dataclasses import dataclass
from pathlib import Path

from faceprior.base.errors import InputError
from faceprior.base.files import data_folder


@dataclass(frozen=True)
class Network:
    repository: str
    file: str
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        return Path(os.environ.get("FACEPRIOR_MODELS") or data_folder() / "models") / self.file

    def present(self) -> bool:
        return os.path.isfile(self.path) and self.path.stat().st_size == self.size  # noqa: PTH113

    def read(self) -> bytes:
        if not self.present():
            raise InputError(f"{self.path} is missing.")
        return self.path.read_bytes()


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
    return YUNET.present() and SFACE.present()
