"""What a drag does. Each shows its result as it goes and makes one edit when it ends."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from flowyard.gui import theme
from flowyard.gui.canvas.paint import marks
from flowyard.gui.canvas.paint.inks import NO_BRUSH, NO_PEN, pen
from flowyard.gui.canvas.paint.still import paint_arrow
from flowyard.gui.canvas.sheet.figures import Figure, Line
from flowyard.gui.canvas.sheet.geometry import as_rect, heading, opposite, spanning, step
from flowyard.gui.canvas.sheet.handles import REACH, Grip, Handle
from flowyard.model.document import wiring
from flowyard.model.document.element import Connection, Element, Point
from flowyard.model.document.model import Model
from flowyard.model.document.presentation import Note
from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.document.record import Part
from flowyard.model.document.targets import with_parts
from flowyard.model.document.units import figure
from flowyard.model.editing import edits, placing
from flowyard.model.errors import ModelError

if TYPE_CHECKING:
    from flowyard.gui.canvas.view import Canvas

MOST_PREVIEWED = 60  # more parts than this are dragged as outlines
SPLICE_REACH = 14.0
SMALLEST_NOTE = (60.0, 30.0)


class Gesture:
    def __init__(self, canvas: "Canvas", start: Point) -> None:
        self.canvas, self.model = canvas, canvas.model
        self.start = self.point = start
        self.description = ""  # of the edit
        self.result: Model | None = None

    def move(self, point: Point) -> None:
        self.point = point

    def finish(self) -> None:
        if self.result is not None:
            self.canvas.document.edit(self.description, self.result)

    def paint(self, painter: QPainter) -> None:
        pass

    def _propose(self, description: str, result: Model) -> None:
        self.description, self.result = description, result
        self.canvas.preview(result)


class Pan(Gesture):
    def move(self, point: Point) -> None:
        self.canvas.pan((self.canvas.to_view(point) - self.canvas.to_view(self.start)).toPoint())


class RubberBand(Gesture):
    """The selection changes only at the end, since each change sets the inspector to work."""

    def __init__(self, canvas: "Canvas", start: Point) -> None:
        super().__init__(canvas, start)
        self._caught: set[int] = set()

    def move(self, point: Point) -> None:
        self.point, self._caught = point, self.canvas.sheet.uids_in(spanning(self.start, point))

    def finish(self) -> None:
        self.canvas.document.select(self.canvas.document.selection | self._caught)

    def paint(self, painter: QPainter) -> None:
        accent = self.canvas.inks.colours.accent
        marks.paint_halos(painter, self.canvas.sheet, self._caught, accent, 0.25)
        painter.setPen(pen(accent, 1, cosmetic=True))
        painter.setBrush(theme.faded(accent, 0.08))
        painter.drawRect(as_rect(spanning(self.start, self.point)))


class Move(Gesture):
    def __init__(self, canvas: "Canvas", start: Point, grabbed: Part | None = None) -> None:
        """The grabbed part lands on the grid. Without one, as with the arrow keys, nothing snaps."""
        super().__init__(canvas, start)
        self._uids = movable(self.model, canvas.document.selection)
        self._anchor = placing.points_of(grabbed)[0] if grabbed else None
        self._by = (0.0, 0.0)

    def move(self, point: Point) -> None:
        self.point, by = point, (point[0] - self.start[0], point[1] - self.start[1])
        if self._anchor:
            x, y = self.canvas.snapped(step(self._anchor, by, 1))
            by = (x - self._anchor[0], y - self._anchor[1])
        if by != self._by:
            self._by = by
            if len(self._uids) <= MOST_PREVIEWED:
                self.canvas.preview(self._moved())

    def finish(self) -> None:
        if self._by != (0, 0):
            self.canvas.document.edit(f"Move {described(self.model, self._uids)}", self._moved())

    def paint(self, painter: QPainter) -> None:
        if len(self._uids) > MOST_PREVIEWED:
            painter.translate(*self._by)
            marks.paint_halos(painter, self.canvas.sheet, self._uids, self.canvas.inks.colours.muted, 0.2)
            painter.translate(*opposite(self._by))

    def _moved(self) -> Model:
        return placing.moved(self.model, dict.fromkeys(self._uids, self._by))


class Drop(Gesture):
    """Places a new element, or one that has no connections. Dropped on a connection, it is spliced in."""

    def __init__(self, canvas: "Canvas", start: Point, element: Element) -> None:
        super().__init__(canvas, start)
        self._original = self._element = element
        self._line: Line | None = None
        self._refusal = ""
        self._refusals: dict[int, str] = {}  # by a connection's uid

    def move(self, point: Point) -> None:
        canvas, origin = self.canvas, placing.centre(self._original)
        at = step(origin, (point[0] - self.start[0], point[1] - self.start[1]), 1)
        self._line, self._refusal, at = canvas.sheet.line_at(at, SPLICE_REACH), "", canvas.snapped(at)
        if self._line:
            track = self._line.track
            at = track.at(track.nearest(at).part)[0]
        self._element = placing.shifted(self._original, (at[0] - origin[0], at[1] - origin[1]))
        if self._line:
            self._refusal = self._refusal_of(self._line.connection)
            self._line = None if self._refusal else self._line
        canvas.remark(self._refusal or ("Release to splice it in." if self._line else ""), bool(self._refusal))

    def finish(self) -> None:
        element, model = self._element, self._placed()
        verb = "Move" if element.uid in self.model.by_uid else "Add"
        if self._line:
            connection = self._line.connection
            model = edits.spliced(placing.with_room(model, element, connection), element, connection)
        self.canvas.document.edit(f"{'Splice in' if self._line else verb} {element.name}", model)
        self.canvas.document.select([element.uid])
        if self._refusal:
            self.canvas.refuse(self._refusal)

    def paint(self, painter: QPainter) -> None:
        inks = self.canvas.inks
        if self._line:
            marks.paint_halos(painter, self.canvas.sheet, [self._line.connection.uid], inks.colours.accent, 0.35)
        marks.paint_ghost(painter, inks, Figure(Model(), self._element))

    def _refusal_of(self, connection: Connection) -> str:
        """Each is tried once, since a trial costs several passes over the model."""
        if connection.uid not in self._refusals:
            try:
                edits.spliced(self._placed(), self._element, connection)
                self._refusals[connection.uid] = ""
            except ModelError as error:
                self._refusals[connection.uid] = str(error)
        return self._refusals[connection.uid]

    def _placed(self) -> Model:
        known = self._element.uid in self.model.by_uid
        return with_parts(self.model, [self._element]) if known else edits.with_element(self.model, self._element)


class DropNote(Gesture):
    def __init__(self, canvas: "Canvas", note: Note) -> None:
        super().__init__(canvas, note.at)
        self._note = note

    def move(self, point: Point) -> None:
        self._note = replace(self._note, at=self.canvas.snapped(point))

    def finish(self) -> None:
        self.canvas.commands.add_note(self._note)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(pen(self.canvas.inks.colours.accent, 1, dashed=True, cosmetic=True))
        painter.setBrush(NO_BRUSH)
        painter.drawRoundedRect(as_rect(placing.extent([self._note])), 6, 6)


class Connect(Gesture):
    """Draws a connection from either end, or moves an end of one that is there."""

    def __init__(self, canvas: "Canvas", handle: Handle) -> None:
        super().__init__(canvas, handle.at)
        self._backward, self._spill = handle.grip in (Grip.INLET, Grip.TAIL), handle.grip is Grip.SPILL
        self._old: Connection | None = None
        uid = handle.uid
        if line := canvas.sheet.lines.get(uid):
            self._old, self._spill = line.connection, line.connection.spill and not self._backward
            self.start = line.ports[self._backward].at
            uid = self.model.by_name[self._old.target if self._backward else self._old.source].uid
        self._origin = canvas.sheet.figures[uid]
        self._other: Figure | None = None
        self._connection: Connection | None = None
        self._refusal = ""

    def move(self, point: Point) -> None:
        other = self.canvas.sheet.figure_at(point, REACH)
        if other is self._origin and math.dist(point, self.start) < REACH:
            other = None
        self.point, self._other, self._connection, self._refusal = point, other, None, ""
        if other is None:
            self.canvas.remark("")
            return
        backward = self._backward
        source, target = (other, self._origin) if backward else (self._origin, other)
        offset = None
        if not backward and target.track and isinstance(target.element, Conveyor):
            offset = offset_at(self.canvas, target, point)
        self._connection = Connection(source.element.name, target.element.name, offset=offset, spill=self._spill)
        if self._old:  # so that it is not in its own way
            self._connection = replace(self._connection, uid=self._old.uid)
        self._refusal = wiring.refusal(self.model, self._connection) or ""
        if not self._refusal:
            port = source.outlet() if backward else target.inlet()
            self.point = target.arrival_point(self._connection)[0] if offset else port.at
        self.canvas.remark(self._refusal or (f"Loads at {figure(offset)}" if offset else ""), bool(self._refusal))

    def finish(self) -> None:
        old, new = self._old, self._connection
        if self._refusal:
            self.canvas.refuse(self._refusal)
        elif new and not old:
            self.canvas.commands.add_connection(new)
        elif new and old and (new.source, new.target) != (old.source, old.target):
            self.canvas.document.edit(f"Reconnect {old.label}", edits.rewired(self.model, old, new))

    def paint(self, painter: QPainter) -> None:
        colours = self.canvas.inks.colours
        colour = colours.error if self._refusal else colours.accent
        if self._other:
            marks.paint_halos(painter, self.canvas.sheet, [self._other.element.uid], colour, 0.25)
        tail, tip = (self.point, self.start) if self._backward else (self.start, self.point)
        painter.setPen(pen(colour, 2, dashed=self._connection is None or bool(self._refusal)))
        painter.drawLine(QPointF(*tail), QPointF(*step(tip, heading(tip, tail), 6)))
        painter.setPen(NO_PEN)
        painter.setBrush(colour)
        paint_arrow(painter, tip, heading(tail, tip), 10, 4.5)


class Bend(Gesture):
    """Drags a vertex of a belt or a bend of a connection, or a new one."""

    def __init__(self, canvas: "Canvas", handle: Handle) -> None:
        super().__init__(canvas, handle.at)
        self._part, self._handle = self.model.by_uid[handle.uid], handle

    def move(self, point: Point) -> None:
        points, number = list(placing.points_of(self._part)), self._handle.number
        points[number : number + (self._handle.grip is Grip.VERTEX)] = [self.canvas.snapped(point)]
        if len(set(points)) == len(points):
            self._propose(f"Bend {self._part.label}", with_parts(self.model, [placing.reshaped(self._part, points)]))


class SlideArrival(Gesture):
    def __init__(self, canvas: "Canvas", handle: Handle) -> None:
        super().__init__(canvas, handle.at)
        self._connection = canvas.sheet.lines[handle.uid].connection
        self._belt = canvas.sheet.figures[self.model.by_name[self._connection.target].uid]

    def move(self, point: Point) -> None:
        offset = offset_at(self.canvas, self._belt, point)
        moved = with_parts(self.model, [replace(self._connection, offset=offset)])
        self._propose(f"Move the arrival point of {self._connection.label}", moved)
        self.canvas.remark(f"Loads at {figure(offset or 0.0)}")


class Resize(Gesture):
    def __init__(self, canvas: "Canvas", handle: Handle) -> None:
        super().__init__(canvas, handle.at)
        self._note = next(note for note in self.model.notes if note.uid == handle.uid)

    def move(self, point: Point) -> None:
        (x, y), (left, top) = self.canvas.snapped(point), self._note.at
        size = max(x - left, SMALLEST_NOTE[0]), max(y - top, SMALLEST_NOTE[1])
        note = replace(self._note, size=size)
        self._propose(f"Resize {described(self.model, [note.uid])}", with_parts(self.model, [note]))


BY_GRIP = {
    **dict.fromkeys((Grip.OUTLET, Grip.INLET, Grip.SPILL, Grip.TAIL, Grip.TIP), Connect),
    **dict.fromkeys((Grip.VERTEX, Grip.MIDPOINT), Bend),
    Grip.ARRIVAL: SlideArrival,
    Grip.CORNER: Resize,
}


def drag_of(canvas: "Canvas", part: Part | None, start: Point) -> Gesture:
    """The gesture that a drag begins where there is no handle."""
    model, alone = canvas.model, len(canvas.document.selection) == 1
    if part is None:
        return RubberBand(canvas, start)
    if isinstance(part, Connection):
        return Bend(canvas, new_vertex(canvas, part.uid, start))
    if isinstance(part, Element) and alone and not model.incoming[part.name] and not model.outgoing[part.name]:
        return Drop(canvas, start, part)
    return Move(canvas, start, part)


def new_vertex(canvas: "Canvas", uid: int, point: Point) -> Handle:
    """Where among the points of a belt or a connection one more belongs."""
    line = canvas.sheet.lines.get(uid)
    track = line.track if line else canvas.sheet.figures[uid].track
    assert track
    nearest = track.nearest(point)
    if line:
        number = sum(track.nearest(bend).part < nearest.part for bend in line.connection.bends)
    else:
        number = nearest.segment + 1
    return Handle(Grip.MIDPOINT, track.at(nearest.part)[0], uid, number)


def offset_at(canvas: "Canvas", belt: Figure, point: Point) -> float | None:
    """The offset that a point on a belt stands for, as a round figure. None is the tail."""
    assert belt.track and isinstance(belt.element, Conveyor)
    length, part = belt.element.length, belt.track.nearest(point).part
    if not length or part * belt.track.length < 12:
        return None
    grain = 10.0 ** math.floor(math.log10(length / (20 if canvas.snaps else 200)))
    offset = float(f"{round(part * length / grain) * grain:.6g}")
    return (offset if offset < length else float(f"{offset - grain:.6g}")) or None


def movable(model: Model, selection: Collection[int]) -> list[int]:
    """The selected elements and notes, with whatever the selected frames hold."""
    parts = [part for uid in sorted(selection) if isinstance(part := model.by_uid[uid], Element | Note)]
    frames = [part for part in parts if isinstance(part, Note) and part.frame]
    held = [part for inside in placing.framed(model, frames).values() for part in inside]
    return list(dict.fromkeys(part.uid for part in (*parts, *held)))


def described(model: Model, uids: Collection[int]) -> str:
    """For the name of an edit."""
    if len(uids) != 1:
        return f"{len(uids)} parts"
    part = model.by_uid[next(iter(uids))]
    return part.label or ("frame" if getattr(part, "frame", False) else type(part).__name__.lower())
