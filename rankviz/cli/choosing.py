"""Which of the ranked photos `rankviz rank` takes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rankviz.errors import RankvizError, some_of

if TYPE_CHECKING:
    from rankviz.album import Album
    from rankviz.ranking.ranking import Ranking
    from rankviz.ranking.selection import Selection


@dataclass(frozen=True)
class Choosing:
    between: tuple[float, float]
    top: int | None
    bottom: int | None
    spread: int | None
    best: int | None
    variety: float
    swap: list[str]
    pick: list[str]
    as_picked: bool
    no_face: bool
    best_first: bool

    def check(self) -> None:
        """Before any long work."""
        from rankviz.ranking.choice import check_choosing

        if self.as_picked and not self.pick:
            raise RankvizError("--as-picked keeps the order of --pick, so name the photos with that.")
        check_choosing(self.between, self.top, self.bottom, self.spread, self.best, self.variety)

    def select(self, album: Album, ranking: Ranking) -> Selection:
        paths, swaps = (
            [album.catalog.paths[album.gatherer.photo(photo)] for photo in photos]
            for photos in (self.pick, self.swap)
        )
        selection = ranking.select(
            between=self.between, top=self.top, bottom=self.bottom, spread=self.spread, best=self.best,
            variety=self.variety, paths=paths or None, best_first=self.best_first, faceless=self.no_face,
        )  # fmt: skip
        if paths and (missing := sorted(set(paths) - set(selection.ranking.unfolded.paths))):
            unranked = "Not ranked, for want of a face or by a filter"
            why = "Not among those with no face" if self.no_face else unranked
            raise RankvizError(f"{why}: {some_of(missing)}.")
        if self.as_picked:
            taken = set(selection.paths)
            selection = selection.arranged(path for path in paths if path in taken)
        for path in swaps:
            selection = selection.swapped(path)
        return selection
