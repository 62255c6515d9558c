"""Set the rating and the flag in an XMP packet, and leave every other byte as it is."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from rankviz.export.ratings import Rating
from rankviz.photos.xmp import (
    MEDIA,
    OURS,
    RDF,
    XMP,
    Properties,
    UnreadableXmp,
    as_text,
    read_properties,
    xml_span,
)

_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
_TAG_NAME = re.compile(rb"<([^\s/>]+)")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=/>]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")

_PREFIXES = {XMP: b"xmp", OURS: b"rankviz", MEDIA: b"xmpDM"}
_GOOD = {1: "True", -1: "False", 0: None}

_Edit = tuple[int, int, bytes]  # start, end, and what goes there
_Property = tuple[str, bytes, int | str | None]  # namespace, name and value; None removes it


@dataclass
class _Element:
    name: bytes
    prefixes: dict[bytes, bytes]
    attributes: list[re.Match[bytes]]
    attributes_end: int
    tag_end: int
    start: int = 0
    content_end: int = 0
    children: list["_Element"] = field(default_factory=list)

    def means(self, name: bytes, namespace: str, local_name: bytes) -> bool:
        prefix, _, rest = name.rpartition(b":")
        return rest == local_name and self.prefixes.get(prefix) == namespace.encode()


def with_rating(packet: bytes, stars: int) -> bytes:
    """An empty packet gives a new one. Raises UnreadableXmp rather than guess."""
    if stars not in range(-1, 6):
        raise ValueError(f"A rating is from -1 to 5, not {stars}.")
    was = read_properties(packet or _EMPTY).flag.shown
    return _with_properties(packet, stars, [(XMP, b"Rating", stars), *(_flag(0) if was < 0 else [])])


def with_our_rating(packet: bytes, rating: Rating) -> bytes:
    """Also records that rankviz wrote it, and what the user's own was."""
    was = read_properties(packet or _EMPTY)  # refuses what is not well-formed XMP
    users_flag = was.flag.users if was.flag.users > 0 or rating.users < 0 else 0
    rejects_stars = was.flag.rejects_stars if users_flag < 0 else 0
    properties: list[_Property] = [
        *_stars(was, rating, rejects_stars),
        *_flag(rating.mark or (-1 if rating.stars < 0 else max(users_flag, 0))),
        (OURS, b"WrittenPick", rating.mark or None),
        (OURS, b"UserPick", users_flag if rating.mark else None),
        (OURS, b"RejectsStars", rejects_stars or None),
    ]
    return _with_properties(packet, rating.stars, properties)


def _stars(was: Properties, rating: Rating, rejects_stars: int) -> list[_Property]:
    if was.rating == rating.stars > 0 and rating.users == rating.stars != was.our_rating:
        return []  # the user's own, which only gains or loses a flag
    gives_back = rating.stars < 0 and was.flag.is_ours and not (rating.mark or was.by_darktable)
    return [
        (XMP, b"Rating", (gives_back and rejects_stars) or rating.stars),
        (OURS, b"WrittenRating", rating.stars),
        (OURS, b"UserRating", rating.users),
        (OURS, b"DarktableRating", was.darktables_rating),
    ]


def _flag(flag: int) -> list[_Property]:
    return [(MEDIA, b"pick", flag or None), (MEDIA, b"good", _GOOD[flag])]


def _with_properties(packet: bytes, stars: int, properties: list[_Property]) -> bytes:
    packet = packet or _EMPTY
    text, encoding = as_text(packet)
    first, last = xml_span(text)
    # An XML library would write its own prefixes, quotes and spacing, so the text is spliced.
    xml = text[first:last].encode()
    for namespace, name, value in properties:
        spelled = None if value is None else str(value).encode()
        for start, end, new in sorted(_edits(xml, namespace, name, spelled), reverse=True):
            xml = xml[:start] + new + xml[end:]
    edited = (text[:first] + xml.decode() + text[last:]).encode(encoding)
    if text.encode(encoding) != packet or read_properties(edited).rating != stars:
        raise UnreadableXmp("XMP in a form that cannot be edited safely")
    return edited


def _edits(xml: bytes, namespace: str, name: bytes, value: bytes | None) -> list[_Edit]:
    rdf = next((e for e in _elements(xml) if e.means(e.name, RDF, b"RDF")), None)
    if rdf is None:
        return []
    edits = []
    for description in rdf.children:
        for attribute in description.attributes:
            if b":" in attribute[1] and description.means(attribute[1], namespace, name):
                edits.append(
                    (*attribute.span(0 if value is None else attribute.lastindex or 0), value or b"")
                )
        for child in description.children:
            if child.means(child.name, namespace, name):
                edits.append(_removal(xml, child) if value is None else _fill(xml, child, value))
    if edits or value is None:
        return edits
    return [_addition(xml, rdf, namespace, b'%s="%s"' % (name, value))]


def _addition(xml: bytes, rdf: _Element, namespace: str, attribute: bytes) -> _Edit:
    for element in rdf.children:
        for prefix, bound in element.prefixes.items():
            if prefix and bound == namespace.encode():
                return element.attributes_end, element.attributes_end, b" %s:%s" % (prefix, attribute)
    prefix = _PREFIXES[namespace]
    while rdf.children and prefix in rdf.children[0].prefixes:
        prefix += b"_"
    new = b' xmlns:%s="%s" %s:%s' % (prefix, namespace.encode(), prefix, attribute)
    if rdf.children:
        return rdf.children[0].attributes_end, rdf.children[0].attributes_end, new
    description = b'<rdf:Description xmlns:rdf="%s" rdf:about=""%s/>' % (RDF.encode(), new)
    return _fill(xml, rdf, xml[rdf.tag_end : rdf.content_end] + description)


def _removal(xml: bytes, element: _Element) -> _Edit:
    is_empty = xml.endswith(b"/>", 0, element.tag_end)
    return element.start, element.tag_end if is_empty else xml.index(b">", element.content_end) + 1, b""


def _fill(xml: bytes, element: _Element, content: bytes) -> _Edit:
    if xml.endswith(b"/>", 0, element.tag_end):
        return element.tag_end - 2, element.tag_end, b">%s</%s>" % (content, element.name)
    return element.tag_end, element.content_end, content


def _elements(xml: bytes) -> list[_Element]:
    """In document order, each with its place in the bytes."""
    parser = expat.ParserCreate("utf-8")
    elements: list[_Element] = []
    unclosed = [_Element(b"", {}, [], 0, 0)]

    def start(*_: object) -> None:
        name = _TAG_NAME.match(xml, parser.CurrentByteIndex)
        assert name
        place, attributes, prefixes = name.end(), [], unclosed[-1].prefixes
        while attribute := _ATTRIBUTE.match(xml, place):
            attributes.append(attribute)
            place = attribute.end()
            if attribute[1].partition(b":")[0] == b"xmlns":
                prefixes = prefixes | {attribute[1][6:]: attribute[2] or attribute[3] or b""}
        element = _Element(name[1], prefixes, attributes, place, xml.index(b">", place) + 1, name.start())
        unclosed[-1].children.append(element)
        unclosed.append(element)
        elements.append(element)

    def end(_: str) -> None:
        unclosed.pop().content_end = parser.CurrentByteIndex

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(xml, True)
    return elements
