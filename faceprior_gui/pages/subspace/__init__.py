"""The subspace page: what each person's MRD found."""

from faceprior_gui.pages.subspace.page import SubspacePage

__all__ = ["SubspacePage"]
