"""Expectation propagation for a Gaussian prior under measurements and yes-or-no comparisons."""

import math
from dataclasses import dataclass

import numpy as np

ANSWER_NOISE = 0.03  # variance of the judgement, on top of what the two photos' own residuals add
LAPSE_RATE = 0.03  # chance of the wrong key, however clear the pair
MOST_SWEEPS = 30
DAMPING = 0.6
TOLERANCE = 0.01
WEAKEST_PRECISION = 1e-3


@dataclass(frozen=True)
class Update:
    """The posterior of anything with prior covariance k (N,) to the N observed quantities.

    Its mean moves by `k · pull` and its variance falls by `k · precision · k`.
    """

    pull: np.ndarray
    precision: np.ndarray


def propagate(mean: np.ndarray, covariance: np.ndarray, values: np.ndarray, noise: np.ndarray) -> Update:
    """Condition N quantities with prior `mean` (N,) and `covariance` (N, N).

    The first M were measured as `values` (M,) with variances `noise` (M,). The others were judged positive.
    Each judgement is replaced by the Gaussian measurement (its site) that gives the same posterior moments.
    """
    judged = slice(len(values), None)
    site_precision = np.concatenate([1 / noise, np.full(len(mean) - len(values), WEAKEST_PRECISION)])
    site_shift = site_precision * np.concatenate([values, mean[judged]])  # precision × value

    def condition() -> Update:
        precision = np.linalg.inv(covariance + np.diag(1 / site_precision))
        return Update(precision @ (site_shift / site_precision - mean), precision)

    update = condition()
    for _ in range(MOST_SWEEPS if len(mean) > len(values) else 0):
        # Each quantity as all the other sites predict it, by the leave-one-out identities.
        leave_out = 1 / update.precision.diagonal()[judged]
        variance = np.maximum(leave_out - 1 / site_precision[judged], 1e-9)
        centre = (site_shift / site_precision)[judged] - update.pull[judged] * leave_out
        precision, shift = _match_moments(centre, variance)
        change = shift - site_shift[judged]
        site_precision[judged] += DAMPING * (precision - site_precision[judged])
        site_shift[judged] += DAMPING * change
        update = condition()
        if np.abs(change).max() < TOLERANCE:
            break
    return update


def _match_moments(centre: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sites for the likelihood ε + (1 − 2ε) Φ(gap / σ), where gap ~ N(centre, variance)."""
    spread = np.sqrt(variance + ANSWER_NOISE)
    z = centre / spread
    cumulative = np.array([math.erfc(-value / math.sqrt(2)) / 2 for value in z])
    density = np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
    ratio = (1 - 2 * LAPSE_RATE) * density / (LAPSE_RATE + (1 - 2 * LAPSE_RATE) * cumulative)
    slope, curvature = ratio / spread, ratio * (ratio + z) / spread**2
    # A surprising answer would widen the posterior. It keeps its pull on the mean but adds no certainty.
    precision = np.maximum(curvature / (1 - curvature * variance), WEAKEST_PRECISION)
    return precision, precision * centre + slope * (1 + precision * variance)
