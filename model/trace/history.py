"""Going back in time. Runs are deterministic, so the past is a checkpoint, and a replay with a journal of the edits."""

import math
import sys
from bisect import bisect_left
from collections.abc import Callable
from operator import methodcaller
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, NamedTuple

from flowyard.model.document.model import Model
from flowyard.model.engine.clock import NEVER, SAME_INSTANT
from flowyard.model.engine.recording.stocktaking import restated
from flowyard.model.errors import ModelError
from flowyard.model.results.repeating import Change
from flowyard.model.simulation import Simulation
from flowyard.model.trace.checkpoint import RUNNING_PACKAGES, Checkpoint, Copier

if TYPE_CHECKING:
    from flowyard.model.trace.trace import Trace

ALL = sys.maxsize
SLICE_SECONDS = 0.0015
LEAST_GAP_SECONDS = 0.04
SEEKING_SPACING = 2.0  # where the user has been once, the next seek is shorter
MOST_BYTES = 200_000_000
MOST_CHECKPOINTS = 400


class Moment(NamedTuple):
    events: int
    now: float  # since the start


class Entry(NamedTuple):
    moment: Moment
    change: Change


class Mark(NamedTuple):
    moment: Moment
    checkpoint: Checkpoint
    rows: int  # of the log


class History:
    """Drives a simulation so that it can go back. From here on, run it and change it only through this.

    After going back, running on repeats the edits that were made. A new edit drops the future.
    A ModelError leaves the run as it was just before the event that failed.
    """

    def __init__(self, simulation: Simulation) -> None:
        simulation.plant.settle()
        simulation.catch_up_ranking()
        self.simulation = simulation
        self.spacing = 5.0  # how many times the cost of a checkpoint is spent on running between two
        self.most_bytes = MOST_BYTES
        self.is_abandoned: Callable[[], bool] = lambda: False  # asked between the slices of a seek
        self.is_seeking = False
        self.edition = 0  # rises when a future is dropped
        self._plant, self._copier = simulation.plant, Copier(simulation)
        self._journal: list[Entry] = []
        self._marks: list[Mark] = []
        self._furthest = self.moment
        self._whole_trace: Trace | None = None  # kept while the run is in its past
        self._slice = 1  # events
        self._cost = self._worked = 0.0  # seconds
        self.checkpoint()

    @property
    def moment(self) -> Moment:
        return Moment(self._plant.events, self._plant.clock.now)

    @property
    def time(self) -> float:
        return self.simulation.time

    @property
    def furthest(self) -> float:
        """The latest time that the run has reached."""
        return self._plant.clock.start + self._furthest.now

    @property
    def size(self) -> int:
        """Of all checkpoints, roughly, in bytes."""
        return sum(mark.checkpoint.size for mark in self._marks)

    def trace(self) -> "Trace":
        """All of the run so far, with what lies ahead after going back."""
        from flowyard.model.trace.trace import Trace

        return self._whole_trace or Trace(self.simulation, self.edition)

    def run_until(self, time: float) -> None:
        while not self.advance(time):
            pass

    def advance(self, until: float) -> bool:
        """Goes toward a time for about a millisecond. Returns whether it got there."""
        return self._guarded(Moment(ALL, max(until - self._plant.clock.start, self._plant.clock.now)))

    def step(self) -> None:
        """Goes to the next event, or to the stop."""
        plant, stop, entry = self._plant, self.simulation.model.run.stop, self._next_entry()
        due = entry.moment.now if entry and entry.moment.events == plant.events else plant.clock.next_due()
        due = min(due, NEVER if stop is None else stop - plant.clock.start)
        if due < NEVER:
            self._guarded(Moment(plant.events + 1, max(due, plant.clock.now)))

    def step_back(self) -> None:
        """Goes to the latest event before the present."""
        plant = self._plant
        first, (events, now) = self._marks[0].moment, self.moment
        latest = events - (now <= plant.last_instant)
        for goal in range(max(latest, first.events), first.events - 1, -1):
            if not self._seek(Moment(goal, now)):
                return
            if plant.events <= latest:  # not so if a handler has made an event of its own
                break
        plant.clock.now = max(plant.last_instant, first.now)

    def seek(self, time: float) -> None:
        """Goes to a time that the run has reached, after all the events of that instant."""
        clock, furthest = self._plant.clock, self._furthest
        now = min(max(time - clock.start, self._marks[0].moment.now), furthest.now)
        is_there = self._seek(Moment(furthest.events, now))
        if is_there and now < clock.next_due() <= furthest.now and clock.start + clock.next_due() <= time:
            self._seek(Moment(furthest.events, clock.next_due()))  # a late start had rounded it away

    def set(self, target: str, value: object) -> None:
        self.change(methodcaller("set", target, value))

    def edit(self, model: Model, by_name: bool = True) -> None:
        if self._whole_trace:  # before the future is dropped for nothing
            self.simulation.check_edit(model)
        self.change(methodcaller("edit", model, by_name))

    def change(self, change: Change) -> None:
        """Calls `change(simulation)` now, and again whenever the run comes by here. It counts as an event."""
        self.drop_future()
        before = self.moment
        try:
            self._perform(change)
        except ModelError:
            self._fall_back(before)
            raise
        self._journal.append(Entry(before, change))
        self._furthest = self.moment

    def checkpoint(self) -> None:
        """Keeps the present state. This happens by itself often enough for a seek to be quick."""
        began, log, moment = thread_time(), self._plant.log, self.moment
        place = bisect_left(self._marks, moment.events, key=lambda mark: mark.moment.events)
        if place == len(self._marks) or self._marks[place].moment.events != moment.events:
            self._marks.insert(place, Mark(moment, self._copier.checkpoint(), log.position if log else 0))
            self._thin_out()
            self._cost = thread_time() - began
        self._worked = 0.0

    def _guarded(self, goal: Moment) -> bool:
        try:
            return self._go(goal)
        except ModelError:
            self._fall_back(Moment(self._plant.events - 1, self._plant.clock.now))
            raise

    def _go(self, goal: Moment) -> bool:
        """One slice of the way."""
        plant, entry, began, cpu_before = self._plant, self._next_entry(), perf_counter(), thread_time()
        if entry and (entry.moment.events >= goal.events or entry.moment.now > goal.now + goal.now * SAME_INSTANT):
            entry = None
        stage = entry.moment if entry else goal
        events, most = plant.events, max(0, min(stage.events - plant.events, self._slice))
        arrived = plant.advance(stage.now, most) or plant.events >= stage.events
        spent = perf_counter() - began + 1e-9
        if plant.events - events >= self._slice or spent > 2.0 * SLICE_SECONDS:
            self._slice = max(1, min(2 * self._slice, int((plant.events - events) * SLICE_SECONDS / spent)))
        if self.simulation.on.call():
            plant.settle()
            plant.is_paused, arrived = False, plant.events >= stage.events
        if entry and arrived and not plant.is_paused:
            plant.clock.now = entry.moment.now
            self._perform(entry.change)
        if self.moment >= self._furthest:
            self._furthest, self._whole_trace = self.moment, None
        if plant.events > events:
            self._worked += thread_time() - cpu_before  # as a checkpoint is timed, or a busy machine makes more
            spacing = min(self.spacing, SEEKING_SPACING) if self.is_seeking else self.spacing
            if self._worked > max(self._cost * spacing, LEAST_GAP_SECONDS):
                self.checkpoint()
        return arrived and not entry

    def _seek(self, goal: Moment) -> bool:
        plant = self._plant
        if plant.log is not None and self._whole_trace is None:
            self._whole_trace = self.trace()
        mark = next(m for m in reversed(self._marks) if m.moment.events <= goal.events and m.moment.now <= goal.now)
        if plant.is_open or not (mark.moment <= self.moment <= goal and plant.clock.now <= goal.now):
            self._restore(mark)
        self.is_seeking = True
        try:
            while not self._go(goal):
                if self.is_abandoned():
                    return False
        finally:
            self.is_seeking = plant.is_paused = False
        plant.clock.now = max(plant.clock.now, goal.now)
        if self.moment >= self._furthest:
            self._whole_trace = None
        return True

    def _restore(self, mark: Mark) -> None:
        plant = self._plant
        observers = [each for each in plant.listeners if not type(each).__module__.startswith(RUNNING_PACKAGES)]
        mark.checkpoint.restore()
        plant.listeners[:] = [each for each in plant.listeners if type(each).__module__.startswith(RUNNING_PACKAGES)]
        plant.listeners += observers
        plant.solver.memory.forget()
        plant.pause_at, self._worked = NEVER, 0.0
        if plant.log is not None:
            plant.log.position = mark.rows

    def _fall_back(self, moment: Moment) -> None:
        """Undoes an instant that has failed halfway."""
        self._restore(next(mark for mark in reversed(self._marks) if mark.moment <= moment))
        self._furthest = Moment(ALL, NEVER)
        self._seek(moment)
        self.drop_future()

    def _perform(self, change: Change) -> None:
        self._plant.open_instant()
        change(self.simulation)
        self._plant.settle()

    def _next_entry(self) -> Entry | None:
        place = bisect_left(self._journal, self._plant.events, key=lambda entry: entry.moment.events)
        return self._journal[place] if place < len(self._journal) else None

    def drop_future(self) -> None:
        """Forgets what lies ahead after going back, with the edits that were made there."""
        plant, moment, recorder = self._plant, self.moment, self.simulation.system.recorder
        if moment < self._furthest:
            self._journal = [entry for entry in self._journal if entry.moment.events < moment.events]
            self._marks = [mark for mark in self._marks if mark.moment <= moment]
            if plant.log is not None and plant.log.cut_back(plant.clock.now, len(plant.channels)):
                plant.log.take_restated(restated(plant))
            if recorder.length < recorder.table.length():
                recorder.table.cut_back(recorder.length)
            self._furthest, self._whole_trace = moment, None
            self.edition += 1

    def _thin_out(self) -> None:
        """Drops the checkpoints that leave the smallest gaps, but fewer of those near the present."""
        marks, present = self._marks, self._plant.events
        reach = 0.2 * marks[-1].moment.events + 1.0

        def loss(at: int) -> float:
            gap = marks[at + 1].moment.events - marks[at - 1].moment.events
            return gap / math.sqrt(reach + abs(marks[at].moment.events - present))

        while len(marks) > 2 and (len(marks) > MOST_CHECKPOINTS or self.size > self.most_bytes):
            del marks[min(range(1, len(marks) - 1), key=loss)]
