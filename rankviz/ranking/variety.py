"""Choosing photos that are good and different: each in turn is the best, less what it repeats."""

import numpy as np

from rankviz.encoders.base import unit
from rankviz.errors import RankvizError
from rankviz.ranking.face_space import FaceSpace, evenly
from rankviz.ranking.ordering import Ordering
from rankviz.ranking.snapshot import Snapshot

USUAL_VARIETY, MOST_BEST = 50, 1000
_FEWEST_RIVALS, _RIVALS_A_PLACE = 800, 3  # of each kind: the highest, those with faces, and by period
_SAMPLE = 2000  # for the album's mean
_CENTRING = 0.9  # any more, and the copies that fill a small album would look unlike
# Costs at the usual variety, in standard deviations of quality.
_SUBJECT, _TIME, _PERSON, _SAME_PICTURE = 1.5, 0.7, 0.7, 20
_ALIKE = (0.6, 1)  # centred cosines over which that cost rises; crops of one picture are mostly above 0.8
_SAME_PERSON = 0.6  # a cosine in the face space
_FACES_A_PHOTO = 3
_KEPT = 1e6


def check_best(count: int, variety: float) -> None:
    if not 1 <= count <= MOST_BEST:
        raise RankvizError(f"Choose the best 1 to {MOST_BEST:,} photos.")
    if not 0 <= variety <= 100:
        raise RankvizError("Variety goes from 0, for quality alone, to 100.")


class Chooser:
    """Among `frames`, rising positions of an unfolded ranking. Those that are `favoured` go first."""

    def __init__(
        self, ranking: Ordering, frames: np.ndarray, favoured: np.ndarray, count: int, variety: float
    ) -> None:
        from scipy.special import ndtri

        assert (snapshot := ranking.snapshot)
        photos, faces = ranking.photos[frames], snapshot.vectors("faces")
        times = _times(snapshot.facts.taken[photos], count)
        has_face = np.isin(photos, faces.owners)
        rivals = np.flatnonzero(_shortlist(times, has_face, count) | favoured)
        self._frames, self._times, self._weight = frames[rivals], times[rivals], variety / USUAL_VARIETY
        # By place and not by score, so that a variety means the same on every axis.
        self._merits = ndtri((rivals + 0.5) / len(frames)) + _KEPT * favoured[rivals]
        self._looks = _looks(snapshot, photos[rivals])
        self._owners, self._faces = _people(snapshot, photos[rivals])
        self._showings = np.zeros(len(self._owners))  # of each face's person, among the taken
        self._likeness, self._closeness = np.zeros((2, len(rivals)))  # to the nearest that is taken

    def best(self, count: int) -> np.ndarray:
        taken = []
        for _ in range(min(count, len(self._frames))):
            taken.append(at := int(self._gains().argmax()))
            self._take(at)
        return self._frames[taken]

    def runner_up(self, frame: int, others: np.ndarray) -> int | None:
        """The best of those that `frame` stood in for, or else the best addition. All must be favoured."""
        for at in np.searchsorted(self._frames, others).tolist():
            self._take(at)
        at = int(np.searchsorted(self._frames, frame))
        self._merits[at] = -np.inf
        gains, likeness = self._gains(), self._looks @ self._looks[at]
        displaced = np.where(likeness > self._likeness, gains, -np.inf)
        best = (displaced if displaced.max() > gains.max() - _SUBJECT else gains).argmax()
        return int(self._frames[best]) if np.isfinite(gains[best]) else None

    def _gains(self) -> np.ndarray:
        news = np.zeros(len(self._frames))  # a bonus, since a cost would drive people out for scenery
        np.maximum.at(news, self._owners, 1 / (1 + self._showings))
        costs = _SUBJECT * self._likeness**2 + _TIME * self._closeness - _PERSON * news
        repeats = np.interp(self._likeness, _ALIKE, (0, _SAME_PICTURE))
        return np.asarray(self._merits - self._weight * (costs + repeats))

    def _take(self, at: int) -> None:
        self._merits[at] = -np.inf
        np.maximum(self._likeness, self._looks @ self._looks[at], out=self._likeness)
        np.fmax(self._closeness, 1 - np.abs(self._times - self._times[at]), out=self._closeness)
        self._showings += (self._faces @ self._faces[self._owners == at].T > _SAME_PERSON).any(axis=1)


def _times(taken: np.ndarray, count: int) -> np.ndarray:
    """From 0 to `count`, half by the calendar and half by photos, so that a wrong clock does little harm."""
    if len(dates := np.sort(taken[np.isfinite(taken)])) < 2 or dates[0] == dates[-1]:
        return np.full(len(taken), np.nan)
    first, last = np.percentile(dates, (1, 99))
    by_calendar = np.clip((taken - first) / max(last - first, 1), 0, 1)
    return np.asarray(count * (by_calendar + np.searchsorted(dates, taken) / len(dates)) / 2)


def _shortlist(times: np.ndarray, has_face: np.ndarray, count: int) -> np.ndarray:
    """Only these have a chance, which keeps the cost of each pick apart from the album's size."""
    most, listed = max(_FEWEST_RIVALS, _RIVALS_A_PLACE * count), np.zeros(len(times), bool)
    listed[-2 * most :] = listed[np.flatnonzero(has_face)[-most:]] = True
    periods = np.nan_to_num(times, nan=-1).astype(np.int16)
    by_period = np.argsort(periods, kind="stable")
    from_top = np.searchsorted(periods[by_period], periods[by_period], "right") - np.arange(len(times))
    listed[by_period[from_top <= most // count]] = True
    return listed


def _looks(snapshot: Snapshot, photos: np.ndarray) -> np.ndarray:
    """Less what the album's photos share. An order of faces may have been made without whole photos."""
    vectors = snapshot.vectors()
    vectors = vectors if vectors.looked_at[photos].all() else snapshot.vectors("faces")
    sample = vectors.first_rows[evenly(np.unique(vectors.owners), _SAMPLE)]
    mean = unit(vectors.matrix[sample]).mean(axis=0)
    return unit(unit(vectors.matrix[vectors.first_rows[photos]]) - _CENTRING * mean)


def _people(snapshot: Snapshot, photos: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The main faces that are indexed: whose of `photos` each is, and its vector in a face space."""
    vectors = snapshot.vectors("faces")
    rows = np.flatnonzero(np.isin(vectors.owners, photos) & (vectors.faces < _FACES_A_PHOTO))
    if snapshot.is_one_person or not len(rows):
        return rows[:0], np.empty((0, 0))
    by_photo = np.argsort(photos)
    owners = by_photo[np.searchsorted(photos[by_photo], vectors.owners[rows])]
    return owners, FaceSpace(vectors.only_rows(rows)).faces
