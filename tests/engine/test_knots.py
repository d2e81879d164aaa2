"""Loops and rejoining branches whose answers can be worked out by hand."""

import pytest

from flowyard import (
    Bunker,
    Connection,
    Conveyor,
    Merge,
    Model,
    ModelError,
    Simulation,
    Sink,
    Source,
    Split,
    Tank,
    Valve,
    chain,
)
from flowyard.model.engine.rates.region import AGREED
from support.plants import at


def recycle(returned, feed_rank=2, return_rank=1, feed=10, mill=None, **mill_properties):
    elements = [
        Source("Feed", max_rate=feed, mix={"ore": 3, "rock": 1}),
        Merge("Join"),
        Valve("Mill", max_rate=mill, **mill_properties),
        Split("Screen", policy="proportional"),
        Sink("Out"),
    ]
    connections = [
        Connection("Feed", "Join", merge_priority=feed_rank),
        *chain("Join", "Mill", "Screen"),
        Connection("Screen", "Join", split_fraction=returned, merge_priority=return_rank),
        Connection("Screen", "Out", split_fraction=1 - returned),
    ]
    return Simulation(Model(elements=elements, connections=connections))


@pytest.mark.parametrize("ranks", [(1, 2), (2, 1), (1, 1)])
@pytest.mark.parametrize("returned", [0.25, 0.8, 0.999999])
def test_a_recycle_needs_no_particular_ranking(returned, ranks):
    assert at(recycle(returned, *ranks, mill=12), 1, "Mill.outflow", "Out.inflow") == (12, 12 * (1 - returned))
    free = recycle(returned, *ranks)
    assert at(free, 1, "Out.inflow", "Out.received.rock") == (10, 2.5)
    assert free.value("Mill.outflow") == pytest.approx(10 / (1 - returned))


def test_feeds_share_what_a_tied_return_leaves():
    simulation = recycle(0.5, feed_rank=1, mill=12)
    simulation.add(Source("Second", max_rate=10), Source("Third", max_rate=1))
    simulation.add(*chain("Second", "Join"), *chain("Third", "Join"))
    assert at(simulation, 1, "Feed.outflow", "Second.outflow", "Third.outflow") == (2.5, 2.5, 1)


def test_a_loop_that_multiplies_is_no_source_of_its_own():
    assert at(recycle(0.5, feed=0, mill=12, factor=2), 1, "Mill.outflow", "Out.inflow") == (0, 0)


def test_a_loop_that_shrinks_what_goes_round():
    assert at(recycle(0.5, factor=0.5), 1, "Mill.inflow", "Out.inflow") == (40 / 3, 10 / 3)


def bypass(feed, back=None):
    elements = [Source("Feed", max_rate=feed), Merge("Join"), Split("Part"), Valve("Back", max_rate=back), Sink("Out")]
    connections = [*chain("Feed", "Join", "Part", "Back", "Join"), Connection("Part", "Out", split_priority=2)]
    return Simulation(Model(elements=elements, connections=connections))


def test_a_trickle_drives_a_great_circulation():
    assert at(bypass(1e-6, back=1e3), 1, "Back.outflow", "Out.inflow") == (1e3, 1e-6)


def test_a_loop_without_limits_is_infinite_only_once_it_is_fed():
    simulation = bypass(0)
    assert at(simulation, 1, "Back.outflow") == 0
    simulation.set("Feed.max_rate", 1)
    with pytest.raises(ModelError, match=r"At time 1: .*Back.*infinite"):
        simulation.run_until(2)
    simulation.set("Back.max_rate", 5)
    assert at(simulation, 2, "Back.total_out", "Out.total_in") == (5, 1)


def diamond(supply, room, split, merge):
    """The split likes A best, and the merge B."""
    keys = {"priority": ("priority", 1, 2), "share": ("fraction", 3, 1), "proportional": ("fraction", 0.75, 0.25)}
    (out_key, first, second), (in_key, liked, other) = keys[split], keys[merge]
    elements = [Source("In", max_rate=supply), Split("S", policy=split), Valve("A", max_rate=7), Valve("B", max_rate=7)]
    connections = [
        *chain("In", "S"),
        Connection("S", "A", **{f"split_{out_key}": first}),
        Connection("S", "B", **{f"split_{out_key}": second}),
        Connection("A", "M", **{f"merge_{in_key}": other}),
        Connection("B", "M", **{f"merge_{in_key}": liked}),
        *chain("M", "Out"),
    ]
    elements += [Merge("M", policy=merge), Sink("Out", max_rate=room)]
    return Simulation(Model(elements=elements, connections=connections))


@pytest.mark.parametrize(
    ("supply", "room", "split", "merge", "rates"),
    [
        (8, 10, "priority", "priority", (7, 1)),
        (10, 8, "priority", "priority", (1, 7)),
        (8, 8, "priority", "priority", (7, 1)),
        (8, 8, "share", "share", (6, 2)),
        (20, 8, "share", "share", (2, 6)),
        (20, 8, "proportional", "priority", (6, 2)),
        (20, 8, "proportional", "share", (6, 2)),
        (8, 20, "priority", "proportional", (2, 6)),
        (8, 20, "share", "proportional", (2, 6)),
        (20, 20, "proportional", "proportional", (0, 0)),
    ],
)
def test_junctions_that_want_opposite_things(supply, room, split, merge, rates):
    assert at(diamond(supply, room, split, merge), 1, "A.outflow", "B.outflow") == rates


@pytest.mark.parametrize("surplus", [1e-2, 1e-5, 1e-8])
def test_a_tiny_surplus_needs_no_linear_program(surplus):
    simulation = diamond(8 + surplus, 8, "priority", "priority")
    assert at(simulation, 1, "A.outflow", "B.outflow") == (1, 7)
    assert simulation.plant.units["M"].inlet.region.method == AGREED


def test_a_merge_that_must_open_its_last_rank_first_takes_all_from_the_rank_between():
    elements = [Source("In", max_rate=9), Split("S", policy="proportional"), Valve("A"), Tank("T"), Valve("B")]
    elements += [Valve("V", max_rate=3), Merge("M"), Sink("Out", max_rate=2)]
    connections = [*chain("In", "S"), *chain("T", "V"), *chain("M", "Out")]
    connections += [Connection("S", name, split_fraction=part) for name, part in {"A": 0.4, "T": 0.2, "B": 0.4}.items()]
    connections += [Connection(name, "M", merge_priority=rank) for rank, name in enumerate("AVB")]
    simulation = Simulation(Model(elements=elements, connections=connections))
    assert at(simulation, 3, "A.outflow", "V.outflow", "B.outflow", "T.level") == (0.8, 0.4, 0.8, 0)


def test_a_share_of_nothing_still_takes_what_is_left():
    elements = [Source("In", max_rate=5), Split("S", policy="share"), Sink("A", max_rate=3), Sink("B")]
    connections = [*chain("In", "S", "A"), Connection("S", "B", split_fraction=0)]
    assert at(Simulation(Model(elements=elements, connections=connections)), 1, "A.inflow", "B.inflow") == (3, 2)


def test_a_proportional_branch_of_nothing_blocks_nothing():
    elements = [Source("In", max_rate=5), Split("S", policy="proportional"), Sink("A"), Sink("B", max_rate=0)]
    connections = [*chain("In", "S"), Connection("S", "A", split_fraction=1), Connection("S", "B", split_fraction=0)]
    assert at(Simulation(Model(elements=elements, connections=connections)), 1, "A.inflow") == 5


def test_a_carousel_fills_up_and_keeps_turning():
    belt = Conveyor("Belt", length=10, max_speed=1, performance=10)
    connections = [Connection("In", "Belt"), Connection("Belt", "Belt", merge_priority=2)]
    simulation = Simulation(Model(elements=[Source("In", max_rate=4), belt], connections=connections))
    assert at(simulation, 100, "Belt.level", "Belt.speed", "In.outflow") == (100, 1, 0)


def test_a_recycle_that_doubles_its_layers_with_every_lap_still_runs():
    elements = [
        Bunker("Bin", contents=[{"ore": 5}, {"rock": 5}]),
        Valve("Pump", max_rate=2),
        Split("S", policy="proportional"),
        Conveyor("Short", length=1, max_speed=1),
        Conveyor("Long", length=2**0.5, max_speed=1),
    ]
    connections = [*chain("Bin", "Pump", "S"), *chain("Short", "Bin"), *chain("Long", "Bin")]
    connections += [Connection("S", belt, split_fraction=0.5) for belt in ("Short", "Long")]
    simulation = Simulation(Model(elements=elements, connections=connections), record=False)
    simulation.run_until(150)
    ore = sum(simulation.value(f"{name}.contents.ore") for name in ("Bin", "Short", "Long"))
    assert ore == pytest.approx(5, rel=1e-9)


def test_a_separator_takes_only_the_feed_that_it_can_place():
    """Any of the second feed would send rock to a closed branch, and so stop all."""
    elements = [
        Source("Clean", max_rate=4, mix={"ore": 1}),
        Source("Dirty", max_rate=6, mix={"ore": 1, "rock": 1}),
        Merge("M"),
        Split("S", policy="separate"),
        Sink("Rich"),
        Sink("Tail", max_rate=0),
    ]
    connections = [*chain("Clean", "M", "S"), Connection("Dirty", "M", merge_priority=2)]
    connections += [Connection("S", "Rich", recovery={"ore": 1}), Connection("S", "Tail", recovery={"rock": 1})]
    simulation = Simulation(Model(elements=elements, connections=connections))
    assert at(simulation, 1, "Rich.inflow", "Dirty.outflow") == (4, 0)
    for room in (0.01, 1, 5):
        simulation.set("Tail.max_rate", room)
        assert at(simulation, simulation.time + 1, "Clean.outflow", "Dirty.outflow") == (4, min(6, 2 * room))


def test_feeds_keep_their_shares_beside_a_return_that_must_have_more_than_its_own():
    elements = [Source(name, max_rate=10) for name in "ABC"]
    elements += [Merge("Join", policy="share"), Tank("Full", capacity=1, contents=[{"material": 1}])]
    elements += [Valve("Mill", max_rate=12), Split("Screen", policy="proportional"), Sink("Out")]
    connections = [Connection(name, "Join", merge_fraction=part) for name, part in {"A": 1, "B": 2, "C": 3}.items()]
    connections += [*chain("Join", "Full", "Mill", "Screen"), Connection("Screen", "Out", split_fraction=0.5)]
    connections.append(Connection("Screen", "Join", split_fraction=0.5, merge_fraction=1))
    simulation = Simulation(Model(elements=elements, connections=connections))
    assert at(simulation, 1, "A.outflow", "B.outflow", "C.outflow") == (1, 2, 3)
