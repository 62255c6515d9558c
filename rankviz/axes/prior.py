"""What is believed about an axis before any single photo is judged.

A photo's true standing is `w · x + e`, with variance 1 over the album. `x` is the photo in the album's
principal components, `e` is what no direction can explain, and `w` is Gaussian.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from rankviz.axes.population import Population

# A prompt is trusted more when the album varies along it more than along a random direction.
PROMPT_TRUST_PER_SPREAD = 0.2
PROMPT_TRUST_RANGE = (0.3, 0.8)
HIGHEST_TRUST = 0.98
RESIDUAL_VARIANCE = 0.2
MOST_RESIDUAL_SHARE = 0.8

# How the uncertainty about w is shared among kinds of direction.
ANY_DIRECTION = 0.42
VARIED_ATTRIBUTES = 0.18
RELATED_ATTRIBUTES = 0.13
RELATED_WORDS = 0.26
HINTED_DIRECTION = 0.05
# An attribute is a likelier axis the more the album varies in it.
VARIED_POWER = 3

# What is added to a prompt's own direction from the vocabulary.
SYNONYMS = 0.5
SYNONYMS_OPPOSITES = 0.7
CORRELATED_PAIRS = 1.0
# Text has much of its length where photos hardly vary, and scores along those components are noise.
WIDE_COMPONENT_POWER = 0.1


@dataclass(frozen=True)
class Hint:
    """A direction (d,) whose scores are expected to correlate with the truth by `trust`."""

    direction: np.ndarray
    trust: float
    with_words: bool = False  # `trust` is then its weight beside the prompts, whatever they are trusted


@dataclass(frozen=True)
class Prior:
    """w ~ N(mean, isotropic · I + factorsᵀ factors), with `factors` (k, d), and e ~ N(0, residual)."""

    mean: np.ndarray
    isotropic: float
    factors: np.ndarray
    residual: float

    def times_covariance(self, rows: np.ndarray) -> np.ndarray:
        """Multiply (n, d) rows by the covariance of w."""
        return np.asarray(rows * self.isotropic + (rows @ self.factors.T) @ self.factors)


@dataclass(frozen=True)
class _Vocabulary:
    """The vocabulary in principal components: unit `pairs` (p, d), and unit `words` (2p, d) less `centre`."""

    pairs: np.ndarray
    words: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, vocabulary: np.ndarray, population: Population) -> "_Vocabulary":
        """Rotating it would be half of every fit, so it is kept as long as the population."""
        last = _rotated.get(population)
        if not (last and np.array_equal(last[0], vocabulary)):
            words = population.rotate_words(vocabulary)
            centre = words.mean(axis=0)
            last = vocabulary, cls(_unit(words[1::2] - words[::2]), _unit(words - centre), centre)
            _rotated[population] = last
        return last[1]

    def likeness(self, ends: np.ndarray) -> np.ndarray:
        """How close (k, 2p) each of (k, d) phrases is to each word; 0 for unrelated ones."""
        return np.asarray(np.maximum(_unit(ends - self.centre) @ self.words.T, 0))


_rotated: WeakKeyDictionary[Population, tuple[np.ndarray, _Vocabulary]] = WeakKeyDictionary()


def build_prior(
    hints: Sequence[Hint],
    prompts: Sequence[np.ndarray],
    vocabulary: np.ndarray | None,
    population: Population,
) -> Prior:
    """Combine whole directions and (2, d) prompts into one belief about w."""
    known = _Vocabulary.of(vocabulary, population) if vocabulary is not None and len(vocabulary) else None
    ends = [population.rotate_words(prompt) for prompt in prompts]
    rotated = [replace(hint, direction=population.rotate(hint.direction)) for hint in hints]
    added = sum(hint.trust * population.standardise(hint.direction) for hint in rotated if hint.with_words)
    rotated = [hint for hint in rotated if not hint.with_words]
    for read in (_read_prompt(pair, known, population) for pair in ends):
        rotated.append(Hint(population.standardise(read.direction) + added, read.trust))
    mean, unexplained = _pool(rotated, population)
    residual = min(RESIDUAL_VARIANCE, MOST_RESIDUAL_SHARE * unexplained)

    hinted = population.standardise(mean)
    factors = [_share(hinted[None], np.ones(1), HINTED_DIRECTION)]
    if known is not None:
        pairs = population.standardise(known.pairs)
        correlations = pairs @ (population.variances * hinted)
        weights = VARIED_ATTRIBUTES * _proportions(population.spread(known.pairs) ** VARIED_POWER)
        weights += RELATED_ATTRIBUTES * _proportions(np.abs(correlations) ** 2.5)
        factors.append(_share(pairs, weights, float(weights.sum())))
        if ends:
            weights = (known.likeness(np.concatenate(ends)) ** 1.5).sum(axis=0)
            factors.append(_share(population.standardise(known.words), weights, RELATED_WORDS))
    stacked = np.concatenate(factors)

    # Whatever kinds of direction are present share all the variance that is left.
    stretch = (unexplained - residual) / (ANY_DIRECTION + float(np.sum(population.spread(stacked) ** 2)))
    return Prior(mean, stretch * ANY_DIRECTION / len(mean), stacked * stretch**0.5, residual)


def _pool(hints: Sequence[Hint], population: Population) -> tuple[np.ndarray, float]:
    """Return the mean of w and the variance left, if hint scores are ρ · truth + independent errors."""
    total, precision = np.zeros_like(population.variances), 1.0
    for hint in hints:
        trust = float(np.clip(hint.trust, 0.05, HIGHEST_TRUST))
        total += trust / (1 - trust**2) * population.standardise(hint.direction)
        precision += trust**2 / (1 - trust**2)
    if population.spread(total) < 1e-4:  # opposite hints leave only rounding error
        total[:] = 0
    return total / precision, 1 / precision


def _read_prompt(ends: np.ndarray, known: _Vocabulary | None, population: Population) -> Hint:
    """Average a prompt's (2, d) wording away, with the vocabulary's other ways to say it."""
    standardise = population.standardise
    direction = standardise(ends[1] - ends[0])
    trust = np.clip(PROMPT_TRUST_PER_SPREAD * population.spread(_unit(direction)), *PROMPT_TRUST_RANGE)
    if known is not None:
        pairs = standardise(known.pairs)
        correlations = pairs @ (population.variances * direction)
        low, high = known.likeness(ends) ** 3
        leaning = high - low
        direction = (
            direction
            + SYNONYMS * standardise(leaning @ known.words)
            + SYNONYMS_OPPOSITES * standardise((leaning[1::2] - leaning[::2]) @ pairs)
            + CORRELATED_PAIRS * standardise(correlations**3 @ pairs)
        )
    return Hint(direction * (1 + population.variances) ** WIDE_COMPONENT_POWER, float(trust))


def _share(directions: np.ndarray, weights: np.ndarray, variance: float) -> np.ndarray:
    """Factors that split `variance` among standardised (k, d) directions, in proportion to `weights`."""
    return np.asarray(directions * np.sqrt(variance * _proportions(weights), dtype=np.float32)[:, None])


def _proportions(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / max(float(weights.sum()), 1e-30))


def _unit(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-20))
