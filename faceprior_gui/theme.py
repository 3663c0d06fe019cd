"""Colours by meaning, type and spacing, in light and dark. Nothing else names a colour or a font size."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from faceprior.models.registry import METHODS

TIGHT, GAP, PAD, MARGIN = 4, 12, 16, 20  # pixels: inside a control, between cards, inside one, round a page
RADIUS = 10

# meaning -> (light, dark). The hues of data are Okabe and Ito's, which colour-blind readers tell apart.
_COLOURS = {
    "window": ("#F4F5F8", "#14171D"),
    "surface": ("#FFFFFF", "#1D2129"),
    "sunken": ("#EEF0F4", "#272C36"),
    "border": ("#DFE2E9", "#323845"),
    "text": ("#1B2230", "#E7EAF0"),
    "muted": ("#5F697A", "#9AA4B5"),
    "faint": ("#AEB5C2", "#5C6575"),
    "accent": ("#4450C7", "#96A0FF"),
    "accent-soft": ("#E7E9FB", "#2C3256"),
    "fill": ("#4450C7", "#5F6BE0"),  # behind a white tick
    "on-accent": ("#FFFFFF", "#14171D"),
    "mark": ("#FFFFFF", "#FFFFFF"),  # drawn over photos
    "mark-edge": ("#343EA8", "#343EA8"),
    "warning": ("#8A5A00", "#F0BC55"),
    "warning-soft": ("#FDF2D9", "#3A3120"),
    "matched": ("#0072B2", "#56B4E9"),
    "mismatched": ("#D55E00", "#F58B42"),
    "shared": ("#009E73", "#2EC49A"),
    "partly shared": ("#E69F00", "#F0BC55"),
    "private": ("#CC79A7", "#DE94BE"),
    "off": ("#C5CAD4", "#4A5262"),
    "training": ("#4450C7", "#96A0FF"),
    "held-out": ("#009E73", "#2EC49A"),
}
_SERIES = [
    ("#4450C7", "#96A0FF"),
    ("#CC79A7", "#DE94BE"),
    ("#009E73", "#2EC49A"),
    ("#8C6D31", "#C9A866"),
    ("#3FA7DC", "#7CCBF5"),
    ("#E69F00", "#F0BC55"),
    ("#882255", "#E0608F"),
    ("#8A9A1B", "#C4D24F"),
    ("#5F697A", "#9AA4B5"),
    ("#0B5F63", "#63D6D6"),
]
# role -> (pixels, weight)
_TYPE = {
    "display": (26, 600),
    "title": (19, 600),
    "heading": (14, 600),
    "strong": (13, 600),
    "body": (13, 400),
    "caption": (12, 400),
    "small": (11, 400),
}

Colour = str | int | QColor  # a meaning, the number of a series, or a colour made from one of these


class _Current(QObject):
    changed = Signal()
    needed_now = Signal()  # what is on screen must be redrawn before the next turn of the event loop
    mode = "system"
    dark = False
    scale = 1.0


current = _Current()


def colour(meaning: Colour, alpha: float | None = None) -> QColor:
    if isinstance(meaning, QColor):
        result = QColor(meaning)
    else:
        pair = _COLOURS[meaning] if isinstance(meaning, str) else _SERIES[meaning % len(_SERIES)]
        result = QColor(pair[current.dark])
    if alpha is not None:
        result.setAlphaF(alpha)
    return result


def method_series(method: str) -> int:
    """The series that a method has on every page."""
    return list(METHODS).index(method) if method in METHODS else len(METHODS)


def font(role: str = "body") -> QFont:
    pixels, weight = _TYPE[role]
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    result = QFont(["Inter", system.family()])
    result.setPixelSize(round(pixels * current.scale))
    result.setWeight(QFont.Weight(weight))
    return result


def icon(name: str, meaning: Colour = "muted") -> QIcon:
    """A Phosphor icon, by the name that `qta-browser` gives it after "ph."."""
    return qtawesome.icon(f"ph.{name}", color=colour(meaning), color_disabled=colour("faint"))


def install(mode: str = "system") -> None:
    """Style the application, and follow the system from now on."""
    QApplication.setStyle("Fusion")
    QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: set_mode(current.mode))
    current.mode = mode
    _apply()


def set_mode(mode: str) -> None:
    current.mode = mode
    if _wants_dark() != current.dark:
        _apply()


def set_scale(scale: float) -> None:
    """Enlarge all type, as for a projector."""
    if scale != current.scale:
        current.scale = scale
        _apply()


@contextmanager
def on_paper() -> Iterator[None]:
    """Plots are light meanwhile. Nothing is restyled or painted, so the window does not flash."""
    if not current.dark:
        yield
        return
    try:
        _redraw(dark=False)
        yield
    finally:
        _redraw(dark=True)


def _redraw(dark: bool) -> None:
    current.dark = dark
    current.changed.emit()
    current.needed_now.emit()


def _wants_dark() -> bool:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return current.mode == "dark" or (current.mode == "system" and system_is_dark)


def _apply() -> None:
    current.dark = _wants_dark()
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setStyleSheet("")  # replacing one sheet by another restyles each widget once for each ancestor
    app.setPalette(_palette())
    app.setFont(font())
    app.setStyleSheet(_style_sheet())
    current.changed.emit()


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colour("surface"), colour("window"))
    for meaning, roles in {
        "text": [role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText],
        "surface": [role.Base, role.ToolTipBase],
        "sunken": [role.AlternateBase],
        "muted": [role.PlaceholderText],
        "accent": [role.Link, role.Accent],
        "accent-soft": [role.Highlight],
    }.items():
        for each in roles:
            palette.setColor(each, colour(meaning))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("faint"))
    return palette


def _style_sheet() -> str:
    values = {meaning.replace("-", "_"): colour(meaning).name() for meaning in _COLOURS}
    sheet = Template(files("faceprior_gui").joinpath("theme.qss").read_text("utf-8"))
    rules = [
        sheet.substitute(values, radius=RADIUS, art=str(files("faceprior_gui") / "art").replace("\\", "/"))
    ]
    for role, (pixels, weight) in _TYPE.items():
        size = round(pixels * current.scale)
        rules.append(f'*[role="{role}"] {{ font-size: {size}px; font-weight: {weight}; }}')
    rules += [f'QLabel[tone="{meaning}"] {{ color: {colour(meaning).name()}; }}' for meaning in _COLOURS]
    return "\n".join(rules)
