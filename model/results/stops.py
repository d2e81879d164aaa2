"""A run's breakpoints: which suit a part, and what they and their hits are called."""

import math
from collections.abc import Iterable

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import EquationElement, Flow, Variable
from flowyard.model.document.model import Model, once_per_model
from flowyard.model.document.rate_elements import Batch, Conveyor, Equipment, Tank
from flowyard.model.document.units import Unit, figure
from flowyard.model.document.wiring import is_flow_end
from flowyard.model.dynamics.readings import read_element
from flowyard.model.dynamics.system import System
from flowyard.model.editing.references import materials_in
from flowyard.model.engine.breakpoints import Breakpoint, Hit, Vigil
from flowyard.model.errors import ModelError, listing, suggestion

# What each kind waits for, and what has then happened.
KINDS = {
    "full": ("becomes full", "is full"),
    "empty": ("runs empty", "has run empty"),
    "level": ("reaches {}", "has reached {}"),
    "belt_stops": ("stops", "has stopped"),
    "rate": ("changes its rate", "has changed {}"),
    "down": ("breaks down", "has broken down"),
    "material": ("starts to get {}", "has started to get {}"),
    "time": ("reaches {}", "has reached {}"),
}


@once_per_model
def _materials(model: Model) -> dict[str, None]:
    return dict.fromkeys(materials_in(model))


class Breakpoints:
    """They are no part of the run's state, so going back in time leaves them as they are."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._wanted: dict[Breakpoint, None] = {}
        self._vigil: Vigil | None = None

    def add(self, kind: str, name: str | None = None, value: float | str | None = None) -> Breakpoint:
        """As in `add("full", "Silo")`, `add("level", "Silo", 40)` or `add("time", value=8)`."""
        model = self._system.plant.model
        breakpoint = make_breakpoint(model, kind, None if name is None else model.part(name), value)
        self._wanted[breakpoint] = None
        self._watch()
        return breakpoint

    def remove(self, breakpoint: Breakpoint) -> None:
        self._wanted.pop(breakpoint, None)

    def set(self, breakpoints: Iterable[Breakpoint]) -> None:
        """Replaces them all. A run that is to go back in time must call this first, if only with none."""
        self._wanted = dict.fromkeys(breakpoints)
        self._watch()

    def hits(self) -> list[Hit]:
        """Those at which the run has just stopped."""
        return self._vigil.hits() if self._vigil else []

    def why(self) -> str:
        """The same in words, or nothing."""
        return " ".join(happened(self._system.plant.model, hit) for hit in self.hits())

    def _watch(self) -> None:
        self._vigil = self._vigil or Vigil(self._system.plant, lambda: self._wanted, self._read_equation)

    def _read_equation(self, uid: int) -> tuple[float, ...]:
        element = self._system.plant.model.by_uid.get(uid)
        if not isinstance(element, EquationElement):
            return ()
        reading = read_element(self._system, element)
        rates = ("value",) if isinstance(element, Flow | Variable) else ("inflow", "outflow")
        return tuple(reading[key] for key in ("value", *rates))


def kinds_for(model: Model, part: Element | Connection) -> list[str]:
    """The most likely first."""
    if isinstance(part, Connection):
        return [] if is_flow_end(model, part) else ["rate", "material"]
    if isinstance(part, EquationElement):
        return ["rate", "level"] if isinstance(part, Flow | Variable) else ["empty", "level", "rate"]
    kinds = ["full", "empty", "level"] if isinstance(part, Tank | Batch) else []
    kinds += ["belt_stops", "empty", "level"] if isinstance(part, Conveyor) else []
    return [*kinds, "rate", *(["down"] if isinstance(part, Equipment) else []), "material"]


def make_breakpoint(model: Model, kind: str, part: Element | Connection | None, value: object = None) -> Breakpoint:
    if kind not in KINDS:
        raise ModelError(f"There is no breakpoint on '{kind}'.{suggestion(kind, KINDS)} There are {listing(KINDS)}.")
    if (part is None) != (kind == "time"):
        raise ModelError(f"A breakpoint on '{kind}' takes {'no' if part else 'the name of an'} element or connection.")
    if part is not None and kind not in (kinds := kinds_for(model, part)):
        raise ModelError(f"{part.label} can have no breakpoint on '{kind}'. It can have {listing(kinds) or 'none'}.")
    uid = 0 if part is None else part.uid
    if kind == "material":
        if not isinstance(value, str) or value not in _materials(model):
            raise ModelError(f"There is no material '{value}'.{suggestion(str(value), _materials(model))}")
        return Breakpoint(kind, uid, material=value)
    if kind not in ("level", "time"):
        return Breakpoint(kind, uid)
    if not isinstance(value, float | int) or not math.isfinite(value):
        raise ModelError(f"A breakpoint on a {kind} needs that {kind} as a number, not {value!r}.")
    return Breakpoint(kind, uid, float(value))


def unit_of(part: object) -> Unit:
    """Of the level that a breakpoint on a part waits for. With no part, it waits for a time."""
    if isinstance(part, Flow | Variable):
        return Unit.RATE if isinstance(part, Flow) else Unit.NONE
    return Unit.TIME if part is None else Unit.AMOUNT


def awaited(model: Model, breakpoint: Breakpoint) -> str:
    """Such as 'Silo reaches 40 t'."""
    name, part = _subject(model, breakpoint), model.by_uid.get(breakpoint.uid)
    if breakpoint.kind == "rate" and isinstance(part, Variable):
        return f"{name} changes"
    return f"{name} {KINDS[breakpoint.kind][0].format(_detail(model, breakpoint))}"


def happened(model: Model, hit: Hit) -> str:
    """Such as 'Silo has reached 40 t.'"""
    breakpoint, detail = hit.breakpoint, _detail(model, hit.breakpoint)
    if breakpoint.kind == "rate":
        part = model.by_uid.get(breakpoint.uid)
        unit = Unit.NONE if isinstance(part, Variable) else Unit.RATE
        changes = [f"from {figure(old)} to {model.run.show(new, unit)}" for old, new in zip(*hit[1:], strict=True)]
        names = ["its inflow ", "its outflow "] if len(set(changes)) > 1 else ["" if unit is Unit.NONE else "its rate "]
        moved = [old != new for old, new in zip(*hit[1:], strict=True)]
        detail = listing(name + change for name, change, is_new in zip(names, changes, moved, strict=False) if is_new)
    return f"{_subject(model, breakpoint)} {KINDS[breakpoint.kind][1].format(detail)}."


def _subject(model: Model, breakpoint: Breakpoint) -> str:
    part = model.by_uid.get(breakpoint.uid)
    return "The clock" if breakpoint.kind == "time" else "A removed element" if part is None else part.label


def _detail(model: Model, breakpoint: Breakpoint) -> str:
    return breakpoint.material or model.run.show(breakpoint.value, unit_of(model.by_uid.get(breakpoint.uid)), 10)
