"""What every encoder offers."""

from __future__ import annotations

import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rankviz.encoders.specs import CutOffs, ModelSpec
from rankviz.encoders.towers import EXACT, HALF, INT7, INT8, REDUCED, Network, Tower, unit
from rankviz.errors import RankvizError
from rankviz.jobs import Cancelled, Progress

__all__ = ["EXACT", "HALF", "INT7", "INT8", "REDUCED", "Encoder", "KeyStore", "Network", "Tower", "unit"]


class KeyStore(Protocol):
    """Where an encoder may remember its key from one run to the next."""

    def get(self, name: str, /) -> bytes | None: ...

    def put(self, name: str, value: bytes, /) -> None: ...


class Encoder:
    """Maps photos, and perhaps words, to unit vectors in one space.

    `load_encoder` makes one from a name or a function. Subclass it to bring a model with text, or one that
    evaluation can train:

    - for photos, override `network` (a torch module), or `tower` (anything else);
    - for words, set `has_text` and override `embed_text`;
    - for filters and stacks that suit the model, set `cut_offs`.

    Args:
        name: Shown in results, and the key that vectors are stored under. Other weights need another name.

    Example:
        >>> import torch
        >>> from rankviz.encoders import Encoder, Network
        >>> class Tiny(Encoder):
        ...     def network(self, untrained_seed=None):
        ...         shrink = lambda photo: photo.resize((4, 4))
        ...         return Network(torch.nn.Flatten(), shrink, mean=(0.5,) * 3, std=(0.5,) * 3)
        >>> rankviz.evaluate("sample", encoders=Tiny("tiny"), methods="ridge").rows()[0]["encoder"]
        'tiny'
    """

    has_text = False
    model_spec = ModelSpec()

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.RLock()
        self._towers: dict[str, Tower] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """To another process it travels unloaded, and loads once there."""
        key = self.key  # worked out first, so that it travels too
        settings = {name: value for name, value in vars(self).items() if name not in _LOADED}
        return _revived, (type(self), key, settings)

    @functools.cached_property
    def cut_offs(self) -> CutOffs:
        """How alike two vectors must be, for filters and stacks."""
        return self.model_spec.cut_offs

    @property
    def title(self) -> str:
        """For the screen."""
        return self.name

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

    def keep_key_in(self, settings: KeyStore) -> None:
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
        from rankviz.encoders.torch.tower import TorchTower

        return TorchTower(self.network(), half=variant == HALF)

    @property
    def multilingual(self) -> Encoder | None:
        """Another encoder, for words that are not English, if this one cannot read them."""
        return None

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        """(n, d) unit vectors for n phrases, in the space of the photos' vectors."""
        raise RankvizError(f"{self.name} reads only images, so prompts are off. Use photos or labels.")


_LOADED = ("_lock", "_towers", "_embed_text", "_settings", "multilingual")
_last_revived: dict[str, Encoder] = {}


def _revived(kind: type[Encoder], key: str, settings: dict[str, Any]) -> Encoder:
    if key not in _last_revived:
        encoder = kind.__new__(kind)
        Encoder.__init__(encoder, settings["name"])
        vars(encoder).update(settings)
        _last_revived.clear()
        _last_revived[key] = encoder
    return _last_revived[key]
