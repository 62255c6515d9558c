"""The charts of Explore."""

from rankviz.axes.axis import Axis
from rankviz.ranking.ranking import Ranking
from rankviz.ui.endpoints import Text, endpoint
from rankviz.ui.explore import figures, responses
from rankviz.ui.session.session import Session


@endpoint("query", visitors=True)
def distribution(session: Session) -> responses.Figure:
    return figures.distribution(session.axis, session.order.ranking)


@endpoint("action", visitors=True)
def chart(session: Session, x: Text, y: Text) -> None:
    """Indexes what these two axes look at."""
    session.charted = [need for choice in (x, y) for need in chosen_axis(session, choice).needs]
    session.index_for(session.charted)


@endpoint("query", visitors=True)
def comparison(session: Session, x: Text, y: Text) -> responses.Comparison:
    first, second = chosen_axis(session, x), chosen_axis(session, y)
    # Each axis would put another photo on top of a stack, so the first one decides.
    across, up = _ranking(session, first), _ranking(session, second).unfolded
    if across.catalog is not up.catalog:  # the folder has changed, and the order on screen is about to
        across, up = session.rank(first), session.rank(second).unfolded
    compared = across.against(up)
    shared, views = len(compared.positions), {first.view, second.view}
    summary = f"Rank correlation (SRCC) {compared.srcc:.2f} over {shared:,} photos."
    if not all(session.album.source.is_complete(*need) for need in (*first.needs, *second.needs)):
        unfinished = "Faces are still being found" if "faces" in views else "Photos are still being read"
        waiting = f"{unfinished}." if session.indexing.busy else "Indexing is stopped."
        summary = f"{waiting} {summary}" if shared > 1 else waiting
    elif shared < 2:
        summary = (
            "Fewer than two of these photos show a face." if "faces" in views else "This needs two photos."
        )
    return responses.Comparison(summary=summary, figure=figures.comparison(first, second, compared, across))


def _ranking(session: Session, axis: Axis) -> Ranking:
    order = session.order
    return order.ranking if order.axis is axis else session.rank(axis)


def chosen_axis(session: Session, choice: str) -> Axis:
    source, _, name = choice.partition(":")
    if source == "sheet" and name.isdecimal():
        return session.drafts.pinned(int(name))
    if source == "saved":
        return session.workspace.axes.get(name)
    return session.album.known_axes.preset(name) if source == "preset" else session.axis
