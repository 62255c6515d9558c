"""An SQLite file with a format version, shared safely between threads and processes."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from rankviz.errors import RankvizError

_KEYS_PER_QUERY = 900


class Database:
    def __init__(self, file: Path, migrations: Sequence[str]) -> None:
        """Migration n takes the file from format n to n + 1. A released migration never changes."""
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.file = file
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
        if self._version(len(migrations)) < len(migrations):
            with FileLock(f"{file}.lock"):  # SQLite does not wait for a lock when it switches to WAL
                self._migrate(migrations)
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 33554432"
        )

    def _version(self, newest: int) -> int:
        try:
            version = int(self.query("PRAGMA user_version")[0][0])
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise RankvizError(f"{self.file} is damaged ({error}). Move it away, or restore it.") from None
        if version > newest:
            self.close()
            raise RankvizError(f"{self.file} was written by a newer rankviz. Upgrade rankviz to open it.")
        return version

    def _migrate(self, migrations: Sequence[str]) -> None:
        self._connection.executescript(
            "PRAGMA page_size = 32768; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
        )
        for version in range(self._version(len(migrations)), len(migrations)):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {migrations[version]}; PRAGMA user_version = {version + 1}; COMMIT"
            )

    def query(self, sql: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, values).fetchall()

    def query_each(self, sql: str, keys: Sequence[Any], *values: Any) -> Iterator[Any]:
        """`sql` ends in `IN`; `values` fill the parameters before that."""
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            chunk = keys[start : start + _KEYS_PER_QUERY]
            yield from self.query(f"{sql} ({','.join('?' * len(chunk))})", *values, *chunk)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def shrink(self) -> None:
        """Give freed space back, and leave no deleted bytes in the log."""
        with self._lock:
            self._connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()
