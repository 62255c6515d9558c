"""One Bayesian model for every kind of evidence about an axis.

Prompts, a starting axis and large label sets make the prior. Extreme photos, placed photos, a few labels
and answers are observations of single photos' standings, or of the gap between two.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankviz.axes.labels import LabelSummary
from rankviz.axes.population import Population
from rankviz.axes.posterior import Posterior
from rankviz.axes.prior import Hint, build_prior
from rankviz.axes.propagation import propagate
from rankviz.axes.suspicion import ODDS, ODDS_BESIDE_WORDS, suspected_measure
from rankviz.errors import RankvizError

# Standings are in standard deviations of the album, and noise is a variance.
EXTREME_STANDING = 1.8
EXTREME_NOISE = 0.02
PLACE_NOISE = 0.02
LABEL_NOISE = 0.1
SAME_NOISE = 0.05
MOST_ROWS_AN_END = 64
PINNING_ROUNDS = 6
PINNING_SLACK = 0.003


@dataclass(frozen=True)
class Observations:
    """All the evidence about one axis. None or an empty array means that a kind is absent."""

    low: np.ndarray | None = None  # (a, d) photos from the low end
    high: np.ndarray | None = None  # (b, d) photos from the high end
    prompts: Sequence[np.ndarray] | None = None  # results of prompt_direction
    measured: Sequence[Hint] = ()  # the measures that words asked for
    labels: LabelSummary | None = None
    start: np.ndarray | None = None  # (d,) a preset's or a fitted model's direction
    start_trust: float = 0.7  # its expected SRCC
    lower: np.ndarray | None = None  # (m, d) the photo of each answer that was judged lower
    higher: np.ndarray | None = None  # (m, d) the other one
    same: np.ndarray | None = None  # (m,) true where the two were judged equal
    placed: np.ndarray | None = None  # (p, d) photos that were dragged
    places: np.ndarray | None = None  # (p,) where to, from 0 (lowest) to 1
    vocabulary: np.ndarray | None = None  # result of vocabulary_directions


@dataclass(frozen=True)
class _Row:
    """One observed quantity: a weighted sum of photos' standings, measured as `value` or judged positive."""

    photos: np.ndarray  # (k, d)
    coefficients: np.ndarray  # (k,)
    value: float | None = None
    noise: float = 0.0


def fit(observations: Observations, population: Population) -> Posterior:
    """Find the axis that the evidence supports, for the album that `population` describes."""
    rows = _photo_rows(observations, population) + _answer_rows(observations)
    prompts = list(observations.prompts or ())
    hints = _hints(observations)
    if not (rows or prompts or hints):
        raise RankvizError("There is nothing to build an axis from. Add photos, prompts or labels.")
    labels = observations.labels
    lone_hint = hints[0].direction if len(hints) == 1 and not (rows or prompts) else None
    if labels is not None and len(labels.rows):
        rows = _label_rows(labels, population) + rows
        hints = hints[:-1]  # the rows replace the labels' direction
    rows.sort(key=lambda row: row.value is None)

    hints += _suspicions(observations, ODDS_BESIDE_WORDS if prompts or hints else ODDS, population)
    prior = build_prior(hints, prompts, observations.vocabulary, population)
    design, roles, totals = _tabulate(rows, population)
    cross = prior.times_covariance(design)
    incidence = np.array(list(roles.values())).reshape(len(roles), len(rows))
    covariance = design.astype(np.float64) @ cross.T + prior.residual * (incidence.T @ incidence)
    # The album's mean is the zero of all standings, and a small album gives it only roughly.
    covariance += np.outer(totals, totals) / (len(population.sample) + 0.01)
    measured = np.array([(row.value, row.noise) for row in rows if row.value is not None]).reshape(-1, 2)
    update = propagate(design @ prior.mean, covariance, measured[:, 0], measured[:, 1])
    weights = (prior.mean + update.pull @ cross).astype(np.float32)

    if lone_hint is not None:
        return Posterior(lone_hint, population, prior, weights, cross, update, roles)
    if population.spread(weights) < 1e-4:
        raise RankvizError(
            "The evidence gives no direction: its two ends cancel out. "
            "Add a photo, a prompt or an answer that tells them apart."
        )
    placed, places = _rows_of(observations.placed), _rows_of(observations.places)
    if 0 < len(placed) < len(rows) + len(prompts) + len(hints) and len(population.sample):
        photos = population.coordinates(placed)
        weights = _pin(weights, photos, places, prior.times_covariance(photos), population)
    direction = population.basis @ weights
    return Posterior(direction / np.linalg.norm(direction), population, prior, weights, cross, update, roles)


def _rows_of(array: np.ndarray | None) -> np.ndarray:
    return np.asarray(() if array is None else array, np.float32)


def _hints(observations: Observations) -> list[Hint]:
    hints = list(observations.measured)
    if len(start := _rows_of(observations.start)):
        length = float(np.linalg.norm(start))
        if length < 1e-9:
            raise RankvizError("The starting axis is all zeros. Start from another axis.")
        hints.append(Hint(start if abs(length - 1) < 1e-5 else start / length, observations.start_trust))
    if (labels := observations.labels) is not None:
        hints.append(Hint(_rows_of(labels.direction), labels.held_out_srcc or 0.0))
    return hints


def _suspicions(observations: Observations, odds: float, population: Population) -> list[Hint]:
    low, high, lower, higher, same = map(
        _rows_of,
        (observations.low, observations.high, observations.lower, observations.higher, observations.same),
    )
    ordered = same == 0 if len(same) else slice(None)
    return suspected_measure(low, high, lower[ordered], higher[ordered], odds, population)


def _photo_rows(observations: Observations, population: Population) -> list[_Row]:
    rows = []
    for end, sign in ((_rows_of(observations.low), -1), (_rows_of(observations.high), 1)):
        # A whole folder at one end is averaged in groups, which bounds the size of the linear system.
        for group in np.array_split(end, min(len(end), MOST_ROWS_AN_END)) if len(end) else ():
            share = 1 / len(group)
            rows.append(_Row(group, np.full(len(group), share), sign * EXTREME_STANDING, EXTREME_NOISE))
    for photo, place in zip(_rows_of(observations.placed), _rows_of(observations.places), strict=True):
        from statistics import NormalDist

        standing = NormalDist().inv_cdf(float(np.clip(place, 0.01, 0.99)))
        rows.append(_Row(photo[None], np.ones(1), standing, PLACE_NOISE))
    return rows


def _label_rows(labels: LabelSummary, population: Population) -> list[_Row]:
    """Labels order their photos but do not say where in the album they lie, so their mean is left out."""
    photos, scores = _rows_of(labels.rows) + population.mean, _rows_of(labels.scores)
    contrasts = np.eye(len(photos)) - 1 / len(photos)
    return [
        _Row(photos, row, float(score), LABEL_NOISE) for row, score in zip(contrasts, scores, strict=True)
    ]


def _answer_rows(observations: Observations) -> list[_Row]:
    lower, higher, same = map(_rows_of, (observations.lower, observations.higher, observations.same))
    gap = np.array([-1.0, 1.0])
    return [
        _Row(np.stack([first, second]), gap, 0.0 if equal else None, SAME_NOISE)
        for first, second, equal in zip(lower, higher, same if len(same) else [0] * len(lower), strict=True)
    ]


def _tabulate(
    rows: Sequence[_Row], population: Population
) -> tuple[np.ndarray, dict[bytes, np.ndarray], np.ndarray]:
    """Return the design (N, d), each photo's coefficients (N,), and each row's sum of coefficients (N,).

    A photo keeps one residual however often it appears, so asking about it again teaches less.
    """
    sums = np.zeros((len(rows), len(population.mean)))
    roles: dict[bytes, np.ndarray] = defaultdict(lambda: np.zeros(len(rows)))
    for index, row in enumerate(rows):
        sums[index] = row.coefficients @ (row.photos - population.mean)
        for photo, coefficient in zip(row.photos, row.coefficients, strict=True):
            roles[photo.tobytes()][index] += coefficient
    totals = np.array([row.coefficients.sum() for row in rows])
    return population.rotate(sums / population.scale), dict(roles), totals


def _pin(
    weights: np.ndarray, photos: np.ndarray, places: np.ndarray, cross: np.ndarray, population: Population
) -> np.ndarray:
    """Make the smallest change to w, as the prior measures it, that puts (p, d) photos at their places.

    The posterior mean blames part of a misplacement on the photo's residual, which no ranking shows.
    """
    gram = photos.astype(np.float64) @ cross.T
    gram += (PINNING_SLACK * gram.diagonal().mean() + 1e-12) * np.eye(len(photos))
    correction = np.linalg.solve(gram, cross)
    album = (population.sample - population.mean) / population.scale
    pinned = weights
    for _ in range(PINNING_ROUNDS):  # the scores at those places move with w
        targets = np.quantile(album @ (population.basis @ pinned), np.clip(places, 0, 1))
        pinned = (weights + (targets - photos @ weights) @ correction).astype(np.float32)
    return pinned if population.spread(pinned) > 1e-4 else weights
