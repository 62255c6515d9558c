"""An encoder's vector for a photo, for its mirror image, or for each of its faces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from rankviz.encoders.base import EXACT, Encoder, Tower
from rankviz.encoders.middle_layers import project
from rankviz.encoders.towers import LayeredTower
from rankviz.indexing.extractor import Extractor, Photo, models_folder
from rankviz.indexing.extractors.faces import FaceDetector
from rankviz.store.catalog import content_of
from rankviz.store.index import Failure, Output, as_float32


@dataclass
class _Prepared:
    inputs: list[Any]  # of the model: one for the photo, or one a face
    boxes: bytes = b""  # that they were cut from
    layers: np.ndarray | None = None  # once the model has seen them


class Embedding(Extractor):
    """Its version stands for the decoding and cropping that come before the encoder."""

    def __init__(self, encoder: Encoder, variant: str, view: str, cache: Path) -> None:
        """`view` is photo, flipped or faces."""
        self._encoder, self.variant, self._view, self._cache = encoder, variant, view, cache
        self.name = f"{encoder.key}|{variant}|{view}"
        self.detector = FaceDetector(cache) if view == "faces" else None
        self.has_layers = encoder.model_spec.checkpoint is not None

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
            return _Prepared(list(map(self._tower.prepare, crops)), photo.outputs[self.detector.key].boxes)
        pixels = photo.at(self.side)
        return _Prepared(
            [self._tower.prepare(ImageOps.mirror(pixels) if self._view == "flipped" else pixels)]
        )

    def finish(self, extracted: list[_Prepared]) -> list[Output | Failure]:
        batch = [pixels for photo in extracted for pixels in photo.inputs]
        ends = np.cumsum([len(photo.inputs) for photo in extracted])[:-1]
        if batch and (checkpoint := self._encoder.model_spec.checkpoint):
            vectors, means = cast(LayeredTower, self._tower).embed_with_layers(batch)
            for photo, layers in zip(extracted, np.split(project(checkpoint, means), ends), strict=True):
                photo.layers = layers
        else:
            vectors = self._tower.embed(batch) if batch else np.empty((0, 0))
        return list(map(_output, np.split(vectors, ends), [photo.boxes for photo in extracted]))


class GivenVectors(Extractor):
    """Stands in for an embedding whose vectors the user has brought."""

    def __init__(self, embedding: Embedding, by_content: Mapping[bytes | None, np.ndarray]) -> None:
        self.name, self.version, self._by_content = embedding.name, embedding.version, by_content

    def extract(self, photo: Photo) -> Output | Failure:
        if (vector := self._by_content.get(content_of(photo.data))) is None:
            # With no source it is not stored, which would hide the photo from every other encoder too.
            return Failure("the file of embeddings has no vector for it")
        return _output(vector[None])


class MiddleLayers(Extractor):
    """They come from the embedding's own pass. Only a photo that is embedded already needs another."""

    def __init__(self, embedding: Embedding) -> None:
        self._embedding, self.name = embedding, f"{embedding.name}|layers"

    @property
    def side(self) -> int | None:
        return self._embedding.side

    @property
    def needs(self) -> Sequence[Extractor]:
        return [*self._embedding.needs, self._embedding]

    def extract(self, photo: Photo) -> _Prepared:
        prepared = photo.outputs[self._embedding.key]
        return prepared if isinstance(prepared, _Prepared) else self._embedding.extract(photo)

    def finish(self, extracted: list[_Prepared]) -> list[Output | Failure]:
        if unseen := [photo for photo in extracted if photo.layers is None]:
            self._embedding.finish(unseen)
        return [_output(np.empty(0) if photo.layers is None else photo.layers) for photo in extracted]


def _output(rows: np.ndarray, boxes: bytes = b"") -> Output | Failure:
    if not np.isfinite(rows).all():
        return Failure("the encoder gave no finite numbers for it")
    return Output(len(rows), as_float32(rows), boxes)
