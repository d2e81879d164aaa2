"""Timing, on a machine that may have other work to do."""

import gc
import json
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import NamedTuple, Protocol

from benchmarks.workloads import Data
from flowyard import Simulation
from flowyard.model.files import native

WARM_UP = 100.0  # of the model's time: every machine starts up, and every buffer half full


class Runner(Protocol):
    @property
    def events(self) -> int: ...

    def run_until(self, time: float) -> object: ...


class Pace(NamedTuple):
    """Per CPU second."""

    time: float
    events: float


class Bench(NamedTuple):
    """A quick bench only shows that the benchmarks work: its sizes are tiny, and its figures mean nothing."""

    folder: Path
    is_quick: bool

    def size(self, full: int) -> int:
        return max(3, full // 500) if self.is_quick else full

    def seconds(self, full: float) -> float:
        return full / 100 if self.is_quick else full

    def repeats(self, full: int = 3) -> range:
        return range(1 if self.is_quick else full)

    def file(self, data: Data) -> Path:
        path = self.folder / f"model{len(list(self.folder.iterdir()))}.flowyard"
        path.write_text(json.dumps(data), "utf-8")
        return path

    def best(self, work: Callable[[], object], repeats: int = 3) -> float:
        return min(cpu_seconds(work) for _ in self.repeats(repeats))

    def paces(self, *runners: Runner, warm_up: float = WARM_UP) -> list[Pace]:
        """The best stretch of each. They take turns, so that a busy moment of the machine falls on all alike."""
        stretches = [_Stretches(runner, self.seconds(warm_up), self.seconds(0.15)) for runner in runners]
        rounds = [[each.run() for each in stretches] for _ in self.repeats(4)]
        return [max(paces) for paces in zip(*rounds, strict=True)]


def started(
    workload: Callable[[int, float], Data], size: int, record: bool = False, rank: bool | None = None
) -> Simulation:
    return Simulation(native.from_data(workload(size, 1e12)), record=record, rank=rank)


def cpu_seconds(work: Callable[[], object]) -> float:
    gc.collect()
    began = process_time()
    _kept = work()  # freeing it is not part of the work
    return max(process_time() - began, 1e-9)


class _Stretches:
    def __init__(self, runner: Runner, warm_up: float, least_seconds: float) -> None:
        runner.run_until(warm_up)
        self._runner, self._least_seconds, self._now, self._length = runner, least_seconds, warm_up, 2.0

    def run(self) -> Pace:
        while True:
            events, began = self._runner.events, process_time()
            self._now += self._length
            self._runner.run_until(self._now)
            spent = process_time() - began
            if spent >= self._least_seconds:
                return Pace(self._length / spent, (self._runner.events - events) / spent)
            self._length *= min(8.0, 1.3 * self._least_seconds / max(spent, 1e-9))
