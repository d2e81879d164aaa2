"""A connection in a running model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast, final

from flowyard.model.document.element import Connection
from flowyard.model.engine.mix import Amounts
from flowyard.model.engine.rates.network import INF, Link, Side
from flowyard.model.engine.units.unit import Settable, quantity
from flowyard.model.errors import ModelError
from flowyard.model.problems import fraction_fault, recovery_fault

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant


@final
class Wire(Settable):
    def __init__(self, plant: Plant, connection: Connection) -> None:
        self.plant = plant
        self.connection = connection
        self.link = Link()
        self.link.channel = plant.new_channel(connection.uid)
        self.link.since = plant.clock.now
        self.recovery: Mapping[str, float] = {}
        self.amount = 0.0
        self.split_priority = 1.0
        self.merge_priority = 1.0
        self.is_beside = False  # it joins a flow to a store, beside the store's ordinary connections
        self.is_wired = False

    def set(self, key: str, value: object) -> None:
        link = self.link
        number = quantity(value) if isinstance(value, float) else 1.0
        if key == "open":
            link.open = bool(value)
            link.ceiling = INF if link.open else 0.0
        elif key == "split_priority":
            link.tail.rank = self.split_priority = number
        elif key == "merge_priority":
            link.head.rank = self.merge_priority = number
        elif key == "split_fraction":
            link.tail.fraction = number
        elif key == "merge_fraction":
            link.head.fraction = number
        elif key == "recovery":
            self.recovery = cast(Mapping[str, float], value or {})
        elif key == "amount":
            self.amount = 0.0 if value is None else number
        if self.is_wired:
            if key in ("amount", "merge_priority"):  # a batch vessel reads these itself
                self.plant.unchecked[link.head.side.unit] = None
            self.plant.rearranged[link.tail.side] = None
            self.plant.rearranged[link.head.side] = None

    def moved(self) -> Amounts:
        """All that it has carried, also before it was removed and put back."""
        plant, link, amounts = self.plant, self.link, Amounts()
        for each in dict.fromkeys([*link.tail.side.unit.past_links, *link.head.side.unit.past_links, link]):
            if plant.channels[each.channel] == self.connection.uid:
                each.add_moved(amounts, plant.clock.now)
        return amounts

    def restore(self) -> None:
        """Before it is wired anew, undoes what the units at its ends have made of its settings."""
        self.link.tail.rank, self.link.head.rank = self.split_priority, self.merge_priority
        self.set("open", self.link.open)


def weigh(plant: Plant, side: Side) -> None:
    """Turns the fractions or recoveries of a side's branches into the ranks and weights of the solver."""
    ports = side.ports
    if side.separates:
        _set_recoveries(plant, side)
    elif side.tied:
        fractions = [port.fraction for port in sorted(ports, key=lambda port: port.number)]
        fault = fraction_fault(side.unit.name, "split_fraction" if side.outgoing else "merge_fraction", fractions)
        if fault is not None:
            raise plant.error(fault)
        total = sum(fractions)
        for port in ports:
            port.weight = port.fraction / total
    elif side.policy == "share":
        for port in ports:  # a branch with no weight still takes what all others leave
            port.rank, port.weight = (1.0, port.fraction) if port.fraction > 0.0 else (2.0, 1.0)
    else:
        for port in ports:
            port.weight = 1.0
    side.arrange()
    plant.solver.changed(side)
    for port in ports:  # the reasons, and the mix that would come, may change where no rate does
        plant.solver.touch(port.link)


def _set_recoveries(plant: Plant, side: Side) -> None:
    recoveries = [plant.wire_of(port.link).recovery for port in side.ports]
    fault: ModelError | None = recovery_fault(side.unit.name, recoveries)
    if fault is not None:
        raise plant.error(fault)
    for port, recovery in zip(side.ports, recoveries, strict=True):
        parts = {name: part / sum([other.get(name, 0.0) for other in recoveries]) for name, part in recovery.items()}
        port.recovery = plant.materials.amounts(parts)
        port.weight = 1.0 / len(recoveries)
    plant.blender.has_separators = True
    plant.blender.stale.append(side)
