"""Which of a ranking's photos are chosen, and in what order."""

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rankviz.axes.order import evenly_spaced
from rankviz.errors import RankvizError, counted
from rankviz.export.scope import WHOLE_ALBUM, Scope
from rankviz.ranking.ordering import Ordering
from rankviz.ranking.variety import USUAL_VARIETY, Chooser, check_best


def check_choosing(
    between: tuple[float, float],
    top: int | None,
    bottom: int | None,
    spread: int | None,
    best: int | None,
    variety: float,
) -> None:
    if not 0 <= between[0] <= between[1] <= 100:
        raise RankvizError("A range of percentiles goes from 0 to 100, the lower one first.")
    if any(count is not None and count < 1 for count in (top, bottom, spread, best)):
        raise RankvizError("Choose at least one photo.")
    if bottom and (top or spread or best):
        raise RankvizError("The lowest photos cannot also be the highest, or evenly spaced. Choose one.")
    check_best(best or 1, variety)


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    ranking: Ordering
    frames: np.ndarray  # positions in the unfolded ranking
    best_first: bool = False
    passed_over: int | None = None  # how many rejected photos were left out; None if they are welcome
    added: int = 0  # marked photos that came along from under a stack
    spared: int = 0  # kept photos that were left out of the lowest
    faceless: bool = False  # if so `ranking` only lists them by path, and they have no scores
    by_hand: tuple[int, ...] = ()  # frames in the user's order, which exports then follow
    variety: float | None = None  # with which the best were chosen
    swapped_out: tuple[int, ...] = ()  # frames
    crowded_out: int = 0  # kept photos for which the best had no room
    rivals: np.ndarray | None = None  # the frames that a runner-up comes from; by default any on show
    is_lowest: bool = False

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def scope(self) -> Scope:
        return WHOLE_ALBUM if self.faceless else self.ranking.scope

    def need_places(self, what: str) -> None:
        if self.faceless:
            raise RankvizError(f"Photos with no face have no place in the order, which is needed for {what}.")

    @functools.cached_property
    def _rising(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames and their positions. A stack's photos share its position, and its top one is last."""
        if not (stacks := self.ranking.stacks):
            return (np.sort(self.frames),) * 2
        positions = stacks.places[self.frames]
        order = np.lexsort((self.frames, stacks.shown[positions] == self.frames, positions))
        return self.frames[order], positions[order]

    @functools.cached_property
    def _order(self) -> np.ndarray | slice:
        """From rising to numbered."""
        if not self.by_hand:
            return slice(None, None, -1 if self.best_first else 1)
        places = np.full(len(self.ranking.unfolded), len(self.by_hand))
        places[list(self.by_hand)] = np.arange(len(self.by_hand))
        return np.argsort(places[self._rising[0]], kind="stable")

    @property
    def _numbered(self) -> np.ndarray:
        return self._rising[0][self._order]

    @property
    def positions(self) -> np.ndarray:
        """In the ranking. Like `paths` and `marks`, in the order in which exports number the photos."""
        return self._rising[1][self._order]

    @functools.cached_property
    def paths(self) -> list[str]:
        photos = self.ranking.unfolded.photos[self._numbered]
        return [self.ranking.catalog.paths[photo] for photo in photos.tolist()]

    def marks(self) -> np.ndarray:
        return self._marks_of(self._numbered)

    def _marks_of(self, frames: np.ndarray) -> np.ndarray:
        return np.asarray(self.ranking.marks()[self.ranking.unfolded.photos[frames]])

    def within(self, low: float, high: float) -> Self:
        frames, positions = self._rising
        percentiles = self.ranking.percentiles[positions]
        return replace(self, frames=frames[(low <= percentiles) & (percentiles <= high)])

    def thinned(self, top: int | None, spread: int | None) -> Self:
        frames = self._rising[0]
        rejected = self._marks_of(frames) < 0
        chosen = np.flatnonzero(~rejected)
        if top:
            chosen = chosen[self._distinct(frames[chosen])][-top:]
        reached = chosen[0] if top == len(chosen) else 0
        if spread and spread < len(chosen):
            chosen = chosen[evenly_spaced(len(chosen), spread)[1]]
        return replace(self, frames=frames[chosen], passed_over=int(rejected[reached:].sum()))

    def lowest(self, count: int) -> Self:
        """Passes over kept photos, and identical files count once."""
        frames = self._rising[0]
        kept = self._marks_of(frames) > 0
        chosen = np.flatnonzero(~kept)
        chosen = chosen[self._distinct(frames[chosen])][:count]
        reached = chosen[-1] if count == len(chosen) else len(frames)
        return replace(self, frames=frames[chosen], spared=int(kept[:reached].sum()), is_lowest=True)

    def _distinct(self, frames: np.ndarray) -> np.ndarray:
        """Which of them stand for their content: a kept file, or else the first by path."""
        photos, contents = self.ranking.unfolded.photos[frames], self.ranking.catalog.contents
        order = np.lexsort((photos, self._marks_of(frames) <= 0))[::-1]
        standing = dict(zip(map(contents.__getitem__, photos[order].tolist()), order.tolist(), strict=True))
        return np.sort(np.fromiter(standing.values(), int, len(standing)))

    def varied(self, count: int, variety: float, holding: Iterable[int] = ()) -> Self:
        """The frames of `holding` go first, as kept photos do."""
        check_best(count, variety)
        favoured = [*holding, *self.frames[self._marks_of(self.frames) > 0]]
        if not len(frames := self._eligible(np.union1d(self.frames, np.array(favoured, int)))):
            return replace(self, frames=frames)
        chooser = Chooser(self.ranking.unfolded, frames, np.isin(frames, favoured), count, variety)
        best = chooser.best(count)
        left = int((self._marks_of(np.setdiff1d(frames, best)) > 0).sum())
        return replace(
            self, frames=best, passed_over=0, added=0, variety=variety, crowded_out=left, rivals=frames
        )

    def _eligible(self, frames: np.ndarray) -> np.ndarray:
        frames = frames[self._marks_of(frames) >= 0]
        return frames[self._distinct(frames)]

    def swapped(self, path: str | os.PathLike[str]) -> Self:
        """With one photo's runner-up, from the same range, in its stead. No other photo changes.

        Args:
            path: A chosen photo's. It does not come back in a later swap.

        >>> best = ranking.select(best=3)
        >>> best.swapped(best.paths[0]).paths
        """
        self.need_places("a runner-up")
        if self.is_lowest:
            raise RankvizError("The lowest photos have no runner-up. Mark a photo as kept to spare it.")
        (frame,), ranking = self._frames_named([path]), self.ranking
        on_show = ranking.stacks.shown if ranking.stacks else np.arange(len(ranking))
        frames = self._eligible(on_show if self.rivals is None else self.rivals)
        photos, contents = ranking.unfolded.photos, ranking.catalog.contents
        seen = {contents[photo] for photo in photos[[*self.frames, *self.swapped_out]].tolist()}
        is_new = [contents[photo] not in seen for photo in photos[frames].tolist()]
        frames = np.union1d(frames[np.array(is_new, bool)], self.frames)
        variety = USUAL_VARIETY if self.variety is None else self.variety
        chooser = Chooser(ranking.unfolded, frames, np.isin(frames, self.frames), len(self), variety)
        if (heir := chooser.runner_up(frame, self.frames[self.frames != frame])) is None:
            raise RankvizError("No other photo is left to take its place.")
        return replace(
            self,
            frames=np.where(self.frames == frame, heir, self.frames),
            by_hand=tuple(heir if one == frame else one for one in self.by_hand),
            swapped_out=(*self.swapped_out, frame),
        )

    def arranged(self, paths: Iterable[str | os.PathLike[str]]) -> Self:
        """In an order of your own, which every export follows. Ranks and percentiles stay as they are.

        Args:
            paths: Chosen photos, from the first. Any others follow, in the order that they had.

        >>> best = ranking.select(best=3)
        >>> best.arranged(reversed(best.paths)).paths
        """
        return replace(
            self, by_hand=tuple(dict.fromkeys(self._frames_named(paths) + self._numbered.tolist()))
        )

    def _frames_named(self, paths: Iterable[str | os.PathLike[str]]) -> list[int]:
        photos = self.ranking.unfolded.photos[self.frames]
        frame_of, frames = dict(zip(photos.tolist(), self.frames.tolist(), strict=True)), []
        for path in [paths] if isinstance(paths, str) else paths:
            if (photo := self.ranking.photo_named(path)) not in frame_of:
                raise RankvizError(f"“{os.fspath(path)}” is not among the chosen photos.")
            frames.append(frame_of[photo])
        return frames

    def alone(self) -> Ordering:
        """The chosen photos as an order of their own, from the low end or as they were arranged."""
        frames, whole = replace(self, best_first=False)._numbered, self.ranking.unfolded
        passing = np.isin(np.arange(len(whole.catalog.paths)), whole.photos[frames])
        rows, scores = whole.rows[frames], whole.scores[frames]
        return replace(whole, rows=rows, scores=scores, passing=passing, is_by_hand=bool(self.by_hand))

    def with_frames_marked(self, mark: int) -> Self:
        """Adds the photos with this mark that lie under a chosen top photo."""
        if not (stacks := self.ranking.stacks):
            return self
        under = np.flatnonzero(np.isin(stacks.shown, self.frames)[stacks.places])
        frames = np.union1d(self.frames, under[self._marks_of(under) == mark])
        return replace(self, frames=frames, added=self.added + len(frames) - len(self))

    def for_sidecars(self) -> Self:
        """A rejected photo needs its rating even where a stack hides it."""
        return self.with_frames_marked(-1) if self.passed_over is None else self

    def notes(self, kind: str = "") -> list[str]:
        """What a user would not guess from the part that they asked for, in that kind of export."""
        rejected = int((self.marks() < 0).sum())
        if kind == "film":  # it shows no percentiles, and no rejected photo
            unindexed = self.scope.unindexed
            left_out = [
                rejected and f"Leaves out {counted(rejected, 'rejected photo')}.",
                unindexed and f"Leaves out {counted(unindexed, 'photo')} not indexed yet.",
            ]
            return [str(note) for note in left_out if note]
        notes = [
            self.scope.note,
            self.added and f"Adds {counted(self.added, 'marked photo')} from under a stack.",
            self.passed_over and f"Leaves out {counted(self.passed_over, 'rejected photo')}.",
            self.spared and f"Leaves out {counted(self.spared, 'kept photo')}.",
            self.crowded_out and f"Has no room for {counted(self.crowded_out, 'kept photo')}.",
            rejected and f"Includes {counted(rejected, 'rejected photo')}.",
        ]
        return [str(note) for note in notes if note]
