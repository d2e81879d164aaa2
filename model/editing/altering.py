"""New versions of records, for edits that make thousands at once."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

from flowyard.model.document.model import Model
from flowyard.model.document.record import Part, Record, new_uid, properties
from flowyard.model.errors import ModelError

AnyRecord = TypeVar("AnyRecord", bound=Record)
AnyPart = TypeVar("AnyPart", bound=Part)


def altered(record: AnyRecord, **changes: Any) -> AnyRecord:
    """As `dataclasses.replace`, but it checks only the properties that change."""
    kind = type(record)
    if kind.__post_init__ is not Record.__post_init__:  # it has checks that span its properties
        return replace(record, **changes)
    new = _copy(record)
    try:
        for declared in properties(kind).values():
            if declared.name in changes:
                raw = changes[declared.name]
                new.__dict__[declared.name] = raw if raw is declared.default else declared.value.read(raw)
    except ModelError:
        return replace(record, **changes)  # which says what is wrong in the record's own words
    return new


def redrawn(model: Model, parts: Iterable[Part]) -> Model:
    """As `with_parts`, for parts that differ only in where they are drawn, so that the model needs no checks."""
    by_uid, new = {part.uid: part for part in parts}, copy.copy(model)
    for name, items in model.part_lists().items():
        if not by_uid.keys().isdisjoint(map(attrgetter("uid"), items)):
            new.__dict__[name] = tuple([by_uid.get(part.uid, part) for part in items])
    return new


def duplicate(part: AnyPart) -> AnyPart:
    """The same part under a new uid."""
    new = _copy(part)
    new.__dict__["uid"] = new_uid()
    return new


def _copy(record: AnyRecord) -> AnyRecord:
    new = object.__new__(type(record))
    new.__dict__.update(record.__dict__)
    return new
