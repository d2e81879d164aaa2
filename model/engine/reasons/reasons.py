"""Why a link carries what it does: the solver's offers and room, followed back to the limits behind them."""

from typing import Final, TypeVar, final

from flowyard.model.engine.rates.network import INF, Link, Port, Side
from flowyard.model.engine.rates.region import AGREED, CLAMPED, Region
from flowyard.model.engine.rates.solver import Solver
from flowyard.model.engine.reasons.nudging import NUDGE, Findings, Notebook, as_cause, experiment, reached
from flowyard.model.engine.reasons.retracing import Causes, Pool, Retracer

Limit = Side | Link
Node = Port | Pool
Key = TypeVar("Key")
MOST_LIMITS: Final = 100  # on a long line of equal machines, each would otherwise name all the others
MOST_RECOUNTED: Final = 500_000  # causes, at one instant
SMALL: Final = 60  # sides in a region that is cheap to solve many times


@final
class Weights:
    """The limits behind a word. Along a chain they are shared, and only the scale differs."""

    def __init__(self, scale: float, limits: dict[Limit, float], is_cut: bool, has_losses: bool) -> None:
        self.scale = scale
        self.limits = limits
        self.is_cut = is_cut  # some limits were left out on the way
        self.has_losses = has_losses  # and some count against, so that others should perhaps have cancelled


@final
class Reasons:
    """Holds for one instant. Asking changes nothing in the run.

    Whoever asks at every event brings a notebook, and does without experiments on large regions.
    """

    def __init__(self, solver: Solver, notebook: Notebook | None = None) -> None:
        self.solver = solver
        self.notebook = notebook
        self.retracer = Retracer()
        self.known_causes: dict[Node, Causes] = {}
        self.known_weights: dict[Node, Weights] = {}
        self.findings: dict[Region, Findings | None] = {}
        self.suspects: dict[Region, Pool] = {}
        self.recounts: dict[Node, dict[Limit, float]] = {}
        self.recounted = 0

    def limits(self, links: list[Link]) -> dict[Limit, float]:
        """The limits that set the sum of these links' rates, each with how much the sum moves with it."""
        limits = self.weights(self.roots(links))
        regions = [] if limits else [link.tail.side.region for link in links]
        return limits or self.weights(Pool([(1.0, self._suspects(each)) for each in regions if each is not None]))

    def weights(self, node: Node) -> dict[Limit, float]:
        """The limits behind a word, each with how much the word moves with it."""
        self._weigh(node)
        weights = self.known_weights[node]
        if weights.is_cut and weights.has_losses and (exact := self._recount(node)):
            return exact
        return {limit: weight * weights.scale for limit, weight in weights.limits.items()}

    def roots(self, links: list[Link]) -> Pool:
        """The words that hold these links to their rates."""
        causes: Causes = []
        movable = [link for link in links if not self._is_immovable(link)] if len(links) > 1 else links
        for link in movable or links:
            ends = [port for port in (link.tail, link.head) if port.binds()]
            for port in ends:
                causes.append((1.0 / len(ends), port))
        return Pool(causes)

    def causes(self, node: Node) -> Causes:
        """What a word follows from directly."""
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

    def _is_immovable(self, link: Link) -> bool:
        region = link.tail.side.region or link.head.side.region
        findings = None if region is None else self._findings(region)
        return findings is not None and link in findings and not findings[link]

    def _findings(self, region: Region) -> Findings | None:
        if region not in self.findings:
            self.findings[region] = self._experiment(region)
        return self.findings[region]

    def _experiment(self, region: Region) -> Findings | None:
        is_small = len(region.sides) <= SMALL
        if self.notebook is None:
            return experiment(region) if is_small or not (_is_retraceable(region) or region.method == CLAMPED) else None
        return self.notebook.look_up(region) if is_small and not _is_retraceable(region) else None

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

    def _weigh(self, root: Node) -> None:
        """Depth first. A way that comes back to itself adds nothing, so a loop that stands may be left with none."""
        entered: set[Node] = set()
        pending: list[Node] = [root]
        while pending:
            node = pending[-1]
            if node not in entered:
                entered.add(node)
                for _, cause in self.causes(node):
                    if isinstance(cause, Port | Pool) and cause not in entered and cause not in self.known_weights:
                        pending.append(cause)
                continue
            if node not in self.known_weights:
                weights = self._sum(self.causes(node))
                if not weights.limits and self._turn_to_suspects(node):
                    entered.remove(node)
                    continue
                self.known_weights[node] = weights
            pending.pop()

    def _turn_to_suspects(self, node: Node) -> bool:
        """Where a word leaves its region. Returns whether that is news."""
        if isinstance(node, Pool) or node.link.knotted or node.side.region is None:
            return False
        before = self.known_causes[node]
        self.known_causes[node] = [(1.0, self._suspects(node.side.region))]
        return before != self.known_causes[node]

    def _sum(self, causes: Causes) -> Weights:
        limits: dict[Limit, float] = {}
        is_cut = has_losses = False
        for weight, cause in causes:
            has_losses = has_losses or weight < 0.0
            if isinstance(cause, Side | Link):
                _add(limits, cause, weight)
            elif (behind := self.known_weights.get(cause)) is not None:
                is_cut, has_losses = is_cut or behind.is_cut, has_losses or behind.has_losses
                if len(causes) == 1:
                    return Weights(weight * behind.scale, behind.limits, is_cut, has_losses)
                for limit, part in behind.limits.items():
                    _add(limits, limit, weight * behind.scale * part)
        return Weights(1.0, _heaviest(limits), is_cut or len(limits) > MOST_LIMITS, has_losses)

    def _recount(self, root: Node) -> dict[Limit, float]:
        """Hands the weight down from the root, which leaves nothing out but serves for this one word only."""
        while len(causes := self.causes(root)) == 1 and causes[0][0] > 0.0 and isinstance(causes[0][1], Port | Pool):
            self.recounted += 1
            if self.recounted > MOST_RECOUNTED:
                return {}
            root = causes[0][1]
        if root not in self.recounts and self.recounted <= MOST_RECOUNTED:
            parts: dict[Node, float] = {root: 1.0}
            limits: dict[Limit, float] = {}
            for node in reversed(self._causes_first(root)):
                for weight, cause in self.causes(node):
                    self.recounted += 1
                    if isinstance(cause, Side | Link):
                        _add(limits, cause, weight * parts.get(node, 0.0))
                    else:
                        _add(parts, cause, weight * parts.get(node, 0.0))
            self.recounts[root] = _heaviest(limits)
        return self.recounts.get(root, {})

    def _causes_first(self, root: Node) -> list[Node]:
        order: dict[Node, None] = {}
        entered: set[Node] = set()
        pending = [root]
        while pending:
            node = pending[-1]
            if node in entered:
                order[pending.pop()] = None
            else:
                entered.add(node)
                pending += [
                    each for _, each in self.causes(node) if isinstance(each, Port | Pool) and each not in entered
                ]
        return list(order)


def _heaviest(limits: dict[Limit, float]) -> dict[Limit, float]:
    return dict(sorted(limits.items(), key=_lightness)[:MOST_LIMITS]) if len(limits) > MOST_LIMITS else limits


def _add(limits: dict[Key, float], limit: Key, weight: float) -> None:
    total = limits.get(limit, 0.0) + weight
    if abs(total) > abs(weight) * NUDGE * 100.0:
        limits[limit] = total
    else:
        limits.pop(limit, None)


def _lightness(item: tuple[Limit, float]) -> float:
    return -abs(item[1])


def _is_retraceable(region: Region) -> bool:
    return region.method == AGREED and region.is_plain()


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
