"""How well predictions match the test labels."""

from collections.abc import Sequence

import numpy as np

from rankviz.axes.labels import srcc
from rankviz.encoders.base import unit
from rankviz.evaluation.task import Fitted, Prediction

RESAMPLES = 1000
_VALUES_PER_PASS = 2_000_000


def measure(fitted: Fitted, prediction: Prediction, labels: np.ndarray) -> dict[str, float]:
    from scipy.stats import kendalltau

    metrics = {"srcc": srcc(prediction.scores, labels)}
    metrics["kendall"] = float(np.nan_to_num(kendalltau(prediction.scores, labels).statistic))
    if prediction.values is not None:
        metrics["mae"] = float(np.abs(prediction.values - labels).mean())
    if (ranks := fitted.ranks) and prediction.probabilities is not None:
        truth, likeliest = ranks.of(labels), prediction.probabilities.argmax(1)
        expected = np.rint(prediction.probabilities @ np.arange(len(ranks.values)))
        metrics["accuracy"] = float((expected == truth).mean())
        metrics["mae_argmax"] = float(np.abs(ranks.values[likeliest] - labels).mean())
        metrics["accuracy_argmax"] = float((likeliest == truth).mean())
        assert fitted.head
        metrics["ordinality"] = ordinality(similarities(fitted.head.weight))
    return metrics


def similarities(prototypes: np.ndarray) -> np.ndarray:
    return unit(prototypes) @ unit(prototypes).T


def ordinality(similarity: np.ndarray) -> float:
    """The share of pairs i ≤ j ≤ K − 2 in which prototype i is more like j than like j + 1."""
    falls = similarity[:-1, :-1] > similarity[:-1, 1:]
    return float(falls[np.triu_indices(len(falls))].mean())


def srcc_of_columns(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(n, c) scores against (n,) labels. A constant or broken column gets −1, so it never wins."""
    from scipy.stats import rankdata

    middle = (len(labels) + 1) / 2
    columns, target = rankdata(scores, axis=0) - middle, rankdata(labels) - middle
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(target @ columns / np.sqrt((columns**2).sum(0) * (target @ target)), nan=-1)


def validation_scores(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """SRCC of each column of predicted labels. On few photos many tie, and then the smaller error wins."""
    error = np.nan_to_num(np.abs(values - labels[:, None]).mean(0) / (labels.std() or 1), nan=np.inf)
    return srcc_of_columns(values, labels) - 1e-7 * np.tanh(error)


def bootstrap_interval(
    folds: Sequence[tuple[Sequence[np.ndarray], np.ndarray]], seed: int
) -> tuple[float, float]:
    """95% of the mean SRCC, resampling test photos. A fold is each of its runs' scores, and its labels."""
    random = np.random.default_rng(seed)
    means = np.zeros(RESAMPLES)
    for runs, labels in folds:
        for part in np.array_split(
            np.arange(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * len(labels) // _VALUES_PER_PASS)
        ):
            picks = random.integers(len(labels), size=(len(part), len(labels)))
            target = _resampled_ranks(labels, picks)
            means[part] += np.mean([np.vecdot(_resampled_ranks(scores, picks), target) for scores in runs], 0)
    low, high = np.percentile(means / len(folds), [2.5, 97.5])
    return float(low), float(high)


def _resampled_ranks(values: np.ndarray, picks: np.ndarray) -> np.ndarray:
    """Centred unit rank vectors of each row of `values[picks]`, by counting rather than sorting."""
    distinct, level = np.unique(values, return_inverse=True)
    levels = level[picks] + len(distinct) * np.arange(len(picks))[:, None]
    counts = np.bincount(levels.ravel(), minlength=len(picks) * len(distinct)).reshape(len(picks), -1)
    return unit((counts.cumsum(1) - (counts + picks.shape[1]) / 2).ravel()[levels])
