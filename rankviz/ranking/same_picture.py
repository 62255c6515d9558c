"""Whether two photos that look alike to the encoder hold the same pixels, give or take an edit or a crop."""

from __future__ import annotations

import functools
import io
from typing import TYPE_CHECKING

import numpy as np

from rankviz.store.catalog import Catalog
from rankviz.store.index import WHOLE_PHOTO

if TYPE_CHECKING:
    from PIL import Image

SAME = 0.5  # two people who pose alike share an outline, but not their fine detail
_SIDE = 64
_ZOOMS = 0.96 ** np.arange(1, 9)
_FEATURELESS = 1e-3


Verdicts = dict[tuple[bytes | None, bytes | None], bool]  # by two contents


class PixelCheck:
    def __init__(self, catalog: Catalog, verdicts: Verdicts) -> None:
        self._catalog, self._verdicts = catalog, verdicts
        self._grey = functools.lru_cache(256)(self._read)

    def __call__(self, first: int, second: int) -> bool:
        pair = self._catalog.contents[first], self._catalog.contents[second]
        if pair[0] != pair[1] and pair not in self._verdicts:
            one, other = self._grey(first), self._grey(second)
            self._verdicts[pair] = bool(one and other and detail_in_common(one, other) >= SAME)
        return self._verdicts.get(pair, True)

    def _read(self, photo: int) -> Image.Image | None:
        from PIL import Image

        jpeg = self._catalog.store.thumbnail(self._catalog.contents[photo] or b"", WHOLE_PHOTO)
        if not jpeg:
            return None
        picture = Image.open(io.BytesIO(jpeg))
        picture.draft("L", (3 * _SIDE // 2,) * 2)
        return picture.convert("L")


def detail_in_common(one: Image.Image, other: Image.Image) -> float:
    """The correlation of two grey pictures' fine detail, at the best shift and zoom or the first to do."""
    whole, best = (_spectrum(one, 1), _spectrum(other, 1)), 0.0
    if not (whole[0].any() or whole[1].any()):
        return 1
    zoomed = (pair for zoom in _ZOOMS for pair in ((one, zoom, whole[1]), (other, zoom, whole[0])))
    for picture, zoom, against in ((one, 1, whole[1]), *zoomed):
        best = max(best, float(np.fft.irfft2(_spectrum(picture, zoom) * against.conj()).max()))
        if best >= SAME:
            break
    return best


def _spectrum(picture: Image.Image, zoom: float) -> np.ndarray:
    """Of the detail in its middle square, at unit length."""
    from PIL import ImageFilter

    (width, height), half = picture.size, zoom * min(picture.size) / 2
    box = width / 2 - half, height / 2 - half, width / 2 + half, height / 2 + half
    square = picture.resize((_SIDE, _SIDE), box=box)
    detail = np.asarray(square, np.float32) - np.asarray(square.filter(ImageFilter.BoxBlur(2)))
    detail = np.sign(detail) * np.sqrt(np.abs(detail))  # or one strong edge would decide
    return np.asarray(np.fft.rfft2(detail / max(float(np.linalg.norm(detail)), _FEATURELESS)))
