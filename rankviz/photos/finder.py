"""Find the photo that a typed path means."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path


def loosely(path: str) -> str:
    """A path without what differs between systems: letter case, and how accents are stored."""
    return unicodedata.normalize("NFC", path).casefold()


class PathFinder:
    """Finds the photo that a typed path means: beside the label file first, then among known photos."""

    def __init__(self, folders: Iterable[Path], known: Iterable[str] = ()) -> None:
        self._folders = list(folders)
        self._known = known
        self._by_name: dict[str, list[str]] | None = None
        self._entries: dict[str, dict[str, list[str]]] = {}

    def find(self, typed: str) -> str | None:
        for folder in self._folders:
            if found := self._on_disk(os.path.abspath(os.path.join(folder, typed)), os.path.isfile):
                return found
        return self._by_ending(typed)

    def _on_disk(self, path: str, exists: Callable[[str], bool]) -> str | None:
        if exists(path):
            return path
        parent, name = os.path.split(path)
        if not name or not (folder := self._on_disk(parent, os.path.isdir)):
            return None
        if folder not in self._entries:
            self._entries[folder] = _grouped(os.listdir(folder), loosely)
        matches = self._entries[folder].get(loosely(name), [])
        return found if len(matches) == 1 and exists(found := os.path.join(folder, matches[0])) else None

    def _by_ending(self, typed: str) -> str | None:
        """The one known photo whose path ends as this one does: the label file may have moved."""
        if self._by_name is None:
            self._by_name = _grouped(self._known, lambda path: loosely(os.path.basename(path)))
        parts = [part for part in loosely(typed).split("/") if part not in ("", ".", "..")]
        candidates = self._by_name.get(parts[-1], []) if parts else []
        for depth in range(2, len(parts) + 1):
            if len(candidates) > 1:
                candidates = [
                    c for c in candidates if list(Path(loosely(c)).parts[-depth:]) == parts[-depth:]
                ]
        return candidates[0] if len(candidates) == 1 else None


def _grouped(items: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
