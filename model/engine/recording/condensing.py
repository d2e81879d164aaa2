"""Shortens old rows of the log. It needs NumPy, so it is imported only once a run has grown long."""

from typing import Any, Final

import numpy
from numpy.typing import NDArray

from flowyard.model.engine.recording.log import FULL, RATE, SHARE

ROW: Final = numpy.dtype([("time", "<f8"), ("channel", "<i4"), ("what", "<i4"), ("value", "<f8")])
KEPT: Final = 4  # rows of each series


def until(chunk: bytes, time: float) -> bytes:
    rows = numpy.frombuffer(chunk, ROW)
    return chunk[: int(numpy.searchsorted(rows["time"], time, "right")) * ROW.itemsize]


def condensed(chunk: bytes) -> bytes:
    """Drops the events, and keeps the first, least, greatest and last row of each series.

    A rate or a share touches its extremes for no time and then stays at its mean, so its integral is kept too.
    """
    rows = numpy.frombuffer(chunk, ROW)
    whats = rows["what"].astype(numpy.int64)
    order = numpy.flatnonzero((whats < FULL) | (whats >= SHARE))
    if not len(order):
        return b""
    keys = (rows["channel"] * (whats.max() - whats.min() + 1) + (whats - whats.min()))[order]
    keys = keys.astype(numpy.min_scalar_type(keys.max()))  # NumPy sorts 16 bits in linear time
    by_key = numpy.argsort(keys, kind="stable")
    order, keys = order[by_key], keys[by_key]
    times, values = rows["time"][order], rows["value"][order]
    firsts = numpy.flatnonzero(numpy.append(True, keys[1:] != keys[:-1]))
    sizes = numpy.diff(firsts, append=len(keys))
    lasts = firsts + sizes - 1
    least, greatest = _places(numpy.minimum, values, firsts, sizes), _places(numpy.maximum, values, firsts, sizes)
    areas = values * numpy.diff(times, append=0.0)
    areas[lasts] = 0.0
    spans = times[lasts] - times[firsts]
    is_long = sizes > KEPT
    chosen = order[numpy.sort(numpy.stack([firsts, least, greatest, lasts], axis=1), axis=1)]
    kept = rows.take(chosen)
    what = kept["what"][:, 0]
    steps = ((what == RATE) | (what >= SHARE)) & (spans > 4.0 * numpy.spacing(times[lasts]))
    means = numpy.add.reduceat(areas, firsts)[steps] / spans[steps]
    start = times[firsts][steps]
    for column, value in enumerate([values[least][steps], values[greatest][steps], means]):
        kept["time"][steps, column], kept["value"][steps, column] = start, value
        start = numpy.nextafter(start, numpy.inf)
    short = order[numpy.repeat(~is_long, sizes)]
    # NumPy takes records, and copies bytes, many times faster than it indexes or copies records.
    pieces = [rows.take(short), kept.compress(is_long, axis=0).ravel()]
    result = numpy.concatenate([piece.view(numpy.uint8) for piece in pieces]).view(ROW)
    return result.take(numpy.argsort(result["time"], kind="stable")).view(numpy.uint8).tobytes()


def _places(extreme: Any, values: NDArray[Any], firsts: NDArray[Any], sizes: NDArray[Any]) -> NDArray[Any]:
    """Where each series first has its extreme."""
    hits = numpy.flatnonzero(values == numpy.repeat(extreme.reduceat(values, firsts), sizes))
    places: NDArray[Any] = hits[numpy.searchsorted(hits, firsts)]
    return places
