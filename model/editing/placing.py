"""Where parts are on the canvas, and moving them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence

from flowyard.model.document.element import Connection, Element, Point
from flowyard.model.document.model import Model
from flowyard.model.document.presentation import Note
from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.document.record import Part
from flowyard.model.editing.altering import AnyPart, altered, redrawn

COLUMN, ROW = 140.0, 120.0  # the room for one element with its name
CLOSEST = 110.0  # that neighbours in a row stand without crowding
BELT_WIDTH = 200.0  # of a belt that has no vertices of its own
Box = tuple[float, float, float, float]  # left, top, right, bottom


def is_placed(element: Element) -> bool:
    return element.at is not None or (isinstance(element, Conveyor) and len(element.points) > 1)


def vertices(belt: Conveyor) -> Sequence[Point]:
    if len(belt.points) > 1:
        return belt.points
    x, y = belt.at or (0.0, 0.0)
    return (x - BELT_WIDTH / 2, y), (x + BELT_WIDTH / 2, y)


def points_of(part: Part) -> Sequence[Point]:
    """The points that fix where a part is."""
    if isinstance(part, Conveyor):
        return vertices(part)
    if isinstance(part, Element):
        return (part.at or (0.0, 0.0),)
    if isinstance(part, Note):
        return part.at, (part.at[0] + part.size[0], part.at[1] + part.size[1])
    return part.bends if isinstance(part, Connection) else ()


def bounds(points: Iterable[Point]) -> Box:
    xs, ys = zip(*(list(points) or [(0.0, 0.0)]), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def extent(parts: Iterable[Part]) -> Box:
    return bounds(point for part in parts for point in points_of(part))


def centre(part: Part) -> Point:
    if isinstance(part, Element) and not isinstance(part, Conveyor):
        return part.at or (0.0, 0.0)
    left, top, right, bottom = bounds(points_of(part))
    return (left + right) / 2, (top + bottom) / 2


def shifted(part: AnyPart, by: Point) -> AnyPart:
    if by == (0, 0) or not (points := points_of(part)):
        return part
    return reshaped(part, [(round(x + by[0], 2), round(y + by[1], 2)) for x, y in points])


def reshaped(part: AnyPart, points: Sequence[Point]) -> AnyPart:
    """A part with other vertices or bends, or else with the first point as its place."""
    if isinstance(part, Conveyor):
        return altered(part, points=points, at=None)
    return altered(part, bends=points) if isinstance(part, Connection) else altered(part, at=points[0])


def moved(model: Model, shifts: Mapping[int, Point]) -> Model:
    """Moves elements and notes, by uid. A connection's bends go along when both of its ends move alike."""
    parts = [shifted(part, by) for uid, by in shifts.items() if isinstance(part := model.by_uid[uid], Element | Note)]
    for connection in model.connections:
        if connection.bends:
            first, second = (shifts.get(model.by_name[end].uid) for end in (connection.source, connection.target))
            if first is not None and first == second:
                parts.append(shifted(connection, first))  # type: ignore[arg-type]
    return redrawn(model, parts)


def with_room(model: Model, element: Element, connection: Connection) -> Model:
    """Before a splice into a straight run that is too short, moves the element and all that follows it along."""
    source, target = model.by_name[connection.source], model.by_name[connection.target]
    (left, y), (right, level) = points_of(source)[-1], points_of(target)[0]
    first, _, last, _ = extent([element])
    if y != level or right <= left or connection.offset:
        return model
    ahead = max(0.0, left + CLOSEST - first)
    push = max(0.0, last + ahead + CLOSEST - right)
    shifts, queue = {element.uid: (ahead, 0.0)}, [target] * bool(push)
    for reached in queue:
        if reached.uid not in shifts and centre(reached)[0] > left:
            shifts[reached.uid] = (push, 0.0)
            queue += [model.by_name[c.target] for c in model.outgoing[reached.name]]
            queue += [model.by_name[c.source] for c in model.incoming[reached.name]]
    return moved(model, shifts)


def framed(model: Model, frames: Sequence[Note]) -> dict[int, list[Element | Note]]:
    """What lies inside each frame, by the frame's uid."""
    parts: list[Element | Note] = [*model.elements, *model.notes] if frames else []
    boxes = sorted(((extent([part]), part) for part in parts), key=lambda pair: pair[0][0])
    lefts, held = [box[0] for box, _ in boxes], {}
    for frame in frames:
        left, top, right, bottom = extent([frame])
        near = boxes[bisect_left(lefts, left) : bisect_right(lefts, right)]
        inside = (part for box, part in near if top <= box[1] and box[3] <= bottom and box[2] <= right)
        held[frame.uid] = [part for part in inside if part is not frame]
    return held


def aligned(model: Model, uids: Iterable[int], axis: int, side: int) -> Model:
    """Lines parts up on x (axis 0) or y (1): with the first (side -1), in the middle (0) or with the last (1)."""
    places = _places(model, uids, axis)
    if len(places) < 2:
        return model
    low, high = min(places.values()), max(places.values())
    line = {-1: low, 0: round((low + high) / 20) * 10.0, 1: high}[side]
    return moved(model, {uid: _along(axis, line - place) for uid, place in places.items()})


def distributed(model: Model, uids: Iterable[int], axis: int) -> Model:
    """Leaves equal gaps between parts, keeping the outer two where they are."""
    places = _places(model, uids, axis)
    if len(places) < 3:
        return model
    spans = {uid: extent([model.by_uid[uid]])[axis::2] for uid in sorted(places, key=places.__getitem__)}
    edges = list(spans.values())
    gap = (edges[-1][1] - edges[0][0] - sum(high - low for low, high in edges)) / (len(edges) - 1)
    shifts, start = {}, edges[0][0]
    for uid, (low, high) in spans.items():
        shifts[uid] = _along(axis, start - low)
        start += high - low + gap
    return moved(model, shifts)


def _places(model: Model, uids: Iterable[int], axis: int) -> dict[int, float]:
    return {uid: centre(part)[axis] for uid in sorted(uids) if isinstance(part := model.by_uid[uid], Element | Note)}


def _along(axis: int, distance: float) -> Point:
    return (0.0, distance) if axis else (distance, 0.0)
