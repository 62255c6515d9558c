"""Keep the index to the files that exist. One that is missing may only be on a drive that is unplugged."""

import functools
import os
import time
from collections.abc import Iterable, Iterator

from rankviz.photos.files import Listing, is_in_reach
from rankviz.store.index import Store
from rankviz.store.inodes import inode_of

GRACE_SECONDS = 30 * 86_400  # for a missing folder, which may turn up elsewhere


def prune(store: Store, prefix: str, listing: Listing) -> list[str]:
    """For an album whose files have all been read. Returns the folders that it was moved from."""
    listed, now = {prefix + path for path in listing.paths}, time.time()
    holders = set(map(os.path.dirname, listed))
    folders = {folder for holder in holders for folder in _upwards(holder) if folder.startswith(prefix)}
    moved_from = follow_moves(store, prefix, folders)
    store.note_folders({folder: inode for folder in folders if (inode := inode_of(folder, is_folder=True))})
    store.note_drives(prefix + folder for folder in listing.drives)
    missing_since = store.files_under(prefix)
    missing = {file for file in missing_since if file not in listed and not os.path.lexists(file)}
    store.note_missing(
        {
            file: now if file in missing else None
            for file, since in missing_since.items()
            if bool(since) != (file in missing)
        }
    )
    store.drop([*deleted(store, missing), *expired(store, prefix)])
    return moved_from


def expired(store: Store, prefix: str) -> list[str]:
    drives, overdue = tuple(store.drives()), store.missing_before(time.time() - GRACE_SECONDS)
    return [file for file in overdue if file.startswith(prefix) and not file.startswith(drives)]


def deleted(store: Store, files: Iterable[str]) -> list[str]:
    """Those that are gone from a folder that is still there."""

    @functools.cache
    def is_there(folder: str) -> bool:
        """An empty one may be where a drive was mounted, but then it has another inode."""
        return is_in_reach(folder) or (
            os.access(folder, os.R_OK | os.X_OK)
            and os.path.join(folder, "")
            in store.folders_with(inode_of(os.path.join(folder, ""), is_folder=True))
        )

    return [file for file in files if not os.path.lexists(file) and is_there(os.path.dirname(file))]


def follow_moves(store: Store, prefix: str, folders: Iterable[str]) -> list[str]:
    """Returns where `folders`, or any others under `prefix`, were before."""
    moved_from = []
    for new in sorted(folders):  # a folder's move takes those in it along
        for old in store.folders_with(inode_of(new, is_folder=True)):
            if _is_renamed(store, old, new):
                store.move(old, new)
                moved_from.append(old)
    moves = _moves_by_stamp(store, prefix)
    for old, new in moves.items():
        store.move(old, new)
    return [*moved_from, *moves]


def _is_renamed(store: Store, old: str, new: str) -> bool:
    """Of two paths with one inode. The next drive to be plugged in may have the same numbers."""
    nearest = next(filter(os.path.isdir, _upwards(old)), old)
    return (
        nearest != old
        and os.stat(nearest).st_dev == os.stat(new).st_dev
        and any(os.path.lexists(new + file.removeprefix(old)) for file in store.files_under(old))
    )


def _moves_by_stamp(store: Store, prefix: str) -> dict[str, str]:
    """A drive mounted anew has other inodes, but its files' stamps are as they were, and a copy's are not."""
    moves: dict[str, str] = {}
    for pair in store.identical(prefix, same_stamp=True):
        if moves and any(folder in moves for path in pair for folder in _upwards(path)):
            continue
        old, new = sorted(pair, key=os.path.lexists)
        if os.path.lexists(old) or not os.path.lexists(new):
            continue
        # The highest folder that is gone, and under which the two paths are the same.
        while os.path.basename(old) == os.path.basename(new) and not os.path.lexists(os.path.dirname(old)):
            old, new = os.path.dirname(old), os.path.dirname(new)
        if os.path.isdir(new):
            moves[os.path.join(old, "")] = os.path.join(new, "")
    return moves


def _upwards(path: str) -> Iterator[str]:
    """It and the folders above it, each ending in a separator."""
    path = os.path.join(path, "")
    end = len(path)
    while (end := path.rfind(os.sep, 0, end)) >= 0:
        yield path[: end + 1]
