"""Is this one person? And who, in the dataset, is it?"""

from faceprior_gui.pages.verify.page import VerifyPage

__all__ = ["VerifyPage"]
