"""Seeded random mouse and key input on the whole window, while the examples run.

Files stay in one folder, and the menu in which a cluster is named is closed as soon as it opens.
The first window stays open to the end, since closing it would hide what it has leaked.
The seed fixes the choices but not the pace of the run, so a fault may need a few tries to come again.
"""

import gc
import random
import shutil
import sys
import threading
import traceback
from collections import Counter, deque
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QThread, QTimer
from PySide6.QtGui import QDrag, QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QDockWidget,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMenuBar,
    QMessageBox,
    QPlainTextEdit,
    QStatusBar,
    QTabBar,
    QToolBar,
)
from shiboken6 import isValid

from flowyard.gui.experiments.place import Place
from flowyard.gui.files.examples import examples
from flowyard.gui.run.session import RunState
from flowyard.gui.widgets.removal import descendants
from flowyard.gui.widgets.text import commit_typing
from flowyard.gui.window import MainWindow, open_windows
from flowyard.model.files.native import dumps, loads
from flowyard.model.problems import faults
from support.declared import EVERY_FEATURE

Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier
CONTROLS = QAbstractButton | QAbstractScrollArea | QAbstractSlider | QComboBox | QLineEdit | QTabBar
PARTS = QDialog | QDockWidget | QMenu | QMenuBar | QStatusBar | QTabBar | QToolBar
TEXTS = (
    *("", "0", "1", "3", "12", "250", "-1", "0.5", "1e9", "1e-9", "1e999", "inf", "20/min", "2027-03-01", "06:00"),
    *("Silo", "ore", "1;2", "<b>", "a&b", "normal(1,", "exponential(2)", "TIME", "1/(TIME-2)", "STEP(5, 1)", "S"),
)
KEYS = (
    *("Return", "Escape", "Tab", "Shift+Tab", "Space", "Del", "Backspace", "F2", "Home", "End", "PgDown", "Menu"),
    *("Up", "Down", "Left", "Right", "Shift+Down", "Ctrl+Space", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+X", "Ctrl+Z"),
)
RUN_KEYS = (
    "F5",
    "Ctrl+[",
    "Ctrl+[",
    "Ctrl+P",
    "Ctrl+P",
    "Ctrl+F5",
    "Shift+F5",
    "F8",
    "F10",
    "Ctrl+F8",
    "Ctrl+F10",
    "Ctrl+]",
    "Ctrl+[",
    "F6",
    "F9",
)
SERIES = "time,value\n0,1\n2,5\n9,0\n"


class Monkey(QObject):
    """Acts from a real event loop, so that timers, deletions and dialogs work as they do for a person."""

    def __init__(self, seed, folder):
        super().__init__()
        self.chance, self.folder = random.Random(seed), folder
        self.actions, self.actions_in_runs, self.faults = 0, 0, []
        self.latest = deque(maxlen=12)  # what it did, for the report of a fault
        self._first_files = {}  # by window
        self._levels = []  # of the event loop, for each action that has not returned
        self._left = 0
        self._strangers = set(QApplication.topLevelWidgets())
        self._loop = QEventLoop()
        (folder / "series.csv").write_text(SERIES)
        self._models = [*examples(), *[Path(shutil.copy(EVERY_FEATURE, folder))] * 3]
        self._window_kept = self._window()
        self._window_kept.installEventFilter(self)

    def eventFilter(self, _window, event):
        if is_close := event.type() == QEvent.Type.Close:
            event.ignore()
        return is_close

    def play(self, actions):
        """Opens an example, uses it, and undoes everything."""
        hooks = sys.excepthook, threading.excepthook
        sys.excepthook = lambda kind, error, trace: self._note(error)
        threading.excepthook = lambda failure: self._note(failure.exc_value)
        try:
            self._open_example()
            self._left = actions
            QTimer.singleShot(0, self, self._turn)
            self._loop.exec()
            self._undo_everything()
        finally:
            sys.excepthook, threading.excepthook = hooks

    def clear(self):
        """Leaves one window with an empty model, so that no run and no history is in memory."""
        self._first_window().file.new()

    def leave(self):
        """Closes every window. No widget that was made meanwhile may outlast them."""
        self._window_kept.removeEventFilter(self)
        del self._window_kept
        while open_windows():
            close(open_windows()[0])
        for _ in range(3):  # each may free what the other was holding
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
        if strays := set(QApplication.topLevelWidgets()) - self._strangers:
            kinds = Counter(each.metaObject().className() for each in strays)
            self._note(AssertionError(f"widgets have outlived their windows: {kinds}"))

    def _first_window(self):
        for extra in open_windows()[1:]:
            close(extra)
        window = self._window()
        window.reset_layout()
        commit_typing()  # or the next model would wait for an answer about saving
        drop_edits(window)
        return window

    def _open_example(self):
        self._first_window().file.open(self.chance.choice(self._models))
        QApplication.clipboard().setText("1\t2\n3\t4")

    def _undo_everything(self):
        for window in open_windows():
            document = window.document
            drop_edits(window)
            if loads(dumps(document.model)) != document.model:
                self._note(AssertionError("the edited model does not come back from its file"))
            document.undo_stack.setIndex(0)
            if dumps(document.model) != self._first_files.get(window, dumps(document.model)):
                self._note(AssertionError("undoing everything does not give the first file"))

    def _window(self):
        """The newest, or a new one if there is none."""
        if not open_windows():
            MainWindow().show()
        window = open_windows()[-1]
        if window not in self._first_files:
            files = self._first_files
            files[window] = dumps(window.document.model)
            window.resize(1400, 900)
            window.document.opened.connect(lambda: files.update({window: dumps(window.document.model)}))
            window.closing.connect(lambda: files.pop(window))
            window.session.failed.connect(lambda error: "fault in Flowyard" in str(error) and self._note(error))
        return window

    def _note(self, error):
        self.faults.append("".join(traceback.format_exception(error)) + f"after {', '.join(self.latest)}")

    def _turn(self):
        """An action that opens a dialog does not return, so the next ones come from the dialog's own loop."""
        level = QThread.currentThread().loopLevel()
        is_free = not (self._levels or QApplication.activeModalWidget() or QApplication.activePopupWidget())
        if self._left <= 0 and is_free:
            self._loop.quit()
            return
        QTimer.singleShot(2, self, self._turn)
        if level not in self._levels:
            self._levels.append(level)
            try:
                self._act()
            finally:
                self._levels.pop()

    def _act(self):
        self._left -= 1
        self.actions += 1
        self.actions_in_runs += any(window.session.state is RunState.RUNNING for window in open_windows())
        if popup := QApplication.activePopupWidget():
            self._use_popup(popup)
        elif dialog := QApplication.activeModalWidget():
            self._answer(dialog)
        elif len(self._levels) == 1:
            window = self._window()
            if not window.isActiveWindow():  # without a window manager, nothing gives the focus back
                window.activateWindow()
            habits = {self._use_canvas: 5, self._use_palette: 1, self._use_panel: 9, self._use_inspector: 5}
            habits |= {self._use_toolbar: 1, self._use_menu: 2, self._use_shortcut: 2, self._run: 5, self._type: 3}
            habit = self.chance.choices(list(habits), list(habits.values()))[0]
            self.latest.append(habit.__name__)
            habit(window)
        else:
            QDrag.cancel()  # on a real screen, dragging selected text waits in a loop of its own for the release

    def _use_canvas(self, window):
        canvas = window.canvas
        places = [self._point(canvas.viewport())]
        for shape in (*canvas.sheet.figures.values(), *canvas.sheet.lines.values()):
            spot = canvas.to_view(shape.track.at(self.chance.random())[0] if shape.track else shape.at).toPoint()
            places += [canvas.viewport().mapTo(window, spot)] * canvas.viewport().rect().contains(spot)
        aside = QPoint(self.chance.choice([0, 0, 0, -30, 30, 36]), 0)  # where the ports are
        self._use_mouse(window, self.chance.choice(places) + aside, self.chance.choice(places))

    def _use_palette(self, window):
        start, end = self._point(window.panels["Palette"]), self._point(window.canvas.viewport())
        self._drag(window.windowHandle(), start, end, Button.LeftButton, Modifier.NoModifier)

    def _use_panel(self, window):
        docks = list(window.panels.values())
        if self.chance.random() < 0.25:
            window.show_panel(self.chance.choice(docks).windowTitle())
        else:
            holders = [*docks, window.centralWidget(), *held_by(window)]
            self._use_control(self.chance.choice([each for each in holders if is_seen(each)] or [window]))

    def _use_inspector(self, window):
        self._use_control(window.panels["Inspector"])

    def _use_toolbar(self, window):
        self._use_control(window.run_controls)

    def _use_control(self, holder):
        controls = [each for each in descendants(holder) if isinstance(each, CONTROLS) and is_seen(each)]
        control = self.chance.choice([*controls, holder])
        top, takes_text = control.window(), isinstance(control, QLineEdit | QPlainTextEdit)
        self.latest.append(type(control).__name__)
        if not (handle := handle_of(top)):
            return
        if takes_text and self.chance.random() < 0.8:
            QTest.mouseClick(handle, Button.LeftButton, Modifier.NoModifier, self._point(control))
            self._type(top)
        else:
            self._use_mouse(top, self._point(control), self._point(control))

    def _use_menu(self, window):
        bar = window.menuBar()
        place = bar.mapTo(window, bar.actionGeometry(self.chance.choice(bar.actions())).center())
        QTest.mouseClick(window.windowHandle(), Button.LeftButton, Modifier.NoModifier, place)

    def _use_shortcut(self, window):
        menus = [each for part in held_by(window) for each in (part, *descendants(part)) if isinstance(each, QMenu)]
        actions = [action for menu in menus for action in menu.actions()]
        self._press(window, self.chance.choice(sorted({each.shortcut().toString() for each in actions} - {""})))

    def _run(self, window):
        for _ in range(5):  # or one fault in the model would end the runs
            if next(faults(window.document.model), None):
                self._press(window, "Ctrl+Z")
        is_running = window.session.state is RunState.RUNNING
        self._press(window, self.chance.choice(RUN_KEYS) if is_running or self.chance.random() < 0.2 else "F5")

    def _type(self, top):
        if self.chance.random() < 0.7:
            self._press(top, "Ctrl+A")
            self.latest.append(repr(text := self.chance.choice(TEXTS)))
            for letter in text:
                if target := key_target(top):
                    QTest.keyClick(target, letter)
        self._press(top, self.chance.choice(["Return", self.chance.choice(KEYS)]))

    def _press(self, top, shortcut):
        self.latest.append(shortcut)
        keys = QKeySequence(shortcut)[0]
        if target := key_target(top):
            QTest.keyClick(target, keys.key(), keys.keyboardModifiers())

    def _use_mouse(self, top, start, end):
        handle = handle_of(top)
        modifier = self.chance.choice([Modifier.NoModifier] * 6 + [Modifier.ShiftModifier, Modifier.ControlModifier])
        self.latest.append(way := self.chance.choice(["click"] * 6 + ["drag"] * 3 + ["double", "right", "wheel"]))
        if not top.rect().contains(start):
            return
        QTest.mouseMove(handle, start)
        if way == "drag":
            self._drag(
                handle, start, end, self.chance.choice([Button.LeftButton] * 7 + [Button.MiddleButton]), modifier
            )
        elif way == "wheel":
            QTest.wheelEvent(handle, QPointF(start), QPoint(0, self.chance.choice([-360, -120, 120, 360])))
        elif way == "double":
            QTest.mouseDClick(handle, Button.LeftButton, modifier, start)
        else:
            QTest.mouseClick(handle, Button.RightButton if way == "right" else Button.LeftButton, modifier, start)

    def _drag(self, handle, start, end, button, modifier):
        steps = [partial(QTest.mousePress, handle, button, modifier, start)]
        steps += [partial(QTest.mouseMove, handle, place) for place in ((start + end) / 2, end)]
        if self.chance.random() < 0.2:  # with the button still down
            keys = QKeySequence(self.chance.choice(["Escape", "Del", "Ctrl+Z", "Ctrl+Y", "F5", "Shift+F5"]))[0]
            press = partial(QTest.keyClick, handle, keys.key(), keys.keyboardModifiers())
            steps += [lambda: QApplication.activePopupWidget() or press()]
            steps += [partial(QTest.mouseMove, handle, end + QPoint(9, 9))]
        for step in [*steps, partial(QTest.mouseRelease, handle, button, modifier, end)]:
            if isValid(handle):  # a floating panel loses its handle when it docks
                step()

    def _use_popup(self, popup):
        if isinstance(popup.parentWidget(), Place) or self._left < 0 or self.chance.random() < 0.1:
            popup.close()
        elif isinstance(popup, QMenu) and popup.actions():
            self.latest.append((action := self.chance.choice(popup.actions())).text())
            QTest.mouseClick(popup, Button.LeftButton, Modifier.NoModifier, popup.actionGeometry(action).center())
        else:
            self._press(popup, self.chance.choice(["Down", "Down", "Down", "Up", "Return", "Return", "Tab"]))

    def _answer(self, dialog):
        self.latest.append(f"dialog {dialog.windowTitle()}")
        if isinstance(dialog, QMessageBox):
            QTest.mouseClick(self.chance.choice(dialog.buttons()), Button.LeftButton)
        elif self.chance.random() < 0.2:
            dialog.reject()
        elif isinstance(dialog, QFileDialog):
            path = self.chance.choice(sorted(self.folder.iterdir()))
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                suffix = self.chance.choice(dialog.nameFilters()).partition("*")[2].rstrip(")")
                path = self.folder / f"file{self.chance.randrange(4)}{suffix}"
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(str(path))  # typing would bring up Qt's completer
            QTest.keyClick(field, Qt.Key.Key_Return)
        else:
            QTest.keyClick(dialog, Qt.Key.Key_Return)

    def _point(self, widget):
        """Somewhere on the part of a widget that can be seen, as a point of its window."""
        box = widget.visibleRegion().boundingRect()
        x, y = (self.chance.randrange(max(side, 1)) for side in (box.width(), box.height()))
        return widget.mapTo(widget.window(), box.topLeft() + QPoint(x, y))


def held_by(window):
    """Its children. Asking the window itself would tie a wrapper of each tab bar that it has had to it for good."""
    parts = [each for each in QApplication.allWidgets() if isinstance(each, PARTS) and each.parent() is window]
    return sorted(parts, key=lambda each: (type(each).__name__, each.geometry().getRect()))


def handle_of(top):
    """Likewise, a floating panel would keep a wrapper of each handle that it has had."""
    shown = (each for each in QGuiApplication.topLevelWindows() if each.isVisible())
    return next((each for each in shown if each.winId() == top.internalWinId()), None)


def is_seen(widget):
    return widget.isVisible() and not widget.visibleRegion().isEmpty()


def key_target(top):
    """Dialogs get no random keys, which might name any file, and nor does the cluster's address."""
    popup = QApplication.activePopupWidget()
    if QApplication.activeModalWidget() or (popup and isinstance(popup.parentWidget(), Place)):
        return None
    return popup or handle_of(top)  # PySide loses track of the handles of popups


def drop_edits(window):
    if focused := window.focusWidget():
        focused.clearFocus()
    window.document.undo_stack.setClean()


def close(window):
    drop_edits(window)
    window.close()
