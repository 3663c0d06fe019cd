"""A card that holds a table."""

from collections.abc import Sequence

from faceprior.data.tables import write_csv
from faceprior_gui import theme
from faceprior_gui.dialogs import ask_where_to_save
from faceprior_gui.plots.export import KINDS
from faceprior_gui.widgets import Card, IconButton, Table


class TableCard(Card):
    def __init__(self, title: str, hint: str) -> None:
        super().__init__(title, hint)
        self.view = Table(title)
        self.body.addWidget(self.view, 1)
        self.save_button = IconButton("download-simple", "Save this table", self.ask_to_save)
        self.tools.addWidget(self.save_button)

    def fill(
        self, header: Sequence[str], rows: Sequence[Sequence[object]], colours: Sequence[theme.Colour] = ()
    ) -> None:
        self.view.fill(header, rows, colours)

    def ask_to_save(self) -> None:
        if path := ask_where_to_save(self, "Export table", self.title.text(), {".csv": KINDS[".csv"]}):
            write_csv(path, self.view.cells.header, self.view.cells.rows)
