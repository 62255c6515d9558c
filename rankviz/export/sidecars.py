"""Star ratings as XMP sidecars: first a plan to show, then the writing."""

import os
import posixpath
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

import xxhash

from rankviz.errors import counted
from rankviz.export.ratings import Found, Rating, decide, imports_got_a_star, in_force, in_photo, in_sidecar
from rankviz.export.shot import Outcome, Shot
from rankviz.export.xmp_edit import with_our_rating, with_rating
from rankviz.jobs import Progress
from rankviz.photos import cloud
from rankviz.photos.destination import opened
from rankviz.photos.files import PHOTO_SUFFIXES, RAW_SUFFIXES, SidecarIndex, stem_of, suffix_of
from rankviz.photos.libraries import library_of
from rankviz.photos.xmp import UnreadableXmp, read_packet

Action = Literal["create", "update", "keep", "same", "unreadable"]

_IMPORT_STAR = "The one star that darktable gives on import counts as no rating ({})."
_DARKTABLES_STEP = (
    "darktable overwrites the new stars unless it reads them first. In its preferences, under storage, turn "
    "on “look for updated XMP files on startup”. Then restart it, select all and choose “keep the XMP edit”."
)
_BACK_AT_ONE = (
    "Back at one star since the last export: {}. If that was darktable and not you, export those again and "
    "replace their ratings."
)
_LIGHTROOMS_STEP = (
    "Lightroom ignores a sidecar beside a DNG or a file that is not RAW ({}). For Lightroom, export copies "
    "with stars: JPEG, DNG, TIFF and PNG copies hold them inside."
)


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
    users: int = field(default=0, repr=False)  # the user's own rating, recorded beside ours
    mark: int = field(default=0, repr=False)  # written as Lightroom's flag
    in_darktable: bool = field(default=False, repr=False)  # darktable has imported the photo
    over_import_star: bool = field(default=False, repr=False)
    back_at_one_star: bool = field(default=False, repr=False)
    misses_lightroom: bool = field(default=False, repr=False)  # it reads no sidecar of this photo

    @property
    def writes(self) -> bool:
        return self.action in ("create", "update")


class SidecarFinder:
    """Lists each folder once."""

    def __init__(self) -> None:
        self._folders: dict[str, tuple[SidecarIndex, Counter[str]]] = {}
        self._starred_on_import: dict[str, bool] = {}

    def starred_on_import(self, folder: str) -> bool:
        if folder not in self._starred_on_import:
            sidecars = (entry for entry in os.scandir(folder) if suffix_of(entry.name) == "xmp")
            files = (one.path for one in sidecars if one.is_file() and not cloud.is_placeholder(one.stat()))
            self._starred_on_import[folder] = imports_got_a_star(map(in_sidecar, files))
        return self._starred_on_import[folder]

    def _listed(self, folder: str) -> tuple[SidecarIndex, Counter[str]]:
        if folder not in self._folders:
            names = os.listdir(folder)
            self._folders[folder] = (
                SidecarIndex(name for name in names if suffix_of(name) == "xmp"),
                Counter(stem_of(name).lower() for name in names if suffix_of(name) in PHOTO_SUFFIXES),
            )
        return self._folders[folder]

    def named(self, base: str) -> str | None:
        folder, name = os.path.split(base)
        found = self._listed(folder)[0].named(name)
        return found and os.path.join(folder, found)

    def of(self, shot: Shot) -> list[str]:
        found = (self.named(base) for file in shot.originals for base in (stem_of(file), file))
        return list(dict.fromkeys(filter(None, found)))

    def bases(self, file: str) -> tuple[str, ...]:
        """Those that get a sidecar, and NAME if NAME.xmp is there and can be no other photo's."""
        folder, stem = os.path.split(stem_of(file))
        is_alone = self._listed(folder)[1][stem.lower()] == 1
        return (file, stem_of(file)) if is_alone and self.named(stem_of(file)) else sidecar_bases(file)


@dataclass(frozen=True)
class Ratings:
    """What one photo's files say."""

    embedded: dict[str, Found]
    sidecars: dict[str, Found]
    shared: list[Found]  # a NAME.xmp that may be another photo's
    import_stars: set[str]  # the sidecars whose one star is darktable's, and which count as unrated

    @classmethod
    def of(cls, shot: Shot, finder: SidecarFinder) -> "Ratings":
        own = {finder.named(base) for file in shot.originals for base in finder.bases(file)}
        embedded = {file: in_photo(file) for file in shot.originals}
        sidecars = {file: in_sidecar(file) for file in finder.of(shot) if file in own}
        import_stars = set()
        for file in shot.originals:
            sidecar = finder.named(file)
            # darktable gives no star of its own to a file that comes with a rating.
            if (
                sidecar
                and sidecars[sidecar].may_be_import_star
                and not embedded[file].stars
                and finder.starred_on_import(os.path.dirname(file))
            ):
                import_stars.add(sidecar)
                sidecars[sidecar] = replace(sidecars[sidecar], stars=0, users=0)
        shared = [in_sidecar(file) for file in finder.of(shot) if file not in own]
        return cls(embedded, sidecars, shared, import_stars)

    @property
    def _ranked(self) -> tuple[list[Found], list[Found]]:
        return [*self.sidecars.values()], [*self.shared, *self.embedded.values()]

    @property
    def now(self) -> int | None:
        return in_force(*self._ranked) or None

    def next(self, shot: Shot, stars: int, replace_ratings: bool) -> Rating:
        return decide(shot, stars, *self._ranked, replace_ratings)


def sidecar_bases(file: str) -> tuple[str, ...]:
    """darktable reads NAME.EXT.xmp. Lightroom reads NAME.xmp, and only beside a RAW file."""
    return (file, stem_of(file)) if suffix_of(file) in RAW_SUFFIXES else (file,)


def _lightroom_reads_sidecar(file: str) -> bool:
    """It keeps the metadata of a DNG, as of a JPEG, inside the file."""
    return suffix_of(file) in RAW_SUFFIXES and suffix_of(file) != "dng"


def steps_left(changes: Sequence[Change]) -> list[str]:
    """What the user must know or do for these changes to show in darktable or Lightroom."""
    written = [change for change in changes if change.writes]
    concerned = {
        _IMPORT_STAR: [change for change in written if change.over_import_star],
        _DARKTABLES_STEP: [change for change in written if change.in_darktable],
        _BACK_AT_ONE: [change for change in changes if change.action == "keep" and change.back_at_one_star],
        _LIGHTROOMS_STEP: [
            change for change in written if change.misses_lightroom and not change.in_darktable
        ],
    }
    return [
        note.format(counted(len({change.path for change in some}), "photo"))
        for note, some in concerned.items()
        if some
    ]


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
                if library := library_of(os.path.dirname(shot.file)):
                    raise PermissionError(f"only its own program may write inside {library}; export copies")
                planned = _plan(shot, shot.stars, finder, replace_ratings)
            except OSError as error:
                planned = [Change(shot.path, shot.file + ".xmp", None, None, "unreadable", reason_of(error))]
            for change in planned:
                changes.setdefault(change.sidecar, change)
        progress.advance()
    return list(changes.values())


def _plan(shot: Shot, stars: int, finder: SidecarFinder, replace_ratings: bool) -> list[Change]:
    ratings = Ratings.of(shot, finder)
    rating, overrules = ratings.next(shot, stars, replace_ratings), replace_ratings or shot.kept or stars < 0

    def plan(file: str, base: str) -> Change:
        found = finder.named(base)
        change = Change(
            shot.path,
            found or base + ".xmp",
            ratings.now,
            rating.stars,
            "create",
            users=rating.users,
            mark=rating.mark,
            in_darktable=any(sidecar.by_darktable for sidecar in ratings.sidecars.values()),
            over_import_star=found in ratings.import_stars,
            back_at_one_star=bool(found and ratings.sidecars[found].is_back_at_one_star),
            misses_lightroom=not any(map(_lightroom_reads_sidecar, shot.originals)),
        )
        unchanged: Action = "same" if rating.stars == stars else "keep"
        if not found:
            is_needed = rating.stars != ratings.now or (rating.stars == stars != ratings.embedded[file].stars)
            is_needed |= bool(rating.mark) and base != file  # Lightroom's sidecar, for the flag
            return (
                replace(change, seed=finder.named(stem_of(file)))
                if is_needed
                else replace(change, action=unchanged)
            )
        try:
            with_our_rating(packet := _editable_packet(found), rating)
        except (OSError, UnreadableXmp) as error:
            return replace(change, action="unreadable", after=ratings.now, reason=reason_of(error))
        own = ratings.sidecars[found]
        if own.holds(rating):
            return replace(change, action=unchanged, before=own.stars)
        if own.stars not in (0, rating.stars) and not own.is_ours and not overrules:
            return replace(change, action="keep", before=own.stars, after=own.stars)
        return replace(change, action="update", before=own.stars or None, digest=_digest(packet))

    return [plan(file, base) for file in shot.originals for base in finder.bases(file)]


def write_sidecars(changes: Sequence[Change], progress: Progress) -> Outcome:
    """`written` counts sidecars, and problems are listed under the sidecar's path from the album."""
    progress.begin("Writing sidecars", len(changes), "files")
    outcome = Outcome()
    for change in changes:
        path = posixpath.join(posixpath.dirname(change.path), os.path.basename(change.sidecar))
        if change.action == "unreadable":
            outcome.problems[path] = change.reason
        elif change.writes and change.after is not None:
            try:
                _write(change, Rating(change.after, change.users, change.mark))
                outcome.written += 1
            except (OSError, UnreadableXmp) as error:
                outcome.problems[path] = reason_of(error)
        progress.advance()
    return outcome


def _write(change: Change, rating: Rating) -> None:
    packet = _editable_packet(change.sidecar) if os.path.lexists(change.sidecar) else None
    if ("" if packet is None else _digest(packet)) != change.digest:
        raise UnreadableXmp("changed since the preview, so it was left alone")
    edited = with_our_rating(seed_packet(change.seed) if packet is None else packet, rating)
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
