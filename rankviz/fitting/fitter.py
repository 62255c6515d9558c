"""Evidence → an axis, in the light of what an album's photos look like."""

import os
import threading

import numpy as np
import xxhash

from rankviz.axes import estimator
from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, View, stacked
from rankviz.axes.naming import weigh
from rankviz.axes.population import MOST_ROWS, Population
from rankviz.axes.prompts import name_axis
from rankviz.fitting.words import Words
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.source import Source

_one_at_a_time = threading.Lock()  # BLAS uses every core, and crawls when several visitors compete


class Fitter:
    def __init__(self, source: Source, words: Words) -> None:
        self._source, self.words = source, words
        self.album_key = xxhash.xxh3_64_hexdigest(os.fsencode(source.folder))  # it names no path
        self.populations: dict[str, tuple[Vectors, Population]] = {}
        self._last: tuple[Evidence, Population, estimator.Posterior] | None = None

    def posterior(self, evidence: Evidence) -> estimator.Posterior:
        evidence.check()
        vocabulary = self.words.vocabulary  # slow the first time, so not under the lock
        with _one_at_a_time:
            population, last = self._population(evidence.view, len(evidence.vectors[0])), self._last
            if not last or last[0] is not evidence or last[1] is not population:
                observations = evidence.observations(vocabulary, self.album_key)
                self._last = last = evidence, population, estimator.fit(observations, population)
        return last[2]

    def fit(self, evidence: Evidence, like: Axis | None = None) -> Axis:
        """The axis that the evidence points to. It has the name of `like` as far as that is still true."""
        fitted, encoder = self.posterior(evidence), self._source.encoder
        ends, balance = weigh(evidence, fitted.direction, self.words.vocabulary, fitted.population)
        axis = Axis(
            encoder.name, fitted.direction, evidence, "", *ends, balance=balance, signature=encoder.signature
        )
        return axis.succeeding(like) if like else axis

    def suggest_names(self, evidence: Evidence, count: int = 3) -> list[tuple[str, str]]:
        """Pairs of words that the two ends' photos differ by, the low end's first."""
        low, high, vocabulary = stacked(evidence.low), stacked(evidence.high), self.words.vocabulary
        if low is None or high is None or vocabulary is None:
            return []
        return name_axis(low, high, vocabulary, self._population(evidence.view, low.shape[1]), count)

    def _population(self, view: View, dimension: int) -> Population:
        vectors = self._source.snapshot.vectors(view)
        if not len(vectors):
            return Population.of(np.empty((0, dimension), np.float32))
        vectors.check_width(dimension)
        last = self.populations.get(view)
        # While indexing runs, a slightly old summary of the album serves as well.
        if last and (
            last[0] is vectors or (len(vectors) <= 1.25 * len(last[0]) and self._source.missing(view))
        ):
            return last[1]
        by_path = np.argsort(vectors.owners, kind="stable")  # the same sample, however indexing went
        sample = np.linspace(0, len(vectors) - 1, min(len(vectors), MOST_ROWS)).astype(int)
        self.populations[view] = vectors, Population.of(vectors.matrix[by_path[sample]])
        return self.populations[view][1]
