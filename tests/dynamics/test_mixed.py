"""Equations together with the rate network, rules and edits."""

import random
from dataclasses import replace

import pytest

import flowyard
from flowyard import ModelError
from flowyard.model.document.element import Connection
from flowyard.model.document.equation_elements import Flow, Stock
from flowyard.model.dynamics.readings import working
from flowyard.model.editing.naming import renamed
from flowyard.model.problems import problems
from support.dynamics import at, conveyor, element, flow, history, model, simulation, stock, tank, variable


def pipe(max_rate):
    return element("source", "In"), element("valve", "V", max_rate=max_rate), element("sink", "Out"), "In>V>Out"


def rule(changes, **when):
    return {"when": when, "set": changes}


def without(plant, name):
    connections = [c for c in plant.connections if name not in (c.source, c.target)]
    return replace(plant, elements=[e for e in plant.elements if e.name != name], connections=connections)


def test_a_limit_is_sampled_and_held_and_is_never_negative():
    sim = simulation(*pipe("2 - TIME"))
    assert [at(sim, time, "total_in")["Out"] for time in (0.5, 1.5, 9)] == [1, 2.5, 3]


def test_fractions_and_speeds_may_be_equations():
    branches = [
        {"from": "S", "to": "A", "split_fraction": "Part"},
        {"from": "S", "to": "B", "split_fraction": "1-Part"},
    ]
    belt = element("conveyor", "Belt", length=99, max_speed=9, speed="1 + TIME")
    split = element("split", "S", policy="proportional")
    ends = element("source", "In", max_rate=4), element("sink", "A"), element("sink", "B")
    sim = simulation(*ends, split, belt, variable("Part", "TIME / 4"), *branches, "In>S")
    assert (at(sim, 4, "total_in")["A"], at(sim, 4, "speed")["Belt"]) == (6, 5)
    with pytest.raises(ModelError, match=r"At time 5: S: .*split_fraction"):
        sim.run_until(5)


def test_a_tank_empties_at_its_exact_time_and_the_stock_gets_what_moved():
    sim = simulation(tank("T", 5), flow("F", 2), stock("S"), "T>F>S")
    assert (at(sim, 2.4)["F"], at(sim, 2.5)["F"], at(sim, 3)["S"]) == (2, 0, 5)
    assert "T" in at(sim, 3, "limited_by")["F"]
    assert [row[0] for _, row in sim.system.rows()] == [2, 2, 2, 0]


def test_a_full_tank_serves_its_inlet_first_and_then_flows_by_priority():
    ends = element("source", "In", max_rate=1), tank("T", 5, capacity=5), element("sink", "Out", max_rate=4)
    flows = flow("Late", 9, priority=2), flow("Early", 2), stock("S", 100)
    found = at(simulation(*ends, *flows, "In>T>Out", "S>Late>T", "Early>T"), 2)
    assert found == {"Early": 2, "Late": 1, "S": 98}


def test_a_flow_carries_what_it_draws_from_a_tank_or_else_its_own_mix():
    parts = tank("A", 9, "milk"), flow("F", 2, secondary="Primary / 2"), tank("B"), flow("G", 1, mix={"salt": 1})
    found = at(simulation(*parts, "A>F>B", "G>B"), 2, "contents")
    assert (found["A"], found["B"]) == (pytest.approx({"milk": 5}), pytest.approx({"milk": 2, "salt": 2}))


def test_flows_at_tanks_run_backwards():
    sim = simulation(tank("A"), flow("F", -2), tank("B", 3, "milk"), stock("S"), flow("G", -1), "A>F>B", "S>G>A")
    assert [c["rate"] for c in sim.snapshot()["connections"]] == [-2, -2, -1, -1]
    levels = at(sim, 4, "level")
    assert (levels["A"], levels["B"], levels["S"]) == pytest.approx((0, 0, 3))


def test_a_slat_conveyor_between_tanks():
    sim = simulation(tank("A", 3), flow("F", 2), conveyor("C", 2), flow("G"), tank("B"), "A>F>C>G>B")
    assert [at(sim, time, "level")["B"] for time in (2, 2.5, 3, 9)] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "parts",
    [
        pipe("2 * 3"),
        pipe("1 + STEP(1, 500) + PULSE(1, 700) + RAMP(1, 5, 7)"),
        pipe("IF TIME > 300 AND 900 >= TIME THEN 1 ELSE 2"),
        (*pipe("Limit * 2"), variable("Limit", 1)),
        (flow("Rain", 2), tank("T", capacity=1000), flow("Seep", 1), "Rain>T>Seep"),
        (flow("F", "PULSE(5, 100)"), conveyor("C", 2), flow("G"), stock("S"), "F>C>G>S"),
    ],
)
def test_discrete_things_cost_no_steps_and_give_the_same_results(parts):
    lazy, busy = simulation(*parts, stop=1000), simulation(*parts, variable("Clock", "TIME"), stop=1000)
    for field in ("value", "total_in"):
        assert at(lazy, 999.5, field).items() <= at(busy, 999.5, field).items()
    assert lazy.events < 15 < 999 <= busy.events
    assert [list(row) for _, row in lazy.system.rows() if row] in ([], [list(r[:-1]) for _, r in busy.system.rows()])


def test_a_variable_that_a_rule_sets_acts_at_once():
    sim = simulation(*pipe("Limit * 2"), variable("Limit", 1), rules=[rule({"Limit.value": "Limit + 1"}, time=2.5)])
    assert (at(sim, 100, "total_in")["Out"], sim.events) == (2.5 * 2 + 97.5 * 4, 1)
    assert [row[0] for _, row in sim.system.rows()][:5] == [1, 1, 1, 2, 2]


@pytest.mark.parametrize(("time", "level"), [(0, 0), (2, 4), (2.25, 4.5)])
def test_a_rule_changes_a_flow_from_its_instant_on(time, level):
    sim = simulation(flow("F", "1 + 1"), stock("S"), "F>S", rules=[rule({"F.rate": 0}, time=time)])
    assert at(sim, 4)["S"] == level


def test_a_number_that_a_rule_sets_replaces_an_equation_until_that_is_set_again():
    sim = simulation(*pipe("TIME"), variable("X", 0), rules=[rule({"V.max_rate": "X + 7"}, time=1.5)])
    sim.run_until(2)
    sim.set("X.value", "1 + 1")
    assert at(sim, 3, "inflow")["Out"] == 7
    sim.set("V.max_rate", "TIME")
    assert at(sim, 4, "inflow")["Out"] == 4


@pytest.mark.parametrize(
    ("when", "count"),
    [
        ({"condition": "TIME MOD 4 < 2"}, 3),
        ({"condition": "T < 5"}, 1),
        ({"element": "S", "rises_to": 6}, 1),
        ({"element": "S", "falls_to": 6}, 0),
        ({"element": "F", "passes": 1.5}, 12),
        ({"element": "G", "passes": 2}, 4),
    ],
)
def test_rules_wait_for_equations(when, count):
    parts = variable("Count", 0), flow("F", 2), stock("S"), tank("T", 10), flow("G", 1), "F>S", "T>G"
    assert at(simulation(*parts, rules=[rule({"Count.value": "Count + 1"}, **when)]), 9)["Count"] == count


def test_a_step_sees_what_a_rule_adds_at_its_instant():
    sim = simulation(tank("T"), variable("V", "T"), rules=[{"when": {"time": 2}, "add": {"T": {"water": 5}}}])
    assert at(sim, 2)["V"] == 5


def test_failure_times_may_use_variables_and_the_time():
    machine = element("source", "In", max_rate=1, failures=[{"up": "Life", "down": "TIME"}])
    sim = simulation(machine, element("sink", "Out"), variable("Life", 1.5), "In>Out")
    assert at(sim, 9, "total_in")["Out"] == 3


def test_all_faults_are_listed_with_their_places():
    machine = element("valve", "V", max_rate="1 +", failures=[{"up": "Nope", "down": "SMTH1(1, 1)"}])
    plant = model(machine, flow("F", "x"), rules=[rule({"V.max_rate": "y"}, condition="z")])
    assert {(problem.element, problem.key) for problem in problems(plant) if problem.fatal} == {
        ("V", "max_rate"), ("V", "failures.1.up"), ("V", "failures.1.down"), ("F", "rate"),
        ("Rule 1", "condition"), ("Rule 1", "V.max_rate"),
    }  # fmt: skip


def test_an_edit_keeps_levels_slats_memory_and_draws():
    parts = flow("F", "SMTH3(normal(5, 1), 2) + DELAY(S, 2, 0) / 9"), conveyor("C", 2, 4), flow("G"), stock("S")
    plain, edited = (simulation(*parts, "F>C>G>S", dt=0.5) for _ in range(2))
    edited.run_until(2.2)
    edited.edit(renamed(edited.model, "S", "Store"))
    edited.run_until(3)
    edited.edit(renamed(edited.model, "Store", "S"))
    for field in ("value", "total_in", "total_out"):
        assert at(edited, 6, field) == at(plain, 6, field)


def test_elements_come_and_go_in_mid_run():
    sim = simulation(tank("T", 10), flow("F", 1), stock("A"), "T>F>A")
    sim.run_until(1.5)
    more = [*sim.model.elements, Stock("B", initial="A * 10"), Flow("G", rate=2)]
    sim.edit(replace(sim.model, elements=more, connections=[*sim.model.connections, Connection("G", "B")]))
    sim.run_until(2.5)
    sim.edit(without(without(sim.model, "F"), "G"))
    assert at(sim, 4, "level") == {"T": 7.5, "A": 2.5, "B": 12}
    assert at(sim, 4, "total_in")["A"] == 2.5
    assert sim.system.columns() == ["F", "A", "B", "G"]
    assert [list(row) for _, row in sim.system.rows()][1:4] == [
        [1, 1, None, None],
        [1, 2, 11, 2],
        [None, 2.5, 12, None],
    ]


def test_an_initial_value_can_be_set_before_the_run_moves():
    sim = simulation(stock("S", 1))
    sim.set("S.initial", 5)
    assert at(sim, 1)["S"] == 5


def test_the_step_cannot_change_under_running_equations():
    sim = simulation(stock("S"))
    sim.run_until(1)
    with pytest.raises(ModelError, match="dt cannot change"):
        sim.set("run.dt", 0.5)


def test_a_failed_step_fails_again_until_it_is_mended():
    sim = simulation(flow("F", "2 / (2 - TIME)"), stock("S"), "F>S")
    for _ in range(2):
        with pytest.raises(ModelError, match="at time 2"):
            sim.run_until(4)
    sim.set("F.rate", 1)
    assert at(sim, 4)["S"] == 5


def test_totals_start_again_after_a_warm_up():
    sim = simulation(flow("F", 2), stock("S"), "F>S")
    sim.run_until(2)
    sim.restart_statistics()
    assert (at(sim, 5)["S"], at(sim, 5, "total_in")["S"]) == (10, 6)


def test_values_are_saved_every_so_often():
    assert history(variable("V", "TIME"), dt=0.25, save_every=2)["V"] == [0, 2, 4]
    sim = flowyard.Simulation(model(variable("V", "TIME")), record=False)
    sim.run()
    assert list(sim.system.rows()) == []


def test_a_long_table_reads_back_whole_and_can_be_cut_back():
    sim = simulation(*[variable(f"V{n}", n) for n in range(2000)], variable("T", "TIME"), stop=1100)
    sim.run_until(10)
    recorder = sim.system.recorder
    mark = recorder.length, recorder.unsaved
    times, found = sim.run()["T.value"]
    assert list(times) == list(found) == list(range(1101))
    recorder.length, recorder.unsaved = mark
    recorder.table.cut_back(recorder.length)
    recorder.save_through(10)
    assert [row[-1] for _, row in recorder.rows(10)] == [*range(10), 1100]


def test_the_debugger_shows_an_equation_with_its_values():
    sim = simulation(stock("Big Lake", 80), variable("k", -0.5), flow("F", "MAX(Alpha, big_lake) * K"), "Big Lake>F")
    shown = working(sim.system, sim.model.by_name["F"], "rate")
    assert shown[1:] == ("MAX(80, 80) * (-0.5)", {"Big Lake": 80, "k": -0.5}, -40)
    assert working(sim.system, sim.model.by_name["k"], "value") is None


def random_model(seed):
    """A closed system of stocks, tanks and a conveyor."""
    draw = random.Random(seed)
    stores = [
        stock("S", 9, non_negative=True),
        stock("U", 4),
        tank("A", 5, capacity=8),
        tank("B", 3, "oil", capacity=4),
    ]
    parts = [
        *stores,
        variable("K", 1),
        conveyor("C", "1 + K"),
        flow("Out"),
        flow("L", "K / 9", leak=1),
        "C>Out>S",
        "C>L>U",
    ]
    for number in range(draw.randint(1, 5)):
        start, end = draw.sample("SUAB", 2)
        rate = draw.choice([2, -1, "K", "normal(1, 2)", "Alpha / 3", "STEP(K, 3)", "PULSE(2, 1, 4)", "SMTH1(K, 2)"])
        parts += [flow(f"F{number}", rate, priority=draw.randint(1, 2)), f"{start}>F{number}>{draw.choice([end, 'C'])}"]
    rules = [rule({"K.value": "uniform(0, 3)"}, time=draw.choice([1, 1.3]), every=draw.choice([2, 2.7]))]
    return model(*parts, rules=rules, dt=0.5, stop=12, method=draw.choice(["euler", "rk4"]))


@pytest.mark.parametrize("seed", range(25))
def test_watching_changes_nothing_and_material_is_conserved(seed):
    plant = random_model(seed)
    unseen, watched = flowyard.Simulation(plant), flowyard.Simulation(plant)
    unseen.run()
    for moment in range(49):
        levels = at(watched, moment / 4, "level")
        watched.frame()
        list(watched.system.rows())
        if moment % 2 == 0:
            assert sum(levels.values()) == pytest.approx(21, rel=1e-12)
    assert watched.snapshot() == unseen.snapshot()
    assert list(watched.system.rows()) == list(unseen.system.rows())


def test_an_edit_does_not_restart_the_draws_of_a_rule():
    rules = [rule({"X.value": "uniform(0, 1)"}, time=0, every=1)]
    plain, edited = (simulation(variable("X", 0), rules=rules) for _ in range(2))
    edited.run_until(1.5)
    edited.set("X.at", (5, 5))
    assert at(edited, 4) == at(plain, 4)


def test_a_full_disk_stops_the_run_with_a_message_and_loses_no_saved_step(monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    sim = simulation(*[variable(f"V{n}", n) for n in range(700)], variable("T", "TIME"), stop=200)
    sim.run_until(60)
    with monkeypatch.context() as patch:
        patch.setattr("tempfile.SpooledTemporaryFile.write", refuse)
        with pytest.raises(ModelError, match="No space left on device"):
            sim.run()
    assert list(sim.run()["T.value"].values) == list(range(201))
