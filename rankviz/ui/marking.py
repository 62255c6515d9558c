"""The open album's marks as the page follows them, and the steps that can be taken back."""

import secrets
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankviz.album.catalog import Catalog, file_key
from rankviz.album.marks import Marks
from rankviz.errors import RankvizError
from rankviz.ui.narrowing import Narrowing
from rankviz.ui.records import Order

_STEPS_KEPT = 1000
_CHANGES_LISTED = 100


@dataclass(frozen=True)
class _Step:
    path: str  # of the photo to go back to
    axis_step: int  # the axis's step at the time, which tells whether a mark or an edit came last
    before: list[tuple[str, bytes | None, int]]  # path, content and mark


class Marking:
    def __init__(self, marks: Marks) -> None:
        self._marks = marks
        self._steps: deque[_Step] = deque(maxlen=_STEPS_KEPT)
        self._read_for: object = None
        self._catalog: Catalog | None = None
        self._values = np.zeros(0, np.int8)
        self._version = ""
        self._change: dict[str, Any] | None = None

    def set(self, catalog: Catalog, photos: list[int], value: int, axis_step: int) -> None:
        """One step, however many photos."""
        marks = self._marks.of(catalog)
        before = [(catalog.paths[photo], catalog.contents[photo], int(marks[photo])) for photo in photos]
        self._marks.set(catalog, dict.fromkeys(photos, value))
        self._steps.append(_Step(catalog.paths[photos[0]], axis_step, before))

    def undo(self, catalog: Catalog) -> None:
        if not self._steps:
            raise RankvizError("There is no mark to undo.")
        found = {_find(catalog, path, content): mark for path, content, mark in self._steps[-1].before}
        self._marks.set(catalog, {photo: mark for photo, mark in found.items() if photo is not None})
        self._steps.pop()

    def describe(self, order: Order | None, narrowing: Narrowing) -> dict[str, Any]:
        """Small for any album. A page that cannot catch up from `change` asks for `listed`."""
        if order is None:
            return {"version": "", "change": None, "undo": None}
        self._read(order, narrowing)
        last = self._steps[-1] if self._steps else None
        undo = last and {"file": file_key(last.path), "axis_step": last.axis_step}
        return {"version": self._version, "change": self._change, "undo": undo}

    def listed(self, order: Order, narrowing: Narrowing) -> dict[str, Any]:
        self._read(order, narrowing)
        return {"version": self._version, "marks": self._by_file(order, np.flatnonzero(self._values))}

    def _read(self, order: Order, narrowing: Narrowing) -> None:
        """Compares with what was read last, so it does not matter which tab or process wrote."""
        catalog = order.ranking.catalog
        if (now := (catalog, order.revision, self._marks.changes)) == self._read_for:
            return
        before, self._values, self._read_for = self._values, self._marks.of(catalog), now
        self._change, change = None, self._change
        if catalog is self._catalog:
            if not len(changed := np.flatnonzero(before != self._values)):
                self._change = change
                return
            narrowing.note_marks()
            if len(changed) <= _CHANGES_LISTED:
                self._change = {"since": self._version, "marks": self._by_file(order, changed)}
        self._catalog, self._version = catalog, secrets.token_hex(6)

    def _by_file(self, order: Order, photos: np.ndarray) -> dict[str, int]:
        paths = order.ranking.catalog.paths
        return {file_key(paths[photo]): int(self._values[photo]) for photo in photos.tolist()}


def _find(catalog: Catalog, path: str, content: bytes | None) -> int | None:
    """The file may have been renamed or edited since, and another may have taken its name."""
    named = catalog.photo_keyed.get(file_key(path))
    if content is None or (named is not None and catalog.contents[named] == content):
        return named
    moved = catalog.photo_with(content)
    return named if moved is None else moved
