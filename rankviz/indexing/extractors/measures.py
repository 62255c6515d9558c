"""What pixels measure. Each is stored as it enters a photo's vector: centred, and scaled to one spread."""

import numpy as np

from rankviz.axes.features import MEASURE_SPREAD
from rankviz.indexing.extractor import Extractor, Photo
from rankviz.store.index import Output, as_float32

# Of `tone_of` over ordinary photos.
_TONE_MEANS, _TONE_SPREADS = np.array([108, 54, 40, 14]), np.array([35, 16, 24, 36])


def tone_levels(stored: np.ndarray) -> np.ndarray:
    """Back in the units of `tone_of`."""
    return np.asarray(stored / MEASURE_SPREAD * _TONE_SPREADS + _TONE_MEANS)


class Tone(Extractor):
    name = "tone"

    @property
    def side(self) -> int:
        from rankviz.photos.decode import THUMBNAIL_SIDE

        return THUMBNAIL_SIDE

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.tone import tone_of

        return Output(data=as_float32(MEASURE_SPREAD * (tone_of(photo.pixels) - _TONE_MEANS) / _TONE_SPREADS))


class Sharpness(Extractor):
    name = "sharpness"

    @property
    def side(self) -> int:
        from rankviz.photos.sharpness import SIDE

        return SIDE

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.sharpness import sharpness_of

        return Output(data=as_float32(np.array([MEASURE_SPREAD * sharpness_of(photo.pixels)])))
