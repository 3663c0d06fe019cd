"""Pictures in rows, as large as their room allows, and a card that holds them."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint, QSize, Signal
from PySide6.QtGui import QImage, QRegion, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceprior.base.files import replacing
from faceprior_gui import theme
from faceprior_gui.dialogs import ask_where_to_save
from faceprior_gui.plots.export import KINDS, PRINT_SCALE
from faceprior_gui.state import State
from faceprior_gui.thumbnails import png_bytes
from faceprior_gui.widgets import Card, EmptyState, IconButton, Picture

T = TypeVar("T", bound=Picture)
SHAPE = 0.8  # of a face: width over height
SMALLEST = 20


class ThumbnailGrid(QWidget, Generic[T]):
    """`make` gives the picture of a place. A picture is `side` pixels tall, or up to half as much again."""

    resized = Signal()

    def __init__(self, make: Callable[[int], T], side: int) -> None:
        super().__init__()
        self._make, self._side = make, side
        self._made = [make(0)]
        self._made[0].setParent(self)
        self.pictures: list[T] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(self._cell(side))

    @property
    def capacity(self) -> int:
        return max(1, self._room(self._side))

    def hold(self, count: int) -> list[T]:
        while len(self._made) < count:
            self._made.append(self._make(len(self._made)))
            self._made[-1].setParent(self)
            QWidget.setTabOrder(self._made[-2], self._made[-1])
        for place, picture in enumerate(self._made):
            picture.setVisible(place < count)
        self.pictures = self._made[:count]
        self._arrange()
        return self.pictures

    def image(self) -> QImage:
        area = self.childrenRect()
        result = QImage(area.size() * PRINT_SCALE, QImage.Format.Format_RGB32)
        result.setDevicePixelRatio(PRINT_SCALE)
        with theme.on_paper():
            result.fill(theme.colour("surface"))
            self.render(result, QPoint(), QRegion(area), QWidget.RenderFlag.DrawChildren)
        return result

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self.resized.emit()

    def _cell(self, side: int) -> QSize:
        first = self._made[0]
        grown = _tile(side) - first.tile
        return first.sizeHint() + QSize(first.count * grown.width() + theme.NEAR, grown.height())

    def _room(self, side: int) -> int:
        cell = self._cell(side)
        return (self.width() // cell.width()) * (self.height() // cell.height())

    def _arrange(self) -> None:
        count, sides = len(self.pictures), range(self._side * 3 // 2, SMALLEST, -2)
        side = next((side for side in sides if self._room(side) >= count), SMALLEST)
        cell = self._cell(side)
        columns = max(1, min(count, self.width() // cell.width()))
        left = (self.width() - columns * cell.width()) // 2 + theme.TIGHT
        top = max(0, self.height() + (count // -columns) * cell.height()) // 2
        for place, picture in enumerate(self.pictures):
            picture.tile = _tile(side)
            picture.resize(picture.sizeHint())
            picture.move(left + place % columns * cell.width(), top + place // columns * cell.height())


class ShelfCard(Card, Generic[T]):
    def __init__(self, title: str, hint: str, make: Callable[[int], T], side: int) -> None:
        super().__init__(title, hint)
        self.shelf, self.empty = ThumbnailGrid(make, side), EmptyState(icon="user")
        self.body.addWidget(self.shelf, 1)
        self.body.addWidget(self.empty, 1)
        self.empty.hide()
        self.save_button = IconButton("download-simple", "Save these faces as a picture", self._save)
        self.tools.addWidget(self.save_button)

    def say(self, text: str = "") -> None:
        """Show `text` in place of the pictures or, without it, the pictures again."""
        self.empty.say(text)
        self.empty.setVisible(bool(text))
        self.shelf.setVisible(not text)
        self.save_button.setEnabled(not text)

    def _save(self) -> None:
        if path := ask_where_to_save(self, "Export faces", self.title.text(), {".png": KINDS[".png"]}):
            with replacing(path) as draft:
                draft.write_bytes(png_bytes(self.shelf.image()))


def why_no_faces(state: State, from_file: bool) -> str:
    """Empty where there are photos to show."""
    if from_file or state.study is None:
        return "A model file holds no photos. Open its dataset and train, to see faces here."
    if not state.study.has_photos:
        return "This dataset holds features only. Open the photos themselves to see faces here."
    if state.study.data_is_missing:
        return "The dataset has moved. Say where it is, from the File menu, to see faces here."
    return ""


def _tile(side: int) -> QSize:
    return QSize(round(side * SHAPE), side)
