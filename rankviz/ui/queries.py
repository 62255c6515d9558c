"""What the page reads besides the state: windows on the order, pictures and downloads."""

from itertools import islice
from typing import Annotated, Literal
from urllib.parse import quote

import msgspec
from starlette.responses import Response

from rankviz.album.ranking import Box, RankedPhoto, Ranking
from rankviz.errors import printable
from rankviz.ui import folders
from rankviz.ui.endpoints import FileKey, Index, PhotoId, Text, endpoint
from rankviz.ui.session import Session
from rankviz.ui.state import Json, photo

_LARGE_SHORT_SIDE = 1440
_SIMILAR_PHOTOS = 24
_SKIPPED_LISTED = 500
# An id is a hash of the content, so what it names never changes.
FOREVER = "private, max-age=31536000, immutable"


@endpoint("query", visitors=True)
def photos(
    session: Session,
    start: Index,
    count: Annotated[int, msgspec.Meta(ge=1, le=500)],
    group: Literal["order", "files", "faceless"] = "order",
) -> list[Json]:
    order = session.order()
    shown: Ranking | list[RankedPhoto] = order.ranking
    if group != "order":
        shown = order.ranking.faceless if group == "faceless" else order.by_file or []
    scored = group == "order" and session.draft.usable
    head = order.axis.head
    window = [
        photo(shown[at], at, scored=scored, head=head) for at in range(start, min(start + count, len(shown)))
    ]
    return with_marks(session, _with_stacks(order.ranking, window) if group == "order" else window)


def _with_stacks(ranking: Ranking, listed: list[Json]) -> list[Json]:
    stacks = ranking.stacks
    return [one | {"stack": int(stacks.sizes[one["position"]])} for one in listed] if stacks else listed


def with_marks(session: Session, listed: list[Json]) -> list[Json]:
    catalog = session.album.catalog
    marks = session.workspace.marks.of(catalog)
    keyed = catalog.photo_keyed if marks.any() else {}
    return [one | {"mark": int(marks[keyed[one["file"]]]) if one["file"] in keyed else 0} for one in listed]


@endpoint("query", visitors=True)
def position(session: Session, file: FileKey) -> Json | None:
    """A photo inside a stack has its stack's position, and no percentile."""
    ranking = session.order().ranking
    wanted = ranking.catalog.photo_keyed.get(file)
    if (at := ranking.position_of_photo(wanted)) is not None:
        return photos(session, at, 1)[0]
    if not (stacks := ranking.stacks) or (inner := stacks.unfolded.position_of_photo(wanted)) is None:
        return None
    at = int((stacks.tops == stacks.numbers[inner]).argmax())
    return with_marks(session, _with_stacks(ranking, [photo(stacks.unfolded[inner], at, scored=False)]))[0]


@endpoint("query", visitors=True)
def faces(session: Session, id: PhotoId) -> list[Box]:
    return session.order().ranking.faces_of(id)


@endpoint("query", locks=False, visitors=True)
def similar(session: Session, id: PhotoId) -> list[Json]:
    others = session.album.similar(id, _SIMILAR_PHOTOS)
    return with_marks(session, [photo(other, scored=False) for other in others])


@endpoint("query", locks=False, visitors=True)
def thumbnail(session: Session, id: PhotoId, face: Index | None = None) -> Response:
    return Response(session.album.thumbnail(id, face), 200, {"Cache-Control": FOREVER}, "image/jpeg")


@endpoint("query", locks=False, visitors=True)
def large(session: Session, id: PhotoId) -> Response:
    from rankviz.photos.decode import as_jpeg

    # Not kept for long: while the original is out of reach, this is only the thumbnail.
    jpeg = as_jpeg(session.album.pixels(id, _LARGE_SHORT_SIDE), quality=90)
    return Response(jpeg, 200, {"Cache-Control": "private, max-age=600"}, "image/jpeg")


@endpoint("query", "folders", locks=False)
def list_folders(session: Session, path: Text = "") -> Json:
    return folders.browse(path)


@endpoint("query", visitors=True)
def skipped(session: Session) -> Json:
    reasons = session.album.skipped
    listed = islice(reasons.items(), _SKIPPED_LISTED)
    files = [{"name": printable(path), "reason": printable(reason)} for path, reason in listed]
    return {"files": files, "more": len(reasons) - len(files), "videos": session.album.catalog.listing.videos}


def download(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, 200, headers | {"Cache-Control": "no-store"}, "application/octet-stream")
