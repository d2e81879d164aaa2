"""Each element's state through the run, as a row of colours."""

from collections.abc import Sequence

import numpy
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from flowyard.gui import theme
from flowyard.gui.widgets.text import tooltip
from flowyard.model.document.element import Element
from flowyard.model.document.model import Run
from flowyard.model.document.units import Unit
from flowyard.model.engine.units.unit import STATES
from flowyard.model.frame import State
from flowyard.model.trace.trace import Timeline

Align = Qt.AlignmentFlag
GAP = 8


class StateTimeline(QAbstractScrollArea):
    picked = Signal(int, object)  # a uid, and a time or None

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[tuple[Element, Timeline]] = ()
        self._run, self._end, self._now = Run(), 0.0, 0.0
        self._names_width = 0
        self._strips: dict[tuple[int, int], QImage] = {}  # by row and width
        self.setAccessibleName("States through time")
        self.setMinimumHeight(40)

    def show_rows(self, run: Run, end: float, rows: Sequence[tuple[Element, Timeline]]) -> None:
        self.rows, self._run, self._end, self._strips = rows, run, end, {}
        widest = max((element.name for element, _ in rows), key=len, default="")
        self._names_width = min(self.fontMetrics().horizontalAdvance(widest) + 3 * GAP, 240)
        self._fit()

    def show_now(self, time: float) -> None:
        self._now = time
        self.viewport().update()

    def place_of(self, row: int, time: float) -> QPoint:
        return QPoint(self._x(time), self._strip_box(row).center().y())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._strips = {}
        self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self._at(event.position().toPoint()):
            self.picked.emit(self.rows[found[0]][0].uid, found[1])

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self._tip(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, first = theme.colours(), self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), colours.paper)
            if not self.rows or self._end <= self._run.start:
                return
            for row in range(first, min(first + self._rows_in_view() + 1, len(self.rows))):
                self._paint_row(painter, row)
            self._paint_axis(painter)
            painter.setPen(colours.ink)
            painter.drawLine(self._x(self._now), self._pitch - 4, self._x(self._now), self.viewport().height())

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 5

    def _rows_in_view(self) -> int:
        return max(1, self.viewport().height() // self._pitch - 1)

    def _fit(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, len(self.rows) - self._rows_in_view()))
        self.verticalScrollBar().setPageStep(self._rows_in_view())
        self.viewport().update()

    def _strip_box(self, row: int) -> QRect:
        top = (row - self.verticalScrollBar().value() + 1) * self._pitch
        return QRect(
            self._names_width, top + 2, max(1, self.viewport().width() - self._names_width - GAP), self._pitch - 3
        )

    def _x(self, time: float) -> int:
        box, start = self._strip_box(0), self._run.start
        part = (time - start) / (self._end - start or 1.0)  # the run may be far ahead of the rows
        return box.left() + round(box.width() * min(max(part, 0.0), 1.0))

    def _at(self, point: QPoint) -> tuple[int, float | None] | None:
        row, box = point.y() // self._pitch - 1 + self.verticalScrollBar().value(), self._strip_box(0)
        if point.y() < self._pitch or row >= len(self.rows):
            return None
        part = min((point.x() - box.left()) / box.width(), 1.0)
        return row, None if part < 0 else self._run.start + part * (self._end - self._run.start)

    def _tip(self, point: QPoint) -> str:
        row, time = self._at(point) or (0, None)
        if time is None:
            return ""
        (element, timeline), show = self.rows[row], self._run.show
        edges = numpy.append(timeline.times, self._end)
        place = min(int(numpy.searchsorted(edges, time, "right")), len(edges) - 1) - 1
        if place < 0:
            return ""
        span = f"from {show(edges[place], Unit.TIME, 5)} to {show(edges[place + 1], Unit.TIME, 5)}"
        return f"{element.name} is {timeline.at(time).value} {span}."

    def _paint_row(self, painter: QPainter, row: int) -> None:
        (element, timeline), box, metrics = self.rows[row], self._strip_box(row), self.fontMetrics()
        name = metrics.elidedText(element.name, Qt.TextElideMode.ElideRight, box.left() - 2 * GAP)
        painter.setPen(theme.colours().ink)
        painter.drawText(QRect(GAP, box.top(), box.left(), box.height()), Align.AlignVCenter, name)
        edges = numpy.append(timeline.times, self._end)
        if (row, box.width()) not in self._strips:
            columns = numpy.linspace(self._run.start, self._end, box.width() + 1)
            self._strips[row, box.width()] = _strip(timeline, edges, columns, box.height())
        painter.drawImage(box, self._strips[row, box.width()])
        # Long spells are named, so that colour is not the only sign.
        painter.setPen(theme.colours().ink)
        room = metrics.horizontalAdvance("blocked") + GAP
        for place in numpy.flatnonzero(numpy.diff(edges) * box.width() > room * (self._end - self._run.start)):
            left, right = self._x(edges[place]), self._x(edges[place + 1])
            word = STATES[timeline.states[place]].value
            painter.drawText(QRect(left, box.top(), right - left, box.height()), Align.AlignCenter, word)

    def _paint_axis(self, painter: QPainter) -> None:
        start, span = self._run.start, self._end - self._run.start
        rough = span * 110 / max(self._strip_box(0).width(), 110)
        power = 10 ** numpy.floor(numpy.log10(rough))
        step = power * next(factor for factor in (1, 2, 5, 10) if factor * power >= rough)
        painter.setPen(theme.colours().muted)
        for count in range(int(numpy.ceil(start / step)), int(self._end / step) + 1):
            x = self._x(count * step)
            painter.drawLine(x, self._pitch - 4, x, self._pitch)
            painter.drawText(x + 3, self._pitch - 5, self._run.show(count * step, Unit.TIME, 8))


def state_shade(state: State) -> QColor:
    """Running is the quietest, so that the eye goes to what is wrong."""
    return theme.faded(theme.state_colour(state), {State.RUNNING: 0.3, State.DOWN: 0.9}.get(state, 0.6))


def _strip(timeline: Timeline, edges: numpy.ndarray, columns: numpy.ndarray, height: int) -> QImage:
    """A column of pixels that covers several states is divided among them, so that no short spell is lost."""
    spells = numpy.diff(edges)
    spent = [numpy.append(0.0, numpy.cumsum(spells * (timeline.states == state))) for state in range(len(STATES))]
    shares = numpy.diff([numpy.interp(columns, edges, each) for each in spent]) / (columns[1] - columns[0])
    levels = (numpy.arange(height)[::-1, None, None] + 0.5) / height
    states = (levels > numpy.cumsum(shares, axis=0)).sum(axis=1)
    pixels = numpy.array([*(state_shade(state).rgba() for state in STATES), 0], numpy.uint32)[states]
    return QImage(pixels.tobytes(), len(columns) - 1, height, QImage.Format.Format_ARGB32).copy()
