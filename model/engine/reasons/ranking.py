"""Keeps count, during a run, of how long each element holds back each end of the plant."""

from __future__ import annotations

from typing import final

from flowyard.model.engine.plant import Listener, Plant
from flowyard.model.engine.rates.network import CLOSE, Link, Port, Side
from flowyard.model.engine.rates.region import Region
from flowyard.model.engine.reasons.culprits import Culprits
from flowyard.model.engine.reasons.precedents import Precedents
from flowyard.model.engine.reasons.reasons import Reasons
from flowyard.model.engine.reasons.retracing import Limit, Node, Pool, sole_cause
from flowyard.model.engine.units.batch import FILLING, Vessel
from flowyard.model.engine.units.belt import Belt
from flowyard.model.engine.units.holder import Holder
from flowyard.model.engine.units.unit import DOWN, Unit, Watcher


@final
class Blame:
    """The time for which one element, or a closed connection, was among the limits."""

    def __init__(self, channel: int) -> None:
        self.channel = channel
        self.time = 0.0
        self.down = 0.0
        self.alone = 0.0
        self.since = 0.0
        self.is_down = False
        self.charges = 0  # how many branches name it now

    def book(self, now: float) -> None:
        if self.charges:
            self.time += now - self.since
            if self.is_down:
                self.down += now - self.since
        self.since = now


@final
class Ranking(Listener):
    """It takes over the counts of an `earlier` one, which has followed the same run to the same time."""

    def __init__(self, plant: Plant, earlier: Ranking | None = None) -> None:
        self.plant = plant
        self.ledgers: dict[Unit, Ledger] = {}
        self.stale: list[Branch] = []
        self.sides: list[Side] = []  # the solver's, which are new after each rewiring
        self.precedents = Precedents()
        # For the present instant.
        self.culprits: Culprits | None = None
        self.watched: dict[Node | Region, Branch] = {}  # by the first branch that came to it
        plant.listeners.append(self)
        if earlier is not None:
            units = {unit.channel: unit for unit in [*plant.retired, *plant.units.values()]}
            for ledger in earlier.ledgers.values():
                unit = units[ledger.unit.channel]
                self.ledgers[unit] = ledger.copy_for(self, unit)
        if not plant.is_open:
            self.settled()

    def settled(self) -> None:
        if self.plant.solver.sides is not self.sides:
            self._find_ends()
        if self.stale:
            for branch in self.stale:  # grows meanwhile
                branch.alert_followers()
            for branch in self.stale:  # and again
                branch.review()
            self.stale.clear()
            if self.culprits is not None:
                self.culprits, self.watched = None, {}

    def restart(self) -> None:
        for ledger in self.ledgers.values():
            ledger.began = ledger.since = self.plant.clock.now
            for blame in ledger.blames.values():
                blame.time, blame.down, blame.alone, blame.since = 0.0, 0.0, 0.0, ledger.began

    def present_culprits(self) -> Culprits:
        if self.culprits is None:
            self.culprits = Culprits(Reasons(self.precedents.notebook))
        return self.culprits

    def _find_ends(self) -> None:
        self.sides = self.plant.solver.sides
        self.precedents.verdicts.clear()  # a checkpoint may hold on to them
        self.precedents = Precedents()
        before, self.ledgers = self.ledgers, {}
        for ledger in before.values():
            ledger.drop(ledger.branches[ledger.unit])
        for unit in self.plant.units.values():
            if unit.intake and not unit.output and (isinstance(unit, Holder) or not unit.element.outlets):
                ledger = self.ledgers[unit] = before[unit] if unit in before else Ledger(self, unit)
                ledger.grow(unit)


@final
class Ledger:
    """The account of one sink, or of a store that leads nowhere."""

    def __init__(self, ranking: Ranking, unit: Unit) -> None:
        self.ranking = ranking
        self.unit = unit
        self.clock = unit.plant.clock
        self.blames: dict[int, Blame] = {}  # by channel
        self.culprits = 0
        self.channel_sum = 0  # of the culprits, which tells who it is when there is only one
        self.began = self.since = self.clock.now
        self.branches: dict[Unit, Branch] = {}
        self.refused: dict[Branch, None] = {}  # they lead to a branch that another has grown

    def times(self, blame: Blame) -> tuple[float, float, float]:
        """Up to now: all of its time, that for which it was down, and that for which it was the only limit."""
        elapsed = self.clock.now - blame.since if blame.charges else 0.0
        alone = self.clock.now - self.since if blame.charges and self.culprits == 1 else 0.0
        return blame.time + elapsed, blame.down + (elapsed if blame.is_down else 0.0), blame.alone + alone

    def copy_for(self, ranking: Ranking, unit: Unit) -> Ledger:
        copy = Ledger(ranking, unit)
        copy.began = self.began
        for channel, old in self.blames.items():
            blame = copy.blames[channel] = Blame(channel)
            blame.time, blame.down, blame.alone = self.times(old)
        copy.grow(unit)
        return copy

    def charge(self, limit: Limit) -> Blame:
        channel = limit.unit.channel if isinstance(limit, Side) else limit.channel
        blame = self.blames.get(channel)
        if blame is None:
            blame = self.blames[channel] = Blame(channel)
        self.count(blame, 1)
        blame.is_down = isinstance(limit, Side) and limit.unit.state == DOWN
        return blame

    def count(self, blame: Blame, change: int) -> None:
        now = self.clock.now
        if now > self.since and self.culprits == 1:
            self.blames[self.channel_sum].alone += now - self.since
        self.since = now
        blame.book(now)
        if blame.charges == 0 or blame.charges + change == 0:
            self.culprits += change
            self.channel_sum += change * blame.channel
        blame.charges += change

    def grow(self, unit: Unit) -> Branch:
        branch = self.branches[unit] = Branch(self, unit)
        branch.update()
        return branch

    def drop(self, first: Branch) -> None:
        dropped = [first]
        for branch in dropped:  # grows meanwhile
            dropped += branch.children
            branch.acquit()
            branch.forget_from(0)
            branch.alert_followers()
            branch.is_dropped = True
            del self.branches[branch.unit]
        for branch in self.refused:
            branch.update()
        self.refused.clear()


@final
class Branch(Watcher):
    """What limits the feed of the sink, or of a unit that passes the blame on. It watches only its present chain."""

    def __init__(self, ledger: Ledger, unit: Unit) -> None:
        super().__init__()
        self.ledger = ledger
        self.unit = unit
        self.culprits: list[Blame] = []
        self.children: list[Branch] = []
        self.limits: list[Limit] = []  # scratch
        self.chain: list[Unit] = []
        self.followers: dict[Branch, None] = {}  # their chains lead into this one, so they leave the watch to it
        self.followed = 0  # how much of the chain is known to be as it was
        self.is_stale = False
        self.is_dropped = False

    def update(self) -> None:
        if not self.is_stale:
            self.is_stale = True
            self.ledger.ranking.stale.append(self)

    def alert_followers(self) -> None:
        if self.followers:
            for follower in self.followers:
                follower.update()
            self.followers.clear()

    def review(self) -> None:
        self.is_stale = False
        if self.is_dropped:
            return
        self.followed = 0
        self._watch(self.unit)
        for link in self.unit.intake:
            if not self._follow_plain_chain(link):
                self._follow_precedent()
                break
        self.forget_from(self.followed)
        self.acquit()
        carriers: list[Unit] = []
        while self.limits:
            limit = self.limits.pop()
            if isinstance(limit, Side) and _only_passes_on(limit):
                carriers.append(limit.unit)
            else:
                self.culprits.append(self.ledger.charge(limit))
        if len(carriers) != len(self.children) or any(child.unit not in carriers for child in self.children):
            self._regrow(carriers)

    def acquit(self) -> None:
        while self.culprits:
            self.ledger.count(self.culprits.pop(), -1)

    def forget_from(self, place: int) -> None:
        while len(self.chain) > place:
            watchers = self.chain.pop().watchers
            if watchers[len(watchers) - 1] is self:
                watchers.pop()
            else:
                watchers.remove(self)

    def _regrow(self, carriers: list[Unit]) -> None:
        ledger = self.ledger
        before, self.children = self.children, []
        for child in before:
            if child.unit in carriers:
                self.children.append(child)
            else:
                ledger.drop(child)
        for unit in carriers:
            if unit not in ledger.branches:
                self.children.append(ledger.grow(unit))
            elif ledger.branches[unit] not in self.children:
                ledger.refused[self] = None

    def _follow_plain_chain(self, link: Link) -> bool:
        """Most chains lead to one limit without a fork, and are followed without making anything."""
        if link.tail.binds() == link.head.binds():
            return False
        port = link.tail if link.tail.binds() else link.head
        while port.side.region is None:
            cause = sole_cause(port)
            if cause is None:
                break
            self._watch(port.side.unit)
            if isinstance(cause, Side):
                self.limits.append(cause)
                return True
            port = cause
        return False

    def _follow_precedent(self) -> None:
        verdict = self.ledger.ranking.precedents.on(self.unit)
        if verdict is None:
            self._follow_reasons(shares_watch=True)
        elif verdict.chain:
            self.limits, self.followed = verdict.limits.copy(), 0
            for unit in verdict.chain:
                self._watch(unit)
        else:
            self._follow_reasons(shares_watch=False)
            verdict.limits, verdict.chain = self.limits.copy(), self.chain[: self.followed]

    def _follow_reasons(self, shares_watch: bool) -> None:
        culprits = self.ledger.ranking.present_culprits()
        behind = culprits.behind(self.unit.intake)
        self.limits = [limit for limit in behind if not (isinstance(limit, Side) and limit.unit.waits_for_room())]
        for link in self.unit.intake:
            self._watch(link.tail.side.unit)
        pending: list[Node] = [culprits.origins.roots(self.unit.intake)]
        seen: set[Node | Region] = set()
        for node in pending:  # grows meanwhile
            if isinstance(node, Port):
                region = node.side.region
                if region is None:
                    self._watch(node.side.unit)
                elif self._takes_on(region, seen, shares_watch):
                    for side in region.sides:
                        self._watch(side.unit)
            for _, cause in culprits.origins.causes(node):
                if isinstance(cause, Side):
                    self._watch(cause.unit)
                elif isinstance(cause, (Port, Pool)) and self._takes_on(cause, seen, shares_watch):
                    pending.append(cause)

    def _takes_on(self, part: Node | Region, seen: set[Node | Region], shares_watch: bool) -> bool:
        """Whether this is new, and no other branch watches it. Hundreds of sinks may have one chain in common."""
        if part in seen:
            return False
        seen.add(part)
        if not shares_watch:
            return True
        watched = self.ledger.ranking.watched
        leader = watched.get(part)
        if leader is None or leader is self or leader.is_dropped:
            watched[part] = self
            return True
        leader.followers[self] = None
        return False

    def _watch(self, unit: Unit) -> None:
        place, chain = self.followed, self.chain
        if place and chain[place - 1] is unit:
            return
        self.followed = place + 1
        if place == len(chain) or chain[place] is not unit:
            self.forget_from(place)
            chain.append(unit)
            unit.watchers.append(self)


def _only_passes_on(limit: Side) -> bool:
    """A belt at full speed gives what it was given, and a vessel waits to be filled: their feeds are to blame."""
    unit = limit.unit
    if not limit.outgoing or not unit.intake:
        return False
    if isinstance(unit, Belt):
        return unit.speed > 0.0 and limit.limit < unit.greatest_height() * unit.full_speed() * (1.0 - CLOSE)
    return isinstance(unit, Vessel) and unit.phase == FILLING
