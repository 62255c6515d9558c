"""The open album's marks as the page follows them, and the steps that can be taken back."""

import secrets
from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rankviz.errors import RankvizError
from rankviz.ranking.ordering import Stacks
from rankviz.store.catalog import Catalog, file_key, find_again
from rankviz.store.marks import Marks
from rankviz.ui.session.narrowing import Narrowing
from rankviz.ui.session.orders import Order

_STEPS_KEPT = 1000
_CHANGES_LISTED = 100

ByFile = dict[str, Literal[-1, 0, 1]]


@dataclass(frozen=True)
class MarkChange:
    since: str  # a version
    marks: ByFile


@dataclass(frozen=True)
class Step:
    before: list[tuple[str, bytes | None, int]]  # path, content and mark; first the photo to go back to
    spared: int  # kept frames that it left alone
    axis_step: int  # the axis's step at the time, which tells whether a mark or an edit came last


class Marking:
    def __init__(self, marks: Marks) -> None:
        self._marks = marks
        self._steps: deque[Step] = deque(maxlen=_STEPS_KEPT)
        self._read_for: object = None
        self._catalog: Catalog | None = None
        self._values = np.zeros(0, np.int8)
        self.version = ""
        self.change: MarkChange | None = None

    def set(self, catalog: Catalog, marks: dict[int, int], stacks: Stacks | None, axis_step: int) -> None:
        """One step, however many photos. With `stacks`, each photo stands for its whole stack."""
        now = self._marks.of(catalog)
        under = _frames_under(stacks, marks) if stacks else {}
        reached = marks | {photo: mark for photo, mark in under.items() if now[photo] <= 0}
        before = [(catalog.paths[photo], catalog.contents[photo], int(now[photo])) for photo in reached]
        self._marks.set(catalog, reached)
        self._steps.append(Step(before, len(marks) + len(under) - len(reached), axis_step))

    def undo(self, catalog: Catalog) -> None:
        if not self._steps:
            raise RankvizError("There is no mark to undo.")
        before = self._steps[-1].before
        found = {find_again(catalog, file_key(path), content): mark for path, content, mark in before}
        self._marks.set(catalog, {photo: mark for photo, mark in found.items() if photo is not None})
        self._steps.pop()

    @property
    def last_step(self) -> Step | None:
        return self._steps[-1] if self._steps else None

    def listed(self, order: Order) -> ByFile:
        return self._by_file(order, np.flatnonzero(self._values))

    def refresh(self, order: Order, narrowing: Narrowing) -> None:
        """Compares with what was read last, so it does not matter which tab or process wrote."""
        catalog = order.ranking.catalog
        if (now := (catalog, order.revision, self._marks.changes)) == self._read_for:
            return
        before, self._values, self._read_for = self._values, self._marks.of(catalog), now
        changed = np.flatnonzero(before != self._values) if catalog.numbered_like(self._catalog) else None
        self._catalog, change = catalog, None
        if changed is not None:
            if not len(changed):
                return
            narrowing.note_marks()
            if len(changed) <= _CHANGES_LISTED:
                change = MarkChange(self.version, self._by_file(order, changed))
        self.version, self.change = secrets.token_hex(6), change

    def _by_file(self, order: Order, photos: np.ndarray) -> ByFile:
        paths = order.ranking.catalog.paths
        return {file_key(paths[photo]): self._values[photo].item() for photo in photos.tolist()}


def _frames_under(stacks: Stacks, marks: dict[int, int]) -> dict[int, int]:
    """Rejecting or unmarking a stack's top reaches its other frames. Keeping it does not."""
    photos, under = stacks.unfolded.photos, dict[int, int]()
    for mark in (0, -1):
        tops = np.isin(photos, [photo for photo, value in marks.items() if value == mark])
        under |= dict.fromkeys(photos[np.isin(stacks.numbers, stacks.numbers[tops])].tolist(), mark)
    return {photo: mark for photo, mark in under.items() if photo not in marks}
