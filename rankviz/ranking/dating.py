"""Choose each photo's date among those of its sidecars, its file and its name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from rankviz.photos.clock import DAY, as_datetime, local_clock
from rankviz.photos.name_dates import date_in_name
from rankviz.photos.takeout import Record

DateSource = Literal["sidecar", "takeout", "file", "name"]
_SOURCES: dict[DateSource, str] = {
    "sidecar": "its XMP sidecar",
    "takeout": "Google Takeout",
    "file": "the file’s metadata",
    "name": "the file’s name",
}
_ZONE_STEP, _WIDEST_ZONE, _SAME_TRIP = 900, 14 * 3600, 2 * DAY


@dataclass(frozen=True)
class PhotoDate:
    """When a photo was taken, and what says so: "sidecar" (XMP), "takeout", "file" or "name"."""

    taken: datetime  # on the local clock; midnight if only the day is known
    source: DateSource

    def __str__(self) -> str:
        time = "" if self.taken.time() == datetime.min.time() else f", {self.taken:%H:%M}"
        return f"{self.taken.day} {self.taken:%B %Y}{time}, from {_SOURCES[self.source]}"


def photo_date(seconds: float, source: int) -> PhotoDate | None:
    return None if np.isnan(seconds) else PhotoDate(as_datetime(seconds), list(_SOURCES)[source])


def choose_dates(
    paths: Sequence[str], in_file: np.ndarray, with_xmp: np.ndarray, takeout: Mapping[int, Record]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each photo's date, the number of its source, and the moment that tells a burst. NaN is unknown."""
    own, utc, is_upload = in_file.copy(), np.full(len(paths), np.nan), np.zeros(len(paths), bool)
    for photo in np.flatnonzero(np.isnan(in_file)).tolist():
        own[photo] = date_in_name(paths[photo].rpartition("/")[2]) or np.nan
    for photo, record in takeout.items():
        utc[photo], is_upload[photo] = record.utc or np.nan, record.is_upload_time
    timed = np.where(own % DAY == 0, np.nan, own)
    google = _on_local_clock(utc, timed)
    # Google's date is a correction only if no time zone explains it. It also gives a bare day its time.
    differs = np.where(np.isnan(timed), True, np.abs(timed - utc) > DAY)
    by_google = np.isfinite(utc) & (np.isnan(own) | (differs & ~is_upload))
    by_xmp = np.isfinite(with_xmp) & (with_xmp != in_file)
    taken = np.select([by_xmp, by_google], [with_xmp, google], own)
    sources = np.select([by_xmp, by_google, np.isfinite(in_file)], [0, 1, 2], 3).astype(np.int8)
    # A batch that was dated by hand, or uploaded together, shares a time but is no burst.
    is_shared = np.where(by_xmp, taken % 60 == 0, by_google & is_upload)
    moments = np.where(np.isfinite(timed), timed, np.where(is_shared | (taken % DAY == 0), np.nan, taken))
    return taken, sources, moments


def _on_local_clock(utc: np.ndarray, local: np.ndarray) -> np.ndarray:
    """In the zone of the nearest photo that has both times, or else in this computer's."""
    clock = np.array([local_clock(time) if time == time else time for time in utc.tolist()])
    zones = np.round((local - utc) / _ZONE_STEP) * _ZONE_STEP
    known = np.flatnonzero((np.abs(zones) <= _WIDEST_ZONE) & (np.abs(local - utc - zones) < 60))
    if not len(known):
        return clock
    known = known[np.argsort(utc[known])]
    nearest = known[np.searchsorted((utc[known][1:] + utc[known][:-1]) / 2, utc)]
    return np.where(np.abs(utc[nearest] - utc) <= _SAME_TRIP, utc + zones[nearest], clock)
