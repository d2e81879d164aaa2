"""What each word of the solver follows from, found by retracing `Side.spread`.

A cause is a Side, whose own limit binds or which has no links at all; a Link that is closed or held to a
ceiling; a Port, whose word has causes in turn; or a Pool of causes. Its weight says how much the word moves
with it, so that causes which cancel, as they do where branches rejoin, can be left out. Bounds that tie
share one weight.
"""

from __future__ import annotations

from typing import Final, final

from flowyard.model.engine.rates.network import CLOSE, INF, Link, Port, Side


@final
class Pool:
    """Causes that many words have in common."""

    def __init__(self, causes: list[tuple[float, Side | Link | Port | Pool]]) -> None:
        self.causes = causes


Limit = Side | Link
Node = Port | Pool
Causes = list[tuple[float, Side | Link | Port | Pool]]
SAME: Final = 1.0 + CLOSE
FAINT: Final = 1e-60  # the weight of a cause that explains a word of nothing, though no small change would move it


@final
class Retracer:
    """Holds for one instant. A side's branches share their pools, so that a wide fan costs its width."""

    def __init__(self) -> None:
        self.shares: dict[Side, dict[float, Pool]] = {}  # by rank

    def causes(self, port: Port) -> Causes:
        side = port.side
        if port.said == INF:
            return []
        if len(side.ports) == 1:
            causes = _total(side)
        else:
            if side not in self.shares:
                self.shares[side] = _tied(side) if side.tied else _ranked(side)
            causes = [(port.weight, self.shares[side].get(0.0 if side.tied else port.rank) or Pool([]))]
        if reaches(port.link.ceiling, port.said):  # a part of what it would give, while an inching belt moves
            return [(1.0, port.link), *(causes if side.outgoing else [])]
        return causes


def sole_cause(port: Port) -> Port | Side | None:
    """The quick way through the usual case: a word that is passed on as it is heard, or one limit."""
    side = port.side
    if len(side.ports) != 1 or port.link.ceiling != INF or side.unit.waits_for_room():
        return None
    if side.free or side.gain == side.limit == 0.0:  # such as an arrival point under a full belt
        return side
    feeder = side.feeder
    if len(feeder.ports) != 1:
        return None
    heard = feeder.ports[0]
    own, behind, passed = side.limit, side.gain * feeder.limit, side.gain * heard.heard
    if passed * SAME < min(own, behind):
        return None if is_arrival_point(side) else heard.far
    if own * SAME < min(passed, behind):
        return side
    return feeder if behind * SAME < min(own, passed) else None


def is_arrival_point(side: Side) -> bool:
    """Its gain is a limit too: the height to which it may load a belt that is slowed."""
    return side.feeder.feeder is not side and not side.free


def is_faint(weight: float) -> bool:
    return abs(weight) < FAINT * 1e30


def reaches(bound: float, value: float) -> bool:
    return bound != INF and bound <= value * SAME


def _tied(side: Side) -> dict[float, Pool]:
    """Branches that keep their fractions all follow the tightest of them."""
    level = min(side.total(), side.available())
    bounds = _tightest(side, level)
    if reaches(side.total(), level):
        bounds.append(_total(side))
    return {0.0: Pool(_shared(bounds))}


def _ranked(side: Side) -> dict[float, Pool]:
    """For each rank, what its hungry branches share: the total, less what the sated ones take."""
    total, supply = side.total(), Pool(_total(side))
    ranks: dict[float, list[Port]] = {}
    hungry = min([port.rank for port in side.ports if port.binds()] + [INF])
    for port in side.ports:
        goes_first = port.rank > hungry and port.link.rate > 0.0 and not port.binds()  # as a tied return does
        ranks.setdefault(hungry if goes_first else port.rank, []).append(port)
    pools: dict[float, Pool] = {}
    left, taken = supply, 0.0
    for rank, peers in ranks.items():
        if taken > total * SAME or not total:  # nothing is left, whatever small change the others make
            pools[rank] = Pool([(FAINT, supply)]) if total else supply
            continue
        sated = [port for port in peers if not port.binds()]
        weight = sum([port.weight for port in peers if port.binds()]) or 1.0
        pools[rank] = Pool([(1.0 / weight, left), *[(-1.0 / weight, port.far) for port in sated]])
        left = Pool([(1.0, left), *[(-1.0, port.far) for port in peers]])
        taken += sum([port.heard for port in peers])
    return pools


def _total(side: Side) -> Causes:
    """Retraces `Side.total` and `Side.available`."""
    total, feeder, gain = side.total(), side.feeder, side.gain
    bounds: list[Causes] = [[(1.0, side)]] if reaches(side.limit, total) else []
    if not side.free and gain > 0.0 and reaches(gain * feeder.available(), total):
        available = feeder.available()
        if reaches(feeder.limit, available) or not feeder.ports:
            bounds.append([(gain, feeder)])
        if feeder.tied:
            bounds += [[(gain * weight, cause)] for bound in _tightest(feeder, available) for weight, cause in bound]
        elif feeder.ports and reaches(sum([port.heard for port in feeder.ports]), available):
            bounds.append([(gain, port.far) for port in feeder.ports])
        if is_arrival_point(side) and total > 0.0 and not reaches(side.limit, total):
            return [*_shared(bounds), (1.0, side)]
    return _shared(bounds)


def _tightest(side: Side, level: float) -> list[Causes]:
    return [
        [(1.0 / port.weight, port.far)] for port in side.ports if port.weight > 0.0 and reaches(port.level(), level)
    ]


def _shared(bounds: list[Causes]) -> Causes:
    return bounds[0] if len(bounds) == 1 else [(part / len(bounds), cause) for each in bounds for part, cause in each]
