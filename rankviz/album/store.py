"""The index: everything that can be computed again from the photos."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from rankviz.album.database import Database

WHOLE_PHOTO = -1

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
    """
]
_UNDER = "substr(path, 1, length(?1)) = ?1"
_SPACE = "(SELECT id FROM spaces WHERE name = ?)"


@dataclass
class Indexed:
    """What came of reading one file. With no vectors and no error, the store had its content already."""

    content: bytes | None = None
    error: str | None = None
    lasting: bool = True  # False if the same file may read well next time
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
        self.database = Database(file, _MIGRATIONS)
        self.database.query("PRAGMA synchronous = NORMAL")  # a power cut may cost the last batch, no more

    def files(self, paths: Sequence[bytes]) -> dict[bytes, tuple[int, bytes | None, str | None]]:
        found = self.database.query_each("SELECT path, stamp, content, error FROM files WHERE path IN", paths)
        return {row[0]: row[1:] for row in found}

    def manifest(self, folder: str, digest: bytes) -> Manifest | None:
        sql = "SELECT manifest FROM manifests WHERE folder = ? AND digest = ?"
        found = self.database.query(sql, os.fsencode(folder), digest)
        return msgspec.msgpack.decode(found[0][0], type=Manifest) if found else None

    def commit_manifest(self, folder: str, digest: bytes, manifest: Manifest, forgettings: int) -> None:
        """Unless something was forgotten since the caller looked: the manifest might promise it."""
        row = os.fsencode(folder), digest, msgspec.msgpack.encode(manifest), forgettings
        self.database.query(
            "REPLACE INTO manifests SELECT ?, ?, ? WHERE (SELECT count(*) FROM forgettings) = ?", *row
        )

    def is_empty(self) -> bool:
        return not self.database.query("SELECT 1 FROM metadata LIMIT 1")

    def forgettings(self) -> int:
        return int(self.database.query("SELECT count(*) FROM forgettings")[0][0])

    def count_files(self, prefix: str) -> int:
        return int(
            self.database.query(f"SELECT count(content) FROM files WHERE {_UNDER}", os.fsencode(prefix))[0][0]
        )

    def forget(self, prefix: str) -> int:
        """The files whose path starts so, and every content that no other file has."""
        count = self.count_files(prefix)
        with self.database.transaction() as database:
            database.execute(f"DELETE FROM files WHERE {_UNDER}", (os.fsencode(prefix),))
            in_use = "SELECT content FROM files WHERE content NOT NULL"
            for table in ("vectors", "thumbnails", "metadata"):
                database.execute(f"DELETE FROM {table} WHERE content NOT IN ({in_use})")
            database.execute("DELETE FROM manifests")
            database.execute("DELETE FROM texts WHERE ?", (not prefix,))
            database.execute("INSERT INTO forgettings VALUES (?)", (time.time(),))
        self.database.shrink()
        return count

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
                    database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)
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


def _float32(array: np.ndarray) -> bytes:
    return array.astype("<f4").tobytes()
