"""One view's embeddings together with the blocks of columns that follow them."""

import functools
from collections.abc import Callable

import numpy as np

from rankviz.axes.features import (
    COLUMNS,
    MEASURE_SPREAD,
    NARROW,
    NO_BLOCKS,
    USUAL_BLOCKS,
    WIDE,
    Block,
    Blocks,
    blocks_in,
)
from rankviz.indexing.vectors import Vectors


class Features:
    """A block is loaded when it is first used. A face has layers of its own, and its photo's measures."""

    def __init__(self, vectors: Vectors, load: Callable[[Block], Vectors] | None = None) -> None:
        """`load` is None for an encoder that has no blocks."""
        self.vectors, self.is_wide = vectors, load is not None
        self._load = functools.cache(load or (lambda _: vectors))

    @functools.cached_property
    def complete(self) -> Blocks:
        """The usual blocks that every embedded photo has. An index of format 1 starts with none."""
        embedded = self.vectors.looked_at
        offered = USUAL_BLOCKS if self.is_wide else NO_BLOCKS
        return frozenset(block for block in offered if self._load(block).looked_at[embedded].all())

    def only_rows(self, rows: np.ndarray) -> "Features":
        return Features(self.vectors.only_rows(rows), self._load if self.is_wide else None)

    def having(self, blocks: Blocks) -> Vectors:
        """The embeddings of the photos that have these too."""
        return self.vectors.only(self.photos_having(blocks)) if blocks else self.vectors

    def photos_having(self, blocks: Blocks) -> np.ndarray:
        masks = [self.vectors.looked_at, *(self._load(block).looked_at for block in blocks)]
        return np.asarray(np.logical_and.reduce(masks))

    def rows(self, rows: np.ndarray, blocks: Blocks, of: Vectors | None = None) -> np.ndarray:
        """Rows of `vectors`, or of a result of `having`. They are narrow if no block is asked for."""
        vectors = self.vectors if of is None else of
        if not (self.is_wide and blocks):
            return vectors.matrix[rows]
        wide = np.zeros((len(rows), WIDE), np.float32)
        wide[:, :NARROW] = vectors.matrix[rows].reshape(len(rows), NARROW)
        for block in blocks:
            if (known := self._load(block).looked_at[vectors.owners[rows]]).any():
                found = self._rows_in(block, vectors, rows[known])
                wide[known, COLUMNS[block]] = self._load(block).matrix[found]
        return wide

    def sharpness(self) -> np.ndarray:
        """For each of the catalog's photos, in standard deviations of ordinary ones. NaN if not measured."""
        values = np.full(len(self.vectors.looked_at), np.nan)
        if self.is_wide and len(measured := self._load("sharpness")):
            values[measured.owners] = measured.matrix[:, 0] / MEASURE_SPREAD
        return values

    def tone(self) -> np.ndarray:
        """For each of the catalog's photos, its columns of that block. NaN if not measured."""
        values = np.full((len(self.vectors.looked_at), COLUMNS["tone"].stop - COLUMNS["tone"].start), np.nan)
        if self.is_wide and len(measured := self._load("tone")):
            values[measured.owners] = measured.matrix
        return values

    def times(self, direction: np.ndarray, of: Vectors) -> np.ndarray:
        """The scores of photos that have every block of the direction."""
        if not (self.is_wide and len(direction) == WIDE):
            of.check_width(len(direction))
            return of.times(direction)
        scores = of.times(direction[:NARROW])
        for block in sorted(blocks_in(direction)):
            scores += self._load(block).times(direction[COLUMNS[block]])[
                self._rows_in(block, of, slice(None))
            ]
        return scores

    def _rows_in(self, block: Block, vectors: Vectors, rows: np.ndarray | slice) -> np.ndarray:
        firsts = self._load(block).first_rows[vectors.owners[rows]]
        return np.asarray(firsts + vectors.faces[rows] if block == "layers" else firsts)
