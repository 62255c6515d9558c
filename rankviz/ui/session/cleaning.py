"""The open album's junk, once the user has asked for it."""

import numpy as np

from rankviz.album import Album
from rankviz.jobs import Progress
from rankviz.ranking.junk.kinds import KINDS, Junk, JunkKind, find_junk, measure_blur
from rankviz.ranking.ranking import Ranking
from rankviz.store.catalog import Catalog


class Cleaning:
    def __init__(self) -> None:
        self.is_wanted = False
        self._junk: Junk | None = None
        self._revision = 0  # of the album, when it was searched
        self._counted_for: object = None
        self._counts: tuple[dict[str, int], int] = {}, 0

    def search(self, album: Album, progress: Progress) -> bool:
        """Slow, so it belongs in a job. Says whether there is a new result."""
        if is_due := self.is_wanted and self._revision != album.source.revision:
            snapshot = album.source.snapshot
            self._junk = find_junk(snapshot, album.fitter.words.looks, progress)
            self._revision = snapshot.revision
        return is_due

    def measure_blur(self, album: Album, progress: Progress) -> None:
        if self.is_wanted:
            measure_blur(album.source, album.fitter.words.looks, progress)

    def offered(self, kind: JunkKind, catalog: Catalog, marks: np.ndarray) -> np.ndarray:
        """Nothing is, between a scan and the search that follows it."""
        junk = self._junk
        return junk.offered(kind, marks) if junk and catalog.numbered_like(junk.catalog) else 0.0 * marks

    def to_reject(self, kind: JunkKind | None, ranking: Ranking) -> np.ndarray:
        """The unmarked photos on screen that are still on offer."""
        if not kind:
            return np.empty(0, int)
        marks = ranking.marks()
        is_open = (self.offered(kind, ranking.catalog, marks) > 0) & (marks == 0)
        return np.asarray(ranking.photos[is_open[ranking.photos]])

    def counts(
        self, kind: JunkKind | None, ranking: Ranking, marks_version: str
    ) -> tuple[dict[str, int], int]:
        """The album's unmarked photos of each kind, and the length of `to_reject`."""
        if self._junk and (now := (self._junk, kind, ranking, marks_version)) != self._counted_for:
            marks = ranking.marks()
            each = {str(one): self.offered(one, ranking.catalog, marks)[marks == 0] for one in KINDS}
            counts = {one: int(np.count_nonzero(values)) for one, values in each.items()}
            self._counts, self._counted_for = (counts, len(self.to_reject(kind, ranking))), now
        return self._counts
