"""The default model with its middle layers, as an encoder that evaluation can set beside the plain one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from rankviz.encoders.base import Encoder, Tower, unit
from rankviz.encoders.middle_layers import project, width_of
from rankviz.encoders.specs import ClipCheckpoint
from rankviz.encoders.towers import LayeredTower
from rankviz.jobs import Progress


class LayeredEncoder(Encoder):
    has_text = True

    def __init__(self, name: str, base: Encoder) -> None:
        super().__init__(name)
        assert base.model_spec.checkpoint
        self._base, self._checkpoint = base, base.model_spec.checkpoint

    @property
    def short_side(self) -> int | None:
        return self._base.short_side

    def download(self, progress: Progress) -> None:
        self._base.download(progress)

    def _build_tower(self, variant: str, cache: Path) -> Tower:
        return _Joined(cast(LayeredTower, self._base.tower(variant, cache)), self._checkpoint)

    def embed_text(self, texts: Sequence[str]) -> np.ndarray:
        return np.pad(self._base.embed_text(texts), ((0, 0), (0, width_of(self._checkpoint))))


@dataclass
class _Joined:
    tower: LayeredTower
    checkpoint: ClipCheckpoint

    def prepare(self, image: Any) -> Any:
        return self.tower.prepare(image)

    def embed(self, prepared: Sequence[Any]) -> np.ndarray:
        embeddings, means = self.tower.embed_with_layers(prepared)
        return unit(np.hstack([embeddings, project(self.checkpoint, means)]))
