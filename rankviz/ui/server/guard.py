"""Keeps other web sites away from the app, and the app's page away from other sites."""

import base64
import hmac
import ipaddress
import re
import secrets
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import get_route_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

COOKIE = "rankviz"
REPLACEMENT = "~"  # starts a cookie that took the place of one from before a restart
MAX_WRONG_PASSWORDS = 10  # a minute
_SIGNING_KEY = secrets.token_bytes(32)  # visitors do not outlast the process
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([\w.-]+))(?::\d{1,5})?")
# Gradio needs inline scripts and eval; what this policy adds is that nothing leaves the origin.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors "
)


@dataclass(frozen=True)
class Reach:
    """Who can reach the app. By default, only this machine."""

    network: bool = False
    names: tuple[str, ...] = ()  # public host names that lead here
    space: bool = False  # behind Hugging Face's proxy, and inside its page
    password: str = ""

    @property
    def hosted(self) -> bool:
        return self.network and not self.password

    def answers_to(self, host: str) -> bool:
        """A foreign name that resolves to this machine is DNS rebinding."""
        if not (match := _HOST.fullmatch(host.lower())):
            return False
        name = match[1] or match[2]
        if self.space or name in ("localhost", "127.0.0.1", "::1", *self.names):
            return True
        return self.network and (_is_address(name) or "." not in name or name.endswith(".local"))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _signed(token: str) -> str:
    return f"{token}.{hmac.digest(_SIGNING_KEY, token.encode(), 'sha256')[:16].hex()}"


def identity(request: HTTPConnection) -> str | None:
    """The visitor's cookie, if this server issued it."""
    cookie = request.cookies.get(COOKIE, "")
    issued = cookie.isascii() and secrets.compare_digest(cookie, _signed(cookie.partition(".")[0]))
    return cookie if issued else None


def network_of(request: HTTPConnection) -> str:
    """Where a request comes from. One IPv6 customer has a whole /64."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        if not (address := ipaddress.IPv6Address(host)).ipv4_mapped:
            return address.packed[:8].hex()
    return host


class Guard:
    """Middleware over every route, Gradio's included."""

    def __init__(self, app: ASGIApp, reach: Reach) -> None:
        self.app, self._reach = app, reach
        self._wrong_passwords: deque[float] = deque(maxlen=MAX_WRONG_PASSWORDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(HTTPConnection(scope), MutableHeaders(scope=message))
            await send(message)

        app, headers = self.app, Headers(scope=scope)
        if self._reach.space and (forwarded := headers.getlist("x-forwarded-for")):
            scope["client"] = (forwarded[-1].rpartition(",")[2].strip(), 0)  # the part that the proxy wrote
        if refusal := self._foreign(scope, headers) or self._locked(scope, headers):
            app = refusal if scope["type"] == "http" else WebSocketClose(1008)
        return await app(scope, receive, send_with_headers)

    def _foreign(self, scope: Scope, headers: Headers) -> PlainTextResponse | None:
        host = headers.get("host", "")
        if not self._reach.answers_to(host):
            advice = "Add it to RANKVIZ_HOSTS." if self._reach.network else "Use localhost or 127.0.0.1."
            return PlainTextResponse(f"rankviz does not answer to that host name. {advice}", 403)
        opens_page = scope.get("method") == "GET" and get_route_path(scope) == "/"
        follows_link = opens_page and headers.get("sec-fetch-dest") in (
            "document",
            "iframe" * self._reach.space,
        )
        # "same-site" is foreign too: it is what another program's page on another local port sends.
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        own = {f"http://{host}", f"https://{host}", *(f"https://{name}" for name in self._reach.names)}
        if headers.get("origin", f"http://{host}") not in own or (from_elsewhere and not follows_link):
            return PlainTextResponse("rankviz does not answer requests from other sites.", 403)
        return None

    def _locked(self, scope: Scope, headers: Headers) -> PlainTextResponse | None:
        # Gradio calls this route of its own once as it starts. It tells nothing.
        if not self._reach.password or scope["path"] == "/gradio_api/startup-events":
            return None
        if given := headers.get("authorization"):
            wrong = self._wrong_passwords
            if len(wrong) == wrong.maxlen and time.monotonic() - wrong[0] < 60:
                return PlainTextResponse("Too many wrong passwords. Wait a minute.", 429)
            if secrets.compare_digest(_password_in(given), self._reach.password.encode()):
                return None
            wrong.append(time.monotonic())
        challenge = {"WWW-Authenticate": 'Basic realm="rankviz", charset="UTF-8"'}
        return PlainTextResponse("Give the password, with any user name.", 401, challenge)

    def _add_headers(self, request: HTTPConnection, headers: MutableHeaders) -> None:
        path = get_route_path(request.scope)  # below wherever the app is mounted
        framed = self._reach.space and path == "/"
        headers["Content-Security-Policy"] = _POLICY + ("https://huggingface.co" if framed else "'none'")
        headers["Cross-Origin-Resource-Policy"] = "cross-origin" if framed else "same-origin"
        headers["Referrer-Policy"] = "same-origin"
        headers["X-Content-Type-Options"] = "nosniff"
        # Not on every file: parallel requests would each bring another identity.
        # gradio_client keeps only the cookies that come with the config.
        needs_identity = path in ("/", "/config") or path.startswith("/rv/api/")
        if self._reach.hosted and needs_identity and not identity(request):
            secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
            # Inside Hugging Face's page the cookie is a third party's, which browsers keep only partitioned.
            scope = "SameSite=None; Partitioned" if secure and self._reach.space else "SameSite=Lax"
            token = _signed(REPLACEMENT * (COOKIE in request.cookies) + secrets.token_urlsafe(24))
            root = quote(request.scope.get("root_path") or "/")
            cookie = f"{COOKIE}={token}; Path={root}; HttpOnly; {scope}{'; Secure' * secure}"
            headers.append("Set-Cookie", cookie)


def _password_in(authorization: str) -> bytes:
    try:
        return base64.b64decode(authorization.partition(" ")[2]).partition(b":")[2]
    except ValueError:
        return b""
