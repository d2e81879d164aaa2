"""What a long session would pile up is freed, at times when that is not in the way."""

import ctypes
import gc
import itertools
import subprocess
import sys
import weakref

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction, QPixmapCache, QTextFrame
from PySide6.QtTest import QSignalSpy
from PySide6.QtWidgets import QApplication, QComboBox, QMenu, QStyleOptionComboBox, QTabBar
from shiboken6 import isValid

from flowyard.gui import garbage, theme
from flowyard.gui.widgets.removal import descendants
from flowyard.model.experiments.results import Results
from flowyard.model.simulation import Simulation
from support import forms
from support.memory import HAS_GLIBC, LIBC, MB, allocated, resident
from support.running import open_silo, press, wait_for

with_glibc = pytest.mark.skipif(not HAS_GLIBC, reason="It looks into glibc's heap.")


def wait_for_ticks(timer, count=1):
    """Hurries a timer that is running."""
    ticks, interval = QSignalSpy(timer.timeout), timer.interval()
    timer.setInterval(1)
    wait_for(lambda: ticks.count() >= count)
    timer.setInterval(interval)


@with_glibc
def test_the_style_sheet_forgets_the_forms_that_are_gone(window):
    def allocated_after_selecting(rounds):
        for _ in range(rounds):
            forms.select(window, "Silo")
            forms.keys(window, "Escape")
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        wait_for_ticks(window.sweeper)
        QPixmapCache.clear()
        return allocated()

    open_silo(window)
    before = allocated_after_selecting(3)
    assert allocated_after_selecting(50) - before < MB / 4


@with_glibc
def test_free_pages_in_the_midst_of_the_heap_go_back_to_the_system(window):
    size, allocate, free = 50_000, LIBC["malloc"], LIBC["free"]
    allocate.restype, free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    blocks = [ctypes.memset(allocate(size), 1, size) for _ in range(2000)]
    before = resident()
    for block in blocks[::2]:
        free(block)
    wait_for_ticks(window.sweeper)
    given_back = before - resident()
    for block in blocks[1::2]:
        free(block)
    assert given_back > 1000 * size / 2


FREED_IN_A_THREAD = """
import threading, psutil
from flowyard.gui import start
application, window = start.application(), start.MainWindow()
bytearray(30_000_000)  # from now on glibc keeps up to twice that at the top of a heap
def swept():
    window.sweeper.timeout.emit()
    return psutil.Process().memory_info().rss
before = swept()
(thread := threading.Thread(target=lambda: [bytearray(b"x") * 1_000_000 for _ in range(40)])).start()
thread.join()
print(swept() - before)
window.close()
"""


@with_glibc
def test_what_a_run_has_freed_in_its_thread_goes_back_to_the_system(desktop):
    kept = subprocess.run([sys.executable, "-c", FREED_IN_A_THREAD], capture_output=True, text=True, check=True).stdout
    assert int(kept) < 10 * MB


def drop_down(window):
    forms.settle()
    return next(w for w in descendants(window.panels["Inspector"]) if isinstance(w, QComboBox) and w.isVisible())


def test_the_drop_downs_of_all_forms_are_drawn_with_one_palette(window):
    def palette_of_a_new_form():
        forms.select(window, "Silo")
        forms.keys(window, "Escape")
        drop_down(window).initStyleOption(option := QStyleOptionComboBox())
        return option.palette.cacheKey()

    theme.set_scheme("system")  # as at the application's start
    open_silo(window)
    assert palette_of_a_new_form() == palette_of_a_new_form()


def test_help_keeps_nothing_of_the_pages_that_it_has_shown(window):
    def frames_after_leafing():
        forms.keys(window.editing.help, "Down", "Down", "Up", "Up")
        return len(remains_of(QTextFrame))

    forms.keys(window, "F1")
    forms.click_item(window.editing.help.topics, 0)
    assert frames_after_leafing() >= frames_after_leafing()


def remains_of(*kinds):
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return [each for each in gc.get_objects() if issubclass(type(each), kinds)]


def test_the_menu_of_curves_keeps_nothing_of_its_earlier_entries(window):
    def count_after_using_it():
        for _ in range(2):
            forms.command(window, "Plots", "Curves", "Silo level", "Stack by Material")
            forms.keys(window, "Ctrl+Z")
        return len(remains_of(QMenu, QAction))

    press(open_silo(window), "Ctrl+F5")
    assert count_after_using_it() >= count_after_using_it()


def test_resetting_the_layout_leaves_no_tab_bar_behind(window):
    for _ in range(3):
        forms.command(window, "Experiments", "Set Up an Experiment")
        forms.command(window, "View", "Reset the Layout")
    assert all(map(isValid, remains_of(QTabBar)))


def test_a_new_model_lets_go_of_what_was_worked_out_for_the_last(window):
    before = len(remains_of(Simulation, Results))
    forms.select(open_silo(window), "Silo")
    window.show_panel("Why This Rate")
    wait_for(lambda: len(remains_of(Simulation)) > before)
    forms.keys(window, "F6")
    wait_for(lambda: window.experiments.panel.results is not None)
    window.document.undo_stack.setClean()
    forms.keys(window, "Ctrl+N")
    assert len(remains_of(Simulation, Results)) == before


def test_a_sweep_changes_neither_the_looks_nor_an_open_drop_down(window):
    forms.click(box := drop_down(open_silo(window)))

    def state():
        forms.settle()
        popup = QApplication.activePopupWidget()
        return window.grab().toImage(), popup.grab().toImage(), QApplication.focusWidget()

    before = state()
    wait_for_ticks(window.sweeper)
    assert state() == before
    box.hidePopup()


@pytest.mark.parametrize(
    ("seconds", "growth", "is_freed"), [(0, 1.1, False), (0, 1.5, True), (1, 1.5, False), (1, 3, True)]
)
def test_a_search_of_all_objects_waits_for_a_lull_unless_memory_has_doubled(
    window, monkeypatch, seconds, growth, is_freed
):
    collector, blocks = garbage._collector(), sys.getallocatedblocks()

    def litter():
        pass

    litter.itself, remains = litter, weakref.ref(litter)
    gc.collect()  # it is old now
    del litter
    monkeypatch.setattr(garbage, "process_time", itertools.count(0, seconds).__next__)
    monkeypatch.setattr(collector, "_worked", -seconds)
    monkeypatch.setattr(collector, "_blocks", blocks / growth)
    wait_for_ticks(collector, 2)
    assert (remains() is None) == is_freed
