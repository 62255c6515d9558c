"""An album's photos in order, lowest first."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self, cast, overload

import numpy as np

from rankviz.axes.order import STRIP_STOPS, evenly_spaced
from rankviz.errors import RankvizError, counted
from rankviz.export.row import Pictured, Row
from rankviz.export.scope import Scope
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.ages import Age, Ages
from rankviz.ranking.scorers import Scorer, Standing
from rankviz.ranking.snapshot import Snapshot
from rankviz.store.catalog import Catalog
from rankviz.store.marks import Marks
from rankviz.store.pictures import Pictures

if TYPE_CHECKING:
    from rankviz.export.strip import Strip

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class RankedPhoto:
    """One photo at its place in a ranking."""

    id: str  # of its content, so that identical files share it
    path: str  # from the album's folder, with forward slashes
    score: float
    percentile: float
    face: int | None = None  # the face that was scored,
    box: Box | None = None  # and its left, top, right and bottom as shares of the photo
    age: Age | None = None  # of that face, on the age preset


@dataclass(frozen=True, eq=False)
class Stacks:
    """What lies under the photos of a folded ranking."""

    unfolded: Ordering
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
class Ordering:
    catalog: Catalog
    vectors: Vectors
    scorer: Scorer
    rows: np.ndarray  # of `vectors`, in order
    scores: np.ndarray
    marked: Marks | None = None
    passing: np.ndarray | None = None  # which of the catalog's photos a filter let through
    stacks: Stacks | None = None
    ages: Ages | None = None  # of `vectors`
    standings: Sequence[Standing] = ()  # of a blend
    is_by_hand: bool = False  # so the scorer says nothing of the order
    snapshot: Snapshot | None = None  # that it was made from

    def __repr__(self) -> str:
        return f"<Ranking of {len(self):,} photos>"

    def _repr_html_(self) -> str:
        from rankviz.export.notebook import paragraph

        return paragraph(f"Ranking of {counted(len(self), 'photo')}") + self.strip()._repr_html_()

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
            id=self.catalog.id_of(photo),
            path=self.catalog.paths[photo],
            score=float(self.scores[position]),
            percentile=float(self._percentile(position % len(self))),
            face=int(self.vectors.faces[row]) if box else None,
            box=tuple(box) or None,
            age=self.ages[row] if self.ages else None,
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
        """The photo nearest to a place in the order.

        Args:
            percentile: From 0, the lowest, to 100.

        >>> ranking.at(50).path
        """
        return self[self.position_at(percentile)]

    def photo_named(self, path: str | os.PathLike[str]) -> int:
        typed = os.fspath(path).removeprefix(self.catalog.prefix).replace(os.sep, "/")
        if (photo := self.catalog.photo_at(typed)) is None:
            raise RankvizError(f"There is no photo “{typed}” in this album.")
        return photo

    def position_of(self, id: str) -> int | None:
        return self.position_of_photo(self.catalog.photo_with(bytes.fromhex(id)))

    def position_of_photo(self, photo: int | None) -> int | None:
        positions = np.flatnonzero(self.photos == photo)
        return int(positions[0]) if len(positions) else None

    def narrowed(self, passing: np.ndarray) -> Self:
        """Percentiles become places among the photos that pass."""
        kept = passing[self.photos]
        return replace(self, rows=self.rows[kept], scores=self.scores[kept], passing=passing)

    def folded(self, stack_of: np.ndarray, soft: np.ndarray, marks: np.ndarray | None = None) -> Self:
        """Only each stack's highest photo. A kept one takes precedence; a soft or rejected one yields."""
        numbers, top = stack_of[self.photos], np.full(len(stack_of), -1)
        marks = self.marks() if marks is None else marks
        yields = soft[self.photos] & ("sharpness" not in self.scorer.blocks)  # else the order says it all
        precedence = np.arange(len(self)) + len(self) * (3 + 2 * marks[self.photos].astype(np.int64) - yields)
        np.maximum.at(top, numbers, precedence)
        kept = np.flatnonzero(top[numbers] == precedence)
        stacks = Stacks(self, numbers, numbers[kept], np.bincount(numbers)[numbers[kept]], kept)
        return replace(self, rows=self.rows[kept], scores=self.scores[kept], stacks=stacks)

    @property
    def unfolded(self) -> Self:
        return cast(Self, self.stacks.unfolded) if self.stacks else self

    def marks(self) -> np.ndarray:
        """For each of the catalog's photos: 1 if kept, −1 if rejected, else 0."""
        return self.marked.of(self.catalog) if self.marked else np.zeros(len(self.catalog.paths), np.int8)

    @property
    def names(self) -> tuple[str, str, str]:
        """The scorer's title, its low end and its high end."""
        return (
            ("Ordered by hand", "first", "last")
            if self.is_by_hand
            else (self.scorer.title, *self.scorer.ends)
        )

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
        catalog = self.catalog
        return [RankedPhoto(catalog.id_of(p), catalog.paths[p], 0, 0) for p in self.faceless_photos.tolist()]

    def stops(self, count: int = STRIP_STOPS) -> list[tuple[float, int]]:
        """Evenly spaced percentiles, each with its position. No position comes twice."""
        percentiles, positions = evenly_spaced(len(self), min(count, len(self)))
        return list(zip(percentiles.tolist(), positions.tolist(), strict=True))

    def row(self, count: int = STRIP_STOPS) -> Row:
        def pictured(position: int) -> Pictured:
            photo = self[position]
            return Pictured(photo.id, photo.face, photo.age.caption if photo.age else "")

        return Row.of(self.names, self.scope, count, pictured)

    def strip(self, count: int = STRIP_STOPS) -> Strip:
        """A picture of the photos at evenly spaced percentiles.

        Args:
            count: How many photos at most.

        >>> ranking.strip(5).save("strip.jpg")
        """
        from rankviz.export.strip import Strip

        pictures = Pictures(self.catalog.store)
        return Strip(self.row(count), lambda _: pictures)
