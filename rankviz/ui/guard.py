"""Keeps other web sites away from the app, and the app's page away from other sites."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_RESPONSE_HEADERS = {
    # Gradio needs inline scripts and eval; what this policy adds is that nothing leaves the origin.
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refusal(method: str, path: str, headers: Headers) -> str | None:
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):  # a foreign name that resolves to loopback is DNS rebinding
        return "rankviz answers only at localhost or 127.0.0.1."
    follows_link = method == "GET" and path == "/" and headers.get("sec-fetch-dest") == "document"
    # "same-site" is foreign too: it is what another program's page on another local port sends.
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (from_elsewhere and not follows_link):
        return "rankviz does not answer requests from other sites."
    return None


class LocalOnly:
    """Middleware over every route, Gradio's included."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (
            reason := refusal(scope.get("method", ""), scope["path"], Headers(scope=scope))
        ):
            app = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await app(scope, receive, send_with_headers)
