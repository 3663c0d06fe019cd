"""The plot card that every page draws on."""

from faceprior_gui.plots.axes import pen
from faceprior_gui.plots.card import PlotCard

__all__ = ["PlotCard", "pen"]
