"""The few points of a long curve that look the same as all of them."""

import numpy

from flowyard.model.trace.arrays import Floats
from flowyard.model.trace.curves import Curve, Follower


class Thinner:
    """Keeps the first, least, greatest and last value in each column of pixels. Finished columns are done once."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._view: object = None
        self._done = 0  # columns
        self._kept = numpy.empty((2, 0))

    def points(self, low: float, high: float, columns: int) -> tuple[Curve, bool]:
        """The corners of the line to draw between two times, and whether they are all of the curve's."""
        times, values = self._follower.curve
        begin = max(int(numpy.searchsorted(times, low)) - 1, 0)
        end = min(int(numpy.searchsorted(times, high, "right")) + 1, len(times))
        is_whole = end - begin <= columns
        if is_whole:
            x, y = times[begin:end], values[begin:end]
        else:
            x, y = self._thinned(times, values, (begin, end), (low, high, columns))
        if self._follower.figure.is_steps and len(x):
            x, y = numpy.repeat(x, 2)[1:], numpy.repeat(y, 2)[:-1]
            moves = numpy.append(True, (numpy.diff(x) != 0.0) | (numpy.diff(y) != 0.0))
            x, y = x[moves], y[moves]
        return Curve(x.copy(), y.copy()), is_whole

    def _thinned(
        self, times: Floats, values: Floats, within: tuple[int, int], view: tuple[float, float, int]
    ) -> Floats:
        if self._view != (view, self._follower.editions):
            self._view, self._done, self._kept = (view, self._follower.editions), 0, numpy.empty((2, 0))
        low, high, columns = view
        # The points just outside the view have a column each.
        bounds = numpy.concatenate([[-numpy.inf], numpy.linspace(low, high, columns + 1), [numpy.inf]])
        edges = numpy.searchsorted(times, bounds[self._done :]).clip(*within)
        finished = max(int(numpy.searchsorted(edges[:-1], self._follower.settled)) - 1, 0)
        if finished:
            self._kept = numpy.concatenate([self._kept, _extremes(times, values, edges[: finished + 1])], axis=1)
            self._done += finished
        return numpy.concatenate([self._kept, _extremes(times, values, edges[finished:])], axis=1)


def _extremes(times: Floats, values: Floats, edges: numpy.typing.NDArray[numpy.int64]) -> Floats:
    edges = numpy.unique(edges)
    if len(edges) < 2:
        return numpy.empty((2, 0))
    firsts, lasts = edges[:-1], edges[1:] - 1
    least, greatest = (extreme.reduceat(values[: edges[-1]], firsts) for extreme in (numpy.fmin, numpy.fmax))
    falls = values[firsts] > values[lasts]
    x = [times[firsts], times[lasts], times[lasts], times[lasts]]
    y = [values[firsts], numpy.where(falls, greatest, least), numpy.where(falls, least, greatest), values[lasts]]
    return numpy.array([x, y]).transpose(0, 2, 1).reshape(2, -1)
