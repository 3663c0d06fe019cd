"""The training page: curves that show convergence and overfitting, live and afterwards."""

from faceprior_gui.pages.training.page import TrainingPage

__all__ = ["TrainingPage"]
