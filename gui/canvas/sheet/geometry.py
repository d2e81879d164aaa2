"""Points, boxes and polylines as plain tuples, which are several times quicker than Qt's from Python."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from math import floor
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPolygonF

from flowyard.model.document.element import Point
from flowyard.model.editing.placing import Box

LEFT, RIGHT, UP, DOWN = (-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)


class Port(NamedTuple):
    at: Point
    outward: Point


def step(point: Point, direction: Point, distance: float) -> Point:
    return point[0] + direction[0] * distance, point[1] + direction[1] * distance


def between(a: Point, b: Point, part: float = 0.5) -> Point:
    return a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part


def heading(a: Point, b: Point) -> Point:
    length = math.dist(a, b)
    return ((b[0] - a[0]) / length, (b[1] - a[1]) / length) if length else RIGHT


def opposite(direction: Point) -> Point:
    return 0.0 - direction[0], 0.0 - direction[1]


def nearest_axis(direction: Point) -> Point:
    x, y = direction
    return (RIGHT if x >= 0 else LEFT) if abs(x) > abs(y) else (DOWN if y > 0 else UP)


def box_around(point: Point, half_width: float, half_height: float) -> Box:
    return point[0] - half_width, point[1] - half_height, point[0] + half_width, point[1] + half_height


def spanning(a: Point, b: Point) -> Box:
    (ax, ay), (bx, by) = a, b  # `min` and `max` would take twice as long
    return ax if ax < bx else bx, ay if ay < by else by, bx if ax < bx else ax, by if ay < by else ay


def grown(box: Box, by: float) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def translated(box: Box, by: Point) -> Box:
    return box[0] + by[0], box[1] + by[1], box[2] + by[0], box[3] + by[1]


def union(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def overlaps(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def holds(box: Box, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def as_rect(box: Box) -> QRectF:
    return QRectF(box[0], box[1], box[2] - box[0], box[3] - box[1])


def as_box(rect: QRectF) -> Box:
    return rect.left(), rect.top(), rect.right(), rect.bottom()


def polygon(points: Sequence[Point]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points])


class Nearest(NamedTuple):
    distance: float
    segment: int
    part: float  # of the whole length


class Track:
    """A polyline along which places are given as parts of its length."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self.segments = list(itertools.pairwise(points))
        self.starts = [0.0, *itertools.accumulate(math.dist(a, b) for a, b in self.segments)]
        self.length = self.starts[-1]

    def at(self, part: float) -> tuple[Point, Point]:
        """The point, and the direction of travel there."""
        distance = part * self.length
        index = min(bisect.bisect_right(self.starts, distance), len(self.segments)) - 1
        a, b = self.segments[index]
        direction = heading(a, b)
        return step(a, direction, distance - self.starts[index]), direction

    def chord(self, start: float, end: float) -> QLineF:
        """The straight line between two places on it."""
        if len(self.segments) > 1:
            return QLineF(*self.at(start)[0], *self.at(end)[0])
        (x, y), (to_x, to_y) = self.points
        across, down = to_x - x, to_y - y
        return QLineF(x + across * start, y + down * start, x + across * end, y + down * end)

    def nearest(self, point: Point) -> Nearest:
        found = []
        for index, (a, b) in enumerate(self.segments):
            direction = heading(a, b)
            along = (point[0] - a[0]) * direction[0] + (point[1] - a[1]) * direction[1]
            along = min(max(along, 0.0), math.dist(a, b))
            part = (self.starts[index] + along) / (self.length or 1.0)
            found.append(Nearest(math.dist(point, step(a, direction, along)), index, part))
        return min(found)


Entry = tuple[Box, dict[int, None]]  # a box, and its owners


class BoxIndex:
    """Finds the boxes near a place without looking at the others. Equal boxes are one entry, so a pile costs little."""

    CELL = 192.0
    MOST_CELLS = 256  # a larger box is kept apart, and always looked at

    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], list[Entry]] = {}
        self._large: list[Entry] = []
        self._entries: dict[Box, Entry] = {}
        self._boxes: dict[int, Sequence[Box]] = {}  # by owner

    def put(self, owner: int, boxes: Sequence[Box]) -> None:
        """Replaces the boxes of an owner."""
        self.remove(owner)
        self._boxes[owner] = boxes
        for box in boxes:
            entry = self._entries.get(box)
            if entry is None:
                entry = self._entries[box] = box, {}
                for cell in self._cells_of(box):
                    cell.append(entry)
            entry[1][owner] = None

    def remove(self, owner: int) -> None:
        for box in set(self._boxes.pop(owner, ())):
            _, owners = entry = self._entries[box]
            del owners[owner]
            if not owners:
                del self._entries[box]
                for cell in self._cells_of(box):
                    cell.remove(entry)

    def overlapping(self, box: Box) -> Iterator[Entry]:
        """An entry may come more than once."""
        left, top, right, bottom = box
        columns, rows = self._spans(box)
        cells: Iterable[Iterable[Entry]] = (self._entries.values(),)
        if len(columns) * len(rows) <= len(self._entries):
            cells = (*filter(None, map(self._cells.get, itertools.product(columns, rows))), self._large)
        for cell in cells:
            for entry in cell:
                other = entry[0]
                if left < other[2] and other[0] < right and top < other[3] and other[1] < bottom:
                    yield entry

    def owners(self, box: Box) -> set[int]:
        return {owner for _, owners in self.overlapping(box) for owner in owners}

    def _cells_of(self, box: Box) -> list[list[Entry]]:
        columns, rows = self._spans(box)
        if len(columns) * len(rows) > self.MOST_CELLS:
            return [self._large]
        return [self._cells.setdefault(key, []) for key in itertools.product(columns, rows)]

    def _spans(self, box: Box) -> tuple[range, range]:
        size = self.CELL
        return range(floor(box[0] / size), floor(box[2] / size) + 1), range(
            floor(box[1] / size), floor(box[3] / size) + 1
        )
