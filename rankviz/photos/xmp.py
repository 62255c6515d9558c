"""Parse XMP safely, and read its rating, dates and tags."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rankviz.errors import RankvizError
from rankviz.photos.tiff import MAX_BLOCK
from rankviz.reading import plain_file

RDF, XMP = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://ns.adobe.com/xap/1.0/"
OURS = "urn:rankviz:xmp/1.0/"
_MICROSOFT = "http://ns.microsoft.com/photo/1.0"
_REGIONS = "{http://www.metadataworkinggroup.com/schemas/regions/}"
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


class UnreadableXmp(RankvizError):
    """The message is the reason, worded to follow the file's name."""


@dataclass(frozen=True)
class Properties:
    rating: int | None = None  # 0 is a rating that was taken away
    dates: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    our_rating: int | None = None  # the last that rankviz wrote here,
    users_rating: int | None = None  # and the user's own at that time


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
    people = [*own("{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage"), *_named_faces(rdf)]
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
    return Properties(rating, dates, tuple(keywords), tuple(people), ours, users)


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


def _named_faces(rdf: Element) -> Iterator[str]:
    for regions in rdf.iter(_REGIONS + "RegionList"):
        for region in regions.iterfind("*/*"):
            for fields in (region, *region.findall(f"{{{RDF}}}Description")):
                if next(_values(fields, _REGIONS + "Type"), "Face") == "Face":
                    yield from _values(fields, _REGIONS + "Name")
    for regions in rdf.iter("{http://ns.microsoft.com/photo/1.2/t/RegionInfo#}Regions"):
        for fields in regions.iter():
            yield from _values(fields, "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName")
