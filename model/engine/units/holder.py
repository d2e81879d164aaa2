"""Units that hold material."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from flowyard.model.document.element import Element
from flowyard.model.engine.mix import Amounts
from flowyard.model.engine.rates.network import CLOSE, INF
from flowyard.model.engine.recording.log import HELD, LEVEL, Log
from flowyard.model.engine.units.unit import Unit

if TYPE_CHECKING:
    from flowyard.model.engine.plant import Plant

RECOUNT_CHUNKS: Final = 16


class Holder(Unit):
    """Its level is brought up to date only when its rates change."""

    def __init__(self, plant: Plant, element: Element) -> None:
        super().__init__(plant, element)
        self.inlet.free = self.outlet.free = True
        self.held = 0.0  # at `since`
        self.slope = 0.0
        self.brim = INF  # rounding may not carry the level past this
        self.since = plant.clock.now
        self.recount_at = 0  # the row of the log from which its contents are due to be counted
        self.level_area = 0.0
        self.least = 0.0
        self.greatest = 0.0
        self.opening = Amounts()  # what it held when counting began
        self.added = Amounts()  # by rules
        self.removed = Amounts()  # by rules, or with the element itself

    def level(self) -> float:
        return max(0.0, min(self.brim, self.held + self.slope * (self.plant.clock.now - self.since)))

    def level_slope(self) -> float:
        return self.slope

    def advance(self, now: float) -> None:
        elapsed = now - self.since
        if elapsed > 0.0:
            before = self.held
            held = self.held = max(0.0, min(self.brim, before + self.slope * elapsed))
            self.since = now
            self.level_area += 0.5 * (before + held) * elapsed
            self.least, self.greatest = min(self.least, held), max(self.greatest, held)
            self.move_contents(elapsed)

    def move_contents(self, elapsed: float) -> None:
        """Lets the old rates work on what it holds."""

    def leave_bound(self, now: float) -> None:
        """Called at the next instant after it has put itself on the plant's `leaving`."""
        self.refresh()

    def set_level(self, level: float) -> None:
        self.held = level
        self.least, self.greatest = min(self.least, level), max(self.greatest, level)

    def set_slope(self, slope: float) -> None:
        if slope != self.slope:
            self.slope = slope
            self.log_level()
        log = self.plant.log
        if log is not None and log.position >= self.recount_at:
            self.take_stock(log)

    def log_level(self) -> None:
        log = self.plant.log
        if log is not None:
            log.add(self.since, self.channel, LEVEL, self.held)

    def take_stock(self, log: Log) -> None:
        """Contents follow from the rates, but not at a jump. A recount now and then undoes the errors of condensing."""
        self.log_contents(log)
        self.recount_at = log.position + RECOUNT_CHUNKS * log.chunk_rows

    def log_contents(self, log: Log) -> None:
        """The row of the first material is always there, and a material with no row at that time is not held."""
        now, amounts = self.plant.clock.now, self.contents().amounts
        count = len(amounts) if self.level() > 0.0 else 0
        log.add(now, self.channel, HELD, amounts[0] if count else 0.0)
        for material in range(1, count):
            if amounts[material]:
                log.add(now, self.channel, HELD - material, amounts[material])

    def jump(self, level: float) -> None:
        """Changes the level at a stroke. It must have been advanced to now."""
        before, self.brim = self.held, max(self.brim, level)
        self.log_level()
        self.set_level(level)
        self.log_level()
        if self.plant.log is not None:
            self.take_stock(self.plant.log)
        self.plant.touch(self)
        for watcher in self.watchers:
            watcher.jumped(before)

    def level_statistics(self) -> tuple[float, float, float]:
        """The integral of its level over time, and the least and the greatest level."""
        level = self.level()
        area = self.level_area + 0.5 * (self.held + level) * (self.plant.clock.now - self.since)
        return area, min(self.least, level), max(self.greatest, level)

    def restart_statistics(self) -> None:
        super().restart_statistics()
        self.advance(self.plant.clock.now)
        self.level_area = 0.0
        self.least = self.greatest = self.held
        self.opening, self.added, self.removed = self.contents(), Amounts(), Amounts()

    def retire(self) -> None:
        self.advance(self.plant.clock.now)
        self.removed.add_all(self.contents())
        self.set_slope(0.0)
        self.jump(0.0)


def net_rate(inflow: float, outflow: float) -> float:
    return 0.0 if abs(inflow - outflow) <= inflow * CLOSE else inflow - outflow
