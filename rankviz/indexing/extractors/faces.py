"""Where a photo's faces are, and their crops."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rankviz.indexing.extractor import Extractor, Photo, models_folder
from rankviz.store.index import Output, as_float32

if TYPE_CHECKING:
    from PIL import Image


class FaceDetector(Extractor):
    """Its data are five landmarks a face, as x and y in shares of the photo. Index format 1 kept none."""

    name = "faces"

    def __init__(self, cache: Path) -> None:
        self._cache = cache

    @property
    def side(self) -> int:
        from rankviz.photos.faces import SEARCH_SIDE

        return SEARCH_SIDE

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos import faces

        boxes, landmarks = faces.find_faces(photo.at(self.side), models_folder(self._cache))
        return Output(len(boxes), as_float32(landmarks), as_float32(boxes))

    def crops(self, photo: Photo, *, exact: bool) -> list[Image.Image]:
        """Small faces are cut from a second, larger decode; with `exact`, all from the full size."""
        from rankviz.photos import faces
        from rankviz.photos.decode import decode

        boxes = np.frombuffer(photo.outputs[self.key].boxes, "<f4").reshape(-1, 4)
        if len(boxes) and (self.key, exact) not in photo.shared:
            source, wanted = photo.at(self.side), None if exact else faces.side_for_crops(boxes)
            if min(source.size) == self.side and not (wanted and wanted <= self.side):
                source = decode(photo.data, wanted)
            photo.shared[self.key, exact] = [faces.crop_face(source, box) for box in boxes]
        return list(photo.shared.get((self.key, exact), []))


class FaceThumbnails(Extractor):
    name = "face thumbnails"

    def __init__(self, detector: FaceDetector, *, exact: bool) -> None:
        self._detector, self._exact = detector, exact

    @property
    def side(self) -> int:
        return self._detector.side

    @property
    def needs(self) -> Sequence[Extractor]:
        return [self._detector]

    def extract(self, photo: Photo) -> Output:
        from rankviz.photos.decode import thumbnail_of

        crops = self._detector.crops(photo, exact=self._exact)
        return Output(len(crops), pictures=dict(enumerate(map(thumbnail_of, crops))))
