"""This process's memory, in bytes."""

import ctypes
import math
import sys

import psutil

MB = 2**20
LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
HAS_GLIBC = hasattr(LIBC, "mallinfo2")
NAMES = ("arena", "ordblks", "smblks", "hblks", "hblkhd", "usmblks", "fsmblks", "uordblks", "fordblks", "keepcost")


class _Mallinfo(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_size_t) for name in NAMES)


def allocated():
    """What malloc has given out and not got back: all of Qt's memory, and Python's larger objects."""
    if not HAS_GLIBC:
        return math.nan
    LIBC.mallinfo2.restype = _Mallinfo
    heap = LIBC.mallinfo2()
    return heap.uordblks + heap.hblkhd


def resident():
    return psutil.Process().memory_info().rss
