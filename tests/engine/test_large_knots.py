"""Knots in which offers and room are slow to agree. Work is counted, never timed."""

import random

import pytest

from flowyard.model.engine.rates.offers import Exchange
from flowyard.model.engine.rates.region import AGREED
from support.limits import Limits
from support.networks import simulate
from support.sites import site


def settled_again(data, name):
    """The exchange in the region of an element, made once more."""
    region = simulate(data, record=False).plant.units[name].inlet.region
    exchange = Exchange(region.sweep)
    return exchange.settle(), exchange.updates / len(region.sides)


def test_the_work_in_a_deep_knot_grows_with_its_size_alone(workloads):
    """The last stage is short, and each stage before it takes sweeps of its own to hear of that."""
    work = []
    for stages in (20, 200):
        data = workloads.recycle(stages, 1)
        for element in data["elements"][-5:-2]:
            element["max_rate"] = 0.6
        work.append(settled_again(data, "Return")[1])
    assert work[1] < 1.5 * work[0]


def tied_mesh(workloads, columns, seed):
    """Some splits are proportional, so that offers swing to and fro."""
    chance, data = random.Random(seed), workloads.mesh(columns, 1) | {"rules": []}
    for element in data["elements"]:
        if element["type"] == "valve":
            element["max_rate"] = round(chance.uniform(0.9, 1.1), 2)
        elif element["type"] == "split" and chance.random() < 0.3:
            element["policy"] = "proportional"
            for connection in data["connections"]:
                if connection["from"] == element["name"]:
                    connection["split_fraction"] = 0.4 + 0.2 * connection.pop("split_priority")
    return data


@pytest.mark.parametrize("seed", [5, 6, 8, 9, 10, 12])
def test_offers_that_swing_are_damped_until_they_agree(workloads, seed):
    is_settled, _ = settled_again(tied_mesh(workloads, 5, seed), "Join2_0")
    assert is_settled


@pytest.mark.parametrize("seed", [7, 21])
def test_offers_that_swing_for_ever_still_give_rates_that_hold(workloads, seed):
    data = tied_mesh(workloads, 12, seed)
    assert not settled_again(data, "Join2_0")[0]
    limits = Limits(data, simulate(data, record=False))
    assert limits.broken() == []
    assert not limits.can_rise(set(range(len(limits.rates))))


def test_rounding_that_goes_round_a_loop_needs_no_linear_program():
    simulation = simulate(site(1072, 15), record=False)
    while not simulation.advance(7, 1):
        assert all(side.region.method == AGREED for side in simulation.plant.solver.sides if side.region)
