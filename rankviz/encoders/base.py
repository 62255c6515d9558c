"""What every encoder offers."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from rankviz.encoders.specs import CLIP_CUT_OFFS, CutOffs
from rankviz.errors import RankvizError
from rankviz.jobs import Cancelled, Progress

if TYPE_CHECKING:
    from PIL import Image

    from rankviz.store.workspace import Settings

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


class Encoder:
    has_text = False
    cut_offs: CutOffs = CLIP_CUT_OFFS

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.RLock()
        self._towers: dict[str, Tower] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """To another process it travels unloaded, and loads once there."""
        key = self.key  # worked out first, so that it travels too
        settings = {name: value for name, value in vars(self).items() if name not in _LOADED}
        return _revived, (type(self), key, settings)

    @property
    def key(self) -> str:
        """Names the weights in the store: it changes whenever the vectors would."""
        return self.name

    @property
    def signature(self) -> str:
        """What an axis keeps, to know these weights again on any machine."""
        return self.key

    def has_signature(self, signature: str) -> bool:
        """An empty one, as of a bare vector, is taken on trust."""
        return not signature or signature == self.signature

    def keep_key_in(self, settings: Settings) -> None:
        """For an encoder whose key has to be remembered from one run to the next."""

    @property
    def short_side(self) -> int | None:
        """The size that the model scales a photo's short side to, if a photo may be decoded that small."""
        return None

    @property
    def downloaded(self) -> bool:
        stop_at_once = Progress()
        stop_at_once.cancel()
        try:
            self.download(stop_at_once)
        except Cancelled:
            return False
        return True

    def download(self, progress: Progress) -> None:
        """Fetch the weights unless they are on this machine."""

    def network(self, untrained_seed: int | None = None) -> Network:
        """A fresh copy of the image side, which the caller may train. With a seed, its weights are random."""
        raise RankvizError(f"{self.name} is not a torch model, so it cannot be trained or re-initialised.")

    def tower(self, variant: str, cache: Path) -> Tower:
        """Loaded on first use. `cache` is where prepared models are kept."""
        with self._lock:
            if variant not in self._towers:
                self._towers[variant] = self._build_tower(variant, cache)
            return self._towers[variant]

    def _build_tower(self, variant: str, cache: Path) -> Tower:
        from rankviz.encoders.torch_tower import TorchTower

        return TorchTower(self.network(), half=variant == HALF)

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        """(n, d) unit vectors."""
        raise RankvizError(f"{self.name} reads only images, so prompts are off. Use photos or labels.")


_LOADED = ("_lock", "_towers", "_embed_text", "_settings")
_last_revived: dict[str, Encoder] = {}


def _revived(kind: type[Encoder], key: str, settings: dict[str, Any]) -> Encoder:
    if key not in _last_revived:
        encoder = kind.__new__(kind)
        Encoder.__init__(encoder, settings["name"])
        vars(encoder).update(settings)
        _last_revived.clear()
        _last_revived[key] = encoder
    return _last_revived[key]


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))
