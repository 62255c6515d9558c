"""Improve an axis by asking which of two photos is more so."""

from __future__ import annotations

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Answer, Evidence, Example, Placement
from rankviz.errors import RankvizError
from rankviz.fitting.fitter import Fitter
from rankviz.fitting.gathering import MOST_FOCUSED, Gatherer, PhotoName
from rankviz.jobs import Progress
from rankviz.ranking.ordering import RankedPhoto
from rankviz.ranking.ranking import Ranking
from rankviz.ranking.scorers import AxisScorer

_CANDIDATES = 2000
_NEIGHBOUR_GAP = 10  # percentiles


class Refiner:
    """Made by `Album.refine`. `axis` is the axis so far, which each answer also returns."""

    def __init__(self, gatherer: Gatherer, fitter: Fitter, axis: Axis, seed: int = 0) -> None:
        if axis.parts:
            raise RankvizError(
                "A blend follows its weights. Change those, or refine a part before you blend it."
            )
        self._gatherer, self._fitter, self._history = gatherer, fitter, [axis]
        self._random = np.random.default_rng([seed, len(axis.evidence.answers)])
        self._offered: set[str] = set()
        self._among: Ranking | None = None
        self._ranking = self._whole_album()

    @property
    def axis(self) -> Axis:
        return self._history[-1]

    def next_pair(self) -> tuple[str, str]:
        """The paths of the most informative pair. Ask again to skip it."""
        first, second = self.next_photos()
        return first.path, second.path

    def next_photos(self) -> tuple[RankedPhoto, RankedPhoto]:
        if not self._gatherer.source.snapshot.catalog.numbered_like(self._ranking.catalog):
            self._ranking = self._whole_album()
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
        evidence = self.axis.evidence
        features, blocks = (
            self._gatherer.source.snapshot.features(evidence.view),
            self._fitter.blocks_for(evidence),
        )
        candidates = features.rows(ranking.rows[positions], blocks, ranking.vectors)
        pair = self._fitter.posterior(evidence, blocks)[1].choose_pair(candidates, self._random, avoid)
        first, second = (ranking[int(positions[index])] for index in self._random.permutation(pair))
        self._offered |= {first.id, second.id}
        return first, second

    def answer(self, lower: PhotoName, higher: PhotoName, same: bool = False) -> Axis:
        """Learns which of two photos is more so.

        Args:
            lower, higher: Their paths.
            same: Neither is.

        >>> refiner = album.refine("quality")
        >>> first, second = refiner.next_pair()
        >>> refiner.answer(lower=second, higher=first)
        """
        return self._refit(self.axis.evidence.with_answer(self.as_answer(lower, higher, same)))

    def as_answer(self, lower: PhotoName, higher: PhotoName, same: bool) -> Answer:
        with_focus = len(self.axis.evidence.answers) < MOST_FOCUSED
        low, high = self._example(lower, with_focus), self._example(higher, with_focus)
        if low.key == high.key:
            raise RankvizError("Those are the same photo. Compare two different ones.")
        foreseen = None if same else bool(self.axis(low.vector) < self.axis(high.vector))
        return Answer(low, high, same, foreseen)

    def same(self, first: PhotoName, second: PhotoName) -> Axis:
        """Learns that two photos, given by path, are about equal."""
        return self.answer(first, second, same=True)

    def place(self, photo: PhotoName, percentile: float) -> Axis:
        """Learns where in this album a photo belongs.

        Args:
            photo: Its path.
            percentile: From 0 to 100.

        >>> album.refine("quality").place("chelsea-01.jpg", 90)
        """
        return self._refit(self.axis.evidence.with_placement(self.as_placement(photo, percentile)))

    def as_placement(self, photo: PhotoName, percentile: float) -> Placement:
        if not 0 <= percentile <= 100:
            raise RankvizError("A percentile lies between 0 and 100.")
        example = self._example(photo, with_focus=False)
        ranking, neighbours = self._whole_album(), []
        if self._among:  # the estimator knows only places in the whole album
            below = np.searchsorted(ranking.scores, self._among.at(percentile).score)
            percentile = ranking[min(int(below), len(ranking) - 1)].percentile
        for place in (percentile - _NEIGHBOUR_GAP, percentile + _NEIGHBOUR_GAP):
            other = ranking.at(place)
            apart = 0 <= place <= 100 and other.id != example.id
            neighbour = self._gatherer.example(other.id, self.axis.view, other.face, with_focus=False)
            neighbours.append(neighbour if apart else None)
        return Placement(example, percentile, self._fitter.album_key, *neighbours)

    def look_at(self, ranking: Ranking, among: Ranking | None) -> None:
        """Asks about the photos of `ranking` from now on. `among` gives `place` its percentiles."""
        # An answer can call for sharpness, which empties the ranking until some photos are measured.
        if len(ranking) > 1 or self._gatherer.source.is_complete(*self.axis.need):
            self._ranking, self._among = ranking, among

    def go_on_from(self, axis: Axis) -> Axis:
        """For an axis that was changed elsewhere. Photos that were offered stay so."""
        self._history.append(axis)
        return axis

    def undo(self) -> Axis:
        """Takes back the last answer."""
        if len(self._history) > 1:
            self._history.pop()
        return self.axis

    def _whole_album(self) -> Ranking:
        return Ranking.of(self._gatherer.source.snapshot, AxisScorer(self.axis))

    def _example(self, photo: PhotoName, with_focus: bool) -> Example:
        """The face that the ranking shows for this photo."""
        example = self._gatherer.example(photo, self.axis.view, with_focus=with_focus)
        if example.face is None or (position := self._ranking.position_of(example.id)) is None:
            return example
        return self._gatherer.example(example.id, "faces", self._ranking[position].face)

    def _refit(self, evidence: Evidence) -> Axis:
        if evidence.blocks - self.axis.evidence.blocks:
            self._gatherer.source.index(evidence.view, Progress(), evidence.blocks)
        return self.go_on_from(self._fitter.fit(evidence, like=self.axis))
