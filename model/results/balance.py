"""The mass balance of the rate network, by material."""

import math
from typing import NamedTuple

from flowyard.model.dynamics.crossing import Crossing
from flowyard.model.engine.mix import Amounts
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.units.batch import Vessel
from flowyard.model.engine.units.holder import Holder
from flowyard.model.engine.units.passing import Gate

ROUNDING = 1e-11  # of what a valve has passed


class Balance(NamedTuple):
    """The account of one material. Every figure is an amount, and none is negative."""

    opening: float  # in stores, vessels and on belts, when counting began or they were added
    supplied: float  # by sources and unloading berths
    added: float  # by rules
    from_flows: float
    made: float  # by valves and batches that convert
    converted: float  # used up by the same
    to_flows: float
    removed: float  # by rules, or with the element that held it
    delivered: float  # to sinks and loading berths
    closing: float

    @property
    def error(self) -> float:
        """All that came in, less all that went out or is still there."""
        return math.fsum([*self[:5], *(-amount for amount in self[5:])])


def mass_balance(plant: Plant) -> dict[str, Balance]:
    entries: dict[str, list[tuple[str, float]]] = {name: [] for name in plant.materials.names}

    def enter(line: str, amounts: Amounts) -> None:
        for material, amount in plant.materials.named(amounts).items():
            entries[material].append((line, amount))

    for unit in [*plant.units.values(), *plant.retired]:
        if isinstance(unit, Holder):
            is_conversion = isinstance(unit, Vessel)
            enter("opening", unit.opening)
            enter("made" if is_conversion else "added", unit.added)
            enter("converted" if is_conversion and unit.is_present() else "removed", unit.removed)
            enter("closing", unit.contents() if unit.is_present() else Amounts())
        elif not unit.element.inlets:
            enter("supplied", unit.moved(outgoing=True))
        elif not unit.element.outlets:
            enter("delivered", unit.moved(outgoing=False))
        elif isinstance(unit, Gate | Crossing):
            gain, loss = ("made", "converted") if isinstance(unit, Gate) else ("from_flows", "to_flows")
            received, sent = (plant.materials.named(unit.moved(outgoing)) for outgoing in (False, True))
            rounding = sum(received.values()) * ROUNDING
            for material in received | sent:
                net = sent.get(material, 0.0) - received.get(material, 0.0)
                if abs(net) > rounding:
                    entries[material].append((gain if net > 0.0 else loss, abs(net)))
    return {
        material: Balance(*(math.fsum(amount for at, amount in entered if at == line) for line in Balance._fields))
        for material, entered in sorted(entries.items())
        if entered
    }
