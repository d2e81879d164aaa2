"""Edits of a model's network. Each gives a new model that shares its unchanged parts with the old."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from flowyard.model.document import wiring
from flowyard.model.document.control import Rule
from flowyard.model.document.element import Connection, Element, Point
from flowyard.model.document.equation_elements import Flow, SlatConveyor
from flowyard.model.document.model import KINDS, Model
from flowyard.model.document.rate_elements import Batch, Bunker, Merge, Split
from flowyard.model.document.record import properties
from flowyard.model.document.targets import with_parts
from flowyard.model.document.values import CalendarName, ElementName, Target, Value
from flowyard.model.editing.naming import FreeNames, label_in, renamed, renamed_calendar, renamed_material
from flowyard.model.editing.references import materials_in, rewritten
from flowyard.model.errors import ModelError

__all__ = [
    "connected", "new_element", "renamed", "renamed_calendar", "renamed_material", "rewired", "spliced", "tidied",
    "with_element", "without",
]  # fmt: skip

FLOW_RATE, LEAK_FRACTION, BATCH_AMOUNT = 1.0, 0.1, 20.0
_BERTH = {"interval": 10, "amount": 50, "max_rate": 20}
# With these, whatever is drawn runs at once.
STARTING_VALUES: dict[str, dict[str, Any]] = {
    "source": {"max_rate": 20},
    "valve": {"max_rate": 10},
    "tank": {"capacity": 100},
    "bunker": {"capacity": 100},
    "conveyor": {"length": 10, "max_speed": 1, "performance": 20},
    "batch": {"hold_time": 2, "clean_time": 1, "max_outflow": 20},
    "loading_berth": _BERTH,
    "unloading_berth": _BERTH,
    "flow": {"rate": FLOW_RATE},
    "variable": {"value": 1},
    "slat_conveyor": {"transit_time": 4},
}
TARGET_KEYS = ("merge_priority", "merge_fraction", "offset", "amount")  # the rest of END_KEYS belong to the source


def new_element(model: Model, kind: str, at: Point | None = None) -> Element:
    """An element with a free name and its starting values. It is not yet in the model."""
    name = FreeNames(model).like(kind.replace("_", " ").capitalize())
    return KINDS[kind](name, at=at, **STARTING_VALUES.get(kind, {}))


def with_element(model: Model, element: Element) -> Model:
    return replace(model, elements=(*model.elements, element))


def connected(model: Model, *connections: Connection) -> Model:
    """Adds connections, each with the next priority, an even fraction or whatever else its ends need.

    No two of them may leave the same element, or enter the same.
    """
    leaks = []
    for connection in connections:
        source, target = model.by_name[connection.source], model.by_name[connection.target]
        if reason := wiring.refusal(model, connection):
            raise ModelError(reason, connection.label)
        if isinstance(source, SlatConveyor) and isinstance(target, Flow):
            leaks.append(_leaving_slats(model, source, target))
    model = replace(model, connections=(*model.connections, *(_ranked(model, each) for each in connections)))
    ends = dict.fromkeys(end for each in connections for end in (each.source, each.target))
    return tidied(with_parts(model, leaks) if leaks else model, ends)


def without(model: Model, uids: Iterable[int]) -> Model:
    """Removes parts, with their connections and whatever refers to them. Equations keep their text."""
    gone = set(uids)
    names = {element.name for element in model.elements if element.uid in gone}
    cut = [c for c in model.connections if c.uid in gone or c.source in names or c.target in names]
    gone.update(connection.uid for connection in cut)
    lists: dict[str, Any] = {key: [p for p in parts if p.uid not in gone] for key, parts in model.part_lists().items()}
    rest = replace(model, **lists)
    calendars = {c.name for c in model.calendars} - {c.name for c in rest.calendars}

    def keep(value: Value, text: str) -> str | None:
        if isinstance(value, Target):
            label = label_in(model, text)
            return None if label and label not in rest.by_label else text
        lost = names if isinstance(value, ElementName) else calendars if isinstance(value, CalendarName) else ()
        return None if text in lost else text

    parted = {frozenset((c.source, c.target)) for c in cut}
    ends = set().union(*parted)
    parted -= {frozenset((c.source, c.target)) for c in rest.connections if c.source in ends}
    after = rewritten(rest, keep, (Target, ElementName, CalendarName))
    rules = [_unrouted(rule, parted) for rule in after.rules]
    if not all(rule is model.by_uid[rule.uid] for rule in rules):
        after = replace(after, rules=[rule for rule in rules if acts(rule) or rule is model.by_uid[rule.uid]])
    mended = list(_mended(after, model, cut))
    return with_parts(after, mended) if mended else after


def spliced(model: Model, element: Element, connection: Connection) -> Model:
    """Puts an element of the model into a connection. Each end keeps its settings, and what refers to them."""
    source, target = connection.source, connection.target
    at_target = {key: getattr(connection, key) for key in TARGET_KEYS}
    first = _with(connection, {"target": element.name, "bends": (), **dict.fromkeys(TARGET_KEYS)})
    second = Connection(element.name, target, **at_target)
    after = with_parts(model, [first])
    after = replace(after, connections=(*after.connections, second))
    for half in (first, second):
        if reason := wiring.refusal(after, half):
            raise ModelError(reason, element.name)

    after = _retargeted(after, model, first, second)
    ends = {(source, target), (target, source)}
    routes = [
        replace(rule, route={at: element.name if (at, to) in ends else to for at, to in rule.route.items()})
        for rule in after.rules
        if ends.intersection(rule.route.items())
    ]
    return tidied(with_parts(after, routes), [element.name])


def rewired(model: Model, connection: Connection, to: Connection) -> Model:
    """Moves one end of a connection to where `to` has it. The other end keeps its settings, and references follow."""
    target_moves = to.source == connection.source
    moving = [key for key in wiring.END_KEYS if (key in TARGET_KEYS) == target_moves]
    ends = {"source": to.source, "target": to.target}
    left = _with(Connection(connection.source, connection.target), {key: getattr(connection, key) for key in moving})
    new = _with(connection, {**ends, "bends": (), **{key: getattr(to, key) for key in moving}})
    rest = replace(model, connections=[other for other in model.connections if other is not connection])
    return _retargeted(connected(with_parts(rest, _mended(rest, model, [left])), new), model, new, new)


def tidied(model: Model, names: Collection[str] | None = None) -> Model:
    """Drops the keys that connections no longer use and fills in those they need, at some elements or all."""
    elements = model.elements if names is None else [model.by_name[name] for name in names]
    changes: dict[int, dict[str, object]] = {}
    for element in elements:
        for connection, key, value in (*_unused(model, element), *_needed(model, element)):
            changes.setdefault(connection.uid, {})[key] = value
    if not changes:
        return model
    return with_parts(model, [_with(c, changes[c.uid]) for c in model.connections if c.uid in changes])


Change = tuple[Connection, str, object]


def _with(connection: Connection, values: Mapping[str, Any]) -> Connection:
    return replace(connection, **values)


def _ranked(model: Model, connection: Connection) -> Connection:
    """A new branch comes after those that are there."""
    source, target = model.by_name[connection.source], model.by_name[connection.target]
    used = wiring.used_keys(source, target)
    for key in ("split_priority", "merge_priority"):
        peers = _peers(model, connection, key)
        if key in used and peers and getattr(connection, key) is None and not isinstance(target, Batch):
            ranks = [rank if isinstance(rank := getattr(peer, key), float) else 1.0 for peer in peers]
            connection = _with(connection, {key: math.floor(max(ranks)) + 1})
    return connection


def _retargeted(model: Model, before: Model, start: Connection, end: Connection) -> Model:
    """What referred to the connection with the uid of `start` now refers to that, or for its far end to `end`."""

    def follow(value: Value, text: str) -> str:
        label = label_in(before, text) if isinstance(value, Target) else ""
        if not label or [part.uid for part in before.by_label[label]] != [start.uid]:
            return text
        return (end if text[len(label) + 1 :] in TARGET_KEYS else start).label + text[len(label) :]

    return rewritten(model, follow, Target)


def _branches(model: Model, element: Element) -> tuple[list[Connection], str]:
    """The connections among which a junction divides, and the key of their fractions."""
    if isinstance(element, Split):
        return model.outgoing[element.name], "split_fraction"
    return [c for c in model.incoming[element.name] if not wiring.is_flow_end(model, c)], "merge_fraction"


def _peers(model: Model, connection: Connection, key: str) -> list[Connection]:
    if key == "split_priority":
        return model.outgoing[connection.source]
    inlets, _ = _branches(model, model.by_name[connection.target])
    return [inlet for inlet in inlets if (inlet.offset or 0) == (connection.offset or 0)]


def _unused(model: Model, element: Element) -> Iterator[Change]:
    for connection in (*model.incoming[element.name], *model.outgoing[element.name]):
        used = wiring.used_keys(model.by_name[connection.source], model.by_name[connection.target])
        for key in wiring.END_KEYS:
            default = properties(Connection)[key].default
            if key not in used and getattr(connection, key) is not default:
                yield connection, key, default


def _needed(model: Model, element: Element) -> Iterator[Change]:
    if isinstance(element, Batch):
        yield from ((c, "amount", BATCH_AMOUNT) for c in model.incoming[element.name] if c.amount is None)
    elif isinstance(element, Split | Merge | Bunker) and element.policy == "proportional":
        branches, key = _branches(model, element)
        if any(getattr(branch, key) is None for branch in branches):
            yield from _fractions(branches, key)
    elif isinstance(element, Split) and element.policy == "separate":
        branches = model.outgoing[element.name]
        if branches and not any(branch.recovery for branch in branches):
            even = dict.fromkeys(materials_in(model) or ["material"], round(1 / len(branches), 6))
            yield from ((branch, "recovery", even) for branch in branches)


def _fractions(branches: Sequence[Connection], key: str) -> Iterator[Change]:
    """Fractions that add up to 1. Branches without one take what is left, or else an even part."""
    values = [getattr(branch, key) for branch in branches]
    missing, total = values.count(None), math.fsum(value for value in values if isinstance(value, float))
    if any(isinstance(value, str) for value in values):  # what an equation gives is not known here
        yield from ((branch, key, 0.0) for branch, value in zip(branches, values, strict=True) if value is None)
        return
    spare = 0.0 if not missing else 1 - total if total < 0.99 else missing / len(values)
    for branch, value in zip(branches, values, strict=True):
        part = spare / missing if value is None else value * (1 - spare) / total if total else 1 / len(values)
        if part != value:
            yield branch, key, float(f"{part:.4g}")


def _leaving_slats(model: Model, conveyor: SlatConveyor, flow: Flow) -> Flow:
    """The first flow drawn out of a slat conveyor is its outflow. The rest are leaks, in the order drawn."""
    others = [e for c in model.outgoing[conveyor.name] if isinstance(e := model.by_name[c.target], Flow)]
    untouched = flow.rate in (None, FLOW_RATE)
    if flow.leak is not None:
        return flow
    if untouched and all(other.leak for other in others):
        return replace(flow, rate=None)
    if all(other.leak for other in others):  # it has a rate of its own, which the problems will point out
        return flow
    rank = max(other.leak or 0 for other in others) + 1
    return replace(flow, leak=rank, rate=LEAK_FRACTION if untouched else flow.rate)


def acts(rule: Rule) -> bool:
    return bool(rule.set or rule.add or rule.remove or rule.route)


def _unrouted(rule: Rule, parted: Collection[frozenset[str]]) -> Rule:
    route = {at: to for at, to in rule.route.items() if frozenset((at, to)) not in parted}
    return rule if route == rule.route else replace(rule, route=route)


def _mended(model: Model, before: Model, cut: Sequence[Connection]) -> Iterator[Element | Connection]:
    """What must change so that the model still runs once some connections are gone."""
    changes: dict[int, dict[str, object]] = {}
    junctions = {c.source for c in cut if c.split_fraction is not None or c.recovery}
    junctions |= {c.target for c in cut if c.merge_fraction is not None}
    for junction in (model.by_name[name] for name in junctions if name in model.by_name):
        branches, key = _branches(model, junction)
        policy = getattr(junction, "policy", "")
        found = _fractions(branches, key) if policy == "proportional" else _recoveries(branches)
        for branch, changed, value in found:
            changes.setdefault(branch.uid, {})[changed] = value
    yield from (_with(c, changes[c.uid]) for c in model.connections if c.uid in changes)
    for connection in cut:
        flow = model.by_name.get(connection.target)
        if isinstance(flow, Flow) and isinstance(before.by_name[connection.source], SlatConveyor):
            yield replace(flow, leak=None, integers=False, rate=FLOW_RATE if flow.rate is None else flow.rate)


def _recoveries(branches: Sequence[Connection]) -> Iterator[Change]:
    totals: dict[str, float] = {}
    for branch in branches:
        for material, part in (branch.recovery or {}).items():
            totals[material] = totals.get(material, 0.0) + part
    for branch in branches:
        if branch.recovery:
            parts = branch.recovery.items()
            yield branch, "recovery", {m: round(p / totals[m], 6) for m, p in parts if totals[m]}
