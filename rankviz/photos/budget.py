"""Bound the memory of threads that decode large photos at the same time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class PixelBudget:
    def __init__(self, total: int, negligible: int) -> None:
        self._total, self._free, self._negligible = total, total, negligible
        self._freed = threading.Condition()
        self._queue = threading.Lock()  # held while waiting, so that smaller photos cannot starve a huge one

    @contextmanager
    def holding(self, pixels: int) -> Iterator[None]:
        """Waits for room. A photo larger than the whole budget runs alone."""
        if pixels <= self._negligible:
            yield
            return
        share = min(pixels, self._total)
        with self._queue, self._freed:
            self._freed.wait_for(lambda: self._free >= share)
            self._free -= share
        try:
            yield
        finally:
            with self._freed:
                self._free += share
                self._freed.notify()
