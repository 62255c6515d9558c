"""A photo's pixels by its id, wherever its file now is."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from rankviz.errors import RankvizError
from rankviz.store.catalog import content_of
from rankviz.store.index import WHOLE_PHOTO, Store

if TYPE_CHECKING:
    from PIL import Image


def is_id(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch("[0-9a-f]{32}", text))


class Pictures:
    def __init__(self, store: Store) -> None:
        self._store = store

    def thumbnail(self, id: str, face: int | None = None) -> bytes:
        if is_id(id) and (
            jpeg := self._store.thumbnail(bytes.fromhex(id), WHOLE_PHOTO if face is None else face)
        ):
            return jpeg
        raise RankvizError("That photo is not indexed.")

    def has(self, id: str, face: int | None) -> bool:
        return bool(self._store.thumbnail(bytes.fromhex(id), WHOLE_PHOTO if face is None else face))

    def original(self, id: str) -> tuple[str, bytes]:
        """A file that still has this content, and its bytes."""
        from rankviz.photos.decode import read_file

        for file in self._store.files_with(bytes.fromhex(id)) if is_id(id) else []:
            with suppress(OSError, RankvizError):
                if content_of(data := read_file(file)).hex() == id:
                    return file, data
        raise RankvizError("That photo's file has moved or changed, or its drive is unplugged.")

    def pixels(self, id: str, short_side: int | None = None) -> Image.Image:
        """From the original, or from the thumbnail while that is out of reach."""
        from rankviz.photos.decode import decode

        try:
            _, data = self.original(id)
        except RankvizError:
            data = self.thumbnail(id)
        return decode(data, short_side)

    def tile(self, id: str, face: int | None, side: int) -> Image.Image:
        """What was scored: the face, or the whole photo."""
        from rankviz.photos.decode import THUMBNAIL_SIDE, decode

        if face is None and side > THUMBNAIL_SIDE:
            return self.pixels(id, side)
        return decode(self.thumbnail(id, face))

    def square(self, id: str, face: int | None, side: int | None) -> Image.Image:
        """The face, or the middle of the photo, at about that side. With none, at the original's own."""
        from rankviz.photos.decode import THUMBNAIL_SIDE

        if side and side <= THUMBNAIL_SIDE:
            picture = self.tile(id, face, side)
        else:
            picture = self.pixels(id, side) if face is None else self._face(id, face, side)
        short = min(picture.size)
        left, top = (picture.width - short) // 2, (picture.height - short) // 2
        return picture.crop((left, top, left + short, top + short))

    def _face(self, id: str, face: int, side: int | None) -> Image.Image:
        """Framed like its thumbnail, which stands in while the original is out of reach."""
        from rankviz.photos.decode import decode
        from rankviz.photos.faces import crop_face

        content, thumbnail = bytes.fromhex(id), self.thumbnail(id, face)
        try:
            _, data = self.original(id)
        except RankvizError:
            return decode(thumbnail)
        detector = max(key for key in self._store.keys_of(content) if key.name == "faces")
        found = self._store.output(detector, content)
        box = np.frombuffer(found.boxes, "<f4").reshape(-1, 4)[face]
        landmarks = np.frombuffer(found.data, "<f4").reshape(-1, 5, 2)[face] if found.data else None
        return crop_face(decode(data), box, landmarks, side)
