"""Where the throughput went: bottlenecks, figures, states through time and the mass balance."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from flowyard.gui.debugger.figure_table import FigureTable
from flowyard.gui.debugger.refresh import Refresher
from flowyard.gui.debugger.timeline import StateTimeline, state_shade
from flowyard.gui.files import dialogs
from flowyard.gui.widgets.buttons import link_button
from flowyard.gui.widgets.drop_down import DropDown
from flowyard.gui.widgets.text import label
from flowyard.model.document.units import Unit
from flowyard.model.errors import ModelError
from flowyard.model.files.tables import Table, write_csv, write_xlsx
from flowyard.model.frame import State
from flowyard.model.results.bottlenecks import Bottleneck
from flowyard.model.results.summary import Figures, balance_figures, bottleneck_figures, bottleneck_table
from flowyard.model.simulation import Simulation

if TYPE_CHECKING:
    from flowyard.gui.window import MainWindow

BOTTLENECKS, ELEMENTS, CONNECTIONS, STATES, BALANCE = PAGES = (
    "Bottlenecks", "Elements", "Connections", "States", "Mass balance",
)  # fmt: skip
FORMATS = {".xlsx": "Workbook of all tables", ".csv": "The table shown, as CSV"}
NO_RUN = "Run the model (F5) to see its results."


class ResultsPanel(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self.tabs, self.sink, self.remark = QTabBar(), DropDown("Sink"), label(role="muted")
        self.remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.tables = {page: FigureTable(page) for page in PAGES if page != STATES}
        self.timeline, self._legend, self._pages = StateTimeline(), _legend(), QStackedWidget()
        self.export_button = link_button("Export…", self.export)
        for page in PAGES:
            self.tabs.addTab(page)
            self._pages.addWidget(self.tables.get(page, self.timeline))
        line, column = QHBoxLayout(), QVBoxLayout(self)
        line.setSpacing(12)
        for widget in (self.tabs, self.sink, self.remark, self._legend, self.export_button):
            line.addWidget(widget, widget is self.remark)
        column.setContentsMargins(6, 2, 4, 2)
        column.setSpacing(3)
        column.addLayout(line)
        column.addWidget(self._pages)
        self.setFocusProxy(self.tabs)
        self._refresher = Refresher(self, self._session, self._refresh, 0.4)
        for signal in (self.tabs.currentChanged, self.sink.activated):
            signal.connect(self._refresher.at_once)
        for table in self.tables.values():
            table.picked.connect(self._go_to)
        self.timeline.picked.connect(self._go_to)

    @property
    def page(self) -> str:
        return PAGES[self.tabs.currentIndex()]

    def export(self) -> None:
        if self._session.frame is None:
            self._window.show_message(NO_RUN)
        elif path := dialogs.file_to_write(self, "Export the results", self._window.file.origin.title, FORMATS):
            self._session.ask(_all_tables, partial(self._write, path))

    def _write(self, path: Path, tables: dict[str, Table]) -> None:
        try:
            if path.suffix.lower() == ".csv":
                write_csv(path, tables.get(self.page, tables[ELEMENTS]))
            else:
                write_xlsx(path, tables)
            self._window.show_message(f"Wrote {path}.")
        except ModelError as error:
            self._window.banners.report(str(error))

    def _refresh(self) -> None:
        page, trace, run = self.page, self._session.trace, self._window.document.model.run
        self._pages.setCurrentIndex(self.tabs.currentIndex())
        self.sink.setVisible(page == BOTTLENECKS and self.sink.count() > 0 and trace is not None)
        self._legend.setVisible(page == STATES)
        self.export_button.setEnabled(trace is not None)
        self.timeline.show_now(self._session.time)
        self.remark.setText(NO_RUN if trace is None else f"Up to {run.show(self._session.time, Unit.TIME, 5)}")
        if trace is None:
            self.timeline.show_rows(run, run.start, ())
            for table in self.tables.values():
                table.show_figures(Figures((), ()))
        elif page == BOTTLENECKS:
            self._refresher.ask(Simulation.bottlenecks, self._show_bottlenecks)
        elif page == STATES:
            self.remark.clear()  # the legend needs the room
            self._refresher.ask(
                lambda _: [
                    (each, states) for each in trace.model.elements if len((states := trace.states(each.uid)).times)
                ],
                partial(self.timeline.show_rows, trace.model.run, trace.end),
            )
        else:
            self._refresher.ask(partial(_figures, page), self.tables[page].show_figures)

    def _show_bottlenecks(self, found: dict[str, list[Bottleneck]]) -> None:
        self.sink.offer({name: name for name in found})
        self.sink.setVisible(bool(found) and self.page == BOTTLENECKS)
        self.tables[BOTTLENECKS].show_figures(bottleneck_figures(found.get(self.sink.currentData(), [])))
        if not found:
            self.remark.setText("The model has no sink to be held back.")

    def _go_to(self, uid: int, time: float | None = None) -> None:
        if time is not None:
            self._session.seek(time)
        self._window.canvas.go_to(uid)


def _figures(page: str, simulation: Simulation) -> Figures:
    if page == BALANCE:
        return balance_figures(simulation.model.run, simulation.mass_balance())
    return simulation.summary().elements if page == ELEMENTS else simulation.summary().connections


def _all_tables(simulation: Simulation) -> dict[str, Table]:
    tables = {page: _figures(page, simulation).table() for page in (ELEMENTS, CONNECTIONS, BALANCE)}
    return {**tables, BOTTLENECKS: bottleneck_table(simulation.bottlenecks())}


def _legend() -> QWidget:
    legend = QWidget()
    line = QHBoxLayout(legend)
    line.setContentsMargins(0, 0, 0, 0)
    for state in State:
        swatch = label("■")
        swatch.setStyleSheet(f"color: {state_shade(state).name(QColor.NameFormat.HexArgb)}")
        line.addWidget(swatch)
        line.addWidget(label(state.value, "muted"))
    return legend
