"""Tell an edit of a picture from another picture, by a sketch of 16 × 16 grey levels."""

import functools
import io

import numpy as np

SIDE = 16
_COMPARED = 12  # a crop of the sketch has fewer pixels than the sketch
_FEATURELESS = 1.0  # grey levels
_PLAINLY_THE_SAME = 0.95  # which spares the search through all crops


def sketch_of(thumbnail: bytes) -> bytes:
    from PIL import Image

    picture = Image.open(io.BytesIO(thumbnail))
    picture.draft("L", (2 * SIDE, 2 * SIDE))
    return picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX).tobytes()


def likeness(before: bytes, after: bytes) -> float:
    """From 1 down: how well the edges of `after` fit some crop of `before`, turned or mirrored."""
    old, new = (
        np.frombuffer(one, np.uint8).reshape(SIDE, SIDE).astype(np.float32) for one in (before, after)
    )
    if min(old.std(), new.std()) < _FEATURELESS:
        return 1 - float(np.abs(old - new).mean()) / 255 if max(old.std(), new.std()) < _FEATURELESS else 0
    spans = _spans()
    whole = spans[0] @ new @ spans[0].T
    turns = _edges(np.stack([np.rot90(side, turn) for side in (whole, whole.T) for turn in range(4)]))
    if (uncropped := float((_edges(spans[0] @ old @ spans[0].T) @ turns.T).max())) >= _PLAINLY_THE_SAME:
        return uncropped
    return float((_edges(spans[:, None] @ old @ spans.swapaxes(1, 2)) @ turns.T).max())


@functools.cache
def _spans() -> np.ndarray:
    """(spans, compared, side): each resamples a stretch of a row or a column, the whole of it first."""
    spans = [
        (start, length)
        for length in np.arange(SIDE, SIDE / 2 - 0.1, -1)
        for start in np.arange(0, SIDE - length + 0.1, 0.5)
    ]
    centres = np.array([start + length * (np.arange(_COMPARED) + 0.5) / _COMPARED for start, length in spans])
    widths = np.array([max(length / _COMPARED, 1) for _, length in spans])[:, None, None]
    weights = np.maximum(1 - np.abs(centres[..., None] - np.arange(SIDE) - 0.5) / widths, 0)
    return np.asarray(weights / weights.sum(-1, keepdims=True), np.float32)


def _edges(pictures: np.ndarray) -> np.ndarray:
    """Unit rows. Unrelated photos often share a bright top and a dark bottom, but not their edges."""
    pictures = pictures.reshape(-1, _COMPARED, _COMPARED)
    steps = np.hstack([np.diff(pictures, axis=axis).reshape(len(pictures), -1) for axis in (1, 2)])
    steps = np.sign(steps) * np.sqrt(np.abs(steps))  # or one strong edge would decide
    return np.asarray(steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-9))
