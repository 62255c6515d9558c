"""Improve an axis by asking which of two photos is more so."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Answer, Evidence, Example, Placement
from rankviz.errors import RankvizError
from rankviz.fitting.gathering import PhotoName
from rankviz.ranking.ranking import RankedPhoto, Ranking

if TYPE_CHECKING:
    from rankviz.album import Album

_CANDIDATES = 2000
_NEIGHBOUR_GAP = 10  # percentiles


class Refiner:
    def __init__(self, album: Album, axis: Axis, seed: int = 0, among: Ranking | None = None) -> None:
        """`among` limits the questions to its photos, and gives `place` its percentiles."""
        self._album, self._history = album, [axis]
        self._random = np.random.default_rng([seed, len(axis.evidence.answers)])
        self._offered: set[str] = set()
        self._among = among
        self._ranking = among or album.rank(axis, index=False)

    @property
    def axis(self) -> Axis:
        return self._history[-1]

    def next_pair(self) -> tuple[str, str]:
        """The paths of the most informative pair. Ask again to skip it."""
        first, second = self.next_photos()
        return first.path, second.path

    def next_photos(self) -> tuple[RankedPhoto, RankedPhoto]:
        ranking = self._ranking
        if len(ranking) < 2:
            raise RankvizError("Refining needs at least two ranked photos.")
        positions = self._random.choice(len(ranking), min(len(ranking), _CANDIDATES), replace=False)
        seen = {
            bytes.fromhex(id) for id in self._offered | {photo.id for photo in self.axis.evidence.examples}
        }
        contents = ranking.catalog.contents
        avoid = {
            index for index, photo in enumerate(ranking.photos[positions].tolist()) if contents[photo] in seen
        }
        candidates = ranking.vectors.matrix[ranking.rows[positions]]
        pair = self._album.fitter.posterior(self.axis.evidence).choose_pair(candidates, self._random, avoid)
        first, second = (ranking[int(positions[index])] for index in self._random.permutation(pair))
        self._offered |= {first.id, second.id}
        return first, second

    def answer(self, lower: PhotoName, higher: PhotoName, same: bool = False) -> Axis:
        return self._refit(self.axis.evidence.with_answer(self.as_answer(lower, higher, same)))

    def as_answer(self, lower: PhotoName, higher: PhotoName, same: bool) -> Answer:
        low, high = self._example(lower), self._example(higher)
        if low.key == high.key:
            raise RankvizError("Those are the same photo. Compare two different ones.")
        foreseen = None if same else bool(self.axis(low.vector) < self.axis(high.vector))
        return Answer(low, high, same, foreseen)

    def same(self, first: PhotoName, second: PhotoName) -> Axis:
        return self.answer(first, second, same=True)

    def place(self, photo: PhotoName, percentile: float) -> Axis:
        """Say where in this album a photo belongs."""
        return self._refit(self.axis.evidence.with_placement(self.as_placement(photo, percentile)))

    def as_placement(self, photo: PhotoName, percentile: float) -> Placement:
        if not 0 <= percentile <= 100:
            raise RankvizError("A percentile lies between 0 and 100.")
        example = self._example(photo)
        ranking, neighbours = self._album.rank(self.axis, index=False), []
        if self._among:  # the estimator knows only places in the whole album
            below = np.searchsorted(ranking.scores, self._among.at(percentile).score)
            percentile = ranking[min(int(below), len(ranking) - 1)].percentile
        for place in (percentile - _NEIGHBOUR_GAP, percentile + _NEIGHBOUR_GAP):
            other = ranking.at(place)
            apart = 0 <= place <= 100 and other.id != example.id
            neighbours.append(self._album.example(other.id, self.axis.view, other.face) if apart else None)
        return Placement(example, percentile, self._album.fitter.album_key, *neighbours)

    def look_at(self, ranking: Ranking, among: Ranking | None) -> None:
        """For when photos may have come or gone."""
        self._ranking, self._among = ranking, among

    def go_on_from(self, axis: Axis) -> Axis:
        """For an axis that was changed elsewhere. Photos that were offered stay so."""
        self._history.append(axis)
        return axis

    def undo(self) -> Axis:
        if len(self._history) > 1:
            self._history.pop()
        return self.axis

    def _example(self, photo: PhotoName) -> Example:
        """The face that the ranking shows for this photo."""
        example = self._album.example(photo, self.axis.view)
        if example.face is None or (position := self._ranking.position_of(example.id)) is None:
            return example
        return self._album.example(example.id, "faces", self._ranking[position].face)

    def _refit(self, evidence: Evidence) -> Axis:
        return self.go_on_from(self._album.fit(evidence, like=self.axis))
