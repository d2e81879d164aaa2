import gc
import sys
import weakref
from types import SimpleNamespace

import flowyard
from flowyard.gui.files.examples import examples
from flowyard.model.trace.checkpoint import Copier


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


def test_a_run_that_has_gone_back_leaves_nothing_behind():
    model = flowyard.load(next(path for path in examples() if path.stem == "Leaking conveyor"))

    def blocks_after_runs():
        for _ in range(20):
            simulation = flowyard.Simulation(model)
            checkpoint = Copier(simulation).checkpoint()
            simulation.run_until(5)
            checkpoint.restore()
        del simulation, checkpoint
        gc.collect()
        return sys.getallocatedblocks()

    first = blocks_after_runs()
    assert blocks_after_runs() - first < 400
