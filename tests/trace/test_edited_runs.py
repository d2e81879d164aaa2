"""Whatever is done to a run on its way, its curves, controls and mass balance keep up."""

import random
from contextlib import suppress

import numpy
import pytest

from flowyard import Connection, ModelError, Simulation, Sink, Tank
from flowyard.model.results import repeating
from flowyard.model.trace.figures import figure_of
from flowyard.model.trace.trace import Trace
from support.figures import targets_of
from support.networks import simulate
from support.sheets import sketch
from support.sites import site

SETTINGS = [
    (("source", "valve", "sink"), "max_rate", [0, 1, 2.5, 7]),
    (("tank", "bunker"), "capacity", [1, 10, 50]),
    (("tank", "bunker"), "contents", [[{"gold": 1}, {"ore": 2}]]),
    (("source",), "mix", [{"lead": 1, "sand": 2}, {"coal": 1}]),
    (("conveyor",), "policy", ["stop", "accumulate", "change_speed"]),
    (("conveyor",), "speed", [0, 0.3, 1]),
    (("valve",), "factor", [0.5, 2]),
    (("valve",), "into", [None, "slag"]),
    (("split", "merge", "bunker"), "policy", ["share", "priority"]),
]


def change(simulation, chance):
    model = simulation.model

    def one(*kinds):
        return chance.choice([each for each in model.elements if each.kind in kinds] or model.elements).name

    def tap():
        tank, drain = Tank(f"Tank {simulation.events}", capacity=5), Sink(f"Drain {simulation.events}", max_rate=0.7)
        simulation.add(tank, drain, Connection(one("split", "tank"), tank.name), Connection(tank.name, drain.name))

    def undo():
        simulation.remove(chance.choice(model.connections).label)
        simulation.edit(model)

    kinds, key, values = chance.choice(SETTINGS)
    changes = [
        *[lambda: simulation.set(f"{one(*kinds)}.{key}", chance.choice(values))] * 4,
        *[lambda: simulation.add_material(one("tank"), {chance.choice(["coal", "ore"]): chance.uniform(0, 40)})] * 2,
        lambda: simulation.remove_material(one("tank"), chance.uniform(0, 20)),
        lambda: simulation.remove(chance.choice([*model.elements, *model.connections]).label),
        tap,
        undo,
    ]
    with suppress(ModelError):
        chance.choice(changes)()


def figures(simulation):
    return {target: simulation.value(target) for target in targets_of(simulation.model)}


@pytest.mark.parametrize("seed", range(12))
def test_the_curves_of_an_edited_run_agree_with_the_engine(seed):
    chance, simulation, seen = random.Random(seed), simulate(site(seed, 5, separators=False)), {}
    for _ in range(8):
        change(simulation, chance)
        simulation.run_until(simulation.time + chance.uniform(0.5, 2))
        seen[simulation.time] = figures(simulation)
        simulation.run_until(simulation.time + chance.uniform(0.1, 1))
    trace = Trace(simulation)
    for target in figures(simulation):
        expected = {time: values[target] for time, values in seen.items() if target in values}
        found = trace.curve(target).at(numpy.array(list(expected)), figure_of(trace.model, target).is_steps)
        assert found == pytest.approx(list(expected.values()), rel=1e-7, abs=1e-6), target
    assert all(abs(balance.error) < 1e-7 for balance in simulation.mass_balance().values())


@pytest.mark.parametrize(("before", "after"), [(9, 1), (9, 5), (1, 9), (5, 9), (9, 2.5)])
def test_contents_that_are_set_before_the_start_act_as_if_the_model_had_them(before, after):
    def pumped(amount):
        pump = {"type": "source", "max_rate": 3, "band": {"store": "Sump", "on_at": 2, "off_at": 8}}
        sump = {"type": "tank", "contents": [{"material": amount}]}
        rule = {"when": {"element": "Sump", "falls_to": 3}, "set": {"Out.max_rate": 0.5}}
        elements = {"Pump": pump, "Sump": sump, "Out": {"type": "sink", "max_rate": 1}}
        return Simulation(sketch(elements, "Pump>Sump>Out", rules=[rule]))

    edited, fresh = pumped(before), pumped(after)
    edited.set("Sump.contents", [{"material": after}])
    for simulation in (edited, fresh):
        simulation.run_until(20)
    assert edited.snapshot()["elements"] == fresh.snapshot()["elements"]


def test_a_removed_part_is_still_read_by_its_name():
    elements = {"In": {"type": "source", "max_rate": 2}, "Silo": "tank"}
    simulation = Simulation(sketch(elements, "In>Silo"))
    simulation.run_until(3)
    simulation.remove("Silo")
    simulation.set("run.stop", 5)
    results = simulation.run()
    assert max(results["Silo.level"].values) == 6
    assert list(map(list, results.table("In>Silo.rate").rows))[:2] == [[0, 2], [3, 0]]


def meddled(seed, **options):
    """Changed between runs, in pairs at one instant, between steps, by handlers and after faults."""
    chance, simulation = random.Random(seed), simulate(site(seed, 5, separators=False), **options)
    simulation.on.time(0, lambda _: change(simulation, chance), every=6.5)
    for tank in (each for each in simulation.model.elements if each.kind == "tank"):
        simulation.on.full(tank.name, lambda _: chance.random() < 0.2 and change(simulation, chance))
    moves = [lambda: change(simulation, chance)] * 4 + [simulation.step, simulation.snapshot]
    moves += [lambda: simulation.run_until(simulation.time + chance.uniform(0.5, 3))] * 4
    moves = chance.choices(moves, k=30)
    moves[9:9] = [simulation.restart_statistics] * (seed % 3 == 0)
    for move in [*moves, *[simulation.snapshot] * 3]:
        try:
            move()
        except ModelError as fault:  # an infinite rate
            simulation.remove(fault.element)
    return simulation


@pytest.mark.parametrize("seed", [*range(20), 27, 37])
def test_a_ranking_that_is_worked_out_late_is_the_one_that_would_have_been_kept(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(repeating, "MOST_WEIGHT", 4 * seed)
    late, kept = meddled(seed), meddled(seed, rank=True)
    assert late.snapshot() == kept.snapshot()
    found, expected = (
        {(sink, row.name, k): row[k] for sink, rows in run.bottlenecks().items() for row in rows for k in (1, 2, 3)}
        for run in (late, kept)
    )
    assert found == pytest.approx(expected, abs=1e-9)
