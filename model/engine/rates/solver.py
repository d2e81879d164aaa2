"""Brings the rates up to date, at the cost of what has changed.

Outside knots, offers and room spread from a change until they make no difference. A knot is solved
a region at a time, and takes part in that exchange through its border.
"""

from typing import Final, final

from librt.strings import BytesWriter, write_i32_le

from flowyard.model.engine.rates.knots import order_and_knot
from flowyard.model.engine.rates.network import CLOSE, INF, Link, Port, Side
from flowyard.model.engine.rates.region import Answer, Region, coupled

MEMORY_BYTES: Final = 64_000_000


@final
class Memory:
    """Regions and their answers. Forgetting them never changes a result."""

    def __init__(self) -> None:
        self.regions: dict[bytes, Region] = {}
        self.answers: dict[Region, dict[bytes, Answer]] = {}
        self.size = 0

    def region(self, start: Side) -> Region:
        sides = coupled([start], knotted_only=True)
        found = _key(sides)
        region = self.regions.get(found)
        if region is None:  # at least, it has not been found from this side before
            sides.sort(key=_order)
            self._spend(64 * len(sides) + 500)
            region = self.regions.get(_key(sides)) or Region(sides)
            self.regions[found] = self.regions[_key(sides)] = region
        return region

    def answer(self, region: Region) -> Answer:
        state = region.state()
        answers = self.answers.get(region)
        answer = None if answers is None else answers.get(state)
        if answer is None:
            answer = region.solve()
            self._spend(2 * len(state) + 200)
            self.answers.setdefault(region, {})[state] = answer
        return answer

    def forget(self) -> None:
        self.regions.clear()
        self.answers.clear()
        self.size = 0

    def _spend(self, size: int) -> None:
        if self.size > MEMORY_BYTES:
            self.forget()
        self.size += size


@final
class Solver:
    def __init__(self) -> None:
        self.sides: list[Side] = []
        self.stale: list[Side] = []
        self.stale_knots: list[Side] = []
        self.touched: list[Link] = []  # whose rate, or the reason for it, may have changed
        self.memory = Memory()

    def start(self, sides: list[Side]) -> None:
        """Takes on a newly wired network."""
        order_and_knot(sides)
        self.memory.forget()
        self.sides = sides
        for link in self.touched:
            link.touched = False
        self.stale, self.stale_knots, self.touched = [], [], []
        for side in sides:
            side.queued = False
            for port in side.ports:
                port.said = 0.0 if side.outgoing else INF
                port.heard = INF if side.outgoing else 0.0
                port.link.rate = 0.0
                self.touch(port.link)
        # Offers go down and then room goes up, so that a long line settles in two passes.
        for side in [side for side in sides if side.outgoing] + [side for side in reversed(sides) if not side.outgoing]:
            self._queue(side)

    def is_stale(self) -> bool:
        return len(self.stale) > 0 or len(self.stale_knots) > 0

    def changed(self, side: Side) -> None:
        """Takes note of a new limit, gain or arrangement of a side."""
        self._queue(side)
        for other in side.dependents:
            if not other.free:
                self._queue(other)

    def set_limit(self, side: Side, limit: float) -> None:
        if limit != side.limit:
            side.limit = limit
            self.changed(side)

    def set_gain(self, side: Side, gain: float) -> None:
        if gain != side.gain:
            side.gain = gain
            self._queue(side)

    def set_free(self, side: Side, free: bool) -> None:
        if free != side.free:
            side.free = free
            if side.knotted:
                _dissolve(side)
                _dissolve(side.feeder)
                self._queue(side.feeder)
            self._queue(side)

    def set_ceiling(self, link: Link, ceiling: float) -> None:
        if ceiling != link.ceiling:
            link.ceiling = ceiling
            for port in (link.tail, link.head):
                port.side.arrange()
                self.changed(port.side)

    def neighbourhood(self) -> list[Side]:
        """Every side that the changes not yet relaxed could reach."""
        return coupled(self.stale + self.stale_knots, knotted_only=False)

    def touch(self, link: Link) -> None:
        if not link.touched:
            link.touched = True
            self.touched.append(link)

    def relax(self) -> None:
        patience = 20 * len(self.sides) + 100
        next_knot = 0
        self._exchange()
        while next_knot < len(self.stale_knots):
            side = self.stale_knots[next_knot]
            next_knot += 1
            if side.queued:
                self._solve_region(side)
                self._exchange()
                patience -= 1
                if patience == 0:
                    self._entangle()
        if next_knot:
            self.stale_knots.clear()

    def _exchange(self) -> None:
        stale = self.stale
        if not stale:
            return
        for side in stale:  # grows meanwhile
            side.queued = False
            side.spread()
            for port in side.ports:
                if port.said != port.far.heard:
                    self._tell(port)
        stale.clear()

    def _tell(self, port: Port) -> None:
        far = port.far
        far.heard = port.said
        link = port.link
        link.rate = min(port.said, port.heard)
        self.touch(link)
        side = far.side
        if side.knotted:
            if not far.said < far.heard * (1.0 - CLOSE):  # a limit that did not bind, and still does not
                self._queue(side)
            return
        if side.has_branches:
            self._queue(side)
        for other in side.dependents:
            if not other.free:
                self._queue(other)

    def _queue(self, side: Side) -> None:
        if not side.queued:
            side.queued = True
            if side.knotted:
                self.stale_knots.append(side)
            else:
                self.stale.append(side)

    def _solve_region(self, start: Side) -> None:
        region = start.region
        if region is None:
            region = self.memory.region(start)
        for side in region.sides:
            side.region = region
            side.queued = False
        answer = self.memory.answer(region)
        region.method = answer.method
        for place, port in enumerate(region.ports):
            said = answer.said[place]
            port.said = said
            if said != port.far.heard:
                link = port.link
                if link.knotted:
                    port.far.heard = said
                    link.rate = min(said, port.heard)
                    self.touch(link)
                else:
                    self._tell(port)

    def _entangle(self) -> None:
        """Knots that keep changing each other's minds are solved as one from here on."""
        self.memory.forget()
        for side in self.sides:
            side.knotted, side.region, side.queued = True, None, False
            for port in side.ports:
                port.link.knotted = True
            self._queue(side)


def _key(sides: list[Side]) -> bytes:
    writer = BytesWriter()
    for side in sides:
        write_i32_le(writer, side.order)
    return writer.getvalue()


def _order(side: Side) -> int:
    return side.order


def _dissolve(member: Side) -> None:
    region = member.region
    if region is not None:
        for side in region.sides:
            side.region = None
