"""What an album's unlabelled photos say: where they lie and how they spread."""

import functools
from dataclasses import dataclass

import numpy as np

from rankviz.axes.features import COLUMNS, NARROW, WIDE

MOST_ROWS = 3000
# A small album is padded with this many imaginary photos that spread equally in every direction.
IMAGINARY_PHOTOS = 5
IMAGINARY_TOTAL_VARIANCE = 0.4
# For predicting embeddings from middle layers, in units of one layer column's scatter.
LAYERS_PENALTY = 0.3


@dataclass(frozen=True, eq=False)
class Population:
    """The principal components of an album, which are the coordinates that the estimator works in.

    `basis` (d, d) has one component a column, the widest first. `variances` (d,) are relative to their
    mean, `scale`². `sample` (n, d) is the even subsample that all this was computed from.
    """

    mean: np.ndarray
    basis: np.ndarray
    variances: np.ndarray
    scale: float
    sample: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> "Population":
        """Describe (n, d) vectors; n may be 0."""
        total, dimension = vectors.shape
        count = min(total, MOST_ROWS) if total > 1 else 0  # a lone photo is no evidence of a centre
        sample = np.asarray(vectors[np.linspace(0, total - 1, count).astype(int)], np.float32)
        mean = (sample.sum(axis=0, dtype=np.float64) / max(count, 1)).astype(np.float32)
        centred = sample - mean
        scatter, basis = np.linalg.eigh(centred.T @ centred)
        padding = IMAGINARY_PHOTOS * IMAGINARY_TOTAL_VARIANCE / dimension
        variances = (np.maximum(scatter[::-1], 0) + padding) / (count + IMAGINARY_PHOTOS)
        return cls(
            mean=mean,
            basis=np.ascontiguousarray(basis[:, ::-1]),
            variances=variances / variances.mean(),
            scale=float(np.sqrt(variances.mean())),
            sample=sample,
        )

    def coordinates(self, vectors: np.ndarray) -> np.ndarray:
        """Centre, rotate and scale photos (..., d)."""
        return self.rotate((vectors - self.mean) / self.scale)

    def rotate(self, directions: np.ndarray) -> np.ndarray:
        """Express directions (..., d) in the principal components."""
        return np.asarray(np.asarray(directions, np.float32) @ self.basis)

    def rotate_words(self, words: np.ndarray) -> np.ndarray:
        """Text has no middle layers, so it is given those that predict its scores in this album."""
        if len(self.mean) == WIDE and len(self.sample):
            words = words.copy()
            words[..., COLUMNS["layers"]] = words[..., :NARROW] @ self._layers_of_words
        return self.rotate(words)

    @functools.cached_property
    def _layers_of_words(self) -> np.ndarray:
        centred = self.sample - self.mean
        layers = centred[:, COLUMNS["layers"]]
        scatter = (layers.T @ layers).astype(np.float64)
        penalty = LAYERS_PENALTY * scatter.diagonal().mean() + 1e-6
        solved = np.linalg.solve(scatter + penalty * np.eye(len(scatter)), layers.T @ centred[:, :NARROW])
        return np.asarray(solved.T, np.float32)

    def spread(self, rotated: np.ndarray) -> np.ndarray:
        """The standard deviation (...) of the album's scores along rotated directions (..., d)."""
        return np.asarray(np.sqrt(rotated**2 @ self.variances))

    def standardise(self, rotated: np.ndarray) -> np.ndarray:
        """Scale rotated directions (..., d) so that the album's scores have variance 1; zero stays zero."""
        return np.asarray(rotated / np.maximum(self.spread(rotated), 1e-20)[..., None])
