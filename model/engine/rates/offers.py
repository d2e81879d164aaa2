"""Solves a region by passing offers and room through it until they agree. The answer is left in its ports."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from flowyard.model.engine.rates.motion import NOISE, Motion, is_steady
from flowyard.model.engine.rates.network import Port, Side

LAP: Final = 6  # sweeps
SPELL: Final = 150  # updates for each side
SPELLS: Final = 4
LAST_BIT: Final = 4e-16


@final
class Exchange:
    """From no offers and unlimited room, offers only grow and room only shrinks, so splits win.

    Branches that are tied together break that rule, and may swing to and fro until they are damped.
    A deep knot takes many sweeps in which little moves, so a sweep costs only what is due in it.
    """

    def __init__(self, sweep: list[Side]) -> None:
        self.sweep = sweep
        self.due: Final = vec[i64]([0] * (len(sweep) // 32 + 1))  # a bit for each side
        self.updates = 0
        self.spell = 0  # none while it settles quickly, as most do
        self.tolerance = LAST_BIT
        self.motions: dict[Port, Motion] = {}
        self.moving: list[Motion] = []
        self.laps = 0.0  # that the last leap skipped
        self.limits: dict[Side, float] = {}  # as they were before they were clamped
        for place, side in enumerate(sweep):
            side.place = place
            self._wake(side)
            for port in side.ports:
                if port.link.knotted:
                    port.heard = port.link.ceiling if side.outgoing else 0.0

    def settle(self) -> bool:
        """Returns whether offers and room came to agree."""
        return self._sweep(4 * LAP) or any(self._next_spell() for _ in range(SPELLS))

    def clamp(self) -> bool:
        """After that has failed, ends the swinging: tied branches may fall but never rise again.

        Returns whether this gave rates that keep every limit. Some of them may idle.
        """
        self.limits = {side: side.limit for side in self.sweep if side.tied}
        is_settled = bool(self.limits) and self._next_spell()
        for side, limit in self.limits.items():
            side.limit = limit
        return is_settled

    def _next_spell(self) -> bool:
        self.spell += 1
        self.tolerance = NOISE  # rounding could go round a loop for ever
        for motion in self.motions.values():
            motion.pace = 1.0
        while self.updates < self.spell * SPELL * len(self.sweep):
            if self._sweep(LAP) and self.laps == 0.0:
                return True
            self._leap()
        return False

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

    def _leap(self) -> None:
        """Branches that rejoin may hand a tiny surplus back and forth a million times. This leaps along such a drift.

        A leap stands only if the same drift goes on after it, so it never passes the first answer on the way.
        """
        goes_on = is_steady(self.moving)
        if goes_on or self.laps == 0.0:
            self.moving = [motion for motion in self.moving if motion.end_lap()]
            if not goes_on:
                return
        self.laps = max(1.0, 4.0 * self.laps) if goes_on else self.laps // 8.0
        for motion in self.moving:
            self._tell(motion.port, motion.leap(self.laps))
            self._wake(motion.port.far.side)

    def _update(self, side: Side) -> None:
        self.updates += 1
        if side.tied and self.limits and side.available() < side.limit:
            side.limit = side.available()
            self._wake(side.feeder)
        side.spread()
        for port in side.ports:
            said, heard = port.said, port.far.heard
            if port.link.knotted and said != heard and abs(said - heard) > min(said, heard) * self.tolerance:
                self._tell(port.far, self._follow(port) if self.spell else said)

    def _follow(self, speaker: Port) -> float:
        """Returns what the far end is to hear."""
        port, side = speaker.far, speaker.side
        motion = self.motions.get(port)
        if motion is None:
            motion = self.motions[port] = Motion(port)
        if motion.begin():
            self.moving.append(motion)
        speaker.said = motion.unless_vanished(speaker.said)
        # Damping everything would only slow a swing down. It dies out if one kind of side lags behind the rest.
        lags = side.tied if self.spell % 2 else side.has_branches and not side.outgoing
        heard = motion.damp(speaker.said, self.laps == 0.0) if lags and not self.limits else speaker.said
        if heard != speaker.said and heard != port.heard:
            self._wake(side)
        return heard

    def _tell(self, port: Port, heard: float) -> None:
        if heard != port.heard:
            port.heard = heard
            side = port.side
            if side.has_branches:
                self._wake(side)
            for other in side.dependents:
                if not other.free:
                    self._wake(other)

    def _wake(self, side: Side) -> None:
        self.due[side.place >> 5] |= 1 << (side.place & 31)
