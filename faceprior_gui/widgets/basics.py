"""Labels, buttons, layouts and cards. Text is always plain, so that users' names are never markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from faceprior_gui import theme

Box = TypeVar("Box", bound=QBoxLayout)
# A widget or layout; the same with its share of the spare room; or None, for empty room that stretches.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Margin = int | tuple[int, int, int, int]  # all round, or left, top, right and bottom
Action = tuple[str, Callable[[], object]]  # the text of a button, and what it does


def row(*parts: Part, gap: int = theme.GAP, margin: Margin = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = theme.GAP, margin: Margin = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def _filled(box: Box, parts: tuple[Part, ...], gap: int, margin: Margin) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*margin if isinstance(margin, tuple) else [margin] * 4)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def stacked(*widgets: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for widget in widgets:
        stack.addWidget(widget)
    return stack


def scrolling(layout: QLayout) -> QScrollArea:
    """An area that scrolls only where `layout` does not fit."""
    content = QWidget()
    content.setObjectName("content")
    content.setLayout(layout)
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def label(text: str = "", role: str = "body", tone: str = "text", *, wrap: bool = False) -> QLabel:
    """`role` is a size of type in the theme, and `tone` the meaning of a colour."""
    result = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    result.setProperty("role", role)
    result.setProperty("tone", tone)
    return result


class ElidedLabel(QLabel):
    """One line of users' text, which gives way in the middle where there is no room."""

    def __init__(self, role: str = "caption", tone: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.whole = ""

    def set_text(self, text: str) -> None:
        self.whole = text
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width()))
        set_tip(self, "" if self.text() == text else text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_text(self.whole)


def chip(text: str, meaning: str = "") -> QLabel:
    """A small mark that asks for attention, such as "Stale"."""
    result = label(text, "caption", "warning")
    result.setObjectName("chip")
    set_tip(result, meaning)
    result.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
    return result


def show_text(widget: QLabel, text: str) -> None:
    """A label without a text takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def set_toned(widget: QLabel, text: str, tone: str) -> None:
    widget.setText(text)
    widget.setProperty("tone", tone)
    widget.style().polish(widget)


def tip(text: str) -> str:
    """A tooltip that shows `text` as it is."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def set_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(tip(text))


def button(text: str, on_click: Callable[[], object], kind: str = "plain") -> QPushButton:
    """`kind` is "plain", "primary" or "quiet"."""
    result = QPushButton(text, autoDefault=False)
    result.setProperty("kind", kind)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: on_click())
    return result


class ActionButton(QPushButton):
    """It shows only while it has an action to offer."""

    def __init__(self) -> None:
        super().__init__(autoDefault=False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("kind", "plain")
        self.clicked.connect(lambda: self._action and self._action[1]())
        self.offer(None)

    def offer(self, action: Action | None) -> None:
        self._action = action
        self.setText(action[0].replace("&", "&&") if action else "")
        self.setVisible(action is not None)


def shortcut(
    widget: QWidget, text: str, keys: str | QKeySequence.StandardKey, act: Callable[[], object]
) -> QAction:
    """An action whose keys, such as "Del; Backspace", work while the focus is anywhere in `widget`."""
    action = QAction(text, widget, shortcutContext=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    action.setShortcuts(QKeySequence.listFromString(keys) if isinstance(keys, str) else keys)
    action.triggered.connect(lambda: act())
    widget.addAction(action)
    return action


def search_box() -> QLineEdit:
    box = QLineEdit(placeholderText="Search people and files", clearButtonEnabled=True)
    box.setAccessibleName("Search")
    box.setFixedWidth(220)
    return box


class IconButton(QToolButton):
    """An icon that follows the theme. `text` is its tooltip and its name for screen readers."""

    def __init__(self, icon: str, text: str, on_click: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.setText(text)
        self.setToolTip(text)
        self.setIconSize(QSize(18, 18))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_icon(icon)
        self.toggled.connect(self._tint)
        theme.current.changed.connect(self._tint)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def set_icon(self, name: str) -> None:
        self._name = name
        self._tint()

    def _tint(self) -> None:
        self.setIcon(theme.icon(self._name, "accent" if self.isChecked() else "muted"))


class Card(QFrame):
    """A titled surface. Add content to `body`, and controls to `tools`, which sits beside the title."""

    def __init__(self, title: str = "", hint: str = "") -> None:
        super().__init__()
        self.setObjectName("card")
        self.title = label(role="heading", wrap=True)
        self.hint = label(role="caption", tone="muted", wrap=True)
        self.tools = row(gap=theme.NEAR)
        self.body = column(gap=theme.NEAR)
        self.title.setMinimumHeight(30)
        header = column(row((self.title, 100), None, self.tools), self.hint, gap=2)
        self._layout = column(header, (self.body, 1), gap=theme.NEAR)
        self.setLayout(self._layout)
        self.set_text(title, hint)

    def add_tool(self, widget: QWidget) -> None:
        """Put a control beside the title, before the last one."""
        self.tools.insertWidget(self.tools.count() - 1, widget)

    def set_text(self, title: str | None = None, hint: str | None = None) -> None:
        for widget, text in ((self.title, title), (self.hint, hint)):
            if text is not None:
                show_text(widget, text)
        top = theme.NEAR if self.title.text() else theme.GAP
        self._layout.setContentsMargins(theme.PAD, top, theme.PAD, theme.GAP)
        self.setAccessibleName(self.title.text())
        self.setAccessibleDescription(self.hint.text())


class EmptyState(QWidget):
    """Says what to do next, with a button that does it where there is one."""

    def __init__(self, text: str = "", icon: str = "chart-line") -> None:
        super().__init__()
        self._icon_name = icon
        self._icon = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.text = label(text, tone="muted", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = ActionButton()
        middle = row(None, (self.text, 6), None)
        self.setLayout(column(None, self._icon, middle, row(None, self.button, None), None))
        self._tint()
        theme.current.changed.connect(self._tint)

    def say(self, text: str, action: Action | None = None) -> None:
        self.text.setText(text)
        self.button.offer(action)

    def _tint(self) -> None:
        self._icon.setPixmap(theme.icon(self._icon_name, "faint").pixmap(32, 32))
