"""Scores → the whole order, and evenly spaced places in it."""

import numpy as np

STRIP_STOPS = 11


def ascending(scores: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """`ids` (distinct, under 2³²) by rising score, equal scores by id.

    Sorting one packed integer a photo is several times faster than a stable argsort.
    """
    bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32)  # adding 0 turns -0.0 into 0.0
    bits ^= (bits >> 31) & 0x7FFFFFFF  # now the integers compare as the floats do
    keys = bits.astype(np.int64)
    keys <<= 32
    keys |= ids
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def evenly_spaced(total: int, count: int = STRIP_STOPS) -> tuple[np.ndarray, np.ndarray]:
    """`count` percentiles from 0 to 100, and the position of each among `total` photos."""
    percentiles = np.linspace(0, 100, count if total else 0)
    return percentiles, (percentiles / 100 * (total - 1)).round().astype(int)
