"""A run always goes the same way, so repeating it gives what it has not kept: condensed rows, or the ranking."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowyard.model.document.model import Model
from flowyard.model.engine.clock import SAME_INSTANT
from flowyard.model.engine.plant import Plant
from flowyard.model.engine.reasons.ranking import Ranking
from flowyard.model.errors import ModelError

if TYPE_CHECKING:
    from flowyard.model.simulation import Simulation

Change = Callable[["Simulation"], object]
MOST_WEIGHT = 100_000  # a setting counts as 1, and an edited model as its parts
MOST_ROWS = 100_000_000  # of the log: 2.4 GB


@dataclass(frozen=True, eq=False, repr=False)
class Course:
    """What has been done to a run: its latest change, with those before. Going back in time needs it immutable."""

    model: Model  # as it began
    before: "Course | None" = None
    weight: int = 0
    elapsed: float = 0.0
    was_settled: bool = True
    change: Change | None = None

    def then(self, plant: Plant, change: Change, weight: int) -> "Course | None":
        if self.weight + weight > MOST_WEIGHT:
            return None
        return Course(self.model, self, self.weight + weight, plant.clock.now, not plant.is_open, change)


def is_in_mid_instant(plant: Plant) -> bool:
    """Whether more is due at this time. A repeat would handle that before a change that is made now."""
    return not plant.is_open and plant.clock.next_due() <= plant.clock.now * (1.0 + SAME_INSTANT)


def uncondensed(run: "Simulation") -> "Simulation":
    """The run itself, or a repeat of it, with every row of its trace."""
    log = run.plant.log
    if log is None or not log.first:
        return run
    if run.course is not None and log.position <= MOST_ROWS:
        repeat = _repeated(run, rank=False, condense=False)
        if repeat.plant.log is not None and repeat.plant.log.position == log.position:
            return repeat
    raise ModelError(
        "This run is so long that its early events have been condensed, and it cannot be repeated to get them back. "
        "Make the Simulation with condense=False to keep them all."
    )


def ranking_so_far(run: "Simulation") -> Ranking:
    """It goes on with the run from here."""
    earlier = _repeated(run, record=False, rank=True).ranking if run.plant.clock.now > 0.0 else None
    return Ranking(run.plant, earlier)


def _repeated(run: "Simulation", **options: bool) -> "Simulation":
    course, steps = run.course, []
    assert course is not None
    while course.before is not None:
        steps.append(course)
        course = course.before
    repeat = type(run)(course.model, run.seed, **options)
    for step in reversed(steps):
        _go_to(repeat.plant, step.elapsed, step.was_settled)
        assert step.change is not None
        with suppress(Exception):  # what was refused then is refused again
            step.change(repeat)
    _go_to(repeat.plant, run.plant.clock.now, not run.plant.is_open)
    return repeat


def _go_to(plant: Plant, elapsed: float, settles: bool) -> None:
    if plant.is_open and not settles and plant.clock.now >= elapsed:
        return
    try:
        while not plant.advance(elapsed, 10_000):
            pass
    except ModelError:
        if plant.clock.now < elapsed:  # else the run met the same fault, and was mended
            raise
