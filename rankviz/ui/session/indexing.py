"""The job that scans and indexes the open album. Each new job takes over from the last."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from rankviz.album import Album
from rankviz.axes.evidence import Need
from rankviz.axes.features import USUAL_BLOCKS
from rankviz.errors import EXPECTED, explain
from rankviz.jobs import Job, Progress, Status
from rankviz.ui.session.narrowing import Narrowing

LAST_ALBUM = "ui.album"  # a setting
_SECONDS_BETWEEN_SCANS = 20

Work = Callable[[Progress], None]


@dataclass(frozen=True)
class JobReport:
    running: bool
    error: str | None
    status: Status


class Indexing:
    def __init__(
        self, lock: threading.RLock, on_finish: Callable[[], None], on_problem: Callable[[str], None]
    ) -> None:
        """`on_finish` is called under the lock. `on_problem` is told why a job's first work failed."""
        self._lock, self._on_finish, self._on_problem = lock, on_finish, on_problem
        self.job: Job | None = None
        self.needs: list[Need] = []  # that the last job was given, in its order
        self.began = 0.0
        self.stopped = False
        self._scan_due = False
        self._first: Work | None = None

    @property
    def busy(self) -> bool:
        return bool(self.job and self.job.running)

    @property
    def needs_its_turn(self) -> bool:
        """Whether a scan must wait, or a card that is being copied in would starve the job."""
        if not (self.job and self.job.running):
            return False
        starts_afresh = self._first is not None or self.job.progress.status.unit == "MB"
        return starts_afresh or time.monotonic() - self.began < _SECONDS_BETWEEN_SCANS

    def measures_more_than(self, needs: list[Need]) -> bool:
        """Whether the job was given a pass of its own, such as for sharpness, that none of these needs."""
        wanted = USUAL_BLOCKS.union(*(blocks for _, blocks in needs))
        return self.busy and not self.stopped and any(blocks - wanted for _, blocks in self.needs)

    def report(self) -> JobReport | None:
        """None once all is done."""
        if not (job := self.job):
            return None
        running = job.running
        return (
            JobReport(running, job.error, job.progress.status)
            if running or job.error or self.stopped
            else None
        )

    def start(
        self,
        album: Album,
        needs: list[Need],
        narrowing: Narrowing,
        *,
        scan: bool,
        first: Work | None,
        embed: bool,
    ) -> None:
        previous = self.job
        self.needs, self._first = needs, first or self._first
        self._scan_due |= scan

        def work(progress: Progress) -> None:
            if previous:
                previous.wait()
            progress.check()
            listed = album.catalog.paths
            if self._scan_due or not album.source.revision:
                self._scan(album, progress)
            if not embed:
                album.source.follow_moves(progress, leaving_out=set(listed))
                narrowing.find_stacks(album, progress)
                narrowing.find_junk(album, progress)
                return
            self._do_first(progress)
            narrowing.find_stacks(album, progress)  # of what is there, since indexing may take hours
            for view, blocks in dict.fromkeys(needs):
                album.source.index(view, progress, blocks)
            narrowing.find_stacks(album, progress)
            if narrowing.stack:
                album.source.measure_stacks(progress)
                narrowing.find_stacks(album, progress)
            narrowing.find_junk(album, progress)
            with self._lock:
                progress.check()
                self._on_finish()
            for view, _ in needs:  # an older index is completed last, since it sorts as it is
                album.index(progress, view, scan=False)
            narrowing.cleaning.measure_blur(album, progress)  # the other kinds do not wait for it
            narrowing.find_junk(album, progress)

        self.stop()
        self.job, self.stopped, self.began = Job(work), not embed, time.monotonic()

    def stop(self) -> None:
        if self.job and self.job.running:
            self.job.progress.cancel()
            self.stopped = True

    def drop_first_work(self) -> None:
        self._first = None

    def end(self) -> Job | None:
        """Stops the job and lets go of it. Returns it, to be waited for."""
        self.stop()
        job, self.job, self._first = self.job, None, None
        return job

    def _scan(self, album: Album, progress: Progress) -> None:
        album.source.scan(progress)
        with self._lock:
            progress.check()  # a job that takes over scans again
            self._scan_due = False
        album.workspace.settings.put(LAST_ALBUM, os.fsencode(album.folder))

    def _do_first(self, progress: Progress) -> None:
        if pending := self._first:
            try:
                pending(progress)
            except EXPECTED as error:
                self._on_problem(explain(error))
            if self._first is pending:  # if it was stopped instead, the next job takes it up
                self._first = None
