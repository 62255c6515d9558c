"""Evidence → an axis, in the light of what an album's photos look like."""

import os
import threading

import numpy as np
import xxhash

from rankviz.axes import estimator
from rankviz.axes.axis import Axis, blended
from rankviz.axes.estimator import Observations
from rankviz.axes.evidence import Ends, Evidence, View, swapped_ends
from rankviz.axes.features import MEASURES, NO_BLOCKS, Blocks, embedding_of, with_blocks
from rankviz.axes.labels import srcc
from rankviz.axes.naming import weigh
from rankviz.axes.population import MOST_ROWS, Population
from rankviz.axes.presets import PRESETS
from rankviz.axes.prompts import name_axis
from rankviz.fitting.words import Words
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.source import Source

_FOLLOWS = 0.85  # an SRCC
_one_at_a_time = threading.Lock()  # BLAS uses every core, and crawls when several visitors compete


class Fitter:
    def __init__(self, source: Source, words: Words) -> None:
        self._source, self.words = source, words
        self.album_key = xxhash.xxh3_64_hexdigest(os.fsencode(source.folder))  # it names no path
        self._populations: dict[tuple[View, Blocks], tuple[Vectors, Population]] = {}
        self._last: tuple[Evidence, Observations, estimator.Posterior] | None = None

    def blocks_for(self, evidence: Evidence) -> Blocks:
        """Those that it asks for, and those that the whole album has anyway."""
        features = self._source.snapshot.features(evidence.view)
        return evidence.blocks | features.complete if features.is_wide else NO_BLOCKS

    def posterior(self, evidence: Evidence, blocks: Blocks) -> tuple[Observations, estimator.Posterior]:
        evidence.check()
        vocabulary = self.words.vocabulary  # slow the first time, so not under the lock
        with _one_at_a_time:
            dimension = len(with_blocks(evidence.vectors[0], blocks))
            population, last = self._population(evidence.view, blocks, dimension), self._last
            if not last or last[0] is not evidence or last[2].population is not population:
                observed = evidence.observations(vocabulary, self.album_key, blocks, population.mean)
                self._last = last = evidence, observed, estimator.fit(observed, population)
        return last[1:]

    def fit(self, evidence: Evidence, like: Axis | None = None) -> Axis:
        """The axis that the evidence points to. It has the name of `like` as far as that is still true."""
        blocks, encoder = self.blocks_for(evidence), self._source.encoder
        if evidence.parts:
            evidence.check()
            last = Axis(encoder.name, evidence.parts[-1].vector, signature=encoder.signature)
            axis = blended(self.fit(own) if (own := evidence.unblended).gives_order else last, evidence)
            return axis.succeeding(like) if like else axis
        observed, fitted = self.posterior(evidence, blocks)
        ends, balance = weigh(evidence, observed, fitted.direction, fitted.population)
        direction = with_blocks(fitted.direction, blocks)  # rounding must not make it need another
        axis = Axis(
            encoder.name, direction, evidence, "", *ends, balance=balance, signature=encoder.signature
        )
        return axis.succeeding(like) if like else axis

    def suggest_names(self, evidence: Evidence, count: int = 3) -> list[tuple[str, str]]:
        """Pairs of words that the two ends' photos differ by, the low end's first."""
        if not (evidence.low and evidence.high) or (vocabulary := self.words.vocabulary) is None:
            return []
        low, high = (
            np.stack([embedding_of(one.vector) for one in end]) for end in (evidence.low, evidence.high)
        )
        population = self._population(evidence.view, NO_BLOCKS, low.shape[1])
        names = [*self._measure_followed(evidence), *name_axis(low, high, vocabulary, population, count)]
        return list(dict.fromkeys(names))[:count]

    def _measure_followed(self, evidence: Evidence) -> list[Ends]:
        """The ends of the measure that the fitted order all but equals, if there is one."""
        if not (blocks := self.blocks_for(evidence)):
            return []
        fitted = self.posterior(evidence.unblended, blocks)[1]
        sample = fitted.population.sample
        return [
            PRESETS[name].ends if agreement > 0 else swapped_ends(PRESETS[name].ends)
            for name, column in MEASURES.items()
            if abs(agreement := srcc(sample @ fitted.direction, sample[:, column])) > _FOLLOWS
        ]

    def _population(self, view: View, blocks: Blocks, dimension: int) -> Population:
        features = self._source.snapshot.features(view)
        vectors = features.having(blocks)
        if not len(vectors):
            return Population.of(np.empty((0, dimension), np.float32))
        if not blocks:
            vectors.check_width(dimension)
        last = self._populations.get((view, blocks))
        # While indexing runs, a slightly old summary of the album serves as well.
        if last and (
            last[0] is vectors or (len(vectors) <= 1.25 * len(last[0]) and self._source.missing(view, blocks))
        ):
            return last[1]
        by_path = np.argsort(vectors.owners, kind="stable")  # the same sample, however indexing went
        sample = np.linspace(0, len(vectors) - 1, min(len(vectors), MOST_ROWS)).astype(int)
        population = Population.of(features.rows(by_path[sample], blocks, vectors))
        self._populations[view, blocks] = vectors, population
        return population
