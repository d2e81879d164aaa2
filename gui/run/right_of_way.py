"""Holds the run while the window answers a key or the mouse.

Qt lets go of the interpreter's lock in many of its calls, and each time the run would keep it for a slice. A click that
takes 25 ms by itself would take 150.
"""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QTimer

from flowyard.gui.run.session import RunState

if TYPE_CHECKING:
    from flowyard.gui.window import MainWindow

Kind = QEvent.Type
INPUTS = {Kind.KeyPress, Kind.KeyRelease, Kind.MouseButtonPress, Kind.MouseButtonRelease, Kind.MouseMove, Kind.Wheel}
ROUNDS = 2  # of the event loop: an input asks for a refresh, which asks for painting


class RightOfWay(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session, self._rounds = window, window.session, 0
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._count_round)
        window.session.state_changed.connect(self._follow)
        window.closing.connect(lambda: self._follow(RunState.RESET))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in INPUTS and not self._timer.isActive():
            self._session.hold(True)
            self._rounds = ROUNDS
            self._timer.start()
        return False

    def _count_round(self) -> None:
        self._rounds -= 1
        if self._rounds:
            self._timer.start()
        else:
            self._session.hold(False)

    def _follow(self, state: RunState) -> None:
        """All input comes through the window's handle, and little else does."""
        if handle := self._window.windowHandle():
            (handle.installEventFilter if state is RunState.RUNNING else handle.removeEventFilter)(self)
