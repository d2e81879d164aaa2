"""A run so far, as NumPy arrays. A trace never changes, so any thread may read it while the run goes on."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy
from numpy.typing import NDArray

from flowyard.model.document.element import Connection, Element
from flowyard.model.document.model import Model
from flowyard.model.engine.recording.condensing import ROW
from flowyard.model.engine.recording.log import FULL, RATE, SHARE, STATE
from flowyard.model.engine.units.unit import STATES
from flowyard.model.errors import ModelError
from flowyard.model.frame import State
from flowyard.model.trace.arrays import Floats, Rows, joined
from flowyard.model.trace.curves import Curve, Follower
from flowyard.model.trace.figures import Figure, figure_of
from flowyard.model.trace.saved_steps import SavedSteps

if TYPE_CHECKING:
    from flowyard.model.simulation import Simulation

EVENT = numpy.dtype([("row", "i8"), ("time", "f8"), ("kind", "i4"), ("uid", "i8"), ("value", "f8")])
UNCAUSED = FULL - 1  # the kind of an event that only changes rates: the start, or a step of the equations


class RateChange(NamedTuple):
    uid: int  # of the connection
    before: float
    after: float


class Timeline(NamedTuple):
    """An element is in `STATES[states[k]]` from `times[k]` to the next time, or to the end of the trace."""

    times: Floats
    states: NDArray[numpy.int64]

    def at(self, time: float) -> State:
        return STATES[int(self.states[max(0, int(numpy.searchsorted(self.times, time, "right")) - 1)])]


class Trace:
    """Times in rows count from the start. All others are the model's."""

    def __init__(self, simulation: "Simulation", edition: int = 0) -> None:
        plant, log = simulation.plant, simulation.plant.log
        if log is None:
            raise ModelError("This run keeps no trace: make the Simulation without record=False.")
        plant.settle()
        self.model = simulation.model
        self.identity = log, edition  # a later trace with the same identity only has more at its end
        self.start, self.elapsed, self.end = plant.clock.start, plant.clock.now, simulation.time
        self.first, self.length = log.first, log.position  # the rows before the first have been condensed
        self.uids = numpy.array([*plant.channels, 0])  # by channel; -1, for no part, gives 0
        self.materials = tuple(plant.materials.names)
        self.ends, self.remarks, self._parts = log.ends.copy(), log.remarks.copy(), log.parts.copy()
        self.levels = {unit.channel: unit.level() for unit in plant.units.values()}  # at the end
        self.steps = SavedSteps(simulation.system)
        self._condensed, self._chunks = tuple(log.condensed), (*log.chunks, log.writer.getvalue())
        self._chunk_rows = log.chunk_rows

    def curve(self, target: str, model: Model | None = None) -> Curve:
        """Such as 'Silo.level'. Its names and qualities are looked up in `model`, by default the run's own."""
        return self.curve_of(self.figure(target, model))

    def figure(self, target: str, model: Model | None = None) -> Figure:
        """A name that the model lacks may be that of a part which was removed."""
        model = model or self.model
        try:
            return figure_of(model, target)
        except ModelError:
            return figure_of(self._with_removed_parts(model), target)

    def curve_of(self, figure: Figure) -> Curve:
        follower = Follower(figure)
        follower.follow(self)
        return follower.curve

    def label(self, uid: int) -> str:
        """The name of an element or a connection, even one that has been removed."""
        part = self.model.by_uid.get(uid) or self._parts.get(uid)
        return part.label if part else ""

    def events(self, since: int = 0, touching: Collection[int] | None = None) -> Rows:
        """Rows of EVENT, from the row `since` on, which may be the `length` of an earlier trace.

        A `kind` is from the log, or UNCAUSED. With `touching`, only the events at those uids, and those
        that changed the rates of those connections or of the connections of those elements.
        """
        own = near = None
        if touching is not None:
            own = numpy.isin(self.uids, list(touching))
            near = own.copy()
            near[[channel for channel, ends in self.ends.items() if own[ends[0]] or own[ends[1]]]] = True
        found = [self._events_in(begin, rows, own, near) for begin, rows in self._whole_instants(since)]
        return joined(found) if found else numpy.empty(0, EVENT)

    def changes(self, row: int) -> list[RateChange]:
        """The rates that changed at the instant of the event in that row."""
        changed: dict[int, float] = {}
        for channel, what, value in self._instant(row) if row >= self.first else ():
            if what == RATE:
                changed[channel] = value
            elif changed and FULL <= what < SHARE:
                break
        before = self._rates_before(row, set(changed))
        return [RateChange(int(abs(self.uids[c])), before.get(c, 0.0), rate) for c, rate in changed.items()]

    def remark(self, value: float) -> str:
        """What an edit changed, from the value of its event."""
        return self.remarks.get(int(value), "")

    def states(self, uid: int) -> Timeline:
        return self._timelines.get(uid) or Timeline(numpy.empty(0), numpy.empty(0, numpy.int64))

    def blocks(self, since: int = 0) -> Iterator[tuple[int, Rows]]:
        """Rows of the log from `since` on, each block with the number of the row that follows it."""
        if since < self.first or since == 0:
            rows = numpy.frombuffer(b"".join(self._condensed), ROW)
            yield min(self.first, self.length), rows[: numpy.searchsorted(rows["time"], self.elapsed, "right")]
        for number in range(max(0, since - self.first) // self._chunk_rows, len(self._chunks)):
            begin = self.first + number * self._chunk_rows
            if begin < self.length:
                rows = numpy.frombuffer(self._chunks[number], ROW)[: self.length - begin]
                yield begin + len(rows), rows[max(0, since - begin) :]

    @cached_property
    def _timelines(self) -> dict[int, Timeline]:
        rows = joined([block.compress(block["what"] == STATE) for _, block in self.blocks()])
        known, numbers = numpy.unique(self.uids, return_inverse=True)
        keys = numbers.astype(numpy.min_scalar_type(len(known)))[rows["channel"]]  # 16 bits sort in linear time
        order, counts = numpy.argsort(keys, kind="stable"), numpy.bincount(keys, minlength=len(known))
        ends = numpy.cumsum(counts)[:-1]
        times = numpy.split(rows["time"][order] + self.start, ends)
        states = numpy.split(rows["value"][order].astype(numpy.int64), ends)
        return dict(zip(known.tolist(), map(Timeline, times, states), strict=True))

    def _whole_instants(self, since: int) -> Iterator[tuple[int, Rows]]:
        """The exact rows in blocks that cut no instant, each with the number of its first row."""
        rest = numpy.empty(0, ROW)
        for end, block in self.blocks(max(since, self.first)):
            if len(rows := joined([rest, block])):
                cut = len(rows) if end >= self.length else int(numpy.searchsorted(rows["time"], rows["time"][-1]))
                yield end - len(rows), rows[:cut]
                rest = rows[cut:]

    def _with_removed_parts(self, model: Model) -> Model:
        gone = {part.label: part for uid, part in self._parts.items() if uid not in model.by_uid}
        gone = {label: part for label, part in gone.items() if label not in model.by_label}
        elements = [*model.elements, *(part for part in gone.values() if isinstance(part, Element))]
        names = {element.name for element in elements}
        wires = [part for part in gone.values() if isinstance(part, Connection) and {part.source, part.target} <= names]
        return replace(model, elements=elements, connections=[*model.connections, *wires])

    def _events_in(self, begin: int, rows: Rows, own: Rows | None, near: Rows | None) -> Rows:
        whats = rows["what"].copy()
        places = numpy.flatnonzero((whats == RATE) | ((whats >= FULL) & (whats < SHARE)))
        times, is_rate = rows["time"][places], whats[places] == RATE
        opens = numpy.ones(len(places), bool)  # an instant
        opens[1:] = (times[1:] != times[:-1]) | (is_rate[:-1] & ~is_rate[1:])
        listed = opens | ~is_rate
        if own is not None and near is not None:
            channels, instants = rows["channel"][places], numpy.cumsum(opens)
            changed = numpy.zeros(len(places) + 1, bool)
            changed[instants[is_rate & near[channels]]] = True
            listed &= changed[instants] | (own[channels] & ~is_rate)
        places = places.compress(listed)
        chosen, events = rows.take(places), numpy.empty(len(places), EVENT)
        uncaused = chosen["what"] == RATE
        events["row"], events["time"], events["value"] = places + begin, chosen["time"] + self.start, chosen["value"]
        events["kind"] = numpy.where(uncaused, UNCAUSED, chosen["what"])
        events["uid"] = numpy.where(uncaused, 0, self.uids[chosen["channel"]])
        return events

    def _instant(self, row: int) -> Iterator[tuple[int, int, float]]:
        """The channel, kind and value of the rows from this one on that have its time."""
        time = None
        for _, rows in self.blocks(row):
            if len(rows):
                time = rows["time"][0] if time is None else time
                count = numpy.count_nonzero(rows["time"] == time)
                yield from rows[["channel", "what", "value"]][:count].tolist()
                if count < len(rows):
                    return

    def _rates_before(self, row: int, channels: set[int]) -> dict[int, float]:
        rates: dict[int, float] = {}
        for rows in self._backwards(row):
            if not channels:
                break
            wanted = numpy.zeros(len(self.uids), bool)
            wanted[list(channels)] = True
            found = rows.compress((rows["what"] == RATE) & wanted[rows["channel"]])
            rates.update(zip(found["channel"].tolist(), found["value"].tolist(), strict=True))
            channels -= rates.keys()
        return rates

    def _backwards(self, row: int) -> Iterator[Rows]:
        """The rows before this one, in short blocks at first: most rates have changed not long before."""
        number, rest = divmod(row - self.first, self._chunk_rows)
        rows = numpy.frombuffer(self._chunks[number], ROW)[:rest]
        yield rows[-2000:]
        yield rows[:-2000]
        for chunk in reversed((*self._condensed, *self._chunks[:number])):
            yield numpy.frombuffer(chunk, ROW)
