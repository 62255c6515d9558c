"""Notice that an open album's folder has changed.

It is listed again now and then, since network drives and memory cards send no notifications.
"""

import time
from collections.abc import Callable

from rankviz.album import Album
from rankviz.errors import EXPECTED
from rankviz.jobs import Job, Progress
from rankviz.photos.files import Listing

_LEAST_REST_SECONDS = 1
_REST_PER_SECOND_OF_WORK = 15  # so that a large or a distant folder costs a small share of one core


class FolderWatch:
    def __init__(self, album: Album, on_change: Callable[[Album], bool]) -> None:
        """`on_change` says whether it has dealt with the change."""
        self._album, self._on_change = album, on_change
        self._scanned: Listing | None = None
        self._seen: Listing | None = None
        self._rest_until = 0.0
        self.job: Job | None = None

    def look(self, *, at_once: bool = False) -> None:
        """In the background. A page calls this as it polls, so nothing is listed while none is open."""
        idle = not (self.job and self.job.running) and (at_once or time.monotonic() >= self._rest_until)
        if idle and self._album.source.revision and not self._album.source.is_frozen:
            self.job = Job(self._look)

    def _look(self, progress: Progress) -> None:
        started, scanned = time.monotonic(), self._album.catalog.listing
        if scanned is not self._scanned:
            self._scanned = self._seen = scanned
        try:
            listing = self._album.source.list_files(progress)
        except EXPECTED:  # its drive is unplugged, which the scan will say
            listing = None
        now = time.monotonic()
        self._rest_until = now + max(_LEAST_REST_SECONDS, _REST_PER_SECOND_OF_WORK * (now - started))
        if (listing != self._seen or (listing and self._album.source.needs_scan)) and self._on_change(
            self._album
        ):
            self._seen = listing
