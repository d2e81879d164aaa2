"""Solves a region by passing offers and room through it until they agree. The answer is left in its ports."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from flowyard.model.engine.rates.network import Port, Side

LAP: Final = 6  # sweeps
PATIENCE: Final = 800  # updates for each side
STEADY: Final = 1e-3
LAST_BIT: Final = 4e-16
Words = dict[Port, float]


@final
class Exchange:
    """From no offers and unlimited room, offers only grow and room only shrinks, so splits win.

    A deep knot takes many sweeps in which little moves, so a sweep costs only what is due in it.
    """

    def __init__(self, sweep: list[Side]) -> None:
        self.sweep = sweep
        self.due = vec[i64]([0] * (len(sweep) // 32 + 1))  # a bit for each side
        self.updates = 0
        self.may_leap = False
        self.safe: Words = {}  # what each port heard before it moved in this lap, or leapt
        for place, side in enumerate(sweep):
            side.place = place
            self._wake(side)
            for port in side.ports:
                if port.link.knotted:
                    port.heard = port.link.ceiling if side.outgoing else 0.0

    def settle(self) -> bool:
        """Returns whether offers and room came to agree."""
        return self._sweep(4 * LAP) or self._sweep_with_leaps()

    def _sweep(self, times: int) -> bool:
        for _ in range(times):
            before = self.updates
            for word in range(i64(len(self.due))):
                bit: i64 = 0
                while self.due[word] >> bit:  # grows meanwhile
                    if self.due[word] >> bit & 1:
                        self.due[word] ^= 1 << bit
                        self._update(self.sweep[32 * word + bit])
                    bit += 1
            if self.updates == before:
                return True
        return False

    def _sweep_with_leaps(self) -> bool:
        """Branches that rejoin may hand a tiny surplus back and forth a million times. This leaps along such a drift.

        A leap stands only if the same drift goes on after it, so it never passes the first answer on the way.
        """
        self.may_leap = True
        drift: Words = {}
        laps = 0.0  # that the last leap skipped
        while self.updates < len(self.sweep) * (PATIENCE + len(self.sweep)):
            if self._sweep(LAP) and laps == 0.0:
                return True
            step = {port: port.heard - _ahead(heard, laps, drift, port) for port, heard in self.safe.items()}
            is_steady = _is_steady(drift, step)
            if is_steady or laps == 0.0:
                self.safe, drift = {port: port.heard for port in step} if is_steady else {}, step
                if not is_steady:
                    continue
            laps = max(1.0, 4.0 * laps) if is_steady else laps // 8.0
            for port, heard in self.safe.items():
                self._tell(port, _ahead(heard, laps, drift, port))
                self._wake(port.far.side)
        return False

    def _update(self, side: Side) -> None:
        self.updates += 1
        side.spread()
        for port in side.ports:
            far, said = port.far, port.said
            if port.link.knotted and said != far.heard and abs(said - far.heard) > min(said, far.heard) * LAST_BIT:
                if self.may_leap and far not in self.safe:
                    self.safe[far] = far.heard
                self._tell(far, said)

    def _tell(self, port: Port, heard: float) -> None:
        port.heard = heard
        side = port.side
        if side.has_branches:
            self._wake(side)
        for other in side.dependents:
            if not other.free:
                self._wake(other)

    def _wake(self, side: Side) -> None:
        self.due[side.place >> 5] |= 1 << (side.place & 31)


def _ahead(heard: float, laps: float, drift: Words, port: Port) -> float:
    return max(0.0, heard + laps * drift.get(port, 0.0)) if laps else heard


def _is_steady(drift: Words, step: Words) -> bool:
    size = change = 0.0
    for port, moved in step.items():
        size += abs(moved)
        change += abs(moved - drift.get(port, 0.0))
    for port, moved in drift.items():
        if port not in step:
            change += abs(moved)
    return change < size * STEADY
