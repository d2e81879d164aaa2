"""Why this rate? The chain from an element or connection to the limits that bind, and the same in words."""

import math
from itertools import groupby
from typing import NamedTuple

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.equation_elements import EquationElement, Flow, SlatConveyor, Variable
from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.document.record import properties
from flowyard.model.document.units import Unit as Dimension
from flowyard.model.document.units import figure
from flowyard.model.document.values import Number
from flowyard.model.document.wiring import is_flow_end
from flowyard.model.dynamics import readings as equations
from flowyard.model.dynamics.system import System
from flowyard.model.engine.rates.network import INF, Link
from flowyard.model.engine.readings import streams
from flowyard.model.engine.reasons.reasons import MOST_LIMITS, Reasons
from flowyard.model.engine.reasons.retracing import Limit
from flowyard.model.engine.reasons.trails import trails
from flowyard.model.engine.units.batch import Vessel
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.holder import Holder
from flowyard.model.engine.units.passing import Gate
from flowyard.model.engine.units.store import Store
from flowyard.model.engine.units.unit import BLOCKED, STARVED, Unit
from flowyard.model.errors import listing
from flowyard.model.results import clauses
from flowyard.model.results.clauses import EMPTY, FULL, Clause, part_of
from flowyard.model.results.words import Paragraph, named, paragraph

MOST_TOLD = 5  # limits, and equations
MOST_CLAUSES = 4
MOST_BELTS = MOST_FEEDS = 4  # that one answer follows upstream
HELD_STATES = {STARVED: "starved", BLOCKED: "blocked"}


class Explanation(NamedTuple):
    """`str` gives its words."""

    paragraphs: tuple[Paragraph, ...]
    chain: tuple[int, ...]  # the uids of the elements and connections on the way; the chief limit comes last
    limits: tuple[Element | Connection, ...]  # that set the rate now
    behind: tuple[Element | Connection, ...] = ()  # that set the load of a belt which is that limit

    def __str__(self) -> str:
        return "\n".join(map(str, self.paragraphs))


def explain(system: System, subject: Element | Connection) -> Explanation:
    """A belt that gives all that it was loaded with is no bottleneck, so this goes on to what loads it."""
    told, model = _explain_now(system, subject), system.plant.model
    for _ in range(MOST_BELTS):
        belt = model.by_uid.get(told.chain[-1])
        if not isinstance(belt, Conveyor) or belt.uid == subject.uid or (told.behind or told.limits) != (belt,):
            break
        feeds = [_explain_now(system, feed) for feed in model.incoming[belt.name][:MOST_FEEDS]]
        limits = {limit.uid: limit for feed in feeds for limit in feed.limits}
        if not limits or not limits.keys().isdisjoint(told.chain):
            break
        told = Explanation(
            (*told.paragraphs, *(paragraph for feed in feeds for paragraph in feed.paragraphs)),
            (*told.chain, *(uid for feed in reversed(feeds) for uid in feed.chain)),
            told.limits,
            tuple(limits.values()),
        )
    return told


def _explain_now(system: System, part: Element | Connection) -> Explanation:
    teller = _Teller(system, part)
    model, plant = teller.model, system.plant
    if isinstance(part, Connection) and is_flow_end(model, part):
        source = model.by_name[part.source]
        teller.tell_equation_element(source if isinstance(source, Flow) else model.by_name[part.target])
    elif isinstance(part, Connection):
        link = plant.wires[part.uid].link
        teller.tell_stream(f"{named(part)} carries {teller.amount_of(link.rate)}", [link])
    elif isinstance(part, EquationElement):
        teller.tell_equation_element(part)
    elif isinstance(unit := plant.units[part.name], Holder):
        teller.tell_holder(unit)
    else:
        teller.tell_passage(unit)
    teller.tell_equations()
    chain = [*(uid for uid in teller.chain if uid not in teller.limits), *reversed(teller.limits)]
    return Explanation(tuple(teller.paragraphs), tuple(chain), tuple(teller.limits.values()))


def _is_told_on_the_way(limit: Limit) -> bool:
    """A belt that stands or is slowed, and the feed of one that inches, are only steps toward what holds it up."""
    if isinstance(limit, Link):
        return False
    if isinstance(limit.unit, Belt):
        return limit.unit.is_standing or (not limit.outgoing and not limit.at_limit())
    return limit.outgoing and limit.limit != INF and not limit.at_limit()


class _Teller:
    def __init__(self, system: System, subject: Element | Connection) -> None:
        self.system, self.plant, self.model = system, system.plant, system.plant.model
        self.subject = subject
        self.reasons = Reasons()
        self.paragraphs: list[Paragraph] = []
        self.chain = {subject.uid: subject}
        self.limits: dict[int, Element | Connection] = {}
        self.said: set[Clause] = set()  # in the opening, and so not again

    def say(self, text: str, style: str = "sentence") -> None:
        self.paragraphs.append(paragraph(self.model, text, style))

    def amount_of(self, rate: float) -> str:
        return clauses.rate(self.plant, rate) if rate else "nothing"

    def tell_passage(self, unit: Unit) -> None:
        name, rate = named(unit.element), unit.throughput()
        limit = unit.limited.limit if isinstance(unit, Gate) else INF
        if stoppage := clauses.stoppage(unit):
            self._tell_own_limit(f"{name} {stoppage}, so it passes nothing.")
        elif not streams(unit):
            self._tell_own_limit(f"{name} is not connected to anything.")
        elif isinstance(unit, Gate) and unit.limited.at_limit():
            own = clauses.ending(self.plant, unit.limited)
            self._tell_own_limit(f"{name} {own.predicate.replace('is at', 'runs at')}.")
            self.tell_stream("Raising that alone would gain nothing", streams(unit)[0], beside=unit)
        elif rate == 0.0:
            self.tell_stream(f"{name} is {HELD_STATES.get(unit.state, 'idle')}", streams(unit)[0])
        else:
            pace = f"runs at {figure(rate)} of {self.amount_of(limit)}"
            self.tell_stream(f"{name} {pace if limit != INF else 'passes ' + self.amount_of(rate)}", streams(unit)[0])

    def tell_holder(self, unit: Holder) -> None:
        name = named(unit.element)
        if stoppage := clauses.stoppage(unit):
            self._tell_own_limit(f"{name} {stoppage}, so it stands still.")
            return
        is_passing = unit.slope == 0.0 and isinstance(unit, Store) and not (unit.inlet.free and unit.outlet.free)
        if is_passing and isinstance(unit, Store) and unit.intake and len(unit.sides) == 2 and unit.output:
            state, onward = (EMPTY, "it is fed by") if unit.inlet.free else (FULL, "it drains through")
            state = state if unit.capacity else "stores nothing"
            self.said.add(Clause(unit.element, state, onward))
            links = unit.output if unit.inlet.free else unit.intake
            self.tell_stream(f"{name} {state} and passes {self.amount_of(unit.outflow)}", links)
            return
        self.say(f"{name} {self._holding(unit)}.")
        if isinstance(unit, Belt):
            self.said.add(Clause(unit.element, clauses.belt_pace(unit), "it discharges to"))
            if unit.inflow == unit.outflow and unit.speed < unit.full_speed() and unit.output and not unit.is_inching:
                self.tell_stream(f"It carries {self.amount_of(unit.outflow)}", unit.output)
                return
        for verb, rate, links in (("takes in", unit.inflow, unit.intake), ("gives", unit.outflow, unit.output)):
            if links:
                self.tell_stream(f"It {verb} {self.amount_of(rate)}", links)
            else:
                self.say(f"It has no {'feed' if links is unit.intake else 'outlet'} connected.")

    def tell_stream(self, opening: str, links: list[Link], beside: Unit | None = None) -> None:
        """With `beside`, only of the other limits that are reached together with that unit's own."""
        weights = self.reasons.limits(links)
        limits = [limit for limit in weights if not _is_told_on_the_way(limit)]
        if beside is not None:
            limits = [limit for limit in limits if part_of(self.plant, limit) is not beside.element]
        elif not limits:
            limits = list(weights)
        strongest = sorted(limits, key=lambda limit: -abs(weights[limit]))[: 4 * MOST_TOLD]
        found = trails(self.reasons.origins, links, strongest)
        chains: dict[Clause, list[Clause]] = {}
        for limit in sorted(found, key=lambda limit: (weights[limit] < 0.0, len(found[limit]))):
            way = [clause for clause in clauses.steps(found[limit], limit, links) if clause not in self.said]
            chains.setdefault(clauses.ending(self.plant, limit), way)
            passed: list[Limit] = [each for port in found[limit] for each in (port.link, port.side)]
            if found[limit][0].side.unit.element is self.subject:  # its first word only leads away from the limit
                del passed[0]
            self.chain.update({part.uid: part for part in (part_of(self.plant, each) for each in [*passed, limit])})
        parts = {part.uid: part for part in (part_of(self.plant, limit) for limit in limits)}
        self.limits.update({end.part.uid: end.part for end in chains} | parts)
        if len(chains) == 1:
            ((end, way),) = chains.items()
            self.say(f"{opening}: {self._joined(way, end)}.")
        elif chains:
            self._tell_several(opening, chains, len(parts))
        elif beside is None:
            self.say(f"{opening}.")

    def tell_equation_element(self, element: Element) -> None:
        self.subject = self.chain[element.uid] = element
        name, reading, show = named(element), equations.read_element(self.system, element), self.model.run.show
        if isinstance(element, Variable):
            self.say(f"{name} is {figure(reading['value'])}.")
        elif isinstance(element, Flow):
            self._tell_flow(element, f"{name} runs at {show(reading['value'], Dimension.RATE)}")
        else:
            net = reading["inflow"] - reading["outflow"]
            trend = f"{'rises' if net > 0 else 'falls'} by {show(abs(net), Dimension.RATE)}" if net else "is steady"
            self.say(f"{name} holds {show(reading['level'], Dimension.AMOUNT)} and {trend}.")
            ends = [(c, c.source, "comes in by", "outflow") for c in self.model.incoming[element.name]]
            ends += [(c, c.target, "goes out by", "inflow") for c in self.model.outgoing[element.name]]
            for connection, other, verb, key in ends[: 2 * MOST_TOLD]:
                flow = self.model.by_name[other]
                self.chain.update({flow.uid: flow, connection.uid: connection})
                rate = equations.read_element(self.system, flow)[key]
                self.say(f"{self.amount_of(rate)} {verb} {named(flow)}", "item")

    def tell_equations(self) -> None:
        """Those of the subject, of the limits, and of the fractions and priorities on the way."""
        branches = [part for part in self.chain.values() if isinstance(part, Connection)]
        limits = [part for part in self.limits.values() if not isinstance(part, SlatConveyor)]
        parts = {part.uid: part for part in (self.subject, *limits, *branches)}
        found = [
            (part, key, working)
            for part in parts.values()
            for key, declared in properties(type(part)).items()
            if declared.live and isinstance(declared.value, Number) and isinstance(getattr(part, declared.name), str)
            if (working := equations.working(self.system, part, key))
        ]
        for part, key, working in found[:MOST_TOLD]:
            self.say(f"The {key.replace('_', ' ')} of {named(part)} is")
            self.say(working.text, "equation")
            if working.filled not in (working.text, figure(working.value)):
                self.say(f"= {working.filled}", "equation")
            if not math.isnan(working.value):
                self.say(
                    f"{'by the table: ' if getattr(part, 'table', ()) else '= '}{figure(working.value)}", "equation"
                )
            inputs = [(self.model.by_name[name], value) for name, value in working.inputs.items()]
            self.chain.update({element.uid: element for element, _ in inputs})
            if inputs:
                self.say(f"where {listing(f'{named(element)} is {figure(value)}' for element, value in inputs)}.")

    def _tell_flow(self, flow: Flow, opening: str) -> None:
        unit = self.plant.units.get(flow.name)
        if unit is not None and unit.state in HELD_STATES:
            links = unit.intake + unit.output
            self.tell_stream(f"{opening}, less than it asks for", [link for link in links if link.rate] or links)
            return
        limits = [self.model.by_name[name] for name in equations.limited_by(self.system, flow, self.reasons)]
        self.limits.update({limit.uid: limit for limit in limits})
        self.chain.update(self.limits)
        others = listing(named(limit) for limit in limits if limit is not flow)
        if not others:
            self.say(f"{opening}, as its {'equation gives' if isinstance(flow.rate, str) else 'rate is set'}.")
        elif flow.rate is None or flow.leak is not None:
            self.say(f"{opening}: that is what {'leaks from' if flow.leak else 'reaches the end of'} {others}.")
        else:
            self.say(f"{opening}, which is all that {others} allows.")

    def _tell_own_limit(self, text: str) -> None:
        self.limits[self.subject.uid] = self.subject
        self.say(text)

    def _tell_several(self, opening: str, chains: dict[Clause, list[Clause]], count: int) -> None:
        ways = list(chains.values())
        common = next((k for k, steps in enumerate(zip(*ways, strict=False)) if len(set(steps)) > 1), None)
        common = min(map(len, ways)) if common is None else common
        shared = self._phrases(ways[0][:common])
        self.say(f"{opening}: {', '.join(shared)}, and" if shared else f"{opening}:")
        for end in list(chains)[:MOST_TOLD]:
            self.say(self._joined(chains[end][common:], end), "item")
        if count > MOST_TOLD:
            self.say(f"and {count - MOST_TOLD}{' or' if count >= MOST_LIMITS else ''} more", "item")

    def _joined(self, way: list[Clause], end: Clause) -> str:
        phrases, name = self._phrases(way), named(end.part)
        if way and way[-1].part is end.part:
            last = f"it {end.predicate}"
        elif way and way[-1].onward and end.part is not self.subject and isinstance(end.part, Element):
            is_merged = len(way) > 1 and way[-2].predicate == way[-1].predicate
            onward = way[-1].onward.replace("it ", "the last ", 1) if is_merged else way[-1].onward
            last = f"{onward} {name}, which {end.predicate}"
        else:
            last = f"{'it' if end.part is self.subject and not way else name} {end.predicate}"
        return f"{', '.join(phrases)}, and {last}" if phrases else last

    def _phrases(self, way: list[Clause]) -> list[str]:
        """A run of full or of empty stores is told at once, and the middle of a long chain is left to the canvas."""
        phrases = []
        for predicate, group in groupby(way, lambda clause: clause.predicate):
            parts = [clause.part for clause in group]
            if predicate in (FULL, EMPTY) and len(parts) > 1:
                phrases.append(f"{listing(map(named, parts), 3)} are {predicate.removeprefix('is ')}")
            else:
                phrases += [
                    f"{'it' if part is self.subject and not phrases else named(part)} {predicate}" for part in parts
                ]
        if len(phrases) > MOST_CLAUSES:
            phrases[2:-1] = [f"so it goes on for {len(phrases) - 3} more steps"]
        return phrases

    def _holding(self, unit: Holder) -> str:
        show, level = self.model.run.show, unit.level()
        held = show(level, Dimension.AMOUNT)
        if isinstance(unit, Belt):
            load = f"with {held} on it" if level else "with nothing on it"
            return f"{clauses.belt_pace(unit) or 'runs at its set speed'}, {load}"
        if isinstance(unit, Vessel):
            return f"{clauses.PHASE_WORDS[unit.phase].replace('still ', '')}, with {held} in it"
        capacity = unit.capacity if isinstance(unit, Store) else INF
        if capacity != INF:
            held = f"{figure(level)} of {show(capacity, Dimension.AMOUNT)}"
        if unit.slope == 0.0:
            return EMPTY if level == 0.0 else FULL if level == capacity else f"holds a steady {held}"
        goal, word = (capacity, "full") if unit.slope > 0.0 else (0.0, "empty")
        if goal == INF:
            return f"holds {held} and is filling"
        return f"holds {held}, and at these rates is {word} in {show((goal - level) / unit.slope, Dimension.TIME, 3)}"
