"""The verify page."""

from faceprior_gui.pages.base import Page


class VerifyPage(Page):
    def build(self) -> None:
        pass

    def refresh(self) -> None:
        self.show_empty("Press Train to fill this page.")
