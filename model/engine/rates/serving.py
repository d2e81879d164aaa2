"""The general method for a knot: rates only rise, and mutual first choices are served first.

Offers and room cannot settle a ring of full stores, or branches that are tied together but compete.
"""

from typing import Final, final

from flowyard.model.engine.rates.blocking import hold_blocked
from flowyard.model.engine.rates.network import CLOSE, INF, Link, Port, Side
from flowyard.model.engine.rates.simplex import Program, Terms, less

TRIES: Final = 3
LARGE: Final = 100  # links, for which several tries would take seconds
Turn = dict[int, float]  # the branches of a junction that may rise now, with their weights


@final
class Row:
    def __init__(self, terms: Terms, bound: float, exact: bool = False) -> None:
        self.terms = terms
        self.bound = bound
        self.exact = exact
        self.hub: Side | None = None  # of the junction whose row it is

    def without(self, columns: set[int]) -> "Row":
        terms = {column: factor for column, factor in self.terms.items() if column not in columns}
        return Row(terms, self.bound, self.exact)

    def slack(self, rates: list[float]) -> float:
        used = size = 0.0
        for column, coefficient in self.terms.items():
            used += coefficient * rates[column]
            size += abs(coefficient * rates[column])
        return self.bound - used if not self.exact and self.bound - used > size * CLOSE else 0.0


@final
class Serving:
    """One solve of a region whose links have their bounds."""

    def __init__(self, sides: list[Side], links: list[Link]) -> None:
        for column, link in enumerate(links):
            link.column = column
        self.sides = sides
        self.links = links
        self.size = len(links)
        self.rates = [link.trial for link in links]
        self.endless: set[int] = set()
        self.stuck: set[int] = set()  # can never rise again
        self.stubborn: set[int] = set()  # the junctions that are to give way last
        self.junctions = [side for side in sides if side.has_branches and not side.tied]
        self.rows = [row for side in sides for row in _rows(side)]
        self.rows += [Row({link.column: 1.0}, link.bound) for link in links if link.bound != INF]

    def can_raise(self) -> bool:
        """Whether some of the trial rates could rise while none fell, other than round a loop that nothing enters."""
        held: set[int] = set()
        directions = self._program(held, [], directions=True)
        real = [link.column for link in self.links if link.column not in held and _has_material(link)]
        return bool(directions.maximise(dict.fromkeys(real, 1.0)))

    def solve(self, from_trial: bool) -> list[float]:
        """Where no order of serving suits every junction, takes the best of a few.

        They build on the trial rates, or on nothing. A merge gives way to a split, unless that has wronged it.
        """
        trial, nothing = self.rates, [0.0] * self.size
        floors = [trial, nothing] if from_trial else [nothing]
        if self.size > LARGE:
            return self._serve(floors[0])
        best, fewest = nothing, INF
        for floor in floors:
            self.stubborn = set()
            for _ in range(TRIES):
                rates = self._serve(floor)
                if floor is trial and self._only_goes_round(trial):
                    return rates
                wronged = self._wronged()
                if len(wronged) < fewest:
                    best, fewest = rates, float(len(wronged))
                if not wronged:
                    return best
                if self.stubborn.issuperset(wronged):
                    break
                self.stubborn.update(wronged)
        return best

    def _only_goes_round(self, trial: list[float]) -> bool:
        """Whether all that has been added to the trial rates comes back to itself, and so takes nothing from others."""
        rises = [less(rate, before) for rate, before in zip(self.rates, trial, strict=True)]
        if any(rises[link.column] and not link.knotted for link in self.links):
            return False
        totals = {side: sum([rises[port.link.column] for port in side.ports]) for side in self.sides}
        return not any(less(total, side.gain * totals.get(side.feeder, 0.0)) for side, total in totals.items())

    def _wronged(self) -> list[int]:
        """A junction, each time that a branch could have carried more in place of one that it likes less."""
        claims = [
            (place, port)
            for place, side in enumerate(self.junctions)
            for port in side.ports
            for other in side.ports
            if self._is_favoured(other, port)
        ]
        entitled: dict[Side | None, set[int]] = {}
        for _, port in claims:
            entitled.setdefault(port.side.hub, set()).add(port.link.column)
        rows = [(row.without(entitled.get(row.hub, set())), row.slack(self.rates)) for row in self.rows]
        directions = _program(self.size, rows, set(), directions=True)
        return [place for place, port in claims if directions.maximise({port.link.column: 1.0})]

    def _is_favoured(self, port: Port, over: Port) -> bool:
        level = self.rates[port.link.column] / port.weight
        if port.rank == over.rank:
            return level > self.rates[over.link.column] / over.weight * (1.0 + 1e-9)
        return port.rank > over.rank and level > 0.0

    def _serve(self, floor: list[float]) -> list[float]:
        self.rates, self.endless, self.stuck = list(floor), set(), set()
        for _ in range(4 * self.size + 20):
            directions = self._program(self.stuck, [], directions=True)
            live: set[int] = set()
            turns = [self._turn(side, directions, live) for side in self.junctions]
            if not (self._rise(turns) or (any(turns) and self._rise(self._compromise(turns)))):
                break
        self._rise([])
        return [INF if column in self.endless else rate for column, rate in enumerate(self.rates)]

    def _turn(self, side: Side, directions: Program, live: set[int]) -> Turn:
        """The first rank that has branches which can still rise."""
        turn: Turn = {}
        rank = INF
        for port in side.ports:
            column = port.link.column
            if port.rank > rank or column in self.stuck or column in self.endless:
                continue
            if column not in live:
                live.update(directions.maximise({column: 1.0}))
            if column in live:
                turn[column], rank = port.weight, port.rank
            else:
                self.stuck.add(column)
        return turn

    def _rise(self, turns: list[Turn]) -> bool:
        """Raises all that can rise with each junction keeping to its turn. Returns whether anything did."""
        held = set(self.stuck)
        together: list[Row] = []
        for side, turn in zip(self.junctions, turns, strict=False):
            held.update({port.link.column for port in side.ports} - turn.keys() - self.endless)
            together += _in_ratio(turn)
        program = self._program(held, together, directions=False)
        wanted = {column: 1.0 for column in range(self.size) if column not in held and column not in self.endless}
        ray = program.maximise(wanted)
        if ray:
            self.endless.update([column for column in ray if column < self.size])
            return True
        risen = False
        for column in range(self.size):
            risen = risen or program.value(column) > self.rates[column] * CLOSE
            self.rates[column] += max(0.0, program.value(column))
        return risen

    def _compromise(self, turns: list[Turn]) -> list[Turn]:
        """Junctions wait for each other in a ring. Follows it round, and takes the cheapest way out."""
        waiting = min([place for place, turn in enumerate(turns) if turn])
        ways: dict[int, tuple[float, list[Turn]]] = {}
        while waiting not in ways:
            cost, changed, obstacle = self._cheapest_way(turns, waiting)
            ways[waiting] = cost, changed
            waiting = obstacle
        visited = list(ways)
        _, best = min([(ways[place][0], place) for place in visited[visited.index(waiting) :]])
        return ways[best][1]

    def _cheapest_way(self, turns: list[Turn], served: int) -> tuple[float, list[Turn], int]:
        """How one junction could have its turn with the least harm to the preferences of all.

        Returns the harm, the turns that it takes, and the other junction that is harmed most, or else itself.
        """
        program, harms = self._least_harm(turns, served, {})
        ports = [port for port in self.junctions[served].ports if port.link.column in harms[served]]
        worst = max([port.rank for port in ports if program.value(port.link.column) > 0.0] + [-INF])
        if passed_over := {port.link.column: 1.0 for port in ports if port.rank < worst}:
            # If it must open a late rank, then the ranks between give all that they can.
            fairer, _ = self._least_harm(turns, served, passed_over)
            program = program if fairer.maximise(passed_over) else fairer
        for turn, cost in zip(turns, _costs(program, harms), strict=True):
            if cost > 0.0:  # where one peer must have more or less than its share, the others still keep to theirs
                program.even_out(turn)
        costs = _costs(program, harms)
        changed = list(turns)
        for place, side in enumerate(self.junctions):
            if costs[place] > 0.0:
                changed[place] = {
                    column: program.value(column) for column in _sum_of(side.ports) if program.value(column) > 0.0
                }
        others = [0.0 if place == served else cost for place, cost in enumerate(costs)]
        return sum(costs), changed, others.index(max(others)) if max(others) > 0.0 else served

    def _least_harm(self, turns: list[Turn], served: int, harmless: Terms) -> tuple[Program, list[Terms]]:
        """The directions that give a junction its turn most cheaply, and the prices of what harms each junction."""
        held = set(self.stuck)
        program = self._program(held, [], directions=True)
        harms: list[Terms] = []
        for place, (side, turn) in enumerate(zip(self.junctions, turns, strict=True)):
            price = 1e6 if place in self.stubborn else 1e3 if side.outgoing else 1.0
            waiting = [port for port in side.ports if port.link.column not in turn and port.link.column not in held]
            ranks = sorted({port.rank for port in waiting})
            harm = {port.link.column: price * (2.0 + ranks.index(port.rank)) for port in waiting}
            level = program.variable()
            for column, weight in turn.items() if len(turn) > 1 else ():
                shortfall = program.variable()
                program.balance({column: 1.0, shortfall: 1.0, level: -weight})
                harm[shortfall] = price
            harms.append(harm)
        wanted = dict.fromkeys(turns[served], 1.0)
        program.at_most(wanted, 1.0)
        own = {variable: -price for variable, price in harms[served].items() if variable not in harmless}
        others = {variable: -price for harm in harms if harm is not harms[served] for variable, price in harm.items()}
        for objective in (wanted, own, others):
            program.maximise(objective)
            program.keep_optimum()
        return program, harms

    def _program(self, held: set[int], together: list[Row], directions: bool) -> Program:
        """Adds to `held` what plainly cannot rise."""
        for column, link in enumerate(self.links):
            link.trial, link.held = self.rates[column], column in held
        hold_blocked(self.sides, self.links)
        held.update([link.column for link in self.links if link.held])
        rows = [(row, row.slack(self.rates)) for row in self.rows] + [(row, 0.0) for row in together]
        return _program(self.size, rows, held, directions)


def _program(size: int, rows: list[tuple[Row, float]], held: set[int], directions: bool) -> Program:
    """The rises that rows with this slack allow, or only their directions."""
    program = Program(size)
    for exact in (True, False):
        for row, slack in rows:
            if row.exact == exact and not (directions and slack > 0.0):
                terms = {column: factor for column, factor in row.terms.items() if column not in held}
                if terms and exact:
                    program.balance(terms)
                elif terms:
                    program.at_most(terms, slack)
    return program


def _costs(program: Program, harms: list[Terms]) -> list[float]:
    return [sum([price * program.value(variable) for variable, price in harm.items()]) for harm in harms]


def _has_material(link: Link) -> bool:
    outlet = link.tail.side
    return not link.knotted or outlet.free or any(port.link.trial > 0.0 for port in outlet.feeder.ports)


def _rows(side: Side) -> list[Row]:
    rows = []
    if side.limit != INF:
        rows.append(Row(_sum_of(side.ports), side.limit))
    feeder = side.feeder
    mutual = not feeder.free and feeder.feeder is side
    if not side.free and not (mutual and side.outgoing):
        terms = _sum_of(side.ports)
        for port in feeder.ports:
            terms[port.link.column] = terms.get(port.link.column, 0.0) - side.gain
        rows.append(Row({column: factor for column, factor in terms.items() if factor != 0.0}, 0.0, mutual))
    if side.tied:
        rows += _in_ratio({port.link.column: port.weight for port in side.ports if port.weight > 0.0})
        rows += [Row({port.link.column: 1.0}, 0.0) for port in side.ports if port.weight == 0.0]
    for row in rows:
        row.hub = side.hub
    return rows


def _sum_of(ports: list[Port]) -> Terms:
    return dict.fromkeys(sorted([port.link.column for port in ports]), 1.0)


def _in_ratio(weights: Turn) -> list[Row]:
    columns = sorted(weights)
    return [Row({columns[0]: weights[column], column: -weights[columns[0]]}, 0.0, True) for column in columns[1:]]
