"""Hosted mode: each visitor has a workspace of their own, which expires, and one album is shared."""

import shutil
import tempfile
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from starlette.requests import Request

from rankviz.album import Album
from rankviz.encoders import Encoder
from rankviz.errors import RankvizError
from rankviz.fitting.fitter import Fitter
from rankviz.jobs import Progress
from rankviz.ranking.source import Source
from rankviz.store.scratch import Scratch, bytes_under
from rankviz.store.workspace import Workspace
from rankviz.ui.endpoints import Endpoint
from rankviz.ui.explore.responses import Hosted, State
from rankviz.ui.server.access import Access
from rankviz.ui.server.guard import COOKIE, REPLACEMENT, identity, network_of
from rankviz.ui.session.bench import SAMPLE, Bench, Plan
from rankviz.ui.session.session import Session

if TYPE_CHECKING:
    from rankviz.evaluation.plan import Evaluation

IDLE_SECONDS = 3600
MAX_VISITORS = 200
MAX_UPLOAD_BYTES = 30_000_000
MAX_UPLOADS = 300
MAX_DROPS = 50
MAX_STORED_BYTES = 500_000_000
MAX_CHANGES = 900  # a minute
MAX_RESULTS = 30
MAX_FILM_SECONDS = 60
_EVICTABLE_SECONDS = 300
_FAIR_SHARE = 10  # visitors from one network, such as a household's, who never make room while they work
_REMEMBERED = 10_000  # visitors who left, so that they can be told when they return
_GONE = "Your earlier work here is gone: the server restarted, or you were away too long."
_NO_COOKIE = "This page needs a cookie to keep your photos apart from others'. Allow it, and reload."
_NOTE = f"What you add is yours alone, and is deleted an hour after you leave. Up to {MAX_UPLOADS} photos."


class VisitorBench(Bench):
    limits = (
        f"Here a run has the sample album and up to {MAX_RESULTS} results, without finetune and no-train. "
        "For the whole suites, run rankviz on your own machine."
    )
    withheld = frozenset({"finetune", "no-train", "image", "epochs", "keep_weights"})

    def __init__(self, workspace: Workspace, visitors: "Visitors") -> None:
        super().__init__(workspace, visitors.shared.encoder)
        self._visitors = visitors

    def offers_study(self, name: str) -> bool:
        from rankviz.evaluation.plan import Evaluation

        shared = self._visitors.shared.workspace  # so that looking writes no sample album for each visitor
        try:
            return self._allows(Evaluation(SAMPLE, self._encoder, studies=name, workspace=shared))
        except RankvizError:  # it needs a text tower
            return False

    def _allows(self, evaluation: "Evaluation") -> bool:
        cells = evaluation.cells
        return len(cells) <= MAX_RESULTS and not self.withheld & {cell.method for cell in cells}

    def run(self, plan: Plan) -> None:
        if set(plan.datasets) - {SAMPLE} or set(plan.encoders) - {self._encoder.name}:
            raise RankvizError(f"Here, evaluation runs on the sample album with {self._encoder.name} only.")
        if plan.budget == "paper" or self.withheld & {name.replace("-", "_") for name in plan.options}:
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
        if not self._allows(evaluation):
            raise RankvizError(
                f"Here, a run has at most {MAX_RESULTS} results, without finetune and no-train."
            )
        return evaluation


class Visitor(Session):
    pdf_side = 600

    def __init__(self, visitors: "Visitors", home: Path, network: str) -> None:
        self._shared, self.home, self.network = visitors.shared, home, network
        self._present = visitors.present
        workspace = Workspace(home / "data", home / "cache", prepared=self._shared.workspace.cache)
        for database in (workspace.database, workspace.store.database):
            database.query("PRAGMA journal_mode = MEMORY")  # one open file, not three; none outlasts a kill
        bench = VisitorBench(workspace, visitors)
        super().__init__(
            workspace, encoder=self._shared.encoder, exact=self._shared.source.exact, bench=bench
        )
        self.last_seen, self.uploads = time.monotonic(), 0
        self.lost_work_at = 0  # when they came back to find it gone, in milliseconds
        self.arriving: list[int] = []  # the sizes of the uploads under way
        self.changes: deque[float] = deque(maxlen=MAX_CHANGES)
        self.open(self.sample_folder())

    def sample_folder(self) -> Path:
        return self._shared.folder

    def album_at(self, folder: str | Path) -> Album:
        """The shared album, or the visitor's own folder. What they add stays in their workspace."""
        source, fitter = self._shared.source, self._shared.fitter
        if folder != source.folder:
            source = Source(Path(folder), self.workspace, source.encoder, source.exact)
            fitter = Fitter(source, fitter.words)
        return Album(source, fitter, self.workspace, confined=True)

    def check_download(self, format: str, photos: int, seconds: float) -> None:
        if format == "zip" and self.on_shared_album:  # originals hold locations and more
            raise RankvizError("The shared album's files cannot be downloaded.")
        if format == "contact_sheet" and photos > MAX_UPLOADS:
            raise RankvizError(f"Here, a contact sheet holds at most {MAX_UPLOADS} photos.")
        if format == "film" and seconds > MAX_FILM_SECONDS:
            raise RankvizError(f"Here, a film lasts at most {MAX_FILM_SECONDS} seconds.")
        others = [visitor for visitor in list(self._present.values()) if visitor is not self]
        if format == "film" and any(visitor.exports.is_making("film") for visitor in others):
            raise RankvizError("Another visitor's film is being made. Try again in a minute.")

    def check_room(self, size: int = 0) -> None:
        # In this order: an upload that finishes in between counts twice, rather than not at all.
        if size + sum(self.arriving) + bytes_under(self.workspace.data) > MAX_STORED_BYTES:
            raise RankvizError(f"A visitor can keep at most {MAX_STORED_BYTES // 10**6} MB here.")

    def encoder_named(self, name: str) -> Encoder:
        raise RankvizError(f"That axis needs another encoder. Here, only {self.encoder.name} is available.")

    @property
    def on_shared_album(self) -> bool:
        return self.opened is not None and self.opened.folder == self._shared.folder

    def leave(self) -> None:
        self.close()
        if self.bench.job:
            self.bench.job.wait(60)
        self.workspace.close()
        shutil.rmtree(self.home, ignore_errors=True)


class Visitors(Access[Visitor]):
    upload_limit = MAX_UPLOAD_BYTES

    def __init__(self, shared: Album, progress: Progress) -> None:
        """The shared album is indexed first, so that no visitor's request ever changes it."""
        shared.source.freeze(progress)
        shared.encoder.download(progress)
        self.shared, self.lock = shared, threading.RLock()
        self.present: dict[str, Visitor] = {}
        self._lost_work: deque[str] = deque(maxlen=_REMEMBERED)
        self._scratch = Scratch(shared.workspace.cache)
        self._closed = threading.Event()
        threading.Thread(target=self._keep_tidy, daemon=True).start()

    def session_of(self, request: Request) -> Visitor:
        if not (token := identity(request)):
            raise RankvizError(_GONE if COOKIE in request.cookies else _NO_COOKIE)
        leaving, network = None, network_of(request)
        try:
            with self.lock:
                if token not in self.present:
                    if len(self.present) >= MAX_VISITORS:
                        leaving = self._remove(self._who_makes_room(network))
                    home = Path(tempfile.mkdtemp(dir=self._scratch.folder))
                    self.present[token] = Visitor(self, home, network)
                    if token.startswith(REPLACEMENT) or token in self._lost_work:
                        self.present[token].lost_work_at = time.time_ns() // 10**6
                self.present[token].last_seen = time.monotonic()
                return self.present[token]
        finally:
            if leaving:
                leaving.leave()

    def _remove(self, token: str) -> Visitor:
        if (visitor := self.present.pop(token)).changes:
            self._lost_work.append(token)
        return visitor

    def _who_makes_room(self, newcomers_network: str) -> str:
        """One with nothing to lose, else one who is idle, else one from a network that crowds others out."""
        present, now = self.present, time.monotonic()
        crowd = Counter(visitor.network for visitor in present.values())
        in_turn = sorted(present.items(), key=lambda one: (-crowd[one[1].network], one[1].last_seen))
        for token in chain(
            (token for token, one in in_turn if not one.changes),
            (token for token, one in in_turn if now - one.last_seen >= _EVICTABLE_SECONDS),
            (token for token, one in in_turn if crowd[one.network] > crowd[newcomers_network] + _FAIR_SHARE),
        ):
            return token
        raise RankvizError("The server is full. Try again in a few minutes.")

    def admit(self, session: Visitor, endpoint: Endpoint) -> None:
        if not endpoint.visitors:
            raise RankvizError("Visitors cannot do that here. Run rankviz on your own machine for it.")
        if endpoint.kind == "query":
            return
        if len(session.changes) == MAX_CHANGES and time.monotonic() - session.changes[0] < 60:
            raise RankvizError(f"That is more than {MAX_CHANGES} changes in a minute. Wait a moment.")
        session.changes.append(time.monotonic())
        if endpoint.kind == "upload":
            session.uploads += 1
            if session.uploads > MAX_UPLOADS:
                raise RankvizError(f"A visitor can upload at most {MAX_UPLOADS} files.")
        if endpoint.needs == "album" and len(session.workspace.dropped.albums()) >= MAX_DROPS:
            raise RankvizError(f"A visitor can make at most {MAX_DROPS} albums.")
        if endpoint.needs == "room":
            session.check_room()

    @contextmanager
    def room_for(self, session: Visitor, size: int) -> Iterator[None]:
        with session.lock:
            session.check_room(size)
            session.arriving.append(size)
        try:
            yield
        finally:
            session.arriving.remove(size)

    def visible(self, session: Visitor, state: State) -> State:
        note = f"{_GONE} {_NOTE}" if session.lost_work_at else _NOTE
        return msgspec.structs.replace(
            state,
            album=msgspec.structs.replace(state.album, path="") if state.album else None,
            recent=[],
            upload_limit=self.upload_limit,
            forgettings=session.lost_work_at,  # an open page then drops what it holds, and shows the note
            hosted=Hosted(note, has_album=True, on_shared_album=session.on_shared_album),
        )

    def expire(self, idle_seconds: float) -> None:
        with self.lock:
            now = time.monotonic()
            gone = [
                token for token, visitor in self.present.items() if now - visitor.last_seen >= idle_seconds
            ]
            leaving = [self._remove(token) for token in gone]
        for visitor in leaving:
            visitor.leave()

    def _keep_tidy(self) -> None:
        while not self._closed.wait(60):
            self.expire(IDLE_SECONDS)

    def close(self) -> None:
        self._closed.set()
        self.expire(0)
        self._scratch.close()
