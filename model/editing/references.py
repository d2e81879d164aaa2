"""Finding and rewriting the names that a model's parts use, by the declared types of their properties."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import is_
from typing import Any

from flowyard.model.document.element import Element
from flowyard.model.document.equation_elements import Flow
from flowyard.model.document.model import AnyElement, Model
from flowyard.model.document.rate_elements import Source, UnloadingBerth
from flowyard.model.document.record import REQUIRED, Nested, Property, Record, properties
from flowyard.model.document.values import (
    EQUATION,
    MIX,
    CalendarName,
    ElementName,
    ListOf,
    MapOf,
    MaterialName,
    Number,
    OneOrList,
    Setting,
    Target,
    Value,
)
from flowyard.model.editing.altering import AnyRecord, altered

REFERRING = (ElementName, MaterialName, CalendarName, Target, Number)  # a number's text is an equation
Rewrite = Callable[[Value, str], str | None]
Kinds = type[Value] | tuple[type[Value], ...]
_GONE: Any = object()


def rewritten(record: AnyRecord, rewrite: Rewrite, among: Kinds = Value) -> AnyRecord:
    """The record with each reference passed through `rewrite`. Whatever does not change stays the same object.

    Where `rewrite` gives None, the reference goes, and so does whatever means nothing without it.
    `among` spares it the properties that cannot hold those kinds of reference.
    """
    changes, values = {}, record.__dict__
    for declared in _properties(type(record), among):
        old = values[declared.name]
        if old is declared.default or type(old) is float:
            continue
        new = _rewritten(declared.value, old, rewrite, among)
        if new is _GONE:
            needed = declared.default is REQUIRED or isinstance(declared.value, ElementName)
            if needed and not isinstance(record, Element | Model):
                return _GONE  # type: ignore[no-any-return]
            new = declared.default
        if new is not old:
            changes[declared.name] = new
    return altered(record, **changes) if changes else record


def mentions(record: Record, kind: type[Value]) -> list[str]:
    """The references of one kind in a record, each once. With Number, the text of its equations."""
    found: dict[str, None] = {}

    def note(value: Value, text: str) -> str:
        if isinstance(value, kind):
            found[text] = None
        return text

    rewritten(record, note, kind)
    return list(found)


def materials_in(model: Model) -> list[str]:
    """Every material that a model uses or declares, in the order in which they appear."""
    return list(dict.fromkeys([*used_materials(model), *(material.name for material in model.materials)]))


def used_materials(model: Model) -> Iterator[str]:
    for element in model.elements:
        if _properties(type(element), MaterialName):
            yield from mentions(element, MaterialName)
        if isinstance(element, Source | UnloadingBerth):  # their default mix counts too
            yield from element.mix
    flows = {element.name: element for element in model.elements if isinstance(element, Flow)}
    for connection in model.connections:
        if connection.recovery:
            yield from connection.recovery
        if connection.source in flows and hasattr(model.by_name[connection.target], "contents"):
            yield from flows[connection.source].mix
    for rule in model.rules:
        yield from mentions(rule, MaterialName)


_HOLDERS: dict[tuple[type, Kinds], list[Property]] = {}


def _properties(kind: type[Record], among: Kinds) -> list[Property]:
    if (found := _HOLDERS.get((kind, among))) is None:
        found = _HOLDERS[kind, among] = [each for each in properties(kind).values() if _may_hold(each.value, among)]
    return found


def _may_hold(value: Value, among: Kinds) -> bool:
    """Points, tables and series hold only numbers, and may be long."""
    if isinstance(value, Nested):
        return bool(_properties(value.kind, among))
    if isinstance(value, ListOf):
        return _may_hold(value.item, among)
    if isinstance(value, MapOf):
        return _may_hold(value.key, among) or _may_hold(value.item, among)
    if isinstance(value, REFERRING):
        return isinstance(value, among)
    if isinstance(value, OneOrList):
        return isinstance(EQUATION, among)
    return isinstance(value, Setting | AnyElement)


def _rewritten(value: Value, old: Any, rewrite: Rewrite, among: Kinds) -> Any:
    if isinstance(old, Record):
        return rewritten(old, rewrite, among)
    if isinstance(old, str):
        value = EQUATION if isinstance(value, OneOrList | Setting) else value
        text = rewrite(value, old) if isinstance(value, REFERRING) else old
        return _GONE if text is None else old if text == old else text
    if isinstance(value, ListOf):
        return _rewritten_list(value.item, old, rewrite, among)
    if isinstance(value, MapOf):
        return _rewritten_map(value, old, rewrite, among)
    return old


def _rewritten_list(item: Value, old: Sequence[Any], rewrite: Rewrite, among: Kinds) -> Sequence[Any]:
    new = [_rewritten(item, each, rewrite, among) for each in old]
    return old if all(map(is_, old, new)) else [each for each in new if each is not _GONE]


def _rewritten_map(value: MapOf, old: Mapping[str, Any], rewrite: Rewrite, among: Kinds) -> Mapping[str, Any]:
    new: dict[str, Any] = {}
    changed = False
    for key, item in old.items():
        new_key = _rewritten(value.key, key, rewrite, among)
        new_item = _rewritten(_item_type(value.item, key, item), item, rewrite, among)
        changed = changed or new_key is not key or new_item is not item
        if new_key in new and isinstance(new_item, float):  # two materials became one
            new[new_key] += new_item
        elif new_key is not _GONE and new_item is not _GONE:
            new[new_key] = new_item
    return new if changed else old


def _item_type(declared: Value, key: str, item: object) -> Value:
    """A setting has the type of the property that it sets."""
    if not isinstance(declared, Setting):
        return declared
    if isinstance(item, Mapping):
        return MIX
    return {"into": MaterialName(), "calendar": CalendarName()}.get(key.rpartition(".")[2], EQUATION)
