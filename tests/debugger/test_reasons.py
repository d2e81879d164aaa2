"""The limits that are named, against experiment: each limit is changed a little in mid-run."""

import random
from itertools import pairwise, product

import pytest

from flowyard import Simulation
from flowyard.model.engine.reasons import nudging, reasons
from flowyard.model.trace.checkpoint import Copier
from support.networks import network, simulate
from support.sheets import sketch

STEP = 1e-4
LIMITS = {
    **dict.fromkeys(("source", "sink", "valve"), (("max_rate",),)),
    "bunker": (("max_inflow",), ("max_outflow",)),
    "conveyor": (("performance",), ("performance", "max_speed")),
}


def rates(snapshot):
    return {name: (element["inflow"], element["outflow"]) for name, element in snapshot["elements"].items()}


def changed(simulation, checkpoint, element, keys, factor):
    """The rates with some of an element's limits times a factor."""
    unit = simulation.plant.units[element.name]
    for key in keys:
        simulation.set(f"{element.name}.{key}", getattr(unit, key) * factor or STEP * (factor > 1))
    simulation.plant.settle()
    found = {name: (each.inflow, each.outflow) for name, each in simulation.plant.units.items()}
    checkpoint.restore()
    simulation.plant.solver.memory.forget()
    return found


def disagreements(data, time):
    """Limits that raise a rate but are not named, and flowing elements none of whose named limits moves them."""
    simulation = simulate(data, record=False)
    simulation.run_until(time)
    snapshot = simulation.snapshot()
    before, named = rates(snapshot), {name: each["limited_by"] for name, each in snapshot["elements"].items()}
    raising, moving, tried = set(), set(), set()
    checkpoint = Copier(simulation).checkpoint()
    for element in simulation.model.elements:
        for keys, factor in product(LIMITS.get(element.kind, ()), (1 + STEP, 1 - STEP)):
            if snapshot["elements"][element.name]["outflow"] or element.kind != "conveyor":  # else it has a gap
                tried.add(element.name)
            for name, after in changed(simulation, checkpoint, element, keys, factor).items():
                for old, new in zip(before[name], after, strict=True):
                    if abs(new - old) > 1e-9:
                        moving.add((name, element.name))
                    if new > old + 1e-9 and factor > 1:
                        raising.add((name, element.name))
    for name in named:
        assert named[name], f"nothing limits {name}"
        limits = simulation.explain(name).limits
        assert limits and {limit.label for limit in limits} <= {*named[name], name}
    missed = [(name, limit) for name, limit in sorted(raising) if limit not in named[name]]
    flowing = [name for name in named if min(before[name]) > 0 or before[name].count(0) == 1 == len(named[name])]
    idle = [(name, limit) for name in flowing for limit in named[name] if limit in tried]
    return missed, [pair for pair in idle if pair not in moving], len(idle)


def without_stopping_belts(data):
    """Such a belt starts and stops at a stroke, so no small change tells anything of it."""
    for element in data["elements"]:
        if element.get("policy") == "stop":
            element["policy"] = "change_speed"
    return data


@pytest.mark.parametrize("seed", range(16))
def test_easing_a_limit_that_is_not_named_raises_nothing_and_those_named_move_the_rate(seed):
    missed, useless, _ = disagreements(without_stopping_belts(network(seed, 7)), 3.37 + seed % 5 * 4)
    assert (missed, useless) == ([], [])


def test_a_recycle_with_too_many_limits_to_try_one_by_one():
    """In each stage the first unit is at its limit and the second makes up the rest, but stage 7 has no more."""
    elements = {"In": {"type": "source", "max_rate": 50}, "M0": "merge", "Out": "sink"}
    elements["Screen"] = {"type": "split", "policy": "proportional"}
    stages = nudging.MOST_TRIALS + 10
    paths = [("In>M0", {"merge_priority": 2}), f"M{stages}>Screen"]
    paths += [("Screen>M0", {"split_fraction": 0.2, "merge_priority": 1}), ("Screen>Out", {"split_fraction": 0.8})]
    for k in range(stages):
        elements |= {f"S{k}": "split", f"M{k + 1}": "merge", f"A{k}": {"type": "valve", "max_rate": 3}}
        elements[f"B{k}"] = {"type": "valve", "max_rate": 7 if k == 7 else 9}
        paths += [f"M{k}>S{k}", f"A{k}>M{k + 1}", f"B{k}>M{k + 1}"]
        paths += [(f"S{k}>A{k}", {"split_priority": 1}), (f"S{k}>B{k}", {"split_priority": 2})]
    found = Simulation(sketch(elements, *paths)).snapshot()["elements"]
    assert found["Out"]["inflow"] == pytest.approx(8)
    assert found["Out"]["limited_by"] == ["A7", "B7"]
    assert all(f"A{k}" in found[f"A{k}"]["limited_by"] for k in range(stages))


def test_a_branch_that_is_shut_out_is_blamed_on_the_supply_and_not_on_an_idle_neighbour():
    elements = {"In": {"type": "source", "max_rate": 2}, "First": "split", "Second": "split", "Served": "sink"}
    elements |= {"Shut": {"type": "sink", "max_rate": 0}, "Starved": "sink"}
    paths = [(path, {"split_priority": 1}) for path in ("First>Served", "Second>Shut")]
    paths += [(path, {"split_priority": 2}) for path in ("First>Second", "Second>Starved")]
    assert Simulation(sketch(elements, "In>First", *paths)).snapshot()["elements"]["Starved"]["limited_by"] == ["In"]


@pytest.mark.parametrize("seed", range(20))
def test_retracing_through_loops_names_the_limits_that_nudging_does(seed):
    """With a notebook, a region in which offers agree is not nudged."""
    data, chance = network(seed, 8, belts=False), random.Random(seed)
    for element in data["elements"]:  # so that no two limits tie
        for key in sorted({"max_rate", "max_inflow", "max_outflow"} & element.keys()):
            element[key] = element[key] and element[key] * chance.uniform(0.9, 1.1)
    simulation = simulate(data | {"rules": []}, record=False)
    simulation.run_until(20)
    links = [wire.link for wire in simulation.plant.wires.values() if wire.link.rate > 0]
    nudged = [reasons.Reasons().limits([link]).keys() for link in links]
    assert [reasons.Reasons(nudging.Notebook()).limits([link]).keys() for link in links] == nudged


@pytest.mark.parametrize(("feed", "named"), [(10, ["A", "B", "In", "Out"]), (9, ["In"])])
def test_limits_that_tie_across_rejoining_branches_are_all_named(feed, named):
    branch = {"type": "valve", "max_rate": 5}
    elements = {"In": {"type": "source", "max_rate": feed}, "Pump": "valve", "Fork": "split", "A": branch, "B": branch}
    elements |= {"Join": "merge", "Meter": "valve", "Out": {"type": "sink", "max_rate": 10}}
    simulation = Simulation(sketch(elements, "In>Pump>Fork>A>Join>Meter>Out", "Fork>B>Join"))
    found = simulation.snapshot()["elements"]
    assert [found[name]["limited_by"] for name in ("In", "Pump", "Meter", "Out")] == [named] * 4
    assert ("alone would gain nothing" in str(simulation.explain("In"))) == (feed == 10)


def test_a_long_line_of_equal_machines_names_a_bounded_number():
    names = ["In", *(f"V{k}" for k in range(300)), "Out"]
    elements = [{"type": "source", "name": "In"}, {"type": "sink", "name": "Out"}]
    elements += [{"type": "valve", "name": name, "max_rate": 1} for name in names[1:-1]]
    connections = [{"from": a, "to": b} for a, b in pairwise(names)]
    simulation = simulate({"flowyard": 1, "elements": elements, "connections": connections})
    limits = simulation.snapshot()["elements"]["V150"]["limited_by"]
    assert "V150" in limits and "V149" in limits and len(limits) <= reasons.MOST_LIMITS
    assert len(str(simulation.explain("Out"))) < 400
