"""Square routes for connections, around symbols and names, and off the lanes of other connections."""

import heapq
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from flowyard.gui.canvas.sheet.geometry import BoxIndex, Port, grown, holds, overlaps, spanning, step
from flowyard.model.document.element import Point
from flowyard.model.editing.placing import Box

STUB = 18.0  # a line leaves its port straight for this far
TALL_STUB = 28.0  # and further upward, to pass over the signs and figures of a row
CLEARANCE = 16.0
BEND_COST = 40.0
MOST_TRIES = 60
CROWDED_LANE = 30  # lines
LONG = 2000.0
Plan = tuple[float, float, float]  # across to the first x, up or down to y, across to the second x


class Ends(NamedTuple):
    uids: tuple[int, int]  # of a connection's elements
    start: Port
    end: Port


class Router:
    def __init__(self, taken: BoxIndex) -> None:
        """A symbol in `taken` belongs to its element's uid, and a name to the negative of that."""
        self._taken = taken
        self._lanes: dict[tuple[bool, int], dict[int, tuple[float, float, Port, Port]]] = {}
        self._lanes_of: dict[int, list[tuple[bool, int]]] = {}

    def route(self, ends: Ends, bends: Sequence[Point], is_piled: bool) -> list[Point]:
        """There is no clear way into a pile of elements, so none is looked for."""
        return through(ends.start, ends.end, bends) if bends else self._searched(ends, 1 if is_piled else MOST_TRIES)

    def take_lanes(self, uid: int, ports: tuple[Port, Port], points: Sequence[Point]) -> None:
        keys = self._lanes_of[uid] = []
        for a, b in itertools.pairwise(points):
            key, low, high = _lane(a, b)
            self._lanes.setdefault(key, {})[uid] = (low, high, *ports)
            keys.append(key)

    def forget(self, uid: int) -> None:
        for key in self._lanes_of.pop(uid, ()):
            if (lane := self._lanes.get(key)) and lane.pop(uid, None) and not lane:
                del self._lanes[key]

    def _searched(self, ends: Ends, tries: int) -> list[Point]:
        """Tries the cheapest plan. Whatever that runs into suggests two more: one past each side of it."""
        _, start, end = ends
        first, last = _stubs(start, end)
        (x0, y0), (x1, y1) = first, last
        if y0 == y1 and start.outward[0] * (x1 - x0) >= 0 and start.outward[0] == -end.outward[0] != 0:
            straight = [start.at, end.at]
            if not self._obstacle(start.at, end.at, ends, first, last):
                return straight
        turn = (x0 + x1) / 2 if abs(x1 - x0) < 120 else x1 - (30 if x1 > x0 else -30)
        plans = [(turn, y1, x1), (x0, (y0 + y1) / 2, x1), (x0, y1, x1), (x1, y1, x1)]
        queue: list[tuple[float, int, Plan, list[Point]]] = []
        seen: set[Plan] = set()
        fallback: list[Point] = []
        for _ in range(tries):
            for plan in plans:
                if plan not in seen:
                    seen.add(plan)
                    points = _simplified([start.at, *_corners(first, plan, last), end.at])
                    heapq.heappush(queue, (_cost(points, start, end), len(seen), plan, points))
            if not queue:
                break
            _, _, plan, points = heapq.heappop(queue)
            fallback = fallback or points
            detours = self._detours(plan, ends, first, last)
            if detours is None:
                return points
            plans = detours
        return fallback

    def _detours(self, plan: Plan, ends: Ends, first: Point, last: Point) -> list[Plan] | None:
        xa, y, xb = plan
        for index, (a, b) in enumerate(itertools.pairwise(_corners(first, plan, last))):
            if a != b and (box := self._obstacle(a, b, ends, first, last)):
                left, top, right, bottom = grown(box, CLEARANCE)
                across = [(xa, top, xb), (xa, bottom, xb)]
                if index == 2:
                    return across
                if index < 2:
                    return [(left, y, xb), (right, y, xb), *across]
                return [(xa, y, left), (xa, y, right), *across]
        return None

    def _obstacle(self, a: Point, b: Point, ends: Ends, first: Point, last: Point) -> Box | None:
        key, low, high = _lane(a, b)
        lane = self._lanes.get(key, {})
        if len(lane) >= CROWDED_LANE and high - low > LONG:  # the trunk of a wide fan, which others have looked at
            return None
        span, name = spanning(a, b), None
        for box, owners in self._taken.overlapping(grown(span, 2)):
            if ends.uids[0] in owners or ends.uids[1] in owners:
                if overlaps(grown(box, -1), span) and not _holds_stub(box, first, last):
                    return box
            elif next(iter(owners)) > 0:
                return box
            elif name is None and not _holds_stub(box, first, last):
                name = box
        if name:
            return name
        # Lines may share a lane only where they share a port.
        for other_low, other_high, start, end in lane.values() if len(lane) < CROWDED_LANE else ():
            if other_low + 1 < high and low + 1 < other_high and start != ends.start and end != ends.end:
                at = a[1] if key[0] else a[0]
                return (other_low, at, other_high, at) if key[0] else (at, other_low, at, other_high)
        return None


def through(start: Port, end: Port, bends: Sequence[Point]) -> list[Point]:
    """A square route through the points that the user chose."""
    points, level = [start.at, step(start.at, start.outward, STUB)], start.outward[0] != 0
    direction = start.outward
    last = step(end.at, end.outward, STUB)
    for x, y in [*bends, last]:
        here = points[-1]
        if (x, y) == last:  # arrive along the port, where that needs no doubling back
            ahead = (x - here[0]) * end.outward[0] + (y - here[1]) * end.outward[1] <= 0
            level = (end.outward[0] == 0) == ahead
        elif (x - here[0]) * direction[0] + (y - here[1]) * direction[1] < 0:
            level = not level
        corner = (x, here[1]) if level else (here[0], y)
        before = here if corner == (x, y) else corner
        direction = (x - before[0], y - before[1])
        level = direction[0] != 0
        points += [corner, (x, y)]
    return _simplified([*points, end.at], keep=bends)


def _stubs(start: Port, end: Port) -> tuple[Point, Point]:
    gap = (end.at[0] - start.at[0]) * start.outward[0] + (end.at[1] - start.at[1]) * start.outward[1]
    face_to_face = start.outward == (-end.outward[0], -end.outward[1]) and gap > 0
    most = gap / 2 if face_to_face else math.inf
    return _stub(start, most), _stub(end, most)


def _stub(port: Port, most: float) -> Point:
    return step(port.at, port.outward, min(STUB if port.outward[0] else TALL_STUB, most))


def _holds_stub(box: Box, first: Point, last: Point) -> bool:
    return holds(grown(box, 2), first) or holds(grown(box, 2), last)


def _corners(first: Point, plan: Plan, last: Point) -> list[Point]:
    xa, y, xb = plan
    return [first, (xa, first[1]), (xa, y), (xb, y), (xb, last[1]), last]


def _simplified(points: Sequence[Point], keep: Sequence[Point] = ()) -> list[Point]:
    kept = [points[0]]
    for point in points[1:]:
        if len(kept) > 1 and kept[-1] not in keep:
            (ax, ay), (bx, by) = kept[-2:]
            if ax == bx == point[0] or ay == by == point[1]:
                kept.pop()
        if point != kept[-1]:
            kept.append(point)
    return kept if len(kept) > 1 else kept * 2


def _cost(points: Sequence[Point], start: Port, end: Port) -> float:
    cost = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in itertools.pairwise(points)) + BEND_COST * len(points)
    for port, (x, y) in ((start, points[1]), (end, points[-2])):
        if (x - port.at[0]) * port.outward[0] + (y - port.at[1]) * port.outward[1] < 8:  # doubles back
            cost += 10 * BEND_COST
    return round(cost, 3)


def _lane(a: Point, b: Point) -> tuple[tuple[bool, int], float, float]:
    level = a[1] == b[1]
    key, low, high = ((level, round(a[1] / 6)), a[0], b[0]) if level else ((level, round(a[0] / 6)), a[1], b[1])
    return (key, low, high) if low < high else (key, high, low)
