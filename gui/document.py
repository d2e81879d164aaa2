"""The model being edited, its undo history and its selection. Every view mirrors this."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from flowyard.model.collector import collector_paused
from flowyard.model.document.model import Model


class Document(QObject):
    changed = Signal(object, object)  # the model before, and after
    opening = Signal()  # the next change is no edit
    opened = Signal()  # another model took its place; follows `changed`
    selection_changed = Signal()

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.model = model
        self.selection: frozenset[int] = frozenset()  # uids
        self.undo_stack = QUndoStack(self)
        self._is_stepping = False

    def edit(self, description: str, model: Model) -> None:
        """The only way to change the model. One call is one step to undo.

        A field that is taken away by a step hands in what was typed in it. That is dropped: steps cannot nest.
        """
        if model != self.model and not self._is_stepping:
            self.undo_stack.push(_Edit(self, description, model))

    def open(self, model: Model) -> None:
        self.opening.emit()
        self.undo_stack.clear()
        self._become(model)
        self.opened.emit()

    def select(self, uids: Iterable[int]) -> None:
        selection = frozenset(uids)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def _step_to(self, model: Model) -> None:
        self._is_stepping = True
        try:
            self._become(model)
        finally:
            self._is_stepping = False

    @collector_paused()  # the views build their copies of it
    def _become(self, model: Model) -> None:
        before, self.model = self.model, model
        selected = self.selection
        self.selection = frozenset(uid for uid in selected if uid in model.by_uid)
        self.changed.emit(before, model)
        if self.selection != selected:
            self.selection_changed.emit()


class _Edit(QUndoCommand):
    """Models are immutable and share their unchanged parts, so keeping both versions is cheap."""

    def __init__(self, document: Document, description: str, after: Model) -> None:
        super().__init__(description)
        self._document, self._before, self._after = document, document.model, after

    def redo(self) -> None:
        self._document._step_to(self._after)

    def undo(self) -> None:
        self._document._step_to(self._before)
