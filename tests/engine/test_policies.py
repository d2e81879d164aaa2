import random

import pytest

from support.networks import network, simulate


def outcome(simulation):
    simulation.run()
    totals = [connection["total"] for connection in simulation.snapshot()["connections"]]
    shares = {(sink, row.name): row.share for sink, rows in simulation.bottlenecks().items() for row in rows}
    return totals, {key: share for key, share in shares.items() if share > 1e-9}


@pytest.mark.parametrize("seed", range(20))
def test_switching_a_policy_in_place_gives_what_wiring_anew_does(seed):
    data, chance = network(seed, 6, loops=False, belts=False), random.Random(seed)
    times = []
    for element in data["elements"]:
        if "policy" in element:
            others = ["priority", "share", element["policy"]]
            for time in (chance.uniform(0, 30) for _ in range(3)):
                data["rules"].append(
                    {"when": {"time": time}, "set": {f"{element['name']}.policy": chance.choice(others)}}
                )
                times.append(time)
    in_place, anew = simulate(data), simulate(data)
    for time in sorted(times):
        anew.run_until(time)
        anew.plant.open_instant()
        anew.plant.is_unwired = True
    for ours, theirs in zip(outcome(in_place), outcome(anew), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-7)
