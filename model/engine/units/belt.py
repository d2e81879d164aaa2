"""A conveyor belt: one speed, and portions that keep their heights."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING, Final, cast, final

from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.engine.blending import arriving
from flowyard.model.engine.clock import NEVER, SAME_INSTANT
from flowyard.model.engine.layers import Layer, Layers
from flowyard.model.engine.mix import FIRST_MATERIAL, Amounts, Mix
from flowyard.model.engine.rates.network import CLOSE, INF, Side
from flowyard.model.engine.recording.log import PORTION, SPEED
from flowyard.model.engine.units.accumulating import Stretch, stretches_of
from flowyard.model.engine.units.holder import Holder, net_rate
from flowyard.model.engine.units.passing import positive
from flowyard.model.engine.units.unit import BLOCKED, IDLE, RUNNING, STARVED, STATES, quantity
from flowyard.model.engine.units.wire import Wire
from flowyard.model.frame import ElementView, PortionView

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant

ANY_HEIGHT: Final = 1e60  # stands for no limit, and still gives no room on a belt that stands


@final
class Segment:
    """The stretch from one arrival point to the next."""

    def __init__(self, point: Side, start: float, end: float, layers: Layers) -> None:
        self.point = point
        self.start = start
        self.end = end
        self.layers = layers
        self.due = NEVER


@final
class Belt(Holder):
    def __init__(self, plant: Plant, element: Conveyor) -> None:
        super().__init__(plant, element)
        self.length = cast(float, element.length)
        self.max_speed = 0.0  # 0 if only the speed is given
        self.set_speed = -1.0  # below 0 if only the greatest is given
        self.performance = INF
        self.speed = 0.0
        self.stops = False  # rather than slows
        self.is_standing = False  # for want of room, by its policy
        self.is_inching = False
        self.segments: list[Segment] = []
        self.stretches: list[Stretch] = []  # if it accumulates, these work its segments
        self.outlet.limit_key = "speed"
        self.log_level()

    def wire(self, incoming: list[Wire], outgoing: list[Wire]) -> None:
        self.advance(self.plant.clock.now)
        portions = self.portions()
        self.stops = self.policy == "stop"
        self.is_standing = self.is_inching = False
        self.sides, self.segments, self.outlet.dependents = [self.outlet], [], []
        starts = sorted({0.0, *[wire.connection.offset or 0.0 for wire in incoming]})
        points: dict[float, Side] = {}
        for start, end in zip(starts, [*starts[1:], self.length], strict=True):
            point = points[start] = Side(self, False)
            point.hub, point.limit_key = self.outlet, "performance"
            point.fed_by(self.outlet)
            self.sides.append(point)
            self.segments.append(Segment(point, start, end, _cut(portions, start, end)))
        for wire in incoming:
            points[wire.connection.offset or 0.0].attach(wire.link.head)
        for wire in outgoing:
            self.outlet.attach(wire.link.tail)
        self.stretches = stretches_of(self) if self.policy == "accumulate" else []
        self.refresh()

    def set(self, key: str, value: object) -> None:
        self.advance(self.plant.clock.now)
        if key == "max_speed":
            self.max_speed = 0.0 if value is None else positive(self, key, value)
        elif key == "speed":
            self.set_speed = -1.0 if value is None else quantity(value)
        elif key == "performance":
            self.performance = quantity(value)
            self.rate_at(self.performance)
        elif key == "policy":
            self.set_policy(value)
        elif key == "length" and value != self.length:
            self.check_is_empty()
            self.length = positive(self, key, value)
            self.plant.is_unwired = True
        self.plant.unchecked[self] = None
        self.refresh()

    def check(self) -> None:
        element = cast(Conveyor, self.element)
        is_driven = isinstance(element.speed, str) or isinstance(element.max_speed, str)
        if self.set_speed > self.max_speed > 0.0 and not is_driven:
            raise self.fault("speed", f"speed, {self.set_speed:g}, is above max_speed, {self.max_speed:g}.")
        if self.stretches and self.performance == INF:
            raise self.fault("performance", "a belt that accumulates needs a performance.")
        if self.segments[-1].start >= self.length:
            raise self.fault("length", "length must be more than the offset of its last arrival point.")

    def full_speed(self) -> float:
        """Its speed if downstream takes all that it brings."""
        if self.is_stopped():
            return 0.0
        return self.max_speed if self.set_speed < 0.0 else min(self.set_speed, self.max_speed or INF)

    def greatest_height(self) -> float:
        top_speed = self.max_speed or self.set_speed
        return self.performance / top_speed if self.performance != INF and top_speed > 0.0 else ANY_HEIGHT

    def solved_speed(self) -> float:
        full = 0.0 if self.is_standing else self.full_speed()
        limit, rate = self.outlet.limit, self.outlet.rate()
        return full if rate >= limit * (1.0 - CLOSE) or self.stretches else full * rate / limit

    def is_slowed(self) -> bool:
        return 0.0 < self.solved_speed() < self.full_speed()

    def refresh(self) -> None:
        if not self.segments:
            return
        solver = self.plant.solver
        speed = 0.0 if self.is_standing else self.full_speed()
        greatest = self.greatest_height()
        self.plant.touch(self)
        if self.stretches:
            self.advance(self.plant.clock.now)
            for stretch in self.stretches:
                stretch.refresh(speed, greatest)
            return
        leading = self.segments[-1].layers.head
        solver.set_limit(self.outlet, leading.height * speed)
        if self.is_standing or self.is_inching:
            solver.changed(self.outlet)  # so that it is reviewed
        self.plant.blender.give(self.outlet, leading.mix)
        passing = 0.0
        for segment in self.segments:
            point = segment.point
            if point.ports:
                room = greatest - passing if greatest - passing > greatest * CLOSE else 0.0
                solver.set_limit(point, room * speed)
                solver.set_free(point, leading.height == 0.0)
                if leading.height > 0.0:
                    solver.set_gain(point, room / leading.height)
            passing = segment.layers.head.height

    def move_contents(self, elapsed: float) -> None:
        if self.stretches:
            for stretch in self.stretches:
                stretch.move(self.speed, elapsed)
            return
        run = self.speed * elapsed
        for segment in self.segments:
            segment.layers.move(run, run)

    def follow_rates(self, now: float) -> None:
        self.advance(now)
        speed = self.solved_speed()
        if speed != self.speed:
            self.speed = speed
            log = self.plant.log
            if log is not None:
                log.add(now, self.channel, SPEED, speed)
        self.set_slope(net_rate(self.inflow, self.outflow))
        due = NEVER
        if self.stretches:
            for stretch in self.stretches:
                due = min(due, stretch.follow_rates(speed, now))
            self.plant.clock.schedule(self, due)
            return
        passing: Layer | None = None
        for segment in self.segments:
            layers = segment.layers
            if speed > 0.0:
                _load(segment, passing, speed)
            segment.due = now + layers.head.size / speed if speed > 0.0 and layers.count > 1 else NEVER
            due = min(due, segment.due)
            passing = layers.head
        self.plant.clock.schedule(self, due)

    def fire(self) -> None:
        now = self.plant.clock.now
        self.advance(now)
        is_empty = True
        for stretch in self.stretches:
            stretch.fire(now)
            is_empty = is_empty and stretch.packed == 0.0
        for segment in self.segments:
            layers = segment.layers
            if segment.due <= now + now * SAME_INSTANT:
                layers.drop_head()
            is_empty = is_empty and layers.count == 1 and layers.head.height == 0.0
        if is_empty:
            self.set_level(0.0)
        self.plant.happened(PORTION, self.channel, 0.0)
        self.refresh()

    def waits_for_room(self) -> bool:
        return self.is_standing

    def is_working(self) -> bool:
        return self.speed > 0.0 and (self.held > 0.0 or self.inflow > 0.0)

    def throughput(self) -> float:
        return self.outflow

    def passed(self) -> float:
        return self.moved(True).total()

    def working_state(self) -> int:
        full = self.full_speed()
        if full == 0.0:
            return IDLE
        is_held = self.outflow < self.outlet.limit * (1.0 - CLOSE) if self.stretches else self.speed < full
        return BLOCKED if is_held else RUNNING if self.is_working() else STARVED

    def portions(self) -> list[tuple[float, float, float, Mix]]:
        """Tail end, head end, height and mix of each, the leading one first."""
        elapsed = self.plant.clock.now - self.since
        if self.stretches:
            return [portion for stretch in self.stretches[::-1] for portion in stretch.portions(self.speed, elapsed)]
        run = self.speed * elapsed
        portions = []
        for segment in reversed(self.segments):
            front = segment.end
            for size, height, mix in segment.layers.listed(run, run):
                if height > 0.0:
                    portions.append((front - size, front, height, mix))
                front -= size
        return portions

    def contents(self) -> Amounts:
        amounts = Amounts()
        for tail, head, height, mix in self.portions():
            amounts.add(mix, (head - tail) * height)
        return amounts

    def view(self) -> ElementView:
        portions, length, materials = self.portions(), self.length, self.plant.materials
        greatest = self.greatest_height()
        capacity = INF if greatest == ANY_HEIGHT else greatest * length
        scale = max([height for _, _, height, _ in portions] + [0.0 if capacity == INF else greatest])
        views = [
            PortionView(tail / length, head / length, height / scale, materials.shares(mix))
            for tail, head, height, mix in portions
        ]
        return ElementView(
            STATES[self.state], self.inflow, self.outflow, self.level(), capacity, (), tuple(views), self.speed
        )

    def check_is_empty(self) -> None:
        if self.portions():
            raise self.fault("length", "the length of a loaded belt cannot change.")


def _load(segment: Segment, passing: Layer | None, speed: float) -> None:
    layers = segment.layers
    fed = segment.point.rate() / speed
    mix = arriving(segment.point, layers.tail.mix)
    height = fed
    if passing is not None and passing.height > 0.0:
        height += passing.height
        if fed == 0.0 or mix is passing.mix:
            mix = passing.mix
        else:
            amounts = Amounts()
            amounts.add(passing.mix, passing.height)
            amounts.add(mix, fed)
            mix = amounts.mix(mix)
    layers.load(height, mix, segment.end - segment.start)


def _cut(portions: list[tuple[float, float, float, Mix]], start: float, end: float) -> Layers:
    """The layers of the stretch between two places on a belt."""
    layers = Layers(Layer(0.0, 0.0, FIRST_MATERIAL))
    front = end
    first, last = bisect_right(portions, -end, key=_minus_tail), bisect_left(portions, -start, key=_minus_head)
    for tail, head, height, mix in [*portions[first:last], (-INF, start, 0.0, FIRST_MATERIAL)]:
        for back, its_height in ((head, 0.0), (tail, height)):
            size = front - max(back, start)
            if size > (end - start) * SAME_INSTANT:
                layers.load(its_height, mix, 0.0)
                layers.tail.size += size
                front -= size
    return layers


def _minus_tail(portion: tuple[float, float, float, Mix]) -> float:
    return -portion[0]


def _minus_head(portion: tuple[float, float, float, Mix]) -> float:
    return -portion[1]
