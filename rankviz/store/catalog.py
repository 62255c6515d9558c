"""A list of files, and what was known of their contents at one moment."""

import functools
import os
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import xxhash

from rankviz.photos.cloud import NOT_HERE
from rankviz.photos.files import Listing
from rankviz.store.index import Store


def content_of(data: bytes) -> bytes:
    """What a photo is known by, wherever its file is. In hexadecimal, this is its id."""
    return xxhash.xxh3_128_digest(data)


def file_key(path: str) -> str:
    """Names a file of an album, as an id names a content, in a form that any page can hold."""
    return xxhash.xxh3_64_hexdigest(os.fsencode(path))


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """It never changes. A photo is known by its place in `paths`, which are sorted."""

    store: Store
    listing: Listing
    prefix: str  # the folder, ending in a separator; empty if the paths are absolute
    contents: Sequence[bytes | None]  # None until a file is read
    failures: Mapping[int, str]  # why each unreadable photo is so
    keyed: Callable[[], dict[str, int]]  # each photo by its file's key

    @property
    def paths(self) -> list[str]:
        return self.listing.paths

    def numbered_like(self, other: "Catalog | None") -> bool:
        """Whether a place means the same file in both."""
        return other is not None and self.keyed is other.keyed

    @property
    def readable(self) -> int:
        return len(self.paths) - len(self.failures)

    @functools.cached_property
    def skipped(self) -> dict[str, str]:
        failed = {self.paths[photo]: why for photo, why in self.failures.items()}
        return failed | dict.fromkeys(self.listing.absent, NOT_HERE) | self.listing.unreadable

    @functools.cached_property
    def skipped_by_reason(self) -> dict[str, list[str]]:
        """The rarest reason first, so that thousands of videos hide no damaged photo."""
        groups: dict[str, list[str]] = {}
        for path, reason in sorted(self.skipped.items()):
            groups.setdefault(reason, []).append(path)
        return dict(sorted(groups.items(), key=lambda group: len(group[1])))

    @functools.cached_property
    def is_read(self) -> bool:
        """Whether every readable file's content is known."""
        return self.contents.count(None) == len(self.failures)

    def file(self, photo: int) -> str:
        return self.prefix + self.paths[photo]

    def id_of(self, photo: int) -> str:
        return (self.contents[photo] or b"").hex()

    def photo_at(self, path: str) -> int | None:
        photo = bisect_left(self.paths, path)
        return photo if self.paths[photo : photo + 1] == [path] else None

    def photo_with(self, content: bytes) -> int | None:
        """The first of the files with this content."""
        return self._first_with.get(content)

    @functools.cached_property
    def _first_with(self) -> dict[bytes | None, int]:
        return dict(zip(self.contents[::-1], range(len(self.paths))[::-1], strict=True))


def find_again(catalog: Catalog, file: str, content: bytes | None) -> int | None:
    """The file may have been renamed or edited since, and another may have taken its name."""
    named = catalog.keyed().get(file)
    if content is None or (named is not None and catalog.contents[named] == content):
        return named
    moved = catalog.photo_with(content)
    return named if moved is None else moved
