"""The rules for rates, as properties of random networks."""

import pytest

from support.limits import SLACK, Limits
from support.networks import network, shuffled, simulate

TIMES = (0.0137, 3.3171, 11.7393, 24.9173)


def moments(data):
    simulation = simulate(data, record=False)
    for time in TIMES:
        simulation.run_until(time)
        yield Limits(data, simulation)


def dry_loops(limits):
    """Connections on loops that hold and carry nothing, where a flow would be a ghost."""

    def is_dry(column):
        return limits.rates[column] == 0 and limits.is_empty(limits.connections[column]["from"])

    return {column for column in range(len(limits.connections)) if limits.on_loop(column, is_dry)}


def slighted(limits):
    """Junctions with a branch that could carry more, in place of one that is liked less at either end of its way."""

    def is_bound(column):
        end = limits.connections[column]["to"]
        return limits.is_full(end) or limits.is_empty(end)

    def place(column, side):
        connection = limits.connections[column]
        return connection.get(f"{side}_priority", 1), limits.rates[column] / connection.get(f"{side}_fraction", 1)

    claims = set()
    for name, side, branches in limits.junctions:
        # What merely goes round, as in a ring of full stores, takes nothing from the others, and may not idle.
        rivals = [other for other in branches if limits.rates[other] > SLACK and not limits.on_loop(other, is_bound)]
        for column in branches:
            rank, level = place(column, side)
            if any(place(other, side) > (rank, level + 1e-5) for other in rivals):
                claims.add((name, column))
    return [name for name, column in sorted(claims) if limits.can_rise({column}, dry_loops(limits), claims)]


@pytest.mark.parametrize("seed", range(60))
def test_every_limit_holds_and_nothing_idles(seed):
    for limits in moments(network(seed, 4 + seed % 11)):
        assert limits.broken() == []
        assert not limits.can_rise(set(range(len(limits.rates))), dry_loops(limits))


@pytest.mark.parametrize("seed", [*range(60), 370, 513])
def test_every_junction_gets_its_preference(seed):
    """Only where rejoining branches are tied together, by fractions or a belt, may no such answer exist."""
    data = network(seed, 4 + seed % 11, belts=False, tied=False)
    for limits in moments(data):
        assert slighted(limits) == []


@pytest.mark.parametrize("seed", range(200, 240))
def test_material_is_conserved_and_order_changes_nothing(seed):
    data = network(seed, 4 + seed % 11, failures=seed % 2 == 0)
    simulation, twin = simulate(data), simulate(shuffled(data))
    for time in TIMES:
        simulation.run_until(time)
        simulation.snapshot()  # looking changes nothing either
    twin.run_until(TIMES[-1])
    states = simulation.snapshot()["elements"]
    assert states == twin.snapshot()["elements"]
    for element in data["elements"]:
        state = states[element["name"]]
        assert 0 <= state["level"] <= element.get("capacity", state["level"])
        for material in {*state["received"], *state["sent"]} if element["type"] not in ("source", "sink") else ():
            came = sum(layer.get(material, 0) for layer in element.get("contents", [])) + state["received"].get(
                material, 0
            )
            stayed = state["contents"].get(material, 0) + state["sent"].get(material, 0)
            assert stayed == pytest.approx(came, abs=1e-9 * (1 + state["total_in"]))


@pytest.mark.parametrize("scale", [1e-9, 1e9])
@pytest.mark.parametrize("seed", range(300, 315))
def test_the_size_of_the_unit_changes_nothing(seed, scale):
    plain, scaled = simulate(network(seed, 8)), simulate(network(seed, 8, scale=scale))
    plain.run()
    scaled.run()
    totals = [connection["total"] / scale for connection in scaled.snapshot()["connections"]]
    assert totals == pytest.approx([connection["total"] for connection in plain.snapshot()["connections"]], abs=1e-6)
