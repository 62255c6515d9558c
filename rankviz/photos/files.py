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
from rankviz.photos import cloud, libraries
from rankviz.photos.change_times import change_time, change_times
from rankviz.reading import ends_of


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(names.split())


RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf ori pef raf raw rw2 rwl sr2 srf"
    " srw x3f"
)
_DEVELOPED_SUFFIXES = _suffixes("jpg jpeg jpe jfif heic heif hif avif webp png tif tiff gif bmp jxl psd psb")
PHOTO_SUFFIXES = _DEVELOPED_SUFFIXES | RAW_SUFFIXES
# What a camera saves beside a RAW file, the preferred one first.
_PAIRED_SUFFIXES = ("jpg", "jpeg", "jpe", "heic", "heif", "hif")
OUR_EXPORT = "a picture that rankviz exported"  # written into each, so that none joins the album
VIDEO_SUFFIXES = _suffixes(
    "mp4 mov m4v avi mkv mts m2ts m2t 3gp 3g2 mpg mpeg mpe m2v wmv asf webm flv ogv vob mod tod dv mxf qt"
    " insv lrv 360 braw r3d crm mp"
)
_OTHER_PICTURE_SUFFIXES = _suffixes(
    "afphoto ai apng ari avifs bay bpg cap cin cpt cs1 cur dcm dcs dds dib djvu dpx drf eip emf eps exr"
    " fit fits flif fpx gpr hdp hdr heics heifs icns ico iff insp j2c j2k jbig jif jng jp2 jpc jpf jpm jps"
    " jpx jxr k25 kra lfp mdc mng mpo ora pam pbm pcd pct pcx pdd pfm pgf pgm pic pict pnm ppm psp"
    " pspimage ptx pxm pxn qoi ras rwz sgi sti svg svgz tga wbmp wdp wmf xbm xcf xpm"
)
MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES | _OTHER_PICTURE_SUFFIXES
_MISNAMED = re.compile(
    r"\.(jpe?g|png|heic|webp|tiff?|gif)([-_:~?! ][^.]*|\.(bak|orig|old|part|crdownload))$", re.I
)
_WRONG_ENDING = "its name does not end as a photo's does, such as in .jpg"
_ABSENT = 0  # the stamp of a file that is only in the cloud
_PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|II\*\0|MM\0\*|8BPS|RIFF....WEBP|....ftyp|....JXL ", re.S
)


@dataclass
class Listing:
    """Files by their path from a folder, sorted, each with a stamp that changes when the file does."""

    paths: list[str] = field(default_factory=list)
    stamps: list[int] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    absent: dict[str, int] = field(default_factory=dict)  # the size of each that is only in the cloud
    absent_sidecars: dict[str, int] = field(default_factory=dict)  # the same, for .xmp and .json files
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
                for path in [path for path in self.unreadable if path.startswith(name + "/")]:
                    del self.unreadable[path]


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


def _stamp(status: os.stat_result, changed: int | None = None) -> int:
    # Some tools rotate a photo and keep its size and modification time; they cannot keep ctime.
    return hash((status.st_size, status.st_mtime_ns, changed or status.st_ctime_ns))


def suffix_of(name: str) -> str:
    return name.rpartition(".")[2].lower()


def stem_of(path: str) -> str:
    return path.rpartition(".")[0]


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
            directory = os.path.realpath(directory) if is_linked else directory  # a library shows in its name
            status = os.stat(directory)
            if status.st_ino and (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            device = device if prefix else status.st_dev
            if prefix and (is_linked or status.st_dev != device):
                listing.drives.append(prefix)
            with os.scandir(directory) as scan:
                entries = list(scan)
            changed = change_times(directory)
        except OSError as error:
            listing.unreadable[prefix or "."] = error.strerror or "cannot be read"
            continue
        neighbours: set[str] = set()
        for entry in entries:
            name = entry.name
            suffix = suffix_of(name)
            try:
                if suffix in PHOTO_SUFFIXES and name[0] != "." and entry.is_file():
                    stamp = _stamp(status := entry.stat(), changed.get(name))
                    if cloud.is_placeholder(status):
                        listing.absent[prefix + name], stamp = status.st_size, _ABSENT
                    (raws if suffix in RAW_SUFFIXES else found)[prefix + name] = stamp
                elif suffix == cloud.STUB_SUFFIX and name[0] == ".":
                    path = prefix + (name := cloud.name_behind(name))
                    if (suffix := suffix_of(name)) in PHOTO_SUFFIXES and not (folder / path).exists():
                        listing.absent[path] = cloud.size_behind(entry.path)
                        (raws if suffix in RAW_SUFFIXES else found)[path] = _ABSENT
                    elif reason := _why_unread(name):
                        listing.unreadable[path] = reason
                elif libraries.is_housekeeping(name):
                    continue
                elif suffix in ("xmp", "json") and entry.is_file():
                    if cloud.is_placeholder(status := entry.stat()):
                        listing.absent_sidecars[prefix + name] = status.st_size
                    else:
                        stamps = listing.sidecar_stamps if suffix == "xmp" else listing.json_stamps
                        stamps[prefix + name] = _stamp(status, changed.get(name))
                elif entry.is_dir():
                    neighbours = neighbours or {other.name.lower() for other in entries}
                    if reason := libraries.why_superseded(name, neighbours):
                        listing.unreadable[f"{prefix}{name}/"] = reason
                    elif not (libraries.is_cache(entry.path, neighbours) or _leads_above(entry, folder)):
                        (linked if entry.is_symlink() else folders).append((entry.path, f"{prefix}{name}/"))
                elif suffix in PHOTO_SUFFIXES:
                    listing.unreadable[prefix + name] = "a link that leads nowhere, or not a file"
                elif reason := _why_unread(name) or _why_nameless(entry):
                    listing.unreadable[prefix + name] = reason
            except OSError as error:
                listing.unreadable[prefix + name] = error.strerror or "cannot be read"
        linked.sort()
        if directory.lower().endswith(".photoslibrary"):
            for preview in libraries.previews_alone(directory):
                listing.unreadable[prefix + preview] = libraries.ONLY_A_PREVIEW
    if raws:
        listing.companions = _pair(found, raws)
        paired = set(listing.companions.values())
        found.update((raw, stamp) for raw, stamp in raws.items() if raw not in paired)
    listing.paths = sorted(found)
    listing.stamps = list(map(found.__getitem__, listing.paths))
    if listing.sidecar_stamps:
        index = SidecarIndex(listing.sidecar_stamps)
        for path in listing.paths:
            own = index.of(*filter(None, (path, listing.companions.get(path))))
            if own and path not in listing.absent:  # reading them would download them
                listing.sidecars[path] = own
    if listing.absent_sidecars:
        _name_absent_sidecars(listing)
    return listing


def _name_absent_sidecars(listing: Listing) -> None:
    """Only those beside photos are fetched, and only those beside photos that are here are missed."""
    beside = {os.path.dirname(path) for path in listing.paths}
    missed = {os.path.dirname(path) for path in listing.paths if path not in listing.absent}
    for path in list(listing.absent_sidecars):
        if os.path.dirname(path) in missed:
            listing.unreadable[path] = cloud.SIDECAR_NOT_HERE
        elif os.path.dirname(path) not in beside:
            del listing.absent_sidecars[path]


def _why_unread(name: str) -> str | None:
    """For a video, or a picture that is not listed as a photo."""
    if "." not in name:
        return None
    if (suffix := suffix_of(name)) in VIDEO_SUFFIXES:
        return "a video; only photos are sorted"
    if suffix in _OTHER_PICTURE_SUFFIXES:
        return f"{suffix.upper()} pictures are not read. Save it as JPEG or TIFF"
    return _WRONG_ENDING if _MISNAMED.search(name) else None


def _why_nameless(entry: os.DirEntry[str]) -> str | None:
    """Only a file with no suffix at all is opened to see what it is."""
    if "." in entry.name or not entry.is_file() or cloud.is_placeholder(entry.stat()):
        return None
    return _WRONG_ENDING if _PICTURE_START.match(ends_of(entry.path, 16, 0)[0]) else None


def _pair(photos: Iterable[str], raws: Iterable[str]) -> dict[str, str]:
    """Of two RAW files with one stem, the second stays a photo of its own."""
    waiting = {_caseless(stem_of(libraries.as_paired(raw))): raw for raw in sorted(raws, reverse=True)}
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
            listing.stamps.append(_stamp(status, change_time(file)))
    return listing
