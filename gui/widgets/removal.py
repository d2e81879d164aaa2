"""Taking widgets away, so that nothing of them is left behind."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget


def discard(widget: QWidget) -> None:
    """Later, as it may be in the midst of its own signal."""
    widget.hide()
    widget.setEnabled(False)  # a menu of its own may still be open
    widget.deleteLater()


def vacate(layout: QLayout, owner: QWidget) -> None:
    """Takes all widgets out of a layout. Layout items must stay out of Python: their wrappers outlive them."""
    for widget in owner.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        layout.removeWidget(widget)


def descendants(widget: QWidget) -> Iterator[QWidget]:
    """Unlike `findChildren`, which ties a wrapper of each to the widget searched, long after they are gone."""
    for child in widget.children():
        if isinstance(child, QWidget):
            yield child
            yield from descendants(child)
