"""Marking photos, and looking at them closely enough to."""

from typing import Annotated, Literal

import msgspec
from starlette.responses import Response

from rankviz.errors import RankvizError
from rankviz.ui.endpoints import FileKey, Index, PhotoId, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.photos import NOT_HERE, Group, ranking_of
from rankviz.ui.explore.state import placed
from rankviz.ui.session.session import Session

_STACK_LISTED = 500


@endpoint("action", visitors=True)
def mark(
    session: Session,
    marks: Annotated[dict[FileKey, Literal[-1, 0, 1]], msgspec.Meta(min_length=1)],
    tiles_of: Group | None = None,
) -> None:
    """With `tiles_of`, the photos are tiles of that grid, and each stands for its stack."""
    order = session.order
    catalog, ranking = order.ranking.catalog, ranking_of(order, tiles_of)
    if not marks.keys() <= catalog.keyed().keys():
        raise RankvizError(NOT_HERE)
    by_photo: dict[int, int] = {catalog.keyed()[key]: value for key, value in marks.items()}
    session.marking.set(
        catalog, by_photo, ranking.stacks if ranking else None, session.drafts.history.newest_step
    )
    session.narrowing.note_marks()


@endpoint("action", visitors=True)
def undo_mark(session: Session) -> None:
    session.marking.undo(session.album.catalog)
    session.narrowing.note_marks()


@endpoint("query", visitors=True)
def marks(session: Session) -> responses.AllMarks:
    return responses.AllMarks(session.marking.version, session.marking.listed(session.order))


@endpoint("action", visitors=True)
def apply_marks(session: Session) -> None:
    session.narrowing.apply_marks()


@endpoint("query", visitors=True)
def stack(session: Session, position: Index, group: Group = "order") -> list[responses.PlacedPhoto]:
    """The photos of one stack, highest first."""
    ranking = ranking_of(session.order, group)
    under = ranking.stacks.under(position) if ranking and ranking.stacks and position < len(ranking) else []
    return [
        msgspec.structs.replace(placed(one, position, scored=False), stack=len(under))
        for one in under[:_STACK_LISTED]
    ]


@endpoint("query", locks=False, visitors=True)
def full_size(session: Session, id: PhotoId) -> Response:
    from rankviz.photos.decode import as_jpeg, decode

    _, data = session.album.gatherer.pictures(id).original(id)  # no thumbnail may stand in at 100%
    jpeg = as_jpeg(decode(data, None), quality=95)
    return Response(jpeg, media_type="image/jpeg")
