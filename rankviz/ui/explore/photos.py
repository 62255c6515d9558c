"""Windows on the order, and the photos' pictures."""

from typing import Annotated, Literal

import msgspec
import numpy as np
from starlette.responses import Response

from rankviz.errors import RankvizError
from rankviz.ranking.ordering import Box, RankedPhoto
from rankviz.ranking.ranking import Ranking
from rankviz.store.catalog import file_key, find_again
from rankviz.ui.endpoints import FileKey, Index, PhotoId, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.state import photo, placed
from rankviz.ui.session.orders import Order
from rankviz.ui.session.session import Session

_LARGE_SHORT_SIDE = 1440
_SIMILAR_PHOTOS = 24
NOT_HERE = "That photo is not in this album."


Group = Literal["order", "files", "faceless"]


def in_album(session: Session, id: str) -> str:
    if session.album.catalog.photo_with(bytes.fromhex(id)) is None:
        raise RankvizError(NOT_HERE)
    return id


def ranking_of(order: Order, group: Group | None) -> Ranking | None:
    """The photos without a face are in no ranking."""
    return order.ranking if group == "order" else order.by_file if group == "files" else None


def photos_of(order: Order, group: Group) -> np.ndarray:
    """The place in the catalog of each tile's photo."""
    if group == "faceless":
        return order.ranking.faceless_photos
    return ranking.photos if (ranking := ranking_of(order, group)) else np.zeros(0, int)


@endpoint("query", visitors=True)
def photos(
    session: Session, start: Index, count: Annotated[int, msgspec.Meta(ge=1, le=500)], group: Group = "order"
) -> list[responses.PlacedPhoto]:
    order = session.order
    ranking = ranking_of(order, group)
    shown = order.ranking.faceless if group == "faceless" else ranking or []
    scored = group == "order" and order.is_sorted
    head = order.axis.head
    window = [
        placed(shown[at], at, scored=scored, head=head) for at in range(start, min(start + count, len(shown)))
    ]
    return _with_stacks(ranking, window)


def _with_stacks(ranking: Ranking | None, listed: list[responses.PlacedPhoto]) -> list[responses.PlacedPhoto]:
    if ranking and ranking.stacks:
        for one in listed:
            one.stack = int(ranking.stacks.sizes[one.position])
    return listed


@endpoint("query", visitors=True)
def position(session: Session, file: FileKey, group: Group = "order") -> responses.PlacedPhoto | None:
    """A photo inside a stack has its stack's position, and no percentile."""
    order = session.order
    wanted = order.ranking.catalog.keyed().get(file)
    if len(tiles := np.flatnonzero(photos_of(order, group) == wanted)):
        return photos(session, int(tiles[0]), 1, group)[0]
    stacks = ranking.stacks if (ranking := ranking_of(order, group)) else None
    if not stacks or (inner := stacks.unfolded.position_of_photo(wanted)) is None:
        return None
    at = int(stacks.places[inner])
    return _with_stacks(ranking, [placed(stacks.unfolded[inner], at, scored=False)])[0]


@endpoint("query", visitors=True)
def locate(
    session: Session, file: FileKey, id: PhotoId | None = None, group: Group = "order"
) -> responses.Photo | None:
    """Follows a rename or an edit. Without a position if the grid leaves it out; None if it is gone."""
    catalog = session.order.ranking.catalog
    if (found := find_again(catalog, file, bytes.fromhex(id) if id else None)) is None:
        return None
    path, content = catalog.paths[found], catalog.contents[found]
    unplaced = RankedPhoto(content.hex() if content else id or "", path, 0, 0)
    return position(session, file_key(path), group) or photo(unplaced, scored=False)


@endpoint("action", visitors=True)
def positions(session: Session, files: list[FileKey], group: Group = "order") -> dict[str, int]:
    """Of those files that have a tile. It only reads, but an address cannot hold so many."""
    order = session.order
    keyed, tiles = order.ranking.catalog.keyed(), photos_of(order, group)
    wanted = {keyed[file]: file for file in files if file in keyed}
    return {wanted[tiles[at]]: at for at in np.flatnonzero(np.isin(tiles, list(wanted))).tolist()}


@endpoint("query", visitors=True)
def faces(session: Session, id: PhotoId) -> list[Box]:
    snapshot = session.album.source.snapshot
    vectors, photo = snapshot.vectors("faces"), snapshot.catalog.photo_with(bytes.fromhex(id))
    return [] if photo is None else [tuple(box) for box in vectors.boxes[vectors.rows_of(photo)].tolist()]


@endpoint("query", locks=False, visitors=True)
def date(session: Session, file: FileKey) -> str:
    """With where it came from."""
    snapshot = session.album.source.snapshot
    photo = snapshot.catalog.keyed().get(file)
    return "" if photo is None else str(snapshot.facts.date_of(photo) or "No date")


@endpoint("query", locks=False, visitors=True)
def similar(session: Session, id: PhotoId) -> list[responses.Photo]:
    others = session.album.similar(id, _SIMILAR_PHOTOS)
    return [photo(other, scored=False) for other in others]


@endpoint("query", locks=False, visitors=True)
def thumbnail(session: Session, id: PhotoId, face: Index | None = None) -> Response:
    return Response(session.album.gatherer.pictures(id).thumbnail(id, face), media_type="image/jpeg")


@endpoint("query", locks=False, visitors=True)
def large(session: Session, id: PhotoId) -> Response:
    from rankviz.photos.decode import as_jpeg

    jpeg = as_jpeg(session.album.gatherer.pictures(id).pixels(id, _LARGE_SHORT_SIDE), quality=90)
    return Response(jpeg, media_type="image/jpeg")
