"""Keep the index to the files that exist. One that is missing may only be on a drive that is unplugged."""

import functools
import os
import time
from collections.abc import Iterable

from rankviz.photos.files import Listing, is_in_reach
from rankviz.store.index import Store

GRACE_SECONDS = 30 * 86_400  # for a missing folder, which may turn up elsewhere


def prune(store: Store, prefix: str, listing: Listing) -> list[str]:
    """For an album whose files have all been read. Returns the folders that it was moved from."""
    moved_from = follow_moves(store, prefix)
    store.note_drives(prefix + folder for folder in listing.drives)
    listed, drives, now = {prefix + path for path in listing.paths}, tuple(store.drives()), time.time()
    missing_since = store.files_under(prefix)
    missing = {file for file in missing_since if file not in listed and not os.path.lexists(file)}
    expired = {file for file in missing if now - (missing_since[file] or now) > GRACE_SECONDS}
    store.note_missing(
        {
            file: now if file in missing else None
            for file, since in missing_since.items()
            if bool(since) != (file in missing)
        }
    )
    store.drop([*deleted(missing), *(file for file in expired if not file.startswith(drives))])
    return moved_from


def deleted(files: Iterable[str]) -> list[str]:
    """Those that are gone from a folder that is still there."""
    in_reach = functools.cache(is_in_reach)
    return [file for file in files if not os.path.lexists(file) and in_reach(os.path.dirname(file))]


def follow_moves(store: Store, prefix: str) -> list[str]:
    """Renaming a folder leaves its files' stamps as they were, and copying it does not."""
    moves: dict[str, str] = {}
    for pair in store.identical(prefix, same_stamp=True):
        if any(path.startswith(tuple(moves)) for path in pair):
            continue
        old, new = sorted(pair, key=os.path.lexists)
        if os.path.lexists(old) or not os.path.lexists(new):
            continue
        # The highest folder that is gone, and under which the two paths are the same.
        while os.path.basename(old) == os.path.basename(new) and not os.path.lexists(os.path.dirname(old)):
            old, new = os.path.dirname(old), os.path.dirname(new)
        if os.path.isdir(new):
            moves[os.path.join(old, "")] = os.path.join(new, "")
    for old, new in moves.items():
        store.move(old, new)
    return list(moves)
