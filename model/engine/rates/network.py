"""The network as the solver sees it: sides, joined by links.

A side is the inlet or the outlet of something, with a port for each of its links. Each port tells
the far end of its link the most that it would pass: an offer goes downstream and room goes upstream.
A link carries the smaller of the two.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from librt.strings import BytesWriter, write_f64_le
from mypy_extensions import i64

from flowyard.model.engine.mix import FIRST_MATERIAL, Amounts, Mix

if TYPE_CHECKING:
    from flowyard.model.engine.rates.region import Region
    from flowyard.model.engine.units.unit import Unit

INF: Final = float("inf")
ENDLESS: Final = 1e30  # a rate above this has no real limit
ROUNDING: Final = 1e-13  # what is left of a rate, as a part of it, when nothing is
CLOSE: Final = 1e-11  # rates that differ by this part count as equal
NO_RECOVERY: Final = Amounts()


@final
class Port:
    def __init__(self) -> None:
        self.said = 0.0
        self.heard = 0.0
        self.rank = 1.0
        self.weight = 1.0  # as the solver uses it
        self.fraction = 1.0  # as the user gave it
        self.recovery = NO_RECOVERY
        self.number = 0  # breaks ties between peers
        self.ahead = 0.0  # scratch: what the peers before it take
        self.behind = 0.0  # scratch: its weight and that of the peers after it
        self.side: Side
        self.far: Port
        self.link: Link

    def level(self) -> float:
        return self.heard / self.weight

    def binds(self) -> bool:
        """Whether this end, rather than only the far one, holds the link to its rate."""
        return self.said <= self.heard + self.heard * CLOSE


@final
class Link:
    """Carries material from an outlet to an inlet, and keeps count of it."""

    def __init__(self) -> None:
        self.tail = Port()
        self.head = Port()
        self.rate = 0.0
        self.mix = FIRST_MATERIAL
        self.open = True
        self.ceiling = INF
        self.knotted = False  # lies on a loop, or on one of several branches that rejoin
        self.touched = False
        # Scratch, for solving a region.
        self.bound = INF  # the most that it may carry
        self.trial = 0.0
        self.held = False  # cannot rise from its trial rate
        self.column = 0  # its variable in a linear program
        # Its account.
        self.channel = -1  # its number in the trace
        self.booked_rate = 0.0
        self.booked_mix = FIRST_MATERIAL
        self.since = 0.0
        self.sum = 0.0  # moved in the booked mix, up to `since`
        self.sum_error = 0.0
        self.earlier = Amounts()  # moved in other mixes
        self.tail.far, self.head.far = self.head, self.tail
        self.tail.link = self.head.link = self

    def book(self, now: float) -> None:
        """Counts what has moved at the old rate and mix, and takes on the new ones."""
        moved = self.booked_rate * (now - self.since) - self.sum_error
        total = self.sum + moved
        self.sum_error = (total - self.sum) - moved  # Kahan's sum: a run may have 1e8 terms
        self.sum = total
        self.since = now
        self.booked_rate = self.rate
        if self.mix is not self.booked_mix:
            self.earlier.add(self.booked_mix, total)
            self.booked_mix = self.mix
            self.sum = self.sum_error = 0.0

    def restart_count(self, now: float) -> None:
        self.since = now
        self.sum = self.sum_error = 0.0
        self.earlier = Amounts()

    def add_moved(self, into: Amounts, now: float) -> None:
        into.add_all(self.earlier)
        into.add(self.booked_mix, self.sum + self.booked_rate * (now - self.since))


@final
class Side:
    """Its links carry at most `limit` in all and, unless it is `free`, at most `gain` times its feeder's.

    A valve's two sides feed each other. A store's inlet is free unless it is full, and its outlet
    unless it is empty. The arrival points of a belt all depend on its head.
    """

    def __init__(self, unit: Unit, outgoing: bool) -> None:
        self.unit = unit
        self.outgoing = outgoing
        self.ports: list[Port] = []  # by rank
        self.pecking_order: list[Port] = []  # by rank too, but peers are sorted anew as they share
        self.has_branches = False
        self.limit = INF
        self.limit_key = ""  # the property from which the limit comes
        self.gain = 1.0
        self.free = False
        self.policy = "priority"
        self.tied = False  # its ports keep their weights' ratio exactly
        self.separates = False  # and those weights follow the mix
        self.mix: Mix | None = None  # what an outlet gives, unless it passes on what it gets
        self.signature = b""  # of its ports' settings
        self.order = 0  # upstream sides come first
        self.knotted = False
        self.region: Region | None = None
        self.queued = False
        self.reached = False  # scratch, for searches
        self.place: i64 = 0  # scratch, for solving a region
        self.dependents: list[Side] = []
        self.feeder = self
        self.hub = self  # the outlet of whatever it is a side of

    def fed_by(self, feeder: Side) -> None:
        self.feeder = feeder
        feeder.dependents.append(self)

    def set_policy(self, policy: str) -> None:
        self.policy = policy
        self.separates = policy == "separate"
        self.tied = self.separates or policy == "proportional"

    def attach(self, port: Port) -> None:
        port.side = self
        port.number = len(self.ports)
        self.ports.append(port)

    def arrange(self) -> None:
        """Takes note of changed ranks, weights and ceilings."""
        self.has_branches = len(self.ports) > 1
        if self.has_branches:
            self.ports.sort(key=_precedence)
            self.pecking_order = list(self.ports)
        writer = BytesWriter()
        for port in self.ports:
            if self.has_branches or port.link.ceiling != INF:
                write_f64_le(writer, port.rank + port.number * 1e-9)
                write_f64_le(writer, port.weight)
                write_f64_le(writer, port.link.ceiling)
        self.signature = writer.getvalue()

    def describe(self, writer: BytesWriter) -> None:
        """Writes down all of its settings that bear on rates."""
        write_f64_le(writer, self.limit)
        write_f64_le(writer, -1.0 - self.order if self.free else self.gain)
        writer.write(self.signature)

    def rate(self) -> float:
        rate = 0.0
        for port in self.ports:
            rate += port.link.rate
        return rate

    def at_limit(self) -> bool:
        return self.rate() >= self.limit * (1.0 - CLOSE)

    def available(self) -> float:
        """The most that its links could carry in all, by what it has heard."""
        ports = self.ports
        if self.tied and ports:
            most = INF
            for port in ports:
                if port.weight > 0.0:
                    most = min(most, port.level())
        else:
            most = 0.0
            for port in ports:
                most += port.heard
        return min(most, self.limit)

    def total(self) -> float:
        """The most that it could pass, if its own links set no limit."""
        return self.limit if self.free else min(self.limit, self.gain * self.feeder.available())

    def spread(self) -> None:
        """Works out, for each port, what it would get if it alone took all that it could."""
        ports = self.ports
        total = self.total()
        if len(ports) == 1:
            port = ports[0]
            port.said = min(total, port.link.ceiling)
            return
        if self.tied:
            _spread_tied(ports, total)
        elif total == INF:
            for port in ports:
                port.said = INF
        elif ports:
            _spread_ranked(self.pecking_order, total)
        for port in ports:
            port.said = min(port.said, port.link.ceiling)


def join(outlet: Side, inlet: Side, link: Link) -> Link:
    outlet.attach(link.tail)
    inlet.attach(link.head)
    return link


def _precedence(port: Port) -> tuple[float, int]:
    return port.rank, port.number


def _spread_tied(ports: list[Port], total: float) -> None:
    lowest = second = total
    for port in ports:
        if port.weight > 0.0:
            level = port.level()
            second = min(second, max(level, lowest))
            lowest = min(lowest, level)
    for port in ports:
        port.said = port.weight * (second if port.level() == lowest else lowest) if port.weight > 0.0 else 0.0


def _spread_ranked(ports: list[Port], total: float) -> None:
    left = total
    start = 0
    while start < len(ports):
        port = ports[start]
        taken = port.heard
        end = start + 1
        while end < len(ports) and ports[end].rank == port.rank:
            end += 1
        if end == start + 1:
            port.said = left
        else:
            taken = _share(ports, start, end, left)
        left = left - taken if left - taken > total * ROUNDING else 0.0
        start = end


def _share(ports: list[Port], start: int, end: int, left: float) -> float:
    """Shares `left` among peers by weight, and returns what they could take in all."""
    _sort_by_level(ports, start, end)
    ahead = behind = 0.0
    for place in range(start, end):
        ports[place].ahead = ahead
        ahead += ports[place].heard
        port = ports[end - 1 - place + start]
        behind += port.weight
        port.behind = behind
    for place in range(start, end):
        ports[place].said = _claim(ports, place, start, end, left)
    return ahead


def _sort_by_level(ports: list[Port], start: int, end: int) -> None:
    """By insertion, for as long as they prove to be nearly in order from last time."""
    moves = 0
    for place in range(start + 1, end):
        if moves > 8 * (end - start):
            ports[start:end] = sorted(ports[start:end], key=_standing)
            return
        port = ports[place]
        level = port.level()
        while place > start:
            before = ports[place - 1]
            if before.level() < level or (before.level() == level and before.number < port.number):
                break
            ports[place] = before
            place -= 1
            moves += 1
        ports[place] = port


def _standing(port: Port) -> tuple[float, int]:
    return port.level(), port.number


def _claim(ports: list[Port], claimant: int, start: int, end: int, left: float) -> float:
    """Finds the first peer that cannot have all that it could take. It and those after it share the rest."""
    own = ports[claimant]
    low, high = start, end
    while low < high:
        middle = (low + high) >> 1
        peer = ports[middle]
        extra = own.weight * peer.level() - own.heard if middle > claimant and own.heard != INF else 0.0
        if peer.ahead + peer.behind * peer.level() + extra >= left:
            high = middle
        else:
            low = middle + 1
    if low <= claimant:
        return own.weight * (left - ports[low].ahead) / ports[low].behind
    taken = ports[low - 1].ahead + ports[low - 1].heard - own.heard
    weight = own.weight + (ports[low].behind if low < end else 0.0)
    return own.weight * (left - taken) / weight
