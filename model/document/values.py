"""The types that a property can have. Each checks, writes and describes its own values."""

import math
import re
import reprlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from numbers import Real
from typing import Any, cast

from flowyard.model.document.units import Unit, figure
from flowyard.model.errors import ModelError, suggestion

UNLIMITED = math.inf
UNLIMITED_WORD = "unlimited"
LARGEST = 1e300
LONGEST_NAME = 10_000
NUMBERS = float | int | Real  # asking about an abstract class is slow, so that comes last
Schema = dict[str, Any]


class Value:
    """Not derived from ABC, which would make each `isinstance` several times slower."""

    @abstractmethod
    def read(self, raw: object) -> Any:
        """The value as the document holds it. Reading that again changes nothing."""

    def write(self, value: Any) -> object:
        return value

    @abstractmethod
    def schema(self) -> Schema: ...


def refused(wanted: str, raw: object) -> ModelError:
    return ModelError(f"must be {wanted}, not {reprlib.repr(raw)}.")


def _built_in(raw: Any) -> Any:
    """NumPy's numbers, truths and arrays as Python's own."""
    return raw.tolist() if hasattr(raw, "tolist") else raw


@contextmanager
def within(place: str) -> Iterator[None]:
    """Says in which part of a value an error lies."""
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{place} {error}") from None


@dataclass(frozen=True)
class Number(Value):
    unit: Unit = Unit.NONE
    low: float = -math.inf
    high: float = math.inf
    above_low: bool = False  # `low` itself is not allowed
    limit: bool = False  # may be unlimited
    equation: bool = False  # may be the text of an equation

    def read(self, raw: object) -> float | str:
        raw = _built_in(raw)
        if self.limit and (raw is None or (isinstance(raw, float | str) and raw in (UNLIMITED, UNLIMITED_WORD))):
            return UNLIMITED
        if self.equation and isinstance(raw, str):
            return Text().read(raw)
        if isinstance(raw, bool) or not isinstance(raw, NUMBERS) or not -LARGEST < cast(float, raw) < LARGEST:
            raise refused("a number or an equation" if self.equation else "a number", raw)
        number = float(raw) + 0.0
        if not self.low <= number <= self.high or (self.above_low and number == self.low):
            raise ModelError(f"must be {self.bounds}, not {figure(number, 12)}.")
        return number

    @property
    def bounds(self) -> str:
        if self.high < math.inf:
            return f"between {figure(self.low)} and {figure(self.high)}"
        return f"more than {figure(self.low)}" if self.above_low else f"{figure(self.low)} or more"

    def write(self, value: float | str) -> object:
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            return int(value)
        return None if value == UNLIMITED else value

    def schema(self) -> Schema:
        bounds = {"exclusiveMinimum" if self.above_low else "minimum": self.low, "maximum": self.high}
        types = ["number"] + ["string"] * self.equation + ["null"] * self.limit
        return {"type": types, **{key: bound for key, bound in bounds.items() if math.isfinite(bound)}}


@dataclass(frozen=True)
class Whole(Value):
    low: int = 0

    def read(self, raw: object) -> int:
        if isinstance(raw, bool) or not isinstance(raw, Real) or raw < self.low or not raw < 2**64 or raw % 1:
            raise refused(f"a whole number, {self.low} or more", raw)
        return int(cast(float, raw))

    def schema(self) -> Schema:
        return {"type": "integer", "minimum": self.low}


class Flag(Value):
    def read(self, raw: object) -> bool:
        if not isinstance(_built_in(raw), int | float) or raw not in (0, 1):
            raise refused("true or false", raw)
        return bool(raw)

    def schema(self) -> Schema:
        return {"type": "boolean"}


class Text(Value):
    def read(self, raw: object) -> str:
        if not isinstance(raw, str):
            raise refused("text", raw)
        if not raw.isascii() and re.search("[\ud800-\udfff]", raw):
            raise refused("valid Unicode text", raw)
        return raw

    def schema(self) -> Schema:
        return {"type": "string"}


class Name(Text):
    def read(self, raw: object) -> str:
        name = super().read(raw)
        if not name.strip():
            raise ModelError("must not be empty.")
        if len(name) > LONGEST_NAME:
            raise ModelError(f"is longer than the limit of {LONGEST_NAME:,} characters.")
        return name


class ElementName(Name):
    """Refers to an element."""


class MaterialName(Name):
    """Refers to a material."""


class CalendarName(Name):
    """Refers to a calendar."""


class Target(Name):
    """Refers to something of an element or connection: 'Belt.speed', 'Chute>Silo.rate'."""


class Colour(Text):
    def read(self, raw: object) -> str:
        text = super().read(raw).lower()
        if len(text) != 7 or text[0] != "#" or text[1:].strip("0123456789abcdef"):
            raise refused("a colour such as '#b5651d'", raw)
        return text


class Choice(Value):
    def __init__(self, *options: str) -> None:
        self.options = options

    def read(self, raw: object) -> str:
        word = Text().read(raw).strip().lower().replace(" ", "_")
        if word not in self.options:
            error = refused(f"one of {', '.join(self.options)}", raw)
            raise ModelError(f"{error}{suggestion(word, self.options)}")
        return word

    def schema(self) -> Schema:
        return {"enum": list(self.options)}


class Moment(Text):
    """A date, with or without a time of day, on a clock that has no time zone."""

    def read(self, raw: object) -> Any:
        try:
            moment = datetime.fromisoformat(raw.isoformat() if isinstance(raw, date) else super().read(raw))
        except ValueError:
            raise refused("a date such as '2027-03-01' or '2027-03-01 06:00'", raw) from None
        return moment.replace(tzinfo=None)

    def write(self, value: datetime) -> object:
        return value.isoformat(" ")


class TimeOfDay(Text):
    def read(self, raw: object) -> Any:
        text = raw.isoformat() if isinstance(raw, time) else super().read(raw).strip().zfill(5)
        try:
            return time.fromisoformat("00:00" if text == "24:00" else text).replace(tzinfo=None)
        except ValueError:
            raise refused("a time of day such as '06:00'", raw) from None

    def write(self, value: time) -> object:
        return value.isoformat("auto" if value.second or value.microsecond else "minutes")


class Setting(Value):
    """A value for some other property, which that property checks. None is its default, and no limit is a word."""

    def read(self, raw: object) -> object:
        if isinstance(raw, Mapping):
            return MapOf(Name(), Number()).read(raw)
        if raw is None or isinstance(raw := _built_in(raw), bool):
            return raw
        value = (Text() if isinstance(raw, str) else Number(limit=True, equation=True)).read(raw)
        return UNLIMITED_WORD if value == UNLIMITED else value

    def write(self, value: Any) -> object:
        return MapOf(Name(), Number()).write(value) if isinstance(value, Mapping) else Number().write(value)

    def schema(self) -> Schema:
        return {"type": ["number", "string", "boolean", "object", "null"]}


def is_equation(setting: object, kind: Value) -> bool:
    """Whether what a rule sets a property to has to be worked out when it fires."""
    if isinstance(kind, Number) and kind.limit and setting == UNLIMITED_WORD:
        return False
    return isinstance(setting, str) and isinstance(kind, Number | Flag)


def as_items(raw: object) -> list[object]:
    if isinstance(raw, list | tuple):
        return list(raw)
    if isinstance(raw, str | bytes | Mapping) or not isinstance(raw, Iterable):
        raise refused("a list", raw)
    return list(raw)


@dataclass(frozen=True)
class ListOf(Value):
    item: Value

    def read(self, raw: object) -> tuple[Any, ...]:
        items = as_items(raw)
        read: list[object] = []
        try:
            for item in items:
                read.append(self.item.read(item))
        except ModelError as error:
            if error.element:
                raise
            raise ModelError(f"(item {len(read) + 1}) {error}") from None
        return tuple(read)

    def write(self, value: Iterable[Any]) -> object:
        return [self.item.write(item) for item in value]

    def schema(self) -> Schema:
        return {"type": "array", "items": self.item.schema()}


@dataclass(frozen=True)
class Pair(Value):
    first: Value
    second: Value
    headings: tuple[str, str] = ("x", "y")

    def read(self, raw: object) -> tuple[Any, Any]:
        items = as_items(raw)
        if len(items) != 2:
            raise refused(f"a pair [{', '.join(self.headings)}]", raw)
        return self.first.read(items[0]), self.second.read(items[1])

    def write(self, value: tuple[Any, Any]) -> object:
        return [self.first.write(value[0]), self.second.write(value[1])]

    def schema(self) -> Schema:
        items = [self.first.schema(), self.second.schema()]
        return {"type": "array", "prefixItems": items, "minItems": 2, "maxItems": 2}


@dataclass(frozen=True)
class MapOf(Value):
    key: Value
    item: Value

    def read(self, raw: object) -> dict[str, Any]:
        if not isinstance(raw, Mapping):
            raise refused('names with their values, as in {"name": 1}', raw)
        read = {}
        for name, item in raw.items():
            try:
                read[self.key.read(name)] = self.item.read(item)
            except ModelError as error:
                raise ModelError(f"of {reprlib.repr(name)} {error}") from None
        return read

    def write(self, value: Mapping[str, Any]) -> object:
        return {name: self.item.write(item) for name, item in value.items()}

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.item.schema()}


@dataclass(frozen=True)
class OneOrList(Value):
    one: Value
    many: ListOf

    def read(self, raw: object) -> Any:
        return self._type_of(_built_in(raw)).read(raw)

    def write(self, value: Any) -> object:
        return self._type_of(value).write(value)

    def schema(self) -> Schema:
        return {"anyOf": [self.one.schema(), self.many.schema()]}

    def _type_of(self, value: object) -> Value:
        return self.many if isinstance(value, list | tuple) else self.one


POINT = Pair(Number(low=-1e9, high=1e9), Number(low=-1e9, high=1e9))
AMOUNT = Number(Unit.AMOUNT, low=0)
AMOUNTS = MapOf(MaterialName(), AMOUNT)
MIX = MapOf(MaterialName(), Number(low=0))
RATE_LIMIT = Number(Unit.RATE, low=0, limit=True, equation=True)
DURATION = Number(Unit.TIME, low=0, equation=True)
EQUATION = Number(equation=True)
TIME = Number(Unit.TIME)
PERIOD = Number(Unit.TIME, low=0, above_low=True)
