"""The axes and curves of one pane, with the cursor of the run and the crosshair."""

import html
import math
from collections.abc import Sequence
from time import perf_counter

import pyqtgraph
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent

from flowyard.gui import theme
from flowyard.gui.plots.axes import Axis, TimeAxis
from flowyard.gui.plots.lines import Line
from flowyard.gui.plots.timeline import Timeline
from flowyard.gui.run.clock import date_text, time_text
from flowyard.gui.run.session import RunState
from flowyard.model.document.model import Run
from flowyard.model.document.units import Unit

AXIS_WIDTH = 62
GRIP = 7.0  # pixels by which the cursor may be missed
ZOOM_STEP = 1.3
ROUND_NUMBERS = (1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0)


class Graph(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """Dragging the cursor goes back in time, as does a click while the run stands. Other drags pan; the wheel zooms."""

    def __init__(self, timeline: Timeline, lines: Sequence[Line], run: Run, is_last: bool) -> None:
        axes = {"bottom": TimeAxis(run), "left": Axis("left")}
        super().__init__(background=theme.colours().paper, enableMenu=False, axisItems=axes)
        self.timeline, self.lines, self.run = timeline, lines, run
        self.shows_marks = True
        self.painting_seconds = 0.0
        self._box = self.getPlotItem().getViewBox()
        self._ranges: object = None
        self._pressed: QPointF | None = None
        self._is_seeking = self._is_panning = self._has_pointer = False
        self._style_axes(is_last)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)  # the panel asks, or it is painted twice
        self.hideButtons()
        self._box.disableAutoRange()
        for line in lines:
            self._box.addItem(line.item, ignoreBounds=True)

    def area(self) -> QRectF:
        """Inside the axes, in pixels."""
        return QRectF(self._box.sceneBoundingRect())

    def time_at(self, x: float) -> float:
        (low, high), area = self.timeline.shown, self.area()
        return low + (high - low) * min(max((x - area.left()) / max(area.width(), 1.0), 0.0), 1.0)

    def place(self, time: float, value: float = 0.0) -> QPointF:
        return QPointF(self._box.mapViewToScene(QPointF(time, value)))

    def redraw(self) -> None:
        low, high = self.timeline.shown
        for line in self.lines:
            line.draw(low, high, max(int(self.area().width()), 50))
        ranges = (low, high), self._value_range()
        if ranges != self._ranges:
            self._ranges = ranges
            self._box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0.0)

    def paintEvent(self, event: QPaintEvent) -> None:
        began = perf_counter()
        super().paintEvent(event)
        self.painting_seconds = perf_counter() - began

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._pressed, self._is_panning = event.position(), False
            self._is_seeking = event.button() == Qt.MouseButton.LeftButton and self._is_at_cursor(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, timeline = event.position(), self.timeline
        if self._is_seeking:
            timeline.session.seek(self.time_at(position.x()))
        elif self._pressed is not None and (self._is_panning or (position - self._pressed).manhattanLength() > 4):
            low, high = timeline.shown
            timeline.pan((self._pressed.x() - position.x()) * (high - low) / self.area().width())
            self._pressed, self._is_panning = position, True
        is_at_cursor = self._is_seeking or self._is_at_cursor(position)
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor if is_at_cursor else Qt.CursorShape.ArrowCursor)
        self._has_pointer = not is_at_cursor and self.area().left() <= position.x() <= self.area().right()
        timeline.point_at(self.time_at(position.x()) if self._has_pointer else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._pressed is not None and not (self._is_panning or self._is_seeking)
        self._pressed, self._is_seeking = None, False
        if is_click and self.timeline.session.state is not RunState.RUNNING:
            self.mouseDoubleClickEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.timeline.session.seek(self.time_at(event.position().x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, (low, high) = event.angleDelta(), self.timeline.shown
        if event.position().x() < self.area().left():
            event.ignore()  # over the axis, it scrolls the panes
        elif abs(turn.x()) > abs(turn.y()):
            self.timeline.pan((low - high) * turn.x() / 1200)
        else:
            self.timeline.zoom(ZOOM_STEP ** (-turn.y() / 120), self.time_at(event.position().x()))

    def leaveEvent(self, event: QEvent) -> None:
        self._has_pointer = False
        self.timeline.point_at(None)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        session, pointer, area, colours = self.timeline.session, self.timeline.pointer, self.area(), theme.colours()
        if session.frame is None or not self.shows_marks:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x = self.place(session.time).x()
        if session.time < session.furthest and x < area.right():
            future = QRectF(QPointF(max(x, area.left() + 1), area.top() - 1), area.bottomRight() - QPointF(-1, 1))
            painter.fillRect(future, theme.faded(colours.paper, 0.55))
        if area.left() - 1 <= x <= area.right() + 1:
            painter.setPen(QPen(colours.accent, 1.5))
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
            painter.setBrush(colours.accent)
            painter.drawPolygon([QPointF(x + dx, area.top() + dy) for dx, dy in ((-4, -4), (4, -4), (0, 2))])
        if pointer is not None:
            self._paint_crosshair(painter, pointer, area)

    def _paint_crosshair(self, painter: QPainter, time: float, area: QRectF) -> None:
        colours, x = theme.colours(), self.place(time).x()
        painter.setPen(QPen(colours.muted, 1.0, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        painter.setPen(QPen(colours.paper, 1.2))
        for line in self.lines if time <= self.timeline.session.furthest else ():
            if math.isfinite(height := line.height_at(time)):
                painter.setBrush(line.colour)
                painter.drawEllipse(self.place(time, height), 4.0, 4.0)
        if self._has_pointer:
            low, high = self.timeline.shown
            text = "   ".join(filter(None, [date_text(self.run, time), time_text(self.run, time, (high - low) * 5)]))
            tag = QRectF(self.fontMetrics().boundingRect(text)).adjusted(-6, -2, 6, 2)
            tag.moveTopLeft(QPointF(x + 6 if x + 6 + tag.width() < area.right() else x - 6 - tag.width(), area.top()))
            painter.setPen(colours.grid)
            painter.setBrush(colours.panel)
            painter.drawRoundedRect(tag, 3, 3)
            painter.setPen(colours.ink)
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)

    def _is_at_cursor(self, position: QPointF) -> bool:
        session = self.timeline.session
        return session.frame is not None and abs(self.place(session.time).x() - position.x()) <= GRIP

    def _value_range(self) -> tuple[float, float]:
        """Round numbers, so that the axis seldom moves. Only a blend is shown without its zero."""
        least, greatest = min(line.extremes[0] for line in self.lines), max(line.extremes[1] for line in self.lines)
        if least > greatest or least == greatest == 0.0:
            return -0.03, 1.05
        if all(line.follower.figure.is_blend for line in self.lines):
            step = _rounded_up(max(greatest - least, 0.02 * max(abs(least), abs(greatest)))) / 4
            return (math.ceil(least / step) - 1) * step, (math.floor(greatest / step) + 1) * step
        noise = 1e-9 * max(abs(least), abs(greatest))
        low, high = -_rounded_up(-least) if least < -noise else 0.0, _rounded_up(greatest) if greatest > noise else 0.0
        return low - 0.03 * (high - low), high + 0.05 * (high - low)

    def _style_axes(self, is_last: bool) -> None:
        colours, item = theme.colours(), self.getPlotItem()
        units = dict.fromkeys(self._unit_text(line) for line in self.lines if not line.fault)
        left, bottom = item.getAxis("left"), item.getAxis("bottom")
        for axis in (left, bottom):
            axis.enableAutoSIPrefix(False)
            axis.setPen(colours.grid)
            axis.setTextPen(colours.muted)
            axis.setStyle(maxTickLevel=1, tickAlpha=140)
            axis.setZValue(-1000)
        left.setLabel(html.escape(", ".join(filter(None, units))[:40]), color=colours.muted.name())
        left.setWidth(AXIS_WIDTH)
        bottom.setStyle(showValues=is_last)
        bottom.setHeight(None if is_last else 2)
        item.showGrid(x=True, y=True, alpha=1.0)
        item.setContentsMargins(2, 8, 24, 5 - 3 * is_last)

    def _unit_text(self, line: Line) -> str:
        figure = line.follower.figure
        if figure.is_blend:
            return line.target.rpartition(".")[2]
        return self.run.symbol(figure.unit) if figure.unit is not Unit.SPEED else "speed"


def _rounded_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(value, 1e-300)))
    return next(number * power for number in (*ROUND_NUMBERS, 12.0) if number * power >= value * (1.0 - 1e-9))
