"""Choosing the best N, and putting a chosen set in order by hand."""

from typing import Annotated

import msgspec
import numpy as np

from rankviz.errors import RankvizError
from rankviz.ranking.selection import Selection
from rankviz.ranking.variety import MOST_BEST
from rankviz.ui.endpoints import FileKey, Index, Percentile, endpoint
from rankviz.ui.session.session import Session


@endpoint("action", visitors=True)
def set_best(
    session: Session, count: Annotated[int, msgspec.Meta(ge=0, le=MOST_BEST)], variety: Percentile
) -> None:
    """A count of 0 shows the other photos again."""
    session.narrowing.picks.set_best(count, variety, session.order.chosen)
    session.narrowing.apply_marks()


@endpoint("action", visitors=True)
def arrange(session: Session, files: list[FileKey] | None = None) -> None:
    """These tiles, or all of them, become a set of their own, in the order that they have."""
    catalog, photos = session.order.ranking.catalog, session.order.ranking.photos
    if files is not None:
        photos = photos[np.isin(photos, [catalog.keyed().get(file, -1) for file in files])]
    session.narrowing.picks.begin(catalog, photos.tolist())
    session.narrowing.apply_marks()


@endpoint("action", visitors=True)
def reopen_order(session: Session, changed: float) -> None:
    session.narrowing.picks.reopen(changed)
    session.narrowing.apply_marks()


@endpoint("action", visitors=True)
def move_pick(session: Session, file: FileKey, position: Index) -> None:
    chosen, start = _tile(session, file)
    session.narrowing.picks.move(chosen, start, min(position, len(chosen) - 1))
    session.narrowing.version += 1


@endpoint("action", visitors=True)
def swap_pick(session: Session, file: FileKey) -> None:
    session.narrowing.picks.swap(*_tile(session, file))
    session.narrowing.version += 1


def _tile(session: Session, file: str) -> tuple[Selection, int]:
    order = session.order
    position = order.ranking.position_of_photo(order.ranking.catalog.keyed().get(file))
    if order.chosen is None or position is None:
        raise RankvizError("That photo is not among the chosen ones.")
    return order.chosen, position
