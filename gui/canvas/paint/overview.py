"""Paints a sheet that is too crowded for detail, in a few large batches of plain lines and boxes."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from flowyard.gui import theme
from flowyard.gui.canvas.paint.contents import fullness
from flowyard.gui.canvas.paint.inks import NO_PEN, Inks, main_material, pen
from flowyard.gui.canvas.paint.readings import at_rest
from flowyard.gui.canvas.sheet.figures import Figure
from flowyard.gui.canvas.sheet.geometry import grown
from flowyard.gui.canvas.sheet.sheet import Visible
from flowyard.model.editing.placing import Box
from flowyard.model.frame import ConnectionView, ElementView, Frame, State

MOST_IN_DETAIL = 400  # elements and connections
ALWAYS_IN_DETAIL = 0.45  # from this scale up
PORTION_PIXELS = 8
# So that colour is not the only sign: the parts of its width and height that are cut from the middle of a box.
CUTS = {State.STARVED: (0.55, 0.55), State.BLOCKED: (0.3, 1.0), State.IDLE: (1.0, 0.35)}
VESSEL_HEIGHT = 80
Views = Mapping[int, ElementView]


def is_crowded(visible: Visible, scale: float) -> bool:
    return scale < ALWAYS_IN_DETAIL and len(visible.figures) + len(visible.lines) > MOST_IN_DETAIL


def without_bundles(painter: QPainter, inks: Inks, visible: Visible, frame: Frame | None) -> Visible:
    """A wide fan sends hundreds of lines through the view. Paints the longest plainly, and gives what is left."""
    most = 100 + 2 * len(visible.figures)
    if len(visible.lines) <= most:
        return visible
    lines = sorted(visible.lines, key=lambda line: line.track.length)
    bundles = Overview(Visible(visible.box, [], lines[most:]), 1.0)
    painter.save()
    bundles.paint_still(painter, inks)
    bundles.paint_live(painter, inks, frame)
    painter.restore()
    return visible._replace(lines=lines[:most])


class Overview:
    """It is kept while the view stands, so that each frame has only to sort ready shapes by colour."""

    def __init__(self, visible: Visible, scale: float) -> None:
        self.visible, self._scale = visible, scale
        self._steps = 2 ** math.ceil(math.log2(1 + VESSEL_HEIGHT * scale))  # of a level: no coarser than the pixels
        self._lines = [(line.connection.uid, line.strokes) for line in visible.lines]
        self._belts = [(figure.element.uid, figure.track) for figure in visible.figures if figure.track]
        self._vessels = [(f.element.uid, f, _Fills(f.box, self._steps)) for f in visible.figures if f.symbol.vessel]
        self._others = [(f.element.uid, f) for f in visible.figures if not f.track and not f.symbol.vessel]

    def paint_still(self, painter: QPainter, inks: Inks) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(pen(inks.colours.line, 1, cosmetic=True))
        painter.drawLines([stroke for _, strokes in self._lines for stroke in strokes])
        painter.setPen(pen(inks.colours.muted, 1, cosmetic=True))
        painter.setBrush(inks.colours.body)
        painter.drawRects([figure.rect for figure in self.visible.figures if not figure.track])
        painter.setPen(pen(inks.colours.muted, 2, cosmetic=True))
        painter.drawLines([QLineF(*a, *b) for _, track in self._belts for a, b in track.segments])

    def paint_live(self, painter: QPainter, inks: Inks, frame: Frame | None) -> None:
        views, rates = (frame.elements, frame.connections) if frame else ({}, {})
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for width, batches in ((1, self._streams(rates)), (3, self._loads(views))):
            for material, strokes in batches.items():
                painter.setPen(pen(inks.material(material), width, cosmetic=True, flat=True))
                painter.drawLines(strokes)
        painter.setPen(NO_PEN)
        for material, rects in self._levels(views).items():
            painter.setBrush(inks.material(material))
            painter.drawRects(rects)
        self._paint_states(painter, inks, views)

    def _streams(self, rates: Mapping[int, ConnectionView]) -> dict[str, list[QLineF]]:
        streams: dict[str, list[QLineF]] = defaultdict(list)
        shares, batch = None, []
        for uid, strokes in self._lines:
            view = rates.get(uid)
            if view and view.rate > 0:
                if view.shares != shares:  # neighbours mostly carry the same
                    shares, batch = view.shares, streams[main_material(view.shares)]
                batch += strokes
        return streams

    def _loads(self, views: Views) -> dict[str, list[QLineF]]:
        loads: dict[str, list[QLineF]] = defaultdict(list)
        for uid, track in self._belts:
            portions = views[uid].portions if uid in views else ()
            stride = 1 + int(len(portions) * PORTION_PIXELS / max(track.length * self._scale, PORTION_PIXELS))
            for start in range(0, len(portions), stride):  # each stands for a run of them
                first, last = portions[start], portions[min(start + stride, len(portions)) - 1]
                chord = track.chord(min(first.tail, last.tail), max(first.head, last.head))
                loads[main_material(first.shares)].append(chord)
        return loads

    def _levels(self, views: Views) -> dict[str, list[QRectF]]:
        levels: dict[str, list[QRectF]] = defaultdict(list)
        for uid, figure, fills in self._vessels:
            view = views.get(uid) or at_rest(figure.element)
            if step := round(fullness(view) * self._steps):
                levels[main_material(view.layers[0].shares) if view.layers else ""].append(fills[step])
        return levels

    def _paint_states(self, painter: QPainter, inks: Inks, views: Views) -> None:
        groups: dict[State, list[Figure]] = {state: [] for state in State}
        for uid, figure in self._others:
            if view := views.get(uid):
                groups[view.state].append(figure)
        for state, figures in groups.items():
            painter.setBrush(theme.state_colour(state))
            painter.drawRects([figure.rect for figure in figures])
        painter.setBrush(inks.colours.paper)
        painter.drawRects([_cut(figure.box, state) for state in CUTS for figure in groups[state]])
        painter.setPen(pen(theme.state_colour(State.DOWN), 2, cosmetic=True, flat=True))
        painter.drawLines([arm for figure in groups[State.DOWN] for arm in _cross(figure.box)])


class _Fills(dict[int, QRectF]):
    """What a vessel's contents cover, by the step that they reach. Making one takes longer than painting it."""

    def __init__(self, box: Box, steps: int) -> None:
        self._box, self._steps = box, steps

    def __missing__(self, step: int) -> QRectF:
        left, top, right, bottom = self._box
        height = (bottom - top) * step / self._steps
        return self.setdefault(step, QRectF(left, bottom - height, right - left, height))


@lru_cache(maxsize=50_000)
def _cut(box: Box, state: State) -> QRectF:
    (left, top, right, bottom), (across, down) = box, CUTS[state]
    width, height = (right - left) * across, (bottom - top) * down
    return QRectF((left + right - width) / 2, (top + bottom - height) / 2, width, height)


def _cross(box: Box) -> tuple[QLineF, QLineF]:
    left, top, right, bottom = grown(box, 20)
    return QLineF(left, top, right, bottom), QLineF(right, top, left, bottom)
