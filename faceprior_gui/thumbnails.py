"""Small pictures of a dataset's rows: loaded off the UI thread, newest request first, in a bounded cache."""

from collections import OrderedDict
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QImageWriter

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset
from faceprior.faces.photo import WORKING_SIDE, read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior_gui.jobs import Job

SIDE = 192  # pixels: sharp at twice the size of a tile
MAX_CACHED, MAX_WAITING, BATCH = 1000, 400, 12

Request = tuple[int, bool]  # a row, and whether its face is aligned


def to_image(pixels: Array) -> QImage:
    """An image of uint8 pixels, grey (h, w) or RGB (h, w, 3)."""
    pixels = np.ascontiguousarray(pixels, np.uint8)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind).copy()


def reduced(image: QImage, side: int) -> QImage:
    """The image, made no larger than `side` pixels."""
    if max(image.width(), image.height()) <= side:
        return image
    return image.scaled(
        side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def face_pixels(dataset: Dataset, row: int, aligned: bool = False) -> Array | None:
    """A row's photo or aligned face (h, w, 3), or None where there is none. Slow: call it in a job."""
    if (image := dataset.image(row)) is not None:
        return image if image.ndim == 3 else np.dstack([image] * 3)
    try:
        photo = read_photo(dataset.file(row), WORKING_SIDE if dataset.faces is not None else 2 * SIDE)
        if not (aligned and dataset.feature_name and dataset.aligner):
            return photo.pixels
        pipeline = Pipeline(dataset.feature_name, dataset.aligner)
        faces = pipeline.find(photo)
        at = dataset.which_face(row).among([face.bounds for face in faces])
        return None if at is None else pipeline.crop(photo, faces[at])
    except InputError:
        return None


class Thumbnails(QObject):
    loaded = Signal()  # more have arrived, or the dataset has changed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self._cache: OrderedDict[Request, QImage] = OrderedDict()
        self._waiting: OrderedDict[Request, None] = OrderedDict()
        self._job = Job(self)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._load_more)

    def set_dataset(self, dataset: Dataset | None) -> None:
        old, self.dataset = self.dataset, dataset
        if dataset is old:
            return
        kept = _unchanged(old, dataset) if old and dataset else ()
        self._cache = OrderedDict(item for item in self._cache.items() if item[0][1] in kept)
        self._waiting.clear()
        self._job.cancel()
        self.loaded.emit()

    def get(self, row: int, aligned: bool = False) -> QImage | None:
        """None while it loads, and a null image where the row has no photo."""
        request = int(row), aligned
        if self.dataset is None or not 0 <= row < len(self.dataset):
            return QImage()
        if request in self._cache:
            self._cache.move_to_end(request)
            return self._cache[request]
        self._waiting[request] = None
        self._waiting.move_to_end(request)
        if len(self._waiting) > MAX_WAITING:
            self._waiting.popitem(last=False)
        self._soon.start()
        return None

    def _load_more(self) -> None:
        if self.dataset and self._waiting and not self._job.running:
            self._job.start(partial(_load, self.dataset, list(self._waiting)[-BATCH:]), self._keep)

    def _keep(self, images: dict[Request, QImage]) -> None:
        self._cache.update(images)
        for request in images:
            self._waiting.pop(request, None)
        while len(self._cache) > MAX_CACHED:
            self._cache.popitem(last=False)
        self._load_more()
        self.loaded.emit()


def _unchanged(old: Dataset, new: Dataset) -> tuple[bool, ...]:
    """Which thumbnails still hold: the whole photos (False), and the aligned faces (True)."""
    same_faces = old.faces is new.faces and old.bounds is new.bounds
    if old.paths is not new.paths or old.root != new.root or not same_faces:
        return ()
    if old.features is new.features:
        return False, True
    return (False,) if new.faces is None and new.image(0) is None else ()


def _load(dataset: Dataset, requests: list[Request]) -> dict[Request, QImage]:
    return {request: _thumbnail(dataset, *request) for request in requests}


def _thumbnail(dataset: Dataset, row: int, aligned: bool) -> QImage:
    pixels = face_pixels(dataset, row, aligned or dataset.faces is not None)  # a photo may show several rows
    if pixels is None:
        pixels = face_pixels(dataset, row)
    return QImage() if pixels is None else reduced(to_image(pixels), SIDE)
