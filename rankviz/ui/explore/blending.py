"""Sorting by several axes at once."""

from dataclasses import replace

from rankviz.axes.axis import blend_of
from rankviz.errors import RankvizError, printable
from rankviz.ui.endpoints import Index, PhotoId, Text, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.charts import chosen_axis
from rankviz.ui.explore.evidence import album_with_model, without_item
from rankviz.ui.explore.photos import NOT_HERE
from rankviz.ui.session.draft import Draft
from rankviz.ui.session.session import Session


@endpoint("action", visitors=True)
def blend_with(session: Session, axis: Text) -> None:
    """The axis in progress becomes a part as it stands, which frees the two ends for another."""
    added = album_with_model(session).known_axes.find(chosen_axis(session, axis))
    session.adopt(Draft.starting_as(blend_of([(session.axis, 1), (added, 1)])))


@endpoint("action", visitors=True)
def weigh_part(session: Session, index: Index, weight: float) -> None:
    """0 takes it out."""
    parts = session.draft.evidence.parts
    others = without_item(parts, index)
    changed = [replace(parts[index], weight=weight)] if weight else []
    session.edit(parts=(*others[:index], *changed, *others[index:]))


@endpoint("query", visitors=True)
def why(session: Session, id: PhotoId) -> list[responses.Reason]:
    ranking = session.order.ranking
    if (photo := ranking.catalog.photo_with(bytes.fromhex(id))) is None:
        raise RankvizError(NOT_HERE)
    reasons = ranking.why(ranking.catalog.paths[photo])
    return [responses.Reason(printable(one.name), one.weight, one.percentile) for one in reasons]
