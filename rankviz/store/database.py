"""An SQLite file with a format version, shared safely between threads and processes."""

import atexit
import os
import shutil
import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock

from rankviz.errors import RankvizError, Repaired

_KEYS_PER_QUERY = 900
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_REST_PER_SECOND_OF_BACKUP = 50


class Database(ABC):
    def __init__(self, file: Path, migrations: Sequence[str]) -> None:
        """Migration n takes the file from format n to n + 1. A released migration never changes."""
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.file, self._migrations = file, migrations
        self._lock = threading.RLock()
        with suppress(Repaired):
            self._open()

    @abstractmethod
    def damaged(self, why: object) -> NoReturn: ...

    def _files(self) -> list[Path]:
        return [self.file.with_name(self.file.name + suffix) for suffix in ("", "-wal", "-shm")]

    def _open(self) -> None:
        if not self.file.exists():  # closing any handle on it would drop this process's locks on it
            self.file.touch(0o600)
        for file in self._files():
            with suppress(OSError):  # it is not there yet, or its disk knows no permissions
                if file.stat().st_mode & 0o077:
                    file.chmod(0o600)
        self._connection = sqlite3.connect(
            self.file, timeout=60, isolation_level=None, check_same_thread=False
        )
        with self._using() as connection:
            version = self._version()
            connection.executescript("PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 33554432")
            if version < len(self._migrations):
                with FileLock(f"{self.file}.lock"):  # SQLite does not wait for a lock when it switches to WAL
                    self._migrate()
            connection.executescript("PRAGMA journal_mode = WAL")

    def _version(self) -> int:
        version = int(self._connection.execute("PRAGMA user_version").fetchone()[0])
        if version > len(self._migrations):
            self.close()
            raise RankvizError(f"{self.file} was written by a newer rankviz. Upgrade rankviz to open it.")
        return version

    def _migrate(self) -> None:
        self._connection.executescript(
            "PRAGMA page_size = 32768; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
        )
        for version in range(self._version(), len(self._migrations)):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {self._migrations[version]}; PRAGMA user_version = {version + 1}; COMMIT"
            )

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._connection
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                    self.damaged(error)
                raise

    def query(self, sql: str, *values: Any) -> list[Any]:
        with self._using() as connection:
            return connection.execute(sql, values).fetchall()

    def query_each(self, sql: str, keys: Sequence[Any], *values: Any) -> Iterator[Any]:
        """`sql` ends in `IN`; `values` fill the parameters before that."""
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            chunk = keys[start : start + _KEYS_PER_QUERY]
            yield from self.query(f"{sql} ({','.join('?' * len(chunk))})", *values, *chunk)

    @property
    def others_writes(self) -> int:
        """Changes whenever another connection has written."""
        return int(self.query("PRAGMA data_version")[0][0])

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._using() as connection:
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            except BaseException:
                with suppress(sqlite3.Error):  # a repair has closed it
                    connection.rollback()
                raise

    def shrink(self) -> None:
        """Give freed space back, and leave no deleted bytes in the log."""
        with self._using() as connection:
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()


class CacheDatabase(Database):
    """All of it can be computed again, so a damaged file makes way for an empty one."""

    repairs = 0

    def _open(self) -> None:
        super()._open()
        self._inode = self.file.stat().st_ino
        self.query("PRAGMA synchronous = NORMAL")  # a power cut may cost the last batch, no more

    def damaged(self, why: object) -> NoReturn:
        with self._lock:
            self._connection.close()
            with suppress(FileNotFoundError):
                inode = self.file.stat().st_ino
                if inode == getattr(self, "_inode", inode):  # else another process has replaced it already
                    for file in self._files():
                        file.unlink(missing_ok=True)
            self.repairs += 1
            self._open()
        raise Repaired(f"The index was damaged ({why}), and has been cleared. Try again, to index afresh.")


class UserDatabase(Database):
    """What a person made. It has a backup, and a damaged file is left as it is."""

    def __init__(self, file: Path, migrations: Sequence[str], *, backed_up: bool) -> None:
        self.backup = file.with_name(f"{file.stem}-backup{file.suffix}") if backed_up else None
        self._rest_until = 0.0
        self._waiting: threading.Timer | None = None
        self._backing_up = threading.Lock()
        super().__init__(file, migrations)

    def _open(self) -> None:
        existed = self.file.exists()
        if self.backup and self.backup.exists():
            if not existed:
                self._restore(self.backup)
            elif not self.file.stat().st_size:
                self.damaged("it is empty")
        logged = _written(self._files()[1])  # a program that is killed leaves its log
        super()._open()
        if existed and self.backup and logged >= _written(self.backup):
            self.back_up()

    def _restore(self, backup: Path) -> None:
        if not _is_sound(backup):
            raise RankvizError(f"The backup {backup} is damaged. Move it away to start afresh.")
        _, log, shared_memory = self._files()
        shared_memory.unlink(missing_ok=True)
        with suppress(FileNotFoundError):  # it has the last changes to the file that was moved away
            log.rename(log.with_name(f"{log.name}-{time.strftime('%Y%m%d-%H%M%S')}"))
        shutil.copy(backup, self.file)

    def damaged(self, why: object) -> NoReturn:
        if not (self.backup and self.backup.exists()):
            remedy = "Move it away to start afresh."
        elif _is_sound(self.backup):
            made = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.backup.stat().st_mtime))
            remedy = f"Stop rankviz and move it away, to go on from the backup of {made}, {self.backup}."
        else:
            remedy = f"Its backup, {self.backup}, is damaged too. Move both away to start afresh."
        raise RankvizError(f"{self.file} is damaged ({why}), and was left as it is. {remedy}") from None

    def back_up(self, *, at_once: bool = False) -> None:
        """Call it after a write. While writes come fast, or the file is large, one backup serves several."""
        with self._backing_up:
            if self._waiting:
                self._waiting.cancel()
                atexit.unregister(self._catch_up)
            self._waiting, rest = None, self._rest_until - time.monotonic()
            if at_once or rest <= 0:
                self._write_backup()
            else:
                self._waiting = threading.Timer(rest, self._catch_up)
                self._waiting.daemon = True
                self._waiting.start()
                atexit.register(self._catch_up)

    def _catch_up(self) -> None:
        if self._waiting:
            self.back_up(at_once=True)

    def _write_backup(self) -> None:
        if not self.backup:
            return
        started, partial = time.monotonic(), self.backup.with_suffix(".partial")
        # This fails on a damaged file or a full disk, and then the last backup stays.
        with suppress(sqlite3.Error, OSError), FileLock(f"{self.file}.lock"):
            try:
                partial.unlink(missing_ok=True)
                partial.touch(0o600)
                with _read_only(self.file) as source:
                    source.execute("VACUUM INTO ?", (os.fspath(partial),))
                with open(partial, "r+b") as stream:
                    os.fsync(stream.fileno())
                partial.replace(self.backup)
            finally:
                partial.unlink(missing_ok=True)
        now = time.monotonic()
        self._rest_until = now + _REST_PER_SECOND_OF_BACKUP * (now - started)

    def close(self) -> None:
        self._catch_up()
        super().close()


def _read_only(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True))


def _is_sound(file: Path) -> bool:
    try:
        with _read_only(file) as connection:
            return bool(file.stat().st_size) and connection.execute("PRAGMA quick_check").fetchall() == [
                ("ok",)
            ]
    except sqlite3.DatabaseError:
        return False


def _written(file: Path) -> int:
    """When it last was, or 0 if it holds nothing."""
    with suppress(FileNotFoundError):
        status = file.stat()
        return status.st_mtime_ns if status.st_size else 0
    return 0
