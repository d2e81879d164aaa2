"""Copying a part of a model, and pasting it into the same model or another."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from flowyard.model.document.element import Point
from flowyard.model.document.model import Model
from flowyard.model.document.values import CalendarName
from flowyard.model.editing.altering import duplicate
from flowyard.model.editing.edits import acts, without
from flowyard.model.editing.naming import FreeNames, own_names, with_names
from flowyard.model.editing.placing import shifted
from flowyard.model.editing.references import mentions, used_materials


def fragment(model: Model, uids: Iterable[int]) -> Model:
    """Some elements and notes as a model of their own, with their inner connections and what acts on them."""
    chosen = set(uids)
    others = [part.uid for part in (*model.elements, *model.notes) if part.uid not in chosen]
    piece = without(model, others) if others else model
    # A band may watch a store that stays behind.
    elements = [model.by_name[e.name] if hasattr(e, "band") else e for e in piece.elements]
    calendars = {name for element in elements for name in mentions(element, CalendarName)}
    used = set(used_materials(piece))
    return Model(
        materials=[material for material in piece.materials if material.name in used],
        elements=elements,
        connections=piece.connections,
        rules=[rule for rule in piece.rules if acts(rule)],
        calendars=[calendar for calendar in piece.calendars if calendar.name in calendars],
        series=piece.series,
        notes=piece.notes,
    )


def pasted(model: Model, piece: Model, by: Point) -> tuple[Model, list[int]]:
    """The model with a shifted copy of a piece, and the uids of the new elements and notes."""
    here, anywhere = FreeNames(model), FreeNames(model, piece)
    piece = with_names(piece, {name: anywhere.like(name) for name in own_names(piece) if name not in here})
    materials, calendars = {m.name for m in model.materials}, {c.name for c in model.calendars}
    new: dict[str, Any] = {
        key: [duplicate(shifted(part, by)) for part in getattr(piece, key)]
        for key in ("elements", "connections", "rules", "series", "notes")
    }
    new["calendars"] = [duplicate(calendar) for calendar in piece.calendars if calendar.name not in calendars]
    new["materials"] = [material for material in piece.materials if material.name not in materials]
    joined: dict[str, Any] = {key: [*getattr(model, key), *parts] for key, parts in new.items()}
    return replace(model, **joined), [part.uid for part in (*new["elements"], *new["notes"])]
