"""Whether photos and answers are better explained by one plain measure than by anything else.

Giving the measures a share of the Gaussian prior instead would pull every axis toward them.
"""

import numpy as np

from rankviz.axes.features import MEASURES, WIDE, along
from rankviz.axes.population import Population
from rankviz.axes.prior import Hint

MEASURE_TRUST = 0.95
ODDS = 0.005  # that an axis is a given measure, one given way round
ODDS_BESIDE_WORDS = 0.0001  # words or a start have already said what it is about
END_DEPTH = 0.06  # the share of the album that an example typically lies from its end
ANSWER_BLUR = 0.08  # photos this share of the album apart are still confused
SLIPS = 0.05


def suspected_measure(
    low: np.ndarray,
    high: np.ndarray,
    lower: np.ndarray,
    higher: np.ndarray,
    odds: float,
    population: Population,
) -> list[Hint]:
    """From (n, d) photos at the two ends, and the two photos of each answer."""
    if len(population.mean) != WIDE or not len(population.sample):
        return []
    log_odds = {}
    for measure, column in MEASURES.items():
        album = np.sort(population.sample[:, column])
        lows, highs, lowers, highers = (
            _places(photos.reshape(-1, WIDE)[:, column], album) for photos in (low, high, lower, higher)
        )
        for sign in (1, -1) if album[0] < album[-1] else ():
            depths = np.r_[lows, 1 - highs] if sign > 0 else np.r_[1 - lows, highs]
            ratios = np.r_[
                np.exp(-depths / END_DEPTH) / END_DEPTH,
                1 + np.tanh(sign * (highers - lowers) / (2 * ANSWER_BLUR)),
            ]
            log_odds[measure, sign] = np.log(odds) + np.log(SLIPS + (1 - SLIPS) * ratios).sum()
    if not log_odds:
        return []
    measure, sign = max(log_odds, key=log_odds.__getitem__)
    chance = float(np.exp(-np.logaddexp(0, -log_odds[measure, sign])))
    return [Hint(sign * along(measure), MEASURE_TRUST * chance)] if chance > 0.3 else []


def _places(values: np.ndarray, album: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    return (np.searchsorted(album, values) + np.searchsorted(album, values, "right")) / (2 * len(album))
