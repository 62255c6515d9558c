"""What the page reads besides the state: windows on the order, pictures, charts and downloads."""

import io
from itertools import islice
from typing import Annotated, Literal
from urllib.parse import quote

import msgspec
from starlette.responses import Response

from rankviz.album.ranking import Box, RankedPhoto, Ranking
from rankviz.axes.axis import Axis
from rankviz.errors import RankvizError, printable
from rankviz.ui import figures, folders
from rankviz.ui.endpoints import FileKey, Index, PhotoId, Text, endpoint, query
from rankviz.ui.session import Session
from rankviz.ui.state import Json, photo

_LARGE_SHORT_SIDE = 1440
_SIMILAR_PHOTOS = 24
_SKIPPED_LISTED = 500
# An id is a hash of the content, so what it names never changes.
FOREVER = "private, max-age=31536000, immutable"


@query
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


@query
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


@query
def faces(session: Session, id: PhotoId) -> list[Box]:
    return session.order().ranking.faces_of(id)


@endpoint("query", locks=False)
def similar(session: Session, id: PhotoId) -> list[Json]:
    others = session.album.similar(id, _SIMILAR_PHOTOS)
    return with_marks(session, [photo(other, scored=False) for other in others])


@endpoint("query", locks=False)
def thumbnail(session: Session, id: PhotoId, face: Index | None = None) -> Response:
    return Response(session.album.thumbnail(id, face), 200, {"Cache-Control": FOREVER}, "image/jpeg")


@endpoint("query", locks=False)
def large(session: Session, id: PhotoId) -> Response:
    from rankviz.photos.decode import as_jpeg

    # Not kept for long: while the original is out of reach, this is only the thumbnail.
    jpeg = as_jpeg(session.album.pixels(id, _LARGE_SHORT_SIDE), quality=90)
    return Response(jpeg, 200, {"Cache-Control": "private, max-age=600"}, "image/jpeg")


@endpoint("query", "folders", locks=False)
def list_folders(session: Session, path: Text = "") -> Json:
    return folders.browse(path)


@query
def skipped(session: Session) -> Json:
    reasons = session.album.skipped
    listed = islice(reasons.items(), _SKIPPED_LISTED)
    files = [{"name": printable(path), "reason": printable(reason)} for path, reason in listed]
    return {"files": files, "more": len(reasons) - len(files), "videos": session.album.catalog.listing.videos}


@endpoint("query", locks=False)
def suggestions(session: Session) -> list[Json]:
    return [{"low": low, "high": high} for low, high in session.album.suggest_names(session.draft.evidence)]


@endpoint("query", locks=False)
def warm_up(session: Session) -> None:
    """Loads the text model while the user is still typing."""
    if session.encoder.has_text and not session.busy and session.encoder.downloaded:
        session.encoder.embed_text(["a photo"])


@query
def distribution(session: Session) -> Json:
    return figures.distribution(session.axis, session.order().ranking)


@query
def comparison(session: Session, x: Text, y: Text) -> Json:
    first, second = chosen_axis(session, x), chosen_axis(session, y)
    # Each axis would put another photo on top of a stack, so the first one decides.
    compared = _ranking(session, first).against(_ranking(session, second).unfolded)
    shared = len(compared.positions)
    summary = f"Rank correlation (SRCC) {compared.srcc:.2f} over {shared:,} photos."
    return {
        "summary": summary if shared > 1 else "These two axes have too few ranked photos in common.",
        "figure": figures.comparison(first, second, compared, clickable=first is session.draft.axis),
    }


def _ranking(session: Session, axis: Axis) -> Ranking:
    order = session.order()
    return order.ranking if order.axis is axis else session.rank(axis)


def chosen_axis(session: Session, choice: str) -> Axis:
    source, _, name = choice.partition(":")
    if source == "sheet" and name.isdecimal():
        return session.pinned_axis(int(name))
    if source == "saved":
        return session.workspace.axes.get(name)
    return session.album.preset(name) if source == "preset" else session.axis


@endpoint("query", locks=False)
def sheet(session: Session, format: Literal["png", "pdf"], draft: bool = False) -> Response:
    from rankviz.export.strip import Sheet

    axes = [session.axis] if draft else [pinned.axis for pinned in session.sheet]
    with session.lock:
        rankings = [session.rank(axis) for axis in axes]
    if not (strips := [ranking.strip() for ranking in rankings if len(ranking)]):
        raise RankvizError("There is no strip to save yet.")
    buffer = io.BytesIO()
    Sheet(strips).save(buffer, format)
    return download(buffer.getvalue(), f"{'strip' if draft else 'sheet'}.{format}")


@endpoint("query", "axis")
def export_axis(session: Session, name: Text) -> Response:
    axis = session.workspace.axes.get(name)
    return download(axis.to_json(), f"{axis.name}.json")


def download(data: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, 200, headers | {"Cache-Control": "no-store"}, "application/octet-stream")
