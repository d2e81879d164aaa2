import math

import pytest

from flowyard import ModelError
from support.dynamics import at, conveyor, flow, history, simulation, stock, variable


def test_a_flow_moves_material_between_stocks():
    sim = simulation(stock("A", 10), flow("F", 2), stock("B"), "A>F>B")
    assert at(sim, 3) == {"A": 4, "F": 2, "B": 6}
    assert at(sim, 3, "total_in") == {"A": 0, "F": 6, "B": 6}
    assert [(c["rate"], c["total"]) for c in sim.snapshot()["connections"]] == [(2, 6), (2, 6)]


def test_an_open_end_is_unlimited():
    assert at(simulation(flow("In", 1e9), stock("S"), flow("Out", 1), "In>S>Out"), 2)["S"] == 2e9 - 2


def test_a_rate_is_a_magnitude_per_period():
    parts = stock("S"), flow("F", 48, per="day"), "F>S"
    assert at(simulation(*parts, time_unit="hour"), 3) == {"S": 6, "F": 2}
    with pytest.raises(ModelError, match=r"F: .*needs a time_unit"):
        simulation(*parts)


def test_a_rate_may_depend_on_its_stock_and_so_grow_geometrically():
    assert history(stock("Rabbits", 1), flow("Births", "Rabbits"), "Births>Rabbits")["Rabbits"] == [1, 2, 4, 8, 16]


def test_a_rate_may_follow_the_seasons():
    found = history(flow("Rain", "sin(weeks / 52 * 2 * pi)"), time_unit="day", dt=91, stop=364)
    assert found["Rain"] == pytest.approx([0, 1, 0, -1, 0])


def test_a_positive_only_flow_stops_where_another_runs_backwards():
    flows = flow("F", "2 - TIME", positive_only=True), flow("G", "2 - TIME")
    assert at(simulation(stock("A"), stock("B"), *flows, "F>A", "G>B"), 5) == {"A": 3, "B": 0, "F": 0, "G": -3}


@pytest.mark.parametrize("dt", [1, 0.25])
def test_time_independent_flows_fork_a_river_in_one_step(dt):
    forks = flow("L", "0.25 * Alpha", time_independent=True), flow("R", "0.75 * Alpha", time_independent=True)
    found = at(simulation(stock("Fork", 8), *forks, stock("A"), stock("B"), "Fork>L>A", "Fork>R>B", dt=dt), dt)
    assert (found["Fork"], found["A"], found["B"]) == (0, 2, 6)


def test_alpha_and_omega_are_the_levels_at_the_ends():
    found = at(simulation(stock("A", 10), flow("F", "(Alpha - omega) / 4"), stock("B", 2), "A>F>B"), 1)
    assert found == {"A": 8, "F": 1, "B": 4}
    with pytest.raises(ModelError, match=r"Omega .* is open"):
        simulation(stock("A"), flow("F", "Omega"), "A>F")


@pytest.mark.parametrize(("primary", "expected"), [("inflow", (90, 9)), ("outflow", (91, 10))])
def test_a_transformer_derives_one_end_from_the_other(primary, expected):
    pipe = flow("Pipe", 10, secondary="0.9 * Primary", primary=primary)
    found = at(simulation(stock("A", 100), pipe, stock("B"), variable("Primary", 0), "A>Pipe>B"), 1)
    assert (found["A"], found["B"]) == expected


def test_both_rates_of_a_transformer_are_per_its_period():
    pipe = flow("Pipe", 14, secondary="Primary - 7", per="week")
    found = at(simulation(stock("A"), pipe, stock("B"), "A>Pipe>B", time_unit="day"), 1)
    assert (found["A"], found["B"]) == pytest.approx((-2, 1))


def test_a_transformer_that_is_cut_short_derives_from_what_it_gets():
    pipe = flow("Pipe", 10, secondary="Primary ^ 2")
    assert at(simulation(stock("A", 3, non_negative=True), pipe, stock("B"), "A>Pipe>B"), 2)["B"] == 9


def test_a_short_stock_serves_by_priority_and_shares_within_one():
    flows = flow("First", 2, priority=0), flow("Small", 1), flow("Big", 9), flow("Also", 9), flow("Last", 1, priority=2)
    sim = simulation(stock("S", 9, non_negative=True), *flows, *(f"S>{each['name']}" for each in flows))
    assert at(sim, 0) == {"S": 9, "First": 2, "Small": 1, "Big": 3, "Also": 3, "Last": 0}
    assert (at(sim, 0, "limited_by")["Big"], at(sim, 0, "limited_by")["Small"]) == (["S"], ["Small"])


def test_empty_stocks_pass_on_the_inflow_of_the_same_step():
    empty = [stock(name, non_negative=True) for name in "BA"]
    parts = *empty, flow("In", 1), flow("On", 5), flow("Out", 5), variable("Seen", "Out"), "In>B>On>A>Out"
    assert at(simulation(*parts), 2) == {"A": 0, "B": 0, "In": 1, "On": 1, "Out": 1, "Seen": 1}


def test_a_flow_that_runs_backwards_cannot_overdraw_its_end():
    found = at(simulation(stock("A"), flow("F", -2), stock("B", 3, non_negative=True), "A>F>B"), 4)
    assert found == {"A": 3, "F": 0, "B": 0}


def test_flows_of_a_non_negative_stock_may_read_each_other():
    parts = stock("S", 4, non_negative=True), flow("Sales", 10), flow("Refill", "Sales / 2"), "Refill>S>Sales"
    assert history(*parts)["Sales"] == [4, 2, 1, 0.5, 0.25]
    parts = stock("S", 9, non_negative=True), flow("A", 2), flow("B", "A * 2"), "S>A", "S>B"
    assert history(*parts)["S"] == [9, 3, 0, 0, 0]


@pytest.mark.parametrize("method", ["euler", "rk4"])
def test_a_ring_of_non_negative_stocks_keeps_its_material(method):
    stocks = stock("A", 1, non_negative=True), stock("B", 0.3, non_negative=True)
    found = history(*stocks, flow("F", 7), flow("G", "5 * SIN(TIME)"), "A>F>B>G>A", dt=0.1, stop=9, method=method)
    assert min(found["A"] + found["B"]) == 0
    assert [a + b for a, b in zip(found["A"], found["B"], strict=True)] == pytest.approx([1.3] * 91)


def test_runge_kutta_is_of_the_fourth_order():
    def error(dt):
        parts = stock("S", 1), flow("F", "S * COS(TIME)"), variable("V", "SMTH1(1, 1, 0)"), "F>S"
        found = at(simulation(*parts, dt=dt, method="rk4"), 2)
        return abs(found["S"] - math.exp(math.sin(2))), abs(found["V"] - 1 + math.exp(-2))

    assert [a / b for a, b in zip(error(0.05), error(0.025), strict=True)] == pytest.approx([16, 16], rel=0.1)


def test_steps_land_on_round_times():
    assert at(simulation(stock("S"), flow("F", 10), "F>S", dt=0.1), 0.3)["S"] == 3
    assert at(simulation(variable("V", "TIME"), dt=0.1, start=1990.1, stop=1991), 1990.3)["V"] == 1990.3


def test_the_order_in_the_file_changes_no_bit():
    flows = [flow(f"F{n}", f"{n} / 7 + S / 13") for n in range(9)]
    parts = [stock("S", 0.1), *flows, *(f"F{n}>S" for n in range(9))]
    assert history(*parts) == history(*parts[::-1])


def test_an_infinite_rate_stops_the_run():
    with pytest.raises(ModelError, match=r"F: rate fails at time \d+: its result is infinite"):
        at(simulation(stock("S", 2), flow("F", "S * S"), "F>S"), 99)


def test_a_flow_needs_a_rate():
    with pytest.raises(ModelError, match="F: rate is missing"):
        simulation(flow("F"))


def test_too_many_steps_are_refused():
    with pytest.raises(ModelError, match="steps"):
        at(simulation(stock("S"), flow("F", 1), "F>S", dt=1e-12), 4)


@pytest.mark.parametrize("method", ["euler", "rk4"])
@pytest.mark.parametrize(("store", "way"), [(stock("S"), "F>S"), (stock("S"), "S>F"), (conveyor("S", 9), "F>S")])
def test_a_level_that_overflows_is_an_error_though_nothing_reads_it(store, way, method):
    sim = simulation(store, flow("F", "10 ^ 308"), way, method=method)
    for _ in range(2):
        with pytest.raises(ModelError, match="S: level fails at time 2: it has grown past the largest number"):
            sim.run()
    sim.remove("S")
    assert at(sim, 4) == {"F": 1e308}
