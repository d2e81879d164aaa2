"""The run of a window's model. Everything here is called in the window's thread."""

import gc
import math
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from flowyard.gui.document import Document
from flowyard.gui.run.worker import LOOK, Refusal, Report, Task, Worker
from flowyard.model.document.model import Model
from flowyard.model.errors import ModelError
from flowyard.model.frame import Frame
from flowyard.model.simulation import Simulation
from flowyard.model.trace.changes import described
from flowyard.model.trace.history import History

if TYPE_CHECKING:
    from flowyard.model.trace.trace import Trace

Answer = TypeVar("Answer")
WATCHABLE_SECONDS = 20.0
SWEEP_MS = 1000  # after a run has been dropped; it is full of cycles, and the collector seldom runs by itself
ENDLESS_SPAN = 100.0  # stands for the length of a run with no stop


class RunState(Enum):
    RESET = auto()  # there is no run
    RUNNING = auto()
    PAUSED = auto()
    ENDED = auto()


class Session(QObject):
    """Owns the worker, and in it the Simulation, which follows the document's edits.

    The past is replayed, so whatever watches a run must leave it as it is: no timers and no watchers. A listener
    pauses it with `plant.is_paused`, or between two events with `plant.pause_at`; a seek ignores both.
    """

    frame_changed = Signal(object)  # a Frame, or None after a reset; `trace` has changed with it
    state_changed = Signal(object)  # a RunState
    failed = Signal(object)  # a ModelError; the run is paused, or could not start
    mended = Signal()  # it has gone on since, or been reset
    edited = Signal(str)  # an edit has been passed on to the run; in words
    _posted = Signal(object, object)

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent or document)
        self.document = document
        self.preparers: list[Callable[[Simulation], object]] = []  # called in the worker with each new Simulation
        self.state = RunState.RESET
        self.frame: Frame | None = None
        self.trace: Trace | None = None  # of the whole run, also after going back
        self.furthest = document.model.run.start
        self.error: ModelError | None = None
        self._speed = 1.0
        self._worker: Worker | None = None
        self._orders_shown = -1
        self._stopping: list[Worker] = []
        self._is_untouched = True  # the run has been nowhere but at its start
        self.is_behind = False  # the run has refused the document's model
        self._restart = QTimer(self, singleShot=True, interval=0)
        self._restart.timeout.connect(self.start)
        self._sweep = QTimer(self, singleShot=True, interval=SWEEP_MS)
        self._sweep.timeout.connect(lambda: gc.collect())
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        document.changed.connect(self._follow)
        document.opening.connect(self._drop_worker)
        document.opened.connect(self.reset)

    @property
    def time(self) -> float:
        return self.frame.time if self.frame else self.document.model.run.start

    @property
    def is_at_rest(self) -> bool:
        """Whether the run stands, and the frame shows the outcome of all that it was asked to do."""
        if self._worker is None:
            return not self._restart.isActive()
        return self.state is not RunState.RUNNING and self._orders_shown == self._worker.orders_given

    @property
    def span(self) -> tuple[float, float]:
        """The times from the start to the stop, or to some way past the furthest if that is later or there is none."""
        run, furthest = self.document.model.run, self.furthest if self.frame else -math.inf
        if run.stop is not None and run.stop > run.start:
            return run.start, max(run.stop, furthest)
        doublings = math.ceil(math.log2(max(furthest - run.start, ENDLESS_SPAN) / ENDLESS_SPAN))
        return run.start, run.start + ENDLESS_SPAN * 2.0**doublings

    @property
    def pace(self) -> float:
        """The model's time per second."""
        run = self.document.model.run
        span = ENDLESS_SPAN if run.stop is None or run.stop <= run.start else run.stop - run.start
        return self._speed * span / WATCHABLE_SECONDS

    def set_speed(self, speed: float) -> None:
        """At 1 a whole run takes a watchable time, and at `math.inf` it goes flat out."""
        self._speed = speed
        if self._worker:
            self._worker.pace = self.pace

    def run(self) -> None:
        """A run that has ended starts again."""
        if self.state is RunState.ENDED:
            self.reset()
        if worker := self._ready():
            worker.set_running(True)
            self._set_state(RunState.RUNNING)

    def pause(self) -> None:
        if self._worker:
            self._worker.set_running(False)

    def start(self) -> None:
        """Makes a run that stands at its start, unless there is one."""
        if self._worker is None:
            self._worker = Worker(self.document.model, tuple(self.preparers), self._posted.emit)
            self._worker.pace, self._is_untouched, self._orders_shown = self.pace, True, -1
            self._worker.start()

    def step(self) -> None:
        """The first step shows the start."""
        if self._worker is None:
            self.start()
        elif worker := self._ready():
            worker.step()

    def step_back(self) -> None:
        self._travel(History.step_back)

    def seek(self, time: float) -> None:
        """Pauses at a time that the run has reached."""
        self._travel(methodcaller("seek", time), "seek")

    def reset(self) -> None:
        self._drop_worker()
        self.frame, self.trace, self.furthest = None, None, self.document.model.run.start
        self._clear_error()
        self._set_state(RunState.RESET)
        self.frame_changed.emit(None)

    def close(self) -> None:
        self._drop_worker()
        for worker in self._stopping:
            worker.join()

    def ask(self, function: Callable[[Simulation], Answer], callback: Callable[[Answer], object]) -> bool:
        """Calls `function` in the worker between slices, and `callback` with its result here.

        The function must only read. Returns False if there is no run; a reset drops the answer.
        """
        worker = self._worker
        if worker:
            post = self._posted.emit
            worker.order(lambda history: post(worker, partial(callback, function(history.simulation))), LOOK)
        return worker is not None

    def hold(self, is_held: bool) -> None:
        """Keeps the run from competing with the window for a moment."""
        if self._worker:
            self._worker.hold(is_held)

    def _ready(self) -> Worker | None:
        """The worker, unless the model must be mended first."""
        if self.is_behind and self.error:
            self.failed.emit(self.error)
            return None
        self._clear_error()
        self.start()
        self._is_untouched = False
        return self._worker

    def _travel(self, task: Task, kind: str = "") -> None:
        if self._worker:
            if self.state is RunState.RUNNING:
                self._worker.set_running(False)
                self._set_state(RunState.PAUSED)
            self._worker.order(task, kind)

    def _follow(self, before: Model, after: Model) -> None:
        worker = self._worker
        if worker is None:
            self._clear_error()
        elif words := described(before, after)[0]:
            is_at_start = self.frame is not None and self.frame.time == before.run.start and not self.frame.events
            if self._is_untouched or (is_at_start and self.state is not RunState.RUNNING):
                self.reset()  # so that what counts only at the start, such as contents, counts
                self._restart.start()
            else:
                worker.pace = self.pace
                self._clear_error()
                worker.edit(after)
                self.edited.emit(words)

    def _receive(self, worker: Worker, news: object) -> None:
        if worker is not self._worker:
            return
        if isinstance(news, Report):
            try:
                self._show(worker, news)
            finally:
                QTimer.singleShot(0, self, worker.drawn)  # after the painting that this has asked for
        elif isinstance(news, Refusal):
            if not described(news.model, self.document.model)[0]:
                self.is_behind = True
                self._fail(news.error)
        elif isinstance(news, ModelError):
            if worker.is_lost:
                self.reset()
            self._fail(news)
        elif callable(news):
            news()

    def _show(self, worker: Worker, report: Report) -> None:
        self.frame, self.trace, self.furthest = report.frame, report.trace, report.furthest
        self._orders_shown = report.orders
        self.frame_changed.emit(report.frame)
        if worker is self._worker and report.orders == worker.orders_given:
            stop = report.model.run.stop
            has_ended = stop is not None and (self.time >= stop or math.isclose(self.time, stop, rel_tol=1e-15))
            at_rest = RunState.ENDED if has_ended and not self.error else RunState.PAUSED
            self._set_state(RunState.RUNNING if report.is_running else at_rest)

    def _fail(self, error: ModelError) -> None:
        self.error = error
        self.failed.emit(error)

    def _clear_error(self) -> None:
        self.is_behind = False
        if self.error:
            self.error = None
            self.mended.emit()

    def _set_state(self, state: RunState) -> None:
        if state is not self.state:
            self.state = state
            self.state_changed.emit(state)

    def _drop_worker(self) -> None:
        self._restart.stop()
        self._stopping = [worker for worker in self._stopping if worker.is_alive()]
        if self._worker:
            self._worker.stop()
            self._stopping.append(self._worker)
            self._worker = None
            if not self._sweep.isActive():
                self._sweep.start()
