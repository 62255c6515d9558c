"""Photos marked as kept (1) or rejected (−1)."""

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import numpy as np

from rankviz.photos.files import list_files
from rankviz.store.catalog import Catalog
from rankviz.store.database import UserDatabase
from rankviz.store.mark_matching import Describer, Match, Row, Traits, match, original_of, place_of

_BURST = 12  # photos either side, by name, that may look alike
_TRAITS = ", ".join(Traits._fields)


class Marks:
    def __init__(self, database: UserDatabase) -> None:
        self._database, self._lock = database, threading.Lock()
        self._read_for: object = None
        self._rows_with: dict[bytes, list[Row]] = {}
        self._matched_for: object = None
        self._matches: dict[int, Match] = {}
        self._writes = 0

    @property
    def changes(self) -> object:
        """Differs from its last value whenever a mark may have changed, here or in another process."""
        return self._writes, self._database.others_writes

    def of(self, catalog: Catalog) -> np.ndarray:
        """For each of the catalog's photos: 1 if kept, −1 if rejected, else 0."""
        marks = np.zeros(len(catalog.paths), np.int8)
        with self._lock:
            # Recording each move, copy and edit lets a mark outlast the next one too.
            if self._match(catalog) and self._unrecorded(catalog) and catalog.is_read:
                with suppress(sqlite3.OperationalError), self._writing(catalog):  # a full disk hides no mark
                    self._record(catalog, self._unrecorded(catalog))
            marks[list(self._matches)] = [found.mark for found in self._matches.values()]
        return marks

    def set(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        with self._lock, self._writing(catalog):
            self._record_look_alikes(catalog, marks)
            self._record(catalog, marks)

    def _match(self, catalog: Catalog) -> bool:
        """Whether anything had to be matched again."""
        if (writes := self._database.others_writes) != self._read_for:
            self._rows_with, self._read_for, self._matched_for = defaultdict(list), writes, None
            stored = self._database.query(f"SELECT mark, number, {_TRAITS} FROM marks ORDER BY number")
            for mark, number, *traits in stored:
                self._rows_with[traits[1]].append(Row(mark, number, Traits(*traits)))
        if catalog is self._matched_for:
            return False
        self._matches, self._matched_for = match(self._rows_with, catalog), catalog
        return True

    def _unrecorded(self, catalog: Catalog) -> dict[int, int]:
        """Only files that are still as the catalog has them: an old one must not turn a row back."""
        return {
            photo: found.mark
            for photo, found in self._matches.items()
            if not found.recorded
            and list_files([catalog.file(photo)]).stamps == [catalog.listing.stamps[photo]]
        }

    @contextmanager
    def _writing(self, catalog: Catalog) -> Iterator[None]:
        try:
            with self._database.transaction():
                self._match(catalog)  # another process may have written until now
                yield
        except BaseException:
            self._read_for = None  # what is in memory was rolled back
            raise
        self._writes += 1
        self._database.back_up()

    def _record(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        describe = Describer(catalog)
        for photo, mark in marks.items():
            if content := catalog.contents[photo]:
                if (found := self._matches.get(photo)) and found.own:
                    self._database.query("DELETE FROM marks WHERE number = ?", found.own.number)
                    self._rows_with[found.own.file.content].remove(found.own)
                self._matches[photo] = Match(
                    mark, self._add(mark, describe(catalog.file(photo), content)), True
                )

    def _record_look_alikes(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        """Files that are known already must not be taken for later copies of these, or for edits of them."""
        describe, count = Describer(catalog), len(catalog.paths)
        marked = {catalog.file(photo) for photo in marks}
        for content in {content for photo in marks if (content := catalog.contents[photo])}:
            rows = list(self._rows_with.get(content, []))
            recorded = {row.file.place for row in rows}
            for path in catalog.store.files_with(content):
                if path not in marked and (place := place_of(path)) not in recorded:
                    original = original_of(place, rows)
                    self._add(original.mark if original else 0, describe(path, content))
                    self._matched_for = None
        near = {
            other for photo in marks for other in range(count)[max(photo - _BURST, 0) : photo + _BURST + 1]
        }
        self._match(catalog)
        for photo in near - self._matches.keys() - marks.keys():
            if (content := catalog.contents[photo]) and not self._rows_with.get(content):
                self._matches[photo] = Match(
                    0, self._add(0, Traits(place_of(catalog.file(photo)), content)), True
                )

    def _add(self, mark: int, file: Traits) -> Row:
        sql = f"INSERT INTO marks (mark, {_TRAITS}) VALUES (?{', ?' * len(file)}) RETURNING number"
        row = Row(mark, self._database.query(sql, mark, *file)[0][0], file)
        self._rows_with[file.content].append(row)
        return row
