"""A lesson's words: in full beside the picture, or just the formulas above it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QFrame, QLabel

from faceprior_gui import theme
from faceprior_gui.jobs import Job
from faceprior_gui.lessons.formula import Formula, typeset
from faceprior_gui.widgets import button, column, label, row
from faceprior_gui.widgets.basics import scrolling


class Maths(NamedTuple):
    name: str
    tex: str


@dataclass(frozen=True)
class Text:
    question: str
    body: tuple[str | Maths, ...]  # paragraphs may mark symbols with <i> and <sub>
    to_try: str
    page: str  # that shows the same on a whole dataset


class Surface(QFrame):
    """A card without a title."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")


class Notes(Surface):
    """`strip` is a second widget, with the formulas side by side, for presenting."""

    def __init__(self, text: Text, show_page: Callable[[str], object]) -> None:
        super().__init__()
        maths = [part for part in text.body if isinstance(part, Maths)]
        self.formulas = {part: (Formula(part.name), Formula(part.name)) for part in maths}
        self.link = button(
            f"See it on a dataset: {text.page.capitalize()} ›", lambda: show_page(text.page), "quiet"
        )
        parts = [self.formulas[part][0] if isinstance(part, Maths) else _prose(part) for part in text.body]
        question = label(text.question, "heading", wrap=True)
        to_try = _prose(f"<b>Try it.</b> {text.to_try}")
        to_try.setObjectName("aside")
        self.scroller = scrolling(column(question, *parts, None, to_try, gap=theme.GAP - 2))
        self.scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroller.setAccessibleName("Notes")
        margin = theme.PAD, theme.GAP + 2, theme.PAD, theme.NEAR
        self.setLayout(column((self.scroller, 1), row(self.link, None), gap=theme.TIGHT, margin=margin))
        self.strip = self._strip()
        self._untypeset = [part.tex for part in maths]

    def typeset(self) -> None:
        """Fill in the formulas, once."""
        if self._untypeset:
            sources, self._untypeset = self._untypeset, []
            Job(self).start(lambda: [typeset(tex) for tex in sources], self._show_formulas)

    def _strip(self) -> QFrame:
        strip, layout = Surface(), row(margin=theme.NEAR)
        for part, (_, formula) in self.formulas.items():
            name = label(part.name, "caption", "muted")
            name.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addLayout(column(name, None, formula, None, gap=theme.TIGHT))
        strip.setLayout(layout)
        return strip

    def _show_formulas(self, outlines: list[QPainterPath]) -> None:
        for copies, outline in zip(self.formulas.values(), outlines, strict=True):
            for formula in copies:
                formula.set_outline(outline)


def _prose(markup: str) -> QLabel:
    paragraph = label(markup, wrap=True)
    paragraph.setTextFormat(Qt.TextFormat.RichText)
    return paragraph
