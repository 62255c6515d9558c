"""Narrow an album before sorting it."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import View
from rankviz.errors import RankvizError, check_choice, some_of
from rankviz.photos.finder import loosely
from rankviz.ranking.facts import commonest
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import Scorer
from rankviz.ranking.snapshot import Snapshot
from rankviz.store.catalog import Catalog

MarkFilter = Literal["kept", "rejected", "unmarked", "not-rejected"]
_DATE_FORMATS = {
    "year": ("%Y",),
    "month": ("%Y %m", "%m %Y", "%B %Y", "%b %Y"),
    "day": ("%Y %m %d", "%Y%m%d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"),
}


@dataclass(frozen=True)
class Meanings:
    """How to look up what a filter names."""

    subject: Callable[[str], np.ndarray]  # words → their direction
    example: Callable[[str], np.ndarray]  # a photo → its vector
    scorer: Callable[[str | Axis], Scorer]
    marks: Callable[[Catalog], np.ndarray]


@dataclass(frozen=True)
class Filter:
    """A photo must meet every condition that is set.

    Args:
        text: Only photos of this.
        like: Only photos like this one, by its path.
        strictness: Of both, from 0 to 100.
        folder: One inside the album, with its subfolders.
        since, until: A year, a month or a day; both ends count.
        min_stars: The least rating in the files.
        keywords, people: Tags in the files, in any letter case. A photo needs them all.
        mark: "kept", "rejected", "unmarked" or "not-rejected".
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

    def __post_init__(self) -> None:
        check_choice("mark", self.mark, MarkFilter)

    def mask(self, snapshot: Snapshot, meanings: Meanings, view: View = "photo") -> np.ndarray:
        """When faces are ranked, the words may also fit one of a photo's faces, however small."""
        mask = np.ones(len(snapshot.catalog.paths), bool)
        for condition in (*self._by_content(snapshot, meanings, view), *self._by_file(snapshot)):
            mask &= condition
        return mask

    def _by_content(self, snapshot: Snapshot, meanings: Meanings, view: View) -> Iterator[np.ndarray]:
        def only(photos: np.ndarray) -> np.ndarray:
            return np.bincount(photos, minlength=len(snapshot.catalog.paths)) > 0

        if not 0 <= self.strictness <= 100:
            raise RankvizError("Strictness goes from 0 to 100.")

        def passing(query: np.ndarray, cut_offs: tuple[float, float], view: View) -> np.ndarray:
            vectors, cut_off = snapshot.vectors(view), np.interp(self.strictness, (0, 100), cut_offs)
            return only(vectors.owners[vectors.times(query) >= cut_off] if len(vectors) else vectors.owners)

        if self.text.strip():
            subject = meanings.subject(self.text)
            whole = passing(subject, snapshot.cut_offs.text, "photo")
            yield whole | passing(subject, snapshot.cut_offs.face_text, view) if view == "faces" else whole
        if self.like:
            yield passing(meanings.example(self.like), snapshot.cut_offs.example, "photo")
        if self.axis is not None:
            other = Ranking.of(snapshot, meanings.scorer(self.axis))
            yield only(other.photos[other.select(between=self.between).positions])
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
        for kind in ("keywords", "people"):
            tags = getattr(self, kind)
            for tag in [tags] if isinstance(tags, str) else tags:
                known = getattr(snapshot.facts, kind)
                if not (mask := snapshot.facts.tagged(tag, known)).any() and catalog.is_read:
                    choices = some_of(commonest(known, 8), 8) or "none"
                    raise RankvizError(f"No photo is tagged “{tag}”. This album's {kind}: {choices}.")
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


def period(typed: str) -> tuple[float, float]:
    """The first second of a year, month or day as people type them, and the first second after it."""
    words, readings = " ".join(re.split(r"[\s,./:-]+", typed.strip())).strip(), set()
    for unit, formats in _DATE_FORMATS.items():
        for format in formats:
            try:
                start = datetime.strptime(words, format).replace(tzinfo=UTC)
                later = start + timedelta({"year": 366, "month": 31, "day": 1}[unit])
            except (ValueError, OverflowError):
                continue
            if format != "%Y%m%d" or len(words) == 8:
                readings.add(
                    (start.timestamp(), (later if unit == "day" else later.replace(day=1)).timestamp())
                )
    if len(readings) != 1:
        trouble = "could be day first or month first" if readings else "is not a date"
        raise RankvizError(f"“{typed}” {trouble}. Write it as 2021, 2021-06 or 2021-06-30.")
    return readings.pop()
