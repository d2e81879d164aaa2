"""The event log. Its rows are put into words only when they are shown."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHBoxLayout, QTableView, QVBoxLayout, QWidget

from flowyard.gui import theme
from flowyard.gui.debugger.refresh import Refresher
from flowyard.gui.run.clock import date_text
from flowyard.gui.run.session import RunState
from flowyard.gui.widgets.drop_down import DropDown
from flowyard.gui.widgets.spreadsheet import ROOT, Index, Role
from flowyard.gui.widgets.tables import alignment, make_plain
from flowyard.gui.widgets.text import label, tooltip
from flowyard.model.document.units import Unit
from flowyard.model.trace.arrays import Rows
from flowyard.model.trace.events import GROUPS, cause, changed_rates
from flowyard.model.trace.trace import EVENT, Trace

if TYPE_CHECKING:
    from flowyard.gui.window import MainWindow

ALL, SELECTED = 0, -1
HEADINGS = ("Time", "Cause", "Rates that changed")
MOST_LINES = 12


class EventPanel(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._document, self._session, self._canvas = window.document, window.session, window.canvas
        self._read: Trace | None = None  # the trace as far as it is listed
        self._filter: tuple[frozenset[int] | None, str] = (None, "")
        self.element, self.kind, self.count = DropDown("Element"), DropDown("Kind of event"), label(role="muted")
        self.kind.offer({"": "All kinds"} | {group: group for group in GROUPS})
        self.rows = _Rows(self)
        self.table = QTableView()
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setModel(self.rows)
        make_plain(self.table, "Events")
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(1, self.fontMetrics().averageCharWidth() * 56)
        line, column = QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.element, self.kind, self.count):
            line.addWidget(widget)
        line.addStretch()
        column.setContentsMargins(6, 4, 4, 2)
        column.addLayout(line)
        column.addWidget(self.table)
        self.setFocusProxy(self.table)
        self._refresher = Refresher(self, self._session, self._refresh, 0.2)
        for signal in (self.element.activated, self.kind.activated, self._document.selection_changed):
            signal.connect(self._refresher.at_once)
        self._document.changed.connect(self._offer_elements)
        self.table.clicked.connect(self._go_to)
        self.table.selectionModel().currentRowChanged.connect(self._follow_keys)
        self._offer_elements()

    def _offer_elements(self) -> None:
        elements = sorted(self._document.model.elements, key=lambda element: element.name.casefold())
        self.element.offer(
            {ALL: "All elements", SELECTED: "The selection"} | {each.uid: each.name for each in elements}
        )
        self._refresher.at_once()

    def _refresh(self) -> None:
        trace, read, chosen = self._session.trace, self._read, self.element.currentData()
        uids = None if chosen == ALL else self._document.selection if chosen == SELECTED else frozenset([chosen])
        wanted, bar = (uids, self.kind.currentData()), self.table.verticalScrollBar()
        was_at_end = bar.value() == bar.maximum()
        if not (trace and read and trace.identity == read.identity and wanted == self._filter):
            read = None
        self._read, self._filter = trace, wanted
        if trace is None:
            self.rows.replace(None, numpy.empty(0, EVENT), frozenset())
        elif read is None or read.length > trace.length:
            self.rows.replace(trace, self._events(trace, 0), self._connections(uids or frozenset()))
            self._fit_times(trace)
        else:
            self.rows.extend(trace, self._events(trace, read.length))
        self.rows.now = self._session.time
        self.table.viewport().update()
        self.count.setText(self._tally())
        if read is None or (was_at_end and self._session.time == self._session.furthest):
            self._scroll_to_now()

    def _events(self, trace: Trace, since: int) -> Rows:
        uids, group = self._filter
        events = trace.events(since, uids)
        return events[numpy.isin(events["kind"], GROUPS[group])] if group else events

    def _connections(self, uids: frozenset[int]) -> frozenset[int]:
        model = self._document.model
        ends = {element.name for element in model.elements if element.uid in uids}
        return uids | {each.uid for each in model.connections if each.source in ends or each.target in ends}

    def _tally(self) -> str:
        if self._read is None:
            return "Run the model (F5) to see its events."
        count, dropped = self.rows.rowCount(), " The earliest are no longer kept." * bool(self._read.first)
        return f"{count:,} event{'s' * (count != 1)}.{dropped}" + " Click one to go to that moment." * bool(count)

    def _fit_times(self, trace: Trace) -> None:
        self.table.setColumnWidth(0, self.fontMetrics().averageCharWidth() * (38 if trace.model.run.start_date else 16))

    def _scroll_to_now(self) -> None:
        past = int(numpy.searchsorted(self.rows.events()["time"], self._session.time, "right"))
        self.table.updateGeometries()
        self.table.scrollTo(self.rows.index(past - 1, 0), QTableView.ScrollHint.PositionAtBottom)

    def _follow_keys(self, current: QModelIndex, previous: QModelIndex) -> None:
        if current.isValid() and previous.isValid() and self._session.state is not RunState.RUNNING:
            self._go_to(current)

    def _go_to(self, index: QModelIndex) -> None:
        event = self.rows.events()[index.row()]
        self._session.seek(float(event["time"]))
        if self.element.currentData() == ALL:
            self._canvas.go_to(int(event["uid"]))


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.now = 0.0
        self._trace: Trace | None = None
        self._buffer, self._count = numpy.empty(0, EVENT), 0
        self._first: frozenset[int] = frozenset()  # the connections to be told first
        self._words = lru_cache(256)(self._put_into_words)

    def events(self) -> Rows:
        return self._buffer[: self._count]

    def replace(self, trace: Trace | None, events: Rows, first: frozenset[int]) -> None:
        self.beginResetModel()
        self._trace, self._buffer, self._count, self._first = trace, events, len(events), first
        self._words.cache_clear()
        self.endResetModel()

    def extend(self, trace: Trace, events: Rows) -> None:
        if gone := int(numpy.searchsorted(self.events()["row"], trace.first)) if trace.first else 0:
            self.beginRemoveRows(ROOT, 0, gone - 1)
            self._buffer, self._count = self._buffer[gone:], self._count - gone
            self._words.cache_clear()
            self.endRemoveRows()
        self._trace, count = trace, self._count + len(events)
        if count > len(self._buffer):
            kept, self._buffer = self.events(), numpy.empty(count * 3 // 2, EVENT)
            self._buffer[: len(kept)] = kept
        if len(events):
            self.beginInsertRows(ROOT, self._count, count - 1)
            self._buffer[self._count : count], self._count = events, count
            self.endInsertRows()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole:
            return alignment(is_words=True)
        return HEADINGS[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self._words(index.row())[index.column()]
        if role == Role.ToolTipRole:
            return "<br>".join(map(tooltip, self._words(index.row())[3].splitlines()))
        if role == Role.ForegroundRole and self._buffer[index.row()]["time"] > self.now:
            return theme.colours().line  # it is yet to happen
        return None

    def _put_into_words(self, place: int) -> tuple[str, str, str, str]:
        """The three cells, and the whole of it for a tooltip."""
        trace = self._trace
        assert trace is not None
        row, time, kind, uid, value = self._buffer[place].tolist()
        run, what, changes = trace.model.run, cause(trace, time, kind, uid, value), trace.changes(row)
        when = run.show(time, Unit.TIME, 7) + (f"   {date_text(run, time)}" if run.start_date else "")
        lines = changed_rates(trace, changes, self._first, 8)
        more = [f"and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES)
        rates = ";   ".join(changed_rates(trace, changes, self._first)[:MOST_LINES])
        return when, what, rates or "none", "\n".join([what, *lines[:MOST_LINES], *more])
