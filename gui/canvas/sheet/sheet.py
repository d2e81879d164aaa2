"""The flow sheet: the geometry of a whole model, kept up to date by looking only at what changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import islice
from operator import is_not
from typing import NamedTuple, TypeVar

from flowyard.gui.canvas.sheet.figures import Figure, Line, ports
from flowyard.gui.canvas.sheet.geometry import BoxIndex, Port, grown, holds, overlaps, step, union
from flowyard.gui.canvas.sheet.lettering import equation_of, place_name
from flowyard.gui.canvas.sheet.routing import CLEARANCE, Ends, Router
from flowyard.model.document.element import Connection, Element, Point
from flowyard.model.document.equation_elements import EquationElement, Flow
from flowyard.model.document.model import Model
from flowyard.model.document.presentation import Note
from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.editing.influences import influences
from flowyard.model.editing.layout import laid_out
from flowyard.model.editing.placing import Box, centre, extent

FAR = 1e8  # what is further out might be taken past the bounds of a position
PILE = 4  # so many symbols and names on one point
MANY_CHANGES = 60  # beyond this, finding what each disturbs costs more than doing all around them again
FRAME_TITLE_HEIGHT = 26.0
Drawn = TypeVar("Drawn", Figure, Line)
Ports = dict[int, tuple[Port, Port]]  # by the uid of their connection


class Visible(NamedTuple):
    box: Box
    figures: list[Figure]
    lines: list[Line]


class Sheet:
    """Its parts are plain objects that are painted in batches: an item of Qt's for each would be too slow."""

    def __init__(self, model: Model) -> None:
        self.model = Model()
        self._visible: Visible | None = None
        self.show(model)

    def show(self, model: Model) -> None:
        before, self.model = self.model, laid_out(model)
        self._visible = None
        for cached in ("box", "influences", "has_states"):
            self.__dict__.pop(cached, None)
        if not any(element.uid in before.by_uid for element in model.elements):
            self.figures: dict[int, Figure] = {}
            self.lines: dict[int, Line] = {}
            self._free_all()
        elif by := self._common_shift(before):
            self._shift(by)
        stale, disturbed = self._changes(before)
        for name in stale:
            disturbed += self._shape(self.model.by_name[name])
        if not stale and not disturbed:
            return
        connections = [c for c in self.model.connections if c.source in stale or c.target in stale]
        new_ports = {c.uid: ports(self.model, c, self._figure(c.source), self._figure(c.target)) for c in connections}
        many, is_piled = len(disturbed) > MANY_CHANGES, cache(self._is_piled)
        disturbed += self._letter(stale, [union(disturbed)] if many else disturbed, new_ports, is_piled)
        around = [union(disturbed)] if many else disturbed
        self._route(new_ports, [grown(box, CLEARANCE + 2) for box in around], is_piled)

    @cached_property
    def box(self) -> Box:
        """Around everything."""
        boxes = [box for figure in self.figures.values() for box in (*figure.boxes, figure.name_box)]
        boxes += [line.box for line in self.lines.values()] + [extent([note]) for note in self.model.notes]
        return union(boxes or [(0.0, 0.0, 0.0, 0.0)])

    @cached_property
    def influences(self) -> list[tuple[int, int]]:
        return [(cause.uid, effect.uid) for cause, effect in influences(self.model)]

    @cached_property
    def has_states(self) -> bool:
        return not all(isinstance(element, EquationElement) for element in self.model.elements)

    def box_of(self, uid: int) -> Box | None:
        if drawn := self.figures.get(uid) or self.lines.get(uid):
            return drawn.box
        part = self.model.by_uid.get(uid)
        return extent([part]) if isinstance(part, Note) else None

    def visible(self, box: Box) -> Visible:
        if self._visible is None or self._visible.box != box:
            figures, lines = self.figures.values(), self.lines.values()
            self._visible = Visible(box, _within(figures, grown(box, 200)), _within(lines, grown(box, 60)))
        return self._visible

    def figure_at(self, point: Point, slack: float, names: bool = True) -> Figure | None:
        reach = grown((*point, *point), slack)
        found = self._symbols_in(reach) or (self._names_in((*point, *point)) if names else ())
        figures = [self.figures[uid] for uid in found]
        return min(figures, key=lambda f: (not holds(f.box, point), bool(f.track), -f.element.uid), default=None)

    def line_at(self, point: Point, slack: float, ignoring: str = "") -> Line | None:
        near = [
            (line.track.nearest(point).distance, uid)
            for uid, line in self.lines.items()
            if holds(grown(line.box, slack), point) and ignoring not in (line.connection.source, line.connection.target)
        ]
        distance, uid = min(near, default=(slack + 1, 0))
        return self.lines[uid] if distance <= slack else None

    def note_at(self, point: Point, slack: float) -> Note | None:
        """A frame is picked by its title or its edge, so that a drag inside it can select."""
        for note in sorted(self.model.notes, key=lambda note: (note.frame, -note.uid)):
            left, top, right, bottom = box = extent([note])
            hollow = grown((left, top + FRAME_TITLE_HEIGHT, right, bottom), -slack)
            if holds(grown(box, slack), point) and not (note.frame and holds(hollow, point)):
                return note
        return None

    def uid_at(self, point: Point, slack: float) -> int | None:
        if figure := self.figure_at(point, slack / 2, names=False):
            return figure.element.uid
        if line := self.line_at(point, slack):
            return line.connection.uid
        if figure := self.figure_at(point, 0):
            return figure.element.uid
        note = self.note_at(point, slack)
        return note.uid if note else None

    def uids_in(self, box: Box) -> set[int]:
        """The elements that a box touches, and the notes that it encloses. With neither, the lines that it touches."""
        uids = self._symbols_in(box)
        uids |= {note.uid for note in self.model.notes if union([box, extent([note])]) == box}
        return uids or {
            uid for uid, line in self.lines.items() if overlaps(grown(line.box, 1), box) and line.crosses(box)
        }

    def is_free(self, box: Box) -> bool:
        return not any(self._taken.overlapping(box))

    def _symbols_in(self, box: Box) -> set[int]:
        return {owner for owner in self._taken.owners(box) if owner > 0}

    def _names_in(self, box: Box) -> set[int]:
        return {-owner for owner in self._taken.owners(box) if owner < 0}

    def _is_piled(self, uid: int) -> bool:
        at = self.figures[uid].at
        return sum(len(owners) for _, owners in islice(self._taken.overlapping((*at, *at)), PILE)) >= PILE

    def _figure(self, name: str) -> Figure:
        return self.figures[self.model.by_name[name].uid]

    def _free_all(self) -> None:
        self._taken = BoxIndex()  # by each symbol, under its element's uid, and each name, under the negative of that
        self._router = Router(self._taken)

    def _common_shift(self, before: Model) -> Point | None:
        """That by which most of a large sheet has moved."""
        if sum(map(is_not, before.elements, self.model.elements)) <= MANY_CHANGES:
            return None
        figures = self.figures
        moves = [(figures[each.uid].at, centre(each)) for each in self.model.elements if each.uid in figures]
        [(by, count)] = Counter((round(b[0] - a[0], 2), round(b[1] - a[1], 2)) for a, b in moves).most_common(1)
        is_most = by != (0, 0) and 2 * count > len(figures)
        return by if is_most and all(max(map(abs, step(f.at, by, 1))) < FAR for f in figures.values()) else None

    def _shift(self, by: Point) -> None:
        """Takes everything along as it is. What has in fact stayed behind then counts as having moved back."""
        self._free_all()
        for uid, figure in self.figures.items():
            figure.shift(by)
            self._taken.put(uid, figure.boxes)
            self._taken.put(-uid, [figure.name_box])
        for uid, line in self.lines.items():
            moved = self.lines[uid] = line.shifted(by)
            self._router.take_lanes(uid, moved.ports, moved.points)

    def _changes(self, before: Model) -> tuple[dict[str, None], list[Box]]:
        """Drops what is gone. Gives the elements to shape again, in the model's order, and the places set free."""
        model, freed = self.model, []
        stale: set[str] = set()
        for uid in self.figures.keys() - model.by_uid.keys():
            figure = self.figures.pop(uid)
            freed += [*figure.boxes, figure.name_box]
            self._taken.remove(uid)
            self._taken.remove(-uid)
        for uid in self.lines.keys() - model.by_uid.keys():
            connection = self.lines.pop(uid).connection
            self._router.forget(uid)
            ends = (model.by_uid.get(before.by_name[end].uid) for end in (connection.source, connection.target))
            stale.update(end.name for end in ends if isinstance(end, Element))
        for element in model.elements:
            known = self.figures.get(element.uid)
            if known and (known.element is element or _place(known.element) == _place(element)):
                known.element = element
                continue
            stale.add(element.name)
            stale.update(connection.source for connection in model.incoming[element.name])
            stale.update(connection.target for connection in model.outgoing[element.name])
        for connection in model.connections:
            line = self.lines.get(connection.uid)
            if line and (line.connection is connection or _course(line.connection) == _course(connection)):
                line.connection, line.captions = connection, None
            else:
                stale.update((connection.source, connection.target))
                self.lines.pop(connection.uid, None)
        return {name: None for name in model.by_name if name in stale}, freed

    def _shape(self, element: Element) -> list[Box]:
        """Gives the places that it left and took."""
        old, new = self.figures.get(element.uid), Figure(self.model, element)
        self.figures[element.uid] = new
        if old:
            new.name_box = old.name_box
            if old.boxes == new.boxes:
                return []
        self._taken.put(element.uid, new.boxes)
        return [*(old.boxes if old else ()), *new.boxes]

    def _letter(
        self, stale: Iterable[str], disturbed: Sequence[Box], new: Ports, is_piled: Callable[[int], bool]
    ) -> list[Box]:
        """Places names again. Gives the places that they left and took."""
        model, changed = self.model, []
        uids = dict.fromkeys(model.by_name[name].uid for name in stale)
        uids.update((uid, None) for box in disturbed for uid in sorted(self._names_in(box)))
        for uid in uids:
            self._taken.remove(-uid)
        pulls: Counter[int] = Counter()  # a name goes above if its influences come mostly from below
        for pair in self.influences:
            for near, far in (pair, pair[::-1]):
                if near in uids:
                    drop = self.figures[far].at[1] - self.figures[near].at[1]
                    pulls[near] += (drop > 40) - (drop < -40)
        for uid in uids:
            figure = self.figures[uid]
            name, old = figure.element.name, figure.name_box
            used = {
                (new.get(c.uid) or self.lines[c.uid].ports)[end]
                for end, connections in enumerate((model.outgoing[name], model.incoming[name]))
                for c in connections
            }
            place_name(figure, pulls.get(uid, 0) > 0, used, self._taken, is_piled(uid))
            self._taken.put(-uid, [figure.name_box])
            if figure.name_box != old:
                changed += [old, figure.name_box]
        return changed

    def _route(self, new: Ports, disturbed: Sequence[Box], is_piled: Callable[[int], bool]) -> None:
        near = _within(self.lines.values(), union(disturbed)) if disturbed else []
        crossed = {line.connection.uid: line.ports for line in near if any(map(line.crosses, disturbed))}
        moved = {uid: ends for uid, ends in new.items() if uid not in self.lines or ends != self.lines[uid].ports}
        wanted = crossed | moved
        todo = [(c, wanted[c.uid]) for c in self.model.connections if c.uid in wanted]
        for uid in wanted:
            self._router.forget(uid)
        # Short lines have the first pick of the lanes.
        for connection, (start, end) in sorted(todo, key=lambda job: _reach(*job[1])):
            source, target = self.model.by_name[connection.source], self.model.by_name[connection.target]
            ends = Ends((source.uid, target.uid), start, end)
            points = self._router.route(ends, connection.bends, any(map(is_piled, ends.uids)))
            self._router.take_lanes(connection.uid, (start, end), points)
            piped = isinstance(source, Flow) or isinstance(target, Flow)
            self.lines[connection.uid] = Line(connection, (start, end), points, piped, not isinstance(target, Flow))


def _within(parts: Iterable[Drawn], box: Box) -> list[Drawn]:
    left, top, right, bottom = box  # `overlaps`, without a call for each of thousands
    return [part for part in parts if (b := part.box)[1] < bottom and top < b[3] and b[0] < right and left < b[2]]


def _place(element: Element) -> tuple[object, ...]:
    """What of an element its geometry depends on."""
    belt = (element.points, element.length) if isinstance(element, Conveyor) else ()
    return element.kind, element.name, element.at, equation_of(element), belt, getattr(element, "vehicle", "")


def _course(connection: Connection) -> tuple[object, ...]:
    return connection.source, connection.target, connection.offset, connection.spill, connection.bends


def _reach(start: Port, end: Port) -> float:
    return abs(start.at[0] - end.at[0]) + abs(start.at[1] - end.at[1])
