"""What a score on the age preset says about an age in years. `scripts/fit_ages.py` measures it."""

import functools
from dataclasses import dataclass
from importlib.resources import files

import msgspec
import numpy as np

OLDEST = 105
SHARES = (0.1, 0.5, 0.9)  # a range's low end, the estimate and the high end: it holds four ages in five
_TAIL, _PEAK = 5, 0.3796  # Student's t, since now and then a face is read far off; and its density at 0
# Before a face is seen each of these is as likely, since a year matters more to a child.
AGES = np.linspace(0, OLDEST**0.5, 161)[1:] ** 2


@dataclass(frozen=True)
class AgeScale:
    """The usual score at each age, and how far faces stray from it."""

    ages: list[float]
    scores: list[float]
    spread: float

    def usual(self, ages: np.ndarray) -> np.ndarray:
        return np.asarray(np.interp(ages, self.ages, self.scores))

    def likelihood(
        self, scores: np.ndarray, ages: np.ndarray, lead: np.ndarray | float = 0, share: float = 1
    ) -> np.ndarray:
        """For somebody who looks `lead` spreads older than they are, and strays by `share` of a spread."""
        strayed = ((scores - self.usual(ages)) / self.spread - lead) / share
        return np.asarray(_PEAK / (share * self.spread) / (1 + strayed**2 / _TAIL) ** ((_TAIL + 1) / 2))

    @functools.cached_property
    def steps(self) -> np.ndarray:
        """The scores at which estimates are worked out. Any other lies between two, or counts as an end."""
        return np.linspace(self.scores[0] - self.spread, self.scores[-1], 80)

    def read(self, scores: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(3, n) at `SHARES`, where each step's row of `weights` says how likely each of `values` is."""
        table = np.maximum.accumulate([quantiles(values, row) for row in weights])
        return np.array([np.interp(scores, self.steps, column) for column in table.T])

    def years(self, scores: np.ndarray) -> np.ndarray:
        """(3, n) at `SHARES`, from each face alone."""
        return self.read(scores, AGES, self.likelihood(self.steps[:, None], AGES))


def quantiles(rising: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray(np.interp(SHARES, (np.cumsum(weights) - weights / 2) / weights.sum(), rising))


@functools.cache
def age_scale() -> AgeScale:
    return msgspec.json.decode(files("rankviz.axes").joinpath("age_scale.json").read_bytes(), type=AgeScale)
