"""The main window: it puts the canvas, the panels and their commands together."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabWidget, QVBoxLayout, QWidget

from flowyard.gui import garbage, menus, theme
from flowyard.gui.canvas.view import Canvas
from flowyard.gui.debugger.dock import Debugger
from flowyard.gui.document import Document
from flowyard.gui.experiments.dock import Experiments
from flowyard.gui.files import dialogs
from flowyard.gui.files.model_file import ModelFile, new_model
from flowyard.gui.inspector.dock import Editing
from flowyard.gui.palette import Palette
from flowyard.gui.plots.dock import Plots
from flowyard.gui.run.controls import RunControls
from flowyard.gui.run.session import Session
from flowyard.gui.settings import settings
from flowyard.gui.widgets.banner import Banners
from flowyard.gui.widgets.style import style_sheet
from flowyard.gui.widgets.text import commit_typing, label
from flowyard.model.document.model import Model
from flowyard.model.errors import ModelError
from flowyard.model.files.storage import SUFFIXES

Area = Qt.DockWidgetArea
Shortcut = str | QKeySequence.StandardKey
MESSAGE_MS = 8000
_windows: list["MainWindow"] = []  # a window has no parent to keep it alive


class MainWindow(QMainWindow):
    closing = Signal()  # the user has agreed: stop all work now

    def __init__(self, model: Model | None = None) -> None:
        super().__init__()
        self.document = Document(new_model() if model is None else model, self)
        self.canvas = Canvas(self.document)
        self.session = Session(self.document)
        self.banners = Banners()
        self.file = ModelFile(self.document, self)
        self.panels: dict[str, QDockWidget] = {}
        self._assemble_centre()
        self.file_menu, self.edit_menu, self.arrange_menu, self.model_menu, self.view_menu, self.help_menu = (
            self.menuBar().addMenu(title) for title in ("&File", "&Edit", "&Arrange", "&Model", "&View", "&Help")
        )
        self.panels_menu, self.export_menu = QMenu("&Panels", self), QMenu("E&xport", self)

        self.add_panel("Palette", Palette(self.canvas), Area.LeftDockWidgetArea)
        self.run_controls = RunControls(self)
        self.plots = Plots(self)
        self.editing = Editing(self)  # last, so that its tabs follow the others
        self.debugger = Debugger(self)
        self.experiments = Experiments(self)

        menus.fill(self)
        self._restore_layout()

    def add_panel(
        self, title: str, widget: QWidget, area: Area = Area.BottomDockWidgetArea, tabbed: bool = True
    ) -> QDockWidget:
        """Docks a widget, as a tab beside the others in that area, or else next to them."""
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(widget)
        neighbours = [other for other in self.panels.values() if self.dockWidgetArea(other) == area]
        self.addDockWidget(area, dock)
        if neighbours and tabbed:
            self.tabifyDockWidget(neighbours[-1], dock)
            neighbours[0].raise_()
        self.panels[title] = dock
        _show_title_bar(dock, False)
        shortcut = f"Alt+{len(self.panels)}" if len(self.panels) < 10 else ""
        self.add_command(self.panels_menu, title, lambda: self.show_panel(title, focus=True), shortcut)
        return dock

    def show_panel(self, title: str, focus: bool = False) -> None:
        dock = self.panels[title]
        dock.show()
        dock.raise_()
        if focus and (widget := dock.widget()):
            dock.activateWindow()
            widget.setFocus()

    def add_menu(self, title: str) -> QMenu:
        menu = QMenu(title, self)
        self.menuBar().insertMenu(self.view_menu.menuAction(), menu)
        return menu

    def add_command(self, menu: QMenu, text: str, run: Callable[[], object], *shortcuts: Shortcut) -> QAction:
        """Adds a command. It sees a value that was still being typed, and a ModelError from it is shown."""

        def triggered() -> None:
            commit_typing()
            try:
                run()
            except ModelError as error:
                self.banners.report(str(error))

        action = menu.addAction(text)
        keys = [QKeySequence.keyBindings(s) if not isinstance(s, str) else [QKeySequence(s)] for s in shortcuts if s]
        action.setShortcuts(list(dict.fromkeys(key for bindings in keys for key in bindings)))
        action.triggered.connect(triggered)
        return action

    def show_message(self, text: str) -> None:
        """A passing remark. What must not be missed goes to `banners`."""
        self.statusBar().showMessage(text, MESSAGE_MS)

    def export(self, what: str, formats: dict[str, str], write: Callable[[Path], object], name: str = "") -> None:
        """Asks for a file in one of `formats`, and says so when it has been written."""
        if path := dialogs.file_to_write(self, f"Export the {what}", name or self.file.origin.title, formats):
            write(path)
            self.show_message(f"Wrote {path}.")

    def another(self) -> "MainWindow":
        window = MainWindow()
        window.show()
        return window

    def let_panels_move(self, movable: bool) -> None:
        """Title bars take room, so they are there only while panels are rearranged, and on floating ones."""
        for dock in self.panels.values():
            _show_title_bar(dock, movable or dock.isFloating())

    def toggle_panels_below(self) -> None:
        show = all(dock.isHidden() for dock in self._panels_below())
        for dock in self._panels_below():
            dock.setVisible(show)

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        self._size_panels()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_model_files(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        for number, path in enumerate(_model_files(event.mimeData())):
            (self.another() if number else self).file.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self not in _windows:
            return
        if not self.file.may_drop_edits():
            event.ignore()
            return
        self.closing.emit()
        self.session.close()
        self.file.close()
        settings().setValue("geometry", self.saveGeometry())
        settings().setValue("layout", self.saveState())
        self.document.undo_stack.blockSignals(True)  # it would report its own end to widgets that are gone
        _windows.remove(self)
        if not _windows:
            garbage.hand_back()
        self.deleteLater()

    def _assemble_centre(self) -> None:
        _windows.append(self)
        garbage.take_over()
        self.sweeper = garbage.Sweeper(self)
        centre = QWidget()
        self.centre = QVBoxLayout(centre)
        self.centre.setContentsMargins(0, 0, 0, 0)
        self.centre.setSpacing(0)
        self.centre.addWidget(self.banners)
        self.centre.addWidget(self.canvas, 1)
        self.setCentralWidget(centre)
        self.setAcceptDrops(True)
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.statusBar().setSizeGripEnabled(False)
        self.canvas.message.connect(self.show_message)
        hint = label(role="muted")
        self.statusBar().addWidget(hint, 1)  # a message covers it while it lasts
        self.canvas.hinted.connect(hint.setText)
        self.file.changed.connect(self._show_title)
        self.file.failed.connect(self.banners.report)
        self.file.saved.connect(self.banners.clear_error)
        self.document.opened.connect(self.banners.clear_error)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._show_title()

    def _restore_layout(self) -> None:
        self.resize((self.screen().availableSize() - QSize(0, 40)).boundedTo(QSize(1440, 900)))
        self._size_panels()
        self._first_layout = self.saveState()
        for key, restore in (("geometry", self.restoreGeometry), ("layout", self.restoreState)):
            if isinstance(saved := settings().value(key), QByteArray):
                restore(saved)
        self.let_panels_move(False)
        self.canvas.setFocus()

    def _panels_below(self) -> list[QDockWidget]:
        return [dock for dock in self.panels.values() if self.dockWidgetArea(dock) == Area.BottomDockWidgetArea]

    def _size_panels(self) -> None:
        below = self._panels_below()
        self.resizeDocks(below, [self.height() * 3 // 10] * len(below), Qt.Orientation.Vertical)

    def _restyle(self) -> None:
        self.setStyleSheet(style_sheet())

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.file.origin.title.replace('[*]', '[*][*]')}[*] – Flowyard")
        self.setWindowFilePath(self.file.origin.path)
        self.setWindowModified(self.file.modified)


def open_windows() -> list[MainWindow]:
    return list(_windows)


def _show_title_bar(dock: QDockWidget, shown: bool) -> None:
    if blank := dock.titleBarWidget():
        blank.deleteLater()
    dock.setTitleBarWidget(None if shown else QWidget())  # type: ignore[arg-type]


def _model_files(dragged: QMimeData) -> list[Path]:
    paths = [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
    return [path for path in paths if path.suffix.lower() in SUFFIXES]
