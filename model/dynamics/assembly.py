"""Builds the cells of a model, and puts them in order."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Final, final

from flowyard.model.document import equation_elements as declared
from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Model
from flowyard.model.document.rate_elements import Tank
from flowyard.model.document.record import Part, properties
from flowyard.model.document.units import SECONDS
from flowyard.model.document.values import Number
from flowyard.model.dynamics.cells import Cell, Value
from flowyard.model.dynamics.graph import COUNTS, NEEDS, READS
from flowyard.model.dynamics.scope import Scope
from flowyard.model.dynamics.slats import Conveyor, Filling, Leak, Room, Transport
from flowyard.model.dynamics.stocks import Flow, Ration, Stock, Store, Supply, Transformer
from flowyard.model.equations.expression import Expression, Held, joined
from flowyard.model.equations.mathematics import Lookup


@final
class Assembly:
    """It gets through any model, however faulty, and leaves the faults of its equations in `scope.faults`."""

    def __init__(self, scope: Scope) -> None:
        self.scope: Final = scope
        self.model: Final = scope.names.model
        self.graph: Final = scope.graph
        self.rations: Final[dict[str, list[Ration]]] = {}  # by the flow that they may cut short
        self.supplies: Final[list[Supply]] = []
        self.settings: Final[list[tuple[Element | Connection, Value]]] = []  # of the rate network
        self.conditions: Final[dict[int, Value]] = {}  # by the uid of their rule
        # In the order of their names, so that the order in the file changes no sum in its last bit.
        elements = [element for element in self.model.elements if isinstance(element, declared.EquationElement)]
        self.elements: Final = sorted(elements, key=lambda element: element.name)
        self._build()
        self.start_order: Final = self.graph.ordered(at_start=True)
        circles = self.graph.circles
        self.order: Final = self.graph.ordered(at_start=False)
        scope.faults.extend(self.graph.circles or circles)
        for supply in self.supplies:
            supply.counted[:] = [flow for flow in supply.counted if self._known_before(flow, supply)]

    def replace_equation(self, uid: int, key: str, number: float) -> list[Cell] | None:
        """Puts a number in its place, and returns the cells that this leaves idle.

        None if only building anew will do: it has no cell, or its going may change the order in a loop.
        """
        scope = self.scope
        cell, idle = scope.cells.get((uid, key)), scope.hidden_cells(uid, key)
        if cell is None or any(each.index in self.graph.loop_of for each in [cell, *idle]):
            return None
        scope.forget(uid, key)
        dial = scope.equation(number, cell, uid, key)
        if isinstance(cell, Value):
            cell.expression = self._shaped(self.model.by_uid[uid], dial)
        elif isinstance(cell, Flow) and key == "rate":
            cell.rate = dial
        elif isinstance(cell, Flow) and cell.transformer is not None:
            cell.transformer.secondary = dial
        return idle

    def _shaped(self, part: Part, given: Expression) -> Expression:
        """What a variable makes of its value, and a leak of its fraction."""
        if isinstance(part, declared.Variable) and part.table:
            return Lookup(part.table, part.interpolation, given)
        if isinstance(part, declared.Flow):
            start = ends_of(self.model, part)[0]
            if isinstance(start, declared.SlatConveyor) and start.leakage != "linear":
                return joined("*", given, Held(self._scale(part)))
        return given

    def _build(self) -> None:
        scope, cloud = self.scope, Held(0.0)
        for element in self.elements:
            scope.by_name[element.name] = scope.add(_cell_for(element, cloud), f"{element.uid} {element.kind}")
        for element in self.elements:
            cell = scope.by_name[element.name]
            if isinstance(element, declared.Flow) and isinstance(cell, Flow):
                self._flow(element, cell)
            elif isinstance(element, declared.Variable) and isinstance(cell, Value):
                value = scope.equation(scope.source(element, "value"), cell, element.uid, "value")
                cell.expression = self._shaped(element, value)
            elif isinstance(element, declared.Stock | declared.SlatConveyor) and isinstance(cell, Store):
                initial = element.initial if isinstance(element.initial, float | str) else math.fsum(element.initial)
                cell.initial = scope.equation(initial, cell, element.uid, "initial")
        transports = [self._conveyor(e) for e in self.elements if isinstance(e, declared.SlatConveyor)]
        for part, key in sampled_properties(self.model):
            if (part.uid, key) not in scope.lasting.overrides:
                self.settings.append((part, scope.value(getattr(part, key), part.label, part.uid, key)))
        for number, rule in enumerate(self.model.rules, 1):
            if rule.when.condition is not None:
                self.conditions[rule.uid] = scope.value(rule.when.condition, f"Rule {number}", rule.uid, "condition")
        self._ration(transports)

    def _flow(self, element: declared.Flow, flow: Flow) -> None:
        scope = self.scope
        start, end = ends_of(self.model, element)
        source = scope.by_name.get(start.name) if start else None
        target = scope.by_name.get(end.name) if end else None
        if isinstance(source, Store):
            source.outflows.append(flow)
        if isinstance(target, Store):
            target.inflows.append(flow)
        if isinstance(source, Stock):
            flow.source = source
        if isinstance(target, Stock):
            flow.target = target
        flow.dictated = isinstance(source, Conveyor)
        flow.crossing = isinstance(start, Tank) or isinstance(end, Tank)
        flow.staged = not (flow.crossing or flow.dictated or isinstance(target, Conveyor))
        if element.positive_only or flow.dictated or isinstance(target, Conveyor):
            flow.floor = 0.0
        scope.ends = {"alpha": start, "omega": end}
        if not flow.dictated:
            flow.scale = self._scale(element)
            flow.rate = scope.equation(scope.source(element, "rate") or 0.0, flow, element.uid, "rate")
        secondary = scope.source(element, "secondary")
        if secondary is not None:
            transformer = flow.transformer = Transformer(element.primary == "inflow")
            scope.primary = transformer.primary
            transformer.secondary = scope.equation(secondary, flow, element.uid, "secondary")
        scope.ends, scope.primary = {}, None

    def _scale(self, element: declared.Flow) -> float:
        run = self.model.run
        if element.time_independent:
            return 1.0 / run.dt
        return SECONDS[run.time_unit] / SECONDS[element.per] if element.per and run.time_unit else 1.0

    def _conveyor(self, element: declared.SlatConveyor) -> Transport:
        scope, link, conveyor = self.scope, self.graph.link, self.scope.by_name[element.name]
        assert isinstance(conveyor, Conveyor)
        leaving = flows_from(self.model, element)
        drained = any(flow.leak is None for flow in leaving)
        filling = scope.add(Filling(conveyor, scope.timeline), f"{element.uid} filling")
        transport = scope.add(Transport(conveyor, scope.timeline, drained), f"{element.uid} transport")
        conveyor.transit_time = self._property(element, "transit_time", filling)
        conveyor.arrest = self._property(element, "arrest", transport)
        conveyor.sample = scope.value(scope.source(element, "sample"), element.name, element.uid, "sample")
        link(filling, conveyor)
        link(transport, filling)
        for each in sorted(leaving, key=lambda flow: flow.leak or 0):
            flow = scope.by_name[each.name]
            assert isinstance(flow, Flow)
            link(flow, transport)
            flow.rate = conveyor.release
            if each.leak is not None:
                scope.ends = {"alpha": element, "omega": ends_of(self.model, each)[1]}
                fraction = scope.value(scope.source(each, "rate") or 0.0, each.name, each.uid, "rate")
                scope.ends = {}
                fraction.expression = self._shaped(each, fraction.expression)
                link(filling, fraction)
                link(transport, fraction)
                conveyor.leaks.append(Leak(fraction, each.leak_start, each.leak_end, each.integers))
                flow.rate = conveyor.leaks[-1].rate
        return transport

    def _property(self, element: Element, key: str, user: Cell) -> Cell:
        cell = self.scope.value(self.scope.source(element, key), element.name, element.uid, key)
        self.graph.link(user, cell)
        return cell

    def _ration(self, transports: list[Transport]) -> None:
        """Adds the cells that cut flows short, and has all who read those flows wait for them."""
        graph = self.graph
        rooms = [room for transport in transports if (room := self._room(transport))]
        readers = len(graph.cells)
        for cell in list(self.scope.by_name.values()):
            if isinstance(cell, Stock) and cell.non_negative:
                self._supply(cell)
        for room in rooms:
            self._ranks(room, [flow for flow in room.transport.conveyor.inflows if not flow.dictated], False, 1.0)
        if not self.rations:
            return
        for reader in graph.cells[:readers]:
            for index, firmness in list(graph.needs[reader.index]):
                needed = graph.cells[index]
                if isinstance(needed, Flow) and firmness == NEEDS:
                    for ration in self.rations.get(needed.owner, []):
                        graph.link(reader, ration, READS)
        for supply in self.supplies:
            for flow in supply.counted:
                for cell in self._deciding(flow):
                    graph.link(supply, cell, COUNTS)
        for room in rooms:
            for flow in room.transport.conveyor.inflows:
                if isinstance(flow.source, Stock) and flow.source.non_negative:
                    # Both ends limit it. What the first of them holds back, the second can give to other flows.
                    rations = self.rations[flow.owner]
                    first, second = rations if len(flow.source.outflows) == 1 else rations[::-1]
                    graph.link(second, first, READS)

    def _room(self, transport: Transport) -> Room | None:
        element, conveyor = self.model.by_name[transport.owner], transport.conveyor
        assert isinstance(element, declared.SlatConveyor)
        given = [self.scope.source(element, key) for key in ("capacity", "inflow_limit", "arrest")]
        if given == [math.inf, math.inf, 0]:
            arrest = element.uid, "arrest"
            del self.scope.dials[arrest], self.scope.cells[arrest]  # turning it would call for a room
            return None
        room = self.scope.add(Room(transport), f"{element.uid} room")
        conveyor.capacity = self._property(element, "capacity", room)
        conveyor.inflow_limit = self._property(element, "inflow_limit", room)
        self.graph.link(room, transport)
        for flow in conveyor.inflows:
            if flow.dictated:
                self.graph.link(room, flow, READS)
        return room

    def _supply(self, stock: Stock) -> None:
        supply = Supply(stock, self.scope.timeline)
        self.graph.add(supply)
        self.graph.link(supply, stock)
        self.supplies.append(supply)
        # A tank may give less than a flow asks of it, so a stock cannot count on that.
        supply.counted.extend([flow for flow in stock.inflows if flow.staged or flow.dictated])
        left = self._ranks(supply, stock.outflows, True, 1.0)
        self._ranks(left, [flow for flow in stock.inflows if flow.floor < 0], False, -1.0)

    def _ranks(self, supply: Cell, flows: list[Flow], at_start: bool, sign: float) -> Cell:
        """A ration for each priority. The last of them is returned."""
        ranks: dict[float, list[Flow]] = {}
        for flow in flows:
            element = self.model.by_name[flow.owner]
            ranks.setdefault(self.scope.source(element, "priority"), []).append(flow)
        for priority in sorted(ranks):
            ration = Ration(supply, ranks[priority], at_start, sign, self.scope.timeline)
            self.graph.add(ration)
            self.graph.link(ration, supply)
            for flow in ration.flows:
                self.graph.link(ration, flow)
                self.rations.setdefault(flow.owner, []).append(ration)
            supply = ration
        return supply

    def _deciding(self, flow: Flow) -> list[Cell]:
        """The cells that decide how much a flow brings to the stock at its end."""
        return [flow, *[ration for ration in self.rations.get(flow.owner, []) if ration.at_start]]

    def _known_before(self, flow: Flow, supply: Supply) -> bool:
        return not any(self.graph.in_one_loop(supply, cell) for cell in self._deciding(flow))


def ends_of(model: Model, flow: Element) -> tuple[Element | None, Element | None]:
    incoming, outgoing = model.incoming[flow.name], model.outgoing[flow.name]
    return (
        model.by_name[incoming[0].source] if incoming else None,
        model.by_name[outgoing[0].target] if outgoing else None,
    )


def flows_from(model: Model, store: Element) -> list[declared.Flow]:
    """In the order in which they were connected."""
    targets = [model.by_name[connection.target] for connection in model.outgoing[store.name]]
    return [target for target in targets if isinstance(target, declared.Flow)]


def sampled_properties(model: Model) -> Iterator[tuple[Element | Connection, str]]:
    """The limits, speeds, fractions and priorities of the rate network that are equations."""
    parts: Sequence[Element | Connection] = (*model.elements, *model.connections)
    for part in parts:
        if not isinstance(part, declared.EquationElement):
            for key in equation_keys(part, True):
                if isinstance(getattr(part, key), str):
                    yield part, key


def equation_keys(part: Element | Connection, live: bool) -> list[str]:
    """The properties that may be equations: those that can change in mid-run, or the others."""
    kind: type = type(part)
    return _equation_keys(kind, live)


@cache
def _equation_keys(kind: Any, live: bool) -> list[str]:
    return [
        key
        for key, each in properties(kind).items()
        if isinstance(each.value, Number) and each.value.equation and each.live == live
    ]


def _cell_for(element: Element, cloud: Held) -> Cell:
    if isinstance(element, declared.Flow):
        return Flow(element.name, cloud)
    if isinstance(element, declared.Stock):
        return Stock(element.name, element.non_negative)
    if isinstance(element, declared.SlatConveyor):
        listed = () if isinstance(element.initial, float | str) else element.initial
        return Conveyor(element.name, element.leakage == "linear", listed)
    return Value(element.name, "value")
