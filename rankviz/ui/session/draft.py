"""The axis being worked on. Unlike a saved axis, it may be empty or contradict itself for a while."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rankviz.album import Album
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import UNNAMED, Evidence, Need
from rankviz.encoders import Encoder
from rankviz.errors import EXPECTED, RankvizError
from rankviz.fitting.views import in_view

_UNDO_STEPS = 200
_NO_DIRECTION = np.empty(0, np.float32)


def _still_holds(axis: Axis, encoder: Encoder) -> bool:
    try:
        return not axis.signature or encoder.has_signature(axis.signature)
    except EXPECTED:  # an encoder that does not run says so when it indexes, and the work is kept meanwhile
        return True


@dataclass(frozen=True, eq=False)
class Draft:
    """The user edits only `evidence`. The axis, with its names, is derived from that and from `origin`."""

    axis: Axis
    problem: str | None = None
    provisional: bool = False  # fitted to a part of the album, so to be fitted again to the whole
    origin: Axis | None = None  # the preset or saved axis that it began as, which edits can return to
    given: Evidence | None = None  # with each photo in the view that it was given in, so that none is lost
    left_out: str = ""  # what of that the present view cannot see
    is_showcase: bool = False  # the app chose it, so it gives way to whatever the user asks for
    anyway: bool = False  # to be shown even if it has nothing to work on

    @classmethod
    def blank(cls, encoder: str) -> "Draft":
        return cls(Axis(encoder, _NO_DIRECTION))

    @classmethod
    def starting_as(cls, axis: Axis) -> "Draft":
        return cls(axis, origin=axis)

    @property
    def evidence(self) -> Evidence:
        return self.axis.evidence if self.given is None else self.given

    @property
    def need(self) -> Need:
        return self.evidence.view, self.axis.blocks | self.evidence.blocks

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys([self.need, *self.axis.needs[1:]]))

    @property
    def usable(self) -> bool:
        return self.axis.vector.size > 0

    @property
    def open_end(self) -> Literal["low", "high"] | None:
        """The end that still lacks a photo, when photos at the other are all there is."""
        evidence = self.axis.evidence
        if bool(evidence.low) == bool(evidence.high) or replace(evidence, low=(), high=()).gives_order:
            return None
        return "high" if evidence.low else "low"

    def edited(self, given: Evidence, album: Album) -> "Draft":
        """Fitted only if it has to be, so that an edit that is reversed gives back the very same axis."""
        if self.is_showcase and (given.low or given.high or given.prompts or given.labels):
            return Draft.blank(self.axis.encoder).edited(replace(given, start=None), album)
        seen, left_out = in_view(album.gatherer, given)
        draft = replace(self, given=given, left_out=left_out, problem=None, is_showcase=False)
        for known, provisional in ((self.origin, False), (self.usable and self.axis, self.provisional)):
            for axis in (known, known.swapped()) if known else ():
                if axis.evidence.fits_like(seen):
                    axis = replace(axis, evidence=seen)
                    named = axis.succeeding(self.origin) if self.origin else axis
                    return replace(draft, axis=named, provisional=provisional)
        return draft._fitted(seen, album)

    def fitted_again(self, album: Album) -> "Draft":
        seen, left_out = in_view(album.gatherer, self.evidence)
        as_it_began = self.origin and self.origin.evidence.fits_like(self.axis.evidence)
        draft = replace(self, left_out=left_out, problem=None)._fitted(seen, album)
        return replace(draft, origin=draft.axis) if as_it_began and draft.usable else draft

    def _fitted(self, seen: Evidence, album: Album) -> "Draft":
        draft = replace(self, provisional=not album.source.is_complete(seen.view, seen.blocks))
        ends = next(iter(seen.named_ends.values()), UNNAMED)
        no_axis = Axis(self.axis.encoder, _NO_DIRECTION, seen, "", *ends, signature=album.encoder.signature)
        try:
            return replace(
                draft, axis=album.fitter.fit(seen, like=self.origin) if seen.gives_order else no_axis
            )
        except RankvizError as error:
            return replace(draft, axis=no_axis, problem=str(error))


def still_valid(draft: Draft | None, sheet: list[Axis] | None, encoder: Encoder) -> tuple[Draft, list[Axis]]:
    """What is left of a stored draft and sheet, if the encoder has changed under the same name."""
    if draft is None or not _still_holds(draft.axis, encoder):
        draft = Draft.blank(encoder.name)
    return draft, [axis for axis in sheet or () if _still_holds(axis, encoder)]


class History:
    """Each step has a higher number than all before it, so that it can be told whether a mark came later."""

    def __init__(self, current: Draft, step: int = 0) -> None:
        self.current, self.step, self.newest_step = current, step, step
        self.past: list[tuple[Draft, int]] = []
        self.future: list[Draft] = []

    def push(self, draft: Draft) -> None:
        self._advance(draft)
        self.future = []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.current)
            self.current, self.step = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self._advance(self.future.pop())

    def _advance(self, draft: Draft) -> None:
        self.past = [*self.past, (self.current, self.step)][-_UNDO_STEPS:]
        self.newest_step += 1
        self.current, self.step = draft, self.newest_step
