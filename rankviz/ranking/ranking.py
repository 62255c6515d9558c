"""A ranking: an order of photos that can be compared with another, and selected from."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from rankviz.axes.labels import srcc
from rankviz.axes.order import ascending
from rankviz.errors import RankvizError
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.choice import check_choosing
from rankviz.ranking.ordering import Ordering
from rankviz.ranking.scorers import FileOrder, Scorer
from rankviz.ranking.selection import Selection
from rankviz.ranking.snapshot import Snapshot
from rankviz.ranking.variety import USUAL_VARIETY
from rankviz.store.marks import Marks


@dataclass(frozen=True)
class Comparison:
    """The photos that two rankings share, with their percentile in each."""

    positions: np.ndarray  # in the first ranking
    first: np.ndarray
    second: np.ndarray
    srcc: float


@dataclass(frozen=True)
class Reason:
    """Where one part of a blend puts a photo, among all the album's."""

    name: str
    weight: float
    percentile: float | None  # None if it looks at faces and the photo has none


class Ranking(Ordering):
    """A sequence of `RankedPhoto`, lowest first. `paths`, `scores` and `percentiles` are its columns.

    >>> [(photo.path, photo.score) for photo in ranking[-3:]]
    """

    @classmethod
    def of(cls, snapshot: Snapshot, scorer: Scorer, marked: Marks | None = None) -> "Ranking":
        """Equal scores go by path."""
        scored, catalog = scorer.score(snapshot), snapshot.catalog
        owners = scored.photos
        place_of = np.empty(len(catalog.paths), np.int32)
        place_of[owners] = np.arange(len(owners))
        is_fine = scored.values.dtype == np.float64  # as dates that are a second apart need
        order = np.lexsort((owners, scored.values)) if is_fine else place_of[ascending(scored.values, owners)]
        rows = order if scored.rows is None else scored.rows[order]
        scores, ages, standings = scored.values[order], scored.ages, scored.standings
        return cls(
            catalog,
            scored.vectors,
            scorer,
            rows,
            scores,
            marked,
            ages=ages,
            standings=standings,
            snapshot=snapshot,
        )

    def select(
        self,
        *,
        between: tuple[float, float] = (0, 100),
        top: int | None = None,
        bottom: int | None = None,
        spread: int | None = None,
        best: int | None = None,
        variety: float = USUAL_VARIETY,
        paths: Collection[str | os.PathLike[str]] | str | None = None,
        best_first: bool = False,
        faceless: bool = False,
    ) -> Selection:
        """Chooses photos to export. A stack gives its top photo and every kept one.

        Args:
            between: A range of percentiles, with both ends.
            top: Of that range, this many from the high end, passing over rejected photos and identical files.
            bottom: Or this many from the low end, passing over kept photos. Identical files count once.
            spread: Of those, this many, evenly spaced, passing over rejected photos.
            best: Of those, this many that are good and different. Kept photos go first, and no rejected one.
            variety: Of `best`, from 0, for quality alone, to 100.
            paths: Only these photos, even if they lie under a stack.
            best_first: Exports number the photos from the highest.
            faceless: Chooses among the photos with no face instead, by path. They have no scores.

        >>> ranking.select(between=(50, 100), spread=5).paths
        >>> ranking.select(best=4, variety=80).paths
        """
        check_choosing(between, top, bottom, spread, best, variety)
        if faceless:
            listed = self._faceless_by_path().select(spread=spread, paths=paths, best_first=best_first)
            listed = replace(listed, faceless=True)
            if top or bottom or best or tuple(between) != (0, 100):
                listed.need_places("the highest, the lowest or a range")
            return listed
        photos = self.unfolded.photos
        if paths is not None:
            given = list(map(self.photo_named, [paths] if isinstance(paths, str | os.PathLike) else paths))
            frames = np.flatnonzero(np.isin(photos, given))
        else:
            frames = self.stacks.shown if self.stacks else np.arange(len(self))
        chosen = Selection(self, frames, best_first).within(*between)
        if paths is None:
            chosen = replace(chosen, rivals=chosen.frames)
        if bottom:
            return chosen.lowest(bottom)
        chosen = chosen.thinned(top, spread) if top or spread else chosen
        chosen = chosen.with_frames_marked(1) if paths is None else chosen
        return chosen.varied(best, variety) if best else chosen

    def _faceless_by_path(self) -> "Ranking":
        photos, rows = self.faceless_photos, np.arange(self.faceless_count)
        nothing = np.empty((len(rows), 0), np.float32)
        whole = Vectors(nothing, photos, 0 * rows, nothing, self.vectors.looked_at)
        return Ranking(self.catalog, whole, FileOrder(title="No face"), rows, 0.0 * rows, self.marked)

    def why(self, path: str | os.PathLike[str]) -> list[Reason]:
        """What each part of a blend makes of a photo. For any other axis, nothing.

        Args:
            path: The photo's, in the album.

        >>> album.rank(album.blend({"quality": 2, "brightness": 1})).why("chelsea-01.jpg")
        """
        photo, reasons = self.photo_named(path), []
        for one in self.standings:
            others = max(int(np.count_nonzero(~np.isnan(one.scores))) - 1, 1)
            percentile = float(100 * np.count_nonzero(one.scores < one.scores[photo]) / others)
            reasons.append(Reason(one.name, one.weight, None if np.isnan(one.scores[photo]) else percentile))
        return reasons

    def against(self, other: Ordering) -> Comparison:
        """How two orders of one album agree.

        Args:
            other: Only the photos that both rank are compared.

        >>> ranking.against(album.rank(album.axis(high_text="bright"))).srcc
        """
        if not self.catalog.numbered_like(other.catalog):
            raise RankvizError("The album changed between the two rankings. Rank both again.")
        position_in_other = np.full(len(self.catalog.paths), -1)
        position_in_other[other.photos] = np.arange(len(other))
        mine = np.flatnonzero(position_in_other[self.photos] >= 0)
        theirs = position_in_other[self.photos[mine]]
        correlation = srcc(self.scores[mine], other.scores[theirs]) if len(mine) else 0.0
        return Comparison(mine, self.percentiles[mine], other.percentiles[theirs], correlation)

    def to_csv(self, file: str | os.PathLike[str]) -> None:
        """Writes each photo's rank, path, score and percentile.

        Args:
            file: It is replaced if it exists.

        >>> ranking.to_csv("order.csv")
        """
        self.select().to_csv(file)
