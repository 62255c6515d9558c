"""Group near-duplicates and bursts, so that one moment takes one place in an order."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rankviz.encoders.base import unit
from rankviz.encoders.specs import CutOffs
from rankviz.indexing.vectors import Vectors
from rankviz.jobs import Progress
from rankviz.ranking.search import nearest

_CLEARLY_SOFTER = 0.7  # missed focus costs about 1.3, and a smaller copy gains about 0.3
_NEIGHBOURS = 8
_PHOTOS_PER_CELL = 1000


def find_stacks(
    vectors: Vectors,
    taken: np.ndarray,
    cut_offs: CutOffs,
    progress: Progress,
    same_pixels: Callable[[int, int], bool] = lambda first, second: True,
) -> np.ndarray:
    """A stack's number for each of the catalog's photos. Outside a burst, `same_pixels` must agree."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def confirmed(row: int, other: int) -> bool:
        one, another = int(vectors.owners[row]), int(vectors.owners[other])
        return abs(taken[one] - taken[another]) <= longest_burst or same_pixels(one, another)

    longest_burst = max(seconds for seconds, _ in cut_offs.bursts)
    by_path = np.argsort(vectors.owners)  # the same stacks, however indexing went
    links = [np.empty((2, 0), int)]
    if len(vectors) > 1:
        links += [
            _duplicates(vectors.matrix, by_path, cut_offs.duplicate, confirmed, progress),
            _bursts(vectors.matrix, by_path, taken[vectors.owners], cut_offs.bursts),
        ]
    first, second = vectors.owners[np.hstack(links)]
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(taken), len(taken)))
    return np.asarray(connected_components(graph, directed=False)[1])


def stacked(stack_of: np.ndarray) -> np.ndarray:
    """The photos that share their stack."""
    return np.flatnonzero(np.bincount(stack_of)[stack_of] > 1)


def soft_frames(stack_of: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """Whether each photo is clearly less sharp than another of its stack."""
    sharpest = np.full(len(stack_of), -np.inf)
    np.fmax.at(sharpest, stack_of, sharpness)
    return np.asarray(sharpness < sharpest[stack_of] - _CLEARLY_SOFTER)


def _bursts(
    matrix: np.ndarray, rows: np.ndarray, taken: np.ndarray, bursts: Sequence[tuple[float, float]]
) -> np.ndarray:
    rows = rows[np.argsort(taken[rows], kind="stable")]
    gaps = np.diff(taken[rows])
    close = np.flatnonzero(gaps <= max(seconds for seconds, _ in bursts))
    cosines = np.array([matrix[rows[at]] @ matrix[rows[at + 1]] for at in close])
    linked = close[
        np.any([(gaps[close] <= seconds) & (cosines >= least) for seconds, least in bursts], axis=0)
    ]
    return np.stack([rows[linked], rows[linked + 1]])


def _duplicates(
    matrix: np.ndarray,
    rows: np.ndarray,
    least: float,
    confirmed: Callable[[int, int], bool],
    progress: Progress,
) -> np.ndarray:
    """Each photo must be like its stack's first, or a chain of small steps would join unlike photos."""
    neighbours: dict[int, list[int]] = {}
    for cell in _cells(matrix, rows, progress):
        cosines, found = nearest(vectors := matrix[cell], vectors, _NEIGHBOURS)
        for at, nth in zip(*np.nonzero(cosines >= least), strict=True):
            if (other := found[at, nth]) != at:
                neighbours.setdefault(int(cell[max(at, other)]), []).append(int(cell[min(at, other)]))
    first_of: dict[int, int] = {}
    progress.begin("Comparing near-duplicates", len(neighbours), "photos")
    for row in rows[np.isin(rows, list(neighbours))].tolist():
        firsts = dict.fromkeys(first_of.get(other, other) for other in neighbours[row])
        alike = (first for first in firsts if matrix[row] @ matrix[first] >= least and confirmed(row, first))
        first_of[row] = next(alike, row)
        progress.advance()
    return np.array([list(first_of), list(first_of.values())], int)


def _cells(matrix: np.ndarray, rows: np.ndarray, progress: Progress) -> Iterator[np.ndarray]:
    """Overlapping clusters to search within. Comparing all pairs would grow with the square of the album."""
    count = len(rows) // _PHOTOS_PER_CELL
    if count < 4:
        yield rows
        return
    sample = matrix[rows[:: _PHOTOS_PER_CELL // 40]]
    centres = sample[np.linspace(0, len(sample) - 1, count).astype(int)]
    for _ in range(5):
        np.add.at(sums := np.zeros_like(centres), nearest(sample, centres, 1)[1][:, 0], sample)
        centres = unit(sums)
    two_nearest = nearest(matrix, centres, 2)[1][rows].ravel()
    members = np.repeat(rows, 2)[np.argsort(two_nearest, kind="stable")]
    progress.begin("Finding near-duplicates", len(rows), "photos")
    for cell in np.split(members, np.bincount(two_nearest).cumsum()[:-1]):
        if len(cell) > 1:
            yield cell
        progress.advance(len(cell) / 2)
