import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QApplication

from flowyard import save
from flowyard.gui import app, start, system, theme
from flowyard.gui.files import examples
from flowyard.gui.settings import settings
from flowyard.gui.welcome import Welcome
from flowyard.gui.window import MainWindow, open_windows
from flowyard.model.document.presentation import Note
from support import mouse
from support.forms import activate, answering, click_item, command, editors, fill, keys, open_model, press, select


def test_the_first_start_offers_the_examples(qtbot, window, tmp_path, monkeypatch):
    open_model(window, ("tank", "Silo"))
    model = replace(window.document.model, notes=[Note("Yard", frame=True), Note("How big\na silo?")])
    save(model, tmp_path / "silo_size.flowyard")
    monkeypatch.setattr(examples, "FOLDER", tmp_path)
    first = start.first_window(None)
    activate(first)
    cards = first.findChild(Welcome).cards
    assert QApplication.activeModalWidget() is None
    assert (cards.item(0).text(), cards.item(0).data(Qt.ItemDataRole.UserRole)) == ("Silo size", "How big a silo?")
    click_item(cards, 0)
    assert first.document.model == model and first.file.path is None
    qtbot.waitUntil(lambda: first.findChild(Welcome) is None)
    keys(first, "Ctrl+N")
    command(first, "File", "Open Example", "Silo size")
    assert first.document.model == model


def test_the_examples_make_way_without_moving_the_first_element(qtbot):
    window = start.first_window(None)
    activate(window)
    place = window.canvas.mapTo(window, window.canvas.rect().center())
    name = mouse.add(window.canvas, "tank", place)
    qtbot.waitUntil(lambda: window.findChild(Welcome) is None)
    assert (mouse.pixel(window.canvas, name) - place).manhattanLength() <= 20


def test_no_two_commands_share_a_shortcut(window):
    used = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert {key for key in used if used.count(key) > 1} == set()


def test_windows_are_independent_and_the_layout_is_remembered(window):
    keys(window, "Ctrl+Shift+N")
    second = open_windows()[-1]
    assert second is not window and second.document is not window.document
    activate(second)
    keys(second, "Ctrl+J")
    mouse.keys(second, "Ctrl+W")
    assert open_windows() == [window] and not window.panels["Problems"].isHidden()
    third = MainWindow()
    third.show()
    assert third.panels["Problems"].isHidden()
    command(third, "View", "Reset the Layout")
    assert not third.panels["Problems"].isHidden()


def test_the_theme_covers_the_whole_window(window):
    try:
        for name, dark in (("Dark", True), ("Light", False)):
            command(window, "View", "Theme", name)
            picture = window.grab().toImage().scaled(6, 6, mode=Qt.TransformationMode.SmoothTransformation)
            assert {picture.pixelColor(x, y).lightness() < 128 for x in range(6) for y in range(6)} == {dark}
            assert settings().value("theme") == name.lower()
    finally:
        theme.set_scheme("system")


def test_the_canvas_is_exported(window, tmp_path):
    open_model(window, ("tank", "Silo"))
    answering(tmp_path / "sheet")
    keys(window, "Ctrl+E")
    assert QImage(str(tmp_path / "sheet.png")).width() > 50


def test_a_problem_leads_to_its_place(qtbot, window):
    rule = {"when": {"time": 1}, "set": {"Belt.sped": 1}}
    open_model(window, ("conveyor", "Belt", {"max_speed": 1}), rules=[{"when": {"time": 0}}, rule])
    problems, inspector = window.editing.problems, window.editing.inspector
    qtbot.waitUntil(lambda: problems.summary.text().startswith("2 errors"))
    keys(window, "Ctrl+Shift+M")
    click_item(problems.list, 0)
    assert window.document.selection == {window.document.model.part("Belt").uid}
    length = editors(inspector.properties)["length"]
    assert length.error == "Length is missing."
    fill(length, "7")
    qtbot.waitUntil(lambda: not length.error)
    click_item(problems.list, 0)
    assert inspector.page() is inspector.rules and inspector.rules.list.currentRow() == 1
    assert "Did you mean 'speed'" in inspector.rules.warnings.text()


def test_f1_explains_the_selected_element(window):
    open_model(window, ("bunker", "Bin"))
    select(window, "Bin")
    keys(window, "F1")
    page = window.editing.help.text
    assert page.isVisible() and page.toPlainText().startswith("Bunker") and "max_outflow" in page.toPlainText()
    command(window, "Help", "Shortcuts")
    assert "Ctrl+Shift+S" in page.toPlainText()
    command(window, "Help", "About")
    assert "compiled engine" in page.toPlainText() and "GNU Lesser General Public License" in page.toPlainText()


@pytest.mark.qt_no_exception_capture
def test_an_exception_in_a_slot_ends_in_a_message(qtbot, window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", start.report_exception)
    open_model(window, ("tank", "Silo"))
    model = window.document.model
    window.add_command(window.help_menu, "Break", lambda: 1 / 0, "Ctrl+9")
    keys(window, "Ctrl+9")
    qtbot.waitUntil(lambda: bool(window.banners.shown()))
    assert "ZeroDivisionError" in window.banners.shown()[0].text and window.document.model is model
    press(window.banners, "Copy Details")
    assert "Traceback" in QApplication.clipboard().text()


FAULTY_WIDGET = """
from PySide6.QtWidgets import QVBoxLayout, QWidget
from flowyard.gui import start

application = start.application()
Faulty = type("Faulty", (QWidget,), {"sizeHint": lambda self: 1 / 0})
top = QWidget()
QVBoxLayout(top).addWidget(Faulty())
top.show()
"""


def test_an_exception_in_a_virtual_method_is_reported_and_is_no_crash():
    ended = subprocess.run([sys.executable, "-c", FAULTY_WIDGET], capture_output=True, text=True, check=False)
    assert ended.returncode == 0 and "ZeroDivisionError" in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems come with all that Qt needs")
def test_a_missing_system_library_is_named_with_its_package(monkeypatch, capsys):
    monkeypatch.setitem(system.ALWAYS, "libnot-there.so.1", "libnot-there1")
    assert app.main(None) == 1
    assert "apt install libnot-there1" in capsys.readouterr().err
