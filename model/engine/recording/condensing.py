"""Shortens old rows of the log. It needs NumPy, so it is imported only once a run has grown long."""

import math
from typing import Final, final

import numpy
from librt.strings import BytesWriter, read_f64_le, read_i32_le
from mypy_extensions import i32, i64

from flowyard.model.collector import collector_paused
from flowyard.model.engine.recording.log import FULL, HELD, RATE, ROW_BYTES, SHARE, SPEED, write_row

ROW: Final = numpy.dtype([("time", "<f8"), ("channel", "<i4"), ("what", "<i4"), ("value", "<f8")])
KEPT: Final = 4  # rows of each series


@final
class Series:
    """The rows of one kind on one channel. Each is known by its place in the chunk."""

    def __init__(self, channel: i32, what: i32, place: i64, time: float, value: float) -> None:
        self.channel = channel
        self.what = what
        self.count: i64 = 1
        self.first = self.second = self.third = self.least = self.greatest = self.last = place
        self.start = self.end = time
        self.low = self.high = self.value = value
        self.area = 0.0
        self.riders: dict[int, list[int]] | None = None  # a count of contents is kept whole, or not at all

    def take(self, place: i64, time: float, value: float) -> None:
        self.count += 1
        if self.count == 2:
            self.second = self.third = place
        elif self.count == 3:
            self.third = place
        if value < self.low:
            self.low, self.least = value, place
        elif value > self.high:
            self.high, self.greatest = value, place
        self.area += self.value * (time - self.end)
        self.last, self.end, self.value = place, time, value

    def take_rider(self, place: i64) -> None:
        if self.riders is None:
            self.riders = {}
        self.riders.setdefault(self.last, []).append(place)

    def write(self, chunk: bytes, writer: BytesWriter) -> None:
        """Its first, least, greatest and last row.

        A rate or a share touches its extremes for no time and then stays at its mean, so its integral is kept too.
        """
        span, is_steps = self.end - self.start, self.what == RATE or self.what >= SHARE
        if self.count <= KEPT:
            self._copy(chunk, writer, self.second, self.third)
        elif is_steps and span > 4.0 * math.ulp(self.end):
            soon = math.nextafter(self.start, math.inf)
            write_row(writer, self.start, self.channel, self.what, self.low)
            write_row(writer, soon, self.channel, self.what, self.high)
            write_row(writer, math.nextafter(soon, math.inf), self.channel, self.what, self.area / span)
            write_row(writer, self.end, self.channel, self.what, self.value)
        else:
            self._copy(chunk, writer, min(self.least, self.greatest), max(self.least, self.greatest))

    def _copy(self, chunk: bytes, writer: BytesWriter, early: i64, late: i64) -> None:
        before: i64 = -1
        for place in (self.first, early, late, self.last):
            if place > before:
                _copy_row(chunk, place, writer)
                before = place
                if self.riders is not None:
                    for rider in self.riders.get(place, []):
                        _copy_row(chunk, rider, writer)


def until(chunk: bytes, time: float) -> bytes:
    rows = numpy.frombuffer(chunk, ROW)
    return chunk[: int(numpy.searchsorted(rows["time"], time, "right")) * ROW.itemsize]


@collector_paused()
def condensed(chunk: bytes) -> bytes:
    """Drops the events, and keeps a few rows of each series."""
    writer = BytesWriter()
    for channel in _channels(chunk, writer):
        for series in channel:
            if series is not None:
                series.write(chunk, writer)
    rows = numpy.frombuffer(writer.getvalue(), ROW)
    # NumPy takes records, and copies bytes, many times faster than it indexes or copies records.
    return rows.take(numpy.argsort(rows["time"], kind="stable")).view(numpy.uint8).tobytes()


def _channels(chunk: bytes, strays: BytesWriter) -> list[list[Series | None]]:
    """The rest of a count of contents that began in the chunk before goes to `strays`."""
    channels: list[list[Series | None]] = []
    for place in range(i64(0), i64(len(chunk)), ROW_BYTES):
        channel, what = read_i32_le(chunk, place + 8), read_i32_le(chunk, place + 12)
        if FULL <= what < SHARE:
            continue
        while len(channels) <= channel:
            channels.append([])
        found, slot = channels[i64(channel)], _slot(what)
        while len(found) <= slot:
            found.append(None)
        series, time, value = found[slot], read_f64_le(chunk, place), read_f64_le(chunk, place + 16)
        if series is None:
            if what < HELD:
                _copy_row(chunk, place, strays)
            else:
                found[slot] = Series(channel, what, place, time, value)
        elif what < HELD:
            series.take_rider(place)
        else:
            series.take(place, time, value)
    return channels


def _slot(what: i32) -> i64:
    """No channel has both contents and shares."""
    return SPEED + 1 + i64(max(what - SHARE, 0)) if what >= SHARE or what <= HELD else i64(what)


def _copy_row(chunk: bytes, place: i64, writer: BytesWriter) -> None:
    channel, what = read_i32_le(chunk, place + 8), read_i32_le(chunk, place + 12)
    write_row(writer, read_f64_le(chunk, place), channel, what, read_f64_le(chunk, place + 16))
