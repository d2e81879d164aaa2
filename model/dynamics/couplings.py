"""Where equations meet the rate network and the rules."""

import math
from collections.abc import Mapping
from typing import Final, final

from flowyard.model.document.control import When
from flowyard.model.document.equation_elements import EquationElement
from flowyard.model.dynamics.assembly import Assembly, ends_of
from flowyard.model.dynamics.cells import Cell
from flowyard.model.dynamics.crossing import Crossing
from flowyard.model.dynamics.stocks import Flow, Store
from flowyard.model.engine.plant import Action, Plant
from flowyard.model.engine.units.unit import Settable
from flowyard.model.errors import ModelError

MOST_FIRINGS: Final = 100_000


@final
class Setting:
    """A property of the rate network that follows an equation."""

    def __init__(self, cell: Cell, part: Settable, last: float) -> None:
        self.cell: Final = cell
        self.part: Final = part
        self.last = last

    def push(self) -> None:
        if self.cell.current != self.last:
            self.last = self.cell.current
            self.part.set(self.cell.key, self.last)


@final
class Bridge:
    """A flow at a tank: it asks the rate network for its rates, and books what really moves."""

    def __init__(self, flow: Flow, unit: Crossing) -> None:
        self.flow: Final = flow
        self.unit: Final = unit
        self.shown: Final = Cell(flow.owner, "rate")  # its real rate, which is what is saved
        self.shown.current = self.rate()

    def rate(self) -> float:
        transformer = self.flow.transformer
        return self.unit.rate_in if transformer is None or transformer.starts_primary else self.unit.rate_out

    def collect(self, dt: float) -> None:
        """Before a step is taken."""
        taken, given = self.unit.collect()
        self.flow.taken, self.flow.given = taken / dt, given / dt


@final
class Watch:
    """Tests at each step what a rule waits for: a condition, or the level or outflow of an equation element."""

    def __init__(self, when: When, cell: Cell, rule: Action, before: "Watch | None") -> None:
        self.awaited: Final = when.rises_to, when.falls_to, when.passes, when.condition is None
        self.when: Final = when
        self.cell: Final = cell
        self.rule: Final = rule
        self.held: bool = when.condition is None and self._holds()
        self.counted: float = self.passed()
        if before is not None and before.awaited == self.awaited:
            self.held, self.counted = before.held, before.counted

    def firings(self) -> int:
        amount = self.when.passes
        if amount is not None:
            count = max(math.floor((self.passed() - self.counted) / amount + 1e-9), 0)
            if count > MOST_FIRINGS:
                name = self.cell.owner
                raise ModelError(f"{name}: a rule would fire {count:,} times in one step. Raise its 'passes'.", name)
            self.counted += count * amount
            return count
        before, self.held = self.held, self._holds()
        return int(self.held and not before)

    def _holds(self) -> bool:
        when, value = self.when, self.cell.current
        if when.rises_to is not None:
            return value >= when.rises_to - abs(when.rises_to) * 1e-12
        if when.falls_to is not None:
            return value <= when.falls_to + abs(when.falls_to) * 1e-12
        return value != 0.0

    def passed(self) -> float:
        cell = self.cell
        return cell.total_out() if isinstance(cell, Store) else cell.total_given if isinstance(cell, Flow) else 0.0


@final
class Couplings:
    def __init__(self, assembly: Assembly, plant: Plant, before: "Couplings | None") -> None:
        self.assembly: Final = assembly
        self.plant: Final = plant
        self.gauges: Final = [(assembly.scope.by_name[name], plant.units[name]) for name in assembly.scope.gauges]
        self.settings: Final[dict[tuple[int, str], Setting]] = {}
        for part, cell in assembly.settings:
            old = before.settings.get((part.uid, cell.key)) if before else None
            self.settings[part.uid, cell.key] = Setting(cell, plant.parts[part.uid], old.last if old else math.nan)
        self.bridges: Final[list[Bridge]] = []
        for name, flow in assembly.scope.by_name.items():
            unit = plant.units.get(name)
            if isinstance(flow, Flow) and isinstance(unit, Crossing):
                self.bridges.append(Bridge(flow, unit))
        self.stirring: Final = [bridge.unit for bridge in self.bridges if _joins_store(assembly, bridge.flow)]
        self.watches: dict[int, Watch] = before.watches if before else {}  # by the uid of their rule
        self.is_empty = False

    def watch(self, rules: Mapping[int, Action]) -> None:
        assembly, before, self.watches = self.assembly, self.watches, {}
        for rule in assembly.model.rules:
            name = rule.when.element or ""
            cell = None if name in self.plant.units else assembly.scope.by_name.get(name)
            cell = assembly.conditions.get(rule.uid) or cell
            if cell is not None and rule.uid in rules:
                self.watches[rule.uid] = Watch(rule.when, cell, rules[rule.uid], before.get(rule.uid))
        self._note_emptiness()

    def forget(self, uid: int, key: str) -> None:
        """After a number has replaced an equation."""
        self.settings.pop((uid, key), None)
        wanted = self.assembly.scope.gauges
        if len(wanted) < len(self.gauges):
            self.gauges[:] = [pair for pair in self.gauges if pair[0].owner in wanted]
        self._note_emptiness()

    def close_into(self, after: "Couplings") -> None:
        """A flow that no longer joins a tank books what it has carried so far."""
        kept = {bridge.unit for bridge in after.bridges}
        for bridge in self.bridges:
            if bridge.unit not in kept:
                bridge.collect(1.0)
                bridge.flow.move(1.0)

    def read_levels(self) -> bool:
        """Returns whether any has changed."""
        changed = False
        for gauge, unit in self.gauges:
            level = unit.level()
            changed = changed or level != gauge.current
            gauge.current = level
        return changed

    def collect(self, dt: float) -> None:
        for bridge in self.bridges:
            bridge.collect(dt)

    def push(self) -> None:
        for setting in self.settings.values():
            setting.push()
        for bridge in self.bridges:
            bridge.unit.ask(bridge.flow.taken, bridge.flow.given)

    def fire_rules(self) -> bool:
        """Returns whether any is due."""
        due = self.plant.due
        waiting = len(due)
        for watch in self.watches.values():
            for _ in range(watch.firings()):
                due.append(watch.rule)
        return len(due) > waiting

    def need_steps(self) -> bool:
        if self.gauges or any(watch.when.passes is not None for watch in self.watches.values()):
            return True
        return any(unit.asked_in or unit.asked_out or unit.pending() != (0.0, 0.0) for unit in self.stirring)

    def restart_totals(self) -> None:
        """Just before the totals of flows and stores go back to 0."""
        for watch in self.watches.values():
            watch.counted -= watch.passed()
        stirring = set(self.stirring)
        for bridge in self.bridges:
            if bridge.unit not in stirring:
                bridge.unit.collect()

    def _note_emptiness(self) -> None:
        self.is_empty = not (self.gauges or self.settings or self.bridges or self.watches)


def _joins_store(assembly: Assembly, flow: Flow) -> bool:
    ends = ends_of(assembly.model, assembly.model.by_name[flow.owner])
    return any(isinstance(end, EquationElement) for end in ends)
