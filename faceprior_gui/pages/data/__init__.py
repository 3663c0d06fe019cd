"""What did I load?"""

from faceprior_gui.pages.data.page import DataPage

__all__ = ["DataPage"]
