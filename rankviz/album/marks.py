"""Photos marked as kept (1) or rejected (−1).

A mark belongs to one file, so one of two identical files can be rejected. It finds that file again after a
move or a rename by its content, and after an edit by its name and capture time.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from rankviz.album.catalog import Catalog
from rankviz.album.database import Database

_PART = 4  # bytes


class _File(NamedTuple):
    place: bytes  # a hash of each part of the path, the name first: a forgotten album leaves no names here
    content: bytes
    moment: bytes | None  # what an edit leaves as it was


class _Row(NamedTuple):
    number: int
    mark: int
    file: _File


class Marks:
    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._matched_for: object = None
        self._matched: dict[int, _Row] = {}

    def of(self, catalog: Catalog) -> np.ndarray:
        """For each of the catalog's photos: 1 if kept, −1 if rejected, else 0."""
        marks = np.zeros(len(catalog.paths), np.int8)
        with self._lock:
            rows = self._rows(catalog)
            marks[list(rows)] = [row.mark for row in rows.values()]
        return marks

    def set(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        with self._lock:
            rows, contents = self._rows(catalog), {catalog.contents[photo] for photo in marks}
            # Identical files are recorded as unmarked, or a mark could pass to them after a move.
            twins = {
                p: 0 for p, content in enumerate(catalog.contents) if content in contents and p not in rows
            }
            marks, written = twins | dict(marks), {}
            with self._database.transaction() as database:
                for photo, file in _describe(catalog, marks).items():
                    if photo in rows:
                        database.execute("DELETE FROM marks WHERE number = ?", (rows[photo].number,))
                    added = database.execute(
                        "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?)", (marks[photo], *file)
                    )
                    written[photo] = _Row(added.lastrowid or 0, marks[photo], file)
            rows |= written

    def _rows(self, catalog: Catalog) -> dict[int, _Row]:
        now = (
            catalog,
            catalog.revision,
            self._database.query("PRAGMA data_version"),
        )  # other processes' writes
        if now != self._matched_for:
            stored = self._database.query("SELECT * FROM marks ORDER BY number")
            rows = [_Row(number, mark, _File(*file)) for number, mark, *file in stored]
            self._matched_for, self._matched = now, _match(rows, catalog) if rows else {}
        return self._matched


def _place(path: str) -> bytes:
    return b"".join(map(xxhash.xxh32_digest, os.fsencode(path.replace(os.sep, "/")).split(b"/")[::-1]))


def _describe(catalog: Catalog, photos: Iterable[int]) -> dict[int, _File]:
    from rankviz.photos.metadata import Metadata

    contents = {photo: content for photo in photos if (content := catalog.contents[photo])}
    metadata, decoder = catalog.store.metadata(list(contents.values())), msgspec.msgpack.Decoder(Metadata)

    def moment(content: bytes) -> bytes | None:
        """Without a date, only an edit of the tags is recognised."""
        taken = decoder.decode(metadata[content]).taken if content in metadata else None
        lasting = catalog.store.thumbnail(content) if taken is None else b"%d" % taken
        return lasting and xxhash.xxh3_64_digest(lasting)

    return {p: _File(_place(catalog.file(p)), content, moment(content)) for p, content in contents.items()}


def _match(rows: list[_Row], catalog: Catalog) -> dict[int, _Row]:
    """Give each row to at most one photo: that whose path ends most like its own."""
    contents, matched = list(catalog.contents), {}
    unmoved = {row.file[:2]: row for row in rows}
    known = {row.file.content for row in rows}
    for photo, content in enumerate(contents):
        if content in known and (row := unmoved.pop((_place(catalog.file(photo)), content), None)):
            matched[photo] = row
    if not (left := sorted(unmoved.values())):
        return matched

    known, names = {row.file.content for row in left}, {row.file.place[:_PART] for row in left}
    files = _describe(
        catalog,
        (
            photo
            for photo, path in enumerate(catalog.paths)
            if photo not in matched and (contents[photo] in known or _place(path.rpartition("/")[2]) in names)
        ),
    )
    for length in range(max((len(file.place) for file in files.values()), default=0), -1, -_PART):
        for trait in ("content", "moment") if length else ("content",):
            waiting = defaultdict(list)
            for row in left:
                if value := getattr(row.file, trait):
                    waiting[value, row.file.place[:length]].append(row)
            for photo, file in list(files.items()):
                if alike := waiting.get((getattr(file, trait), file.place[:length])):
                    matched[photo] = alike.pop()  # the newest
                    del files[photo]
            taken = {row.number for row in matched.values()}
            left = [row for row in left if row.number not in taken]
    return matched
