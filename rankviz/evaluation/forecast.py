"""How long the rest of a run will take."""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rankviz.evaluation.results import Cell


@dataclass(frozen=True)
class TimeLeft:
    seconds: float
    at_least: bool  # some method has not been timed yet


class Forecast:
    """Each method is timed apart: one takes milliseconds and another hours."""

    def __init__(self, cells: Iterable[Cell], clock: Callable[[], float] = time.monotonic) -> None:
        self._waiting = Counter(cell.method for cell in cells)
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._usual: dict[str, float] = {}
        self._clock, self._last_finish = clock, clock()

    def finished(self, cell: Cell) -> None:
        """Takes the time since the last result, which on a cluster is already shared among the workers."""
        now, seconds = self._clock(), self._seconds[cell.method]
        seconds.append(now - self._last_finish)
        self._usual[cell.method], self._last_finish = statistics.fmean(seconds), now
        self._waiting[cell.method] -= 1

    def left(self, running: Cell | None = None, step_seconds: float | None = None) -> TimeLeft:
        """`step_seconds` is what the running cell's own progress says is left."""
        waiting = +self._waiting
        seconds = sum(count * self._usual.get(method, 0) for method, count in waiting.items())
        if running and waiting[running.method]:
            usual, spent = self._usual.get(running.method, 0), self._clock() - self._last_finish
            seconds += max(usual - spent, step_seconds or 0) - usual
        return TimeLeft(seconds, any(method not in self._usual for method in waiting))
