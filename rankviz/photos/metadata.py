"""A photo's capture time, origin, star rating, keywords and people, from the file and from its sidecars."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

import msgspec

from rankviz.photos.clock import DAY, as_datetime, plausible_seconds
from rankviz.photos.containers import FileBytes, find_blocks
from rankviz.photos.takeout import Record
from rankviz.photos.tiff import EXIF_DIRECTORY, MAKE, ORIENTATION, Directory, Sliceable
from rankviz.photos.xmp import Box, Properties, UnreadableXmp, read_packet, read_properties, stars_of_percent
from rankviz.reading import plain_file

_TAKEN, _TAKEN_FRACTION, _DIGITISED, _DIGITISED_FRACTION = 0x9003, 0x9291, 0x9004, 0x9292
_WINDOWS_STARS, _WINDOWS_PERCENT, _WINDOWS_KEYWORDS = 0x4746, 0x4749, 0x9C9E
_EXPOSURE, _USER_COMMENT = 0x829A, 0x9286
_APPLES_COMMENT = re.compile(rb"UserComment.{0,200}?[>\"']Screenshot[<\"']", re.DOTALL)  # in XMP
_IPTC_KEYWORD, _IPTC_DATE, _IPTC_TIME = b"\2\x19", b"\2\x37", b"\2\x3c"
_FAVOURITE_STARS, _FAVOURITE_KEYWORD = 5, "Favourite"
_YEAR_FIRST = re.compile(
    r"(?=\d{8}|\d{4}\D+\d\d?\D+\d)(\d{4})[-:/.]? ?(\d\d?)[-:/.]? ?(\d\d?)"
    r"(?:[T\s_:-]*(\d\d?)[-:.]? ?(\d\d?)(?:[-:.]? ?(\d\d?)(?:[.,](\d+))?)?\s*([AP]M)?)?",
    re.IGNORECASE,
)
_OTHER_SPELLINGS = ("%a %b %d %H:%M:%S %Y", "%d.%m.%Y %H:%M:%S", "%d.%m.%Y %H:%M", "%d %b %Y %H:%M:%S")


class Metadata(msgspec.Struct, frozen=True):
    taken: float | None = None  # the camera's local clock as seconds since 1970, with sub-seconds
    rating: int | None = None  # 1 to 5, -1 for rejected, None for 0 or absent
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    rated_by_us: bool = False
    regions: tuple[tuple[str, Box], ...] = ()  # named faces, in the upright photo
    orientation: int = 1  # EXIF's, which a sidecar's regions need
    from_camera: bool = False
    from_screen: bool = False
    size: tuple[int, int] = (0, 0)  # the short side and the long one, if the index has read them


def read_metadata(data: Sliceable) -> Metadata:
    """What is damaged counts as absent."""
    blocks = find_blocks(data)
    exif, iptc, xmp = Directory(blocks.exif), _iptc_fields(blocks.iptc), Properties()
    capture = Directory(blocks.capture) if blocks.capture else exif.child(EXIF_DIRECTORY)
    if blocks.xmp:
        with suppress(UnreadableXmp):
            xmp = read_properties(blocks.xmp)
    taken = _first_time(
        f"{capture.text(_TAKEN) or exif.text(_TAKEN)}.{capture.text(_TAKEN_FRACTION)}",
        *xmp.dates,
        " ".join(iptc.get(_IPTC_DATE, [""])[:1] + iptc.get(_IPTC_TIME, [])[:1]),
        f"{capture.text(_DIGITISED)}.{capture.text(_DIGITISED_FRACTION)}",
    )
    rating = _windows_rating(exif) if xmp.rating is None else xmp.rating
    windows_keywords = exif.block(_WINDOWS_KEYWORDS).decode("utf-16-le", "ignore").split(";")
    keywords = _distinct((*xmp.keywords, *iptc.get(_IPTC_KEYWORD, ()), *windows_keywords))
    is_ours = bool(rating) and rating == xmp.our_rating
    orientation = exif.number(ORIENTATION) or xmp.orientation or 1
    regions = _upright(xmp.regions, orientation)
    comment = capture.block(_USER_COMMENT)[8:].replace(b"\0", b"").strip()  # after its encoding's name
    return Metadata(
        taken, rating or None, keywords, _distinct(xmp.people), is_ours, regions, orientation,
        from_camera=_EXPOSURE in capture or bool(exif.text(MAKE)),
        from_screen=comment == b"Screenshot" or bool(_APPLES_COMMENT.search(blocks.xmp)),
    )  # fmt: skip


def read_file_metadata(file: str) -> Metadata:
    """Reads only the parts of the file that hold metadata."""
    with plain_file(file).open("rb") as stream:
        return read_metadata(FileBytes(stream))


def with_sidecars(metadata: Metadata, files: Sequence[str]) -> Metadata:
    """The newest sidecar's rating wins, also a 0 that takes the stars away, as do its regions. Tags merge."""
    found, own_time = [], metadata.taken
    for file in files:
        with suppress(OSError, UnreadableXmp):
            found.append((os.stat(file).st_mtime_ns, read_properties(read_packet(file))))
    for _, xmp in sorted(found, key=lambda dated: dated[0]):
        metadata = Metadata(
            _corrected(own_time, xmp.dates) or metadata.taken,
            metadata.rating if xmp.rating is None else xmp.rating or None,
            _distinct(metadata.keywords + xmp.keywords),
            _distinct(metadata.people + xmp.people),
            metadata.rated_by_us if xmp.rating is None else bool(xmp.rating) and xmp.rating == xmp.our_rating,
            _upright(xmp.regions, metadata.orientation) or metadata.regions,
            metadata.orientation,
            metadata.from_camera,
            metadata.from_screen,
            metadata.size,
        )
    return metadata


def with_takeout(metadata: Metadata, record: Record) -> Metadata:
    """Its people and its star. Its time is in UTC, which takes the whole album to place."""
    if record.people:
        metadata = msgspec.structs.replace(metadata, people=_distinct(metadata.people + record.people))
    if record.favourite:
        keywords = _distinct((*metadata.keywords, _FAVOURITE_KEYWORD))
        metadata = msgspec.structs.replace(
            metadata, keywords=keywords, rating=metadata.rating or _FAVOURITE_STARS
        )
    return metadata


def _corrected(own: float | None, dates: Sequence[str]) -> float | None:
    """A sidecar's date, unless it only repeats the file's, perhaps less exactly."""
    for date in dates:
        is_partial = re.fullmatch(r"\d{4}([-:]\d\d)?", date)  # XMP allows a year or a month alone
        if time := _first_time(f"{date}-01-01"[:10] if is_partial else date):
            if own is None:
                return time
            if is_partial:
                return None if as_datetime(own).isoformat().startswith(date.replace(":", "-")) else time
            unit = next(unit for unit in (DAY, 60, 1) if time % unit == 0 or unit == 1)
            return None if time // unit == own // unit else time
    return None


def _upright(regions: Iterable[tuple[str, Box]], orientation: int) -> tuple[tuple[str, Box], ...]:
    """Writers place a region in the stored pixels, before the orientation is applied."""
    turned = []
    for name, (left, top, right, bottom) in regions:
        if orientation in (5, 6, 7, 8):
            left, top, right, bottom = top, left, bottom, right
        if orientation in (2, 3, 6, 7):
            left, right = 1 - right, 1 - left
        if orientation in (3, 4, 7, 8):
            top, bottom = 1 - bottom, 1 - top
        turned += [(tidy, (left, top, right, bottom)) for tidy in _distinct([name])]
    return tuple(turned)


def _first_time(*dates: str) -> float | None:
    for date in dates:
        if (moment := _parse_date(date.strip(". "))) and (seconds := plausible_seconds(moment)):
            return seconds
    return None


def _parse_date(text: str) -> datetime | None:
    """A time zone is dropped: most cameras record none, and photos must compare on one clock."""
    if match := _YEAR_FIRST.match(text):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        if match[8]:
            hour = hour % 12 + (12 if match[8].upper() == "PM" else 0)
        microsecond = int((match[7] or "")[:6].ljust(6, "0"))
        with suppress(ValueError):  # some phones write 24 for the hour after midnight
            return datetime(year, month, day, 0 if hour == 24 else hour, minute, second, microsecond)
    elif text:
        for spelling in _OTHER_SPELLINGS:
            with suppress(ValueError):
                return datetime.strptime(re.sub(r"(:\d\d|:\d\d \d{4})\.\d+$", r"\1", text), spelling)
    return None


def _windows_rating(exif: Directory) -> int:
    stars = exif.number(_WINDOWS_STARS)
    if stars is None:
        return stars_of_percent(exif.number(_WINDOWS_PERCENT) or 0)
    return stars if -1 <= stars <= 5 else 0


def _iptc_fields(block: bytes) -> dict[bytes, list[str]]:
    fields: dict[bytes, list[str]] = {}
    place = 0
    while block[place : place + 1] == b"\x1c":
        end = place + 5 + int.from_bytes(block[place + 3 : place + 5])
        value = block[place + 5 : end]
        try:  # the field that names the encoding is often missing or wrong
            text = value.decode()
        except UnicodeDecodeError:
            text = value.decode("cp1252", "replace")
        fields.setdefault(block[place + 1 : place + 3], []).append(text)
        place = end
    return fields


def _distinct(tags: Iterable[str]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for tag in tags:
        if tag := unicodedata.normalize("NFC", " ".join(tag.replace("\0", " ").split())):
            spellings.setdefault(tag.casefold(), tag)
    return tuple(spellings.values())
