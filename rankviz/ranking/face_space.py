"""Face vectors, reshaped so that those of one person lie together."""

import threading
from weakref import WeakKeyDictionary

import numpy as np

from rankviz.encoders.base import unit
from rankviz.indexing.vectors import Vectors
from rankviz.ranking.search import nearest

# Neighbours are sought among a sample, which keeps the cost linear.
MOST_ANCHORS = 1000
ENOUGH_ANCHORS = 30
COPY = 0.975  # a cosine of plain embeddings; a copy or a frame of a burst is no further anchor
NEIGHBOURS = 5
PULL = 2.5  # of the neighbours on a face, times their cosine
SAME_SHOT = 0.9  # a cosine; such a neighbour says nothing new
CENTRING = 0.82  # any more, and the person who fills an album would vanish into its mean
WHITENING_FLOOR = 2  # times the mean variance
_ROWS_AT_ONCE = 512  # so that their neighbours' vectors stay in the processor's cache


class FaceSpace:
    """A face's neighbours are mostly the same person, so the ways in which they differ count for less."""

    def __init__(self, vectors: Vectors) -> None:
        by_path = np.argsort(vectors.owners, kind="stable")  # the same sample, however indexing went
        rows = evenly(by_path, 2 * MOST_ANCHORS)
        self.anchor_rows = evenly(rows[~_repeats(vectors.matrix[rows])], MOST_ANCHORS)
        sample = vectors.matrix[self.anchor_rows]
        # Among few faces the nearest are strangers, and heeding them would make everybody one person.
        self._trust = min(1, len(sample) / ENOUGH_ANCHORS)
        self._centre = CENTRING * sample.mean(axis=0)
        centred = unit(sample - self._centre)
        neighbours = nearest(centred, centred, 1 + NEIGHBOURS)[1]
        differences = (sample[:, None] - sample[neighbours]).reshape(-1, sample.shape[1])
        variances, basis = np.linalg.eigh(differences.T @ differences)
        self._whitening = basis / np.sqrt(
            self._trust**2 * np.maximum(variances, 0) + WHITENING_FLOOR * variances.mean() + 1e-6
        )
        self._anchors = self._whitened(sample)
        self.faces = np.empty_like(vectors.matrix)
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            self.faces[block] = self.place(vectors.matrix[block])

    def place(self, faces: np.ndarray) -> np.ndarray:
        """Any (n, d) embeddings of faces → unit vectors here."""
        whitened = self._whitened(faces)
        cosines, neighbours = nearest(whitened, self._anchors, 2 * NEIGHBOURS)
        is_other = cosines < SAME_SHOT
        pulls = self._trust * np.maximum(cosines, 0) * (is_other & (is_other.cumsum(axis=1) <= NEIGHBOURS))
        return unit(whitened + PULL / NEIGHBOURS * np.einsum("nk,nkd->nd", pulls, self._anchors[neighbours]))

    def _whitened(self, faces: np.ndarray) -> np.ndarray:
        return unit(np.asarray((faces - self._centre) @ self._whitening, np.float32))


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most), dtype=int)]


def _repeats(faces: np.ndarray) -> np.ndarray:
    """Whether each is all but the same as an earlier one."""
    return np.asarray(np.tril(faces @ faces.T >= COPY, -1).any(axis=1))


_spaces: WeakKeyDictionary[Vectors, FaceSpace] = WeakKeyDictionary()
_making = threading.Lock()


def space_of(vectors: Vectors) -> FaceSpace:
    """It holds nothing that a user said, so visitors can share it."""
    with _making:
        if vectors not in _spaces:
            _spaces[vectors] = FaceSpace(vectors)
        return _spaces[vectors]
