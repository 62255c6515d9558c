"""The axis being worked on. Unlike a saved axis, it may be empty or contradict itself for a while."""

from dataclasses import dataclass, replace

import numpy as np

from rankviz.album.album import Album
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence
from rankviz.errors import RankvizError

_UNDO_STEPS = 200
_NO_DIRECTION = np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Draft:
    axis: Axis
    problem: str | None = None
    provisional: bool = False  # fitted to a part of the album, so to be fitted again to the whole

    @classmethod
    def blank(cls, encoder: str, evidence: Evidence | None = None) -> "Draft":
        return cls(Axis(encoder, _NO_DIRECTION, evidence or Evidence()))

    @property
    def evidence(self) -> Evidence:
        return self.axis.evidence

    @property
    def usable(self) -> bool:
        return self.axis.vector.size > 0

    @property
    def open_end(self) -> str | None:
        """The end that still lacks a photo, when photos at the other are all there is."""
        low, high = self.evidence.low, self.evidence.high
        if bool(low) == bool(high) or replace(self.evidence, low=(), high=()):
            return None
        return "high" if low else "low"

    def with_evidence(self, evidence: Evidence, album: Album) -> "Draft":
        like = self.axis
        if not evidence:
            return Draft.blank(like.encoder, evidence)
        if self.evidence.start and not evidence.start:  # the preset's name leaves with it
            like = Draft.blank(like.encoder).axis
        try:
            return Draft(album.fit(evidence, like=like))
        except RankvizError as error:
            names = (like.low_name, like.high_name) if evidence.start else evidence.end_names()
            return Draft(Axis(like.encoder, _NO_DIRECTION, evidence, like.name, *names), str(error))


class History:
    def __init__(self, current: Draft) -> None:
        self.current = current
        self.past: list[Draft] = []
        self.future: list[Draft] = []

    def push(self, draft: Draft) -> None:
        self.past = [*self.past, self.current][-_UNDO_STEPS:]
        self.current, self.future = draft, []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.current)
            self.current = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.current)
            self.current = self.future.pop()
