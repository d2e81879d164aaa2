"""The debugger in the window, through the mouse and the keys."""

import csv
import math
from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QTabBar

from flowyard.gui.files import dialogs
from flowyard.gui.run.session import RunState
from flowyard.model.editing.naming import renamed
from flowyard.model.simulation import Simulation
from support import mouse
from support.mouse import LEFT, NO_MODIFIER


@pytest.fixture
def plant(window, crushing):
    window.document.open(crushing)
    window.session.set_speed(math.inf)
    return window


def run(qtbot, window, state=RunState.ENDED):
    with qtbot.waitSignal(window.session.state_changed, check_params_cb=lambda now: now is state):
        mouse.keys(window.canvas, "F5")


def click_tab(window, title):
    bar, place = next(
        (bar, place)
        for bar in window.findChildren(QTabBar)
        for place in range(bar.count())
        if bar.isVisible() and bar.tabText(place) == title
    )
    QTest.mouseClick(bar, LEFT, NO_MODIFIER, bar.tabRect(place).center())


def click_cell(table, row, column=0):
    table.scrollTo(index := table.model().index(row, column))
    QTest.mouseClick(table.viewport(), LEFT, NO_MODIFIER, table.visualRect(index).center())


def pick(chooser, text):
    QTest.keyClick(chooser, Qt.Key.Key_Home)
    for _ in range(chooser.findText(text)):
        QTest.keyClick(chooser, Qt.Key.Key_Down)
    assert chooser.currentText() == text


def column(table, place):
    return [table.model().index(row, place).data() for row in range(table.model().rowCount())]


def why(window):
    return window.debugger.why.text.toPlainText()


def banners(window):
    return [banner.text for banner in window.banners.shown()]


def test_why_follows_the_selection_and_the_run_and_its_names_are_links(qtbot, plant):
    canvas, text, uid = plant.canvas, plant.debugger.why.text, lambda name: plant.document.model.by_name[name].uid
    mouse.click(canvas, "Crusher")
    qtbot.waitUntil(lambda: why(plant) == "Crusher runs at its limit of 900 t/h.")
    assert plant.session.state is RunState.RESET and plant.debugger.why.moment.text() == "at the start"
    run(qtbot, plant)
    qtbot.waitUntil(lambda: why(plant).startswith("Crusher runs at 400 of 900 t/h: Silo is full"))
    assert uid("Silo") in canvas.trail and canvas.trail[-1] == uid("Feeder")
    word = text.document().find("Feeder", 0, QTextDocument.FindFlag.FindWholeWords)
    word.setPosition(word.selectionStart() + 2)
    QTest.mouseClick(text.viewport(), LEFT, NO_MODIFIER, text.cursorRect(word).center())
    assert plant.document.selection == {uid("Feeder")}
    qtbot.waitUntil(lambda: why(plant) == "Feeder runs at its limit of 400 t/h.")
    canvas.setFocus()
    mouse.keys(canvas, "Escape")
    qtbot.waitUntil(lambda: not canvas.trail)


def test_why_starts_no_new_run_for_an_element_that_has_only_moved(qtbot, plant, monkeypatch):
    started, start = [], Simulation.__init__
    monkeypatch.setattr(Simulation, "__init__", lambda *given, **more: started.append(1) or start(*given, **more))
    mouse.click(plant.canvas, "Crusher")
    qtbot.waitUntil(lambda: why(plant).startswith("Crusher runs"))
    mouse.keys(plant.canvas, "Down")
    assert plant.document.model.part("Crusher").at == (150, 10)
    mouse.click(plant.canvas, "Feeder")
    qtbot.waitUntil(lambda: why(plant).startswith("Feeder runs"))
    assert len(started) == 1


def test_why_keeps_names_as_text_and_says_when_the_model_cannot_run(qtbot, plant):
    model = plant.document.model
    plant.document.edit("Rename", renamed(model, "Crusher", "<b>A&B"))
    mouse.click(plant.canvas, "Pit")
    qtbot.waitUntil(lambda: "<b>A&B is at its limit" in why(plant))
    unlimited = [replace(each, max_rate=math.inf) if each.name == "Crusher" else each for each in model.elements]
    plant.document.edit("Free", replace(model, elements=unlimited))
    qtbot.waitUntil(lambda: why(plant).startswith("The model cannot run yet."))


def test_the_event_log_is_filtered_and_a_click_goes_back_to_its_moment(qtbot, plant):
    click_tab(plant, "Events")
    panel = plant.debugger.events.panel
    run(qtbot, plant)
    causes = ["The run starts", "Silo is full", "Feeder breaks down", "Feeder is repaired"]
    qtbot.waitUntil(lambda: column(panel.table, 1) == causes)
    assert column(panel.table, 0)[1] == "2 h"
    assert column(panel.table, 2)[1].startswith("900 → 400 t/h in ")
    click_cell(panel.table, 2)
    qtbot.waitUntil(lambda: plant.canvas.frame.time == 5)
    qtbot.waitUntil(lambda: why(plant).startswith("Feeder is down"))
    QTest.keyClick(panel.table, Qt.Key.Key_Up)
    qtbot.waitUntil(lambda: plant.canvas.frame.time == 2)
    pick(panel.element, "Port")
    qtbot.waitUntil(lambda: column(panel.table, 1) == [causes[0], *causes[2:]])
    pick(panel.kind, "Breakdowns and repairs")
    qtbot.waitUntil(lambda: column(panel.table, 1) == causes[2:])


def test_breakpoints_from_the_canvas_stop_the_run_and_outlast_reset_and_going_back(qtbot, plant):
    canvas, session = plant.canvas, plant.session
    mouse.click(canvas, "Silo")
    mouse.keys(canvas, "F9")
    mouse.choose(mouse.choose(mouse.context_menu(canvas, "Feeder"), "Pause When It"), "Breaks Down")
    assert len(canvas.breakpoints) == 2

    def run_until_full():
        qtbot.waitUntil(lambda: not banners(plant))
        run(qtbot, plant, RunState.PAUSED)
        qtbot.waitUntil(lambda: banners(plant) == ["Paused at 2 h. Silo is full."])
        assert session.time == 2

    run_until_full()
    mouse.keys(canvas, "Shift+F5")
    run_until_full()
    mouse.keys(canvas, "F8")
    run_until_full()
    QTest.mouseClick(plant.banners.shown()[0].findChild(QPushButton), LEFT)
    qtbot.waitUntil(lambda: banners(plant) == ["Paused at 5 h. Feeder has broken down."])
    mouse.keys(canvas, "F9")
    assert len(canvas.breakpoints) == 1


def test_the_breakpoint_list_adds_switches_and_removes(qtbot, plant):
    mouse.choose(mouse.choose(mouse.context_menu(plant.canvas, "Silo"), "Pause When It"), "Reaches a Level…")
    panel = plant.debugger.breakpoint_list.panel
    QTest.keyClicks(panel.value, "half\r")
    assert panel.fault.text() == "Type the level as a number."
    panel.value.clear()
    QTest.keyClicks(panel.value, "250\r")
    pick(panel.subject, "the clock")
    panel.value.clear()
    QTest.keyClicks(panel.value, "90 min")
    QTest.mouseClick(panel.add_button, LEFT)
    assert column(panel.list, 0) == ["Silo reaches 250 t", "The clock reaches 1.5 h"]
    box = panel.list.visualItemRect(panel.list.item(0))
    QTest.mouseClick(panel.list.viewport(), LEFT, NO_MODIFIER, QPoint(box.left() + 12, box.center().y()))
    run(qtbot, plant, RunState.PAUSED)
    assert plant.session.time == 1.5
    click_cell(panel.list, 0)
    panel.list.setFocus()
    mouse.keys(plant.canvas, "Del")
    assert column(panel.list, 0) == ["The clock reaches 1.5 h"] and "Silo" in plant.document.model.by_name


def test_results_are_ranked_sorted_copied_and_exported(qtbot, plant, tmp_path, monkeypatch):
    run(qtbot, plant)
    click_tab(plant, "Results")
    panel = plant.debugger.results.panel
    ranking, elements = panel.tables["Bottlenecks"], panel.tables["Elements"]
    qtbot.waitUntil(lambda: column(ranking, 0) == ["Feeder"])
    assert (column(ranking, 1), column(ranking, 2)) == (["100.0"], ["10.0"])
    click_cell(ranking, 0)
    assert plant.document.selection == {plant.document.model.by_name["Feeder"].uid}

    click_tab(plant, "Elements")
    qtbot.waitUntil(lambda: column(elements, 0) == ["Pit", "Crusher", "Silo", "Feeder", "Port"])
    header = elements.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, NO_MODIFIER, QPoint(header.sectionViewportPosition(1) + 20, 10))
    assert column(elements, 1) == ["4600", "4600", "3600", "3600", ""]
    elements.setFocus()
    mouse.keys(plant.canvas, "Ctrl+A", "Ctrl+C")
    copied = [line.split("\t")[:2] for line in QApplication.clipboard().text().splitlines()]
    assert copied[:2] == [["Element", "Total in (t)"], ["Crusher", "4600"]]

    click_tab(plant, "Mass balance")
    qtbot.waitUntil(lambda: column(panel.tables["Mass balance"], 3) == ["3600"])
    for path in (tmp_path / "results.csv", tmp_path / "results.xlsx"):
        monkeypatch.setattr(dialogs, "file_to_write", lambda *_, path=path: path)
        QTest.mouseClick(panel.export_button, LEFT)
        qtbot.waitUntil(path.exists)
    assert list(csv.reader((tmp_path / "results.csv").read_text().splitlines()))[1][:3] == ["ore", "0.0", "4600.0"]
    assert openpyxl.load_workbook(tmp_path / "results.xlsx")["Bottlenecks"]["B2"].value == "Feeder"


def test_the_timeline_shows_states_and_a_click_goes_there(qtbot, plant):
    run(qtbot, plant)
    click_tab(plant, "Results")
    timeline = plant.debugger.results.panel.timeline
    qtbot.waitUntil(plant.debugger.results.panel.isVisible)
    click_tab(plant, "States")
    qtbot.waitUntil(lambda: len(timeline.rows) == 5)
    picture = timeline.viewport().grab().toImage()
    running, down = (picture.pixelColor(timeline.place_of(3, time)) for time in (0.1, 5.05))
    assert running.green() > running.red() and down.red() > down.green()
    timeline.show_now(1e15)  # far past its rows, as before they are next brought up to date
    timeline.viewport().repaint()
    QTest.mouseClick(timeline.viewport(), LEFT, NO_MODIFIER, timeline.place_of(3, 5.5))
    qtbot.waitUntil(lambda: plant.session.time == pytest.approx(5.5, abs=0.02))
    qtbot.waitUntil(lambda: why(plant).startswith("Feeder is down"))
