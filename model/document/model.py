"""The whole model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from flowyard.model.document.control import Calendar, Rule, Series
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import EQUATION_KINDS
from flowyard.model.document.experiment import Experiment
from flowyard.model.document.presentation import Note, Plot
from flowyard.model.document.rate_elements import RATE_KINDS
from flowyard.model.document.record import REQUIRED, Nested, Part, Record, new_uid, prop
from flowyard.model.document.units import SECONDS, Unit, figure
from flowyard.model.document.values import (
    PERIOD,
    TIME,
    Choice,
    Colour,
    ListOf,
    MapOf,
    Moment,
    Name,
    Number,
    Schema,
    Text,
    Value,
    Whole,
    refused,
)
from flowyard.model.document.wiring import without_implied
from flowyard.model.errors import ModelError, suggestion

KINDS = {kind.kind: kind for kind in (*RATE_KINDS, *EQUATION_KINDS)}
KIND = Choice(*KINDS)
Found = TypeVar("Found")


@dataclass(frozen=True, kw_only=True)
class Run(Record):
    """The clock, the units and the stepping of equations."""

    start: float = prop(TIME, 0.0, "The time at which a run starts.")
    stop: float | None = prop(TIME, None, "The time at which it ends.")
    seed: int = prop(Whole(), 0, "Fixes every random draw.")
    time_unit: str | None = prop(Choice(*SECONDS), None, "The unit of all times and rates.")
    amount_unit: str = prop(Text(), "", "A label for amounts, such as t or m³.")
    start_date: datetime | None = prop(Moment(), None, "The date and time at which a run starts.")
    dt: float = prop(PERIOD, 1.0, "The step of equations.")
    save_every: float | None = prop(PERIOD, None, "How often their values are kept. Default: each step.")
    method: str = prop(Choice("euler", "rk4"), "euler", "How stocks move through a step.")

    def symbol(self, unit: Unit) -> str:
        return unit.symbol(self.amount_unit, self.time_unit)

    def show(self, value: float, unit: Unit, digits: int = 4) -> str:
        """A number with its unit, such as '400 t/h'."""
        return f"{figure(value, digits)} {self.symbol(unit)}".rstrip()


@dataclass(frozen=True)
class Material(Record):
    """More about a material. One that is not listed can be used all the same."""

    name: str = prop(Name(), REQUIRED, "What mixes and contents call it.")
    colour: str | None = prop(Colour(), None, "Its colour on the canvas and in plots.", drawing=True)
    qualities: Mapping[str, float] = prop(MapOf(Name(), Number()), {}, "Figures that blend by amount, such as grade.")


class AnyElement(Value):
    def read(self, raw: object) -> Element:
        if isinstance(raw, Element):
            return raw
        if not isinstance(raw, Mapping):
            raise refused("an object in { }", raw)
        data = dict(raw)
        try:
            if "type" not in data:
                raise ModelError("is missing.")
            kind = KINDS[KIND.read(data.pop("type"))]
        except ModelError as error:
            raise ModelError(f"{data.get('name', 'An element')}: type {error}") from None
        return kind.from_data(data)

    def write(self, value: Element) -> object:
        return value.to_data()

    def schema(self) -> Schema:
        options = []
        for name, kind in KINDS.items():
            schema = Nested(kind).schema()
            schema["properties"]["type"] = {"const": name}
            schema["required"].append("type")
            options.append({**schema, "description": kind.__doc__})
        return {"oneOf": options}


@dataclass(frozen=True, kw_only=True)
class Model(Record):
    """A plant. It may be unfinished, but its names are unique and its connections have both ends."""

    run: Run = prop(Nested(Run), Run(), "The run settings.")
    materials: Sequence[Material] = prop(ListOf(Nested(Material)), (), "Colours and qualities of materials.")
    elements: Sequence[Element] = prop(ListOf(AnyElement()), (), "The elements.")
    connections: Sequence[Connection] = prop(ListOf(Nested(Connection)), (), "The connections.")
    rules: Sequence[Rule] = prop(ListOf(Nested(Rule)), (), "The rules, in the order in which they fire.")
    calendars: Sequence[Calendar] = prop(ListOf(Nested(Calendar)), (), "Shifts and planned stops.")
    series: Sequence[Series] = prop(ListOf(Nested(Series)), (), "Properties that follow time series.")
    notes: Sequence[Note] = prop(ListOf(Nested(Note)), (), "Notes and frames.", drawing=True)
    plots: Sequence[Plot] = prop(ListOf(Nested(Plot)), (), "The plot panes.", drawing=True)
    experiments: Sequence[Experiment] = prop(ListOf(Nested(Experiment)), (), "Saved experiments.", drawing=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._tell_copies_apart()
        taken: set[str] = set()
        for name in [*(e.name for e in self.elements), *(c.name for c in self.connections if c.name)]:
            if name in taken:
                raise ModelError(f"{name}: this name is used twice. Names must be unique.", name, "name")
            taken.add(name)
        for connection in self.connections:
            for end in (connection.source, connection.target):
                if end not in self.by_name:
                    hint = suggestion(end, self.by_name)
                    raise ModelError(f"{connection.label}: there is no element '{end}'.{hint}", connection.label)

        # So that a model equals what comes back from its file, which leaves defaults out.
        self.__dict__["connections"] = tuple(
            without_implied(c, self.by_name[c.source], self.by_name[c.target]) for c in self.connections
        )

    def _tell_copies_apart(self) -> None:
        """`replace` keeps a part's uid. Where the original is in the model too, the later of them is a new part."""
        lists = self.part_lists()
        if len({part.uid for parts in lists.values() for part in parts}) == sum(map(len, lists.values())):
            return
        seen: set[int] = set()
        for name, parts in lists.items():
            distinct = []
            for part in parts:
                while part.uid in seen:  # more than once, if parts have come from another process
                    part = replace(part, uid=new_uid())
                seen.add(part.uid)
                distinct.append(part)
            self.__dict__[name] = tuple(distinct)

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the look-up tables behind when the model goes to another process."""
        return {name: self.__dict__[name] for name in self.__dataclass_fields__}

    @cached_property
    def by_name(self) -> dict[str, Element]:
        return {element.name: element for element in self.elements}

    @cached_property
    def by_uid(self) -> dict[int, Part]:
        return {part.uid: part for parts in self.part_lists().values() for part in parts}

    def part_lists(self) -> dict[str, tuple[Part, ...]]:
        """Its lists of parts that are not empty, by name."""
        lists = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return {
            name: items
            for name, items in lists.items()
            if isinstance(items, tuple) and items and isinstance(items[0], Part)
        }

    @cached_property
    def by_label(self) -> dict[str, list[Element | Connection]]:
        """Everything that a name can mean. From>To means several connections if they run side by side."""
        parts: dict[str, list[Element | Connection]] = {}
        for connection in self.connections:
            parts.setdefault(f"{connection.source}>{connection.target}", []).append(connection)
        parts.update({connection.name: [connection] for connection in self.connections if connection.name})
        parts.update({element.name: [element] for element in self.elements})
        return parts

    @cached_property
    def incoming(self) -> dict[str, list[Connection]]:
        return self._grouped("target")

    @cached_property
    def outgoing(self) -> dict[str, list[Connection]]:
        return self._grouped("source")

    @cached_property
    def qualities(self) -> dict[str, list[tuple[str, float]]]:
        """The qualities of each material that has any, by its name."""
        found: dict[str, list[tuple[str, float]]] = {}
        for material in self.materials:
            if material.qualities:
                found.setdefault(material.name, []).extend(material.qualities.items())
        return found

    @cached_property
    def quality_names(self) -> dict[str, None]:
        return dict.fromkeys(name for material in self.materials for name in material.qualities)

    def _grouped(self, end: str) -> dict[str, list[Connection]]:
        groups: dict[str, list[Connection]] = {name: [] for name in self.by_name}
        for connection in self.connections:
            groups[getattr(connection, end)].append(connection)
        return groups

    def part(self, label: str) -> Element | Connection:
        """The element or connection that goes by a name."""
        parts = self.by_label.get(label)
        if not parts:
            raise ModelError(f"There is no element or connection '{label}'.{suggestion(label, self.by_label)}")
        if len(parts) > 1:
            raise ModelError(f"{len(parts)} connections go by '{label}'. Give each a name, and use that.", label)
        return parts[0]

    def resolve(self, target: str) -> tuple[Element | Connection, str]:
        """Splits 'Silo.contents.ore' into the part and the rest. Names may hold dots too."""
        end = last = target.rfind(".")
        if last < 0:
            raise ModelError(f"'{target}' must name an element and its property, as in 'Belt.speed'.")
        while end > 0 and target[:end] not in self.by_label:
            end = target.rfind(".", 0, end)
        end = end if end > 0 else last
        return self.part(target[:end]), target[end + 1 :]


def once_per_model(find: Callable[[Model], Found]) -> Callable[[Model], Found]:
    """Keeps what a function finds with the model, as its own look-up tables are. Callers must not change it."""
    key = f"{find.__module__}.{find.__name__}"

    @wraps(find)
    def kept(model: Model) -> Found:
        if key not in model.__dict__:
            model.__dict__[key] = find(model)
        return cast(Found, model.__dict__[key])

    return kept
