"""The data page."""

from faceprior_gui.pages.base import Page


class DataPage(Page):
    def build(self) -> None:
        pass

    def refresh(self) -> None:
        self.show_empty("Press Train to fill this page.")
