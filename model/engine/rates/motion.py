"""How a word of offer or room has been moving, in a knot that is slow to settle."""

from typing import Final, final

from flowyard.model.engine.rates.network import INF, ROUNDING, Port

NOISE: Final = 1e-14
NEAR: Final = 1e-12
STEADY: Final = 1e-3
BRAKE: Final = 0.7
RECOVERY: Final = 1.05
LEAST_PACE: Final = 1e-3


@final
class Motion:
    """Follows what one port hears."""

    def __init__(self, port: Port) -> None:
        self.port = port
        self.is_moving = False
        self.safe = 0.0  # before the last leap
        self.start = 0.0  # of this lap
        self.drift = 0.0  # in the last lap that stood
        self.peak = 0.0
        self.pull = 0.0  # which way it was last asked to go
        self.pace = 1.0  # the part of the way that it goes

    def begin(self) -> bool:
        """Returns whether it was at rest."""
        if self.is_moving:
            return False
        self.safe = self.start = self.port.heard
        self.is_moving = True
        return True

    def step(self) -> float:
        return 0.0 if self.port.heard == self.start else self.port.heard - self.start

    def end_lap(self) -> bool:
        """Returns whether it has moved."""
        self.drift = self.step()
        self.safe = self.start = self.port.heard
        self.is_moving = self.drift != 0.0
        return self.is_moving

    def leap(self, laps: float) -> float:
        self.start = max(0.0, self.safe + laps * self.drift)
        return self.start

    def unless_vanished(self, said: float) -> float:
        """What shrinks by a part in each sweep would take thousands of them to reach zero."""
        if self.peak < said < INF:
            self.peak = said
        return said if said > self.peak * NOISE else 0.0

    def damp(self, said: float, may_adapt: bool) -> float:
        """Goes part of the way: less after each turn, and more while it keeps its direction."""
        heard = self.port.heard
        pull = said - heard
        if abs(pull) == INF:
            return said
        if may_adapt:
            self.pace = max(LEAST_PACE, min(1.0, self.pace * (BRAKE if pull * self.pull < 0.0 else RECOVERY)))
            self.pull = pull
        if self.pace == 1.0 or (said == 0.0 and heard < self.peak * ROUNDING):
            return said
        # Near enough, it stands still: a full step would start the swing again.
        return heard if abs(pull) < max(said, heard) * NEAR else heard + self.pace * pull


def is_steady(motions: list[Motion]) -> bool:
    """Whether this lap has gone as the last one did."""
    size = change = 0.0
    for motion in motions:
        size += abs(motion.step())
        change += abs(motion.step() - motion.drift)
    return change < size * STEADY
