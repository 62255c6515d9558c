"""The named endpoints for `gradio_client`. They rank the caller's open album, apart from its screen."""

import io
import json
import secrets
from collections import deque
from collections.abc import Callable, Iterable
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import gradio as gr
import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, get_route_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rankviz.axes.order import STRIP_STOPS
from rankviz.errors import EXPECTED, RankvizError, explain
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.ranking import Ranking
from rankviz.ui.endpoints import MAX_JSON_BYTES, Endpoint, Text, download
from rankviz.ui.server.access import Access
from rankviz.ui.session.session import Session

MAX_WAITING_CALLS = 100
MAX_STRIP_PHOTOS = 30
_STRIPS_HELD = 8  # for each caller, until they are fetched

# Lists, since the client takes any object with a "path" for a file to download.
Rows = list[list[int | str | float]]


class _Order(msgspec.Struct):
    low_text: Text
    high_text: Text
    axis: Text


class _Strip(_Order):
    count: Annotated[int, msgspec.Meta(ge=2, le=MAX_STRIP_PHOTOS)]


class _Similar(msgspec.Struct):
    photo: Text
    count: Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class Api:
    def __init__(self, access: Access[Any]) -> None:
        self._access = access
        self._strips: WeakKeyDictionary[Session, deque[tuple[str, bytes]]] = WeakKeyDictionary()

    def add_endpoints(self) -> None:
        def rank(request: gr.Request, low_text: str = "", high_text: str = "", axis: str = "") -> Rows:
            """Rows of rank, path, score and percentile, lowest first. `axis` is a preset or saved axis."""
            return self._call(request, _rank, _Order, low_text=low_text, high_text=high_text, axis=axis)

        def strip(
            request: gr.Request,
            low_text: str = "",
            high_text: str = "",
            axis: str = "",
            count: int = STRIP_STOPS,
        ) -> dict[str, str]:
            """A JPEG file of the photos at evenly spaced percentiles."""
            return self._call(
                request, self._strip, _Strip, low_text=low_text, high_text=high_text, axis=axis, count=count
            )

        def similar(request: gr.Request, photo: str, count: int = 48) -> Rows:
            """Rows of rank, path, cosine and percentile, nearest first. `photo` is a path in the album."""
            return self._call(request, _similar, _Similar, photo=photo, count=count)

        for function in (rank, strip, similar):
            gr.api(function, api_name=function.__name__)

    def routes(self) -> list[BaseRoute]:
        """In place of Gradio's file routes, which serve their files to anyone, and fetch web addresses."""
        return [
            *(Route(f"/gradio_api/file{sign}{{name:path}}", self._send_strip) for sign in "=/"),
            # It would write a client's last answer to the disk, for anyone with the link.
            Route("/gradio_api/deep_link", lambda request: Response(status_code=404)),
        ]

    def _call(
        self, request: gr.Request, function: Callable[..., Any], schema: type[msgspec.Struct], **given: object
    ) -> Any:
        try:
            session = self._access.session_of(request.request)
            endpoint = Endpoint("action", function, schema, locks=False, visitors=True, needs=None)
            self._access.admit(session, endpoint)
            parsed = msgspec.convert(given, schema)
            if job := session.indexing.job:  # an answer covers the whole album
                job.wait()
            return function(session, parsed)
        except msgspec.ValidationError as error:
            raise gr.Error(f"That request is not valid: {error}", print_exception=False) from None
        except EXPECTED as error:
            raise gr.Error(explain(error), print_exception=False) from None

    def _strip(self, session: Session, wanted: _Strip) -> dict[str, str]:
        """Held in memory, where neither another visitor nor a later reader of the disk finds it."""
        picture, name = io.BytesIO(), f"{secrets.token_hex(16)}/strip.jpg"
        _ranking(session, wanted).strip(wanted.count).save(picture, "jpg")
        self._strips.setdefault(session, deque(maxlen=_STRIPS_HELD)).append((name, picture.getvalue()))
        return {"path": name}

    def _send_strip(self, request: Request) -> Response:
        try:
            session = self._access.session_of(request)
        except EXPECTED as error:
            return JSONResponse({"error": explain(error)}, 403)
        with session.lock:
            held, name = self._strips.get(session, deque()), request.path_params["name"]
            if not (picture := dict(held).get(name)):
                return JSONResponse({"error": "That is no file of yours."}, 403)
            held.remove((name, picture))
        response = download(picture, "strip.jpg")
        response.headers["Cache-Control"] = "no-store"
        return response


def _ranking(session: Session, order: _Order) -> Ranking:
    album, saved, name = session.album, session.workspace.axes, order.axis
    if not (name or order.low_text.strip() or order.high_text.strip()):
        raise RankvizError("Give low_text and high_text, or the name of an axis.")
    # Looked up here, since the library would also take the name for a file's.
    start = None if not name else saved.get(name) if name in saved else album.known_axes.preset(name)
    return album.rank(album.axis(start, low_text=order.low_text, high_text=order.high_text))


def _rank(session: Session, order: _Order) -> Rows:
    return _rows(_ranking(session, order))


def _similar(session: Session, wanted: _Similar) -> Rows:
    return _rows(session.album.similar(wanted.photo, wanted.count))


def _rows(photos: Iterable[RankedPhoto]) -> Rows:
    """JSON cannot hold those bytes of a file name that are not text."""
    return [
        [rank, photo.path.encode(errors="replace").decode(), photo.score, photo.percentile]
        for rank, photo in enumerate(photos, 1)
    ]


class SmallCalls:
    """Middleware. Gradio would read a call of any size, and fetch each file or address that it names."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not get_route_path(scope).startswith("/gradio_api/"):
            return await self.app(scope, receive, send)
        body = b""
        try:
            async for chunk in Request(scope, receive).stream():
                if len(body := body + chunk) > MAX_JSON_BYTES:
                    raise ValueError
            json.loads(body or b"{}", object_hook=_refuse_file)
        except (ValueError, RecursionError):
            refusal = f"A call is JSON of at most {MAX_JSON_BYTES // 1000} kB, and holds no file."
            return await JSONResponse({"error": refusal}, 400)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, replay, send)


def _refuse_file(fields: dict[str, Any]) -> None:
    if "path" in fields:
        raise ValueError
