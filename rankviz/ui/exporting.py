"""One export: its job, and what it leaves for the user to fetch or confirm."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rankviz.errors import printable
from rankviz.jobs import Job, Progress
from rankviz.store.scratch import Scratch

if TYPE_CHECKING:
    from rankviz.export.shot import Outcome
    from rankviz.export.sidecars import Change

_LISTED = 50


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

    def describe(self) -> dict[str, Any]:
        running = self.job.running
        finished = self.finished and not running
        problems = self.outcome.problems if finished and self.outcome else {}
        return {
            "kind": self.kind,
            "notes": self.notes,
            "token": self.token,
            "running": running,
            "finished": finished,
            "error": self.job.error,
            "status": asdict(self.job.progress.status),
            "download": printable(self.download_name) if finished and self.file else None,
            "written": self.outcome.written if self.outcome else 0,
            "problem_count": len(problems),
            "problems": [list(map(printable, problem)) for problem in islice(problems.items(), _LISTED)],
            "plan": _preview(self.plan) if finished and self.plan is not None else None,
        }


def _preview(plan: list[Change]) -> dict[str, Any]:
    notable = (change for change in plan if change.action != "same")
    listed = sorted(notable, key=lambda change: change.action == "keep")[:_LISTED]
    return {
        "counts": dict(Counter(change.action for change in plan)),
        "changes": [
            {
                "name": printable(str(Path(change.path).with_name(Path(change.sidecar).name))),
                "before": change.before,
                "after": change.after,
                "action": change.action,
                "reason": printable(change.reason),
            }
            for change in listed
        ],
    }
