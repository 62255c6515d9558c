"""Files → vectors and thumbnails. It touches no store, so it runs on any thread or machine."""

from __future__ import annotations

import errno
import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import platformdirs
import xxhash

from rankviz import __version__
from rankviz.encoders.base import EXACT, Encoder, Tower
from rankviz.store.index import WHOLE_PHOTO, Indexed

if TYPE_CHECKING:
    from PIL import Image

_DRIVE_ERRORS = (errno.EIO, errno.ENXIO, errno.ENODEV, errno.ENOTCONN, errno.ESTALE, errno.ETIMEDOUT)


@dataclass(frozen=True)
class Recipe:
    encoder: Encoder
    variant: str
    view: str  # photo, flipped or faces
    cache: Path

    @property
    def tower(self) -> Tower:
        return self.encoder.tower(self.variant, self.cache)

    @property
    def space(self) -> str:
        return f"{self.encoder.key}|{self.variant}|{self.view}"


@functools.cache
def decoder_version() -> str:
    from importlib.metadata import version

    return " ".join([__version__, *map(version, ("pillow", "pillow-heif", "rawpy"))])


def content_of(data: bytes) -> bytes:
    return xxhash.xxh3_128_digest(data)


def _failure(error: Exception) -> Indexed:
    if isinstance(error, OSError):
        return Indexed(
            error=error.strerror or "cannot be read", lasting=False, drive_failed=error.errno in _DRIVE_ERRORS
        )
    if isinstance(error, MemoryError):
        return Indexed(error="too large for the memory that is free", lasting=False)
    return Indexed(error=str(error))


def read_files(
    files: Iterable[str], is_stored: Callable[[bytes], bool]
) -> Iterator[tuple[Indexed, bytes | None]]:
    """For each file its result so far, and its bytes if they are still to be embedded."""
    from rankviz.photos.decode import UnreadablePhoto, read_file

    for file in files:
        try:
            data = read_file(file)
        except (UnreadablePhoto, OSError, MemoryError) as error:
            yield _failure(error), None
        else:
            content = content_of(data)
            yield Indexed(content), None if is_stored(content) else data


def embed_photos(recipe: Recipe, photos: Iterable[tuple[Indexed, bytes | None]]) -> list[Indexed]:
    from rankviz.photos.decode import UnreadablePhoto
    from rankviz.photos.metadata import read_metadata

    if not recipe.cache.is_dir():  # on a cluster's worker
        recipe = replace(recipe, cache=platformdirs.user_cache_path("rankviz", appauthor=False))
    results: list[Indexed] = []
    inputs: list[tuple[Indexed, list[object]]] = []
    for result, data in photos:
        try:
            views = None if data is None else _views_of(data, recipe, result)
        except (UnreadablePhoto, MemoryError) as error:
            result, views = _failure(error), None
        results.append(result)
        if data is not None and views is not None:
            result.metadata = msgspec.msgpack.encode(read_metadata(data))
            inputs.append((result, [recipe.tower.prepare(view) for view in views]))
    batch = [pixels for _, prepared in inputs for pixels in prepared]
    vectors = recipe.tower.embed(batch) if batch else np.empty((0, 0))
    for result, prepared in inputs:
        result.vectors, vectors = vectors[: len(prepared)], vectors[len(prepared) :]
    no_numbers = Indexed(error="the encoder gave no finite numbers for it", lasting=False)
    return [one if one.vectors is None or np.isfinite(one.vectors).all() else no_numbers for one in results]


def _views_of(data: bytes, recipe: Recipe, result: Indexed) -> list[Image.Image]:
    """The pictures to embed. Their thumbnails, from the same decode, go into `result`."""
    from PIL import ImageOps

    from rankviz.photos.decode import THUMBNAIL_SIDE, decode, thumbnail_of

    if recipe.view == "faces":
        from rankviz.photos import faces

        # Every variant searches the same pixels, so that a face has the same number in all of them.
        photo = decode(data, faces.SEARCH_SIDE)
        result.boxes = faces.find_faces(photo, recipe.cache)
        source = photo
        if len(result.boxes) and min(photo.size) == faces.SEARCH_SIDE:
            wanted = None if recipe.variant == EXACT else faces.side_for_crops(result.boxes)
            source = photo if wanted and wanted <= faces.SEARCH_SIDE else decode(data, wanted)
        crops = [faces.crop_face(source, box) for box in result.boxes]
        result.thumbnails = {face: thumbnail_of(crop) for face, crop in enumerate(crops)}
        result.thumbnails[WHOLE_PHOTO] = thumbnail_of(photo)
        return crops
    side = None if recipe.variant == EXACT else recipe.encoder.short_side
    photo = decode(data, side and max(side, THUMBNAIL_SIDE))
    result.thumbnails = {WHOLE_PHOTO: thumbnail_of(photo)}
    return [ImageOps.mirror(photo) if recipe.view == "flipped" else photo]
