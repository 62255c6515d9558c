"""Photos marked as kept (1) or rejected (−1)."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import numpy as np

from rankviz.store.catalog import Catalog
from rankviz.store.database import UserDatabase
from rankviz.store.mark_matching import Match, Row, match, original_of
from rankviz.store.mark_traits import Describer, Traits, known

_BURST = 12  # photos either side, by name, that may look alike
_COLUMNS = ", ".join([*Traits._fields, *Row._fields[1:]])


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
            marks[list(self._matches)] = [found.source.mark for found in self._matches.values()]
        return marks

    def set(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        with self._lock, self._writing(catalog):
            self._record_look_alikes(catalog, marks)
            self._record(catalog, {photo: (mark, True) for photo, mark in marks.items()})

    def _match(self, catalog: Catalog) -> bool:
        """Whether anything had to be matched again."""
        if (writes := self._database.others_writes) != self._read_for:
            self._rows_with, self._read_for, self._matched_for = defaultdict(list), writes, None
            for stored in self._database.query(f"SELECT {_COLUMNS} FROM marks ORDER BY number"):
                self._remember(Row(Traits(*stored[: len(Traits._fields)]), *stored[len(Traits._fields) :]))
        if catalog is self._matched_for:
            return False
        self._matches, self._matched_for = match(self._rows_with, catalog), catalog
        return True

    def _unrecorded(self, catalog: Catalog) -> dict[int, tuple[int, bool]]:
        """Only files that are still as the catalog has them: an old one must not turn a row back."""
        return {
            photo: (found.source.mark, found.source.chosen)
            for photo, found in self._matches.items()
            if not found.recorded and known(catalog, photo).is_unchanged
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

    def _record(self, catalog: Catalog, marks: Mapping[int, tuple[int, bool]]) -> None:
        """Each mark with whether it was chosen."""
        describe = Describer(catalog)
        for photo, (mark, chosen) in marks.items():
            if content := catalog.contents[photo]:
                own = found.own if (found := self._matches.get(photo)) else None
                # A burst's neighbours are many, and have no mark that an edit could lose.
                file = (describe if chosen else describe.whereabouts)(known(catalog, photo), content)
                formerly = b"".join(sorted(own.contents - {content})) if own else b""
                row = self._put(Row(file, mark, chosen, formerly=formerly), instead_of=own)
                self._matches[photo] = Match(row, row, recorded=True)

    def _record_look_alikes(self, catalog: Catalog, marks: Mapping[int, int]) -> None:
        """Files that are known already must not be taken for later copies of these, or for edits of them."""
        describe, count = Describer(catalog), len(catalog.paths)
        marked = {catalog.file(photo) for photo in marks}
        for content in {content for photo in marks if (content := catalog.contents[photo])}:
            rows = list(self._rows_with.get(content, []))
            row_at = {row.file.place: row for row in rows}
            for place, twin in describe.files_with(content).items():
                if twin.path in marked:
                    continue
                row = own = row_at.get(place)
                if not row:
                    original = original_of(twin, content, rows, describe)
                    file = describe(twin, content)
                    row = Row(file, original.mark, original.chosen) if original else Row(file)
                if not twin.is_there:
                    row = row._replace(missed=row.missed or time.time())
                elif twin.path.startswith(catalog.prefix):  # to mark one of two in view is to choose for both
                    row = row._replace(chosen=True)
                if row != own:
                    self._put(row, instead_of=own)
                    self._matched_for = None
        near = {
            other for photo in marks for other in range(count)[max(photo - _BURST, 0) : photo + _BURST + 1]
        }
        self._match(catalog)
        self._record(catalog, dict.fromkeys(near - self._matches.keys() - marks.keys(), (0, False)))

    def _put(self, row: Row, instead_of: Row | None) -> Row:
        if instead_of:
            self._database.query("DELETE FROM marks WHERE number = ?", instead_of.number)
            for content in instead_of.contents:
                self._rows_with[content] = [one for one in self._rows_with[content] if one != instead_of]
        values = *row.file, *row[1:-1]
        sql = f"INSERT INTO marks ({_COLUMNS}) VALUES ({'?, ' * len(values)}NULL) RETURNING number"
        row = row._replace(number=self._database.query(sql, *values)[0][0])
        self._remember(row)
        return row

    def _remember(self, row: Row) -> None:
        for content in row.contents:
            self._rows_with[content].append(row)
