"""The panel: which experiment, its form, running it, and what it found."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from flowyard.gui.experiments.chooser import Chooser
from flowyard.gui.experiments.form import ExperimentForm
from flowyard.gui.experiments.job import Job
from flowyard.gui.experiments.place import Place
from flowyard.gui.experiments.report import write_report
from flowyard.gui.experiments.results_view import ResultsView
from flowyard.gui.files.recovery import Origin
from flowyard.gui.widgets.text import commit_typing, label
from flowyard.model.document.experiment import Experiment
from flowyard.model.document.model import Model
from flowyard.model.errors import ModelError
from flowyard.model.experiments.cases import count_compared
from flowyard.model.experiments.results import Results

if TYPE_CHECKING:
    from flowyard.gui.window import MainWindow

FORMATS = {".html": "Report", ".xlsx": "Workbook", ".csv": "Table of runs"}
PROGRESS_MS = 100
FORM_WIDTH = 360


class ExperimentsPanel(QSplitter):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self._found: dict[int, Results] = {}  # by the uid of the experiment
        self.job: Job | None = None
        self.chooser, self.view, self.place = Chooser(self._document), ResultsView(), Place()
        self.form = ExperimentForm(self.chooser, window.editing.watch)
        self.run_button, self.fix_button = QPushButton(), QPushButton("What should we fix first?")
        self.error, self.status = label(role="error", wrap=True), label(role="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumHeight(6)
        self._pages = QStackedWidget()
        self._timer = QTimer(self, interval=PROGRESS_MS)
        self._lay_out()
        self._timer.timeout.connect(self._show_progress)
        self.run_button.clicked.connect(lambda: self.cancel() if self.job else self.run())
        self.fix_button.clicked.connect(self.fix_first)
        self.form.left.connect(lambda forward: (self.run_button if forward else self.chooser.names).setFocus())
        self.chooser.changed.connect(self._refresh)
        self.view.export_wanted.connect(self.export)
        self.view.run_wanted.connect(self._open_run)
        self._document.opened.connect(self._forget)
        window.closing.connect(self._stop)
        self._refresh()

    @property
    def results(self) -> Results | None:
        return self._found.get(self.chooser.experiment.uid)

    def run(self) -> None:
        commit_typing()
        if fault := self.form.fault():
            self._report(fault)
        else:
            self._start(self.chooser.experiment)

    def fix_first(self) -> None:
        """Uses the measures and the replications of the experiment shown, and leaves it as it is."""
        commit_typing()
        self._start(replace(self.chooser.experiment, name="What to fix first", question="fix_first"))

    def cancel(self) -> None:
        if self.job:
            self.job.cancel.set()

    def export(self) -> None:
        results = self.results
        if results is None:
            self._report("There are no results to export. Run the experiment first.")
            return
        writers = {".html": write_report, ".xlsx": Results.to_xlsx, ".csv": Results.to_csv}
        name = results.experiment.name
        try:
            self._window.export("results", FORMATS, lambda path: writers[path.suffix.lower()](results, path), name)
        except ModelError as error:
            self._report(str(error))

    def _lay_out(self) -> None:
        buttons = QHBoxLayout()
        buttons.addWidget(self.run_button, 1)
        buttons.addWidget(self.place)
        self.run_button.setDefault(True)
        self.run_button.setMinimumHeight(30)
        foot = QVBoxLayout()
        foot.setContentsMargins(10, 4, 8, 6)
        foot.setSpacing(4)
        for widget in (self.error, self.status, self.progress):
            foot.addWidget(widget)
        foot.addLayout(buttons)
        left = QWidget()
        column = QVBoxLayout(left)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.chooser)
        column.addWidget(self.form, 1)
        column.addLayout(foot)
        self._pages.addWidget(self._invitation())
        self._pages.addWidget(self.view)
        self.addWidget(left)
        self.addWidget(self._pages)
        self.setStretchFactor(1, 1)
        self.setSizes([FORM_WIDTH, FORM_WIDTH])
        self.setFocusProxy(self.run_button)

    def _invitation(self) -> QWidget:
        words = (
            "An experiment runs the model many times, and answers with error bars.\n"
            "Set one up at the left, or ease every limit, buffer and failure in turn:"
        )
        page = QWidget()
        column = QVBoxLayout(page)
        column.addStretch()
        for text in (label("One random run decides nothing", "title", True), label(words, "muted", True)):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(text)
        column.addWidget(self.fix_button, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addStretch()
        return page

    def _start(self, experiment: Experiment) -> None:
        if self.job:
            self._window.show_message("An experiment is running. Wait for it, or cancel it.")
            return
        self.job = Job(self._document.model, experiment, self.place.jobs, self.place.cluster, self)
        self.job.finished.connect(self._finish)
        self.job.start()
        self._timer.start()
        self._refresh()

    def _finish(self) -> None:
        job = self.job
        if job is None or not job.wait(100):  # it was stopped, and another may have begun
            return
        self._stop()
        if job.results and any(job.results.outcomes):
            self._found[job.experiment.uid] = job.results
        self._refresh()
        self._report(job.error)

    def _stop(self) -> None:
        self._timer.stop()
        if job := self.job:
            self.cancel()
            self.job = None
            job.wait()
            job.deleteLater()

    def _forget(self) -> None:
        self._stop()
        self._found.clear()
        self.view.forget()
        self._refresh()

    def _refresh(self) -> None:
        results = self.results
        self._pages.setCurrentIndex(int(results is not None))
        if results and results is not self.view.results:
            self.view.present(results)
        self.view.compare_with(self._document.model, self.chooser.experiment.question)
        self.run_button.setText("Cancel" if self.job else _run_text(self.chooser.experiment))
        self.fix_button.setEnabled(not self.job)
        self._report("")
        self._show_progress()

    def _show_progress(self) -> None:
        self.progress.setVisible(self.job is not None)
        self.status.setVisible(self.job is not None)
        if self.job:
            progress = self.job.progress
            self.progress.setRange(0, progress.total if progress.done else 0)
            self.progress.setValue(progress.done)
            self.status.setText(str(progress) if progress.total else "Starting…")

    def _report(self, text: str) -> None:
        self.error.setText(text[:400])
        self.error.setVisible(bool(text))

    def _open_run(self, model: Model) -> None:
        window = self._window.another()
        window.document.open(model)
        window.file.origin = Origin(f"{self._window.file.origin.title}, seed {model.run.seed}")
        window.file.changed.emit()
        window.show_message(f"This is the run with seed {model.run.seed}. Press F5 to watch it.")


def _run_text(experiment: Experiment) -> str:
    runs = count_compared(experiment) * experiment.replications
    known = experiment.question == "compare" and not experiment.precision and 1 < runs < 10**9
    return f"Run {runs:,} times" if known else "Run"
