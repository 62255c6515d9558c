"""Where state lives. What a person made is kept apart from what can be computed again."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from rankviz.store.database import Database, UserDatabase
from rankviz.store.dropped import Dropped
from rankviz.store.index import Store
from rankviz.store.marks import Marks
from rankviz.store.named_people import NamedPeople
from rankviz.store.saved_axes import SavedAxes

_MIGRATIONS = [
    """
    CREATE TABLE axes (key TEXT PRIMARY KEY, name TEXT NOT NULL, json BLOB NOT NULL);
    CREATE TABLE settings (key TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE results (key TEXT PRIMARY KEY, finished REAL NOT NULL, json BLOB NOT NULL);
    CREATE TABLE marks (mark INTEGER NOT NULL, number INTEGER PRIMARY KEY AUTOINCREMENT,
                        place BLOB NOT NULL, content BLOB NOT NULL, moment BLOB);
    CREATE TABLE albums (folder BLOB PRIMARY KEY, opened REAL NOT NULL)
    """,
    """
    ALTER TABLE marks ADD COLUMN sketch BLOB;
    ALTER TABLE marks ADD COLUMN inode BLOB;
    ALTER TABLE marks ADD COLUMN folder BLOB;
    ALTER TABLE marks ADD COLUMN stamp INTEGER;
    ALTER TABLE marks ADD COLUMN chosen INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE marks ADD COLUMN missed REAL;
    ALTER TABLE marks ADD COLUMN formerly BLOB NOT NULL DEFAULT x''
    """,
    """
    CREATE TABLE names (key TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE faces (name TEXT NOT NULL, content BLOB NOT NULL, box BLOB NOT NULL, encoder TEXT NOT NULL,
                        vector BLOB NOT NULL, is_them INTEGER NOT NULL, UNIQUE (content, box, name))
    """,
    """
    UPDATE settings SET value = CAST(json_object('rows', json((
        SELECT json_group_array(json_object('axis', json(axis.value)))
        FROM json_each(CAST(settings.value AS TEXT)) AS axis
    ))) AS BLOB) WHERE key GLOB 'ui.sheet.*' AND json_valid(CAST(value AS TEXT))
    """,
]


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> bytes | None:
        found = self._database.query("SELECT value FROM settings WHERE key = ?", key)
        return found[0][0] if found else None

    def put(self, key: str, value: bytes) -> None:
        self._database.query("REPLACE INTO settings VALUES (?, ?)", key, value)


def _folders_at(home: str | os.PathLike[str]) -> tuple[Path, Path]:
    home = Path(home).expanduser().resolve()
    return home / "data", home / "cache"


def default_folders() -> tuple[Path, Path]:
    """For data, and for the cache."""
    if home := os.environ.get("RANKVIZ_HOME"):
        return _folders_at(home)
    folders = platformdirs.PlatformDirs("rankviz", appauthor=False)
    return folders.user_data_path.resolve(), folders.user_cache_path.resolve()


def store_in(cache: Path, prepared: Path | None = None) -> Store:
    return Store(cache / "index.db", prepared or cache)


class Workspace:
    """Holds the index, the saved `axes`, the marks and the names. Make one with `default` or `at`."""

    def __init__(self, data: Path, cache: Path, prepared: Path | None = None) -> None:
        """`prepared` is another workspace's cache, to share its prepared models."""
        self.data, self.cache = data, cache
        self.database = UserDatabase(data / "user.db", _MIGRATIONS, backed_up=prepared is None)
        self.store = store_in(cache, prepared)
        self.axes = SavedAxes(self.database)
        self.marks = Marks(self.database)
        self.people = NamedPeople(self.database)
        self.settings = Settings(self.database)
        self.dropped = Dropped(data / "dropped")

    @classmethod
    def at(cls, home: str | os.PathLike[str]) -> "Workspace":
        """Keeps everything under one folder.

        Args:
            home: It is made when something is first stored.

        >>> Album.open("photos", workspace=Workspace.at("another-home"))
        """
        return cls(*_folders_at(home))

    @classmethod
    def default(cls) -> "Workspace":
        """Under RANKVIZ_HOME if that is set, else in the platform's data and cache folders."""
        return cls(*default_folders())

    def close(self) -> None:
        self.database.close()
        self.store.database.close()

    def remember_album(self, folder: Path) -> None:
        self.database.query("REPLACE INTO albums VALUES (?, ?)", os.fsencode(folder), time.time())

    def forget_albums(self, folders: Iterable[Path]) -> None:
        """Their paths leave the list, the last album's place, the log and the backup."""
        with self.database.transaction() as database:
            for folder in map(os.fsencode, folders):
                database.execute("DELETE FROM albums WHERE folder = ?", (folder,))
                database.execute("DELETE FROM settings WHERE value = ?", (folder,))
        self.database.shrink()
        self.database.back_up(at_once=True)

    def forget_moved(self, old_folders: list[str]) -> None:
        if gone := [one for one in self.recent_albums() if any(map(one.is_relative_to, old_folders))]:
            self.forget_albums(gone)

    def recent_albums(self) -> list[Path]:
        found = self.database.query("SELECT folder FROM albums ORDER BY opened DESC")
        return [Path(os.fsdecode(folder)) for (folder,) in found]

    def sample_album(self) -> Path:
        from rankviz.photos.sample import write_sample_album

        return write_sample_album(self.cache / "Sample album")
