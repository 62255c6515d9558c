"""What an order is called follows from what shapes it, and not from what was given first."""

from dataclasses import dataclass

import numpy as np

from rankviz.axes.estimator import Observations
from rankviz.axes.evidence import UNNAMED, Ends, Evidence, Source
from rankviz.axes.population import Population
from rankviz.axes.prior import build_prior

# Correlations between scores over the album.
_ALIKE = 0.5  # from here on, two orders are about the same thing
_HEEDED = 0.2


@dataclass(frozen=True)
class Balance:
    """Which named evidence an order follows. With no leader, it follows photos and answers."""

    leader: Source | None = None
    outweighed: tuple[Source, ...] = ()

    def remark(self, evidence: Evidence) -> str:
        if not self.outweighed:
            return ""
        leader = evidence.describe(self.leader) if self.leader else "your photos and answers"
        return (
            f"This order follows {leader} more than {' or '.join(map(evidence.describe, self.outweighed))}."
        )


def weigh(
    evidence: Evidence, observed: Observations, direction: np.ndarray, population: Population
) -> tuple[Ends, Balance]:
    """The end names that are true of `direction`, which was fitted to `evidence`."""
    if not (ends := evidence.named_ends):
        return UNNAMED, Balance()

    def alone(source: Source) -> np.ndarray:
        if source == "words":
            return build_prior(
                observed.measured, observed.prompts or (), observed.vocabulary, population
            ).mean
        part = observed.labels.direction if source == "labels" and observed.labels else observed.start
        assert part is not None
        return population.rotate(part)

    def correlation(first: np.ndarray, second: np.ndarray) -> float:
        return float(population.standardise(first) @ (population.variances * population.standardise(second)))

    directions = {source: alone(source) for source in ends}
    agreement = {source: correlation(directions[source], population.rotate(direction)) for source in ends}
    leader = max(agreement, key=agreement.__getitem__)
    if agreement[leader] < _HEEDED:
        return ends[leader] if agreement[leader] > 0 else UNNAMED, Balance(None, tuple(ends))
    rivals = tuple(source for source in ends if correlation(directions[source], directions[leader]) < _ALIKE)
    allies = (ends[source] for source in ends if source not in rivals and ends[source] != UNNAMED)
    mixed = [next(allies, UNNAMED), *(ends[source] for source in rivals if agreement[source] >= _ALIKE)]
    low, high = (" + ".join(names) for names in zip(*mixed, strict=True))
    return (low, high), Balance(leader, rivals)
