"""Hosted mode: each visitor has a workspace of their own, which expires, and one album is shared."""

import shutil
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from filelock import FileLock, Timeout
from starlette.requests import Request

from rankviz.album.album import Album
from rankviz.album.workspace import Workspace
from rankviz.errors import RankvizError
from rankviz.jobs import Progress
from rankviz.ui.bench import SAMPLE, Bench, Plan
from rankviz.ui.endpoints import ENDPOINTS, Kind
from rankviz.ui.guard import COOKIE
from rankviz.ui.routes import Access
from rankviz.ui.session import Session

if TYPE_CHECKING:
    from rankviz.evaluation.plan import Evaluation

IDLE_SECONDS = 3600
MAX_VISITORS = 200
MAX_UPLOAD_BYTES = 30_000_000
MAX_UPLOADS = 300
MAX_STORED_BYTES = 500_000_000
MAX_CHANGES = 900  # a minute
MAX_RESULTS = 30
_EVICTABLE_SECONDS = 300
_NOTE = f"What you add is yours alone, and is deleted an hour after you leave. Up to {MAX_UPLOADS} photos."


class VisitorBench(Bench):
    limits = (
        f"Here a run has the sample album and up to {MAX_RESULTS} results, without finetune and no-train. "
        "For the whole suites, run rankviz on your own machine."
    )

    def __init__(self, visitor: "Visitor", visitors: "Visitors") -> None:
        super().__init__(visitor.workspace, visitor.encoder)
        self._visitors = visitors

    def run(self, plan: Plan) -> None:
        if set(plan.datasets) - {SAMPLE} or set(plan.encoders) - {self._encoder.name}:
            raise RankvizError(f"Here, evaluation runs on the sample album with {self._encoder.name} only.")
        if plan.budget == "paper" or {"image", "epochs", "keep_weights"} & {
            name.replace("-", "_") for name in plan.options
        }:
            raise RankvizError("Here, evaluation has the quick budget, and trains no image encoder.")
        with self._visitors.lock:
            if any(
                visitor.bench.running and visitor.bench is not self
                for visitor in self._visitors.present.values()
            ):
                raise RankvizError("Another visitor's evaluation is running. Try again in a minute.")
            super().run(msgspec.structs.replace(plan, budget="quick"))

    def _evaluation(self, plan: Plan) -> "Evaluation":
        evaluation = super()._evaluation(plan)
        if len(evaluation.cells) > MAX_RESULTS or {"finetune", "no-train"} & {
            cell.method for cell in evaluation.cells
        }:
            raise RankvizError(
                f"Here, a run has at most {MAX_RESULTS} results, without finetune and no-train."
            )
        return evaluation


class Visitor(Session):
    def __init__(self, visitors: "Visitors", home: Path) -> None:
        self._shared, self.home = visitors.shared, home
        workspace = Workspace(home / "data", home / "cache", prepared=self._shared.workspace.cache)
        super().__init__(workspace, encoder=self._shared.encoder, exact=self._shared.exact)
        self.bench = VisitorBench(self, visitors)
        self.last_seen, self.uploads = time.monotonic(), 0
        self.changes: deque[float] = deque(maxlen=MAX_CHANGES)
        self.open_sample()

    def open_sample(self) -> None:
        self.open(self._shared.folder)

    def album_at(self, folder: str | Path) -> Album:
        return self._shared.for_guest(self.workspace, None if folder == self._shared.folder else Path(folder))

    def check_download(self, format: str, photos: int) -> None:
        if format == "zip" and self.on_shared_album:  # originals hold locations and more
            raise RankvizError("The shared album's files cannot be downloaded.")
        if format == "contact_sheet" and photos > MAX_UPLOADS:
            raise RankvizError(f"Here, a contact sheet holds at most {MAX_UPLOADS} photos.")

    def use_encoder(self, name: str) -> None:
        if name != self.encoder.name:
            raise RankvizError(
                f"That axis needs another encoder. Here, only {self.encoder.name} is available."
            )

    @property
    def on_shared_album(self) -> bool:
        return self.opened is not None and self.opened.folder == self._shared.folder

    def leave(self) -> None:
        self.bench.stop()
        self.close()
        if self.bench.job:
            self.bench.job.wait(60)
        self.workspace.close()
        shutil.rmtree(self.home, ignore_errors=True)


class Visitors(Access):
    upload_limit = MAX_UPLOAD_BYTES

    def __init__(self, shared: Album, progress: Progress) -> None:
        """The shared album is indexed first, so that no visitor's request ever changes it."""
        for view in ("photo", "faces"):
            shared.index(progress, view)
        shared.encoder.download(progress)
        self.shared, self.lock = shared, threading.RLock()
        self.present: dict[str, Visitor] = {}
        servers = shared.workspace.cache / "visitors"
        servers.mkdir(exist_ok=True)
        for lock in servers.glob("*/lock"):
            with suppress(Timeout, OSError):  # a server that still runs holds its lock
                FileLock(lock).acquire(blocking=False).lock.release()
                shutil.rmtree(lock.parent)
        self._folder = Path(tempfile.mkdtemp(dir=servers))
        self._in_use = FileLock(self._folder / "lock", thread_local=False)
        self._in_use.acquire()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_tidy, daemon=True).start()

    def session_of(self, request: Request) -> Session:
        if len(token := request.cookies.get(COOKIE, "")) < 32:
            raise RankvizError(
                "This page needs a cookie to keep your photos apart from others'. Allow it, and reload."
            )
        if len(self.present) >= MAX_VISITORS and token not in self.present:
            self.expire(_EVICTABLE_SECONDS)
        with self.lock:
            if token not in self.present:
                if len(self.present) >= MAX_VISITORS:
                    raise RankvizError("The server is full. Try again in a few minutes.")
                self.present[token] = Visitor(self, Path(tempfile.mkdtemp(dir=self._folder)))
            self.present[token].last_seen = time.monotonic()
            return self.present[token]

    def admit(self, session: Session, kind: Kind, name: str) -> None:
        assert isinstance(session, Visitor)
        if not ENDPOINTS[kind, name].visitors:
            raise RankvizError("Visitors cannot do that here. Run rankviz on your own machine for it.")
        if kind == "query":
            return
        if len(session.changes) == MAX_CHANGES and time.monotonic() - session.changes[0] < 60:
            raise RankvizError(f"That is more than {MAX_CHANGES} changes in a minute. Wait a moment.")
        session.changes.append(time.monotonic())
        if kind == "upload":
            session.uploads += 1
            if session.uploads > MAX_UPLOADS:
                raise RankvizError(f"A visitor can upload at most {MAX_UPLOADS} files.")
        if (kind == "upload" or name.startswith("save")) and _size(session.workspace.data) > MAX_STORED_BYTES:
            raise RankvizError(f"A visitor can keep at most {MAX_STORED_BYTES // 10**6} MB here.")

    def dress(self, session: Session, state: dict[str, Any]) -> dict[str, Any]:
        assert isinstance(session, Visitor)
        album = state["album"] and state["album"] | {"path": ""}
        hosted = {"note": _NOTE, "has_album": True, "on_shared_album": session.on_shared_album}
        return state | {"album": album, "recent": [], "upload_limit": self.upload_limit, "hosted": hosted}

    def expire(self, idle_seconds: float) -> None:
        with self.lock:
            now = time.monotonic()
            gone = [
                token for token, visitor in self.present.items() if now - visitor.last_seen >= idle_seconds
            ]
            leaving = [self.present.pop(token) for token in gone]
        for visitor in leaving:
            visitor.leave()

    def _keep_tidy(self) -> None:
        while not self._closed.wait(60):
            self.expire(IDLE_SECONDS)

    def close(self) -> None:
        self._closed.set()
        self.expire(0)
        self._in_use.release()
        shutil.rmtree(self._folder, ignore_errors=True)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("[!.]*"))
