"""The panes, one above the other, kept up with the run."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence
from time import perf_counter

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QContextMenuEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QScrollArea, QVBoxLayout, QWidget

from flowyard.gui import theme
from flowyard.gui.plots.graph import Graph
from flowyard.gui.plots.legend import Legend
from flowyard.gui.plots.lines import Line, lines_of
from flowyard.gui.plots.timeline import Timeline
from flowyard.gui.run.session import RunState, Session
from flowyard.gui.widgets.removal import discard
from flowyard.model.document.presentation import Plot
from flowyard.model.trace.curves import Follower

LEAST_HEIGHT, AXIS_HEIGHT = 72, 20
LEGEND_WIDTHS = 170, 290
LIGHT_SECONDS, SHARE_OF_TIME, LONGEST_REST = 0.006, 0.15, 0.3
READING_SHARE = 0.25  # of the time that is left; working a curve out of its rows takes longer than reading them
FOLLOWING_SECONDS = 0.015  # of each frame; curves that are far behind catch up over several


class Pane(QWidget):
    def __init__(self, panel: "PlotsPanel", plot: Plot, lines: list[Line], is_last: bool) -> None:
        super().__init__()
        self._panel, self.plot, self.lines = panel, plot, lines
        run = panel.session.document.model.run
        self.graph, self.legend = Graph(panel.timeline, lines, run, is_last), Legend(lines, run)
        self.legend.removed.connect(
            lambda target: panel.remove(self.plot, [target]), Qt.ConnectionType.QueuedConnection
        )
        self.side = _scrolling(self.legend)
        self.setMinimumHeight(LEAST_HEIGHT + AXIS_HEIGHT * is_last)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.graph, 1)
        row.addWidget(self.side)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        at = self.legend.mapFromGlobal(event.globalPos())
        line = self.legend.line_at(at) if at.x() >= 0 else self.lines[0] if self.plot.stacked else None
        self._panel.menu_of(self.plot, line.target if line else "").popup(event.globalPos())


class PlotsPanel(QScrollArea):
    def __init__(
        self, session: Session, menu_of: Callable[[Plot, str], QMenu], remove: Callable[[Plot, Sequence[str]], object]
    ) -> None:
        super().__init__()
        self.session, self.menu_of, self.remove = session, menu_of, remove
        self.timeline = Timeline(session, self)
        self.panes: list[Pane] = []
        self._plots: Sequence[Plot] = ()
        self._look: object = None
        self._followers: dict[str, Follower] = {}
        self._followed: object = None  # the trace that the curves have caught up with
        self._drawn: object = None
        self._is_in_sight = True
        self._rests_until = 0.0
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(lambda: self.refresh())
        self._column = QVBoxLayout(holder := QWidget())
        _scrolling(holder, self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self.setAccessibleName("Plots")
        session.frame_changed.connect(self._show_frame)
        session.state_changed.connect(self._soon)
        self.timeline.changed.connect(self._later.start)
        theme.changed.connect(self._restyle)

    def show_plots(self, plots: Sequence[Plot]) -> None:
        """The panes are made anew only if they would look different."""
        model, self._plots = self.session.document.model, plots
        colours = map(QColor, itertools.cycle(theme.MATERIAL_COLOURS))
        groups = [
            (plot, [line for target in targets for line in lines_of(model, target, plot.stacked, colours)])
            for plot in plots
            for targets in ([[target] for target in plot.curves] if plot.stacked else [plot.curves])
            if targets
        ]
        look = [
            [(line.name, line.colour.rgb(), line.fault, line.follower.figure) for line in lines] for _, lines in groups
        ]
        if (look, model.run, theme.is_dark()) != self._look:
            self._look = look, model.run, theme.is_dark()
            self._make_panes(groups)
        for pane, (plot, _) in zip(self.panes, groups, strict=True):
            pane.plot = plot

    def refresh(self, wholly: bool = False) -> None:
        if not (self._is_in_sight or wholly):
            return
        has_news = self._follow(math.inf if wholly else perf_counter() + FOLLOWING_SECONDS)
        session, pointer = self.session, self.timeline.pointer
        view = self.timeline.shown, [pane.graph.area().width() for pane in self.panes]
        time = session.time if pointer is None else pointer
        for pane in self.panes:
            if has_news or view != self._drawn:
                pane.graph.redraw()
            pane.legend.time = time if session.frame and time <= session.furthest else None
            pane.legend.update()
            pane.graph.viewport().update()
        self._drawn = view

    def _show_frame(self) -> None:
        """Heavy plots skip frames, so that they slow neither the canvas nor the run."""
        began = perf_counter()
        if self.session.state is not RunState.RUNNING or began >= self._rests_until:
            painting = sum(pane.graph.painting_seconds for pane in self.panes)
            self.refresh()
            cost = perf_counter() - began + painting
            self._rests_until = began + min(cost / SHARE_OF_TIME, LONGEST_REST) * (cost > LIGHT_SECONDS)

    def set_in_sight(self, is_in_sight: bool) -> None:
        """Behind another tab, it does no work."""
        self._is_in_sight = is_in_sight
        self._later.start()

    def _follow(self, deadline: float) -> bool:
        trace = self.session.trace
        if trace is self._followed:
            return False
        if trace is None:
            for follower in self._followers.values():
                follower.restart()
        behind = deque(self._followers if trace else ())
        while trace and behind and (now := perf_counter()) < deadline:
            key = behind.popleft()
            follower = self._followers[key] = self._followers.pop(key)  # the others come first next time
            if not follower.follow(trace, now + (deadline - now) * READING_SHARE):
                behind.append(key)
        if not behind:
            self._followed = trace
        elif self.session.state is not RunState.RUNNING or self.session.pace < math.inf:
            self._later.start()
        return True

    def _make_panes(self, groups: list[tuple[Plot, list[Line]]]) -> None:
        for pane in self.panes:
            discard(pane)
        lines = [line for _, lines in groups for line in lines if not line.fault]
        for line in lines:
            line.inherit(self._followers)
        self._followers = {key: each for key, each in self._followers.items() if any(x.follower is each for x in lines)}
        self.panes = [Pane(self, plot, lines, lines is groups[-1][1]) for plot, lines in groups]
        widest = max((pane.legend.wanted_width() for pane in self.panes), default=0)
        for pane in self.panes:
            pane.side.setFixedWidth(min(max(widest, LEGEND_WIDTHS[0]), LEGEND_WIDTHS[1]))
            self._column.addWidget(pane, 12 if pane is self.panes[-1] else 10)
            pane.graph.getPlotItem().getViewBox().sigResized.connect(self._soon)
        self._followed = self._drawn = ()
        self._later.start()

    def _soon(self) -> None:
        self._later.start()

    def _restyle(self) -> None:
        self.show_plots(self._plots)


def _scrolling(widget: QWidget, area: QScrollArea | None = None) -> QScrollArea:
    area = QScrollArea() if area is None else area
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setMinimumHeight(LEAST_HEIGHT // 2)
    return area
