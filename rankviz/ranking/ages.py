"""Ages in years on the age preset, and one person's photos in the order of their dates."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from rankviz.axes.age_scale import age_scale
from rankviz.axes.axis import Axis
from rankviz.axes.features import embedding_of
from rankviz.axes.lifetime import DAY, lifetime
from rankviz.axes.presets import PRESETS
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.snapshot import Snapshot

_MOST_DRIFT = 0.6  # spreads by which refining may move the faces; the error then grows by a sixth at most


@dataclass(frozen=True)
class Age:
    """An estimate, in years. About four true ages in five lie between `low` and `high`.

    `taken`, or else `year` and its range, are known only among one person's photos, of which some are dated.
    """

    years: float
    low: float
    high: float
    taken: datetime | None = None  # the file's date, unless the face contradicts it
    year: int | None = None
    year_range: tuple[int, int] | None = None

    @property
    def caption(self) -> str:
        """Such as "about 7"."""
        return f"about {int(self.years)}" if self.years >= 1 else "under 1"

    @property
    def label(self) -> str:
        """The caption with its year, such as "about 7 · 1994". An estimated year ends in a question mark."""
        if self.taken:
            return f"{self.caption} · {self.taken.year}"
        return f"{self.caption} · {self.year}?" if self.year else self.caption

    def __str__(self) -> str:
        age = self.caption + _in_brackets(int(self.low), int(self.high))
        if self.taken:
            return f"{age} · {self.taken.day} {self.taken:%B %Y}"
        return f"{age} · probably {self.year}{_in_brackets(*self.year_range)}" if self.year_range else age


@dataclass(frozen=True, eq=False)
class Ages:
    """A column for each face."""

    years: np.ndarray  # (3, n): low, estimate, high
    taken: np.ndarray | None = None  # seconds since 1970; NaN where no date is believed
    times: np.ndarray | None = None  # (3, n), as years

    def __getitem__(self, row: int) -> Age:
        low, years, high = self.years[:, row].tolist()
        if self.taken is None or self.times is None:
            return Age(years, low, high)
        if np.isfinite(self.taken[row]):
            return Age(years, low, high, datetime(1970, 1, 1) + timedelta(seconds=self.taken[row]))
        earliest, year, latest = map(int, self.times[:, row])
        return Age(years, low, high, None, year, (earliest, latest))

    def columns(self, rows: np.ndarray) -> dict[str, Iterable[object]]:
        """For a table, in whole years."""
        low, years, high = self.years[:, rows].astype(int).tolist()
        columns = {"estimated_age": years, "estimated_age_low": low, "estimated_age_high": high}
        return columns if self.times is None else columns | {"estimated_year": [self[r].year for r in rows]}


def with_ages(
    axis: Axis, snapshot: Snapshot, faces: Vectors, values: np.ndarray
) -> tuple[np.ndarray, Ages | None]:
    """The axis's scores of these faces, and their ages if it tells any.

    Where dates have a say, a score becomes the one that is usual at the age.
    """
    if not (line := _onto_preset(axis, faces, values)):
        return values, None
    scale, scores = age_scale(), line[0] * values.astype(float) + line[1]
    if snapshot.is_one_person:
        taken = snapshot.facts.taken[faces.owners]
        if life := lifetime(scale, scores, _as_year(taken), float(_as_year(np.array(time.time())))):
            ages = Ages(life.ages, np.where(life.believed, taken, np.nan), life.times)
            return (scale.usual(life.ages[1]) - line[1]) / line[0], ages
    return values, Ages(scale.years(scores))


def _onto_preset(axis: Axis, faces: Vectors, values: np.ndarray) -> tuple[float, float] | None:
    """The slope and offset that give the age preset's scores, if the axis is near enough to it."""
    preset, start = PRESETS["age"], axis.evidence.start
    if not (start and len(faces) and preset.vector is not None) or axis.head:
        return None
    if (axis.encoder, axis.view) != (preset.encoder, preset.view):
        return None
    if abs(agreement := float(embedding_of(start.direction) @ preset.vector)) < 0.999:
        return None
    wanted = faces.times(preset.vector)
    slope = float(np.sign(agreement) * (wanted.std() / values.std() if values.std() else 1) or 1)
    offset = float(wanted.mean() - slope * values.mean())
    drift = (slope * values + offset - wanted) / age_scale().spread
    return (slope, offset) if np.mean(drift**2) <= _MOST_DRIFT**2 else None


def _as_year(seconds: np.ndarray) -> np.ndarray:
    return 1970 + seconds / 86_400 * DAY


def _in_brackets(low: int, high: int) -> str:
    return f" ({low} to {high})" if low < high else ""
