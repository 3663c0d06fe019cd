"""A plot with its title, a sentence on how to read it, a legend, an empty state and exports."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from faceprior_gui import theme
from faceprior_gui.dialogs import ask_where_to_save
from faceprior_gui.plots import export
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.plots.dialog import ExportDialog
from faceprior_gui.plots.figure import Figure, Look
from faceprior_gui.widgets import Action, Card, EmptyState, IconButton, column, stacked
from faceprior_gui.widgets.basics import shortcut

PIXELS_PER_CM = 96 / 2.54
LEAST_FIGURE = QSize(400, 300)


class PlotCard(Card):
    """Draw on `plot`. The card shows its empty state until something is drawn.

    An exported figure is headed by `figure_title`, or else by the card's title.
    """

    def __init__(
        self,
        title: str,
        hint: str,
        x: str,
        y: str,
        *,
        log_x: bool = False,
        log_y: bool = False,
        square: bool = False,
        empty: str = "Press Train to fill this plot.",
    ) -> None:
        super().__init__(title, hint)
        self.figure_title = ""
        self.plot = Canvas()
        self.plot.set_axes(x, y, log_x=log_x, log_y=log_y)
        self.plot.box.setAspectLocked(square)
        self.plot.setMinimumSize(180, 120)
        self.empty = EmptyState(empty)
        self._figure = QWidget()
        self._figure.setLayout(column(self.plot.keys, (self.plot, 1), gap=0))
        self._stack = stacked(self.empty, self._figure)
        self.body.addWidget(self._stack, 1)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.menu_button = self._menu_button()
        self.tools.addWidget(self.menu_button)
        self.plot.drawn.connect(self._show_figure)

    @property
    def is_empty(self) -> bool:
        return self._stack.currentWidget() is self.empty

    def show_empty(self, text: str, action: Action | None = None) -> None:
        self.plot.erase()
        self.empty.say(text, action)
        self._stack.setCurrentWidget(self.empty)
        self.menu_button.setEnabled(False)

    def save(self, path: Path) -> None:
        """Write the figure in the shape that it has on screen, or its data, as the extension says."""
        export.save(self.plot, path, self._look(), self.plot.keys.hidden)

    def ask_to_save(self) -> None:
        if not self.is_empty:
            ExportDialog(self, self.plot, self._look().title)

    def ask_to_save_data(self) -> None:
        if path := ask_where_to_save(self, "Export data", self._look().title, {".csv": export.KINDS[".csv"]}):
            self.save(path)

    def copy(self) -> None:
        if not self.is_empty:
            figure = Figure(self.plot, self.plot.keys.hidden)
            image = export.image(figure, self._look(), export.PRINT_SCALE * PIXELS_PER_CM)
            QGuiApplication.clipboard().setImage(image)

    def _look(self) -> Look:
        size = self._figure.size().expandedTo(LEAST_FIGURE).toSizeF() / PIXELS_PER_CM
        return Look(
            size.width(), size.height(), 9 * theme.current.scale, self.figure_title or self.title.text()
        )

    def _list_series(self, menu: QMenu) -> None:
        """The legend's switches, for the keyboard."""
        menu.clear()
        for name in self.plot.series_names():
            action = menu.addAction(name.replace("&", "&&"), partial(self.plot.keys.toggle, name))
            action.setCheckable(True)
            action.setChecked(name not in self.plot.keys.hidden)
        menu.setEnabled(not menu.isEmpty())

    def _show_figure(self) -> None:
        self._stack.setCurrentWidget(self._figure)
        self.menu_button.setEnabled(True)

    def _menu_button(self) -> IconButton:
        menu = QMenu(self)
        menu.addAction("Export figure…", self.ask_to_save)
        menu.addAction("Export data as CSV…", self.ask_to_save_data)
        menu.addAction(shortcut(self, "Copy image", QKeySequence.StandardKey.Copy, self.copy))
        menu.addSeparator()
        menu.aboutToShow.connect(partial(self._list_series, menu.addMenu("Series")))
        menu.addAction(shortcut(self, "Zoom in", "+", partial(self.plot.box.zoom, 0.7)))
        menu.addAction(shortcut(self, "Reset zoom", "0", self.plot.box.reset))
        result = IconButton("dots-three-bold", "Export or zoom this plot")
        result.setMenu(menu)
        result.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        result.setEnabled(False)
        return result
