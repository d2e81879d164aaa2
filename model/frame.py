"""A run at one instant, as the canvas draws it. Frames are immutable, so they can cross threads."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

Shares = Mapping[str, float]  # each material's part; they add up to 1


class State(Enum):
    RUNNING = "running"  # moving material; an element with a limit is at it
    STARVED = "starved"
    BLOCKED = "blocked"
    DOWN = "down"
    IDLE = "idle"  # closed, off shift, or waiting for work

    __hash__ = object.__hash__  # Enum's is written in Python, and the canvas sorts thousands by state in each frame


class LayerView(NamedTuple):
    amount: float
    shares: Shares


class PortionView(NamedTuple):
    """A stretch of loaded belt. Its ends are parts of the length, and its height a part of the greatest."""

    tail: float
    head: float
    height: float
    shares: Shares


class ElementView(NamedTuple):
    state: State
    inflow: float
    outflow: float
    level: float  # an equation element's value
    capacity: float
    layers: tuple[LayerView, ...] = ()  # first out first
    portions: tuple[PortionView, ...] = ()
    speed: float = 0.0
    slats: tuple[float, ...] = ()  # first out first
    remark: str = ""  # such as a batch's phase, or the queue at a berth


class ConnectionView(NamedTuple):
    rate: float
    shares: Shares


class Frame(NamedTuple):
    """Views go by the uid of their element or connection."""

    time: float
    events: int
    elements: Mapping[int, ElementView]
    connections: Mapping[int, ConnectionView]
