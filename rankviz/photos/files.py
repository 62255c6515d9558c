"""Find the photos in a folder."""

import os
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

from rankviz.errors import RankvizError


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(names.split())


RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf ori pef raf raw rw2 rwl sr2 srf"
    " srw x3f"
)
_DEVELOPED_SUFFIXES = _suffixes("jpg jpeg jpe jfif heic heif hif avif webp png tif tiff gif bmp")
PHOTO_SUFFIXES = _DEVELOPED_SUFFIXES | RAW_SUFFIXES
# What a camera saves beside a RAW file, the preferred one first.
_PAIRED_SUFFIXES = ("jpg", "jpeg", "jpe", "heic", "heif", "hif")
OUR_EXPORT = "a picture that rankviz exported"  # written into each, so that none joins the album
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
    companions: dict[str, str] = field(default_factory=dict)  # a listed photo → the RAW file shot with it
    sidecars: dict[str, list[str]] = field(default_factory=dict)  # a listed photo → its .xmp files
    drives: list[str] = field(default_factory=list)  # folders in it that are linked, or on another drive
    sidecar_stamps: dict[str, int] = field(default_factory=dict)
    json_stamps: dict[str, int] = field(default_factory=dict)  # paired with photos when dates are needed

    def digest(self) -> bytes:
        """Equal for two listings only if no file was added, removed or changed between them."""
        return xxhash.xxh3_128_digest(os.fsencode("\0".join(self.paths)) + array("q", self.stamps).tobytes())

    def leave_out(self, folder: Path, *inner_folders: Path) -> None:
        for inner in inner_folders:
            if inner != folder and inner.is_relative_to(folder):
                name = inner.relative_to(folder).as_posix()
                inside = slice(bisect_left(self.paths, name + "/"), bisect_left(self.paths, name + "0"))
                for path in self.paths[inside]:
                    self.companions.pop(path, None)
                    self.sidecars.pop(path, None)
                del self.paths[inside], self.stamps[inside]


class SidecarIndex:
    """Finds NAME.xmp and NAME.EXT.xmp among some .xmp paths, in any letter case."""

    def __init__(self, sidecars: Iterable[str]) -> None:
        self._by_base: dict[str, list[str]] = {}
        for sidecar in sorted(sidecars):
            self._by_base.setdefault(_caseless(stem_of(sidecar)), []).append(sidecar)

    def named(self, base: str) -> str | None:
        """`base`.xmp as it is spelled on disk."""
        found = self._by_base.get(_caseless(base))
        return next((path for path in found if stem_of(path) == base), found[0]) if found else None

    def of(self, *photos: str) -> list[str]:
        found = (self.named(base) for photo in photos for base in (stem_of(photo), photo))
        return list(dict.fromkeys(filter(None, found)))


def _caseless(path: str) -> str:
    """Only the name: two folders that differ in letter case are two folders."""
    folder, separator, name = path.rpartition("/")
    return folder + separator + name.lower()


def _stamp(status: os.stat_result) -> int:
    # Some tools rotate a photo and keep its size and modification time; they cannot keep ctime.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def suffix_of(name: str) -> str:
    return name.rpartition(".")[2].lower()


def stem_of(path: str) -> str:
    return path.rpartition(".")[0]


def is_housekeeping(name: str) -> bool:
    return name[0] == "." or name.lower() in _HOUSEKEEPING or name.endswith(".lrdata")


def pasted_path(typed: str | os.PathLike[str]) -> str:
    """A path as people paste one: in quotes or spaces, from ~, as a file: address, or escaped by a shell."""
    text = os.fspath(typed)
    if os.path.lexists(text):
        return text
    text = text.strip().strip('"“”')
    if text.startswith(("'", "‘")):  # a name may end in an apostrophe
        text = text[1:-1] if text.endswith(("'", "’")) else text[1:]
    if text.startswith("file:/"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        return url2pathname(urlsplit(text).path)
    if os.sep == "/" and not os.path.lexists(os.path.expanduser(text)):
        text = re.sub(r"\\([^\w\\])", r"\1", text)
    return os.path.expanduser(text)


def as_folder(typed: str | os.PathLike[str]) -> Path:
    text = pasted_path(typed)
    if not text:
        raise RankvizError("Give the path of a folder of photos.")
    if os.path.isfile(text):
        raise RankvizError(f"{text} is a file. Give the folder that holds the photos.")
    if not os.path.isdir(text):
        raise RankvizError(f"There is no folder “{text}”. Check its name, or plug its drive in.")
    return Path(text).resolve()


def list_folder(folder: Path, check: Callable[[], None] = lambda: None) -> Listing:
    listing = Listing()
    found: dict[str, int] = {}
    raws: dict[str, int] = {}
    # Linked folders go last and each folder is entered once, so a photo is known by its real path.
    folders: list[tuple[str, str]] = []
    linked = [(str(folder), "")]
    entered: set[tuple[int, int]] = set()
    device = 0
    while folders or linked:
        check()
        is_linked = not folders
        directory, prefix = linked.pop(0) if is_linked else folders.pop()
        try:
            status = os.stat(directory)
            if status.st_ino and (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            device = device if prefix else status.st_dev
            if prefix and (is_linked or status.st_dev != device):
                listing.drives.append(prefix)
            with os.scandir(directory) as scan:
                entries = list(scan)
        except OSError as error:
            listing.unreadable[prefix or "."] = error.strerror or "cannot be read"
            continue
        for entry in entries:
            name = entry.name
            suffix = suffix_of(name)
            try:
                if suffix in _DEVELOPED_SUFFIXES and name[0] != "." and entry.is_file():
                    found[prefix + name] = _stamp(entry.stat())
                elif is_housekeeping(name):
                    continue
                elif suffix in RAW_SUFFIXES and entry.is_file():
                    raws[prefix + name] = _stamp(entry.stat())
                elif suffix == "xmp" and entry.is_file():
                    listing.sidecar_stamps[prefix + name] = _stamp(entry.stat())
                elif suffix == "json" and entry.is_file():
                    listing.json_stamps[prefix + name] = _stamp(entry.stat())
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
    if raws:
        listing.companions = _pair(found, raws)
        paired = set(listing.companions.values())
        found.update((raw, stamp) for raw, stamp in raws.items() if raw not in paired)
    listing.paths = sorted(found)
    listing.stamps = list(map(found.__getitem__, listing.paths))
    if listing.sidecar_stamps:
        index = SidecarIndex(listing.sidecar_stamps)
        for path in listing.paths:
            if own := index.of(*filter(None, (path, listing.companions.get(path)))):
                listing.sidecars[path] = own
    return listing


def _pair(photos: Iterable[str], raws: Iterable[str]) -> dict[str, str]:
    """Of two RAW files with one stem, the second stays a photo of its own."""
    waiting = {_caseless(stem_of(raw)): raw for raw in sorted(raws, reverse=True)}
    partners = [path for path in photos if suffix_of(path) in _PAIRED_SUFFIXES]
    partners.sort(key=lambda path: (_PAIRED_SUFFIXES.index(suffix_of(path)), path))
    return {path: raw for path in partners if (raw := waiting.pop(_caseless(stem_of(path)), None))}


def is_in_reach(folder: str | Path) -> bool:
    """An unplugged drive's folders are gone, and the one that it was mounted at is gone or empty."""
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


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
