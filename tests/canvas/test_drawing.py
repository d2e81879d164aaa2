"""Adding, connecting and reshaping, with the mouse and with the keys."""

from itertools import pairwise

import pytest
from PySide6.QtCore import Qt

from flowyard.gui.palette import Palette
from flowyard.model.document.model import KINDS
from flowyard.model.editing.placing import centre
from flowyard.model.problems import problems
from support import mouse
from support.sheets import at, line, sketch


def labels(canvas):
    return [connection.label for connection in canvas.document.model.connections]


def steps(canvas):
    return canvas.document.undo_stack.index()


def belt_and_feeds():
    belt = {"type": "conveyor", "length": 8, "max_speed": 1, "points": [[200, 100], [600, 100]]}
    return sketch({"A": at("source", 0, 100), "B": at("source", 300, -50), "Belt": belt})


def test_every_kind_drags_from_the_palette_onto_the_grid(open_canvas):
    canvas = open_canvas()
    for number, kind in enumerate(KINDS):
        x, y = 250 * (number % 4), 110 * (number // 4)
        name = mouse.add(canvas, kind, (x + 3, y - 2))
        element = canvas.document.model.by_name[name]
        assert (element.kind, centre(element), canvas.document.selection) == (kind, (x, y), {element.uid})
    assert steps(canvas) == len(KINDS)


def test_a_line_drawn_with_starting_values_has_no_problems(open_canvas):
    canvas = open_canvas()
    kinds = ("source", "valve", "tank", "valve", "sink")
    names = [mouse.add(canvas, kind, (160 * number, 0)) for number, kind in enumerate(kinds)]
    for source, target in pairwise(names):
        mouse.connect(canvas, source, target)
    assert labels(canvas) == ["Source>Valve", "Valve>Tank", "Tank>Valve 2", "Valve 2>Sink"]
    assert problems(canvas.document.model) == []


def test_a_drag_that_ends_off_the_canvas_adds_nothing(open_canvas):
    canvas = open_canvas()
    mouse.drag(canvas, mouse.palette_entry(canvas, "tank"), mouse.palette_entry(canvas, "stock"))
    mouse.click(canvas, (100, 100))
    assert not canvas.document.model.elements


def test_click_on_the_palette_then_on_the_canvas(open_canvas):
    canvas = open_canvas()
    mouse.click(canvas, mouse.palette_entry(canvas, "tank"))
    mouse.click(canvas, (100, 100))
    mouse.click(canvas, mouse.palette_entry(canvas, "valve"))
    mouse.keys(canvas, "Esc")
    mouse.click(canvas, (300, 100))
    assert [(e.name, e.at) for e in canvas.document.model.elements] == [("Tank", (100, 100))]


def test_the_keys_alone_add_and_connect(open_canvas):
    canvas = open_canvas()
    for typed in ("sou", "merge", "conv", "split"):
        mouse.keys(canvas, "Ctrl+K")
        mouse.type_text(canvas, typed)
        mouse.keys(canvas, "Return")
    mouse.keys(canvas, "Ctrl+L")
    mouse.type_text(canvas, "mer")
    mouse.keys(canvas, "Return")
    palette = canvas.window().findChild(Palette)
    palette.setFocus()
    mouse.type_text(canvas, "sin")
    mouse.keys(canvas, "Return")
    assert labels(canvas) == ["Source>Merge", "Merge>Conveyor", "Conveyor>Split", "Split>Merge", "Split>Sink"]


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [("Pump", "In", "nothing enters it"), ("In", "Silo", "Use a split"), ("Silo", "Silo", "cannot feed itself")],
)
def test_a_connection_is_refused_on_the_spot_with_the_reason(open_canvas, qtbot, source, target, reason):
    canvas, seen = open_canvas(line()), []
    with qtbot.waitSignal(canvas.message, check_params_cb=lambda text: reason in text):
        mouse.drag(canvas, mouse.outlet(canvas, source), target, before_release=lambda: seen.append(canvas.bubble))
    assert seen == [canvas.bubble] and reason in canvas.bubble[0] and canvas.bubble[1]
    assert steps(canvas) == 0


def test_connecting_backward_from_an_inlet_and_from_a_spill_outlet(open_canvas):
    canvas = open_canvas(sketch({"A": at("source", 0, 0), "T": at("tank", 200, 0), "Pond": at("sink", 400, -100)}))
    mouse.drag(canvas, (167, 0), "A")
    mouse.connect(canvas, "T", "Pond", spill=True)
    assert [(c.label, c.spill) for c in canvas.document.model.connections] == [("A>T", False), ("T>Pond", True)]


def test_a_connection_dropped_on_a_belt_arrives_there_and_slides_along(open_canvas):
    canvas = open_canvas(belt_and_feeds())
    mouse.connect(canvas, "A", "Belt")
    mouse.connect(canvas, "B", mouse.along(canvas, "Belt", 0.5))
    assert [c.offset for c in canvas.document.model.connections] == [None, 4]
    mouse.drag(canvas, mouse.along(canvas, "Belt", 0.5), (500, 140))
    assert canvas.document.model.part("B>Belt").offset == 6
    mouse.drag(canvas, mouse.along(canvas, "Belt", 0.75), (800, 100))
    assert canvas.document.model.part("B>Belt").offset == 7.9
    mouse.drag(canvas, (187, 100), (300, 100))
    assert canvas.document.model.part("A>Belt").offset == 2
    assert steps(canvas) == 5


def test_a_belts_vertices_are_added_dragged_and_removed(open_canvas):
    canvas = open_canvas(belt_and_feeds())

    def points():
        return list(canvas.document.model.part("Belt").points)

    mouse.double_click(canvas, (300, 100))
    mouse.drag(canvas, (300, 100), (300, 200))
    mouse.drag(canvas, (450, 150), (500, 200))  # the handle in the middle of a stretch
    assert points() == [(200, 100), (300, 200), (500, 200), (600, 100)]
    mouse.double_click(canvas, (300, 200))
    mouse.choose(mouse.context_menu(canvas, (500, 200)), "Remove This Bend")
    mouse.double_click(canvas, (600, 100))
    assert points() == [(200, 100), (600, 100)] and "two ends" in canvas.bubble[0]
    assert canvas.document.model.part("Belt").length == 8


def test_a_connection_is_bent_by_hand_and_straightened(open_canvas):
    canvas = open_canvas(line())
    mouse.drag(canvas, (300, 0), (300, 100))
    assert canvas.document.model.part("Pump>Silo").bends == ((300, 100),)
    assert mouse.drawn(canvas, "Pump>Silo").track.nearest((300, 100)).distance == 0
    mouse.drag(canvas, (300, 100), (310, -100))
    assert canvas.document.model.part("Pump>Silo").bends == ((310, -100),)
    mouse.double_click(canvas, (310, -100))
    assert len(mouse.drawn(canvas, "Pump>Silo").points) == 2


def test_an_element_dropped_on_a_connection_is_spliced_in(open_canvas):
    canvas = open_canvas(line())
    mouse.add(canvas, "conveyor", (300, 4))
    assert sorted(labels(canvas)) == ["Conveyor>Silo", "In>Pump", "Pump>Conveyor", "Silo>Out"]
    assert all(len(drawn.points) == 2 for drawn in canvas.sheet.lines.values()), "the rest made room"
    assert steps(canvas) == 1
    mouse.add(canvas, "tank", (100, 200))
    mouse.drag(canvas, "Tank", (100, 0))
    assert {"In>Tank", "Tank>Pump"} <= set(labels(canvas))


def test_the_keys_splice_an_element_into_the_selected_connection(open_canvas):
    canvas = open_canvas(line())
    for shortcut, typed in (("Ctrl+F", "Pump>Silo"), ("Ctrl+K", "sink"), ("Ctrl+K", "conv")):
        mouse.keys(canvas, shortcut)
        mouse.type_text(canvas, typed)
        mouse.keys(canvas, "Return")
    assert sorted(labels(canvas)) == ["Conveyor>Silo", "In>Pump", "Pump>Conveyor", "Silo>Out"]
    assert all(len(drawn.points) == 2 for drawn in canvas.sheet.lines.values()), "the rest made room"
    assert steps(canvas) == 1, "the sink was refused"


def test_what_cannot_be_spliced_is_only_placed(open_canvas):
    canvas = open_canvas(line())
    mouse.add(canvas, "sink", (300, 0))
    assert labels(canvas) == ["In>Pump", "Pump>Silo", "Silo>Out"] and "nothing leaves it" in canvas.bubble[0]


def test_flows_out_of_a_slat_conveyor_are_its_outflow_and_then_its_leaks(open_canvas):
    canvas = open_canvas()
    pipe = mouse.add(canvas, "slat_conveyor", (0, 0))
    for y in (0, 120, 240):
        mouse.connect(canvas, pipe, mouse.add(canvas, "flow", (200, y)))
    assert [(e.rate, e.leak) for e in canvas.document.model.elements[1:]] == [(None, None), (0.1, 1), (0.1, 2)]


def test_dragging_a_cloud_onto_a_stock_closes_that_end(open_canvas):
    canvas = open_canvas(sketch({"A": at("stock", 0, 0), "F": at("flow", 200, 0), "B": at("stock", 400, 0)}))
    mouse.drag(canvas, (148, 0), "A")
    mouse.drag(canvas, (252, 0), "B")
    assert labels(canvas) == ["A>F", "F>B"] and not mouse.drawn(canvas, "F").clouds


def test_either_end_of_a_selected_connection_moves_to_another_element(open_canvas):
    elements = {"S": at("split", 0, 0), "A": at("sink", 200, 0), "B": at("sink", 200, 200), "In": at("source", 0, 200)}
    canvas = open_canvas(sketch(elements, ("S>A", {"split_priority": 3}), plots=[{"curves": ["S>A.rate"]}]))
    mouse.click(canvas, "S>A")
    mouse.drag(canvas, (176, 0), "B")
    assert canvas.document.model.part("S>B").split_priority == 3
    mouse.drag(canvas, (26, 0), "In")
    model = canvas.document.model
    assert (labels(canvas), model.part("In>B").split_priority, model.plots[0].curves) == (
        ["In>B"],
        None,
        ("In>B.rate",),
    )


def test_escape_abandons_a_drag(open_canvas):
    canvas = open_canvas(line())
    mouse.drag(canvas, "Pump", (200, 200), before_release=lambda: mouse.keys(canvas, "Esc"))
    assert steps(canvas) == 0 and mouse.drawn(canvas, "Pump").at == (200, 0)


def test_undo_in_the_middle_of_a_drag_ends_it(open_canvas):
    canvas = open_canvas(line())
    mouse.add(canvas, "tank", (0, 200))
    mouse.drag(canvas, "Tank", (200, 200), before_release=lambda: mouse.keys(canvas, "Ctrl+Z"))
    assert canvas.document.model == line()


def test_alt_places_off_the_grid(open_canvas):
    canvas = open_canvas(line())
    mouse.drag(canvas, "Pump", (213, 47), modifier=Qt.KeyboardModifier.AltModifier)
    assert canvas.document.model.part("Pump").at == (213, 47)


def test_the_main_window_holds_a_working_canvas(window):
    canvas = window.canvas
    mouse.connect(canvas, mouse.add(canvas, "source", (-100, 0), "Mine"), mouse.add(canvas, "sink", (100, 0)))
    assert labels(canvas) == ["Mine>Sink"]
    mouse.keys(canvas, "Ctrl+A", "Del")
    assert not window.document.model.elements
    mouse.keys(canvas, "Ctrl+Z")
    assert labels(canvas) == ["Mine>Sink"]
