import weakref
from types import SimpleNamespace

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
