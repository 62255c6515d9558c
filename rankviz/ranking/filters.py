"""Narrow an album before sorting it."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import View
from rankviz.errors import RankvizError, check_choice, some_of
from rankviz.indexing.vectors import Vectors
from rankviz.photos.finder import loosely
from rankviz.ranking.facts import commonest
from rankviz.ranking.filter_words import FilterWords
from rankviz.ranking.junk.looks import Fits
from rankviz.ranking.junk.paperwork import kinds_named, paperwork_odds
from rankviz.ranking.periods import period
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import Scorer
from rankviz.ranking.snapshot import Snapshot
from rankviz.ranking.subjects import Subject
from rankviz.store.catalog import Catalog

MarkFilter = Literal["kept", "rejected", "unmarked", "not-rejected"]
_STRICTNESS_PER_DEVIATION, _STRICTNESS_PER_LOG_ODDS = 15, 10


class Face(NamedTuple):
    photo: str  # its path
    number: int = 0  # from 0, the main face


FaceName = str | os.PathLike[str] | Face  # a photo stands for its main face
Who = str | tuple[FaceName, ...]  # a name, or some of the person's faces


class Presence(NamedTuple):
    photos: np.ndarray  # whether a person is in each
    rows: np.ndarray | None  # their faces; None if they are only a tag


@dataclass(frozen=True)
class Meanings:
    """How to look up what a filter names."""

    subject: Callable[[str, str], Subject]  # some words, and all that was typed
    example: Callable[[str], np.ndarray]  # a photo → its vector
    scorer: Callable[[str | Axis], Scorer]
    marks: Callable[[Catalog], np.ndarray]
    person: Callable[[Snapshot, Who], Presence]
    fits: Callable[[Vectors], Fits]


@dataclass(frozen=True)
class Filter:
    """A photo must meet every condition that is set.

    Args:
        text: Only photos of this. "no …", "not …" and "without …" leave photos out.
        like: Only photos like this one, by its path.
        strictness: Of both, and of `without`, from 0 to 100. The higher, the fewer photos.
        folder: One inside the album, with its subfolders.
        since, until: A year, a month or a day; both ends count.
        min_stars: The least rating in the files.
        keywords: Tags in the files, in any letter case. A photo needs them all.
        people: Names from `Album.people` or from the files. A photo needs them all, and their faces count.
        person_like: Photos whose main face is one more person's, who needs no name.
        mark: "kept", "rejected", "unmarked" or "not-rejected".
        without: Leaves out the photos of each of these, such as "a screenshot".
        axis, between: Only the photos between these percentiles of another axis.

    >>> album.rank("quality", only=Filter(text="a cat", mark="not-rejected"))
    """

    text: str = ""
    like: str | None = None
    strictness: float = 50
    folder: str = ""
    since: str = ""
    until: str = ""
    min_stars: int = 0
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    mark: MarkFilter | None = None
    axis: str | Axis | None = None
    between: tuple[float, float] = (0, 100)
    person_like: tuple[FaceName, ...] = ()
    without: str | tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_choice("mark", self.mark, MarkFilter)
        for name in ("keywords", "people", "person_like", "without"):
            given = getattr(self, name)
            object.__setattr__(
                self, name, (given,) if isinstance(given, str | os.PathLike | Face) else tuple(given)
            )

    @property
    def words(self) -> FilterWords:
        return FilterWords.of(self.text, self.without)

    @property
    def typed(self) -> str:
        """All its words, which are taken to be in one language."""
        return ", ".join(filter(None, (self.text, *self.without)))

    @property
    def persons(self) -> list[Who]:
        return [*self.people, *([self.person_like] if self.person_like else [])]

    def focused(self, snapshot: Snapshot, meanings: Meanings) -> Snapshot:
        """With only the faces of the people who are asked for."""
        faces = [rows for who in self.persons if (rows := meanings.person(snapshot, who).rows) is not None]
        if not faces:
            return snapshot
        return snapshot.only_faces(np.unique(np.concatenate(faces)), is_one_person=len(faces) == 1)

    def mask(self, snapshot: Snapshot, meanings: Meanings, view: View = "photo") -> np.ndarray:
        return self.strictest(snapshot, meanings, view) >= self.strictness

    def undated(self, snapshot: Snapshot, meanings: Meanings, view: View = "photo") -> int:
        """How many photos it leaves out only because they have no date."""
        if not (self.since.strip() or self.until.strip()):
            return 0
        undated = np.isnan(snapshot.facts.taken) & np.array(list(map(bool, snapshot.catalog.contents)), bool)
        return int((undated & replace(self, since="", until="").mask(snapshot, meanings, view)).sum())

    def strictest(self, snapshot: Snapshot, meanings: Meanings, view: View = "photo") -> np.ndarray:
        """The highest strictness at which each photo passes.

        When faces are ranked, the words may also fit one of a photo's faces, however small.
        """
        if not 0 <= self.strictness <= 100:
            raise RankvizError("Strictness goes from 0 to 100.")
        strictest = np.full(len(snapshot.catalog.paths), np.inf)
        for level in self._by_content(snapshot, meanings, view):
            strictest = np.minimum(strictest, level)
        for met in (*self._by_judgement(snapshot, meanings), *self._by_file(snapshot)):
            strictest[~met] = -np.inf
        return np.nan_to_num(strictest, nan=-np.inf, posinf=np.inf, neginf=-np.inf)

    def _by_content(self, snapshot: Snapshot, meanings: Meanings, view: View) -> Iterator[np.ndarray]:
        """NaN for a photo that is not indexed: it is known neither to show a subject nor to lack it."""

        def of_photos(measure: Callable[[Vectors], np.ndarray], *views: View) -> np.ndarray:
            best = np.full(len(snapshot.catalog.paths), np.nan)
            for vectors in filter(len, map(snapshot.vectors, set(views))):
                np.fmax.at(best, vectors.owners, measure(vectors).astype(float))
            return best

        def margins(words: str) -> np.ndarray:
            subject = meanings.subject(words, self.typed)
            if kinds := kinds_named(words):
                odds = paperwork_odds(
                    snapshot.catalog.paths, snapshot.facts, meanings.fits(snapshot.vectors())
                )
                return _STRICTNESS_PER_LOG_ODDS * np.asarray(np.max([odds[kind] for kind in kinds], axis=0))
            return _STRICTNESS_PER_DEVIATION * of_photos(subject.margins, "photo", view)

        asked = self.words
        if asked.wanted:
            yield 50 + margins(asked.wanted)
        for words in asked.unwanted:
            yield 50 - margins(words)
        if self.like:
            example, (loose, strict) = meanings.example(self.like), snapshot.cut_offs.example
            yield (
                100 * (of_photos(lambda vectors: vectors.times(example), "photo") - loose) / (strict - loose)
            )

    def _by_judgement(self, snapshot: Snapshot, meanings: Meanings) -> Iterator[np.ndarray]:
        if self.axis is not None:
            other = Ranking.of(self.focused(snapshot, meanings), meanings.scorer(self.axis))
            photos = other.photos[other.select(between=self.between).positions]
            yield np.bincount(photos, minlength=len(snapshot.catalog.paths)) > 0
        for who in self.persons:
            yield meanings.person(snapshot, who).photos
        if self.mark:
            yield marked_as(self.mark, meanings.marks(snapshot.catalog))

    def _by_file(self, snapshot: Snapshot) -> Iterator[np.ndarray]:
        catalog = snapshot.catalog
        folder = self.folder.replace("\\", "/").removeprefix(catalog.prefix.replace(os.sep, "/"))
        if folder := folder.removeprefix("./").strip("/"):
            yield _in_folder(catalog.paths, folder)
        if self.since.strip():
            yield snapshot.facts.taken >= period(self.since)[0]
        if self.until.strip():
            yield snapshot.facts.taken < period(self.until)[1]
        if self.min_stars:
            yield snapshot.facts.stars >= self.min_stars
        for tag in self.keywords:
            known = snapshot.facts.keywords
            if not (mask := snapshot.facts.tagged(tag, known)).any() and catalog.is_read:
                choices = some_of(commonest(known, 8), 8) or "none"
                raise RankvizError(f"No photo is tagged “{tag}”. This album's keywords: {choices}.")
            yield mask


def marked_as(wanted: str, marks: np.ndarray) -> np.ndarray:
    return np.isin(marks, {"kept": [1], "rejected": [-1], "unmarked": [0], "not-rejected": [0, 1]}[wanted])


def _in_folder(paths: list[str], folder: str) -> np.ndarray:
    mask = np.zeros(len(paths), bool)
    mask[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")] = True  # "0" follows "/"
    if not mask.any():
        start = loosely(f"{folder}/")
        mask[:] = [loosely(path).startswith(start) for path in paths]
    if len(paths) and not mask.any():
        raise RankvizError(f"The album has no folder “{folder}” with photos in it.")
    return mask
