"""The edits that menus and keys make on the canvas."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect
from PySide6.QtGui import QGuiApplication

from flowyard.gui.canvas.editing.editors import NameEditor, NoteEditor, Picker
from flowyard.gui.canvas.editing.gestures import described, movable
from flowyard.gui.canvas.sheet.figures import Figure
from flowyard.gui.canvas.sheet.geometry import as_rect, between, grown, holds, step
from flowyard.gui.canvas.sheet.handles import Handle
from flowyard.model.document import wiring
from flowyard.model.document.element import Connection, Element, Point
from flowyard.model.document.model import KINDS, Model
from flowyard.model.document.presentation import Note
from flowyard.model.document.rate_elements import Conveyor
from flowyard.model.document.record import Part
from flowyard.model.document.targets import with_parts
from flowyard.model.editing import edits, layout, placing
from flowyard.model.editing.building import chain
from flowyard.model.editing.fragments import fragment, pasted
from flowyard.model.editing.naming import renamed_part
from flowyard.model.errors import ModelError
from flowyard.model.files import native

if TYPE_CHECKING:
    from flowyard.gui.canvas.view import Canvas

TITLES = {kind: kind.replace("_", " ").capitalize() for kind in (*KINDS, "note", "frame")}


def new_note(kind: str) -> Note:
    return Note("Area", size=(360, 240), frame=True) if kind == "frame" else Note("Note", size=(200, 70))


class Commands:
    def __init__(self, canvas: "Canvas") -> None:
        self._canvas, self._document = canvas, canvas.document

    @property
    def _model(self) -> Model:
        return self._canvas.model

    def selected(self) -> list[Part]:
        return [self._model.by_uid[uid] for uid in sorted(self._document.selection) if self._canvas.sheet.box_of(uid)]

    def only_selected(self) -> Part | None:
        return parts[0] if len(self._document.selection) == 1 and (parts := self.selected()) else None

    def choose_and_add(self) -> None:
        Picker(self._canvas, "Add an element", {title: partial(self.add, kind) for kind, title in TITLES.items()})

    def add(self, kind: str, at: Point | None = None) -> None:
        """Without a place, it goes into the selected connection, or after the selected element, which feeds it."""
        model, after = self._model, self.only_selected() if at is None else None
        middle = self._canvas.snapped(at or self._middle())
        if kind not in KINDS:
            note = replace(new_note(kind), at=middle)
            held = [part for part in self.selected() if not isinstance(part, Connection)] if at is None else []
            self.add_note(layout.around(note, held) if note.frame and held else note)
            return
        if isinstance(after, Connection):
            self._splice(kind, after)
            return
        element = edits.new_element(model, kind, middle)
        if isinstance(after, Element):
            x, y = placing.points_of(after)[-1]
            reach = placing.COLUMN + (placing.BELT_WIDTH / 2 - 30) * (kind == "conveyor")
            element = replace(element, at=(x + reach * (1 if element.inlets else -1), y))
        while at is None and not self._canvas.sheet.is_free(grown(Figure(Model(), element).box, 30)):
            element = placing.shifted(element, (0, placing.ROW))
        model = edits.with_element(model, element)
        if isinstance(after, Element):
            ends = (after.name, element.name) if element.inlets else (element.name, after.name)
            if not wiring.refusal(model, connection := Connection(*ends)):
                model = edits.connected(model, connection)
        self._document.edit(f"Add {element.name}", model)
        self._canvas.go_to(element.uid)

    def add_note(self, note: Note) -> None:
        added = replace(self._model, notes=(*self._model.notes, note))
        self._document.edit(f"Add {described(added, [note.uid])}", added)
        self._document.select([note.uid])
        self.rename()

    def add_connection(self, connection: Connection) -> None:
        try:
            self._document.edit(f"Connect {connection.label}", edits.connected(self._model, connection))
        except ModelError as error:
            self._canvas.refuse(str(error))

    def connect(self) -> None:
        """Joins the selected elements from left to right, or asks where the one selected leads."""
        chosen = sorted((part for part in self.selected() if isinstance(part, Element)), key=placing.centre)
        if len(chosen) == 1:
            source = chosen[0]
            near = sorted(self._model.elements, key=lambda e: math.dist(placing.centre(e), placing.centre(source)))
            others = [element.name for element in near if element.inlets and element is not source]
            choices = {name: partial(self._connect_names, source.name, name) for name in others}
            Picker(self._canvas, f"Connect {source.name} to", choices)
            return
        self._document.edit(f"Connect {len(chosen)} elements", edits.connected(self._model, *chain(*chosen)))

    def delete(self, verb: str = "Delete") -> None:
        if uids := [part.uid for part in self.selected()]:
            self._document.edit(f"{verb} {described(self._model, uids)}", edits.without(self._model, uids))

    def copy(self) -> bool:
        piece = self._piece()
        if piece.elements or piece.notes:
            QGuiApplication.clipboard().setText(native.dumps(piece))
            return True
        self._canvas.message.emit("Select the elements to copy. The connections between them come along.")
        return False

    def cut(self) -> None:
        if self.copy():
            self._document.select([*self._document.selection, *movable(self._model, self._document.selection)])
            self.delete("Cut")

    def paste(self, at: Point | None = None) -> None:
        try:
            piece = layout.laid_out(native.loads(QGuiApplication.clipboard().text()))
        except ModelError as error:
            self._canvas.refuse(f"There are no elements on the clipboard to paste. {error}")
        else:
            self._insert("Paste", piece, at)

    def duplicate(self) -> None:
        self._insert("Duplicate", self._piece(), None)

    def select_all(self) -> None:
        self._document.select(part.uid for part in (*self._model.elements, *self._model.notes))

    def select_toward(self, direction: Point) -> None:
        """The nearest element in a direction, from the selection or else the middle of the view."""
        parts = self.selected()
        x, y = placing.centre(parts[0]) if parts and not isinstance(parts[0], Connection) else self._middle()
        scores = []
        for uid, figure in self._canvas.sheet.figures.items():
            dx, dy = figure.at[0] - x, figure.at[1] - y
            along, across = dx * direction[0] + dy * direction[1], abs(dx * direction[1] - dy * direction[0])
            if along > 1 or not parts:
                scores.append((abs(along) + 3 * across, uid))
        if scores:
            self._canvas.go_to(min(scores)[1])

    def find(self) -> None:
        parts: list[Part] = [*self._model.elements, *self._model.connections]
        Picker(self._canvas, "Find by name", {part.label: partial(self._canvas.go_to, part.uid) for part in parts})

    def rename(self) -> None:
        canvas, part = self._canvas, self.only_selected()
        if part is None:
            return
        canvas.reveal(part.uid)
        if isinstance(part, Note):
            rect = canvas.mapFromScene(as_rect(placing.extent([part]))).boundingRect()
            rect.setSize(rect.size().expandedTo(QRect(0, 0, 160, 50).size()))
            rect.setHeight(50 if part.frame else rect.height())
            NoteEditor(canvas, rect, part.text, partial(self._set_text, part.uid))
        elif isinstance(part, Element | Connection):
            figure = canvas.sheet.figures.get(part.uid)
            left, top, right, _ = figure.name_box if figure else canvas.sheet.lines[part.uid].track.at(0.5)[0] * 2
            at = canvas.to_view(((left + right) / 2, top)).toPoint()
            NameEditor(canvas, QRect(at.x() - 85, at.y() - 3, 170, 26), part.name or "", partial(self._name, part.uid))

    def add_vertex(self, handle: Handle) -> None:
        self._reshape("Add a bend to", handle, lambda points: points.insert(handle.number, handle.at))

    def remove_vertex(self, handle: Handle) -> None:
        part = self._model.by_uid[handle.uid]
        if isinstance(part, Conveyor) and len(placing.vertices(part)) <= 2:
            self._canvas.refuse("A belt needs its two ends.")
        else:
            self._reshape("Remove a bend of", handle, lambda points: points.pop(handle.number))

    def straighten(self) -> None:
        straight: list[Part] = [placing.reshaped(part, ()) for part in self.selected() if isinstance(part, Connection)]
        for belt in (part for part in self.selected() if isinstance(part, Conveyor) and len(part.points) > 2):
            straight.append(placing.reshaped(belt, (belt.points[0], belt.points[-1])))
        self._document.edit("Straighten", with_parts(self._model, straight))

    def align(self, axis: int, side: int) -> None:
        self._document.edit("Align", placing.aligned(self._model, self._document.selection, axis, side))

    def distribute(self, axis: int) -> None:
        self._document.edit("Distribute", placing.distributed(self._model, self._document.selection, axis))

    def tidy(self) -> None:
        self._document.edit("Tidy the layout", layout.tidy(self._model))
        self._canvas.fit()

    def _splice(self, kind: str, connection: Connection) -> None:
        element = edits.new_element(self._model, kind, self._canvas.sheet.lines[connection.uid].track.at(0.5)[0])
        model = placing.with_room(edits.with_element(self._model, element), element, connection)
        try:
            self._document.edit(f"Splice in {element.name}", edits.spliced(model, element, connection))
        except ModelError as error:
            self._canvas.refuse(str(error))
        else:
            self._canvas.go_to(element.uid)

    def _connect_names(self, source: str, target: str) -> None:
        if source in self._model.by_name and target in self._model.by_name:
            self.add_connection(Connection(source, target))

    def _reshape(self, verb: str, handle: Handle, change: Callable[[list[Point]], object]) -> None:
        part = self._model.by_uid[handle.uid]
        points = list(placing.points_of(part))
        change(points)
        self._document.edit(f"{verb} {part.label}", with_parts(self._model, [placing.reshaped(part, points)]))

    def _name(self, uid: int, name: str) -> bool:
        part = self._model.by_uid.get(uid)
        try:
            if isinstance(part, Element | Connection):
                self._document.edit(f"Rename {part.label}", renamed_part(self._model, part, name))
        except ModelError as error:
            self._canvas.refuse(str(error))
            return False
        return True

    def _set_text(self, uid: int, text: str) -> None:
        if isinstance(note := self._model.by_uid.get(uid), Note):
            self._document.edit("Edit the text", with_parts(self._model, [replace(note, text=text)]))

    def _middle(self) -> Point:
        left, top, right, bottom = self._canvas.in_view()
        return between((left, top), (right, bottom))

    def _piece(self) -> Model:
        return fragment(self._model, movable(self._model, self._document.selection))

    def _insert(self, verb: str, piece: Model, at: Point | None) -> None:
        """It goes to a given place, or where it came from if that is in view, and down from there until it is clear."""
        if not piece.elements and not piece.notes:
            return
        canvas, (left, top, right, bottom) = self._canvas, placing.extent([*piece.elements, *piece.notes])
        middle, by = between((left, top), (right, bottom)), (0.0, 0.0)
        if at or not holds(canvas.in_view(), middle):
            x, y = at or self._middle()
            by = canvas.snapped((x - middle[0], y - middle[1]))
        points = [point for element in piece.elements for point in placing.points_of(element)]
        corners = {note.at for note in self._model.notes}

        def is_clear() -> bool:
            taken = any(step(note.at, by, 1) in corners for note in piece.notes)
            return not taken and all(canvas.sheet.is_free(grown(step(p, by, 1) * 2, 45)) for p in points)

        while at is None and not is_clear():
            by = (by[0], by[1] + round(bottom - top, -1) + placing.ROW)
        model, uids = pasted(self._model, piece, by)
        self._document.edit(f"{verb} {described(model, uids)}", model)
        self._document.select(uids)
        if not holds(canvas.in_view(), step(middle, by, 1)):
            canvas.centerOn(*step(middle, by, 1))
