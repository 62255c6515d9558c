"""The order in which to search photos for faces, so that a large album has a strip early."""

from collections.abc import Callable, Iterator

import numpy as np

from rankviz.indexing.vectors import Vectors

_FIRST_ROUND = 32


def likeliest_first(photos: np.ndarray, whole: Vectors, faces: Callable[[], Vectors]) -> Iterator[int]:
    """In growing rounds, each led by the photos most like those in which `faces` were found so far.

    `whole` has the embeddings of whole photos. One that is not embedded counts as an average one.
    """
    waiting, size = np.random.default_rng(0).permutation(photos), _FIRST_ROUND
    while len(waiting):
        found = faces()
        searched, has_face = found.looked_at[whole.owners], np.isin(whole.owners, found.owners)
        if has_face.any():
            weights = (searched * (has_face - has_face[searched].mean())).astype(np.float32)
            likeness, scores = np.zeros(len(whole.looked_at)), whole.matrix @ (weights @ whole.matrix)
            likeness[whole.owners] = scores - scores.mean()
            waiting = waiting[np.argsort(-likeness[waiting], kind="stable")]
        yield from waiting[:size].tolist()
        waiting, size = waiting[size:], size + size // 4
