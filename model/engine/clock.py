"""The clock, and the timers that wait on it."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

NEVER: Final = float("inf")
SAME_INSTANT: Final = 1e-13  # times that differ by this part are apart only through rounding


class Timer:
    def __init__(self) -> None:
        self.due = NEVER
        self.place: i64 = -1  # in the clock's heap

    def fire(self) -> None:
        raise NotImplementedError


@final
class Clock:
    """`now` counts from the start of the run, so that a late start costs no precision."""

    def __init__(self, start: float) -> None:
        self.start = start
        self.now = 0.0
        self.heap: list[Timer] = []  # with four children to a parent, so that fewer timers move
        self.dues = vec[float]()  # of the timers in the heap, side by side so that comparing them stays in the cache

    def put_back(self, vector: Any) -> None:
        self.dues = vector

    def next_due(self) -> float:
        return self.dues[0] if self.heap else NEVER

    def schedule(self, timer: Timer, due: float) -> None:
        """Sets, moves or, with NEVER, cancels a timer."""
        if due == timer.due:
            return
        timer.due = due
        place = timer.place
        if due == NEVER:
            self._remove(timer)
        elif place >= 0:
            self._settle(timer, place)
        else:
            place = len(self.heap)
            self.heap.append(timer)
            if place == len(self.dues):
                self.dues = append(self.dues, due)
            self._settle(timer, place)

    def fire_due(self) -> None:
        """Fires every timer of the present instant, those set meanwhile too."""
        last = self.now + self.now * SAME_INSTANT
        while self.next_due() <= last:
            timer = self.heap[0]
            timer.due = NEVER
            self._remove(timer)
            timer.fire()

    def _remove(self, timer: Timer) -> None:
        place = timer.place
        timer.place = -1
        last = self.heap.pop()
        if last is not timer:
            self._settle(last, place)

    def _settle(self, timer: Timer, place: i64) -> None:
        """Puts a timer into a free place, and moves it up or down to where it belongs."""
        dues, due, size = self.dues, timer.due, i64(len(self.heap))
        while place > 0 and dues[(place - 1) >> 2] > due:
            place = self._pull((place - 1) >> 2, place)
        while (first := 4 * place + 1) < size:
            below = first
            for other in range(first + 1, min(first + 4, size)):
                if dues[other] < dues[below]:
                    below = other
            if dues[below] >= due:
                break
            place = self._pull(below, place)
        self.heap[place], dues[place], timer.place = timer, due, place

    def _pull(self, place: i64, free: i64) -> i64:
        timer = self.heap[place]
        self.heap[free], self.dues[free], timer.place = timer, self.dues[place], free
        return place
