"""Names: finding free ones, and changing them so that every reference follows."""

import re
from collections.abc import Mapping
from dataclasses import replace

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Model
from flowyard.model.document.targets import with_parts
from flowyard.model.document.values import CalendarName, ElementName, MaterialName, Name, Number, Target, Value, within
from flowyard.model.editing.altering import altered
from flowyard.model.editing.references import rewritten
from flowyard.model.equations.text import folded, names_in, renamed_in
from flowyard.model.errors import ModelError


class FreeNames:
    """Hands out names that no equation could confuse with one in use."""

    def __init__(self, *models: Model) -> None:
        self._taken = {folded(name) for model in models for name in own_names(model)}
        self._last: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return folded(name) not in self._taken

    def like(self, wanted: str) -> str:
        """The wanted name, or else 'Tank 2', 'Tank 3' and so on."""
        stem, name = re.sub(r"(?<=\S) \d+$", "", wanted), wanted
        while name not in self:
            self._last[stem] = self._last.get(stem, 1) + 1
            name = f"{stem} {self._last[stem]}"
        self._taken.add(folded(name))
        return name


def own_names(model: Model) -> list[str]:
    return [*model.by_name, *(connection.name for connection in model.connections if connection.name)]


def renamed(model: Model, old: str, new: str) -> Model:
    """The model with an element or connection renamed. An empty name takes a connection back to From>To."""
    return renamed_part(model, model.part(old), new)


def renamed_part(model: Model, part: Element | Connection, new: str) -> Model:
    if new == (part.name or ""):
        return model
    if new in own_names(model):
        raise ModelError(f"Something else is called {new} already. Names must be unique.", part.label, "name")
    if isinstance(part, Element):
        if alike := [name for name in model.by_name if folded(name) == folded(new) and name != part.name]:
            raise ModelError(f"Equations could not tell {new} from {alike[0]}. Choose another name.", part.name, "name")
        replace(part, name=new)  # refuses a bad name in the element's own words
        return with_names(model, {part.name: new})
    changed = replace(part, name=new or None)
    labels = {part.name: changed.label} if part.name else {}
    return with_parts(rewritten(model, _Follow(model, {}, labels)), [changed])


def with_names(model: Model, names: Mapping[str, str]) -> Model:
    """Renames many elements and connections at once. No new name may be among the old ones."""
    labels = dict(names)
    for connection in model.connections:
        source, target = connection.source, connection.target
        if source in names or target in names:
            labels.setdefault(f"{source}>{target}", f"{names.get(source, source)}>{names.get(target, target)}")
    parts: list[Element | Connection] = [*model.elements, *model.connections]
    follow = _Follow(model, names, labels)
    changed = [altered(part, name=names[part.name]) if part.name and part.name in names else part for part in parts]
    changed = [rewritten(part, follow) for part in changed]
    # Elements and connections must change in one go, or the model between would not hold together.
    rest, count = rewritten(replace(model, elements=(), connections=()), follow), len(model.elements)
    return replace(rest, elements=changed[:count], connections=changed[count:])  # type: ignore[arg-type]


def renamed_material(model: Model, old: str, new: str) -> Model:
    """Renaming a material to one that exists makes the two one."""
    with within("A material's name"):
        Name().read(new)

    def follow(value: Value, text: str) -> str:
        if isinstance(value, Target) and text.endswith(f".{old}"):
            label = label_in(model, text)
            return text.removesuffix(old) + new if "." in text[len(label) + 1 : -len(old)] else text
        return new if isinstance(value, MaterialName) and text == old else text

    merging = old != new and any(material.name == new for material in model.materials)
    materials = [replace(m, name=new) if m.name == old else m for m in model.materials if not merging or m.name != old]
    # A mix that was left at its default names its material too.
    elements = [
        replace(e, mix=dict(e.mix)) if hasattr(e, "mix") and old in e.mix else e  # type: ignore[call-arg]
        for e in model.elements
    ]
    return rewritten(replace(model, materials=materials, elements=elements), follow)


def renamed_calendar(model: Model, old: str, new: str) -> Model:
    if new != old and any(calendar.name == new for calendar in model.calendars):
        raise ModelError(f"There is a calendar called {new} already.", key="name")
    model = with_parts(model, [replace(calendar, name=new) for calendar in model.calendars if calendar.name == old])
    return rewritten(model, lambda value, text: new if isinstance(value, CalendarName) and text == old else text)


def label_in(model: Model, target: str) -> str:
    """The name with which a target such as 'Silo.contents.ore' starts, or '' if it names nothing."""
    end = target.rfind(".")
    while end > 0 and target[:end] not in model.by_label:
        end = target.rfind(".", 0, end)
    return target[: max(end, 0)]


class _Follow:
    def __init__(self, model: Model, names: Mapping[str, str], labels: Mapping[str, str]) -> None:
        self._model, self._names, self._labels = model, names, labels
        self._by_folded = {folded(name): name for name in names if name in model.by_name}

    def __call__(self, value: Value, text: str) -> str:
        if isinstance(value, ElementName):
            return self._names.get(text, text)
        if isinstance(value, Target):
            label = label_in(self._model, text)
            return self._labels.get(label, label) + text[len(label) :]
        if isinstance(value, Number) and self._by_folded:
            for old in [self._by_folded[name] for name in names_in(text) if name in self._by_folded]:
                text = renamed_in(text, old, self._names[old])
        return text
