"""HTTP for the table of endpoints, and the static files."""

import logging
import mimetypes
from abc import ABC, abstractmethod
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from rankviz.errors import EXPECTED, explain
from rankviz.ui import (  # noqa: F401  (importing them fills the table)
    actions,
    axis_actions,
    bench_endpoints,
    chart_endpoints,
    export_endpoints,
    mark_endpoints,
    narrow_endpoints,
    queries,
    sheet_endpoints,
    storage_endpoints,
)
from rankviz.ui.endpoints import ENDPOINTS, MAX_JSON_BYTES, MAX_UPLOAD_BYTES, Endpoint, Kind
from rankviz.ui.session import Session
from rankviz.ui.state import state

# Some Windows registries call scripts plain text, which browsers refuse to run as modules.
mimetypes.add_type("text/javascript", ".js")


class _TooLarge(Exception):
    pass


class _Revalidated(StaticFiles):
    """After an upgrade, a browser must not mix old modules with new ones."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


class Access(ABC):
    """Whose session a request belongs to, and what it may do there."""

    upload_limit = MAX_UPLOAD_BYTES

    @abstractmethod
    def session_of(self, request: Request) -> Session: ...

    @abstractmethod
    def admit(self, session: Session, kind: Kind, name: str) -> None: ...

    @abstractmethod
    def dress(self, session: Session, state: dict[str, Any]) -> dict[str, Any]:
        """The state as this user may see it."""

    @abstractmethod
    def close(self) -> None: ...


class Owner(Access):
    def __init__(self, session: Session) -> None:
        self._session = session

    def session_of(self, request: Request) -> Session:
        return self._session

    def admit(self, session: Session, kind: Kind, name: str) -> None:
        """The owner may do everything."""

    def dress(self, session: Session, state: dict[str, Any]) -> dict[str, Any]:
        return state

    def close(self) -> None:
        self._session.close()


def routes(access: Access) -> list[BaseRoute]:
    def route(path: str, kind: Kind) -> Route:
        async def respond(request: Request) -> Response:
            return await _respond(request, kind, access)

        return Route(f"/rv/api/{path}", respond, methods=["GET" if kind == "query" else "POST"])

    plotly_js = str(files("plotly") / "package_data" / "plotly.min.js")
    report_css = Path(__file__).parents[1] / "evaluation" / "report.css"
    return [
        route("do/{endpoint}", "action"),
        route("upload/{endpoint}", "upload"),
        route("{endpoint}", "query"),
        route("{endpoint}/{id}", "query"),
        Route("/rv/plotly.min.js", lambda request: FileResponse(plotly_js)),
        Route(
            "/rv/report.css", lambda request: FileResponse(report_css, headers={"Cache-Control": "no-cache"})
        ),
        Mount("/rv/static", _Revalidated(directory=Path(__file__).with_name("static"))),
    ]


async def _respond(request: Request, kind: Kind, access: Access) -> Response:
    given = {**request.query_params, **request.path_params}
    if not (endpoint := ENDPOINTS.get((kind, name := given.pop("endpoint")))):
        return _json({"error": "There is no such request."}, 404)
    try:
        session = await run_in_threadpool(access.session_of, request)
        await run_in_threadpool(access.admit, session, kind, name)
    except EXPECTED as error:
        return _json({"error": explain(error)}, 403)
    try:
        if kind == "action":
            parsed = msgspec.json.decode(await _body(request, MAX_JSON_BYTES) or b"{}", type=endpoint.schema)
        else:
            parsed = msgspec.convert(given, endpoint.schema, strict=False)
        arguments = msgspec.structs.asdict(parsed)
        if kind == "upload":
            arguments["data"] = await _body(request, access.upload_limit)
    except _TooLarge as error:
        return _json({"error": str(error)}, 413)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        return _json({"error": f"That request is not valid: {error}"}, 400)
    return await run_in_threadpool(_run, access, kind, endpoint, session, arguments)


def _run(
    access: Access, kind: Kind, endpoint: Endpoint, session: Session, arguments: dict[str, Any]
) -> Response:
    try:
        with session.lock if endpoint.locks else nullcontext():
            result = endpoint.function(session, **arguments)
            if endpoint.function is state or (kind != "query" and result is None):
                result = access.dress(session, result or state(session))
    except EXPECTED as error:
        return _json({"error": explain(error)}, 400)
    except Exception as error:
        logging.getLogger(__name__).exception("A request failed")
        return _json({"error": explain(error)}, 500)
    return result if isinstance(result, Response) else _json(result)


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise _TooLarge(f"That is larger than the limit of {limit / 1e6:g} MB.")
    return bytes(body)


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, {"Cache-Control": "no-store"}, "application/json")
