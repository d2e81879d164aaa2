"""The running rate network, and the loop that takes it from one instant to the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Model
from flowyard.model.document.units import Unit as Dimension
from flowyard.model.engine.balancing import Balancer
from flowyard.model.engine.blending import Blender
from flowyard.model.engine.clock import NEVER, SAME_INSTANT, Clock
from flowyard.model.engine.mix import Materials
from flowyard.model.engine.rates.network import ENDLESS, Link, Side
from flowyard.model.engine.rates.solver import Solver
from flowyard.model.engine.recording.log import RATE, SHARE, Log
from flowyard.model.engine.recording.stocktaking import note_wiring
from flowyard.model.engine.units.holder import Holder
from flowyard.model.engine.units.unit import Settable, Unit
from flowyard.model.engine.units.wire import Wire, weigh
from flowyard.model.equations.expression import Expression
from flowyard.model.errors import ModelError, listing

CROWD: Final = 20_000  # this many instants must cover more than CROWD_SPAN of the run
CROWD_SPAN: Final = 2e-7


class Action:
    """Something to do once all the timers of an instant have fired. The lowest `order` goes first."""

    def __init__(self, order: int) -> None:
        self.order = order

    def perform(self) -> None:
        raise NotImplementedError


class Listener:
    def hear(self, what: int, channel: int, value: float) -> None:
        """Told of each event as it happens, before the rates follow. `what` is a kind from the log."""

    def booked(self, units: list[Unit]) -> None:
        """Told of the units whose rates or settings an instant may have changed."""

    def settled(self) -> None:
        """Told at the end of each instant."""

    def resuming(self, until: float) -> None:
        """Told each time that the clock is about to go on."""


@final
class Plant:
    def __init__(self, model: Model, record: bool) -> None:
        self.model = model
        self.clock = Clock(model.run.start)
        self.solver = Solver()
        self.materials = Materials()
        self.blender = Blender(self.solver, self.materials)
        self.balancer = Balancer(self.solver, self.blender)
        self.log = Log() if record else None
        self.formula: Callable[[float | str, str, str], Expression]  # from a source, its owner and its key
        self.settable: Callable[[Element | Connection, str], Settable]  # what sets a property that may be an equation
        self.units: dict[str, Unit] = {}  # by name
        self.wires: dict[int, Wire] = {}  # by uid
        self.parts: dict[int, Settable] = {}  # by uid
        self.retired: list[Unit] = []
        self.channels: list[int] = []  # the uid of each subject of the log
        self.listeners: list[Listener] = []
        self.events = 0
        self.counted_since = 0.0
        self.last_instant = 0.0
        self.is_paused = False  # set to end `advance` after the present instant
        self.pause_at = NEVER  # or at this reading of the clock, with no event
        # What the present instant has left to do.
        self.is_open = True
        self.is_unwired = False
        self.due: list[Action] = []
        self.rearranged: dict[Side, None] = {}
        self.unchecked: dict[Unit, None] = {}
        self.touched: list[Unit] = []
        self.leaving: list[Holder] = []
        self.crowd_start = 0.0
        self.crowd: set[int] = set()

    def new_channel(self, uid: int) -> int:
        self.channels.append(uid)
        return len(self.channels) - 1

    def wire_of(self, link: Link) -> Wire:
        return self.wires[self.channels[link.channel]]

    def touch(self, unit: Unit) -> None:
        if not unit.touched:
            unit.touched = True
            self.touched.append(unit)

    def happened(self, what: int, channel: int, value: float) -> None:
        if self.log is not None:
            self.log.add(self.clock.now, channel, what, value)
        if self.events % CROWD >= CROWD - 200:
            self.crowd.add(channel)
        for listener in self.listeners:
            listener.hear(what, channel, value)

    def error(self, fault: ModelError) -> ModelError:
        """The same fault, with the time at which it arose."""
        time = self.model.run.show(self.clock.start + self.clock.now, Dimension.TIME, 10)
        return ModelError(f"At time {time}: {fault}", fault.element, fault.key)

    def advance(self, until: float, most: int) -> bool:
        """Handles at most `most` instants, up to and at `until`. Returns whether it got there."""
        clock = self.clock
        last = until + until * SAME_INSTANT
        self.is_paused = False
        self.settle()
        for listener in self.listeners:
            listener.resuming(until)
        while (due := clock.next_due()) <= last and due <= self.pause_at + self.pause_at * SAME_INSTANT:
            if most == 0 or self.is_paused:
                return False
            most -= 1
            clock.now = max(due, self.last_instant)
            self.open_instant()
            self.settle()
            if self.events % CROWD == 0:
                self._check_crowding(until)
        if self.pause_at <= until and not self.is_paused:
            clock.now, self.pause_at, self.is_paused = max(clock.now, self.pause_at), NEVER, True
        if self.is_paused and clock.now < until:
            return False
        clock.now = max(clock.now, until)
        return True

    def open_instant(self) -> None:
        """Must come before any change. `settle` then works out what follows from them all."""
        if self.is_open:
            return
        self.is_open = True
        self.events += 1
        now = self.clock.now
        if now > self.last_instant:
            self.last_instant = now
            if self.leaving:
                for store in self.leaving:
                    store.leave_bound(now)
                self.leaving.clear()

    def settle(self) -> None:
        if not self.is_open:
            return
        self.clock.fire_due()
        if self.due:
            self._perform_due()
        if self.is_unwired or self.rearranged or self.unchecked:
            self._rearrange()
        restless = self.balancer.balance()
        if restless is not None:
            raise restless.unit.fault("policy", "no steady rates suit the mix that it separates. Put a tank before it.")
        self._book()
        self.is_open = False
        for listener in self.listeners:
            listener.settled()

    def rewire(self) -> None:
        """Builds the solver's network anew from the units and wires. Their names, not their order, decide ties."""
        units = [self.units[name] for name in sorted(self.units)]
        incoming: dict[str, list[Wire]] = {name: [] for name in self.units}
        outgoing: dict[str, list[Wire]] = {name: [] for name in self.units}
        for wire in sorted(self.wires.values(), key=_wire_order):
            outgoing[wire.connection.source].append(wire)
            incoming[wire.connection.target].append(wire)
            wire.restore()
        for unit in units:
            for side in unit.sides:
                side.ports, side.knotted, side.region = [], False, None
            unit.intake = [wire.link for wire in incoming[unit.name]]
            unit.output = [wire.link for wire in outgoing[unit.name]]
            unit.wire(incoming[unit.name], outgoing[unit.name])
            self.touch(unit)
        for wire in self.wires.values():
            wire.is_wired = True
        sides = [side for unit in units for side in unit.sides]
        self.solver.start(sides)
        self.rearranged = dict.fromkeys(sides)
        self.blender.stale = [side for side in sides if side.outgoing] if self.blender.is_needed() else []
        self.balancer.start(any(unit.policy == "stop" for unit in units))
        self.is_unwired = False
        if self.log is not None:
            note_wiring(self, self.log)

    def restart_statistics(self) -> None:
        self.counted_since = self.clock.now
        self.retired = []
        for wire in self.wires.values():
            wire.link.restart_count(self.clock.now)
        for unit in self.units.values():
            unit.restart_statistics()

    def _perform_due(self) -> None:
        for _ in range(CROWD):
            due, self.due = sorted(self.due, key=_action_order), []
            for action in due:
                action.perform()
            self.clock.fire_due()
            if not self.due:
                return
        raise self.error(ModelError("Rules keep firing each other without end."))

    def _rearrange(self) -> None:
        if self.is_unwired:
            self.rewire()
        for unit in self.unchecked:
            unit.check()
        for side in self.rearranged:
            weigh(self, side)
        self.unchecked.clear()
        self.rearranged.clear()

    def _book(self) -> None:
        now, links = self.clock.now, self.solver.touched
        for link in links:
            if link.rate >= ENDLESS:
                raise self._endless(link)
        for link in links:
            link.touched = False
            if link.rate != link.booked_rate or link.mix is not link.booked_mix:
                if self.log is not None and link.channel >= 0:
                    _record(self.log, link, now)
                link.book(now)
            self.touch(link.tail.side.unit)
            self.touch(link.head.side.unit)
        links.clear()
        for unit in self.touched:
            unit.book(now)
            unit.touched = False
        for listener in self.listeners:
            listener.booked(self.touched)
        self.touched.clear()

    def _endless(self, link: Link) -> ModelError:
        upstream = _endless_way(link.tail.side, outgoing=False)
        names = list(dict.fromkeys([*reversed(upstream), *_endless_way(link.head.side, outgoing=True)]))
        cause = f"Nothing limits the rate through {listing(names)}, so it would be infinite. Give the path a max_rate."
        return self.error(ModelError(cause, names[-1]))

    def _check_crowding(self, until: float) -> None:
        now, run = self.clock.now, self.model.run
        horizon = max(now, until if run.stop is None else min(until, run.stop - run.start))
        channels, self.crowd = self.crowd, set()
        if now - self.crowd_start <= horizon * CROWD_SPAN:
            uids = {self.channels[channel] for channel in channels if channel >= 0}
            raise self.crowding([name for name, unit in self.units.items() if unit.element.uid in uids])
        self.crowd_start = now

    def crowding(self, names: list[str]) -> ModelError:
        if not names and (repeating := [rule for rule in self.model.rules if rule.when.every]):
            busiest = min(repeating, key=lambda rule: rule.when.every or 0.0)
            names = list({self.model.resolve(target)[0].label for target in busiest.set})
        where = listing(sorted(names)) or "the rules"
        cause = (
            f"Events crowd together at {where}, and time hardly moves. Widen the gaps between their switching points."
        )
        return self.error(ModelError(cause, min(names, default="")))


def _record(log: Log, link: Link, now: float) -> None:
    if link.rate != link.booked_rate:
        log.add(now, link.channel, RATE, link.rate)
    mix, before = link.mix, link.booked_mix
    if mix is not before:
        for material in range(max(len(mix.shares), len(before.shares))):
            if mix.share(material) != before.share(material):
                log.add(now, link.channel, SHARE + material, mix.share(material))


def _endless_way(start: Side, outgoing: bool) -> list[str]:
    """The units from a side to the end of a way on which the rate is infinite."""
    way = {start: None}
    side = start
    while not side.free:
        onward = [port.far.side for port in side.feeder.ports if port.link.rate >= ENDLESS]
        if not onward or onward[0] in way or side.feeder.outgoing != outgoing:
            break
        side = onward[0]
        way[side] = None
    return [side.unit.name for side in way]


def _wire_order(wire: Wire) -> tuple[str, str, str, float]:
    connection = wire.connection
    return connection.source, connection.target, connection.label, connection.offset or 0.0


def _action_order(action: Action) -> int:
    return action.order
