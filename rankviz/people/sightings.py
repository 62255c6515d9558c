"""Where in an album a person is, from all that the user and the files say of them."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rankviz.people.recognition import margins
from rankviz.people.space import space_of
from rankviz.ranking.snapshot import Snapshot
from rankviz.store.named_people import KnownFace, NamedPerson, key_of

_RIVAL_MARGIN = -0.2  # another person's face that comes this near is held against them
_LEAST_OVERLAP = 0.5  # of the smaller of two boxes; programs frame a face tightly or with its hair


@dataclass(frozen=True, eq=False)
class Sightings:
    photos: np.ndarray  # of each of the catalog's, whether they are in it
    rows: np.ndarray  # their faces, rising, at most one a photo
    margins: np.ndarray  # of each of the album's faces; infinite where it is known


class Lookout:
    """Over one snapshot, knowing the named people of one moment."""

    def __init__(self, snapshot: Snapshot, named: Sequence[NamedPerson], encoder: str) -> None:
        self.snapshot, self._encoder, self._stored = snapshot, encoder, named
        self.sight = functools.cache(self._sight_named)
        self._examples = functools.cache(self._examples_of)

    @functools.cached_property
    def people(self) -> list[NamedPerson]:
        """Those whom the user has named, then the others whom the files name."""
        by_key = {key: person for person in self._stored for key in person.keys}
        for name in self.snapshot.facts.people:
            by_key.setdefault(key_of(name), NamedPerson(name, {key_of(name)}))
        return list(dict.fromkeys(by_key.values()))

    def called(self, name: str) -> NamedPerson | None:
        return next((person for person in self.people if key_of(name) in person.keys), None)

    def has_faces(self, person: NamedPerson) -> bool:
        """Otherwise they are only a tag, which says nothing of their looks."""
        return any(face.is_them for face in person.faces) or bool(self._regions_of(person))

    def sight_like(self, faces: Sequence[KnownFace]) -> Sightings:
        person = NamedPerson("", set(), list(faces))
        return self._sightings(person, self._examples_of(person), [])

    def _sight_named(self, person: NamedPerson) -> Sightings:
        rivals = [self._examples(other)[1] for other in self.people if other is not person]
        return self._sightings(person, self._examples(person), rivals)

    def _sightings(
        self,
        person: NamedPerson,
        examples: tuple[dict[int, bool], np.ndarray, np.ndarray],
        rivals: list[np.ndarray],
    ) -> Sightings:
        vectors, facts, (known, them, not_them) = (
            self.snapshot.vectors("faces"),
            self.snapshot.facts,
            examples,
        )
        found = np.full(len(vectors), -1.0)
        if len(them):
            others = np.concatenate([them[:0], *rivals])
            # Twice named, or a copy of one photo: the user's word for this person stands.
            others = others[
                (margins(others, them, not_them) > _RIVAL_MARGIN) & ((others @ them.T).max(1) < 0.999)
            ]
            found = margins(space_of(vectors).faces, them, np.concatenate([not_them, others]))
        found[list(known)] = np.where(list(known.values()), np.inf, -np.inf)
        photos = np.zeros(len(vectors.looked_at), bool)
        for name in facts.people:
            if key_of(name) in person.keys:
                photos[facts.people[name]] = True
        photos[vectors.owners[found == -np.inf]] = False
        by_photo = np.lexsort((-found, vectors.owners))
        likeliest = by_photo[np.flatnonzero(np.diff(vectors.owners[by_photo], prepend=-1))]
        rows = np.sort(likeliest[(found[likeliest] > 0) | photos[vectors.owners[likeliest]]])
        photos[vectors.owners[rows]] = True
        return Sightings(photos, rows, found)

    def _examples_of(self, person: NamedPerson) -> tuple[dict[int, bool], np.ndarray, np.ndarray]:
        """What is known of the album's rows; then the faces that are them and are not, in its space."""
        vectors, catalog = self.snapshot.vectors("faces"), self.snapshot.catalog
        known = {row: True for photo, box in self._regions_of(person) for row in self._rows_at(photo, box)}
        elsewhere = []
        for face in person.faces:
            rows = self._rows_at(catalog.photo_with(face.content), face.box)
            known |= dict.fromkeys(rows, face.is_them)
            if not rows and face.encoder == self._encoder:
                elsewhere.append(face)
        if not len(vectors) or not (known or elsewhere):
            return {}, vectors.matrix[:0], vectors.matrix[:0]
        space = space_of(vectors)
        faces = space.faces[list(known)]
        if elsewhere:
            faces = np.concatenate([faces, space.place(np.stack([face.vector for face in elsewhere]))])
        is_them = np.array([*known.values(), *(face.is_them for face in elsewhere)])
        return known, faces[is_them], faces[~is_them]

    def _regions_of(self, person: NamedPerson) -> list[tuple[int, Iterable[float]]]:
        regions = self.snapshot.facts.regions
        return [region for name in regions if key_of(name) in person.keys for region in regions[name]]

    def _rows_at(self, photo: int | None, box: Iterable[float]) -> list[int]:
        """The detected face in this box, if there is one."""
        vectors = self.snapshot.vectors("faces")
        rows = vectors.rows_of(photo) if photo is not None else np.empty(0, int)
        if not len(rows):
            return []
        boxes, wanted = vectors.boxes[rows], np.fromiter(box, float)
        shared = _area(np.hstack([np.maximum(boxes, wanted)[:, :2], np.minimum(boxes, wanted)[:, 2:]]))
        best = (shared / np.maximum(_area(boxes), _area(wanted))).argmax()
        return (
            [int(rows[best])]
            if shared[best] > _LEAST_OVERLAP * min(_area(boxes[best]), _area(wanted))
            else []
        )


def _area(boxes: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(boxes[..., 2:] - boxes[..., :2], 0).prod(axis=-1))
