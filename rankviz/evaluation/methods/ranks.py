"""Labels as ordered classes, and the training sets of the few-shot and shift studies."""

import numpy as np

from rankviz.errors import RankvizError
from rankviz.evaluation.task import Ranks

MOST_WHOLE_RANKS = 120
USUAL_BINS = 10


def as_ranks(labels: np.ndarray, count: int | None = None) -> Ranks:
    """From training labels alone. A test label outside their range falls to the nearest rank."""
    distinct = np.unique(labels)
    if count is None and (distinct == np.rint(distinct)).all() and np.ptp(distinct) < MOST_WHOLE_RANKS:
        values = np.arange(distinct[0], distinct[-1] + 1)
        if len(distinct) * 2 > len(values):  # unlike decades such as 1930 and 1940
            return Ranks(values, values[1:] - 0.5, f"{len(values)} ranks, one for each whole label")
    if len(distinct) <= (count or USUAL_BINS):
        return Ranks(
            distinct, (distinct[1:] + distinct[:-1]) / 2, f"{len(distinct)} ranks, one for each label"
        )
    edges = np.unique(
        np.quantile(labels, np.linspace(0, 1, (count or USUAL_BINS) + 1)[1:-1], method="higher")
    )
    edges = edges[edges > distinct[0]] if edges[-1] > distinct[0] else distinct[1:2]
    bins = np.searchsorted(edges, labels, side="right")
    values = np.array([np.median(labels[bins == rank]) for rank in range(len(edges) + 1)])
    return Ranks(
        values, edges, f"{len(values)} ranks, binned at the training labels' quantiles, each worth its median"
    )


def ranks_of(dataset: str, labels: np.ndarray, count: int | None = None) -> Ranks:
    """The authors rank MORPH II over every age from 0 to 100."""
    return as_ranks(np.arange(101.0) if dataset == "morph-ii" and count is None else labels, count)


def few_shot_rows(ranks: np.ndarray, shots: int, random: np.random.Generator) -> np.ndarray:
    return np.concatenate(
        [random.permutation(np.flatnonzero(ranks == rank))[:shots] for rank in np.unique(ranks)]
    )


def shifted_rows(ranks: np.ndarray, shift: str, random: np.random.Generator) -> np.ndarray:
    """With "20-90", the 20 most populous ranks lose 90% of their photos; one always stays."""
    reduced, percent = map(int, shift.split("-"))
    counts = np.bincount(ranks)
    if reduced > len(counts):
        raise RankvizError(f"The shift {shift} reduces {reduced} ranks, and this data set has {len(counts)}.")
    populous = np.argsort(-counts, kind="stable")[:reduced]
    counts[populous] = np.maximum(1, counts[populous] * (100 - percent) // 100)
    return np.concatenate(
        [random.permutation(np.flatnonzero(ranks == rank))[:count] for rank, count in enumerate(counts)]
    )


def interpolation_weights(ranks: int, bases: int, kind: str) -> np.ndarray:
    """(ranks, bases): how much of each base token goes into each rank's token."""
    distance = np.abs(np.arange(ranks)[:, None] - np.linspace(0, ranks - 1, bases))
    weights = 1 - distance / (ranks - 1) if kind == "linear" else 1 / (distance + 1e-5)
    return weights / weights.sum(1, keepdims=True)
