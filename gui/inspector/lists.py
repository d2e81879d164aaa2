"""Editors of lists and maps, whose items have editors of their own."""

from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QVBoxLayout, QWidget

from flowyard.gui.inspector import choices
from flowyard.gui.inspector.editor import Editor, Slot
from flowyard.gui.inspector.fields import item_type
from flowyard.gui.inspector.simple import row_of
from flowyard.gui.widgets.buttons import IconButton, icon_button, link_button
from flowyard.gui.widgets.field import Field
from flowyard.gui.widgets.removal import descendants, discard
from flowyard.gui.widgets.text import label
from flowyard.model.document import manual
from flowyard.model.document.record import REQUIRED, Nested
from flowyard.model.document.values import UNLIMITED, ElementName, ListOf, MapOf, MaterialName, Setting, Target, Value
from flowyard.model.errors import ModelError


class Collection(Editor):
    """Items in a column, above a button that adds one."""

    wide = True

    def __init__(self, slot: Slot, noun: str) -> None:
        super().__init__(slot)
        self.items = QVBoxLayout()
        self.items.setSpacing(4)
        self.add_button = link_button(f"+ Add {noun}", self._add)
        self.column.addLayout(self.items)
        self.column.addWidget(self.add_button, alignment=Qt.AlignmentFlag.AlignLeft)
        self.column.setSpacing(1)

    def with_another(self) -> Any:
        raise NotImplementedError

    def _with(self, index: int, *items: Any) -> list[Any]:
        return [*self.held[:index], *items, *self.held[index + 1 :]]

    def _add(self) -> None:
        earlier = self._fields()
        if self.offer(self.with_another):
            QTimer.singleShot(0, self, partial(self._go_to_new, earlier))  # new widgets are shown in the next turn

    def _go_to_new(self, earlier: list[Field]) -> None:
        _scroll_to(self.add_button)
        if field := next((each for each in self._fields() if each not in earlier and each.isVisible()), None):
            field.setFocus(Qt.FocusReason.TabFocusReason)

    def _fields(self) -> list[Field]:
        return [each for each in descendants(self) if isinstance(each, Field)]


def _scroll_to(widget: QWidget) -> None:
    around = widget.parentWidget()
    while around and not isinstance(around, QScrollArea):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # each level makes room in its turn
        around = around.parentWidget()
    if isinstance(around, QScrollArea):
        around.ensureWidgetVisible(widget, 0, 8)


def _card() -> tuple[QFrame, QVBoxLayout]:
    card = QFrame()
    card.setProperty("role", "card")
    column = QVBoxLayout(card)
    column.setContentsMargins(8, 4, 6, 6)
    column.setSpacing(3)
    return card, column


class Card(NamedTuple):
    frame: QFrame
    editor: Editor
    up: IconButton


class ListEditor(Collection):
    def __init__(self, slot: Slot) -> None:
        assert isinstance(slot.value, ListOf)
        self._item = slot.value.item
        self._noun = manual.title(self._item.kind) if isinstance(self._item, Nested) else "Layer"
        super().__init__(slot, f"a {self._noun.lower()}")
        self.cards: list[Card] = []

    def refresh(self, changed: bool) -> None:
        while len(self.cards) > len(self.held):
            discard(self.cards.pop().frame)
        while len(self.cards) < len(self.held):
            self.cards.append(self._card(len(self.cards)))
        for card, item in zip(self.cards, self.held, strict=False):
            card.editor.show_value(item)

    def with_another(self) -> Any:
        return [*self.held, choices.new_value(self.model, self._item)]

    def _card(self, index: int) -> Card:
        frame, column = _card()
        name = f"{self._noun} {index + 1}"
        heading = label(name, "muted")
        heading.setMinimumHeight(24)
        up = icon_button("up", f"Move {name.lower()} up", partial(self._raise, index))
        remove = icon_button("close", f"Remove {name.lower()}", lambda: self.offer(lambda: self._with(index)))
        column.addLayout(row_of(heading, up, remove))
        up.setVisible(index > 0)
        editor = self.slot.editor(self._item, lambda item: self.slot.submit(self._with(index, item)))
        column.addWidget(editor)
        self.items.addWidget(frame)
        return Card(frame, editor, up)

    def _raise(self, index: int) -> None:
        held = self.held
        self.offer(lambda: [*held[: index - 1], held[index], held[index - 1], *held[index + 1 :]])


class Entry(NamedTuple):
    frame: QWidget
    type: Value
    key: Editor
    item: Editor


class MapEditor(Collection):
    def __init__(self, slot: Slot) -> None:
        assert isinstance(slot.value, MapOf)
        self._map = slot.value
        nouns = {MaterialName: "a material", Target: "a property", ElementName: "an element"}
        super().__init__(slot, next((n for kind, n in nouns.items() if isinstance(self._map.key, kind)), "a quality"))
        self.entries: list[Entry] = []

    def refresh(self, changed: bool) -> None:
        held = self.held or {}
        while len(self.entries) > len(held):
            discard(self.entries.pop().frame)
        for index, (key, item) in enumerate(held.items()):
            kind, default = item_type(self.model, self._map, key, item)
            if index == len(self.entries) or self.entries[index].type != kind:
                entry = self._entry(index, kind, default)
                for old in self.entries[index : index + 1]:
                    self.items.removeWidget(old.frame)
                    discard(old.frame)
                self.entries[index : index + 1] = [entry]
                self.items.insertWidget(index, entry.frame)
            self.entries[index].key.show_value(key)
            self.entries[index].item.show_value(default if item is None else item)

    def with_another(self) -> Any:
        key = choices.new_key(self.model, self._map.key, self.held or (), self.slot.document.selection)
        return {**(self.held or {}), key: self._first_value(key)}

    def _first_value(self, key: str) -> Any:
        if isinstance(self._map.item, Setting):
            return choices.present_value(self.model, key)
        return choices.new_value(self.model, item_type(self.model, self._map, key, None)[0])

    def _entry(self, index: int, kind: Value, default: Any) -> Entry:
        key = self.slot.editor(self._map.key, partial(self._rekey, index))
        optional = isinstance(self._map.item, Setting)
        blank = "" if not optional else "unlimited" if default == UNLIMITED else "its default"
        item = self.slot.editor(kind, partial(self._set, index), default if optional else REQUIRED, blank)
        remove = icon_button("close", "Remove this line", lambda: self.offer(lambda: self._with_entries(index)))
        if optional or item.wide:
            frame, column = _card()
            column.addLayout(row_of(key, remove))
            column.addLayout(row_of(item) if item.wide else row_of(_word("to"), item))
            return Entry(frame, kind, key, item)
        line = QWidget()
        row = row_of(key, item, remove)
        row.setStretch(0, 3)
        row.setStretch(1, 2 + isinstance(kind, ElementName))
        line.setLayout(row)
        return Entry(line, kind, key, item)

    def _with_entries(self, index: int, *entries: tuple[str, Any]) -> dict[str, Any]:
        held = list(self.held.items())
        return dict([*held[:index], *entries, *held[index + 1 :]])

    def _set(self, index: int, item: Any) -> None:
        if index < len(self.held or ()):
            self.slot.submit(self._with_entries(index, (list(self.held)[index], item)))

    def _rekey(self, index: int, key: str) -> None:
        old, item = list(self.held.items())[index]
        if key == old:
            return
        if key in self.held:
            raise ModelError(f"'{key}' is listed already.")
        fits = item_type(self.model, self._map, key, None)[0] == self.entries[index].type
        self.slot.submit(self._with_entries(index, (key, item if fits else self._first_value(key))))


def _word(text: str) -> QLabel:
    word = label(text)
    word.setContentsMargins(2, 5, 4, 0)
    word.setFixedWidth(word.sizeHint().width())
    return word
