"""The people of an album: finding, naming, correcting, merging and forgetting them."""

import functools
import os
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import cast

import numpy as np

from rankviz.axes.features import embedding_of
from rankviz.errors import RankvizError, printable, some_of
from rankviz.fitting.gathering import Gatherer
from rankviz.jobs import Progress
from rankviz.people.recognition import frequent
from rankviz.people.sightings import Lookout, Sightings
from rankviz.ranking.face_space import space_of
from rankviz.ranking.filters import Face, FaceName, Presence, Who
from rankviz.ranking.snapshot import Snapshot
from rankviz.store.named_people import KnownFace, NamedPeople, NamedPerson

MOST_UNNAMED = 12
MOST_FACES_GIVEN = 100


@dataclass(frozen=True)
class Person:
    name: str  # empty until they are named
    photos: int  # how many of the album's show them
    faces: tuple[Face, ...]  # a few that are surely theirs, the best first; none if they are only a tag


class People:
    """It is `Album.people`. A face is a photo's path, for its main face, or a `Face`.

    Names and answers are the user's own data. They hold in every album, and outlast its index.
    """

    def __init__(self, gatherer: Gatherer, named: NamedPeople) -> None:
        self._gatherer, self._source, self._named = gatherer, gatherer.source, named
        self._lookout_for = functools.lru_cache(1)(self._new_lookout)
        self._sight_like = functools.lru_cache(1)(self._new_sight_like)

    def find(self, progress: Progress | None = None, *, index: bool = True) -> list[Person]:
        """The named people who are in the album, then the most frequent others, each by number of photos.

        Args:
            progress: Reports the search for faces, and can cancel it.
            index: If False, only the faces found so far count.

        >>> [(person.name, person.photos) for person in album.people.find()]
        """
        if index:
            self._source.index("faces", progress or Progress())
        lookout = self._lookout(snapshot := self._source.snapshot)
        vectors, found = snapshot.vectors("faces"), []
        taken = np.zeros(len(vectors), bool)
        for person in lookout.people:
            seen = lookout.sight(person)
            rows = seen.surest_first if lookout.has_faces(person) else seen.rows[:0]
            taken[rows] = True
            found.append(Person(person.name, int(seen.photos.sum()), _faces_at(snapshot, rows[:3])))
        for seeds in islice(frequent(space_of(vectors), taken), MOST_UNNAMED) if len(vectors) else ():
            faces = _faces_at(snapshot, seeds)
            found.append(Person("", int(self._sight(snapshot, faces).photos.sum()), faces))
        return sorted((one for one in found if one.photos), key=lambda one: (not one.name, -one.photos))

    def name(self, name: str, faces: FaceName | Sequence[FaceName]) -> str:
        """Says that faces are one person's, and returns the name as it is kept.

        Args:
            name: A new one, or that of a known person, in any letter case.
            faces: Three from different days are a good start.

        >>> album.people.name("Eileen", "astronaut-01.jpg")
        """
        several = [faces] if isinstance(faces, str | os.PathLike | Face) else faces
        return self._named.tell(name, list(map(self._known, several)))

    def question(self, name: str) -> Face | None:
        """The face that it is least sure of, or None if all are known.

        Args:
            name: The person's.

        >>> album.people.question(album.people.name("Eileen", "astronaut-01.jpg"))
        """
        self._source.index("faces", Progress())
        return self.least_certain(name)

    def answer(self, name: str, face: FaceName, is_them: bool | None) -> None:
        """Learns whether a face is that person's. A no also removes a wrong face.

        Args:
            name: The person's.
            face: Any, not only one that it asked about.
            is_them: None takes an earlier answer back.

        >>> album.people.answer(album.people.name("Eileen", "astronaut-01.jpg"), "astronaut-01.jpg", True)
        """
        name, known = self.known_as(name), self._known(face)
        if is_them is None:
            self._named.untell(name, known)
        elif not is_them and self._is_last_example(name, known):
            raise RankvizError(f"That is the one face that {name} is known by. Confirm another first.")
        else:
            self._named.tell(name, [replace(known, is_them=is_them)])

    def rename(self, name: str, new_name: str) -> str:
        """Renames a person, or merges two. Returns the name that they then have.

        Args:
            name: The person's. Files that hold it still count for them.
            new_name: If another person has it, the two become one.

        >>> album.people.rename(album.people.name("Eileen", "astronaut-01.jpg"), "Eileen Collins")
        """
        return self._named.rename(self.known_as(name), new_name)

    def forget(self, name: str) -> None:
        """Deletes a person's name, and every face and answer that was kept for them. No file is changed.

        Args:
            name: The person's.

        >>> album.people.forget(album.people.name("Eileen", "astronaut-01.jpg"))
        """
        if not self._named.forget(name):
            raise RankvizError(
                f"Only the files name {self.known_as(name)}, so rankviz has nothing to forget."
            )
        self._lookout_for.cache_clear()
        self._sight_like.cache_clear()

    def names(self) -> list[str]:
        """Of those whom the user has named, in any album, and those whom this album's files name."""
        return [person.name for person in self._lookout(self._source.snapshot).people]

    def is_known(self, name: str) -> bool:
        return self._lookout(self._source.snapshot).called(name) is not None

    def known_as(self, name: str) -> str:
        return self._called(self._source.snapshot, name).name

    def recognised(self, face: Face) -> str:
        """The name of the person whose face it is, or ""."""
        lookout, rows = self._lookout(snapshot := self._source.snapshot), self._rows(snapshot, face)
        margins = {one.name: lookout.margin(one, row) for row in rows.tolist() for one in lookout.people}
        return max((name for name in margins if margins[name] > 0), key=margins.__getitem__, default="")

    def needs_faces(self, who: Who) -> bool:
        """Whether they are recognised by their looks, and not only tagged."""
        lookout = self._lookout(self._source.snapshot)
        return not isinstance(who, str) or (
            (one := lookout.called(who)) is not None and lookout.has_faces(one)
        )

    def presence(self, snapshot: Snapshot, who: Who) -> Presence:
        if isinstance(who, str) and not self._lookout(snapshot).called(who) and not snapshot.catalog.is_read:
            return Presence(np.zeros(len(snapshot.catalog.paths), bool), None)  # a file may yet name them
        seen = self._sight(snapshot, who)
        return Presence(seen.photos, seen.rows if self.needs_faces(who) else None)

    def least_certain(self, who: Who, passing_over: Collection[Face] = ()) -> Face | None:
        seen = self._sight(snapshot := self._source.snapshot, who)
        owners, doubts = snapshot.vectors("faces").owners, np.abs(seen.margins)
        doubts[np.isin(owners, owners[seen.margins == np.inf])] = np.inf  # nobody is in a photo twice
        for face in passing_over:
            doubts[self._rows(snapshot, face)] = np.inf
        return _faces_at(snapshot, doubts.argmin()[None])[0] if np.isfinite(doubts).any() else None

    def face_in(self, who: Who, photo: str) -> Face | None:
        """The face that is taken for theirs in a photo of the album."""
        rows, snapshot = self._sight(self._source.snapshot, who).rows, self._source.snapshot
        rows = rows[snapshot.vectors("faces").owners[rows] == self._gatherer.photo(photo)]
        return next(iter(_faces_at(snapshot, rows)), None)

    def portrait(self, who: Who) -> Face | None:
        seen = self._sight(snapshot := self._source.snapshot, who)
        return next(iter(_faces_at(snapshot, seen.surest_first[:1])), None)

    def _is_last_example(self, name: str, face: KnownFace) -> bool:
        person = self._called(snapshot := self._source.snapshot, name)
        others = [one for one in person.faces if one.content != face.content or (one.box != face.box).any()]
        has_faces = self._lookout(snapshot).has_faces
        return has_faces(person) and not has_faces(replace(person, faces=others))

    def _sight(self, snapshot: Snapshot, who: Who) -> Sightings:
        if isinstance(who, str):
            return self._lookout(snapshot).sight(self._called(snapshot, who))
        if len(who) > MOST_FACES_GIVEN:
            raise RankvizError(f"Show a person by at most {MOST_FACES_GIVEN} photos.")
        return self._sight_like(self._lookout(snapshot), cast(Hashable, who))

    def _new_sight_like(self, lookout: Lookout, faces: tuple[FaceName, ...]) -> Sightings:
        return lookout.sight_like(list(map(self._known, faces)))

    def _called(self, snapshot: Snapshot, name: str) -> NamedPerson:
        if not (person := self._lookout(snapshot).called(name)):
            known = some_of(self.names(), 8) or "nobody yet"
            raise RankvizError(f"Nobody is named “{printable(name)}”, here or in the files. Named: {known}.")
        return person

    def _lookout(self, snapshot: Snapshot) -> Lookout:
        return self._lookout_for(snapshot, self._named.changes)

    def _new_lookout(self, snapshot: Snapshot, _changes: object) -> Lookout:
        return Lookout(snapshot, self._named.all(), self._source.encoder.key)

    def _known(self, face: FaceName) -> KnownFace:
        photo, number = face if isinstance(face, Face) else (face, 0)
        if self._source.needs_scan:
            self._source.scan(Progress())
        example = self._gatherer.example(photo, "faces", number)
        box, vector = self._gatherer.boxes(photo)[number], embedding_of(example.vector)
        return KnownFace(bytes.fromhex(example.id), box, self._source.encoder.key, vector)

    def _rows(self, snapshot: Snapshot, face: Face) -> np.ndarray:
        """Its row, unless the album's search for faces has not reached it."""
        return snapshot.vectors("faces").rows_of(self._gatherer.photo(face.photo))[face.number :][:1]


def _faces_at(snapshot: Snapshot, rows: np.ndarray) -> tuple[Face, ...]:
    vectors, paths = snapshot.vectors("faces"), snapshot.catalog.paths
    return tuple(Face(paths[vectors.owners[row]], int(vectors.faces[row])) for row in rows.tolist())
