"""A fixed list of files, what the store knows of them, and the indexing of the rest."""

import functools
import os
import random
import threading
from bisect import bisect_left
from collections.abc import Container, Iterable

import numpy as np
import xxhash

from rankviz.cluster import HERE, Here
from rankviz.encoders.base import EXACT, HALF, Encoder
from rankviz.encoders.devices import best_device
from rankviz.encoders.runtimes import VARIANTS, choose_variant
from rankviz.errors import RankvizError
from rankviz.indexing.extractor import Recipe, decoder_version, embed_photos, read_files
from rankviz.indexing.vectors import Vectors, VectorTable
from rankviz.jobs import Progress, map_on_threads
from rankviz.photos.files import Listing, is_in_reach, list_files
from rankviz.store.index import Indexed, Manifest, Store
from rankviz.store.pruning import prune

_MOVE_PROBES = 32
_GPU_SHARE = 1 / 8  # several workers decode for one GPU


def file_key(path: str) -> str:
    """Names a file of an album, as an id names a content, in a form that any page can hold."""
    return xxhash.xxh3_64_hexdigest(os.fsencode(path))


class Catalog:
    """A photo is known by its place in `paths`, which are sorted."""

    def __init__(self, store: Store, listing: Listing, prefix: str = "") -> None:
        self.store, self.listing, self.prefix = store, listing, prefix
        self.paths = listing.paths
        self.contents: list[bytes | None]
        self.revision = 0
        self._tables: dict[str, VectorTable] = {}
        self._photo_with: dict[bytes | None, int] | None = None
        self._lock = threading.RLock()
        self._complete: set[str]
        self.passing_failure: str | None = None  # of a file that may read well next time
        self._repairs = store.database.repairs
        self._recall()
        if self._unreadable.any() and store.retry_failures(decoder_version()):
            self._recall()

    @classmethod
    def of_files(cls, store: Store, files: Iterable[str]) -> "Catalog":
        return cls(store, list_files(files))

    @property
    def is_outdated(self) -> bool:
        """Whether a repair has taken away something that it counts on."""
        return self._repairs != self.store.database.repairs

    def _recall(self) -> None:
        self._forgettings = self.store.forgettings()
        self.contents, self._skipped = [None] * len(self.paths), dict(self.listing.unreadable)
        self._unreadable, self._complete = np.zeros(len(self.paths), bool), set()
        manifest = self.prefix and self.store.manifest(self.prefix, self.listing.digest())
        self.is_pruned = bool(manifest) or not self.prefix
        if manifest:
            self._recall_whole(manifest)
        else:
            self._recall_each()

    def _recall_whole(self, manifest: Manifest) -> None:
        self.contents, self._complete = np.frombuffer(manifest.contents, "V16").tolist(), manifest.complete
        for photo, reason in manifest.errors.items():
            self.contents[photo] = None
            self._skip(photo, reason)

    def prune(self) -> list[str]:
        """Once all is read. Returns the folders that the album, or a part of it, was moved from."""
        undisturbed = self._forgettings == self.store.forgettings()
        moved_from, self.is_pruned = prune(self.store, self.prefix, self.listing), True
        if undisturbed:  # its own photos are not among what was deleted
            self._forgettings = self.store.forgettings()
        return moved_from

    def remember_whole(self, encoder: Encoder, view: str, exact: bool) -> None:
        space = self.fullest(encoder, view, exact).space
        if self.prefix and space not in self._complete and not self.passing_failure:
            self._complete.add(space)
            contents = b"".join(content or bytes(16) for content in self.contents)
            errors = {
                photo: self._skipped[self.paths[photo]] for photo in np.flatnonzero(self._unreadable).tolist()
            }
            self.store.commit_manifest(
                self.prefix,
                self.listing.digest(),
                Manifest(contents, errors, self._complete),
                self._forgettings,
            )

    def _recall_each(self) -> None:
        files = [os.fsencode(self.prefix + path) for path in self.paths]
        known = self.store.files(files)
        for photo, (file, stamp) in enumerate(zip(files, self.listing.stamps, strict=True)):
            if (row := known.get(file)) and row[0] == stamp:
                self.contents[photo] = row[1]
                if row[2]:
                    self._skip(photo, row[2])

    def _skip(self, photo: int, reason: str) -> None:
        self._unreadable[photo] = True
        self._skipped[self.paths[photo]] = reason

    @property
    def skipped(self) -> dict[str, str]:
        return self._skipped.copy()  # indexing may add to it while the caller reads

    def take_over(self, listing: Listing) -> bool:
        """If only sidecars or other files have changed, so that no vector has to be loaded again."""
        old, current = (
            self.listing,
            self._forgettings == self.store.forgettings() and not self.passing_failure,
        )
        if (
            not current
            or self.is_outdated
            or (listing.stamps, listing.paths, listing.unreadable)
            != (
                old.stamps,
                old.paths,
                old.unreadable,
            )
        ):
            return False
        with self._lock:
            self.listing = listing
            self.revision += 1
        return True

    @property
    def readable(self) -> int:
        return len(self.paths) - int(np.count_nonzero(self._unreadable))

    @property
    def is_read(self) -> bool:
        """Whether every readable file's content is known."""
        return all(self._unreadable[photo] for photo, content in enumerate(self.contents) if not content)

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

    @functools.cached_property
    def photo_keyed(self) -> dict[str, int]:
        return {file_key(path): photo for photo, path in enumerate(self.paths)}

    def _table(self, recipe: Recipe) -> VectorTable:
        with self._lock:
            if recipe.space not in self._tables:
                stored = np.zeros(len(self.paths), bool)
                if recipe.space in self._complete:
                    stored = ~self._unreadable
                elif embedded := self.store.embedded(recipe.space, list(filter(None, self.contents))):
                    stored[:] = [content in embedded for content in self.contents]
                self._tables[recipe.space] = VectorTable(recipe.space, stored)
            return self._tables[recipe.space]

    def _missing(self, recipe: Recipe) -> np.ndarray:
        return np.flatnonzero(~self._table(recipe).stored & ~self._unreadable)

    def fullest(self, encoder: Encoder, view: str, exact: bool) -> Recipe:
        """The one variant to rank with: that which covers most photos."""
        recipes = [
            Recipe(encoder, variant, view, self.store.prepared)
            for variant in ((EXACT,) if exact else VARIANTS)
        ]
        recipes = [recipe for recipe in recipes if recipe.space in self._complete] or recipes
        return max(recipes, key=lambda recipe: np.count_nonzero(self._table(recipe).stored))

    def count_missing(self, encoder: Encoder, view: str, exact: bool) -> int:
        return len(self._missing(self.fullest(encoder, view, exact)))

    def vectors(self, encoder: Encoder, view: str, exact: bool) -> Vectors:
        with self._lock:
            return self._table(self.fullest(encoder, view, exact)).snapshot(self.store, self.contents)

    def index(self, encoder: Encoder, view: str, exact: bool, progress: Progress, place: Here = HERE) -> None:
        self.recognise_moved(progress)
        if self.count_missing(encoder, view, exact):
            encoder.download(progress)
            cache = self.store.prepared
            missing = {
                variant: len(self._missing(Recipe(encoder, variant, view, cache))) for variant in VARIANTS
            }
            variant = (
                EXACT
                if exact
                else HALF
                if place.has_gpus
                else choose_variant(encoder, missing, cache, progress)
            )
            self._embed_missing(Recipe(encoder, variant, view, cache), progress, place)

    def recognise_moved(self, progress: Progress, leaving_out: Container[str] = ()) -> None:
        """Know moved photos before a variant is chosen, or they might be embedded again in another."""
        if self._complete or self.store.is_empty():
            return

        def recognise(photos: list[int]) -> list[tuple[int, Indexed]]:
            found = zip(photos, read_files(map(self.file, photos), lambda _: True), strict=True)
            return [
                (photo, read)
                for photo, (read, _) in found
                if read.content and self.store.metadata([read.content])
            ]

        unknown = [
            photo
            for photo, content in enumerate(self.contents)
            if not (content or self._unreadable[photo] or self.paths[photo] in leaving_out)
        ]
        if not recognise(unknown[:: 1 + len(unknown) // _MOVE_PROBES]):  # spares new photos a second read
            return
        progress.begin("Recognising moved photos", len(unknown), "photos")
        for start in range(0, len(unknown), 64):
            known = recognise(batch := unknown[start : start + 64])
            self.store.commit(
                None, [(self.file(photo), self.listing.stamps[photo], read) for photo, read in known]
            )
            with self._lock:
                for photo, read in known:
                    self.contents[photo] = read.content
                self._photo_with = None
                for table in self._tables.values():
                    embedded = self.store.embedded(table.space, [read.content or b"" for _, read in known])
                    table.stored[[photo for photo, read in known if read.content in embedded]] = True
                self.revision += 1
            progress.advance(len(batch))

    def _embed_missing(self, recipe: Recipe, progress: Progress, place: Here) -> None:
        missing = self._missing(recipe)
        size = 4 if recipe.view == "faces" else 64 if place.has_gpus or best_device() != "cpu" else 16
        batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        random.Random(0).shuffle(batches)  # so that the part indexed first stands for the whole album

        def is_stored(content: bytes) -> bool:
            progress.check()
            return bool(self.store.embedded(recipe.space, [content]))

        def embed(batch: np.ndarray) -> tuple[np.ndarray, list[Indexed]]:
            read = read_files(map(self.file, batch), is_stored)
            return batch, place.call(embed_photos, recipe, read, gpu_share=_GPU_SHARE, check=progress.check)

        stage = "Finding faces" if recipe.view == "faces" else "Indexing"
        progress.begin(stage, len(self.paths), "photos", done=len(self.paths) - len(missing))
        for batch, results in map_on_threads(embed, batches, place.slots, progress.cancel):
            self._commit(recipe, batch.tolist(), results)
            progress.advance(len(batch))

    def _commit(self, recipe: Recipe, photos: list[int], results: list[Indexed]) -> None:
        pairs = list(zip(photos, results, strict=True))
        for folder in {os.path.dirname(self.file(photo)) for photo, result in pairs if not result.lasting}:
            if not is_in_reach(folder) or sum(result.drive_failed for result in results) > 1:
                raise RankvizError(
                    f"{folder} is out of reach. Plug its drive in and go on; finished work is kept."
                )
        if any(result.error and result.lasting for result in results):
            self.store.retry_failures(decoder_version())  # so that these are known as this version's
        self.store.commit(
            recipe.space, [(self.file(p), self.listing.stamps[p], result) for p, result in pairs]
        )
        with self._lock:
            for photo, result in pairs:
                if result.error:
                    self._skip(photo, result.error)
                    if not result.lasting:
                        self.passing_failure = f"{self.file(photo)}: {result.error}"
                    continue
                self.contents[photo] = result.content
                self._table(recipe).stored[photo] = True
                if self._photo_with is not None:
                    self._photo_with.setdefault(result.content, photo)
            self.revision += 1
