"""Narrowing the album to one person, and telling rankviz who they are."""

from itertools import count
from typing import Annotated

import msgspec
from msgspec.structs import replace

from rankviz.errors import RankvizError, printable
from rankviz.ranking.filters import Face, Who
from rankviz.ranking.ordering import Box
from rankviz.ui.endpoints import Index, PhotoId, Text, endpoint
from rankviz.ui.explore import responses
from rankviz.ui.explore.filters import narrow
from rankviz.ui.explore.photos import in_album
from rankviz.ui.session.narrowing import FaceKey, face_key
from rankviz.ui.session.session import Session

_OFFERED = 24


@endpoint("query", locks=False, visitors=True)
def people(session: Session) -> responses.People:
    """Among the faces found so far."""
    album = session.album
    offered = [
        responses.Person(printable(one.name), [face_key(album, face) for face in one.faces], one.photos)
        for one in album.people.find(index=False)[:_OFFERED]
    ]
    return responses.People(offered, searched=album.source.is_complete("faces"))


@endpoint("action", visitors=True)
def find_people(session: Session) -> None:
    session.narrowing.wants_people = True
    session.index()


@endpoint("action", locks=False, visitors=True)
def find_faces(session: Session, id: PhotoId) -> list[Box]:
    """Of one photo, without waiting for the album's."""
    return [tuple(box) for box in session.album.gatherer.boxes(in_album(session, id)).tolist()]


@endpoint("action", visitors=True)
def only_person(session: Session, id: PhotoId, face: Index) -> None:
    name = session.album.people.recognised(Face(in_album(session, id), face))
    _narrow_to(session, name, () if name else ((id, face),))


@endpoint("action", visitors=True)
def person_question(
    session: Session, passing_over: Annotated[list[FaceKey], msgspec.Meta(max_length=1000)]
) -> FaceKey | None:
    album = session.album
    face = album.people.least_certain(_who(session), [Face(*key) for key in passing_over])
    return face and face_key(album, face)


@endpoint("query", visitors=True)
def their_face(session: Session, id: PhotoId) -> FaceKey:
    if not (face := session.album.people.face_in(_who(session), in_album(session, id))):
        raise RankvizError("No face in this photo is taken for theirs.")
    return id, face.number


@endpoint("action", visitors=True, needs="room")
def answer_person(session: Session, id: PhotoId, face: Index, is_them: bool | None) -> None:
    """An answer is worth keeping, so a person with no name gets one."""
    people, who = session.album.people, _who(session)
    taken = people.face_in(who, in_album(session, id))
    if not isinstance(who, str):
        free = next(name for number in count(1) if not people.is_known(name := f"Person {number}"))
        _narrow_to(session, who := people.name(free, who))
    people.answer(who, Face(id, face), is_them)
    if is_them and taken and taken.number != face:
        people.answer(who, taken, False)


@endpoint("action", visitors=True, needs="room")
def name_person(session: Session, name: Text, merge: bool = False) -> None:
    people, who = session.album.people, _who(session)
    own = people.known_as(who) if isinstance(who, str) else None
    if not merge and people.is_known(name) and people.known_as(name) != own:
        raise RankvizError(f"You already know somebody as {people.known_as(name)}.")
    _narrow_to(session, people.rename(who, name) if isinstance(who, str) else people.name(name, who))


@endpoint("action", visitors=True)
def forget_person(session: Session) -> None:
    if isinstance(who := _who(session), str):
        session.album.people.forget(who)
    _narrow_to(session, "")


def _narrow_to(session: Session, name: str, faces: tuple[FaceKey, ...] = ()) -> None:
    narrow(session, replace(session.narrowing.wanted, person=name, faces=faces))


def _who(session: Session) -> Who:
    if not (persons := session.narrowing.filter.persons):
        raise RankvizError("Choose a person first.")
    return persons[0]
