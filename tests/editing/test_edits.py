import re
from dataclasses import replace
from functools import reduce

import pytest

from flowyard.model.document.element import Connection
from flowyard.model.document.presentation import Note
from flowyard.model.document.targets import with_parts, with_values
from flowyard.model.editing import edits, placing
from flowyard.model.editing.altering import altered
from flowyard.model.editing.building import chain
from flowyard.model.editing.fragments import fragment, pasted
from flowyard.model.editing.references import materials_in
from flowyard.model.errors import ModelError
from flowyard.model.files import native
from flowyard.model.problems import faults
from support.sheets import at, every_kind, sketch


def plant():
    """Silo is referred to in every way there is."""
    return sketch(
        {
            "In": {"type": "source", "mix": {"ore": 1}, "calendar": "Days"},
            "Gate": "split",
            "Silo": {"type": "tank", "contents": [{"ore": 1, "rock": 2}]},
            "Pump": {"type": "valve", "max_rate": "silo / 2", "band": {"store": "Silo", "on_at": 5, "off_at": 1}},
            "Silo.2": "sink",
        },
        "In>Gate>Silo>Pump",
        "Gate>Silo.2",
        rules=[
            {"when": {"element": "Silo", "rises_to": 3}, "set": {"Pump.into": "ore"}},
            {"when": {"condition": "SILO > 1"}, "set": {"Gate>Silo.split_priority": "Silo", "Silo.2.max_rate": 1}},
            {"when": {"time": 1}, "add": {"Silo": {"ore": 1}}, "remove": {"Silo": 1}, "route": {"Gate": "Silo"}},
        ],
        calendars=[{"name": "Days"}],
        series=[{"target": "Silo.capacity"}],
        plots=[{"curves": ["Silo.contents.ore", "Silo>Pump.rate", "Pump.outflow"]}],
        experiments=[{"measures": ["Silo.level"], "sweeps": [{"target": "Silo.capacity"}, {"target": "run.stop"}]}],
    )


def uids(model, *names):
    return [model.part(name).uid for name in names]


def values(model, key):
    return [getattr(connection, key) for connection in model.connections]


def test_renaming_follows_every_reference_and_nothing_else():
    model = plant()
    after = edits.renamed(model, "Silo", "Bin")
    text = native.dumps(model).replace("Silo.2", "kept")
    for spelling in ("Silo", "silo", "SILO"):
        text = text.replace(spelling, "Bin")
    assert native.dumps(after) == text.replace("kept", "Silo.2")
    assert after.by_uid.keys() == model.by_uid.keys() and after.part("In") is model.part("In")


@pytest.mark.parametrize(("name", "cause"), [("Pump", "unique"), ("pump", "could not tell"), (" ", "empty")])
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(ModelError, match=cause):
        edits.renamed(plant(), "Silo", name)


def test_a_connections_name_comes_and_goes():
    named = replace(edits.renamed(plant(), "Silo>Pump", "Draw"), plots=[{"curves": ["Draw.rate"]}])
    assert edits.renamed(named, "Draw", "Tap").plots[0].curves == ("Tap.rate",)
    assert edits.renamed(named, "Draw", "").plots[0].curves == ("Silo>Pump.rate",)


def test_renaming_a_material_or_a_calendar():
    model = plant()
    assert native.dumps(edits.renamed_material(model, "ore", "coal")) == re.sub(r"\bore", "coal", native.dumps(model))
    assert edits.renamed_material(model, "ore", "rock").part("Silo").contents == ({"rock": 3},)
    assert materials_in(edits.renamed_material(sketch({"In": "source"}), "material", "milk")) == ["milk"]
    assert edits.renamed_calendar(model, "Days", "Nights").part("In").calendar == "Nights"


def test_removing_drops_what_refers_to_it():
    model = plant()
    after = edits.without(model, [*uids(model, "Silo"), model.calendars[0].uid])
    assert [rule.set for rule in after.rules] == [{"Silo.2.max_rate": 1}]
    assert (after.part("Pump").band, after.part("In").calendar, after.series) == (None, None, ())
    assert after.plots[0].curves == ("Pump.outflow",)
    assert [sweep.target for sweep in after.experiments[0].sweeps] == ["run.stop"]


def test_new_branches_take_the_next_priority_or_an_even_fraction():
    model = sketch({"S": "split", "M": {"type": "merge", "policy": "proportional"}})
    for _ in range(3):
        model = edits.connected(model, Connection("S", "M"))
    assert values(model, "split_priority") == [None, 2, 3]
    assert values(model, "merge_fraction") == pytest.approx([1 / 3] * 3, abs=1e-3)
    assert values(edits.without(model, [model.connections[0].uid]), "merge_fraction") == [0.5, 0.5]


def test_a_connection_that_is_not_allowed_is_refused():
    with pytest.raises(ModelError, match="Use a split"):
        edits.connected(plant(), Connection("In", "Pump"))


@pytest.mark.parametrize("first", ["priority", "proportional", "share", "separate"])
@pytest.mark.parametrize("second", ["priority", "proportional", "share", "separate"])
def test_a_model_still_runs_after_any_change_of_policy(first, second):
    model = every_kind()
    for policy in (first, second):
        model = edits.tidied(with_values(model, {"Screen.policy": policy}))
        assert list(faults(model)) == []
    assert list(faults(edits.without(model, uids(model, "Recrusher")))) == []


def test_a_splice_leaves_each_end_its_settings_and_rules():
    rule = {"when": {"time": 1}, "set": {"S>M.split_priority": 1, "S>M.merge_priority": 1}, "route": {"S": "M"}}
    keys = {"split_priority": 2, "merge_priority": 3}
    model = sketch({"S": "split", "M": "merge", "V": "valve"}, ("S>M", keys), rules=[rule])
    after = edits.spliced(model, model.part("V"), model.part("S>M"))
    assert (after.part("S>V").split_priority, after.part("V>M").merge_priority) == (2, 3)
    assert (list(after.rules[0].set), after.rules[0].route) == (
        ["S>V.split_priority", "V>M.merge_priority"],
        {"S": "V"},
    )


def test_a_flow_that_leaves_its_slat_conveyor_is_an_ordinary_flow_again():
    model = every_kind()
    after = edits.without(model, uids(model, "Journey"))
    assert (after.part("Lost").leak, after.part("Arriving").rate) == (None, 1)


def test_a_copy_refers_to_the_copies():
    model = plant()
    after, new = pasted(model, fragment(model, uids(model, "Silo", "Pump")), (0, 0))
    pump = after.part("Pump 2")
    assert (pump.max_rate, pump.band.store, new) == ("Silo_2 / 2", "Silo 2", uids(after, "Silo 2", "Pump 2"))
    assert after.rules[3].when.element == "Silo 2" and after.series[1].target == "Silo 2.capacity"
    assert after.rules[:3] == model.rules and len(after.by_uid) == sum(map(len, after.part_lists().values()))


def test_new_names_cannot_be_confused_in_equations():
    assert edits.new_element(sketch({"TANK": "tank", "tank_2": "tank"}), "tank").name == "Tank 3"


@pytest.mark.parametrize("changes", [{"at": [1, 2]}, {"at": None}, {"name": "Bin", "contents": [{"ore": 1}]}])
def test_altering_a_part_is_the_same_as_replacing(changes):
    silo = plant().part("Silo")
    assert vars(altered(silo, **changes)) == vars(replace(silo, **changes))


def test_a_moved_model_looks_its_parts_up_afresh():
    model = plant()
    silo = model.part("Silo")
    moved = placing.moved(model, {silo.uid: (10, 20)})
    assert moved == with_parts(model, [placing.shifted(silo, (10, 20))]) != model
    assert moved.part("Silo") is moved.by_uid[silo.uid] is moved.by_name["Silo"] is not silo


def test_altering_refuses_what_replacing_does():
    with pytest.raises(ModelError, match="Silo: at"):
        altered(plant().part("Silo"), at=(1e12, 0))
    with pytest.raises(ModelError, match="there is no element"):
        altered(plant(), elements=())


def test_a_row_is_connected_at_once_as_it_would_be_one_by_one():
    kinds = {"In": "source", "Fork": "split", "Join": "merge", "Mixer": "batch", "Out": "sink", "Waste": "sink"}
    model = sketch({**kinds, "Extra": "source"}, "Fork>Waste", "Extra>Join")
    row = chain("In", "Fork", "Join", "Mixer", "Out")
    assert edits.connected(model, *row) == reduce(edits.connected, row, model)
    assert edits.connected(model, *row).part("Fork>Join").split_priority == 2


def test_each_frame_holds_what_lies_wholly_inside_it():
    model = sketch({"Edge": at("tank", 100, 50), "Below": at("tank", 50, 101), "In": at("tank", 20, 20)})
    outer, inner = Note("Outer", size=(100, 100), frame=True), Note("Inner", at=(10, 10), size=(30, 30), frame=True)
    model = replace(model, notes=[outer, inner, Note("Wide", at=(50, 50), size=(60, 10))])
    assert placing.framed(model, [outer, inner]) == {
        outer.uid: [inner, model.part("In"), model.part("Edge")],
        inner.uid: [model.part("In")],
    }
