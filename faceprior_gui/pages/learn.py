"""The learn page: one lesson at a time, its keys, and presenter mode."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QSlider, QWidget

from faceprior_gui import theme
from faceprior_gui.lessons import LESSONS
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.pictures import difference  # noqa: F401  loads with the page, in the background
from faceprior_gui.pages.base import Page
from faceprior_gui.widgets import IconButton, Segmented, button, label
from faceprior_gui.widgets.basics import shortcut

NAMES = list(LESSONS)
# Presenting enlarges type until the screen is about as roomy as this many pixels.
SLIDE, SLIDE_WITH_NOTES = (760, 570), (1200, 620)
KEYS = "← → step  ·  ↑ ↓ lesson  ·  Space runs  ·  Shift + arrows move the marked point  ·  N marks the next"
CONTROL_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space)


class LearnPage(Page):
    def build(self) -> None:
        self.presenting = False
        self._lessons: dict[str, Lesson] = {}
        self._looks: dict[str, object] = {}  # what each lesson was last styled for
        self.chooser = Segmented({name: str(number) for number, name in enumerate(NAMES, 1)})
        for name, each in self.chooser.buttons.items():
            each.setToolTip(LESSONS[name])
            each.setAccessibleName(LESSONS[name])
        self.chooser.changed.connect(self.show_lesson)
        self.notes_button = button("Notes", self._fit_type)
        self.notes_button.setCheckable(True)
        self.notes_button.setToolTip("Show or hide the text (T)")
        self.present_button = button("Present", lambda: self.present(not self.presenting))
        self.keys = label(KEYS, "small", "muted")
        self.keys.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.keys.setMinimumWidth(1)
        self.turners = [  # take the chooser's place while presenting, which leaves room for the question
            IconButton("caret-left", "Previous lesson (↑)", lambda: self._turn(-1)),
            IconButton("caret-right", "Next lesson (↓)", lambda: self._turn(1)),
        ]
        for tool in (self.chooser, *self.turners, self.notes_button, self.present_button):
            self.tools.addWidget(tool)
        for tool in (*self.turners, self.notes_button):
            tool.hide()
        self.body.addWidget(self.keys)
        self.body.setSpacing(theme.NEAR)
        self.title.setMinimumWidth(1)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._add_keys()

    @property
    def lesson(self) -> Lesson:
        """The chosen one. It is built when it is first asked for."""
        name = self.chooser.value
        if name not in self._lessons:
            module = import_module(f"faceprior_gui.lessons.pictures.{name}")
            self._lessons[name] = module.Picture(self.state.show_page)
            self.body.insertWidget(0, self._lessons[name], 1)
        return self._lessons[name]

    def show_lesson(self, name: str) -> Any:
        if not self.chooser.isAncestorOf(self.focusWidget()):
            self.setFocus()
        self.chooser.set_value(name)
        self._show_chosen()
        return self.lesson

    def refresh(self) -> None:
        if self.chooser.value in self._lessons:
            self._show_chosen()
        else:  # building and showing each get a turn of the event loop
            self.lesson.hide()
            self.invalidate()

    def _show_chosen(self) -> None:
        name, lesson = self.chooser.value, self.lesson
        for each in sorted(self._lessons.values(), key=lambda each: each is lesson):
            each.setVisible(each is lesson)
        with_notes = not self.presenting or self.notes_button.isChecked()
        self.title.setText(
            f"{NAMES.index(name) + 1}. {LESSONS[name] if with_notes else lesson.text.question}"
        )
        self.keys.setVisible(not self.presenting)
        self.chooser.setVisible(not self.presenting)
        for tool in (*self.turners, self.notes_button):
            tool.setVisible(self.presenting)
        self.notes_button.setEnabled(self.presenting)
        self.present_button.setText("Leave" if self.presenting else "Present")
        self.present_button.setToolTip("Leave full screen (Esc)" if self.presenting else "Full screen (F5)")
        look = (theme.current.dark, theme.current.scale, self.width(), with_notes)
        if look != self._looks.get(name):
            self._looks[name] = look
            lesson.restyle(self.width() - 2 * theme.MARGIN, with_notes)

    def present(self, presenting: bool) -> None:
        """Full screen and large type, with the formulas in place of the text."""
        if presenting != self.presenting:
            self.presenting = presenting
            window: Any = self.window()
            window.set_presenting(presenting)
            self._fit_type()
            if self.isVisible():
                self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_type()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        QTimer.singleShot(0, self, self._take_keys)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and self.window().isVisible():  # another page is shown
            self.present(False)

    def event(self, event: QEvent) -> bool:
        """A control that was reached with Tab keeps the arrow keys and Space for itself."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            plain = not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if plain and event.key() in CONTROL_KEYS and self._is_control(self.focusWidget()):
                event.accept()
                return True
        return super().event(event)

    def _take_keys(self) -> None:
        """Unless the user is walking along the rail with them."""
        window: Any = self.window()
        if self.isVisible() and not window.rail.isAncestorOf(window.focusWidget()):
            self.setFocus()

    def _is_control(self, widget: QWidget) -> bool:
        return isinstance(widget, QAbstractButton | QSlider) or widget is self.lesson.notes.scroller

    def _fit_type(self) -> None:
        width, height = SLIDE_WITH_NOTES if self.notes_button.isChecked() else SLIDE
        room = min(self.width() / width, self.height() / height)
        theme.set_scale(max(1, round(room * 20) / 20) if self.presenting else 1)
        self.invalidate()

    def _step(self, steps: int) -> None:
        """While presenting, a step past either end turns to the next lesson, as a clicker should."""
        if not self.lesson.transport.go(steps) and self.presenting:
            self._turn(steps)

    def _turn(self, lessons: int) -> None:
        number = NAMES.index(self.chooser.value) + lessons
        if 0 <= number < len(NAMES):
            self.show_lesson(NAMES[number])

    def _add_keys(self) -> None:
        keys: dict[str, Callable[[], object]] = {
            "Right; PgDown": lambda: self._step(1),
            "Left; PgUp": lambda: self._step(-1),
            "Down": lambda: self._turn(1),
            "Up": lambda: self._turn(-1),
            "Space": lambda: self.lesson.transport.toggle_run(),
            "Backspace": lambda: self.lesson.reset(),
            "D": lambda: self.lesson.new_data.click(),
            "N": lambda: self.lesson.dragging.choose_next(),
            "Shift+N": lambda: self.lesson.dragging.choose_next(-1),
            "Shift+Right": lambda: self.lesson.dragging.nudge(1, 0),
            "Shift+Left": lambda: self.lesson.dragging.nudge(-1, 0),
            "Shift+Up": lambda: self.lesson.dragging.nudge(0, 1),
            "Shift+Down": lambda: self.lesson.dragging.nudge(0, -1),
            "T": self.notes_button.click,
            "Esc": lambda: self.present(False),
        }
        for text, act in keys.items():
            shortcut(self, "", text, act)
        shortcut(self, "", "F5", self.present_button.click).setShortcutContext(
            Qt.ShortcutContext.WindowShortcut
        )
