"""The thread in which one run lives, from its start to its reset."""

import math
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from flowyard.model.document.model import Model
from flowyard.model.engine.clock import NEVER
from flowyard.model.errors import ModelError
from flowyard.model.frame import Frame
from flowyard.model.simulation import Simulation
from flowyard.model.trace.changes import described
from flowyard.model.trace.history import History

if TYPE_CHECKING:
    from flowyard.model.trace.trace import Trace

Task = Callable[[History], object]
Post = Callable[["Worker", object], object]
LOOK = "look"  # the kind of an order that only reads, and so needs no new frame
FRAME_SECONDS = 1 / 36  # so that 30 a second are left when a checkpoint takes the place of a few
WORK_PER_DRAWING = 12.0  # flat out, the run gets this many times the time that a frame takes
LONGEST_WORK = 0.45  # seconds between two frames
LONGEST_DRAWING = 0.25  # seconds that the run waits for the window
LONGEST_LAG = 0.2  # seconds; a run that falls further behind its pace does not try to catch up
SPACING, SPACING_AT_LEISURE = 18.0, 6.0  # of checkpoints


class Report(NamedTuple):
    frame: Frame
    trace: "Trace"
    model: Model  # as the run has it at that moment
    furthest: float
    is_running: bool
    orders: int  # how many it has carried out


class Refusal(NamedTuple):
    model: Model
    error: ModelError


class Worker(threading.Thread):
    """Compiled code holds the interpreter's lock, so it runs in slices, and waits while a frame is drawn.

    `post(worker, news)` gets each Report, Refusal and ModelError, and each answer as a function to call.
    """

    def __init__(self, model: Model, prepare: Sequence[Callable[[Simulation], object]], post: Post) -> None:
        super().__init__(name="run", daemon=True)
        self.pace = math.inf  # of the model's time per second
        self.orders_given = 0
        self._model, self._prepare, self._post = model, prepare, post
        self._orders: deque[tuple[Task, str]] = deque()
        self._orders_done = 0
        self._signal = threading.Condition()
        self._is_let_go = threading.Event()
        self._is_let_go.set()
        self._is_running = self._is_stopped = self._is_drawing = self._has_news = False
        self._is_refusing = False  # to go on, until the model is mended
        self._due_at = self._reported_at = self._drawn_at = self._paced_at = time.perf_counter()

    def order(self, task: Task, kind: str = "") -> None:
        """Has `task(history)` called between slices. It takes the place of a waiting one of the same kind."""
        with self._signal:
            if kind and kind != LOOK and self._orders and self._orders[-1][1] == kind:
                self._orders.pop()
            elif kind != LOOK:
                self.orders_given += 1
            self._orders.append((task, kind))
            self._signal.notify()

    def set_running(self, is_running: bool) -> None:
        def switch(_: History) -> None:
            self._is_running, self._paced_at = is_running, time.perf_counter()

        self.order(switch)

    def step(self) -> None:
        self.set_running(False)
        self.order(lambda history: None if self._is_refusing else history.step())

    def edit(self, model: Model) -> None:
        def follow(history: History) -> None:
            self._is_refusing = False
            try:
                if described(history.simulation.model, model)[0]:
                    history.edit(model, by_name=False)
                else:
                    history.drop_future()
            except ModelError as error:
                self._is_refusing = True
                self._post(self, Refusal(model, error))

        self.order(follow, "edit")

    def drawn(self) -> None:
        with self._signal:
            self._is_drawing, self._drawn_at = False, time.perf_counter()
            self._signal.notify()

    def hold(self, is_held: bool) -> None:
        """Has it wait after this slice, until it is let go or LONGEST_DRAWING has passed."""
        if is_held:
            self._is_let_go.clear()
        else:
            self._is_let_go.set()

    def stop(self) -> None:
        self.hold(False)
        with self._signal:
            self._is_stopped = True
            self._signal.notify()

    def run(self) -> None:
        try:
            simulation = Simulation(self._model)
            for prepare in self._prepare:
                prepare(simulation)
            history = History(simulation)
            history.is_abandoned = self._breathe
            self._has_news = True
            while not self._breathe():
                self._turn(history)
            if log := simulation.plant.log:  # the run is full of cycles, so it may not be collected soon
                log.chunks, log.condensed = [], []
        except Exception as error:  # the run is lost, but the window and the model are not
            self._is_stopped = True
            self._post(self, error if isinstance(error, ModelError) else _internal(error))

    @property
    def is_lost(self) -> bool:
        return self._is_stopped

    def _breathe(self) -> bool:
        """Lets the window's thread in. Returns whether to stop."""
        time.sleep(0)
        if not self._is_let_go.is_set():
            self._is_let_go.wait(LONGEST_DRAWING)
            self._is_let_go.set()
        return self._is_stopped

    def _turn(self, history: History) -> None:
        try:
            if order := self._next_order():
                self._carry_out(history, *order)
            elif self._is_moving() and not self._waits_for_drawing():
                self._run_on(history)
        except ModelError as error:
            self._is_running, self._has_news = False, True
            self._post(self, error)
        if self._has_news and not self._is_drawing and (not self._orders or self._frame_is_due()):
            self._report(history)

    def _next_order(self) -> tuple[Task, str] | None:
        with self._signal:
            if not (self._orders or self._is_stopped):
                if self._waits_for_drawing():
                    self._signal.wait(LONGEST_DRAWING)
                elif not self._is_moving() and (self._is_drawing or not self._has_news):
                    self._signal.wait()
            return self._orders.popleft() if self._orders and not self._is_stopped else None

    def _carry_out(self, history: History, task: Task, kind: str) -> None:
        if kind != LOOK:
            self._orders_done += 1
            self._has_news = True
        task(history)

    def _is_moving(self) -> bool:
        return self._is_running and not self._is_refusing

    def _waits_for_drawing(self) -> bool:
        return self._is_drawing and time.perf_counter() - self._reported_at < LONGEST_DRAWING

    def _frame_is_due(self) -> bool:
        drawing = self._drawn_at - self._reported_at
        work = min(drawing * WORK_PER_DRAWING, LONGEST_WORK) if self.pace == math.inf else 0.006
        return time.perf_counter() >= max(self._due_at, self._drawn_at + work)

    def _run_on(self, history: History) -> None:
        """Works until the next frame is due, or an order comes."""
        plant, stop, pace = history.simulation.plant, history.simulation.model.run.stop, self.pace
        if pace < math.inf:
            due = max(self._due_at, time.perf_counter())
            until = history.time + pace * min(max(due - self._paced_at, 0.0), LONGEST_LAG)
            self._paced_at = due
        elif stop is None:
            until = plant.clock.start + min(2.0 * plant.clock.next_due(), 1e300)
            if plant.clock.next_due() == NEVER:  # nothing more will happen
                until, self._is_running = max(history.time, history.furthest), False
        else:
            until = stop
        until = until if stop is None else min(until, stop)
        history.spacing = SPACING if pace == math.inf else SPACING_AT_LEISURE
        while not (arrived := history.advance(until)):
            if plant.is_paused or self._breathe() or self._orders or self._frame_is_due():
                break
        if pace < math.inf and not arrived:  # the next frame makes up for the rest
            self._paced_at -= (until - history.time) / pace
        if plant.is_paused or (arrived and until == stop):
            self._is_running = False
        elif arrived:
            with self._signal:
                rest = self._due_at - time.perf_counter()
                self._signal.wait_for(lambda: self._is_stopped or self._orders, rest)
        self._has_news = self._has_news or not self._is_running or self._frame_is_due() or not self._orders

    def _report(self, history: History) -> None:
        self._has_news, self._is_drawing, self._reported_at = False, True, time.perf_counter()
        # Frames keep to a beat, so that a late one is made up for by the next.
        soonest, latest = self._reported_at + FRAME_SECONDS / 2, self._reported_at + FRAME_SECONDS
        self._due_at = min(max(self._due_at + FRAME_SECONDS, soonest), latest)
        simulation = history.simulation
        state = simulation.model, history.furthest, self._is_moving(), self._orders_done
        self._post(self, Report(simulation.frame(), history.trace(), *state))


def _internal(error: Exception) -> ModelError:
    traceback.print_exception(error)
    return ModelError(f"The run has ended through a fault in Flowyard ({error!r}). The model is unharmed.")
