import csv
import random

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flowyard
from flowyard.cli import main
from flowyard.gui.files.examples import examples
from flowyard.model.document.targets import with_values
from flowyard.model.engine.recording import log
from flowyard.model.files import native
from flowyard.model.frame import State
from flowyard.model.trace.curves import Curve, Follower
from flowyard.model.trace.figures import figure_of
from flowyard.model.trace.history import History
from flowyard.model.trace.results import Results
from flowyard.model.trace.trace import UNCAUSED, Trace
from support.figures import targets_of
from support.networks import network, simulate

GRADES = [{"name": "ore", "qualities": {"grade": 60}}, {"name": "sand", "qualities": {"grade": 10}}]
SILO = {
    "flowyard": 1,
    "run": {"stop": 20, "time_unit": "hour", "amount_unit": "t"},
    "materials": GRADES,
    "elements": [
        {"type": "source", "name": "=In", "max_rate": 2, "mix": {"ore": 1}},
        {"type": "tank", "name": "Silo", "capacity": 10, "contents": [{"sand": 4}]},
        {"type": "sink", "name": "Out", "max_rate": 1},
    ],
    "connections": [{"from": "=In", "to": "Silo"}, {"from": "Silo", "to": "Out"}],
}
GROWTH = [{"type": "stock", "name": "Heap", "initial": 1}, {"type": "flow", "name": "Gain", "rate": "Heap"}]


def listed(curve):
    return curve.times.tolist(), curve.values.tolist()


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        headings, *rows = csv.reader(file)
    return headings, [[float(cell) if cell else None for cell in row] for row in rows]


def sampled(simulation, times):
    """What the engine itself says of each target at those times."""
    targets, values = list(targets_of(simulation.model)), []
    for time in times:
        simulation.run_until(time)
        values.append([simulation.value(target) for target in targets])
    return dict(zip(targets, numpy.transpose(values), strict=True))


def check(trace, expected, times):
    for target, values in expected.items():
        found = trace.curve(target).at(numpy.array(times), figure_of(trace.model, target).is_steps)
        assert found == pytest.approx(values, rel=1e-7, abs=1e-6), target


def test_levels_are_lines_and_rates_are_steps():
    results = simulate(SILO).run()
    assert listed(results["Silo.level"]) == ([0, 6, 20], [4, 10, 10])
    assert listed(results["Silo.inflow"]) == ([0, 6, 20], [2, 1, 1])
    assert listed(results["Silo.contents.sand"]) == ([0, 4, 6, 20], [4, 0, 0, 0])
    assert listed(results["Silo>Out.grade"]) == ([0, 4, 20], [10, 60, 60])
    assert results["Silo.grade"].at([0, 2, 4], False) == pytest.approx([10, (2 * 10 + 4 * 60) / 6, 60])


@pytest.mark.filterwarnings("error")
def test_a_line_that_is_infinite_is_so_between_its_points():
    assert Curve(numpy.array([0.0, 2.0]), numpy.full(2, numpy.inf)).at(1.0, is_steps=False) == numpy.inf


def test_nothing_has_no_grade():
    simulation = simulate(SILO)
    simulation.set("=In.max_rate", 0)
    results = simulation.run()
    assert numpy.isnan(results["Silo.grade"].at([1, 5], False)).tolist() == [False, True]
    assert numpy.isnan(results["Out.grade"].at([1, 5], True)).tolist() == [False, True]


def test_contents_that_are_set_before_the_start_are_the_ones_that_are_traced():
    simulation = simulate(SILO)
    simulation.set("Silo.contents", [{"ore": 3}])
    simulation.run_until(1)
    results = Results(simulation)
    assert [results[f"Silo.contents.{name}"].values[-1] for name in ("ore", "sand")] == [4, 0]


def test_material_that_is_added_makes_a_jump():
    results = simulate(SILO | {"rules": [{"when": {"time": 2}, "add": {"Silo": {"sand": 3}}}]}).run()
    for target, values in (("Silo.level", [6, 9]), ("Silo.contents.sand", [2, 5])):
        assert results[target].values[results[target].times == 2].tolist() == values


def test_material_that_is_added_past_the_capacity_is_traced_and_sets_off_rules():
    rules = [{"when": {"time": 2}, "add": {"Silo": {"sand": 30}}}]
    rules.append({"when": {"element": "Silo", "rises_to": 20}, "set": {"Out.max_rate": 0}})
    elements = [{"type": "tank", "name": "Silo", "capacity": 10}, {"type": "sink", "name": "Out", "max_rate": 1}]
    connections = [{"from": "Silo", "to": "Out"}]
    results = simulate(SILO | {"elements": elements, "connections": connections, "rules": rules}).run()
    assert results["Silo.level"].values[-1] == results["Silo.contents.sand"].values[-1] == 30


@given(st.integers(0, 10**6))
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
def test_every_curve_agrees_with_the_engine(seed):
    chance, data = random.Random(seed), network(seed, size=6, failures=True)
    for store in [element["name"] for element in data["elements"] if element["type"] in ("tank", "bunker")]:
        data["rules"].append({"when": {"time": 3.3, "every": 9}, "add": {store: {"coal": 2}}, "remove": {store: 3}})
    simulation, times = simulate(data), sorted(chance.uniform(0, 30) for _ in range(4))
    simulation.plant.log.chunk_rows = 500
    expected = sampled(simulation, times)
    check(simulation.run().trace, expected, times)


@pytest.mark.parametrize("path", examples(), ids=lambda path: path.stem)
def test_the_curves_of_the_examples_agree_with_the_engine(path):
    simulation = flowyard.Simulation(flowyard.load(path))
    for _ in range(60):
        simulation.step()
    run = simulation.model.run
    times = [run.start + run.dt * numpy.ceil((simulation.time - run.start) / run.dt)]
    expected = sampled(simulation, times)
    check(Trace(simulation), expected, times)
    for plot in simulation.model.plots:
        assert all(len(Trace(simulation).curve(target).times) for target in plot.curves)


def test_a_curve_that_follows_a_run_is_the_same_as_one_made_at_its_end():
    simulation = simulate(network(11, size=6, failures=True) | {"materials": GRADES})
    followers = {target: Follower(figure_of(simulation.model, target)) for target in targets_of(simulation.model)}
    for time in (0, 0.3, 4, 4, 11, 11.001, 30):
        simulation.run_until(time)
        trace = Trace(simulation)
        for follower in followers.values():
            follower.follow(trace)
    times = numpy.linspace(0, 30, 200)
    check(trace, {target: each.curve.at(times, each.figure.is_steps) for target, each in followers.items()}, times)


def test_events_come_with_the_rates_that_they_changed():
    simulation = simulate(SILO)
    simulation.run_until(8)
    simulation.edit(with_values(simulation.model, {"Out.max_rate": 1.5}))
    trace = simulation.run().trace
    events = trace.events()
    assert events[["time", "kind"]].tolist() == [(0, UNCAUSED), (4, log.LAYER), (6, log.FULL), (8, log.EDIT)]
    assert [trace.label(uid) for uid in events["uid"]] == ["", "Silo", "Silo", "Out"]
    assert trace.remark(events["value"][3]) == "Out: max_rate 1 t/h → 1.5 t/h"
    changes = [{(trace.label(uid), *rates) for uid, *rates in trace.changes(row)} for row in events["row"]]
    assert changes[1:] == [set(), {("=In>Silo", 2, 1)}, {("=In>Silo", 1, 1.5), ("Silo>Out", 1, 1.5)}]
    assert trace.events(touching=[simulation.model.part("=In").uid])["time"].tolist() == [0, 6, 8]
    states = trace.states(simulation.model.part("=In").uid)
    assert (states.at(5), states.at(6)) == (State.RUNNING, State.BLOCKED)


def test_a_long_run_is_condensed_but_keeps_its_totals_and_peaks():
    data = network(5, size=6, failures=True, belts=False) | {"run": {"stop": 2500}}
    exact, short = simulate(data), simulate(data)
    short.plant.log.chunk_rows, short.plant.log.exact_chunks = 400, 20
    whole, trace = exact.run().trace, short.run().trace
    assert sum(len(rows) for _, rows in trace.blocks()) < 0.8 * whole.length
    for connection in exact.model.connections:
        total, rate = f"{connection.label}.total", f"{connection.label}.rate"
        assert trace.curve(total).values[-1] == pytest.approx(exact.value(total), rel=1e-9)
        assert trace.curve(rate).values.max() == whole.curve(rate).values.max()
    for level in [f"{element.name}.level" for element in exact.model.elements if element.kind in ("tank", "bunker")]:
        assert trace.curve(level).values.max() == exact.value(level.replace(".", ".greatest_"))
    assert list(short.run().table().rows) == list(exact.run().table().rows)


@pytest.mark.parametrize("rows", [50, 101, 333])
def test_a_condensed_run_keeps_each_count_of_contents_whole(rows):
    rule = {"when": {"time": 1, "every": 1}, "add": {"Silo": {"sand": 1, "clay": 2}}}
    elements = [{"type": "tank", "name": "Silo", "contents": [{"ore": 4}]}]
    simulation = simulate({"flowyard": 1, "run": {"stop": 300}, "elements": elements, "rules": [rule]})
    simulation.plant.log.chunk_rows, simulation.plant.log.exact_chunks = rows, 1
    results = simulation.run()
    assert simulation.plant.log.first > 1000
    times, _ = results["Silo.contents.ore"]
    counted = times[1:][numpy.diff(times) == 0]
    assert counted[0] < 100
    for name, first, gain in (("ore", 4, 0), ("sand", 0, 1), ("clay", 0, 2)):
        after_jumps = dict(zip(*results[f"Silo.contents.{name}"], strict=True))
        assert [after_jumps[time] for time in counted] == pytest.approx(first + gain * counted)


def test_a_run_can_branch_from_its_condensed_past():
    simulation = simulate(network(5, size=6, failures=True, belts=False))
    simulation.plant.log.chunk_rows, simulation.plant.log.exact_chunks = 200, 2
    history = History(simulation)
    history.run_until(400)
    history.seek(77)
    assert simulation.plant.log.position < simulation.plant.log.first
    history.change(lambda _: None)
    history.run_until(78)
    expected = {target: [simulation.value(target)] for target in targets_of(simulation.model) if ".level" in target}
    expected |= {f"{c.label}.rate": [simulation.value(f"{c.label}.rate")] for c in simulation.model.connections}
    check(history.trace(), expected, [78])


def test_the_csv_has_a_row_for_each_event(tmp_path):
    simulate(SILO).run().to_csv(tmp_path / "trace.csv")
    headings, rows = read(tmp_path / "trace.csv")
    assert headings == ["time", "Silo.level", "'=In>Silo.rate", "Silo>Out.rate"]
    assert rows == [[0, 4, 2, 1], [4, 8, 2, 1], [6, 10, 1, 1], [20, 10, 1, 1]]


def test_the_csv_of_equations_has_a_row_for_each_saved_step(tmp_path):
    data = {"flowyard": 1, "run": {"stop": 4, "save_every": 2}, "elements": GROWTH}
    flowyard.save(native.from_data(data | {"connections": [{"from": "Gain", "to": "Heap"}]}), tmp_path / "m.flowyard")
    assert main(["run", str(tmp_path / "m.flowyard"), "--csv", str(tmp_path / "out.csv")]) == 0
    assert read(tmp_path / "out.csv") == (["time", "Heap", "Gain"], [[0, 1, 1], [2, 4, 4], [4, 16, 16]])


def test_a_mixed_model_has_both_kinds_of_row():
    data = SILO | {"run": {"stop": 10, "dt": 5}, "elements": SILO["elements"] + GROWTH}
    results = simulate(data | {"connections": [*SILO["connections"], {"from": "Gain", "to": "Heap"}]}).run()
    frame = pytest.importorskip("pandas") and results.to_pandas()
    assert frame.index.tolist() == [0, 4, 5, 6, 10]
    assert frame["Heap"].tolist() == [1, 1, 6, 6, 36]
    assert frame["Silo.level"].tolist() == [4, 8, 9, 10, 10]
    assert listed(results["Heap.inflow"]) == ([0, 5, 10], [1, 6, 36])


def test_what_was_removed_keeps_its_column():
    simulation = simulate(SILO)
    simulation.run_until(1)
    simulation.remove("Out")
    headings, rows = simulation.run().table()
    assert [row[headings.index("Silo>Out.rate")] for row in rows] == [1, 0, 0, 0]


def test_mistakes_are_named():
    with pytest.raises(flowyard.ModelError, match="record=False"):
        simulate(SILO, record=False).run().to_csv("never.csv")
    with pytest.raises(flowyard.ModelError, match="Did you mean 'level'"):
        simulate(SILO).run()["Silo.levle"]


def test_events_and_states_do_not_depend_on_where_the_log_is_cut():
    data = network(5, size=6, failures=True) | {"run": {"stop": 60}}
    in_one, in_many = simulate(data), simulate(data)
    in_many.plant.log.chunk_rows, in_many.plant.log.exact_chunks = in_many.plant.log.length + 1, 10**6
    whole, cut = in_one.run().trace, in_many.run().trace
    assert len(list(cut.blocks())) > 10
    columns = ["row", "time", "kind", "value"]
    assert cut.events()[columns].tolist() == whole.events()[columns].tolist()
    for one, other in zip(in_one.model.elements, in_many.model.elements, strict=True):
        assert cut.events(40, [other.uid])[columns].tolist() == whole.events(40, [one.uid])[columns].tolist()
        assert cut.states(other.uid).times.tolist() == whole.states(one.uid).times.tolist()
