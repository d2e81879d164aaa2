"""What the ranking has found before. A small part of a plant keeps coming back to the same few states."""

from typing import Final, final

from librt.strings import BytesWriter, write_i32_le

from flowyard.model.engine.rates.region import coupled
from flowyard.model.engine.reasons.nudging import Notebook
from flowyard.model.engine.reasons.retracing import Limit
from flowyard.model.engine.units.unit import Unit

MOST_SIDES: Final = 120  # with more, a state seldom comes twice
MOST_BYTES: Final = 16_000_000


@final
class Verdict:
    def __init__(self) -> None:
        self.limits: list[Limit] = []
        self.chain: list[Unit] = []  # all that they were found through; empty until they have been


@final
class Precedents:
    def __init__(self) -> None:
        self.notebook = Notebook()
        self.verdicts: dict[bytes, Verdict] = {}
        self.size = 0

    def on(self, unit: Unit) -> Verdict | None:
        """For a unit's feed, in the present state of all that bears on it. None if too much does."""
        sides = coupled([link.head.side for link in unit.intake], knotted_only=False, most=MOST_SIDES)
        if len(sides) > MOST_SIDES:
            return None
        writer = BytesWriter()
        write_i32_le(writer, unit.channel)
        for side in sides:
            side.describe(writer)
            writer.append(int(side.tied) + 2 * int(side.unit.waits_for_room()))
            for port in side.ports:
                writer.append(int(port.binds()))
        state = writer.getvalue()
        verdict = self.verdicts.get(state)
        if verdict is None:
            if self.size > MOST_BYTES:
                self.verdicts, self.size = {}, 0
            verdict = self.verdicts[state] = Verdict()
            self.size += 2 * len(state) + 500
        return verdict
