"""A trace as one table, whose rows are made as they are read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy

from flowyard.model.document.model import Model
from flowyard.model.document.units import Unit
from flowyard.model.engine.recording.log import LEVEL, RATE, SPEED
from flowyard.model.files.tables import Cell, Table
from flowyard.model.trace.arrays import Floats
from flowyard.model.trace.curves import Curve
from flowyard.model.trace.figures import Figure, Measure
from flowyard.model.trace.trace import Trace

if TYPE_CHECKING:
    from flowyard.model.simulation import Simulation

CELLS = 1 << 20  # worked out at a time
FIGURES = {LEVEL: ("level", Measure.LEVEL), SPEED: ("speed", Measure.SPEED), RATE: ("rate", Measure.RATE)}
Column = tuple[Curve, bool]  # and whether it is steps


def chosen_table(trace: Trace, targets: Sequence[str], model: Model) -> Table:
    """A row for each time at which one of the curves has a point."""
    figures = [trace.figure(target, model) for target in targets]
    columns = [(trace.curve_of(figure), figure.is_steps) for figure in figures]
    times = numpy.unique(numpy.concatenate([curve.times for curve, _ in columns]))
    return Table(["time", *targets], _rows(times, columns))


def whole_table(simulation: "Simulation", trace: Trace) -> Table:
    """Each row has the values just after its time. Those of equations are held between their saved steps."""
    names, steps = simulation.system.columns(), simulation.system.rows()
    if not trace.length and names:
        return Table(["time", *names], ([time, *values] for time, values in steps))
    series = _network_series(trace)
    headings = [f"{trace.label(uid)}.{FIGURES[what][0]}" for uid, what in series]
    figures = [Figure(FIGURES[what][1], Unit.NONE, uid) for uid, what in series]
    columns = [(trace.curve_of(figure), figure.is_steps) for figure in figures]
    times = [[trace.start, trace.end], *(numpy.unique(rows["time"]) + trace.start for _, rows in trace.blocks())]
    if not names:
        return Table(["time", *headings], _rows(numpy.unique(numpy.concatenate(times)), columns))
    saved = numpy.fromiter((time for time, _ in simulation.system.rows()), float)
    rows = _rows(_merged(saved, numpy.concatenate(times)), columns)
    return Table(["time", *names, *headings], _with_steps(rows, steps, len(names)))


def _network_series(trace: Trace) -> list[tuple[int, int]]:
    """The uid and the kind of each, in the model's order, and then of what has been removed."""
    found = {(int(trace.uids[channel]), RATE) for channel in trace.ends if trace.uids[channel] > 0}
    for _, rows in trace.blocks():
        for what in (LEVEL, SPEED):
            found.update(
                (uid, what) for uid in trace.uids[numpy.unique(rows["channel"][rows["what"] == what])].tolist()
            )
    found.update((element.uid, SPEED) for element in trace.model.elements if hasattr(element, "speed"))
    order = {uid: place for place, uid in enumerate(trace.model.by_uid)}
    return sorted(found, key=lambda series: (order.get(series[0], len(order)), series))


def _merged(saved: Floats, events: Floats) -> Floats:
    """An event that only rounding parts from a saved step shares its row, at the later of their times."""
    times = numpy.unique(numpy.concatenate([saved, events]))
    return times.compress(numpy.diff(times, append=numpy.inf) > 1e-12 * numpy.abs(times))


def _rows(times: Floats, columns: Sequence[Column]) -> Iterator[list[float]]:
    size = max(CELLS // (len(columns) + 1), 64)
    for begin in range(0, len(times), size):
        some = times[begin : begin + size]
        yield from numpy.column_stack([some, *(curve.at(some, is_steps) for curve, is_steps in columns)]).tolist()


def _with_steps(
    rows: Iterable[list[float]], steps: Iterator[tuple[float, Sequence[float | None]]], width: int
) -> Iterator[list[Cell]]:
    values: Sequence[float | None] = [None] * width
    coming = next(steps, None)
    for time, *rest in rows:
        while coming is not None and coming[0] <= time:
            shown, values = coming
            coming = next(steps, None)
            if time - shown <= 1e-12 * abs(time) and (coming is None or coming[0] > time):
                time = shown
        yield [time, *values, *rest]
