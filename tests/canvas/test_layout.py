"""Automatic layout, routes and the places of names."""

import random
from dataclasses import replace
from itertools import combinations, pairwise

import pytest

from flowyard.gui.canvas.paint.captions import captions
from flowyard.gui.canvas.paint.inks import pill_width
from flowyard.gui.canvas.sheet.geometry import box_around, grown, overlaps
from flowyard.gui.canvas.sheet.routing import Router
from flowyard.gui.canvas.sheet.sheet import Sheet
from flowyard.model.document.model import KINDS
from flowyard.model.document.presentation import Note
from flowyard.model.document.targets import with_parts
from flowyard.model.editing import placing
from flowyard.model.editing.fragments import pasted
from flowyard.model.editing.layout import laid_out, tidy
from support.sheets import at, every_kind, line, sketch


def places(model):
    return {element.name: placing.centre(element) for element in laid_out(model).elements}


def tangle(seed):
    """Any elements, wired anyhow: a file may hold that, and must open."""
    draw = random.Random(seed)
    kinds = {f"E{n}": {"type": draw.choice(list(KINDS))} for n in range(draw.randint(1, 30))}
    names = list(kinds)
    paths = [
        (f"{draw.choice(names)}>{draw.choice(names)}", {"offset": draw.choice([None, None, 3, 50])})
        for _ in range(draw.randint(0, 40))
    ]
    return sketch(kinds, *paths)


def test_a_line_runs_from_left_to_right_whatever_its_order_in_the_file():
    assert places(sketch({"C": "sink", "A": "source", "B": "valve"}, "A>B>C")) == {
        "A": (0, 0),
        "B": (140, 0),
        "C": (280, 0),
    }


def test_places_that_exist_are_kept():
    model = line()
    assert laid_out(model) is model
    found = places(replace(model, elements=[*model.elements, KINDS["tank"]("New")]))
    assert found["Out"] == (600, 0) and found["New"][1] > 0


def test_recycles_run_back_below_and_side_feeds_stand_above_their_arrival_points(qtbot):
    sheet = Sheet(every_kind())
    found = places(sheet.model)
    assert len({found[name][1] for name in ("Trucks", "Hopper", "Belt", "Screen", "Silo", "Ships")}) == 1
    assert found["Hopper"][0] < found["Recrusher"][0] < found["Screen"][0]
    assert found["Recrusher"][1] > found["Belt"][1] > found["Lime"][1]
    assert len(sheet.lines[sheet.model.part("Lime>Belt").uid].points) == 2


def test_like_branches_are_in_order_from_the_top():
    valves = {f"V{n}": "valve" for n in range(5)}
    found = places(sketch({"S": "split", "M": "merge", **valves}, *(f"S>{name}>M" for name in valves)))
    assert sorted(valves, key=lambda name: found[name][1]) == list(valves)


def test_a_long_line_wraps():
    names = [f"T{n}" for n in range(3000)]
    left, top, right, bottom = placing.bounds(places(sketch(dict.fromkeys(names, "tank"), ">".join(names))).values())
    assert 1 < (right - left) / (bottom - top) < 3


def test_a_chain_of_variables_wraps_too():
    chain = {f"v{n}": {"type": "variable", "value": f"v{n - 1}"} for n in range(500)}
    left, top, right, bottom = placing.bounds(places(sketch(chain)).values())
    assert 1 < (right - left) / (bottom - top) < 3


def test_a_long_belt_keeps_its_feeds_above_it():
    feeds = {f"S{n}": "source" for n in range(1, 60)}
    paths = [(f"S{n}>Belt", {"offset": n}) for n in range(1, 60)]
    found = places(sketch({"Belt": {"type": "conveyor", "length": 60}, **feeds}, *paths))
    assert {found["Belt"][1] - found[name][1] for name in feeds} == {placing.ROW}


def test_tidying_keeps_a_frame_around_what_it_held():
    model = tidy(replace(line(), notes=[Note("Store", at=(350, -50), size=(300, 100), frame=True)]))
    assert [part.name for part in placing.framed(model, model.notes)[model.notes[0].uid]] == ["Silo", "Out"]


@pytest.mark.parametrize("model", [every_kind(), *map(tangle, range(25))])
def test_no_name_covers_a_symbol_or_another_name(qtbot, model):
    figures = Sheet(model).figures.values()
    boxes = [box for figure in figures for box in (figure.box, figure.name_box)]
    assert not [pair for pair in combinations(boxes, 2) if overlaps(*pair)]


def assert_clear_and_square(sheet):
    for drawn in sheet.lines.values():
        assert all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(drawn.points))
        for figure in sheet.figures.values():
            if figure.element.name not in (drawn.connection.source, drawn.connection.target):
                assert not drawn.crosses(figure.box), (drawn.connection.label, figure.element.name)
            assert not drawn.crosses(grown(figure.name_box, -1)), (drawn.connection.label, figure.element.name)


def test_a_tag_slides_clear_of_a_name(qtbot):
    split = at("split", 0, 0, policy="proportional")
    ends = {"A": at("sink", 200, -150), "B": at("sink", 200, 0), "C": at("sink", 0, 200), "In": at("source", -200, 0)}
    sheet = Sheet(
        sketch({"Screen": split, **ends}, "In>Screen", *((f"Screen>{n}", {"split_fraction": 1 / 3}) for n in "ABC"))
    )
    pills = [pill for drawn in sheet.lines.values() for pill in captions(sheet, drawn)[0]]
    assert len(pills) == 3 and all(sheet.is_free(box_around(at, pill_width(text) / 2, 7)) for at, text in pills)


def test_connections_keep_off_symbols_and_names(qtbot):
    assert_clear_and_square(Sheet(every_kind()))


def test_a_connection_gives_way_to_an_element_and_comes_back(qtbot):
    model = sketch({"A": at("source", 0, 0), "B": at("sink", 400, 0), "T": at("tank", 200, 300)}, "A>B")
    sheet = Sheet(model)
    sheet.show(placing.moved(model, {model.part("T").uid: (0, -300)}))
    assert_clear_and_square(sheet)
    sheet.show(model)
    assert [len(drawn.points) for drawn in sheet.lines.values()] == [2]


def long_line(count):
    names = [f"Tank{number}" for number in range(count)]
    return laid_out(sketch(dict.fromkeys(names, "tank"), *(f"{a}>{b}" for a, b in pairwise(names))))


def drawing(sheet):
    figures = {uid: (f.element, f.boxes, f.name_box, f.rect) for uid, f in sheet.figures.items()}
    return figures, {uid: (drawn.connection, drawn.ports, drawn.points) for uid, drawn in sheet.lines.items()}


@pytest.mark.parametrize("left_behind", [0, 3])
def test_a_sheet_that_is_moved_takes_its_drawing_along(qtbot, monkeypatch, left_behind):
    model = long_line(100)
    sheet = Sheet(model)
    drawing(sheet)
    moved = placing.moved(model, {element.uid: (30, 500) for element in model.elements[left_behind:]})
    fresh, routed, route = Sheet(moved), [], Router.route
    monkeypatch.setattr(Router, "route", lambda *arguments: routed.append(1) or route(*arguments))
    sheet.show(moved)
    assert len(routed) <= 2 * left_behind
    assert drawing(sheet) == drawing(fresh)
    assert all(sheet.uid_at(element.at, 1) == element.uid for element in moved.elements)


def test_a_pile_of_elements_costs_no_search_and_can_be_picked_and_undone(qtbot, monkeypatch):
    model = long_line(100)
    sheet, tries, detours = Sheet(model), [], Router._detours
    before = drawing(sheet)
    monkeypatch.setattr(Router, "_detours", lambda *arguments: tries.append(1) or detours(*arguments))
    sheet.show(replace(model, elements=[replace(element, at=(0, 0)) for element in model.elements]))
    assert len(tries) <= len(model.connections)
    assert sheet.uids_in((-5, -5, 5, 5)) == {element.uid for element in model.elements}
    sheet.show(model)
    assert drawing(sheet) == before


def test_an_element_at_the_edge_of_the_world_may_stay_behind(qtbot):
    model = long_line(100)
    model = replace(model, elements=[replace(model.elements[0], at=(1e9, 0)), *model.elements[1:]])
    sheet = Sheet(model)
    sheet.show(placing.moved(model, {element.uid: (500, 0) for element in model.elements[1:]}))
    assert sheet.figures[model.elements[0].uid].at == (1e9, 0)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_moves_symbols_and_ports_are_where_a_new_sheet_has_them(qtbot, seed):
    chance, model = random.Random(seed), laid_out(every_kind())
    for copy in range(1, 5):
        model, _ = pasted(model, laid_out(every_kind()), (0, 1500 * copy))
    model = with_parts(model, [replace(each, bends=[(17, 23)]) for each in chance.sample(model.connections, 5)])
    sheet = Sheet(model)
    for _ in range(5):
        part, by = chance.choice([0.05, 0.6, 0.95, 1]), (chance.randint(-300, 300), chance.randint(-300, 300))
        model = placing.moved(model, {element.uid: by for element in model.elements if chance.random() < part})
        sheet.show(model)
        fresh = Sheet(model)
        for uid, figure in sheet.figures.items():
            assert figure.element is model.by_uid[uid]
            assert figure.box == pytest.approx(fresh.figures[uid].box) and uid in sheet.uids_in(figure.box)
        for uid, drawn in sheet.lines.items():
            assert drawn.connection is model.by_uid[uid]
            for end in (0, -1):
                assert drawn.points[end] == pytest.approx(fresh.lines[uid].points[end], abs=0.011)
