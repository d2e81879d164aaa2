"""A long trace is condensed to save memory. A run always goes the same way, so repeating it gives every row back."""

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowyard.model.document.model import Model
from flowyard.model.errors import ModelError

if TYPE_CHECKING:
    from flowyard.model.simulation import Simulation

MOST_SETTINGS = 100_000
MOST_ROWS = 100_000_000  # of the log: 2.4 GB


@dataclass(frozen=True, eq=False, repr=False)
class Course:
    """What has been done to a run: its latest `set`, with those before. Going back in time needs it immutable."""

    model: Model  # as it began
    before: "Course | None" = None
    count: int = 0
    elapsed: float = 0.0
    was_settled: bool = True
    target: str = ""
    value: object = None

    def then(self, elapsed: float, was_settled: bool, target: str, value: object) -> "Course | None":
        if self.count == MOST_SETTINGS:
            return None
        return Course(self.model, self, self.count + 1, elapsed, was_settled, target, copy(value))


def uncondensed(run: "Simulation") -> "Simulation":
    """The run itself, or a repeat of it, with every row of its trace."""
    log, course = run.plant.log, run.course
    if log is None or not log.first:
        return run
    if course is not None and log.position <= MOST_ROWS:
        repeat, settings = type(run)(course.model, run.seed, rank=False, condense=False), []
        while course.before is not None:
            settings.append(course)
            course = course.before
        for setting in reversed(settings):
            if setting.was_settled or setting.elapsed > repeat.plant.clock.now:
                _go_to(repeat, setting.elapsed)
            repeat.set(setting.target, setting.value)
        _go_to(repeat, run.plant.clock.now)
        if repeat.plant.log is not None and repeat.plant.log.position == log.position:
            return repeat
    raise ModelError(
        "This run is so long that its early events have been condensed, and it cannot be repeated to get them back. "
        "Make the Simulation with condense=False to keep them all."
    )


def _go_to(repeat: "Simulation", elapsed: float) -> None:
    while not repeat.plant.advance(elapsed, 10_000):
        pass
