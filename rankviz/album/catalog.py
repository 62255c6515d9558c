"""A fixed list of files, what the store knows of them, and the indexing of the rest."""

import os
import random
import threading
from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from rankviz.album.embedding import Recipe, embed_files
from rankviz.album.store import Indexed, Store
from rankviz.album.vectors import Vectors, VectorTable
from rankviz.encoders.base import EXACT, Encoder
from rankviz.encoders.devices import best_device
from rankviz.encoders.runtimes import VARIANTS, cheapest_variant
from rankviz.jobs import Progress, map_on_threads, usable_cores
from rankviz.photos.files import Listing, list_files

_MOST_THREADS = 16


class Catalog:
    """A photo is known by its place in `paths`, which are sorted."""

    def __init__(self, store: Store, listing: Listing, prefix: str = "") -> None:
        self.store, self.listing, self.prefix = store, listing, prefix
        self.paths = listing.paths
        self.contents: list[bytes | None] = [None] * len(self.paths)
        self.skipped = dict(listing.unreadable)
        self.revision = 0
        self._unreadable = np.zeros(len(self.paths), bool)
        self._tables: dict[str, VectorTable] = {}
        self._photo_with: dict[bytes | None, int] | None = None
        self._lock = threading.RLock()
        self._recall()

    @classmethod
    def of_files(cls, store: Store, files: Iterable[str]) -> "Catalog":
        return cls(store, list_files(files))

    def _recall(self) -> None:
        files = [os.fsencode(self.prefix + path) for path in self.paths]
        known = self.store.files(files)
        for photo, (file, stamp) in enumerate(zip(files, self.listing.stamps, strict=True)):
            if (row := known.get(file)) and row[0] == stamp:
                self.contents[photo] = row[1]
                if row[2]:
                    self._skip(photo, row[2])

    def _skip(self, photo: int, reason: str) -> None:
        self._unreadable[photo] = True
        self.skipped = self.skipped | {self.paths[photo]: reason}  # a new dict: others may be reading

    def file(self, photo: int) -> str:
        return self.prefix + self.paths[photo]

    def photo_at(self, path: str) -> int | None:
        photo = bisect_left(self.paths, path)
        return photo if self.paths[photo : photo + 1] == [path] else None

    def photo_with(self, content: bytes) -> int | None:
        """The first of the files with this content."""
        with self._lock:
            if self._photo_with is None:
                self._photo_with = dict(zip(self.contents[::-1], range(len(self.paths))[::-1], strict=True))
            return self._photo_with.get(content)

    def _table(self, recipe: Recipe) -> VectorTable:
        with self._lock:
            if recipe.space not in self._tables:
                embedded = self.store.embedded(recipe.space, list(filter(None, self.contents)))
                stored = np.zeros(len(self.paths), bool)
                if embedded:
                    stored[:] = [content in embedded for content in self.contents]
                self._tables[recipe.space] = VectorTable(recipe.space, stored)
            return self._tables[recipe.space]

    def _missing(self, recipe: Recipe) -> np.ndarray:
        return np.flatnonzero(~self._table(recipe).stored & ~self._unreadable)

    def fullest(self, encoder: Encoder, view: str, exact: bool) -> Recipe:
        """The one variant to rank with: that which covers most photos."""
        recipes = [Recipe(encoder, variant, view) for variant in ((EXACT,) if exact else VARIANTS)]
        return max(recipes, key=lambda recipe: np.count_nonzero(self._table(recipe).stored))

    def count_missing(self, encoder: Encoder, view: str, exact: bool) -> int:
        return len(self._missing(self.fullest(encoder, view, exact)))

    def vectors(self, encoder: Encoder, view: str, exact: bool) -> Vectors:
        with self._lock:
            return self._table(self.fullest(encoder, view, exact)).snapshot(self.store, self.contents)

    def index(self, encoder: Encoder, view: str, exact: bool, progress: Progress) -> None:
        if not self.count_missing(encoder, view, exact):
            return
        encoder.download(progress)
        missing = {variant: len(self._missing(Recipe(encoder, variant, view))) for variant in VARIANTS}
        self._embed_missing(Recipe(encoder, EXACT if exact else cheapest_variant(missing), view), progress)

    def _embed_missing(self, recipe: Recipe, progress: Progress) -> None:
        missing = self._missing(recipe)
        size = 4 if recipe.view == "faces" else 16 if best_device() == "cpu" else 64
        batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        random.Random(0).shuffle(batches)  # so that the part indexed first stands for the whole album

        def is_stored(content: bytes) -> bool:
            progress.check()
            return bool(self.store.embedded(recipe.space, [content]))

        def embed(batch: np.ndarray) -> tuple[np.ndarray, list[Indexed]]:
            return batch, embed_files(recipe, [self.file(photo) for photo in batch], is_stored)

        stage = "Finding faces" if recipe.view == "faces" else "Indexing"
        progress.begin(stage, len(self.paths), "photos", done=len(self.paths) - len(missing))
        for batch, results in map_on_threads(embed, batches, min(usable_cores(), _MOST_THREADS)):
            self._commit(recipe, batch.tolist(), results)
            progress.advance(len(batch))

    def _commit(self, recipe: Recipe, photos: list[int], results: list[Indexed]) -> None:
        pairs = list(zip(photos, results, strict=True))
        self.store.commit(
            recipe.space, [(self.file(p), self.listing.stamps[p], result) for p, result in pairs]
        )
        with self._lock:
            for photo, result in pairs:
                if result.error:
                    self._skip(photo, result.error)
                    continue
                self.contents[photo] = result.content
                self._table(recipe).stored[photo] = True
                if self._photo_with is not None:
                    self._photo_with.setdefault(result.content, photo)
            self.revision += 1
