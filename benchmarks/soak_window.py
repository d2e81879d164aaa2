"""Random mouse and key input on the window during runs, with its faults, threads and memory over time.

Memory is measured with an empty model, so a run and an undo history are not in it. A leak shows as Python blocks or
allocated MB that rise with the actions. Resident MB also counts code, and free space between allocations.
The kinds of Python object that have only become more are named at the end, and count as a fault.
"""

import argparse
import faulthandler
import gc
import json
import os
import sys
import threading
from collections import Counter
from importlib import import_module
from itertools import combinations, pairwise
from pathlib import Path
from pkgutil import walk_packages
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter
from typing import NamedTuple, TextIO

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QPixmapCache
from PySide6.QtWidgets import QApplication

import flowyard.gui
from flowyard.gui import start
from flowyard.gui.window import open_windows
from flowyard.model.equations import syntax

ACTIONS_PER_EXAMPLE = 200
LINES = 20
STUCK_SECONDS = 180  # for one example
LOADED_LATE = ("dateutil.parser", "jinja2", "joblib", "lark", "openpyxl", "scipy.special")
LEAST_PILE = 30  # more objects of a kind, over the second half


class Line(NamedTuple):
    seconds: int
    actions: int
    during_runs: int
    faults: int
    threads: int
    widgets: int
    python_blocks: int
    allocated_mb: float
    resident_mb: float


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.soak_window", description=__doc__)
    parser.add_argument("minutes", nargs="?", type=float, default=10.0)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    faulthandler.enable()
    with TemporaryDirectory() as home, TemporaryDirectory() as folder:
        os.environ["FLOWYARD_HOME"] = home  # the user's settings stay out of it
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        qInstallMessageHandler(_warn)
        start.application()
        for name in (*LOADED_LATE, *(each.name for each in walk_packages(flowyard.gui.__path__, "flowyard.gui."))):
            import_module(name)  # or its first use would look like growth
        with TemporaryFile("w+") as censuses:  # in memory, they would be the growth
            return soak(60 * arguments.minutes, arguments.seed, Path(folder), censuses)


def soak(seconds: float, seed: int, folder: Path, censuses: TextIO) -> int:
    from support.monkey import Monkey

    monkey, began, next_line, lines = Monkey(seed, folder), perf_counter(), 0.0, []
    headings = [field.replace("_", " ").replace("mb", "MB").replace("python", "Python") for field in Line._fields]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    while (spent := perf_counter() - began) < seconds:
        faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
        known = len(monkey.faults)
        monkey.play(ACTIONS_PER_EXAMPLE)
        if spent >= next_line:
            next_line = spent + seconds / LINES
            monkey.clear()
            lines.append(_measure(began, monkey))
            print(json.dumps(_census()), file=censuses)
        for fault in monkey.faults[known:]:
            print(fault, file=sys.stderr)
    known = len(monkey.faults)
    monkey.leave()
    print(*monkey.faults[known:], file=sys.stderr)
    print("With every window closed:")
    _measure(began, monkey)
    _print_growth(lines[len(lines) // 2 :])  # the first half loads fonts and fills caches
    censuses.seek(0)
    piles = _piles([Counter(json.loads(line)) for line in censuses][len(lines) // 2 :])
    print(f"Kinds of object that pile up: {', '.join(piles) or 'none'}.")
    # Python keeps a "Dummy" record of each of Qt's threads after its end. The table counts those that live.
    left = [each.name for each in threading.enumerate() if not each.name.startswith(("MainThread", "Dummy"))]
    print(f"Threads left: {', '.join(left) or 'none'}. Faults: {len(monkey.faults)}.")
    return int(bool(left or piles or monkey.faults))


def _warn(_kind, _context, text: str) -> None:
    if not text.startswith(("This plugin does not support", "Mouse event at")):  # of the platform, and of a drag
        print(text, file=sys.stderr)


def _measure(began: float, monkey) -> Line:
    from support.memory import MB, allocated, resident

    for _ in range(3):  # each may free what the other was holding
        loop = QEventLoop()
        QTimer.singleShot(50, loop.quit)
        loop.exec()
        gc.collect()
    for window in open_windows():
        window.sweeper.timeout.emit()  # or the figures would depend on how long ago it last did
    QPixmapCache.clear()  # it comes and goes, within 10 MB
    counts = (monkey.actions, monkey.actions_in_runs, len(monkey.faults), psutil.Process().num_threads())
    sizes = (len(QApplication.allWidgets()), sys.getallocatedblocks(), allocated() / MB, resident() / MB)
    line = Line(round(perf_counter() - began), *counts, *sizes)
    print("|", " | ".join(f"{n:,}" if isinstance(n, int) else f"{n:,.1f}" for n in line), "|", flush=True)
    return line


def _census() -> Counter:
    """Without the trees of equations, which stay in the parser's bounded cache. The table does count those."""
    return Counter(type(each).__qualname__ for each in gc.get_objects() if type(each).__module__ != syntax.__name__)


def _piles(censuses: list[Counter]) -> list[str]:
    """Those that never became fewer, and became more between at least half of the lines."""
    piles = []
    for kind in censuses[-1]:
        steps = [after[kind] - before[kind] for before, after in pairwise(censuses)]
        if sum(steps) >= LEAST_PILE and min(steps) >= 0 and median(steps) > 0:
            piles.append(f"{kind} (+{sum(steps)})")
    return piles


def _print_growth(lines: list[Line]) -> None:
    """The median of the slopes between all pairs of lines, which one late import does not sway."""
    if len(lines) > 1:
        blocks, allocated, resident = (
            10_000 * median((b[column] - a[column]) / (b.actions - a.actions) for a, b in combinations(lines, 2))
            for column in map(Line._fields.index, ("python_blocks", "allocated_mb", "resident_mb"))
        )
        print(
            f"Growth per 10,000 actions in the second half: {blocks:+,.0f} Python blocks, "
            f"{allocated:+.2f} MB allocated, {resident:+.2f} MB resident."
        )


if __name__ == "__main__":
    sys.exit(main())
