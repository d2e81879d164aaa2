"""What all running elements share: their sides, their accounts and their state."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast

from librt.vecs import vec
from mypy_extensions import trait

from flowyard.model.document.element import Element
from flowyard.model.document.record import Record, properties
from flowyard.model.document.values import Number
from flowyard.model.engine.clock import Timer
from flowyard.model.engine.mix import Amounts
from flowyard.model.engine.rates.network import Link, Side, join
from flowyard.model.engine.recording.log import STATE
from flowyard.model.engine.units.timesheet import Timesheet
from flowyard.model.errors import ModelError
from flowyard.model.frame import ElementView, State

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant
    from flowyard.model.engine.units.wire import Wire

STATES: Final = (State.RUNNING, State.STARVED, State.BLOCKED, State.DOWN, State.IDLE)
RUNNING: Final = 0
STARVED: Final = 1
BLOCKED: Final = 2
DOWN: Final = 3
IDLE: Final = 4


@trait
class Settable:
    def set(self, key: str, value: object) -> None:
        """Changes a live property now. The value has been checked, and is no equation."""
        raise NotImplementedError


class Watcher(Timer):
    def update(self) -> None:
        """Called whenever the rates of the watched unit may have changed."""

    def jumped(self, before: float) -> None:
        """Called when its level has changed at a stroke."""


class Unit(Timer, Settable):
    def __init__(self, plant: Plant, element: Element) -> None:
        super().__init__()
        self.plant = plant
        self.element = element
        self.name = element.name
        self.channel = plant.new_channel(element.uid)
        self.sides: list[Side] = []
        self.intake: list[Link] = []
        self.output: list[Link] = []
        self.past_links: list[Link] = []  # removed in mid-run, but still counted
        self.watchers: list[Watcher] = []
        self.touched = False
        self.policy = "priority"
        self.inflow = 0.0
        self.outflow = 0.0
        self.failed = 0  # how many of its failures are down
        self.halted = 0  # how many other controls hold it: a calendar, a band
        self.timesheet = Timesheet(plant.clock.now)
        self.state = -1
        self.state_since = plant.clock.now
        self.state_times: Final = vec[float]([0.0] * len(STATES))
        self.inlet = Side(self, False)
        self.outlet = Side(self, True)
        self.pair(self.inlet, self.outlet)

    def pair(self, inlet: Side, outlet: Side) -> None:
        """Makes two sides the ends of something that stores nothing, until either is set free."""
        inlet.fed_by(outlet)
        outlet.fed_by(inlet)
        inlet.hub = outlet
        self.sides += [inlet, outlet]

    def passage(self) -> tuple[Side, Side]:
        """A further inlet and outlet, for a unit that is made of several parts."""
        inlet, outlet = Side(self, False), Side(self, True)
        self.pair(inlet, outlet)
        return inlet, outlet

    def configure(self, element: Element, before: Element | None) -> None:
        """Takes on the live properties that differ from before. The others are read by `wire`."""
        self.element, self.name = element, element.name
        apply_changes(self, element, before)

    def wire(self, incoming: list[Wire], outgoing: list[Wire]) -> None:
        """Attaches its links to its sides, which have no ports when this is called."""
        for wire in incoming:
            self.inlet.attach(wire.link.head)
        for wire in outgoing:
            self.outlet.attach(wire.link.tail)

    def set_policy(self, policy: object, side: Side | None = None) -> None:
        """`wire` takes it on, unless it only changes how one side, outside any knot, shares among its branches."""
        if policy == self.policy:
            return
        plant, self.policy = self.plant, cast(str, policy)
        if plant.is_unwired or side is None or side.knotted or side.separates or policy == "separate":
            plant.is_unwired = True
            return
        side.set_policy(self.policy)
        plant.rearranged[side] = None
        for port in side.ports:
            wire = plant.wire_of(port.link)
            port.rank = wire.split_priority if side.outgoing else wire.merge_priority

    def start(self) -> None:
        """Called once, when equations can be read."""

    def refresh(self) -> None:
        """Tells the solver its limits, after its settings or stoppages have changed."""

    def check(self) -> None:
        """Raises if its settings contradict each other, once all changes of an instant are in."""

    def retire(self) -> None:
        """Called when it is removed in mid-run."""

    def fault(self, key: str, cause: str) -> ModelError:
        return self.plant.error(ModelError(f"{self.name}: {cause}", self.name, key))

    def is_present(self) -> bool:
        return self.plant.units.get(self.name) is self

    def rate_at(self, rating: float) -> None:
        """Takes note of the limit against which its OEE is measured."""
        if rating != self.timesheet.rating:
            self.timesheet.set_rating(rating, self.passed())

    def passed(self) -> float:
        """All of its throughput so far."""
        return self.moved(not self.element.inlets).total()

    def is_stopped(self) -> bool:
        return self.failed > 0 or self.halted > 0

    def waits_for_room(self) -> bool:
        """Whether it holds itself still because downstream takes too little."""
        return False

    def is_working(self) -> bool:
        return self.inflow > 0.0 or self.outflow > 0.0

    def throughput(self) -> float:
        """The rate that its limit applies to."""
        return self.inflow if self.intake else self.outflow

    def level(self) -> float:
        return 0.0

    def level_slope(self) -> float:
        return 0.0

    def contents(self) -> Amounts:
        return Amounts()

    def book(self, now: float) -> None:
        """Takes on the solved rates."""
        inflow = outflow = 0.0
        for link in self.intake:
            inflow += link.rate
        for link in self.output:
            outflow += link.rate
        self.inflow, self.outflow = inflow, outflow
        self.follow_rates(now)
        state = DOWN if self.failed and self.timesheet.is_on_shift else IDLE if self.halted else self.working_state()
        if state != self.state:
            if self.state >= 0:
                self.state_times[self.state] += now - self.state_since
            self.state, self.state_since = state, now
            log = self.plant.log
            if log is not None:
                log.add(now, self.channel, STATE, float(state))
        for watcher in self.watchers:
            watcher.update()

    def follow_rates(self, now: float) -> None:
        """Plans its next event from the new rates."""

    def working_state(self) -> int:
        return RUNNING

    def time_in(self, state: int) -> float:
        return self.state_times[state] + (self.plant.clock.now - self.state_since if state == self.state else 0.0)

    def moved(self, outgoing: bool) -> Amounts:
        """All that it has sent, or received."""
        amounts = Amounts()
        past = [link for link in self.past_links if (link.tail if outgoing else link.head).side.unit is self]
        for link in (self.output if outgoing else self.intake) + past:
            link.add_moved(amounts, self.plant.clock.now)
        return amounts

    def restart_statistics(self) -> None:
        self.state_since = self.plant.clock.now
        for state in range(len(STATES)):
            self.state_times[state] = 0.0
        self.past_links = []
        self.timesheet.restart(self.plant.clock.now)

    def view(self) -> ElementView:
        return ElementView(STATES[self.state], self.inflow, self.outflow, 0.0, 0.0)


def inner_link(outlet: Side, inlet: Side, rank: float = 1.0) -> Link:
    link = join(outlet, inlet, Link())
    link.tail.rank = link.head.rank = rank
    return link


def apply_changes(part: Settable, record: Record, before: Record | None) -> None:
    """Sets each live property that differs. An equation is left to whatever samples it."""
    for key, declared in properties(type(record)).items():
        if declared.live:
            value = getattr(record, declared.name)
            is_equation = isinstance(value, str) and isinstance(declared.value, Number)
            if not is_equation and (before is None or value != getattr(before, declared.name)):
                part.set(key, value)


def quantity(value: object) -> float:
    """An equation may well ask for less than nothing, which is nothing."""
    return max(0.0, cast(float, value))
