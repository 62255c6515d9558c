"""What other programs keep among the photos: their libraries, previews and caches."""

import os
import re
from collections.abc import Iterator, Set
from contextlib import suppress

# Apple's Photos, iPhoto and Aperture, and Capture One. Before iPhoto 9 the folder had no suffix.
_KEEPS_ORIGINALS = r"(?:[^/]*\.(?:photoslibrary|(?:migrated)?(?:photo|ap)library|cocatalog)|iphoto library)"
_LIBRARY = re.compile(
    rf"/({_KEEPS_ORIGINALS}|photo booth library"
    r"|[^/]*\.(?:lrlibrary|lrdata|apvault|imovielibrary|fcpbundle))/",
    re.IGNORECASE,
)
_ORIGINALS = {"originals", "masters"}
# With no folder of originals, photos lie in projects or years, or the folder is only named like a library.
_BESIDE_OWN_FOLDERS = {
    *("previews", "thumbnails", "database", "aperture.aplib"),
    *("albums", "data", "data.noindex", "modified", "thumbs"),
}
_HOUSEKEEPING = {
    *("@eadir", "#recycle", "#snapshot", "@tmp", "@sharebin", "@sharesnap"),  # Synology
    *("@recycle", "@recently-snapshot", "@__thumb", "@transcode"),  # QNAP
    *("$recycle.bin", "recycler", "system volume information", "__macosx", "lost+found", "lost.dir"),
    *("network trash folder", "ipod photo cache", "photoview_cache"),
}
_CACHE = re.compile(
    rf"""/(?:
        {_KEEPS_ORIGINALS.replace(" ", "[ ]")}/\d{{4}}/\d\d/\d\d/(?:thumbs|originals)  # iPhoto 5
        | [^/]*\.approject/(?:.*/)?(?:previews|thumbnails)  # Aperture 1 and 2
        | [^/]*\.lrlibrary/[^/]*/(?!originals$)[^/]*  # Lightroom
        | photo[ ]booth[ ]library/originals  # each picture before its effect
        | captureone/(?:cache|settings\d*)
        | android/data/[^/]*/cache | com\.(?:sec\.)?android\.gallery3d
        | com\.miui\.gallery/files/gallery_disk_cache
        | photoprism/(?:storage/)?(?:cache|sidecar) | cache/thumbnails
        | appdata_\w+/preview  # Nextcloud
        | adobe/bridge[^/]*/cache
        | m4root/thmbnl  # a still of each video on Sony's cards
    )$""",
    re.VERBOSE,
)
# Names that people give their own folders too, each with the sets of neighbours that give it away.
_IMMICH = ({"encoded-video", "thumbs"}, {"upload", "library", "thumbs"})
_PHOTOPRISM = ({".ppstorage"}, {"cache", "sidecar"})
_CACHE_BESIDE = {
    **dict.fromkeys(("thumbs", "encoded-video", "profile"), _IMMICH),
    **dict.fromkeys(("cache", "sidecar"), _PHOTOPRISM),
}
_PHOTOS_RAW = re.compile(r"([\dA-F-]{36})_4(?=\.\w+$)")
ONLY_A_PREVIEW = "only a preview: its original is in iCloud or outside the library. Photos can download it"


def is_housekeeping(name: str) -> bool:
    """Kept by operating systems, NAS boxes and photo tools; they hold deleted photos or previews."""
    name = name.lower()
    return name[0] == "." or name in _HOUSEKEEPING or name.endswith((".lrdata", ".lrcat-data"))


def library_of(path: str | os.PathLike[str]) -> str | None:
    """The name of the library that it is, or lies in. Only the library's own program may write there."""
    found = _LIBRARY.search(os.path.realpath(path).replace(os.sep, "/") + "/")
    return found[1] if found else None


def is_cache(folder: str, neighbours: Set[str]) -> bool:
    """Whether it holds only what a program made from photos. `neighbours` are names in lower case."""
    path = folder.replace(os.sep, "/").lower()
    parent, _, name = path.rpartition("/")
    if re.fullmatch(_KEEPS_ORIGINALS, parent.rpartition("/")[2]):
        if parent.endswith((".photoslibrary", ".cocatalog")) or neighbours & _ORIGINALS:
            return name not in _ORIGINALS
        return name in _BESIDE_OWN_FOLDERS
    return (
        bool(_CACHE.search(path))
        or any(signs <= neighbours for signs in _CACHE_BESIDE.get(name, ()))
        or (name == "trash" and any(other.endswith(".cosessiondb") for other in neighbours))
        or (name == "thumbs" and os.path.exists(os.path.join(folder, ".immich")))
    )


def why_superseded(name: str, neighbours: Set[str]) -> str | None:
    """For a folder of whole photos that a neighbour holds too."""
    name = name.lower()
    if name.endswith((".migratedphotolibrary", ".migratedaplibrary")) and any(
        other.endswith(".photoslibrary") for other in neighbours
    ):
        return "a library that was moved into Photos. Open it by itself to sort it"
    if name == "originals" and "picasa.ini" in neighbours:
        return "Picasa's copies from before each edit. Open the folder by itself to sort them"
    return None


def as_paired(raw: str) -> str:
    """Photos names the RAW file of ID.jpeg ID_4.cr2."""
    return _PHOTOS_RAW.sub(r"\1", raw)


def previews_alone(library: str) -> Iterator[str]:
    """One for each photo that a Photos library has no original of, as with “Optimise Mac Storage”."""
    for digit in "0123456789ABCDEF":
        seen = {_id_of(name) for name in _names(f"{library}/originals/{digit}")}
        for folder in (f"resources/derivatives/{digit}", f"resources/derivatives/masters/{digit}"):
            for name in _names(f"{library}/{folder}"):
                if name[0] != "." and _id_of(name) not in seen:
                    seen.add(_id_of(name))
                    yield f"{folder}/{name}"


def _id_of(name: str) -> str:
    return name.partition(".")[0].partition("_")[0]


def _names(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []
