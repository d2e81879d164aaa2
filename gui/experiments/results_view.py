"""The answer to an experiment: in words, as plots, and as tables of its cases and its runs."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from flowyard.gui import theme
from flowyard.gui.experiments.chart_view import NO_CHART, ChartView
from flowyard.gui.experiments.form import QUESTIONS
from flowyard.gui.experiments.text_table import TextTable
from flowyard.gui.widgets.buttons import link_button
from flowyard.gui.widgets.text import label
from flowyard.model.document.model import Model
from flowyard.model.document.units import figure
from flowyard.model.experiments.charts import Chart, charts
from flowyard.model.experiments.labels import measure_label
from flowyard.model.experiments.results import Results
from flowyard.model.experiments.runs import Outcome
from flowyard.model.experiments.summary import cautions, summary, verdict

CASES, RUNS = range(2)


class ResultsView(QWidget):
    export_wanted = Signal()
    run_wanted = Signal(object)  # the model that repeats it

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self._baseline = 0
        self._cases: list[int] = []
        self._runs: list[Outcome] = []
        self._cautions: list[str] = []
        self._charts: dict[str, Chart] = {}
        self.origin = label(role="muted", wrap=True)
        self.verdict, self.caution = label(role="heading", wrap=True), label(role="warning", wrap=True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.measure = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.measure.setAccessibleName("The measure shown")
        self.plots, self.tables = QTabBar(expanding=False), QTabBar(expanding=False)
        self.chart, self.cases, self.runs = ChartView(), TextTable("Cases"), TextTable("Runs")
        self.compare_button = link_button("Compare others with this", self._compare_with_chosen)
        self.open_button = link_button("Open this run", self._open_chosen)
        self.open_button.setToolTip("Opens a window on the model with this run’s values and seed, to watch and debug.")
        self.export_button = link_button("Export…", self.export_wanted.emit)
        self._lay_out()
        self.measure.activated.connect(self._show_measure)
        self.plots.currentChanged.connect(self._draw)
        self.tables.currentChanged.connect(self._offer_commands)
        self.cases.selectionModel().selectionChanged.connect(self._plan_charts)
        for table in (self.cases, self.runs):
            table.selectionModel().selectionChanged.connect(self._offer_commands)
            table.activated.connect(self._open_chosen)
        theme.changed.connect(self._draw)

    def present(self, results: Results) -> None:
        self.results, self._baseline, self._cautions = results, 0, cautions(results)
        measures, failed = results.experiment.measures, bool(results.failures)
        self.measure.clear()
        labels = [measure_label(results.model, measure) for measure in measures]
        self.measure.addItems(labels)
        self.measure.setVisible(len(measures) > 1)
        self._runs = sorted(results.runs(), key=lambda run: not run.error)

        def row(number: int) -> list[str]:
            run = self._runs[number]
            figures = [figure(value, 6) if value == value else "" for value in run.measures]
            return [results.name(run.case), str(run.replication + 1), str(run.seed), *[run.error] * failed, *figures]

        self.runs.fill(["Case", "Replication", "Seed", *["Error"] * failed, *labels], len(self._runs), row)
        self.tables.setTabText(RUNS, f"Runs ({len(results.failures)} failed)" if failed else "Runs")
        self._show_measure()

    def forget(self) -> None:
        for table in (self.cases, self.runs):
            table.fill([], 0, lambda _: [])
        self.results, self._runs, self._charts = None, [], {}
        self.chart.draw(NO_CHART, theme.colours())

    def compare_with(self, model: Model, question: str) -> None:
        """Says so if the model or the question is not the one that was run."""
        if self.results:
            asked = self.results.experiment.question
            self.origin.setText(f"These results are of {QUESTIONS[asked][0]}, not of {QUESTIONS[question][0]}.")
            self.origin.setVisible(asked != question)
            keys = ("run", "elements", "connections", "rules", "calendars", "series", "materials")
            edited = any(getattr(model, key) != getattr(self.results.model, key) for key in keys)
            self.caution.setText(" ".join([*self._cautions, *["The model has been edited since."] * edited]))
            self.caution.setVisible(bool(self.caution.text()))

    def _lay_out(self) -> None:
        pages = QStackedWidget()
        for title, table in (("Cases", self.cases), ("Runs", self.runs)):
            self.tables.addTab(title)
            pages.addWidget(table)
        self.tables.currentChanged.connect(pages.setCurrentIndex)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(_headed(self.chart, self.plots, self.measure))
        splitter.addWidget(_headed(pages, self.tables, self.compare_button, self.open_button, self.export_button))
        splitter.setSizes([3000, 2000])
        splitter.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 6, 0)
        column.setSpacing(4)
        column.addWidget(self.origin)
        column.addWidget(self.verdict)
        column.addWidget(self.caution)
        column.addWidget(splitter, 1)

    def _show_measure(self) -> None:
        assert self.results
        measure = self.results.experiment.measures[self.measure.currentIndex()]
        table = summary(self.results, measure, self._baseline)
        self._cases = table.cases
        self.cases.fill(table.headings, len(table.rows), table.rows.__getitem__)
        self.verdict.setText(verdict(self.results, measure))
        self._plan_charts()
        self._offer_commands()

    def _plan_charts(self) -> None:
        assert self.results
        chosen = [self._cases[row] for row in self.cases.chosen_rows()]
        titles = list(self._charts)
        measure = self.results.experiment.measures[self.measure.currentIndex()]
        self._charts = charts(self.results, measure, chosen, self._baseline)
        if titles != list(self._charts):
            self.plots.blockSignals(True)
            while self.plots.count():
                self.plots.removeTab(0)
            for title in self._charts:
                self.plots.addTab(title)
            self.plots.blockSignals(False)
        self._draw()

    def _draw(self) -> None:
        if self._charts:
            self.chart.draw(list(self._charts.values())[self.plots.currentIndex()], theme.colours())

    def _chosen_run(self) -> Outcome | None:
        """A case stands for its first run."""
        if self.tables.currentIndex() == RUNS:
            return next((self._runs[row] for row in self.runs.chosen_rows()), None)
        cases = [self._cases[row] for row in self.cases.chosen_rows()]
        return next(self.results.runs(cases[0]), None) if cases and self.results else None

    def _offer_commands(self) -> None:
        run = self._chosen_run()
        self.open_button.setVisible(run is not None)
        comparable = self.results is not None and self.results.experiment.question == "compare"
        comparable = comparable and self.tables.currentIndex() == CASES
        self.compare_button.setVisible(comparable and run is not None and run.case != self._baseline)

    def _compare_with_chosen(self) -> None:
        if run := self._chosen_run():
            self._baseline = run.case
            self._show_measure()

    def _open_chosen(self) -> None:
        if (run := self._chosen_run()) and self.results:
            self.run_wanted.emit(self.results.model_of(run))


def _headed(body: QWidget, tabs: QTabBar, *tools: QWidget) -> QWidget:
    row = QHBoxLayout()
    row.addWidget(tabs)
    row.addStretch()
    for tool in tools:
        row.addWidget(tool)
    whole = QWidget()
    column = QVBoxLayout(whole)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(2)
    column.addLayout(row)
    column.addWidget(body, 1)
    return whole
