"""Look around in the folder that a data set was unpacked into."""

import fnmatch
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rankviz.errors import RankvizError
from rankviz.photos.files import PHOTO_SUFFIXES, list_folder, suffix_of
from rankviz.photos.libraries import is_housekeeping
from rankviz.reading import plain_file


class Folders:
    """Matches patterns in any letter case, and lists each folder once: one may hold 250,000 photos."""

    def __init__(self) -> None:
        self._listed: dict[Path, tuple[dict[str, str], list[Path]]] = {}

    def _listing(self, folder: Path) -> tuple[dict[str, str], list[Path]]:
        if folder not in self._listed:
            try:
                with os.scandir(folder) as scan:
                    entries = [entry for entry in scan if not is_housekeeping(entry.name)]
            except OSError:
                entries = []
            inner = [e.path for e in entries if suffix_of(e.name) not in PHOTO_SUFFIXES and os.path.isdir(e)]
            self._listed[folder] = {e.name.lower(): e.name for e in entries}, sorted(map(Path, inner))
        return self._listed[folder]

    def matches(self, folder: Path, pattern: str) -> Iterator[Path]:
        first, _, rest = pattern.lower().partition("/")
        names = self._listing(folder)[0]
        wild = any(character in first for character in "*?[")
        for name in sorted(fnmatch.filter(names, first)) if wild else names.keys() & {first}:
            if rest:
                yield from self.matches(folder / names[name], rest)
            else:
                yield folder / names[name]

    def first(self, folders: Iterable[Path], pattern: str) -> Path | None:
        return next((match for folder in folders for match in self.matches(folder, pattern)), None)

    def down_from(self, folder: Path, levels: int = 2) -> Iterator[Path]:
        """The folder, then those under it, nearest first."""
        level = [folder]
        yield folder
        for _ in range(levels):
            level = [inner for outer in level for inner in self._listing(outer)[1]]
            yield from level

    def around(self, folder: Path) -> Iterator[Path]:
        yield from self.down_from(folder)
        yield folder.parent

    def holds_photos(self, folder: Path) -> bool:
        names = (name for inner in self.down_from(folder, 4) for name in self._listing(inner)[0])
        return any(suffix_of(name) in PHOTO_SUFFIXES for name in names)


def photos_by_stem(folder: Path) -> dict[str, str]:
    """The photos at any depth. Of two with one name, the first by path."""
    photos: dict[str, str] = {}
    for path in list_folder(folder).paths:
        photos.setdefault(stem_of(path), os.path.join(folder, path.replace("/", os.sep)))
    return photos


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def if_present(file: Path) -> str | None:
    return str(file) if os.path.isfile(file) else None


def lines_of(file: Path) -> list[str]:
    try:
        return list(filter(str.strip, plain_file(file).read_text(encoding="utf-8-sig").splitlines()))
    except UnicodeDecodeError:
        raise RankvizError(f"{file} is not a UTF-8 text file. Download or save it again.") from None
