"""HTTP for the table of endpoints, and the static files."""

import logging
import mimetypes
import tempfile
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from rankviz.errors import EXPECTED, explain
from rankviz.ui.endpoints import ENDPOINTS, MAX_JSON_BYTES, Endpoint, Kind
from rankviz.ui.evaluate import endpoints  # noqa: F401  (importing them fills the table)
from rankviz.ui.explore import (  # noqa: F401
    albums,
    axes,
    blending,
    charts,
    cleaning,
    evidence,
    exporting,
    filters,
    marks,
    people,
    photos,
    picking,
    refining,
    sheet,
    storage,
)
from rankviz.ui.explore.responses import State
from rankviz.ui.explore.state import next_state
from rankviz.ui.server.access import Access, AnySession

# Some Windows registries call scripts plain text, which browsers refuse to run as modules.
mimetypes.add_type("text/javascript", ".js")
_UI = Path(__file__).parents[1]
_UPLOADS_IN_MEMORY = threading.BoundedSemaphore(4)  # the others wait on disk


class _TooLarge(Exception):
    pass


class _Revalidated(StaticFiles):
    """After an upgrade, a browser must not mix old modules with new ones."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def routes(access: Access[AnySession]) -> list[BaseRoute]:
    def route(path: str, kind: Kind) -> Route:
        async def respond(request: Request) -> Response:
            response = await _respond(request, kind, access)
            response.headers["Cache-Control"] = "no-store"  # a browser's disk would outlast forgetting
            return response

        return Route(f"/rv/api/{path}", respond, methods=["GET" if kind == "query" else "POST"])

    plotly_js = str(files("plotly") / "package_data" / "plotly.min.js")
    report_css = _UI.parent / "evaluation" / "report.css"
    return [
        route("do/{endpoint}", "action"),
        route("upload/{endpoint}", "upload"),
        route("{endpoint}", "query"),
        route("{endpoint}/{id}", "query"),
        Route("/rv/plotly.min.js", lambda request: FileResponse(plotly_js)),
        Route(
            "/rv/report.css", lambda request: FileResponse(report_css, headers={"Cache-Control": "no-cache"})
        ),
        # Addresses mirror the folders, so that modules can import each other by relative paths.
        *(
            Mount(f"/rv/{folder}", _Revalidated(directory=_UI / folder))
            for folder in ("static", "explore/static", "evaluate/static")
        ),
    ]


async def _respond(request: Request, kind: Kind, access: Access[AnySession]) -> Response:
    given = {**request.query_params, **request.path_params}
    given.pop("forgettings", None)  # it only keeps the page from reusing a picture
    if not (endpoint := ENDPOINTS.get((kind, given.pop("endpoint")))):
        return _json({"error": "There is no such request."}, 404)
    with ExitStack() as stack:
        try:
            session = await run_in_threadpool(access.session_of, request)
            await run_in_threadpool(access.admit, session, endpoint)
            if kind == "action":
                body = b"".join([chunk async for chunk in _chunks(request, MAX_JSON_BYTES)])
                parsed = msgspec.json.decode(body or b"{}", type=endpoint.schema)
            else:
                parsed = msgspec.convert(given, endpoint.schema, strict=False)
            upload = await _receive(request, access, session, stack) if kind == "upload" else None
        except EXPECTED as error:
            return _json({"error": explain(error)}, 403)
        except _TooLarge as error:
            return _json({"error": f"That is larger than the limit of {error.args[0] / 1e6:g} MB."}, 413)
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            return _json({"error": f"That request is not valid: {error}"}, 400)
        except ClientDisconnect:
            return _json({"error": "That request broke off."}, 400)
        arguments = msgspec.structs.asdict(parsed)
        return await run_in_threadpool(_run, access, endpoint, session, arguments, upload)


async def _receive(
    request: Request, access: Access[AnySession], session: AnySession, stack: ExitStack
) -> IO[bytes]:
    """Into a file without a name, so that slow senders take no memory and a kill leaves nothing."""
    if (size := int(request.headers.get("content-length", access.upload_limit))) > access.upload_limit:
        raise _TooLarge(access.upload_limit)
    await run_in_threadpool(stack.enter_context, access.room_for(session, size))
    file = stack.enter_context(tempfile.TemporaryFile(dir=session.workspace.cache))  # noqa: SIM115
    async for chunk in _chunks(request, size):
        file.write(chunk)
    file.seek(0)
    return file


def _run(
    access: Access[AnySession],
    endpoint: Endpoint,
    session: AnySession,
    arguments: dict[str, Any],
    upload: IO[bytes] | None,
) -> Response:
    try:
        with session.lock if endpoint.locks else nullcontext():
            if upload:
                with _UPLOADS_IN_MEMORY:
                    result = endpoint.function(session, data=upload.read(), **arguments)
            else:
                result = endpoint.function(session, **arguments)
            if endpoint.kind != "query" and result is None:
                result = next_state(session)
            if isinstance(result, State):
                result = access.visible(session, result)
    except EXPECTED as error:
        return _json({"error": explain(error)}, 400)
    except Exception as error:
        logging.getLogger(__name__).exception("A request failed")
        return _json({"error": explain(error)}, 500)
    return result if isinstance(result, Response) else _json(result)


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit:
            raise _TooLarge(limit)
        yield chunk


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
