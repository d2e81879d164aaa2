"""Which elements the equations of others read."""

from functools import cache, lru_cache
from itertools import compress, repeat
from operator import attrgetter

from flowyard.model.document.element import Element
from flowyard.model.document.model import Model
from flowyard.model.document.record import properties
from flowyard.model.document.values import Number, OneOrList
from flowyard.model.equations.text import folded, names_in


def influences(model: Model) -> list[tuple[Element, Element]]:
    """Pairs of cause and effect. An equation on a connection counts for the junction whose branch it is."""
    equations = [(element, text) for element in model.elements for text in _equations(element)]
    for end, junction in (("source", "split"), ("target", "merge")):
        for key in (f"{junction}_priority", f"{junction}_fraction"):
            weighed = compress(model.connections, map(isinstance, map(attrgetter(key), model.connections), repeat(str)))
            equations += [(model.by_name[getattr(each, end)], getattr(each, key)) for each in weighed]
    by_folded = {_folded(element.name): element for element in model.elements} if equations else {}
    pairs = {
        (cause.uid, effect.uid): (cause, effect)
        for effect, text in equations
        for name in _names_in(text)
        if (cause := by_folded.get(name)) is not None and cause is not effect
    }
    return list(pairs.values())


def _equations(element: Element) -> list[str]:
    """Those of its own properties. A failure's draws are not worth an arrow."""
    values = element.__dict__
    return [text for name in _numbers(type(element)) if isinstance(text := values[name], str)]  # type: ignore[arg-type]


@cache
def _numbers(kind: type[Element]) -> list[str]:
    return [p.name for p in properties(kind).values() if isinstance(p.value, Number | OneOrList)]


# The canvas asks again after every edit, and little has changed.
_names_in = lru_cache(maxsize=50_000)(names_in)
_folded = lru_cache(maxsize=50_000)(folded)
