"""Equipment that is switched on and off by the level of a store."""

from typing import final

from flowyard.model.document.rate_elements import Band
from flowyard.model.engine.clock import SAME_INSTANT
from flowyard.model.engine.controls.triggers import AtLevel
from flowyard.model.engine.plant import Action
from flowyard.model.engine.recording.log import SWITCHED
from flowyard.model.engine.units.unit import Unit


@final
class Switch:
    """It keeps a store up if it starts at the lower level, and down if at the higher. Between them it stays as is."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.is_on = True
        self.marks: list[AtLevel] = []

    def follow(self, band: Band) -> None:
        store, marks = self.unit.plant.units[band.store], self.marks
        watching = (marks[0].watched, marks[0].mark, marks[1].mark) if marks else None
        is_starting = self.unit.plant.clock.now == 0.0  # when the store's first contents may have been edited
        if watching == (store, band.on_at, band.off_at) and not is_starting:
            return
        wanted = self.is_on or is_starting
        self._stop_watching()
        toward_off = 1.0 if band.off_at > band.on_at else -1.0
        for mark, sense, is_on in ((band.on_at, -toward_off, True), (band.off_at, toward_off, False)):
            self.marks.append(AtLevel(store, Throw(self, is_on), mark, sense))
            if (mark - store.level()) * sense <= mark * SAME_INSTANT:
                wanted = is_on
        self.throw(wanted)

    def throw(self, is_on: bool) -> None:
        unit = self.unit
        if is_on != self.is_on:
            self.is_on = is_on
            unit.halted += -1 if is_on else 1
            if unit.is_present():
                unit.plant.happened(SWITCHED, unit.channel, float(is_on))
                unit.refresh()

    def cancel(self) -> None:
        self._stop_watching()
        self.throw(True)

    def _stop_watching(self) -> None:
        for mark in self.marks:
            mark.cancel()
        self.marks = []


@final
class Throw(Action):
    def __init__(self, switch: Switch, is_on: bool) -> None:
        super().__init__(0)
        self.switch = switch
        self.is_on = is_on

    def perform(self) -> None:
        if self.switch.marks:
            self.switch.throw(self.is_on)
