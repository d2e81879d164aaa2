"""The saved values of the equation elements, as NumPy arrays."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from flowyard.model.dynamics.system import System
from flowyard.model.dynamics.table import Section
from flowyard.model.trace.arrays import Floats

Columns = tuple[Floats, dict[int, Floats]]  # times, and the values of each uid; NaN where it was not in the model
BLOCK = 1 << 19  # numbers


class Block(NamedTuple):
    uids: tuple[int, ...]
    times: Floats
    places: NDArray[numpy.int64]  # of each time's record
    records: Floats

    def columns(self, uids: Collection[int]) -> Columns:
        missing = numpy.full(len(self.times), numpy.nan)
        return self.times, {
            uid: self.records[self.places, self.uids.index(uid) + 2] if uid in self.uids else missing for uid in uids
        }


class SavedSteps:
    """Like a trace, it stays as it was when it was made."""

    def __init__(self, system: System) -> None:
        recorder, step = system.recorder, system.step_now()
        recorder.table.flush()
        self.length = recorder.length
        self._table, self._stride, self._timeline = recorder.table, recorder.stride, recorder.timeline
        self._sections = [section for section in recorder.table.sections if section.begin < self.length]
        count = (step - recorder.unsaved) // recorder.stride + 1
        unsaved = [recorder.unsaved, count, *[cell.current for cell in recorder.cells]] if count > 0 else []
        self._unsaved = self._block(recorder.section, numpy.array(unsaved, float))
        self._latest = (-1, self._unsaved)  # the block last read, by its place: each live curve asks for the same

    def blocks(self, uids: Collection[int], since: int = 0) -> Iterator[tuple[int, Columns]]:
        """The steps from a place in the table on, each block with the place that follows it."""
        ends = [section.begin for section in self._sections[1:]] + [self.length]
        for section, end in zip(self._sections, ends, strict=False):
            width = len(section.uids) + 2
            size = max(BLOCK // max(width, 64), 1) * width
            for begin in range(max(section.begin, since), end, size):
                (place, block), after = self._latest, min(begin + size, end)
                if place != begin:
                    block = self._block(section, numpy.frombuffer(self._table.read(begin, after)))
                    self._latest = begin, block
                yield after, block.columns(uids)

    def unsaved(self, uids: Collection[int]) -> Columns:
        """The latest steps, whose values a rule or an edit may still change."""
        return self._unsaved.columns(uids)

    def _block(self, section: Section, numbers: Floats) -> Block:
        """Of steps that were skipped, the first and the last stand for all."""
        width = len(section.uids) + 2
        records: NDArray[Any] = numbers[: len(numbers) // width * width].reshape(-1, width)
        places = numpy.repeat(numpy.arange(len(records)), numpy.where(records[:, 1] > 1, 2, 1))
        is_last = numpy.diff(places, prepend=-1) == 0
        steps = records[places, 0] + is_last * (records[places, 1] - 1) * self._stride
        line = self._timeline  # its `time_of`, for all steps at once
        times = numpy.where(steps > 0, (line.start * line.parts + steps * line.stride) / line.parts, line.start)
        return Block(section.uids, times, places, records)
