"""Keeps tests off the screen and out of the user's settings. Only tests that ask for `qtbot` touch Qt.

pytest-qt fails a test in which a slot raised.
"""

import importlib
import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_xdist_auto_num_workers(config):
    """The whole suite runs on every core. Tests that are asked for by name run in this process."""
    return 0 if config.args_source is pytest.Config.ArgsSource.ARGS else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "qapp" in item.fixturenames:
            item.add_marker("window")


@pytest.fixture(autouse=True)
def _isolated(request):
    if "qtbot" in request.fixturenames:
        request.getfixturevalue("desktop")


@pytest.fixture
def workloads(monkeypatch, pytestconfig):
    """The benchmarks' models of any size."""
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    return importlib.import_module("benchmarks.workloads")


@pytest.fixture
def desktop(qapp, tmp_path_factory, monkeypatch):
    """A new user's desktop, on which no window and no thread may be left."""
    from PySide6.QtCore import QEvent, QLocale, QSettings, QThread

    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FLOWYARD_HOME", str(home))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    QLocale.setDefault(QLocale("en_GB"))
    threads = set(threading.enumerate())
    yield home
    windows = [widget for widget in qapp.topLevelWidgets() if widget.inherits("QMainWindow")]
    workers = [thread for window in windows for thread in window.findChildren(QThread)]
    for window in windows:
        _close_without_asking(window)
    running = [thread for thread in workers if thread.isRunning()]
    running += [t for t in set(threading.enumerate()) - threads if not t.daemon and t.is_alive()]
    assert not running, "a thread outlived its window"
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qapp.clipboard().clear()


@pytest.fixture
def window(qtbot, desktop):
    """The main window, shown and active, with an empty model."""
    from flowyard.gui.window import MainWindow

    window = MainWindow()
    window.resize(1400, 900)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    return window


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_teardown(item):
    """Unsaved edits would make the windows that `qtbot` closes wait for an answer."""
    if qapp := getattr(item, "funcargs", {}).get("qapp"):
        for widget in qapp.topLevelWidgets():
            _forget_edits(widget)
    return (yield)


def _forget_edits(window):
    if window.inherits("QMainWindow") and hasattr(window, "document"):
        if focused := window.focusWidget():
            focused.clearFocus()
        window.document.undo_stack.setClean()


def _close_without_asking(window):
    _forget_edits(window)
    window.close()
    window.deleteLater()
