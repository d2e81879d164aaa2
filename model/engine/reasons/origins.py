"""What each word of the solver follows from directly, whether that is found by retracing or by nudging."""

from typing import Final, final

from flowyard.model.engine.rates.network import INF, Link, Port, Side
from flowyard.model.engine.rates.region import AGREED, SERVED, Region
from flowyard.model.engine.reasons.nudging import Findings, Notebook, as_cause, experiment, reached
from flowyard.model.engine.reasons.retracing import FAINT, Causes, Node, Pool, Retracer, is_arrival_point

SMALL: Final = 60  # sides in a region that is cheap to solve many times


@final
class Origins:
    """Holds for one instant. Whoever asks at every event brings a notebook, and large regions are then not nudged."""

    def __init__(self, notebook: Notebook | None) -> None:
        self.notebook = notebook
        self.retracer = Retracer()
        self.known_causes: dict[Node, Causes] = {}
        self.findings: dict[Region, Findings | None] = {}
        self.suspects: dict[Region, Pool] = {}
        self.borders: dict[Port, Port | None] = {}  # where the plain chain behind a word comes out of a region

    def suspects_of(self, links: list[Link]) -> Pool:
        regions = [link.tail.side.region for link in links]
        return Pool([(1.0, self._suspects(region)) for region in regions if region is not None])

    def roots(self, links: list[Link]) -> Pool:
        """The words that hold these links to their rates."""
        causes: Causes = []
        movable = [link for link in links if not self._is_immovable(link)] if len(links) > 1 else links
        for link in movable or links:
            ends = [port for port in (link.tail, link.head) if port.binds()]
            is_shut_twice = len(ends) == 2 and len(links) == 1 and link.rate == 0.0  # so neither end alone moves it
            for port in ends:
                causes.append((FAINT if is_shut_twice else 1.0 / len(ends), port))
            if self.notebook is None and len(links) == len(ends) == 1 and (tie := self._tied_knot(ends[0].far)):
                causes.append((1.0, tie))
        return Pool(causes)

    def causes(self, node: Node) -> Causes:
        causes = self.known_causes.get(node)
        if causes is None:
            causes = self.known_causes[node] = []
            for weight, cause in node.causes if isinstance(node, Pool) else self._of_port(node):
                if isinstance(cause, Side) and cause.unit.waits_for_room():
                    causes += [(weight, cause.hub), (weight, _lack_of_room(cause.hub))]
                elif isinstance(cause, Link) and cause.open and cause.ceiling != INF:
                    causes.append((weight, self.roots(cause.head.side.unit.output)))  # what makes the belt inch
                else:
                    causes.append((weight, cause))
        return causes

    def _of_port(self, port: Port) -> Causes:
        link, region = port.link, port.side.region
        if not link.open or port.weight == 0.0 or port.far.weight == 0.0:
            return [(1.0, link)]
        if region is None:
            return self.retracer.causes(port)
        findings = self._findings(region)
        found = None if findings is None else findings[link]
        return found or self.retracer.causes(port) or [(1.0, self._suspects(region))]

    def _tied_knot(self, slack: Port) -> Port | None:
        """The word of a small region that ties with a limit outside it, and therefore does not say so."""
        port = self._border_behind(slack)
        region = None if port is None else port.side.region
        if port is None or region is None or len(region.sides) > SMALL or port.link.knotted or port.link.rate == 0.0:
            return None
        found = (self._findings(region) or {}).get(port.link, [])
        return port if any(weight > 0.0 and cause is not port.far for weight, cause in found) else None

    def _border_behind(self, port: Port) -> Port | None:
        passed: list[Port] = []
        while port not in self.borders:
            side, feeder = port.side, port.side.feeder
            is_plain = len(side.ports) == len(feeder.ports) == 1 and not side.free and not is_arrival_point(side)
            self.borders[port] = None if side.region is None else port
            if side.region is None and is_plain:
                passed.append(port)
                port = feeder.ports[0].far
        for each in passed:
            self.borders[each] = self.borders[port]
        return self.borders[port]

    def _is_immovable(self, link: Link) -> bool:
        region = link.tail.side.region or link.head.side.region
        findings = None if region is None else self._findings(region)
        return findings is not None and link in findings and not findings[link]

    def _findings(self, region: Region) -> Findings | None:
        if region not in self.findings:
            self.findings[region] = self._experiment(region)
        return self.findings[region]

    def _experiment(self, region: Region) -> Findings | None:
        """Nudging also tells what happens where limits tie, but it takes many solves."""
        is_small = len(region.sides) <= SMALL
        if self.notebook is None:
            return experiment(region) if is_small or region.method == SERVED else None
        return self.notebook.look_up(region) if is_small and region.method != AGREED else None

    def _suspects(self, region: Region) -> Pool:
        """For when no one limit moves a rate: what lets nothing pass, or all limits reached, or else the junctions."""
        if region not in self.suspects:
            bounds = reached(region)
            shut: Causes = [(1.0, side) for side in region.sides if not side.ports or side.limit == 0.0]
            shut += [(1.0, as_cause(bound)) for bound in bounds if isinstance(bound, Port) and bound.heard == 0.0]
            shut += [(1.0, link) for link in region.links if link.ceiling == 0.0]
            forks = [side for side in region.sides if side.has_branches]
            tied = [side for side in forks if side.tied]
            junctions: Causes = [(1.0, side) for side in tied or forks if tied or not side.outgoing]
            self.suspects[region] = Pool(shut or [(1.0, as_cause(bound)) for bound in bounds] or junctions)
        return self.suspects[region]

    def turn_to_suspects(self, node: Node) -> bool:
        """Where a word leaves its region. Returns whether that is news."""
        if isinstance(node, Pool) or node.link.knotted or node.side.region is None:
            return False
        before = self.known_causes[node]
        self.known_causes[node] = [(1.0, self._suspects(node.side.region))]
        return before != self.known_causes[node]


def _lack_of_room(head: Side) -> Pool:
    """Why a belt stands. Inside a knot only words that bind are kept, so there it is the tightest limit ahead."""
    if all(port.heard != INF for port in head.ports):
        return Pool([(1.0, port.far) for port in head.ports])
    ahead = [port.far.side for port in head.ports]
    seen = {head, *ahead}
    for side in ahead:  # grows meanwhile
        onward = [port.far.side for port in side.ports] if side.outgoing else [] if side.free else [side.feeder]
        for other in onward:
            if other not in seen:
                seen.add(other)
                ahead.append(other)
    rooms = {side: side.limit if side.ports else 0.0 for side in ahead if side.unit is not head.unit}
    least = min(rooms.values(), default=INF)
    return Pool([(1.0, side) for side, room in rooms.items() if room == least != INF])
