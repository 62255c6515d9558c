"""A folder that is kept indexed, and hands out snapshots of itself."""

import os
from collections.abc import Callable, Container
from pathlib import Path

import numpy as np

from rankviz.axes.evidence import View
from rankviz.axes.features import COLUMNS, NO_BLOCKS, USUAL_BLOCKS, Blocks
from rankviz.cluster import HERE, Here
from rankviz.encoders import Encoder
from rankviz.encoders.custom import StoredEmbeddings
from rankviz.errors import RankvizError, again_after_repair
from rankviz.indexing.features import Features
from rankviz.indexing.indexer import Indexer
from rankviz.indexing.recipe import Recipe
from rankviz.jobs import Progress
from rankviz.photos import cloud
from rankviz.photos.files import Listing, as_folder, is_in_reach, list_folder
from rankviz.ranking.snapshot import Derived, Snapshot
from rankviz.ranking.stacks import stacked
from rankviz.store.workspace import Workspace


def _all_skipped(listing: Listing) -> str:
    named = [f"{path} ({reason})" for path, reason in sorted(listing.unreadable.items())[:3]]
    more = len(listing.unreadable) - len(named)
    return (
        f" that can be read. Skipped: {', '.join(named)}{f' and {more:,} more' * bool(more)}" if named else ""
    )


class Source:
    @again_after_repair
    def __init__(
        self, folder: Path, workspace: Workspace, encoder: Encoder, exact: bool, place: Here = HERE
    ) -> None:
        self.folder, self.workspace, self.encoder, self.exact = folder, workspace, encoder, exact
        self.is_frozen = False
        self._place, self._derived = place, Derived(encoder.cut_offs)
        self._indexer = Indexer(workspace.store, Listing())
        self._snapshot: Snapshot | None = None

    def recipe(self, view: View) -> Recipe:
        return Recipe(self.encoder, view, self.exact)

    @property
    def revision(self) -> int:
        """0 until the first scan. It rises whenever the photos or their features change."""
        return self._indexer.revision

    @property
    def snapshot(self) -> Snapshot:
        indexer, last = self._indexer, self._snapshot
        if last and last.revision == indexer.revision:
            return last
        revision, catalog = indexer.moment()

        def load(view: View) -> Features:
            return self.recipe(view).features(indexer, catalog, revision)

        self._snapshot = snapshot = Snapshot(catalog, revision, load, self._derived)
        return snapshot

    @property
    def needs_scan(self) -> bool:
        return not self.revision or self._indexer.is_outdated

    def missing(self, view: View = "photo", blocks: Blocks = NO_BLOCKS) -> int:
        """How many photos cannot be ranked in this view until `index` has done them."""
        return self.recipe(view).missing(self._indexer, blocks)

    def is_complete(self, view: View, blocks: Blocks = NO_BLOCKS) -> bool:
        return self.revision > 0 and not self.missing(view, blocks)

    def lacks_detail(self, view: View) -> bool:
        """Whether some photos were embedded without the usual blocks, as in an index of format 1."""
        return self.missing(view, USUAL_BLOCKS) > self.missing(view)

    def list_files(self, progress: Progress) -> Listing:
        """The folder as it is now."""
        listing = list_folder(as_folder(self.folder), progress.check)
        # Our own sample album and dropped photos are not part of a folder that happens to contain them.
        listing.leave_out(self.folder, self.workspace.data, self.workspace.cache)
        return listing

    @again_after_repair
    def scan(self, progress: Progress) -> None:
        """Looks for new, changed and removed files."""
        if self.is_frozen and not self.needs_scan:
            return
        progress.begin("Looking for photos")
        listing = self.list_files(progress)
        if listing.paths and listing.unreadable and not is_in_reach(self.folder):
            listing.unreadable["."] = "its drive was unplugged"
        if reason := listing.unreadable.get("."):
            raise RankvizError(f"{self.folder} cannot be read: {reason}.")
        if not listing.paths:
            raise RankvizError(
                f"There are no photos in {self.folder}{_all_skipped(listing)}. Choose another folder."
            )
        if not self._indexer.take_over(listing):
            prefix = os.path.join(self.folder, "")
            self._indexer = Indexer(self.workspace.store, listing, prefix, self.revision + 1)
        self.workspace.remember_album(self.folder)

    def fetch(self, progress: Progress) -> None:
        """Has the photos that are only in the cloud downloaded, and scans again."""
        try:
            listing = self.list_files(progress)
            cloud.fetch(self.folder, listing.absent | listing.absent_sidecars, progress)
        finally:  # those that came before a failure count
            self.scan(progress)

    def follow_moves(self, progress: Progress, leaving_out: Container[str]) -> None:
        """Finds the renamed photos of the last scan again, without indexing any."""
        self._indexer.recognise_moved(progress, leaving_out)

    @again_after_repair
    def index(self, view: View, progress: Progress, blocks: Blocks = NO_BLOCKS) -> None:
        """Of the last scan. It commits as it goes, and other threads may take snapshots meanwhile."""
        if self.needs_scan:
            self.scan(progress)
        indexer = self._indexer
        extractors = self.recipe(view).run(indexer, progress, self._place, blocks)
        if not indexer.is_pruned:
            self.workspace.marks.of(indexer.catalog)  # they follow each change as it is seen
            self.workspace.forget_moved(indexer.prune())
        indexer.remember(extractors)

    def measure_stacks(self, progress: Progress) -> None:
        """So that a sharp frame can lie on top of each."""
        self.measure_sharpness(lambda snapshot: stacked(snapshot.stacks(progress)), progress)

    @again_after_repair
    def measure_sharpness(self, choose: Callable[[Snapshot], np.ndarray], progress: Progress) -> None:
        indexer, snapshot = self._indexer, self.snapshot
        if snapshot.catalog.numbered_like(indexer.catalog):
            self.recipe("photo").measure_sharpness(indexer, choose(snapshot), progress, self._place)

    def freeze(self, progress: Progress) -> None:
        """Indexes every view, and follows the folder no further: it can then be shared with visitors."""
        views: list[View] = ["photo"] if isinstance(self.encoder, StoredEmbeddings) else ["photo", "faces"]
        for view in views:
            self.index(view, progress, frozenset(COLUMNS))
        self.is_frozen = True
