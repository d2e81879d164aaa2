"""Makes a plant match a model, at the start and after each edit in mid-run."""

from flowyard.model.document.element import Element
from flowyard.model.document.equation_elements import Flow
from flowyard.model.document.model import Model
from flowyard.model.document.rate_elements import Batch, Berth, Conveyor, Merge, Sink, Source, Split, Tank, Valve
from flowyard.model.document.record import Part, properties
from flowyard.model.dynamics.crossing import Crossing, crosses, ways_back
from flowyard.model.engine.clock import NEVER
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.recording.log import RATE
from flowyard.model.engine.units.batch import Vessel
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.berth import Quay
from flowyard.model.engine.units.passing import Gate, Junction
from flowyard.model.engine.units.store import Store
from flowyard.model.engine.units.unit import Unit, apply_changes
from flowyard.model.engine.units.wire import Wire


def make_unit(plant: Plant, element: Element) -> Unit | None:
    if isinstance(element, Source | Sink | Valve):
        return Gate(plant, element)
    if isinstance(element, Tank):
        return Store(plant, element)
    if isinstance(element, Split | Merge):
        return Junction(plant, element)
    if isinstance(element, Conveyor):
        return Belt(plant, element)
    if isinstance(element, Batch):
        return Vessel(plant, element)
    if isinstance(element, Berth):
        return Quay(plant, element)
    if isinstance(element, Flow):
        return Crossing(plant, element)
    return None


def assemble(plant: Plant, model: Model) -> list[Unit]:
    """Parts are matched by uid, and keep their contents and counts. Returns the units that are new."""
    _check_lengths(plant, model)
    plant.model = model
    before = {unit.element.uid: unit for unit in plant.units.values()}
    plant.units = {}
    made: list[Unit] = []
    for name in sorted(model.by_name):
        element = model.by_name[name]
        if isinstance(element, Flow) and not crosses(model, element):
            continue
        unit = before.pop(element.uid, None)
        if unit is None:
            unit = make_unit(plant, element)
            if unit is None:
                continue
            made.append(unit)
            plant.parts[element.uid] = unit
            unit.configure(element, None)
        elif unit.element is not element:
            plant.is_unwired = plant.is_unwired or _needs_wiring(unit.element, element)
            unit.configure(element, unit.element)
        plant.units[name] = unit
    _retire(plant, list(before.values()))
    plant.is_unwired = plant.is_unwired or bool(made or before)
    _assemble_wires(plant, model)
    if plant.is_unwired:
        plant.rewire()
    return made


def _assemble_wires(plant: Plant, model: Model) -> None:
    before, plant.wires = plant.wires, {}
    for connection in [*model.connections, *ways_back(model)]:
        source, target = plant.units.get(connection.source), plant.units.get(connection.target)
        if source is None or target is None:
            continue
        wire = before.get(connection.uid)
        if wire is not None and wire.link.tail.side.unit is source and wire.link.head.side.unit is target:
            del before[connection.uid]
            if wire.connection is not connection:
                plant.is_unwired = plant.is_unwired or _needs_wiring(wire.connection, connection)
                apply_changes(wire, connection, wire.connection)
                wire.connection = connection
        else:
            wire = Wire(plant, connection)
            wire.is_beside = isinstance(source.element, Flow) or isinstance(target.element, Flow)
            apply_changes(wire, connection, None)
            plant.is_unwired = True
        plant.wires[connection.uid] = wire
    _disconnect(plant, list(before.values()))
    plant.parts.update(plant.wires)


def _needs_wiring(before: Part, after: Part) -> bool:
    return any(
        getattr(before, declared.name) != getattr(after, declared.name)
        for declared in properties(type(after)).values()
        if not declared.live and not declared.drawing
    )


def _check_lengths(plant: Plant, model: Model) -> None:
    """Before anything changes, so that a refused edit leaves the run as it was."""
    for unit in plant.units.values():
        if isinstance(unit, Belt):
            before, after = unit.element, model.by_uid.get(unit.element.uid)
            if isinstance(before, Conveyor) and isinstance(after, Conveyor) and before.length != after.length:
                unit.check_is_empty()


def _retire(plant: Plant, units: list[Unit]) -> None:
    for unit in units:
        watchers, unit.watchers = unit.watchers, []  # its going is no fall of its level
        unit.retire()
        unit.watchers = watchers
        for watcher in watchers:
            plant.clock.schedule(watcher, NEVER)
        plant.clock.schedule(unit, NEVER)
        plant.retired.append(unit)
        plant.unchecked.pop(unit, None)
        del plant.parts[unit.element.uid]
    gone = set(units)
    plant.touched = [unit for unit in plant.touched if unit not in gone]
    plant.leaving = [unit for unit in plant.leaving if unit not in gone]


def _disconnect(plant: Plant, wires: list[Wire]) -> None:
    gone, ends = {wire.link for wire in wires}, set[Unit]()
    for wire in wires:
        link = wire.link
        link.rate = 0.0
        link.book(plant.clock.now)
        if plant.log is not None:
            plant.log.add(plant.clock.now, link.channel, RATE, 0.0)
        for unit in {link.tail.side.unit, link.head.side.unit}:
            unit.past_links.append(link)
            ends.add(unit)
        del plant.parts[wire.connection.uid]
        plant.is_unwired = True
    for unit in ends:
        unit.intake = [link for link in unit.intake if link not in gone]
        unit.output = [link for link in unit.output if link not in gone]
