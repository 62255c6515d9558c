"""What a runtime is given, and what it offers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

if TYPE_CHECKING:
    from PIL import Image

# A variant is a way to run an encoder. Vectors of two variants are close, but one ranking never mixes them.
EXACT = "exact"  # a full decode, the model's own preprocessing, float32
REDUCED = "reduced"  # a reduced decode, float32
HALF = "half"  # a reduced decode, float16 on a GPU
INT8 = "int8"  # a reduced decode, 8-bit integers
INT7 = "int7"  # the same with 7-bit weights, for processors on which 8 overflow


class Tower(Protocol):
    """One variant of an encoder's image side. Several threads may use it at once."""

    def prepare(self, image: Image.Image) -> Any:
        """Reduce a photo to the model's input, so that a batch does not hold whole photos."""

    def embed(self, prepared: Sequence[Any]) -> np.ndarray:
        """(n, d) unit vectors."""


class LayeredTower(Tower, Protocol):
    """That of a model whose spec has a checkpoint."""

    def embed_with_layers(self, prepared: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Also each middle block's mean over its tokens, side by side, from the same pass."""


@dataclass
class Network:
    """An image encoder in torch: `module` maps photos at their input size, standardised, to (n, d)."""

    module: Any
    to_input_size: Callable[[Image.Image], Image.Image]
    mean: tuple[float, ...]
    std: tuple[float, ...]

    @functools.cached_property
    def side(self) -> int:
        from PIL import Image

        return self.to_input_size(Image.new("RGB", (64, 64))).height


def centre_square(image: Image.Image, side: int) -> Image.Image:
    """CLIP's resize and centre crop."""
    from PIL import Image

    from rankviz.photos.decode import scaled_size, without_far_ends

    image = without_far_ends(image)
    image = image.resize(scaled_size(image.size, side), Image.Resampling.BICUBIC)
    left, top = (round((length - side) / 2) for length in image.size)
    return image.crop((left, top, left + side, top + side))


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))
