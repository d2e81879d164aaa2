"""The geometry of an element on the sheet, and of a connection: where it is, how it faces, where lines meet it."""

import itertools
import math
from dataclasses import dataclass, field
from functools import cached_property

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath, QTransform

from flowyard.gui.canvas.sheet.geometry import (
    DOWN,
    LEFT,
    RIGHT,
    UP,
    Port,
    Track,
    as_rect,
    between,
    box_around,
    grown,
    heading,
    nearest_axis,
    opposite,
    spanning,
    step,
    translated,
    union,
)
from flowyard.gui.canvas.sheet.symbols import CLOUD_DISTANCE, symbol_of
from flowyard.model.document.element import Connection, Element, Point
from flowyard.model.document.equation_elements import Flow, SlatConveyor, Stock
from flowyard.model.document.model import Model
from flowyard.model.document.rate_elements import Batch, Bunker, Conveyor, Merge, Split, Tank
from flowyard.model.editing.placing import Box, bounds, centre, shifted, vertices

BELT_RADIUS = 6.0
LOAD_HEIGHT = 16.0  # of a full portion
IN_LINE = 36.0  # neighbours that are off by less count as straight ahead
CORNER_RADIUS = 8.0
ARROW_LENGTH = 9.0
# A line's tags with their places, and where its rate is written, with the side of that point.
Captions = tuple[list[tuple[Point, str]], tuple[Point, int] | None]


class Figure:
    """An element on the sheet."""

    def __init__(self, model: Model, element: Element) -> None:
        self.element = element
        self.symbol = symbol_of(element)
        self.at = centre(element)
        self.facing = RIGHT
        self.track = Track(vertices(element)) if isinstance(element, Conveyor) else None
        self.clouds: list[Point] = []  # their directions
        self.name_lines: list[str] = []
        self.name_box: Box = box_around(self.at, 0, 0)
        self.name_side = 0  # the name lies to the left (-1), to the right (1) or in the middle
        if self.track:
            self.facing = LEFT if self.track.points[-1][0] < self.track.points[0][0] else RIGHT
            self.boxes = self._belt_boxes(self.track)
            self.box = union(self.boxes)
            return
        self.facing = _facing(model, element, self.at, self.symbol.turns)
        width, height = self.symbol.half_width, self.symbol.half_height
        self.box = box_around(self.at, width, height) if self.facing[0] else box_around(self.at, height, width)
        self.boxes = [self.box]
        if isinstance(element, Flow):
            ends = ((opposite(self.facing), model.incoming), (self.facing, model.outgoing))
            self.clouds = [side for side, connections in ends if not connections.get(element.name)]
            self.boxes += [box_around(step(self.at, side, CLOUD_DISTANCE), 13, 11) for side in self.clouds]

    @cached_property
    def rect(self) -> QRectF:
        return as_rect(self.box)

    @cached_property
    def transform(self) -> QTransform:
        """From its symbol to the sheet."""
        x, y = self.facing
        return QTransform(x, 0, 0, 1, *self.at) if x else QTransform(0, y, 1, 0, *self.at)

    @cached_property
    def body(self) -> QPainterPath:
        return self.transform.map(self.symbol.body)

    @cached_property
    def details(self) -> QPainterPath:
        return self.transform.map(self.symbol.details)

    def shift(self, by: Point) -> None:
        self.element, self.at = shifted(self.element, by), step(self.at, by, 1)
        self.track = Track(vertices(self.element)) if isinstance(self.element, Conveyor) else None
        self.box, self.name_box = translated(self.box, by), translated(self.name_box, by)
        self.boxes = [translated(box, by) for box in self.boxes]
        for cached in ("rect", "transform", "body", "details"):
            self.__dict__.pop(cached, None)

    def side(self, outward: Point, along: float = 0.0) -> Port:
        left, top, right, bottom = self.box
        if outward[0]:
            return Port((right if outward[0] > 0 else left, self.at[1] + along), outward)
        return Port((self.at[0] + along, bottom if outward[1] > 0 else top), outward)

    def outlet(self) -> Port:
        if self.track:
            direction = nearest_axis(heading(*self.track.segments[-1]))
            return Port(step(self.track.points[-1], direction, BELT_RADIUS), direction)
        return self.side(self.facing)

    def inlet(self) -> Port:
        if self.track:
            direction = opposite(nearest_axis(heading(*self.track.segments[0])))
            return Port(step(self.track.points[0], direction, BELT_RADIUS), direction)
        return self.side(opposite(self.facing))

    def spill(self) -> Port:
        return Port((self.at[0] + 15 * self.facing[0], self.box[1] + 1), UP)

    def arrival_point(self, connection: Connection) -> tuple[Point, Point]:
        """Where a connection loads this belt, and the belt's direction there."""
        assert self.track and isinstance(self.element, Conveyor)
        return self.track.at(_belt_part(self.element, connection))

    def load_side(self, direction: Point) -> Point:
        """The side of a belt on which its load lies, where it runs in a direction."""
        return direction[1] * self.facing[0], -direction[0] * self.facing[0]

    def _belt_boxes(self, track: Track) -> list[Box]:
        boxes = []
        for a, b in track.segments:
            slanted = a[0] != b[0] and a[1] != b[1]
            pieces = min(16, math.ceil(math.dist(a, b) / 40)) if slanted else 1
            side = self.load_side(heading(a, b))
            for first, last in itertools.pairwise(between(a, b, n / pieces) for n in range(pieces + 1)):
                load = [step(end, side, LOAD_HEIGHT) for end in (first, last)]
                boxes.append(grown(bounds([first, last, *load]), BELT_RADIUS))
        return boxes


def _belt_part(belt: Conveyor, connection: Connection) -> float:
    return min((connection.offset or 0.0) / belt.length, 1.0) if belt.length else 0.0


def _start_of(source: Element) -> Point:
    return vertices(source)[-1] if isinstance(source, Conveyor) else centre(source)


def _end_of(target: Element, connection: Connection) -> Point:
    if isinstance(target, Conveyor):
        return Track(vertices(target)).at(_belt_part(target, connection))[0]
    return centre(target)


def _facing(model: Model, element: Element, at: Point, turns: bool) -> Point:
    """With the flow: to the right, unless its neighbours say otherwise."""
    by_name, (x, y) = model.by_name, at
    arriving = [_start_of(by_name[c.source]) for c in model.incoming.get(element.name, ())[:8]]
    leaving = [_end_of(by_name[c.target], c) for c in model.outgoing.get(element.name, ())[:8]]
    votes, fall, is_upright = 0.0, 0.0, turns and bool(arriving or leaving)
    for sign, places in ((-1, arriving), (1, leaving)):
        for other in places:
            across, down = sign * (other[0] - x), sign * (other[1] - y)
            votes += ((across > IN_LINE) - (across < -IN_LINE)) / len(places)
            fall, is_upright = fall + down, is_upright and abs(across) < IN_LINE < abs(down)
    if is_upright:
        return UP if fall < 0 else DOWN
    return LEFT if votes < -0.7 else RIGHT


def ports(model: Model, connection: Connection, source: Figure, target: Figure) -> tuple[Port, Port]:
    start, end = _start_of(source.element), _end_of(target.element, connection)
    if connection.bends:
        end, start = connection.bends[0], connection.bends[-1]
    if isinstance(target.element, Flow) and not source.track:
        leaving = _pipe_port(source, target, opposite(target.facing))
    elif connection.spill:
        leaving = source.spill()
    elif isinstance(source.element, Split):
        leaving = _branch_port(source, source.facing, end, len(model.outgoing[connection.source]))
    else:
        below = source.symbol.vessel and abs(end[0] - source.at[0]) < IN_LINE and end[1] > source.box[3]
        leaving = source.side(DOWN) if below and source.element.inlets else source.outlet()
    return leaving, _arriving(model, connection, source, target, start)


def _arriving(model: Model, connection: Connection, source: Figure, target: Figure, start: Point) -> Port:
    element = target.element
    if target.track:
        at, direction = target.arrival_point(connection)
        side = target.load_side(direction)
        along = (start[0] - at[0]) * direction[0] + (start[1] - at[1]) * direction[1]
        height = (start[0] - at[0]) * side[0] + (start[1] - at[1]) * side[1]
        if not connection.offset and (height < 2 * IN_LINE or along > 2 * IN_LINE):
            return target.inlet()
        if height < -IN_LINE:
            return Port(step(at, side, -BELT_RADIUS), nearest_axis(opposite(side)))
        # A feed that is nearly overhead drops straight down, without a kink.
        x, y = step(step(at, side, BELT_RADIUS + LOAD_HEIGHT), direction, along if abs(along) < 16 else 0.0)
        return Port((round(x, 2), round(y, 2)), nearest_axis(side))
    if isinstance(source.element, Flow):
        return _pipe_port(target, source, source.facing)
    if isinstance(element, Merge):
        return _branch_port(target, opposite(target.facing), start, len(model.incoming[connection.target]))
    if isinstance(element, Tank | Batch):
        ahead, above = (start[0] - target.at[0]) * target.facing[0], target.box[1] - start[1]
        several = len(model.incoming[element.name]) > 1
        from_above = above > 20 and ((several and isinstance(element, Bunker | Batch)) or abs(ahead) < IN_LINE)
        returning = ahead > IN_LINE and above > -34 - IN_LINE and several
        if from_above or returning:
            return target.side(UP, -14 * target.facing[0] if isinstance(element, Batch) else 0.0)
        if isinstance(element, Bunker | Batch) and start[1] > target.box[3] and several:
            low = target.side(opposite(target.facing), 20)
            return Port(step(low.at, target.facing, 15 if isinstance(element, Bunker) else 2), low.outward)
    return target.inlet()


def _branch_port(junction: Figure, ahead: Point, other: Point, branches: int) -> Port:
    """Branches leave a junction on the side where they are going."""
    x, y = other[0] - junction.at[0], other[1] - junction.at[1]
    along, across = x * ahead[0] + y * ahead[1], y if ahead[0] else x
    if branches == 1 or (along > 0 and abs(across) < IN_LINE):
        return junction.side(ahead)
    sides = (UP, DOWN) if ahead[0] else (LEFT, RIGHT)
    return junction.side(sides[across >= IN_LINE])


def _pipe_port(store: Figure, flow: Figure, toward_store: Point) -> Port:
    """A flow's pipe meets its store head on if it can, and else after one bend."""
    x, y = flow.at[0] - store.at[0], flow.at[1] - store.at[1]
    half_width, half_height = store.box[2] - store.at[0], store.box[3] - store.at[1]
    sideways, upright = RIGHT if x > 0 else LEFT, DOWN if y > 0 else UP
    slack = 4 if isinstance(store.element, Stock | SlatConveyor) else 12
    if toward_store[0]:
        if abs(y) <= half_height - slack:
            return store.side(sideways, y)
        return store.side(upright, math.copysign(slack * 2, x)) if abs(y) > half_height + 18 else store.side(sideways)
    return store.side(upright, x) if abs(x) <= half_width - slack else store.side(sideways)


@dataclass(eq=False)
class Line:
    """A connection on the sheet."""

    connection: Connection
    ports: tuple[Port, Port]
    points: list[Point]
    piped: bool  # part of a flow
    pointed: bool  # ends in an arrow
    box: Box = field(init=False)
    captions: Captions | None = None  # worked out when it is first painted after an edit

    def __post_init__(self) -> None:
        self.box = bounds(self.points)

    @cached_property
    def track(self) -> Track:
        return Track(self.points)

    @cached_property
    def strokes(self) -> list[QLineF]:
        return [QLineF(*a, *b) for a, b in itertools.pairwise(self.points)]

    @cached_property
    def path(self) -> QPainterPath:
        """With round corners, and stopping short of its arrow's tip."""
        points = self.points
        path = QPainterPath(QPointF(*points[0]))
        for before, corner, after in zip(points, points[1:], points[2:], strict=False):
            radius = min(CORNER_RADIUS, math.dist(before, corner) / 2, math.dist(corner, after) / 2)
            path.lineTo(*step(corner, heading(corner, before), radius))
            path.quadTo(*corner, *step(corner, heading(corner, after), radius))
        path.lineTo(*step(points[-1], heading(points[-1], points[-2]), (ARROW_LENGTH - 1) * self.pointed))
        return path

    def shifted(self, by: Point) -> "Line":
        (start, leaving), (end, entering) = self.ports
        ports = Port(step(start, by, 1), leaving), Port(step(end, by, 1), entering)
        connection = shifted(self.connection, by) if self.connection.bends else self.connection
        return Line(connection, ports, [step(point, by, 1) for point in self.points], self.piped, self.pointed)

    def crosses(self, box: Box) -> bool:
        spans = (spanning(a, b) for a, b in itertools.pairwise(self.points))
        return any(s[0] <= box[2] and box[0] <= s[2] and s[1] <= box[3] and box[1] <= s[3] for s in spans)
