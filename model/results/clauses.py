"""The words for each step of a chain, and for the limit at its end."""

from typing import NamedTuple

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.units import Unit as Dimension
from flowyard.model.document.units import figure
from flowyard.model.dynamics.crossing import Crossing
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.rates.network import CLOSE, Link, Port, Side
from flowyard.model.engine.reasons.retracing import Limit
from flowyard.model.engine.units.batch import DISCHARGING, FILLING, Vessel
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.berth import Quay
from flowyard.model.engine.units.passing import Gate
from flowyard.model.engine.units.store import Store
from flowyard.model.engine.units.unit import Unit
from flowyard.model.errors import listing
from flowyard.model.results.words import named

FULL, EMPTY = "is full", "is empty"
PHASE_WORDS = ("is still filling", "is holding its batch", "is discharging", "is being cleaned")


class Clause(NamedTuple):
    part: Element | Connection
    predicate: str
    onward: str = ""  # leads on to the limit, as in 'it drains through'

    def __hash__(self) -> int:
        return hash((self.part.uid, self.predicate))


def part_of(plant: Plant, limit: Limit) -> Element | Connection:
    if isinstance(limit, Side):
        return limit.unit.element
    if limit.channel < 0:
        return limit.head.side.unit.element
    part = plant.model.by_uid[abs(plant.channels[limit.channel])]
    assert isinstance(part, Connection)
    return part


def steps(trail: list[Port], limit: Limit, links: list[Link]) -> list[Clause]:
    """What is worth saying on the way. Whatever merely passes the limit on is left out."""
    clauses: list[Clause] = []
    rejoined = 0  # the forks ahead whose branches have come together again, so that their shares do not matter
    for said, following in zip(trail, [*trail[1:], None], strict=True):
        side, heard = said.side, following and following.far
        is_own_sum = len(links) > 1 and said.link in links and side.unit is _common_unit(links)
        if rejoined and side.has_branches and not side.tied and (heard is None or heard.side is not side):
            rejoined -= 1
        elif side.has_branches and not is_own_sum and not (heard is None and isinstance(limit, Link)):
            clauses += _among_branches(said, heard if heard is not None and heard.side is side else None)
        if heard is None and (limit is side or isinstance(limit, Link)):
            continue
        if heard is None or heard.side is not side or heard is said:
            clauses += _through(side)
        if heard is not None and heard.side is not side and heard.side.has_branches:
            if heard.side.tied:
                clauses.append(Clause(side.unit.element, _keeps_ratio(heard.side)))
            elif all(port.link.knotted for port in heard.side.ports):
                rejoined += 1
    return list(dict.fromkeys(clauses))


def ending(plant: Plant, limit: Limit) -> Clause:
    if isinstance(limit, Link):
        return Clause(part_of(plant, limit), "has a fraction of 0" if limit.open else "is closed")
    return Clause(limit.unit.element, stoppage(limit.unit) or _bound(limit))


def stoppage(unit: Unit) -> str:
    """Why it would pass nothing, whatever it was offered."""
    if not unit.timesheet.is_on_shift:
        return "is off shift"
    if unit.failed:
        return "is down"
    if unit.halted and (band := getattr(unit.element, "band", None)):
        return f"is switched off by the level in {named(unit.plant.model.by_name[band.store])}"
    if isinstance(unit, Quay) and not unit.open:
        return "is setting up" if unit.berthed.count else "is waiting for the next arrival"
    if isinstance(unit, Gate) and not unit.open:
        return "is closed"
    return "is set to a speed of 0" if isinstance(unit, Belt) and unit.full_speed() == 0.0 else ""


def rate(plant: Plant, value: float) -> str:
    return plant.model.run.show(value, Dimension.RATE)


def percent(share: float) -> str:
    return f"{figure(100 * share, 3)}%"


def _common_unit(links: list[Link]) -> Unit:
    head = links[0].head.side.unit
    return head if all(link.head.side.unit is head for link in links) else links[0].tail.side.unit


def _among_branches(own: Port, rival: Port | None) -> list[Clause]:
    side = own.side
    element = side.unit.element
    if side.tied:
        part = f"sends {percent(own.weight)} this way" if side.outgoing else f"takes {percent(own.weight)} from here"
        return [Clause(element, part if rival is None else _keeps_ratio(side))]
    others = [port for port in side.ports if port is not own and port.link.rate > 0.0]
    if earlier := _neighbours([port for port in others if port.rank < own.rank]):
        return [Clause(element, f"serves {earlier} first" if side.outgoing else f"takes from {earlier} first")]
    if peers := _neighbours([port for port in others if port.rank == own.rank]):
        return [Clause(element, f"also feeds {peers}" if side.outgoing else f"also takes from {peers}")]
    return []


def _neighbours(ports: list[Port]) -> str:
    """A store's ordinary connections lie behind a passage of its own."""
    units: dict[Unit, None] = {}
    for port in ports:
        far = port.far.side
        behind = [other.far.side.unit for other in far.feeder.ports] if far.unit is port.side.unit else [far.unit]
        units.update(dict.fromkeys(unit for unit in behind if unit is not port.side.unit))
    return listing([named(unit.element) for unit in units], 4)


def _keeps_ratio(side: Side) -> str:
    return "must keep its recoveries" if side.separates else "must keep its fractions"


def _through(side: Side) -> list[Clause]:
    unit = side.unit
    if isinstance(unit, Belt):
        return [Clause(unit.element, belt_pace(unit), "it discharges to")] if belt_pace(unit) else []
    if isinstance(unit, Store) and unit.capacity > 0.0 and not side.free:
        if side is unit.inlet:
            return [Clause(unit.element, FULL, "it drains through")]
        if side is unit.outlet:
            return [Clause(unit.element, EMPTY, "it is fed by")]
    if isinstance(unit, Gate) and unit.outlet.gain != 1.0:
        return [Clause(unit.element, f"has a factor of {figure(unit.outlet.gain)}")]
    return []


def belt_pace(belt: Belt) -> str:
    """Nothing if it runs freely, or is stopped for a reason of its own."""
    full = belt.full_speed()
    if belt.is_standing:
        return "has stopped, as not all that it brings can leave"
    if full > 0.0 and belt.speed == 0.0:
        return "is held still"
    if belt.speed < full:
        return f"{'inches along at' if belt.is_inching else 'is slowed to'} {percent(belt.speed / full)} of its speed"
    return "is backed up" if any(stretch.is_full() for stretch in belt.stretches) and full > 0.0 else ""


def _bound(side: Side) -> str:
    unit, limit = side.unit, rate(side.unit.plant, side.limit)
    if isinstance(unit, Vessel) and (side.limit_key == "amount" or (side.outgoing and unit.phase != DISCHARGING)):
        is_dosed = unit.phase == FILLING and not side.outgoing
        return "has had its full dose of this ingredient" if is_dosed else PHASE_WORDS[unit.phase]
    if not side.ports:
        return "has no outlet connected" if side.outgoing else "has no feed connected"
    if isinstance(unit, Belt):
        return _belt_bound(unit, side, limit)
    if isinstance(unit, Store) and not side.outgoing and unit.level() > unit.capacity:
        return "holds more than its capacity"
    if isinstance(unit, Crossing):
        return f"carries the {limit} that its equation asks for"
    if not side.at_limit() and len(side.ports) == 1:
        return f"can {'give' if side.outgoing else 'take'} only {limit}"
    if not side.at_limit():
        return "has fractions that its loop cannot meet" if side.tied else "lets no feed into an empty loop"
    which = {"max_inflow": "inflow limit", "max_outflow": "outflow limit"}.get(side.limit_key, "limit")
    return f"is at its {which} of {limit}" if side.limit > 0.0 else f"has its {which} set to {limit}"


def _belt_bound(belt: Belt, side: Side, limit: str) -> str:
    if belt.is_standing:
        return belt_pace(belt)
    if side.limit >= belt.greatest_height() * belt.full_speed() * (1.0 - CLOSE):
        return f"is fully loaded, at {limit}"
    if not side.outgoing and not side.at_limit():
        return "is loaded to its full height"
    if not side.outgoing:
        return f"has room for only {limit} at this point" if side.limit > 0.0 else "is already full at this point"
    if side.limit > 0.0:
        return "delivers what was loaded onto it earlier"
    return "has no material at its head yet" if belt.level() > 0.0 or belt.inflow > 0.0 else EMPTY
