"""The examples with equations give the answers that their notes promise."""

from importlib.resources import files

import pytest

import flowyard


def finished(title, **changes):
    sim = flowyard.Simulation(flowyard.load(files("flowyard.resources") / "examples" / f"{title}.flowyard"))
    for name, value in changes.items():
        sim.set(f"{name.replace('_', ' ')}.value", value)
    sim.run()
    return sim


def course(sim, name):
    return sim.run()[f"{name}.value"].values


def test_rabbits_level_off():
    assert finished("Rabbits").value("Rabbit Population.value") == pytest.approx(875, abs=1)


def test_the_lake_lasts_unless_the_town_draws_more():
    assert min(course(finished("Seasonal rain"), "Lake")) > 0
    assert min(course(finished("Seasonal rain", Daily_demand=14), "Lake")) == 0


def test_the_pipe_loses_a_tenth_of_what_levels_the_basins():
    assert finished("Lossy pipe").value("Water lost.value") == pytest.approx(100 / 1.9, rel=0.02)


def test_old_and_new_loads_leave_the_dryer_together_for_a_while():
    dry = course(finished("Leaking conveyor"), "Dry grain")
    assert (max(dry), dry[-1]) == pytest.approx((2 * 30 * 0.88, 30 * 0.88))


def test_the_controller_needs_its_integral_part():
    assert finished("Level control").value("Tank.level") == pytest.approx(60, abs=0.1)
    assert finished("Level control", Integral_gain=0).value("Tank.level") == pytest.approx(40, abs=0.1)
