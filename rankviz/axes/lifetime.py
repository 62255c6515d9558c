"""One person's faces and dates → which dates to believe, when they were born, and when the rest were taken.

Times are in years. docs/methods.md explains the model.
"""

from dataclasses import dataclass

import numpy as np

from rankviz.axes.age_scale import AGES, OLDEST, AgeScale, quantiles

DAY, _MONTH = 1 / 365.2425, 1 / 12
# Half of the variance is taken to be how old a person always looks, which more photos do not undo.
SHARED = 0.5**0.5
_LEADS = SHARED * np.linspace(-3, 3, 13)[:, None]
_LEAD_ODDS = -0.5 * (_LEADS / SHARED) ** 2
_SCANNED, _WRONG_CLOCK = 0.1, 0.01  # the chances of a date that is far too late, and far too early
_BEFORE_BIRTH = 2  # years by which a first guess at the birth may be too late
_MOST_VOTES = 12  # months are not independent, so more of them count as this many
_DRAWS = 32


@dataclass(frozen=True, eq=False)
class Lifetime:
    believed: np.ndarray  # which photos' dates
    ages: np.ndarray  # (3, n): low, estimate, high
    times: np.ndarray  # likewise; all three are the date where it is believed


def lifetime(scale: AgeScale, scores: np.ndarray, dates: np.ndarray, now: float) -> Lifetime | None:
    """`dates` are NaN where unknown. None if no date can be believed."""
    if not (believed := _believed(scale, scores, dates)).any():
        return None
    first = dates[believed].min()
    births = np.arange(first - _MONTH / 4, min(dates[believed].max() - OLDEST, first - 1), -_MONTH / 2)[::-1]
    odds = _odds(scale, scores[believed], dates[believed], births, doubt=False)
    chances = np.exp(odds - odds.max()) / np.sqrt(first - births)
    early, born, late = quantiles(births, chances.sum(axis=0))

    drawn = np.searchsorted(np.cumsum(chances) / chances.sum(), (np.arange(_DRAWS) + 0.5) / _DRAWS)
    leads, birth = _LEADS[drawn // len(births)], births[drawn % len(births), None]
    weights = scale.likelihood(scale.steps[:, None, None], AGES, leads, SHARED)
    weights *= np.where(birth + AGES <= now, 1, 1e-12)
    ages = scale.read(scores, AGES, weights.sum(axis=1))
    rising = np.argsort(moments := (birth + AGES).ravel())
    times = scale.read(scores, moments[rising], weights.reshape(len(weights), -1)[:, rising])

    times[:, believed] = dates[believed]
    ages[:, believed] = dates[believed] - np.array([[late], [born], [early]])
    ages[1] = np.maximum(times[1] - born, 0)  # so that ages and years tell of one order
    ages[0], ages[2] = ages.min(axis=0), ages.max(axis=0)
    return Lifetime(believed, ages, times)


def _believed(scale: AgeScale, scores: np.ndarray, dates: np.ndarray) -> np.ndarray:
    believed = np.isfinite(dates)
    for span in (DAY, _MONTH):  # a shoebox is scanned in a day, or over a few weeks
        if believed.any():
            believed[believed] = ~_among_many_ages(scale, scores[believed], dates[believed], span)
    if not believed.any():
        return believed
    scores, dates = scores[believed], dates[believed]
    births = np.arange(dates.min() - OLDEST, dates.max(), 3 * _MONTH)
    odds = _odds(scale, scores, dates, births, doubt=True)
    lead, birth = np.unravel_index(odds.argmax(), odds.shape)
    day, sizes, (looks,) = _grouped(scores, dates, DAY, [0.5])
    ages = dates - births[birth]
    strayed = (looks[day] - scale.usual(ages)) / scale.spread - _LEADS[lead]
    limit = 3 + 1.5 / sizes[day]  # a date stands unless the day's faces flatly contradict it
    believed[believed] = (abs(strayed) < limit) & (ages > -_BEFORE_BIRTH) & (ages < OLDEST)
    return believed


def _among_many_ages(scale: AgeScale, scores: np.ndarray, dates: np.ndarray, span: float) -> np.ndarray:
    """By quartiles, which a few misread faces do not move."""
    group, sizes, (low, high) = _grouped(scores, dates, span, [0.25, 0.75])
    limit = (1.5 + 3 / np.sqrt(sizes)) * scale.spread
    return np.asarray(((sizes > 2) & (high - low > limit))[group])


def _odds(
    scale: AgeScale, scores: np.ndarray, dates: np.ndarray, births: np.ndarray, doubt: bool
) -> np.ndarray:
    """(leads, births) log odds. Each month has one vote, so that a long day cannot outvote the years."""
    month, sizes, (looks,) = _grouped(scores, dates, _MONTH, [0.5])
    odds, any_face = np.zeros((len(_LEADS), len(births))), 1 / np.ptp(scale.scores)
    for look, date in zip(looks, np.bincount(month, dates) / sizes, strict=True):
        ages = date - births
        likely = scale.likelihood(look, ages, _LEADS, SHARED)
        if doubt:
            likely *= (ages > -_BEFORE_BIRTH) & (ages < OLDEST)
            likely += any_face * np.where((ages > 0) & (look < scale.usual(ages)), _SCANNED, _WRONG_CLOCK)
        odds += np.log(likely)
    return np.asarray(odds * min(1, _MOST_VOTES / len(sizes)) + _LEAD_ODDS)


def _grouped(
    scores: np.ndarray, dates: np.ndarray, span: float, shares: list[float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each photo's group by date, the groups' sizes, and their scores at each share."""
    _, group, sizes = np.unique((dates - 1970) // span, return_inverse=True, return_counts=True)
    places = np.cumsum(sizes) - sizes + np.outer(shares, sizes - 1)
    return group, sizes, np.interp(places, np.arange(len(scores)), scores[np.lexsort((scores, group))])
