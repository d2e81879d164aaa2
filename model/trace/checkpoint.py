"""Copies of a run's whole state, which can be put back into the same objects.

No element is known here: attributes and containers are followed from the simulation, a class and an attribute at a
time, so that the loops run in C. What is kept is flat, so that the garbage collector has little to visit.
"""

import struct
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, compress, filterfalse, islice, repeat
from operator import attrgetter, is_not, setitem
from typing import Any, NamedTuple

from librt.vecs import vec

from flowyard.model.dynamics.table import Table
from flowyard.model.engine.clock import Timer
from flowyard.model.engine.mix import Mix
from flowyard.model.engine.rates.solver import Memory
from flowyard.model.engine.reasons.precedents import Precedents
from flowyard.model.engine.recording.log import Log

RUNNING_PACKAGES = ("flowyard.model.engine.", "flowyard.model.equations.", "flowyard.model.dynamics.")
NO_STATE = (Log, Table, Memory, Precedents, Mix)  # outputs, caches, and what never changes
REFILLS: dict[type, Any] = {list: list.extend, deque: deque.extend, dict: dict.update, set: set.update}
FLOATS = type(vec[float]())
MOST_GROWTH = 1.3  # of the objects known and of their batches, before those that have gone are weeded out
WORD = 8
Values = Sequence[Any]


class Checkpoint(NamedTuple):
    steps: Sequence[Callable[[], None]]  # each puts a part of the state back
    size: int  # in bytes, as if it shared nothing with other checkpoints

    def restore(self) -> None:
        for step in self.steps:
            step()


class Copier:
    """Makes the checkpoints of one run. It remembers the objects that it has met, and follows only what has changed."""

    def __init__(self, root: object) -> None:
        self._root = root
        self._copies: list[Callable[[], None]] = []  # each copies a part of a batch of objects
        self._known: dict[int, object] = {}  # by id
        self._found: dict[type, dict[int, Any]] = defaultdict(dict)
        self._latest: dict[object, Values] = {}  # what was last read from each place
        self._most_known = self._most_copies = 0.0
        self._steps: list[Callable[[], None]] = []
        self._size = 0

    def checkpoint(self) -> Checkpoint:
        self._steps, self._size = [], 0
        is_afresh = len(self._known) >= self._most_known or len(self._copies) >= self._most_copies
        if is_afresh:
            self._copies, self._known, self._latest = [], {}, {}
            self._find([vars(self._root)])
        for copy in self._copies:
            copy()
        while self._found:
            kind = next(iter(self._found))  # the oldest, so that a class is met in few, large batches
            found = self._found.pop(kind)
            if fresh := list(map(found.__getitem__, filterfalse(self._known.__contains__, found))):
                self._known.update(found)
                for copy in self._copies_of(kind, fresh):
                    self._copies.append(copy)
                    copy()
        if is_afresh:
            self._most_known, self._most_copies = MOST_GROWTH * len(self._known), MOST_GROWTH * len(self._copies)
        return Checkpoint(self._steps, self._size + WORD * len(self._known))

    def _copies_of(self, kind: type, objects: Values) -> Iterator[Callable[[], None]]:
        """What cannot change is only looked into, once."""
        if issubclass(kind, tuple | frozenset):
            self._find(list(chain.from_iterable(objects)))
        elif base := next((base for base in REFILLS if issubclass(kind, base)), None):
            yield partial(self._copy_contents, base, objects)
        elif issubclass(kind, vec):
            yield partial(self._copy_vectors, objects)
        else:
            if hasattr(objects[0], "__dict__"):
                self._find(list(map(vars, objects)))
            for name in getattr(kind, "__mypyc_attrs__", ()):
                if name.startswith("__"):
                    continue
                if _is_final(objects[0], name):
                    self._find(_column(objects, name)[1])
                else:
                    yield partial(self._copy_attribute, objects, name)

    def _copy_attribute(self, objects: Values, name: str) -> None:
        owners, values = _column(objects, name)
        kinds = set(map(type, values)) if values and type(values[0]) in (float, FLOATS) else None
        if kinds == {float}:
            values = _packed(values)
        elif kinds == {FLOATS}:  # each reading wraps them anew, so they cannot be known by their ids
            self._copy_vectors(values)
            self._size += 4 * WORD * len(values)
        else:
            values = self._followed((id(objects), name), values)
        self._keep(len(values), _set_attribute, owners, name, values)

    def _copy_contents(self, base: type, containers: Values) -> None:
        views = [containers, map(dict.values, containers)] if base is dict else [containers]
        items = [self._followed((id(containers), k), tuple(chain.from_iterable(view))) for k, view in enumerate(views)]
        lengths = tuple(map(len, containers))
        self._keep(len(lengths) + 2 * sum(map(len, items)), _refill, base, containers, lengths, items)

    def _copy_vectors(self, vectors: Values) -> None:
        items: Values = tuple(chain.from_iterable(vectors))
        items = _packed(items) if type(vectors[0]) is FLOATS else self._followed(id(vectors), items)
        self._keep(len(items), _overwrite, vectors, items)

    def _keep(self, words: int, restore: Callable[..., None], *arguments: object) -> None:
        self._steps.append(partial(restore, *arguments))
        self._size += WORD * (words + 32)

    def _followed(self, place: object, values: Values) -> Values:
        """Looks into the values that are new in a place. If none is, gives the earlier ones, so as to share them."""
        before = self._latest.get(place, ())
        if len(values) == len(before) and not any(map(is_not, values, before)):
            return before
        self._find([*compress(values, map(is_not, values, before)), *values[len(before) :]])
        self._latest[place] = values
        return values

    def _find(self, values: Values) -> None:
        """Notes those that may hold state."""
        kinds = set(map(type, values))
        wanted = set(filter(_holds_state, kinds))
        if len(wanted) == len(kinds) == 1:
            self._found[wanted.pop()].update(zip(map(id, values), values, strict=True))
        elif wanted:
            for value in compress(values, map(wanted.__contains__, map(type, values))):
                self._found[type(value)][id(value)] = value


@cache
def _holds_state(kind: type) -> bool:
    if kind.__module__.startswith(RUNNING_PACKAGES):
        return kind not in NO_STATE
    return issubclass(kind, (tuple, frozenset, vec, Timer, *REFILLS))


def _is_final(owner: object, name: str) -> bool:
    if not hasattr(owner, name):
        return False
    value = getattr(owner, name)
    try:  # a vec would leak, so in its place comes what only a setter would refuse for its type
        setattr(owner, name, NotImplemented if isinstance(value, vec) else value)
    except (AttributeError, TypeError) as error:
        return isinstance(error, AttributeError)
    return False


def _column(objects: Values, name: str) -> tuple[Values, Values]:
    """The objects in which an attribute is set, and its values."""
    try:
        return objects, tuple(map(attrgetter(name), objects))
    except AttributeError:
        return _column([each for each in objects if hasattr(each, name)], name)


def _packed(numbers: Values) -> Values:
    """Far smaller than float objects. `struct` reads them several times faster than `array` does."""
    return array("d", struct.pack(f"{len(numbers)}d", *numbers))


def _set_attribute(objects: Values, name: str, values: Values) -> None:
    if values and isinstance(values[0], vec):  # mypyc's setter would never let go of it
        for owner, vector in zip(objects, values, strict=True):
            owner.put_back(vector)
    else:
        _exhaust(map(setattr, objects, repeat(name), values))


def _refill(base: Any, containers: Values, lengths: Values, items: Sequence[Values]) -> None:
    contents = zip(*items, strict=True) if base is dict else iter(items[0])
    _exhaust(map(base.clear, containers))
    _exhaust(map(REFILLS[base], containers, map(islice, repeat(contents), lengths)))


def _overwrite(vectors: Values, items: Values) -> None:
    lengths = list(map(len, vectors))
    owners, places = chain.from_iterable(map(repeat, vectors, lengths)), chain.from_iterable(map(range, lengths))
    _exhaust(map(setitem, owners, places, items))


def _exhaust(calls: Iterator[Any]) -> None:
    deque(calls, maxlen=0)
