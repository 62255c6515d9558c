"""Everything that one user has open. The page holds no state, so a reload loses nothing."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from rankviz.album import Album
from rankviz.axes.axis import Axis, pack_array, unpack_array
from rankviz.axes.evidence import Evidence, Labels, View
from rankviz.encoders import PAPER_ENCODERS, Encoder, load_encoder
from rankviz.errors import EXPECTED, RankvizError, explain
from rankviz.jobs import Job, Progress
from rankviz.photos.files import holds_photos
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import FileOrder
from rankviz.store.workspace import Workspace
from rankviz.ui.bench import Bench
from rankviz.ui.draft import Draft, History, still_valid
from rankviz.ui.exporting import Export
from rankviz.ui.following import FolderWatch
from rankviz.ui.marking import Marking
from rankviz.ui.narrowing import Narrowing
from rankviz.ui.records import Order, Pinned, Refining

# While indexing runs, the order on screen holds still until the album has grown this much, or for this long.
_GROWTH_TO_SHOW = 1.25
_SECONDS_TO_HOLD = 15
_SECONDS_BETWEEN_SCANS = 20
_CLOSING_SECONDS = 10

Kept = TypeVar("Kept")


class Session:
    def __init__(self, workspace: Workspace, *, encoder: str | Encoder, exact: bool) -> None:
        self.workspace, self.encoder, self.exact = workspace, load_encoder(encoder), exact
        self.lock = threading.RLock()
        self.opened: Album | None = None
        self.job: Job | None = None
        self.watch: FolderWatch | None = None
        self.charted: list[View] = []  # the views of the axes in Charts
        self.stopped = False
        self.notice: str | None = None  # why the last thing asked for did not happen, until the next
        self.refining: Refining | None = None
        self.forgettings = 0  # tells the page to let go of its pictures
        self.narrowing = Narrowing()
        self.marking = Marking(workspace.marks)
        self.export: Export | None = None
        self.usual_encoder = self.encoder
        self.bench = Bench(workspace, self.encoder)
        self.history, self.sheet = self._recall_drafts()
        self._order: Order | None = None
        self._indexing: list[View] = []
        self._scan_due, self._job_began = False, 0.0
        self._first: Callable[[Progress], None] | None = None
        self._unsettled: list[Axis] = []  # saved or pinned while fitted to a part of the album

    @property
    def album(self) -> Album:
        if self.opened is None:
            raise RankvizError("Open an album first.")
        return self.opened

    @property
    def draft(self) -> Draft:
        return self.history.current

    @property
    def axis(self) -> Axis:
        if not self.draft.usable:
            raise RankvizError(
                self.draft.problem or "There is no axis yet. Give an end a photo or some words."
            )
        return self.draft.axis

    @property
    def busy(self) -> bool:
        return bool(self.job and self.job.running)

    def album_at(self, folder: str | Path) -> Album:
        return Album.open(
            folder, workspace=self.workspace, encoder=self.encoder, exact=self.exact, index=False
        )

    def check_download(self, format: str, photos: int) -> None:
        """The owner may download anything."""

    def open_sample(self) -> None:
        self.open(self.workspace.sample_album())

    def open(self, folder: str | Path) -> None:
        album = self.album_at(folder)
        if not holds_photos(album.folder):  # said at once, and the open album stays
            album.source.scan(Progress())
        if self.opened is None or self.opened.folder != album.folder:
            if self.draft.usable:  # it was fitted to another album, so no later fit would give it back
                self.history.current = replace(self.draft, origin=self.draft.axis)
            self._leave_album()
            if self.export and not self.export.job.running:
                self.drop_export()
        self.opened, self.watch = album, FolderWatch(album, self._follow)
        self._order = self.refining = self._first = self.notice = None
        self._unsettled = []
        self.sheet = [Pinned(pinned.axis) for pinned in self.sheet]
        self.index(scan=True)

    def _leave_album(self) -> None:
        self.narrowing, self.charted = Narrowing(), []
        self.marking = Marking(self.workspace.marks)
        self.sheet = [Pinned(pinned.axis) for pinned in self.sheet]

    def close_album(self) -> None:
        """Waits for its jobs, which need the lock, so the caller must not hold it."""
        with self.lock:
            jobs = (self.job, self.export.job if self.export else None)
            self.stop()
            self.drop_export()
            self.opened = self.watch = self._order = self.refining = self._first = self.job = None
            self._leave_album()
        for job in filter(None, jobs):
            job.wait()

    def drop_export(self) -> None:
        if self.export:
            self.export.discard()
        self.export = None

    def reopen_last_album(self) -> None:
        if folder := self.workspace.settings.get("ui.album"):
            try:
                self.open(os.fsdecode(folder))
            except EXPECTED as error:
                self.notice = f"Your last album cannot be opened. {explain(error)}"

    def use_encoder(self, name: str) -> None:
        """Each encoder has its own draft and sheet. A name can run code, so it must come from the user."""
        if name == self.encoder.name:
            return
        encoder = self.usual_encoder if name == self.usual_encoder.name else load_encoder(name)
        self.stop()
        album, self.opened, self.encoder, self.refining = self.opened, None, encoder, None
        self.history, self.sheet = self._recall_drafts(self.history.newest_step + 1)
        if album is not None:
            self.open(album.folder)

    def use_encoder_of(self, axis: Axis) -> None:
        """For an axis that may have come from someone else's file."""
        if axis.encoder in (*PAPER_ENCODERS, self.usual_encoder.name):
            self.use_encoder(axis.encoder)

    def _recall_drafts(self, step: int = 0) -> tuple[History, list[Pinned]]:
        stored = self._recall("draft", Draft), self._recall("sheet", list[Axis])
        draft, sheet = still_valid(*stored, self.encoder)
        if draft.axis.name and not draft.origin:
            draft = replace(draft, origin=draft.axis)
        return History(draft, step), [Pinned(axis) for axis in sheet]

    def close(self) -> None:
        self.stop()
        self.bench.stop()
        jobs = (self.job, self.bench.job, self.export.job if self.export else None)
        self.drop_export()
        for job in filter(None, jobs):
            job.wait(_CLOSING_SECONDS)

    def stop(self) -> None:
        if self.job and self.job.running:
            self.job.progress.cancel()
            self.stopped = True

    def _follow(self, album: Album) -> bool:
        """False if the running job must have its turn first, or a card being copied in would starve it."""
        with self.lock:
            if self.job and self.job.running:
                starts_afresh = self._first or self.job.progress.status.unit == "MB"
                if starts_afresh or time.monotonic() - self._job_began < _SECONDS_BETWEEN_SCANS:
                    return False
            if self.opened is album:
                self.index(scan=True, embed=not self.stopped)
            return True

    def index(
        self, *, scan: bool = False, first: Callable[[Progress], None] | None = None, embed: bool = True
    ) -> None:
        """Takes over from the running job. `first` is other long work, to be done before indexing goes on."""
        album, previous, narrowing = self.album, self.job, self.narrowing
        views: list[View] = [self.draft.evidence.view, "photo", *(pinned.axis.view for pinned in self.sheet)]
        views += [*narrowing.views, *self.charted]
        self._indexing, self._first = views, first or self._first
        self._scan_due |= scan

        def work(progress: Progress) -> None:
            if previous:
                previous.wait()
            progress.check()
            listed = set() if embed else set(album.catalog.paths)
            if self._scan_due or not album.source.revision:
                album.source.scan(progress)
                with self.lock:
                    progress.check()  # a job that takes over scans again
                    self._scan_due = False
                self.workspace.settings.put("ui.album", os.fsencode(album.folder))
            if not embed:
                album.source.follow_moves(progress, leaving_out=listed)
                narrowing.find_stacks(album, progress)
                return
            if pending := self._first:
                try:
                    pending(progress)
                except EXPECTED as error:
                    self.notice = explain(error)
                if self._first is pending:  # if it was stopped instead, the next job takes it up
                    self._first = None
            narrowing.find_stacks(album, progress)  # of what is there, since indexing may take hours
            for view in dict.fromkeys(views):
                album.index(progress, view, scan=False)
            narrowing.find_stacks(album, progress)
            with self.lock:
                progress.check()
                self._settle()

        self.stop()
        self.job, self.stopped, self._job_began = Job(work), not embed, time.monotonic()

    def index_views(self, views: list[View]) -> None:
        """Starts on those of them that the last job was not given."""
        if any(self._incomplete(view) and view not in self._indexing for view in views):
            self.index()

    def edit(self, **changes: Any) -> None:
        """Changes these fields of the evidence."""
        self.give(replace(self.draft.evidence, **changes))

    def give(self, evidence: Evidence) -> None:
        self.adopt(self.draft.edited(evidence, self.album))

    def adopt(self, draft: Draft) -> None:
        """A step that can be undone."""
        self.history.push(draft)
        self.draft_changed()

    def draft_changed(self) -> None:
        self._remember("draft", self.draft)
        view, self.notice = self.draft.evidence.view, None
        if self.opened is not None and view != self._indexing[0] and self._incomplete(view):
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

    def refit_when_indexed(self) -> None:
        if self.draft.provisional:
            self._unsettled.append(self.draft.axis)

    def _settle(self) -> None:
        saved = self.workspace.axes
        for early in [axis for axis in self._unsettled if not self._incomplete(axis.view)]:
            self._unsettled.remove(early)
            final = self.album.fitter.fit(early.evidence, like=early)
            if early.name in saved and saved.get(early.name).to_json() == early.to_json():
                saved.save(final)
            self.set_sheet([Pinned(final) if pinned.axis is early else pinned for pinned in self.sheet])
            if self.draft.origin is early:
                self.history.current = replace(self.draft, origin=final).edited(
                    self.draft.evidence, self.album
                )

    def set_sheet(self, sheet: list[Pinned]) -> None:
        self._remember("sheet", [pinned.axis for pinned in sheet])
        self.sheet = sheet

    def pinned_axis(self, index: int) -> Axis:
        if index >= len(self.sheet):
            raise RankvizError("That axis is no longer on the sheet.")
        return self.sheet[index].axis

    def order(self) -> Order:
        """The order that the page was last told of, so that all its windows on the album agree."""
        return self._order or self.fresh_order()

    def fresh_order(self) -> Order:
        album = self.album
        if self.draft.provisional and not self._incomplete(self.draft.evidence.view):
            self.history.current = self.draft.fitted_again(album)
            self._remember("draft", self.draft)
        draft, order, narrowing, version = self.draft, self._order, self.narrowing, self.narrowing.version
        due = order is None or (order.revision != album.source.revision and self._due(order))
        if due or order is None or order.axis is not draft.axis or order.narrowing != version:
            if due:
                narrowing.catch_up(album)
            revision = narrowing.revision if narrowing.filtering else album.source.revision
            ranking = self.rank(draft.axis if draft.usable else None)
            by_file = self.rank(None) if draft.open_end else None
            self._order = order = Order(ranking, draft.axis, revision, by_file, version)
        return order

    def rank(self, axis: Axis | None) -> Ranking:
        """The photos that the user has narrowed the album to; with no axis, in file order."""
        scorer = axis or FileOrder(self.draft.axis.evidence)
        return self.narrowing.apply(self.album, self.album.rank(scorer, index=False))

    def _due(self, order: Order) -> bool:
        grown = len(self.album.source.snapshot.vectors(order.axis.view)) >= _GROWTH_TO_SHOW * len(
            order.ranking.vectors
        )
        return (
            grown or not self.busy or time.monotonic() - max(order.made, self._job_began) > _SECONDS_TO_HOLD
        )

    def _incomplete(self, view: View) -> bool:
        return not self.album.source.is_complete(view)

    def _remember(self, what: str, value: object) -> None:
        self.workspace.settings.put(self._key(what), msgspec.json.encode(value, enc_hook=pack_array))

    def _recall(self, what: str, kind: type[Kept]) -> Kept | None:
        if data := self.workspace.settings.get(self._key(what)):
            with suppress(msgspec.MsgspecError):  # written by another version
                return msgspec.json.decode(data, type=kind, dec_hook=unpack_array)
        return None

    def _key(self, what: str) -> str:
        return f"ui.{what}.{self.encoder.name}"
