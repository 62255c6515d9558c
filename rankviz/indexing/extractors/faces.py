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

    @property
    def side(self) -> int:
        from rankviz.photos.faces import DECODE_SIDE

        return DECODE_SIDE

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos import faces

        if not self._is_worth_decoding(photo):
            return Output(0)
        boxes, landmarks = faces.find_faces(photo.at(self.side), models_folder(self._cache))
        return Output(len(boxes), as_float32(landmarks), as_float32(boxes))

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
            source = photo.at(None if exact else self.side)
            landmarks = list(_landmarks(found)) or [None] * found.count
            photo.shared[self.key, exact] = [
                faces.crop_face(source, *face) for face in zip(_boxes(found), landmarks, strict=True)
            ]
        return list(photo.shared.get((self.key, exact), []))


def _boxes(found: Output) -> np.ndarray:
    return np.frombuffer(found.boxes, "<f4").reshape(-1, 4)


def _landmarks(found: Output) -> np.ndarray:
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


class FaceReview(Extractor):
    """Its count is 1 if the faces of index format 1 are worth finding again, and otherwise 0.

    Saved axes name a face by its number, so a photo stays as it is if a face would get another's.
    """

    name = "face review"

    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector

    @property
    def needs(self) -> Sequence[Extractor]:
        return [self._detector]

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.faces import roll_of

        if (stored := photo.outputs[self._detector.key]).data:
            return Output(0)
        old, new = _boxes(stored), _boxes(found := self._detector.extract(photo))
        centres = (new[:, None, :2] + new[:, None, 2:]) / 2
        now, before = np.nonzero(((old[:, :2] < centres) & (centres < old[:, 2:])).all(axis=2))
        rolls = [roll_of(points, photo.at(self._detector.side).size) for points in _landmarks(found)]
        is_same = len(old) == len(new) == len(now) and all(abs(roll) < 45 for roll in rolls)
        return Output(int(not is_same and np.array_equal(now, before)))
