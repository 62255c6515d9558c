"""The default encoder's image side on ONNX Runtime: one single-threaded stream a core, and no torch."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from rankviz.encoders.base import unit
from rankviz.onnx_models.stream import Stream
from rankviz.photos.decode import scaled_size, without_far_ends

_SIDE, _PATCH = 224, 32
_PHOTOS_PER_PASS = 8  # more no longer fit the processor's cache


class OnnxTower(Stream):
    @staticmethod
    def prepare(image: Image.Image) -> np.ndarray:
        """CLIP's resize and centre crop, cut into (patches, 32·32·3) bytes."""
        image = without_far_ends(image)
        image = image.resize(scaled_size(image.size, _SIDE), Image.Resampling.BICUBIC)
        left, top = (round((side - _SIDE) / 2) for side in image.size)
        pixels = np.asarray(image.crop((left, top, left + _SIDE, top + _SIDE)))
        grid = _SIDE // _PATCH
        return pixels.reshape(grid, _PATCH, grid, -1).swapaxes(1, 2).reshape(grid * grid, -1)

    def embed(self, prepared: Sequence[np.ndarray]) -> np.ndarray:
        passes = np.split(np.stack(prepared), range(_PHOTOS_PER_PASS, len(prepared), _PHOTOS_PER_PASS))
        return unit(np.concatenate([self.run(photos)[0] for photos in passes]))
