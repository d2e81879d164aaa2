"""The arrays that a trace is read into."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray

Floats = NDArray[numpy.float64]
Rows = NDArray[Any]


def joined(blocks: Sequence[Rows]) -> Rows:
    """NumPy joins plain bytes many times faster than records."""
    return numpy.concatenate([block.view(numpy.uint8) for block in blocks]).view(blocks[0].dtype)
