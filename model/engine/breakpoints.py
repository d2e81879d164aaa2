"""Stops a run at the exact instant of what the user waits for.

Breakpoints only look. They set no timer and make no event, so they change no result.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, final

from flowyard.model.document.equation_elements import EquationElement
from flowyard.model.engine.clock import NEVER, SAME_INSTANT
from flowyard.model.engine.plant import Listener, Plant
from flowyard.model.engine.rates.network import CLOSE, ENDLESS, Link
from flowyard.model.engine.recording.log import EDIT
from flowyard.model.engine.units.batch import FILLING, Vessel
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.store import Store
from flowyard.model.engine.units.unit import Unit
from flowyard.model.engine.units.wire import Wire


class Breakpoint(NamedTuple):
    kind: str  # full, empty, level, rate, belt_stops, down, material or time
    uid: int = 0  # of an element or connection
    value: float = 0.0  # a level or a time
    material: str = ""


class Hit(NamedTuple):
    breakpoint: Breakpoint
    before: tuple[float, ...]  # what it watches, such as an inflow and an outflow
    after: tuple[float, ...]


Reader = Callable[[int], tuple[float, ...]]  # an equation's value, inflow and outflow, by uid; or nothing


class Lookout:
    """Watches for one breakpoint. By default, for any change in what it reads."""

    def __init__(self, breakpoint: Breakpoint, read: Callable[[], tuple[float, ...]]) -> None:
        self.breakpoint = breakpoint
        self.read = read
        self.seen = read()
        self.number = 0  # its place among all

    def look(self) -> Hit | None:
        before, self.seen = self.seen, self.read()
        return Hit(self.breakpoint, before, self.seen) if self.is_hit(before) else None

    def is_hit(self, before: tuple[float, ...]) -> bool:
        return before != self.seen and any(
            abs(old - new) > abs(old) * CLOSE for old, new in zip(before, self.seen, strict=False)
        )

    def due(self, until: float) -> float:
        """When it will be hit if no event comes first. Rounding may not put that just after `until`."""
        return NEVER


@final
class Onset(Lookout):
    """It reads 1 while something holds, and is hit as that begins."""

    def is_hit(self, before: tuple[float, ...]) -> bool:
        return self.seen[0] > before[0]


class Mark(Lookout):
    """It reads a quantity and its slope, and is hit when that comes to a mark or jumps across it."""

    def __init__(
        self, plant: Plant, breakpoint: Breakpoint, read: Callable[[], tuple[float, ...]], mark: float
    ) -> None:
        super().__init__(breakpoint, read)
        self.clock = plant.clock
        self.mark = mark
        self.since = plant.clock.now

    def is_hit(self, before: tuple[float, ...]) -> bool:
        now, (start, slope) = self.clock.now, before
        drifted, self.since = start + slope * (now - self.since), now
        first, second, third = self.side(start, slope), self.side(drifted, slope), self.side(self.seen[0], slope)
        return (first != 0 and second != first) or (second != 0 and third != second)

    def due(self, until: float) -> float:
        level, slope = self.seen
        if self.side(level, slope) * slope >= 0.0:
            return NEVER
        due = self.since + (self.mark - level) / slope
        return until if until < due and abs(slope) * (due - until) <= self._blur(slope, until) else due

    def side(self, level: float, slope: float) -> int:
        blur = self._blur(slope, self.clock.now)
        return 1 if level > self.mark + blur else -1 if level < self.mark - blur else 0

    def _blur(self, slope: float, time: float) -> float:
        return (abs(self.mark) + abs(slope) * time) * SAME_INSTANT * 4.0


@final
class Brim(Mark):
    """A store's capacity, which may move. It is hit from below only."""

    def __init__(self, store: Store, breakpoint: Breakpoint) -> None:
        super().__init__(store.plant, breakpoint, lambda: (store.level(), store.slope), min(store.capacity, ENDLESS))
        self.store = store

    def due(self, until: float) -> float:
        return NEVER  # it fills by an event of its own

    def is_hit(self, before: tuple[float, ...]) -> bool:
        start, slope = before
        drifted, self.since = start + slope * (self.clock.now - self.since), self.clock.now
        had_room = min(self.side(start, slope), self.side(drifted, slope)) < 0
        self.mark = min(self.store.capacity, ENDLESS)
        return had_room and self.side(self.seen[0], slope) >= 0


@final
class Vigil(Listener):
    """It looks afresh whenever the run goes on, so it does not matter where the run has been meanwhile."""

    def __init__(self, plant: Plant, wanted: Callable[[], Iterable[Breakpoint]], equations: Reader) -> None:
        self.plant = plant
        self.wanted = wanted
        self.equations = equations
        self.lookouts: list[Lookout] = []
        self.by_unit: dict[Unit, list[Lookout]] = {}  # these see nothing new until that unit changes
        self.constant: list[Lookout] = []  # those at equations, which look at every instant
        self.stirred: list[Lookout] = []  # by the present instant
        self.dues: dict[Lookout, float] = {}
        self.found: list[Hit] = []
        self.until = NEVER
        plant.listeners.append(self)

    def hits(self) -> list[Hit]:
        """Those at which the run is paused."""
        if not self.plant.is_paused:
            return []
        self._look(self.lookouts)  # it may have paused between two events
        return list(self.found)

    def resuming(self, until: float) -> None:
        self._forget()
        plant, self.until, self.plant.pause_at = self.plant, until, NEVER
        for breakpoint in self.wanted():
            lookout = _lookout(plant, breakpoint, self.equations)
            if lookout is None:
                continue
            lookout.number = len(self.lookouts)
            self.lookouts.append(lookout)
            part = plant.parts.get(breakpoint.uid)
            unit = part.link.tail.side.unit if isinstance(part, Wire) else part
            if isinstance(plant.model.by_uid.get(breakpoint.uid), EquationElement):
                self.constant.append(lookout)
            elif isinstance(unit, Unit):
                self.by_unit.setdefault(unit, []).append(lookout)
        self._plan(self.lookouts)

    def hear(self, what: int, channel: int, value: float) -> None:
        if what == EDIT:  # the user knows
            self._forget()

    def booked(self, units: list[Unit]) -> None:
        if self.by_unit:
            self.stirred = [lookout for unit in units for lookout in self.by_unit.get(unit, [])]

    def settled(self) -> None:
        if self.lookouts:
            now = self.plant.clock.now
            is_due = self.plant.pause_at <= now + now * CLOSE
            lookouts = self.lookouts if is_due else sorted(self.stirred + self.constant, key=_number)
            self._look(lookouts)
            self._plan(lookouts)
            if self.found:
                self.plant.is_paused = True

    def _forget(self) -> None:
        self.lookouts, self.by_unit, self.constant, self.stirred, self.dues, self.found = [], {}, [], [], {}, []

    def _look(self, lookouts: list[Lookout]) -> None:
        for lookout in lookouts:
            hit = lookout.look()
            if hit is not None:
                self.found.append(hit)

    def _plan(self, lookouts: list[Lookout]) -> None:
        """The others are due when they were."""
        plant, is_put_off = self.plant, False
        for lookout in lookouts:
            due = lookout.due(self.until)
            is_put_off = is_put_off or due > self.dues.get(lookout, NEVER) == plant.pause_at
            self.dues[lookout], plant.pause_at = due, min(due, plant.pause_at)
        if is_put_off:
            plant.pause_at = min(self.dues.values())


def _number(lookout: Lookout) -> int:
    return lookout.number


def _lookout(plant: Plant, breakpoint: Breakpoint, equations: Reader) -> Lookout | None:
    """None if what it watches is not in the model now."""
    kind, uid, clock = breakpoint.kind, breakpoint.uid, plant.clock
    if kind == "time":
        return Mark(plant, breakpoint, lambda: (clock.now, 1.0), breakpoint.value - clock.start)
    if equations(uid):
        if kind == "rate":
            return Lookout(breakpoint, lambda: equations(uid)[1:])
        return Mark(plant, breakpoint, lambda: (equations(uid)[0], 0.0), breakpoint.value)
    part, wire = plant.parts.get(uid), plant.wires.get(uid)
    if isinstance(part, Unit):
        return _at_unit(part, breakpoint)
    if wire is None:
        return None
    link = wire.link
    return Lookout(breakpoint, lambda: (link.rate,)) if kind == "rate" else _arrival(plant, breakpoint, [link])


def _at_unit(unit: Unit, breakpoint: Breakpoint) -> Lookout:
    kind = breakpoint.kind
    if kind == "rate":
        return Lookout(breakpoint, lambda: (unit.inflow, unit.outflow))
    if kind == "material":
        return _arrival(unit.plant, breakpoint, unit.intake or unit.output)
    if kind in ("level", "empty"):
        return Mark(unit.plant, breakpoint, lambda: (unit.level(), unit.level_slope()), breakpoint.value)
    if kind == "full" and isinstance(unit, Store):
        return Brim(unit, breakpoint)
    if kind == "full":
        return Onset(breakpoint, lambda: (float(isinstance(unit, Vessel) and unit.phase != FILLING),))
    if kind == "down":
        return Onset(breakpoint, lambda: (float(unit.failed > 0),))
    return Onset(breakpoint, lambda: (float(isinstance(unit, Belt) and (unit.speed == 0.0 or unit.is_inching)),))


def _arrival(plant: Plant, breakpoint: Breakpoint, links: list[Link]) -> Lookout:
    def read() -> tuple[float, ...]:
        material = plant.materials.numbers.get(breakpoint.material, -1)
        return (float(material >= 0 and any(link.rate * link.mix.share(material) > 0.0 for link in links)),)

    return Onset(breakpoint, read)
