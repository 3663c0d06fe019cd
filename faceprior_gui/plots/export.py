"""A plot as PNG, SVG or CSV."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPen
from PySide6.QtSvg import QSvgGenerator

from faceprior.base.files import replacing
from faceprior.data.tables import write_csv
from faceprior_gui import theme
from faceprior_gui.plots.axes import screen_ratio
from faceprior_gui.plots.canvas import Canvas
from faceprior_gui.thumbnails import png_bytes

KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".csv": "CSV data"}
PRINT_SCALE = 3  # about 300 dots an inch, at the size on screen


def save(plot: Canvas, title: str, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        header = list(dict.fromkeys(name for _, columns in plot.series.values() for name in columns))
        write_csv(path, ["series", *header], _rows(plot, header))
        return
    content = _svg(plot, title) if path.suffix.lower() == ".svg" else png_bytes(image(plot, title))
    with replacing(path) as draft:
        draft.write_bytes(content)


def image(plot: Canvas, title: str) -> QImage:
    result = QImage(_size(plot) * PRINT_SCALE, QImage.Format.Format_RGB32)
    result.setDevicePixelRatio(PRINT_SCALE)
    with _on_paper(plot), QPainter(result) as painter:
        _paint(painter, plot, title)
    result.setDevicePixelRatio(1)
    return result


def _svg(plot: Canvas, title: str) -> bytes:
    buffer = QBuffer()
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
    drawing.setOutputDevice(buffer)
    drawing.setResolution(96)
    drawing.setSize(_size(plot))
    drawing.setViewBox(QRect(0, 0, _size(plot).width(), _size(plot).height()))
    drawing.setTitle(title)
    with _on_paper(plot), QPainter(drawing) as painter:
        _paint(painter, plot, title)
    return bytes(buffer.data().data())


def _rows(plot: Canvas, titles: list[str]) -> Iterator[list[object]]:
    for number, (name, columns) in enumerate(plot.series.values(), 1):
        values: list[list] = [columns[title].tolist() if title in columns else [] for title in titles]
        for cells in zip_longest(*values, fillvalue=""):
            yield [name or f"series {number}", *cells]


def _title_height() -> int:
    return QFontMetrics(theme.font("heading")).height() + 2 * theme.TIGHT


def _size(plot: Canvas) -> QSize:
    return plot.size() + QSize(2 * theme.PAD, 2 * theme.PAD + _title_height() + plot.keys.height())


def _paint(painter: QPainter, plot: Canvas, title: str) -> None:
    painter.fillRect(0, 0, _size(plot).width(), _size(plot).height(), theme.colour("surface"))
    painter.translate(theme.PAD, theme.PAD)
    painter.setFont(theme.font("heading"))
    painter.setPen(theme.colour("text"))
    painter.drawText(QRect(0, 0, plot.width(), _title_height()), Qt.AlignmentFlag.AlignLeft, title)
    painter.translate(0, _title_height())
    painter.save()
    plot.keys.paint(painter)
    painter.restore()
    painter.translate(0, plot.keys.height())
    with _dressed_for_export(plot, painter.device().devicePixelRatioF() / screen_ratio()):
        plot.scene().prepareForPaint()
        plot.scene().render(painter, QRectF(plot.rect()), QRectF(plot.rect()))


@contextmanager
def _on_paper(plot: Canvas) -> Iterator[None]:
    """Light, and zoomed as it is on screen, although drawing it again sets its range."""
    view = plot.box.getState()
    try:
        with theme.on_paper():
            plot.box.setState(view)
            yield
    finally:
        plot.box.setState(view)


@contextmanager
def _dressed_for_export(plot: Canvas, widening: float) -> Iterator[None]:
    """Points become outlines, and pens, whose widths are in device pixels, suit the new device."""
    items = plot.scene().items()
    marks = [item for item in items if hasattr(item, "setExportMode")]
    pens = [(setter, QPen(pen)) for item in items for setter, pen in _pens_of(item) if pen is not None]
    for item in marks:
        item.setExportMode(True, {"antialias": True})
    for setter, pen in pens:
        wider = QPen(pen)
        wider.setWidthF(pen.widthF() * widening)
        setter(wider)
    try:
        yield
    finally:
        for item in marks:
            item.setExportMode(False)
        for setter, pen in pens:
            setter(pen)


def _pens_of(item: object) -> list[tuple[Callable[[QPen], object], QPen | None]]:
    if isinstance(item, pg.PlotCurveItem):
        return [(item.setPen, item.opts["pen"])]
    if isinstance(item, pg.InfiniteLine | pg.TargetItem):
        return [(item.setPen, item.pen)]
    if isinstance(item, pg.AxisItem):
        return [(item.setPen, item.pen()), (item.setTickPen, item.tickPen())]
    return []
