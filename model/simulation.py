"""One run of a model. The window, the command line and Python programs all drive this."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from operator import methodcaller
from typing import Any

from flowyard.model.collector import collector_paused
from flowyard.model.document.control import Rule, When
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import EquationElement
from flowyard.model.document.model import Model
from flowyard.model.document.record import Part, properties
from flowyard.model.document.targets import with_values
from flowyard.model.document.units import Unit
from flowyard.model.document.values import is_equation
from flowyard.model.document.wiring import is_flow_end
from flowyard.model.dynamics import readings as equation_readings
from flowyard.model.dynamics.system import System
from flowyard.model.editing.building import matched, with_added
from flowyard.model.editing.edits import without
from flowyard.model.engine import readings
from flowyard.model.engine.assembly import assemble
from flowyard.model.engine.controls.handlers import Handlers
from flowyard.model.engine.controls.panel import Controls
from flowyard.model.engine.controls.rules import move_material
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.reasons.ranking import Ranking
from flowyard.model.engine.reasons.reasons import Reasons
from flowyard.model.engine.recording.log import EDIT
from flowyard.model.engine.recording.stocktaking import channel_of
from flowyard.model.errors import ModelError, suggestion
from flowyard.model.frame import Frame
from flowyard.model.problems import check_rule, faults
from flowyard.model.results.balance import Balance, mass_balance
from flowyard.model.results.bottlenecks import Bottleneck, bottlenecks
from flowyard.model.results.explanation import Explanation, explain
from flowyard.model.results.repeating import Change, Course, is_in_mid_instant, ranking_so_far
from flowyard.model.results.stops import Breakpoints
from flowyard.model.results.summary import Summary, connection_figures, element_figures
from flowyard.model.trace.changes import described
from flowyard.model.trace.results import Results

SLICE = 20_000  # instants between chances for Ctrl+C, which compiled code does not look for


class Simulation:
    """With `record=False` it keeps totals and statistics, but no trace.

    With `condense=False` the trace keeps every event, however much memory that takes. `rank` says whether bottlenecks
    are ranked as it runs. Left out, a run with a trace ranks them once they are wanted.
    """

    @collector_paused()
    def __init__(
        self,
        model: Model,
        seed: int | None = None,
        record: bool = True,
        rank: bool | None = None,
        condense: bool = True,
    ) -> None:
        _require_runnable(model)
        self.model = model
        self.seed = model.run.seed if seed is None else replace(model.run, seed=seed).seed
        self.plant = Plant(model, bool(record))
        if self.plant.log is not None and not condense:
            self.plant.log.exact_chunks = sys.maxsize
        self.course = Course(model) if record else None  # None once it cannot be repeated
        made = assemble(self.plant, model)
        self.system = System(model, self.seed, self.plant)
        self.plant.formula, self.plant.settable = self.system.formula, self.system.settable
        self.controls = Controls(self.plant)
        self.on = Handlers(self.plant)
        self.controls.follow_model(made)
        self.system.serve(self.controls.rules)
        self.plant.settle()
        self.ranking = Ranking(self.plant) if rank else None
        self._owes_ranking = rank is None and bool(record)
        self.breakpoints = Breakpoints(self.system)

    @property
    def time(self) -> float:
        return self.plant.clock.start + self.plant.clock.now

    @property
    def events(self) -> int:
        return self.plant.events

    @property
    def stop(self) -> float:
        if self.model.run.stop is None:
            raise ModelError("The run has no end: give it a stop in its run settings.", key="stop")
        return self.model.run.stop

    def run(self) -> Results:
        """Runs on to the model's stop."""
        self.run_until(max(self.stop, self.time))
        return Results(self)

    def run_until(self, time: float) -> None:
        """Handles every event up to and at `time`, unless a breakpoint comes first."""
        while not self.advance(time, SLICE) and not self.breakpoints.hits():
            pass

    def advance(self, until: float, most: int) -> bool:
        """Goes toward `until` by at most `most` events. Returns whether it got there."""
        if not math.isfinite(until) or (until < self.time and not math.isclose(until, self.time, rel_tol=1e-12)):
            now = self.model.run.show(self.time, Unit.TIME, 10)
            raise ModelError(f"Cannot run until {until:g}: the run is at {now}, and goes forward to a finite time.")
        self.on.before_running()
        has_arrived = self.plant.advance(float(until) - self.plant.clock.start, most)
        return not self.on.call() and has_arrived

    def step(self) -> bool:
        """Goes to the next event, or to the stop. Returns whether the run has ended."""
        self.on.before_running()
        self.plant.settle()
        stop = math.inf if self.model.run.stop is None else self.stop - self.plant.clock.start
        until = min(self.plant.clock.next_due(), stop)
        if self.plant.clock.now <= until < math.inf:
            self.plant.advance(until, SLICE)
        self.on.call()
        return until >= stop

    def set(self, target: str, value: object) -> None:
        """Changes a property now, as in `set("Belt.speed", 1)`. Rates follow when the run is next read or run."""
        with suppress(TypeError):  # a view of a dict, say
            value = deepcopy(value)  # the caller may change it before the run is repeated
        self._change(methodcaller("_set", target, value))

    def edit(self, model: Model, by_name: bool = True) -> None:
        """Goes on from now with an edited model: values, elements and connections may all have changed.

        A part goes on as the one that it was derived from or, with `by_name`, as the one whose place it takes.
        """
        self._change(methodcaller("_edit", model, by_name), weight=len(model.by_uid))
        self.on.call()

    def check_edit(self, model: Model) -> None:
        """Raises if an edited model has faults that bear on the rest of the run."""
        _require_runnable(model, self.model if self.plant.clock.now > 0.0 else None)

    def add(self, *parts: Part) -> None:
        """Adds elements, connections, rules, calendars or series, all in one edit."""
        self.edit(with_added(self.model, parts))

    def remove(self, *names: str) -> None:
        """Removes elements or connections, and whatever refers to them."""
        self.edit(without(self.model, [self.model.part(name).uid for name in names]))

    def connect(self, source: str, target: str, **keys: object) -> None:
        self.add(Connection.from_data({"from": source, "to": target, **keys}))

    def disconnect(self, source: str, target: str) -> None:
        self.remove(f"{source}>{target}")

    def add_material(self, store: str, amounts: Mapping[str, float]) -> None:
        """Puts a layer on top of a tank or bunker, even past its capacity."""
        self._change(methodcaller("_perform", Rule(When(time=0), add={store: amounts})))

    def remove_material(self, store: str, amount: float) -> None:
        """Takes from the outlet's end of a tank or bunker, as far as there is any."""
        self._change(methodcaller("_perform", Rule(When(time=0), remove={store: amount})))

    def restart_statistics(self) -> None:
        """Totals and statistics count from now on, as at the end of a warm-up."""
        self._change(Simulation._restart_statistics)

    def snapshot(self) -> dict[str, Any]:
        """The whole state, as plain dicts and lists."""
        plant = self.plant
        plant.settle()
        reasons = Reasons()
        elements: dict[str, Any] = dict.fromkeys(self.model.by_name)
        for _, element in sorted(self.model.by_name.items()):  # in a loop, the first reasons asked bear on the rest
            if isinstance(element, EquationElement):
                limits = equation_readings.limited_by(self.system, element, reasons)
            else:
                limits = readings.limited_by(plant, reasons, readings.streams(plant.units[element.name]))
            elements[element.name] = {**self._read(element), "limited_by": limits}
        connections = [self._read(connection) for connection in self.model.connections]
        return {"time": self.time, "events": self.events, "elements": elements, "connections": connections}

    def value(self, target: str) -> float:
        """One number of the snapshot, such as 'Silo.level', 'Port.received.ore' or 'Chute>Silo.total'."""
        self.plant.settle()
        part, path = self.model.resolve(target)
        reading = self._read(part)
        key, _, material = path.partition(".")
        found = reading.get(key)
        if isinstance(found, dict) and material:
            if key.endswith("qualities"):
                readings.require_quality(self.model, material)
            return float(found.get(material, 0.0))
        if material or not isinstance(found, float | int):
            numbers = [name for name, value in reading.items() if isinstance(value, float)]
            hint = suggestion(key, numbers) or f" It has {', '.join(numbers)}."
            raise ModelError(f"{part.label}: there is no figure '{path}'.{hint}", part.label)
        return float(found)

    def explain(self, part: str | Element | Connection) -> Explanation:
        """Why an element or a connection has the rate that it has now. Print it to read it."""
        self.plant.settle()
        return explain(self.system, self.model.part(part) if isinstance(part, str) else part)

    def summary(self) -> Summary:
        """The results of each element and connection so far."""
        self.plant.settle()
        return Summary(element_figures(self.plant, self._read), connection_figures(self.plant, self._read))

    def mass_balance(self) -> dict[str, Balance]:
        """By material, of all but stocks and slat conveyors, which know no materials."""
        self.plant.settle()
        return mass_balance(self.plant)

    def bottlenecks(self) -> dict[str, list[Bottleneck]]:
        """For each sink, the elements that have held it back, by their share of the time."""
        self.plant.settle()
        self.catch_up_ranking()
        if self.ranking is None:
            raise ModelError("This run keeps no ranking: make the Simulation with rank=True.")
        return bottlenecks(self.ranking)

    def catch_up_ranking(self) -> None:
        """Repeats the run so far to rank its bottlenecks, and ranks them from here on."""
        if self._owes_ranking:
            self.ranking, self._owes_ranking = ranking_so_far(self), False

    def frame(self) -> Frame:
        """The state as the canvas draws it."""
        self.plant.settle()
        return equation_readings.with_equations(readings.frame(self.plant), self.system)

    def _read(self, part: Element | Connection) -> dict[str, Any]:
        if isinstance(part, EquationElement):
            return equation_readings.read_element(self.system, part)
        if isinstance(part, Element):
            return readings.read_unit(self.plant.units[part.name])
        if is_flow_end(self.model, part):
            return equation_readings.read_connection(self.system, part)
        return readings.read_wire(self.plant.wires[part.uid])

    def _change(self, change: Change, weight: int = 1) -> None:
        """Every change comes through here, so that the run can be repeated."""
        course = self.course and self.course.then(self.plant, change, weight)
        if course is None or is_in_mid_instant(self.plant):
            self.catch_up_ranking()
        self.course = course
        change(self)

    def _edit(self, model: Model, by_name: bool = True) -> None:
        model = matched(model, self.model) if by_name else model
        self.check_edit(model)
        for key in ("start", "time_unit", "start_date"):
            if getattr(model.run, key) != getattr(self.model.run, key):
                raise ModelError(f"The run's {key} cannot change in mid-run. Reset the run first.", key=key)
        self.system.check_edit(model)
        self._open_edit(lambda: described(self.model, model))
        wires = dict(self.plant.wires)
        made = assemble(self.plant, model)
        self.model = model
        self.system.follow(model)
        self.controls.follow_model(made)
        self.system.serve(self.controls.rules)
        self.on.follow_wires(wires)

    def _restart_statistics(self) -> None:
        self.plant.settle()
        self.plant.restart_statistics()
        self.system.restart_statistics()
        if self.ranking is not None:
            self.ranking.restart()

    def _set(self, target: str, value: object) -> None:
        if target.startswith("run.") and "run" not in self.model.by_name:
            if target == "run.seed":
                raise ModelError("The seed is fixed when a run is made: use Simulation(model, seed=1).", key="seed")
            self._edit(with_values(self.model, {target: value}))
            return
        part, key = self.model.resolve(target)
        if key.partition(".")[0] in ("contents", "initial") and self.plant.clock.now > 0.0:
            raise ModelError(f"{part.label}: {key} is what it starts with, and the run has begun.", part.label, key)
        declared = properties(type(part)).get(key)
        if declared is None or not declared.live or is_equation(value, declared.value):
            self._edit(with_values(self.model, {target: value}))
            self.system.release(part, key)
            return
        checked = self.controls.checked_change(target, value)
        if key == "policy":  # the model's own decides which keys its connections may be given
            self._edit(with_values(self.model, {target: value}))
        else:
            self._open_edit(lambda: (f"{target} set to {value}", part.uid))
        checked.make()
        if isinstance(part, EquationElement):
            self.system.renew_initial_values()

    def _perform(self, rule: Rule) -> None:
        check_rule(self.model, rule)
        store = self.model.part(next(iter(rule.add or rule.remove)))
        self._open_edit(lambda: ("Material added" if rule.add else "Material removed", store.uid))
        move_material(self.plant, rule)

    def _open_edit(self, describe: Callable[[], tuple[str, int]]) -> None:
        """`describe` gives the words for the log, and the uid of the part that they are about."""
        plant = self.plant
        plant.open_instant()
        if plant.log is None:
            plant.happened(EDIT, -1, 0.0)
        else:
            words, uid = describe()
            plant.happened(EDIT, channel_of(plant, uid), plant.log.remark(words))


def _require_runnable(model: Model, running: Model | None = None) -> None:
    for fault in faults(model, running):
        raise fault
