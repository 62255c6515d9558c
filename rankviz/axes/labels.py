"""Turn labelled photos into a direction: ridge regression on the labels' ranks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from rankviz.axes.features import COLUMNS, WIDE
from rankviz.errors import RankvizError

BLOCK_ROWS = 4096
PENALTIES = np.logspace(-3, 3, 25)  # in units of the scatter matrix's mean non-zero eigenvalue
# The middle layers carry texture, such as a crowd's, and only distract from a mood.
LAYER_WEIGHTS = (1.4, 0.7, 0.25)
FEWEST_FOR_HELD_OUT = 8
MOST_KEPT_ROWS = 48


@dataclass(frozen=True)
class LabelSummary:
    """What a set of labels says, small enough to be saved with an axis.

    A few labels say more one by one than through their direction, so small sets keep their centred
    `rows` (count, d) and standardised rank `scores` (count,). Both are empty for large sets.
    """

    direction: np.ndarray
    count: int
    held_out_srcc: float | None
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    scores: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))

    def reversed(self) -> "LabelSummary":
        return replace(self, direction=-self.direction, scores=-self.scores)


def ranks(values: ArrayLike) -> np.ndarray:
    """Rank (n,) values from 1 to n; equal values share the average of their ranks."""
    _, group, sizes = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[group])


def srcc(a: ArrayLike, b: ArrayLike) -> float:
    """Spearman's rank correlation of two (n,) arrays; 0 when either is constant."""
    first, second = _centred_ranks(a), _centred_ranks(b)
    scale = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / scale) if scale else 0.0


def summarise_labels(vectors: np.ndarray, labels: ArrayLike) -> LabelSummary:
    """Fit (n, d) vectors to the ranks of their (n,) labels, with the settings chosen by leave-one-out."""
    count, dimension = vectors.shape
    target = _standardised_ranks(np.asarray(labels, np.float64), count)
    mean = vectors.mean(axis=0, dtype=np.float64)
    scales = np.ones((len(LAYER_WEIGHTS) if dimension == WIDE and count > MOST_KEPT_ROWS else 1, dimension))
    if len(scales) > 1:
        scales[:, COLUMNS["layers"]] = np.array(LAYER_WEIGHTS)[:, None]
    fits = (_ridge(vectors, mean, scale, target) for scale in scales)
    direction, residuals = min(fits, key=lambda fit: float(fit[1] @ fit[1]))
    length = np.linalg.norm(direction)
    if length < 1e-9:
        raise RankvizError("The labels contradict each other. Give copies of a photo the same label.")
    # Leaving a row out moves the intercept by −y/(n−1). An axis has no intercept, so undo that.
    held_out = target - residuals + target / (count - 1)
    kept = count if count <= MOST_KEPT_ROWS else 0
    return LabelSummary(
        direction=(direction / length).astype(np.float32),
        count=count,
        held_out_srcc=srcc(held_out, target) if count >= FEWEST_FOR_HELD_OUT else None,
        rows=(vectors[:kept] - mean).astype(np.float32),
        scores=target[:kept].astype(np.float32),
    )


def _ridge(
    vectors: np.ndarray, mean: np.ndarray, scale: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights (d,) and leave-one-out residuals (n,) of the best penalty, on columns scaled by (d,)."""
    eigenvalues, basis = _principal_components(vectors, mean, scale)
    basis = scale[:, None] * basis

    # One column a penalty: w = (XᵀX + λ)⁻¹ Xᵀy, in the eigenbasis of XᵀX.
    inverse = 1 / (eigenvalues[:, None] + PENALTIES * eigenvalues.mean())
    moment = sum(target[rows] @ block for rows, block in _centred_blocks(vectors, mean))
    weights = inverse * (moment @ basis)[:, None]

    # The leave-one-out residual is the ordinary one over 1 − leverage.
    residuals = np.empty((len(vectors), len(PENALTIES)), np.float32)
    for rows, block in _centred_blocks(vectors, mean):
        rotated = block @ basis
        leverage = rotated**2 @ inverse + 1 / len(vectors)
        residuals[rows] = (target[rows, None] - rotated @ weights) / (1 - leverage)
    best = int(np.argmin(np.square(residuals).sum(axis=0, dtype=np.float64)))
    return basis @ weights[:, best], residuals[:, best]


def _centred_ranks(values: ArrayLike) -> np.ndarray:
    ranked = ranks(values)
    return np.asarray(ranked - (len(ranked) + 1) / 2)


def _standardised_ranks(labels: np.ndarray, count: int) -> np.ndarray:
    if labels.shape != (count,):
        raise RankvizError(f"Got {labels.size} labels for {count} photos. Give each photo one label.")
    if not np.isfinite(labels).all():
        raise RankvizError("Some labels are not finite numbers. Correct or remove those rows.")
    centred = _centred_ranks(labels)
    if not centred.any():
        raise RankvizError("The labels give no order. Give at least two photos different labels.")
    return np.asarray(centred / centred.std())


def _centred_blocks(vectors: np.ndarray, mean: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    for first in range(0, len(vectors), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        yield rows, vectors[rows] - mean


def _principal_components(
    vectors: np.ndarray, mean: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the non-zero eigenvalues (r,) and their eigenvectors (d, r) of the scatter matrix."""
    count, dimension = vectors.shape
    if count < dimension:
        _, singular_values, components = np.linalg.svd((vectors - mean) * scale, full_matrices=False)
        eigenvalues, basis = singular_values**2, components.T
    else:
        scatter = np.zeros((dimension, dimension))
        for _, block in _centred_blocks(vectors, mean):
            scatter += block.T @ block
        eigenvalues, basis = np.linalg.eigh(scatter * np.outer(scale, scale))
    non_zero = eigenvalues > 1e-10 * max(eigenvalues.max(), 1)
    if not non_zero.any():
        raise RankvizError("The labelled photos are all the same picture. Label at least two different ones.")
    return eigenvalues[non_zero], basis[:, non_zero]
