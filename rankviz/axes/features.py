"""The columns that follow the default encoder's embedding, in photos' vectors and in directions.

A vector is either narrow (the embedding alone) or wide (with every block). A block that is unknown or
unused is all zeros.
"""

from collections.abc import Iterable
from typing import Literal

import numpy as np

Block = Literal["layers", "tone", "sharpness"]
Blocks = frozenset[Block]

NARROW, WIDE = 512, 773
COLUMNS: dict[Block, slice] = {
    "layers": slice(512, 768),
    "tone": slice(768, 772),
    "sharpness": slice(772, 773),
}
MEASURES = {"brightness": 768, "contrast": 769, "colourfulness": 770, "warmth": 771, "sharpness": 772}
MEASURE_SPREAD = 0.12  # of each measure over ordinary photos, about that of the embedding's widest components

NO_BLOCKS: Blocks = frozenset()
USUAL_BLOCKS: Blocks = frozenset(["layers", "tone"])  # they come almost free with the embedding


def blocks_in(direction: np.ndarray) -> Blocks:
    wide = direction.shape == (WIDE,)
    return frozenset(block for block, columns in COLUMNS.items() if wide and direction[columns].any())


def along(measure: str) -> np.ndarray:
    return np.eye(1, WIDE, MEASURES[measure], np.float32)[0]


def with_blocks(
    vectors: np.ndarray, blocks: Iterable[Block], unknown: np.ndarray | None = None
) -> np.ndarray:
    """(..., d) made wide, with only these blocks; narrow if there are none. `unknown` fills empty ones."""
    if not (blocks := list(blocks)):
        return vectors[..., :NARROW] if vectors.shape[-1] == WIDE else vectors
    wide = np.zeros((*vectors.shape[:-1], WIDE), np.float32)
    wide[..., :NARROW] = vectors[..., :NARROW]
    for columns in map(COLUMNS.__getitem__, blocks):
        if vectors.shape[-1] == WIDE:
            wide[..., columns] = vectors[..., columns]
        if unknown is not None:
            wide[..., columns] += unknown[columns] * ~wide[..., columns].any(axis=-1, keepdims=True)
    return wide


def embedding_of(vectors: np.ndarray) -> np.ndarray:
    return with_blocks(vectors, NO_BLOCKS)
