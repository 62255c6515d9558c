"""An album's photos and their features at one moment."""

import functools
from collections.abc import Callable

import numpy as np

from rankviz.axes.evidence import View
from rankviz.encoders.specs import CutOffs
from rankviz.indexing.features import Features
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.ranking.facts import Facts
from rankviz.ranking.same_picture import PixelCheck, Verdicts
from rankviz.ranking.stacks import find_stacks, soft_frames
from rankviz.store.catalog import Catalog


class Derived:
    """What is slow to work out, kept from one snapshot to the next while its inputs are the same."""

    def __init__(self, cut_offs: CutOffs) -> None:
        self.cut_offs = cut_offs
        self.facts = functools.lru_cache(maxsize=1)(Facts.of)
        self._stacks: tuple[Vectors, np.ndarray, np.ndarray] | None = None
        self._verdicts: Verdicts = {}

    def stacks(self, catalog: Catalog, vectors: Vectors, taken: np.ndarray, progress: Progress) -> np.ndarray:
        last = self._stacks
        if not (last and last[0] is vectors and np.array_equal(last[1], taken, equal_nan=True)):
            found = find_stacks(vectors, taken, self.cut_offs, progress, PixelCheck(catalog, self._verdicts))
            self._stacks = last = vectors, taken, found
        return last[2]


class Snapshot:
    """It never changes, whatever is indexed meanwhile. Features are loaded when they are first asked for."""

    def __init__(
        self, catalog: Catalog, revision: int, load: Callable[[View], Features], derived: Derived
    ) -> None:
        self.catalog, self.cut_offs = catalog, derived.cut_offs
        self.revision = revision  # a later snapshot of the album has a higher one
        self._load, self._derived = functools.cache(load), derived
        self.is_one_person = False  # whether all its faces are one person's, at most one a photo

    def only_faces(self, rows: np.ndarray, *, is_one_person: bool) -> "Snapshot":
        """The same photos, as if they had no faces but these rising rows of `vectors("faces")`."""

        def load(view: View) -> Features:
            return self._load(view).only_rows(rows) if view == "faces" else self._load(view)

        narrowed = Snapshot(self.catalog, self.revision, load, self._derived)
        narrowed.is_one_person = is_one_person
        return narrowed

    def vectors(self, view: View = "photo") -> Vectors:
        """The plain embeddings."""
        return self._load(view).vectors

    def features(self, view: View = "photo") -> Features:
        return self._load(view)

    @functools.cached_property
    def facts(self) -> Facts:
        """Dates, stars and tags."""
        return self._derived.facts(self.catalog)

    def soft_frames(self, stack_of: np.ndarray) -> np.ndarray:
        return soft_frames(stack_of, self.features().sharpness())

    def stacks(self, progress: Progress | None = None) -> np.ndarray:
        """A number for each photo, shared by near-duplicates and bursts."""
        return self._derived.stacks(self.catalog, self.vectors(), self.facts.moments, progress or Progress())
