"""The raw trace: a row for everything that changes, in the order of time."""

from typing import Final, final

from librt.strings import BytesWriter, write_f64_le, write_i32_le
from mypy_extensions import i32

from flowyard.model.document.element import Connection, Element

# What a row's value is.
RATE: Final = 0  # of a connection, from now on
LEVEL: Final = 1  # at a bend in its line
STATE: Final = 2
SPEED: Final = 3
SHARE: Final = 100  # plus the material's number: its part of a connection's mix
HELD: Final = -1  # minus the material's number: how much of it an element holds

# Kinds of event, from FULL to below SHARE. Such a row comes before the changes that it causes.
FULL: Final = 10
EMPTY: Final = 11
LAYER: Final = 12  # the next layer reaches a store's outlet
PORTION: Final = 13  # the next portion reaches a belt's head or an arrival point
FAILED: Final = 14
REPAIRED: Final = 15
RULE: Final = 16  # the value is its number
EDIT: Final = 17  # the value is the key of its remark
SHIFT: Final = 30  # the value is 1 as work begins, and 0 as it ends
SWITCHED: Final = 31  # by a band: 1 is on
SERIES: Final = 32  # the value is the new one
DOSED: Final = 33  # an inlet of a batch vessel has given its amount
PHASE: Final = 34  # the value is the number of a batch vessel's new phase
ARRIVED: Final = 35  # a parcel; the value is its load
BERTHED: Final = 36  # the value is how long it has waited
READY: Final = 37  # its transfer may begin
LEFT: Final = 38

ROW_BYTES: Final = 24
CHUNK_ROWS: Final = 2**16
EXACT_CHUNKS: Final = 160  # 250 MB; older rows are condensed
CONDENSED_BYTES: Final = 50_000_000
CONDENSED_CHUNKS: Final = 500


@final
class Log:
    """Each row is a time, a subject's channel, what the value is, and the value: '<f8 <i4 <i4 <f8'.

    It is output, not state. A run that has gone back in time would write the same rows again, so they are skipped.
    """

    def __init__(self) -> None:
        self.chunk_rows = CHUNK_ROWS
        self.exact_chunks = EXACT_CHUNKS
        self.condensed: list[bytes] = []  # stands for the rows before `first`
        self.weights: list[int] = []  # how many chunks each of those stands for
        self.first = 0
        self.chunks: list[bytes] = []
        self.writer = BytesWriter()
        self.length = 0  # rows ever written
        self.position = 0  # the row that the run writes next; below `length` while it repeats itself
        self.remarks: dict[int, str] = {}  # by row: what an edit changed
        self.ends: dict[int, tuple[int, int]] = {}  # by a connection's channel: those of its source and its target
        self.parts: dict[int, Element | Connection] = {}  # by uid: all that the run has had

    def add(self, time: float, channel: int, what: int, value: float) -> None:
        self.position += 1
        if self.position <= self.length:
            return
        self.length = self.position
        writer = self.writer
        write_row(writer, time, channel, what, value)
        if len(writer) >= self.chunk_rows * ROW_BYTES:
            self.chunks.append(writer.getvalue())
            writer.truncate(0)
            if len(self.chunks) > self.exact_chunks:
                self._condense_oldest()

    def remark(self, words: str) -> float:
        """Keeps words for the next row, and gives the value by which that row finds them."""
        self.remarks[self.position] = words
        return float(self.position)

    def cut_back(self, now: float, channels: int) -> bool:
        """Forgets all from `position` on. Returns whether that was condensed, so that the present must be restated."""
        self.remarks = {row: words for row, words in self.remarks.items() if row < self.position}
        self.ends = {channel: ends for channel, ends in self.ends.items() if channel < channels}
        is_condensed = self.position < self.first
        if is_condensed:
            from flowyard.model.engine.recording.condensing import until

            self.condensed = [kept for chunk in self.condensed if (kept := until(chunk, now))]
            self.weights = self.weights[: len(self.condensed)]
            self.first = self.position
        whole, rest = divmod(self.position - self.first, self.chunk_rows)
        tail = self.chunks[whole] if whole < len(self.chunks) else self.writer.getvalue()
        del self.chunks[whole:]
        self.writer.truncate(0)
        self.writer.write(tail[: rest * ROW_BYTES])
        self.length = self.position
        return is_condensed

    def take_restated(self, restated: "Log") -> None:
        """Takes rows that a repeat of the run will not write, and that must therefore not be counted."""
        self.condensed.append(b"".join([*restated.chunks, restated.writer.getvalue()]))
        self.weights.append(1)

    def _condense_oldest(self) -> None:
        from flowyard.model.engine.recording.condensing import condensed

        chunks, weights = self.condensed, self.weights
        chunks.append(condensed(self.chunks.pop(0)))
        weights.append(1)
        self.first += self.chunk_rows
        if self.remarks:
            self.remarks = {row: words for row, words in self.remarks.items() if row >= self.first}
        while len(chunks) > CONDENSED_CHUNKS or (len(chunks) > 1 and sum(map(len, chunks)) > CONDENSED_BYTES):
            pairs = [weights[at] + weights[at + 1] for at in range(len(chunks) - 1)]
            at = pairs.index(min(pairs))
            chunks[at : at + 2] = [condensed(chunks[at] + chunks[at + 1])]
            weights[at : at + 2] = [pairs[at]]


def write_row(writer: BytesWriter, time: float, channel: i32, what: i32, value: float) -> None:
    write_f64_le(writer, time)
    write_i32_le(writer, channel)
    write_i32_le(writer, what)
    write_f64_le(writer, value)
