"""An album's photos in order, lowest first."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, overload

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, View
from rankviz.axes.labels import srcc
from rankviz.axes.order import ascending
from rankviz.errors import RankvizError
from rankviz.export.scope import Scope
from rankviz.indexing.indexer import Catalog
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.selection import Selection
from rankviz.store.marks import Marks
from rankviz.store.pictures import Pictures

if TYPE_CHECKING:
    from rankviz.export.strip import Strip

Scorer = Callable[[np.ndarray], np.ndarray]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class RankedPhoto:
    id: str
    path: str
    score: float
    percentile: float
    face: int | None = None  # the face that was scored,
    box: Box | None = None  # and its left, top, right and bottom as shares of the photo


@dataclass(frozen=True)
class Comparison:
    """The photos that two rankings share, with their percentile in each."""

    positions: np.ndarray  # in the first ranking
    first: np.ndarray
    second: np.ndarray
    srcc: float


@dataclass(frozen=True, eq=False)
class Stacks:
    """What lies under the photos of a folded ranking."""

    unfolded: Ranking
    numbers: np.ndarray  # each unfolded position's stack
    tops: np.ndarray  # each folded position's stack
    sizes: np.ndarray  # and its number of photos
    shown: np.ndarray  # and its top photo's unfolded position

    @functools.cached_property
    def places(self) -> np.ndarray:
        """For each unfolded position, its stack's folded one."""
        place_of = np.empty(self.numbers.max(initial=0) + 1, int)
        place_of[self.tops] = np.arange(len(self.tops))
        return place_of[self.numbers]

    def under(self, position: int) -> list[RankedPhoto]:
        """Highest first."""
        return [
            self.unfolded[at] for at in np.flatnonzero(self.numbers == self.tops[position])[::-1].tolist()
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    catalog: Catalog
    vectors: Vectors
    scorer: Scorer | None
    rows: np.ndarray  # of `vectors`, in order
    scores: np.ndarray
    marked: Marks | None = None
    passing: np.ndarray | None = None  # which of the catalog's photos a filter let through
    stacks: Stacks | None = None

    @classmethod
    def of(cls, catalog: Catalog, vectors: Vectors, scorer: Scorer, marked: Marks | None = None) -> Ranking:
        scores = _scores(vectors, scorer)
        if vectors.boxes.shape[1]:
            rows = _face_that_counts(catalog, vectors, scores, getattr(scorer, "evidence", Evidence()))
            photos = ascending(scores[rows], vectors.owners[rows])
        else:
            rows, photos = np.arange(len(vectors)), ascending(scores, vectors.owners)
        row_of = np.empty(len(catalog.paths), np.int32)
        row_of[vectors.owners[rows]] = rows
        rows = row_of[photos]
        return cls(catalog, vectors, scorer, rows, scores[rows], marked)

    def __repr__(self) -> str:
        return f"<Ranking of {len(self):,} photos>"

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[RankedPhoto]:
        return (self[position] for position in range(len(self)))

    @overload
    def __getitem__(self, position: int) -> RankedPhoto: ...

    @overload
    def __getitem__(self, position: slice) -> list[RankedPhoto]: ...

    def __getitem__(self, position: int | slice) -> RankedPhoto | list[RankedPhoto]:
        if isinstance(position, slice):
            return [self[at] for at in range(len(self))[position]]
        row = self.rows[position]
        photo, box = self.vectors.owners[row], self.vectors.boxes[row].tolist()
        return RankedPhoto(
            id=(self.catalog.contents[photo] or b"").hex(),
            path=self.catalog.paths[photo],
            score=float(self.scores[position]),
            percentile=float(self._percentile(position % len(self))),
            face=int(self.vectors.faces[row]) if box else None,
            box=tuple(box) or None,
        )

    def _percentile(self, position: int | np.ndarray) -> float | np.ndarray:
        return 100 * position / (len(self) - 1) if len(self) > 1 else 50.0 + 0 * position

    @functools.cached_property
    def photos(self) -> np.ndarray:
        """Places in the catalog."""
        return self.vectors.owners[self.rows]

    @functools.cached_property
    def paths(self) -> list[str]:
        """From the album's folder, with forward slashes."""
        return [self.catalog.paths[photo] for photo in self.photos.tolist()]

    @property
    def percentiles(self) -> np.ndarray:
        return np.asarray(self._percentile(np.arange(len(self))))

    def position_at(self, percentile: float) -> int:
        if not len(self):
            raise RankvizError("No photo is ranked.")
        return round(min(max(percentile, 0), 100) / 100 * (len(self) - 1))

    def at(self, percentile: float) -> RankedPhoto:
        return self[self.position_at(percentile)]

    def position_of(self, id: str) -> int | None:
        return self.position_of_photo(self.catalog.photo_with(bytes.fromhex(id)))

    def position_of_photo(self, photo: int | None) -> int | None:
        positions = np.flatnonzero(self.photos == photo)
        return int(positions[0]) if len(positions) else None

    def narrowed(self, passing: np.ndarray) -> Ranking:
        """Percentiles become places among the photos that pass."""
        kept = passing[self.photos]
        return replace(self, rows=self.rows[kept], scores=self.scores[kept], passing=passing)

    def folded(self, stack_of: np.ndarray, marks: np.ndarray | None = None) -> Ranking:
        """Only each stack's highest photo. A kept one takes precedence, and a rejected one yields."""
        numbers, top = stack_of[self.photos], np.full(len(stack_of), -1)
        marks = self.marks() if marks is None else marks
        precedence = np.arange(len(self)) + len(self) * (1 + marks[self.photos].astype(np.int64))
        np.maximum.at(top, numbers, precedence)
        kept = np.flatnonzero(top[numbers] == precedence)
        stacks = Stacks(self, numbers, numbers[kept], np.bincount(numbers)[numbers[kept]], kept)
        return replace(self, rows=self.rows[kept], scores=self.scores[kept], stacks=stacks)

    @property
    def unfolded(self) -> Ranking:
        return self.stacks.unfolded if self.stacks else self

    def marks(self) -> np.ndarray:
        """For each of the catalog's photos: 1 if kept, −1 if rejected, else 0."""
        return self.marked.of(self.catalog) if self.marked else np.zeros(len(self.catalog.paths), np.int8)

    def select(
        self,
        *,
        between: tuple[float, float] = (0, 100),
        top: int | None = None,
        spread: int | None = None,
        paths: Collection[str] | None = None,
        best_first: bool = False,
    ) -> Selection:
        """A range or given photos; of those the `top` highest; of those `spread`, evenly spaced.

        `top` and `spread` pass over rejected photos. A stack gives its top photo and every kept one, and a
        given photo counts wherever it lies. Exports number the photos from the lowest, or `best_first`.
        """
        if not 0 <= between[0] <= between[1] <= 100:
            raise RankvizError("A range of percentiles goes from 0 to 100, the lower one first.")
        if any(count is not None and count < 1 for count in (top, spread)):
            raise RankvizError("Choose at least one photo.")
        photos = self.unfolded.photos
        if paths is not None:
            given = [photo for photo in map(self.catalog.photo_at, paths) if photo is not None]
            frames = np.flatnonzero(np.isin(photos, given))
        else:
            frames = self.stacks.shown if self.stacks else np.arange(len(self))
        chosen = Selection(self, frames, best_first).within(*between)
        chosen = chosen.thinned(top, spread) if top or spread else chosen
        return chosen.with_frames_marked(1) if paths is None else chosen

    @property
    def names(self) -> tuple[str, str, str]:
        """The axis's title, its low end and its high end."""
        axis = self.scorer
        return (axis.title, axis.low_name, axis.high_name) if isinstance(axis, Axis) else ("", "low", "high")

    @property
    def scope(self) -> Scope:
        """How many of the album's photos are ranked, and why the others are not."""
        indexed = int(np.count_nonzero(self.vectors.looked_at))
        return Scope(
            len(self),
            unindexed=max(self.catalog.readable - indexed, 0),
            filtered=indexed - self.faceless_count - len(self.unfolded),
            faceless=self.faceless_count,
            stacked=len(self.unfolded) - len(self),
        )

    @functools.cached_property
    def faceless_photos(self) -> np.ndarray:
        without = self.vectors.looked_at & (True if self.passing is None else self.passing)
        without[self.vectors.owners] = False
        return np.flatnonzero(without)

    @property
    def faceless_count(self) -> int:
        return len(self.faceless_photos)

    @functools.cached_property
    def faceless(self) -> list[RankedPhoto]:
        """On an axis of faces, the photos that show none. They have no score and no percentile."""
        contents, paths = self.catalog.contents, self.catalog.paths
        return [
            RankedPhoto((contents[p] or b"").hex(), paths[p], 0, 0) for p in self.faceless_photos.tolist()
        ]

    def faces_of(self, id: str) -> list[Box]:
        rows = self.vectors.owners == self.catalog.photo_with(bytes.fromhex(id))
        return [tuple(box) for box in self.vectors.boxes[rows].tolist() if box]

    def against(self, other: Ranking) -> Comparison:
        if other.catalog is not self.catalog:
            raise RankvizError("The album changed between the two rankings. Rank both again.")
        position_in_other = np.full(len(self.catalog.paths), -1)
        position_in_other[other.photos] = np.arange(len(other))
        mine = np.flatnonzero(position_in_other[self.photos] >= 0)
        theirs = position_in_other[self.photos[mine]]
        correlation = srcc(self.scores[mine], other.scores[theirs]) if len(mine) else 0.0
        return Comparison(mine, self.percentiles[mine], other.percentiles[theirs], correlation)

    def strip(self, count: int = 11) -> Strip:
        """The photos at evenly spaced percentiles. With none, it says why as a row of a sheet."""
        from rankviz.export.strip import TILE, Strip

        pictures = Pictures(self.catalog.store)
        percentiles = np.linspace(0, 100, min(count, len(self))).tolist()
        tiles = [(p, pictures.tile(self.at(p).id, self.at(p).face, TILE)) for p in percentiles]
        return Strip(*self.names, tiles, self.scope)

    def to_csv(self, file: str | os.PathLike[str]) -> None:
        self.select().to_csv(file)


def view_of(scorer: object) -> View:
    """A plain function looks at the whole photo."""
    return "faces" if getattr(scorer, "view", None) == "faces" else "photo"


def _scores(vectors: Vectors, scorer: Scorer) -> np.ndarray:
    if not len(vectors):
        return np.empty(0, np.float32)
    if isinstance(scorer, Axis) and not scorer.head:
        return vectors.times(scorer.vector)
    scores = np.asarray(scorer(vectors.matrix), np.float32).reshape(-1)
    if len(scores) != len(vectors) or not np.isfinite(scores).all():
        raise RankvizError("A scorer must map (n, d) vectors to n finite numbers.")
    return scores


def _face_that_counts(
    catalog: Catalog, vectors: Vectors, scores: np.ndarray, evidence: Evidence
) -> np.ndarray:
    """One row for each photo that has a face."""
    firsts = np.flatnonzero(vectors.faces == 0)
    counts = np.diff(firsts, append=len(vectors))
    rows = firsts.copy()
    if evidence.face != "main":
        best = (np.minimum if evidence.face == "lowest" else np.maximum).reduceat(scores, firsts)
        winners = np.flatnonzero(scores == np.repeat(best, counts))
        rows = winners[np.searchsorted(winners, firsts)]
    for id, face in evidence.chosen_faces.items():
        chosen = (vectors.owners[firsts] == catalog.photo_with(bytes.fromhex(id))) & (face < counts)
        rows[chosen] = firsts[chosen] + max(face, 0)
    return rows
