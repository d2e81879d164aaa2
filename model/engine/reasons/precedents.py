"""What the ranking has found before. A plant keeps coming back to the same few states."""

from typing import Final, final

from librt.strings import BytesWriter, write_i32_le

from flowyard.model.engine.rates.network import Side
from flowyard.model.engine.reasons.nudging import Notebook
from flowyard.model.engine.reasons.retracing import Limit
from flowyard.model.engine.units.unit import Unit

Verdicts = dict[Unit, list[Limit]]  # the limits of each unit's feed
MOST_SIDES: Final = 400  # with more, no state comes twice
MOST_BYTES: Final = 16_000_000


@final
class Precedents:
    def __init__(self) -> None:
        self.notebook = Notebook()
        self.verdicts: dict[bytes, Verdicts] = {}
        self.size = 0

    def like(self, sides: list[Side]) -> Verdicts:
        """Those that were given when these sides, which are all that bear on each other, were as they are now."""
        if len(sides) > MOST_SIDES:
            return {}
        writer = BytesWriter()
        write_i32_le(writer, sides[0].order)
        for side in sides:
            side.describe(writer)
            writer.append(int(side.tied) + 2 * int(side.unit.waits_for_room()))
            for port in side.ports:
                writer.append(int(port.binds()))
        state = writer.getvalue()
        verdicts = self.verdicts.get(state)
        if verdicts is None:
            if self.size > MOST_BYTES:
                self.verdicts, self.size = {}, 0
            verdicts = self.verdicts[state] = {}
            self.size += 3 * len(state) + 500
        return verdicts
