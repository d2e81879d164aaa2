"""A plant's present state as plain data. Reading it changes nothing in the run."""

from typing import Any

from flowyard.model.document.model import Model
from flowyard.model.document.rate_elements import Equipment
from flowyard.model.engine.mix import Amounts
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.rates.network import INF, Link, Side
from flowyard.model.engine.reasons.reasons import Reasons
from flowyard.model.engine.reasons.retracing import Limit
from flowyard.model.engine.units.batch import PHASES, Vessel
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.berth import Quay
from flowyard.model.engine.units.holder import Holder
from flowyard.model.engine.units.unit import DOWN, STATES, Unit
from flowyard.model.engine.units.wire import Wire
from flowyard.model.errors import ModelError, suggestion
from flowyard.model.frame import ConnectionView, Frame

Reading = dict[str, Any]


def frame(plant: Plant) -> Frame:
    shares = plant.materials.shares
    elements = {unit.element.uid: unit.view() for unit in plant.units.values()}
    connections = {uid: ConnectionView(wire.link.rate, shares(wire.link.mix)) for uid, wire in plant.wires.items()}
    return Frame(plant.clock.start + plant.clock.now, plant.events, elements, connections)


def read_unit(unit: Unit) -> Reading:
    plant = unit.plant
    named = plant.materials.named
    received, sent = unit.moved(outgoing=False), unit.moved(outgoing=True)
    level = unit.level()
    reading: Reading = {
        "level": level,
        "inflow": unit.inflow,
        "outflow": unit.outflow,
        "total_in": received.total(),
        "total_out": sent.total(),
        "contents": named(unit.contents()),
        "received": named(received),
        "sent": named(sent),
        "inflows": named(_rates(unit.intake)),
        "outflows": named(_rates(unit.output)),
        "mean_inflow": _mean(plant, received.total(), unit.inflow),
        "mean_outflow": _mean(plant, sent.total(), unit.outflow),
        "state": STATES[unit.state].value,
    }
    for number, state in enumerate(STATES):
        reading[state.value] = _mean(plant, unit.time_in(number), float(number == unit.state))
    stream = reading["outflows" if unit.element.outlets else "inflows"]
    reading["qualities"] = qualities(plant, reading["contents"] or stream if isinstance(unit, Holder) else stream)
    reading["mean_qualities"] = qualities(plant, reading["received" if unit.element.inlets else "sent"])
    planned = unit.timesheet.planned_time(plant.clock.now)
    reading["availability"] = max(0.0, 1.0 - unit.time_in(DOWN) / planned) if planned > 0.0 else 1.0
    if isinstance(unit.element, Equipment) and (unit.timesheet.rating != INF or unit.timesheet.earned > 0.0):
        reading["oee"] = unit.timesheet.earned_time(unit.passed()) / planned if planned > 0.0 else 0.0
    if isinstance(unit, Holder):
        area, least, greatest = unit.level_statistics()
        reading.update(mean_level=_mean(plant, area, level), least_level=least, greatest_level=greatest)
    if isinstance(unit, Belt):
        reading["speed"] = unit.speed
    if isinstance(unit, Vessel):
        reading.update(phase=PHASES[unit.phase], batches=float(unit.batches))
    if isinstance(unit, Quay):
        reading.update(_read_parcels(unit))
    return reading


def qualities(plant: Plant, amounts: dict[str, float]) -> dict[str, float]:
    """The blend of each quality, by amount. A material that lacks one has 0 of it."""
    model, total = plant.model, sum(amounts.values())
    if total <= 0.0 or not model.qualities:
        return {}
    blend = dict.fromkeys(model.quality_names, 0.0)
    for material, amount in amounts.items():
        for name, value in model.qualities.get(material, []):
            blend[name] += value * (amount / total)
    return blend


def require_quality(model: Model, name: str) -> None:
    if name not in model.quality_names:
        raise ModelError(f"No material has the quality '{name}'.{suggestion(name, model.quality_names)}")


def _read_parcels(berth: Quay) -> Reading:
    plant, waiting, berthed = berth.plant, berth.waiting, berth.berthed
    return {
        "parcels": float(berth.turnarounds.count),
        "queue": float(waiting.count),
        "mean_queue": _mean(plant, waiting.integral(plant.clock.now), float(waiting.count)),
        "greatest_queue": float(max(waiting.greatest, waiting.count)),
        "occupancy": _mean(plant, berthed.integral(plant.clock.now), float(berthed.count)),
        "mean_wait": berth.waits.mean(),
        "greatest_wait": berth.waits.greatest,
        "mean_turnaround": berth.turnarounds.mean(),
        "greatest_turnaround": berth.turnarounds.greatest,
    }


def read_wire(wire: Wire) -> Reading:
    plant, link = wire.plant, wire.link
    moved = wire.moved()
    rates, totals = plant.materials.named(_rates([link])), plant.materials.named(moved)
    return {
        "from": wire.connection.source,
        "to": wire.connection.target,
        "rate": link.rate,
        "total": moved.total(),
        "mean_rate": _mean(plant, moved.total(), link.rate),
        "rates": rates,
        "totals": totals,
        "proportions": dict(plant.materials.shares(link.mix)) if link.rate > 0.0 else {},
        "qualities": qualities(plant, rates),
        "mean_qualities": qualities(plant, totals),
    }


def streams(unit: Unit) -> list[list[Link]]:
    """The groups of links whose sums are a unit's rates: two for what holds material, and otherwise one."""
    groups = [links for links in (unit.intake, unit.output) if links]
    return groups if isinstance(unit, Holder) or len(groups) < 2 else [min(groups, key=len)]


def limited_by(plant: Plant, reasons: Reasons, groups: list[list[Link]]) -> list[str]:
    return sorted({name_of(plant, limit) for links in groups for limit in reasons.limits(links)})


def name_of(plant: Plant, limit: Limit) -> str:
    return limit.unit.name if isinstance(limit, Side) else plant.wire_of(limit).connection.label


def _rates(links: list[Link]) -> Amounts:
    rates = Amounts()
    for link in links:
        rates.add(link.mix, link.rate)
    return rates


def _mean(plant: Plant, integral: float, present: float) -> float:
    elapsed = plant.clock.now - plant.counted_since
    return integral / elapsed if elapsed > 0.0 else present
