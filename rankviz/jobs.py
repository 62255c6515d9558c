"""Long work: its progress, stopping it, and where it runs."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from rankviz.errors import EXPECTED, explain

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cancelled(Exception):
    """Raised inside long work once someone has asked it to stop."""


@dataclass(frozen=True)
class Status:
    stage: str
    done: float
    total: float
    unit: str
    rate: float | None
    seconds_left: float | None


class Progress:
    """Written by the work, read by whoever watches it, from any thread.

    Args:
        on_change: Called with a `Status` whenever the work advances.

    >>> album.index(Progress(lambda status: print(status.stage, status.done, status.total)))
    """

    def __init__(self, on_change: Callable[[Status], None] | None = None) -> None:
        self._on_change = on_change
        self._stop = threading.Event()
        self._stage, self._unit = "Starting", ""
        self._done = self._total = 0.0
        self._first: tuple[float, float] | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Progress, ()  # on another machine, nobody is watching

    def begin(self, stage: str, total: float = 0, unit: str = "", done: float = 0) -> None:
        self._stage, self._total, self._unit, self._done, self._first = stage, total, unit, done, None
        self._changed()

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        # The rate counts from the first result, so that loading a model does not skew the time left.
        self._first = self._first or (time.monotonic(), self._done)
        self._changed()

    def cancel(self) -> None:
        """The work raises `Cancelled` soon after, and keeps what it has finished."""
        self._stop.set()

    def check(self) -> None:
        if self._stop.is_set():
            raise Cancelled

    def quiet(self) -> "Progress":
        """For a step of larger work: it stops with this one, and reports nothing."""
        step = Progress()
        step._stop = self._stop
        return step

    @property
    def status(self) -> Status:
        rate = None
        if (first := self._first) and self._done > first[1] and (elapsed := time.monotonic() - first[0]) > 1:
            rate = (self._done - first[1]) / elapsed
        left = max(self._total - self._done, 0) / rate if rate and self._total else None
        return Status(self._stage, self._done, self._total, self._unit, rate, left)

    def _changed(self) -> None:
        if self._on_change:
            self._on_change(self.status)
        self.check()


class Job:
    """Work on a background thread. A failure becomes `error`, worded for the user."""

    def __init__(self, work: Callable[[Progress], object]) -> None:
        self.progress = Progress()
        self.error: str | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self.progress)
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, EXPECTED):
                logging.getLogger(__name__).exception("A background job failed")
            self.error = explain(error)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_threads(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    on_interrupt: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Results as they finish. Few items are in flight, so memory does not grow with their number."""
    waiting = iter(items)
    running: set[Future[Result]] = set()
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            running |= {pool.submit(work, item) for item in islice(waiting, 2 * threads - len(running))}
            if not running:
                return
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()
    except KeyboardInterrupt:
        on_interrupt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
