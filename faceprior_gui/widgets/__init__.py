"""Small controls that every page shares."""

from faceprior_gui.widgets.basics import (
    Action,
    Card,
    EmptyState,
    IconButton,
    button,
    chip,
    column,
    label,
    row,
    set_tip,
    set_toned,
    show_text,
    stacked,
)
from faceprior_gui.widgets.controls import Choice, Segmented, Slider
from faceprior_gui.widgets.faces import FaceView, Picture
from faceprior_gui.widgets.table import Table

__all__ = [
    "Action",
    "Card",
    "Choice",
    "EmptyState",
    "FaceView",
    "IconButton",
    "Picture",
    "Segmented",
    "Slider",
    "Table",
    "button",
    "chip",
    "column",
    "label",
    "row",
    "set_tip",
    "set_toned",
    "show_text",
    "stacked",
]
