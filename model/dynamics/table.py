"""The values of the equation elements at each saved step."""

import os
import sys
import tempfile
import threading
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, Final, NamedTuple, final

from librt.vecs import vec
from mypy_extensions import i64

from flowyard.model.dynamics.cells import Cell
from flowyard.model.errors import ModelError

BLOCK: Final = 1 << 15  # numbers. A file takes whole, aligned blocks much faster than other pieces.
IN_MEMORY: Final = 1 << 17  # numbers; more go to a temporary file
RESERVED: Final = 1 << 20  # numbers at a time
MOST_NUMBERS: Final = 1 << 29  # 4 GiB


class Section(NamedTuple):
    """A stretch of the table in which the model had the same elements."""

    begin: int
    names: tuple[str, ...]
    uids: tuple[int, ...]


@final
class Table:
    """Append-only numbers. A record is a step's number, how many saved steps had these values, and the values.

    It is output, not state: whoever writes to it keeps its length, and skips what a repeat would write again.
    """

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.file: IO[bytes] | None = None
        self.buffer = vec[float]()
        self.buffered: i64 = 0
        self.flushed = 0
        self.lock = threading.Lock()  # of the file, which the window reads while the run writes it

    def __del__(self) -> None:
        if self.file is not None:
            self.file.close()

    def length(self) -> int:
        return self.flushed + int(self.buffered)

    def cut_back(self, length: int) -> None:
        self.flush()
        self.flushed = length
        self.sections = [section for section in self.sections if section.begin < length]
        with self.lock:
            self._file().truncate(8 * length)

    def append(self, step: int, count: int, cells: vec[Cell]) -> None:
        size: i64 = len(cells)
        past_block = self.length() % BLOCK
        if self.buffered > past_block:
            self._write(self.buffered - past_block)
        if self.buffered + size + 2 > len(self.buffer):
            self.flush()
            self.buffer = vec[float]([0.0] * (BLOCK + int(size) + 2))
        buffer, at = self.buffer, self.buffered + 2
        buffer[at - 2], buffer[at - 1] = float(step), float(count)
        for index in range(size):
            buffer[at + index] = cells[index].current
        self.buffered = at + size

    def blocks(self, length: int) -> Iterator[tuple[Section, Sequence[float]]]:
        """Whole records, many at a time, from the first `length` numbers."""
        self.flush()
        ends = [min(section.begin, length) for section in self.sections[1:]] + [length]
        for section, end in zip(self.sections, ends, strict=False):
            width = len(section.names) + 2
            size = max(4 * BLOCK // width, 1) * width
            for begin in range(section.begin, end, size):
                yield section, array("d", self.read(begin, min(begin + size, end)))

    def read(self, begin: int, end: int) -> bytes:
        """Numbers that have been flushed."""
        with self.lock:
            self._file().seek(8 * begin)
            return self._file().read(8 * (end - begin))

    def flush(self) -> None:
        if self.buffered:
            self._write(self.buffered)

    def _write(self, count: i64) -> None:
        """The first numbers of the buffer. The rest move up."""
        buffer = self.buffer
        try:
            with self.lock:
                self._reserve()
                self._file().seek(8 * self.flushed)
                self._file().write(memoryview(buffer)[: int(count)].cast("B"))
                self._file().flush()
        except OSError as error:
            cause = f"The saved steps cannot be written to a temporary file: {error.strerror}."
            raise ModelError(f"{cause} Make room, or raise save_every.", key="save_every") from None
        self.flushed += int(count)
        self.buffered -= count
        for index in range(self.buffered):
            buffer[index] = buffer[count + index]

    def _reserve(self) -> None:
        """Room that is taken ahead spares the file system some of its work, where it can be had."""
        if sys.platform == "linux" and self.flushed and self.flushed % RESERVED == 0:
            with suppress(OSError):
                os.posix_fallocate(self._file().fileno(), 8 * self.flushed, 8 * RESERVED)

    def _file(self) -> IO[bytes]:
        if self.file is None:
            self.file = tempfile.SpooledTemporaryFile(8 * IN_MEMORY)  # noqa: SIM115
        return self.file
