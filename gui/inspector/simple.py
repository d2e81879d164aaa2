"""Editors of single values: typed, ticked or picked from a menu."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QCalendarWidget,
    QCheckBox,
    QColorDialog,
    QComboBox,
    QHBoxLayout,
    QMenu,
    QSizePolicy,
    QStyleOptionComboBox,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from flowyard.gui import theme
from flowyard.gui.inspector import choices
from flowyard.gui.inspector.editor import VARIOUS, Editor, Slot, notation
from flowyard.gui.inspector.equation_field import EquationField, equation_fault
from flowyard.gui.inspector.fields import Driven, Prose, title
from flowyard.gui.widgets.buttons import icon_button
from flowyard.gui.widgets.field import Field
from flowyard.gui.widgets.text import menu_text
from flowyard.model.document.model import Model
from flowyard.model.document.record import REQUIRED
from flowyard.model.document.typing_in import symbol
from flowyard.model.document.values import Choice, ListOf, Number, OneOrList
from flowyard.model.editing.naming import label_in
from flowyard.model.errors import ModelError


class Menu(QComboBox):
    """A combo box that never widens its form, and that scrolling past does not change."""

    def __init__(self) -> None:
        super().__init__(minimumContentsLength=4, maxVisibleItems=20, placeholderText="various")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: dict[Any, str] = {}

    def show_options(self, options: Mapping[Any, str], current: Any) -> None:
        """Values with their texts. A current value that is not among them is shown too."""
        listed = dict(options) if current is VARIOUS or current in options else {current: str(current), **options}
        if list(listed.items()) != list(self._options.items()):
            self._options = listed
            self.clear()
            self.addItems(list(listed.values()))
        self.setCurrentIndex(-1 if current is VARIOUS else list(listed).index(current))

    def chosen(self) -> Any:
        return list(self._options)[self.currentIndex()]

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """A style sheet gives each widget a copy of the palette, and Fusion keeps a key for each copy for ever."""
        super().initStyleOption(option)
        shared = QApplication.palette()
        shared.setCurrentColorGroup(option.palette.currentColorGroup())
        option.palette = shared

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def row_of(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(3)
    for widget in widgets:
        row.addWidget(widget, alignment=Qt.AlignmentFlag.AlignTop)
    return row


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(colour)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class TextEditor(Editor):
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        value = slot.value
        self._typed = value.one if isinstance(value, OneOrList) else value
        self.wide = isinstance(value, Prose)
        self.field = self.make_field()
        self.field.committed.connect(self._commit)
        self.field.reverted.connect(self._revert)
        self.row = row_of(self.field)
        self.column.addLayout(self.row)
        self.setFocusProxy(self.field)

    def make_field(self) -> Field:
        is_equation = isinstance(self._typed, Number) and self._typed.equation
        return EquationField(self.slot.document) if is_equation else Field(multiline=self.wide)

    def refresh(self, changed: bool) -> None:
        self.field.set_unit(symbol(self._typed, self.model.run))
        self.field.setPlaceholderText("various" if self.held is VARIOUS else self.slot.blank)
        if changed:
            self._show_held()
        if isinstance(self.field, EquationField) and self.field.text() == self.held:
            fault = equation_fault(self.model, self.held)
            self.field.mark(fault)
            self.refuse(str(fault or ""))

    def _show_error(self) -> None:
        super()._show_error()
        self.field.set_faulty(bool(self.error))

    def _show_held(self) -> None:
        self.field.show_text("" if self.held is VARIOUS else notation(self.model).show(self.slot.value, self.held))

    def _commit(self, text: str) -> None:
        if self.offer(lambda: self._read(text)):
            self.refresh(True)

    def _read(self, text: str) -> Any:
        value = notation(self.model).read(self.slot.value, text)
        if value is None and self.slot.default is REQUIRED:
            raise ModelError("must not be empty.")
        return self.slot.default if value is None else value

    def _revert(self) -> None:
        self.refuse("")
        self.refresh(True)


class MaterialEditor(TextEditor):
    """A new material is typed, and a known one may be picked."""

    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        self._button = icon_button("down", "Pick a material", self._pick)
        self._button.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # from the keyboard, the field suggests them
        self.row.addWidget(self._button, alignment=Qt.AlignmentFlag.AlignTop)

    def make_field(self) -> Field:
        return _MaterialField(self.slot)

    def _pick(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, colour in theme.material_colours(self.model).items():
            menu.addAction(swatch(colour), menu_text(name), partial(self.offer, partial(str, name)))
        menu.popup(self.field.mapToGlobal(self.field.rect().bottomLeft()))


class _MaterialField(Field):
    def __init__(self, slot: Slot) -> None:
        super().__init__()
        self._slot = slot

    def suggestions(self) -> tuple[int, Iterable[str]]:
        return 0, theme.material_colours(self._slot.document.model)


class MomentEditor(TextEditor):
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        self.row.addWidget(icon_button("date", "Pick a day", self._pick), alignment=Qt.AlignmentFlag.AlignTop)

    def _pick(self) -> None:
        moment = self.held if isinstance(self.held, datetime) else choices.midnight(self.model)
        menu, days = QMenu(self), QCalendarWidget(selectedDate=QDate(moment.year, moment.month, moment.day))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        action = QWidgetAction(menu)
        action.setDefaultWidget(days)
        menu.addAction(action)

        def take(day: QDate) -> None:
            menu.close()
            self.offer(lambda: moment.replace(day.year(), day.month(), day.day()))

        days.clicked.connect(take)
        days.activated.connect(take)
        menu.popup(self.field.mapToGlobal(self.field.rect().bottomLeft()))
        days.setFocus()


class ColourEditor(TextEditor):
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        self.row.addWidget(icon_button("down", "Pick a colour", self._pick), alignment=Qt.AlignmentFlag.AlignTop)

    def _pick(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in theme.MATERIAL_COLOURS:
            menu.addAction(swatch(QColor(name)), name, partial(self.offer, partial(str, name)))
        menu.addAction("Another…", self._pick_any)
        menu.popup(self.field.mapToGlobal(self.field.rect().bottomLeft()))

    def _pick_any(self) -> None:
        dialog = QColorDialog(QColor(self.held if isinstance(self.held, str) else "grey"), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: self.offer(colour.name))
        dialog.show()


class FlagEditor(Editor):
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        self.box = QCheckBox()
        self.box.setMinimumHeight(24)
        self.box.clicked.connect(self._toggle)
        self.column.addWidget(self.box)
        self.setFocusProxy(self.box)

    def refresh(self, changed: bool) -> None:
        state = Qt.CheckState
        self.box.setText("various" if self.held is VARIOUS else "yes" if self.held else "no")
        self.box.setCheckState(state.PartiallyChecked if self.held is VARIOUS else state(2 * bool(self.held)))

    def _toggle(self) -> None:
        self.offer(lambda: self.held is VARIOUS or not self.held)
        self.refresh(True)


class ChoiceEditor(Editor):
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        self.menu = Menu()
        self.menu.activated.connect(self._choose)
        self.column.addWidget(self.menu)
        self.setFocusProxy(self.menu)

    def refresh(self, changed: bool) -> None:
        is_word = isinstance(self.slot.value, Choice)
        options = {o: o.replace("_", " ") if is_word else o for o in choices.choices(self.model, self.slot.value)}
        self.menu.show_options({None: self.slot.blank, **options} if self.slot.default is None else options, self.held)

    def _choose(self) -> None:
        self.offer(self.menu.chosen)
        self.refresh(True)


class PathEditor(Editor):
    """A part, and one of the keys that it has."""

    def __init__(
        self, parts_of: Callable[[Model], Sequence[str]], keys_of: Callable[[Model, str], Mapping[str, str]], slot: Slot
    ) -> None:
        super().__init__(slot)
        self._parts_of, self._keys_of = parts_of, keys_of
        self.parts, self.keys = Menu(), Menu()
        for menu in (self.parts, self.keys):
            menu.activated.connect(self._choose)
        self.column.addLayout(row_of(self.parts, self.keys))
        self.setFocusProxy(self.parts)

    def refresh(self, changed: bool) -> None:
        label = label_in(self.model, self.held) or self._missing_label()
        self.parts.show_options({name: name for name in self._parts_of(self.model)}, label)
        self.keys.show_options(self._keys_of(self.model, label), self.held[len(label) + 1 :])

    def _choose(self) -> None:
        label, key = self.parts.chosen(), self.keys.chosen()
        keys = list(self._keys_of(self.model, label)) or [key]
        self.offer(lambda: f"{label}.{key if key in keys else keys[0]}")
        self.refresh(True)

    def _missing_label(self) -> str:
        return str(self.held).partition(".")[0]


class TargetEditor(PathEditor):
    """An element or connection, and one of the properties that can be set in a run."""

    def __init__(self, slot: Slot) -> None:
        super().__init__(choices.settable, self._live_keys, slot)

    def _live_keys(self, model: Model, label: str) -> dict[str, str]:
        parts = model.by_label.get(label)
        keys = choices.live_keys(model, parts[0], numeric=isinstance(self.slot.value, Driven)) if parts else ()
        return {key: title(key) for key in keys}

    def _missing_label(self) -> str:
        return str(self.held).rpartition(".")[0]  # a name may have dots, and these keys have none


class TogglesEditor(Editor):
    """Some of a few words, such as the days of the week."""

    wide = True

    def __init__(self, slot: Slot) -> None:
        super().__init__(slot)
        assert isinstance(slot.value, ListOf)
        self.buttons = {word: QToolButton() for word in choices.choices(self.model, slot.value.item)}
        for word, button in self.buttons.items():
            button.setText(word.capitalize())
            button.setCheckable(True)
            button.setProperty("role", "toggle")
            button.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(self._toggle)
        self.column.addLayout(row_of(*self.buttons.values()))

    def refresh(self, changed: bool) -> None:
        for word, button in self.buttons.items():
            button.setChecked(word in self.held)

    def _toggle(self) -> None:
        self.offer(lambda: [word for word, button in self.buttons.items() if button.isChecked()])
