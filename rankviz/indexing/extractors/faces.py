"""Where a photo's faces are, and their crops."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rankviz.indexing.extractor import Extractor, Photo, models_folder
from rankviz.store.index import Output, as_float32

if TYPE_CHECKING:
    from PIL import Image

_SLOW_TO_DECODE = 150_000  # bytes; a smaller file is searched in about the time of a glance


class FaceDetector(Extractor):
    """Its data are five landmarks a face, as x and y in shares of the photo. Index format 1 kept none."""

    name = "faces"

    def __init__(self, cache: Path) -> None:
        self._cache = cache

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos import faces

        photo.shared[self.key] = found = Output(0)
        if self._is_worth_decoding(photo):
            boxes, landmarks = faces.find_faces(photo.about(faces.DECODE_SIDE), models_folder(self._cache))
            photo.shared[self.key] = found = Output(len(boxes), as_float32(landmarks), as_float32(boxes))
        return found

    def _is_worth_decoding(self, photo: Photo) -> bool:
        from rankviz.photos import faces
        from rankviz.photos.decode import THUMBNAIL_SIDE, UnreadablePhoto, decode

        if len(photo.data) >= _SLOW_TO_DECODE and photo.thumbnail:
            with suppress(UnreadablePhoto):  # a damaged thumbnail says nothing about the photo
                if min((thumbnail := decode(photo.thumbnail)).size) == THUMBNAIL_SIDE:  # not a panorama's
                    return faces.may_show_a_face(thumbnail, models_folder(self._cache))
        return True

    def crops(self, photo: Photo, *, exact: bool) -> list[Image.Image]:
        """From the pixels that were searched; with `exact`, from the full size."""
        from rankviz.photos import faces

        found = photo.outputs[self.key]
        if found.count and (self.key, exact) not in photo.shared:
            source = photo.at(None) if exact else photo.about(faces.DECODE_SIDE)
            landmarks = list(landmarks_of(found)) or [None] * found.count
            photo.shared[self.key, exact] = [
                faces.crop_face(source, *face) for face in zip(boxes_of(found), landmarks, strict=True)
            ]
        return list(photo.shared.get((self.key, exact), []))


def boxes_of(found: Output) -> np.ndarray:
    return np.frombuffer(found.boxes, "<f4").reshape(-1, 4)


def landmarks_of(found: Output) -> np.ndarray:
    return np.frombuffer(found.data, "<f4").reshape(-1, 5, 2)


class FaceThumbnails(Extractor):
    name = "face thumbnails"

    def __init__(self, detector: FaceDetector, *, exact: bool) -> None:
        self._detector, self._exact = detector, exact

    @property
    def needs(self) -> Sequence[Extractor]:
        return [self._detector]

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.decode import thumbnail_of

        crops = self._detector.crops(photo, exact=self._exact)
        return Output(len(crops), pictures=dict(enumerate(map(thumbnail_of, crops))))
