"""The people that a user has named, each with the faces that are them and those that are not."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from rankviz.errors import RankvizError, printable
from rankviz.photos.finder import loosely
from rankviz.store.database import UserDatabase
from rankviz.store.index import as_float32

MAX_NAME = 100


@dataclass(frozen=True, eq=False)
class KnownFace:
    """Its box finds it again after any detector, and its vector finds its like in any album."""

    content: bytes  # of its photo
    box: np.ndarray
    encoder: str
    vector: np.ndarray
    is_them: bool = True


@dataclass(frozen=True, eq=False)
class NamedPerson:
    name: str
    keys: set[str]  # of this name and of those that they went by before, which files may still hold
    faces: list[KnownFace] = field(default_factory=list)  # oldest first


def key_of(name: str) -> str:
    return loosely(" ".join(name.split()))


class NamedPeople:
    def __init__(self, database: UserDatabase) -> None:
        self._database, self._writes = database, 0

    @property
    def changes(self) -> object:
        """Differs from its last value whenever a person may have changed, here or in another process."""
        return self._writes, self._database.others_writes

    def all(self) -> list[NamedPerson]:
        keys, faces = defaultdict(set), defaultdict(list)
        for key, name in self._database.query("SELECT key, name FROM names"):
            keys[name].add(key)
        sql = "SELECT name, content, box, encoder, vector, is_them FROM faces ORDER BY rowid"
        for name, content, box, encoder, vector, is_them in self._database.query(sql):
            box, vector = (np.frombuffer(data, "<f4") for data in (box, vector))
            faces[name].append(KnownFace(content, box, encoder, vector, bool(is_them)))
        return [NamedPerson(name, keys[name], faces[name]) for name in keys]

    def tell(self, name: str, faces: Iterable[KnownFace] = ()) -> str:
        """Adds the person if they are new, and returns their name as it is kept."""
        with self._database.transaction() as database:
            name = self._added(name)
            for face in faces:
                which = face.content, as_float32(face.box)
                if face.is_them:  # and so nobody else
                    database.execute("DELETE FROM faces WHERE is_them AND content = ? AND box = ?", which)
                row = name, *which, face.encoder, as_float32(face.vector), face.is_them
                database.execute("REPLACE INTO faces VALUES (?, ?, ?, ?, ?, ?)", row)
        self._written()
        return name

    def untell(self, name: str, face: KnownFace) -> None:
        sql = "DELETE FROM faces WHERE name = ? AND content = ? AND box = ?"
        self._database.query(sql, self._kept(name), face.content, as_float32(face.box))
        self._written()

    def rename(self, name: str, new_name: str) -> str:
        """Another person's name merges the two. Where they disagree on a face, it is theirs."""
        with self._database.transaction() as database:
            name, other = self._added(name), self._kept(new_name)
            new_name = other if other and other != name else _checked(new_name)
            database.execute("UPDATE names SET name = ? WHERE name = ?", (new_name, name))
            database.execute("REPLACE INTO names VALUES (?, ?)", (key_of(new_name), new_name))
            for rule, is_them in (("REPLACE", True), ("IGNORE", False)):
                sql = f"UPDATE OR {rule} faces SET name = ? WHERE name = ? AND is_them = ?"
                database.execute(sql, (new_name, name, is_them))
            database.execute("DELETE FROM faces WHERE name NOT IN (SELECT name FROM names)")
        self._written()
        return new_name

    def forget(self, name: str) -> bool:
        """Also from the log and the backup, and where their face was ruled out for another person."""
        if not (kept := self._kept(name)):
            return False
        with self._database.transaction() as database:
            theirs = "SELECT content, box FROM faces WHERE name = ? AND is_them"
            database.execute(f"DELETE FROM faces WHERE (content, box) IN ({theirs})", (kept,))
            for table in ("faces", "names"):
                database.execute(f"DELETE FROM {table} WHERE name = ?", (kept,))
        self._database.shrink()
        self._written(at_once=True)
        return True

    def _kept(self, name: str) -> str | None:
        found = self._database.query("SELECT name FROM names WHERE key = ?", key_of(printable(name)))
        return found[0][0] if found else None

    def _added(self, name: str) -> str:
        if not (kept := self._kept(name)):
            self._database.query("INSERT INTO names VALUES (?, ?)", key_of(kept := _checked(name)), kept)
        return kept

    def _written(self, *, at_once: bool = False) -> None:
        self._writes += 1
        self._database.back_up(at_once=at_once)


def _checked(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(name) <= MAX_NAME or printable(name) != name:
        raise RankvizError(f"Give the person a name of 1 to {MAX_NAME} characters.")
    return name
