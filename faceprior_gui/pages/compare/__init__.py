"""The compare page: which method wins, and on which pairs the others fail."""

from faceprior_gui.pages.compare.page import ComparePage

__all__ = ["ComparePage"]
