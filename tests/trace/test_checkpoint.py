import gc
import sys
import weakref
from itertools import pairwise
from types import SimpleNamespace

import pytest

import flowyard
from flowyard import Simulation
from flowyard.gui.files.examples import examples
from flowyard.model.trace.checkpoint import Copier
from support.declared import EVERY_FEATURE


def test_what_takes_the_place_of_an_equal_object_is_followed():
    state = SimpleNamespace(queues=[[1], *([] for _ in range(50))])
    copier = Copier(state)
    first, old = copier.checkpoint(), state.queues[0]
    new = state.queues[0] = [1]
    second = copier.checkpoint()
    old.append(2)
    new.append(3)
    first.restore()
    assert state.queues[0] is old
    assert old == [1]
    second.restore()
    assert state.queues[0] is new
    assert new == [1]


def test_a_copier_lets_go_of_what_has_left_the_run():
    state = SimpleNamespace(passing={0})
    copier, first = Copier(state), weakref.ref(state.passing)
    sizes = []
    for number in range(50):
        sizes.append(copier.checkpoint().size)
        state.passing = {number}
    assert first() is None
    assert max(sizes) < 3 * sizes[0]


@pytest.mark.parametrize("path", [*examples(), EVERY_FEATURE], ids=lambda path: path.stem)
def test_a_run_that_has_been_read_and_has_gone_back_leaves_nothing_behind(path):
    model, runs = flowyard.load(path), 8

    def blocks_after_runs():
        for _ in range(runs):
            simulation = Simulation(model)
            copier = Copier(simulation)
            first = copier.checkpoint()
            simulation.run_until(model.run.start + (model.run.stop - model.run.start) / 10)
            second = copier.checkpoint()
            for read in (Simulation.snapshot, Simulation.summary, Simulation.mass_balance, Simulation.frame):
                read(simulation)
            first.restore()
            second.restore()
        del simulation, copier, first, second
        gc.collect()
        sys._clear_type_cache()
        return sys.getallocatedblocks()

    counts = [blocks_after_runs() for _ in range(4)]
    # A leak shows in every round. The process's other threads do not.
    assert min(after - before for before, after in pairwise(counts)) < runs
