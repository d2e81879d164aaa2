"""What rules and `Simulation.set` can change, and what they cannot."""

import pytest

from flowyard import ModelError, Tank
from flowyard.model.document.targets import with_values
from flowyard.model.trace.checkpoint import Copier
from support.dynamics import at, conveyor, element, flow, simulation, stock, tank, variable

LINE = element("source", "In", max_rate=1), element("sink", "Out", max_rate=5), "In>Out"


def rule(time, settings, **when):
    return {"when": {"time": time, **when}, "set": settings}


def chute(policy, first, second, **settings):
    """10 come in. A takes at most 8."""
    ends = element("source", "In", max_rate=10), element("sink", "A", max_rate=8), element("sink", "B")
    branches = {"from": "S", "to": "A", **first}, {"from": "S", "to": "B", **second}
    return simulation(*ends, element("split", "S", policy=policy), "In>S", *branches, **settings)


def test_a_limit_is_lifted_by_the_word_unlimited():
    sim = simulation(*LINE, rules=[rule(1, {"In.max_rate": "unlimited"}), rule(2, {"In.max_rate": 2})])
    assert at(sim, 3, "total_in")["Out"] == 8
    sim.set("In.max_rate", "unlimited")
    assert at(sim, 4, "total_in")["Out"] == 13
    with pytest.raises(ModelError, match="unlimited"):
        simulation(variable("X", 1), rules=[rule(1, {"X.value": "unlimited"})])


def test_rules_switch_the_policy_of_a_split():
    rules = [
        rule(1, {"S>A.split_fraction": 0, "S>B.split_fraction": 1, "S.policy": "share"}),
        rule(2, {"S>A.split_fraction": 0.3, "S>B.split_fraction": 0.7, "S.policy": "proportional"}),
        rule(3, {"S.policy": "priority"}),
    ]
    sim = chute("priority", {}, {"split_priority": 1.5}, rules=rules)
    assert [at(sim, time, "inflow")["A"] for time in range(4)] == pytest.approx([8, 0, 3, 8])


@pytest.mark.parametrize("kind", ["merge", "bunker"])
def test_a_rule_switches_the_policy_of_what_merges(kind):
    joint = element(kind, "M", policy="share", **({"capacity": 0} if kind == "bunker" else {}))
    ends = element("source", "A", max_rate=1), element("source", "B"), element("sink", "Out", max_rate=6)
    branches = [{"from": name, "to": "M", "merge_fraction": 0.5} for name in "AB"]
    sim = simulation(joint, *ends, *branches, "M>Out", rules=[rule(1, {"M.policy": "proportional"})])
    assert [at(sim, time, "outflow")["B"] for time in range(2)] == [5, 1]


def test_a_rule_switches_the_policy_of_a_belt_and_a_caller_switches_it_back():
    belt = element("conveyor", "Belt", length=2, max_speed=1, performance=10)
    parts = element("source", "In"), belt, element("sink", "Out", max_rate=5), "In>Belt>Out"
    sim = simulation(*parts, rules=[rule(3, {"Belt.policy": "stop"})])
    assert [at(sim, time, "speed")["Belt"] for time in (2, 3)] == [0.5, 0]
    sim.set("Belt.policy", "change_speed")
    assert at(sim, 4, "total_in")["Out"] == 10


@pytest.mark.parametrize("store", [stock("A", non_negative=True), tank("A")])
def test_a_rule_ranks_flows_anew(store):
    flows = flow("In", 1), flow("F", 1), flow("G", 1, priority=2)
    sim = simulation(store, *flows, "In>A>F", "A>G", rules=[rule(2, {"F.priority": 3})])
    assert at(sim, 5, "total_out") == {"A": 5, "In": 5, "F": 2, "G": 3}


def test_fractions_are_set_one_after_the_other_where_one_was_an_equation():
    sim = chute("proportional", {"split_fraction": "0.5"}, {"split_fraction": 0.5})
    sim.run_until(1)
    sim.set("S>A.split_fraction", 0.2)
    sim.set("S>B.split_fraction", 0.8)
    assert at(sim, 3, "total_in")["A"] == pytest.approx(9)


def test_initial_values_follow_what_is_set_before_the_run():
    sim = simulation(
        variable("X", 1), stock("S", "10 * X + T"), tank("T", 9), element("sink", "Out", max_rate=1), "T>Out"
    )
    sim.set("T.contents", [{"ore": 1}, {"rock": 4}])
    assert sim.value("S.value") == 15
    sim.set("X.value", 3)
    assert at(sim, 2)["S"] == 35
    assert at(sim, 2, "received")["Out"] == {"ore": 1, "rock": 1}
    for target, value in (("T.contents", []), ("S.initial", 0)):
        with pytest.raises(ModelError, match="the run has begun"):
            sim.set(target, value)


def test_a_rule_watches_a_variable():
    rules = [{"when": {"element": "X", "rises_to": 4}, "set": {"In.max_rate": 0}}]
    assert at(simulation(*LINE, variable("X", "2 * TIME"), rules=rules), 4, "total_in")["Out"] == 2


@pytest.mark.parametrize(
    ("target", "value", "words"),
    [
        ("T.capacity", 1, "nothing may constrain"),
        ("Out.rate", 1, "alone decides"),
        ("Out>T.open", False, "must stay open"),
    ],
)
def test_a_setting_that_a_flow_could_not_keep_to_is_refused(target, value, words):
    parts = conveyor("C", 2, 4), flow("Out"), tank("T"), "C>Out>T"
    with pytest.raises(ModelError, match=words):
        simulation(*parts, rules=[rule(1, {target: value})])
    with pytest.raises(ModelError, match=words):
        simulation(*parts).set(target, value)


def test_a_rule_that_repeats_too_fast_names_what_it_sets():
    with pytest.raises(ModelError, match="crowd together at Out"):
        simulation(*LINE, rules=[rule(1, {"Out.max_rate": 1}, every=1e-12)]).run()


def test_an_edit_lowers_a_capacity_below_what_the_store_began_with():
    sim = simulation(tank("T", 9), *LINE[:2], "In>T>Out")
    sim.run_until(1)
    sim.edit(with_values(sim.model, {"T.capacity": 2}))
    assert at(sim, 1.5, "level")["T"] == 2.5
    with pytest.raises(ModelError, match="exceed its capacity"):
        sim.add(Tank("New", capacity=1, contents=[{"ore": 2}]))


def with_equations(**settings):
    """Each place in which a number can replace an equation."""
    return simulation(
        *(variable("X", "SMTH3(TIME, 2) + T"), variable("Curve", "TIME", table=[[0, 0], [10, 5]])),
        *(stock("A", 50), flow("F", "DELAY(X, 2)", secondary="2 * Primary"), conveyor("C", "2 + TIME / 9", 9)),
        *(conveyor("D", 3, 9, leakage="exponential"), flow("Leak", "0.1 * TIME", leak=1, time_independent=True)),
        *(element("source", "In", max_rate="1 + T / 9"), tank("T"), flow("Draw", 0.1), flow("Off")),
        *("A>F>C>Off", "D>Leak", "In>T>Draw"),
        dt=0.5,
        stop=8,
        **settings,
    )


@pytest.mark.parametrize("method", ["euler", "rk4"])
@pytest.mark.parametrize(
    "target",
    ["X.value", "Curve.value", "F.rate", "F.secondary", "C.transit_time", "Leak.rate", "In.max_rate", "Draw.priority"],
)
def test_a_number_replaces_an_equation_as_an_edit_would_but_nothing_is_built_anew(target, method):
    ruled = with_equations(method=method, rules=[rule(2, {target: 0.5}), rule(5, {target: 0.25})])
    edited, built = with_equations(method=method), ruled.system.assembly
    for time, number in ((2, 0.5), (5, 0.25)):
        edited.run_until(time)
        edited.edit(with_values(edited.model, {target: number}))
    for field in ("value", "level", "total_out"):
        assert at(ruled, 8, field) == pytest.approx(at(edited, 8, field), rel=1e-12)
    assert ruled.system.assembly is built


def test_a_replaced_equation_neither_fails_nor_takes_steps_until_the_run_goes_back():
    parts = variable("X", "SMTH1(1 / (3 - TIME), 2) + T"), tank("T", 1)
    sim = simulation(*parts, rules=[rule(2, {"X.value": 7})], stop=1000)
    start, before = Copier(sim).checkpoint(), at(sim, 1)
    assert at(sim, 1000) == {"X": 7}
    assert sim.events < 5
    start.restore()
    assert at(sim, 1) == before


def test_an_equation_that_is_put_back_remembers_nothing():
    sim = simulation(variable("X", "SMTH1(TIME, 9)"), rules=[rule(2, {"X.value": 7})])
    sim.run_until(3)
    sim.set("X.value", "SMTH1(TIME, 9)")
    assert sim.value("X.value") == 3


def test_separating_leaves_the_fractions_as_they_were():
    recoveries = ({"recovery": {"material": part}} for part in (0.1, 0.9))
    sim = chute("separate", *recoveries, rules=[rule(1, {"S.policy": "share"})])
    assert [at(sim, time, "inflow")["A"] for time in range(2)] == pytest.approx([1, 5])


def test_a_number_that_makes_an_equation_fail_does_so_until_it_is_mended():
    parts = variable("X", 1), flow("F", "X"), flow("G", "F / (2 - X)"), stock("A"), stock("B"), "F>A", "G>B"
    sim = simulation(*parts, rules=[rule(0.5, {"X.value": 2})])
    for _ in range(2):
        with pytest.raises(ModelError, match="divides by zero"):
            sim.run()
    sim.set("X.value", 3)
    assert (at(sim, 1)["A"], at(sim, 1)["B"]) == (2, -1)


@pytest.mark.parametrize("arrest", [0, "TIME < 0"])
def test_a_conveyor_that_a_rule_arrests_takes_nothing_in(arrest):
    sim = simulation(flow("In", 1), conveyor("C", 9, arrest=arrest), "In>C", rules=[rule(1, {"C.arrest": 1})])
    assert at(sim, 4) == {"In": 0, "C": 1}
