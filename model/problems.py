"""What is wrong with a model, or looks so. A model with problems can still be saved and opened."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from flowyard.model.collector import collector_paused
from flowyard.model.document import wiring
from flowyard.model.document.control import TRIGGERS, Rule, Series
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import EquationElement, SlatConveyor, Stock, Variable
from flowyard.model.document.model import Model, once_per_model
from flowyard.model.document.rate_elements import (
    Batch,
    Berth,
    Bunker,
    Conveyor,
    Equipment,
    Merge,
    Source,
    Split,
    Tank,
    UnloadingBerth,
)
from flowyard.model.document.record import properties
from flowyard.model.document.targets import live_property
from flowyard.model.document.units import figure
from flowyard.model.document.values import Flag, is_equation
from flowyard.model.dynamics.checks import equation_problems, setting_refusal
from flowyard.model.errors import ModelError, listing, suggestion

FRACTION_SLACK = 0.011
MOST_FAULTS = 200  # that are listed: each may search all names for a suggestion
HAVE_LEVELS = (Tank, Conveyor, Batch, Stock, SlatConveyor, Variable)
END_DEFAULTS = [(key, properties(Connection)[key].default) for key in (*wiring.END_KEYS, "open")]


class Problem(NamedTuple):
    message: str
    element: str  # the label of the element or connection to select, if any
    key: str
    fatal: bool  # the model cannot run


@collector_paused()
def problems(model: Model) -> list[Problem]:
    found = [Problem(str(fault), fault.element, fault.key, True) for fault in islice(faults(model), MOST_FAULTS + 1)]
    if len(found) > MOST_FAULTS:
        found[-1] = Problem("There are more faults. Mend these to see them.", "", "", True)
    doubts = [*_open_ends(model), *_unlimited_paths(model)]
    return found + [Problem(str(doubt), doubt.element, doubt.key, False) for doubt in doubts]


def faults(model: Model, running: Model | None = None) -> Iterator[ModelError]:
    """The reasons why a model cannot run, or cannot go on from one that is `running`."""
    if model.run.stop is not None and model.run.stop < model.run.start:
        yield ModelError("The run stops before it starts.", key="stop")
    for connection in model.connections:
        yield from _connection_faults(model, connection)
    for element in model.elements:
        if isinstance(element, Tank) and (running is None or element.uid not in running.by_uid):
            yield from _contents_faults(element)
        yield from _element_faults(model, element)
    for number, rule in enumerate(model.rules, 1):
        try:
            check_rule(model, rule)
        except ModelError as error:
            yield ModelError(f"Rule {number}: {error}", error.element, error.key)
    driven: set[str] = set()
    for series in model.series:
        try:
            _check_series(model, series)
            if series.points and series.target in driven:
                raise ModelError("another series drives this property already.")
            driven.update([series.target] if series.points else [])
        except ModelError as error:
            yield ModelError(f"The series for {series.target}: {error}", error.element, error.key)
    yield from equation_problems(model)
    for calendar in model.calendars:
        if any(stop.end < stop.start for stop in calendar.stops):
            yield ModelError(f"Calendar {calendar.name}: a planned stop ends before it starts.")


def fraction_fault(junction: str, key: str, fractions: Sequence[float]) -> ModelError | None:
    total = math.fsum(fractions)
    if fractions and max(fractions) > 1:
        return _fault(junction, key, f"each {key} must be between 0 and 1, not {figure(max(fractions))}.")
    if fractions and abs(total - 1) > FRACTION_SLACK + 1e-12:
        return _fault(junction, key, f"its fractions add up to {figure(total)}, not 1.")
    return None


def recovery_fault(split: str, recoveries: Sequence[Mapping[str, float]]) -> ModelError | None:
    if recoveries and not any(recoveries):
        return _fault(split, "recovery", "it separates, but recovery is missing on its branches.")
    for material in sorted({material for recovery in recoveries for material in recovery}):
        total = math.fsum(recovery.get(material, 0.0) for recovery in recoveries)
        if abs(total - 1) > FRACTION_SLACK + 1e-12:
            return _fault(split, "recovery", f"the recovery of {material} adds up to {figure(total)}, not 1.")
    return None


def check_setting(model: Model, target: str, value: object) -> None:
    """Raises unless a live property can take a value, or an equation's result."""
    part, declared = live_property(model, target)
    if not is_equation(value, declared.value):
        changes: dict[str, Any] = {declared.name: value}
        replace(part, **changes)
    if reason := setting_refusal(model, part, declared.key):
        raise _fault(part.label, declared.key, reason)
    if isinstance(part, Connection):
        source, end = model.by_name[part.source], model.by_name[part.target]
        switched = ((first, last) for first in _under_rules(model, source) for last in _under_rules(model, end))
        if all(wiring.is_unused(declared.key, *ends) for ends in switched):
            raise _fault(part.label, declared.key, _unused(declared.key, source, end))


def _under_rules(model: Model, element: Element) -> Iterator[Element]:
    """An element as it is, and then with each policy that a rule gives it."""
    yield element
    if isinstance(element, Split | Merge | Bunker):
        for policy in _policies_set(model).get(f"{element.name}.policy", ()):
            yield replace(element, policy=policy)


@once_per_model
def _policies_set(model: Model) -> dict[str, dict[str, None]]:
    policies: dict[str, dict[str, None]] = {}
    for rule in model.rules:
        for target, value in rule.set.items():
            if target.endswith(".policy") and isinstance(value, str):
                policies.setdefault(target, {})[value] = None
    return policies


@once_per_model
def _calendar_names(model: Model) -> Counter[str]:
    return Counter(calendar.name for calendar in model.calendars)


def _fault(label: str, key: str, cause: str) -> ModelError:
    return ModelError(f"{label}: {cause}", label, key)


def _connection_faults(model: Model, connection: Connection) -> Iterator[ModelError]:
    label, source, target = connection.label, model.by_name[connection.source], model.by_name[connection.target]
    if reason := wiring.refusal(model, connection):
        yield _fault(label, "", reason)
    if not connection.open and (reason := setting_refusal(model, connection, "open")):
        yield _fault(label, "open", reason)
    for key, default in END_DEFAULTS:
        if getattr(connection, key) is not default and wiring.is_unused(key, source, target):
            yield _fault(label, key, _unused(key, source, target))
    if isinstance(target, Conveyor) and target.length and (connection.offset or 0) >= target.length:
        yield _fault(label, "offset", f"offset must be less than the length of {target.name}, {figure(target.length)}.")
    if isinstance(target, Batch) and connection.amount is None:
        yield _fault(label, "amount", f"amount is missing: say what this inlet adds to each batch of {target.name}.")


def _unused(key: str, source: Element, target: Element) -> str:
    if key == "open":
        return "a connection of a stock or a slat conveyor cannot be closed. Set the flow's rate instead."
    end = source if key in (*wiring.SPLIT_KEYS.values(), "spill") else target
    policy = f" with the policy {end.policy}" if isinstance(end, Split | Merge | Bunker) else ""
    return f"{key} is not used by {end.name}, a {wiring.noun(end)}{policy}."


def _contents_faults(store: Tank) -> Iterator[ModelError]:
    held = math.fsum(amount for layer in store.contents for amount in layer.values())
    if isinstance(store.capacity, float) and held > store.capacity * (1 + 1e-12):
        cause = f"its contents, {figure(held)}, exceed its capacity, {figure(store.capacity)}."
        yield _fault(store.name, "contents", cause)


def _element_faults(model: Model, element: Element) -> Iterator[ModelError]:
    name = element.name
    if isinstance(element, Source | UnloadingBerth) and not any(element.mix.values()):
        yield _fault(name, "mix", "mix must have some of at least one material.")
    if isinstance(element, Split):
        yield from _branch_faults(element, "split_fraction", model.outgoing[name])
    if isinstance(element, Merge | Bunker):
        inlets = [c for c in model.incoming[name] if not wiring.is_flow_end(model, c)]
        yield from _branch_faults(element, "merge_fraction", inlets)
    if isinstance(element, Conveyor):
        yield from _conveyor_faults(element)
    if isinstance(element, Berth) and (element.interval is None) != (element.amount is None):
        yield _fault(name, "interval" if element.interval is None else "amount", "interval and amount go together.")
    if isinstance(element, Berth) and element.interval == 0:
        yield _fault(name, "interval", "interval must be more than 0.")
    if isinstance(element, Equipment):
        yield from _equipment_faults(model, element)


def _branch_faults(junction: Split | Merge | Bunker, key: str, branches: Sequence[Connection]) -> Iterator[ModelError]:
    if junction.policy == "proportional":
        fractions = [getattr(branch, key) for branch in branches]
        if missing := [branch.label for branch in branches if getattr(branch, key) is None]:
            yield _fault(junction.name, key, f"it is proportional, but {key} is missing on {listing(missing)}.")
        elif all(isinstance(f, float) for f in fractions) and (fault := fraction_fault(junction.name, key, fractions)):
            yield fault
    recoveries = [branch.recovery or {} for branch in branches]
    if junction.policy == "separate" and (fault := recovery_fault(junction.name, recoveries)):
        yield fault


def _conveyor_faults(belt: Conveyor) -> Iterator[ModelError]:
    if belt.length is None:
        yield _fault(belt.name, "length", "length is missing.")
    if belt.max_speed is None and not belt.speed:
        yield _fault(belt.name, "max_speed", "max_speed is missing.")
    if isinstance(belt.speed, float) and isinstance(belt.max_speed, float) and belt.speed > belt.max_speed:
        yield _fault(belt.name, "speed", f"speed, {figure(belt.speed)}, is above max_speed, {figure(belt.max_speed)}.")
    if belt.policy == "accumulate" and belt.performance == math.inf:
        yield _fault(
            belt.name, "performance", "a belt that accumulates needs a performance: that sets how much it holds."
        )


def _equipment_faults(model: Model, element: Equipment) -> Iterator[ModelError]:
    name = element.name
    if any(failure.up == 0 and failure.down == 0 for failure in element.failures):
        yield _fault(name, "failures", "a failure's up and down cannot both be 0.")
    if element.calendar is not None:
        calendars = _calendar_names(model)
        if calendars[element.calendar] > 1:
            yield _fault(name, "calendar", f"several calendars are called '{element.calendar}'.")
        elif element.calendar not in calendars:
            hint = suggestion(element.calendar, calendars)
            yield _fault(name, "calendar", f"there is no calendar '{element.calendar}'.{hint}")
        elif model.run.start_date is None or model.run.time_unit is None:
            yield _fault(name, "calendar", "a calendar needs a start_date and a time_unit in the run settings.")
    if element.band is not None:
        if not isinstance(model.by_name.get(element.band.store), Tank):
            yield _fault(name, "band", f"its band watches '{element.band.store}', which is no tank or bunker.")
        elif element.band.on_at == element.band.off_at:
            yield _fault(name, "band", "its band needs different levels for on_at and off_at.")


def _element(model: Model, name: str, kinds: tuple[type[Element], ...], wanted: str) -> Element:
    element = model.part(name)
    if not isinstance(element, Element) or not isinstance(element, kinds):
        raise ModelError(f"{name} is not {wanted}.", name)
    return element


def check_rule(model: Model, rule: Rule) -> None:
    when = rule.when
    triggers = [key for key in TRIGGERS if getattr(when, key) is not None]
    if len(triggers) != 1:
        raise ModelError(f"'when' must have exactly one of {listing(TRIGGERS)}.")
    if when.every is not None and when.time is None:
        raise ModelError("'every' needs a 'time' at which to fire first.")
    if (when.element is None) != (triggers[0] in ("time", "condition")):
        raise ModelError("'element' goes with rises_to, falls_to or passes, and each of them needs it.")
    if when.element is not None and when.passes is None:
        _element(model, when.element, HAVE_LEVELS, "an element that has a level")
    elif when.element is not None:
        _element(model, when.element, (Element,), "an element")
    for target, value in rule.set.items():
        check_setting(model, target, value)
    for name in (*rule.add, *rule.remove):
        _element(model, name, (Tank,), "a tank or bunker")
    for name, neighbour in rule.route.items():
        junction = _element(model, name, (Split, Merge, Bunker), "a split, merge or bunker")
        branches = model.outgoing[name] if isinstance(junction, Split) else model.incoming[name]
        if not any(neighbour in (branch.source, branch.target) for branch in branches):
            raise ModelError(f"{name} has no branch to or from '{neighbour}'.", name)


def _check_series(model: Model, series: Series) -> None:
    part, declared = live_property(model, series.target)
    if not series.points:
        return
    if reason := setting_refusal(model, part, declared.key):
        raise _fault(part.label, declared.key, reason)
    times, values = zip(*series.points, strict=True)
    for value in set(values) if isinstance(declared.value, Flag) else (min(values), max(values)):
        check_setting(model, series.target, value)
    if list(times) != sorted(times):
        raise ModelError("its times must rise.", part.label)
    if series.every is not None and times[-1] - times[0] > series.every:
        raise ModelError("it lasts longer than the period after which it repeats.", part.label)


def _open_ends(model: Model) -> Iterator[ModelError]:
    for element in model.elements:
        if isinstance(element, EquationElement):
            continue
        name = element.name
        no_inlet, no_outlet = element.inlets and not model.incoming[name], element.outlets and not model.outgoing[name]
        if isinstance(element, Tank):  # a store may well be where a model begins or ends
            no_inlet, no_outlet = no_inlet and not element.contents, no_inlet and no_outlet
        if no_inlet or no_outlet:
            ends = listing(["inlet"] * bool(no_inlet) + ["outlet"] * bool(no_outlet))
            yield _fault(name, "", f"nothing is connected to its {ends}, so nothing passes there.")


def _unlimited_paths(model: Model) -> Iterator[ModelError]:
    """Ways from a supply to a place with room, with no limit between them."""

    def is_free(element: Element, key: str) -> bool:
        limits = (getattr(element, name, math.inf) for name in (key, "max_rate", "performance"))
        driven = any(f"{element.name}.{name}" in scheduled for name in (key, "max_rate"))
        return all(limit == math.inf for limit in limits) and not driven and not isinstance(element, EquationElement)

    scheduled = {series.target for series in model.series}
    supplies = [
        e for e in model.elements if not e.inlets or isinstance(e, Batch) or (isinstance(e, Tank) and e.contents)
    ]
    origin = {e.name: e.name for e in supplies if is_free(e, "max_outflow")}
    queue, reported = list(origin), set()
    for name in queue:
        for connection in model.outgoing[name]:
            end = model.by_name[connection.target]
            tied = getattr(end, "policy", "") in ("proportional", "separate")
            if tied or not connection.open or not is_free(end, "max_inflow") or not getattr(end, "open", True):
                continue
            if not end.outlets or isinstance(end, Batch | Conveyor) or (isinstance(end, Tank) and end.capacity != 0):
                if end.name not in reported:
                    reported.add(end.name)
                    yield _fault(
                        end.name, "", f"nothing limits the rate from {origin[name]}. Give the path a max_rate."
                    )
            elif end.name not in origin:
                origin[end.name] = origin[name]
                queue.append(end.name)
