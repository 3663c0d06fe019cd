"""A plot as a PDF, SVG or PNG figure, or its data as CSV."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import replacing
from faceprior.data.tables import write_csv
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.plots.figure import Figure, Look
from faceprior_gui.thumbnails import png_bytes

KINDS = {".pdf": "PDF document", ".svg": "SVG drawing", ".png": "PNG image", ".csv": "CSV data"}
PRINT_SCALE = 3  # of a copy: about 300 dots an inch, at the size on screen
DPI = 600  # of a PNG, as journals ask for line art
MAX_SIDE = 6000  # pixels: a poster gets fewer dots an inch
NO_ROOM = "The words leave no room for the plot. Choose a larger size, a smaller font or fewer series."


def save(plot: Canvas, path: Path, look: Look, hidden: Collection[str]) -> None:
    """The extension decides the format."""
    suffix = path.suffix.lower()
    if suffix not in KINDS:
        raise InputError(
            f"Cannot write {path.name}: a plot is saved as {', '.join(KINDS)}. Use one of those."
        )
    if suffix == ".csv":
        series = plot.printed_series(hidden)
        header = list(dict.fromkeys(name for _, columns in series for name in columns))
        write_csv(path, ["series", *header], _rows(series, header))
        return
    content = FIGURES[suffix](Figure(plot, hidden), look)
    with replacing(path) as draft:
        draft.write_bytes(content)


def png_dots_per_cm(look: Look) -> float:
    return min(DPI / 2.54, MAX_SIDE / max(look.width, look.height))


def pixels(look: Look, dots_per_cm: float) -> QSize:
    return (QSizeF(look.width, look.height) * dots_per_cm).toSize()


def image(figure: Figure, look: Look, dots_per_cm: float) -> QImage:
    result = QImage(pixels(look, dots_per_cm), QImage.Format.Format_RGB32)
    result.fill("white")
    _paint(result, figure, look)
    result.setDotsPerMeterX(round(100 * dots_per_cm))
    result.setDotsPerMeterY(round(100 * dots_per_cm))
    return result


def _png(figure: Figure, look: Look) -> bytes:
    return png_bytes(image(figure, look, png_dots_per_cm(look)))


def _pdf(figure: Figure, look: Look) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    document = QPdfWriter(buffer)
    millimetres = QSizeF(look.width, look.height) * 10
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    document.setPageSize(QPageSize(millimetres, QPageSize.Unit.Millimeter, "", exactly))
    document.setPageMargins(QMarginsF())
    document.setTitle(look.title)
    document.setCreator("FacePrior")
    _paint(document, figure, look)
    return bytes(buffer.data().data())


def _svg(figure: Figure, look: Look) -> bytes:
    buffer = QBuffer()
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
    drawing.setOutputDevice(buffer)
    drawing.setResolution(254)
    drawing.setSize(pixels(look, 100))
    drawing.setViewBox(QRectF(QPointF(), figure.size(look)))
    drawing.setTitle(look.title or "Figure")
    drawing.setDescription("Made with FacePrior")
    with QPainter(drawing) as painter:
        figure.paint(painter, look)
    # A viewer without the font would use a serif. Older Qt writes no fallback, even if a font names one.
    return re.sub(rb'(font-family="[^"]*)', rb"\1, sans-serif", buffer.data().data())


FIGURES: dict[str, Callable[[Figure, Look], bytes]] = {".pdf": _pdf, ".svg": _svg, ".png": _png}


def _paint(device: QPaintDevice, figure: Figure, look: Look) -> None:
    zoom = device.width() / figure.size(look).width()
    with QPainter(device) as painter:
        painter.scale(zoom, zoom)
        figure.paint(painter, look)


def _rows(series: list[tuple[str, dict[str, Array]]], titles: list[str]) -> Iterator[list[object]]:
    for number, (name, columns) in enumerate(series, 1):
        values: list[list] = [columns[title].tolist() if title in columns else [] for title in titles]
        for cells in zip_longest(*values, fillvalue=""):
            yield [name or f"series {number}", *cells]
