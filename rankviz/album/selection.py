"""A part of a ranking, to take away. Its photos keep the ranks and percentiles of the whole."""

from __future__ import annotations

import functools
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from rankviz.album.pictures import Pictures
from rankviz.errors import RankvizError
from rankviz.export.destination import Destination, opened
from rankviz.export.table import write_order
from rankviz.jobs import Progress
from rankviz.photos.files import OUR_EXPORT

if TYPE_CHECKING:
    from rankviz.album.ranking import Ranking
    from rankviz.export.shot import Outcome, Shot
    from rankviz.export.sidecars import Change

STAR_CUTS = (20.0, 50.0, 80.0, 95.0)  # the percentiles at which two, three, four and five stars begin
KEPT_STARS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    ranking: Ranking
    positions: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    @functools.cached_property
    def paths(self) -> list[str]:
        return [self.ranking.catalog.paths[photo] for photo in self.ranking.photos[self.positions].tolist()]

    def stars(self, cuts: Sequence[float] = STAR_CUTS) -> list[int]:
        """By percentile. A photo marked as kept gets at least four, and a rejected one −1."""
        if len(cuts) != 4 or list(cuts) != sorted(cuts) or not 0 <= cuts[0] <= cuts[-1] <= 100:
            raise RankvizError("Give four rising percentiles at which 2, 3, 4 and 5 stars begin.")
        stars = 1 + np.searchsorted(cuts, self.ranking.percentiles[self.positions], side="right")
        marks = self.ranking.marks()[self.ranking.photos[self.positions]]
        return list(np.select([marks < 0, marks > 0], [-1, np.maximum(stars, KEPT_STARS)], stars).tolist())

    def shots(self, stars: Sequence[float] | None = None) -> list[Shot]:
        """With `stars`, the percentiles at which the ratings change."""
        from rankviz.export.shot import Shot

        if not len(self):
            raise RankvizError("No photo is chosen, so there is nothing to export.")
        catalog, pictures = self.ranking.catalog, Pictures(self.ranking.catalog.store)
        ratings: Sequence[int | None] = self.stars(stars) if stars else [None] * len(self)
        shots = []
        for position, rating in zip(self.positions.tolist(), ratings, strict=True):
            photo = self.ranking[position]
            raw = catalog.listing.companions.get(photo.path)
            picture = functools.partial(pictures.tile, photo.id, photo.face)
            file = catalog.prefix + photo.path
            shots.append(
                Shot(
                    file,
                    photo.path,
                    position + 1,
                    photo.percentile,
                    rating,
                    raw and catalog.prefix + raw,
                    picture,
                )
            )
        return shots

    def check_destination(self, destination: Destination) -> None:
        """No export takes the place of one of the album's photos."""
        catalog = self.ranking.catalog
        if isinstance(destination, str | os.PathLike) and os.path.isfile(destination):
            path = os.path.realpath(destination).removeprefix(catalog.prefix).replace(os.sep, "/")
            is_photo = catalog.photo_at(path) is not None and catalog.skipped.get(path) != OUR_EXPORT
            if is_photo or path in catalog.listing.companions.values():
                raise RankvizError(f"{destination} is one of the album's photos. Choose another name.")

    def write_csv(self, stream: IO[str]) -> None:
        columns = (
            self.positions + 1,
            self.ranking.scores[self.positions],
            self.ranking.percentiles[self.positions],
        )
        ranks, scores, percentiles = (column.tolist() for column in columns)
        write_order(stream, zip(ranks, self.paths, scores, percentiles, strict=True))

    def to_csv(self, file: str | os.PathLike[str]) -> None:
        self.check_destination(file)
        self.write_csv(text := io.StringIO())
        with opened(file) as stream:
            stream.write(text.getvalue().encode(errors="surrogateescape"))

    def to_folder(
        self,
        folder: str | os.PathLike[str],
        stars: Sequence[float] | None = None,
        replace_ratings: bool = False,
        progress: Progress | None = None,
    ) -> Outcome:
        """Numbered copies, in a new or empty folder outside the album."""
        from rankviz.export.copies import write_copies

        if Path(folder).resolve().is_relative_to(self.ranking.catalog.prefix):
            raise RankvizError("Copies inside the album would show up in it. Choose a folder outside it.")
        return write_copies(self.shots(stars), Path(folder), progress or Progress(), replace_ratings)

    def to_zip(
        self,
        stream: IO[bytes],
        stars: Sequence[float] | None = None,
        replace_ratings: bool = False,
        progress: Progress | None = None,
    ) -> Outcome:
        from rankviz.export.copies import write_zip

        return write_zip(self.shots(stars), stream, progress or Progress(), replace_ratings)

    def to_contact_sheet(
        self, file: Destination, format: str | None = None, progress: Progress | None = None
    ) -> None:
        from rankviz.export.contact_sheet import write_contact_sheet

        self.check_destination(file)
        name, low, high = self.ranking.names
        write_contact_sheet(self.shots(), name or f"{low} → {high}", file, format, progress or Progress())

    def to_sweep(
        self, file: Destination, format: str | None = None, progress: Progress | None = None
    ) -> None:
        from rankviz.export.sweep import write_sweep

        self.check_destination(file)
        _, low, high = self.ranking.names
        write_sweep(self.shots(), low, high, file, format, progress or Progress())

    def plan_sidecars(
        self,
        stars: Sequence[float] = STAR_CUTS,
        replace_ratings: bool = False,
        progress: Progress | None = None,
    ) -> list[Change]:
        """What `write_sidecars` would change. Nothing is written. Marked photos under a stack count too."""
        from rankviz.export.sidecars import plan_sidecars

        shots = self.shots(stars)
        if stacks := self.ranking.stacks:
            photos = stacks.unfolded.photos
            under = np.isin(stacks.numbers, stacks.tops[self.positions]) & ~np.isin(
                photos, self.ranking.photos
            )
            marked = np.flatnonzero(under & (self.ranking.marks()[photos] != 0))
            shots += Selection(stacks.unfolded, marked).shots(stars) if len(marked) else []
        return plan_sidecars(shots, replace_ratings, progress or Progress())

    @staticmethod
    def write_sidecars(changes: Sequence[Change], progress: Progress | None = None) -> Outcome:
        from rankviz.export.sidecars import write_sidecars

        return write_sidecars(changes, progress or Progress())
