"""What a mark knows its file by."""

import functools
import os
from contextlib import suppress
from typing import NamedTuple

import xxhash

from rankviz.photos.files import list_files
from rankviz.store.catalog import Catalog, content_of
from rankviz.store.inodes import inode_of
from rankviz.store.sketch import sketch_of

PART = 4  # bytes of a place


class Traits(NamedTuple):
    place: bytes  # a hash of each part of the path, the name first: a forgotten album leaves no names here
    content: bytes
    stamp: int | None = None
    inode: bytes | None = None  # what a move keeps, and a copy does not
    folder: bytes | None = None  # the same for its folder
    moment: bytes | None = None  # a hash of the capture time, or else of the pixels
    sketch: bytes | None = None


class Known(NamedTuple):
    """A file as the index has it."""

    path: str
    stamp: int

    @property
    def is_there(self) -> bool:
        return os.path.lexists(self.path)

    @property
    def is_unchanged(self) -> bool:
        return list_files([self.path]).stamps == [self.stamp]


def known(catalog: Catalog, photo: int) -> Known:
    return Known(catalog.file(photo), catalog.listing.stamps[photo])


def place_of(path: str) -> bytes:
    """Without the suffix, since a RAW file and its JPEG are one photo."""
    parts = os.fsencode(os.path.splitext(path)[0].replace(os.sep, "/")).split(b"/")
    return b"".join(map(xxhash.xxh32_digest, reversed(parts)))


class Describer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._folder = functools.cache(lambda path: inode_of(path, is_folder=True))
        self._read = functools.lru_cache(1)(self._read_again)
        self.files_with = functools.cache(self._files_with)

    def _files_with(self, content: bytes) -> dict[bytes, Known]:
        """By place, from every album."""
        store = self._catalog.store
        found = store.files(list(map(os.fsencode, store.files_with(content))))
        files = (Known(os.fsdecode(path), row[0]) for path, row in found.items())
        return {place_of(file.path): file for file in files}

    def _read_again(self, content: bytes) -> tuple[float | None, bytes | None]:
        """The capture time and thumbnail of a photo that another program has made the index forget."""
        from rankviz.photos.decode import THUMBNAIL_SIDE, UnreadablePhoto, decode, read_file, thumbnail_of
        from rankviz.photos.metadata import read_metadata

        if (photo := self._catalog.photo_with(content)) is not None:
            with suppress(OSError, UnreadablePhoto):
                if content_of(data := read_file(self._catalog.file(photo))) == content:
                    return read_metadata(data).taken, thumbnail_of(decode(data, THUMBNAIL_SIDE))
        return None, None

    def _thumbnail(self, content: bytes) -> bytes | None:
        return self._catalog.store.thumbnail(content) or self._read(content)[1]

    def taken(self, content: bytes) -> float | None:
        from rankviz.photos.metadata import Metadata

        packed = self._catalog.store.metadata([content]).get(content)
        return self._catalog.store.unpacked(packed, Metadata).taken if packed else self._read(content)[0]

    def sketch(self, content: bytes) -> bytes | None:
        thumbnail = self._thumbnail(content)
        return thumbnail and sketch_of(thumbnail)

    def whereabouts(self, file: Known, content: bytes) -> Traits:
        folder = self._folder(os.path.dirname(file.path))
        return Traits(place_of(file.path), content, file.stamp, inode_of(file.path), folder)

    def outline(self, file: Known, content: bytes) -> Traits:
        """Without the sketch, which takes longer."""
        taken = self.taken(content)
        lasting = self._thumbnail(content) if taken is None else b"%.3f" % taken
        return self.whereabouts(file, content)._replace(moment=lasting and xxhash.xxh3_64_digest(lasting))

    def __call__(self, file: Known, content: bytes) -> Traits:
        return self.outline(file, content)._replace(sketch=self.sketch(content))
