import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

import flowyard
from flowyard import ModelError, Simulation
from flowyard.cli import main
from flowyard.model.document.model import Material
from flowyard.model.engine.readings import name_of
from flowyard.model.engine.reasons.nudging import Notebook
from flowyard.model.engine.reasons.ranking import Ranking
from flowyard.model.engine.reasons.reasons import Reasons
from flowyard.model.trace.history import History
from support.networks import network, simulate
from support.sheets import sketch
from support.sites import site


def shares(simulation, sink):
    return {row.name: pytest.approx((row.share, row.down, row.alone)) for row in simulation.bottlenecks()[sink]}


def test_the_ranking_counts_limits_and_failures_and_those_of_the_sink(crushing):
    simulation = Simulation(crushing)
    simulation.run_until(8)
    assert shares(simulation, "Port") == {"Feeder": (1, 1 / 8, 1)}
    simulation.set("Port.max_rate", 100)
    simulation.run()
    assert shares(simulation, "Port") == {"Feeder": (0.8, 0.1, 0.8), "Port": (0.2, 0, 0.2)}
    elements = {"In": {"type": "source", "max_rate": 1}, "Out": {"type": "sink", "failures": [{"up": 3, "down": 1}]}}
    simulation = Simulation(sketch(elements, "In>Out"), record=False, rank=True)
    simulation.run_until(8)
    assert shares(simulation, "Out") == {"In": (0.75, 0, 0.75), "Out": (0.25, 0.25, 0.25)}
    simulation.restart_statistics()
    simulation.run_until(10)
    assert shares(simulation, "Out") == {"In": (1, 0, 1)}
    for unranked in (Simulation(crushing, record=False), Simulation(crushing, rank=False)):
        with pytest.raises(ModelError, match="rank=True"):
            unranked.bottlenecks()


def test_a_belt_with_room_to_spare_passes_the_blame_to_its_feed():
    belt = {"type": "conveyor", "length": 2, "max_speed": 1, "performance": 10}
    for feed, culprit in ((4, "In"), (40, "Belt")):
        simulation = Simulation(
            sketch({"In": {"type": "source", "max_rate": feed}, "Belt": belt, "Out": "sink"}, "In>Belt>Out")
        )
        simulation.run_until(10)
        assert shares(simulation, "Out") == {culprit: (1, 0, 1)}


@pytest.mark.parametrize("seed", range(15))
def test_the_ranking_is_what_asking_afresh_at_every_event_gives(seed):
    simulation = simulate(network(seed, 8, belts=False, failures=True), rank=True)
    plant, expected, has_ended = simulation.plant, Counter(), False
    while not has_ended:
        reasons, began = Reasons(Notebook()), simulation.time
        held = [
            {(unit.name, name_of(plant, limit)) for limit, weight in reasons.limits(unit.intake).items() if weight > 0}
            for unit in simulation.ranking.ledgers
        ]
        has_ended = simulation.step()
        for pair in set().union(*held):
            expected[pair] += (simulation.time - began) / 30
    found = {(sink, row.name): row.share for sink, rows in simulation.bottlenecks().items() for row in rows}
    assert found == pytest.approx(dict(+expected))


def test_sinks_along_one_short_supply_share_the_watch_on_it(workloads):
    simulation = simulate(workloads.water_main(60, 100), rank=True)
    simulation.run()
    assert sum(len(unit.watchers) for unit in simulation.plant.units.values()) < 10 * 60
    assert simulation.bottlenecks()["Tap59"][0][:2] == ("In", pytest.approx(1))
    assert shares(simulation, "Tap0").keys() == {"Tap0"}


def culprits(ranking):
    ledgers = ranking.ledgers.items()
    return {(end.name, key) for end, ledger in ledgers for key, blame in ledger.blames.items() if blame.charges}


@pytest.mark.parametrize("seed", [0, 1, 2, 186, 189, 279, 287])
def test_blame_follows_gates_and_recipes_that_change_no_rate(seed):
    simulation = simulate(site(seed, 8, separators=seed % 3 == 0), rank=True)
    for time in (8.3, 9.9, 19.4, 21, 21.2, 30.6):
        simulation.run_until(time)
        assert culprits(simulation.ranking) == culprits(Ranking(simulation.plant))


def test_the_ranking_watches_no_more_than_what_holds_the_sink_back(workloads):
    simulation = simulate(workloads.plant(30, 1500), rank=True)
    watched = []
    for time in range(500, 1500, 50):
        simulation.run_until(time)
        [ledger] = simulation.ranking.ledgers.values()
        watched.append(len(set(ledger.branches[ledger.unit].chain)))
    assert sorted(watched)[len(watched) // 2] < 30


def test_the_ranking_works_out_each_state_of_a_knot_once(workloads):
    simulation = simulate(workloads.recycle(1, 20_000), rank=True)
    simulation.run()
    assert simulation.events > 1000
    assert 4 <= len(simulation.ranking.precedents.verdicts) <= 2**3


@pytest.mark.parametrize("seed", range(12))
def test_blame_passed_on_by_belts_is_what_a_new_ranking_would_start_with(seed):
    simulation = simulate(network(seed, 8, tied=False, failures=True), rank=True)
    for time in range(1, 30, 3):
        simulation.run_until(time)
        assert culprits(simulation.ranking) == culprits(Ranking(simulation.plant))


def test_a_run_ranks_nothing_until_that_is_wanted(crushing):
    simulation = Simulation(crushing)
    simulation.run_until(8)
    simulation.set("Port.max_rate", 100)
    simulation.add(flowyard.Sink("Spare"))
    simulation.run()
    assert simulation.ranking is None
    assert shares(simulation, "Port")["Port"] == (0.2, 0, 0.2)


def test_a_run_that_is_mended_after_a_fault_has_its_whole_ranking():
    model = sketch({"In": {"type": "source", "max_rate": 1}, "Out": "sink"}, "In>Out")
    simulation = Simulation(replace(model, rules=[{"when": {"time": 2}, "set": {"In.max_rate": None}}]))
    with pytest.raises(ModelError, match="infinite"):
        simulation.run_until(8)
    simulation.set("Out.max_rate", 5)
    simulation.run_until(8)
    assert shares(simulation, "Out") == {"In": (0.25, 0, 0.25), "Out": (0.75, 0, 0.75)}


def test_the_ranking_goes_back_in_time_with_the_run():
    data = network(3, 10, failures=True)
    travelled, direct = simulate(data), simulate(data)
    history = History(travelled)
    history.run_until(30)
    history.seek(11)
    direct.run_until(11)
    assert [row[:4] for rows in travelled.bottlenecks().values() for row in rows] == [
        row[:4] for rows in direct.bottlenecks().values() for row in rows
    ]


@pytest.mark.parametrize("seed", range(15))
def test_the_mass_balance_closes_on_random_networks(seed):
    simulation = simulate(network(seed, failures=True), record=False)
    simulation.run()
    balances = simulation.mass_balance().values()
    assert balances
    for balance in balances:
        assert balance.made == balance.converted == 0
        assert abs(balance.error) <= 1e-9 * (balance.supplied + balance.opening)


def test_the_mass_balance_books_conversions_rules_flows_and_removed_elements():
    elements = {
        "In": {"type": "source", "max_rate": 10, "mix": {"milk": 1}},
        "Dryer": {"type": "valve", "factor": 0.2, "into": "powder"},
        "Silo": {"type": "tank", "contents": [{"powder": 5}]},
        "Dust": {"type": "flow", "rate": 0.5},
        "Top-up": {"type": "flow", "rate": 0.25, "mix": {"powder": 1}},
        "Well": {"type": "source", "max_rate": 4, "mix": {"milk": 1}},
        "Vat": {"type": "batch", "hold_time": 7, "max_outflow": 1, "factor": 0.5, "into": "cheese"},
        "Shop": "sink",
        "Spare": {"type": "tank", "contents": [{"cheese": 9}]},
    }
    rules = [{"when": {"time": 1}, "add": {"Silo": {"powder": 3}}}, {"when": {"time": 2}, "remove": {"Silo": 1}}]
    paths = ("In>Dryer>Silo>Dust", "Top-up>Silo", ("Well>Vat", {"amount": 8}), "Vat>Shop")
    simulation = Simulation(sketch(elements, *paths, rules=rules))
    simulation.run_until(5)
    simulation.remove("Spare")
    simulation.run_until(10)
    found = {name: {k: v for k, v in each._asdict().items() if v} for name, each in simulation.mass_balance().items()}
    assert found["milk"] == pytest.approx({"supplied": 108, "converted": 108})
    assert found["cheese"] == pytest.approx({"opening": 9, "made": 4, "removed": 9, "delivered": 1, "closing": 3})
    assert found["powder"] == pytest.approx(
        {"opening": 5, "added": 3, "from_flows": 2.5, "made": 20, "to_flows": 5, "removed": 1, "closing": 24.5}
    )


def test_the_summary(crushing):
    simulation = Simulation(replace(crushing, materials=[Material("ore", qualities={"grade": 0.6})]))
    simulation.run()
    headings, rows = simulation.summary().elements.table()
    by_name = {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
    assert by_name["Feeder"]["Use of capacity (%)"] == by_name["Feeder"]["Availability (%)"] == pytest.approx(90)
    assert by_name["Silo"]["Mean level (t)"] == pytest.approx(900)
    assert by_name["Crusher"]["Blocked (%)"] == pytest.approx(80)
    assert by_name["Crusher"]["Mean level (t)"] is None
    assert by_name["Port"]["Mean grade"] == pytest.approx(0.6)


def test_the_command_prints_tables_or_json(crushing, tmp_path, capsys):
    flowyard.save(crushing, path := tmp_path / "crushing.flowyard")
    assert main(["run", str(path)]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["ore", "0", "4600", "3600", "1000", "0"] in lines
    assert lines[-4] == ["What", "held", "Port", "back"] and lines[-1] == ["Feeder", "100.0", "10.0", "100.0"]
    assert main(["run", str(path), "--json", "--until", "3"]) == 0
    assert json.loads(capsys.readouterr().out)["elements"]["Crusher"]["limited_by"] == ["Feeder"]


def test_the_command_needs_no_numpy(crushing, tmp_path):
    flowyard.save(crushing, path := tmp_path / "crushing.flowyard")
    code = "import sys; from flowyard.cli import main; main(sys.argv[1:]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, "run", path], capture_output=True).returncode == 0
