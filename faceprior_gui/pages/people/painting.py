"""How the list of people looks."""

from dataclasses import dataclass, field

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from faceprior.diagnostics.findings import counted
from faceprior.study.people.names import is_numbered
from faceprior_gui import theme
from faceprior_gui.pages.people.lines import NO_NAME, Cell, Lines
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets.faces import CORNER, paint_caption, paint_picture, paint_ring
from faceprior_gui.widgets.table import Index

NAME_WIDTH, TILE_WIDTH, LINE_HEIGHT = 168, 62, 80
_TEXT_LINE, _BADGE = 18, 8


@dataclass
class Emphasis:
    """What stands out in the list."""

    cursor: Cell | None = None
    has_focus: bool = False
    is_naming: bool = False  # the cursor's person, whose name an editor then covers
    picked: set[int] = field(default_factory=set)  # rows
    suspects: set[int] = field(default_factory=set)
    remarks: dict[str, str] = field(default_factory=dict)  # by name
    target: int | None = None  # the person under a drag


def fold_area(name_cell: QRectF) -> QRectF:
    """Where a click folds or unfolds a person."""
    return QRectF(name_cell.right() - 30, name_cell.center().y() - 14, 24, 28)


class Painter(QStyledItemDelegate):
    def __init__(self, parent: QObject, lines: Lines, emphasis: Emphasis, thumbnails: Thumbnails) -> None:
        super().__init__(parent)
        self._lines, self._emphasis, self._thumbnails = lines, emphasis, thumbnails

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        lines, area = self._lines, QRectF(option.rect)
        person, cell = lines.person_at(index.row()), lines.cell(index)
        painter.save()
        painter.setClipRect(area)
        self._paint_band(painter, area, index, person)
        if cell and not cell.is_name:
            self._paint_face(painter, area.adjusted(3, 8, -3, -8), cell)
        elif cell and index.row() == lines.lines_of(person)[0]:
            self._paint_name(painter, area, person)
        painter.restore()

    def _paint_band(self, painter: QPainter, area: QRectF, index: Index, person: int) -> None:
        """This cell's part of what lies behind a person's lines."""
        emphasis, own = self._emphasis, self._lines.lines_of(person)
        above, below = (index.row() - own[0]) * area.height(), (own[-1] - index.row()) * area.height()
        left, right = index.column() > 0, index.column() < self._lines.across
        band = area.adjusted(1 - NAME_WIDTH * left, 2 - above, NAME_WIDTH * right - 1, below - 3)
        cursor = emphasis.cursor if emphasis.cursor and emphasis.cursor.person == person else None
        if not below:
            painter.fillRect(QRectF(area.left(), area.bottom() - 1, area.width(), 1), theme.colour("sunken"))
        if cursor or person == emphasis.target:
            is_whole = person == emphasis.target or bool(cursor and cursor.is_name)
            is_ringed = person == emphasis.target or (is_whole and emphasis.has_focus)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent"), 1) if is_ringed else Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("accent-soft", 1 if is_whole else 0.45))
            painter.drawRoundedRect(band.adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS)

    def _paint_name(self, painter: QPainter, area: QRectF, person: int) -> None:
        lines, cursor = self._lines, self._emphasis.cursor
        if self._emphasis.is_naming and cursor and cursor.person == person:
            return
        name = lines.roster.names[person]
        texts = [
            (name or NO_NAME, "strong", "text" if name and not is_numbered(name) else "muted"),
            (counted(lines.roster.sizes[person], "face"), "caption", "muted"),
        ]
        if remark := self._emphasis.remarks.get(name):
            texts.append((remark, "caption", "warning" if name else "muted"))
        top, fold = area.center().y() - len(texts) * _TEXT_LINE / 2, fold_area(area)
        for number, (text, role, tone) in enumerate(texts):
            right = fold.left() if lines.overflows(person) and number + 2 <= len(texts) else fold.right()
            line = QRectF(area.left() + theme.GAP, top + number * _TEXT_LINE, 0, _TEXT_LINE)
            line.setRight(right)
            painter.setFont(theme.font(role))
            painter.setPen(theme.colour(tone))
            short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, short)
        if lines.overflows(person):
            caret = theme.icon("caret-down" if lines.is_folded(person) else "caret-up")
            caret.paint(painter, fold.adjusted(5, 7, -5, -7).toRect())

    def _paint_face(self, painter: QPainter, tile: QRectF, cell: Cell) -> None:
        emphasis = self._emphasis
        if cell.hidden:
            paint_picture(painter, tile, None)
            painter.setFont(theme.font("strong"))
            painter.setPen(theme.colour("muted"))
            painter.drawText(tile, Qt.AlignmentFlag.AlignCenter, f"+{cell.hidden:,}")
            return
        image = self._thumbnails.get(cell.row, aligned=True)
        paint_picture(painter, tile, image)
        if image is not None and image.isNull():  # features without photos
            caption = self._lines.dataset.key(cell.row).rpartition("/")[2]
            paint_caption(painter, tile.adjusted(CORNER / 2, tile.height() - 16, -CORNER / 2, 0), caption)
        if cell == emphasis.cursor:
            paint_ring(painter, tile, "accent" if emphasis.has_focus else "faint")
        if cell.row in emphasis.suspects:
            _paint_badge(painter, tile.bottomRight() - QPointF(10, 10), "?", "warning", "surface")
        if cell.row in emphasis.picked:
            _paint_badge(painter, tile.topLeft() + QPointF(10, 10), "✓", "fill", "mark")


def _paint_badge(painter: QPainter, centre: QPointF, sign: str, fill: str, ink: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour("surface"), 1.5))
    painter.setBrush(theme.colour(fill))
    painter.drawEllipse(centre, _BADGE, _BADGE)
    font = theme.font("small")
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(theme.colour(ink))
    area = QRectF(centre - QPointF(_BADGE, _BADGE), centre + QPointF(_BADGE, _BADGE))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, sign)
