"""Which stored mark belongs to which file.

A mark belongs to one file, and a file that is missing may only be unplugged. So a row goes with a file only
on evidence that it is that very file, moved or edited. A copy starts with the mark, in a row of its own.
"""

import functools
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import xxhash

from rankviz.store.catalog import Catalog
from rankviz.store.sketch import likeness, sketch_of

_PART = 4  # bytes of a place
# Of sketches. Unrelated photos seldom pass 0.7, and a crop to 60% of each side seldom falls under 0.75.
_EDITED, _RETAGGED = 0.75, 0.95


class Traits(NamedTuple):
    place: bytes  # a hash of each part of the path, the name first: a forgotten album leaves no names here
    content: bytes
    moment: bytes | None = None  # a hash of the capture time, or else of the pixels
    sketch: bytes | None = None
    inode: bytes | None = None  # what a move keeps, and a copy does not
    folder: bytes | None = None  # the same for its folder


class Row(NamedTuple):
    mark: int
    number: int
    file: Traits


class Match(NamedTuple):
    mark: int
    own: Row | None  # None for a copy that has no row yet
    recorded: bool  # whether that row says all there is to say of the file


def place_of(path: str) -> bytes:
    """Without the suffix, since a RAW file and its JPEG are one photo."""
    parts = os.fsencode(os.path.splitext(path)[0].replace(os.sep, "/")).split(b"/")
    return b"".join(map(xxhash.xxh32_digest, reversed(parts)))


def _inode_of(path: str, is_folder: bool = False) -> bytes | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if not status.st_ino or (status.st_nlink > 1 and not is_folder):
        return None
    written = 0 if is_folder else status.st_mtime_ns  # a deleted file's number is soon given to another
    return xxhash.xxh3_64_digest(b"%d %d %d" % (status.st_dev, status.st_ino, written))


class Describer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._folder = functools.cache(lambda path: _inode_of(path, is_folder=True))

    def taken(self, content: bytes) -> float | None:
        from rankviz.photos.metadata import Metadata

        packed = self._catalog.store.metadata([content]).get(content)
        return self._catalog.store.unpacked(packed, Metadata).taken if packed else None

    def outline(self, path: str, content: bytes) -> Traits:
        """Without the traits that take longer to find."""
        taken = self.taken(content)
        lasting = self._catalog.store.thumbnail(content) if taken is None else b"%.3f" % taken
        moment = lasting and xxhash.xxh3_64_digest(lasting)
        return Traits(place_of(path), content, moment, folder=self._folder(os.path.dirname(path)))

    def sketch(self, content: bytes) -> bytes | None:
        thumbnail = self._catalog.store.thumbnail(content)
        return thumbnail and sketch_of(thumbnail)

    def __call__(self, path: str, content: bytes) -> Traits:
        return self.outline(path, content)._replace(sketch=self.sketch(content), inode=_inode_of(path))


def original_of(place: bytes, rows: Iterable[Row]) -> Row | None:
    """That whose path ends most like the copy's. In doubt, kept goes before unmarked before rejected."""

    def nearness(row: Row) -> tuple[int, int]:
        return len(os.path.commonprefix([place, row.file.place])) // _PART, row.mark

    return max(rows, key=nearness, default=None)


def match(rows_with: dict[bytes, list[Row]], catalog: Catalog) -> dict[int, Match]:
    """`rows_with` has each content's rows, oldest first."""
    if not rows_with:
        return {}
    contents, files_with = list(catalog.contents), defaultdict(list)
    for photo, content in enumerate(contents):
        if content in rows_with:
            files_with[content].append(photo)
    matches: dict[int, Match] = {}
    for content, photos in files_with.items():
        matches |= _same_files(rows_with[content], photos, catalog)

    claimed = {found.own.number for found in matches.values() if found.own}
    named = defaultdict(list)
    for rows in rows_with.values():
        for row in rows:
            named[row.file.place[:_PART]].append(row)
    describe = functools.cache(lambda: Describer(catalog))
    for photo, content in enumerate(contents):
        if not content or photo in matches:
            continue
        namesakes = named.get(place_of(catalog.paths[photo].rpartition("/")[2]), [])
        if not (namesakes or content in rows_with):
            continue
        path = catalog.file(photo)
        place = place_of(path)
        here = [row for row in namesakes if row.file.place == place]
        before = _before_its_edit(here, path, content, describe()) or (
            None if here or content in rows_with else _before_its_edit(namesakes, path, content, describe())
        )
        if before and before.file.place == place and before.number not in claimed:
            claimed.add(before.number)
            matches[photo] = Match(before.mark, before, False)
        elif source := original_of(place, rows_with.get(content, [])) or before:
            matches[photo] = Match(source.mark, None, False)
    return matches


def _same_files(rows: Sequence[Row], photos: Sequence[int], catalog: Catalog) -> dict[int, Match]:
    """Pairs identical files with their rows: by inode, then by place, then as renamed within a folder."""
    files = {photo: Traits(place_of(catalog.file(photo)), b"") for photo in photos}
    if not (len(rows) == len(photos) == 1 and rows[0].file.place == files[photos[0]].place):
        files = {photo: file._replace(inode=_inode_of(catalog.file(photo))) for photo, file in files.items()}
    matches: dict[int, Match] = {}
    left = {row.number: row for row in rows}
    for trait in (lambda file: file.inode, lambda file: file.place, lambda file: file.place[_PART:]):
        waiting = defaultdict(list)
        for row in left.values():
            if value := trait(row.file):
                waiting[value].append(row)
        for photo, file in files.items():
            if photo not in matches and (alike := waiting.get(trait(file))):
                alike.sort(key=lambda row: (row.file.place == file.place and row.number, row.mark))
                row = left.pop(alike.pop().number)
                recorded = row.file.place == file.place and bool(row.file.sketch or not row.mark)
                matches[photo] = Match(row.mark, row, recorded)
    return matches


def _before_its_edit(rows: Sequence[Row], path: str, content: bytes, describe: Describer) -> Row | None:
    """Of rows with the file's name. Another picture can have that name, and with a reset clock that time."""
    if not (rows := [row for row in rows if row.file.moment]):
        return None
    file = describe.outline(path, content)

    def is_edit_of(row: Row) -> bool:
        same_moment, same_folder = row.file.moment == file.moment, row.file.folder == file.folder
        in_place = row.file.place == file.place
        if same_moment and in_place and (same_folder or not row.file.folder):
            return True
        if not (row.file.sketch and (same_moment or in_place or same_folder)):
            return False
        may_be_retouched = (in_place or same_folder) and (same_moment or describe.taken(content) is None)
        sketch = describe.sketch(content)
        return bool(
            sketch and likeness(row.file.sketch, sketch) >= (_EDITED if may_be_retouched else _RETAGGED)
        )

    edited = [row for row in rows if is_edit_of(row)]
    return original_of(file.place, [row for row in edited if row.file.folder == file.folder] or edited)
