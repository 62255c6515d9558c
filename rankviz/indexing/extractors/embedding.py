"""An encoder's vector for a photo, for its mirror image, or for each of its faces."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rankviz.encoders.base import EXACT, Encoder, Tower
from rankviz.indexing.extractor import Extractor, Photo, models_folder
from rankviz.indexing.extractors.faces import FaceDetector
from rankviz.store.index import Failure, Output, as_float32

_Prepared = tuple[list[Any], bytes]  # the model's inputs, and the boxes that they were cut from


class Embedding(Extractor):
    """Its version stands for the decoding and cropping that come before the encoder."""

    def __init__(self, encoder: Encoder, variant: str, view: str, cache: Path) -> None:
        """`view` is photo, flipped or faces."""
        self._encoder, self.variant, self._view, self._cache = encoder, variant, view, cache
        self.name = f"{encoder.key}|{variant}|{view}"
        self.detector = FaceDetector(cache) if view == "faces" else None

    @property
    def side(self) -> int | None:
        from rankviz.photos.decode import THUMBNAIL_SIDE

        if self.detector:
            return self.detector.side
        side = None if self.variant == EXACT else self._encoder.short_side
        return side and max(side, THUMBNAIL_SIDE)  # the same pixels, with or without a thumbnail to make

    @property
    def needs(self) -> Sequence[Extractor]:
        return [self.detector] if self.detector else []

    @property
    def _tower(self) -> Tower:
        return self._encoder.tower(self.variant, models_folder(self._cache))

    def extract(self, photo: Photo) -> _Prepared:
        from PIL import ImageOps

        if self.detector:
            crops = self.detector.crops(photo, exact=self.variant == EXACT)
            return [self._tower.prepare(crop) for crop in crops], photo.outputs[self.detector.key].boxes
        pixels = photo.at(self.side)
        picture = ImageOps.mirror(pixels) if self._view == "flipped" else pixels
        return [self._tower.prepare(picture)], b""

    def finish(self, extracted: list[_Prepared]) -> list[Output | Failure]:
        batch = [pixels for inputs, _ in extracted for pixels in inputs]
        vectors = self._tower.embed(batch) if batch else np.empty((0, 0))
        ends = np.cumsum([len(inputs) for inputs, _ in extracted])
        return [
            Output(len(rows), as_float32(rows), boxes)
            if np.isfinite(rows).all()
            else Failure("the encoder gave no finite numbers for it")
            for rows, (_, boxes) in zip(np.split(vectors, ends[:-1]), extracted, strict=True)
        ]
