"""Photos marked as kept (1) or rejected (−1).

A mark belongs to one file, so one of two identical files can be rejected. It finds that file again after a
move or a rename by its content, and after an edit by its name and capture time.
"""

import os
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from rankviz.album.catalog import Catalog
from rankviz.album.database import Database

_PART = 4  # bytes
_BURST = 12  # photos either side, by name, that may have been taken in the same second


class _File(NamedTuple):
    place: bytes  # a hash of each part of the path, the name first: a forgotten album leaves no names here
    content: bytes
    moment: bytes | None  # what an edit leaves as it was


class _Row(NamedTuple):
    mark: int
    number: int
    file: _File


class Marks:
    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._matched_for: object = None
        self._matched: dict[int, _Row] = {}
        self._writes = 0

    @property
    def changes(self) -> object:
        """Differs from its last value whenever a mark may have changed, here or in another process."""
        return self._writes, self._database.query("PRAGMA data_version")

    def of(self, catalog: Catalog) -> np.ndarray:
        """For each of the catalog's photos: 1 if kept, −1 if rejected, else 0."""
        marks = np.zeros(len(catalog.paths), np.int8)
        with self._lock:
            rows = self._rows(catalog)
            marks[list(rows)] = [row.mark for row in rows.values()]
        return marks

    def set(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        with self._lock:
            rows = self._rows(catalog)
            # Look-alikes are recorded as unmarked, or a mark could pass to them after a rename.
            files = {
                p: file
                for p, file in _with_look_alikes(catalog, marks).items()
                if p in marks or p not in rows
            }
            self._write(catalog, {photo: (marks.get(photo, 0), file) for photo, file in files.items()})
            self._note_copies_elsewhere(catalog, files.values())

    def _note_copies_elsewhere(self, catalog: Catalog, files: Iterable[_File]) -> None:
        """Or deleting a rejected duplicate would look like a move to the other album."""
        copies = {
            file._replace(place=_place(path))
            for file in files
            for path in catalog.store.files_with(file.content)
            if not path.startswith(catalog.prefix) and os.path.exists(path)
        }
        if copies:
            with self._database.transaction() as database:
                copies -= set(database.execute("SELECT place, content, moment FROM marks"))
                database.executemany("INSERT INTO marks VALUES (0, NULL, ?, ?, ?)", copies)

    def _write(self, catalog: Catalog, marked: Mapping[int, tuple[int, _File]]) -> None:
        written = {}
        with self._database.transaction() as database:
            for photo, (mark, file) in marked.items():
                if (old := self._matched.get(photo)) and not _is_borrowed(catalog, old, file):
                    database.execute("DELETE FROM marks WHERE number = ?", (old.number,))
                added = database.execute("INSERT INTO marks VALUES (?, NULL, ?, ?, ?)", (mark, *file))
                written[photo] = _Row(mark, added.lastrowid or 0, file)
        self._matched |= written
        self._writes += 1

    def _rows(self, catalog: Catalog) -> dict[int, _Row]:
        others_writes = self._database.query("PRAGMA data_version")
        if (now := (catalog, catalog.revision, others_writes)) == self._matched_for:
            return self._matched
        stored = self._database.query("SELECT * FROM marks ORDER BY number")
        rows = [_Row(mark, number, _File(*file)) for mark, number, *file in stored]
        settled = bool(rows) and catalog.is_read
        self._matched, changed = _match(rows, catalog)
        self._matched_for = now
        # Noting each move or edit lets a mark outlast the next one too.
        if changed and settled:
            own = {
                photo: (self._matched[photo].mark, file)
                for photo, file in changed.items()
                if not _is_borrowed(catalog, self._matched[photo], file)
            }
            with suppress(sqlite3.OperationalError):  # a full disk must not hide the marks
                self._write(catalog, own)
        return self._matched


def _place(path: str) -> bytes:
    """Without the suffix, since a RAW file and its JPEG are one photo."""
    parts = os.fsencode(os.path.splitext(path)[0].replace(os.sep, "/")).split(b"/")
    return b"".join(map(xxhash.xxh32_digest, reversed(parts)))


def _is_borrowed(catalog: Catalog, row: _Row, copy: _File) -> bool:
    """Whether the file that was marked is still in its own place."""
    return row.file.place != copy.place and any(
        _place(file) == row.file.place and os.path.exists(file)
        for file in catalog.store.files_with(row.file.content)
    )


def _describe(catalog: Catalog, photos: Iterable[int]) -> dict[int, _File]:
    from rankviz.photos.metadata import Metadata

    contents = {photo: content for photo in photos if (content := catalog.contents[photo])}
    metadata, decoder = catalog.store.metadata(list(contents.values())), msgspec.msgpack.Decoder(Metadata)

    def moment(content: bytes) -> bytes | None:
        """Without a date, only an edit of the tags is recognised."""
        taken = decoder.decode(metadata[content]).taken if content in metadata else None
        lasting = catalog.store.thumbnail(content) if taken is None else b"%.3f" % taken
        return lasting and xxhash.xxh3_64_digest(lasting)

    return {p: _File(_place(catalog.file(p)), content, moment(content)) for p, content in contents.items()}


def _with_look_alikes(catalog: Catalog, photos: Collection[int]) -> dict[int, _File]:
    """These photos, identical files, and neighbours from the same moment."""
    contents = {catalog.contents[photo] for photo in photos}
    same = _describe(catalog, (p for p, content in enumerate(catalog.contents) if content in contents))
    near = {
        p for photo in photos for p in range(len(catalog.paths))[max(photo - _BURST, 0) : photo + _BURST + 1]
    }
    moments = {file.moment for file in same.values() if file.moment}
    return same | {
        p: file for p, file in _describe(catalog, near - same.keys()).items() if file.moment in moments
    }


def _match(rows: list[_Row], catalog: Catalog) -> tuple[dict[int, _Row], dict[int, _File]]:
    """Give each row to at most one photo: that whose path ends most like its own.

    Also describes the photos that are not as their rows say.
    """
    contents, matched = list(catalog.contents) if rows else [], {}
    unmoved, known = {row.file[:2]: row for row in rows}, {row.file.content for row in rows}
    for photo, content in enumerate(contents):
        if content in known and (row := unmoved.pop((_place(catalog.file(photo)), content), None)):
            matched[photo] = row
    if not (left := sorted(unmoved.values())):
        return matched, {}

    known, names = {row.file.content for row in left}, {row.file.place[:_PART] for row in left}
    files = _describe(
        catalog,
        (
            photo
            for photo, path in enumerate(catalog.paths)
            if photo not in matched and (contents[photo] in known or _place(path.rpartition("/")[2]) in names)
        ),
    )
    longest = max((len(file.place) for file in files.values()), default=0)
    for trait, shortest in (("content", 0), ("moment", _PART)):
        for length in range(longest, shortest - 1, -_PART):
            waiting = defaultdict(list)
            for row in left:
                if value := getattr(row.file, trait):
                    waiting[value, row.file.place[:length]].append(row)
            for photo, file in files.items():
                if photo not in matched and (
                    alike := waiting.get((getattr(file, trait), file.place[:length]))
                ):
                    matched[photo] = alike.pop()  # in doubt, kept before unmarked before rejected
            taken = {row.number for row in matched.values()}
            left = [row for row in left if row.number not in taken]
    return matched, {photo: file for photo, file in files.items() if photo in matched}
