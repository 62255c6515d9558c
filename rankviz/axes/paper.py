"""The plain formulas of Sonthalia, Uselis and Oh (2025), kept as the baseline for evaluation."""

import numpy as np

from rankviz.errors import RankvizError


def paper_extremes(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Point from the mean of the low photos (a, d) to the mean of the high photos (b, d)."""
    return paper_prompts(np.atleast_2d(low).mean(axis=0), np.atleast_2d(high).mean(axis=0))


def paper_prompts(low_vec: np.ndarray, high_vec: np.ndarray) -> np.ndarray:
    """Point from the low prompt's embedding (d,) to the high prompt's (d,)."""
    difference = np.asarray(high_vec, np.float64) - low_vec
    length = np.linalg.norm(difference)
    if length < 1e-6:
        raise RankvizError("The low and the high end are the same. Change one of them.")
    return np.asarray(difference / length, np.float32)
