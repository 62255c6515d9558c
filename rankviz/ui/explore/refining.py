"""Improving the axis by answers about pairs, and by placing photos."""

from typing import Literal

from rankviz.axes.axis import Axis
from rankviz.errors import RankvizError
from rankviz.fitting.refiner import Refiner
from rankviz.ranking.ranking import Ranking
from rankviz.ui.endpoints import Percentile, PhotoId, endpoint
from rankviz.ui.session.session import Refining, Session


@endpoint("action", visitors=True)
def next_pair(session: Session) -> None:
    refiner = _refiner(session)
    session.refining = Refining(refiner, refiner.next_photos())


def _refiner(session: Session) -> Refiner:
    refiner = session.album.refine(_ranked_axis(session))
    if among := _among(session):
        refiner.look_at(among, among)
    return refiner


def _among(session: Session) -> Ranking | None:
    ranking = session.order.whole
    return ranking if ranking.stacks or ranking.passing is not None else None


def _ranked_axis(session: Session) -> Axis:
    axis = session.axis
    if len(session.order.whole) < 2:
        remedy = "Remove a filter." if session.narrowing.filtering else "Wait for a few more to be read."
        raise RankvizError(f"This needs at least two ranked photos. {remedy}")
    return axis


def _refining(session: Session) -> Refining:
    if (refining := session.refining) is None:
        raise RankvizError("No pair is being asked about. Choose Refine again.")
    if refining.refiner.axis is not session.axis:
        refining.refiner.go_on_from(session.axis)
    refining.refiner.look_at(session.order.whole, _among(session))
    return refining


@endpoint("action", visitors=True)
def answer(session: Session, choice: Literal["left", "right", "same", "skip"]) -> None:
    """`choice` names the photo that is more so."""
    refining = _refining(session)
    if choice != "skip":
        lower, higher = reversed(refining.pair) if choice == "left" else refining.pair
        said = refining.refiner.as_answer(lower.id, higher.id, same=choice == "same")
        session.give(session.draft.evidence.with_answer(said))
        refining.answered.append(refining.pair)
    refining.pair = _refining(session).refiner.next_photos()


@endpoint("action", visitors=True)
def take_back_answer(session: Session) -> None:
    refining, evidence = _refining(session), session.draft.evidence
    if refining.answered:
        session.edit(answers=evidence.answers[:-1])
        refining.pair = refining.answered.pop()


@endpoint("action", visitors=True)
def place(session: Session, id: PhotoId, percentile: Percentile) -> None:
    refiner = _refiner(session)
    session.give(session.draft.evidence.with_placement(refiner.as_placement(id, percentile)))
