"""Several axes, with weights, as one order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rankviz.axes.axis import Axis
from rankviz.axes.evidence import Evidence, Part, View
from rankviz.ranking.scorers import AxisScorer, Scorer, Scores, Standing, one_a_photo
from rankviz.ranking.snapshot import Snapshot

_FURTHEST = 3  # standard deviations; no part outvotes the others by one freak score


def scorer_of(axis: Axis) -> Scorer:
    return BlendScorer(axis) if axis.parts else AxisScorer(axis)


@dataclass(frozen=True)
class BlendScorer(AxisScorer):
    """The weighted mean of each part's standard scores. Without a face, a photo is average on faces."""

    @property
    def views(self) -> Sequence[View]:
        return [view for view, _ in self.axis.needs]

    def score(self, snapshot: Snapshot) -> Scores:
        axis = self.axis
        standings = [self._standing(part, snapshot) for part in axis.parts]
        total = sum(one.weight * np.nan_to_num(one.scores.clip(-_FURTHEST, _FURTHEST)) for one in standings)
        total /= sum(one.weight for one in standings)
        # A photo waits until every part can score it.
        ready = np.logical_and.reduce(
            [snapshot.features(view).photos_having(axis.blocks) for view in self.views]
        )
        shown = snapshot.vectors(axis.view).only(ready)
        values = np.asarray(total, np.float32)[shown.owners]
        return replace(one_a_photo(snapshot.catalog, shown, values, axis.evidence), standings=standings)

    def _standing(self, part: Part, snapshot: Snapshot) -> Standing:
        evidence = Evidence(view=part.view, face=part.face, chosen_faces=self.axis.evidence.chosen_faces)
        scored = AxisScorer(Axis(self.axis.encoder, part.vector, evidence, head=part.head)).score(snapshot)
        scores, values = np.full(len(snapshot.catalog.paths), np.nan, np.float32), scored.values
        if len(values):
            scores[scored.photos] = np.sign(part.weight) * (values - values.mean()) / max(values.std(), 1e-9)
        return Standing(part.title, abs(part.weight), scores)
