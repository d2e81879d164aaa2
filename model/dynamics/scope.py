"""Builds the equations that are worked out at each step, and notes which cells each of them needs."""

from typing import Any, Final, TypeVar, final

from flowyard.model.document.element import Element, Quantity
from flowyard.model.document.record import Part
from flowyard.model.dynamics.cells import Cell, Value
from flowyard.model.dynamics.graph import NEEDS, READS, Graph
from flowyard.model.dynamics.memory import Cascade, Delay, History
from flowyard.model.dynamics.names import ModelBuilder, Names, located
from flowyard.model.equations.builder import fault
from flowyard.model.equations.draws import DRAWS, Chance, OncePerStep
from flowyard.model.equations.expression import Expression, Held, joined
from flowyard.model.equations.lexer import folded
from flowyard.model.equations.parser import parse
from flowyard.model.equations.streams import Stream
from flowyard.model.equations.syntax import Name, Node, Number, walk
from flowyard.model.equations.timeline import Timeline
from flowyard.model.errors import EquationError, ModelError

AnyCell = TypeVar("AnyCell", bound=Cell)


@final
class Lasting:
    """What a run keeps of its equations when they are built anew."""

    def __init__(self, seed: int) -> None:
        self.seed: Final = seed
        self.chances: dict[str, Chance] = {}
        self.overrides: dict[tuple[int, str], float | None] = {}  # what rules have set, by uid and key

    def chance(self, identity: str, *key: str) -> Chance:
        """A stream goes on where it was, so that an edit repeats no draws."""
        if identity not in self.chances:
            self.chances[identity] = Chance(Stream(self.seed, *key))
        return self.chances[identity]


@final
class Extras:
    """What an equation needs beside its own cell."""

    def __init__(self) -> None:
        self.hidden: Final[list[str]] = []  # the identities of the cells that work for it alone
        self.gauges: Final[set[str]] = set()


@final
class Scope(ModelBuilder):
    def __init__(self, names: Names, timeline: Timeline, lasting: Lasting) -> None:
        super().__init__(names, timeline)
        self.lasting: Final = lasting
        self.graph: Final = Graph()
        self.by_name: Final[dict[str, Cell]] = {}
        self.by_identity: Final[dict[str, Cell]] = {}  # by what stays the same through edits
        self.gauges: Final[dict[str, int]] = {}  # how many equations read each level of the rate network
        self.dials: Final[dict[tuple[int, str], Held]] = {}  # the properties that are plain numbers
        self.cells: Final[dict[tuple[int, str], Cell]] = {}  # the cell that reads each property
        self.extras: Final[dict[tuple[int, str], Extras]] = {}
        self.faults: Final[list[ModelError]] = []
        # The equation that is being built:
        self.cell = Cell("", "")
        self.key = ""
        self.uid = 0
        self.ends: dict[str, Element | None] = {}
        self.primary: Held | None = None
        self.counts: dict[str, int] = {}

    def add(self, cell: AnyCell, identity: str) -> AnyCell:
        self.graph.add(cell)
        self.by_identity[identity] = cell
        return cell

    def source(self, part: Part, key: str) -> Any:
        """A property as it stands now."""
        return self.lasting.overrides.get((part.uid, key), getattr(part, key))

    def equation(self, source: Quantity, cell: Cell, uid: int, key: str) -> Expression:
        """A property as an expression for a cell. A fault is noted, so that all of a model's can be listed."""
        self.cells[uid, key] = cell
        if not isinstance(source, str):
            dial = self.dials[uid, key] = Held(source)
            return dial
        self.cell, self.key, self.uid, self.counts = cell, key, uid, {}
        try:
            return self.build(parse(source))
        except EquationError as error:
            self.faults.append(located(error, cell.owner, key, source))
            return Held(0.0)

    def value(self, source: Quantity, owner: str, uid: int, key: str) -> Value:
        """A property as a cell of its own."""
        cell = self.add(Value(owner, key), f"{uid} {key}")
        cell.expression = self.equation(source, cell, uid, key)
        return cell

    def hidden_cells(self, uid: int, key: str) -> list[Cell]:
        extras = self.extras.get((uid, key))
        return [self.by_identity[identity] for identity in extras.hidden] if extras else []

    def forget(self, uid: int, key: str) -> None:
        """Lets go of an equation, and of all that only it needs."""
        extras = self.extras.pop((uid, key), None) or Extras()
        for identity in extras.hidden:
            del self.by_identity[identity]
        for name in extras.gauges:
            self.gauges[name] -= 1
            if not self.gauges[name]:
                del self.gauges[name], self.by_name[name], self.by_identity[f"{self.names.exact[name].uid} level"]

    def reading(self, element: Element) -> Expression:
        name = element.name
        if name not in self.by_name:
            self.by_name[name], self.gauges[name] = self.add(Cell(name, "level"), f"{element.uid} level"), 0
        if name in self.gauges and name not in self._extras().gauges:
            self._extras().gauges.add(name)
            self.gauges[name] += 1
        return self._needed(self.by_name[name])

    def named(self, name: str, place: Node) -> Expression | None:
        if self.primary is not None and folded(name) == "primary":
            return self.primary
        found = super().named(name, place)
        if found is not None or folded(name) not in self.ends:
            return found
        end = self.ends[folded(name)]
        if end is None:
            which = "start" if folded(name) == "alpha" else "end"
            raise fault(f"{name} is the level at the flow's {which}, but that is open. Connect it.", place)
        return self.reading(end)

    def random(self, name: str, arguments: list[Expression]) -> Expression:
        place = self._count(name)
        chance = self.lasting.chance(f"{self.uid} {self.key} {place}", self.cell.owner, self.key, place)
        return OncePerStep(DRAWS[name](name, arguments, chance), self.timeline)

    def remembered(self, name: str, call: Node) -> Expression:
        if name == "self":
            if self.cell.owner not in self.by_name:
                raise fault("SELF has a meaning only in the equation of a stock, flow or variable.", call)
            return self._needed(self.by_name[self.cell.owner])
        if self.primary is not None and any(isinstance(n, Name) and folded(n.name) == "primary" for n in walk(call)):
            raise fault(f"{name.upper()} cannot take Primary. Put the primary rate in a variable, and use that.", call)
        given = call.children
        identity = f"{self.uid} {self.key} {self._count(f'{name} {self._fingerprint(given[0])}')}"
        source = self._argument(given[0], identity + " input", once=name == "init")
        if name == "init":
            return self._needed(source)
        if name in ("delay", "previous", "history"):
            return self._needed(self._past(name, source, given, identity))
        if name in ("trend", "forcst"):
            return self._trend(name, source, given, identity)
        order = given[2] if name[-1] == "n" else Number(float(name[-1]))
        initial = self._initial(given[3 if name[-1] == "n" else 2 :], source, identity)
        time = self._argument(given[1], identity + " time")
        stages = self._argument(order, identity + " order", once=True)
        cascade = self._cascade(source, time, stages, initial, name.startswith("delay"), identity)
        cascade.lags = name == "delayvn"
        return self._needed(cascade)

    def _past(self, name: str, source: Cell, given: tuple[Node, ...], identity: str) -> Cell:
        length = Number(self.timeline.dt) if name == "previous" else given[1]
        when = Held(length.value) if isinstance(length, Number) else self._argument(length, identity + " time")
        initial = self._initial((*given[1:], Number(0.0)) if name == "previous" else given[2:], source, identity)
        past = self._hide((History if name == "history" else Delay)(source, when, initial, self.timeline), identity)
        self.graph.link(past, initial, READS if name == "history" else NEEDS)
        if name == "history":
            self.graph.link(past, source, READS)
        if isinstance(when, Cell):
            self.graph.link(past, when)
        return past

    def _trend(self, name: str, source: Cell, given: tuple[Node, ...], identity: str) -> Expression:
        time = self._argument(given[1], identity + " time")
        growth = self._initial((*given[2 if name == "trend" else 3 :], Number(0.0)), source, identity)
        initial = self._hide(Value(source.owner, self.key, once=True), identity + " average")
        initial.expression = joined("/", source, joined("+", Held(1.0), joined("*", growth, time)))
        for needed in (source, time, growth):
            self.graph.link(initial, needed)
            self._needed(needed)
        average = self._needed(self._cascade(source, time, Held(1.0), initial, False, identity))
        trend = joined("//", joined("-", source, average), joined("*", average, time))
        if name == "trend":
            return trend
        return joined("*", source, joined("+", Held(1.0), joined("*", trend, self.build(given[2]))))

    def _cascade(self, source: Cell, time: Cell, order: Held, initial: Cell, material: bool, identity: str) -> Cascade:
        cascade = self._hide(Cascade(source, time, order, initial, material, self.timeline.dt), identity)
        self.graph.link(cascade, initial)
        if isinstance(order, Cell):
            self.graph.link(cascade, order)
        if material:
            self.graph.link(cascade, time)
        return cascade

    def _initial(self, given: tuple[Node, ...], source: Cell, identity: str) -> Cell:
        """The first of some optional arguments, or else the input, as it is at the start."""
        if given:
            return self._argument(given[0], identity + " initial", once=True)
        cell = self._hide(Value(source.owner, self.key, once=True), identity + " initial")
        cell.expression = source
        self.graph.link(cell, source)
        return cell

    def _argument(self, node: Node, identity: str, once: bool = False) -> Cell:
        outer = self.cell
        cell = self._hide(Value(outer.owner, self.key, once), identity)
        self.cell = cell
        cell.expression = self.build(node)
        self.cell = outer
        return cell

    def _hide(self, cell: AnyCell, identity: str) -> AnyCell:
        self._extras().hidden.append(identity)
        return self.add(cell, identity)

    def _extras(self) -> Extras:
        return self.extras.setdefault((self.uid, self.key), Extras())

    def _needed(self, cell: Cell) -> Cell:
        self.graph.link(self.cell, cell)
        return cell

    def _count(self, what: str) -> str:
        """Tells apart the calls of one function in one equation."""
        self.counts[what] = self.counts.get(what, 0) + 1
        return f"{what} {self.counts[what]}"

    def _fingerprint(self, tree: Node) -> int:
        """What a function remembers is kept through an edit unless its input changes. A renaming is no change."""
        marks: list[object] = []
        for node in walk(tree):
            element = self.names.find(node.in_full(), node) if isinstance(node, Name) else None
            marks.append(element.uid if element else [getattr(node, n, "") for n in ("value", "name", "operators")])
        return hash(repr(marks))
