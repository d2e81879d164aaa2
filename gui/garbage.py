"""Frees memory in the window's thread alone, between events.

Left to itself, Python's collector runs in whichever thread makes an object, and destroys Qt's objects there,
which Qt does not survive while it is using their neighbours.
"""

import ctypes
import gc
import sys
from functools import cache
from time import process_time

from PySide6.QtCore import QCoreApplication, QTimer
from PySide6.QtWidgets import QApplication, QWidget

INTERVAL_MS = 200
SWEEP_MS = 10_000
M_ARENA_MAX = -8
# Of Python's memory between two searches of all objects. One takes tens of milliseconds, so it waits for a lull.
GROWTH, GROWTH_WHEN_BUSY = 1.25, 2.0
BUSY_SECONDS = 0.02  # of the processor's time in one interval


class _Collector(QTimer):
    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance(), interval=INTERVAL_MS)
        self._blocks, self._worked = sys.getallocatedblocks(), process_time()
        self.timeout.connect(self._collect)

    def _collect(self) -> None:
        growth = GROWTH_WHEN_BUSY if process_time() - self._worked > BUSY_SECONDS else GROWTH
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)
        blocks = sys.getallocatedblocks()
        if blocks > self._blocks * growth:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        self._blocks, self._worked = min(self._blocks, blocks), process_time()


class Sweeper(QTimer):
    """Frees what a window's style sheet and the C library would keep for ever."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, interval=SWEEP_MS)
        self._window = window
        self.timeout.connect(self._sweep)
        self.start()

    def _sweep(self) -> None:
        # Qt caches style rules for each viewport and drop-down frame, and keeps them when the widget is gone.
        # Given the application, `unpolish` empties that cache and changes no widget.
        if isinstance(application := QApplication.instance(), QApplication):
            self._window.style().unpolish(application)
        # glibc gives back only the top of its heap, unless it is asked for the free pages below.
        _call_glibc("malloc_trim", ctypes.c_size_t(0))


def share_one_heap() -> None:
    """Before any thread starts. glibc would give each a heap of its own, whose top no sweep gives back."""
    _call_glibc("mallopt", M_ARENA_MAX, 1)


def _call_glibc(name: str, *arguments: object) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


@cache
def _collector() -> _Collector:
    return _Collector()


def take_over() -> None:
    gc.disable()
    _collector().start()


def hand_back() -> None:
    """Once no window is left, and so no thread of one."""
    _collector().stop()
    gc.enable()
