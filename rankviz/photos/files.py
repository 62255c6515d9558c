"""Find the photos in a folder."""

import os
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

from rankviz.errors import RankvizError


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(names.split())


PHOTO_SUFFIXES = _suffixes("jpg jpeg jpe jfif heic heif hif avif webp png tif tiff gif bmp")
VIDEO_SUFFIXES = _suffixes("mp4 mov m4v avi mkv mts m2ts 3gp mpg mpeg wmv webm")
# Kept by operating systems, NAS boxes and photo tools; they hold deleted photos or previews.
_HOUSEKEEPING = _suffixes("@eadir #recycle #snapshot @recycle $recycle.bin recycler __macosx lost+found") | {
    "system volume information",
    "@recently-snapshot",
}


@dataclass
class Listing:
    """Files by their path from a folder, sorted, each with a stamp that changes when the file does."""

    paths: list[str] = field(default_factory=list)
    stamps: list[int] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    videos: int = 0

    def digest(self) -> bytes:
        """Equal for two listings only if no file was added, removed or changed between them."""
        return xxhash.xxh3_128_digest(os.fsencode("\0".join(self.paths)) + array("q", self.stamps).tobytes())

    def leave_out(self, folder: Path, *inner_folders: Path) -> None:
        for inner in inner_folders:
            if inner != folder and inner.is_relative_to(folder):
                name = inner.relative_to(folder).as_posix()
                inside = slice(bisect_left(self.paths, name + "/"), bisect_left(self.paths, name + "0"))
                del self.paths[inside], self.stamps[inside]


def _stamp(status: os.stat_result) -> int:
    # Some tools rotate a photo and keep its size and modification time; they cannot keep ctime.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def suffix_of(name: str) -> str:
    return name.rpartition(".")[2].lower()


def is_housekeeping(name: str) -> bool:
    return name[0] == "." or name.lower() in _HOUSEKEEPING or name.endswith(".lrdata")


def as_folder(typed: str | os.PathLike[str]) -> Path:
    """A folder as people paste one: perhaps with quotes or spaces around it, or starting with ~."""
    text = os.fspath(typed)
    if not os.path.isdir(text):
        text = os.path.expanduser(text.strip().strip("\"'"))
    if os.path.isfile(text):
        raise RankvizError(f"{text} is a file. Give the folder that holds the photos.")
    if not os.path.isdir(text):
        raise RankvizError(f"There is no folder “{text}”. Check the spelling, or plug its drive in.")
    return Path(text).resolve()


def list_folder(folder: Path, check: Callable[[], None] = lambda: None) -> Listing:
    listing = Listing()
    found: dict[str, int] = {}
    # Linked folders go last and each folder is entered once, so a photo is known by its real path.
    folders: list[tuple[str, str]] = []
    linked = [(str(folder), "")]
    entered: set[tuple[int, int]] = set()
    while folders or linked:
        check()
        directory, prefix = folders.pop() if folders else linked.pop(0)
        try:
            status = os.stat(directory)
            if status.st_ino and (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            with os.scandir(directory) as scan:
                entries = list(scan)
        except OSError as error:
            listing.unreadable[prefix or "."] = error.strerror or "cannot be read"
            continue
        for entry in entries:
            name = entry.name
            suffix = suffix_of(name)
            try:
                if suffix in PHOTO_SUFFIXES and name[0] != "." and entry.is_file():
                    found[prefix + name] = _stamp(entry.stat())
                elif is_housekeeping(name):
                    continue
                elif entry.is_dir():
                    if not _leads_above(entry, folder):
                        (linked if entry.is_symlink() else folders).append((entry.path, f"{prefix}{name}/"))
                elif suffix in PHOTO_SUFFIXES:
                    listing.unreadable[prefix + name] = "a link that leads nowhere, or not a file"
                elif suffix in VIDEO_SUFFIXES:
                    listing.videos += 1
            except OSError as error:
                listing.unreadable[prefix + name] = error.strerror or "cannot be read"
        linked.sort()
    listing.paths = sorted(found)
    listing.stamps = list(map(found.__getitem__, listing.paths))
    return listing


def holds_photos(folder: Path) -> bool:
    """A quick guess: it stops at the first name that looks like a photo's."""
    return any(suffix_of(name) in PHOTO_SUFFIXES for _, _, names in os.walk(folder) for name in names)


def _leads_above(entry: os.DirEntry[str], album: Path) -> bool:
    """A link to a folder that contains the album is a loop, and would pull in all its neighbours."""
    return entry.is_symlink() and album.is_relative_to(os.path.realpath(entry.path))


def list_files(files: Iterable[str]) -> Listing:
    """A listing of files given by absolute path."""
    listing = Listing()
    for file in sorted(set(files)):
        try:
            status = os.stat(file)
        except OSError as error:
            listing.unreadable[file] = error.strerror or "cannot be read"
        else:
            listing.paths.append(file)
            listing.stamps.append(_stamp(status))
    return listing
