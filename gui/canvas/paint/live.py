"""Paints what a run changes: connections with their rates, contents, states and readings."""

import heapq
from dataclasses import dataclass
from operator import attrgetter

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from flowyard.gui.canvas.paint import contents
from flowyard.gui.canvas.paint.badges import badge_place, paint_badge
from flowyard.gui.canvas.paint.captions import captions
from flowyard.gui.canvas.paint.inks import NO_BRUSH, NO_PEN, Inks, write
from flowyard.gui.canvas.paint.readings import at_rest, reading
from flowyard.gui.canvas.paint.still import baseline, paint_arrow
from flowyard.gui.canvas.sheet.figures import ARROW_LENGTH, BELT_RADIUS, Figure, Line
from flowyard.gui.canvas.sheet.geometry import heading, opposite, step
from flowyard.gui.canvas.sheet.lettering import metrics, small_font
from flowyard.gui.canvas.sheet.sheet import Sheet, Visible
from flowyard.gui.canvas.sheet.symbols import CLOUD_DISTANCE
from flowyard.model.document.element import Point
from flowyard.model.document.equation_elements import EquationElement, Flow, SlatConveyor, Stock
from flowyard.model.document.rate_elements import Conveyor, Merge, Sink, Source, Split, Valve
from flowyard.model.document.units import Unit
from flowyard.model.frame import ConnectionView, ElementView, Frame, State

THINNEST, THICKEST = 1.5, 6.5
PIPE_WIDTH = 6.0
LEAST_CORE = 0.1
LEGIBLE = 0.4  # below this scale, text is left out
NOTHING = ConnectionView(0.0, {})


def peak_rate(frame: Frame | None) -> float:
    return max(map(attrgetter("rate"), frame.connections.values()), default=0.0) if frame else 0.0


@dataclass
class LivePainter:
    painter: QPainter
    inks: Inks
    sheet: Sheet
    frame: Frame | None
    peak: float  # the rate of the thickest line
    scale: float  # pixels to a unit of the sheet

    def paint(self, visible: Visible) -> None:
        views = self.frame.elements if self.frame else {}
        rates = self.frame.connections if self.frame else {}
        lines = [(line, rates.get(line.connection.uid, NOTHING)) for line in visible.lines]
        figures = [(figure, views.get(figure.element.uid)) for figure in visible.figures]
        for line, rate in sorted(lines, key=lambda pair: pair[1].rate):  # the greater covers the less in a shared lane
            self._line(line, rate)
        for figure, view in figures:
            self._contents(figure, view)
        for figure, view in figures:
            if view and not isinstance(figure.element, EquationElement | Split | Merge):
                paint_badge(self.painter, badge_place(figure), view.state)
        if self.scale >= LEGIBLE:
            self.painter.setFont(small_font())
            for line, rate in lines:
                self._line_labels(line, rate)
            for figure, view in figures:
                self._reading(figure, view)

    def _line(self, line: Line, view: ConnectionView) -> None:
        painter, inks, connection = self.painter, self.inks, line.connection
        direction = heading(*line.points[-2:])
        if line.piped:
            flow = self.sheet.model.by_name[connection.source if line.pointed else connection.target]
            filling = self._filling(flow.uid)
            painter.strokePath(line.path, inks.stroke(inks.colours.ink, PIPE_WIDTH))
            if line.pointed:
                self._pipe_arrow(line.points[-1], direction, filling)
            painter.strokePath(line.path, inks.stroke(filling, PIPE_WIDTH - 2.2))
            return
        flowing = view.rate > 0
        colour = inks.main(view.shares) if flowing else inks.colours.line if self.frame else inks.colours.muted
        width = THINNEST + 0.5 + (THICKEST - THINNEST) * min(1.0, view.rate / self.peak) if flowing else THINNEST
        painter.strokePath(line.path, inks.stroke(colour, width, connection.spill or not connection.open))
        if flowing and len(view.shares) > 1 and not connection.spill:  # a mix has its second material as a core
            name, share = heapq.nlargest(2, view.shares.items(), key=lambda item: item[1])[1]
            if share >= LEAST_CORE:
                painter.strokePath(line.path, inks.stroke(inks.material(name), width * share))
        painter.setPen(NO_PEN)
        painter.setBrush(colour)
        paint_arrow(painter, line.points[-1], direction, ARROW_LENGTH + width / 4, 3.2 + width * 0.6)

    def _filling(self, flow: int) -> QColor:
        view = self.frame.elements.get(flow) if self.frame else None
        moving = view and (view.inflow or view.outflow or view.level)
        return self.inks.plain if moving else self.inks.colours.paper

    def _pipe_arrow(self, tip: Point, direction: Point, filling: QColor) -> None:
        self.painter.setPen(self.inks.fine)
        self.painter.setBrush(filling)
        paint_arrow(self.painter, step(tip, direction, -1), direction, ARROW_LENGTH, 7)

    def _contents(self, figure: Figure, live: ElementView | None) -> None:
        painter, inks, element = self.painter, self.inks, figure.element
        if isinstance(element, Conveyor):
            if live and live.portions:
                contents.paint_portions(painter, inks, figure, live.portions, self.scale)
            self._arrival_points(figure, element)
        elif figure.symbol.vessel:
            contents.paint_layers(painter, inks, figure, live or at_rest(element))
        elif isinstance(element, Source):
            outlets = self.sheet.model.outgoing[element.name]
            given = self.frame.connections.get(outlets[0].uid) if self.frame and outlets else None
            contents.paint_mix(painter, inks, figure, given.shares if given and given.shares else element.mix)
        elif isinstance(element, SlatConveyor):
            contents.paint_slats(painter, inks, figure, (live or at_rest(element)).slats)
        elif isinstance(element, Flow):
            self._open_ends(figure)
        elif isinstance(element, Valve) and (live or not element.open):
            painter.setPen(inks.outline)
            painter.setBrush(inks.tints[live.state] if live else inks.colours.ink)
            painter.drawPath(figure.body)
        elif isinstance(element, Sink):
            inlets = self.sheet.model.incoming[element.name]
            taken = self.frame.connections.get(inlets[0].uid, NOTHING) if self.frame and inlets else NOTHING
            painter.setPen(NO_PEN)
            painter.setBrush(inks.main(taken.shares) if taken.rate > 0 else inks.colours.line)
            painter.drawEllipse(QPointF(*figure.at), 6.5, 6.5)
        elif isinstance(element, Split | Merge) and live and live.state is not State.RUNNING:
            paint_badge(painter, badge_place(figure), live.state)

    def _open_ends(self, figure: Figure) -> None:
        painter, inks, filling = self.painter, self.inks, self._filling(figure.element.uid)
        for side in figure.clouds:
            leaving = side != opposite(figure.facing)
            tip = step(figure.at, side, CLOUD_DISTANCE - 12)
            pipe = QLineF(*step(figure.at, side, 9.5), *step(tip, side, (1 - ARROW_LENGTH) * leaving))
            painter.setPen(inks.stroke(inks.colours.ink, PIPE_WIDTH))
            painter.drawLine(pipe)
            if leaving:
                self._pipe_arrow(tip, side, filling)
            painter.setPen(inks.stroke(filling, PIPE_WIDTH - 2.2))
            painter.drawLine(pipe)

    def _arrival_points(self, figure: Figure, belt: Conveyor) -> None:
        self.painter.setBrush(self.inks.colours.ink)
        for connection in self.sheet.model.incoming[belt.name]:
            at, _ = figure.arrival_point(connection)
            self.painter.setPen(self.inks.stroke(self.inks.colours.muted, 1, dashed=True))
            self.painter.drawLine(QLineF(*self.sheet.lines[connection.uid].points[-1], *at))
            self.painter.setPen(self.inks.rim)
            self.painter.drawEllipse(QPointF(*at), BELT_RADIUS - 1.5, BELT_RADIUS - 1.5)

    def _line_labels(self, line: Line, view: ConnectionView) -> None:
        painter, inks, model = self.painter, self.inks, self.sheet.model
        if line.captions is None:
            line.captions = captions(self.sheet, line)
        pills, place = line.captions
        if view.rate > 0 and place and not line.piped:
            text = model.run.show(view.rate, Unit.RATE, 3)
            painter.setPen(inks.colours.muted)
            write(painter, place[0], text, 10, place[1])
        for at, text in pills:
            inks.pill(painter, at, text)

    def _reading(self, figure: Figure, view: ElementView | None) -> None:
        painter, element = self.painter, figure.element
        texts = [reading(self.sheet.model.run, element, view), view.remark if view else ""]
        if isinstance(element, Stock):
            painter.setPen(self.inks.colours.ink)
            write(painter, (figure.at[0], figure.at[1] + 3.5), _within(texts[0], 56), 10)
            return
        painter.setPen(self.inks.colours.muted)
        painter.setBrush(NO_BRUSH)
        room = figure.name_box[2] - figure.name_box[0] + 12
        for row, text in enumerate(texts[: figure.symbol.readings], len(figure.name_lines)):
            if text:
                write(painter, baseline(figure, row), _within(text, room), 10, figure.name_side)


def _within(text: str, width: float) -> str:
    return text if len(text) * 6 < width else metrics(10).elidedText(text, Qt.TextElideMode.ElideRight, width)
