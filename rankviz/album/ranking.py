"""An album's photos in order, lowest first."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from rankviz.album.catalog import Catalog
from rankviz.album.pictures import Pictures
from rankviz.album.vectors import Vectors
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence
from rankviz.axes.labels import srcc
from rankviz.axes.order import ascending
from rankviz.errors import RankvizError
from rankviz.export.table import write_order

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


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    catalog: Catalog
    vectors: Vectors
    scorer: Scorer | None
    rows: np.ndarray  # of `vectors`, in order
    scores: np.ndarray

    @classmethod
    def of(cls, catalog: Catalog, vectors: Vectors, scorer: Scorer) -> Ranking:
        scores = _scores(vectors, scorer)
        if vectors.boxes.shape[1]:
            rows = _face_that_counts(catalog, vectors, scores, getattr(scorer, "evidence", Evidence()))
            photos = ascending(scores[rows], vectors.owners[rows])
        else:
            rows, photos = np.arange(len(vectors)), ascending(scores, vectors.owners)
        row_of = np.empty(len(catalog.paths), np.int32)
        row_of[vectors.owners[rows]] = rows
        rows = row_of[photos]
        return cls(catalog, vectors, scorer, rows, scores[rows])

    def __repr__(self) -> str:
        return f"<Ranking of {len(self):,} photos>"

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[RankedPhoto]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, position: int) -> RankedPhoto:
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
        photo = self.catalog.photo_with(bytes.fromhex(id))
        positions = np.flatnonzero(self.photos == photo)
        return int(positions[0]) if len(positions) else None

    def spread(self, count: int) -> list[int]:
        """Evenly spaced positions from first to last, none twice."""
        return np.linspace(0, len(self) - 1, min(count, len(self))).round().astype(int).tolist()

    def keeping(self, positions: np.ndarray | Sequence[int]) -> Ranking:
        return replace(self, rows=self.rows[positions], scores=self.scores[positions])

    @property
    def faceless_count(self) -> int:
        return int(np.count_nonzero(self.vectors.looked_at) - np.count_nonzero(self.vectors.faces == 0))

    @functools.cached_property
    def faceless(self) -> list[RankedPhoto]:
        """On an axis of faces, the photos that show none. They have no score and no percentile."""
        without = self.vectors.looked_at.copy()
        without[self.vectors.owners] = False
        contents, paths = self.catalog.contents, self.catalog.paths
        return [
            RankedPhoto((contents[p] or b"").hex(), paths[p], 0, 0) for p in np.flatnonzero(without).tolist()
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
        """The photos at evenly spaced percentiles."""
        from rankviz.export.strip import TILE, Strip

        if not len(self):
            raise RankvizError("No photo is ranked, so there is no strip.")
        pictures = Pictures(self.catalog.store)
        percentiles = np.linspace(0, 100, min(count, len(self))).tolist()
        tiles = [(p, pictures.tile(self.at(p).id, self.at(p).face, TILE)) for p in percentiles]
        axis = self.scorer
        names = (axis.name, axis.low_name, axis.high_name) if isinstance(axis, Axis) else ("", "low", "high")
        return Strip(*names, tiles)

    def write_csv(self, stream: IO[str]) -> None:
        ranks = range(1, len(self) + 1)
        write_order(
            stream, zip(ranks, self.paths, self.scores.tolist(), self.percentiles.tolist(), strict=True)
        )

    def to_csv(self, file: str | os.PathLike[str]) -> None:
        with Path(file).open("w", encoding="utf-8", errors="surrogateescape", newline="") as stream:
            self.write_csv(stream)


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
