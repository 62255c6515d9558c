"""Scores → the whole order."""

import numpy as np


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
