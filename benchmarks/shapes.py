"""Networks that are harder than a line."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import TimeoutError, get_context
from time import process_time

from benchmarks import workloads
from benchmarks.measuring import Bench, started
from benchmarks.report import Growth, Row
from flowyard import Simulation

PATIENCE = 20  # seconds
SHAPES = (  # a smaller knot has so few states that most of its answers are remembered, which would skew the power
    ("A mesh of rejoining branches", workloads.mesh, "columns of 4", (40, 400)),
    ("One big recycle", workloads.recycle, "stages of 3", (40, 400)),
    ("A main that is short of supply", workloads.water_main, "sinks", (200, 2000)),
    ("A blend", workloads.blend, "materials", (5, 50)),
    ("A long belt", workloads.long_belt, "portions", (1000, 10_000)),
)


def _event(bench: Bench, simulation: Simulation) -> float:
    """The mean, since the events of a knot differ widely in cost."""
    before, began, batch = simulation.events, process_time(), 1
    while (spent := process_time() - began) < bench.seconds(1.5) or simulation.events == before:
        simulation.advance(simulation.time + 10_000, batch := batch + 1)
    return spent / (simulation.events - before)


def _why(bench: Bench, simulation: Simulation) -> float:
    return bench.best(lambda: str(simulation.explain(simulation.model.connections[-1])), repeats=1)


def _snapshot(bench: Bench, simulation: Simulation) -> float:
    return bench.best(simulation.snapshot, repeats=1)


TRACED, RANKED = "an event, traced", "an event, traced and ranked"
WORKS = {"an event": _event, TRACED: _event, RANKED: _event, "why this rate?": _why, "`snapshot`": _snapshot}


def shapes(bench: Bench) -> Iterator[Row]:
    for name, workload, counted, full_sizes in SHAPES:
        sizes = [bench.size(size) for size in full_sizes]
        for work in WORKS:
            timings = [partial(_timed, bench, work, workload, size) for size in sizes]
            seconds = [timing() if bench.is_quick else _unless_too_long(timing) for timing in timings]
            yield Growth(f"{name}: {work}", counted, sizes, seconds)


def _timed(bench: Bench, work: str, workload: Callable[[int, float], workloads.Data], size: int) -> float:
    simulation = started(workload, size, record=work in (TRACED, RANKED), rank=work == RANKED)
    simulation.advance(10_000, 10)  # by when some machines are down
    if workload is workloads.long_belt:
        simulation.run_until(simulation.time + size)  # which loads it
    return WORKS[work](bench, simulation)


def _unless_too_long(timing: Callable[[], float]) -> float:
    """Compiled code cannot be interrupted, but a process can be ended."""
    with get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(timing).get(PATIENCE)
        except TimeoutError:
            return math.inf
