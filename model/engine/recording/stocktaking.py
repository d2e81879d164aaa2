"""What the log needs besides changes of rate: who is joined to whom, and what is held of each material."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flowyard.model.engine.recording.log import LEVEL, RATE, SHARE, SPEED, STATE, Log
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.holder import Holder
from flowyard.model.engine.units.unit import Unit
from flowyard.model.engine.units.wire import Wire

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant


def note_wiring(plant: Plant, log: Log) -> None:
    for unit in plant.units.values():
        log.parts[unit.element.uid] = unit.element
    for uid, wire in plant.wires.items():
        log.parts[uid] = wire.connection
        log.ends[wire.link.channel] = wire.link.tail.side.unit.channel, wire.link.head.side.unit.channel


def channel_of(plant: Plant, uid: int) -> int:
    part = plant.parts.get(uid)
    return part.channel if isinstance(part, Unit) else part.link.channel if isinstance(part, Wire) else -1


def restated(plant: Plant) -> Log:
    """The present value of every series."""
    log, now = Log(), plant.clock.now
    for wire in plant.wires.values():
        log.add(now, wire.link.channel, RATE, wire.link.rate)
        for material in range(len(plant.materials.names)):
            log.add(now, wire.link.channel, SHARE + material, wire.link.mix.share(material))
    for unit in plant.units.values():
        log.add(now, unit.channel, STATE, float(unit.state))
        if isinstance(unit, Holder):
            log.add(now, unit.channel, LEVEL, unit.level())
            unit.log_contents(log)
        if isinstance(unit, Belt):
            log.add(now, unit.channel, SPEED, unit.speed)
    return log
