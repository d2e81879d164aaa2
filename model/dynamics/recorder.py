"""Writes the saved steps to a table, and reads them back."""

from collections.abc import Iterator, Sequence
from typing import Any, Final, final

from librt.vecs import vec

from flowyard.model.document.model import Model
from flowyard.model.dynamics.cells import Cell
from flowyard.model.dynamics.table import MOST_NUMBERS, Section, Table
from flowyard.model.equations.timeline import Timeline
from flowyard.model.errors import ModelError


@final
class Recorder:
    """A step is written when the run leaves it, since a rule or the user may change its values until then."""

    def __init__(self, model: Model, timeline: Timeline, is_on: bool) -> None:
        self.is_on: Final = is_on
        self.timeline: Final = timeline
        self.stride: Final = max(int(timeline.steps_in(model.run.save_every or 0.0)), 1)
        self.table: Final = Table()
        self.length = 0  # of the table; less than that once the run has gone back in time
        self.unsaved = 0  # the first step that is to be saved and has not been
        self.cells = vec[Cell]()
        self.section = Section(0, (), ())

    def put_back(self, vector: Any) -> None:
        self.cells = vector

    def follow(self, cells: list[Cell], uids: list[int]) -> None:
        section = Section(self.length, tuple([cell.owner for cell in cells]), tuple(uids))
        if self.is_on:
            self.cells = vec[Cell](cells)
            if section[1:] != self.section[1:]:
                self.section = section

    def save_through(self, step: int) -> None:
        """Gives the present values to all saved steps up to this one."""
        if step < self.unsaved:
            return
        count = (step - self.unsaved) // self.stride + 1
        if len(self.cells) and self.length < self.table.length():
            self.length += len(self.cells) + 2
        elif len(self.cells):
            table = self.table
            if self.length > MOST_NUMBERS:
                raise ModelError("The saved steps have come to 4 GiB. Raise save_every.", key="save_every")
            if self.length == self.section.begin:
                table.sections.append(self.section)
            table.append(self.unsaved, count, self.cells)
            self.length = table.length()
        self.unsaved += count * self.stride

    def names(self) -> dict[int, str]:
        """Of all elements that the run has had, by uid, as they were last called."""
        sections = [section for section in self.table.sections if section.begin < self.length]
        return {uid: each.names[at] for each in [*sections, self.section] for at, uid in enumerate(each.uids)}

    def rows(self, through: int) -> Iterator[tuple[float, Sequence[float | None]]]:
        """The time and the values of each saved step, in the order of `names`. None if an element was not there."""
        uids = tuple(self.names())
        for section, block in self._blocks(through):
            width, place = len(section.uids) + 2, {uid: at for at, uid in enumerate(section.uids)}
            for begin in range(0, len(block), width):
                saved = block[begin + 2 : begin + width]
                row = saved if section.uids == uids else [saved[place[uid]] if uid in place else None for uid in uids]
                for repeat in range(int(block[begin + 1])):
                    yield self.timeline.time_of(int(block[begin]) + repeat * self.stride), row

    def _blocks(self, through: int) -> Iterator[tuple[Section, Sequence[float]]]:
        if self.length:
            yield from self.table.blocks(self.length)
        if len(self.cells) and through >= self.unsaved:
            count = (through - self.unsaved) // self.stride + 1
            yield self.section, [float(self.unsaved), float(count), *[cell.current for cell in self.cells]]
