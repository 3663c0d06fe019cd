"""The training page."""

from faceprior_gui.pages.base import Page


class TrainingPage(Page):
    def build(self) -> None:
        pass

    def refresh(self) -> None:
        self.show_empty("Press Train to fill this page.")
