"""Work grows in step with a model. It is counted in lines of Python, so compiled code counts for nothing."""

import sys

import pytest

from flowyard import Simulation
from flowyard.model.files.native import from_data
from flowyard.model.problems import problems
from support import xmile
from support.dynamics import element, flow, model, simulation, tank, variable

SIZES = 40, 100, 160


def lines_run(work):
    count, before = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


def feeds(size, properties=lambda k: {}):
    """Sources, each with a tank of its own."""
    lines = (
        (element("source", f"In{k}", max_rate=1, **properties(k)), tank(f"T{k}"), f"In{k}>T{k}") for k in range(size)
    )
    return [part for line in lines for part in line]


def in_turn(size, setting):
    return [{"when": {"time": 1 + k / size}, "set": setting(k)} for k in range(size)]


def with_lists(built, **lists):
    return from_data({"flowyard": 1, **built.to_data(), **lists})


def rules_that_replace_equations(size):
    parts = [part for k in range(size) for part in (variable(f"V{k}", "SMTH1(TIME, 2)"), flow(f"F{k}", f"V{k}"))]
    return simulation(*parts, rules=in_turn(size, lambda k: {f"V{k}.value": f"F{k} + 1"})).run


def calendars(size):
    built = model(*feeds(size, lambda k: {"calendar": f"C{k}"}), time_unit="day", start_date="2027-01-04")
    built = with_lists(built, calendars=[{"name": f"C{k}"} for k in range(size)])
    return lambda: problems(built)


def splits(size):
    return [*feeds(size), *(part for k in range(size) for part in (element("split", f"S{k}"), f"T{k}>S{k}"))]


def checks_of_rules_that_switch_policies(size):
    ends = [part for k in range(size) for part in (tank(f"End{k}"), f"S{k}>End{k}")]
    rules = in_turn(size, lambda k: {f"S{k}.policy": "share", f"S{k}>End{k}.split_fraction": 1})
    built = model(*splits(size), *ends, rules=rules)
    return lambda: problems(built)


def rules_that_switch_policies(size):
    return simulation(*splits(size), rules=in_turn(size, lambda k: {f"S{k}.policy": "share"})).run


def materials_with_qualities(size):
    materials = [{"name": f"ore{k}", "qualities": {"grade": k}} for k in range(size)]
    sim = Simulation(with_lists(model(*feeds(size, lambda k: {"mix": {"ore1": 1}})), materials=materials))
    return sim.snapshot


def breakpoints(size):
    sim = simulation(*feeds(size), rules=in_turn(size, lambda k: {f"In{k}.max_rate": 2}))

    def work():
        for k in range(size):
            sim.breakpoints.add("level", f"T{k}", 50 + k)
            sim.breakpoints.add("material", f"T{k}", "material")
        sim.run()

    return work


def removing_the_feeds_of_a_bunker(size):
    sources = [part for k in range(size) for part in (element("source", f"In{k}", max_rate=1), f"In{k}>Bin")]
    sim = simulation(element("bunker", "Bin"), *sources)
    return lambda: sim.remove(*(f"In{k}" for k in range(size)))


def an_edit_beside_a_belt_with_many_arrival_points(size):
    sources = [element("source", f"In{k}", max_rate=1) for k in range(size)]
    points = [{"from": f"In{k}", "to": "Belt", "offset": k} for k in range(size)]
    sim = simulation(element("conveyor", "Belt", length=size, max_speed=0.1), *sources, *points, tank("Spare"))
    sim.run_until(1)
    return lambda: sim.remove("Spare")


def the_size_of_an_array_in_each_of_its_elements(size):
    arrays = xmile.aux("A", 1, dims=["D"]), xmile.aux("B", "SIZE(A[*])", dims=["D"])
    return lambda: xmile.opened(xmile.xmile(*arrays, more=xmile.dimensions(D=size)))


@pytest.mark.parametrize(
    "prepare",
    [
        rules_that_replace_equations,
        calendars,
        checks_of_rules_that_switch_policies,
        rules_that_switch_policies,
        materials_with_qualities,
        breakpoints,
        removing_the_feeds_of_a_bunker,
        an_edit_beside_a_belt_with_many_arrival_points,
        the_size_of_an_array_in_each_of_its_elements,
    ],
)
def test_work_grows_in_step_with_size(prepare):
    prepare(SIZES[0])()  # leaves out what is done only once, such as an import
    small, middle, large = (lines_run(prepare(size)) for size in SIZES)
    assert large - middle <= 1.05 * (middle - small) + 100


def test_a_new_priority_at_a_tank_leaves_the_network_wired():
    sim = simulation(tank("T"), flow("F", 1), "T>F", rules=in_turn(1, lambda k: {"F.priority": 2}))
    sides = sim.plant.solver.sides
    sim.run()
    assert sim.plant.solver.sides is sides
