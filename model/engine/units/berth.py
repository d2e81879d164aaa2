"""A berth: a source or sink that is open while it serves a parcel."""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING, Any, Final, cast, final

from librt.vecs import append, vec

from flowyard.model.document.element import Element
from flowyard.model.document.rate_elements import Berth
from flowyard.model.engine.clock import NEVER, SAME_INSTANT
from flowyard.model.engine.controls.triggers import Trigger
from flowyard.model.engine.recording.log import ARRIVED, BERTHED, LEFT, READY
from flowyard.model.engine.units.passing import Gate
from flowyard.model.engine.units.tasks import Draw, Task, Turn
from flowyard.model.engine.units.unit import STATES
from flowyard.model.frame import ElementView, LayerView

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant

LONGEST_QUEUE: Final = 1_000_000


@final
class Tally:
    """The mean and the greatest of some times."""

    def __init__(self) -> None:
        self.count = 0
        self.total = 0.0
        self.greatest = 0.0

    def add(self, time: float) -> None:
        self.count += 1
        self.total += time
        self.greatest = max(self.greatest, time)

    def mean(self) -> float:
        return self.total / self.count if self.count else 0.0


@final
class Headcount:
    """A number of parcels, through time."""

    def __init__(self, count: int, now: float) -> None:
        self.count = count
        self.greatest = count
        self.since = now
        self.area = 0.0

    def change(self, by: int, now: float) -> None:
        if now > self.since:  # one that passes straight through does not count
            self.greatest = max(self.greatest, self.count)
        self.area, self.since = self.integral(now), now
        self.count += by

    def integral(self, now: float) -> float:
        return self.area + self.count * (now - self.since)


@final
class Quay(Gate):
    def __init__(self, plant: Plant, element: Berth) -> None:
        super().__init__(plant, element)
        now = plant.clock.now
        self.open = False
        self.interval = Draw(self, "interval")
        self.amount = Draw(self, "amount")
        self.setup_time = Draw(self, "setup_time")
        self.alarm = Trigger(plant, None, Turn(self))  # for the next arrival
        self.next_by_interval = NEVER
        self.timetable: list[tuple[float, float]] = []  # by time, on the run's own clock
        self.next_in_timetable = 0
        self.admitted_until = -NEVER
        self.line = vec[float]()  # the time of arrival and the load of each that waits, from `first` on
        self.first = 0
        self.task = Task(self)  # the setup, and then the transfer
        self.arrived = 0.0  # of the parcel at the berth
        self.load = 0.0
        self.waiting = Headcount(0, now)
        self.berthed = Headcount(0, now)
        self.waits = Tally()
        self.turnarounds = Tally()

    def put_back(self, vector: Any) -> None:
        self.line = vector

    def configure(self, element: Element, before: Element | None) -> None:
        """A new interval counts from the next arrival."""
        super().configure(element, before)
        berth, clock = cast(Berth, element), self.plant.clock
        if berth.interval is None or self.next_by_interval == NEVER:
            self.next_by_interval = NEVER if berth.interval is None else clock.now
        if before is None or berth.timetable != cast(Berth, before).timetable:
            self.timetable = sorted([(time - clock.start, load) for time, load in berth.timetable], key=_time)
            past = clock.now * (1.0 - SAME_INSTANT)
            if self.admitted_until >= past:
                past = self.admitted_until * (1.0 + SAME_INSTANT) + 1e-300
            self.next_in_timetable = bisect_left(self.timetable, past, key=_time)
        self._await_arrival()

    def refresh(self) -> None:
        super().refresh()
        if self._can_berth():
            self.plant.due.append(self.task.turn)

    def fire(self) -> None:
        plant, now = self.plant, self.plant.clock.now
        self._admit(now)
        while self._can_berth() or (self.berthed.count and self.task.is_done):
            if not self.berthed.count:
                self._berth(now)
            elif not self.open:
                self.open = True
                self.task.begin(self.load)
                plant.happened(READY, self.channel, self.load)
            else:
                self.open = False
                self.berthed.change(-1, now)
                self.turnarounds.add(now - self.arrived)
                plant.happened(LEFT, self.channel, self.load)
        self.refresh()

    def follow_rates(self, now: float) -> None:
        self.task.set_pace(self.throughput() if self.open else 0.0 if self.is_stopped() else 1.0)

    def restart_statistics(self) -> None:
        super().restart_statistics()
        now = self.plant.clock.now
        self.waiting, self.berthed = Headcount(self.waiting.count, now), Headcount(self.berthed.count, now)
        self.waits, self.turnarounds = Tally(), Tally()

    def retire(self) -> None:
        self.task.begin(0.0)
        self.alarm.cancel()

    def view(self) -> ElementView:
        """Its level is the cargo aboard the parcel at the berth."""
        load = self.load if self.berthed.count else 0.0
        moved = min(load, self.task.done()) if self.open else 0.0
        aboard = load - moved if self.limited.outgoing else moved
        mix = self.intake[0].mix if self.intake else self.outlet.mix
        layers = (LayerView(aboard, self.plant.materials.shares(mix)),) if aboard > 0.0 and mix is not None else ()
        activity = "free" if not self.berthed.count else "setting up"
        if self.open:
            activity = "unloading" if self.limited.outgoing else "loading"
        remark = f"{activity}, {self.waiting.count} waiting" if self.waiting.count else activity
        return ElementView(STATES[self.state], self.inflow, self.outflow, aboard, load, layers, remark=remark)

    def _can_berth(self) -> bool:
        return self.waiting.count > 0 and not self.berthed.count and not self.is_stopped()

    def _berth(self, now: float) -> None:
        self.task.begin(self.setup_time.value(cast(Berth, self.element).setup_time))
        self.arrived, self.load = self.line[self.first], self.line[self.first + 1]
        self.first += 2
        if self.first * 2 >= len(self.line):
            self.line, self.first = self.line[self.first :], 0
        self.waiting.change(-1, now)
        self.berthed.change(1, now)
        self.waits.add(now - self.arrived)
        self.plant.happened(BERTHED, self.channel, now - self.arrived)

    def _admit(self, now: float) -> None:
        berth, last = cast(Berth, self.element), now + now * SAME_INSTANT
        while self._next_by_timetable() <= last:
            self._join(now, self.timetable[self.next_in_timetable][1])
            self.next_in_timetable += 1
            self.admitted_until = now
        while self.next_by_interval <= last:
            gap = self.interval.value(berth.interval or 0.0)
            self._join(now, self.amount.value(berth.amount or 0.0))
            self.next_by_interval += gap
        self._await_arrival()

    def _join(self, now: float, load: float) -> None:
        if self.waiting.count >= LONGEST_QUEUE:
            self.plant.clock.schedule(self, now)
            cause = f"{LONGEST_QUEUE:,} parcels are waiting. Lengthen the interval, or serve them faster."
            raise self.fault("interval", cause)
        self.line = append(append(self.line, now), load)
        self.waiting.change(1, now)
        self.plant.happened(ARRIVED, self.channel, load)

    def _next_by_timetable(self) -> float:
        return self.timetable[self.next_in_timetable][0] if self.next_in_timetable < len(self.timetable) else NEVER

    def _await_arrival(self) -> None:
        self.plant.clock.schedule(self.alarm, min(self.next_by_interval, self._next_by_timetable()))


def _time(arrival: tuple[float, float]) -> float:
    return arrival[0]
