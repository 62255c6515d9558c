"""Parse XMP safely, and read its rating, dates, tags and named faces."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rankviz.errors import RankvizError
from rankviz.photos.tiff import MAX_BLOCK
from rankviz.reading import plain_file

RDF, XMP = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://ns.adobe.com/xap/1.0/"
OURS = "urn:rankviz:xmp/1.0/"
MEDIA, _DARKTABLE = "http://ns.adobe.com/xmp/1.0/DynamicMedia/", "http://darktable.sf.net/"
_FLAGS = {"-1": -1, "0": 0, "1": 1, "false": -1, "true": 1}
_MICROSOFT = "http://ns.microsoft.com/photo/1.0"
_REGIONS = "{http://www.metadataworkinggroup.com/schemas/regions/}"
_AREA, _DIMENSIONS = "{http://ns.adobe.com/xmp/sType/Area#}", f"{{{XMP}sType/Dimensions#}}"
_WINDOWS_REGIONS = "{http://ns.microsoft.com/photo/1.2/t/RegionInfo#}"
_WINDOWS_REGION = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
_DATES = (
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    f"{{{XMP}}}CreateDate",
)
_HIERARCHIES = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    f"{{{_MICROSOFT}/}}LastKeywordXMP": "/",
    f"{{{_MICROSOFT}}}LastKeywordXMP": "/",
}
_PEOPLE_BRANCHES = {"people", "persons", "person", "personen", "personnes", "personas", "persone"}
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the photo


class UnreadableXmp(RankvizError):
    """The message is the reason, worded to follow the file's name."""


@dataclass(frozen=True)
class Flag:
    """Lightroom's: 1 is a pick, -1 a reject. It keeps a reject's stars in `xmp:Rating`."""

    shown: int = 0
    is_ours: bool = False  # it stands for a mark
    users: int = 0  # the same, or the one that ours covers
    rejects_stars: int = 0  # those of a photo that the user rejected


@dataclass(frozen=True)
class Properties:
    rating: int | None = None  # 0 is a rating that was taken away; a reject's flag makes it -1
    dates: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    our_rating: int | None = None  # the last that rankviz wrote here,
    users_rating: int | None = None  # and the user's own at that time
    regions: tuple[tuple[str, Box], ...] = ()  # named faces, in the pixels as they are stored
    orientation: int | None = None
    flag: Flag = Flag()
    by_darktable: bool = False
    darktables_rating: int | None = None  # what darktable had here before rankviz first wrote


def read_packet(file: str) -> bytes:
    """One byte past the limit, so that parsing refuses a longer file."""
    with plain_file(file).open("rb") as stream:
        return stream.read(min(os.path.getsize(file), MAX_BLOCK) + 1)


def as_text(packet: bytes) -> tuple[str, str]:
    """The text, with any byte-order mark, and the encoding that gives the same bytes back."""
    if len(packet) > MAX_BLOCK:
        raise UnreadableXmp(f"larger than the limit of {MAX_BLOCK // 10**6} MB")
    declared = re.match(rb"<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)", packet[:200])
    encoding = declared[1].decode() if declared else "utf-8"
    if b"\0" in packet[:4]:
        starts = {name: tuple(c.encode(name) for c in "\ufeff< \r\n") for name in _WIDE_ENCODINGS}
        encoding = next((name for name in starts if packet.startswith(starts[name])), encoding)
    try:
        text = packet.decode(encoding)
    except (ValueError, LookupError):
        raise UnreadableXmp("not XMP: its text cannot be decoded") from None
    if "<!DOCTYPE" in text:  # the only way to declare entities
        raise UnreadableXmp("not XMP: it has a document type")
    return text, encoding


def xml_span(text: str) -> tuple[int, int]:
    """Writers pad packets with marks, spaces and zeros that XML does not allow."""
    return len(text) - len(text.lstrip("\ufeff \t\r\n")), len(text.rstrip("\0 \t\r\n"))


def read_properties(packet: bytes) -> Properties:
    text = as_text(packet)[0]
    try:
        # Naming the encoding overrides the one that the text declares.
        root = ElementTree.XML(text[slice(*xml_span(text))].encode(), ElementTree.XMLParser(encoding="utf-8"))
    except (ElementTree.ParseError, ValueError) as error:
        raise UnreadableXmp(f"damaged XMP ({error})") from None
    if (rdf := next(root.iter(f"{{{RDF}}}RDF"), None)) is None:
        raise UnreadableXmp("not XMP: it has no RDF element")

    def own(name: str) -> list[str]:
        """Not those of nested structures, which describe other files."""
        return [value for description in rdf for value in _values(description, name)]

    keywords = own("{http://purl.org/dc/elements/1.1/}subject")
    faces = _named_faces(rdf)
    people = own("{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage") + [name for name, _ in faces]
    for name, separator in _HIERARCHIES.items():
        for branch in (value.split(separator) for value in own(name)):
            if branch[0] != "darktable":  # its own bookkeeping, such as darktable|format|jpg
                keywords += branch
            if len(branch) > 1 and branch[0].casefold() in _PEOPLE_BRANCHES:
                people.append(branch[-1])
    rating = _rating(
        own(f"{{{XMP}}}Rating"), own(f"{{{_MICROSOFT}/}}Rating") + own(f"{{{_MICROSOFT}}}Rating")
    )
    dates = tuple(date for name in _DATES for date in own(name))
    ours, users = (_rating(own(f"{{{OURS}}}{name}"), []) for name in ("WrittenRating", "UserRating"))
    regions = tuple((name, box) for name, box in faces if box)
    turns = own("{http://ns.adobe.com/tiff/1.0/}Orientation")
    orientation = next((int(turn) for turn in turns if re.fullmatch("[1-8]", turn)), None)
    flag = _flag(own, rating or 0, ours)
    by_darktable = bool(own(f"{{{_DARKTABLE}}}xmp_version"))
    darktables = rating if by_darktable and ours is None else _rating(own(f"{{{OURS}}}DarktableRating"), [])
    return Properties(
        -1 if flag.shown < 0 else rating,
        dates, tuple(keywords), tuple(people), ours, users, regions, orientation,
        flag=flag, by_darktable=by_darktable, darktables_rating=darktables,
    )  # fmt: skip


def _flag(own: Callable[[str], list[str]], stars: int, our_rating: int | None) -> Flag:
    said = (value.strip().lower() for name in ("pick", "good") for value in own(f"{{{MEDIA}}}{name}"))
    shown = next((_FLAGS[value] for value in said if value in _FLAGS), 0)
    written, users, rejects_stars = (
        _rating(own(f"{{{OURS}}}{name}"), []) or 0 for name in ("WrittenPick", "UserPick", "RejectsStars")
    )
    if shown < 0 and our_rating == -1 and 0 < stars != rejects_stars:
        return Flag()  # our reject was given stars in a program that knows no flags
    if shown and shown == written:
        return Flag(shown, True, users, rejects_stars)
    return Flag(shown, False, shown, max(stars, 0) if shown < 0 else 0)


def stars_of_percent(percent: float) -> int:
    """Windows writes 1, 25, 50, 75 and 99 for one to five stars."""
    return min(int(percent / 25 + 1.5), 5) if percent > 0 else 0


def _rating(stars: list[str], percents: list[str]) -> int | None:
    with suppress(ValueError, OverflowError, IndexError):
        rating = int((float(stars[0]) + 0.5) // 1) if stars else stars_of_percent(float(percents[0]))
        return rating if -1 <= rating <= 5 else None
    return None


def _values(element: Element, name: str) -> Iterator[str]:
    """A property is an attribute, an element, or an element that holds a list."""
    if (value := element.get(name)) is not None:
        yield value
    for child in element:
        if child.tag == name:
            yield from filter(None, map(str.strip, child.itertext()))


def _fields(structure: Element) -> dict[str, str]:
    """Those of nested structures too. Each is an attribute or an element."""
    fields: dict[str, str] = {}
    for element in structure.iter():
        for name, value in (*element.items(), (element.tag, element.text or "")):
            fields.setdefault(name, value.strip())
    return fields


def _named_faces(rdf: Element) -> list[tuple[str, Box | None]]:
    faces = []
    for regions in rdf.iter(_REGIONS + "Regions"):
        size = _fields(regions)
        for region in map(_fields, regions.iterfind(f".//{_REGIONS}RegionList/*/*")):
            if region.get(_REGIONS + "Type", "Face") == "Face":
                faces.append((region.get(_REGIONS + "Name", ""), _box_round_centre(region, size)))
    boxed = {name for name, box in faces if box}  # digiKam writes each face in both ways
    for region in map(_fields, rdf.iterfind(f".//{_WINDOWS_REGIONS}Regions/*/*")):
        if (name := region.get(_WINDOWS_REGION + "PersonDisplayName", "")) not in boxed:
            faces.append((name, _box_from_corner(region.get(_WINDOWS_REGION + "Rectangle", ""))))
    return [(name, box) for name, box in faces if name]


def _box_round_centre(region: dict[str, str], size: dict[str, str]) -> Box | None:
    with suppress(KeyError, ValueError, ZeroDivisionError):
        x, y, width, height = (float(region[_AREA + field]) for field in "xywh")
        if region.get(_AREA + "unit") == "pixel":
            across, down = (float(size[_DIMENSIONS + field]) for field in "wh")
            x, y, width, height = x / across, y / down, width / across, height / down
        return _inside_photo(x - width / 2, y - height / 2, width, height)
    return None


def _box_from_corner(rectangle: str) -> Box | None:
    with suppress(ValueError):
        left, top, width, height = map(float, rectangle.split(","))
        return _inside_photo(left, top, width, height)
    return None


def _inside_photo(left: float, top: float, width: float, height: float) -> Box | None:
    box = max(left, 0.0), max(top, 0.0), min(left + width, 1.0), min(top + height, 1.0)
    return box if box[0] < box[2] and box[1] < box[3] else None
