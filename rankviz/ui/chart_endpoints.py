"""The charts of Explore."""

from rankviz.album.ranking import Ranking
from rankviz.axes.axis import Axis
from rankviz.ui import figures
from rankviz.ui.endpoints import Text, endpoint
from rankviz.ui.session import Session
from rankviz.ui.state import Json


@endpoint("query", visitors=True)
def distribution(session: Session) -> Json:
    return figures.distribution(session.axis, session.order().ranking)


@endpoint("query", visitors=True)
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
