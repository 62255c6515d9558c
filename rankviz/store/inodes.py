"""What tells a file or a folder that was moved from a copy of it."""

import os

import xxhash


def inode_of(path: str, is_folder: bool = False) -> bytes | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    written = 0 if is_folder else status.st_mtime_ns  # a deleted file's number is soon given to another
    return (
        xxhash.xxh3_64_digest(b"%d %d %d" % (status.st_dev, status.st_ino, written))
        if status.st_ino
        else None
    )


def changed_at(path: str) -> float:
    """It has been as it is since then. Unlike the modification time, no copy inherits this."""
    try:
        return os.lstat(path).st_ctime
    except OSError:
        return 0
