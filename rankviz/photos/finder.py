"""Find the photo that a typed path means."""

import functools
import os
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path


def loosely(path: str) -> str:
    """A path without what differs between systems: letter case, and the forms of accents and spaces."""
    return unicodedata.normalize("NFKC", path).casefold()


def _parts(path: str) -> list[str]:
    return [part for part in loosely(path).replace("\\", "/").split("/") if part not in ("", ".", "..")]


class PathFinder:
    """Looks from each of `folders` in turn, then among the `known` paths, which start at `root`."""

    def __init__(self, folders: Iterable[Path], known: Iterable[str] = (), root: str = "") -> None:
        self._folders, self._known, self._root = list(folders), known, root
        self._entries: dict[str, dict[str, list[str]]] = {}
        self._folder_on_disk = functools.lru_cache(64)(self._find_folder)

    def find(self, typed: str) -> str | None:
        for folder in self._folders:
            if found := self._on_disk(os.path.abspath(os.path.join(folder, typed))):
                return found
        parts = _parts(typed)
        endings = [path for path in self._named(parts) if _parts(self._root + path)[-len(parts) :] == parts]
        return self._root + endings[0] if len(endings) == 1 else None

    def under_another_root(self, typed: str) -> str | None:
        """A guess, for an album that has moved or been renamed."""
        parts = _parts(typed)
        matches = [path for path in self._named(parts) if parts[-len(_parts(path)) :] == _parts(path)]
        return self._root + matches[0] if len(matches) == 1 else None

    def _named(self, parts: list[str]) -> list[str]:
        return self._by_name.get(parts[-1], []) if parts else []

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self._known, lambda path: loosely(os.path.basename(path)))

    def _on_disk(self, path: str) -> str | None:
        if os.path.isfile(path):
            return path
        parent, name = os.path.split(path)
        folder = self._folder_on_disk(parent)
        return folder and self._entry(folder, name, os.path.isfile)

    def _find_folder(self, path: str) -> str | None:
        """From the top down, so that a path of any depth ends at its first missing part."""
        top, *names = Path(path).parts
        for name in names:
            if (found := self._entry(top, name, os.path.isdir)) is None:
                return None
            top = found
        return top

    def _entry(self, folder: str, name: str, exists: Callable[[str], bool]) -> str | None:
        if exists(path := os.path.join(folder, name)):
            return path
        if folder not in self._entries:
            self._entries[folder] = _grouped(
                os.listdir(folder) if os.access(folder, os.R_OK) else (), loosely
            )
        matches = self._entries[folder].get(loosely(name), [])
        return found if len(matches) == 1 and exists(found := os.path.join(folder, matches[0])) else None


def _grouped(items: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
