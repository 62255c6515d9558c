"""Marking photos, and looking at them closely enough to."""

from typing import Literal

from starlette.responses import Response

from rankviz.errors import RankvizError
from rankviz.ui.endpoints import FileKey, Index, PhotoId, endpoint
from rankviz.ui.queries import with_marks
from rankviz.ui.session import Session
from rankviz.ui.state import Json, photo

_STACK_LISTED = 500
_NOT_HERE = "That photo is not in this album."


@endpoint("action", visitors=True)
def mark(session: Session, marks: dict[FileKey, Literal[-1, 0, 1]]) -> None:
    catalog = session.album.catalog
    if not marks.keys() <= catalog.photo_keyed.keys():
        raise RankvizError(_NOT_HERE)
    session.workspace.marks.set(catalog, {catalog.photo_keyed[key]: value for key, value in marks.items()})
    session.narrowing.note_marks()


@endpoint("action", visitors=True)
def apply_marks(session: Session) -> None:
    session.narrowing.apply_marks()


@endpoint("query", visitors=True)
def stack(session: Session, position: Index) -> list[Json]:
    """The photos of one stack, highest first."""
    ranking = session.order().ranking
    under = ranking.stacks.under(position) if ranking.stacks and position < len(ranking) else []
    return with_marks(session, [photo(one, position, scored=False) for one in under[:_STACK_LISTED]])


@endpoint("query", locks=False, visitors=True)
def full_size(session: Session, id: PhotoId) -> Response:
    from rankviz.photos.decode import as_jpeg, decode

    _, data = session.album.pictures(id).original(id)  # no thumbnail may stand in at 100%
    jpeg = as_jpeg(decode(data, None), quality=95)
    return Response(jpeg, 200, {"Cache-Control": "private, max-age=600"}, "image/jpeg")
