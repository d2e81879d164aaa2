"""A table has every event, even after the trace has been condensed."""

from types import MappingProxyType

import pytest

from flowyard import Failure, Model, ModelError, Run, Simulation, Sink, Source, Tank, Valve, Variable, chain
from flowyard.model.engine.recording import log
from flowyard.model.results import repeating

MILL = Valve("Mill", max_rate="9 + Boost", failures=[Failure(up="exponential(5)", down=1)])
LINE = [Source("Pit", max_rate=8), Tank("Silo", capacity=20), MILL, Sink("Port")]
MODEL = Model(run=Run(start=0.1, stop=600), elements=[*LINE, Variable("Boost")], connections=chain(*LINE))


def short_of_memory():
    sim = Simulation(MODEL, seed=3)
    sim.plant.log.chunk_rows, sim.plant.log.exact_chunks = 100, 2
    return sim


def set_and_read(sim):
    sim.set("Silo.capacity", 30)
    sim.run_until(100.3)
    sim.set("Boost.value", "uniform(0, 2)")
    sim.set("Pit.mix", MappingProxyType({"sand": 1}))
    sim.set("Pit.mix", mix := {"ore": 1})
    mix["coal"] = -1
    sim.value("Silo.level")
    sim.set("Pit.max_rate", 7)
    sim.restart_statistics()


def set_by_handlers(sim):
    sim.run_until(50)
    sim.on.full("Silo", lambda _: sim.set("Pit.max_rate", 4))
    sim.on.falls_to("Silo", 5, lambda _: sim.set("Pit.max_rate", 12))
    sim.set("Silo.capacity", 25)
    sim.on.time(56, lambda _: sim.value("Port.total_in"), every=7)


def edit(sim):
    sim.run_until(50)
    sim.add_material("Silo", {"ore": 5})
    with pytest.raises(ModelError):
        sim.set("Silo.capacity", -1)
    sim.disconnect("Pit", "Silo")
    sim.run_until(60)
    sim.connect("Pit", "Silo")


@pytest.mark.parametrize("drive", [set_and_read, set_by_handlers, edit])
def test_a_condensed_run_is_repeated_with_its_changes(drive):
    short, whole = short_of_memory(), Simulation(MODEL, seed=3)
    for sim in (short, whole):
        drive(sim)
        sim.run()
    assert short.plant.log.first > 0
    found, wanted = (sim.run().table("Silo.level", "Mill>Port.rate") for sim in (short, whole))
    assert list(found.rows) == list(wanted.rows)


def test_one_that_cannot_be_repeated_is_refused_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(repeating, "MOST_WEIGHT", 3)
    sim = short_of_memory()
    sim.add(Sink("Spare"))
    with pytest.raises(ModelError, match="condense=False"):
        sim.run().to_csv(tmp_path / "trace.csv")
    assert not list(tmp_path.iterdir())


def test_a_run_can_keep_every_event():
    assert Simulation(MODEL, condense=False).plant.log.exact_chunks > log.EXACT_CHUNKS * 10**6
