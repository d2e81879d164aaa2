"""The part of a knot whose rates depend on each other now: it ends at stores that are neither full nor empty."""

from typing import Final, final

from librt.strings import BytesWriter, write_f64_le
from librt.vecs import vec

from flowyard.model.engine.rates.network import CLOSE, INF, Link, Port, Side
from flowyard.model.engine.rates.offers import Exchange
from flowyard.model.engine.rates.serving import Serving
from flowyard.model.engine.rates.trials import exchange_returns_first, idles, take_trial

# How an answer was found.
AGREED: Final = 0  # by offers and room
SERVED: Final = 1  # by the general method, which leaves no trail of offers to follow
CLAMPED: Final = 2  # by that too, after they swung for ever: a small change may give quite another answer


@final
class Answer:
    """What each port of a region says: the link's rate where that end holds it, else no limit at all."""

    def __init__(self, said: vec[float], method: int) -> None:
        self.said = said
        self.method = method


@final
class Region:
    def __init__(self, sides: list[Side]) -> None:
        self.sides = sides
        self.ports = [port for side in sides for port in sorted(side.ports, key=_number)]
        self.border = [port for port in self.ports if not port.link.knotted]
        self.links = [port.link for port in self.ports if port.side.outgoing or not port.link.knotted]
        self.sweep = [side for side in sides if side.outgoing] + [side for side in reversed(sides) if not side.outgoing]
        self.returns = [link for link in self.links if link.knotted and link.tail.side.order > link.head.side.order]
        self.method = AGREED

    def state(self) -> bytes:
        """All that its answer depends on. The same few states recur, so answers are worth keeping."""
        writer = BytesWriter()
        for side in self.sides:
            side.describe(writer)
        for port in self.border:
            write_f64_le(writer, port.heard)
        return writer.getvalue()

    def solve(self) -> Answer:
        """Leaves the network as it found it."""
        before = vec[float]([0.0] * (3 * len(self.ports)))
        for place, port in enumerate(self.ports):
            before[3 * place], before[3 * place + 1], before[3 * place + 2] = port.said, port.heard, port.link.ceiling
        method = self._settle()
        while self.returns and (ghosts := self._ghosts()):
            for link in ghosts:
                link.ceiling = 0.0
            method = self._settle()
        answer = Answer(vec[float]([port.said if _holds(port) else _slack_word(port) for port in self.ports]), method)
        for place, port in enumerate(self.ports):
            port.said, port.heard, port.link.ceiling = before[3 * place], before[3 * place + 1], before[3 * place + 2]
        return answer

    def _settle(self) -> int:
        exchange = Exchange(self.sweep)
        is_settled = exchange.settle()
        if is_settled and self._is_plain():
            return AGREED
        is_clamped = not is_settled and exchange.clamp()
        has_trial = take_trial(self) and (is_settled or is_clamped)
        if is_settled and has_trial and not idles(self):
            return AGREED
        serving = Serving(self.sides, self.links)
        if exchange_returns_first(self):
            return AGREED
        self._adopt(serving.solve(from_trial=has_trial))
        return CLAMPED if is_clamped else SERVED

    def _is_plain(self) -> bool:
        """Without loops, belts and tied branches, offers and room are exact."""
        for side in self.sides:
            if side.tied or (not side.free and side.feeder.feeder is not side):
                return False
        return not self.returns

    def _adopt(self, rates: list[float]) -> None:
        """Takes the general method's rates. Each link is held by the end that is nearer to a limit."""
        for port in self.ports:
            port.said = INF
        reached = [side for side in self.sides if _is_limited(side, rates)]
        reached += [port.side for port in self.border if rates[port.link.column] >= port.heard * (1.0 - CLOSE)]
        reached = list(dict.fromkeys(reached + ([] if reached else self.sides)))
        seen = set(reached)
        for side in reached:
            neighbours = [other for other in (side.feeder, *side.dependents) if not (other.free and side.free)]
            for port in side.ports:
                if port.link.knotted and port.far.said == INF:
                    port.said = rates[port.link.column]
                    neighbours.append(port.far.side)
            for other in neighbours:
                if other not in seen and other.region is side.region:
                    seen.add(other)
                    reached.append(other)
        for port in self.ports:
            if port.link.knotted:
                port.heard = port.far.said
            else:
                port.said = rates[port.link.column]

    def _ghosts(self) -> list[Link]:
        """The links whose flow comes from no store, belt or source, but only from itself."""
        fed = [side for side in self.sides if side.outgoing and side.free]
        fed += [port.side.hub for port in self.border if not port.side.outgoing and _carries(port)]
        seen = set(fed)
        for hub in fed:
            for port in hub.ports:
                after = port.far.side.hub
                if port.link.knotted and _carries(port) and after not in seen and after.region is self:
                    seen.add(after)
                    fed.append(after)
        return [link for link in self.links if link.knotted and _carries(link.tail) and link.tail.side not in seen]


def coupled(starts: list[Side], knotted_only: bool, most: int = 1 << 40) -> list[Side]:
    """The sides that can be reached from these without passing a store that is neither full nor empty.

    The search is given up once it has found more than `most`.
    """
    sides: list[Side] = []
    for side in starts:
        _reach(side, sides)
    for side in sides:  # grows meanwhile
        if not side.free:
            _reach(side.feeder, sides)
        for other in side.dependents:
            if not other.free:
                _reach(other, sides)
        for port in side.ports:
            if len(sides) > most:
                break
            if port.link.knotted or not knotted_only:
                _reach(port.far.side, sides)
    for side in sides:
        side.reached = False
    return sides


def _reach(side: Side, sides: list[Side]) -> None:
    if not side.reached:
        side.reached = True
        sides.append(side)


def _holds(port: Port) -> bool:
    # On the border, a tie goes to the outside: if that limit eases, the region is solved again.
    return port.binds() if port.link.knotted else port.said < port.heard * (1.0 - CLOSE)


def _slack_word(port: Port) -> float:
    """The outside must still hear of a closed link, or it would send what cannot pass."""
    return INF if port.link.knotted else port.link.ceiling


def _carries(port: Port) -> bool:
    return port.said > 0.0 and port.heard > 0.0


def _is_limited(side: Side, rates: list[float]) -> bool:
    total = sum([rates[port.link.column] for port in side.ports])
    return total >= side.limit * (1.0 - CLOSE) or not side.ports or any(port.link.ceiling != INF for port in side.ports)


def _number(port: Port) -> int:
    return port.number
