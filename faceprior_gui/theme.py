"""Colours by meaning, type and spacing, in light and dark. Nothing else names a colour or a font size."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from faceprior.models.registry import METHODS

# Pixels: inside a control, between controls, between cards, inside a card, and round a page.
TIGHT, NEAR, GAP, PAD, MARGIN = 4, 8, 12, 16, 20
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
# Each hue lies as far as it can from those before it, in Oklab: in both themes, to normal sight and under
# Machado's simulations of the three kinds of colour blindness. So a plot that needs few gets the clearest.
_SERIES = """
    4450C7 96A0FF  E69F00 F0BC55  3EC183 80F0B4  AC1F57 FE779F  D95714 C44D0D  358DE9 2C81D9
    660C67 9B5A9A  BBA2D3 E3CEF8  505002 959763  538870 527C69  A060A5 BC7FC1  0D5E60 8AC6C7
    969F4F AEB771  7E418E E6A8F6  E762A1 D45D95  731B21 F2A09D  322596 6062D2  925915 B2793E
    748730 C0D484  827ECE 7C7AB7  A95C50 A35C51  73A3F5 7297D7  79B6AA B4E4DB  8C587A C79AB5
    D2850F E59937  735DCB 9380F0  9295C0 ADB1DC  9A3D35 D6867C  AF7B8C A37181  5D90A4 5D8799
    C5A573 F6D6A5  868F64 7B835D  184935 7AA48F  5D3891 7E60B0  377491 78ADC8  64567B CCBEE5
""".split()  # noqa: SIM905  light and dark by turns
# Chosen likewise, and far from the colours of shared, partly shared, private and off too.
_VIEWS = """
    695CCD 7873CA  B0330F C1492B  195869 B2E7F7  98792F AB8E4A  B1449F A84D98  4AB9DB 3395B2
    60343B 9B7277  75BB6F 9FD99A  878DEE 99A1FD  502974 D6B9FA  955E57 FECCC5  E7605D F97D78
""".split()  # noqa: SIM905
_GOLDEN_TURN = 0.381966  # of the colour wheel: steps of it never meet
_METHODS_WITH_OWN_COLOUR = 9  # the first in the registry: those of the two papers, and cosine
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
    elif isinstance(meaning, str):
        result = QColor(_COLOURS[meaning][current.dark])
    else:
        result = _nth(_SERIES, meaning)
    if alpha is not None:
        result.setAlphaF(alpha)
    return result


def method_colours(methods: Iterable[str]) -> dict[str, Colour]:
    """A different colour for each method. Pass all of a run's, and each has one colour on every page."""
    own = list(METHODS)[:_METHODS_WITH_OWN_COLOUR]
    series = list(dict.fromkeys([*own, *(methods := list(methods))]))
    return {method: series.index(method) for method in methods}


def view_colours(count: int) -> list[Colour]:
    """A different colour for each view or condition, in the present theme."""
    return [_nth(_VIEWS, number) for number in range(count)]


def _nth(palette: list[str], number: int) -> QColor:
    if 2 * number < len(palette):
        return QColor(f"#{palette[2 * number + current.dark]}")
    return QColor.fromHslF(number * _GOLDEN_TURN % 1, 0.6, 0.66 if current.dark else 0.4).toRgb()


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
