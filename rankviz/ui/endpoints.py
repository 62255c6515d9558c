"""The table of all that the page may ask for. A function's annotated parameters are its request's schema."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, get_type_hints
from urllib.parse import quote

import msgspec
from starlette.responses import Response

MAX_UPLOAD_BYTES = 200_000_000
MAX_JSON_BYTES = 64_000

PhotoId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
FileKey = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")]
Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Text = Annotated[str, msgspec.Meta(max_length=4096, pattern=r"\A[^\x00]*\Z")]
Percentile = Annotated[float, msgspec.Meta(ge=0, le=100)]
End = Literal["low", "high"]

# An action takes JSON and an upload takes a file's bytes; both answer with Explore's new state, unless
# they return an answer of their own. A query changes nothing that the user made.
Kind = Literal["action", "upload", "query"]
# What a call uses up of a visitor's allowance: room on the disk, or one of their albums.
Need = Literal["room", "album"]
_GIVEN_BY_THE_SERVER = ("session", "data")

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Endpoint:
    kind: Kind
    function: Callable[..., Any]
    schema: type[msgspec.Struct]
    locks: bool  # whether it runs under the session's lock
    visitors: bool  # whether a hosted app's visitors may call it
    needs: Need | None


ENDPOINTS: dict[tuple[Kind, str], Endpoint] = {}


def endpoint(
    kind: Kind, name: str = "", *, locks: bool = True, visitors: bool = False, needs: Need | None = None
) -> Callable[[Function], Function]:
    """Only the owner may call it, unless `visitors` says otherwise."""

    def register(function: Function) -> Function:
        types = get_type_hints(function, include_extras=True)
        fields = [
            (field, types[field], msgspec.NODEFAULT if given.default is given.empty else given.default)
            for field, given in inspect.signature(function).parameters.items()
            if field not in _GIVEN_BY_THE_SERVER
        ]
        schema = msgspec.defstruct(function.__name__, fields, forbid_unknown_fields=True)
        ENDPOINTS[kind, name or function.__name__] = Endpoint(kind, function, schema, locks, visitors, needs)
        return function

    return register


def download(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, 200, headers, "application/octet-stream")
