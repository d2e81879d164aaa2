"""Reading and changing a property by its path, such as 'Belt.speed' or 'Mill.failures.1.down'."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Model
from flowyard.model.document.record import Part, Property, Record, find_property
from flowyard.model.errors import ModelError


def live_property(model: Model, target: str) -> tuple[Element | Connection, Property]:
    """The property that a rule or a time series sets."""
    part, key = model.resolve(target)
    declared = find_property(type(part), key, part.label)
    if not declared.live:
        raise ModelError(f"{part.label}: {key} cannot be set by a rule or a series.", part.label, key)
    return part, declared


def value_at(model: Model, target: str) -> Any:
    holder, path = _start(model, target)
    label = holder.label or "run"
    for key in path:
        holder = _child(holder, key, label)
    return holder


def with_values(model: Model, values: Mapping[str, object]) -> Model:
    """The model with properties changed. Items of a list count from 1."""
    changed: dict[int, Any] = {}  # by the id of the original
    for target, value in values.items():
        holder, path = _start(model, target)
        changed[id(holder)] = _changed(changed.get(id(holder), holder), path, value, holder.label or "run")
    if run := changed.pop(id(model.run), None):
        model = replace(model, run=run)
    return with_parts(model, changed.values()) if changed else model


def with_parts(model: Model, parts: Iterable[Part]) -> Model:
    """The model with new versions of some of its parts, matched by their uid."""
    by_uid = {part.uid: part for part in parts}
    lists: dict[str, Any] = {
        name: [by_uid.get(part.uid, part) for part in items] for name, items in model.part_lists().items()
    }
    return replace(model, **lists)


def _start(model: Model, target: str) -> tuple[Any, list[str]]:
    if target.startswith("run.") and "run" not in model.by_name:
        return model.run, target.split(".")[1:]
    part, path = model.resolve(target)
    return part, path.split(".")


def _child(holder: Any, key: str, label: str) -> Any:
    if isinstance(holder, Record):
        return getattr(holder, find_property(type(holder), key, label).name)
    if isinstance(holder, Mapping):
        return holder.get(key, 0.0)
    if isinstance(holder, tuple) and key.isdecimal() and 1 <= float(key) <= len(holder):
        return holder[int(key) - 1]
    raise ModelError(f"{label}: there is no '{key}' at that place. Items of a list count from 1.", label)


def _changed(holder: Any, path: list[str], value: object, label: str) -> Any:
    if not path:
        return value
    key = path[0]
    child = _changed(_child(holder, key, label), path[1:], value, label)
    if isinstance(holder, Record):
        return replace(holder, **{find_property(type(holder), key, label).name: child})
    if isinstance(holder, Mapping):
        return {**holder, key: child}
    return (*holder[: int(key) - 1], child, *holder[int(key) :])
