"""Records: immutable data whose declared properties are checked whenever one is made."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from flowyard.model.document.values import Schema, Value, refused
from flowyard.model.errors import ModelError, suggestion

REQUIRED: Any = object()
new_uid = itertools.count(1).__next__


@dataclass(frozen=True)
class Property:
    name: str  # in Python
    key: str  # in files, rules and messages
    value: Value
    default: Any
    help: str
    live: bool  # can change in mid-run
    drawing: bool  # never changes a result


def prop(value: Value, default: Any, help: str, *, key: str = "", live: bool = False, drawing: bool = False) -> Any:
    """Declares a property of a record."""
    metadata = {"property": (key, value, default, help, live, drawing)}
    if isinstance(default, dict):
        return field(default_factory=lambda: default, metadata=metadata)
    return field(default=default, metadata=metadata)


_DECLARED: dict[type, dict[str, Property]] = {}


def properties(kind: type["Record"]) -> dict[str, Property]:
    """A record's properties by key, in the order declared."""
    if kind in _DECLARED:
        return _DECLARED[kind]
    declared = {}
    for entry in fields(kind):
        if entry.metadata:
            key, *rest = entry.metadata["property"]
            declared[key or entry.name] = Property(entry.name, key or entry.name, *rest)
    return _DECLARED.setdefault(kind, declared)


def find_property(kind: type["Record"], key: str, label: str) -> Property:
    known = properties(kind)
    if key not in known:
        raise _unknown(kind, key, label)
    return known[key]


def _unknown(kind: type["Record"], key: str, label: str) -> ModelError:
    hint = suggestion(key, properties(kind)) or f" It has {', '.join(properties(kind))}."
    return ModelError(f"{label}: there is no property '{key}'.{hint}".lstrip(": "), label, key)


@dataclass(frozen=True)
class Record:
    def __post_init__(self) -> None:
        values = self.__dict__
        for declared in properties(type(self)).values():
            raw = values[declared.name]
            try:
                if raw is REQUIRED:
                    raise ModelError("is missing.")
                if raw is not declared.default:
                    left_out = raw is None and declared.default is not REQUIRED
                    values[declared.name] = declared.default if left_out else declared.value.read(raw)
            except ModelError as error:
                if error.element:  # an inner record has said where it is
                    raise
                message = f"{self.label}: {declared.key} {error}".lstrip(": ")
                raise ModelError(message, self.label, declared.key) from None

    @property
    def label(self) -> str:
        """What messages call it. A record that is named by its place in another has no label."""
        return ""

    @classmethod
    def from_data(cls, data: object) -> Self:
        if not isinstance(data, Mapping):
            raise refused("an object in { }", data)
        known = properties(cls)
        for key in data:
            if key not in known:
                label = data.get("name") or ">".join(str(data[end]) for end in ("from", "to") if end in data)
                raise _unknown(cls, str(key), str(label))
        return cls(**{known[key].name: raw for key, raw in data.items()})

    def to_data(self) -> dict[str, object]:
        """What a file holds of it: the properties that differ from their defaults."""
        return {
            key: declared.value.write(value)
            for key, declared in properties(type(self)).items()
            if (value := getattr(self, declared.name)) != declared.default
        }


@dataclass(frozen=True)
class Part(Record):
    """A record that keeps its identity through edits, renaming included. The `uid` is never saved."""

    uid: int = field(default_factory=new_uid, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Nested(Value):
    kind: type[Record]

    def read(self, raw: object) -> Record:
        return raw if isinstance(raw, self.kind) else self.kind.from_data(raw)

    def write(self, value: Record) -> object:
        return value.to_data()

    def schema(self) -> Schema:
        declared = properties(self.kind)
        return {
            "type": "object",
            "properties": {key: {**p.value.schema(), "description": p.help} for key, p in declared.items()},
            "required": [key for key, p in declared.items() if p.default is REQUIRED],
            "additionalProperties": False,
        }
