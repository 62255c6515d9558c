"""The index: everything that can be computed again from the photos."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeVar

import msgspec
import numpy as np

from rankviz.errors import Repaired
from rankviz.store.database import CacheDatabase

WHOLE_PHOTO = -1
METADATA = "metadata"  # the name of its extractor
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
    CREATE INDEX missing ON files (missing_since) WHERE missing_since NOT NULL;
    CREATE TABLE folders (folder BLOB PRIMARY KEY, inode BLOB NOT NULL) WITHOUT ROWID;
    CREATE INDEX folders_by_inode ON folders (inode);
    CREATE TABLE outsiders (album BLOB NOT NULL, path BLOB NOT NULL, PRIMARY KEY (album, path)) WITHOUT ROWID;
    ALTER TABLE files ADD COLUMN failed_in TEXT DEFAULT 'decoder';
    ALTER TABLE files ADD COLUMN failed_version TEXT;
    CREATE INDEX failures ON files (failed_in, failed_version) WHERE error NOT NULL;
    ALTER TABLE forgettings RENAME TO deletions;
    ALTER TABLE vectors RENAME TO outputs;
    ALTER TABLE outputs RENAME COLUMN space TO extractor;
    CREATE TABLE extractors (id INTEGER PRIMARY KEY, name TEXT NOT NULL, version TEXT NOT NULL,
                             UNIQUE (name, version));
    INSERT INTO extractors SELECT id, name, iif(name LIKE '%|faces', '1+1', '1') FROM spaces;
    INSERT INTO extractors (name, version)
        VALUES ('metadata', '1'), ('thumbnail', '1'), ('faces', '1'), ('face thumbnails', '1+1');
    INSERT OR IGNORE INTO outputs SELECT id, content, count, iif(name = 'faces', boxes, x''), x''
        FROM outputs, extractors WHERE name IN ('faces', 'face thumbnails')
        AND extractor IN (SELECT id FROM spaces WHERE name LIKE '%|faces');
    INSERT INTO outputs SELECT id, content, 1, x'', data FROM metadata, extractors WHERE name = 'metadata';
    INSERT INTO outputs SELECT id, content, 1, x'', x'' FROM thumbnails, extractors
        WHERE name = 'thumbnail' AND face = -1;
    DROP TABLE metadata;
    DROP TABLE spaces;
    DELETE FROM manifests;
    DELETE FROM texts
    """,
    "CREATE TABLE takeout (folder BLOB PRIMARY KEY, records BLOB NOT NULL)",
]
_PATH_COLUMNS = {
    "takeout": "folder",
    "files": "path",
    "folders": "folder",
    "drives": "folder",
    "outsiders": "album",
}
_DELETIONS = "SELECT coalesce(max(rowid), 0) FROM deletions"
EXTRACTOR_ID = "(SELECT id FROM extractors WHERE name = ? AND version = ?)"


class Key(NamedTuple):
    """Of an extractor."""

    name: str
    version: str  # its own, then those of the extractors that it needs


@dataclass(frozen=True)
class Output:
    """What one extractor made of one photo."""

    count: int = 1  # rows in `data` and `boxes`: one for the photo, or one a face
    data: bytes = b""
    boxes: bytes = b""  # float32 left, top, right and bottom, as shares of the photo
    pictures: Mapping[int, bytes] = field(default_factory=dict)  # JPEGs, by face or for WHOLE_PHOTO


@dataclass(frozen=True)
class Failure:
    reason: str
    source: Key | None = None  # what it failed in; None if the same file may read well next time
    drive_failed: bool = False


@dataclass
class Indexed:
    """What came of reading one file. It holds only the outputs that the store lacked."""

    content: bytes | None = None
    failure: Failure | None = None
    outputs: dict[Key, Output] = field(default_factory=dict)

    @property
    def changes_facts(self) -> bool:
        return any(key.name == METADATA for key in self.outputs)


@dataclass
class Manifest:
    """All that the other tables say about one listing of a folder, so that reopening it takes one read."""

    contents: bytes  # 16 bytes a file, end to end
    errors: dict[int, str]
    complete: set[Key]  # the extractors that have done every readable photo


class Store:
    """A content is the hash of a file's bytes. Each extractor has at most one output for it."""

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

    def commit_manifest(self, folder: str, digest: bytes, manifest: Manifest, deletions: int) -> None:
        """Unless something was forgotten since the caller looked: the manifest might promise it."""
        row = os.fsencode(folder), digest, msgspec.msgpack.encode(manifest), deletions
        self.database.query(f"REPLACE INTO manifests SELECT ?, ?, ? WHERE ({_DELETIONS}) = ?", *row)

    def is_empty(self) -> bool:
        return not self.database.query("SELECT 1 FROM outputs LIMIT 1")

    def deletions(self) -> int:
        """Rises whenever something is deleted."""
        return int(self.database.query(_DELETIONS)[0][0])

    def retry_failures(self, keys: Iterable[Key]) -> bool:
        """What another version of one of these failed on, it may manage. Says whether there was any."""
        failed = "FROM files WHERE error NOT NULL AND failed_in = ? AND failed_version IS NOT ?"
        if outdated := [key for key in set(keys) if self.database.query(f"SELECT 1 {failed} LIMIT 1", *key)]:
            with self.database.transaction() as database:
                database.executemany(f"DELETE {failed}", outdated)
                void_promises(database)
        return bool(outdated)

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

    def missing_before(self, moment: float) -> list[str]:
        found = self.database.query("SELECT path FROM files WHERE missing_since < ?", moment)
        return [os.fsdecode(path) for (path,) in found]

    def note_folders(self, inodes: Mapping[str, bytes]) -> None:
        with self.database.transaction() as database:
            rows = ((os.fsencode(folder), inode) for folder, inode in inodes.items())
            database.executemany("REPLACE INTO folders VALUES (?, ?)", rows)

    def folders_with(self, inode: bytes | None) -> list[str]:
        """Where the folder with this inode was seen."""
        found = self.database.query("SELECT folder FROM folders WHERE inode = ?", inode)
        return [os.fsdecode(folder) for (folder,) in found]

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
            for table in ("drives", "folders", "takeout"):
                database.execute(f"DELETE FROM {table} WHERE folder >= ? AND folder < ?", _under(prefix))
            sql = "DELETE FROM outsiders WHERE album >= ? AND album < ? RETURNING path"
            files = {path for (path,) in database.execute(sql, _under(prefix)).fetchall()}
            files -= {path for (path,) in database.execute("SELECT path FROM outsiders")}
        return list(map(os.fsdecode, files))

    def move(self, old: str, new: str) -> None:
        """What is known of the paths under `old` now holds for those under `new`."""
        values = *_under(old), os.fsencode(new), len(os.fsencode(old)) + 1
        with self.database.transaction() as database:
            for table, column in _PATH_COLUMNS.items():
                under = f"WHERE {column} >= ?1 AND {column} < ?2"
                moved = f"CAST(?3 || substr({column}, ?4) AS BLOB)"
                database.execute(f"UPDATE OR IGNORE {table} SET {column} = {moved} {under}", values)
                database.execute(f"DELETE FROM {table} {under}", values[:2])
            void_promises(database)

    def drop(self, files: Iterable[str]) -> bool:
        """These files, and every content that no file has. Says whether there was any."""
        with self.database.transaction() as database:
            before, rows = database.total_changes, list(_encoded(files))
            database.executemany("DELETE FROM files WHERE path = ?", rows)
            unused = "content NOT IN (SELECT content FROM files WHERE content NOT NULL)"
            for table in ("outputs", "thumbnails"):  # by way of the index, so that no picture is read
                database.execute(
                    f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE {unused})"
                )
            if dropped := database.total_changes > before:
                database.execute("DELETE FROM outsiders WHERE path NOT IN (SELECT path FROM files)")
                inside = "SELECT 1 FROM files WHERE path > folder AND path < CAST(folder || x'ff' AS BLOB)"
                for table in ("folders", "takeout"):
                    database.execute(f"DELETE FROM {table} WHERE NOT EXISTS ({inside})")
                void_promises(database)
        return dropped

    def drop_damaged(self, key: Key, contents: Iterable[bytes]) -> NoReturn:
        with self.database.transaction() as database:
            rows = ((*key, content) for content in contents)
            database.executemany(
                f"DELETE FROM outputs WHERE extractor = {EXTRACTOR_ID} AND content = ?", rows
            )
            void_promises(database)
        self.database.repairs += 1
        raise Repaired(
            "Some vectors are damaged or gone from the index. Try again, to index their photos afresh."
        )

    def clear(self) -> None:
        with self.database.transaction() as database:
            for table in (*_PATH_COLUMNS, "outputs", "thumbnails", "texts", "extractors"):
                database.execute(f"DELETE FROM {table}")
            void_promises(database)
        self.database.shrink()

    def metadata(self, contents: Sequence[bytes]) -> dict[bytes | None, bytes]:
        """Whichever version read it: an old reading serves until the new one is done."""
        versions = "SELECT id FROM extractors WHERE name = ?"
        sql = f"SELECT content, data FROM outputs WHERE extractor IN ({versions}) AND content IN"
        return dict(self.database.query_each(sql, contents, METADATA))

    def files_with(self, content: bytes) -> list[str]:
        found = self.database.query("SELECT path FROM files WHERE content = ?", content)
        return [os.fsdecode(path) for (path,) in found]

    def keys_of(self, content: bytes) -> set[Key]:
        """The extractors that have done it."""
        done = "SELECT 1 FROM outputs WHERE extractor = id AND content = ?"
        found = self.database.query(f"SELECT name, version FROM extractors WHERE EXISTS ({done})", content)
        return set(map(Key._make, found))

    def extracted(self, key: Key, contents: Iterable[bytes | None]) -> set[bytes]:
        """Those that this extractor has done."""
        if not self.database.query(f"SELECT 1 FROM outputs WHERE extractor = {EXTRACTOR_ID} LIMIT 1", *key):
            return set()
        sql = f"SELECT content FROM outputs WHERE extractor = {EXTRACTOR_ID} AND content IN"
        return {content for (content,) in self.database.query_each(sql, list(filter(None, contents)), *key)}

    def outputs(self, key: Key, contents: Sequence[bytes]) -> Iterator[tuple[bytes, int, bytes, bytes]]:
        """Content, count, data and boxes."""
        sql = (
            f"SELECT content, count, data, boxes FROM outputs WHERE extractor = {EXTRACTOR_ID} AND content IN"
        )
        return self.database.query_each(sql, contents, *key)

    def output(self, key: Key, content: bytes) -> Output:
        """Without its pictures."""
        if not (found := next(self.outputs(key, [content]), None)):
            self.drop_damaged(key, [content])
        return Output(*found[1:])

    def thumbnail(self, content: bytes, face: int = WHOLE_PHOTO) -> bytes | None:
        found = self.database.query(
            "SELECT jpeg FROM thumbnails WHERE content = ? AND face = ?", content, face
        )
        return found[0][0] if found else None

    def commit(self, batch: Sequence[tuple[str, int, Indexed]]) -> None:
        """A batch of (file, stamp, result), all or nothing. An output replaces that of another version."""
        with self.database.transaction() as database:
            for key in {key for *_, result in batch for key in result.outputs}:
                outputs = [(one.content, one.outputs[key]) for *_, one in batch if key in one.outputs]
                _commit_outputs(database, key, outputs)
            for file, stamp, result in batch:
                failure = result.failure
                why = (failure.reason, *failure.source) if failure and failure.source else (None,) * 3
                database.execute(
                    "REPLACE INTO files (path, stamp, content, error, failed_in, failed_version) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    (os.fsencode(file), stamp, result.content, *why),
                )

    def texts(self, encoder: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        sql = "SELECT text, data FROM texts WHERE encoder = ? AND text IN"
        return {
            text: np.frombuffer(data, "<f4") for text, data in self.database.query_each(sql, texts, encoder)
        }

    def commit_texts(self, encoder: str, vectors: dict[str, np.ndarray]) -> None:
        with self.database.transaction() as database:
            rows = [(encoder, text, as_float32(vector)) for text, vector in vectors.items()]
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", rows)


def _commit_outputs(
    database: sqlite3.Connection, key: Key, outputs: Sequence[tuple[bytes | None, Output]]
) -> None:
    database.execute("INSERT OR IGNORE INTO extractors (name, version) VALUES (?, ?)", key)
    others = "SELECT id FROM extractors WHERE name = ? AND version != ?"
    for (other,) in database.execute(others, key).fetchall():
        replaced = ((other, content) for content, _ in outputs)
        if database.executemany("DELETE FROM outputs WHERE extractor = ? AND content = ?", replaced).rowcount:
            database.execute("DELETE FROM manifests")
    rows = ((*key, content, output.count, output.boxes, output.data) for content, output in outputs)
    database.executemany(f"INSERT OR IGNORE INTO outputs VALUES ({EXTRACTOR_ID}, ?, ?, ?, ?)", rows)
    pictures = ((content, *picture) for content, output in outputs for picture in output.pictures.items())
    database.executemany("REPLACE INTO thumbnails VALUES (?, ?, ?)", pictures)


def _under(prefix: str) -> tuple[bytes, bytes]:
    """The bounds of the paths that start so. It ends in a separator, or is empty."""
    start = os.fsencode(prefix)
    return start, start[:-1] + bytes([start[-1] + 1]) if start else b"\xff"


def _encoded(paths: Iterable[str]) -> Iterator[tuple[bytes]]:
    return ((os.fsencode(path),) for path in paths)


def void_promises(database: sqlite3.Connection) -> None:
    """A manifest, written or about to be, may list what has just been deleted."""
    database.execute("DELETE FROM manifests")
    newest = database.execute("INSERT INTO deletions VALUES (?)", (time.time(),)).lastrowid
    database.execute("DELETE FROM deletions WHERE rowid < ?", (newest,))


def as_float32(array: np.ndarray) -> bytes:
    return array.astype("<f4").tobytes()
