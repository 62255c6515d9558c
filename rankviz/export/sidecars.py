"""Star ratings as XMP sidecars: first a plan to show, then the writing."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import xxhash

from rankviz.export.destination import opened
from rankviz.export.shot import Outcome, Shot
from rankviz.export.xmp_edit import with_rating
from rankviz.jobs import Progress
from rankviz.photos.files import RAW_SUFFIXES, SidecarIndex, stem_of, suffix_of
from rankviz.photos.metadata import Metadata, read_file_metadata, with_sidecars
from rankviz.photos.xmp import UnreadableXmp, read_packet, read_properties

Action = Literal["create", "update", "keep", "same", "unreadable"]


@dataclass(frozen=True)
class Change:
    path: str  # the photo, from the album
    sidecar: str  # absolute
    before: int | None
    after: int | None
    action: Action
    reason: str = ""  # why it is unreadable
    digest: str = field(default="", repr=False)  # of the sidecar as the plan saw it
    seed: str | None = field(default=None, repr=False)  # the NAME.xmp that a new sidecar starts from


class SidecarFinder:
    """Lists each folder once."""

    def __init__(self) -> None:
        self._folders: dict[str, SidecarIndex] = {}

    def named(self, base: str) -> str | None:
        folder, name = os.path.split(base)
        if folder not in self._folders:
            self._folders[folder] = SidecarIndex(n for n in os.listdir(folder) if suffix_of(n) == "xmp")
        found = self._folders[folder].named(name)
        return found and os.path.join(folder, found)

    def of(self, shot: Shot) -> list[str]:
        found = (self.named(base) for file in shot.originals for base in (stem_of(file), file))
        return list(dict.fromkeys(filter(None, found)))


def sidecar_bases(file: str) -> tuple[str, ...]:
    """darktable reads NAME.EXT.xmp. Lightroom reads NAME.xmp, and only beside a RAW file."""
    return (file, stem_of(file)) if suffix_of(file) in RAW_SUFFIXES else (file,)


def existing_rating(embedded: Sequence[int | None], sidecars: Sequence[str]) -> int | None:
    """Stars anywhere count: darktable writes a 0 into the sidecars of photos that were rated elsewhere."""
    newest = with_sidecars(Metadata(), sidecars).rating
    others = (with_sidecars(Metadata(), [sidecar]).rating for sidecar in sidecars)
    return newest or next(filter(None, others), None) or next(filter(None, embedded), None)


def seed_packet(file: str | None) -> bytes:
    """A new NAME.EXT.xmp is read instead of NAME.xmp, so it starts as a copy of that."""
    if file and os.path.isfile(file):
        with suppress(OSError, UnreadableXmp):
            with_rating(packet := read_packet(file), 0)
            return packet
    return b""


def reason_of(error: OSError | UnreadableXmp) -> str:
    return getattr(error, "strerror", None) or str(error)


def plan_sidecars(
    shots: Sequence[Shot], replace_ratings: bool = False, progress: Progress | None = None
) -> list[Change]:
    """Writes nothing. Where shots share a sidecar, the first decides."""
    progress = progress or Progress()
    progress.begin("Reading ratings", len(shots), "photos")
    finder = SidecarFinder()
    changes: dict[str, Change] = {}
    for shot in shots:
        if shot.stars is not None:
            try:
                planned = _plan(shot, shot.stars, finder, replace_ratings)
            except OSError as error:
                planned = [Change(shot.path, shot.file + ".xmp", None, None, "unreadable", reason_of(error))]
            for change in planned:
                changes.setdefault(change.sidecar, change)
        progress.advance()
    return list(changes.values())


def _plan(shot: Shot, stars: int, finder: SidecarFinder, replace_ratings: bool) -> list[Change]:
    embedded = {file: read_file_metadata(file).rating for file in shot.originals}
    existing = existing_rating(list(embedded.values()), finder.of(shot))
    changes = []
    for file, base in ((original, base) for original in embedded for base in sidecar_bases(original)):
        found = finder.named(base)
        sidecar, own, digest = found or base + ".xmp", embedded[file] if existing == stars else None, ""
        if found:
            try:
                packet = _editable_packet(found)
                with_rating(packet, stars)
                own, digest = read_properties(packet).rating if packet else None, _digest(packet)
            except (OSError, UnreadableXmp) as error:
                changes.append(Change(shot.path, sidecar, existing, existing, "unreadable", reason_of(error)))
                continue
        before = own or existing
        if own == stars:
            changes.append(Change(shot.path, sidecar, stars, stars, "same"))
        elif before not in (None, stars) and not replace_ratings:
            reason = "marked as rejected, but its earlier rating stays" if stars < 0 else ""
            changes.append(Change(shot.path, sidecar, before, before, "keep", reason))
        elif found:
            changes.append(Change(shot.path, sidecar, before, stars, "update", digest=digest))
        else:
            changes.append(
                Change(shot.path, sidecar, before, stars, "create", seed=finder.named(stem_of(file)))
            )
    return changes


def write_sidecars(changes: Sequence[Change], progress: Progress) -> Outcome:
    """`written` counts sidecars, and problems are listed under the sidecar's path from the album."""
    progress.begin("Writing sidecars", len(changes), "files")
    outcome = Outcome()
    for change in changes:
        path = posixpath.join(posixpath.dirname(change.path), os.path.basename(change.sidecar))
        if change.action == "unreadable":
            outcome.problems[path] = change.reason
        elif change.action in ("create", "update") and change.after is not None:
            try:
                _write(change, change.after)
                outcome.written += 1
            except (OSError, UnreadableXmp) as error:
                outcome.problems[path] = reason_of(error)
        progress.advance()
    return outcome


def _write(change: Change, stars: int) -> None:
    packet = _editable_packet(change.sidecar) if os.path.lexists(change.sidecar) else None
    if ("" if packet is None else _digest(packet)) != change.digest:
        raise UnreadableXmp("changed since the preview, so it was left alone")
    edited = with_rating(seed_packet(change.seed) if packet is None else packet, stars)
    with opened(change.sidecar) as stream:
        stream.write(edited)


def _editable_packet(sidecar: str) -> bytes:
    if os.path.islink(sidecar) or not os.path.isfile(sidecar):
        raise UnreadableXmp("a link, or not a file")
    if not os.stat(sidecar).st_mode & 0o222:  # a rename would replace it all the same
        raise UnreadableXmp("read-only")
    return read_packet(sidecar)


def _digest(packet: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(packet)
