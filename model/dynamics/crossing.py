"""A flow that starts or ends at a tank, as the rate network sees it."""

from collections.abc import Iterator
from typing import Final, final

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import Flow
from flowyard.model.document.model import Model
from flowyard.model.document.rate_elements import Tank
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.rates.network import CLOSE, INF, Port, Side
from flowyard.model.engine.units.unit import BLOCKED, IDLE, RUNNING, STARVED, Unit, quantity
from flowyard.model.engine.units.wire import Wire


@final
class Crossing(Unit):
    """It has a way forwards and a way back. Each is a valve between two tanks, or else a sink or a source."""

    def __init__(self, plant: Plant, element: Element) -> None:
        super().__init__(plant, element)
        back = self.passage()
        self.back_inlet: Final = back[0]
        self.back_outlet: Final = back[1]
        self.priority = 1.0
        self.starts_at_tank = False
        self.ends_at_tank = False
        self.asked_in = 0.0  # the rates that its equations give, at its start and its end
        self.asked_out = 0.0
        self.rate_in = 0.0  # the rates that the tanks allow
        self.rate_out = 0.0
        self.since = plant.clock.now
        self.moved_in = 0.0  # up to `since`, and not yet collected
        self.moved_out = 0.0

    def set(self, key: str, value: object) -> None:
        """Its rates come through `ask`."""
        if key == "priority" and value != self.priority:
            self.priority = quantity(value)
            for port in self._rank():
                self.plant.rearranged[port.side] = None

    def wire(self, incoming: list[Wire], outgoing: list[Wire]) -> None:
        for wire in incoming:
            (self.inlet if wire.connection.uid > 0 else self.back_inlet).attach(wire.link.head)
        for wire in outgoing:
            (self.outlet if wire.connection.uid > 0 else self.back_outlet).attach(wire.link.tail)
        self._rank()
        self.starts_at_tank, self.ends_at_tank = bool(self.inlet.ports), bool(self.outlet.ports)
        for side in self.sides:
            side.limit_key = "rate"
        self.refresh()

    def ask(self, rate_in: float, rate_out: float) -> None:
        if rate_in != self.asked_in or rate_out != self.asked_out:
            self.asked_in, self.asked_out = rate_in, rate_out
            self.refresh()

    def refresh(self) -> None:
        self._open(self.inlet, self.outlet, max(self.asked_in, 0.0), max(self.asked_out, 0.0))
        self._open(self.back_inlet, self.back_outlet, max(-self.asked_out, 0.0), max(-self.asked_in, 0.0))
        self.plant.touch(self)

    def follow_rates(self, now: float) -> None:
        rate_in = self.inlet.rate() - self.back_outlet.rate()
        rate_out = self.outlet.rate() - self.back_inlet.rate()
        if not self.starts_at_tank:
            rate_in = self.asked_in * (rate_out / self.asked_out if self.asked_out else 1.0)
        if not self.ends_at_tank:
            rate_out = self.asked_out * (rate_in / self.asked_in if self.asked_in else 1.0)
        if rate_in != self.rate_in or rate_out != self.rate_out:
            self.moved_in, self.moved_out = self.pending()
            self.since, self.rate_in, self.rate_out = now, rate_in, rate_out
        self.inflow, self.outflow = max(rate_in, -rate_out, 0.0), max(rate_out, -rate_in, 0.0)

    def pending(self) -> tuple[float, float]:
        """What has passed its start and its end since it was last collected."""
        elapsed = self.plant.clock.now - self.since
        return self.moved_in + self.rate_in * elapsed, self.moved_out + self.rate_out * elapsed

    def collect(self) -> tuple[float, float]:
        moved = self.pending()
        self.moved_in, self.moved_out, self.since = 0.0, 0.0, self.plant.clock.now
        return moved

    def working_state(self) -> int:
        if abs(self.rate_in) >= abs(self.asked_in) * (1.0 - CLOSE):
            return RUNNING if self.rate_in or self.rate_out else IDLE
        inlet = self.inlet if self.asked_in > 0.0 else self.back_inlet
        return STARVED if inlet.ports and inlet.available() <= inlet.rate() * (1.0 + CLOSE) else BLOCKED

    def _rank(self) -> list[Port]:
        """Gives its priority to its ports at the tanks, and returns them."""
        ports = [port.far for side in self.sides for port in side.ports]
        for port in ports:
            port.rank = self.priority
        return ports

    def _open(self, inlet: Side, outlet: Side, taken: float, given: float) -> None:
        plant, flow = self.plant, self.element
        assert isinstance(flow, Flow)
        solver = plant.solver
        joins_tanks = self.starts_at_tank and self.ends_at_tank
        carries = joins_tanks and (taken > 0.0) == (given > 0.0)
        solver.set_free(inlet, not carries)
        solver.set_free(outlet, not carries)
        solver.set_limit(inlet, taken)
        solver.set_limit(outlet, INF if carries else given)
        if carries:
            plant.blender.give(outlet, None)
            if taken > 0.0:
                solver.set_gain(outlet, given / taken)
                solver.set_gain(inlet, taken / given)
        elif outlet.ports and given > 0.0:
            mix = plant.materials.mix(flow.mix)
            if outlet.mix is None or not outlet.mix.alike(mix):
                plant.blender.give(outlet, mix)


def crosses(model: Model, flow: Element) -> bool:
    connections = model.incoming[flow.name] + model.outgoing[flow.name]
    return any(isinstance(model.by_name[end], Tank) for c in connections for end in (c.source, c.target))


def ways_back(model: Model) -> Iterator[Connection]:
    """A twin for each connection between a tank and a flow that may run backwards. Its uid is the negative."""
    for connection in model.connections:
        source, target = model.by_name[connection.source], model.by_name[connection.target]
        flow, other = (source, target) if isinstance(source, Flow) else (target, source)
        if isinstance(other, Tank) and isinstance(flow, Flow) and not flow.positive_only:
            yield Connection(connection.target, connection.source, uid=-connection.uid)
