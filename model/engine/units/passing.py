"""Units that store nothing: sources, sinks, valves, splits and merges."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast, final

from flowyard.model.document.element import Element
from flowyard.model.document.rate_elements import Split
from flowyard.model.engine.blending import arriving
from flowyard.model.engine.mix import ALIKE, FIRST_MATERIAL
from flowyard.model.engine.rates.network import CLOSE, INF, Side
from flowyard.model.engine.units.unit import BLOCKED, IDLE, RUNNING, STARVED, Unit, quantity
from flowyard.model.engine.units.wire import Wire

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant


class Gate(Unit):
    """Passes at most `max_rate`. With no inlet it is a source, and with no outlet a sink."""

    def __init__(self, plant: Plant, element: Element) -> None:
        super().__init__(plant, element)
        self.max_rate = INF
        self.open = True
        self.limited = self.inlet if element.inlets else self.outlet
        self.limited.limit_key = "max_rate"
        if not (element.inlets and element.outlets):
            self.inlet.free = self.outlet.free = True

    def set(self, key: str, value: object) -> None:
        plant = self.plant
        if key == "max_rate":
            self.max_rate = quantity(value)
            self.rate_at(self.max_rate)
        elif key == "open":
            self.open = bool(value)
        elif key == "factor":
            factor = positive(self, key, value)
            plant.solver.set_gain(self.outlet, factor)
            plant.solver.set_gain(self.inlet, 1.0 / factor)
        elif key == "into":
            plant.blender.give(self.outlet, None if value is None else plant.materials.mix({cast(str, value): 1.0}))
        elif key == "mix":
            proportions = cast(Mapping[str, float], value)
            if not any(proportions.values()):
                raise self.fault(key, "mix must have some of at least one material.")
            plant.blender.give(self.outlet, plant.materials.mix(proportions))
        self.refresh()

    def refresh(self) -> None:
        self.plant.solver.set_limit(self.limited, self.max_rate if self.open and not self.is_stopped() else 0.0)
        self.plant.touch(self)

    def working_state(self) -> int:
        limit = self.limited.limit
        rate = self.outflow if self.limited.outgoing else self.inflow
        if limit == 0.0:
            return IDLE
        if rate >= limit * (1.0 - CLOSE) or (limit == INF and rate > 0.0):
            return RUNNING
        if self.limited.outgoing:
            return BLOCKED
        return STARVED if self.inlet.available() <= rate * (1.0 + CLOSE) else BLOCKED


@final
class Junction(Unit):
    def wire(self, incoming: list[Wire], outgoing: list[Wire]) -> None:
        super().wire(incoming, outgoing)
        self._branching().set_policy(self.policy)

    def set(self, key: str, value: object) -> None:
        self.set_policy(value, self._branching())

    def follow_rates(self, now: float) -> None:
        if self.outlet.separates and self.inflow > 0.0:
            mix = arriving(self.inlet, FIRST_MATERIAL)
            for material in range(len(mix.shares)):
                known = any(port.recovery.of(material) > 0.0 for port in self.outlet.ports)
                if mix.shares[material] > ALIKE and not known:
                    name = self.plant.materials.names[material]
                    raise self.fault("recovery", f"{name} arrives, but no branch has a recovery for it.")

    def working_state(self) -> int:
        if self.inflow > 0.0:
            return RUNNING
        return STARVED if self.inlet.available() == 0.0 else BLOCKED

    def _branching(self) -> Side:
        return self.outlet if isinstance(self.element, Split) else self.inlet


def positive(unit: Unit, key: str, value: object) -> float:
    number = cast(float, value)
    if not 0.0 < number < INF:
        raise unit.fault(key, f"{key} must be more than 0, not {number:g}.")
    return number
