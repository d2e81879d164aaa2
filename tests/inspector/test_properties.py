from datetime import datetime

import pytest
from PySide6.QtCore import QEvent, QLocale, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from flowyard.gui.inspector.draws import DISTRIBUTIONS
from flowyard.gui.widgets.text import commit_typing
from flowyard.model.document.model import KINDS
from flowyard.model.files.native import dumps
from support import mouse
from support.forms import click, editors, fill, keys, open_model, pick, pixel, press, select, tick, type_text


@pytest.fixture
def line(window):
    open_model(
        window,
        ("source", "Pit", {"max_rate": 50}),
        ("valve", "Feeder", {"max_rate": 10}),
        ("tank", "Silo", {"capacity": 100}),
        ("sink", "Port"),
        links="Pit>Feeder Feeder>Silo Silo>Port",
    )
    return window


@pytest.fixture
def chute(window):
    sinks = [("sink", name) for name in "ABC"]
    open_model(window, ("source", "Pit"), ("split", "Chute"), *sinks, links="Pit>Chute Chute>A Chute>B Chute>C")
    return window


def part(window, name):
    return window.document.model.part(name)


def of_branches(window, key):
    return [getattr(part(window, f"Chute>{name}"), key) for name in "ABC"]


def test_every_kind_has_a_form_and_looking_changes_nothing(window):
    open_model(window, *((kind, f"A {kind}") for kind in KINDS))
    for element in window.document.model.elements:
        window.document.select([element.uid])
        assert editors(window.editing.inspector.properties)["name"].field.text() == element.name
    assert window.document.undo_stack.count() == 0


def test_a_rate_in_another_unit_is_converted_and_can_be_undone_from_the_field(line):
    rate = select(line, "Feeder")["max_rate"]
    fill(rate, "20/min")
    assert (part(line, "Feeder").max_rate, rate.field.text()) == (1200, "1200")
    keys(line, "Ctrl+Z")
    assert (part(line, "Feeder").max_rate, rate.field.text()) == (10, "10")
    fill(rate, "")
    assert part(line, "Feeder").max_rate == float("inf")


def test_a_refused_value_stays_with_its_reason_until_escape(line):
    rate = select(line, "Feeder")["max_rate"]
    fill(rate, "-3")
    assert (rate.error, rate.field.text(), part(line, "Feeder").max_rate) == ("Must be 0 or more, not -3.", "-3", 10)
    assert QApplication.activeModalWidget() is None
    keys(line, "Escape")
    assert (rate.error, rate.field.text()) == ("", "10")


def test_the_users_decimal_mark_and_a_slat_conveyors_list(window):
    QLocale.setDefault(QLocale("de_DE"))
    open_model(window, ("slat_conveyor", "Slats"))
    form = select(window, "Slats")
    fill(form["transit_time"], "2,5")
    fill(form["initial"], "1,5; 2; 3")
    assert (part(window, "Slats").transit_time, part(window, "Slats").initial) == (2.5, (1.5, 2, 3))
    assert form["initial"].field.text() == "1,5; 2; 3"


@pytest.mark.parametrize(
    "leave", [lambda w: mouse.click(w.canvas, "Silo"), lambda w: w.document.select(()), lambda w: keys(w, "F9")]
)
def test_typing_is_kept_when_the_selection_changes_or_a_run_starts(line, leave):
    fill(select(line, "Feeder")["max_rate"], "77", then=None)
    leave(line)
    assert (part(line, "Feeder").max_rate, part(line, "Silo").capacity) == (77, 100)


@pytest.mark.parametrize("leave", [lambda w: w.canvas.setFocus(), lambda w: commit_typing()])
def test_typing_is_kept_when_the_focus_leaves_while_words_are_suggested(line, leave):
    fill(select(line, "Feeder")["max_rate"], "2*t", then=None)
    assert QApplication.activePopupWidget()
    leave(line)
    assert part(line, "Feeder").max_rate == "2*t" and not QApplication.activePopupWidget()


def test_the_suggestions_stay_through_what_a_window_manager_sends_as_they_open(line):
    fill(rate := select(line, "Feeder")["max_rate"], "2*t", then=None)
    QApplication.sendEvent(rate.field, QFocusEvent(QEvent.Type.FocusAboutToChange))
    QApplication.sendEvent(rate.field, QFocusEvent(QEvent.Type.FocusOut, Qt.FocusReason.PopupFocusReason))
    assert QApplication.activePopupWidget()
    keys(line, "Escape")


def test_renaming_follows_references_and_text_stays_text(line):
    fill(select(line, "Feeder")["max_rate"], "Silo / 2")
    name = select(line, "Silo")["name"]
    fill(name, "Pit")
    assert "already" in name.error
    fill(name, "<b>Bin")
    assert part(line, "Feeder").max_rate == '"<b>Bin" / 2'
    select(line, "Feeder><b>Bin")
    labels = [label for label in line.editing.inspector.findChildren(QLabel) if "<b>" in label.text()]
    assert labels and all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)


def test_the_keyboard_reaches_the_fields_in_order(line):
    mouse.click(line.canvas, "Feeder")
    keys(line, "Ctrl+I", "Tab")
    assert line.editing.inspector.hint.text() == "The most that it takes in."
    type_text("33")
    keys(line, "Tab", "Tab", "Space")
    assert (part(line, "Feeder").max_rate, part(line, "Feeder").open) == (33, False)


def test_run_settings(line):
    keys(line, "Ctrl+,")
    form = editors(line.editing.inspector.properties)
    fill(form["start_date"], "2027-03-01 06:00")
    fill(form["stop"], "2 weeks")
    assert line.document.model.run.stop == 336
    fill(form["stop"], "2027-03-03")
    pick(form["time_unit"].menu, "day")
    run = line.document.model.run
    assert (run.start_date, run.stop, run.time_unit) == (datetime(2027, 3, 1, 6), 42, "day")


def test_run_settings_offer_steps_only_where_there_are_equations(line):
    def step_settings():
        keys(line, "Ctrl+,")
        return {"dt", "save_every", "method"} & set(editors(line.editing.inspector.properties))

    assert not step_settings()
    fill(select(line, "Feeder")["max_rate"], "5 + TIME")
    assert len(step_settings()) == 3
    open_model(line, ("stock", "Cash"))
    assert len(step_settings()) == 3
    open_model(line, ("tank", "Silo"), rules=[{"when": {"condition": "TIME > 2"}, "add": {"Silo": {"ore": 1}}}])
    assert len(step_settings()) == 3
    open_model(line, ("tank", "Silo"), run={"dt": 0.5})
    assert step_settings() == {"dt"}


def test_many_elements_at_once(line):
    mouse.click(line.canvas, "Pit")
    mouse.click(line.canvas, "Feeder", modifier=Qt.KeyboardModifier.ShiftModifier)
    form = editors(line.editing.inspector.properties)
    assert "name" not in form and "mix" not in form
    assert form["max_rate"].field.placeholderText() == "various"
    fill(form["max_rate"], "5")
    assert part(line, "Pit").max_rate == part(line, "Feeder").max_rate == 5
    assert line.document.undo_stack.count() == 1


def test_a_connection_shows_only_the_keys_that_its_ends_use(chute):
    chute.document.select([part(chute, "Chute>A").uid])
    assert list(editors(chute.editing.inspector.properties)) == ["name", "open", "split_priority"]


def test_priorities_are_reordered_by_dragging_and_by_keys(chute):
    select(chute, "Chute")
    handles = chute.editing.inspector.properties.branches.handles
    mouse.drag(chute.canvas, pixel(handles[2]), pixel(handles[0], handles[0].rect().topLeft()))
    assert of_branches(chute, "split_priority") == [2, 3, None]  # the default, 1
    keys(chute, "Down")
    assert of_branches(chute, "split_priority") == [None, 3, 2]


def test_fractions_side_by_side(chute, qtbot):
    pick(select(chute, "Chute")["policy"].menu, "proportional")
    page = chute.editing.inspector.properties
    for name, text in zip("ABC", ("50%", "0.2", "0.1"), strict=True):
        fill(page.branches.editors[part(chute, f"Chute>{name}").uid, "split_fraction"], text)
    qtbot.waitUntil(lambda: "add up to 0.8, not 1" in page.warnings.text())
    press(page, "Scale them to add up to 1")
    assert of_branches(chute, "split_fraction") == [0.625, 0.25, 0.125]


def test_a_separators_recoveries(chute):
    pick(select(chute, "Chute")["policy"].menu, "separate")
    recovery = chute.editing.inspector.properties.branches.editors[part(chute, "Chute>B").uid, "recovery"]
    fill(recovery.entries[0].item, "0.9")
    assert part(chute, "Chute>B").recovery == {"material": 0.9}


def test_a_batch_recipe(window):
    open_model(window, ("source", "Milk"), ("source", "Sugar"), ("batch", "Vat"), links="Milk>Vat Sugar>Vat")
    select(window, "Vat")
    fill(window.editing.inspector.properties.branches.editors[part(window, "Sugar>Vat").uid, "amount"], "4")
    assert part(window, "Sugar>Vat").amount == 4


def test_layers_and_mixes(line):
    contents = select(line, "Silo")["contents"]
    for number, (material, amount) in enumerate([("ore", "20"), ("coal", "5")]):
        press(contents, "+ Add a layer")
        entry = contents.cards[number].editor.entries[0]
        fill(entry.key, material)
        fill(entry.item, amount)
    press(contents, "Move layer 2 up")
    assert part(line, "Silo").contents == ({"coal": 5}, {"ore": 20})
    mix = select(line, "Pit")["mix"]
    press(mix, "+ Add a material")
    press(mix, "Remove this line")
    assert part(line, "Pit").mix == {"coal": 1}


def test_failures_from_a_menu_of_distributions(line):
    before = dumps(line.document.model)
    failures = select(line, "Feeder")["failures"]
    press(failures, "+ Add a failure")
    up = editors(failures.cards[0].editor)["up"]
    for name in DISTRIBUTIONS:
        pick(up.menu, name)
        assert part(line, "Feeder").failures[0].up.startswith(f"{name}(")
        assert up.curve.isVisible() and up.curve.caption == "mean 6 h"
    fill(up.arguments["values"], "1, 2, 90 min")
    assert part(line, "Feeder").failures[0].up == "empirical(1, 2, 1.5)"
    pick(up.menu, "uniform")
    fill(up.arguments["low"], "9")
    assert "low <= high" in up.error and not up.curve.isVisible()
    while line.document.undo_stack.canUndo():
        keys(line, "Ctrl+Z")
    assert dumps(line.document.model) == before and not failures.cards


def test_a_band_is_one_setting(line):
    band = select(line, "Feeder")["band"]
    tick(band.box)
    fill(editors(band)["off_at"], "95")
    assert part(line, "Feeder").band.to_data() == {"store": "Silo", "on_at": 20, "off_at": 95}


def test_equations_are_completed(line):
    rate = select(line, "Feeder")["max_rate"]
    fill(rate, "safe", then=None)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Tab)
    assert rate.field.text() == "SAFEDIV("
    assert line.editing.inspector.hint.text().startswith("SAFEDIV(a, b")
    type_text("9, si")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    type_text(")")
    keys(line, "Return")
    assert part(line, "Feeder").max_rate == "SAFEDIV(9, Silo)"
    assert (
        len({span.format.foreground().color().name() for span in rate.field.document().firstBlock().layout().formats()})
        == 2
    )


@pytest.mark.parametrize(
    ("text", "marked", "words"), [("2 * Slio + 1", "Slio", "Did you mean 'Silo'"), ("2 * * 3", "*", "not expected")]
)
def test_a_faulty_equation_is_kept_and_marked(line, text, marked, words):
    rate = select(line, "Feeder")["max_rate"]
    fill(rate, text)
    assert part(line, "Feeder").max_rate == text
    assert words in rate.error
    selections = rate.field.extraSelections()
    assert selections[0].cursor.selectedText() == marked


def test_a_long_equation_makes_its_field_grow(line, qtbot):
    rate = select(line, "Feeder")["max_rate"]
    height = rate.field.height()
    fill(rate, "1 + " * 20 + "1")
    qtbot.waitUntil(lambda: rate.field.height() > 1.5 * height)


def test_a_note(window):
    open_model(window, notes=[{"text": "Old"}])
    window.document.select([window.document.model.notes[0].uid])
    form = editors(window.editing.inspector.properties)
    fill(form["text"], "Two")
    type_text("lines")
    click(form["frame"].box)
    assert window.document.model.notes[0].text == "Two\nlines"


def test_typing_that_was_left_in_a_field_does_not_get_into_the_midst_of_an_undo(line):
    first = line.document.model
    mouse.click(line.canvas, "Port")
    keys(line, "Ctrl+D")
    mouse.click(line.canvas, "Port", modifier=Qt.KeyboardModifier.ShiftModifier)
    editors(line.editing.inspector.properties)["max_rate"].field.insertPlainText("7")
    keys(line, "Ctrl+Z")
    assert line.document.model == first
    assert (line.document.undo_stack.index(), line.document.undo_stack.count()) == (0, 1)


def test_a_menu_of_a_form_that_has_gone_changes_nothing(line):
    fill(select(line, "Feeder")["into"], "slag")
    press(line.editing.inspector.properties, "Pick a material")
    menu, model = QApplication.activePopupWidget(), line.document.model
    line.document.select([part(line, "Silo").uid])  # as a breakpoint does
    QTest.mouseClick(menu, mouse.LEFT, mouse.NO_MODIFIER, menu.actionGeometry(menu.actions()[0]).center())
    assert line.document.model is model
    assert not menu.isEnabled()
    menu.close()
