"""Carries mixes down the network, from stores, belts and sources through all that stores nothing."""

from typing import Final, final

from librt.vecs import vec

from flowyard.model.engine.mix import Amounts, Materials, Mix
from flowyard.model.engine.rates.network import ENDLESS, ROUNDING, Port, Side
from flowyard.model.engine.rates.simplex import Program, Terms
from flowyard.model.engine.rates.solver import Solver

LOOP_VISITS: Final = 6  # an outlet that changes this often at one instant is taken to lie on a loop


def arriving(inlet: Side, fallback: Mix) -> Mix:
    """The blend that comes into an inlet."""
    mix, several = fallback, False
    count = 0
    for port in inlet.ports:
        link = port.link
        if link.rate > 0.0:
            several = several or (count > 0 and link.mix is not mix)
            mix = link.mix
            count += 1
    if not several:
        return mix
    amounts = Amounts()
    for port in inlet.ports:
        amounts.add(port.link.mix, min(port.link.rate, ENDLESS))
    return amounts.mix(fallback)


@final
class Blender:
    def __init__(self, solver: Solver, materials: Materials) -> None:
        self.solver = solver
        self.materials = materials
        self.stale: list[Side] = []
        self.has_separators = False

    def is_needed(self) -> bool:
        return len(self.materials.names) > 1 or self.has_separators

    def give(self, outlet: Side, mix: Mix | None) -> None:
        """Sets what an outlet gives. None passes on what it gets."""
        if mix is not outlet.mix:
            outlet.mix = mix
            if self.is_needed():
                self.stale.append(outlet)

    def blend(self, damping: float) -> None:
        """Updates the mixes after the rates. A separator whose feed has changed leaves the solver stale."""
        stale = self.stale
        for link in self.solver.touched:
            if link.head.side.hub.mix is None:
                stale.append(link.head.side.hub)
        passes: dict[Side, int] = {}
        previous: Side | None = None
        waiting: dict[Side, int] | None = None  # solved loops, whose rates must catch up before they are blended again
        for outlet in stale:  # grows meanwhile
            if outlet is previous or not outlet.ports or (waiting is not None and outlet in waiting):
                continue
            previous = outlet
            if outlet.knotted and outlet.mix is None:
                passes[outlet] = passes.get(outlet, 0) + 1
                if passes[outlet] == LOOP_VISITS + len(outlet.feeder.ports):
                    loop = self._solve_loop(outlet, damping)
                    if self.solver.is_stale():
                        waiting = loop if waiting is None else waiting | loop
                        continue
            if self._pass_on(outlet, outlet.mix or self._fed(outlet), damping):
                previous = None
        stale.clear()
        if waiting is not None:
            stale.extend(waiting)

    def _fed(self, outlet: Side) -> Mix:
        inlet = outlet.feeder
        mix = outlet.ports[0].link.mix
        if self.has_separators and inlet.rate() == 0.0:
            # Whether a separator is blocked depends on what would come, so that must be known while nothing does.
            amounts = Amounts()
            feeds = [port for port in inlet.ports if not _only_returns(port)]
            offering = [port for port in feeds if port.heard > 0.0] or feeds
            for port in offering:
                if inlet.tied or port.rank == offering[0].rank:
                    amounts.add(port.link.mix, port.weight)
            return amounts.mix(mix)
        return arriving(inlet, mix)

    def _pass_on(self, outlet: Side, mix: Mix, damping: float) -> bool:
        changed = False
        for port in outlet.ports:
            link = port.link
            carried = _recovered(port, mix) if outlet.separates else mix
            if not carried.alike(link.mix):
                link.mix = carried
                self.solver.touch(link)
                changed = True
                if port.far.side.hub.mix is None:
                    self.stale.append(port.far.side.hub)
        if outlet.separates:
            self._weigh(outlet, mix, damping)
        return changed

    def _weigh(self, outlet: Side, mix: Mix, damping: float) -> None:
        parts = [_recover(port, mix).total() for port in outlet.ports]
        total = sum(parts)
        # A material that no branch recovers is let through, to be reported once it really arrives.
        weights = [part / total if total > 0.0 else 1.0 / len(parts) for part in parts]
        moved = False
        for port, weight in zip(outlet.ports, weights, strict=True):
            moved = moved or abs(weight - port.weight) > weight * ROUNDING
        if moved:
            for port, weight in zip(outlet.ports, weights, strict=True):
                port.weight = weight + (port.weight - weight) * damping
            outlet.arrange()
            self.solver.changed(outlet)

    def _solve_loop(self, start: Side, damping: float) -> dict[Side, int]:
        """Solves the balance of all materials at once over the outlets that pass on what `start` gives."""
        outlets = [start]
        place = {start: 0}
        for outlet in outlets:
            for port in outlet.ports:
                after = port.far.side.hub
                passes_on = after.mix is None or not after.free
                if port.link.knotted and port.link.rate > 0.0 and passes_on and after not in place:
                    place[after] = len(outlets)
                    outlets.append(after)
        count = len(self.materials.names)
        program = Program(len(outlets) * count)
        for outlet in outlets:
            for material in range(count):
                _balance(program, outlet, material, place, count)
        for outlet in outlets:
            if outlet.ports and outlet.mix is None:
                flow = Amounts()
                for material in range(count):
                    flow.add_one(material, max(0.0, program.value(place[outlet] * count + material)))
                self._pass_on(outlet, flow.mix(outlet.ports[0].link.mix), damping)
        return place


def _only_returns(port: Port) -> bool:
    """Whether it closes a loop, and can bring nothing but what has come in beside it."""
    if port.far.side.order < port.side.order:
        return False
    seen = {port.side.hub}
    pending = [port.far.side]
    for outlet in pending:  # grows meanwhile
        if outlet not in seen:
            if outlet.free:
                return False
            seen.add(outlet)
            pending += [earlier.far.side for earlier in outlet.feeder.ports]
    return True


def _balance(program: Program, outlet: Side, material: int, place: dict[Side, int], count: int) -> None:
    """What an outlet gives of a material: what it gets of that or, if it converts, a part of all that it gets."""
    made = outlet.mix
    fresh = 0.0
    returned: Terms = {}
    for port in outlet.feeder.ports:
        link = port.link
        if link.rate > 0.0:
            before = link.tail.side
            kept = outlet.rate() / outlet.feeder.rate() * (1.0 if made is None else made.share(material))
            for taken in [material] if made is None else list(range(count)):
                if before in place:
                    part = link.tail.recovery.of(taken) if before.separates else link.rate / before.rate()
                    variable = place[before] * count + taken
                    returned[variable] = returned.get(variable, 0.0) + part * kept
                else:
                    fresh += link.rate * link.mix.share(taken) * kept
    program.define(place[outlet] * count + material, returned, fresh)


def _recover(port: Port, mix: Mix) -> Amounts:
    amounts = Amounts()
    amounts.amounts = vec[float]([mix.shares[k] * port.recovery.of(k) for k in range(len(mix.shares))])
    return amounts


def _recovered(port: Port, mix: Mix) -> Mix:
    return _recover(port, mix).mix(mix)
