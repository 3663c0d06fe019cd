"""The dialog that exports a figure, with a preview."""

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from faceprior.base.errors import InputError
from faceprior_gui import theme
from faceprior_gui.dialogs import Dialog, ask_where_to_save, preferences
from faceprior_gui.plots import export
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.plots.figure import Figure, Look
from faceprior_gui.widgets import Choice, Segmented, button, column, label, row, set_toned
from faceprior_gui.widgets.faces import fitted

# Widths and heights in centimetres. The columns are those of a two-column journal.
SIZES = {"One column": (8.5, 6.5), "One and a half columns": (13, 8.5), "Two columns": (17.5, 10)}
SIZES |= {"Slide": (24, 13.5)}
CUSTOM = "Custom"
FIRST = {"width": 8.5, "height": 6.5, "font_size": 8.0}
PREVIEW_PIXELS = 1100  # along its longer side
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class Preview(QWidget):
    """A sheet of paper on a desk."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(520, 400)
        self.setAccessibleName("Preview")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("border"))
            painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
            desk = QRectF(self.rect()).adjusted(theme.PAD, theme.PAD, -theme.PAD, -theme.PAD)
            painter.drawImage(fitted(self.image.size(), desk), self.image)


class ExportDialog(Dialog):
    """Opens at once. Format, size and type are kept for the next figure, so that a paper's figures match."""

    def __init__(self, parent: QWidget, plot: Canvas, title: str) -> None:
        super().__init__(parent, "Export figure")
        self._plot, self._name = plot, title
        self.format = Segmented({suffix: suffix[1:].upper() for suffix in export.FIGURES})
        self.size_choice = Choice("Size", [*SIZES, CUSTOM])
        self.numbers = {
            "width": self._number("Width", " cm", 3, 60),
            "height": self._number("Height", " cm", 2, 60),
            "font_size": self._number("Font size", " pt", 4, 40),
        }
        self.title = QLineEdit(title, placeholderText="None")
        self.series = QListWidget()
        self.preview = Preview()
        self.note = label(role="caption", wrap=True)
        self.save_button = button("Save…", self._save, "primary")
        self._recall()
        self._list_series()
        self._lay_out()
        self._listen()
        self._copy_plot()
        self.open()

    @property
    def look(self) -> Look:
        return Look(title=self.title.text(), **{name: box.value() for name, box in self.numbers.items()})

    @property
    def hidden(self) -> set[str]:
        items = map(self.series.item, range(self.series.count()))
        return {item.text() for item in items if item.checkState() == UNCHECKED}

    def _number(self, name: str, unit: str, least: float, most: float) -> QDoubleSpinBox:
        box = QDoubleSpinBox(suffix=unit, decimals=1, minimum=least, maximum=most, singleStep=0.5)
        box.setAccessibleName(name)
        return box

    def _recall(self) -> None:
        kept = preferences()
        for name, box in self.numbers.items():
            box.setValue(float(str(kept.value(f"figure/{name}", FIRST[name]))))
        self.format.set_value(kept.value("figure/format", ".pdf"))

    def _list_series(self) -> None:
        self.series.setIconSize(QSize(10, 10))
        self.series.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for name in self._plot.series_names():
            item = QListWidgetItem(theme.icon("circle-fill", self._plot.keys.keys[name].colours[0]), name)
            item.setCheckState(UNCHECKED if name in self._plot.keys.hidden else CHECKED)
            self.series.addItem(item)

    def _lay_out(self) -> None:
        form = QFormLayout(horizontalSpacing=theme.GAP, verticalSpacing=theme.NEAR)
        fields: dict[str, QWidget] = {"Format": self.format, "Size": self.size_choice}
        fields |= {box.accessibleName(): box for box in self.numbers.values()}
        for name, field in (fields | {"Title": self.title, "Series": self.series}).items():
            form.addRow(name, field)
        form.setRowVisible(self.series, self.series.count() > 1)
        settings = QWidget(minimumWidth=300, maximumWidth=300)
        settings.setLayout(column(form))
        ending = self.ending(self.save_button, start=(self.note, 1))
        self.setLayout(
            column((row((self.preview, 1), settings, gap=theme.MARGIN), 1), ending, margin=theme.MARGIN)
        )

    def _listen(self) -> None:
        self.size_choice.changed.connect(self._set_size)
        self.series.itemChanged.connect(self._copy_plot)
        changes = (box.valueChanged for box in self.numbers.values())
        for signal in (self.format.changed, self.title.textChanged, *changes):
            signal.connect(self._show_figure)

    def _set_size(self, name: str) -> None:
        for field, centimetres in zip(("width", "height"), SIZES.get(name, ()), strict=False):
            with QSignalBlocker(self.numbers[field]):
                self.numbers[field].setValue(centimetres)
        if name == CUSTOM:
            self.numbers["width"].setFocus()
        else:
            self._show_figure()

    def _copy_plot(self) -> None:
        self._figure = Figure(self._plot, self.hidden)
        self._show_figure()

    def _show_figure(self) -> None:
        look = self.look
        named = (name for name, (width, _) in SIZES.items() if width == look.width)
        self.size_choice.set_value(next(named, CUSTOM))
        fits = self._figure.fits(look)
        self.save_button.setEnabled(fits)
        self.preview.image = export.image(self._figure, look, PREVIEW_PIXELS / max(look.width, look.height))
        self.preview.update()
        if not fits:
            set_toned(self.note, export.NO_ROOM, "warning")
        elif self.format.value == ".png":
            dots = export.png_dots_per_cm(look)
            pixels = export.pixels(look, dots)
            set_toned(
                self.note,
                f"{pixels.width():,} × {pixels.height():,} pixels, at {2.54 * dots:.0f} dots an inch.",
                "muted",
            )
        else:
            set_toned(
                self.note, "Lines and text stay sharp at any size, and the text can be edited.", "muted"
            )

    def _save(self) -> None:
        kinds = {self.format.value: export.KINDS[self.format.value]} | export.KINDS
        if not (path := ask_where_to_save(self, "Export figure", self.title.text() or self._name, kinds)):
            return
        try:
            export.save(self._plot, path, self.look, self.hidden)
        except InputError as error:
            set_toned(self.note, str(error), "warning")
            return
        kept = preferences()
        kept.setValue("figure/format", self.format.value)
        for name, box in self.numbers.items():
            kept.setValue(f"figure/{name}", box.value())
        self.accept()
