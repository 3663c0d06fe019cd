"""The mixture page: what the prior believes about matched and mismatched pairs."""

from faceprior_gui.pages.mixture.page import MixturePage

__all__ = ["MixturePage"]
