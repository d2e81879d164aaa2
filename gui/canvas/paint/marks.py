"""Paints what is laid over the sheet while it is worked on: the selection, handles, trails and hints."""

import math
from collections.abc import Collection, Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from flowyard.gui import theme
from flowyard.gui.canvas.paint.badges import RADIUS, badge_place
from flowyard.gui.canvas.paint.inks import NO_BRUSH, NO_PEN, Inks, pen
from flowyard.gui.canvas.paint.still import paint_symbol
from flowyard.gui.canvas.sheet.figures import BELT_RADIUS, Figure
from flowyard.gui.canvas.sheet.geometry import as_rect, grown, polygon, step
from flowyard.gui.canvas.sheet.handles import Grip, Handle, port_place
from flowyard.gui.canvas.sheet.lettering import font, small_font
from flowyard.gui.canvas.sheet.sheet import Sheet
from flowyard.model.document.equation_elements import EquationElement
from flowyard.model.editing.placing import Box

DOT_SPACING = 20.0
OCTAGON = [(n + 0.5) * math.pi / 4 for n in range(8)]
MOST_HALOS = 150  # more are drawn as plain boxes
STOP_SIGN = polygon([step((0, 0), (math.cos(turn), math.sin(turn)), RADIUS + 1) for turn in OCTAGON])


def paint_grid(painter: QPainter, inks: Inks, box: Box, scale: float) -> None:
    spacing = DOT_SPACING * (1 if scale > 0.8 else 2)
    if scale > 0.45:
        xs, ys = (range(math.floor(low / spacing), math.ceil(high / spacing)) for low, high in (box[::2], box[1::2]))
        row = polygon([(x * spacing, 0.0) for x in xs])
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(pen(theme.faded(inks.colours.grid, 0.7), 2, cosmetic=True, flat=True))
        for y in ys:
            painter.drawPoints(row.translated(0, y * spacing))
        painter.restore()


def paint_open_ends(painter: QPainter, inks: Inks, sheet: Sheet, figures: Iterable[Figure]) -> None:
    """A dot at each port of the plant that waits for a connection."""
    painter.setPen(pen(inks.colours.line, 1.2))
    for figure in figures:
        element = figure.element
        if not isinstance(element, EquationElement):
            if element.inlets and not sheet.model.incoming[element.name]:
                painter.setBrush(inks.colours.paper)
                painter.drawEllipse(QPointF(*port_place(figure.inlet())), 2.8, 2.8)
            if element.outlets and not sheet.model.outgoing[element.name]:
                painter.setBrush(inks.colours.line)
                painter.drawEllipse(QPointF(*port_place(figure.outlet())), 2.8, 2.8)


def paint_halos(painter: QPainter, sheet: Sheet, uids: Collection[int], colour: QColor, strength: float) -> None:
    """A glow around elements, connections and notes."""
    if len(uids) > MOST_HALOS:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(pen(colour, 1, cosmetic=True))
        painter.setBrush(NO_BRUSH)
        painter.drawRects(
            [as_rect(grown(box, 8)) for uid in uids if uid not in sheet.lines and (box := sheet.box_of(uid))]
        )
        painter.drawLines([stroke for uid in uids if uid in sheet.lines for stroke in sheet.lines[uid].strokes])
        painter.restore()
        return
    glow = theme.faded(colour, strength)
    for uid in uids:
        figure = sheet.figures.get(uid)
        if line := sheet.lines.get(uid):
            painter.strokePath(line.path, pen(glow, 13))
        elif figure and figure.track:
            painter.setPen(pen(glow, 2 * BELT_RADIUS + 12))
            painter.drawPolyline(polygon(figure.track.points))
        elif box := sheet.box_of(uid):
            painter.setPen(pen(colour, 1.5, cosmetic=True))
            painter.setBrush(theme.faded(colour, strength * 0.3) if figure else NO_BRUSH)
            painter.drawRoundedRect(as_rect(grown(box, 4 if figure else 2)), 6, 6)


def paint_trail(painter: QPainter, inks: Inks, sheet: Sheet, trail: Sequence[int], selection: Collection[int]) -> None:
    """What is selected has a glow of its own. The end has a heavy frame."""
    paint_halos(painter, sheet, [uid for uid in trail if uid not in selection], inks.colours.trail, 0.45)
    if trail and (end := sheet.figures.get(trail[-1])) and not end.track:
        painter.setPen(pen(inks.colours.trail, 3))
        painter.setBrush(NO_BRUSH)
        painter.drawRoundedRect(as_rect(grown(end.box, 4)), 6, 6)


def paint_limit(painter: QPainter, inks: Inks, sheet: Sheet, uid: int) -> None:
    """The end of a trail says in a word that it is the limit."""
    drawn = sheet.figures.get(uid) or sheet.lines.get(uid)
    if drawn is None:
        return
    left, top, right, bottom = drawn.box
    x, y = drawn.track.at(0.5)[0] if drawn.track else ((left + right) / 2, top + 14)
    if isinstance(drawn, Figure) and not drawn.track:
        y = bottom + 44 if drawn.name_box[3] <= top else y
    painter.setFont(small_font())
    inks.pill(painter, (x, y - 29), "limit", pen(inks.colours.trail, 2))


def paint_breakpoints(painter: QPainter, inks: Inks, sheet: Sheet, uids: Iterable[int]) -> None:
    for uid in uids:
        if uid in sheet.figures or uid in sheet.lines:
            x, y = badge_place(sheet.figures[uid], -1) if uid in sheet.figures else sheet.lines[uid].track.at(0.3)[0]
            painter.setPen(inks.rim)
            painter.setBrush(inks.colours.error)
            painter.drawPolygon(STOP_SIGN.translated(x, y))
            for left in (x - 2.6, x + 0.8):
                painter.fillRect(QRectF(left, y - 3, 1.8, 6), inks.colours.paper)


def paint_handles(painter: QPainter, inks: Inks, handles: Iterable[Handle], hot: Handle | None, scale: float) -> None:
    colours = inks.colours
    for handle in handles:
        size = (5.0 if handle == hot else 2.8 if handle.grip is Grip.MIDPOINT else 3.8) / max(scale, 0.8)
        solid = handle == hot or handle.grip in (Grip.OUTLET, Grip.ARRIVAL)
        painter.setPen(pen(colours.accent, 1.4, cosmetic=True))
        painter.setBrush(colours.accent if solid else colours.paper)
        if handle.grip in (Grip.VERTEX, Grip.CORNER):
            painter.drawRect(as_rect(grown((*handle.at, *handle.at), size)))
        else:
            painter.drawEllipse(QPointF(*handle.at), size, size)


def paint_ghost(painter: QPainter, inks: Inks, figure: Figure) -> None:
    """An element that is about to be dropped."""
    painter.setOpacity(0.7)
    paint_symbol(painter, inks, figure)
    painter.setOpacity(1.0)


def paint_bubble(painter: QPainter, inks: Inks, at: QPointF, room: QRectF, text: str, refusal: bool) -> None:
    """A remark beside the pointer, in pixels."""
    wrap = Qt.TextFlag.TextWordWrap
    words = QFontMetricsF(font(13)).boundingRect(QRectF(0, 0, 320, 400), wrap, text)
    box = words.adjusted(-9, -6, 10, 6)
    box.moveTo(
        max(4, min(at.x() + 14, room.right() - box.width() - 4)),
        at.y() + 20 if at.y() + 24 + box.height() < room.bottom() else at.y() - 14 - box.height(),
    )
    painter.setPen(pen(inks.colours.error, 1.5) if refusal else NO_PEN)
    painter.setBrush(inks.colours.paper if refusal else inks.colours.ink)
    painter.drawRoundedRect(box, 5, 5)
    painter.setFont(font(13))
    painter.setPen(inks.colours.error if refusal else inks.colours.paper)
    painter.drawText(box.adjusted(9, 6, -8, 0), wrap, text)
