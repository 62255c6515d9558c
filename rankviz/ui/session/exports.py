"""The latest export: its job, and what it leaves for the user to fetch or confirm."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rankviz.errors import RankvizError
from rankviz.jobs import Job, Progress
from rankviz.store.scratch import Scratch

if TYPE_CHECKING:
    from rankviz.export.shot import Outcome
    from rankviz.export.sidecars import Change


class Export:
    def __init__(
        self, kind: str, notes: list[str], work: Callable[[Export, Progress], Outcome | None]
    ) -> None:
        self.kind, self.notes, self.token = kind, notes, secrets.token_hex(16)
        self.file: Path | None = None
        self._scratch: Scratch | None = None
        self.download_name = ""
        self.plan: list[Change] | None = None
        self.outcome: Outcome | None = None
        self.finished = False

        def run(progress: Progress) -> None:
            try:
                self.outcome = work(self, progress)
                progress.check()
                self.finished = True
            finally:
                if not self.finished:
                    self.delete_file()

        self.job = Job(run)

    def new_file(self, cache: Path, download_name: str) -> Path:
        self._scratch = Scratch(cache)
        self.download_name = download_name
        self.file = (self._scratch.folder / self.token).with_suffix(Path(download_name).suffix)
        return self.file

    def delete_file(self) -> None:
        self.file = None
        if self._scratch:
            self._scratch.close()

    def discard(self) -> None:
        self.job.progress.cancel()
        if self.finished:
            self.delete_file()


class Exports:
    """One at a time."""

    def __init__(self) -> None:
        self.current: Export | None = None

    @property
    def running(self) -> bool:
        return bool(self.current and self.current.job.running)

    def is_making(self, kind: str) -> bool:
        export = self.current
        return bool(export and export.kind == kind and export.job.running)

    def start(self, kind: str, notes: list[str], work: Callable[[Export, Progress], Outcome | None]) -> None:
        if self.running:
            raise RankvizError("An export is still running. Wait for it, or stop it.")
        self.end()
        self.current = Export(kind, notes, work)

    def finished(self, token: str) -> Export | None:
        export = self.current
        return export if export and export.token == token and export.finished else None

    def stop(self) -> None:
        if self.current:
            self.current.job.progress.cancel()

    def dismiss(self) -> None:
        """One that is still running stays."""
        if not self.running:
            self.end()

    def end(self) -> Job | None:
        """Stops the export and deletes its file. Returns its job, to be waited for."""
        export, self.current = self.current, None
        if export:
            export.discard()
        return export.job if export else None
