"""Numbered copies of the photos, with their stars, in a folder or a zip file."""

import os
import re
import time
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from rankviz.errors import RankvizError, printable
from rankviz.export.embedded import with_embedded_rating
from rankviz.export.ratings import Rating
from rankviz.export.scope import WHOLE_ALBUM, Scope
from rankviz.export.shot import Outcome, Shot
from rankviz.export.sidecars import Ratings, SidecarFinder, reason_of, seed_packet, sidecar_bases
from rankviz.export.xmp_edit import with_our_rating
from rankviz.jobs import Progress
from rankviz.photos.destination import opened, refuse_library
from rankviz.photos.files import stem_of, suffix_of
from rankviz.photos.xmp import UnreadableXmp
from rankviz.reading import plain_file

_UNSAFE = re.compile(r'[<>:"/\\|?*\ufffd]')
_LONGEST_STEM = 150  # bytes; leaves room for the number, the suffixes and a folder on Windows
_ZIP_TIMES = (1980, 1, 1, 0, 0, 0), (2107, 12, 31, 23, 59, 58)
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class _Copy:
    name: str
    data: bytes
    modified_ns: int


def write_copies(
    shots: Sequence[Shot], folder: str | os.PathLike[str], progress: Progress, replace_ratings: bool = False
) -> Outcome:
    """An unreadable original is a problem; a full disk raises."""
    refuse_library(target := Path(folder))
    if target.exists() and (not target.is_dir() or set(os.listdir(target)) - _LEFT_BY_FILE_MANAGERS):
        raise RankvizError(f"{printable(str(target))} is already in use. Choose a new or empty folder.")
    target.mkdir(parents=True, exist_ok=True)

    def store(copy: _Copy) -> None:
        file = target / copy.name
        if os.path.lexists(file):
            raise RankvizError(
                f"Something else is writing to {printable(str(target))}. Choose another folder."
            )
        with opened(file) as stream:
            stream.write(copy.data)
        with suppress(OSError):  # some network drives refuse
            os.utime(file, ns=(copy.modified_ns, copy.modified_ns))

    return _copy_all(shots, store, progress, replace_ratings)


def write_zip(
    shots: Sequence[Shot],
    stream: IO[bytes],
    progress: Progress,
    replace_ratings: bool = False,
    scope: Scope = WHOLE_ALBUM,
) -> Outcome:
    """The stream need not be seekable. Nothing is compressed, since photos already are."""
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = scope.note.encode()

        def store(copy: _Copy) -> None:
            modified = time.localtime(max(copy.modified_ns // 10**9, 0))[:6]
            entry = zipfile.ZipInfo(copy.name, min(max(modified, _ZIP_TIMES[0]), _ZIP_TIMES[1]))
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, copy.data)

        return _copy_all(shots, store, progress, replace_ratings)


def _copy_all(
    shots: Sequence[Shot], store: Callable[[_Copy], None], progress: Progress, replace_ratings: bool
) -> Outcome:
    progress.begin("Copying photos", len(shots), "photos")
    outcome, finder, digits = Outcome(), SidecarFinder(), max(len(str(len(shots))), 3)
    for shot in shots:
        stem = f"{shot.number:0{digits}} {_safe(Path(shot.file).stem)}".rstrip(". ")
        copies: dict[str, _Copy] = {}
        sidecars: list[_Copy] = []
        try:
            copies[shot.file] = _read(shot.file, stem + _safe(Path(shot.file).suffix))
            if shot.raw:
                try:
                    copies[shot.raw] = _read(shot.raw, stem + _safe(Path(shot.raw).suffix))
                except OSError as error:
                    outcome.problems[shot.path] = f"copied without its RAW file ({reason_of(error)})"
            rating, embedded = None, {}
            if shot.stars is not None:
                ratings = Ratings.of(replace(shot, raw=shot.raw if shot.raw in copies else None), finder)
                rating, embedded = ratings.next(shot, shot.stars, replace_ratings), ratings.embedded
            for file, copy in copies.items():
                lacks_stars = rating is not None and not embedded[file].holds(rating)
                if (
                    rating
                    and lacks_stars
                    and (rated := with_embedded_rating(copy.data, rating, suffix_of(file)))
                ):
                    copies[file], lacks_stars = _Copy(copy.name, rated, copy.modified_ns), False
                sidecars += _sidecars(file, copy, rating, lacks_stars, finder)
            for sidecar in finder.of(shot):
                if os.path.isfile(sidecar) and os.path.getsize(sidecar) and not seed_packet(sidecar):
                    outcome.problems[shot.path] = f"copied without {Path(sidecar).name}, which is unreadable"
        except OSError as error:
            outcome.problems[shot.path] = reason_of(error)
        else:
            for copy in {copy.name: copy for copy in (*copies.values(), *sidecars)}.values():
                store(copy)
            outcome.written += 1
        progress.advance()
    return outcome


def _sidecars(
    file: str, copy: _Copy, rating: Rating | None, is_needed: bool, finder: SidecarFinder
) -> list[_Copy]:
    """Existing ones go along, since they hold the edits and keywords. New ones carry the stars."""
    sidecars = []
    shared = finder.named(stem_of(file))
    for base, name in ((file, copy.name), (stem_of(file), stem_of(copy.name))):
        packet = seed_packet(finder.named(base))
        if packet or (is_needed and base in sidecar_bases(file)):
            with suppress(UnreadableXmp):
                packet = with_our_rating(packet or seed_packet(shared), rating) if rating else packet
                sidecars.append(_Copy(name + ".xmp", packet, copy.modified_ns))
    return sidecars


def _read(file: str, name: str) -> _Copy:
    """Whole, so that a drive that fails midway leaves no half entry in a zip file."""
    return _Copy(name, plain_file(file).read_bytes(), os.stat(file).st_mtime_ns)


def _safe(name: str) -> str:
    """The number in front already keeps it from being a reserved name such as CON."""
    return _UNSAFE.sub("_", printable(name)).encode()[:_LONGEST_STEM].decode(errors="ignore")
