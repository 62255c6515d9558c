"""A CLIP checkpoint's image side on ONNX Runtime: one single-threaded stream a core, and no torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from rankviz.encoders.specs import ClipCheckpoint
from rankviz.encoders.towers import centre_square, unit
from rankviz.onnx_models.stream import Stream

_PHOTOS_PER_PASS = 8  # more no longer fit the processor's cache


class OnnxTower(Stream):
    def __init__(
        self,
        checkpoint: ClipCheckpoint,
        model: Path | bytes,
        constants: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(model, constants)
        self._side, self._patch = checkpoint.side, checkpoint.patch

    def prepare(self, image: Image.Image) -> np.ndarray:
        """CLIP's resize and centre crop, cut into (patches, patch · patch · 3) bytes."""
        pixels, grid = np.asarray(centre_square(image, self._side)), self._side // self._patch
        return pixels.reshape(grid, self._patch, grid, -1).swapaxes(1, 2).reshape(grid * grid, -1)

    def embed(self, prepared: Sequence[np.ndarray]) -> np.ndarray:
        return self.embed_with_layers(prepared)[0]

    def embed_with_layers(self, prepared: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        passes = np.split(np.stack(prepared), range(_PHOTOS_PER_PASS, len(prepared), _PHOTOS_PER_PASS))
        embeddings, means, *_ = zip(*map(self.run, passes), strict=True)
        return unit(np.concatenate(embeddings)), np.concatenate(means)
