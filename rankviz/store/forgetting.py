"""See what a workspace holds, and forget it."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rankviz.errors import RankvizError, Repaired, again_after_repair, counted, some_of
from rankviz.photos.files import is_in_reach, pasted_path
from rankviz.store.index import Store
from rankviz.store.pruning import deleted, follow_moves
from rankviz.store.scratch import bytes_under, remove_abandoned, scratch_folders
from rankviz.store.workspace import Workspace


@dataclass(frozen=True)
class StoredAlbum:
    folder: Path
    photos: int
    dropped: bool  # its photos are copies that rankviz keeps, and go with it
    in_reach: bool


@dataclass(frozen=True)
class Forgotten:
    photos: int
    also_in: list[Path]  # folders that have copies of some of them, which stay indexed

    def __str__(self) -> str:
        others = some_of([str(folder) for folder in self.also_in], 3)
        return f"Forgot {counted(self.photos, 'photo')}." + (
            f" Identical files are still indexed in {others}; forget those too to remove their thumbnails."
            if others
            else ""
        )


def _as_prefix(folder: Path) -> str:
    return os.path.join(folder, "")


def _own_folders_inside(workspace: Workspace, folder: Path) -> list[Path]:
    """Dropped photos and the sample album are no part of a folder that happens to contain them."""
    return [own for own in (workspace.data, workspace.cache) if own != folder and own.is_relative_to(folder)]


def _files_of(workspace: Workspace, folder: Path) -> dict[str, float | None]:
    spared = tuple(map(_as_prefix, _own_folders_inside(workspace, folder)))
    files = workspace.store.files_under(_as_prefix(folder))
    return {file: missing for file, missing in files.items() if not file.startswith(spared)}


def _count(workspace: Workspace, folder: Path) -> int:
    count = workspace.store.count_files
    return count(_as_prefix(folder)) - sum(
        count(_as_prefix(own)) for own in _own_folders_inside(workspace, folder)
    )


def share_photos(workspace: Workspace, one: Path, other: Path) -> bool:
    return any(
        inner.is_relative_to(outer)
        and not any(map(inner.is_relative_to, _own_folders_inside(workspace, outer)))
        for inner, outer in ((one, other), (other, one))
    )


def stored_folders(workspace: Workspace) -> list[Path]:
    dropped = sorted(filter(is_in_reach, workspace.dropped.folder.glob("*/")))
    return list(dict.fromkeys([*workspace.recent_albums(), *dropped]))


def stored_albums(workspace: Workspace) -> list[StoredAlbum]:
    return [
        StoredAlbum(
            folder, _count(workspace, folder), folder.parent == workspace.dropped.folder, is_in_reach(folder)
        )
        for folder in stored_folders(workspace)
    ]


def bytes_used(workspace: Workspace) -> dict[str, int]:
    def size(folder: Path, pattern: str) -> int:
        return sum(file.stat().st_size for file in folder.glob(pattern))

    data, cache = workspace.data, workspace.cache
    return {
        "Axes, marks, names and results, with their backup": size(data, "user*.db*"),
        "Dropped photos": bytes_under(workspace.dropped.folder),
        "Trained encoders": bytes_under(data / "models"),
        "Index: vectors, thumbnails and faces": size(cache, "index.db*"),
        "Prepared models": bytes_under(cache / "models"),
        "Checkpoints of unfinished training": bytes_under(cache / "checkpoints"),
        "Temporary: visitors' files and waiting downloads": sum(map(bytes_under, scratch_folders(cache))),
    }


@again_after_repair
def forget_album(workspace: Workspace, folder: str | os.PathLike[str]) -> Forgotten:
    """Removes the index of the photos under a folder, and of those that were used with it from outside.

    Axes, marks, names and originals stay. Photos that were dropped on the app are deleted.
    """
    folder, store = Path(pasted_path(folder)).resolve(), workspace.store
    prefix, spared = _as_prefix(folder), _own_folders_inside(workspace, folder)
    workspace.forget_moved(follow_moves(store, prefix, [prefix]))
    others = [
        album
        for album in workspace.recent_albums()
        if not album.is_relative_to(folder) or any(map(album.is_relative_to, spared))
    ]
    count, files = _count(workspace, folder), _files_of(workspace, folder)
    outside = [file for file in store.release(prefix) if not file.startswith(tuple(map(_as_prefix, others)))]
    copies = {other for _, other in store.identical(prefix, same_stamp=False)} - files.keys() - set(outside)
    gone = deleted(store, copies)
    store.drop([*files, *outside, *gone])
    store.database.shrink()
    albums = [album for album in workspace.recent_albums() if album not in others]
    dropped = [Path(file).parent for file in outside if Path(file).is_relative_to(workspace.dropped.examples)]
    if folder.parent == workspace.dropped.folder and folder.is_dir():
        dropped.append(folder)
    if not (files or albums or dropped):
        raise RankvizError(f"Nothing is stored about {folder}.")
    for kept in dropped:
        shutil.rmtree(kept, ignore_errors=True)
    workspace.forget_albums(albums)
    remove_abandoned(workspace.cache)
    holders = {Path(os.path.dirname(file)) for file in copies - set(gone)}
    return Forgotten(
        count,
        sorted({next((one for one in others if holder.is_relative_to(one)), holder) for holder in holders}),
    )


def clear_index(store: Store) -> None:
    """Removes what can be computed again. It needs no user data, which may be damaged."""
    cache = store.database.file.parent
    with suppress(Repaired):  # which has done it
        store.clear()
    shutil.rmtree(cache / "checkpoints", ignore_errors=True)
    remove_abandoned(cache)


def clear_cache(workspace: Workspace) -> None:
    """Removes what can be computed again, and the list of albums."""
    clear_index(workspace.store)
    workspace.forget_albums(workspace.recent_albums())
