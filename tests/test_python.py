"""Flowyard as a program uses it."""

from dataclasses import replace

import numpy
import pytest

import flowyard
from flowyard import (
    Connection,
    Event,
    Failure,
    Model,
    ModelError,
    Rule,
    Run,
    Simulation,
    Sink,
    Source,
    Tank,
    Valve,
    When,
    chain,
)
from support.plants import at


def model(capacity=10):
    """The silo gains 2 in each unit of time."""
    line = [Source("Mine", max_rate=3), Tank("Silo", capacity=capacity), Sink("Port", max_rate=1)]
    return Model(run=Run(stop=20), elements=line, connections=chain(*line))


@pytest.fixture
def sim():
    return Simulation(model())


def test_every_kind_is_public():
    kinds = flowyard.model.document.model.KINDS.values()
    assert all(getattr(flowyard, kind.__name__) is kind and kind.__name__ in flowyard.__all__ for kind in kinds)


def test_a_built_model_is_saved_and_loaded(tmp_path):
    flowyard.save(model(), tmp_path / "silo.flowyard")
    assert flowyard.load(tmp_path / "silo.flowyard") == model()


def test_handlers_read_and_change_the_run(sim):
    seen = []

    def switch(event):
        seen.append((event, sim.value("Silo.level"), sim.snapshot()["time"]))
        sim.set("Mine.max_rate", 0 if event.kind == "full" else 3)

    sim.on.full("Silo", switch)
    sim.on.empty("Silo", switch)
    sim.run()
    assert seen == [
        (Event("full", 5, "Silo"), 10, 5),
        (Event("empty", 15, "Silo"), 0, 15),
        (Event("full", 20, "Silo"), 10, 20),
    ]


def test_handlers_on_levels_and_times(sim):
    seen = []
    sim.run_until(1)
    sim.on.rises_to("Silo", 6, seen.append)
    sim.on.falls_to("Silo", 4, seen.append)
    sim.on.time(4, lambda _: sim.set("Mine.max_rate", 0))
    ticks = sim.on.time(0, seen.append, every=5)
    sim.run_until(10)
    ticks.cancel()
    sim.run()
    assert [(event.kind, event.time) for event in seen] == [("level", 3), ("time", 5), ("level", 8), ("time", 10)]


def test_stepping_calls_handlers(sim):
    sim.on.full("Silo", lambda _: sim.remove_material("Silo", 4))
    sim.step()
    assert (sim.time, sim.value("Silo.level")) == (5, 6)


def test_material_that_is_added_or_removed_fills_and_empties(sim):
    seen = []
    sim.on.full("Silo", seen.append)
    sim.on.empty("Silo", seen.append)
    sim.on.time(1, lambda _: sim.add_material("Silo", {"ore": 8}))
    sim.on.time(2, lambda _: sim.remove_material("Silo", 99))
    sim.run_until(3)
    assert seen == [Event("full", 1, "Silo"), Event("empty", 2, "Silo")]


def test_a_handler_rewires_the_plant(sim):
    seen = []

    def divert(event):
        sim.disconnect("Mine", "Silo")
        sim.add(Tank("Spare"))
        sim.connect("Mine", "Spare", name="Bypass")

    sim.on.full("Silo", divert)
    sim.on.disconnected(seen.append)
    sim.on.connected(seen.append)
    assert at(sim, 9, "Spare.level", "Silo.level") == (12, 6)
    sim.remove("Silo")
    assert [tuple(event) for event in seen] == [
        ("disconnected", 5, "Mine>Silo"), ("connected", 5, "Bypass"), ("disconnected", 9, "Silo>Port"),
    ]  # fmt: skip


def test_a_handler_follows_its_element_and_goes_with_it(sim):
    seen = []
    sim.on.rises_to("Silo", 4, seen.append)
    sim.on.falls_to("Silo", 1, seen.append)
    sim.edit(flowyard.model.editing.edits.renamed(sim.model, "Silo", "Bin"))
    sim.run_until(3)
    sim.remove("Bin")
    sim.run()
    assert seen == [Event("level", 2, "Bin")]


def test_an_exception_in_a_handler_leaves_the_run_usable(sim):
    sim.on.time(2, lambda _: 1 / 0)
    sim.on.time(2, lambda _: sim.set("Mine.max_rate", 1))
    with pytest.raises(ZeroDivisionError):
        sim.run()
    assert (sim.time, sim.value("Silo.level")) == (2, 4)
    assert at(sim, 20, "Silo.level") == 4


def test_a_handler_cannot_run_the_simulation(sim):
    sim.on.time(2, lambda _: sim.run_until(3))
    with pytest.raises(ModelError, match="A handler cannot run"):
        sim.run()


def test_handlers_that_never_let_time_move_are_stopped(sim):
    sim.on.full("Silo", lambda _: sim.remove_material("Silo", 10))
    sim.on.empty("Silo", lambda _: sim.add_material("Silo", {"material": 10}))
    with pytest.raises(ModelError, match="At time 5: Handlers keep"):
        sim.run()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.on.full("Mine", print), "Mine is not a tank"),
        (lambda sim: sim.on.rises_to("Sillo", 1, print), "Did you mean 'Silo'"),
        (lambda sim: sim.on.time(1, None), "must be a function"),
        (lambda sim: sim.on.time(1, print, every=0), "more than 0"),
        (lambda sim: sim.add("Silo"), "Only elements"),
        (lambda sim: sim.add(Tank("Silo")), "used twice"),
        (lambda sim: sim.connect("Mine", "Port"), "has its one outlet already"),
        (lambda sim: sim.connect("Mine", "Port", ofset=1), "Did you mean 'offset'"),
        (lambda sim: sim.disconnect("Mine", "Port"), "no element or connection"),
        (lambda sim: sim.add_material("Mine", {"ore": 1}), "not a tank"),
        (lambda sim: sim.remove_material("Silo", -1), "0 or more"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(sim, call, message):
    sim.run_until(1)
    with pytest.raises(ModelError, match=message):
        call(sim)
    assert at(sim, 3, "Silo.level") == 6


def test_a_model_that_was_built_anew_is_matched_by_name():
    def built(capacity):
        plain = model(capacity)
        mine = replace(plain.elements[0], failures=[Failure(up=8, down=99)])
        rules = [Rule(When(element="Mine", passes=21), set={"Port.max_rate": 0})]
        return replace(plain, elements=[mine, *plain.elements[1:]], rules=rules)

    sim = Simulation(built(10))
    sim.run_until(4)
    sim.edit(built(50))
    assert at(sim, 12, "Silo.level", "Mine>Silo.total") == (24 - 7, 24)


def test_a_part_of_another_kind_is_new_despite_its_name(sim):
    sim.run_until(2)
    mine, silo, _ = sim.model.elements
    sim.edit(
        replace(sim.model, elements=[mine, silo, Tank("Port", capacity=0)], connections=[Connection("Mine", "Silo")])
    )
    assert at(sim, 3, "Silo.level", "Port.total_in") == (7, 0)


def test_every_public_name_can_be_reached():
    assert all(getattr(flowyard, name) for name in (*flowyard.__all__, *flowyard._ON_FIRST_USE))


def test_a_renamed_copy_of_a_part_is_a_part_of_its_own():
    first = Valve("First", max_rate=5)
    line = [Source("In"), first, Tank("Silo"), replace(first, name="Second", max_rate=2), Sink("Out")]
    rule = Rule(When(time=1), add={"Silo": {"ore": 1}})
    sim = Simulation(Model(run=Run(stop=10), elements=line, connections=chain(*line), rules=[rule, rule]))
    sim.run_until(5)
    sim.disconnect("Second", "Out")
    sim.add(replace(first, name="Third", max_rate=1), *chain("Second", "Third", "Out"))
    results = sim.run()
    assert [results[f"{name}.total_in"].values[-1] for name in ("First", "Second", "Third")] == [50, 15, 5]
    assert sim.mass_balance()["ore"].added == 2


@pytest.mark.filterwarnings("error")
def test_values_may_come_from_numpy():
    assert Valve("V", max_rate=numpy.float32(1.5), open=numpy.False_) == Valve("V", max_rate=1.5, open=False)
    assert Valve("V", max_rate=numpy.float32("inf")) == Valve("V")
    assert flowyard.SlatConveyor("C", initial=numpy.array([1, 2])).initial == (1, 2)
    assert flowyard.Sweep("V.open", numpy.array([True, False])).values == (True, False)


def test_the_seed_of_a_run_cannot_be_set():
    with pytest.raises(ModelError, match="seed is fixed"):
        Simulation(model()).set("run.seed", 1)
