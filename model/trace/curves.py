"""Works a figure's curve out from the rows of a trace, and keeps it up to date at the cost of what is new."""

import math
from functools import reduce
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from flowyard.model.engine.recording.condensing import ROW
from flowyard.model.engine.recording.log import FULL, HELD, LEVEL, RATE, SHARE, SPEED, STATE
from flowyard.model.trace.arrays import Floats, Rows, joined
from flowyard.model.trace.figures import Figure, Measure
from flowyard.model.trace.saved_steps import Columns

if TYPE_CHECKING:
    from flowyard.model.trace.trace import Trace

ROUNDING = 1e-9  # of the greatest level
BLEND_PIECES = 12  # a store's blend bends between events
FEW_EVENTS = 500
RECENT = 200  # rows, among which most series have their last
MANY_POINTS = 1_000_000  # past this, it lets go of what the trace has condensed


class Curve(NamedTuple):
    """A time comes twice where a line jumps. A value is NaN where there is none, as for the grade of nothing."""

    times: Floats
    values: Floats

    def at(self, times: Any, is_steps: bool) -> Floats:
        """The values just after those times."""
        if not len(self.times):
            return numpy.full(numpy.shape(times), math.nan)
        before = numpy.searchsorted(self.times, times, "right") - 1
        values = self.values[before]
        if not is_steps:
            after = numpy.minimum(before + 1, len(self.times) - 1)
            passed, span = times - self.times[before], self.times[after] - self.times[before]
            part = passed / numpy.where(span > 0.0, span, math.inf)
            with numpy.errstate(invalid="ignore"):  # a variable may be infinite
                between = values + (self.values[after] - values) * part
            values = numpy.where((part > 0.0) & (self.values[after] != values), between, values)
        return numpy.where(before < 0, math.nan, values)


class Follower:
    """The curve of one figure through ever longer traces."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.editions = 0  # how often it has started again
        self.restart()

    @property
    def curve(self) -> Curve:
        return Curve(self._points[0, : self._count], self._points[1, : self._count])

    def restart(self) -> None:
        self.editions += 1
        self.settled = self._count = 0  # later traces change none of the first `settled` points
        self._points = numpy.empty((2, 64))
        self._identity: object = None
        self._sources: Sources | None = None
        self._first = 0  # of the trace that it started with
        self._place = 0  # in the log, or in the table of saved steps
        self._since = 0.0  # the time of the last row: what follows it is worked out again
        self._carried = numpy.empty(0, ROW)  # the rows that are in force then
        self._opening = (0.0, 0.0)  # the integrals up to then, of the chosen materials and of all

    def follow(self, trace: "Trace", deadline: float = math.inf) -> bool:
        """Returns whether it has caught up, which it stops trying by a time of `perf_counter`."""
        is_value = self.figure.measure is Measure.VALUE
        is_overtaken = 0 < self._place < trace.first
        is_bloated = self._count > MANY_POINTS and trace.first - self._first > trace.length - trace.first
        if trace.identity != self._identity or (not is_value and (is_overtaken or is_bloated)):
            self.restart()
            self._identity, self._first = trace.identity, trace.first
        return self._follow_steps(trace, deadline) if is_value else self._follow_rows(trace, deadline)

    def _follow_steps(self, trace: "Trace", deadline: float) -> bool:
        """With a deadline it takes one block, so that the curves of a plot take turns and share each reading."""

        def summed(columns: Columns) -> Curve:
            return Curve(columns[0], reduce(numpy.add, columns[1].values()))

        terms = self.figure.terms
        for place, columns in trace.steps.blocks(terms, self._place):
            self._place = place
            self._extend(summed(columns), len(columns[0]))
            if deadline < math.inf and place < trace.steps.length:
                return False
        self._extend(summed(trace.steps.unsaved(terms)), 0)
        return True

    def _follow_rows(self, trace: "Trace", deadline: float) -> bool:
        sources = self._sources
        if sources is None or sources.extent != (len(trace.uids), len(trace.materials)):
            sources = self._sources = Sources(trace, self.figure)
        sources.last_level = trace.levels.get(sources.own[-1], 0.0) if sources.own else math.nan
        found = [self._carried]
        for place, rows in trace.blocks(self._place):
            self._place = place
            found.append(sources.select(rows))
            if perf_counter() > deadline and self._place:
                break
        rows, is_all = joined(found), self._place >= trace.length
        last = max(self._since, rows["time"][-1]) if len(rows) else self._since
        stretch = Stretch(sources, rows, self._since, last, trace.elapsed if is_all else last, self._opening)
        times, values = stretch.curve(is_all)
        self._extend(Curve(times + trace.start, values), int(numpy.searchsorted(times, last)))
        self._since, self._opening, self._carried = last, stretch.closing, _in_force(rows, last)
        return is_all

    def _extend(self, more: Curve, settled: int) -> None:
        begin, end = self.settled, self.settled + len(more.times)
        if end > self._points.shape[1]:
            kept, self._points = self._points[:, :begin], numpy.empty((2, 4 * end))  # unused pages cost nothing
            self._points[:, :begin] = kept
        self._points[0, begin:end], self._points[1, begin:end] = more
        self.settled, self._count = begin + settled, end


class Sources:
    """The series of the log that a figure is made of."""

    def __init__(self, trace: "Trace", figure: Figure) -> None:
        self.figure, self.extent, self.last_level = figure, (len(trace.uids), len(trace.materials)), math.nan
        # A part has several channels if it was removed and put back.
        self.own: list[int] = numpy.flatnonzero(trace.uids == figure.uid).tolist()
        self.weights = {k: figure.weights.get(name, 0.0) for k, name in enumerate(trace.materials) if figure.weights}
        self.links: dict[int, float] = {}  # with the sign of each
        if figure.measure in (Measure.RATE, Measure.TOTAL):
            self._add_links(trace, figure.outgoing, 1.0)
        elif figure.weights:
            self._add_links(trace, False, 1.0)
            self._add_links(trace, True, -1.0)
        self._what = {Measure.LEVEL: LEVEL, Measure.SPEED: SPEED}.get(figure.measure, RATE)
        channels = list(self.links) + (self.own if self._what != RATE else [])
        self._series = _series_of(numpy.array([(0.0, channel, self._what, 0.0) for channel in channels], ROW))
        self._channels = numpy.zeros(len(trace.uids), bool)
        self._channels[channels] = True

    def select(self, rows: Rows) -> Rows:
        if not self.figure.weights and len(self._series) == 1:  # the usual case, in one pass
            return rows.compress(_series_of(rows) == self._series[0])
        rows = rows.compress(self._channels[rows["channel"]])
        whats = rows["what"]
        if self.figure.weights:
            return rows.compress((whats >= SHARE) | ((whats < FULL) & (whats != STATE) & (whats != SPEED)))
        return rows.compress(whats == self._what)

    def _add_links(self, trace: "Trace", outgoing: bool, sign: float) -> None:
        ends, own = trace.ends, set(self.own)
        if own & ends.keys():  # a connection; its twin carries what runs backwards
            twins = numpy.flatnonzero(trace.uids == -self.figure.uid).tolist()
            self.links = dict.fromkeys(own, 1.0) | dict.fromkeys(twins, -1.0)
            return
        for channel, (source, target) in ends.items():
            if (source if outgoing else target) in own:
                self.links[channel] = self.links.get(channel, 0.0) + sign


class Stretch:
    """A figure from `since` to `end`. Between the times of its grid, every rate and every share is constant."""

    def __init__(
        self, sources: Sources, rows: Rows, since: float, last: float, end: float, opening: tuple[float, float]
    ) -> None:
        self.sources, self.rows, self.since, self.last = sources, rows, since, last
        self.opening = self.closing = opening
        times = numpy.concatenate([[since], numpy.maximum(rows["time"], since), [max(end, last)]])
        self.grid = times[numpy.diff(times, prepend=-1.0) > 0.0]

    def curve(self, is_all: bool) -> Curve:
        figure = self.sources.figure
        if figure.measure is Measure.LEVEL and not figure.weights:
            return self._level(is_all)
        if figure.measure is Measure.SPEED:
            return self._changes(self._steps(self.rows, 0.0))
        chosen = self._flow(self.sources.weights if figure.weights else None)
        whole = self._flow(None) if figure.is_blend else chosen
        if figure.measure is Measure.RATE:
            return self._changes(_ratio(chosen, whole, 0.0) if figure.is_blend else chosen)
        all_materials = dict.fromkeys(self.sources.weights, 1.0)
        times, amounts, closing = self._integral(chosen, self.opening[0], self.sources.weights)
        _, wholes, closing_whole = self._integral(whole, self.opening[1], all_materials)
        self.closing = closing, closing_whole
        if not figure.is_blend:
            return Curve(times, amounts)
        if 1 < len(times) < FEW_EVENTS:
            places = numpy.arange((len(times) - 1) * BLEND_PIECES + 1) / BLEND_PIECES
            times, amounts, wholes = (numpy.interp(places, range(len(y)), y) for y in (times, amounts, wholes))
        return Curve(times, _ratio(amounts, wholes, ROUNDING * wholes.max()))

    def _level(self, is_all: bool) -> Curve:
        rows = self.rows.compress(self.rows["time"] >= self.since)
        times, values = rows["time"], rows["value"]
        if is_all:
            times = numpy.append(times, self.grid[-1])
            values = numpy.append(values, self.sources.last_level)
        is_new = (numpy.diff(times, prepend=-1.0) > 0.0) | (numpy.diff(values, prepend=math.nan) != 0.0)
        return Curve(times[is_new], values[is_new])

    def _changes(self, values: Floats) -> Curve:
        kept = (numpy.diff(values, prepend=math.nan) != 0.0) | (self.grid >= self.last)
        return Curve(self.grid[kept], values[kept])

    def _steps(self, rows: Rows, default: float) -> Floats:
        return numpy.append(default, rows["value"])[numpy.searchsorted(rows["time"], self.grid, "right")]

    def _flow(self, weights: dict[int, float] | None) -> Floats:
        flow = numpy.zeros(len(self.grid))
        for channel, sign in self.sources.links.items():
            rows = self.rows.compress(self.rows["channel"] == channel)
            whats = rows["what"]
            part: Any = 1.0
            if weights is not None:  # a connection starts with the first material
                shares = ((w, rows.compress(whats == SHARE + k), float(k == 0)) for k, w in weights.items() if w)
                part = sum(weight * self._steps(changes, first) for weight, changes, first in shares)
            flow += sign * part * self._steps(rows.compress(whats == RATE), 0.0)
        return flow

    def _integral(self, flow: Floats, opening: float, weights: dict[int, float]) -> tuple[Floats, Floats, float]:
        """The times and the values of its line, and its value just before the last row. Stocktakings overrule it."""
        grid = self.grid
        summed = opening + numpy.append(0.0, numpy.cumsum(flow[:-1] * numpy.diff(grid)))
        held = self.rows.compress((self.rows["what"] <= HELD) & (self.rows["time"] >= self.since))
        firsts = numpy.flatnonzero(held["what"] == HELD)
        last = int(numpy.searchsorted(grid, self.last))
        if not len(firsts):
            return grid, summed, summed[last]
        by_number = numpy.array([*weights.values(), 0.0])
        counted = numpy.add.reduceat(held["value"] * by_number[HELD - held["what"]], firsts)
        places = numpy.searchsorted(grid, held["time"][firsts])
        corrections = numpy.append(0.0, counted - summed[places])
        every = numpy.arange(len(grid))
        before, after = (summed + corrections[numpy.searchsorted(places, every, side)] for side in ("left", "right"))
        jumps = numpy.unique(places[grid[places] > 0.0])
        values = numpy.insert(after, jumps, before[jumps])
        if min(weights.values(), default=0.0) >= 0.0:
            values = numpy.maximum(values, 0.0)
        return numpy.insert(grid, jumps, grid[jumps]), values, before[last]


def _ratio(parts: Floats, wholes: Floats, least: float) -> Floats:
    return parts / numpy.where(wholes > least, wholes, math.nan)


def _series_of(rows: Rows) -> Rows:
    """A number for each row's channel and kind together."""
    return rows.view(numpy.int64)[1::3]


def _in_force(rows: Rows, time: float) -> Rows:
    """The rows of that time, after the last earlier one of each series."""
    count = int(numpy.searchsorted(rows["time"], time))
    series = _series_of(rows)[:count]
    recent = max(count - RECENT, 0)
    older = numpy.flatnonzero(~numpy.isin(series[:recent], numpy.unique(series[recent:])))
    places = numpy.concatenate([older, numpy.arange(recent, count)])[::-1]
    _, lasts = numpy.unique(series[places], return_index=True)
    return joined([rows[numpy.sort(places[lasts])], rows[count:]])
