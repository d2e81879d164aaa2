"""The box in which every value is typed."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QMimeData, QObject, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QPlainTextEdit, QSizePolicy

from flowyard.gui.widgets.text import ENTER, label

Key = Qt.Key
MOST_LINES = 8


class Field(QPlainTextEdit):
    """Grows with its text and shows a unit. Enter or leaving it commits, and Escape takes the typing back."""

    committed = Signal(str)
    reverted = Signal()

    def __init__(self, multiline: bool = False) -> None:
        super().__init__()
        self._multiline = multiline  # Enter starts a new line
        self._shown = ""
        self._completer: QCompleter | None = None
        self._unit = label(role="muted")
        self._unit.setParent(self)
        self.setProperty("role", "field")
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._fit)

    def text(self) -> str:
        return self.toPlainText()

    def show_text(self, text: str) -> None:
        self._shown = text
        if text != self.text():
            self.setPlainText(text)
            if self.hasFocus():
                self.selectAll()

    def set_unit(self, unit: str) -> None:
        if unit != self._unit.text():
            self._unit.setText(unit)
            self._unit.adjustSize()
            self.setViewportMargins(0, 0, self._unit.width() + 6 if unit else 0, 0)
            self._place_unit()

    def set_faulty(self, faulty: bool) -> None:
        if faulty != bool(self.property("faulty")):
            self.setProperty("faulty", faulty)
            self.style().polish(self)
            self.update()

    def commit(self) -> None:
        if self.text() != self._shown:
            self._shown = self.text()
            self.committed.emit(self._shown)

    def suggestions(self) -> tuple[int, Iterable[str]]:
        """Where the word being typed starts, and what it might become."""
        return 0, ()

    def accept_suggestion(self, word: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(self.suggestions()[0], QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(word)

    def sizeHint(self) -> QSize:
        lines = min(max(self.document().lineCount(), 4 if self._multiline else 1), MOST_LINES)
        return QSize(60, math.ceil(lines * self.fontMetrics().lineSpacing() + 2 * self.document().documentMargin()) + 3)

    def minimumSizeHint(self) -> QSize:
        return QSize(44, self.sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            typing = self.text() != self._shown
            if not typing and any(map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo))):
                return False  # with nothing typed, these belong to the model
            if event.key() == Key.Key_Escape:
                event.accept()
                return True
            if Key.Key_F2 <= event.key() <= Key.Key_F12:
                self.commit()  # a run is about to start
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._suggesting():
            self.keyPressEvent(event)  # or Tab would move the focus
            event.accept()
            return True
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While its list shows, the completer would not let the field hear that it has lost the focus."""
        is_leaving = watched is self and isinstance(event, QFocusEvent) and event.lostFocus() and not self.hasFocus()
        if is_leaving and (popup := self._popup()):
            popup.hide()
        return super().eventFilter(watched, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = event.key(), event.modifiers()
        enter = key in ENTER
        if self._suggesting() and (enter or key in (Key.Key_Tab, Key.Key_Escape)):
            self._end_suggestions(event)
        elif enter and modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif enter and (not self._multiline or modifiers & Qt.KeyboardModifier.ControlModifier):
            self.commit()
            self.selectAll()
        elif key == Key.Key_Escape:
            self.reverted.emit()
        elif key == Key.Key_Space and modifiers & Qt.KeyboardModifier.ControlModifier:
            self.suggest(everything=True)
        else:
            super().keyPressEvent(event)
            if event.text() or self._suggesting():
                self.suggest()

    def suggest(self, everything: bool = False) -> None:
        start, words = self.suggestions()
        cursor = self.textCursor()
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        typed = cursor.selectedText().casefold().lstrip('"')
        fitting = (
            [word for word in words if word.casefold().lstrip('"').startswith(typed)] if typed or everything else []
        )
        if self._completer is None and fitting:
            self._completer = QCompleter(self, completionMode=QCompleter.CompletionMode.UnfilteredPopupCompletion)
            self._completer.setWidget(self)
            self.installEventFilter(self)  # the later one comes first
            self._completer.activated.connect(self.accept_suggestion)
        if self._completer and (popup := self._completer.popup()):
            if not fitting or [word.casefold() for word in fitting] == [typed]:
                popup.hide()
                return
            self._completer.setModel(QStringListModel(fitting, self._completer))
            self._completer.complete()
            popup.setCurrentIndex(popup.model().index(-1, 0))

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(source.text().rstrip("\r\n"))  # a spreadsheet ends even one cell with a new line

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            cursor = self.textCursor()
            cursor.clearSelection()
            self.setTextCursor(cursor)
            self.commit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_unit()
        self._fit()

    def _fit(self) -> None:
        text = self.document()
        for number in range(min(text.blockCount(), MOST_LINES)):
            self.blockBoundingRect(text.findBlockByNumber(number))  # wraps it, which Qt puts off until it is drawn
        self.updateGeometry()

    def _place_unit(self) -> None:
        self._unit.move(self.width() - self._unit.width() - 6, 5)

    def _popup(self) -> QAbstractItemView | None:
        return self._completer.popup() if self._completer else None

    def _suggesting(self) -> bool:
        popup = self._popup()
        return popup is not None and popup.isVisible()

    def _end_suggestions(self, event: QKeyEvent) -> None:
        """Tab takes a suggestion. Enter does so only if one was picked, and else commits what was typed."""
        popup = self._popup()
        assert popup
        picked = popup.currentIndex().data() or (event.key() == Key.Key_Tab and popup.model().index(0, 0).data())
        popup.hide()
        if event.key() != Key.Key_Escape:
            self.accept_suggestion(picked) if picked else self.commit()
