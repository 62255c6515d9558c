"""A fitted axis with its uncertainty, and the question that would reduce that uncertainty most."""

from __future__ import annotations  # else numpy.random is imported by every command

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from rankviz.axes.population import Population
from rankviz.axes.prior import Prior
from rankviz.axes.propagation import ANSWER_NOISE, Update
from rankviz.errors import RankvizError

CANDIDATES = 320
ORDER_COMPONENTS = 48  # errors in the order lie almost wholly in the widest components
SCAN_ROWS = 4096
CERTAINTY_PENALTY = 0.4  # a probit's information falls about as exp(−0.4 z²)


@dataclass(frozen=True)
class Posterior:
    """The belief about an axis after N observations. `direction` (d,) is its mean, at unit length.

    `weights` (d,) is that mean in principal components and `cross` (N, d) the prior covariance of each
    observation with it. `roles` maps a photo's bytes to its (N,) coefficient in each observation.
    """

    direction: np.ndarray
    population: Population
    prior: Prior
    weights: np.ndarray
    cross: np.ndarray
    update: Update
    roles: Mapping[bytes, np.ndarray]

    def choose_pair(
        self, vectors: np.ndarray, rng: np.random.Generator, avoid: Collection[int] = ()
    ) -> tuple[int, int]:
        """Return the two rows of (n, d) `vectors` to ask about next, in random order.

        The rows hold different vectors, and are in `avoid` only when there is no other choice.
        """
        rows, wanted = _candidates(vectors, rng, avoid)
        photos = np.asarray(vectors[rows], np.float32)
        roles = np.zeros((len(rows), len(self.cross)), np.float32)
        for row, photo in enumerate(photos):
            roles[row] = self.roles.get(photo.tobytes(), 0)
        gains = self._gains(self.population.coordinates(photos), roles)

        # Scaled into 0 to ½, so that the penalties decide first: avoided rows, then pairs already compared.
        gains /= 2 * gains.max() + 1e-30
        unwanted = np.arange(len(rows)) >= wanted
        gains -= unwanted[:, None].astype(np.float32) + unwanted
        seen = np.flatnonzero(roles.any(axis=1))
        gains[np.ix_(seen, seen)] -= 0.5 * (roles[seen] @ roles[seen].T < 0)
        np.fill_diagonal(gains, -np.inf)
        first, second = rng.permutation(np.unravel_index(gains.argmax(), gains.shape))
        return int(rows[first]), int(rows[second])

    def _gains(self, photos: np.ndarray, roles: np.ndarray) -> np.ndarray:
        """How much (n, n) the variance of the album's scores would fall on comparing each two photos."""
        prior, precision = self.prior, self.update.precision.astype(np.float32)
        with_observed = photos @ self.cross.T + prior.residual * roles
        explained = with_observed @ precision
        means = photos @ prior.mean + with_observed @ self.update.pull.astype(np.float32)
        loadings = photos @ prior.factors.T
        covariance = prior.isotropic * (photos @ photos.T) + loadings @ loadings.T
        covariance -= explained @ with_observed.T

        wide = slice(ORDER_COMPONENTS)
        spreads = np.sqrt(self.population.variances[wide])
        effects = spreads * (
            photos[:, wide] * prior.isotropic
            + loadings @ prior.factors[:, wide]
            - explained @ self.cross[:, wide]
        )
        # Learning only the length of w changes no order.
        along = self.weights[wide] * spreads
        effects -= np.outer(effects @ along, along) / max(float(along @ along), 1e-30)

        gap_variance = _of_differences(covariance) + 2 * prior.residual + ANSWER_NOISE
        gap_variance = np.maximum(gap_variance, ANSWER_NOISE)
        open_question = np.exp(-CERTAINTY_PENALTY * (means[:, None] - means) ** 2 / gap_variance)
        return np.asarray(np.maximum(_of_differences(effects @ effects.T), 0) / gap_variance * open_question)


def _of_differences(products: np.ndarray) -> np.ndarray:
    """Turn the (n, n) inner products of n things into the squared lengths of their differences."""
    return np.asarray(products.diagonal()[:, None] + products.diagonal() - 2 * products)


def _candidates(
    vectors: np.ndarray, rng: np.random.Generator, avoid: Collection[int]
) -> tuple[list[int], int]:
    """Draw at least two rows with distinct vectors. Also count the leading ones that are not in `avoid`."""
    avoided = set(avoid)
    drawn = rng.choice(len(vectors), min(len(vectors), CANDIDATES + len(avoided)), replace=False).tolist()
    distinct: dict[bytes, int] = {}
    for row in [row for row in drawn if row not in avoided][:CANDIDATES]:
        distinct.setdefault(vectors[row].tobytes(), row)

    # An album of mostly copies can hide its other photos from the draw.
    for first in range(0, len(vectors), SCAN_ROWS):
        if len(distinct) != 1:
            break
        differs = (vectors[first : first + SCAN_ROWS] != vectors[next(iter(distinct.values()))]).any(axis=1)
        for row in [row for row in (first + np.flatnonzero(differs)).tolist() if row not in avoided][:1]:
            distinct[vectors[row].tobytes()] = row

    wanted = len(distinct)
    if wanted < 2:
        for row in rng.permutation([row for row in avoided if 0 <= row < len(vectors)]).tolist():
            distinct.setdefault(vectors[row].tobytes(), row)
            if len(distinct) == CANDIDATES:
                break
    if len(distinct) < 2:
        raise RankvizError("A comparison needs two different photos. Add photos or loosen the filters.")
    return list(distinct.values()), wanted
