"""Find the photo that a typed path means."""

import functools
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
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

    def find(self, typed: str) -> str | None:
        for folder in self._folders:
            if found := self._on_disk(os.path.abspath(os.path.join(folder, typed)), os.path.isfile):
                return found
        parts = _parts(typed)
        endings = [path for path in self._named(parts) if _parts(self._root + path)[-len(parts) :] == parts]
        return self._root + endings[0] if len(endings) == 1 else None

    def find_all(self, typed: Sequence[str]) -> list[str | None]:
        """Also follows an album that has moved or been renamed, where no photo is then claimed twice."""
        found = {path: self.find(path) for path in typed}
        guesses = {path: self._under_another_root(path) for path, file in found.items() if file is None}
        claims = Counter([*found.values(), *guesses.values()])
        return [found[path] or (guesses[path] if claims[guesses[path]] == 1 else None) for path in typed]

    def _under_another_root(self, typed: str) -> str | None:
        parts = _parts(typed)
        matches = [path for path in self._named(parts) if parts[-len(_parts(path)) :] == _parts(path)]
        return self._root + matches[0] if len(matches) == 1 else None

    def _named(self, parts: list[str]) -> list[str]:
        return self._by_name.get(parts[-1], []) if parts else []

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self._known, lambda path: loosely(os.path.basename(path)))

    def _on_disk(self, path: str, exists: Callable[[str], bool]) -> str | None:
        if exists(path):
            return path
        parent, name = os.path.split(path)
        if not name or not (folder := self._on_disk(parent, os.path.isdir)):
            return None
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
