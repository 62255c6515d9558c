"""Where in an album a person is, from all that the user and the files say of them."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankviz.people.recognition import margins
from rankviz.ranking.face_space import space_of
from rankviz.ranking.snapshot import Snapshot
from rankviz.store.named_people import KnownFace, NamedPerson, key_of

_RIVAL_MARGIN = -0.2  # another person's face that comes this near is held against them
_RIVAL_FACES, _FEWEST_OF_A_RIVAL = 2000, 3  # the newest of each, so that many names stay quick
_SIGHTINGS_KEPT = 16  # each is as long as the album
_LEAST_OVERLAP = 0.5  # of the smaller of two boxes; programs frame a face tightly or with its hair


@dataclass(frozen=True, eq=False)
class Sightings:
    photos: np.ndarray  # of each of the catalog's, whether they are in it
    rows: np.ndarray  # their faces, rising, at most one a photo
    margins: np.ndarray  # of each of the album's faces; infinite where it is known

    @property
    def surest_first(self) -> np.ndarray:
        return self.rows[np.argsort(-self.margins[self.rows], kind="stable")]


class _Examples(NamedTuple):
    known: dict[int, bool]  # whether a row of the album's faces is them
    them: np.ndarray  # in the album's space, oldest first
    not_them: np.ndarray


class Lookout:
    """Over one snapshot, knowing the named people of one moment."""

    def __init__(self, snapshot: Snapshot, named: Sequence[NamedPerson], encoder: str) -> None:
        self.snapshot, self._encoder, self._stored = snapshot, encoder, named
        self.sight = functools.lru_cache(_SIGHTINGS_KEPT)(self._sight_named)
        self._examples = functools.cache(self._examples_of)

    @functools.cached_property
    def people(self) -> list[NamedPerson]:
        """Those whom the user has named, then the others whom the files name."""
        by_key = {key: person for person in self._stored for key in person.keys}
        for key, names in self._spellings.items():
            by_key.setdefault(key, NamedPerson(names[0], {key}))
        return list(dict.fromkeys(by_key.values()))

    def called(self, name: str) -> NamedPerson | None:
        key = key_of(name)
        return next((person for person in self.people if key in person.keys), None)

    def has_faces(self, person: NamedPerson) -> bool:
        """Otherwise they are only a tag, which says nothing of their looks."""
        return any(face.is_them for face in person.faces) or bool(self._regions_of(person))

    def sight_like(self, faces: Sequence[KnownFace]) -> Sightings:
        person = NamedPerson("", set(), list(faces))
        return self._sightings(person, self._examples_of(person))

    def margin(self, person: NamedPerson, row: int) -> float:
        """Of one face, without a pass over the album."""
        known, them, not_them = self._examples(person)
        if row in known:
            return np.inf if known[row] else -np.inf
        face = space_of(self.snapshot.vectors("faces")).faces[[row]]
        if not len(them) or margins(face, them, not_them)[0] < 0:  # rivals would only lower it
            return -1
        return float(margins(face, *self._against_rivals(person)[1:])[0])

    def _sight_named(self, person: NamedPerson) -> Sightings:
        return self._sightings(person, self._against_rivals(person))

    def _against_rivals(self, person: NamedPerson) -> _Examples:
        known, them, not_them = examples = self._examples(person)
        if not len(them):
            return examples
        each = max(_FEWEST_OF_A_RIVAL, _RIVAL_FACES // len(self.people))
        rivals = (self._examples(other).them[-each:] for other in self.people if other is not person)
        others = np.concatenate([them[:0], *rivals])
        others = others[margins(others, them, not_them) > _RIVAL_MARGIN]
        # Twice named, or a copy of one photo: the user's word for this person stands.
        others = others[(others @ them.T).max(axis=1) < 0.999]
        return _Examples(known, them, np.concatenate([others, not_them]))

    def _sightings(self, person: NamedPerson, examples: _Examples) -> Sightings:
        vectors, (known, them, not_them) = self.snapshot.vectors("faces"), examples
        found = margins(space_of(vectors).faces, them, not_them) if len(them) else np.full(len(vectors), -1.0)
        for refused in [row for row, is_them in known.items() if not is_them and len(them)]:
            # The photo must not pass to a face that is even less like theirs.
            rows = vectors.rows_of(vectors.owners[refused])
            if (found[rows] > 0).any():
                likeness = margins(space_of(vectors).faces[rows], them, them[:0])
                found[rows[likeness < likeness[rows == refused]]] = -1
        found[list(known)] = np.where(list(known.values()), np.inf, -np.inf)
        photos = np.zeros(len(vectors.looked_at), bool)
        for name in self._in_files(person):
            photos[self.snapshot.facts.people[name]] = True
        photos[vectors.owners[found == -np.inf]] = False
        rows = np.flatnonzero((found > 0) | photos[vectors.owners])
        rows = rows[np.argsort(-found[rows], kind="stable")]
        rows = np.sort(rows[np.unique(vectors.owners[rows], return_index=True)[1]])  # each photo's likeliest
        photos[vectors.owners[rows]] = True
        return Sightings(photos, rows, found)

    def _examples_of(self, person: NamedPerson) -> _Examples:
        vectors, catalog = self.snapshot.vectors("faces"), self.snapshot.catalog
        known = {row: True for photo, box in self._regions_of(person) for row in self._rows_at(photo, box)}
        of_copies: dict[int, bool] = {}
        elsewhere = []
        for face in person.faces:
            rows = self._rows_at(catalog.photo_with(face.content), face.box)
            for row in rows:
                known.pop(row, None)  # an answer is newer than a region
                known[row] = face.is_them
            for copy in self._copies.get(face.content, ()):
                of_copies |= dict.fromkeys(self._rows_at(copy, face.box), face.is_them)
            if not rows and face.encoder == self._encoder:
                elsewhere.append(face)
        if not len(vectors) or not (known or elsewhere):
            return _Examples(of_copies, vectors.matrix[:0], vectors.matrix[:0])
        space = space_of(vectors)
        faces = space.faces[list(known)]
        if elsewhere:
            faces = np.concatenate([space.place(np.stack([face.vector for face in elsewhere])), faces])
        is_them = np.array([*(face.is_them for face in elsewhere), *known.values()])
        return _Examples(known | of_copies, faces[is_them], faces[~is_them])

    @functools.cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """The names in the files, by their key."""
        spellings: dict[str, list[str]] = {}
        for name in self.snapshot.facts.people:
            spellings.setdefault(key_of(name), []).append(name)
        return spellings

    @functools.cached_property
    def _copies(self) -> dict[bytes, list[int]]:
        """The photos that have the same content as an earlier one."""
        copies: dict[bytes, list[int]] = {}
        for photo, content in enumerate((catalog := self.snapshot.catalog).contents):
            if content and catalog.photo_with(content) != photo:
                copies.setdefault(content, []).append(photo)
        return copies

    def _in_files(self, person: NamedPerson) -> list[str]:
        return [name for key in sorted(person.keys) for name in self._spellings.get(key, ())]

    def _regions_of(self, person: NamedPerson) -> list[tuple[int, Iterable[float]]]:
        regions = self.snapshot.facts.regions
        return [region for name in self._in_files(person) for region in regions.get(name, ())]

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
