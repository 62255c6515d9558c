"""Looking for junk, and rejecting what the grid shows of it."""

from rankviz.errors import RankvizError
from rankviz.ui.endpoints import Text, endpoint
from rankviz.ui.session.session import Session


@endpoint("action", visitors=True)
def find_junk(session: Session) -> None:
    session.narrowing.cleaning.is_wanted = True
    session.index()


@endpoint("action", visitors=True)
def reject_junk(session: Session, order: Text) -> None:
    """`order` is the version that the user saw."""
    ranking, narrowing = session.order.ranking, session.narrowing
    photos = narrowing.cleaning.to_reject(narrowing.wanted.junk, ranking)
    if order != session.order.version or not len(photos):
        raise RankvizError("The photos on offer have changed. Look at them again.")
    marks = dict.fromkeys(photos.tolist(), -1)
    session.marking.set(ranking.catalog, marks, None, session.drafts.history.newest_step)
    narrowing.note_marks()
