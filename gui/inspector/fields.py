"""Which of a record's declared properties a form shows, in what order, and under what titles."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any

from flowyard.model.document import wiring
from flowyard.model.document.control import Rule, Series, When
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import EquationElement, Flow, SlatConveyor, Stock, Variable
from flowyard.model.document.model import Model, Run, once_per_model
from flowyard.model.document.rate_elements import (
    Band,
    Batch,
    Berth,
    Bunker,
    Conveyor,
    Equipment,
    Failure,
    Merge,
    Split,
    Tank,
)
from flowyard.model.document.record import Property, Record, properties
from flowyard.model.document.targets import live_property
from flowyard.model.document.typing_in import RatePer
from flowyard.model.document.units import Unit
from flowyard.model.document.values import (
    DURATION,
    EQUATION,
    UNLIMITED,
    Choice,
    Colour,
    ElementName,
    Flag,
    ListOf,
    MapOf,
    Number,
    Pair,
    Setting,
    Target,
    Text,
    Value,
)
from flowyard.model.dynamics.assembly import sampled_properties
from flowyard.model.errors import ModelError

TITLES = {
    "dt": "Time step",
    "up": "Works for",
    "down": "Repair takes",
    "clock": "Counted on",
    "into": "Turns into",
    "band": "On/off band",
    "contents": "Contents, first out first",
    "set": "Then set",
    "add": "Add material",
    "remove": "Remove material",
    "route": "Reroute",
    "every": "Repeat every",
    "stops": "Planned stops",
    "table": "Lookup table",
    "target": "Drives",
    "integers": "Whole units",
}
WITH_LEVEL = (Tank, Conveyor, Batch, Stock, SlatConveyor)
LEAK_KEYS = ("integers", "leak_start", "leak_end")
STEP_KEYS = ("dt", "save_every", "method")


@dataclass(frozen=True)
class Draw(Number):
    """A quantity that is drawn anew each time that it is needed."""


@dataclass(frozen=True)
class OneOf(ElementName):
    kinds: tuple[type[Element], ...]


@dataclass(frozen=True)
class Neighbour(ElementName):
    junction: str


@dataclass(frozen=True)
class Points(ListOf):
    shape: str = "line"


@dataclass(frozen=True)
class Driven(Target):
    """A property that takes numbers."""


@dataclass(frozen=True)
class Prose(Text):
    """Text of several lines."""


def title(key: str) -> str:
    return TITLES.get(key, key.replace("_", " ").capitalize())


def blank(declared: Property) -> str:
    """What an empty field means."""
    if declared.default == UNLIMITED:
        return "unlimited"
    if isinstance(declared.value, Colour):
        return "automatic"
    stated = re.search(r"Default:? (.*)\.$", declared.help)
    return stated[1] if stated else "none" if declared.default is None else ""


def fields(model: Model, record: Record) -> list[Property]:
    """A property that means nothing as things stand is left out, unless it has been given a value."""
    shown = [
        replace(each, value=_refined(model, record, each))
        for each in properties(type(record)).values()
        if (not each.drawing or isinstance(each.value, Colour | Choice))
        and each.key not in ("from", "to")
        and (_applies(model, record, each.key) or getattr(record, each.name) != each.default)
    ]
    last = list(properties(Equipment))[2:] if isinstance(record, Equipment) else []
    return sorted(shown, key=lambda each: (each.key in last, each.key in last and each.key != "calendar"))


def item_type(model: Model, mapping: MapOf, key: str, held: Any) -> tuple[Value, Any]:
    """The type and the default of one of a map's values, which may depend on its key."""
    if isinstance(mapping.item, ElementName):
        return Neighbour(key), ""
    if not isinstance(mapping.item, Setting):
        return mapping.item, 0.0
    try:
        declared = live_property(model, key)[1]
    except ModelError:
        return EQUATION, None
    if isinstance(declared.value, Number):
        return replace(declared.value, equation=True), declared.default
    return EQUATION if isinstance(declared.value, Flag) and isinstance(held, str) else declared.value, declared.default


def _applies(model: Model, record: Record, key: str) -> bool:
    match record:
        case Connection():
            return not wiring.is_unused(key, model.by_name[record.source], model.by_name[record.target])
        case Flow():
            return _applies_to_flow(model, record, key)
        case Variable() if key == "interpolation":
            return bool(record.table)
        case Run() if key in STEP_KEYS:
            return _has_equations(model)
        case When():
            watches = record.time is None and record.condition is None
            return {"every": record.time is not None, "element": watches}.get(key, False)
    return True


@once_per_model
def _has_equations(model: Model) -> bool:
    """Draws, such as a failure's, do not count: they keep to no step."""
    return (
        any(isinstance(element, EquationElement) for element in model.elements)
        or any(isinstance(text, str) for rule in model.rules for text in (rule.when.condition, *rule.set.values()))
        or any(sampled_properties(model))
    )


def _applies_to_flow(model: Model, flow: Flow, key: str) -> bool:
    start = [model.by_name[c.source] for c in model.incoming[flow.name]]
    end = [model.by_name[c.target] for c in model.outgoing[flow.name]]
    leaves_slats = any(isinstance(element, SlatConveyor) for element in start)
    if key in LEAK_KEYS:
        return flow.leak is not None
    if key == "leak":
        return leaves_slats
    if key == "mix":
        return any(isinstance(e, Tank) for e in end) and not any(isinstance(e, Tank) for e in start)
    if key == "primary":
        return flow.secondary is not None
    return key in ("name", "rate") or not leaves_slats


def _refined(model: Model, record: Record, declared: Property) -> Value:
    """The declared type, with what the rest of the record says about it."""
    value, key = declared.value, declared.key
    if isinstance(value, ListOf) and isinstance(value.item, Pair):
        return _points(model, record, value.item)
    if isinstance(record, Failure) and key == "up":
        return Draw(Unit.AMOUNT if record.clock == "amount" else Unit.TIME, low=0, equation=True)
    if isinstance(value, Number) and (value is DURATION or (isinstance(record, Berth) and key == "amount")):
        return Draw(**asdict(value))
    if isinstance(record, Flow) and key == "rate" and not (record.leak or record.time_independent):
        return RatePer(Unit.RATE, equation=True, per=record.per)
    if isinstance(record, Band) and key == "store":
        return OneOf((Tank,))
    if isinstance(record, When) and key == "element":
        return OneOf(WITH_LEVEL if record.passes is None else (Element,))
    if isinstance(record, Rule) and isinstance(value, MapOf) and key != "set":
        return replace(value, key=OneOf((Split, Merge, Bunker) if key == "route" else (Tank,)))
    return Prose() if key == "text" else Driven() if isinstance(value, Target) else value


def _points(model: Model, record: Record, pair: Pair) -> Points:
    if isinstance(record, Series):
        driven = item_type(model, MapOf(Text(), Setting()), record.target, None)[0]
        return Points(replace(pair, second=Number(driven.unit) if isinstance(driven, Number) else pair.second), "steps")
    if isinstance(record, Variable):
        return Points(pair, "steps" if record.interpolation == "step" else "line")
    return Points(pair, "stems")
