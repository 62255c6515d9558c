"""Runs extractors over a fixed list of files, and keeps track of what is done."""

import functools
import os
import random
import threading
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from rankviz.cluster import Here
from rankviz.errors import RankvizError
from rankviz.indexing.extractor import Extractor, Task, decoder_key, failure_of, run_extractors
from rankviz.indexing.vectors import Vectors, VectorTable
from rankviz.jobs import Progress, map_on_threads
from rankviz.photos.cloud import NOT_HERE
from rankviz.photos.files import Listing, is_in_reach
from rankviz.store.catalog import Catalog, content_of, file_key
from rankviz.store.index import Indexed, Key, Manifest, Store
from rankviz.store.pruning import expired, prune

_MOVE_PROBES = 32
_GPU_SHARE = 1 / 8  # several workers decode for one GPU


class Indexer:
    """Other threads may take its catalog and vectors while it runs."""

    def __init__(self, store: Store, listing: Listing, prefix: str = "", revision: int = 0) -> None:
        """`prefix` is the folder of an album. Without one, the listing's paths are absolute."""
        self.store, self.listing, self.prefix = store, listing, prefix
        self.revision = revision  # rises whenever anything that it knows changes
        self.passing_failure: str | None = None  # of a file that may read well next time
        self._lock = threading.RLock()
        self._repairs = store.database.repairs
        self._keyed = functools.cache(lambda: {file_key(path): at for at, path in enumerate(listing.paths)})
        self._tables: dict[Key, VectorTable] = {}
        self._recall()

    def _recall(self) -> None:
        self._deletions = self.store.deletions()
        self._catalog: Catalog | None = None
        self._done: dict[Key, np.ndarray] = {}
        self._done_in: dict[Key, np.ndarray] = {}  # the revision, for what this indexer did itself
        manifest = self.store.manifest(self.prefix, self.listing.digest()) if self.prefix else None
        self.is_pruned = not self.prefix or bool(manifest and not expired(self.store, self.prefix))
        self._complete = manifest.complete if manifest else set()
        self._failures = manifest.errors if manifest else {}
        self._contents: list[bytes | None] = (
            np.frombuffer(manifest.contents, "V16").tolist() if manifest else [None] * len(self.listing.paths)
        )
        if not manifest:
            files = [os.fsencode(self.prefix + path) for path in self.listing.paths]
            known = self.store.files(files)
            for photo, (file, stamp) in enumerate(zip(files, self.listing.stamps, strict=True)):
                if (row := known.get(file)) and row[0] == stamp:
                    self._contents[photo] = row[1]
                    if row[2]:
                        self._failures[photo] = row[2]
        if absent := self.listing.absent:
            self._failures |= {at: NOT_HERE for at, path in enumerate(self.listing.paths) if path in absent}
        for photo in self._failures:
            self._contents[photo] = None

    @property
    def catalog(self) -> Catalog:
        with self._lock:
            self._catalog = self._catalog or Catalog(
                self.store,
                self.listing,
                self.prefix,
                self._contents.copy(),
                self._failures.copy(),
                self._keyed,
            )
            return self._catalog

    @property
    def is_outdated(self) -> bool:
        """Whether a repair has taken away something that it counts on."""
        return self._repairs != self.store.database.repairs

    def take_over(self, listing: Listing) -> bool:
        """If only sidecars or other files have changed, so that no vector has to be loaded again."""
        if self.passing_failure or self.is_outdated or self._deletions != self.store.deletions():
            return False
        if (listing.stamps, listing.paths) != (self.listing.stamps, self.listing.paths):
            return False
        with self._lock:
            self.listing, self._catalog = listing, None
            self.revision += 1
        return True

    # What is done

    def has_finished(self, extractor: Extractor) -> bool:
        """Known without a look at the store. If it is False, the extractor may still have nothing to do."""
        return extractor.key in self._complete

    def done(self, extractor: Extractor, revision: int | None = None) -> np.ndarray:
        """Now, or as of an earlier revision."""
        with self._lock:
            if (key := extractor.key) not in self._done:
                self._done[key] = done = np.full(len(self._contents), key in self._complete)
                if key not in self._complete and (stored := self.store.extracted(key, self._contents)):
                    done[:] = [content in stored for content in self._contents]
                done[list(self._failures)] = False
            is_past = revision is not None and revision != self.revision and key in self._done_in
            return self._done[key] & (self._done_in[key] <= revision) if is_past else self._done[key]

    def moment(self) -> tuple[int, Catalog]:
        with self._lock:
            return self.revision, self.catalog

    def missing(self, *extractors: Extractor) -> np.ndarray:
        """The readable photos that any of them has still to do."""
        with self._lock:
            lacking = ~np.logical_and.reduce([self.done(extractor) for extractor in extractors])
            lacking[list(self._failures)] = False
        return np.flatnonzero(lacking)

    def vectors(
        self, extractor: Extractor, catalog: Catalog, revision: int | None, unit: bool = True
    ) -> Vectors:
        """Of the photos that are done, and whose contents `catalog` knows."""
        with self._lock:
            wanted = self.done(extractor, revision)
            if catalog is not self._catalog:
                wanted = wanted & np.array(list(map(bool, catalog.contents)), bool)
            if extractor.key not in self._tables:
                self._tables[extractor.key] = VectorTable(extractor.key, len(wanted), unit)
            return self._tables[extractor.key].of(wanted, catalog)

    # Doing the rest

    def retry_failures(self, extractors: Iterable[Extractor]) -> None:
        """What failed in another version of the decoder or of an extractor gets another try."""
        if self._failures and self.store.retry_failures([decoder_key(), *(one.key for one in extractors)]):
            self.look_again()

    def look_again(self) -> None:
        """After something was deleted from the store."""
        with self._lock:
            self._tables.clear()
            self._recall()
            self.revision += 1

    def recognise_moved(self, progress: Progress, leaving_out: Container[str] = ()) -> None:
        """Know moved photos before a variant is chosen, or they might be embedded again in another."""
        if self._complete or self.store.is_empty():
            return

        def recognise(photos: list[int]) -> dict[int, Indexed]:
            read = {photo: self._read(photo, ()).result for photo in photos}
            return {p: one for p, one in read.items() if one.content and self.store.keys_of(one.content)}

        unknown = [
            photo
            for photo, content in enumerate(self._contents)
            if not (content or photo in self._failures or self.listing.paths[photo] in leaving_out)
        ]
        if not recognise(unknown[:: 1 + len(unknown) // _MOVE_PROBES]):  # spares new photos a second read
            return
        progress.begin("Recognising moved photos", len(unknown), "photos")
        for start in range(0, len(unknown), 64):
            self._commit(recognise(batch := unknown[start : start + 64]))
            progress.advance(len(batch))

    def run(
        self,
        extractors: Sequence[Extractor],
        photos: np.ndarray,
        progress: Progress,
        place: Here,
        stage: str,
        batch_size: int,
        order: Iterator[int] | None = None,
    ) -> None:
        """It commits as it goes. `order` gives the same photos, and is read only as they are needed."""
        missing, total = photos.tolist(), len(self._contents)
        batches = [missing[start : start + batch_size] for start in range(0, len(missing), batch_size)]
        random.Random(0).shuffle(batches)  # so that the part indexed first stands for the whole album
        queue = batches if order is None else iter(lambda: list(islice(order, batch_size)), [])

        def read(photo: int) -> Task:
            progress.check()
            return self._read(photo, extractors)

        def extract(batch: list[int]) -> dict[int, Indexed]:
            tasks = map(read, batch)
            results = place.call(
                run_extractors, extractors, tasks, gpu_share=_GPU_SHARE, check=progress.check
            )
            return dict(zip(batch, results, strict=True))

        progress.begin(stage, total, "photos", done=total - len(missing))
        for results in map_on_threads(extract, queue, place.slots, progress.cancel):
            self._commit(results)
            progress.advance(len(results))

    def _read(self, photo: int, extractors: Sequence[Extractor]) -> Task:
        from rankviz.photos.decode import UnreadablePhoto, read_file

        try:
            data = read_file(self.prefix + self.listing.paths[photo])
        except (UnreadablePhoto, OSError, MemoryError) as error:
            return Task(Indexed(failure=failure_of(error)))
        result = Indexed(content := content_of(data))
        stored = self.store.keys_of(content) if extractors else set()
        wanted = [extractor for extractor in extractors if extractor.key not in stored]
        needed = stored & {other.key for extractor in wanted for other in extractor.needs}
        outputs = {key: self.store.output(key, content) for key in needed}
        thumbnail = self.store.thumbnail(content) if stored and wanted else None
        return Task(result, data if wanted else b"", frozenset(one.key for one in wanted), outputs, thumbnail)

    def _commit(self, results: dict[int, Indexed]) -> None:
        files = {photo: self.prefix + self.listing.paths[photo] for photo in results}
        passing = {p: one.failure for p, one in results.items() if one.failure and not one.failure.source}
        for folder in {os.path.dirname(files[photo]) for photo in passing}:
            if not is_in_reach(folder) or sum(failure.drive_failed for failure in passing.values()) > 1:
                raise RankvizError(
                    f"{folder} is out of reach. Plug its drive in and go on; finished work is kept."
                )
        lasting = [(files[p], self.listing.stamps[p], one) for p, one in results.items() if p not in passing]
        self.store.commit(lasting)
        stored = {p: self.store.keys_of(one.content) if one.content else set() for p, one in results.items()}
        with self._lock:
            for photo, result in results.items():
                if result.failure:
                    self._failures[photo] = result.failure.reason
                if self._contents[photo] not in (None, result.content):  # edited since the scan
                    self._tables.clear()
                if result.failure or self._contents[photo] != result.content or result.changes_facts:
                    self._contents[photo], self._catalog = result.content, None
                for key, done in self._done.items():
                    if key in stored[photo] and not done[photo]:
                        if key not in self._done_in:
                            self._done_in[key] = np.zeros(len(done), np.int32)
                        self._done_in[key][photo] = self.revision + 1
                    done[photo] = key in stored[photo]
            for photo, failure in passing.items():
                self.passing_failure = f"{files[photo]}: {failure.reason}"
            self.revision += 1

    # Once all is read

    def prune(self) -> list[str]:
        """Returns the folders that the album, or a part of it, was moved from."""
        undisturbed = self._deletions == self.store.deletions()
        moved_from, self.is_pruned = prune(self.store, self.prefix, self.listing), True
        if undisturbed:  # its own photos are not among what was deleted
            self._deletions = self.store.deletions()
        return moved_from

    def remember(self, finished: Iterable[Extractor]) -> None:
        """So that reopening the album takes one read."""
        keys = {extractor.key for extractor in finished}
        if self.prefix and not keys <= self._complete and not self.passing_failure:
            self._complete |= keys
            contents = b"".join(content or bytes(16) for content in self._contents)
            manifest = Manifest(contents, self._failures, self._complete)
            self.store.commit_manifest(self.prefix, self.listing.digest(), manifest, self._deletions)
