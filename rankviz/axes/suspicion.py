"""Whether photos and answers are better explained by one plain measure than by anything else.

Giving the measures a share of the Gaussian prior instead would pull every axis toward them.
"""

import numpy as np

from rankviz.axes.features import MEASURE_SPREAD, MEASURES, WIDE, along, embedding_of
from rankviz.axes.population import Population
from rankviz.axes.prior import Hint

MEASURE_TRUST = 0.95
ODDS = 0.005  # that an axis is a given measure, one given way round
ODDS_BESIDE_WORDS = 0.0001  # words or a start have already said what it is about
END_DEPTH = 0.06  # the share of the album that an example typically lies from its end
ANSWER_BLUR = 0.08  # photos this share of the album apart are still confused
SLIPS = 0.05
_LEAST_CHANCE = 0.3

# Focus has a scale that needs no album, in standard deviations of ordinary photos.
_BLURRED_BELOW = -2
_FAINT_BELOW, _SAME_CONTRAST = -1.5, 0.5
_PLAIN_GAP, _PLAIN_GAP_IN_ONE_SCENE, _GAP_OF_AN_ANSWER = 2.5, 0.8, 0.4
_SAME_SCENE = 0.9  # a cosine
_PLAIN_RATIO = 1000  # what ends that plainly differ in focus multiply its odds by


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
    log_odds, by_focus = {}, {}
    for measure, column in MEASURES.items():
        album = np.sort(population.sample[:, column])
        lows, highs, lowers, highers = (
            _places(photos.reshape(-1, WIDE)[:, column], album) for photos in (low, high, lower, higher)
        )
        for sign in (1, -1) if album[0] < album[-1] else ():
            depths = np.r_[lows, 1 - highs] if sign > 0 else np.r_[1 - lows, highs]
            of_ends = _log_ratio(np.exp(-depths / END_DEPTH) / END_DEPTH)
            of_answers = _log_ratio(1 + np.tanh(sign * (highers - lowers) / (2 * ANSWER_BLUR)))
            log_odds[measure, sign] = np.log(odds) + of_ends + of_answers
            # Any photo in focus can stand for "sharp", unless nearly all are soft, as small crops are.
            if measure == "sharpness" and np.quantile(album, 0.8) > _BLURRED_BELOW * MEASURE_SPREAD:
                by_focus[measure, sign] = np.log(odds) + _of_plain_ends(low, high, sign) + of_answers
    for candidates in filter(None, (log_odds, by_focus)):
        measure, sign = max(candidates, key=candidates.__getitem__)
        if (chance := _chance(candidates[measure, sign])) > _LEAST_CHANCE:
            return [Hint(sign * along(measure), MEASURE_TRUST * chance)]
    return []


def focus_is_suspect(
    low: np.ndarray, high: np.ndarray, lower: np.ndarray, higher: np.ndarray, odds: float
) -> bool:
    """Whether these photos alone make it worth measuring the whole album's sharpness."""
    gaps = np.nan_to_num(_focus(higher) - _focus(lower))
    log_ratio = max(
        _of_plain_ends(low, high, sign) + _log_ratio(1 + np.tanh(sign * gaps / _GAP_OF_AN_ANSWER))
        for sign in (1, -1)
    )
    return _chance(np.log(odds) + log_ratio) > _LEAST_CHANCE


def _of_plain_ends(low: np.ndarray, high: np.ndarray, sign: int) -> float:
    """A log ratio: 0 unless most photos at one end are plainly less in focus than one at the other."""
    soft, sharp = (end.reshape(-1, WIDE) for end in (low, high)[::sign])
    soft, sharp = soft[~np.isnan(_focus(soft))], sharp[~np.isnan(_focus(sharp))]
    softs, sharps = _focus(soft)[:, None], _focus(sharp)
    # A dark or blank photo has faint edges, however well it is focused.
    contrast, other = (end[:, MEASURES["contrast"]] / MEASURE_SPREAD for end in (soft[:, :, None], sharp))
    is_blurred = (softs < _BLURRED_BELOW) & (contrast > _FAINT_BELOW)
    plain = np.where(
        embedding_of(soft) @ embedding_of(sharp).T >= _SAME_SCENE,
        (sharps - softs >= _PLAIN_GAP_IN_ONE_SCENE) & (other - contrast < _SAME_CONTRAST),
        (sharps - softs >= _PLAIN_GAP) & is_blurred & (sharps > _BLURRED_BELOW),
    )
    return np.log(_PLAIN_RATIO) if plain.size and plain.any(axis=1).mean() > 0.5 else 0


def _focus(photos: np.ndarray) -> np.ndarray:
    """NaN where it was not measured."""
    values = photos.reshape(-1, WIDE)[:, MEASURES["sharpness"]]
    return np.where(values == 0, np.nan, values / MEASURE_SPREAD)


def _log_ratio(ratios: np.ndarray) -> float:
    return float(np.log(SLIPS + (1 - SLIPS) * ratios).sum())


def _chance(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def _places(values: np.ndarray, album: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    return (np.searchsorted(album, values) + np.searchsorted(album, values, "right")) / (2 * len(album))
