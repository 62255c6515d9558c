"""Which faces are one person's, from some that are and some that are not."""

from collections.abc import Iterator

import numpy as np

from rankviz.ranking.face_space import FaceSpace, evenly

# Gaussian process regression, from a prior of 0 for a stranger. Each example vouches only for faces near it,
# so a person can be a baby in one place and an adult in another.
REACH = 0.3  # the fall in cosine over which an example's say falls to 1/e
NOISE, NOISE_OF_A_NO = 0.05, 0.3  # a no may be a slip, and must not cost every photo like it
THEM, NOT_THEM = 1.0, -0.2
CUTS = 0.4, 0.48, 0.58  # for one example, two, and more: the fewer, the less their say adds up to
MOST_EXAMPLES = 200  # of each kind: the newest half of them, and an even sample of the older
_ROWS_AT_ONCE = 16_384
_ALIKE, _SEEDS, _FEWEST = 0.8, 4, 3


def margins(faces: np.ndarray, them: np.ndarray, not_them: np.ndarray) -> np.ndarray:
    """For (n, d) faces of a `FaceSpace`: above 0 if it is them, and the nearer to 0 the less certain.

    The examples come oldest first.
    """
    them, not_them = _heeded(them), _heeded(not_them)
    examples = np.concatenate([them, not_them])
    targets = np.repeat([THEM, NOT_THEM], [len(them), len(not_them)])
    gram, count = (
        _kernel(examples, examples) + np.diag(np.where(targets > 0, NOISE, NOISE_OF_A_NO)),
        len(them),
    )
    # A no only ever lowers. Right beside a yes, it would tilt the fit up over strangers on the far side.
    weights = np.zeros((len(examples), 2), np.float32)
    weights[:, 0] = np.linalg.solve(gram, targets)
    weights[:count, 1] = np.linalg.solve(gram[:count, :count], targets[:count])
    blocks = np.split(faces, range(_ROWS_AT_ONCE, len(faces), _ROWS_AT_ONCE))
    fits = np.concatenate([(_kernel(block, examples) @ weights).min(axis=1) for block in blocks])
    return fits - CUTS[:count][-1]


def _heeded(examples: np.ndarray) -> np.ndarray:
    half = MOST_EXAMPLES // 2
    return np.concatenate([evenly(examples[:-half], half), examples[-half:]])


def _kernel(faces: np.ndarray, examples: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp((faces @ examples.T - 1) / REACH))


def frequent(space: FaceSpace, taken: np.ndarray) -> Iterator[np.ndarray]:
    """A few rows for each person who recurs among the faces not `taken`, from the densest cluster on."""
    rows = space.anchor_rows[~taken[space.anchor_rows]]
    faces = space.faces[rows]
    cosines, left = faces @ faces.T, np.ones(len(rows), bool)
    while left.any():
        alike = (cosines >= _ALIKE) & left & left[:, None]
        centre = (alike * (cosines - _ALIKE)).sum(axis=1).argmax()
        near = np.flatnonzero(alike[centre])
        if len(near) < _FEWEST:
            return
        near = near[np.argsort(-cosines[centre, near])]
        # From its nearer half: the edge of a cluster holds brothers and sisters.
        seeds = near[np.unique(np.linspace(0, max(len(near) // 2, _FEWEST - 1), _SEEDS, dtype=int))]
        left &= ~alike[centre] & (margins(faces, faces[seeds], faces[:0]) < 0)
        yield rows[seeds]
