"""A part of a ranking, to take away. Its photos keep the ranks and percentiles of the whole."""

from __future__ import annotations

import functools
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

import numpy as np

from rankviz.axes.order import STRIP_STOPS
from rankviz.errors import RankvizError, counted
from rankviz.export.film.plan import USUAL_FILM, USUAL_SECONDS, Caption, Film
from rankviz.export.shot import KEPT_STARS, Outcome, Shot
from rankviz.export.table import write_order
from rankviz.jobs import Progress
from rankviz.photos.destination import Destination, opened
from rankviz.photos.files import pasted_path
from rankviz.ranking.choice import Choice
from rankviz.store.pictures import Pictures

if TYPE_CHECKING:
    from rankviz.export.sidecars import Change
    from rankviz.export.strip import Strip

ExportKind = Literal["csv", "contact_sheet", "sweep", "film", "copies", "zip"]
STAR_CUTS = (20.0, 50.0, 80.0, 95.0)  # the percentiles at which two, three, four and five stars begin


class Selection(Choice):
    """Made by `Ranking.select`. Exports return an `Outcome`, which names the files that were left out."""

    def __repr__(self) -> str:
        return f"<Selection of {counted(len(self), 'photo')}>"

    def _repr_html_(self) -> str:
        """Numbered as in an export."""
        from rankviz.export.notebook import MOST_SHOWN, gallery, paragraph

        pictures, frames = Pictures(self.ranking.catalog.store), self._numbered
        places = np.linspace(0, len(self) - 1, min(len(self), MOST_SHOWN)).round().astype(int).tolist()
        shown = {place + 1: self.ranking.unfolded[int(frames[place])] for place in places}
        part = f", of which {len(shown)} are shown" if len(shown) < len(self) else ""
        return paragraph(f"Selection of {counted(len(self), 'photo')}{part}") + gallery(
            (pictures.tile(photo.id, photo.face, 0), f"{number:,}. {photo.path}")
            for number, photo in shown.items()
        )

    def stars(self, cuts: Sequence[float] = STAR_CUTS) -> list[int]:
        """By percentile. A photo marked as kept gets at least four, and a rejected one −1."""
        self.need_places("star ratings")
        if len(cuts) != 4 or list(cuts) != sorted(cuts) or not 0 <= cuts[0] <= cuts[-1] <= 100:
            raise RankvizError("Give four rising percentiles at which 2, 3, 4 and 5 stars begin.")
        stars = 1 + np.searchsorted(cuts, self.ranking.percentiles[self.positions], side="right")
        marks = self.marks()
        return list(np.select([marks < 0, marks > 0], [-1, np.maximum(stars, KEPT_STARS)], stars).tolist())

    def shots(self, stars: Sequence[float] | None = None) -> list[Shot]:
        """With `stars`, the percentiles at which the ratings change."""
        if not len(self):
            raise RankvizError("No photo is chosen, so there is nothing to export.")
        catalog, pictures = self.ranking.catalog, Pictures(self.ranking.catalog.store)
        ratings: Sequence[int | None] = self.stars(stars) if stars else [None] * len(self)
        percentiles, kept = self.ranking.percentiles[self.positions].tolist(), (self.marks() > 0).tolist()
        percentiles = [None] * len(self) if self.faceless else percentiles
        shots = []
        for at, frame in enumerate(self._numbered.tolist()):
            photo = self.ranking.unfolded[frame]
            file, raw = catalog.prefix + photo.path, catalog.listing.companions.get(photo.path)
            raw = raw and catalog.prefix + raw
            picture = functools.partial(pictures.tile, photo.id, photo.face)
            shots.append(Shot(file, photo.path, at + 1, percentiles[at], ratings[at], raw, picture, kept[at]))
        return shots

    def write_csv(self, stream: IO[str], *, plain: bool = False) -> None:
        """`plain` is for a pipe: the same four columns, whatever part of the album this is."""
        columns = (
            self.positions + 1,
            self.ranking.unfolded.scores[self._numbered],
            self.ranking.percentiles[self.positions],
        )
        ranks, scores, percentiles = (column.tolist() for column in columns)
        more: dict[str, Iterable[object]] = {}
        places = [None] * len(self) if self.faceless else zip(ranks, scores, percentiles, strict=True)
        if ranks != (numbers := list(range(1, len(self) + 1))) or self.faceless:
            more["number"] = numbers
        if share := self.scope.share:
            more["among"] = [share.replace(",", "")] * len(self)
        if ages := self.ranking.ages:
            more |= ages.columns(self.ranking.unfolded.rows[self._numbered])
        write_order(stream, zip(self.paths, places, strict=True), {} if plain else more)

    def to_csv(self, file: str | os.PathLike[str]) -> None:
        """Writes the chosen photos' rank, path, score and percentile.

        Args:
            file: It is replaced if it exists.

        >>> ranking.select(top=3).to_csv("best.csv")
        """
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
        """Writes numbered copies.

        Args:
            folder: A new or empty one, outside the album.
            stars: The four percentiles at which 2, 3, 4 and 5 stars begin, to rate the copies.
            replace_ratings: Also rates the photos that the user has rated.
            progress: Reports the work, and can cancel it.

        >>> ranking.select(top=3).to_folder("best", stars=(20, 50, 80, 95))
        """
        from rankviz.export.copies import write_copies

        target = Path(pasted_path(folder))
        if target.resolve().is_relative_to(self.ranking.catalog.prefix):
            raise RankvizError("Copies inside the album would show up in it. Choose a folder outside it.")
        return write_copies(self.shots(stars), target, progress or Progress(), replace_ratings)

    def to_zip(
        self,
        stream: IO[bytes],
        stars: Sequence[float] | None = None,
        replace_ratings: bool = False,
        progress: Progress | None = None,
    ) -> Outcome:
        """Writes numbered copies into a zip file.

        Args:
            stream: Open for writing bytes.
            stars, replace_ratings, progress: As for `to_folder`.

        >>> with open("best.zip", "wb") as stream:
        ...     ranking.select(top=3).to_zip(stream)
        """
        from rankviz.export.copies import write_zip

        return write_zip(self.shots(stars), stream, progress or Progress(), replace_ratings, self.scope)

    def strip(self, count: int = STRIP_STOPS) -> Strip:
        """Of the best N or of photos in an order of the user's; for any other part, of the whole ranking."""
        self.need_places("a strip")
        return (self.alone() if self.by_hand or self.variety is not None else self.ranking).strip(count)

    def to_contact_sheet(
        self, file: Destination, format: str | None = None, progress: Progress | None = None, title: str = ""
    ) -> Outcome:
        """Writes pages of captioned thumbnails.

        Args:
            file: A path, or a stream that is open for writing bytes.
            format: "pdf", "jpg" or "png"; by default the file's suffix.
            progress: Reports the work, and can cancel it.
            title: By default the axis's.

        >>> ranking.select(top=6).to_contact_sheet("best.pdf")
        """
        from rankviz.export.contact_sheet import write_contact_sheet

        name, low, high = self.ranking.names
        title = title or name or f"{low} → {high}"
        return write_contact_sheet(self.shots(), title, file, format, progress or Progress(), self.scope)

    def to_sweep(
        self, file: Destination, format: str | None = None, progress: Progress | None = None
    ) -> Outcome:
        """Writes an animation from one end to the other.

        Args:
            file, progress: As for `to_contact_sheet`.
            format: "gif" or "webp"; by default the file's suffix.

        >>> ranking.select(spread=5).to_sweep("sweep.gif")
        """
        from rankviz.export.sweep import write_sweep

        self.need_places("a sweep")
        _, low, high = self.ranking.names
        return write_sweep(self.shots(), low, high, file, format, progress or Progress(), self.scope)

    def to_film(
        self,
        file: Destination,
        seconds: float = USUAL_SECONDS,
        caption: Caption | None = None,
        progress: Progress | None = None,
    ) -> Outcome:
        """Writes an MP4 from the low end, or as arranged, with the best photo of each step. Eyes are aligned.

        Args:
            file, progress: As for `to_contact_sheet`.
            seconds: Its length. It shows at most one photo a second, and no rejected one.
            caption: "age" or "date", under each photo that has one.

        >>> ranking.select().to_film("film.mp4", seconds=3)
        """
        from rankviz.export.film.writer import write_film
        from rankviz.ranking.filming import film_steps

        frames = self._numbered if self.by_hand else np.sort(self.frames)
        steps = film_steps(self.ranking.unfolded, frames, Film(seconds, caption), by_hand=bool(self.by_hand))
        return write_film(steps, seconds, self.ranking.catalog.store, file, progress or Progress())

    def export(
        self,
        kind: ExportKind,
        path: Path,
        stars: Sequence[float] | None,
        replace_ratings: bool,
        progress: Progress,
        title: str = "",
        film: Film = USUAL_FILM,
    ) -> Outcome:
        """Any export that makes one file or folder, for the command line and the app alike."""
        match kind:
            case "csv":
                self.to_csv(path)
            case "contact_sheet":
                return self.to_contact_sheet(path, None, progress, title)
            case "sweep":
                return self.to_sweep(path, None, progress)
            case "film":
                return self.to_film(path, film.seconds, film.caption, progress)
            case "copies":
                return self.to_folder(path, stars, replace_ratings, progress)
            case "zip":
                with opened(path) as stream:
                    return self.to_zip(stream, stars, replace_ratings, progress)
        return Outcome(len(self))

    def plan_sidecars(
        self,
        stars: Sequence[float] = STAR_CUTS,
        replace_ratings: bool = False,
        progress: Progress | None = None,
    ) -> list[Change]:
        """What `write_sidecars` would change. Nothing is written. Marked photos under a stack count too.

        Args:
            stars, replace_ratings, progress: As for `to_folder`.

        >>> [(change.sidecar, change.after) for change in ranking.select(top=3).plan_sidecars()]
        """
        from rankviz.export.sidecars import plan_sidecars

        return plan_sidecars(self.for_sidecars().shots(stars), replace_ratings, progress or Progress())

    @staticmethod
    def write_sidecars(changes: Sequence[Change], progress: Progress | None = None) -> Outcome:
        """Writes ratings to XMP files beside the originals.

        Args:
            changes: From `plan_sidecars`.
            progress: Reports the work, and can cancel it.

        >>> best = ranking.select(top=3)
        >>> best.write_sidecars(best.plan_sidecars())
        """
        from rankviz.export.sidecars import write_sidecars

        return write_sidecars(changes, progress or Progress())
