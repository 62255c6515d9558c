"""Holds the parts of one user's session, and connects them. The page holds no state."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rankviz.album import Album
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, Labels, Need, View
from rankviz.axes.features import NO_BLOCKS, USUAL_BLOCKS
from rankviz.encoders import LAYERED_ENCODER, PAPER_ENCODERS, Encoder, load_encoder
from rankviz.errors import EXPECTED, RankvizError, explain
from rankviz.fitting.refiner import Refiner
from rankviz.jobs import Progress
from rankviz.photos.files import holds_photos
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.ranking import Ranking
from rankviz.store.workspace import Workspace
from rankviz.ui.session.awaiting import Awaiting
from rankviz.ui.session.bench import Bench
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.drafts import Drafts
from rankviz.ui.session.exports import Exports
from rankviz.ui.session.following import FolderWatch
from rankviz.ui.session.indexing import LAST_ALBUM, Indexing, JobReport, Work
from rankviz.ui.session.marking import Marking
from rankviz.ui.session.narrowing import Narrowing
from rankviz.ui.session.orders import Order, Orders

_CLOSING_SECONDS = 10
_NO_ALBUM = "Open an album first."

Pair = tuple[RankedPhoto, RankedPhoto]


@dataclass
class Refining:
    refiner: Refiner
    pair: Pair
    answered: list[Pair] = field(default_factory=list)


class Session:
    pdf_side: int | None = None  # of a photo in the sheet's PDF; the owner gets every pixel

    def __init__(
        self, workspace: Workspace, *, encoder: str | Encoder, exact: bool, bench: Bench | None = None
    ) -> None:
        self.workspace, self.exact = workspace, exact
        self.encoder = self.usual_encoder = load_encoder(encoder)
        self.lock = threading.RLock()
        self.indexing = Indexing(self.lock, lambda: self.drafts.settle(self.album), self._give_notice)
        self.awaiting = Awaiting()
        self.drafts = Drafts(workspace, self.encoder)
        self.orders = Orders()
        self.narrowing = Narrowing()
        self.marking = Marking(workspace.marks)
        self.exports = Exports()
        self.bench = bench or Bench(workspace, self.encoder)
        self.opened: Album | None = None
        self.watch: FolderWatch | None = None
        self.refining: Refining | None = None
        self.charted: list[Need] = []  # of the axes in Charts
        self.job_report: JobReport | None = None  # as of the last refresh
        self.notice: str | None = None  # why the last thing asked for did not happen, until the next
        self.times_forgotten = 0  # tells the page to let go of its pictures

    @property
    def album(self) -> Album:
        if self.opened is None:
            raise RankvizError(_NO_ALBUM)
        return self.opened

    @property
    def order(self) -> Order:
        """As of the last refresh, which is what the page was told of."""
        if self.orders.current is None:
            raise RankvizError(_NO_ALBUM)
        return self.orders.current

    @property
    def draft(self) -> Draft:
        return self.drafts.current

    @property
    def axis(self) -> Axis:
        return self.drafts.axis

    def rank(self, axis: Axis) -> Ranking:
        return self.narrowing.rank(self.album, axis)

    def refresh(self) -> None:
        """Brings the screen up to date with the last action, the indexing and marks made elsewhere.

        It runs under the lock, after an action and when a page polls, so never while no page is open.
        """
        for awaited in self.awaiting.arrived():
            try:
                awaited.use()
            except EXPECTED as error:
                self.notice = explain(error)
        # The page polls less often once the job is over, so all that follows must be at least as new.
        self.job_report = self.awaiting.report() or self.indexing.report()
        if (album := self.opened) is not None:
            self.drafts.refit_if_indexed(album)
            self.drafts.fill_rows(album)
            order = self.orders.refresh(album, self.draft, self.narrowing, self.indexing)
            self.marking.refresh(order, self.narrowing)

    # What a visitor's session does otherwise

    def album_at(self, folder: str | Path) -> Album:
        return Album.open(
            folder, workspace=self.workspace, encoder=self.encoder, exact=self.exact, index=False
        )

    def sample_folder(self) -> Path:
        return self.workspace.sample_album()

    def encoder_named(self, name: str) -> Encoder:
        return self.usual_encoder if name == self.usual_encoder.name else load_encoder(name)

    def check_download(self, format: str, photos: int, seconds: float) -> None:
        """The owner may download anything."""

    # Albums and encoders

    def open(self, folder: str | Path) -> None:
        album = self.album_at(folder)
        if not holds_photos(album.folder):  # said at once, and the open album stays
            album.source.scan(Progress())
        with self.lock:
            is_another = self.opened is None or self.opened.folder != album.folder
            if is_another:
                self._leave_album()
                self.exports.dismiss()
            self.drafts.album_opened(album, is_another=is_another)
            self.indexing.drop_first_work()
            self.opened, self.watch, self.orders = album, FolderWatch(album, self._follow), Orders()
            self.refining = self.notice = None
            self.index(scan=True)
            self.refresh()

    def reopen_last_album(self) -> None:
        if folder := self.workspace.settings.get(LAST_ALBUM):
            try:
                self.open(os.fsdecode(folder))
            except EXPECTED as error:
                self.notice = f"Your last album cannot be opened. {explain(error)}"

    def close_album(self) -> None:
        """Waits for its jobs, which need the lock, so the caller must not hold it."""
        with self.lock:
            jobs = self.indexing.end(), self.exports.end()
            self._leave_album()
        for job in filter(None, jobs):
            job.wait()

    def _leave_album(self) -> None:
        self.awaiting.end()
        self.opened = self.watch = self.refining = None
        self.orders, self.narrowing, self.charted = Orders(), Narrowing(), []
        self.marking = Marking(self.workspace.marks)

    def use_encoder(self, name: str) -> None:
        """Each encoder has its own draft and sheet. A name can run code, so it must come from the user."""
        if name == self.encoder.name:
            return
        self.encoder, album = self.encoder_named(name), self.opened
        self.indexing.stop()
        self._leave_album()
        self.drafts = Drafts(self.workspace, self.encoder, self.drafts.history.newest_step + 1)
        if album is not None:
            self.open(album.folder)

    def use_encoder_of(self, axis: Axis) -> None:
        """For an axis that may have come from someone else's file."""
        if axis.encoder in (*PAPER_ENCODERS, LAYERED_ENCODER, self.usual_encoder.name):
            self.use_encoder(axis.encoder)

    def close(self) -> None:
        self.bench.stop()
        for job in filter(
            None, (self.indexing.end(), self.awaiting.end(), self.bench.job, self.exports.end())
        ):
            job.wait(_CLOSING_SECONDS)

    # Indexing what the screen looks at

    def index(self, *, scan: bool = False, first: Work | None = None, embed: bool = True) -> None:
        """Takes over from the running job. `first` is other long work, to be done before indexing goes on."""
        self.indexing.start(self.album, self._needs, self.narrowing, scan=scan, first=first, embed=embed)

    @property
    def _needs(self) -> list[Need]:
        pinned = (need for kept in self.drafts.figure.rows if not kept.row for need in kept.axis.needs)
        return [*self.draft.needs, ("photo", NO_BLOCKS), *pinned, *self.narrowing.needs, *self.charted]

    def index_for(self, needs: list[Need]) -> None:
        """Starts on those of them that the last job was not given."""
        if any(not self.album.source.is_complete(*need) for need in set(needs) - set(self.indexing.needs)):
            self.index()

    def _follow(self, album: Album) -> bool:
        with self.lock:
            if self.indexing.needs_its_turn:
                return False
            if self.opened is album:
                self.index(scan=True, embed=not self.indexing.stopped)
            return True

    def _give_notice(self, notice: str) -> None:
        self.notice = notice

    # Changing the draft

    def edit(self, **changes: Any) -> None:
        """Changes these fields of the evidence."""
        self.give(replace(self.draft.evidence, **changes))

    def give(self, evidence: Evidence) -> None:
        self._step_to(self.draft.edited(evidence, self.album))

    def adopt(self, draft: Draft) -> None:
        """Another axis takes the place of this one, and of any words that wait to join it."""
        self.awaiting.release("prompts")
        self._step_to(draft)

    def _step_to(self, draft: Draft) -> None:
        """A step that can be undone."""
        self.drafts.history.push(draft)
        self.draft_changed()

    def draft_changed(self) -> None:
        self.drafts.remember()
        need, album, self.notice = self.draft.need, self.opened, None
        if album is not None and self.indexing.measures_more_than(self._needs):
            self.index()
        if album is not None:
            self.index_for(self.draft.needs[1:])
        if album is None or album.source.is_complete(*need):
            return
        # The usual blocks come with the embedding that the job is already making.
        view, blocks = self.indexing.needs[0]
        coming = blocks if album.source.lacks_detail(view) else blocks | USUAL_BLOCKS
        if need[0] != view or not need[1] <= coming:
            self.index()

    def label(self, fit: Callable[[View, Progress], Labels]) -> None:
        """Adds labels to the axis, in a job: their photos may have to be indexed first."""

        def work(progress: Progress) -> None:
            labels = fit(self.draft.evidence.view, progress)
            with self.lock:
                progress.check()
                self.edit(labels=labels)

        self.notice = None
        self.index(first=work)
