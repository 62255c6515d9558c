"""The index: everything that can be computed again from the photos."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec
import numpy as np

from rankviz.errors import Repaired
from rankviz.store.database import CacheDatabase

WHOLE_PHOTO = -1
Unpacked = TypeVar("Unpacked")

_MIGRATIONS = [
    """
    CREATE TABLE files (path BLOB PRIMARY KEY, stamp INTEGER NOT NULL, content BLOB, error TEXT)
        WITHOUT ROWID;
    CREATE INDEX files_by_content ON files (content);
    CREATE TABLE thumbnails (content BLOB NOT NULL, face INTEGER NOT NULL, jpeg BLOB NOT NULL,
                             UNIQUE (content, face));
    CREATE TABLE metadata (content BLOB PRIMARY KEY, data BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE forgettings (time REAL NOT NULL);
    CREATE TABLE spaces (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE TABLE vectors (space INTEGER NOT NULL, content BLOB NOT NULL, count INTEGER NOT NULL,
                          boxes BLOB NOT NULL, data BLOB NOT NULL, UNIQUE (space, content));
    CREATE TABLE manifests (folder BLOB PRIMARY KEY, digest BLOB NOT NULL, manifest BLOB NOT NULL);
    CREATE TABLE texts (encoder TEXT NOT NULL, text TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (encoder, text))
    """,
    """
    ALTER TABLE files ADD COLUMN missing_since REAL;
    CREATE TABLE drives (folder BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE outsiders (album BLOB NOT NULL, path BLOB NOT NULL, PRIMARY KEY (album, path)) WITHOUT ROWID;
    CREATE TABLE decoder (version TEXT NOT NULL);
    DELETE FROM manifests;
    DELETE FROM texts
    """,
]
_FORGETTINGS = "SELECT coalesce(max(rowid), 0) FROM forgettings"
_SPACE = "(SELECT id FROM spaces WHERE name = ?)"


@dataclass
class Indexed:
    """What came of reading one file. With no vectors and no error, the store had its content already."""

    content: bytes | None = None
    error: str | None = None
    lasting: bool = True  # False if the same file may read well next time
    drive_failed: bool = False
    vectors: np.ndarray | None = None  # (1, d), or a row a face
    boxes: np.ndarray | None = None  # (faces, 4): left, top, right, bottom, as shares of the photo
    thumbnails: dict[int, bytes] = field(default_factory=dict)
    metadata: bytes | None = None  # packed


@dataclass
class Manifest:
    """All that the other tables say about one listing of a folder, so that reopening it takes one read."""

    contents: bytes  # 16 bytes a file, end to end
    errors: dict[int, str]
    complete: set[str]  # the spaces that hold every readable photo


class Store:
    """A content is the hash of a file's bytes. A space names an encoder, a variant and a view."""

    def __init__(self, file: Path, prepared: Path) -> None:
        self.prepared = prepared  # the cache folder that holds the prepared models
        self.database = CacheDatabase(file, _MIGRATIONS)

    def files(self, paths: Sequence[bytes]) -> dict[bytes, tuple[int, bytes | None, str | None]]:
        found = self.database.query_each("SELECT path, stamp, content, error FROM files WHERE path IN", paths)
        return {row[0]: row[1:] for row in found}

    def manifest(self, folder: str, digest: bytes) -> Manifest | None:
        sql = "SELECT manifest FROM manifests WHERE folder = ? AND digest = ?"
        found = self.database.query(sql, os.fsencode(folder), digest)
        return self.unpacked(found[0][0], Manifest) if found else None

    def unpacked(self, data: bytes, kind: type[Unpacked]) -> Unpacked:
        try:
            return msgspec.msgpack.decode(data, type=kind)
        except (msgspec.DecodeError, UnicodeError, TypeError) as error:
            self.database.damaged(error)

    def commit_manifest(self, folder: str, digest: bytes, manifest: Manifest, forgettings: int) -> None:
        """Unless something was forgotten since the caller looked: the manifest might promise it."""
        row = os.fsencode(folder), digest, msgspec.msgpack.encode(manifest), forgettings
        self.database.query(f"REPLACE INTO manifests SELECT ?, ?, ? WHERE ({_FORGETTINGS}) = ?", *row)

    def is_empty(self) -> bool:
        return not self.database.query("SELECT 1 FROM metadata LIMIT 1")

    def forgettings(self) -> int:
        """Rises whenever something is deleted."""
        return int(self.database.query(_FORGETTINGS)[0][0])

    def retry_failures(self, decoder: str) -> bool:
        """What another version of the decoder could not read, this one may. Says whether there was any."""
        if self.database.query("SELECT 1 FROM decoder WHERE version = ?", decoder):
            return False
        with self.database.transaction() as database:
            database.execute("DELETE FROM decoder")
            database.execute("INSERT INTO decoder VALUES (?)", (decoder,))
            if failures := database.execute("DELETE FROM files WHERE error NOT NULL").rowcount:
                _void_promises(database)
        return bool(failures)

    def count_files(self, prefix: str) -> int:
        sql = "SELECT count(content) FROM files WHERE path >= ? AND path < ? AND missing_since IS NULL"
        return int(self.database.query(sql, *_under(prefix))[0][0])

    def files_under(self, prefix: str) -> dict[str, float | None]:
        """Each with the time since which it is missing."""
        sql = "SELECT path, missing_since FROM files WHERE path >= ? AND path < ?"
        return {os.fsdecode(path): since for path, since in self.database.query(sql, *_under(prefix))}

    def identical(self, prefix: str, *, same_stamp: bool) -> list[tuple[str, str]]:
        """Pairs of a file under `prefix`, one for each content or stamp, and another with its content."""
        sql = """
            SELECT mine.path, other.path
            FROM (SELECT max(path) AS path, content, stamp FROM files WHERE path >= ?1 AND path < ?2
                  AND content NOT NULL GROUP BY content, stamp * ?3) AS mine
            JOIN files AS other ON other.content = mine.content AND other.path != mine.path
            WHERE NOT ?3 OR other.stamp = mine.stamp
        """
        found = self.database.query(sql, *_under(prefix), same_stamp)
        return [(os.fsdecode(mine), os.fsdecode(other)) for mine, other in found]

    def note_missing(self, since: Mapping[str, float | None]) -> None:
        with self.database.transaction() as database:
            rows = ((moment, os.fsencode(file)) for file, moment in since.items())
            database.executemany("UPDATE files SET missing_since = ? WHERE path = ?", rows)

    def note_drives(self, folders: Iterable[str]) -> None:
        with self.database.transaction() as database:
            database.executemany("INSERT OR IGNORE INTO drives VALUES (?)", _encoded(folders))

    def drives(self) -> list[str]:
        """Folders inside albums at which another drive was mounted or linked."""
        return [os.fsdecode(folder) for (folder,) in self.database.query("SELECT folder FROM drives")]

    def note_outsiders(self, album: str, files: Iterable[str]) -> None:
        """Examples and labelled photos from outside an album are forgotten with it."""
        with self.database.transaction() as database:
            rows = ((os.fsencode(album), file) for (file,) in _encoded(files))
            database.executemany("INSERT OR IGNORE INTO outsiders VALUES (?, ?)", rows)

    def release(self, prefix: str) -> list[str]:
        """Forgets what the albums under `prefix` used. Returns the outsiders that no other album uses."""
        with self.database.transaction() as database:
            database.execute("DELETE FROM drives WHERE folder >= ? AND folder < ?", _under(prefix))
            sql = "DELETE FROM outsiders WHERE album >= ? AND album < ? RETURNING path"
            files = {path for (path,) in database.execute(sql, _under(prefix)).fetchall()}
            files -= {path for (path,) in database.execute("SELECT path FROM outsiders")}
        return list(map(os.fsdecode, files))

    def move(self, old: str, new: str) -> None:
        """What is known of the paths under `old` now holds for those under `new`."""
        values = *_under(old), os.fsencode(new), len(os.fsencode(old)) + 1
        with self.database.transaction() as database:
            for table, column in (("files", "path"), ("drives", "folder"), ("outsiders", "album")):
                under = f"WHERE {column} >= ?1 AND {column} < ?2"
                moved = f"CAST(?3 || substr({column}, ?4) AS BLOB)"
                database.execute(f"UPDATE OR IGNORE {table} SET {column} = {moved} {under}", values)
                database.execute(f"DELETE FROM {table} {under}", values[:2])
            _void_promises(database)

    def drop(self, files: Iterable[str]) -> bool:
        """These files, and every content that no file has. Says whether there was any."""
        with self.database.transaction() as database:
            before, rows = database.total_changes, list(_encoded(files))
            database.executemany("DELETE FROM files WHERE path = ?", rows)
            unused = "content NOT IN (SELECT content FROM files WHERE content NOT NULL)"
            database.execute(f"DELETE FROM metadata WHERE {unused}")
            for table in ("vectors", "thumbnails"):  # by way of the index, so that no picture is read
                database.execute(
                    f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE {unused})"
                )
            if dropped := database.total_changes > before:
                database.execute("DELETE FROM outsiders WHERE path NOT IN (SELECT path FROM files)")
                _void_promises(database)
        return dropped

    def drop_vectors(self, space: str, contents: Iterable[bytes]) -> NoReturn:
        with self.database.transaction() as database:
            rows = ((space, content) for content in contents)
            database.executemany(f"DELETE FROM vectors WHERE space = {_SPACE} AND content = ?", rows)
            _void_promises(database)
        self.database.repairs += 1
        raise Repaired(
            "Some vectors are damaged or gone from the index. Try again, to index their photos afresh."
        )

    def clear(self) -> None:
        with self.database.transaction() as database:
            for table in (
                "files",
                "vectors",
                "thumbnails",
                "metadata",
                "texts",
                "drives",
                "outsiders",
                "spaces",
            ):
                database.execute(f"DELETE FROM {table}")
            _void_promises(database)
        self.database.shrink()

    def metadata(self, contents: Sequence[bytes]) -> dict[bytes | None, bytes]:
        return dict(self.database.query_each("SELECT content, data FROM metadata WHERE content IN", contents))

    def files_with(self, content: bytes) -> list[str]:
        found = self.database.query("SELECT path FROM files WHERE content = ?", content)
        return [os.fsdecode(path) for (path,) in found]

    def embedded(self, space: str, contents: Sequence[bytes]) -> set[bytes]:
        if not self.database.query("SELECT 1 FROM spaces WHERE name = ?", space):
            return set()
        sql = f"SELECT content FROM vectors WHERE space = {_SPACE} AND content IN"
        return {content for (content,) in self.database.query_each(sql, contents, space)}

    def vectors(self, space: str, contents: Sequence[bytes]) -> Iterator[tuple[bytes, int, bytes, bytes]]:
        """Content, number of vectors, boxes and vectors, the last two as float32 bytes."""
        sql = f"SELECT content, count, boxes, data FROM vectors WHERE space = {_SPACE} AND content IN"
        return self.database.query_each(sql, contents, space)

    def thumbnail(self, content: bytes, face: int = WHOLE_PHOTO) -> bytes | None:
        found = self.database.query(
            "SELECT jpeg FROM thumbnails WHERE content = ? AND face = ?", content, face
        )
        return found[0][0] if found else None

    def commit(self, space: str | None, batch: Sequence[tuple[str, int, Indexed]]) -> None:
        """A batch of (file, stamp, result), all or nothing."""
        with self.database.transaction() as database:
            database.execute("INSERT OR IGNORE INTO spaces (name) VALUES (?)", (space,))
            for file, stamp, result in batch:
                if result.lasting:
                    row = (os.fsencode(file), stamp, result.content, result.error)
                    database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, NULL)", row)
                if result.vectors is not None:
                    boxes = b"" if result.boxes is None else _float32(result.boxes)
                    database.execute(
                        f"INSERT OR IGNORE INTO vectors VALUES ({_SPACE}, ?, ?, ?, ?)",
                        (space, result.content, len(result.vectors), boxes, _float32(result.vectors)),
                    )
                if result.metadata:
                    database.execute(
                        "INSERT OR IGNORE INTO metadata VALUES (?, ?)", (result.content, result.metadata)
                    )
                thumbnails = [(result.content, face, jpeg) for face, jpeg in result.thumbnails.items()]
                database.executemany("INSERT OR IGNORE INTO thumbnails VALUES (?, ?, ?)", thumbnails)

    def texts(self, encoder: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        sql = "SELECT text, data FROM texts WHERE encoder = ? AND text IN"
        return {
            text: np.frombuffer(data, "<f4") for text, data in self.database.query_each(sql, texts, encoder)
        }

    def commit_texts(self, encoder: str, vectors: dict[str, np.ndarray]) -> None:
        with self.database.transaction() as database:
            rows = [(encoder, text, _float32(vector)) for text, vector in vectors.items()]
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", rows)


def _under(prefix: str) -> tuple[bytes, bytes]:
    """The bounds of the paths that start so. It ends in a separator, or is empty."""
    start = os.fsencode(prefix)
    return start, start[:-1] + bytes([start[-1] + 1]) if start else b"\xff"


def _encoded(paths: Iterable[str]) -> Iterator[tuple[bytes]]:
    return ((os.fsencode(path),) for path in paths)


def _void_promises(database: sqlite3.Connection) -> None:
    """A manifest, written or about to be, may list what has just been deleted."""
    database.execute("DELETE FROM manifests")
    newest = database.execute("INSERT INTO forgettings VALUES (?)", (time.time(),)).lastrowid
    database.execute("DELETE FROM forgettings WHERE rowid < ?", (newest,))


def _float32(array: np.ndarray) -> bytes:
    return array.astype("<f4").tobytes()
