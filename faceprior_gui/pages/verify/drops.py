"""What a drop or the clipboard offers as photos."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

from faceprior_gui.widgets.photo import is_photo, local_paths

ONLY_A_LINK = "That is only a link, and FacePrior fetches nothing. Copy the image and paste it, or save it."


def photos_of(data: QMimeData) -> Sequence[Path | QImage]:
    """The files and folders in a drop or on the clipboard, or else its picture, as from a browser.

    Studies, models and other files are for the window.
    """
    paths = [path for path in local_paths(data) if path.exists()]
    if paths and all(path.is_dir() or is_photo(path) for path in paths):
        return paths
    pictures = (QImage.fromData(data.data(kind)) for kind in data.formats() if _may_be_a_picture(kind))
    for picture in (QImage(data.imageData()) if data.hasImage() else QImage(), *pictures):
        if not picture.isNull():
            return [picture]
    return []


def is_a_link(data: QMimeData) -> bool:
    return any(not url.isLocalFile() for url in data.urls())


def _may_be_a_picture(kind: str) -> bool:
    """Chrome offers a dragged image as a file's content, without a type."""
    return kind.startswith(("image/", "application/octet-stream")) or "FileContents" in kind
