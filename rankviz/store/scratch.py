"""Temporary folders. Each is locked by the process that uses it, so the ones left by a kill can be told."""

import os
import shutil
import signal
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


def make_private(folder: Path) -> Path:
    """Other accounts cannot enter it, whatever its parents allow."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with suppress(OSError):  # memory cards know no permissions
        folder.chmod(0o700)
    return folder


class Scratch:
    """A private folder that goes when it is closed, or when the process ends."""

    def __init__(self, cache: Path) -> None:
        remove_abandoned(cache)
        with _turn(cache):
            outer = Path(tempfile.mkdtemp(dir=make_private(cache / "temporary")))
            in_use = FileLock(outer / "lock", thread_local=False)
            in_use.acquire()
        self.close = weakref.finalize(self, _remove, outer, in_use)
        self.folder = make_private(outer / "files")


def _turn(cache: Path) -> FileLock:
    """Or a folder could be taken for abandoned before its maker has locked it."""
    return FileLock(cache / "temporary.lock")


def _remove(folder: Path, in_use: FileLock) -> None:
    in_use.release()
    shutil.rmtree(folder, ignore_errors=True)


def scratch_folders(cache: Path) -> list[Path]:
    """With those in which version 1 of the cache kept visitors and downloads."""
    return [*cache.glob("temporary/*/"), *cache.glob("visitors/*/"), *cache.glob("exports/")]


def remove_abandoned(cache: Path) -> None:
    with _turn(cache):
        for folder in scratch_folders(cache):
            with suppress(Timeout, OSError):
                (in_use := FileLock(folder / "lock")).acquire(blocking=False)
                _remove(folder, in_use)


def tidy_on_termination() -> None:
    """SIGTERM ends the process as Ctrl+C does, through every `finally`."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def bytes_under(folder: Path) -> int:
    """Files may come and go meanwhile."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
