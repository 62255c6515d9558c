"""See what a workspace holds, and forget it."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from rankviz.album.workspace import Workspace
from rankviz.errors import RankvizError
from rankviz.photos.files import pasted_path


@dataclass(frozen=True)
class StoredAlbum:
    folder: Path
    photos: int
    dropped: bool  # its photos are copies that rankviz keeps, and go with it


def stored_albums(workspace: Workspace) -> list[StoredAlbum]:
    examples = workspace.uploads / "examples"  # photos dropped on an axis's ends
    return [
        StoredAlbum(
            folder, workspace.store.count_files(os.path.join(folder, "")), folder.parent == workspace.uploads
        )
        for folder in workspace.recent_albums() + [examples] * examples.is_dir()
    ]


def bytes_used(workspace: Workspace) -> dict[str, int]:
    def size(folder: Path, pattern: str = "**/*") -> int:
        return sum(file.stat().st_size for file in folder.glob(pattern) if file.is_file())

    return {
        "Axes, marks and results": size(workspace.data, "user.db*"),
        "Dropped photos": size(workspace.uploads),
        "Trained encoders": size(workspace.data / "models"),
        "Index: vectors, thumbnails and faces": size(workspace.cache, "index.db*"),
        "Prepared models": size(workspace.cache / "models"),
        "Checkpoints of unfinished training": size(workspace.cache / "checkpoints"),
    }


def forget_album(workspace: Workspace, folder: str | os.PathLike[str]) -> int:
    """Removes the index of the photos under a folder, and says how many. Axes, marks and originals stay."""
    folder = Path(pasted_path(folder)).resolve()
    albums = [album for album in workspace.recent_albums() if album.is_relative_to(folder)]
    count = workspace.store.forget(os.path.join(folder, ""))
    if not (count or albums or folder.parent == workspace.uploads):
        raise RankvizError(f"Nothing is stored about {folder}.")
    for album in albums:
        workspace.database.query("DELETE FROM albums WHERE folder = ?", os.fsencode(album))
        workspace.database.query("DELETE FROM settings WHERE value = ?", os.fsencode(album))
    if folder.parent == workspace.uploads:
        shutil.rmtree(folder, ignore_errors=True)
    workspace.database.shrink()
    return count


def clear_cache(workspace: Workspace) -> None:
    """Removes what can be computed again."""
    workspace.store.forget("")
    shutil.rmtree(workspace.cache / "checkpoints", ignore_errors=True)
