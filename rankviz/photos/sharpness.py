"""How sharp a photo's subject is: the steepness of its sharpest edges, for their height."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from rankviz.photos.decode import reduced

# A 12 MP JPEG decodes at a quarter of its size for this, and a blur of 2 px still shows.
SIDE = 720

_TILE = 24
_SUBJECT_SHARE = 0.05
# Across, down and both diagonals: shake leaves the edges that run along it sharp.
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_GREATEST_NOISE_STEP = 4.2  # within a tile, in standard deviations of the noise
_NO_EDGE = 0.03
_ORDINARY, _SPREAD = -0.85, 0.2


def sharpness_of(photo: Image.Image) -> float:
    """About 0 ± 1 over ordinary photos, and far below that for one without edges."""
    grey = _whole_tiles(np.asarray(reduced(photo.convert("L"), SIDE), np.int16))
    pixels, noise = _neighbours(grey, 0, 0), _noise(grey)
    steps = np.array(
        [_by_tile(np.abs(_neighbours(grey, *way) - pixels), np.max) for way in _DIRECTIONS], float
    )
    steps = np.sqrt(np.maximum(steps**2 - (_GREATEST_NOISE_STEP * noise) ** 2, 0))
    heights = _by_tile(pixels, np.max) - _by_tile(pixels, np.min)
    # An edge counts for less when it is faint beside the photo's own contrast, or beside its noise.
    faint = 1.5 * pixels[::3, ::3].std() + 10 * noise + 4
    steepness = np.log(steps / (heights + faint) + _NO_EDGE).mean(axis=0)
    return float((_of_subject(steepness) - _ORDINARY) / _SPREAD)


def _whole_tiles(grey: np.ndarray) -> np.ndarray:
    """Mirrored out to whole tiles and a border of one pixel."""
    return np.pad(grey, [(1, 1 + -side % _TILE) for side in grey.shape], mode="reflect")


def _neighbours(grey: np.ndarray, down: int, across: int) -> np.ndarray:
    return grey[1 + down : grey.shape[0] - 1 + down, 1 + across : grey.shape[1] - 1 + across]


def _by_tile(values: np.ndarray, combine: Callable[..., np.ndarray]) -> np.ndarray:
    strips = combine(values.reshape(-1, _TILE, values.shape[1]), axis=1)
    return combine(strips.reshape(len(strips), -1, _TILE), axis=2)


def _noise(grey: np.ndarray) -> float:
    """Immerkær's estimate of its standard deviation, in the calmest tiles."""
    residue = np.abs(np.diff(np.diff(grey, 2, axis=0), 2, axis=1))
    return float(np.quantile(_by_tile(residue, np.sum), 0.1) / _TILE**2 / 4.8)


def _of_subject(tiles: np.ndarray) -> float:
    """A mean over the best tiles, in which the middle of the frame counts most and its rim hardly at all."""
    order = np.argsort(-tiles, axis=None)
    areas = np.outer(*(np.hanning(side + 2)[1:-1] for side in tiles.shape)).ravel()[order]
    better = (np.cumsum(areas) - areas) / areas.sum()
    return float(np.average(tiles.ravel()[order], weights=areas * np.exp(-better / _SUBJECT_SHARE)))
