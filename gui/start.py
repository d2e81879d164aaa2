"""What is done once for the whole application, and what its first window offers."""

import gc
import signal
import sys
import traceback
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QThread, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from flowyard import resources
from flowyard.gui import garbage, theme
from flowyard.gui.files.recovery import Draft, left_behind
from flowyard.gui.overrides import guard_overrides
from flowyard.gui.settings import settings
from flowyard.gui.welcome import Welcome
from flowyard.gui.window import MainWindow, open_windows
from flowyard.model.errors import ModelError


def application() -> QApplication:
    garbage.share_one_heap()
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Flowyard")
    app.setDesktopFileName("flowyard")
    app.setWindowIcon(QIcon(str(Path(resources.__file__).with_name("icon.svg"))))
    app.setStyle("Fusion")
    scheme = str(settings().value("theme"))
    theme.set_scheme(scheme if scheme in theme.SCHEMES else "system")
    sys.excepthook = report_exception
    import_module("flowyard.gui.plots.panel")  # now, as NumPy and pyqtgraph would stall the first run
    guard_overrides()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in the terminal ends it; autosave has the edits
    gc.freeze()  # the collector need not search all that has been imported
    return app


def first_window(path: str | None) -> MainWindow:
    window = MainWindow()
    window.show()
    if path is None:
        window.centre.insertWidget(1, Welcome(window.canvas, window.file))
    else:
        window.file.open(Path(path))
    for draft in left_behind():
        window.banners.offer(
            f"Flowyard was stopped with unsaved changes to {draft.origin().title} ({draft.written():%d %B, %H:%M}).",
            {"Recover": partial(_recover, window, draft), "Discard": draft.discard, "Later": draft.release},
        )
        window.closing.connect(draft.release)
    return window


def _recover(window: MainWindow, draft: Draft) -> None:
    in_use = window.file.modified or (window.document.model.elements and window.file.origin != draft.origin())
    (window.another() if in_use else window).file.recover(draft)


def report_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Shows an exception that escaped from a slot. Models are immutable, so it cannot have damaged one."""
    details = "".join(traceback.format_exception(kind, error, trace))
    text = str(error)
    if not isinstance(error, ModelError):
        print(details, file=sys.stderr)
        text = f"Flowyard hit a fault of its own. Your model is intact and can be saved. {kind.__name__}: {error}"
    if windows := open_windows():
        window = max(windows, key=MainWindow.isActiveWindow)
        show = partial(window.banners.report, text, {"Copy Details": lambda: QApplication.clipboard().setText(details)})
        if QThread.isMainThread() and window.banners.shown() and window.banners.shown()[-1].text == text:
            return  # a fault in painting would otherwise bring itself about again
        QTimer.singleShot(0, window, show)
