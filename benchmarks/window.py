"""The window, driven by keys and the mouse."""

import contextlib
import io
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks import workloads
from benchmarks.measuring import Bench, cpu_seconds
from benchmarks.report import Row, Target, duration, growths
from flowyard import cli
from flowyard.gui import start
from flowyard.gui.canvas.view import Canvas
from flowyard.gui.run.session import RunState
from flowyard.gui.window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
LONGEST_WAIT_MS = 120_000


class Paintings(QObject):
    """Painting one frame twice counts once."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.count, self._canvas, self._painted = 0, canvas, canvas.frame
        canvas.viewport().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self._canvas.frame is not self._painted:
            self.count, self._painted = self.count + 1, self._canvas.frame
        return False


def live(bench: Bench) -> Iterator[Row]:
    """The first half of the run fills the curves, and the second is watched at the usual speed."""
    machines, points, stop = bench.size(1000), bench.size(1_000_000), bench.seconds(10_000)
    with opened(bench.file(workloads.watched_line(machines, stop, 20, points))) as window:
        session = window.session
        session.set_speed(20.0 if bench.is_quick else math.inf)
        press(window, "F5")
        wait_for(lambda: session.time >= stop / 2)
        press(window, "F5")
        lines = [line for pane in window.plots.panel.panes for line in pane.lines]
        wait_for(lambda: all(len(line.follower.curve.times) >= points for line in lines))
        session.set_speed(1.0)
        paintings, end = Paintings(window.canvas), perf_counter() + bench.seconds(5)
        press(window, "F5")
        began, paintings.count = session.time, 0
        turns = wait_for(lambda: perf_counter() > end)
        seconds = turns[-1] - turns[0]
        if session.state is not RunState.RUNNING:
            raise AssertionError("The run has stopped while it was watched.")
        work = f"A live run of {len(window.document.model.elements):,} elements, with 20 curves of {points:,} points"
        detail = f"fitted in view; the run kept {(session.time - began) / (seconds * session.pace):.0%} of its speed"
        yield Target(work, paintings.count / seconds, "frames/s", detail, least=30)
        yield Target(
            "The longest wait of an input in it", 1000 * max(b - a for a, b in pairwise(turns)), "ms", most=100
        )


def flat_out(bench: Bench) -> Iterator[Row]:
    for machines in map(bench.size, (10, 1000)):
        path = bench.file(workloads.line(machines, bench.seconds(bench.seconds(6e7)) / machines))
        with opened(path) as window:
            rounds = [(_command_seconds(path), _window_seconds(window)) for _ in bench.repeats(2)]
        command, watched = map(min, zip(*rounds, strict=True))
        detail = f"{duration(watched)} against {duration(command)}"
        yield Target(
            f"`line({machines})` flat out in the window", command / watched, "× `flowyard run`", detail, least=0.5
        )


def _command_seconds(path: Path) -> float:
    began = perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        cli.main(["run", str(path)])
    return perf_counter() - began


def _window_seconds(window: MainWindow) -> float:
    press(window, "Shift+F5")
    began = perf_counter()
    press(window, "Ctrl+F5")
    return wait_for(lambda: window.session.state is RunState.ENDED)[-1] - began


def editing(bench: Bench) -> Iterator[Row]:
    yield from growths(partial(_edits, bench), [bench.size(200), bench.size(2000)])


def _edits(bench: Bench, elements: int) -> Iterator[tuple[str, float]]:
    """Each lasts until its outcome has been painted."""
    path = bench.file(workloads.plant(elements // 7 + 1, 100))
    with opened(path) as window:
        canvas, handle = window.canvas, window.windowHandle()

        def timed(*keys: str, undo: bool = False) -> float:
            times = []
            for _ in bench.repeats():
                times.append(cpu_seconds(partial(press, window, *keys)))
                press(window, *["Ctrl+Z"] * undo)
            return min(times)

        def settled(work: Callable[[], object]) -> float:
            return cpu_seconds(lambda: (work(), settle()))

        def reopen() -> float:
            return min(settled(partial(window.file.open, path)) for _ in bench.repeats())

        def drag(uid: int) -> tuple[float, float]:
            """The seconds of one move, and of letting go."""
            place = canvas.viewport().mapTo(window, canvas.to_view(canvas.sheet.figures[uid].at).toPoint())
            QTest.mousePress(handle, LEFT, PLAIN, place)
            move = min(settled(partial(QTest.mouseMove, handle, place + QPoint(0, 12 * k))) for k in range(1, 5))
            drop = settled(partial(QTest.mouseRelease, handle, LEFT, PLAIN, place + QPoint(0, 48)))
            if not window.file.modified:
                raise AssertionError("The drag has moved nothing.")
            return move, drop

        yield "Open a file that has no positions", reopen()
        yield "Save", timed("Ctrl+S")
        yield "Open", reopen()
        uid = window.document.model.by_name["Bin0"].uid
        yield "Zoom, with everything in view", timed("Ctrl+0")
        canvas.reveal(uid)
        yield from zip(("Drag one element, each move", "Drop it"), drag(uid), strict=True)
        yield "Undo and redo that", timed("Ctrl+Z", "Ctrl+Shift+Z")
        yield "Delete one element", settled(partial(press, window, "Del"))
        press(window, "Ctrl+Z")
        yield "Tidy the layout", timed("Ctrl+Shift+L", undo=True)
        window.document.undo_stack.setClean()
        yield "Select all", settled(partial(press, window, "Ctrl+A"))
        yield from zip(("Drag all, each move", "Drop all"), drag(uid), strict=True)
        yield "Copy all", timed("Ctrl+C")
        yield "Paste all", settled(partial(press, window, "Ctrl+V"))
        yield "Undo that", settled(partial(press, window, "Ctrl+Z"))


@contextlib.contextmanager
def opened(path: Path) -> Iterator[MainWindow]:
    if QApplication.instance() is None:
        start.application()
    window = start.first_window(str(path))
    window.resize(1440, 900)
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    settle()
    try:
        yield window
    finally:
        window.document.undo_stack.setClean()
        window.close()
        QApplication.clipboard().clear()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def press(window: MainWindow, *shortcuts: str) -> None:
    window.canvas.setFocus()
    for shortcut in shortcuts:
        QTest.keySequence(window.canvas, QKeySequence(shortcut))
        settle()


def settle() -> None:
    for _ in range(3):  # an edit asks for a refresh, which asks for painting
        QApplication.processEvents()


def wait_for(condition: Callable[[], bool]) -> list[float]:
    """Returns the times at which the window's thread was free to look, which it tries every 5 ms."""
    loop, timer, turns = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer), [perf_counter()]
    timer.timeout.connect(lambda: (turns.append(perf_counter()), condition() and loop.quit()))
    timer.start()
    QTimer.singleShot(LONGEST_WAIT_MS, loop, loop.quit)
    loop.exec()
    timer.stop()
    if not condition():
        raise TimeoutError("The window did not get there.")
    return turns
