"""Inputs. Each emits `changed` only for the user's own changes, so pages may set them while refreshing."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QFrame,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from faceprior_gui import theme
from faceprior_gui.widgets.basics import label, row

Options = Mapping[Any, str] | Iterable[str]  # value -> text, or texts that are their own values


def _named(options: Options) -> dict[Any, str]:
    return dict(options) if isinstance(options, Mapping) else {text: text for text in options}


class Choice(QComboBox):
    """A drop-down list. `name` is for screen readers."""

    changed = Signal(object)

    def __init__(self, name: str, options: Options = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(280)
        self.setMaxVisibleItems(20)
        self._options: dict[Any, str] = {}
        self.set_options(options)
        self.activated.connect(lambda: self.changed.emit(self.value))

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        if value in self._options:
            self.setCurrentIndex(list(self._options).index(value))

    def set_options(self, options: Options) -> None:
        """The value is kept if it is still on offer."""
        named, value = _named(options), self.value
        if list(named.items()) != list(self._options.items()):
            self._options = named
            self.clear()
            self.addItems(list(named.values()))
            self.setCurrentIndex(0 if named else -1)
            self.set_value(value)

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt paints it, but a text without room ends in an ellipsis."""
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the page, and changes nothing on the way


class Segmented(QFrame):
    """A few exclusive options, side by side."""

    changed = Signal(object)

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.setObjectName("segmented")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.buttons = {value: QPushButton(text) for value, text in _named(options).items()}
        self._group = QButtonGroup(self)
        for number, each in enumerate(self.buttons.values()):
            each.setCheckable(True)
            each.setChecked(number == 0)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._group.addButton(each, number)
        self._group.idClicked.connect(lambda: self.changed.emit(self.value))
        self.setLayout(row(*self.buttons.values(), gap=0, margin=2))

    @property
    def value(self) -> Any:
        return list(self.buttons)[self._group.checkedId()]

    def set_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)


class Slider(QWidget):
    """A named slider over `values`, with its value written beside it."""

    changed = Signal(object)

    def __init__(
        self,
        name: str,
        values: Iterable[float],
        value: float | None = None,
        text: Callable[[Any], str] = "{:.3g}".format,
    ) -> None:
        super().__init__()
        self._text = text
        self.name = label(name, tone="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimumWidth(80)
        self.slider.setAccessibleName(name)
        self.reading = label()
        self.setLayout(row(self.name, (self.slider, 1), self.reading, gap=theme.NEAR))
        self.set_values(values)
        self.set_value(self._values[0] if value is None else value)
        self.slider.valueChanged.connect(self._moved)

    @property
    def value(self) -> Any:
        return self._values[self.slider.value()].item()

    def set_value(self, value: float) -> None:
        """Go to the nearest of the values."""
        with QSignalBlocker(self.slider):
            self.slider.setValue(int(np.abs(self._values - value).argmin()))
        self.reading.setText(self._text(self.value))

    def set_values(self, values: Iterable[float]) -> None:
        self._values = np.array(list(values))
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(self._values) - 1)
        self.slider.setPageStep(max(1, len(self._values) // 10))
        measure = self.reading.fontMetrics().horizontalAdvance
        self.reading.setMinimumWidth(max(measure(self._text(v.item())) for v in self._values) + theme.TIGHT)
        self.reading.setText(self._text(self.value))

    def _moved(self) -> None:
        self.reading.setText(self._text(self.value))
        self.changed.emit(self.value)
