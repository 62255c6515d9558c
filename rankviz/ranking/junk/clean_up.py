"""Rejecting an album's junk in one go, and taking that back."""

from collections.abc import Sequence

import numpy as np

from rankviz.errors import RankvizError, check_choice
from rankviz.ranking.junk.kinds import KINDS, Junk, JunkKind
from rankviz.store.catalog import Catalog, file_key, find_again
from rankviz.store.workspace import Workspace


class CleanUp:
    """Made by `Album.clean_up`. Rejecting is a mark: no file is deleted or changed."""

    def __init__(self, junk: Junk, workspace: Workspace) -> None:
        self._junk, self._catalog, self._workspace = junk, junk.catalog, workspace

    def offered(self, kind: JunkKind) -> list[str]:
        """The paths of the unmarked photos of one kind, surest first.

        Args:
            kind: "screenshots", "documents", "blurred", "dark" or "copies".

        >>> album.clean_up().offered("blurred")
        """
        return [self._catalog.paths[photo] for photo in self._photos(kind)]

    def reject(self, *kinds: JunkKind) -> int:
        """Rejects what is offered, and says how many photos that was.

        Args:
            kinds: By default all.

        >>> album.clean_up().reject("screenshots", "copies")
        """
        if photos := {photo for kind in kinds or KINDS for photo in self._photos(kind)}:
            self._workspace.marks.set(self._catalog, dict.fromkeys(photos, -1))
            _remember(self._workspace, self._catalog, list(photos))
        return len(photos)

    def undo(self) -> int:
        """Unmarks what the last `reject` in this album rejected, even in another run, and says how many."""
        return undo_clean_up(self._workspace, self._catalog)

    def _photos(self, kind: JunkKind) -> list[int]:
        check_choice("kind", kind, JunkKind)
        marks = self._workspace.marks.of(self._catalog)
        sureness = self._junk.offered(kind, marks) * (marks == 0)
        return list(np.argsort(-sureness, kind="stable")[: np.count_nonzero(sureness)].tolist())


def undo_clean_up(workspace: Workspace, catalog: Catalog) -> int:
    if not (lines := (workspace.settings.get(_setting(catalog)) or b"").decode().splitlines()):
        raise RankvizError("There is no clean-up to undo in this album.")
    marks = workspace.marks.of(catalog)
    found = {find_again(catalog, file, bytes.fromhex(id)) for file, id in map(str.split, lines)}
    photos = [photo for photo in found if photo is not None and marks[photo] < 0]
    workspace.marks.set(catalog, dict.fromkeys(photos, 0))
    _remember(workspace, catalog, [])
    return len(photos)


def _remember(workspace: Workspace, catalog: Catalog, photos: Sequence[int]) -> None:
    """As hashes, so that no name outlasts a forgotten album."""
    lines = (f"{file_key(catalog.paths[photo])} {catalog.id_of(photo)}" for photo in photos)
    workspace.settings.put(_setting(catalog), "\n".join(lines).encode())


def _setting(catalog: Catalog) -> str:
    return f"clean-up.{file_key(catalog.prefix)}"
