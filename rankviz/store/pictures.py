"""A photo's pixels by its id, wherever its file now is."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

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
